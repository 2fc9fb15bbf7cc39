"""Which classes a dataset is sorted into. Once it has a model, they change only when that is asked for."""

import logging
from pathlib import Path

from zoneclf.errors import InputError
from zoneclf.knowledge.schemes import (
    DEFAULT_SCHEME,
    Scheme,
    load_scheme,
    nearest_class,
    scheme_for_labels,
    scheme_of_labels,
)
from zoneclf.knowledge.schemes.labels import FROM_LABELS
from zoneclf.pipeline.context import Context
from zoneclf.pipeline.models import promoted_model

log = logging.getLogger(__name__)

MOST_NAMED = 10


def label_counts(context: Context) -> dict[str, int]:
    """Count the zones of each label that training would use."""
    with context.database.transaction() as tx:
        return {row["label"]: row["zones"] for row in tx.rows("datasets.labels", dataset=context.name)}


def is_from_labels(classes: str | Path) -> bool:
    """Tell whether `--classes` asks for a class for each label."""
    return str(classes).lower() == FROM_LABELS


def choose_scheme(context: Context, classes: str | Path | None) -> Scheme:
    """Give the scheme that is asked for, else the one asked for earlier, else the one in use, else the labels' own."""
    if classes is not None and not is_from_labels(classes):
        return load_scheme(classes)
    if classes is None and (stored := context.settings()["scheme"]):
        return Scheme.from_definition(stored)
    if classes is None and (model := promoted_model(context)):
        return Scheme.from_definition(model["scheme"])
    scheme = (scheme_for_labels if classes is None else scheme_of_labels)(label_counts(context))
    if len(scheme.classes) < 2 and classes is not None:
        raise InputError(f"--classes labels needs two or more different labels, and {context.name} has fewer.")
    return scheme if len(scheme.classes) > 1 else load_scheme(DEFAULT_SCHEME)  # or all zones would get the one class


def warn_of_strays(context: Context, scheme: Scheme) -> None:
    """Name the labels that are set aside because the scheme has no class for them."""
    if not (strays := {label: zones for label, zones in label_counts(context).items() if not scheme.translate(label)}):
        return
    with context.database.transaction() as tx:
        found = tx.rows("datasets.places_of_labels", dataset=context.name, labels=list(strays)[:MOST_NAMED])
    lines = [
        f"  {row['label']!r} in {row['place']}" + (f": did you mean {close!r}?" if close else "")
        for row in found
        for close in [nearest_class(row["label"], scheme)]
    ]
    log.warning(
        "The labels of %d zones are set aside, as %s has no class for them:\n%s%s\n"
        "Correct them, map them in a class file, or pass --classes labels to make each label a class.",
        sum(strays.values()),
        scheme.name if scheme.name != FROM_LABELS else "the dataset",
        "\n".join(lines),
        f"\n  and {len(strays) - MOST_NAMED} more" * (len(strays) > MOST_NAMED),
    )
