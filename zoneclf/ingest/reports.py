"""What an ingest did."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from zoneclf.db import Row

State = Literal["added", "updated", "unchanged", "removed"]


@dataclass(frozen=True)
class PlanReport:
    """What became of one plan. The counts are of zones; `rejected` counts features that could not become one."""

    name: str
    state: State
    zones: int = 0
    added: int = 0
    changed: int = 0
    removed: int = 0
    repaired: int = 0
    rejected: int = 0
    notes: tuple[str, ...] = ()
    supply: Any = None  # the report on its provisions and labels
    place: str | None = None  # where on earth it lies
    rezoned_m2: float = 0
    overlays: tuple[str, ...] = ()
    outdated_decisions: int = 0  # reviews and supplied rows that now apply to no zone

    @classmethod
    def unchanged(cls, plan: Row) -> "PlanReport":
        """Report on a stored plan whose map was not read."""
        return cls(plan["name"], "unchanged", zones=plan["zone_count"], rejected=plan["rejected"])

    def with_supply(self, supply: Any) -> "PlanReport":
        """Add what provisions and labels did, which may be the plan's only change."""
        state = "updated" if self.state == "unchanged" and supply.zones_changed else self.state
        return replace(self, state=state, supply=supply)


@dataclass(frozen=True)
class Failure:
    """A file that was not ingested, and why."""

    file: str
    cause: str
    repeats: str | None = None  # the stored plan that it looks like a move of

    def __str__(self) -> str:
        return f"{self.file}: {self.cause}"


@dataclass(frozen=True)
class IngestResult:
    """The outcome for each plan, the files that failed, and the files in folders that hold no zones."""

    plans: tuple[PlanReport, ...] = ()
    failures: tuple[Failure, ...] = ()
    skipped: tuple[Failure, ...] = ()
    unused_rows: tuple[str, ...] = ()  # of supplied tables: they name no plan, and fit no zone of any
    reviews: tuple[str, ...] = ()  # what became of each sheet of reviews among the tables
    pairs: tuple[str, ...] = ()  # which plan or region each document in a folder was given to

    def __add__(self, other: "IngestResult") -> "IngestResult":
        return IngestResult(
            *(ours + theirs for ours, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    @property
    def exit_status(self) -> int:
        return 2 if self.failures else 0
