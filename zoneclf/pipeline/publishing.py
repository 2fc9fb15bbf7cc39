"""Makes a run's staged predictions current, with their classes, in one transaction."""

from collections.abc import Sequence

from zoneclf.db import Row, Transaction
from zoneclf.errors import ZoneclfError
from zoneclf.knowledge.schemes import Scheme


def publish(tx: Transaction, run_id: int, model_id: int, zones: int) -> None:
    """Swap the staged predictions in."""
    tx.run("predictions.archive", run_id=run_id, model_id=model_id)
    (written,) = tx.rows("predictions.publish", run_id=run_id, model_id=model_id)
    if written["zones"] != zones:  # a server that crashes forgets what was staged
        raise ZoneclfError(f"Only {written['zones']} of {zones} predictions arrived, so none was kept. Run it again.")
    tx.run("progress.refresh_statistics", table="prediction", written=zones)


def adopt_scheme(tx: Transaction, dataset: str, scheme: Scheme, plans: Sequence[Row]) -> None:
    """List the scheme's classes for the dataset, and map the labels of the given plans to them."""
    classes, labelled = list(scheme.classes), [plan["id"] for plan in plans if plan["label_revision"] is not None]
    colours, codes = list(map(scheme.colour, classes)), list(map(scheme.hilucs, classes))
    tx.run("predictions.set_classes", dataset=dataset, classes=classes, colours=colours, hilucs=codes)
    labels = tx.column("predictions.labels", plans=labelled)
    tx.run("predictions.map_labels", plans=labelled, labels=labels, classes=list(map(scheme.translate, labels)))


def note_progress(tx: Transaction, model_id: int, plans: Sequence[Row]) -> None:
    """Note the revisions that the plans had when the run began: a review given meanwhile is the next run's work."""
    tx.run(
        "predictions.note_progress",
        model_id=model_id,
        plans=[plan["id"] for plan in plans],
        revisions=[plan["revision"] for plan in plans],
        label_revisions=[plan["label_revision"] for plan in plans],
    )
    tx.run("predictions.note_labels", plans=[plan["id"] for plan in plans])
