"""The crosswalk, and the choices of the columns that a reviewer fills in."""

from collections.abc import Iterator

import pyarrow as pa

from zoneclf.db import files
from zoneclf.export.contents import Contents
from zoneclf.export.tables import Table, Tables, as_batch, fetch

CANNOT_TELL = "can't tell"
NO_REVIEW = "(no review)"
# A cell holds 32,767 UTF-16 units. The column `entry` names the row, so a text that is cut harms no decision.
LONGEST_TEXT = 16_000

_COLUMNS = pa.schema(  # as export.crosswalk gives them
    {
        **dict.fromkeys(("dataset", "plan", "region", "symbol", "name", "text"), pa.string()),
        "zones": pa.int64(),
        "area_m2": pa.float64(),
        **dict.fromkeys(("final_class", "class_source"), pa.string()),
        "confidence": pa.float64(),
        "needs_review": pa.bool_(),
        **dict.fromkeys(("review_reason", "reviewed_label"), pa.string()),
        "overlay": pa.bool_(),
        **dict.fromkeys(("reviewed_overlay", "evidence", "runner_up", "further_classes", "document"), pa.string()),
        "page": pa.int32(),
        **dict.fromkeys(("section", "reviewed_by"), pa.string()),
        **dict.fromkeys(("zones_with_own_review", "rank"), pa.int64()),
        **dict.fromkeys(("entry", "stamp"), pa.string()),
    }
)


def crosswalk(contents: Contents) -> Tables:
    """Give a row for each legend entry, in the order of review."""

    def batches() -> Iterator[pa.RecordBatch]:
        origin = contents.tx.value("export.origin", dataset=contents.dataset)
        given = {"dataset": contents.dataset, "longest": LONGEST_TEXT, "origin": origin}
        return (as_batch(rows, _COLUMNS) for rows in fetch(contents.tx, files.query("export.crosswalk"), given))

    entries = contents.tx.value("export.entries", dataset=contents.dataset)
    choices = {"reviewed_label": label_choices(contents), "reviewed_overlay": ["yes", "no", NO_REVIEW]}
    return Tables.of(Table("crosswalk", _COLUMNS, entries, batches, choices=choices))


def label_choices(contents: Contents) -> list[str]:
    """List what `reviewed_label` takes."""
    return [*(each.name for each in contents.classes), CANNOT_TELL, NO_REVIEW]
