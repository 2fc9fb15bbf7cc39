"""Runs, models and what they predicted."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    SmallInteger,
    Table,
    Text,
    false,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB, REAL

from zoneclf.db.tables.base import identity, metadata, owner, required, timestamp

Table(
    "run",
    metadata,
    identity(),
    required("dataset", Text),  # no foreign key: the record of a failed ingest or a removal outlives its dataset
    required("stage", Text),
    required("settings", JSONB),
    Column("counts", JSONB),
    Column("error", Text),
    timestamp("started_at"),
    Column("finished_at", DateTime(timezone=True)),
    Index(None, "dataset", "id"),
    comment="One call of a stage. While it runs, its process holds an advisory lock on the id.",
)

Table(
    "model",
    metadata,
    identity(),
    required("dataset", Text, index=True),  # no foreign key: other datasets may go on using the model
    required("name", Text),
    required("options", JSONB, comment="As they were given, so that a retraining can repeat them."),
    required("settings", JSONB),
    required("seed", Integer),
    required("hops", Integer, comment="How many edges away a prediction reads."),
    required("reads_labels", Boolean, comment="Whether a prediction reads other zones' labels."),
    required("scheme", JSONB),
    required("classes", ARRAY(Text)),
    required("encoder_id", Integer, ForeignKey("encoder.id")),
    required("words", Integer),
    required("tolerance_m", Double),
    required("gap_m", Double),
    required("review_level", Double),
    required("calibrated", Boolean),
    required("labelled_zones", Integer),
    Column("held_out_f1_macro", Double),
    required("held_out_fids", ARRAY(BigInteger), comment="Training zones, predicted without their own region."),
    required("held_out_labels", ARRAY(SmallInteger), comment="Their labels, as positions in classes."),
    required("held_out_predicted", ARRAY(SmallInteger)),
    required("curves", JSONB),
    required("versions", JSONB),
    required("fingerprint", Text, comment="Of the training data and settings, to skip a repeat."),
    Column("taught_by", Text, comment="A hash of the labels and the knowledge that it learned from."),
    timestamp("trained_at"),
    Column("requested_at", DateTime(timezone=True), comment="When the last finished training that gave it began."),
    required("state", LargeBinary, comment="A NumPy .npz archive of plain arrays: loading it runs no code."),
    comment="A trained model with all that is needed to use it.",
)

Table(
    "promotion",
    metadata,
    identity(),
    owner("dataset", "dataset.name", Text, index=True),
    owner("model_id", "model.id"),
    timestamp("promoted_at"),
    comment="A dataset's latest row names the model that predicts it. A rollback removes that row.",
)


def _scores() -> list[Column[Any]]:
    return [
        required("uncertainty", REAL, comment="How much a label for this zone would teach."),
        required("needs_review", Boolean),
        required("unfamiliar", Boolean),
        required("probabilities", ARRAY(REAL), comment="In the order of the model's classes."),
    ]


def _explanation() -> list[Column[Any]]:
    return [
        Column("review_reason", Text),
        Column("evidence", Text, comment="The words, symbol or neighbours that decided."),
        Column("further_classes", ARRAY(Text), comment="The other classes of a mixed zone."),
        Column("hilucs", ARRAY(Text), comment="The uses that the wording names, the main one first."),
    ]


def _prediction_columns() -> list[Column[Any]]:
    return [
        required("zone_revision", BigInteger, comment="The prediction is current while the zone is at this revision."),
        required("model_id", Integer),
        Column("predicted", Text),  # NULL where nothing tells the zone's use
        Column("confidence", REAL),
        Column("runner_up", Text),
        required("calibrated", Boolean),
        *_scores(),
        *_explanation(),
    ]


Table(
    "prediction",
    metadata,
    owner("fid", "zone.fid", BigInteger, primary_key=True),  # the key keeps it to one prediction a zone
    required("run_id", Integer),
    *_prediction_columns(),
    required("outdated", Boolean, server_default=false(), comment="The zone has gained or lost an edge since."),
    Index(None, "fid", postgresql_where=text("outdated")),
    comment="The latest prediction of each zone.",
)

Table(
    "past_prediction",
    metadata,
    owner("fid", "zone.fid", BigInteger, primary_key=True),
    Column("run_id", Integer, primary_key=True, autoincrement=False),
    required("replaced_by_run_id", Integer),
    *_prediction_columns(),
    comment="Predictions that a later run has replaced.",
)

Table(
    "staged_prediction",
    metadata,
    required("fid", BigInteger),
    required("run_id", Integer),
    required("batch", Integer),
    required("predicted", SmallInteger, comment="A position in the model's classes."),
    required("runner_up", SmallInteger),
    required("confidence", REAL),
    required("explanation", Integer),
    *_scores(),
    Index(None, "run_id", "batch"),
    comment="The batches of a run that is under way. They become current together, so no reader sees two runs mixed.",
    prefixes=["UNLOGGED"],
)

Table(
    "staged_explanation",
    metadata,
    *(Column(name, Integer, primary_key=True) for name in ("run_id", "batch", "explanation")),
    *_explanation(),
    comment="The distinct explanations of a staged batch, which many of its zones share.",
    prefixes=["UNLOGGED"],
)
