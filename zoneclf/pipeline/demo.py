"""The whole job on synthetic plans."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Unpack

from zoneclf.db import Row
from zoneclf.errors import InputError
from zoneclf.models.registry import AUTO_READING
from zoneclf.options import checked, pick
from zoneclf.pipeline.context import Context
from zoneclf.pipeline.embed import EmbedOptions
from zoneclf.pipeline.evaluate import evaluate
from zoneclf.pipeline.report import report
from zoneclf.pipeline.run import RunResult, run

DATASET = "demo"
PLAN = "synthetic towns"
TOWNS = 9


class DemoOptions(EmbedOptions, total=False):
    """The options of `demo`."""

    zones: Annotated[int, "How many zones to generate. Default: 2475."]
    seed: Annotated[int, "Default: 0."]
    folder: Annotated[str | Path, "Where the plan file and the report go. Default: zoneclf-demo."]


@dataclass(frozen=True)
class DemoResult:
    """The run, the scores of three models, and where the report is."""

    run: RunResult
    scores: list[Row]
    report: Path


def demo(**options: Unpack[DemoOptions]) -> DemoResult:
    """Generate plans, and take them through every stage in the dataset `demo`."""
    from zoneclf.synthetic import Recipe, write_file

    options, context = checked(options, DemoOptions), Context(DATASET)
    zones, folder = options.get("zones", 2475), Path(options.get("folder", "zoneclf-demo")).absolute()
    recipe = Recipe(zones, options.get("seed", 0), plan_zones=-(-zones // TOWNS), without_label=0.4)
    with context.locked():
        with context.database.transaction() as tx:
            if set(tx.column("datasets.plans", dataset=DATASET)) - {PLAN}:
                raise InputError(
                    f"The dataset {DATASET} holds your own plans. Try the demo under another ZONECLF_HOME."
                )
        folder.mkdir(parents=True, exist_ok=True)
        file = write_file(folder / "synthetic-towns.gpkg", recipe)
        reading = {"encoder": AUTO_READING.encoder} | pick(options, EmbedOptions)  # one download serves all models
        result = run(context, file, plan=PLAN, replace=True, retrain="on-change", **reading)
        scores = evaluate(context, model=["auto", "linear", "cheb"], folds=5, repeats=1)
        return DemoResult(result, scores, report(context, folder / "report.html"))
