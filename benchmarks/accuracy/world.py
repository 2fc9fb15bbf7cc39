"""`auto` with no labels, on the legends of many countries. Each source goes through `run` as a plan of its own."""

import csv
import time
from pathlib import Path
from typing import Any

import geopandas
import numpy as np
import pandas
import shapely
from scipy.optimize import minimize

from benchmarks.accuracy.scoring import Table, calibration_error, default_encoder
from benchmarks.harness import embedder, scratch_database
from zoneclf import Dataset
from zoneclf.embedding import encoder, sources
from zoneclf.knowledge import corpus, reading
from zoneclf.knowledge.networks import softmax
from zoneclf.knowledge.purpose import purpose
from zoneclf.knowledge.reading import broad_classes
from zoneclf.knowledge.schemes import load_scheme
from zoneclf.knowledge.schemes.hilucs import number_of
from zoneclf.knowledge.text import fold
from zoneclf.knowledge.weights import SHIPPED_ENCODERS
from zoneclf.models.registry import AUTO_READING, PAPERS_READING

# A third of the sources, drawn by hash before any was read. No choice or constant rests on them.
SET_ASIDE = [
    "ar_comodoro",
    "au_goldcoast",
    "br_paraopeba",
    "ca_vancouver_symbols",
    "dk_plandata",
    "ee_sihtotstarve",
    "mx_secundaria",
    "ro_iasi",
    "se_boverket",
    "sg_masterplan",
    "us_pittsburgh",
    "vn_landuse",
]
ODD_MAPPING = "de_xplan_hilucs"  # its official classes count villages as farming, so it is scored apart
LANDUSE8 = load_scheme("landuse8")
SIDE = 0.001  # degrees


def set_aside(data: Path) -> Table:
    rows = _classified(_legends(data).query("source in @SET_ASIDE"))
    return _by_language(rows.assign(peer=_nearest_description(rows.text)))


def development(data: Path) -> Table:
    rows = _classified(_legends(data).query("source not in @SET_ASIDE"))
    rows = rows.assign(peer=_nearest_description(rows.text))
    yield from _by_language(rows.query("source != @ODD_MAPPING"))
    yield _line(ODD_MAPPING, rows.query("source == @ODD_MAPPING"))


def encoders(data: Path) -> Table:
    yield "Encoder", "Accuracy", "On wordings that no example has", "Seconds to embed them"
    legends = _for_choices(data)
    for name in SHIPPED_ENCODERS:
        rows, network = (
            _classified(legends, encoder=name).query("label != ''"),
            encoder.load(name, sources.find_revision(name)),
        )
        started = time.perf_counter()
        encoder.encode(network, _cut(legends.text))
        right = rows.predicted == rows.label
        yield name, f"{right.mean():.3f}", f"{right[rows.is_new].mean():.3f}", f"{time.perf_counter() - started:.1f}"


def calibrate(data: Path) -> Table:
    """Fit the three trusts of knowledge/reading.py. A source weighs as the root of its number of wordings."""
    rows = _for_choices(data).query("label != '' and text != ''")
    texts, labels = list(map(purpose, _cut(rows.text))), rows.label.map(LANDUSE8.classes.index).to_numpy()
    logits = np.stack(
        [reading.term_logits(texts), reading.head_logits(embedder(AUTO_READING.encoder)(texts), default_encoder())]
    )
    weights = rows.groupby("source").text.transform("size").to_numpy() ** -0.5

    def loss(trusts: np.ndarray) -> float:
        classes = softmax(np.tensordot(trusts, logits[: len(trusts)], 1)) @ broad_classes()
        return -weights @ np.log(classes[np.arange(len(labels)), labels] + 1e-3)

    yield "TERM_TRUST", "HEAD_TRUST", "LONE_TERM_TRUST"
    yield [f"{trust:.2f}" for start in ([0.5, 0.5], [1.0]) for trust in minimize(loss, start, method="Nelder-Mead").x]


def _legends(data: Path) -> pandas.DataFrame:
    with (data / "world/wordings.csv").open(encoding="utf-8", newline="") as file:
        rows = pandas.DataFrame(csv.DictReader(file))
    written = {fold(each.text) for each in corpus.examples()}
    return rows.assign(is_new=~rows.text.map(fold).isin(written))


def _for_choices(data: Path) -> pandas.DataFrame:
    return _legends(data).query("source not in @SET_ASIDE and source != @ODD_MAPPING")


def _classified(legends: pandas.DataFrame, **options: Any) -> pandas.DataFrame:
    """Lay each source's entries out as squares that do not touch, in its country, and run it with no labels."""
    parts = []
    with scratch_database() as database:
        for source, rows in legends.groupby("source"):
            places = np.arange(len(rows))
            west, south = (
                rows.lon.astype(float) + places % 20 * 2 * SIDE,
                rows.lat.astype(float) + places // 20 * 2 * SIDE,
            )
            plan = rows[["symbol", "text"]].assign(zone_id=rows.index.astype(str))
            dataset = Dataset(source, database.url)
            fields = {"symbol_field": "symbol", "text_field": "text"}
            dataset.run(
                geopandas.GeoDataFrame(plan, geometry=shapely.box(west, south, west + SIDE, south + SIDE), crs=4326),
                plan=source,
                **fields,
                **options,
            )
            parts.append(dataset.predictions().astype({"zone_id": int}).set_index("zone_id"))
            dataset.database.close()
    return legends.join(pandas.concat(parts)[["predicted", "confidence", "needs_review"]])


def _nearest_description(texts: pandas.Series) -> list[str]:
    """Give the peer's classes: that of the HILUCS description whose LaBSE embedding lies nearest to the text's."""
    described = [
        (entry.descriptions[0], name)
        for entry in load_scheme("hilucs").entries
        if (name := LANDUSE8.covering(number_of(entry.name)))
    ]
    embed = embedder(PAPERS_READING.encoder)
    nearest = (embed(_cut(texts)) @ embed([text for text, _ in described]).T).argmax(axis=1)
    return [described[row][1] if text else "" for row, text in zip(nearest, texts, strict=True)]


def _cut(texts: pandas.Series) -> list[str]:
    return [" ".join(text.split()[: AUTO_READING.words]) for text in texts]


def _by_language(rows: pandas.DataFrame) -> Table:
    yield (
        "Wordings",
        "Labelled",
        "Accuracy",
        "Nearest description",
        "Pass without review",
        "Wrong among those",
        "Calibration error",
    )
    yield _line("all", rows)
    yield _line("outside English", rows.query("language != 'en'"))
    yield _line("that no example has", rows[rows.is_new])
    for language, own in rows.groupby("language"):
        yield _line(language, own)


def _line(name: str, rows: pandas.DataFrame) -> tuple[str, ...]:
    """Score the wordings that have a label. One that gets no class counts as wrong."""
    rows = rows.query("label != ''")
    right, passed = (rows.predicted == rows.label).to_numpy(), ~rows.needs_review.to_numpy(dtype=bool)
    error = calibration_error(rows.confidence.astype(float).fillna(0).to_numpy(), right)
    wrong = f"{1 - right[passed].mean():.1%}" if passed.any() else ""
    return (
        name,
        str(len(rows)),
        f"{right.mean():.3f}",
        f"{(rows.peer == rows.label).mean():.3f}",
        f"{passed.mean():.0%}",
        wrong,
        f"{error:.3f}",
    )
