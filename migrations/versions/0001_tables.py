"""Create the tables."""

import sqlalchemy as sa
from alembic import op
from geoalchemy2 import Geometry
from pgvector.sqlalchemy import Vector
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None

SCHEMA = "zoneclf_store"
REVISIONS = sa.Sequence("revision", schema=SCHEMA)
NEXT_REVISION = sa.text("nextval('zoneclf_store.revision')")


def upgrade() -> None:
    op.execute(sa.schema.CreateSequence(REVISIONS))
    op.create_table(
        "edge",
        sa.Column("zone_fid", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("graph_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("neighbour_fid", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("shared_length_m", sa.Double(), nullable=False),
        sa.Column("weight", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("zone_fid", "graph_id", "neighbour_fid", name="edge_pkey"),
        schema=SCHEMA,
        comment="A row for each direction between neighbours. The weight is shared length over the zone's perimeter.",
    )
    op.create_table(
        "edge_line",
        sa.Column("fid", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("graph_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("zone_fid", sa.BigInteger(), nullable=False),
        sa.Column("neighbour_fid", sa.BigInteger(), nullable=False),
        sa.Column("shared_length_m", sa.Double(), nullable=False),
        sa.Column("link", Geometry("LINESTRING", 4326, spatial_index=False), nullable=False),
        sa.Column("boundary", Geometry("MULTILINESTRING", 4326, spatial_index=False)),
        sa.PrimaryKeyConstraint("fid", "graph_id", name="edge_line_pkey"),
        schema=SCHEMA,
        comment="What maps show of a pair of neighbours. It is stored because only a stored geometry can be indexed.",
    )
    op.create_index("edge_line_boundary_idx", "edge_line", ["boundary"], schema=SCHEMA, postgresql_using="gist")
    op.create_index("edge_line_link_idx", "edge_line", ["link"], schema=SCHEMA, postgresql_using="gist")
    op.create_table(
        "encoder",
        sa.Column("id", sa.Integer(), sa.Identity(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("revision", sa.Text(), nullable=False),
        sa.Column("long_text", sa.Text(), nullable=False),
        sa.Column("dimension", sa.Integer(), nullable=False),
        sa.CheckConstraint("long_text IN ('windows', 'truncate')", name="encoder_long_text_known"),
        sa.PrimaryKeyConstraint("id", name="encoder_pkey"),
        sa.UniqueConstraint("name", "revision", "long_text", name="encoder_name_revision_long_text_key"),
        schema=SCHEMA,
        comment="A text encoder at one revision, and what it does with a text past its token limit.",
    )
    op.create_table(
        "fold_prediction",
        sa.Column("fold_id", sa.Integer(), nullable=False),
        sa.Column("fid", sa.BigInteger(), nullable=False),
        sa.Column("label", sa.SmallInteger(), nullable=False, comment="A position in the fold's classes."),
        sa.Column("predicted", sa.SmallInteger(), nullable=False),
        sa.Column("confidence", sa.REAL(), nullable=False),
        sa.Column("needs_review", sa.Boolean(), nullable=False),
        sa.Column("unseen_text", sa.Boolean(), nullable=False),
        schema=SCHEMA,
        comment="The prediction for a labelled zone by a model that was fitted without its fold.",
    )
    op.create_index("fold_prediction_fold_id_idx", "fold_prediction", ["fold_id"], schema=SCHEMA)
    op.create_table(
        "installation",
        sa.Column("only_row", sa.Boolean(), server_default=sa.text("true"), nullable=False),
        sa.Column("release", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.CheckConstraint("only_row", name="installation_has_one_row"),
        sa.PrimaryKeyConstraint("only_row", name="installation_pkey"),
        schema=SCHEMA,
        comment="The release whose functions and views are installed, and their hash.",
    )
    op.create_table(
        "run",
        sa.Column("id", sa.Integer(), sa.Identity(), nullable=False),
        sa.Column("dataset", sa.Text(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("settings", postgresql.JSONB(), nullable=False),
        sa.Column("counts", postgresql.JSONB()),
        sa.Column("error", sa.Text()),
        sa.Column("started_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("id", name="run_pkey"),
        schema=SCHEMA,
        comment="One call of a stage. While it runs, its process holds an advisory lock on the id.",
    )
    op.create_index("run_dataset_id_idx", "run", ["dataset", "id"], schema=SCHEMA)
    op.create_table(
        "shape",
        sa.Column("fid", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("compactness", sa.REAL(), nullable=False),
        sa.Column("elongation", sa.REAL(), nullable=False),
        sa.PrimaryKeyConstraint("fid", name="shape_pkey"),
        schema=SCHEMA,
        comment="Measures of a zone's outline. Triggers remove the row when the zone changes its geometry or is deleted.",
    )
    op.create_table(
        "staged_prediction",
        sa.Column("fid", sa.BigInteger(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("batch", sa.Integer(), nullable=False),
        sa.Column("predicted", sa.SmallInteger(), nullable=False, comment="A position in the model's classes."),
        sa.Column("runner_up", sa.SmallInteger(), nullable=False),
        sa.Column("confidence", sa.REAL(), nullable=False),
        sa.Column("lesson", sa.REAL(), nullable=False, comment="How much a label for this zone would teach."),
        sa.Column("needs_review", sa.Boolean(), nullable=False),
        sa.Column("unfamiliar", sa.Boolean(), nullable=False),
        sa.Column(
            "probabilities", postgresql.ARRAY(sa.REAL()), nullable=False, comment="In the order of the model's classes."
        ),
        schema=SCHEMA,
        comment="The batches of a run that is under way. They become current together, so no reader sees two runs mixed.",
        prefixes=["UNLOGGED"],
    )
    op.create_index("staged_prediction_run_id_batch_idx", "staged_prediction", ["run_id", "batch"], schema=SCHEMA)
    op.create_table(
        "text_cut",
        sa.Column("text_hash", sa.Uuid(), nullable=False),
        sa.Column("words", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("cut_hash", sa.Uuid(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("text_hash", "words", name="text_cut_pkey"),
        schema=SCHEMA,
        comment="The first words of a zone's text: what gets embedded.",
    )
    op.create_index("text_cut_cut_hash_idx", "text_cut", ["cut_hash"], schema=SCHEMA)
    op.create_table(
        "dataset",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column(
            "scheme",
            postgresql.JSONB(),
            comment="The class scheme that the user chose. NULL: it follows from the labels.",
        ),
        sa.Column("encoder_id", sa.Integer()),
        sa.Column("words", sa.Integer(), server_default="200", nullable=False),
        sa.Column("tolerance_m", sa.Double(), server_default="0.5", nullable=False),
        sa.Column(
            "gap_m",
            sa.Double(),
            server_default="0",
            nullable=False,
            comment="Polygons this far apart across unzoned ground are linked.",
        ),
        sa.Column("created_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.CheckConstraint("words > 0 AND tolerance_m >= 0 AND gap_m >= 0", name="dataset_settings_in_range"),
        sa.ForeignKeyConstraint(["encoder_id"], ["zoneclf_store.encoder.id"], name="dataset_encoder_id_fkey"),
        sa.PrimaryKeyConstraint("name", name="dataset_pkey"),
        schema=SCHEMA,
        comment="A named set of plans with one class scheme, and its settings.",
    )
    op.create_table(
        "embedding",
        sa.Column("encoder_id", sa.Integer(), nullable=False),
        sa.Column("cut_hash", sa.Uuid(), nullable=False),
        sa.Column("vector", Vector(), nullable=False),
        sa.ForeignKeyConstraint(
            ["encoder_id"], ["zoneclf_store.encoder.id"], name="embedding_encoder_id_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("encoder_id", "cut_hash", name="embedding_pkey"),
        schema=SCHEMA,
        comment="The unit vector of a text after the word cut. Each encoder has a partial HNSW index of its own.",
        postgresql_with={"toast_tuple_target": 8160},
    )
    op.create_table(
        "model",
        sa.Column("id", sa.Integer(), sa.Identity(), nullable=False),
        sa.Column("dataset", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column(
            "options",
            postgresql.JSONB(),
            nullable=False,
            comment="As they were given, so that a retraining can repeat them.",
        ),
        sa.Column("settings", postgresql.JSONB(), nullable=False),
        sa.Column("seed", sa.Integer(), nullable=False),
        sa.Column("hops", sa.Integer(), nullable=False, comment="How many edges away a prediction reads."),
        sa.Column(
            "reads_labels", sa.Boolean(), nullable=False, comment="Whether a prediction reads other zones' labels."
        ),
        sa.Column("scheme", postgresql.JSONB(), nullable=False),
        sa.Column("classes", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("encoder_id", sa.Integer(), nullable=False),
        sa.Column("words", sa.Integer(), nullable=False),
        sa.Column("tolerance_m", sa.Double(), nullable=False),
        sa.Column("gap_m", sa.Double(), nullable=False),
        sa.Column("review_level", sa.Double(), nullable=False),
        sa.Column("calibrated", sa.Boolean(), nullable=False),
        sa.Column("labelled_zones", sa.Integer(), nullable=False),
        sa.Column("held_out_f1_macro", sa.Double()),
        sa.Column(
            "held_out_fids",
            postgresql.ARRAY(sa.BigInteger()),
            nullable=False,
            comment="Training zones, predicted without their own region.",
        ),
        sa.Column(
            "held_out_labels",
            postgresql.ARRAY(sa.SmallInteger()),
            nullable=False,
            comment="Their labels, as positions in classes.",
        ),
        sa.Column("held_out_predicted", postgresql.ARRAY(sa.SmallInteger()), nullable=False),
        sa.Column("curves", postgresql.JSONB(), nullable=False),
        sa.Column("versions", postgresql.JSONB(), nullable=False),
        sa.Column(
            "fingerprint", sa.Text(), nullable=False, comment="Of the training data and settings, to skip a repeat."
        ),
        sa.Column("trained_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column(
            "requested_at", sa.DateTime(timezone=True), comment="When the last finished training that gave it began."
        ),
        sa.Column(
            "state",
            sa.LargeBinary(),
            nullable=False,
            comment="A NumPy .npz archive of plain arrays: loading it runs no code.",
        ),
        sa.ForeignKeyConstraint(["encoder_id"], ["zoneclf_store.encoder.id"], name="model_encoder_id_fkey"),
        sa.PrimaryKeyConstraint("id", name="model_pkey"),
        schema=SCHEMA,
        comment="A trained model with all that is needed to use it.",
    )
    op.create_index("model_dataset_idx", "model", ["dataset"], schema=SCHEMA)
    op.create_table(
        "paired_test",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("metric", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("words", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("other_model", sa.Text(), nullable=False),
        sa.Column("other_words", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("difference", sa.Double(), nullable=False),
        sa.Column("p_plain", sa.Double(), nullable=False),
        sa.Column("p_plain_bh", sa.Double(), nullable=False),
        sa.Column("p_corrected", sa.Double(), nullable=False),
        sa.Column("p_corrected_bh", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["zoneclf_store.run.id"], name="paired_test_run_id_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint(
            "run_id", "metric", "model", "words", "other_model", "other_words", name="paired_test_pkey"
        ),
        schema=SCHEMA,
        comment="Paired t-tests over the folds of an evaluation, plain and with Nadeau and Bengio's correction.",
    )
    op.create_table(
        "class",
        sa.Column("dataset", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("colour", sa.Text()),
        sa.Column("hilucs", sa.Text()),
        sa.ForeignKeyConstraint(
            ["dataset"], ["zoneclf_store.dataset.name"], name="class_dataset_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("dataset", "name", name="class_pkey"),
        schema=SCHEMA,
        comment="The classes of the scheme that a dataset was last trained or predicted in.",
    )
    op.create_table(
        "fold",
        sa.Column("id", sa.Integer(), sa.Identity(), nullable=False),
        sa.Column("dataset", sa.Text(), nullable=False),
        sa.Column(
            "fingerprint",
            sa.Text(),
            nullable=False,
            comment="Of the data and all settings: a fold is fitted only once.",
        ),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("words", sa.Integer(), nullable=False),
        sa.Column("settings", postgresql.JSONB(), nullable=False),
        sa.Column("repeat", sa.Integer(), nullable=False),
        sa.Column("fold", sa.Integer(), nullable=False),
        sa.Column("regions", postgresql.ARRAY(sa.Text()), nullable=False, comment="The regions of its test zones."),
        sa.Column(
            "within_region", sa.Boolean(), nullable=False, comment="There was one region, so folds hold distinct texts."
        ),
        sa.Column(
            "saw_labels",
            sa.Boolean(),
            nullable=False,
            comment="The model read the true labels of the test zones' neighbours.",
        ),
        sa.Column("classes", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("fit_s", sa.Double(), nullable=False),
        sa.Column("curves", postgresql.JSONB(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset"], ["zoneclf_store.dataset.name"], name="fold_dataset_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="fold_pkey"),
        sa.UniqueConstraint("fingerprint", name="fold_fingerprint_key"),
        schema=SCHEMA,
        comment="One model's result on one fold.",
    )
    op.create_table(
        "graph",
        sa.Column("id", sa.Integer(), sa.Identity(), nullable=False),
        sa.Column("dataset", sa.Text(), nullable=False),
        sa.Column("tolerance_m", sa.Double(), nullable=False),
        sa.Column("gap_m", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset"], ["zoneclf_store.dataset.name"], name="graph_dataset_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="graph_pkey"),
        sa.UniqueConstraint("dataset", "tolerance_m", "gap_m", name="graph_dataset_tolerance_m_gap_m_key"),
        schema=SCHEMA,
        comment="A dataset's graph under one rule. A model may need another rule than the dataset's own.",
    )
    op.create_table(
        "label_spelling",
        sa.Column("dataset", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset"], ["zoneclf_store.dataset.name"], name="label_spelling_dataset_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("dataset", "key", name="label_spelling_pkey"),
        schema=SCHEMA,
        comment="The one spelling that a dataset uses for labels that differ only in case or spacing.",
    )
    op.create_table(
        "plan",
        sa.Column("id", sa.Integer(), sa.Identity(), nullable=False),
        sa.Column("dataset", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("source_id", sa.Text(), comment="The plan's id inside its file."),
        sa.Column("source_path", sa.Text()),
        sa.Column("source_layer", sa.Text()),
        sa.Column("source_crs", sa.Text()),
        sa.Column(
            "source_fingerprint", sa.Text(), comment="Of the files and options of the last ingest, to skip a repeat."
        ),
        sa.Column("valid_from", sa.Date()),
        sa.Column("valid_to", sa.Date()),
        sa.Column("zone_count", sa.Integer(), server_default="0", nullable=False, comment="At the last ingest."),
        sa.Column("ingested_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("revision", sa.BigInteger(), server_default=NEXT_REVISION, nullable=False),
        sa.Column(
            "label_revision", sa.BigInteger(), comment="The last change to a labelled zone. NULL: it never had one."
        ),
        sa.CheckConstraint("valid_from <= valid_to", name="plan_validity_in_order"),
        sa.ForeignKeyConstraint(
            ["dataset"], ["zoneclf_store.dataset.name"], name="plan_dataset_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="plan_pkey"),
        sa.UniqueConstraint("dataset", "name", name="plan_dataset_name_key"),
        sa.UniqueConstraint("id", "dataset", "name", name="plan_id_dataset_name_key"),
        schema=SCHEMA,
        comment="A set of zones that is ingested and replaced as a whole.",
    )
    op.create_index("plan_source_id_idx", "plan", ["source_id"], schema=SCHEMA)
    op.create_index("plan_source_path_idx", "plan", ["source_path"], schema=SCHEMA)
    op.create_table(
        "promotion",
        sa.Column("id", sa.Integer(), sa.Identity(), nullable=False),
        sa.Column("dataset", sa.Text(), nullable=False),
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("promoted_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset"], ["zoneclf_store.dataset.name"], name="promotion_dataset_fkey", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["model_id"], ["zoneclf_store.model.id"], name="promotion_model_id_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="promotion_pkey"),
        schema=SCHEMA,
        comment="A dataset's latest row names the model that predicts it. A rollback removes that row.",
    )
    op.create_index("promotion_dataset_idx", "promotion", ["dataset"], schema=SCHEMA)
    op.create_table(
        "skipped_file",
        sa.Column("dataset", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset"], ["zoneclf_store.dataset.name"], name="skipped_file_dataset_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("dataset", "path", name="skipped_file_pkey"),
        schema=SCHEMA,
        comment="Files in an ingested folder that hold no zones, so that they are not opened again until they change.",
    )
    op.create_table(
        "confusion",
        sa.Column("fold_id", sa.Integer(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("predicted", sa.Text(), nullable=False),
        sa.Column("zones", sa.BigInteger(), nullable=False),
        sa.Column(
            "unseen_zones", sa.BigInteger(), nullable=False, comment="Those whose text no labelled training zone had."
        ),
        sa.Column("passed_zones", sa.BigInteger(), nullable=False, comment="Those that did not need review."),
        sa.ForeignKeyConstraint(
            ["fold_id"], ["zoneclf_store.fold.id"], name="confusion_fold_id_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("fold_id", "label", "predicted", name="confusion_pkey"),
        schema=SCHEMA,
        comment="A fold's confusion matrix, from which every score follows.",
    )
    op.create_table(
        "evaluation",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("fold_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["fold_id"], ["zoneclf_store.fold.id"], name="evaluation_fold_id_fkey", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["zoneclf_store.run.id"], name="evaluation_run_id_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "fold_id", name="evaluation_pkey"),
        schema=SCHEMA,
        comment="The folds of a finished evaluation.",
    )
    op.create_index("evaluation_fold_id_idx", "evaluation", ["fold_id"], schema=SCHEMA)
    op.create_table(
        "progress",
        sa.Column("plan_id", sa.Integer(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("settings", sa.Text(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("label_revision", sa.BigInteger()),
        sa.Column(
            "label_counts",
            postgresql.JSONB(),
            comment="The plan's labels at that label revision, with the zones of each.",
        ),
        sa.ForeignKeyConstraint(
            ["plan_id"], ["zoneclf_store.plan.id"], name="progress_plan_id_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("plan_id", "stage", "settings", name="progress_pkey"),
        schema=SCHEMA,
        comment="The revision of a plan that a stage has worked through, with the given settings.",
    )
    op.create_table(
        "rejected_feature",
        sa.Column("plan_id", sa.Integer(), nullable=False),
        sa.Column("layer", sa.Text(), nullable=False),
        sa.Column(
            "feature_number",
            sa.Integer(),
            nullable=False,
            comment="Its place among the features read from the layer, from 1.",
        ),
        sa.Column("zone_id", sa.Text()),
        sa.Column("symbol", sa.Text()),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["plan_id"], ["zoneclf_store.plan.id"], name="rejected_feature_plan_id_fkey", ondelete="CASCADE"
        ),
        schema=SCHEMA,
        comment="The features of a plan's file that could not become zones.",
    )
    op.create_index("rejected_feature_plan_id_idx", "rejected_feature", ["plan_id"], schema=SCHEMA)
    op.create_table(
        "supplied_file",
        sa.Column("id", sa.Integer(), sa.Identity(), nullable=False),
        sa.Column("plan_id", sa.Integer(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("named_region", sa.Text(), nullable=False, comment="The region of REGION=FILE, else empty."),
        sa.Column(
            "first_region",
            sa.Text(),
            comment="The plan's only region when the file came: later regions are not its own.",
        ),
        sa.Column(
            "whole_plan",
            sa.Boolean(),
            nullable=False,
            comment="It was given as PLAN=FILE, and so holds for all regions.",
        ),
        sa.Column(
            "position",
            sa.Integer(),
            nullable=False,
            comment="Of two files that speak of one zone, the later one holds.",
        ),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column(
            "lines",
            postgresql.JSONB(),
            comment="A document's text: for each line its words, its page and its prominence.",
        ),
        sa.CheckConstraint("kind IN ('provisions', 'labels')", name="supplied_file_kind_known"),
        sa.ForeignKeyConstraint(
            ["plan_id"], ["zoneclf_store.plan.id"], name="supplied_file_plan_id_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="supplied_file_pkey"),
        sa.UniqueConstraint(
            "plan_id", "path", "kind", "named_region", name="supplied_file_plan_id_path_kind_named_region_key"
        ),
        schema=SCHEMA,
        comment="A document or table that was supplied for a plan. Supplying the same path again replaces it.",
    )
    op.create_table(
        "vacated",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("graph_id", sa.Integer(), nullable=False),
        sa.Column("dimension", sa.Integer(), nullable=False),
        sa.Column("extent", Geometry("GEOMETRY", 4326, spatial_index=False), nullable=False),
        sa.ForeignKeyConstraint(
            ["graph_id"], ["zoneclf_store.graph.id"], name="vacated_graph_id_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="vacated_pkey"),
        schema=SCHEMA,
        comment="Where a zone lay before it was redrawn or deleted, until the graph around there has been redone.",
    )
    op.create_index("vacated_graph_id_idx", "vacated", ["graph_id"], schema=SCHEMA)
    op.create_table(
        "zone",
        sa.Column("fid", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("plan_id", sa.Integer(), nullable=False),
        sa.Column("dataset", sa.Text(), nullable=False),
        sa.Column("plan", sa.Text(), nullable=False),
        sa.Column("region", sa.Text(), nullable=False),
        sa.Column("zone_id", sa.Text()),
        sa.Column("symbol", sa.Text()),
        sa.Column("name", sa.Text(), comment="The zone's name, where the map has one apart from its text."),
        sa.Column("map_text", sa.Text()),
        sa.Column("supplied_text", sa.Text()),
        sa.Column("map_label", sa.Text()),
        sa.Column("supplied_label", sa.Text()),
        sa.Column("reviewed_label", sa.Text()),
        sa.Column(
            "review_outdated",
            sa.Boolean(),
            server_default=sa.text("false"),
            nullable=False,
            comment="The text or symbol changed since the review.",
        ),
        sa.Column("mapped_class", sa.Text(), comment="The label's class, where the scheme has another name for it."),
        sa.Column("attributes", postgresql.JSONB(), comment="The source's other fields."),
        sa.Column("area_m2", sa.Double(), nullable=False),
        sa.Column("perimeter_m", sa.Double(), nullable=False, comment="For a line, its length."),
        sa.Column("revision", sa.BigInteger(), server_default=NEXT_REVISION, nullable=False),
        sa.Column("geometry_revision", sa.BigInteger(), server_default=NEXT_REVISION, nullable=False),
        sa.Column(
            "text_hash",
            sa.Uuid(),
            sa.Computed(
                "md5(coalesce(map_text || ' ' || supplied_text, map_text, supplied_text))::uuid", persisted=True
            ),
        ),
        sa.Column(
            "key",
            sa.BigInteger(),
            sa.Computed(
                "hashtextextended(coalesce(zone_id, '') || md5(ST_AsBinary(coalesce(geom, line_geom, point_geom))), 0)",
                persisted=True,
            ),
            nullable=False,
            comment="Seeds all sampling for the zone, and is the same in every database.",
        ),
        sa.Column("geom", Geometry("MULTIPOLYGON", 4326, spatial_index=False)),
        sa.Column("line_geom", Geometry("MULTILINESTRING", 4326, spatial_index=False)),
        sa.Column("point_geom", Geometry("MULTIPOINT", 4326, spatial_index=False)),
        sa.CheckConstraint("num_nonnulls(geom, line_geom, point_geom) = 1", name="zone_has_one_geometry"),
        sa.ForeignKeyConstraint(
            ["plan_id", "dataset", "plan"],
            ["zoneclf_store.plan.id", "zoneclf_store.plan.dataset", "zoneclf_store.plan.name"],
            name="zone_plan_id_dataset_plan_fkey",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("fid", name="zone_pkey"),
        schema=SCHEMA,
        comment="One feature of a plan. Its text is the map's, then the supplied provisions.",
    )
    op.create_index("zone_dataset_text_hash_fid_idx", "zone", ["dataset", "text_hash", "fid"], schema=SCHEMA)
    op.create_index("zone_geom_idx", "zone", ["geom"], schema=SCHEMA, postgresql_using="gist")
    op.create_index(
        "zone_labelled_text_idx",
        "zone",
        ["dataset", "text_hash", "fid"],
        schema=SCHEMA,
        postgresql_where=sa.text("coalesce(reviewed_label, supplied_label, map_label) IS NOT NULL"),
    )
    op.create_index(
        "zone_line_geom_idx",
        "zone",
        ["line_geom"],
        schema=SCHEMA,
        postgresql_using="gist",
        postgresql_where=sa.text("line_geom IS NOT NULL"),
    )
    op.create_index("zone_plan_id_idx", "zone", ["plan_id"], schema=SCHEMA)
    op.create_index(
        "zone_point_geom_idx",
        "zone",
        ["point_geom"],
        schema=SCHEMA,
        postgresql_using="gist",
        postgresql_where=sa.text("point_geom IS NOT NULL"),
    )
    op.create_table(
        "passage",
        sa.Column("fid", sa.BigInteger(), nullable=False),
        sa.Column("document", sa.Text(), nullable=False),
        sa.Column("page", sa.Integer()),
        sa.Column("section", sa.Text()),
        sa.Column("matched_by", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["fid"], ["zoneclf_store.zone.fid"], name="passage_fid_fkey", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("fid", name="passage_pkey"),
        schema=SCHEMA,
        comment="Where a zone's supplied text comes from.",
    )
    op.create_table(
        "past_prediction",
        sa.Column("fid", sa.BigInteger(), nullable=False),
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("replaced_by_run_id", sa.Integer(), nullable=False),
        sa.Column(
            "zone_revision",
            sa.BigInteger(),
            nullable=False,
            comment="The prediction is current while the zone is at this revision.",
        ),
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("predicted", sa.Text(), nullable=False),
        sa.Column("runner_up", sa.Text()),
        sa.Column("calibrated", sa.Boolean(), nullable=False),
        sa.Column("confidence", sa.REAL(), nullable=False),
        sa.Column("lesson", sa.REAL(), nullable=False, comment="How much a label for this zone would teach."),
        sa.Column("needs_review", sa.Boolean(), nullable=False),
        sa.Column("unfamiliar", sa.Boolean(), nullable=False),
        sa.Column(
            "probabilities", postgresql.ARRAY(sa.REAL()), nullable=False, comment="In the order of the model's classes."
        ),
        sa.ForeignKeyConstraint(
            ["fid"], ["zoneclf_store.zone.fid"], name="past_prediction_fid_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("fid", "run_id", name="past_prediction_pkey"),
        schema=SCHEMA,
        comment="Predictions that a later run has replaced.",
    )
    op.create_table(
        "prediction",
        sa.Column("fid", sa.BigInteger(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column(
            "zone_revision",
            sa.BigInteger(),
            nullable=False,
            comment="The prediction is current while the zone is at this revision.",
        ),
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("predicted", sa.Text(), nullable=False),
        sa.Column("runner_up", sa.Text()),
        sa.Column("calibrated", sa.Boolean(), nullable=False),
        sa.Column("confidence", sa.REAL(), nullable=False),
        sa.Column("lesson", sa.REAL(), nullable=False, comment="How much a label for this zone would teach."),
        sa.Column("needs_review", sa.Boolean(), nullable=False),
        sa.Column("unfamiliar", sa.Boolean(), nullable=False),
        sa.Column(
            "probabilities", postgresql.ARRAY(sa.REAL()), nullable=False, comment="In the order of the model's classes."
        ),
        sa.Column(
            "outdated",
            sa.Boolean(),
            server_default=sa.text("false"),
            nullable=False,
            comment="The zone has gained or lost an edge since.",
        ),
        sa.ForeignKeyConstraint(["fid"], ["zoneclf_store.zone.fid"], name="prediction_fid_fkey", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("fid", name="prediction_pkey"),
        schema=SCHEMA,
        comment="The latest prediction of each zone.",
    )
    op.create_index("prediction_fid_idx", "prediction", ["fid"], schema=SCHEMA, postgresql_where=sa.text("outdated"))
    op.create_table(
        "review",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("dataset", sa.Text(), nullable=False),
        sa.Column("fid", sa.BigInteger()),
        sa.Column("plan", sa.Text(), nullable=False),
        sa.Column("zone_id", sa.Text()),
        sa.Column("symbol", sa.Text()),
        sa.Column("text_hash", sa.Uuid()),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column(
            "whole_group",
            sa.Boolean(),
            nullable=False,
            comment="It was given for all zones of the plan with this text.",
        ),
        sa.Column("reviewed_by", sa.Text(), nullable=False),
        sa.Column("database_role", sa.Text(), nullable=False, comment="The server's own word for who it was."),
        sa.Column("reviewed_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset"], ["zoneclf_store.dataset.name"], name="review_dataset_fkey", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["fid"], ["zoneclf_store.zone.fid"], name="review_fid_fkey", ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id", name="review_pkey"),
        sa.UniqueConstraint("fid", name="review_fid_key"),
        schema=SCHEMA,
        comment="A person's label for a zone as it then read. It outlives the zone, and returns to it by its zone_id.",
    )
    op.create_index(
        "review_dataset_plan_idx", "review", ["dataset", "plan"], schema=SCHEMA, postgresql_where=sa.text("fid IS NULL")
    )
    op.create_table(
        "supplied_row",
        sa.Column("file_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("plan", sa.Text()),
        sa.Column("region", sa.Text()),
        sa.Column("zone_id", sa.Text()),
        sa.Column("symbol", sa.Text()),
        sa.Column("text", sa.Text()),
        sa.Column("label", sa.Text()),
        sa.CheckConstraint("num_nonnulls(zone_id, symbol) > 0", name="supplied_row_has_key"),
        sa.ForeignKeyConstraint(
            ["file_id"], ["zoneclf_store.supplied_file.id"], name="supplied_row_file_id_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("file_id", "number", name="supplied_row_pkey"),
        schema=SCHEMA,
        comment="A row of a supplied table.",
    )
    op.create_index("supplied_row_number_idx", "supplied_row", ["number"], schema=SCHEMA)


def downgrade() -> None:
    for table in (
        "supplied_row",
        "review",
        "prediction",
        "past_prediction",
        "passage",
        "zone",
        "vacated",
        "supplied_file",
        "rejected_feature",
        "progress",
        "evaluation",
        "confusion",
        "skipped_file",
        "promotion",
        "plan",
        "label_spelling",
        "graph",
        "fold",
        "class",
        "paired_test",
        "model",
        "embedding",
        "dataset",
        "text_cut",
        "staged_prediction",
        "shape",
        "run",
        "installation",
        "fold_prediction",
        "encoder",
        "edge_line",
        "edge",
    ):
        op.drop_table(table, schema=SCHEMA)
    op.execute(sa.schema.DropSequence(REVISIONS))
