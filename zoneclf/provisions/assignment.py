"""Gives a plan's zones their texts and labels, from all that is stored for the plan."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zoneclf.db.connection import Transaction
from zoneclf.provisions.passages import find_passages
from zoneclf.provisions.records import District, Line, Passage, Row
from zoneclf.provisions.rows import ZoneIndex, ambiguity

_BY_DOCUMENT, _BY_SYMBOL, _BY_ID = 0, 2, 3
_SURE = 0.75  # a later document overrules an earlier one's sure match only with a sure match


@dataclass(frozen=True)
class SupplyReport:
    """What a plan's zones now have from documents and tables."""

    zones_with_provisions: int = 0
    zones_with_labels: int = 0
    zones_changed: int = 0
    unmatched_symbols: tuple[str, ...] = ()
    unused_rows: tuple[str, ...] = ()


def assign(tx: Transaction, plan_id: int, index: ZoneIndex, dataset: str, name: str) -> SupplyReport:
    """Match the stored files to the zones, and write what differs."""
    offers = _Offers(index)
    for file in tx.rows("supplied.files", plan_id=plan_id):
        if lines := tx.value("supplied.lines", id=file["id"]):
            offers.add_document(file, [Line(*line) for line in lines])
        else:
            offers.add_table(file, (Row(**row) for row in tx.run("supplied.rows", id=file["id"])))
    changed = _write(tx, plan_id, dataset, offers)
    unmatched = tuple(
        f"{row['symbol']} ({row['region']})" if len(index.regions) > 1 else row["symbol"]
        for row in tx.run("supplied.unmatched", dataset=dataset, name=name)
    )
    return SupplyReport(len(offers.passages), len(offers.labels), changed, unmatched, tuple(offers.unused_rows))


def copy_rows(tx: Transaction, query: str, types: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Feed a binary COPY."""
    with tx.copy(query) as copy:
        copy.set_types(types)
        for row in rows:
            copy.write_row(row)


class _Offers:
    """Each zone's best offer so far: a row by id, then a row by symbol, then a document. Among equals, the last."""

    def __init__(self, index: ZoneIndex) -> None:
        self.index = index
        self.passages: dict[int, tuple[int, Passage]] = {}
        self.labels: dict[int, tuple[int, str]] = {}
        self.unused_rows: list[str] = []

    def add_document(self, file: Mapping[str, Any], lines: Sequence[Line]) -> None:
        region = self._region(file)
        fids = defaultdict(list)
        for zone in self.index.zones:
            if region in (None, zone.region):
                fids[District(zone.symbol, zone.name)].append(zone.fid)
        for district, passage in find_passages(Path(file["path"]).name, lines, fids).items():
            _offer(self.passages, fids[district], _BY_DOCUMENT + (passage.confidence >= _SURE), passage)

    def add_table(self, file: Mapping[str, Any], rows: Iterable[Row]) -> None:
        name, region = Path(file["path"]).name, self._region(file)
        for row in rows:
            zones = self.index.find(row, region if file["named_region"] or not (row.region or row.zone_id) else None)
            if not zones or ambiguity(row, zones, whole_plan=file["whole_plan"]):
                self.unused_rows.append(row.cited(name))
                continue
            fids = [zone.fid for zone in zones]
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


def _offer(best: dict[int, tuple[int, Any]], fids: Iterable[int], rank: int, value: object) -> None:
    offer = (rank, value)
    best.update((fid, offer) for fid in fids if best.get(fid, offer)[0] <= rank)


def _write(tx: Transaction, plan_id: int, dataset: str, offers: _Offers) -> int:
    numbers: dict[Passage, int] = {}
    passages = {fid: numbers.setdefault(passage, len(numbers)) for fid, (_, passage) in offers.passages.items()}
    labels = {fid: label for fid, (_, label) in offers.labels.items()}
    tx.run("supplied.create_staging")
    passage_types = ["int4", "text", "text", "int4", "text", "text", "float8"]
    copy_rows(tx, "supplied.stage_passages", passage_types, ((n, *passage) for passage, n in numbers.items()))
    zones = ((zone.fid, passages.get(zone.fid), labels.get(zone.fid)) for zone in offers.index.zones)
    copy_rows(tx, "supplied.stage_zones", ["int8", "int4", "text"], zones)
    tx.run("supplied.analyze_staging")
    tx.run("supplied.write_passages")
    spellings = list(dict.fromkeys(labels.values()))
    return tx.run("supplied.write_zones", plan_id=plan_id, dataset=dataset, labels=spellings).rowcount
