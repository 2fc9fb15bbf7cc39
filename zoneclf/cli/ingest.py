"""`zoneclf ingest` and `zoneclf inspect`."""

import logging
from collections.abc import Iterator
from typing import Annotated, Any, Unpack

import typer

from zoneclf.cli import output
from zoneclf.cli.app import command
from zoneclf.errors import some
from zoneclf.ingest.options import IngestOptions, ReadOptions, WithdrawOptions
from zoneclf.ingest.reports import IngestResult, PlanReport
from zoneclf.pipeline import Dataset
from zoneclf.pipeline import ingest as stage

log = logging.getLogger(__name__)

_COLUMNS = ("state", "zones", "added", "changed", "removed", "repaired", "rejected")
_MOST_LISTED = 30


def summary(result: IngestResult) -> str:
    """Word an ingest: a row for each plan, then whatever needs attention."""
    quiet = [plan for plan in result.plans if plan.state == "unchanged" and len(result.plans) > _MOST_LISTED]
    shown = [plan for plan in result.plans if not quiet or plan.state != "unchanged"]
    lines = [output.table([{"plan": plan.name, **{key: getattr(plan, key) for key in _COLUMNS}} for plan in shown])]
    lines += [f"{len(quiet):,} plans are unchanged."] if quiet else []
    lines += [f"{plan.name}: {remark}." for plan in shown for remark in _remarks(plan)]
    lines += [f"No zone of any plan fits {some(result.unused_rows)}."] if result.unused_rows else []
    lines += [*result.pairs, *result.reviews]
    lines += [f"Skipped {file}" for file in result.skipped]
    lines += [f"Failed: {failure}" for failure in result.failures]
    return "\n".join(filter(None, lines))


def _remarks(plan: PlanReport) -> Iterator[str]:
    if plan.place and plan.state == "added":
        yield f"it lies at {plan.place}"
    yield from plan.notes
    if plan.overlays:
        yield f"its overlays are {some(plan.overlays)}; --overlay and --no-overlay change that"
    if plan.rezoned_m2:
        yield f"{plan.rezoned_m2 / 1e4:,.2f} ha were rezoned; `zoneclf changes` lists them"
    if plan.outdated_decisions:
        yield f"outdated reviews and labels: {plan.outdated_decisions:,}; see the view zoneclf.outdated_decisions"
    if plan.rejected:
        yield "the view zoneclf.rejected_features says why features were rejected"
    if not (supply := plan.supply):
        return
    if supply.zones_with_provisions or supply.zones_with_labels:
        yield f"{supply.zones_with_provisions:,} zones have supplied provisions, {supply.zones_with_labels:,} a label"
    if supply.unmatched_symbols:
        yield f"no provisions were found for {some(supply.unmatched_symbols)}"
    if supply.unused_rows:
        yield f"no zone fits {some(supply.unused_rows)}"


@command(text=summary)
def ingest(
    dataset: Dataset,
    files: Annotated[list[str] | None, typer.Argument(help="Map files, folders or PostGIS URLs.")] = None,
    **options: Unpack[IngestOptions],
) -> IngestResult:
    """Add or update plans from map files, with their provisions and labels."""
    result = stage.ingest(dataset, files or [], **options)
    if result.failures:
        log.error("Not ingested: %s", some([failure.file for failure in result.failures]))
    return result


@command(text=summary)
def withdraw(
    dataset: Dataset,
    file: Annotated[str, typer.Argument(help="The document or table: its path, or its name alone.")],
    **options: Unpack[WithdrawOptions],
) -> IngestResult:
    """Take back a file that --provisions or --labels supplied."""
    return stage.withdraw(dataset, file, **options)


def _description(found: Any) -> str:
    if found.files:
        return "\n\n".join([*map(_description, found.files), found.command])
    lines = [found.source + (f" follows the profile {found.profile}." if found.profile else "")]
    for layer in found.layers:
        kind = f"{layer.geometry_type}, {layer.crs or 'no coordinate system'}" if layer.geometry_type else "no geometry"
        fields = output.table(
            [{"field": field, "samples": " | ".join(values)} for field, values in layer.samples.items()]
        )
        lines += ["", f"Layer {layer.name}: {layer.features:,} features, {kind}"]
        lines += [f"  {line}" for line in fields.splitlines()]
    return "\n".join([*lines, "", *filter(None, [found.problem, found.command])])


@command(text=_description)
def inspect(
    file: Annotated[str, typer.Argument(help="A map file or a PostGIS URL.")], **options: Unpack[ReadOptions]
) -> Any:
    """Show a file's layers, fields and sample values, and the ingest command that fits."""
    return stage.inspect(file, **options)
