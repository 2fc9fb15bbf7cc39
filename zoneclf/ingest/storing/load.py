"""Takes one source to the database, with one transaction for each of its plans."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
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
from zoneclf.ingest.storing import records, store
from zoneclf.ingest.storing.identity import EarlierVersionError, MovedFileError, Origin
from zoneclf.ingest.storing.records import Features
from zoneclf.ingest.storing.settling import settle
from zoneclf.ingest.storing.survey import Mark


@dataclass(frozen=True)
class _Plan:
    origin: Origin
    features: Features
    layers: Sequence[layout.ZoneLayer]
    plans_in_source: int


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
            with self._plans() as plans:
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
            with self._plans() as plans, database.transaction() as tx:
                return [plan.origin.name(tx, taken) for plan in plans]
        except NoZonesError:
            return []
        except (InputError, PermissionError):  # `run` reports it
            return [self.options.get("plan") or self.source.name]

    def zone_keys(self) -> Iterator[list[tuple[Any, ...]]]:
        """Give the region, id and symbol of each feature, plan by plan."""
        with suppress(InputError, PermissionError), self._plans() as plans:  # `run` reports it
            for plan in plans:
                yield [
                    keys
                    for layer, batch in plan.features.batches
                    for keys in zip(
                        *(layer.fields.read(role, batch) for role in ("region", "id", "symbol")), strict=True
                    )
                ]

    @contextmanager
    def _plans(self) -> Iterator[list[_Plan]]:
        with layout.open_source(self.source, self.options) as found:
            layers = layout.zone_layers(self.source, found, self.options)
            layer = layers[0].layer.name if len(layers) == 1 else ""
            only_layer = sum(bool(each.geometry_type) and not each.is_part for each in found) == 1
            with records.split_by_plan(layers) as parts:
                if len(parts) > 1 and "plan" in self.options:
                    raise InputError(f"It holds {len(parts)} plans, and --plan names one. Choose it with --where.")
                yield [_Plan(self._origin(part, layer, only_layer), part, layers, len(parts)) for part in parts]

    def _origin(self, features: Features, layer: str, only_layer: bool) -> Origin:
        name = self.source.name
        if "layer" in self.options and not only_layer:
            name = layer if self.source.conninfo else f"{name}/{layer}"
        return Origin(
            dataset=self.dataset,
            chosen=self.options.get("plan"),
            source_id=features.source_id,
            path=self.source.location,
            layer=layer,
            only_layer=only_layer and "layer" not in self.options,
            title=features.title or features.source_id or name,
            digest=self.mark.digest if self.mark else None,
            given=self.given,
        )

    def _write(self, tx: Transaction, plan: _Plan) -> PlanReport:
        stored, is_new = plan.origin.claim(tx)
        features = plan.features
        report = (store.add if is_new else store.update)(tx, stored, plan.origin, features, self.options)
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
            yield "no zone has a symbol or a text to be classified by; `zoneclf inspect FILE` suggests the fields"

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
        )

    def _held_a_plan(self, database: Database) -> bool:
        with database.transaction() as tx:
            return bool(tx.value("ingest.has_plans", dataset=self.dataset, path=self.source.location))

    def _failure(self, error: Exception, plan: str | None = None) -> Failure:
        repeats = error.plan if isinstance(error, MovedFileError) else None
        return Failure(self.source.location, f"{plan}: {error}" if plan else str(error), repeats)
