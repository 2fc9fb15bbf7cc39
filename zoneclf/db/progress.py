"""How far each stage has got with each plan: the table `progress`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from zoneclf.db.connection import Row, Transaction


@dataclass(frozen=True)
class Progress:
    """One stage under one choice of settings, such as `embed` with `<encoder id>/<words>`."""

    stage: str
    settings: str = ""

    def stale_plans(self, tx: Transaction, dataset: str) -> list[Row]:
        """Give the id, name and revision of each plan that has changed since it was noted."""
        return tx.rows("progress.stale_plans", **asdict(self), dataset=dataset)

    def note(self, tx: Transaction, plans: Sequence[Row]) -> None:
        """Note the plans as they were when the work began, so that a change since then is the next run's work."""
        plan_ids, revisions = [plan["id"] for plan in plans], [plan["revision"] for plan in plans]
        tx.run("progress.note", **asdict(self), plan_ids=plan_ids, revisions=revisions)
