"""`python -m benchmarks DATA [STAGE...]` prints one table for all stages, or the named ones."""

import subprocess
import sys

from benchmarks.harness import HEADER

STAGES = ("embedding", "graph", "ingest", "loading", "models", "commands", "views")


def main(data: str, *stages: str) -> int:
    """Run each stage in a process of its own, so that one's memory does not count in the next's peak."""
    print(HEADER, flush=True)
    failures = 0
    for stage in stages or STAGES:
        command = [sys.executable, "-m", f"benchmarks.{stage}", data]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            for line in process.stdout:
                if line.strip() not in HEADER.splitlines():
                    print(line, end="", flush=True)
        failures += bool(process.returncode)
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
