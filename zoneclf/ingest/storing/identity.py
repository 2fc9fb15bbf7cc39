"""Which stored plan a source is, or what a new one is called."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import count
from pathlib import Path

from zoneclf.db import Row, Transaction
from zoneclf.errors import InputError
from zoneclf.ingest.options import IngestOptions
from zoneclf.ingest.reports import PlanReport
from zoneclf.ingest.storing.survey import stored_file


class MovedFileError(InputError):
    """A new plan mostly repeats a stored one."""

    def __init__(self, plan: str) -> None:
        super().__init__(
            f"Its zones mostly repeat those of the plan {plan!r}. If the file has moved or is a new version, pass "
            f"--plan {plan!r} to update that plan. If it is another plan, pass --new-plan."
        )
        self.plan = plan


class EarlierVersionError(Exception):
    """A file holds an earlier approval of a plan than the stored one."""

    def __init__(self, plan: Row, path: str) -> None:
        note = f"{path} is older than its version of {plan['valid_from']} and was passed over; --replace takes it"
        self.report = PlanReport(plan["name"], "unchanged", zones=plan["zone_count"], notes=(note,))


@dataclass(frozen=True)
class Origin:
    """Where a plan comes from. Its identity is `chosen`, else `source_id`, else `path` and `layer`."""

    dataset: str
    chosen: str | None
    source_id: str | None
    path: str
    layer: str
    title: str
    only_layer: bool  # then the layer's name does not count, as exports change it
    digest: str | None  # of the file's content
    given: tuple[Path, ...]  # the files and folders of the call

    def is_stored_file(self, plan: Row) -> bool:
        """Tell whether the plan was last read from a file with this very content."""
        return bool(self.digest and self.digest == plan["source_digest"])

    def stored(self, tx: Transaction) -> Row | None:
        """Find the plan, if it is in the database."""
        found = tx.rows("ingest.find_plan", **vars(self))
        if len(found) > 1:
            names = ", ".join(plan["name"] for plan in found)
            raise InputError(f"Several plans came from it: {names}. Say which to update with --plan.")
        return found[0] if found else None

    def names(self) -> Iterator[str]:
        """Suggest names for a new plan, best first."""
        if self.chosen:
            yield self.chosen
        yield self.title
        yield f"{Path(self.path).parent.name}/{self.title}"
        yield from (f"{self.title} ({number})" for number in count(2))

    def name(self, tx: Transaction, promised: Sequence[str]) -> str:
        """Tell what the plan is or would be called."""
        if plan := self.stored(tx):
            return str(plan["name"])
        taken = {*promised, *tx.column("datasets.plans", dataset=self.dataset)}
        return next(name for name in self.names() if name not in taken)

    def claim(self, tx: Transaction) -> tuple[Row, bool]:
        """Find or make the plan, keep other workers from it, and say whether it is new."""
        tx.run("ingest.lock", key=f"{self.dataset}\n{self.chosen or self.source_id or self.path}")
        tx.run("datasets.create", dataset=self.dataset)
        if plan := self.stored(tx):
            return plan, False
        made = (tx.row("ingest.add_plan", dataset=self.dataset, name=name) for name in self.names())
        return next(filter(None, made)), True

    def succeeds(self, plan: Row, valid_from: str | date | None, options: IngestOptions) -> bool:
        """Tell whether this is a later approval of a stored plan with its id, which may replace any number of zones.

        An earlier one is passed over. Two files of one call that dates do not order would overwrite each other on
        every run, so the second is refused.
        """
        if self.chosen or not self.source_id:
            return False
        is_dated = bool(valid_from and plan["valid_from"])
        if is_dated and str(valid_from) > str(plan["valid_from"]):
            return True
        if plan["source_path"] == self.path:
            return False
        if is_dated and str(valid_from) < str(plan["valid_from"]) and not options.get("replace"):
            raise EarlierVersionError(plan, self.path)
        other = stored_file(plan)
        if other and other.exists() and any(map(other.is_relative_to, self.given)):
            raise InputError(f"It holds the plan {plan['name']!r}, and so does {other}. Keep only one of the two.")
        return False
