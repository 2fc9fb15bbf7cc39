"""The papers' figures, each as SVG."""

import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from sklearn.decomposition import PCA

from zoneclf.db import Row
from zoneclf.evaluation.significance import interval
from zoneclf.graph.arrays import Floats
from zoneclf.report.study import StudyResults

STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "text.parse_math": False,  # a class may have dollar signs in its name
    "figure.constrained_layout.use": True,
}
INK, ACCENT = "#0072B2", "#D55E00"
MOST_CLASSES = 15
MOST_POINTS = 3000


def name(entry: Row) -> str:
    """Name a model, with a star if it saw test labels."""
    return f"{entry['model']}{' *' if entry['saw_labels'] else ''}"


@matplotlib.rc_context(STYLE)
def comparison(study: StudyResults) -> str:
    """Draw each model's folds, and their mean with its 95% interval."""
    axes = Figure((7.5, 0.9 + 0.32 * len(study.entries))).subplots()
    folds = max(row["fold"] for row in study.folds)
    for place, entry in enumerate(study.entries):
        scores = np.array([row["f1_macro"] for row in study.folds if row["model"] == entry["model"]])
        axes.plot(scores, np.full(len(scores), place), "|", color="#999999")
        axes.plot(np.clip(interval(scores, folds), 0, 1), [place, place], color=INK)
        axes.plot(scores.mean(), place, "o", color=INK)
    axes.set_yticks(range(len(study.entries)), map(name, study.entries))
    axes.set(xlabel="macro-F1 of a fold", ylim=(len(study.entries) - 0.5, -0.5))
    return _svg(axes)


@matplotlib.rc_context(STYLE)
def text_length(study: StudyResults) -> str:
    """Draw macro-F1 against the word limit."""
    axes = Figure((7.5, 3.4)).subplots()
    for number, model in enumerate(dict.fromkeys(map(name, study.sweep))):
        points = sorted((entry["words"], entry["f1_macro"]) for entry in study.sweep if name(entry) == model)
        axes.plot(*zip(*points, strict=True), marker="os^Dv"[number % 5], label=model)
    axes.set(xlabel="words", ylabel="macro-F1", xticks=sorted({entry["words"] for entry in study.sweep}))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return _svg(axes)


def confusion_matrices(study: StudyResults) -> Iterator[str]:
    """Draw, for each model, how the zones of each of the commonest classes were predicted."""
    for entry in study.entries:
        cells = [cell for cell in study.confusion if cell["model"] == entry["model"]]
        yield _confusion(name(entry), [row["class"] for row in study.classes[:MOST_CLASSES]], cells)


def learning_curves(study: StudyResults) -> Iterator[str]:
    """Draw the losses of each model that trains in steps."""
    for entry in study.entries:
        if curves := [curve for curve in study.curves if curve["model"] == entry["model"]]:
            yield _curves(name(entry), curves)


@matplotlib.rc_context(STYLE)
def embeddings(vectors: Floats, classes: Sequence[str], colours: Mapping[str, str]) -> str:
    """Draw the first two principal components of the texts' vectors."""
    analysis = PCA(2, random_state=0)
    points, names = analysis.fit_transform(vectors[:MOST_POINTS]), np.array(classes[:MOST_POINTS])
    axes = Figure((7.5, 4.6)).subplots()
    shown = [each for each in colours if each in names]
    x, y = points.T
    marks = [axes.scatter(x[names == n], y[names == n], s=18, c=colours[n], ec="#444444", lw=0.3) for n in shown]
    first, second = analysis.explained_variance_ratio_
    axes.set(xlabel=f"first component ({first:.0%} of the variance)", ylabel=f"second ({second:.0%})")
    axes.legend(marks[:MOST_CLASSES], map(_short, shown[:MOST_CLASSES]), loc="upper left", bbox_to_anchor=(1, 1))
    return _svg(axes)


@matplotlib.rc_context(STYLE)
def _confusion(title: str, classes: list[str], cells: Sequence[Row]) -> str:
    zones = {(cell["label"], cell["predicted"]): cell["zones"] for cell in cells}
    totals = [max(1, sum(cell["zones"] for cell in cells if cell["label"] == label)) for label in classes]
    shares = np.array([[zones.get((label, each), 0) for each in classes] for label in classes]) / np.c_[totals]
    axes = Figure((5, 4.4)).subplots()
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(shares >= 0.005):
        share = shares[row, column]
        axes.text(
            column + 0.5, row + 0.5, f"{100 * share:.0f}", ha="center", va="center", c="w" if share > 0.5 else "k"
        )
    axes.set_xticks(np.arange(len(classes)) + 0.5, map(_short, classes), rotation=40, ha="right")
    axes.set_yticks(np.arange(len(classes)) + 0.5, map(_short, classes))
    axes.set(title=title, xlabel="predicted", ylabel="label", ylim=(len(classes), 0))
    return _svg(axes)


@matplotlib.rc_context(STYLE)
def _curves(title: str, curves: Sequence[Row]) -> str:
    axes, lines = Figure((5, 2.8)).subplots(), {}
    for curve in curves:
        colour = ACCENT if curve["curve"].startswith("validation") else INK
        (lines[curve["curve"].replace("_", " ")],) = axes.plot(
            np.r_[np.nan, curve["values"]], c=colour, lw=1, alpha=0.7
        )
    axes.set(title=title, xlabel="epoch or round", ylabel="loss")
    axes.legend(lines.values(), lines.keys())
    return _svg(axes)


def _short(label: str) -> str:
    return label if len(label) <= 20 else label[:19] + "…"


def _svg(axes: Any) -> str:
    text = io.StringIO()
    axes.figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return text.getvalue()[text.getvalue().index("<svg") :]
