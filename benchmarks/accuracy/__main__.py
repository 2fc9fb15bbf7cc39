"""Prints the figures of docs/auto.md, part by part, as Markdown tables."""

import argparse
from pathlib import Path

from benchmarks.accuracy import review, run, studies, world
from benchmarks.harness import show

PARTS = {
    "world": world.set_aside,
    "development": world.development,
    "encoders": world.encoders,
    "calibrate": world.calibrate,
    "scores": studies.scores,
    "features": studies.features,
    "plan-labels": studies.plan_labels,
    "no-text": studies.no_text,
    "unknown-codes": studies.unknown_codes,
    "no-labels": studies.no_labels,
    "review": review.review,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", nargs="?", choices=[*PARTS, "speed"], help="all, if left out")
    arguments = parser.parse_args()
    for name, part in PARTS.items():
        if arguments.part in (name, None):
            print(f"\n{name}\n")
            for number, cells in enumerate(part(arguments.data)):
                print(f"| {' | '.join(cells)} |" + (f"\n{'|---' * len(cells)}|" if number == 0 else ""), flush=True)
    if arguments.part in ("speed", None):
        show(run(arguments.data))


if __name__ == "__main__":
    main()
