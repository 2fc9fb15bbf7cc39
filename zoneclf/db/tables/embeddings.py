"""Encoders and their vectors."""

from pgvector.sqlalchemy import Vector
from sqlalchemy import CheckConstraint, Column, Integer, Table, Text, UniqueConstraint, Uuid

from zoneclf.db.tables.base import identity, metadata, owner, required

Table(
    "encoder",
    metadata,
    identity(),
    required("name", Text),
    required("revision", Text),
    required("long_text", Text),
    required("dimension", Integer),
    UniqueConstraint("name", "revision", "long_text"),
    CheckConstraint("long_text IN ('windows', 'truncate')", name="encoder_long_text_known"),
    comment="A text encoder at one revision, and what it does with a text past its token limit.",
)

Table(
    "embedding",
    metadata,
    owner("encoder_id", "encoder.id", primary_key=True),
    Column("cut_hash", Uuid, primary_key=True),
    required("vector", Vector()),
    postgresql_with={"toast_tuple_target": 8160},  # a vector stays in its row, so reading it takes no second look-up
    comment="The unit vector of a text after the word cut. Each encoder has a partial HNSW index of its own.",
)

Table(
    "text_cut",
    metadata,
    Column("text_hash", Uuid, primary_key=True),
    Column("words", Integer, primary_key=True, autoincrement=False),
    required("cut_hash", Uuid, index=True),
    required("text", Text),
    comment="The first words of a zone's text: what gets embedded.",
)
