"""Finds zones by the meaning of their text."""

import logging
from dataclasses import dataclass
from typing import Annotated, TypedDict, Unpack

from zoneclf.db import Database
from zoneclf.embedding import store
from zoneclf.errors import InputError
from zoneclf.options import between, checked
from zoneclf.pipeline.context import Context
from zoneclf.pipeline.embed import choose_encoder, refresh_embeddings

log = logging.getLogger(__name__)

DEFAULT_LIMIT = 10


class SearchOptions(TypedDict, total=False):
    """Which zones to list."""

    limit: Annotated[int, f"How many zones to list. By default {DEFAULT_LIMIT}.", between(1, 1_000_000)]
    copies: Annotated[bool, "List every zone that has a text, not one for each text."]


@dataclass(frozen=True)
class Match:
    """A zone, and the cosine similarity of its text to the query."""

    fid: int
    dataset: str
    plan: str
    symbol: str | None
    text: str
    label: str | None
    similarity: float


def search(context: Context, text: str, **options: Unpack[SearchOptions]) -> list[Match]:
    """List the zones whose texts mean most nearly `text`, in any language, best first. The query is not stored."""
    options = checked(options, SearchOptions)
    limit, copies = options.get("limit", DEFAULT_LIMIT), options.get("copies", False)
    with context.database.transaction() as tx:
        query = tx.value("search.clean_query", text=text)
    if query is None:
        raise InputError('The query is blank. Say what to look for, for example "detached houses".')
    encoder_id = choose_encoder(context)
    refresh_embeddings(context, encoder_id, context.settings()["words"])
    vector = store.encode(context.database, encoder_id, [query])[0].tolist()
    with context.database.transaction() as tx:
        scope = {"dataset": context.name, "encoder_id": encoder_id}
        return [Match(**row) for row in tx.rows("search.nearest", **scope, vector=vector, limit=limit, copies=copies)]


def search_everywhere(database: Database, text: str, **options: Unpack[SearchOptions]) -> list[Match]:
    """Search every dataset that has been embedded, each with its own encoder."""
    with database.transaction() as tx:
        datasets = tx.rows("search.datasets")
    names = [dataset["name"] for dataset in datasets if dataset["embedded"]]
    if not names:
        raise InputError("No dataset has been embedded yet. Pass --dataset, or run `zoneclf embed` first.")
    if left_out := [dataset["name"] for dataset in datasets if not dataset["embedded"]]:
        log.warning("Not searched until `zoneclf embed` has run on them: %s", ", ".join(left_out))
    matches = [match for name in names for match in search(Context(name, database.url), text, **options)]
    return sorted(matches, key=lambda match: -match.similarity)[: options.get("limit") or DEFAULT_LIMIT]
