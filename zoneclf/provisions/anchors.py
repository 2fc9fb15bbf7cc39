"""Ties each row that has a zone id to the zone that the id first meant, and to its wording then.

So a row stays on its ground when an export renumbers the ids, and stops applying when that ground is rezoned.
"""

from collections import defaultdict
from collections.abc import Sequence

from zoneclf.db import Transaction
from zoneclf.provisions.records import Row, Zone
from zoneclf.provisions.rows import ZoneIndex
from zoneclf.spelling import loose


class Anchors:
    """The anchors of one stored table."""

    def __init__(self, tx: Transaction, file_id: int) -> None:
        self._tx, self._file_id = tx, file_id
        tx.run("supplied.return_anchors", file_id=file_id)
        self._stored = tx.rows("supplied.anchors", file_id=file_id)

    def fids(self) -> dict[int, list[int]]:
        """Give, by row number, the zones that each anchored row applies to now, which may be none."""
        found: dict[int, list[int]] = defaultdict(list)
        for anchor in self._stored:
            found[anchor["number"]] += [anchor["fid"]] if anchor["holds"] else []
        return dict(found)

    def add(self, matches: Sequence[tuple[Row, Zone]]) -> None:
        """Anchor further rows, but not to a zone that another row meant under its earlier id.

        Where a table also has the map's symbols, a row with another symbol than its zone's is outdated from the start.
        """
        taken = {anchor["fid"] for anchor in self._stored}
        if not (free := [(row, zone) for row, zone in matches if zone.fid not in taken]):
            return
        agree = [loose(row.symbol) == loose(zone.symbol or "") if row.symbol else None for row, zone in free]
        has_symbols = agree.count(True) > agree.count(False)
        self._tx.run(
            "supplied.add_anchors",
            file_id=self._file_id,
            numbers=[row.number for row, _ in free],
            fids=[zone.fid for _, zone in free],
            symbols=[
                row.symbol if has_symbols and same is False else None
                for (row, _), same in zip(free, agree, strict=True)
            ],
        )
        self._stored = self._tx.rows("supplied.anchors", file_id=self._file_id)

    def carry_over(self, before: Sequence[Row], after: Sequence[Row], index: ZoneIndex) -> None:
        """Keep the anchors when their table is edited. A row that says something new means its zone as it reads now.

        If the map's ids have changed meanwhile, the table has the old or the new ones: whichever leaves more unchanged.
        """
        old_rows = {row.number: row for row in before}
        anchored = [(old_rows[anchor["number"]], anchor["fid"]) for anchor in self._stored]
        by_old_id = {(row.region, row.zone_id): row for row in after}
        by_new_id = {zone.fid: row for row in after if row.zone_id for zone in index.find(row)}
        readings = [
            [(old, fid, by_new_id.get(fid)) for old, fid in anchored],
            [(old, fid, by_old_id.get((old.region, old.zone_id))) for old, fid in anchored],
        ]
        best = max(readings, key=lambda reading: sum(_says_the_same(old, new) for old, _, new in reading))
        kept = [(old, fid, new) for old, fid, new in best if new]
        self._tx.run(
            "supplied.carry_anchors",
            file_id=self._file_id,
            old_numbers=[old.number for old, _, _ in kept],
            fids=[fid for _, fid, _ in kept],
            numbers=[new.number for _, _, new in kept],
            edited=[not _says_the_same(old, new) for old, _, new in kept],
        )


def _says_the_same(old: Row, new: Row | None) -> bool:
    return new is not None and (old.symbol, old.text, old.label) == (new.symbol, new.text, new.label)
