"""A sample of a layer's features, field by field: what the choice of fields is made from."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from zoneclf.ingest.readers.geometry import Projection, parse
from zoneclf.ingest.readers.layers import Batch
from zoneclf.ingest.readers.values import as_text, listed

Floats = NDArray[np.float64]

SAMPLE_BATCHES, SAMPLE_ROWS, SAMPLE_PLACES = 10, 2500, 400
MOST_VALUES = 120  # of one field that are looked at, the commonest first

_BLANK = re.compile(r"\W*(null|none|nan|n/a|#n/a|undefined)?\W*", re.IGNORECASE)
_MECHANICAL = re.compile(
    r"""[a-z]+://|www\.|mailto:|[a-z]:\\|\\\\|/\S+/\S+\.\w+$  # an address or a path
    |.{0,200}\.(pdf|docx?|html?|aspx?|php|jpe?g|png|tiff?|shp|dwg|dxf|kml|gml|xml|zip|txt)(\#\S*)?$
    |\S+@\S+\.\w+$
    |\d{4}[-/.]\d\d?[-/.]\d\d?(?!\w)|\d{4}-\d\d-\d\dT|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?:\d\d|(19|20)\d\d[01]\d[0-3]\d+$
    |\S{0,12}[0-9a-f]{8}(-?[0-9a-f]{4}){3}  # a UUID
    |\#[0-9a-f]{6,8}$|rgba?\(|\#\S*style
    |.{0,200}</?(table|tr|td|div|html|img|a\ href)\b|[{\[]\s*["'{]|(multi)?(polygon|point)\s*\(
    |[-+]?\d*[.,]\d{3,}$|[-+]?[\d.]+e[-+]\d+$  # a measurement
    |(true|false|yes|no)$""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_WORD = re.compile(r"[^\W\d_]{4,}|[\u0590-\u0e7f]{3}|[\u3040-\ud7af]{2}")
_SHORT_WORDS = re.compile(r"[^\W\d_A-Z]{2} [^\W\d_A-Z]|[^\W\d_]{2} [^\W\d_]+ [^\W\d_]{2}")
_ZONE_WORD = re.compile(r"^(zon[ae]|district)\W+(?=\w)", re.IGNORECASE)
_LONGEST_CODE, _LONGEST_CAPITAL_CODE = 20, 5


def is_code(value: str) -> bool:
    """Tell `R-1`, `1AUb`, `MUCD` and `Zona C` from words such as `Park`, `RESIDENTIAL` and `Đất ở`."""
    code = _ZONE_WORD.sub("", value)
    words = (word[1:] == word[1:].lower() or len(word) > _LONGEST_CAPITAL_CODE for word in _WORD.findall(code))
    return len(code) <= _LONGEST_CODE and not any(words) and not _SHORT_WORDS.search(code)


class Column:
    """One field's values in the sampled features. `values` lists each once, the commonest first."""

    def __init__(self, name: str, texts: Sequence[str | None]) -> None:
        self.name, self.texts = name, texts
        counted = [each for each in Counter(filter(None, texts)).most_common() if not _BLANK.fullmatch(each[0])]
        self.values = [value for value, _ in counted]
        self.counts = np.array([count for _, count in counted], dtype=float)
        places: dict[str | None, int] = {value: place for place, value in enumerate(self.values)}
        self.rows = np.array([places.get(text, -1) for text in texts], dtype=int)  # places in `values`; -1 if blank
        self.filled = int(self.counts.sum())
        self.common = self.values[:MOST_VALUES]

    def mean(self, of_common: Iterable[float]) -> float:
        """Average over the common values. Each weighs the root of its count, so that no one value decides."""
        return float(np.average(list(of_common), weights=np.sqrt(self.counts[:MOST_VALUES])))

    @cached_property
    def is_usable(self) -> bool:
        """Whether it holds anything but links, dates, measurements, markup and the like."""
        return bool(self.values) and self.mean(bool(_MECHANICAL.match(value)) for value in self.common) < 1 / 2

    @cached_property
    def code_share(self) -> float:
        return self.mean(map(is_code, self.common))

    @cached_property
    def letter_share(self) -> float:
        return self.mean(any(map(str.isalpha, value)) for value in self.common)

    @cached_property
    def stems(self) -> Column:
        """The values without their digits, so that `1MN` and `2MN` are one."""
        stems: dict[str | None, str] = {value: re.sub(r"[\d\W]+", "", value) or value for value in self.values}
        return Column(self.name, list(map(stems.get, self.texts)))

    def determines(self, other: Column) -> float:
        """Give Theil's U: the share of the other field's entropy that this one explains, where both have a value."""
        both = (self.rows >= 0) & (other.rows >= 0)
        ours, theirs = self.rows[both], other.rows[both]
        if not (whole := _entropy(theirs)):
            return float(both.any() and not _entropy(ours))
        return (whole + _entropy(ours) - _entropy(ours * len(other.values) + theirs)) / whole


def _entropy(rows: NDArray[np.int64]) -> float:
    shares = np.unique(rows, return_counts=True)[1] / len(rows)
    return float(-(shares * np.log(shares)).sum())


class Sample:
    """Features spread evenly over the start of a layer. They are read when they are first needed."""

    def __init__(self, read: Callable[[], Iterable[Batch]], projection: Projection | None) -> None:
        self._read, self._projection = read, projection
        self._columns: dict[str, Column] = {}

    def __getitem__(self, field: str) -> Column:
        if field not in self._columns:
            values = self._thinned(batch.columns[field] for batch in self._batches)
            if {list, dict} & set(map(type, values)):
                values = [", ".join(map(str, listed(value))) for value in values]
            texts = {value: None if isinstance(value, bytes) else as_text(value) for value in set(values)}
            self._columns[field] = Column(field, list(map(texts.get, values)))
        return self._columns[field]

    @cached_property
    def places(self) -> Floats:
        """The longitude and latitude of some of the features, and NaN for the others."""
        wkb = self._thinned(batch.wkb for batch in self._batches)
        places = np.full((len(wkb), 2), np.nan)
        if self._projection and wkb:
            some = slice(None, None, 1 + len(wkb) // SAMPLE_PLACES)
            corners = shapely.bounds(parse(wkb[some])[0])
            middles = (corners[:, :2] + corners[:, 2:]) / 2
            points = np.array(shapely.points(np.nan_to_num(middles)))
            points[~np.isfinite(middles).all(axis=1)] = None
            places[some] = shapely.bounds(self._projection(points)[0])[:, :2]
        return places

    @cached_property
    def _batches(self) -> list[Batch]:
        return list(islice(self._read(), SAMPLE_BATCHES))

    def _thinned(self, parts: Iterable[Sequence[Any]]) -> list[Any]:
        step = 1 + max(0, sum(map(len, self._batches)) - 1) // SAMPLE_ROWS
        return list(islice(chain.from_iterable(parts), 0, None, step))
