"""Matches a table's rows to a plan's zones."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from zoneclf.errors import InputError
from zoneclf.provisions.keys import Keys, loose_id
from zoneclf.provisions.records import Row, Zone
from zoneclf.spelling import loose

Key = tuple[str | None, str, str]  # a region or none, `id` or `symbol`, and that value; all loosely spelled


class ZoneIndex:
    """A plan's zones, by id and by symbol."""

    def __init__(self, zones: Sequence[Zone]) -> None:
        self.zones = zones
        self.regions = sorted({zone.region for zone in zones})
        self._regions = Keys(self.regions, loose_id)

    @cached_property
    def _by_key(self) -> dict[Key, list[Zone]]:
        groups = defaultdict(list)
        simple_id, simple_symbol = cache(loose_id), cache(loose)
        for zone in self.zones:
            for region in (None, simple_id(zone.region)):
                if zone.zone_id:
                    groups[region, "id", simple_id(zone.zone_id)].append(zone)
                if zone.symbol:
                    groups[region, "symbol", simple_symbol(zone.symbol)].append(zone)
        return groups

    def row_keys(self) -> Iterable[Key]:
        """List the keys of all rows that may mean a zone of this plan."""
        return self._by_key.keys()

    def find_region(self, typed: str) -> str | None:
        """Give the plan's spelling of a region."""
        return next(iter(self._regions.find(typed)), None)

    def find(self, row: Row, region: str | None = None) -> list[Zone]:
        """Give the zones that a row may mean, within `region` if there is one."""
        zones = self._by_key.get(row_key(row, region), [])
        for wanted in filter(None, (region, row.region)):
            spelling = self.find_region(wanted)
            zones = [zone for zone in zones if zone.region == spelling]
        return zones if len(zones) < 2 else [zone for zone in zones if _key(zone, row) == _key(row, row)] or zones


def row_key(row: Row, region: str | None = None) -> Key:
    """Give what a row is looked up by."""
    region = region or row.region
    name = ("id", loose_id(row.zone_id)) if row.zone_id else ("symbol", loose(row.symbol or ""))
    return (loose_id(region) if region else None, *name)


def _key(item: Row | Zone, row: Row) -> str:
    return "".join(((item.zone_id if row.zone_id else item.symbol) or "").split())


def ambiguity(row: Row, zones: Sequence[Zone], *, whole_plan: bool) -> str | None:
    """Say why a row cannot be given to all the zones that it may mean."""
    if len(keys := sorted({_key(zone, row) for zone in zones})) > 1:
        return f"may mean {' or '.join(keys)}. Write it as the map does"
    if len(regions := sorted({zone.region for zone in zones})) > 1 and (row.zone_id or not (whole_plan or row.plan)):
        return (
            f"occurs in the regions {regions[0]} and {regions[1]}. Add a region column or write REGION=FILE; "
            "PLAN=FILE gives a symbol's row to all regions"
        )
    return None


def refuse_conflicts(matches: Iterable[tuple[str, Row, Sequence[Zone]]]) -> None:
    """Refuse two rows that have one key and say different things. A match is a file's name, a row and its zones."""
    seen: dict[tuple[str, bool, object], tuple[str, str]] = {}
    for name, row, zones in matches:
        key = row.zone_id or row.symbol or ""
        targets: list[object] = [zone.fid for zone in zones] or [(row.region, loose(key))]
        place = f"{name} {row.place}"
        for field, value in (("texts", row.text), ("labels", row.label)):
            for target in targets if value else []:
                first, stated = seen.setdefault((field, bool(row.zone_id), target), (place, value or ""))
                if stated != value and loose(stated) != loose(value or ""):
                    raise InputError(f"{first} and {place} give {key} different {field}. Keep one of them.")
