"""The numbers behind the study's figures. The template draws them as HTML, so their text is legible on any screen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zoneclf.db import Row
from zoneclf.report.contents import PageContents
from zoneclf.report.study import StudyResults
from zoneclf.report.wordings import Wordings

# Okabe and Ito's colours, which colour-blind readers can tell apart. Further lines repeat them with dashes.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MOST_POINTS = 3000

Point = tuple[float, float]


@dataclass(frozen=True)
class Series:
    """Points that are drawn alike. Series of one name share a place in the legend."""

    name: str
    colour: str
    points: Sequence[Point]
    dashed: bool = False


class Chart:
    """Series on two linear axes. Places are in per cent of the plot, from its top left corner."""

    def __init__(self, series: Sequence[Series], x_ticks: Sequence[float] = ()) -> None:
        self.series = series
        xs, ys = zip(*(point for each in series for point in each.points), strict=True)
        self.x_ticks, self.y_ticks = x_ticks or _ticks(min(xs), max(xs)), _ticks(min(ys), max(ys))

    def x(self, value: float) -> float:
        return round(100 * (value - self.x_ticks[0]) / (self.x_ticks[-1] - self.x_ticks[0]), 2)

    def y(self, value: float) -> float:
        return round(100 * (self.y_ticks[-1] - value) / (self.y_ticks[-1] - self.y_ticks[0]), 2)


def name(entry: Row) -> str:
    """Name a model, with a star if it saw test labels."""
    return f"{entry['model']}{' *' if entry['saw_labels'] else ''}"


def comparison(study: StudyResults) -> list[Row]:
    """Give each model's folds, and their mean with its 95% interval."""
    from zoneclf.evaluation.significance import interval

    folds, rows = max(row["fold"] for row in study.folds), []
    for entry in study.entries:
        scores = np.array([row["f1_macro"] for row in study.folds if row["model"] == entry["model"]])
        low, high = np.clip(interval(scores, folds), 0, 1)
        rows.append({"name": name(entry), "scores": scores, "mean": scores.mean(), "low": low, "high": high})
    return rows


def text_length(study: StudyResults) -> Chart | None:
    """Chart macro-F1 against the word limit, if several limits were evaluated."""
    limits, series = sorted({entry["words"] for entry in study.sweep}), []
    for number, model in enumerate(dict.fromkeys(map(name, study.sweep))):
        points = sorted((entry["words"], entry["f1_macro"]) for entry in study.sweep if name(entry) == model)
        series.append(Series(model, COLOURS[number % len(COLOURS)], points, dashed=number >= len(COLOURS)))
    return Chart(series, limits) if len(limits) > 1 else None


def confusion(study: StudyResults, model: str) -> tuple[list[str], dict[str, list[float]]]:
    """Give the classes, and for each label the share of its zones that the model took for each of them."""
    zones = {(cell["label"], cell["predicted"]): cell["zones"] for cell in study.confusion if cell["model"] == model}
    classes = list(dict.fromkeys([*(row["class"] for row in study.classes), *(each for _, each in zones)]))
    counts = {label: [zones.get((label, each), 0) for each in classes] for label in classes}
    return classes, {label: (np.array(row) / sum(row)).tolist() for label, row in counts.items() if any(row)}


def learning_curves(study: StudyResults, model: str) -> Chart | None:
    """Chart the losses of a model that trains in steps."""
    series = [
        Series(
            curve["curve"].replace("_", " "),
            COLOURS[curve["curve"].startswith("validation")],
            [(step, loss) for step, loss in enumerate(curve["values"], 1) if np.isfinite(loss)],
        )
        for curve in study.curves
        if curve["model"] == model
    ]
    return Chart(series) if any(len(each.points) > 1 for each in series) else None


def embeddings(wordings: Wordings, contents: PageContents) -> Row | None:
    """Chart the first two principal components of the texts' vectors, each in the colour of an entry that has it."""
    if len(wordings.fids) < 10:
        return None
    step = -(-len(wordings.fids) // MOST_POINTS)
    sample = wordings.vectors[::step]
    left, sizes, _ = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)
    if not sizes[1]:
        return None
    class_of = {zone["fid"]: zone["final_class"] for zone in contents.zones}
    classes = np.array([class_of.get(fids[0]) for fids in wordings.fids[::step]])
    points = left[:, :2] * sizes[:2]
    series = [Series(row["name"], row["colour"], points[classes == row["name"]].tolist()) for row in contents.classes]
    series = [each for each in series if each.points]
    if not series:
        return None
    return {"chart": Chart(series), "variance": sizes[:2] ** 2 / (sizes**2).sum(), "step": step}


def _ticks(low: float, high: float) -> list[float]:
    """Give about five round numbers that span a range."""
    rough = (high - low or 1) / 5
    power = 10 ** np.floor(np.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = int(np.floor(low / step))
    return [float(step * number) for number in range(first, max(int(np.ceil(high / step)), first + 1) + 1)]
