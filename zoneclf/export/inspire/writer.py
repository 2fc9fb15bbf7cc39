"""Streams a dataset's plans into one GML file. The elements stand in templates/inspire.jinja."""

import re
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple, TextIO
from urllib.parse import quote

from pyproj import CRS

from zoneclf.db import Row, files
from zoneclf.errors import InputError
from zoneclf.export.contents import Contents
from zoneclf.export.inspire.geometry import Geometries
from zoneclf.export.inspire.uses import NOT_KNOWN, Uses
from zoneclf.export.tables import fetch
from zoneclf.export.templating import TEMPLATES
from zoneclf.options import flag
from zoneclf.progress import track

# A plan's extent is the union of its zones. Past this many vertices that takes too long, and it is their convex hull.
UNION_VERTICES = 500_000
_ADDRESS = re.compile(r"[A-Za-z][\w+.-]*:[^\s<>\"{}|\\^`\[\]]+")


@dataclass(frozen=True)
class Publisher:
    """What the data cannot tell."""

    namespace: str
    code_lists: str
    plan_level: str = "local"
    plan_type: str = "landUsePlan"
    regulation_nature: str = "definedInLegislation"
    process_step: str | None = None
    document_url: str | None = None

    def code(self, code_list: str, value: str) -> str:
        """Give the address of a value in one of the publisher's own code lists."""
        return f"{self.code_lists.rstrip('/')}/{code_list}/{quote(value, safe='')}"

    @property
    def plan_type_address(self) -> str:
        return self.plan_type if _ADDRESS.fullmatch(self.plan_type) else self.code("PlanTypeNameValue", self.plan_type)

    def link(self, document: str | None) -> str | None:
        """Give a document's address: `document_url` itself or, if that ends in a slash, the file in that folder."""
        if self.document_url and self.document_url.endswith("/"):
            return document and self.document_url + quote(document)
        return self.document_url


@dataclass(frozen=True)
class Summary:
    """What a publisher should know of the file. Shares are of the area of its base zones."""

    unreviewed_share: float
    needs_review_share: float
    notes: list[str]


class _Zone(NamedTuple):
    """A row of inspire.zones."""

    key: uuid.UUID
    entry: str
    symbol: str | None
    name: str | None
    text: str | None
    final_class: str | None
    class_source: str | None
    label: str | None
    predicted: str | None
    worded_uses: list[str] | None
    needs_review: bool | None
    is_supplementary: bool
    area_m2: float
    document: str | None
    place: str | None
    link: str | None
    geometry: bytes


def write_inspire(contents: Contents, crs: CRS, options: Mapping[str, Any], path: Path) -> Summary:
    """Write each plan's zones and documents, and after them the plan, which lists them."""
    with path.open("w", encoding="utf-8", newline="\n") as file, track("Exporting zones", contents.zones) as advance:
        writer = _Writer(contents, _publisher(contents.dataset, options), Geometries(crs), file)
        file.write(writer.xml.start())
        for plan in contents.tx.rows("inspire.plans", dataset=contents.dataset):
            for zones in writer.write_plan(plan):
                advance(zones)
        file.write(writer.xml.end())
    area_m2 = writer.area_m2
    share = {key: area_m2[key] / (area_m2["all"] or 1) for key in ("unreviewed", "needs_review", NOT_KNOWN)}
    return Summary(share["unreviewed"], share["needs_review"], list(_notes(writer.publisher, options, crs, share)))


class _Writer:
    def __init__(self, contents: Contents, publisher: Publisher, geometries: Geometries, file: TextIO) -> None:
        self.tx, self.publisher, self.geometries, self.file = contents.tx, publisher, geometries, file
        self.uses = Uses(contents)
        self.xml: Any = TEMPLATES.get_template("inspire.jinja").make_module({"publisher": publisher})
        self.area_m2: defaultdict[str, float] = defaultdict(float)

    def write_plan(self, plan: Row) -> Iterator[int]:
        """Write a plan, and give the number of zones in each batch that is done."""
        plan_key = uuid.uuid5(uuid.NAMESPACE_URL, plan["name"])
        expired = plan["valid_to"] and plan["valid_to"] < date.today()
        plan = {**plan, "gml_id": f"plan-{plan_key}", "step": "obsolete" if expired else self.publisher.process_step}
        # These elements are the same in the plan and all its zones.
        plan |= {"validity": self.xml.validity(plan), "begin": self.xml.version(plan)}
        plan["step_and_background"] = self.xml.step_and_background(plan)
        members: dict[str, bool] = {}  # whether each is supplementary
        documents: dict[str, None] = {}
        copies: Counter[str] = Counter()
        for rows in fetch(self.tx, files.query("inspire.zones"), {"plan_id": plan["id"]}):
            zones, ids = list(map(_Zone._make, rows)), []
            for zone in zones:
                if (name := f"zone-{uuid.UUID(int=plan_key.int ^ zone.key.int)}") in members:  # drawn twice
                    copies[name] += 1
                    name = f"{name}-{copies[name] + 1}"
                members[name] = zone.is_supplementary
                ids.append(name)
            outlines = self.geometries.as_gml([zone.geometry for zone in zones], ids)
            for zone, name, outline in zip(zones, ids, outlines, strict=True):
                document = self._document(zone, documents)
                if zone.is_supplementary:
                    self.file.write(self.xml.supplementary_regulation(name, zone, outline, document, plan))
                else:
                    self.file.write(self.xml.zoning_element(name, zone, outline, self._uses(zone), document, plan))
            yield len(zones)
        if members:
            extent = self.tx.value("inspire.extent", plan_id=plan["id"], most_vertices=UNION_VERTICES)
            (outline,) = self.geometries.as_gml([extent], [plan["gml_id"]])
            template = TEMPLATES.get_template("inspire_plan.jinja")
            values = {"plan": plan, "outline": outline, "members": members, "documents": documents}
            self.file.writelines(template.generate(xml=self.xml, publisher=self.publisher, **values))

    def _document(self, zone: _Zone, written: dict[str, None]) -> str | None:
        """Write the provisions of a zone's legend entry, the first time that they are met, and give their id."""
        link = self.publisher.link(zone.document) or (zone.link and quote(zone.link, safe="%/:?#@!$&'()*+,;="))
        if not (zone.text or zone.document or link):
            return None
        source = f"{zone.entry} {zone.document} {zone.place} {zone.link}"
        if (name := f"document-{uuid.uuid5(uuid.NAMESPACE_URL, source)}") not in written:
            written[name] = None
            self.file.write(self.xml.official_documentation(name, zone, link))
        return name

    def _uses(self, zone: _Zone) -> list[str]:
        label = zone.label if zone.class_source == "label" else None
        uses = self.uses.of(zone.final_class, label, zone.predicted, tuple(zone.worded_uses or ()))
        self.area_m2["all"] += zone.area_m2
        self.area_m2["unreviewed"] += zone.area_m2 * (zone.class_source != "review")
        self.area_m2["needs_review"] += zone.area_m2 * bool(zone.needs_review or zone.final_class is None)
        self.area_m2[NOT_KNOWN] += zone.area_m2 * (uses == [NOT_KNOWN])
        return uses


def _publisher(dataset: str, options: Mapping[str, Any]) -> Publisher:
    namespace = options.get("namespace", f"urn:zoneclf:{quote(dataset, safe='')}")
    if not re.fullmatch(r"\S+", namespace):
        raise InputError("A namespace is one word or address, such as --namespace https://data.example.org/plu.")
    for key in ("code_lists", "document_url"):
        if key in options and not _ADDRESS.fullmatch(options[key]):
            raise InputError(f"{flag(key)} takes an address with no spaces, such as https://example.org/.")
    own_lists = namespace if _ADDRESS.fullmatch(namespace) else f"urn:zoneclf:{quote(namespace, safe='')}"
    return Publisher(**{"namespace": namespace, "code_lists": f"{own_lists.rstrip('/')}/codelist", **options})


def _notes(publisher: Publisher, options: Mapping[str, Any], crs: CRS, share: Mapping[str, float]) -> Iterator[str]:
    if share[NOT_KNOWN]:
        yield (
            f"{share[NOT_KNOWN]:.1%} of the land is written as {NOT_KNOWN}, "
            "as it has no class or its class has no HILUCS code."
        )
    stated = ("namespace", "plan_level", "plan_type", "regulation_nature")
    defaults = [f"{flag(key)} {getattr(publisher, key)}" for key in stated if key not in options]
    yield f"Coordinates are in {crs.name} (EPSG:{crs.to_epsg()})."
    if defaults:
        yield f"Check these defaults before you publish: {' '.join(defaults)}"
