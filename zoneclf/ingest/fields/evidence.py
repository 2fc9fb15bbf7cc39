"""The evidence that a field plays a role: named features, most of them from 0 to 1, which weights.toml weighs."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Sequence
from functools import cache, cached_property
from importlib.resources import files

import numpy as np

from zoneclf.ingest.fields.columns import MOST_VALUES, Column, Floats
from zoneclf.knowledge import conventions, glance
from zoneclf.knowledge.reading import broad_classes
from zoneclf.knowledge.text import fold

Features = dict[str, float]

MOST_SYMBOLS = 25  # of one field that are looked up
READ_CHARACTERS = 400
NAME_CHARACTERS = 80  # a longer wording is a description
SHAPEFILE_NAME_LETTERS, SHORTEST_STEM = 10, 4
FEWEST_PLACES = 3  # of one value, for it to show where that value lies
MANY_ROWS = 40
KM_A_DEGREE = 111.2
OVERLAY_WEIGHT = 0.7  # beside a field of uses, one of overlays is not the legend


class Evidence:
    """What the columns of one sample show. `places` has each row's longitude and latitude, or NaN."""

    def __init__(self, columns: Sequence[Column], places: Floats) -> None:
        self.columns = [column for column in columns if column.is_usable and not _is_digest(column, columns)]
        self._places = places
        self._listed: dict[Column, float] = {}
        self._said: dict[Column, Floats] = {}

    def wordings(self) -> dict[Column, Features]:
        """Weigh the fields as the one that says what each zone is for."""
        return {column: self._wording(column) for column in self._worded}

    def supplements(self, lead: Column) -> dict[Column, Features]:
        """Weigh the other fields as a description, a finer type or a category that adds to the leading wording."""
        return {column: self._supplement(column, lead) for column in self._worded if column is not lead}

    def symbols(self, lead: Column | None) -> dict[Column, Features]:
        """Weigh the fields of short codes as the symbol."""
        coded = [each for each in self.columns if each is not lead and each.code_share > 1 / 3]
        # Numbers are symbols by their field's name, or if they repeat and go with a wording or a convention.
        numbered = [each for each in coded if len(each.values) > 1 and not each.letter_share]
        likely = {
            each
            for each in numbered
            if _is_called_code(each) or (len(each.values) < each.filled and (lead or self._known(each) > 1))
        }
        return {each: self._symbol(each, lead) for each in coded if each.letter_share or each in likely}

    def regions(self) -> dict[Column, Features]:
        """Weigh the fields as the municipality."""
        filled = [each for each in self.columns if _fill(each) > 1 / 2]
        return {
            each: self._region(each)
            for each in filled
            if (each in self._worded and len(each.values) > 1) or "municipality" in name_hints(each.name)
        }

    @cached_property
    def _worded(self) -> list[Column]:
        return [each for each in self.columns if each.code_share < 2 / 3 and each.letter_share > 1 / 2]

    def _wording(self, column: Column) -> Features:
        codes = [code for code in self.columns if code.code_share > 1 / 2 and code.letter_share and code is not column]
        symbols = max(
            codes, key=lambda code: (self._known(code) * _fill(code) / (1 + _unique(code)), code.name), default=None
        )
        twins = (_one_to_one(code, column) * (1 - _unique(code)) for code in codes)
        lengths = np.array(list(map(len, column.common)))
        return {
            "confidence": self._confidence(column),
            "classes_named": self._classes_named(column),
            "has_code_twin": max(twins, default=0) ** 4,
            "varies_within_symbols": self._known(symbols) * _fill(symbols) * (1 - _follows(column, symbols))
            if symbols
            else 0,
            "codes": column.code_share,
            "long": column.mean(lengths > NAME_CHARACTERS),
            "lists": _commas(column),
            "lies_apart": self._spread(column)[0],
            "filled": _fill(column),
            "unique": _unique(column),
            **_hinted(column, "zoning", "wording", "municipality", "other_place", "other_use", "record"),
        }

    def _supplement(self, column: Column, lead: Column) -> Features:
        both = (column.rows >= 0) & (lead.rows >= 0)
        rows = list(dict.fromkeys(zip(lead.rows[both].tolist(), column.rows[both].tolist(), strict=True)))
        pairs = [(lead.values[first], column.values[second]) for first, second in rows[:MOST_VALUES]] or [("", "")]
        alone, own = map(_classes, zip(*pairs, strict=True))
        follows, leads = lead.determines(column), column.determines(lead)
        return {
            "confidence": self._confidence(column),
            "agrees": float((alone * own).sum() / max(alone.sum(axis=1) @ own.sum(axis=1), 1e-6)),
            "nested": max(follows, leads) ** 4,
            "one_to_one": min(follows, leads) ** 2,
            "repeats_lead": float(np.mean([fold(second) in fold(first) for first, second in pairs])),
            "lead_is_vague": 1 - self._confidence(lead),
            "lists": _commas(column),
            "classes_named": self._classes_named(column),
            "codes": column.code_share,
            "unique": _unique(column),
            **_hinted(column, "zoning", "wording", "municipality", "other_place", "other_use", "record"),
        }

    def _symbol(self, column: Column, lead: Column | None) -> Features:
        if lead and (len(lead.values) == 1 or _fill(lead) < 1 / 2):
            lead = None  # too little to compare the codes with
        paired = _one_to_one(column, lead) ** 2 * _fill(column) if lead else 0
        return {
            "codes": column.code_share,
            "known_symbols": self._known(column) * _fill(column),
            "numbers_another": float(any(_numbers(column, other) for other in self.columns)),
            "stems": float(np.log(min(len(column.stems.values), 12)) / np.log(12)) * column.letter_share,
            "long_numbers": column.mean(bool(re.search(r"\d{4}", value)) for value in column.common),
            "has_wording": float(lead is not None),
            "determines_wording": column.determines(lead) ** 2 * _fill(column) if lead else 0,
            "one_to_one": paired,
            "lies_apart": self._spread(column)[0] * (1 - paired),  # codes that pair off with uses lie as those do
            "filled": _fill(column),
            "unique": _unique(column),
            **_hinted(column, "symbol", "zoning", "municipality", "other_place", "other_use", "record"),
        }

    def _region(self, column: Column) -> Features:
        apart, across_km = self._spread(column)
        return {
            "lies_apart": apart,
            "town_sized": apart * float(np.clip(np.log10(max(across_km, 1)), 0, 1)),
            "confidence": self._confidence(column),
            "codes": column.code_share,
            "digits": column.mean(any(map(str.isdigit, value)) for value in column.common),
            "filled": _fill(column),
            "unique": _unique(column),
            **_hinted(column, "municipality", "zoning", "other_place", "record"),
        }

    def _read(self, column: Column) -> Floats:
        if column not in self._said:
            self._said[column] = _classes(column.common)
        return self._said[column]

    def _confidence(self, column: Column) -> float:
        """Give the mean probability of the class that each value most likely names."""
        return column.mean(self._read(column).max(axis=1))

    def _classes_named(self, column: Column) -> float:
        """Give the logarithm of how many classes some value names with confidence. A legend names several."""
        return float(np.log1p((self._read(column) ** 2).max(axis=0).sum()))

    def _known(self, column: Column) -> float:
        """Give the logarithm of how many of a field's codes a convention lists. Any single letter is listed."""
        if column not in self._listed:
            stems = [stem for stem in column.stems.values if len(stem) > 1 and stem.isalnum()][:MOST_SYMBOLS]
            silent = np.zeros((len(stems), len(broad_classes())), dtype=np.float32)
            placed = self._places[np.isfinite(self._places[:, 0])]
            middle = np.median(placed, axis=0).tolist() if len(placed) else (0, 0)
            trust = conventions.read_symbols(stems, silent, middle).kinds.sum(axis=1) if stems else np.zeros(0)
            self._listed[column] = float(np.log1p((trust**2).sum()))
        return self._listed[column]

    def _spread(self, column: Column) -> tuple[float, float]:
        """Give how far each value has an area of its own, from 0 to 1, and the kilometres across a typical one."""
        placed = np.isfinite(self._places[:, 0]) & (column.rows >= 0)
        placed &= np.bincount(column.rows[placed], minlength=len(column.values))[column.rows] >= FEWEST_PLACES
        _, groups, sizes = np.unique(column.rows[placed], return_inverse=True, return_counts=True)
        if len(sizes) <= 1:
            return 0, 0
        km = self._places[placed] * KM_A_DEGREE * [np.cos(np.radians(self._places[placed, 1].mean())), 1]
        members = [km[groups == group] for group in range(len(sizes))]
        middles = np.array([each.mean(axis=0) for each in members])
        is_home = np.linalg.norm(km[:, None] - middles, axis=2).argmin(axis=1) == groups
        by_chance = 1 / len(sizes)
        across_km = np.median([np.ptp(each, axis=0).max() for each in members])
        return max(0.0, float((is_home.mean() - by_chance) / (1 - by_chance))) ** 2, float(across_km)


def _classes(texts: Sequence[str]) -> Floats:
    """Give each text's probability of each broad class or of an overlay."""
    reading = glance([text[:READ_CHARACTERS].replace("_", " ") for text in texts])
    overlay = reading.share(lambda kind: "overlay" in kind.tags and not kind.use)
    classes = np.column_stack([reading.probabilities @ broad_classes(), overlay * OVERLAY_WEIGHT])
    return classes.astype(float)


def _fill(column: Column) -> float:
    return column.filled / len(column.rows)


def _commas(column: Column) -> float:
    """Tell how much the values look like lists, as those of permitted uses do."""
    return column.mean(
        min(1, 3 * (value.count(",") + value.count(";")) / len(value.split())) for value in column.common
    )


def _unique(column: Column) -> float:
    """Tell how nearly each zone has a value of its own. In a handful of rows, that says little."""
    return (len(column.values) / column.filled) ** 2 * min(1, column.filled / MANY_ROWS)


def _one_to_one(code: Column, wording: Column) -> float:
    """Tell how closely codes, with or without their serial numbers, pair off with wordings."""
    if len(wording.values) == 1 or code is wording:
        return 0
    if (forward := code.determines(wording)) < 1 / 2:
        return 0
    return min(forward, max(wording.determines(code), wording.determines(code.stems)))


def _follows(wording: Column, code: Column) -> float:
    """Tell how far a wording and a symbol are nested, other than by having a value for each zone."""
    nested = (each.determines(other) * (1 - _unique(each)) for each, other in ((code, wording), (wording, code)))
    return max(code.stems.determines(wording), *nested)


def _numbers(column: Column, other: Column) -> bool:
    """Tell whether one field is another's codes with a serial number, as `T3-016` is of `T3`."""
    if len(column.values) <= len(other.values) or not other.letter_share or len(other.values) == 1:
        return False
    pairs = {(ours, theirs) for ours, theirs in zip(column.texts, other.texts, strict=True) if ours and theirs}
    rests = [ours.replace(theirs, "", 1) for ours, theirs in pairs if theirs in ours]
    is_serial = sum(bool(re.fullmatch(r"\W*\d+\W*", rest)) for rest in rests) > 0.8 * len(column.values)
    return is_serial and len(column.values) > column.filled / 2


def _is_digest(column: Column, columns: Sequence[Column]) -> bool:
    """Tell a popup's text, which lists several other fields' values, a line each."""
    row = int((column.rows == 0).argmax())
    lines = set(map(str.strip, column.values[0].splitlines()))
    return len(lines & {other.texts[row] for other in columns if other is not column}) > 1


def _hinted(column: Column, *groups: str) -> Features:
    return {f"called_{group}": float(group in name_hints(column.name)) for group in groups}


def _is_called_code(column: Column) -> bool:
    return bool({"symbol", "zoning"} & name_hints(column.name))


def name_hints(name: str) -> set[str]:
    """Give the groups of field_names.toml that a field's name belongs to. A shapefile cuts a name to ten letters."""
    words = re.findall(r"[^\W\d_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
    cut = words[-1] if words and len(name) == SHAPEFILE_NAME_LETTERS and len(words[-1]) > SHORTEST_STEM else None
    joined = "_".join(words)

    def has(stem: str) -> bool:
        is_telling = len(stem) >= SHORTEST_STEM or stem[0] >= "\u3040"
        return stem in words or (is_telling and stem in joined) or bool(cut and stem.startswith(cut))

    groups = {group for group, stems in _stems().items() if any(map(has, stems))}
    return groups - {"municipality", "other_place"} if "zoning" in groups else groups  # as in CITY_ZONE


@cache
def _stems() -> dict[str, list[str]]:
    listed = tomllib.loads((files("zoneclf.knowledge") / "field_names.toml").read_text(encoding="utf-8"))
    return {group: fold(stems).split() for group, stems in listed.items()}
