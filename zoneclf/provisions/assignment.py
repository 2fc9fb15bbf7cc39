"""Gives a plan's zones their texts and labels, from all that is stored for the plan."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zoneclf.db import Transaction
from zoneclf.provisions.anchors import Anchors
from zoneclf.provisions.records import District, Line, Passage, Row
from zoneclf.provisions.rows import ZoneIndex, ambiguity

_BY_DOCUMENT, _BY_SYMBOL, _BY_ID = 0, 2, 3
_SURE = 0.8  # a later document overrules an earlier one's sure match only with a sure match


@dataclass(frozen=True)
class SupplyReport:
    """What a plan's zones now have from documents and tables."""

    zones_with_provisions: int = 0
    zones_with_labels: int = 0
    zones_changed: int = 0
    unmatched_symbols: tuple[str, ...] = ()
    unused_rows: tuple[str, ...] = ()


def assign(tx: Transaction, plan_id: int, index: ZoneIndex, dataset: str) -> SupplyReport:
    """Match the stored files to the zones, and write what differs."""
    offers = _Offers(tx, index)
    for file in tx.rows("supplied.files", plan_id=plan_id):
        (offers.add_document if file["is_document"] else offers.add_table)(file)
    changed = _write(tx, plan_id, dataset, offers)
    unmatched = tuple(
        f"{row['symbol']} ({row['region']})" if len(index.regions) > 1 else row["symbol"]
        for row in tx.run("supplied.unmatched", plan_id=plan_id)
    )
    return SupplyReport(len(offers.passages), len(offers.labels), changed, unmatched, tuple(offers.unused_rows))


def stored_rows(tx: Transaction, file_id: int) -> list[Row]:
    """Give the rows of a stored table."""
    return [Row(**row) for row in tx.run("supplied.rows", id=file_id)]


class _Offers:
    """Each zone's best offer so far: a row by id, then a row by symbol, then a document. Among equals, the last."""

    def __init__(self, tx: Transaction, index: ZoneIndex) -> None:
        self.tx, self.index = tx, index
        self.passages: dict[int, tuple[int, Passage]] = {}
        self.labels: dict[int, tuple[int, str]] = {}
        self.unused_rows: list[str] = []

    def add_document(self, file: Mapping[str, Any]) -> None:
        region = self._region(file)
        fids = defaultdict(list)
        for zone in self.index.zones:
            if region in (None, zone.region):
                fids[District(zone.symbol, zone.name)].append(zone.fid)
        for district, passage in _passages(self.tx, file, list(fids)).items():
            if passage:
                _offer(self.passages, fids[district], _BY_DOCUMENT + (passage.confidence >= _SURE), passage)

    def add_table(self, file: Mapping[str, Any]) -> None:
        name, rows = Path(file["path"]).name, stored_rows(self.tx, file["id"])
        anchors = Anchors(self.tx, file["id"])
        anchored, region = anchors.fids(), self._region(file)
        matches = {}
        for row in (row for row in rows if row.number not in anchored):
            zones = self.index.find(row, region if file["named_region"] or not (row.region or row.zone_id) else None)
            if zones and not ambiguity(row, zones, whole_plan=file["whole_plan"]):
                matches[row] = zones
        anchors.add([(row, zone) for row, zones in matches.items() if row.zone_id for zone in zones])
        meant = {row.number: [zone.fid for zone in zones] for row, zones in matches.items() if not row.zone_id}
        meant |= anchors.fids()
        for row in rows:
            if (fids := meant.get(row.number)) is None:
                self.unused_rows.append(row.cited(name))
                continue
            rank, key = (_BY_ID, "zone id") if row.zone_id else (_BY_SYMBOL, "symbol")
            if row.text:
                _offer(self.passages, fids, rank, Passage(row.text, name, None, row.place, key, 1.0))
            if row.label:
                _offer(self.labels, fids, rank, row.label)

    def _region(self, file: Mapping[str, Any]) -> str | None:
        """Give the region that a file is confined to. A plan's only region may have been renamed since."""
        has_grown = len(self.index.regions) > 1 and not file["whole_plan"]
        region: str | None = file["named_region"] or (file["first_region"] if has_grown else None)
        return region


def _passages(
    tx: Transaction, file: Mapping[str, Any], districts: Sequence[District]
) -> dict[District, Passage | None]:
    """Give each district its passage. One that was found earlier stays, so that texts never change unasked."""
    stored = tx.value("supplied.passages", id=file["id"]) or []
    known = {District(symbol, name): passage and Passage(*passage) for symbol, name, passage in stored}
    if new := [district for district in districts if district not in known]:
        from zoneclf.provisions.passages import find_passages

        lines = [Line(*line) for line in tx.value("supplied.lines", id=file["id"])]
        found = find_passages(Path(file["path"]).name, lines, districts)
        known |= {district: found.get(district) for district in new}
        results = json.dumps([[*district, passage] for district, passage in known.items()])
        tx.run("supplied.keep_passages", id=file["id"], passages=results)
    return {district: known[district] for district in districts}


def _offer(best: dict[int, tuple[int, Any]], fids: Iterable[int], rank: int, value: object) -> None:
    offer = (rank, value)
    best.update((fid, offer) for fid in fids if best.get(fid, offer)[0] <= rank)


def _write(tx: Transaction, plan_id: int, dataset: str, offers: _Offers) -> int:
    """Send each distinct passage once, however many zones share it."""
    numbers: dict[Passage, int] = {}
    passages = {fid: numbers.setdefault(passage, len(numbers) + 1) for fid, (_, passage) in offers.passages.items()}
    labels = {fid: label for fid, (_, label) in offers.labels.items()}
    fids = [zone.fid for zone in offers.index.zones]
    return tx.run(
        "supplied.write",
        plan_id=plan_id,
        dataset=dataset,
        passages=json.dumps([passage._asdict() for passage in numbers]),
        spellings=list(dict.fromkeys(labels.values())),
        fids=fids,
        numbers=list(map(passages.get, fids)),
        labels=list(map(labels.get, fids)),
    ).rowcount
