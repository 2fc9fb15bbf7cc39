"""The stages and their run records: the public Python API.

A stage imports its libraries only when it has work, so that a run with nothing to do starts at once.
"""

from zoneclf.pipeline import areas as _areas
from zoneclf.pipeline import changes as _changes
from zoneclf.pipeline import decisions as _decisions
from zoneclf.pipeline import embed as _embed
from zoneclf.pipeline import evaluate as _evaluate
from zoneclf.pipeline import export as _export
from zoneclf.pipeline import frames as _frames
from zoneclf.pipeline import graph as _graph
from zoneclf.pipeline import ingest as _ingest
from zoneclf.pipeline import models as _models
from zoneclf.pipeline import predict as _predict
from zoneclf.pipeline import preview as _preview
from zoneclf.pipeline import remove as _remove
from zoneclf.pipeline import report as _report
from zoneclf.pipeline import review as _review
from zoneclf.pipeline import run as _run
from zoneclf.pipeline import search as _search
from zoneclf.pipeline import status as _status
from zoneclf.pipeline import train as _train
from zoneclf.pipeline.context import Context


class Dataset(Context):
    """A named set of plans with one class scheme. Its methods do what the commands of the same names do."""

    run = _run.run
    ingest = _ingest.ingest
    withdraw = _ingest.withdraw
    pending_files = _ingest.pending_files
    graph = _graph.graph
    embed = _embed.embed
    train = _train.train
    predict = _predict.predict
    evaluate = _evaluate.evaluate
    report = _report.report
    queue = _review.queue
    review = _review.review
    review_from = _decisions.review_from
    areas = _areas.areas
    changes = _changes.changes
    review_overlay = _review.review_overlay
    search = _search.search
    export = _export.export
    to_networkx = _export.to_networkx
    zones = _frames.zones
    predictions = _frames.predictions
    neighbours = _frames.neighbours
    view = _frames.view
    area_by_class = _frames.area_by_class
    plan_overlaps = _frames.plan_overlaps
    reasons = _frames.reasons
    models = _models.models
    compare = _models.compare
    promote = _models.promote
    rollback = _models.rollback
    prune = _models.prune
    dry_run = _preview.dry_run
    status = _status.status
    remove = _remove.remove


__all__ = ["Dataset"]
