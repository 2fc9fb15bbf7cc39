"""Puts the report together as one file that needs no network."""

from pathlib import Path

import jinja2
from xstatic.pkg import leaflet

from zoneclf import __version__
from zoneclf.db import Row, Transaction
from zoneclf.knowledge.schemes import Scheme, scheme_for_labels
from zoneclf.report import figures, verdict
from zoneclf.report.study import StudyResults
from zoneclf.report.zones import NO_CLASS, MapZones, map_data

PAGE = Path(__file__).parent / "page"


def render(
    tx: Transaction, dataset: str, scheme: Scheme, model: Row | None, study: StudyResults | None, zones: MapZones
) -> str:
    """Give the page. `model` made the current predictions."""
    colours = _colours(scheme, zones)
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(PAGE), autoescape=True, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment.get_template("report.html").render(
        dataset=dataset,
        version=__version__,
        model=model,
        study=study,
        study_is_old=study and study.run["data_state"] != tx.value("datasets.state", dataset=dataset),
        zones=zones,
        data=map_data(zones, scheme.classes, _held_out(tx, model, study, zones)) | {"colours": list(colours.items())},
        embeddings=_embeddings(zones, colours),
        figures=figures,
        verdict=verdict,
        script="\n".join(_read(Path(leaflet.BASE_DIR, "leaflet.js"), PAGE / "map.js")),
        style="\n".join(_read(Path(leaflet.BASE_DIR, "leaflet.css"), PAGE / "report.css")),
    )


def _read(*paths: Path) -> list[str]:
    return [path.read_text(encoding="utf-8") for path in paths]


def _colours(scheme: Scheme, zones: MapZones) -> dict[str, str]:
    """Colour the classes on the map, also labels that the scheme lacks."""
    present = {row["final_class"] or NO_CLASS for row in zones.rows}
    foreign = sorted(present - {NO_CLASS, *scheme.classes})
    names = [name for name in (*scheme.classes, *foreign, NO_CLASS) if name in present]
    spare = scheme_for_labels(foreign)
    return {name: scheme.colour(name) or spare.colour(name) or "#DDDDDD" for name in names}


def _held_out(tx: Transaction, model: Row | None, study: StudyResults | None, zones: MapZones) -> dict[int, Row]:
    """Errors are judged on predictions that were made without the zone's region."""
    if study:
        rows = tx.rows("report.out_of_fold", **study.best, fids=zones.fids)
    else:
        rows = tx.rows("report.held_out", model_id=model["id"], fids=zones.fids) if model else []
    return {row["fid"]: row for row in rows}


def _embeddings(zones: MapZones, colours: dict[str, str]) -> str | None:
    examples = zones.examples()
    classes = [zones.rows[place]["final_class"] or NO_CLASS for place in examples.values()]
    return figures.embeddings(zones.graph.vectors[list(examples)], classes, colours) if len(examples) > 2 else None
