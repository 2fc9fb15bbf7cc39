"""A prediction may have no class, and says what it rests on and why it needs review."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision, down_revision = "0002", "0001"

SCHEMA = "zoneclf_store"
KEPT = ("prediction", "past_prediction")


def explanation() -> list[sa.Column]:
    return [
        sa.Column("review_reason", sa.Text),
        sa.Column("evidence", sa.Text, comment="The words, symbol or neighbours that decided."),
        sa.Column("further_classes", ARRAY(sa.Text), comment="The other classes of a mixed zone."),
        sa.Column("hilucs", ARRAY(sa.Text), comment="The uses that the wording names, the main one first."),
    ]


def upgrade() -> None:
    for table in (*KEPT, "staged_prediction"):
        op.alter_column(table, "lesson", new_column_name="uncertainty", schema=SCHEMA)
    for table in KEPT:
        op.alter_column(table, "predicted", nullable=True, schema=SCHEMA)
        op.alter_column(table, "confidence", nullable=True, schema=SCHEMA)
        for column in explanation():
            op.add_column(table, column, schema=SCHEMA)
    op.execute(
        f"UPDATE {SCHEMA}.prediction SET review_reason = CASE WHEN unfamiliar THEN 'unlike the labelled texts' ELSE 'low confidence' END"
        " WHERE needs_review"
    )
    op.execute(f"DELETE FROM {SCHEMA}.staged_prediction")
    op.add_column("staged_prediction", sa.Column("explanation", sa.Integer, nullable=False), schema=SCHEMA)
    op.create_table(
        "staged_explanation",
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("run_id", "batch", "explanation")),
        *explanation(),
        sa.PrimaryKeyConstraint("run_id", "batch", "explanation", name="staged_explanation_pkey"),
        schema=SCHEMA,
        comment="The distinct explanations of a staged batch, which many of its zones share.",
        prefixes=["UNLOGGED"],
    )

    # A dataset that was given no encoder or word limit follows the defaults of the model that is trained.
    op.add_column(
        "dataset", sa.Column("encoder_chosen", sa.Boolean, nullable=False, server_default=sa.false()), schema=SCHEMA
    )
    op.add_column(
        "dataset", sa.Column("words_chosen", sa.Boolean, nullable=False, server_default=sa.false()), schema=SCHEMA
    )
    op.execute(
        f"UPDATE {SCHEMA}.dataset SET encoder_chosen = encoder_id IS NOT NULL, words_chosen = encoder_id IS NOT NULL"
    )
    op.add_column(
        "model",
        sa.Column("taught_by", sa.Text, comment="A hash of the labels and the knowledge that it learned from."),
        schema=SCHEMA,
    )


def downgrade() -> None:
    op.drop_column("model", "taught_by", schema=SCHEMA)
    for column in ("encoder_chosen", "words_chosen"):
        op.drop_column("dataset", column, schema=SCHEMA)
    op.drop_table("staged_explanation", schema=SCHEMA)
    op.drop_column("staged_prediction", "explanation", schema=SCHEMA)
    for table in KEPT:
        op.execute(f"DELETE FROM {SCHEMA}.{table} WHERE predicted IS NULL")
        op.alter_column(table, "predicted", nullable=False, schema=SCHEMA)
        op.alter_column(table, "confidence", nullable=False, schema=SCHEMA)
        for column in explanation():
            op.drop_column(table, column.name, schema=SCHEMA)
    for table in (*KEPT, "staged_prediction"):
        op.alter_column(table, "uncertainty", new_column_name="lesson", schema=SCHEMA)
