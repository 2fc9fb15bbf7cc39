"""The options of an ingest."""

import shlex
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Annotated, Any, TypedDict

from zoneclf.options import flag

NONE = "none"  # as a field: read none in this role
AUTO = "auto"  # as any option that a plan remembers: forget it


class ReadOptions(TypedDict, total=False):
    """How to find the zones in a file. A plan remembers them."""

    layer: Annotated[str, "The layer or table that holds the zones, if there are several."]
    where: Annotated[str, "Take only the features that meet this SQL condition. none takes all again."]
    crs: Annotated[str, "The coordinate system, if the file states none or a wrong one, such as EPSG:2180."]
    swap_axes: Annotated[bool, "The file gives northing or latitude first, and does not say so."]
    encoding: Annotated[str, "The encoding of files that do not state theirs, such as windows-1250."]
    profile: Annotated[str | Path, "A standard's name, a TOML file that describes a local format, or none."]
    id_field: Annotated[str, "The field that identifies a zone within its plan. Default: zone_id."]
    region_field: Annotated[str, "The field that names a zone's municipality. Default: chosen, else the plan."]
    symbol_field: Annotated[str, "The field with a zone's symbol. Default: chosen by what the fields hold."]
    name_field: Annotated[str, "The field with a zone's name. Default: chosen."]
    text_field: Annotated[Sequence[str], "A field with a zone's text; repeat to join several. Default: chosen."]
    label_field: Annotated[str, "The field with a zone's known class, or none. Default: label, if it holds classes."]
    plan_field: Annotated[str, "The field that tells the plans apart, in a file that holds several."]


class IngestOptions(ReadOptions, total=False):
    """What to read, and which plan it becomes."""

    plan: Annotated[str, "The plan to make or update. Default: the plan id in the file, else the file and layer."]
    valid_from: Annotated[str | date, "The day on which the plan came into force, as YYYY-MM-DD."]
    valid_to: Annotated[str | date, "The plan's last day in force, as YYYY-MM-DD."]
    provisions: Annotated[Sequence[str | Path], "A document or table of provisions: FILE, PLAN=FILE, FOLDER or none."]
    labels: Annotated[Sequence[str | Path], "A table with the zones' known classes: FILE or PLAN=FILE."]
    overlay: Annotated[
        Sequence[str], "A symbol or name that is an overlay, or all or none. auto forgets these choices."
    ]
    no_overlay: Annotated[Sequence[str], "A symbol or name that is no overlay, whatever it looks like."]
    rematch: Annotated[bool, "Find the zones' passages in the stored documents anew."]
    replace: Annotated[bool, "Allow an update that removes over half of a plan's zones."]
    new_plan: Annotated[bool, "Allow a new plan whose zones mostly repeat those of a stored one."]
    remove_missing: Annotated[bool, "Remove the plans that have gone from a folder or file that is given."]


class WithdrawOptions(TypedDict, total=False):
    """Which plans give up a supplied file."""

    plan: Annotated[str, "Withdraw it from this plan only."]


def as_arguments(options: Mapping[str, Any]) -> str:
    """Write options as they are typed in a shell."""
    words = []
    for key, values in options.items():
        for value in values if isinstance(values, list | tuple) else [values] if values else []:
            words += [flag(key), *([] if value is True else [str(value)])]
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """Put a SQL condition in double quotes where that is safe, as its own single ones would become unreadable."""
    return f'"{word}"' if "'" in word and not set(word) & set('"$`\\!') else shlex.quote(word)
