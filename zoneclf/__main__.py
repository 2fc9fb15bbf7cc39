"""`python -m zoneclf` is the `zoneclf` command."""

from zoneclf.cli import main

main()
