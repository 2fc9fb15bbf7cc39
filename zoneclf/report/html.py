"""Puts the page together as one file that needs no network."""

import base64
import gzip
import json
import re
import shlex
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import jinja2
from xstatic.pkg import leaflet

from zoneclf import __version__
from zoneclf.db import Row, Transaction
from zoneclf.report import figures, verdict
from zoneclf.report.contents import PageContents
from zoneclf.report.study import StudyResults
from zoneclf.report.wordings import load_wordings

PAGE = Path(__file__).parent / "page"
# They are joined into one module, so each sees the names of those before it.
SCRIPTS = ("elements", "data", "decisions", "totals", "painting", "map", "list", "details", "summary", "app")


def render(tx: Transaction, dataset: str, contents: PageContents, study: StudyResults | None) -> str:
    """Give the page."""
    model = tx.row("report.model", dataset=dataset)
    wordings = load_wordings(tx, dataset, contents.entries)
    similar = wordings.similar()
    written = datetime.now(UTC)
    data = {
        "dataset": dataset,
        "written": written.timestamp(),
        "command": f"zoneclf review --dataset {shlex.quote(dataset)} --from",
        "file_stem": re.sub(r"[^\w]+", "-", dataset).strip("-")[:60] or "zoneclf",
        "dissolved": contents.dissolved,
        "calibrated": bool(model and model["calibrated"]),
        "plans": contents.plans,
        "classes": contents.classes,
        "entries": _columns([entry | {"similar": similar.get(entry["fid"])} for entry in contents.entries]),
        "zones": _columns(contents.zones if contents.dissolved else _zones(tx, dataset, contents, model, study)),
        "changes": _columns(contents.changes),
    }
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(PAGE), autoescape=True, trim_blocks=True)
    return environment.get_template("report.html").render(
        dataset=dataset,
        version=__version__,
        written=written.astimezone().date(),
        contents=contents,
        model=model,
        study=study,
        study_is_old=study and study.run["data_state"] != tx.value("datasets.state", dataset=dataset),
        embeddings=study and figures.embeddings(wordings, contents),
        figures=figures,
        verdict=verdict,
        data=_packed(json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode()),
        outlines=_packed(b"".join(row["outline"] for row in (*contents.zones, *contents.changes))),
        leaflet=_joined(Path(leaflet.BASE_DIR, "leaflet.js")),
        script=_joined(*(PAGE / f"{name}.js" for name in SCRIPTS)),
        style=_joined(Path(leaflet.BASE_DIR, "leaflet.css"), PAGE / "report.css"),
    )


def _zones(
    tx: Transaction, dataset: str, contents: PageContents, model: Row | None, study: StudyResults | None
) -> list[Row]:
    """Add each zone's neighbours, and its label and prediction when its region was held out of training."""
    fids = [zone["fid"] for zone in contents.zones]
    neighbours = {row["fid"]: row["neighbours"] for row in tx.rows("report.neighbours", dataset=dataset, fids=fids)}
    if study:
        tested = tx.rows("report.out_of_fold", **study.best, fids=fids)
    else:
        tested = tx.rows("report.held_out", model_id=model["id"], fids=fids) if model else []
    held_out = {row["fid"]: (row["label"], row["predicted"]) for row in tested}
    return [
        zone | {"neighbours": neighbours.get(zone["fid"], ()), "held_out": held_out.get(zone["fid"])}
        for zone in contents.zones
    ]


def _columns(rows: Sequence[Row]) -> dict[str, list[Any]]:
    """Turn rows into columns, which compress better. Outlines travel apart, as bytes."""
    return {key: [row[key] for row in rows] for key in (rows[0] if rows else ["fid"]) if key != "outline"}


def _packed(content: bytes) -> str:
    """Compress data so that the page can be mailed. As Base64, no text of a plan can be taken for markup."""
    return base64.b64encode(gzip.compress(content, compresslevel=6, mtime=0)).decode()


def _joined(*paths: Path) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)
