"""`python -m benchmarks.study DATA` prints the tables of docs/study.md. An interrupted run resumes."""

import sys
from pathlib import Path

from benchmarks.harness import real_dataset
from zoneclf.cli.logs import to_standard_error
from zoneclf.db import Row
from zoneclf.models.registry import DEFAULT_MODEL, MODELS

STUDIED = [name for name in MODELS if name != DEFAULT_MODEL]
REPEATS = {"swiss": 3, "france": 3, "vermont": 1, "bayarea": 1}
SWEEP = {"model": ["linear", "xgb-text", "cheb"], "words": [35, 50, 100, 150, 200, 300], "repeats": 1}
PAIRS = [
    ("cheb", "xgb-text"),
    ("cheb", "linear"),
    ("cheb", "graphsage"),
    ("cheb", "arma"),
    ("cheb", "gat"),
    ("spatial-walk", "xgb-text"),
    ("spatial-walk", "xgb-walk"),
    ("xgb-walk", "xgb-text"),
    ("xgb-boundary", "xgb-text"),
]


def main(data: Path) -> None:
    scores, tests = {}, {}
    for name, repeats in REPEATS.items():
        dataset = real_dataset(data, name)
        scores[name] = {row["model"]: row for row in dataset.evaluate(model=STUDIED, repeats=repeats)}
        with dataset.database.transaction() as tx:
            tests[name] = tx.rows("report.tests", run_id=scores[name]["linear"]["run_id"])
    _table(
        "Model", REPEATS, {_name(scores["swiss"][m]): [_scores(each[m]) for each in scores.values()] for m in STUDIED}
    )
    _table("Difference", REPEATS, {f"`{a}` − `{b}`": [_test(each, a, b) for each in tests.values()] for a, b in PAIRS})
    sweep = {(row["model"], row["words"]): row["f1_macro"] for row in real_dataset(data, "vermont").evaluate(**SWEEP)}
    _table("Words", SWEEP["words"], {f"`{m}`": [f"{sweep[m, n]:.3f}" for n in SWEEP["words"]] for m in SWEEP["model"]})


def _name(row: Row) -> str:
    return f"`{row['model']}`" + " †" * row["saw_labels"]


def _scores(row: Row) -> str:
    return f"{row['f1_macro']:.3f} / {row['f1_weighted']:.3f}"


def _test(tests: list[Row], model: str, other: str) -> str:
    test = next(test for test in tests if {test["model"], test["other_model"]} == {model, other})
    marks = "".join(" " + mark for mark, p in (("p", "p_plain_bh"), ("**c**", "p_corrected_bh")) if test[p] < 0.05)
    return f"{test['difference'] * (1 if test['model'] == model else -1):+.3f}{marks}"


def _table(corner: str, columns: object, rows: dict[str, list[str]]) -> None:
    lines = [[corner, *map(str, columns)], ["---"] * (1 + len(columns)), *([name, *row] for name, row in rows.items())]
    print(*(f"| {' | '.join(line)} |" for line in lines), "", sep="\n", flush=True)


if __name__ == "__main__":
    with to_standard_error("text"):
        main(Path(sys.argv[1]))
