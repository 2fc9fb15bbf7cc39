"""The `zoneclf` command: argument parsing and printing only."""

import io
import sys
from importlib import import_module

from zoneclf.cli.app import app

COMMAND_MODULES = (  # in the order of --help
    "ingest",
    "run",
    "stages",
    "report",
    "review",
    "areas",
    "changes",
    "search",
    "export",
    "models",
    "jobs",
    "status",
    "server",
)


def main() -> None:
    """Run the command line."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a scheduler's locale may lack a plan's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    for module in COMMAND_MODULES:
        import_module(f"{__name__}.{module}")
    app(prog_name="zoneclf")
