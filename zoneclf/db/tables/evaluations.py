"""Cross-validation: folds, their predictions, and tests between models."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, SmallInteger, Table, Text
from sqlalchemy.dialects.postgresql import ARRAY, JSONB, REAL

from zoneclf.db.tables.base import identity, metadata, owner, required

Table(
    "fold",
    metadata,
    identity(),
    owner("dataset", "dataset.name", Text),
    required("fingerprint", Text, unique=True, comment="Of the data and all settings: a fold is fitted only once."),
    required("model", Text),
    required("words", Integer),
    required("settings", JSONB),
    required("repeat", Integer),
    required("fold", Integer),
    required("regions", ARRAY(Text), comment="The regions of its test zones."),
    required("within_region", Boolean, comment="There was one region, so folds hold distinct texts."),
    required("saw_labels", Boolean, comment="The model read the true labels of the test zones' neighbours."),
    required("classes", ARRAY(Text)),
    required("fit_s", Double),
    required("curves", JSONB),
    comment="One model's result on one fold.",
)

Table(
    "fold_prediction",
    metadata,
    required("fold_id", Integer),  # a trigger removes a fold's rows: a foreign key would triple the time to write them
    required("fid", BigInteger),
    required("label", SmallInteger, comment="A position in the fold's classes."),
    required("predicted", SmallInteger),
    required("confidence", REAL),
    required("needs_review", Boolean),
    required("unseen_text", Boolean),
    Index(None, "fold_id"),
    comment="The prediction for a labelled zone by a model that was fitted without its fold.",
)

Table(
    "confusion",
    metadata,
    owner("fold_id", "fold.id", primary_key=True),
    Column("label", Text, primary_key=True),
    Column("predicted", Text, primary_key=True),
    required("zones", BigInteger),
    required("unseen_zones", BigInteger, comment="Those whose text no labelled training zone had."),
    required("passed_zones", BigInteger, comment="Those that did not need review."),
    comment="A fold's confusion matrix, from which every score follows.",
)

Table(
    "evaluation",
    metadata,
    owner("run_id", "run.id", primary_key=True),
    owner("fold_id", "fold.id", primary_key=True, index=True),
    comment="The folds of a finished evaluation.",
)

Table(
    "paired_test",
    metadata,
    owner("run_id", "run.id", primary_key=True),
    Column("metric", Text, primary_key=True),
    Column("model", Text, primary_key=True),
    Column("words", Integer, primary_key=True, autoincrement=False),
    Column("other_model", Text, primary_key=True),
    Column("other_words", Integer, primary_key=True, autoincrement=False),
    required("difference", Double),
    required("p_plain", Double),
    required("p_plain_bh", Double),
    required("p_corrected", Double),
    required("p_corrected_bh", Double),
    comment="Paired t-tests over the folds of an evaluation, plain and with Nadeau and Bengio's correction.",
)
