"""Takes one source to the database, with one transaction for each of its plans."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from psycopg.errors import DataError, ProgramLimitExceeded

from zoneclf.db import Database, Row, Transaction
from zoneclf.errors import InputError
from zoneclf.ingest import layout
from zoneclf.ingest.options import IngestOptions
from zoneclf.ingest.readers.layers import NoZonesError
from zoneclf.ingest.reports import Failure, IngestResult, PlanReport
from zoneclf.ingest.sources import Source
from zoneclf.ingest.storing import readings, records, store
from zoneclf.ingest.storing.identity import EarlierVersionError, MovedFileError, Origin
from zoneclf.ingest.storing.records import Features
from zoneclf.ingest.storing.settling import settle
from zoneclf.ingest.storing.survey import Mark
from zoneclf.knowledge.schemes.limit import require_few


@dataclass(frozen=True)
class _Plan:
    origin: Origin
    features: Features
    layers: Sequence[layout.ZoneLayer]
    plans_in_source: int = 1


@dataclass(frozen=True)
class Load:
    """The work on one source. Doing it twice does no harm."""

    dataset: str
    source: Source
    options: IngestOptions
    mark: Mark | None
    given: tuple[Path, ...]  # the files and folders of the call
    supply: Callable[[Transaction, int], Any]  # runs once a plan's zones are written

    def run(self, database: Database) -> IngestResult:
        """Ingest every plan of the source, and report what was wrong with it."""
        reports, failures = [], []
        try:
            with self._plans(database) as plans:
                for plan in plans:
                    try:
                        with database.transaction() as tx:
                            reports.append(self._write(tx, plan))
                    except EarlierVersionError as earlier:
                        reports.append(earlier.report)
                    except (InputError, DataError, ProgramLimitExceeded) as error:
                        failures.append(self._failure(error, plan.origin.title if len(plans) > 1 else None))
        except (InputError, PermissionError) as error:
            if isinstance(error, NoZonesError) and self.source.in_folder and not self._held_a_plan(database):
                return IngestResult(skipped=(self._failure(error),))
            failures.append(self._failure(error))
        return IngestResult(tuple(reports), tuple(failures))

    def plan_names(self, database: Database, taken: list[str]) -> list[str]:
        """Tell what the source's plans are or would be called, after other sources have `taken` theirs."""
        try:
            with self._plans(database) as plans, database.transaction() as tx:
                return [plan.origin.name(tx, taken) for plan in plans]
        except NoZonesError:
            return []
        except (InputError, PermissionError):  # `run` reports it
            return [self.options.get("plan") or self.source.name]

    def zone_keys(self, database: Database) -> Iterator[list[tuple[Any, ...]]]:
        """Give the region, id and symbol of each feature, plan by plan."""
        with suppress(InputError, PermissionError), self._plans(database) as plans:  # `run` reports it
            for plan in plans:
                yield [
                    keys
                    for layer, batch in plan.features.batches
                    for keys in zip(
                        *(layer.fields.read(role, batch) for role in ("region", "id", "symbol")), strict=True
                    )
                ]

    @contextmanager
    def _plans(self, database: Database) -> Iterator[list[_Plan]]:
        """Read the source in each way that its stored plans were read in."""
        with database.transaction() as tx:
            ways = readings.of_source(tx, self.dataset, self.source.location, self.options)
        with ExitStack() as opened:
            plans = [plan for way in ways for plan in self._read(opened, way)]
            if not ways[0].memory.is_known and len(plans) == 1 and (source_id := plans[0].origin.source_id):
                with database.transaction() as tx:  # a new version of a plan with an id may come in another file
                    way = readings.of_plan(tx, self.dataset, None if self.options.get("plan") else source_id)
                plans = self._read(opened, way) if way.memory.options else plans
            yield [replace(plan, plans_in_source=len(plans)) for plan in plans]

    def _read(self, opened: ExitStack, way: readings.Way) -> list[_Plan]:
        options = way.memory.under(self.options)
        try:
            found = opened.enter_context(layout.open_source(self.source, options))
            layers = layout.zone_layers(self.source, found, self.options, way.memory)
            parts = opened.enter_context(records.split_by_plan(layers))
        except InputError as error:
            error.args = (f"{error}{way.memory.reminder(self.options)}",)
            raise
        if len(parts) > 1 and "plan" in self.options:
            raise InputError(f"It holds {len(parts)} plans, and --plan names one. Choose it with --where.")
        layer = layers[0].layer.name if len(layers) == 1 else ""
        only_layer = sum(bool(each.geometry_type) and not each.is_part for each in found) == 1
        is_named = "layer" in layers[0].assignment.options
        name = self.source.name
        if is_named and not only_layer:
            name = layer if self.source.conninfo else f"{name}/{layer}"
        origin = partial(
            Origin,
            dataset=self.dataset,
            chosen=self.options.get("plan") or way.plan,
            path=self.source.location,
            layer=layer,
            only_layer=only_layer and not is_named,
            digest=self.mark.digest if self.mark else None,
            given=self.given,
        )
        return [
            _Plan(origin(source_id=part.source_id, title=part.title or part.source_id or name), part, layers)
            for part in parts
            if part.source_id not in way.other_ids
        ]

    def _write(self, tx: Transaction, plan: _Plan) -> PlanReport:
        stored, is_new = plan.origin.claim(tx)
        features = plan.features
        report = (store.add if is_new else store.update)(tx, stored, plan.origin, features, self.options)
        require_few(features.labels, "Its label field", "If they are captions, pass --label-field none.")
        self._describe(tx, stored, plan)
        if features.rejected or not is_new:
            tx.run("ingest.record_rejected", plan_id=stored["id"], rejected=json.dumps(features.rejected))
        supply = self.supply(tx, stored["id"])
        report = replace(report, zones=features.zones, repaired=features.repaired, rejected=len(features.rejected))
        report = replace(report, place=features.place, notes=(*report.notes, *self._notes(plan, supply))).with_supply(
            supply
        )
        report = settle(tx, self.dataset, stored["id"], report, self.options)
        if not is_new and (report.added or report.changed or report.removed):
            report = replace(report, rezoned_m2=store.record_changes(tx, stored, plan.origin))
        return report

    def _notes(self, plan: _Plan, supply: Any) -> Iterator[str]:
        yield from dict.fromkeys(note for layer in plan.layers for note in layer.notes())
        if not (plan.features.worded or supply.zones_with_provisions):
            yield plan.layers[0].assignment.nothing_found()

    def _describe(self, tx: Transaction, stored: Row, plan: _Plan) -> None:
        stated_start, stated_end = plan.features.validity()
        start = self.options.get("valid_from") or stated_start or stored["valid_from"]
        end = self.options.get("valid_to") or stated_end or stored["valid_to"]
        if start and end and str(end) < str(start):
            raise InputError(
                f"The plan would end on {end}, before it starts on {start}. Pass --valid-from and --valid-to."
            )
        tx.run(
            "ingest.describe_plan",
            **vars(plan.origin),
            plan_id=stored["id"],
            crs=plan.layers[0].projection.crs.srs,
            fingerprint=self.mark and f"{self.mark.fingerprint}/{plan.plans_in_source}",
            valid_from=start,
            valid_to=end,
            zones=plan.features.zones,
            reading=plan.layers[0].assignment.memory.as_json(),
        )

    def _held_a_plan(self, database: Database) -> bool:
        with database.transaction() as tx:
            return bool(tx.value("ingest.has_plans", dataset=self.dataset, path=self.source.location))

    def _failure(self, error: Exception, plan: str | None = None) -> Failure:
        repeats = error.plan if isinstance(error, MovedFileError) else None
        return Failure(self.source.location, f"{plan}: {error}" if plan else str(error), repeats)
