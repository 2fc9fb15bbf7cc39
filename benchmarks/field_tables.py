"""Synthetic attribute tables: a legend laid out among the other fields that published maps have."""

from __future__ import annotations

import random
import re
import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from zoneclf.ingest.fields.columns import Column
from zoneclf.knowledge import corpus

OPAQUE_SHARE = 0.3  # of the fields, whose names say nothing
UNKNOWN_COUNTRY_SHARE = 0.25  # of the maps, which lie where no convention is at home

_NAMES = {
    "symbol": "ZONING ZONE ZONE_CODE code zon_new SIGLA COD_ZONA symbol oznaczenie LIBELLE Kuerzel tunnus KODZON label "
    "ZONECLASS TYPE CLAVE Abbrev zona LU_CODE DISTRICT Name",
    "wording": "ZONE_DESC DESCRIPTION ZONE_NAME NAME LandUse USO DESCRIPCION przeznaczenie opis LIBELONG Nutzung label "
    "NAMOBJ zone denominacion Bezeichnung legenda funkce TYPE CATEGORY namjena Zonage DISTRICT_NAME Layer tipo",
    "description": "PURPOSE DESCRIPTION ZONE_INTENT opis Beschreibung LONG_DESC descricao TEXT NOTES observaciones",
    "category": "CATEGORY ZONE_TYPE GEN_USE CLASE Hauptnutzung grupo TYPEZONE GROUP classification",
    "municipality": "MUNICIPIO Gemeinde commune TOWN CITY LGA_NAME gmina kommune Jurisdiction MUNI_NAME NOM_MUN kunta",
    "place": "NEIGHBORHOOD BARRIO bairro WARD Ortsteil quartier NAME SECTOR AREA_NAME DISTRICT locality nombre ZONA",
    "province": "COUNTY STATE PROVINCIA departement LAND COUNTRY",
    "site": "NAME SITE_NAME nombre FACILITY ADDRESS LOCATION TEXT PROJECT",
    "former": "OLD_ZONE PREV_ZONING EXISTING_USE uso_actual ZONE_ORIG Bestand zona_anterior",
    "uses": "PERMITTED_USES ALLOWED usos_permitidos PROHIBITED CONDITIONAL USOS",
    "overlay": "OVERLAY OVERLAY_NAME HAZARD ZONE_OVR riesgo SPECIAL",
    "note": "NOTES COMMENTS REMARK observaciones Bemerkung uwagi DESCRIPTION TEXT",
    "status": "STATUS estado Rechtsstatus PLAN_NAME PLAN_TYPE SOURCE descripcion TYPE OWNER tenure fuente LAYER",
    "person": "created_user last_edited_user EDITOR autor Bearbeiter PLANNER",
    "case": "ORDINANCE CASE_NO BYLAW expediente uchwala PLAN_ID REF SHEET BLOCK PARCEL_ID CODE cod_plan",
    "number": "OBJECTID FID id MAX_HEIGHT FAR DENSITY AREA COLOR ZONE_ID CODE LEVEL YEAR",
    "flag": "PUD HISTORIC ACTIVE FLOOD TYPE CLASS VISIBLE",
    "link": "URL LINK ZONING_CODE_URL reglement created_date DATE GlobalID popup description",
}
_STATUSES = """Approved,Pending,Repealed,Draft|Adopted,Proposed|Current,Superseded|Active,Retired|Existing,Planned
Vigente,Derogado,En trámite|Aprobación definitiva,Aprobación inicial|inKraft,AenderungMitVorwirkung|Opposable,Annulé
obowiązujący,uchylony|vastgesteld,ontwerp,onherroepelijk|Vedtaget,Forslag|Em vigor,Revogado|stav,návrh,rezerva
Public,Private,State,Federal|Municipal,Privado,Fiscal|Freehold,Leasehold,Crown|Tidak Ada,Ada|Ja,Nein|Oui,Non|Sim,Não
Digitised,Survey,Cadastre,Orthophoto|Planning Department,GIS Division|Polygon,Polyline|High,Medium,Low|Alta,Media,Baja
North,South,East,West,Central|Norte,Sur,Centro|Zoning By-law 2019,Zoning By-law 1987|Local Plan,Structure Plan
Plan General,Normas Subsidiarias,Plan Parcial,Modificación puntual|Bebauungsplan,Flächennutzungsplan|Plano Diretor
Local Environmental Plan 2012|Zoning Districts|Land Zoning Map|Plan local d'urbanisme|district,overlay|Urbano,Rural"""
_REMARKS = """Boundary corrected after survey|Rezoned from residential by council|See map sheet|Check with planning
Formerly a school site|Annexed|Amended by ordinance|Split by road widening|Se modifica por decreto|ver plano|Agrandie
Grenze angepasst|do sprawdzenia|Conditions apply to commercial use|No change|digitized from paper map"""
_SITES = "Park,Street,Road,School,Estate,Plaza,Farm,Church,Parque,Escuela,Calle,Rue,Weg,Friedhof,Mall,Reserve"
_PLACE_FORMS = "{} {} {} {} {} San_{} {}_Heights {}_Park Villa_{} {}ville {}dorf {}_Hill Bad_{} Kota_{} {}_Nord"
_CODES = "AB CD KL MJ TW|RK SB JH PT|Y N|S N|T F|A B C D|I II III IV|N S E W|"
_CODES += "PUB PRI|NE NW SE SW|P E|H1 H2 H3|OK|m2|WGS84|NA X"


class Legend(NamedTuple):
    """The entries of one map, and a point in its country. A symbol or text may be empty."""

    symbols: Sequence[str]
    texts: Sequence[str]
    place: tuple[float, float]
    groups: Sequence[str] = ()  # for each entry, a wording of its broad class
    descriptions: Sequence[str] = ()


@dataclass
class Table:
    """Some columns, each row's place, and for each part the columns that would be right for it."""

    places: Any
    columns: list[Column] = field(default_factory=list)
    right: dict[str, list[Column]] = field(default_factory=lambda: defaultdict(list))


@cache
def _examples() -> dict[str, list[corpus.Example]]:
    by_source = defaultdict(list)
    for example in corpus.examples():
        by_source[example.source].append(example)
    return by_source


def example_legend(rng: random.Random) -> Legend:
    """Draw a legend from the example wordings. Real ones are harder to read, so a share of it is made obscure."""
    from zoneclf.knowledge.countries import _listed

    sources = [name for name, listed in _examples().items() if sum(len(each.text) < 60 for each in listed) >= 40]
    source = rng.choice(sources)
    short = [each for each in _examples()[source] if len(each.text) < 60 and (each.kind.use or each.kind.tags)]
    coded = [each for each in short if each.symbol]
    pool = coded if len(coded) >= 12 and rng.random() < 0.7 else short
    entries = rng.sample(pool, min(len(pool), rng.choice([1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 45])))
    vague_share = rng.choice([0, 0, 0.1, 0.2, 0.3, 0.45, 0.6])
    texts = [
        _place(rng) + rng.choice(["", " 1", " II"]) if rng.random() < vague_share else each.text for each in entries
    ]
    coined_share = rng.choice([0, 0.1, 0.3, 1])
    symbols = [
        each.symbol if each.symbol and rng.random() > coined_share else _initials(rng, each.text) for each in entries
    ]
    alike = [
        [other.text for other in _examples()[source] if other.kind.use[:1] == each.kind.use[:1]] for each in entries
    ]
    descriptions = [
        ". ".join([text, *rng.choices(same, k=2), *rng.choices(texts, k=2), _place(rng)])
        for text, same in zip(texts, alike, strict=True)
    ]
    _, *boxes = _listed()["countries"].get(corpus.country_of(source), ["", [0, 0, 0, 0]])
    west, south, east, north = boxes[0]
    groups = [min(texts, key=lambda text: abs(len(text) - 12)) for texts in alike]
    place = ((west + east) / 2, (south + north) / 2) if rng.random() > UNKNOWN_COUNTRY_SHARE else (0, 0)
    return Legend(symbols, texts, place, groups, descriptions)


def _initials(rng: random.Random, text: str) -> str:
    letters = "".join(word[0] for word in re.findall(r"[A-Za-z]+", text))[:3].upper()
    return (letters or "".join(rng.choices("ABCEGIMPRSUZ", k=2))) + rng.choice(["", "", "-1", "2", "-3", "a"])


def _place(rng: random.Random) -> str:
    syllables = (rng.choice([*"bcdfghklmnprstvw", "br", "st", "ch"]) + rng.choice("aeiou") for _ in range(3))
    name = "".join(syllables)[: rng.randint(4, 8)].title() + rng.choice(["", "", "n", "r", "ton", "sk", "ia"])
    return rng.choice(_PLACE_FORMS.split()).format(name).replace("_", " ")


class _Maker:
    def __init__(self, rng: random.Random, legend: Legend) -> None:
        self.rng, self.legend = rng, legend
        count = len(legend.texts)
        self.size = max(count, rng.choice([1, 12, 40, 100, 250, 400]))
        shares = [1 / (rank + 1) for rank in range(count)]
        self.entries = [*range(count), *rng.choices(range(count), shares, k=self.size - count)]
        self.towns = rng.choice([1, 1, 1, 2, 4, 9])
        degrees = rng.uniform(0.02, 0.15) if self.towns == 1 else rng.uniform(0.06, 0.2) * self.towns**0.5
        self.spots = np.array([[rng.random(), rng.random()] for _ in self.entries])
        if rng.random() < 0.3:  # parcels, which lie in blocks of one zone
            middles = np.array([[rng.random(), rng.random()] for _ in range(count)])
            pull = rng.choice([0.5, 0.5, 0.7, 0.95])
            self.spots = self.spots * (1 - pull) + middles[self.entries] * pull
        self.table = Table(np.array(legend.place) + self.spots * degrees)

    def add(self, kind: str, texts: Sequence[str | None], *parts: str, fill: float = 1) -> None:
        rng = self.rng
        name = rng.choice(_NAMES[kind].split()) if rng.random() > OPAQUE_SHARE else f"F{rng.randint(1, 99)}"
        name = name[: rng.choice([10, 99])]
        while any(name.lower() == column.name.lower() for column in self.table.columns):
            name += "_1"
        case: Callable[[str], str] = str.upper if kind != "symbol" and rng.random() < 0.15 else str
        column = Column(name, [case(text) if text and rng.random() < fill else None for text in texts])
        self.table.columns.append(column)
        for part in parts:
            self.table.right[part].append(column)

    def by_entry(self, values: Sequence[str | None]) -> list[str | None]:
        return [values[entry] for entry in self.entries]

    def at_random(self, values: Sequence[str]) -> list[str]:
        return self.rng.choices(values, [1 / (rank + 1) ** 1.5 for rank in range(len(values))], k=self.size)

    def by_area(self, values: Sequence[str]) -> list[str]:
        middles = np.array([[self.rng.random(), self.rng.random()] for _ in values])
        return [values[each] for each in np.linalg.norm(self.spots[:, None] - middles, axis=2).argmin(axis=1)]

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def add_legend(self) -> None:
        legend, rng = self.legend, self.rng
        has_text = any(legend.texts) and self.chance(0.75)
        if any(legend.symbols) and self.chance(0.7 if has_text else 0.8):
            self._add_symbols(has_text)
        if not has_text:
            return
        texts = [f"{symbol} - {text}" for symbol, text in zip(legend.symbols, legend.texts, strict=True)]
        fill = rng.choice([1, 1, 1, 0.97, 0.8])
        if legend.groups and self.chance(0.1):  # a type for all zones, and a subtype for some
            self.add("wording", self.by_entry(legend.groups), "wording")
            self.add(
                "description",
                self.by_entry([each if self.chance(0.3) else None for each in legend.texts]),
                "supplement",
            )
            self.add("symbol", [each and _initials(random.Random(each), each) for each in self.table.columns[-1].texts])
            return
        if legend.groups and self.chance(0.25):  # only the descriptions, only the categories, or a text for each zone
            own = [f"{text} {_place(rng)}" for text in self.by_entry(legend.texts)]
            only = [*[self.by_entry(legend.descriptions)] * 2, *[self.by_entry(legend.groups)] * 2, own]
            self.add("wording", rng.choice(only), "wording", fill=rng.choice([1, 1, 0.7, 0.4]))
            return
        self.add("wording", self.by_entry(texts if self.chance(0.1) else legend.texts), "wording", fill=fill)
        if legend.descriptions and self.chance(0.2):
            self.add("description", self.by_entry(legend.descriptions), "supplement", fill=rng.choice([1, 1, 0.6]))
        if legend.groups and self.chance(0.3):
            self.add("category", self.by_entry(legend.groups), "supplement")
        if self.chance(0.1):
            self.add("wording", self.by_entry([" ".join(text.split()[-2:]) for text in legend.texts]))

    def _add_symbols(self, has_text: bool) -> None:
        symbols = self.by_entry(self.legend.symbols)
        numbered = [self.rng.choice(["{1}{0}", "{0}-{1:03}"]).format(each, row) for row, each in enumerate(symbols)]
        if has_text and self.chance(0.12):
            self.add("symbol", [str(110 + 10 * entry) for entry in self.entries], "symbol")
            return
        self.add("symbol", numbered if self.chance(0.15) else symbols, "symbol", fill=self.rng.choice([1, 1, 0.95]))
        if self.chance(0.15):  # the same symbols, with a number for each zone
            self.add("symbol", [f"{each}-{row:03}" for row, each in enumerate(symbols)])
        if self.chance(0.12):
            self.add("case", [f"{each}.{self.rng.randint(1000, 99999)}" for each in symbols])
        if self.chance(0.25):
            self.add("category", [re.sub(r"[\W\d]", "", each or "")[:1] for each in symbols])
        if self.chance(0.1):
            self.add("symbol", symbols, fill=0.15)
        if self.chance(0.1):
            self.add("former", self.at_random(self.legend.symbols), fill=self.rng.choice([0.05, 0.3, 0.6]))

    def add_places(self) -> None:
        rng = self.rng
        if self.towns > 1 or self.chance(0.25):
            form = rng.choice(["{}", "{}", "{}", "City of {}", "Gmina {}"])
            self.add("municipality", self.by_area([form.format(_place(rng)) for _ in range(self.towns)]), "region")
            if self.chance(0.2):
                self.add("case", self.by_area([str(rng.randint(10000, 99999)) for _ in range(self.towns)]))
        if self.chance(0.3):
            self.add("place", self.by_area([_place(rng) for _ in range(self.towns * rng.choice([4, 8, 20]))]))
        if self.chance(0.2):
            self.add("province", [_place(rng)] * self.size)
        if self.chance(0.25):
            sites = [f"{_place(rng)} {rng.choice(_SITES.split(','))}" for _ in self.entries]
            self.add("site", sites, fill=rng.choice([0.05, 0.2, 0.6, 1]))

    def add_other_uses(self) -> None:
        rng, texts = self.rng, [text for text in self.legend.texts if text]
        if texts and self.table.right["wording"] and self.chance(0.1):
            self.add("former", self.at_random(texts[: 1 + len(texts) // 2]), fill=rng.choice([0.1, 0.5, 0.9]))
        if texts and self.table.right["wording"] and self.chance(0.15):
            lists = [", ".join(rng.choices(texts, k=8)) if self.chance(0.8) else None for _ in self.legend.texts]
            self.add("uses", self.by_entry(lists))
        if texts and self.table.right["wording"] and self.chance(0.35):
            self._add_titles(texts)
        if self.chance(0.2):
            overlays = [each.text for each in _examples()["en-US-overlays"]]
            values = rng.sample(overlays, rng.randint(1, 5))
            values = values if self.chance(0.6) else [_initials(rng, each) for each in values]
            self.add("overlay", self.at_random(values), fill=rng.choice([0.05, 0.2, 0.4]))

    def _add_titles(self, texts: Sequence[str]) -> None:
        """Add the names of sites or plans, or remarks, some of which hold words of the legend."""
        rng, share = self.rng, self.rng.uniform(0.1, 0.5)
        titles = [
            f"{_place(rng)} {rng.choice(texts) if self.chance(share) else rng.choice(['', '2', 'A'])}".strip()
            for _ in range(max(2, self.size // rng.choice([1, 3, 10])))
        ]
        spread = rng.choice([self.by_area, self.at_random, lambda values: rng.choices(values, k=self.size)])
        self.add(rng.choice(["site", "status", "note"]), spread(titles), fill=rng.choice([0.3, 0.7, 1, 1]))

    def add_records(self) -> None:
        rng, rows = self.rng, range(self.size)
        others = [
            each.text for each in rng.choice(list(_examples().values())) if not each.kind.use and not each.kind.tags
        ]
        kinds: list[Callable[[], None]] = [
            lambda: self.add("status", self.at_random(rng.choice(re.split("[|\n]", _STATUSES)).split(","))),
            lambda: self.add("status", self.at_random(rng.choice(re.split("[|\n]", _STATUSES)).split(","))),
            lambda: self.add("status", self.by_area([f"Plan {_place(rng)}" for _ in range(rng.randint(1, 15))])),
            lambda: self.add("status", self.by_area(rng.choice([*re.split("[|\n]", _STATUSES), "K1,K2"]).split(","))),
            lambda: self.add("note", self.at_random(rng.sample(re.split("[|\n]", _REMARKS), 6)), fill=rng.random()),
            lambda: self.add("note", self.at_random(others[:12] or ["-"]), fill=rng.random()),
            lambda: self.add("person", self.at_random([f"{_place(rng)} {_place(rng)}" for _ in range(3)])),
            lambda: self.add("person", self.at_random(["".join(rng.choices("ABDEJKLMRST", k=3)) for _ in range(3)])),
            lambda: self.add("flag", self.at_random(rng.choice(_CODES.split("|")).split())),
            lambda: self.add("flag", self.by_entry(rng.choices(rng.choice(_CODES.split("|")).split(), k=self.size))),
            lambda: self.add(
                "case", self.at_random([f"Z-{rng.randint(1, 9999)}" for _ in range(30)]), fill=rng.random()
            ),
            lambda: self.add("case", self.by_area([f"{rng.choice('ABCDEF')}{each}" for each in range(12)])),
            lambda: self.add("case", [f"{rng.choice('PQ')}{row:05}" for row in rows]),
            lambda: self.add("number", [str(row + 1) for row in rows]),
            lambda: self.add("number", self.by_entry([str(rng.choice([0, 3, 9, 12, 35, 0.5])) for _ in rows])),
            lambda: self.add("number", self.by_entry([f"{rng.randint(1, 9) * 5} m" for _ in rows])),
            lambda: self.add("link", self.by_entry([f"https://example.org/{text}" for text in self.legend.texts])),
            lambda: self.add("link", [f"2021-03-{rng.randint(10, 28)}" for _ in rows]),
            lambda: self.add("link", [str(uuid.UUID(int=rng.getrandbits(128))) for _ in rows]),
        ]
        for add in rng.choices(kinds, k=rng.choice([0, 2, 4, 6, 9])):
            add()


def table(rng: random.Random, legend: Legend) -> Table:
    """Lay a legend out as a map's table. Its wordings, its symbols or both may be missing."""
    maker = _Maker(rng, legend)
    maker.add_legend()
    maker.add_places()
    maker.add_other_uses()
    maker.add_records()
    rng.shuffle(maker.table.columns)
    return maker.table
