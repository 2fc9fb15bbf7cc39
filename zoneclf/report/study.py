"""The results of an evaluation, as the report needs them."""

from dataclasses import dataclass

from zoneclf.db import Row, Transaction
from zoneclf.errors import InputError


@dataclass(frozen=True)
class StudyResults:
    """One evaluation. `entries` are its models at the word limit of the best one, the best first."""

    run: Row
    best: Row
    entries: list[Row]
    folds: list[Row]
    tests: list[Row]
    confusion: list[Row]
    curves: list[Row]
    classes: list[Row]
    sweep: list[Row]  # scores at several word limits, perhaps from another evaluation of the same zones

    def test(self, model: str, other: str) -> Row:
        """Give the test between two of the entries."""
        return next(
            test
            for test in self.tests
            if {test["model"], test["other_model"]} == {model, other} and test["words"] == self.best["words"]
        )


def load_study(tx: Transaction, dataset: str, run_id: int | None) -> StudyResults | None:
    """Load the evaluation of that id. By default, of those on the latest one's zones, the one with the most models."""
    runs = [run for run in tx.rows("report.evaluations", dataset=dataset) if run_id in (None, run["run_id"])]
    if not runs and run_id is not None:
        raise InputError(f"The dataset {dataset} has no evaluation {run_id}. See zoneclf.evaluation_summary.")
    if not runs:
        return None
    alike = [run for run in runs if run["data_state"] == runs[0]["data_state"]]
    run, sweep = (max(alike, key=lambda run: run[size]) for size in ("models", "word_limits"))
    summary = tx.rows("report.summary", run_id=run["run_id"])
    best = min(summary, key=lambda entry: entry["saw_labels"])
    return StudyResults(
        run=run,
        best=best,
        entries=[entry for entry in summary if entry["words"] == best["words"]],
        folds=[row for row in tx.rows("evaluations.fold_scores", **best) if row["words"] == best["words"]],
        tests=tx.rows("report.tests", **best),
        confusion=tx.rows("report.confusion", **best),
        curves=tx.rows("report.curves", **best),
        classes=tx.rows("report.classes", **best),
        sweep=tx.rows("report.summary", run_id=sweep["run_id"]),
    )
