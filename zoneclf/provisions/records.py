"""What the readers give and the matchers take."""

from typing import NamedTuple


class Line(NamedTuple):
    """A line of a PDF or text file, or a paragraph or table cell of another document."""

    text: str
    page: int | None = None
    prominent: bool = False  # set as a heading: bold, or larger than the body
    level: int | None = None  # of a heading, in a format that has them: 1 is the highest


class Row(NamedTuple):
    """A row of a table. `place` is how its author would find it: `row 7`."""

    number: int
    place: str
    plan: str | None
    region: str | None
    zone_id: str | None
    symbol: str | None
    text: str | None
    label: str | None

    def cited(self, file_name: str) -> str:
        """Give its place and key, for a summary."""
        return f"{file_name} {self.place} ({self.zone_id or self.symbol})"


class Zone(NamedTuple):
    """A stored zone."""

    fid: int
    region: str
    zone_id: str | None
    symbol: str | None
    name: str | None


class District(NamedTuple):
    """What a map calls a zone. Zones that are called the same share a passage."""

    symbol: str | None
    name: str | None = None


class Passage(NamedTuple):
    """A zone's provisions and where they stand."""

    text: str
    document: str
    page: int | None
    section: str | None
    matched_by: str
    confidence: float
