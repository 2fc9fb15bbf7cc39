"""`python -m benchmarks DATA [STAGE...]` prints one table for all stages, or the named ones."""

import subprocess
import sys

from benchmarks.harness import HEADER

STAGES = ("commands", "embedding", "graph", "ingest", "loading", "models", "accuracy", "views")
ONE_STAGE = """
import sys, pathlib, benchmarks.{0} as stage
for comparison in stage.run(pathlib.Path(sys.argv[1])):
    print(comparison, flush=True)
"""


def main(data: str, *stages: str) -> int:
    """Run each stage in a process of its own, so that one's memory does not count in the next's peak."""
    print(HEADER, flush=True)
    statuses = [subprocess.call([sys.executable, "-c", ONE_STAGE.format(stage), data]) for stage in stages or STAGES]
    return int(any(statuses))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
