"""Removes plans and datasets, on explicit request."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Annotated, TypedDict, Unpack

from zoneclf.db import Row, Transaction
from zoneclf.errors import InputError, some
from zoneclf.ingest.storing import overlays
from zoneclf.options import checked
from zoneclf.pipeline.context import Context


class RemoveOptions(TypedDict, total=False):
    """What to remove."""

    plan: Annotated[Sequence[str], "A plan to remove. Repeat it for several. Its reviews are kept."]
    everything: Annotated[bool, "Remove the whole dataset, with the models that no other dataset uses."]
    discard_reviews: Annotated[bool, "Allow --everything to remove people's reviews too."]


@dataclass(frozen=True)
class Removed:
    """What has gone. `models_kept` names those that other datasets still use."""

    plans: int
    zones: int
    dataset_removed: bool = False
    models_kept: tuple[int, ...] = ()


def remove(context: Context, **options: Unpack[RemoveOptions]) -> Removed:
    """Remove plans with their zones, edges and predictions, or the whole dataset, in one transaction."""
    options = checked(options, RemoveOptions)
    if bool(options.get("plan")) == bool(options.get("everything")):
        raise InputError("Say what to remove: either --plan NAME, or --everything for the whole dataset.")
    context.settings()
    with context.locked():
        with context.database.transaction() as tx:
            plans = _chosen_plans(tx, context.name, options)
        with context.recorded("remove", options) as run, context.database.transaction() as tx:
            size = len(plans), sum(plan["zone_count"] for plan in plans)
            if options.get("everything"):
                result = Removed(*size, dataset_removed=True, models_kept=_remove_dataset(tx, context.name))
            else:
                _remove_plans(tx, context.name, [plan["id"] for plan in plans])
                result = Removed(*size)
            run.counts = {key: value for key, value in asdict(result).items() if value}
    return result


def _chosen_plans(tx: Transaction, dataset: str, options: RemoveOptions) -> list[Row]:
    stored = {plan["name"]: plan for plan in tx.rows("ingest.fingerprints", dataset=dataset)}
    if unknown := [name for name in options.get("plan", ()) if name not in stored]:
        known = some([*stored]) or "none"
        raise InputError(f"The dataset {dataset} has no plan {unknown[0]!r}. Its plans are: {known}.")
    at_risk = options.get("everything") and not options.get("discard_reviews")
    if at_risk and (reviews := tx.value("removal.reviews", dataset=dataset)):
        raise InputError(
            f"The dataset {dataset} holds people's reviews ({reviews:,}), which no file brings back. "
            "Save the view zoneclf.reviews if you need them, then pass --discard-reviews."
        )
    return [stored[name] for name in dict.fromkeys(options.get("plan") or stored)]


def _remove_plans(tx: Transaction, dataset: str, plan_ids: list[int]) -> None:
    """Remove plans. Where another plan repeats one, as a newer edition does, the reviews pass to it."""
    reviewed = tx.column("removal.reviewed_plans", plan_ids=plan_ids)
    editions = [tx.value("ingest.repeated_plan", plan_id=plan_id, dataset=dataset) for plan_id in reviewed]
    tx.run("removal.plans", plan_ids=plan_ids)
    tx.run("removal.hand_over_reviews", dataset=dataset, plans=list(filter(None, editions)))
    overlays.mark_dependent_plans(tx, dataset, after_removal=True)


def _remove_dataset(tx: Transaction, dataset: str) -> tuple[int, ...]:
    tx.run("predictions.clear_abandoned", dataset=dataset)
    tx.run("removal.dataset", dataset=dataset)
    tx.run("removal.unused_models")
    return tuple(sorted(tx.column("removal.disown_models", dataset=dataset)))
