"""Takes one source to the database, with one transaction for each of its plans."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from zoneclf.db import Database, Transaction
from zoneclf.errors import InputError
from zoneclf.ingest import layout, records, store
from zoneclf.ingest.identity import Origin
from zoneclf.ingest.layers import NoZonesError
from zoneclf.ingest.layout import ZoneLayer
from zoneclf.ingest.options import IngestOptions
from zoneclf.ingest.records import Features
from zoneclf.ingest.reports import Failure, IngestResult, PlanReport
from zoneclf.ingest.sources import Source


@dataclass(frozen=True)
class Load:
    """The work on one source. Doing it twice does no harm."""

    dataset: str
    source: Source
    options: IngestOptions
    fingerprint: str | None
    given: tuple[Path, ...]  # the files and folders of the call
    supply: Callable[[Transaction, int], Any]  # runs once a plan's zones are written

    def run(self, database: Database) -> IngestResult:
        """Ingest every plan of the source, and report what was wrong with it."""
        reports, failures = [], []
        try:
            with self._plans() as (layers, plans):
                for origin, features in plans:
                    try:
                        with database.transaction() as tx:
                            reports.append(self._write(tx, origin, features, layers, len(plans)))
                    except InputError as error:
                        failures.append(self._failure(error, origin.title if len(plans) > 1 else None))
        except InputError as error:
            if isinstance(error, NoZonesError) and self.source.in_folder and self._skip(database):
                return IngestResult(skipped=(self._failure(error),))
            failures.append(self._failure(error))
        return IngestResult(tuple(reports), tuple(failures))

    def plan_names(self, database: Database) -> list[str]:
        """Tell what the source's plans are or would be called, and write nothing."""
        try:
            with self._plans() as (_, plans), database.transaction() as tx:
                return [origin.name(tx) for origin, _ in plans]
        except NoZonesError:
            return []
        except InputError:  # `run` reports it
            return [self.options.get("plan") or self.source.name]

    @contextmanager
    def _plans(self) -> Iterator[tuple[list[ZoneLayer], list[tuple[Origin, Features]]]]:
        with layout.open_source(self.source, self.options) as found:
            layers = layout.zone_layers(self.source, found, self.options)
            with records.split_by_plan(layers) as plans:
                if len(plans) > 1 and "plan" in self.options:
                    raise InputError(f"It holds {len(plans)} plans, and --plan names one. Choose it with --where.")
                layer = layers[0].layer.name if len(layers) == 1 else ""
                several = sum(bool(each.geometry_type) for each in found) > 1
                name = self.source.name
                if several and "layer" in self.options:
                    name = f"{name}/{layer}"
                here = (self.source.location, layer)
                yield (
                    layers,
                    [
                        (
                            Origin(
                                self.dataset,
                                self.options.get("plan"),
                                each.source_id,
                                *here,
                                each.title or each.source_id or name,
                                not several,
                            ),
                            each,
                        )
                        for each in plans
                    ],
                )

    def _write(
        self, tx: Transaction, origin: Origin, features: Features, layers: list[ZoneLayer], plans: int
    ) -> PlanReport:
        plan, is_new = origin.claim(tx)
        origin.refuse_rival(plan, self.given)
        report = (store.add if is_new else store.update)(tx, plan, origin, features, self.options)
        start, end = features.validity()
        start = self.options.get("valid_from") or start or plan["valid_from"]
        end = self.options.get("valid_to") or end or plan["valid_to"]
        if start and end and str(end) < str(start):
            raise InputError(
                f"The plan would end on {end}, before it starts on {start}. Pass --valid-from and --valid-to."
            )
        tx.run(
            "ingest.describe_plan",
            **vars(origin),
            plan_id=plan["id"],
            crs=layers[0].projection.crs.srs,
            fingerprint=self.fingerprint and f"{self.fingerprint}/{plans}",
            valid_from=start,
            valid_to=end,
            zones=features.zones,
        )
        if features.rejected or not is_new:
            tx.run("ingest.record_rejected", plan_id=plan["id"], rejected=json.dumps(features.rejected))
        notes = report.notes
        if not self.options.get("swap_axes") and any(layer.projection.swapped for layer in layers):
            notes += (f"its axes were swapped, as the coordinates fit {layers[0].projection.name} only that way",)
        counts = {"zones": features.zones, "repaired": features.repaired, "rejected": len(features.rejected)}
        return replace(report, **counts, notes=notes).with_supply(self.supply(tx, plan["id"]))

    def _skip(self, database: Database) -> bool:
        """Say whether a file without zones can be passed over, which it cannot if it used to hold a plan."""
        with database.transaction() as tx:
            return not tx.value("ingest.has_plans", dataset=self.dataset, path=self.source.location)

    def _failure(self, error: InputError, plan: str | None = None) -> Failure:
        return Failure(self.source.location, f"{plan}: {error}" if plan else str(error), getattr(error, "plan", None))
