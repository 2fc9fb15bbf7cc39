"""Writes synthetic plan documents in many layouts, and notes which lines open each zone's own provisions."""

import random
import string
import tomllib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.resources import files
from typing import Any

from zoneclf.provisions.readers.markup import numeral
from zoneclf.provisions.records import District, Line


@dataclass(eq=False)
class _Zone:
    """What the document calls a zone, or several that share a section, and the map's districts that it stands for."""

    symbol: str
    name: str
    districts: list[District]
    kind: str = ""  # the symbol of its class
    sectors: list[District] = field(default_factory=list)


@cache
def _phrases() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("phrases.toml").read_text(encoding="utf-8"))


@cache
def _wordings(language: str) -> dict[str, list[str]]:
    """Give a language's examples: `name`s of uses, `purpose` sentences and `filler` that names no use."""
    found = defaultdict(set)
    for path in files("zoneclf.knowledge").joinpath("examples").iterdir():
        is_use = False
        for line in path.read_text(encoding="utf-8").splitlines() if path.name.startswith(language) else ():
            text = line.rpartition("|")[2].strip()
            if line.startswith("["):
                is_use = "none" not in line
            elif len(text.split()) > 7 and text.endswith(".") and not line.startswith("#"):
                found["purpose" if is_use else "filler"].add(text)
            elif is_use and 0 < len(text.split()) < 5 and text.replace(" ", "").isalpha() and not text.isupper():
                found["name"].add(text[0].upper() + text[1:])
    return {kind: sorted(found[kind]) for kind in ("name", "purpose", "filler")}


class Sample:
    """One document with its map. Each line's `page` is its position, by which `openings` refers to it."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._language = self._pick([*_phrases(), "en", "en", "en", "pl"])
        self._phrases, self._wordings = _phrases()[self._language], _wordings(self._language)
        self._zone_word, self._section_word = self._phrase("zone"), self._phrase("section")
        self._has_bold, self._has_levels, self._has_capitals = self._chance(0.65), self._chance(0.15), self._chance(0.3)
        self._numbering, self._sections = self._pick(["word", "word", "dotted", "word dotted", "item"]), 0
        self._quotes = self._pick(["{}"] * 4 + ["“{}”", "({})"])
        self.lines: list[Line] = []
        self.openings: dict[District, set[int]] = defaultdict(set)
        self.districts: list[District] = []
        self._shows_symbols = self._chance(0.8 if self._language != "nl" else 0.1)
        self._zones = self._make_zones()
        self._write()

    def _pick(self, choices: Sequence[Any]) -> Any:
        return self._random.choice(choices)

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _phrase(self, kind: str, zone: str = "", use: str = "") -> str:
        text: str = self._pick(self._phrases[kind]).format(
            z=zone, use=use.lower() or self._pick(self._wordings["name"])
        )
        if kind in ("states", "tells") and self._chance(0.2):  # a side matter in the same breath
            text = f"{text[:-1]}, {self._phrase('asides').lower()} 8 m."
        return text[0].upper() + text[1:]

    def _make_zones(self) -> list[_Zone]:
        """Make the zones of the document, the map's share of them, and some that only the map has."""
        scheme = (
            "serial"
            if self._language == "pl"
            else self._pick(["initials", "initials", "suffix", "suffix", "sector", "number", "serial", "prefix"])
        )
        names = self._random.sample(self._wordings["name"], self._pick([1, 2, 3, 5, 6, 8, 10, 14]))
        names += [f"{self._pick(self._wordings['name']).split()[0]} {name}" for name in names[:3] if self._chance(0.4)]
        names += [f"{name} - {self._pick(self._wordings['name'])}" for name in names[:2] * 2 if self._chance(0.3)]
        names += names[:1] * 2 * (self._shows_symbols and self._chance(0.15))
        has_names = self._chance(0.45) or not self._shows_symbols
        share, dash, by_class = self._pick([1, 1, 0.7, 0.4]), self._pick(["", "-", " "]), self._chance(0.25)
        zones: dict[str, _Zone] = {}
        for n, name in enumerate(names, 1):
            kind = "".join(word[0] for word in name.upper().split() if word != "-")[:3] + self._pick(
                ["", "", self._pick(string.ascii_uppercase)]
            )
            kind = names[n // 3][0] if scheme == "suffix" and not by_class else kind
            count = self._pick([1, 1, 1, 2, 3])
            form = {
                "suffix": f"{kind}{dash}{{}}",
                "serial": f"{{}}{dash.strip('-')}{kind}",
                "prefix": f"A.{{}}{kind}",
            }.get(scheme)
            symbols = (
                [form.format(3 * n + k) for k in range(count)]
                if form
                else [{"sector": f"U{numeral(n, 'A')}", "number": f"{n}{self._pick(['', 'A', 'a'])}"}.get(scheme, kind)]
            )
            written = ", ".join(symbols[:-1]) + f" {self._phrases['and']} " * (len(symbols) > 1) + symbols[-1]
            written = kind if form and by_class else written.replace("A.", "") if self._chance(0.2) else written
            is_mapped = n == 1 or self._chance(share)
            districts = [District(*self._as_mapped(symbol, name, has_names)) for symbol in symbols if is_mapped]
            sectors = [District(f"{symbols[0]}{letter}") for letter in "ab" if scheme == "sector" and self._chance(0.3)]
            zones.setdefault(written, _Zone(written, name, districts, kind, sectors))
        self.districts = [district for zone in zones.values() for district in zone.districts + zone.sectors]
        self._undefined = [self._pick(list(zones.values())[1:])] if len(zones) > 1 and self._chance(0.35) else []
        if has_names and self._chance(0.4):  # a name that is part of another's, or shares a word with it
            words = self._pick(names).split()
            name = self._pick([words[-1].title(), f"{words[0]} {self._pick(self._wordings['name']).split()[-1]}"])
            self.districts += [District("XY", name)] * all(name.lower() != each.lower() for each in names)
        if scheme == "serial" and dash == " " and not by_class:  # `MN`, where the document has only `3 MN`
            self.districts.append(District(self._pick(list(zones.values())).kind))
        if form and not by_class:
            self.districts.append(District(form.format(90)))
        return [zone for zone in zones.values() if zone not in self._undefined]

    def _as_mapped(self, symbol: str, name: str, has_names: bool) -> tuple[str | None, str | None]:
        """Give a zone's symbol and name as a map may write them."""
        if not has_names:
            return symbol.lower().capitalize() if self._chance(0.02) else symbol, None
        words = name.split()
        name = self._pick(
            [name] * 14 + [f"{name} {self._zone_word}"] * 3 + [" ".join(words[:-1]) or name, f"{name} Upper", name[:-1]]
        )
        if self._chance(0.02):
            name = self._pick(self._wordings["name"])
        return self._pick([symbol] * 10 + [None, name[:3].upper() + symbol]), name

    def _write(self) -> None:
        layout = self._pick(
            ["sections"] * 8
            + ["rules", "apart", "apart", "list", "list", "sentences", "sentences", "table", "cards", "cards", "shared"]
        )
        listed = self._zones + [zone for zone in self._undefined if self._chance(0.25)]
        if self._chance(0.25):
            title = self._title_form()
            for n, zone in enumerate(self._zones, 1):
                self._add(f"{self._section_word} {n} {title(zone)}")
        main = {
            "sections": self._own_sections,
            "rules": lambda: self._own_sections(states_purpose=False),
            "list": self._purposes,
            "sentences": self._sentences,
            "table": self._table,
            "cards": self._cards,
            "shared": self._shared_sections,
        }
        before = [self._aside] * self._pick([0, 1, 2]) + [lambda: self._legend(listed)] * (
            self._chance(0.6) and layout != "list"
        )
        after = [self._aside] * self._pick([0, 1, 3, 5, 8]) + [
            part
            for part in (self._dimensions, self._aside_by_zone, self._report, self._definitions, self._sites)
            if self._chance(0.3)
        ]
        parts = (
            [self._purposes, lambda: self._own_sections(states_purpose=False)] if layout == "apart" else [main[layout]]
        )
        if self._chance(0.3):  # roads, say, are ruled on in another form
            parts = [
                partial(self._write_for, self._zones[::3], self._pick(list(main.values()))),
                *(
                    partial(self._write_for, [zone for zone in self._zones if zone not in self._zones[::3]], part)
                    for part in parts
                ),
            ]
        for part in [*before, *self._random.sample(parts, len(parts)), *self._random.sample(after, len(after))]:
            part()
        if self._chance(0.25):  # a language of which the ranker knows no word
            table = str.maketrans("aeioustnrlAEIOUSTNRL", "eiouatsrlnEIOUATSRLN")
            symbols = {
                word.strip("(),.“”") for zone in listed + self._undefined for word in [*zone.symbol.split(), zone.kind]
            }
            symbols.update(["Toelichting", "Regels"], self._zone_word.split(), self._zone_word.upper().split())
            self._translate(
                lambda text: " ".join(
                    word
                    if word.strip("(),.“”:") in symbols or len(word) < 4 or not word[1:3].isalpha()
                    else word.translate(table)
                    for word in text.split(" ")
                )
            )

    def _write_for(self, zones: list[_Zone], part: Callable[[], None]) -> None:
        every, self._zones = self._zones, zones
        if zones:
            part()
        self._zones = every

    def _translate(self, change: Callable[[str], str]) -> None:
        renamed = {each: each._replace(name=each.name and change(each.name)) for each in self.districts}
        self.lines = [line._replace(text=change(line.text)) for line in self.lines]
        self.districts, self.openings = (
            list(renamed.values()),
            {renamed[each]: at for each, at in self.openings.items()},
        )

    def _add(self, text: str, opens: Sequence[District] = (), *, bold: bool = False, level: int | None = None) -> None:
        for district in opens:
            self.openings[district].add(len(self.lines))
        columns = range(text.count("\t") + 1) if "\t" in text else ()
        self.lines.append(
            Line(text, len(self.lines), bold and self._has_bold, level if self._has_levels else None, "", True, columns)
        )

    def _number(self) -> str:
        self._sections += 1
        dotted = f"{1 + self._sections // 9}.{1 + self._sections % 9}"
        return {
            "word": f"{self._section_word} {self._sections}.",
            "dotted": dotted,
            "word dotted": f"{self._section_word} {dotted}",
        }.get(self._numbering, f"{self._sections}.")

    def _heading(self, title: str, opens: Sequence[District] = (), *, is_numbered: bool = True) -> None:
        title = (
            title.upper()
            if self._has_capitals and not any(map(str.islower, "".join(each.symbol or "" for each in opens)))
            else title
        )
        self._add(f"{self._number()} {title}" if is_numbered else title, opens, bold=True, level=2)

    def _called(self, zone: _Zone) -> str:
        is_named = not self._shows_symbols or (self._language == "en" and self._chance(0.5))
        return zone.name if is_named else self._quotes.format(zone.symbol)

    def _title_form(self) -> Callable[[_Zone], str]:
        forms = [
            "{n} {w} ({s})",
            "{s} {n}",
            "{s} - {n} {w}",
            "“{s}” {n} {w}",
            "{n} ({s}) {w}",
            "{w} {s}",
            "{w} {s} {n}",
            "{n} {s}",
            "{n} - {s}",
            "{w} {s}: {n}",
            "{s}",
            "{s} {w}",
        ]
        form = self._pick(
            forms if self._shows_symbols else ["{n} {w}", "{n}", "{w} {n}" if self._language != "en" else "{n} {w}"]
        )
        return lambda zone: (form if self._chance(0.9) or not self._shows_symbols else self._pick(forms)).format(
            n=zone.name, s=zone.symbol, w=self._zone_word
        )

    def _statement(self, zone: _Zone) -> str:
        if self._chance(0.15):  # a purpose that names no use
            return self._filler(1)
        is_free = self._wordings["purpose"] and self._chance(0.3)
        return str(self._pick(self._wordings["purpose"])) if is_free else self._phrase("tells", use=zone.name)

    def _filler(self, most: int) -> str:
        fillers = self._wordings["filler"] + self._wordings["purpose"][:5] or _wordings("en")["filler"]
        return " ".join(self._pick(fillers) for _ in range(self._random.randint(1, most)))

    def _mention(self, zones: Sequence[_Zone] = ()) -> str:
        zones = zones or self._zones + self._undefined * self._chance(0.3)
        named = self._random.sample(zones, min(len(zones), self._pick([1, 1, 1, 2, 4])))
        return self._phrase("mentions", ", ".join(map(self._called, named)))

    def _rules(self, zone: _Zone, item: str, most: int) -> None:
        """Add what follows a purpose: rules that name this zone and others, and statements on its sectors."""
        for sector in zone.sectors:
            self._add(self._phrase("states", sector.symbol or ""), [sector])
        for n in range(2, 2 + self._random.randint(most // 2, most)):
            title = self._phrase("rules") if self._chance(0.93) else self._pick(self._zones + self._undefined * 3).name
            self._add(f"{item.format(n=n, a=numeral(n, 'A'), s=zone.symbol)}{title}", bold=self._chance(0.5), level=3)
            for k in range(1, self._pick([2, 3, 4])):
                text = self._pick(
                    [self._filler(2)] * 5 + [self._mention([zone]), self._mention(), self._pick(self._wordings["name"])]
                )
                self._add(f"{numeral(k, 'a')}) {text}")

    def _own_sections(self, *, states_purpose: bool = True) -> None:
        title, is_numbered, has_label = self._title_form(), self._chance(0.8), self._chance(0.6)
        has_chapters = self._chance(0.4)
        names_zone, most = self._chance(0.5), self._pick([0, 1, 3, 6]) if states_purpose else 4
        item = self._pick(["{a}. ", "({n}) ", "{n}) ", "", *["Article {s} {n} - "] * (self._language == "fr")])
        for n, zone in enumerate(self._zones):
            opens = zone.districts + zone.sectors
            if n % 3 == 0 and has_chapters:
                self._chapter(zone)
            self._heading(title(zone), opens, is_numbered=is_numbered)
            if self._chance(0.1):
                self._add(self._filler(2))
            if states_purpose:
                label = f"{item.format(n=1, a='A', s=zone.symbol)}{self._phrase('purpose')}: " * has_label
                statement = (
                    self._phrase("states", self._called(zone), zone.name) if names_zone else self._statement(zone)
                )
                self._add(f"{label}{statement} {self._filler(2) * self._chance(0.6)}".strip())
            self._rules(zone, item, most)

    def _chapter(self, zone: _Zone) -> None:
        """Open a chapter on the zone's class."""
        kind = zone.kind * (self._shows_symbols and zone.kind != zone.symbol)
        self._add(f"Chapter {len(self.lines)} {self._zone_word} {kind} {zone.name.split()[-1]}", bold=True, level=1)
        self._add(self._pick([self._filler(2), self._phrase("states", kind, zone.name)]))

    def _shared_sections(self) -> None:
        for first in range(0, len(self._zones), 3):
            group = self._zones[first : first + 3]
            self._heading(
                f"{group[0].name.split()[-1]} {self._zone_word}",
                [district for zone in group for district in zone.districts],
            )
            listed = ", ".join(f"{zone.name} ({zone.symbol})" for zone in group)
            self._add(
                self._phrase("states", listed),
                [district for zone in group for district in zone.districts + zone.sectors],
            )
            if self._chance(0.6):
                self._add("\t".join(zone.symbol for zone in group * 2), bold=True)
            self._rules(group[0], "({n}) ", 4)

    def _purposes(self) -> None:
        if self._chance(0.4):
            self._chapter(self._zones[0])
        self._heading(self._pick([self._phrase("purpose"), self._zone_word]))
        title, link, marker = (
            self._title_form(),
            self._pick([". ", ": ", " – "]),
            self._pick(["{n}) ", "{a}. ", "- ", "", "({n}) "]),
        )
        is_brief, is_sentence = self._chance(0.2) and self._shows_symbols, self._chance(0.25)
        for n, zone in enumerate(self._zones, 1):
            text = f"{title(zone)}{link}{self._statement(zone)} {self._filler(2) * self._chance(0.3)}"
            text = (
                f"{zone.symbol} – {zone.name.lower()};"
                if is_brief
                else self._phrase("states", self._called(zone), zone.name)
                if is_sentence
                else text
            )
            self._add(
                marker.format(n=n, a=numeral(n, "A")) + text.strip(),
                zone.districts + zone.sectors,
                bold=self._chance(0.3),
            )

    def _sentences(self) -> None:
        has_sections, most = self._chance(0.5), self._pick([0, 0, 2])
        if not has_sections:
            self._heading(self._pick([self._phrase("purpose"), self._phrase("rules")]))
        marker = self._pick(["{n}. ", "({n}) ", ""])
        for n, zone in enumerate(self._zones, 1):
            start = f"{self._number()} " if has_sections else marker.format(n=n)
            self._add(start + self._phrase("states", self._called(zone), zone.name), zone.districts + zone.sectors)
            self._rules(zone, "{n}) ", most)

    def _table(self) -> None:
        self._heading(self._zone_word)
        has_figures, is_legend = self._chance(0.3), self._shows_symbols and self._chance(0.35)
        for zone in self._zones:
            cells = [
                self._called(zone),
                *[zone.name] * self._chance(0.5),
                *["25 m", "40%"] * has_figures,
                self._statement(zone),
            ]
            self._add("\t".join([zone.symbol, zone.name] if is_legend else cells), zone.districts + zone.sectors)

    def _cards(self) -> None:
        self._heading(self._zone_word)
        label, is_bold = self._pick(["", "", f"{self._zone_word}\t"]), self._chance(0.8)
        for zone in self._zones:
            if zone.kind != zone.symbol and self._chance(0.2):
                self._add(self._phrase("states", zone.kind, zone.name))
            self._add(label + self._called(zone), zone.districts + zone.sectors, bold=is_bold)
            self._add(f"1) {self._phrase('purpose')}: {self._statement(zone)}")
            self._rules(zone, "{n}) ", 3)

    def _legend(self, zones: Sequence[_Zone]) -> None:
        self._heading(self._pick([self._zone_word, self._zone_word, self._phrase("purpose")]))
        form = self._pick(
            ["{s}\t{n}", "{n} ({s})", "{i}) {s} – {n};", "- {k} – {n},", "{n} {w}\t{s}", "{i}. {s} {n} {w}"]
        )
        entries = [
            form.format(s=zone.symbol, k=zone.kind, n=zone.name, w=self._zone_word, i=i)
            for i, zone in enumerate(zones, 1)
        ]
        for entry in entries if self._chance(0.85) else [" ".join(entries).replace("\t", " ")]:
            self._add(entry)
        self._add(self._pick([self._filler(3), self._statement(zones[0])]))

    def _aside(self) -> None:
        zone = self._pick(self._zones + self._undefined)
        if self._chance(0.25):  # a zone that the map lacks, or a topic, with a longer name
            self._heading(
                self._pick(
                    [
                        f"{zone.name} {self._phrase('asides')}",
                        f"{self._pick(self._wordings['name'])} {zone.name} {self._zone_word}",
                    ]
                )
            )
            self._add(f"{self._phrase('purpose')}: {self._statement(self._pick(self._zones))} {self._filler(3)}")
        if len(zone.kind) == 1 and self._chance(0.6):  # a word of one letter that is also a symbol or a class
            self._heading(f"{self._phrase('rules')} {zone.kind} {self._pick(self._wordings['name'])}".upper())
            self._add(f"{zone.kind} {self._statement(self._pick(self._zones)).lower()} {self._filler(3)}")
        if self._chance(0.3):  # a list with a rule for each zone
            self._heading(self._phrase("asides") if self._chance(0.4) else self._phrase("rules"))
            for n, each in enumerate(self._zones, 1):
                self._add(f"{numeral(n, 'i')}. {self._called(each)}: {self._filler(1)}")
        is_about_zone = self._chance(0.2)
        self._heading(
            self._phrase("asides") + f" - {self._called(zone)} {self._zone_word}" * is_about_zone
            if self._chance(0.9)
            else f"{zone.name.split()[-1]} {self._phrase('rules')}"
        )
        marker = self._pick(["{n}. ", "({n}) ", ""])
        for n in range(1, self._pick([2, 4, 8])):
            texts = [
                self._filler(3),
                self._mention(),
                self._mention(),
                f"{self._filler(1)} {self._mention()}",
                f"{zone.name.split()[-1]}: {self._filler(2)}",
                f"{self._filler(1)[:-1]} {zone.name.lower()}.",
            ]
            self._add(marker.format(n=n) + self._pick([*texts, f"{self._mention()} {self._filler(3)}"]))
            for k in range(1, self._pick([1, 1, 1, 4])):
                self._add(f"{numeral(k, 'a')}) {self._filler(2)}")

    def _definitions(self) -> None:
        self._heading(self._phrase("asides"))
        for zone in self._zones + self._undefined:
            term = self._pick(
                [zone.name, zone.name.split()[-1], f"{zone.name} {self._pick(self._wordings['name']).lower()}"]
            )
            self._add(f"{term}{self._pick([': ', '. ', ' - ', ' '])}{self._statement(zone)}", bold=self._chance(0.5))

    def _sites(self) -> None:
        """Add exceptions for single sites, as rows of a table or under subheadings."""
        self._heading(self._phrase("rules"))
        is_table, word = self._chance(0.5), self._phrase("asides")
        for n in range(1, self._pick([4, 10, 25])):
            zone = self._pick(self._zones)
            if is_table:
                self._add(f"{word}\t{n}\t{zone.symbol}\t{self._statement(self._pick(self._zones))}")
            else:
                self._add(f"{word} – {self._called(zone)} ({numeral(n, 'a')})", bold=True)
                self._add(f"({n}) {self._mention([zone])} {self._filler(2)}")

    def _aside_by_zone(self) -> None:
        self._heading(self._phrase("asides"))
        title, has_headings = self._title_form(), self._chance(0.6)
        for n, zone in enumerate(self._zones, 1):
            if self._chance(0.7):
                self._add(
                    f"{numeral(n, 'A')}. {title(zone)}" + f": {self._filler(1)}" * (not has_headings),
                    bold=has_headings,
                    level=3 if has_headings else None,
                )
                if has_headings:
                    self._add(f"{self._mention([zone]) * self._chance(0.5)} {self._filler(2)}".strip())

    def _dimensions(self) -> None:
        self._heading(self._phrase("rules"))
        zones = self._zones + [zone for zone in self._undefined if self._chance(0.2)]
        is_wordy = self._chance(0.4)
        rows = [
            [
                self._called(zone),
                *(
                    self._pick(self._wordings["name"]) if is_wordy else f"{self._random.randint(3, 90)} m"
                    for _ in range(3)
                ),
            ]
            for zone in zones
        ]
        for row in rows if self._chance(0.6) else zip(*rows, strict=True):
            self._add(self._pick(["\t", "\t", " "]).join(row))
        self._add(self._filler(2))

    def _report(self) -> None:
        """Add an explanatory report, which may have a title that the ranker knows."""
        self._heading(self._phrase("asides"))
        has_headings, is_titled = self._chance(0.6), self._chance(0.5)
        if is_titled:
            self._add("Toelichting", bold=True, level=1)
        for n, zone in enumerate(self._zones + self._undefined, 1):
            if has_headings and self._chance(0.4 + 0.5 * is_titled):
                self._add(
                    f"{self._sections}.1.{n} {zone.name} {zone.symbol * self._chance(0.3)}".strip(), bold=True, level=3
                )
                self._add(f"{self._filler(2)} {self._statement(zone)} {self._filler(3)}")
            elif self._chance(0.5) and zone in self._zones:
                self._add(
                    f"{self._filler(2)} {self._phrase('states', self._called(zone), zone.name)} {self._filler(3)}"
                )
        if is_titled:
            self._add("Regels", bold=True, level=1)
