"""The stored vectors. A text is encoded only if its vector is not there yet."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING
from uuid import UUID

from zoneclf.db import Database, Row, Transaction
from zoneclf.embedding import sources
from zoneclf.errors import InputError

if TYPE_CHECKING:
    from zoneclf.embedding.encoder import Floats


def register(database: Database, name: str, long_text: str) -> int:
    """Give an encoder's id. A new one is loaded first, so that a wrong name changes nothing."""
    name = sources.full_name(name)
    key = {"name": name, "revision": revision_of(database, name), "long_text": long_text}
    with database.transaction() as tx:
        if known := tx.value("embeddings.find_encoder", **key):
            return int(known)
    dimension = _encode(key, ["zone"]).shape[1]
    with database.transaction() as tx:
        tx.run("embeddings.add_encoder", **key, dimension=dimension)
        return int(tx.value("embeddings.find_encoder", **key))


def revision_of(database: Database, full_name: str) -> str:
    """Give the revision that this database works with, else the present one. An unknown encoder is refused."""
    with database.transaction() as tx:
        known = None if sources.is_folder(full_name) else tx.value("embeddings.known_revision", name=full_name)
    return str(known or sources.find_revision(full_name))


def describe(tx: Transaction, encoder_id: int) -> Row:
    """Give an encoder's name, revision, long-text mode and dimension."""
    if found := tx.row("embeddings.encoder", encoder_id=encoder_id):
        return found
    raise InputError(f"There is no encoder {encoder_id} in this database. Run `zoneclf embed` first.")


def dimension(tx: Transaction, encoder_id: int) -> int:
    """Give the length of an encoder's vectors."""
    return int(describe(tx, encoder_id)["dimension"])


def embed_cuts(encoder_id: int, database: Database, cut_hashes: Sequence[UUID]) -> int:
    """Store the vectors that these word cuts still lack, and count them."""
    with database.transaction() as tx:
        rows = tx.rows("embeddings.unencoded_texts", encoder_id=encoder_id, cut_hashes=list(cut_hashes))
    return _add(database, encoder_id, {row["cut_hash"]: row["text"] for row in rows})


def embedder(database: Database, encoder_id: int) -> Callable[[Sequence[str]], Floats]:
    """Give a function that embeds further texts, uncut, through the store. A blank text gets zeros."""

    def embed(texts: Sequence[str]) -> Floats:
        import numpy as np

        with database.transaction() as tx:
            rows = tx.rows("embeddings.look_up", encoder_id=encoder_id, texts=list(texts))
        _add(database, encoder_id, {row["cut_hash"]: row["text"] for row in rows if row["missing"]})
        with database.transaction() as tx:
            vectors = np.zeros((len(texts), dimension(tx, encoder_id)), np.float32)
            cut_hashes = [row["cut_hash"] for row in rows]
            with tx.copy("embeddings.read_vectors", encoder_id=encoder_id, cut_hashes=cut_hashes) as copy:
                copy.set_types(["int8", "bytea"])
                for position, vector in copy.rows():
                    vectors[position] = np.frombuffer(vector, ">f4", offset=4)  # after pgvector's header
        return vectors

    return embed


def encode(database: Database, encoder_id: int, texts: Sequence[str]) -> Floats:
    """Encode texts as they are, and store nothing."""
    with database.transaction() as tx:
        settings = describe(tx, encoder_id)
    return _encode(settings, texts)


def _encode(settings: Row, texts: Sequence[str]) -> Floats:
    from zoneclf.embedding import encoder

    network = encoder.load(settings["name"], settings["revision"])
    return encoder.encode(network, texts, settings["long_text"], settings.get("dimension"))


def _add(database: Database, encoder_id: int, texts: Mapping[UUID, str]) -> int:
    if not texts:
        return 0
    from pgvector import Vector

    vectors = encode(database, encoder_id, list(texts.values()))
    with database.transaction() as tx:
        tx.run("embeddings.create_staging")
        with tx.copy("embeddings.stage") as copy:
            copy.set_types(["uuid", "bytea"])
            for cut_hash, vector in zip(texts, vectors, strict=True):
                copy.write_row((cut_hash, Vector(vector).to_binary()))
        return tx.run("embeddings.insert_staged", encoder_id=encoder_id).rowcount
