"""What the readers give and the matchers take."""

from collections.abc import Sequence
from typing import NamedTuple


class Line(NamedTuple):
    """A line of a PDF or text file, a paragraph of another document, or a table's row with tabs between its cells.

    Lines are stored as JSON arrays, so a new field goes last and has a default.
    """

    text: str
    page: int | None = None
    prominent: bool = False  # starts as a heading does: bold, or larger than the body
    level: int | None = None  # of a heading, in a format that has them: 1 is the highest, and 0 marks a lost page
    style: str = ""  # equal for lines that are set alike, such as a type size or the name of a paragraph style
    apart: bool = False  # known not to carry on the line before: it follows a gap, or starts a cell
    columns: Sequence[float] = ()  # where the middle of each cell lies, if there are several
    is_scanned: bool = False  # read by OCR, which may mistake one character for another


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
