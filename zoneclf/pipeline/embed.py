"""The embed stage: a vector for each distinct text of a dataset."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal, TypedDict, Unpack

from zoneclf.db.progress import Progress
from zoneclf.embedding import store
from zoneclf.embedding.sources import DEFAULT_ENCODER
from zoneclf.options import between, checked, valid
from zoneclf.pipeline.batching import batches
from zoneclf.pipeline.context import Context

LongText = Literal["windows", "truncate"]

Words = Annotated[int, between(1, 1_000_000)]

BATCH_BYTES = 100_000  # some seconds of work: the most that an interruption loses


class EmbedOptions(TypedDict, total=False):
    """How texts become vectors. The dataset keeps what is given."""

    encoder: Annotated[str, f"A sentence-transformers model, by name or folder. At first {DEFAULT_ENCODER}."]
    words: Annotated[Words, "How many words of each text to read. At first 200."]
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
    options = checked(options, EmbedOptions)
    context.settings()
    with context.recorded("embed", options) as run:
        words = options.get("words", context.settings()["words"])
        encoder_id = choose_encoder(context, options.get("encoder"), options.get("long_text"))
        with context.database.transaction() as tx:
            tx.run("embeddings.store_settings", dataset=context.name, encoder_id=encoder_id, words=words)
            encoder = store.describe(tx, encoder_id)
        run.counts = _catch_up(context, encoder_id, words)
    return Embedded(encoder["name"], words, encoder["long_text"], **run.counts)


def choose_encoder(context: Context, name: str | None = None, long_text: LongText | None = None) -> int:
    """Give the id of the named encoder, else the dataset's, else the default. A dataset that has none adopts it."""
    stored_id = context.settings()["encoder_id"]
    stored = {"name": DEFAULT_ENCODER, "long_text": "windows"}
    if stored_id is not None:
        with context.database.transaction() as tx:
            stored = store.describe(tx, stored_id)
        if name is None and long_text in (None, stored["long_text"]):
            return int(stored_id)
    name = stored["name"] if name is None else str(name)
    encoder_id = store.register(context.database, name, long_text or stored["long_text"])
    if stored_id is None:
        with context.database.transaction() as tx:
            tx.run("embeddings.adopt_encoder", dataset=context.name, encoder_id=encoder_id)
    return encoder_id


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


def checked_words(words: int) -> int:
    """Refuse a word limit that is out of range."""
    return int(valid("--words", words, Words))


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
