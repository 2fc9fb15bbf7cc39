"""The embed stage: a vector for each distinct text of a dataset."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal, TypedDict, Unpack

from zoneclf.db import Row
from zoneclf.db.progress import Progress
from zoneclf.embedding import store
from zoneclf.embedding.sources import full_name
from zoneclf.models.registry import DEFAULT_MODEL, default_reading
from zoneclf.options import between, checked, pick
from zoneclf.pipeline.batching import batches
from zoneclf.pipeline.context import Context

LongText = Literal["windows", "truncate"]

Words = Annotated[int, between(1, 1_000_000)]

BATCH_BYTES = 100_000  # some seconds of work: the most that an interruption loses


class EmbedOptions(TypedDict, total=False):
    """How texts become vectors. The dataset keeps what is given."""

    encoder: Annotated[str, "A sentence-transformers model, by name or folder. At first the model's own."]
    words: Annotated[Words, "How many words of each text to read. At first 40 for auto, else 200."]
    long_text: Annotated[LongText, "Past the encoder's token limit, pool windows (at first) or truncate."]


@dataclass(frozen=True)
class Embedded:
    """The dataset's settings, and how many plans and texts needed work."""

    encoder: str
    words: int
    long_text: str
    plans: int
    texts_encoded: int


def embed(context: Context, **options: Unpack[EmbedOptions]) -> Embedded:
    """Encode each text of the dataset that has no vector yet, and keep the given settings."""
    return embed_for(context, None, checked(options, EmbedOptions))


def embed_for(context: Context, model: str | None, options: EmbedOptions) -> Embedded:
    """Run the stage. What the user has never chosen is as `model` needs it or, with None, as it last was."""
    context.settings()
    with context.recorded("embed", options) as run:
        reading = reading_of(context, model, options)
        encoder_id = register(context, reading)
        chosen = {f"{key}_chosen": key in options for key in ("encoder", "words")}
        with context.database.transaction() as tx:
            tx.run(
                "datasets.store_reading", dataset=context.name, encoder_id=encoder_id, words=reading["words"], **chosen
            )
        run.counts = _catch_up(context, encoder_id, reading["words"])
    return Embedded(reading["encoder"], reading["words"], reading["long_text"], **run.counts)


def reading_of(context: Context, model: str | None, options: Mapping[str, Any] | None = None) -> Row:
    """Give the encoder, word limit and long-text mode: as in `options`, else as chosen before, else the model's own.

    `encoder_id` is None if the database does not know that encoder yet.
    """
    settings, given = context.settings(), dict(options or {})
    reading = default_reading(model or DEFAULT_MODEL)._asdict() | {"long_text": "windows"}
    with context.database.transaction() as tx:
        stored = store.describe(tx, settings["encoder_id"]) if settings["encoder_id"] else None
    if stored:
        last = {"encoder": stored["name"], "words": settings["words"]}
        reading |= {key: last[key] for key in last if settings[f"{key}_chosen"] or not model}
        reading["long_text"] = stored["long_text"]
    reading |= given | ({"encoder": full_name(str(given["encoder"]))} if "encoder" in given else {})
    if (
        stored
        and "encoder" not in given
        and (reading["encoder"], reading["long_text"]) == (stored["name"], stored["long_text"])
    ):
        return reading | {"encoder_id": settings["encoder_id"]}
    with context.database.transaction() as tx:  # a folder may have changed since, so it is registered anew
        return reading | {"encoder_id": None if "encoder" in given else tx.value("datasets.known_encoder", **reading)}


def choose_encoder(context: Context, name: str | None = None, long_text: LongText | None = None) -> int:
    """Give the id of the named encoder, else of the dataset's. A dataset that has none adopts it."""
    reading = reading_of(context, None, pick({"encoder": name, "long_text": long_text}, EmbedOptions))
    encoder_id = register(context, reading)
    if context.settings()["encoder_id"] is None:
        with context.database.transaction() as tx:
            stored = {"encoder_id": encoder_id, "words": reading["words"], "encoder_chosen": bool(name)}
            tx.run("datasets.store_reading", dataset=context.name, **stored, words_chosen=False)
    return encoder_id


def register(context: Context, reading: Row) -> int:
    """Give the id of a reading's encoder."""
    return int(reading["encoder_id"] or store.register(context.database, reading["encoder"], reading["long_text"]))


def refresh_embeddings(context: Context, encoder_id: int, words: int) -> None:
    """Bring the vectors that another stage needs up to date. No setting changes, and only work is recorded."""
    with context.database.transaction() as tx:
        if not _progress(encoder_id, words).stale_plans(tx, context.name):
            return
        encoder = store.describe(tx, encoder_id)
    settings = {"encoder": encoder["name"], "words": words, "long_text": encoder["long_text"]}
    with context.recorded("embed", settings) as run:
        run.counts = _catch_up(context, encoder_id, words)


def _progress(encoder_id: int, words: int) -> Progress:
    return Progress("embed", f"{encoder_id}/{words}")


def _catch_up(context: Context, encoder_id: int, words: int) -> dict[str, int]:
    with context.database.transaction() as tx:
        plans = _progress(encoder_id, words).stale_plans(tx, context.name)
        if not plans:
            return {"plans": 0, "texts_encoded": 0}
        scope = {"encoder_id": encoder_id, "words": words, "plan_ids": [plan["id"] for plan in plans]}
        cuts = tx.run("embeddings.cut_texts", **scope).rowcount
        unencoded = tx.rows("embeddings.unencoded_cuts", **scope)
    tasks = [[cut["cut_hash"] for cut in batch] for batch in batches(unencoded, "bytes", BATCH_BYTES)]
    encoded = sum(context.map("Embedding", partial(store.embed_cuts, encoder_id), tasks))
    with context.database.transaction() as tx:
        tx.run("embeddings.index", encoder_id=encoder_id)
        tx.run("progress.refresh_statistics", table="embedding", written=max(cuts, encoded))
        _progress(encoder_id, words).note(tx, plans)
    return {"plans": len(plans), "texts_encoded": encoded}
