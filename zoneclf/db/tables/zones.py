"""Datasets, plans and their zones."""

from geoalchemy2 import Geometry
from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Computed,
    Date,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    Uuid,
    false,
    text,
)
from sqlalchemy.dialects.postgresql import JSONB

from zoneclf.db.tables.base import identity, metadata, owner, required, revision, timestamp

# A region that is only the plan's name is left out, so that the key is the same under any name of the plan.
ENTRY_KEY = (
    "md5(coalesce(nullif(region, plan), '') || chr(31) || coalesce(symbol, '') || chr(31) || coalesce(name, '')"
    " || chr(31) || coalesce(map_text || ' ' || supplied_text, map_text, supplied_text, ''))::uuid"
)

Table(
    "dataset",
    metadata,
    Column("name", Text, primary_key=True),
    Column("scheme", JSONB, comment="The class scheme that the user chose. NULL: it follows from the labels."),
    Column("encoder_id", Integer, ForeignKey("encoder.id")),
    required("words", Integer, server_default="200"),
    # An encoder or word limit that the user has not chosen follows the defaults of the model that is trained.
    required("encoder_chosen", Boolean, server_default=false()),
    required("words_chosen", Boolean, server_default=false()),
    required("tolerance_m", Double, server_default="0.5"),
    required("gap_m", Double, server_default="0", comment="Polygons this far apart across unzoned ground are linked."),
    timestamp("created_at"),
    CheckConstraint("words > 0 AND tolerance_m >= 0 AND gap_m >= 0", name="dataset_settings_in_range"),
    comment="A named set of plans with one class scheme, and its settings.",
)

Table(
    "plan",
    metadata,
    identity(),
    owner("dataset", "dataset.name", Text),
    required("name", Text),
    Column("source_id", Text, comment="The plan's id inside its file."),
    Column("source_path", Text),
    Column("source_layer", Text),
    Column("source_crs", Text),
    Column("source_fingerprint", Text, comment="Of the files and options of the last ingest, to skip a repeat."),
    Column("source_digest", Text, comment="Of the file's content alone, to know it after a move and to see an edit."),
    Column("reading", JSONB, comment="How the source was read: fields, layer, filter, encoding, coordinate system."),
    Column(
        "overlay_choices", JSONB, comment="The symbols and names that options have set (true) or unset as overlays."
    ),
    required(
        "mostly_overlays",
        Boolean,
        server_default=false(),
        comment="Its wordings may name overlays, which they are if other plans lie beneath.",
    ),
    Column("valid_from", Date),
    Column("valid_to", Date),
    required("zone_count", Integer, server_default="0", comment="At the last ingest."),
    timestamp("ingested_at"),
    revision("revision"),  # any change to a zone but its labels
    Column("label_revision", BigInteger, comment="The last change to a labelled zone. NULL: it never had one."),
    UniqueConstraint("dataset", "name"),
    UniqueConstraint("id", "dataset", "name"),
    Index(None, "source_id"),
    Index(None, "source_path"),
    CheckConstraint("valid_from <= valid_to", name="plan_validity_in_order"),
    comment="A set of zones that is ingested and replaced as a whole.",
)

Table(
    "zone",
    metadata,
    identity("fid", BigInteger),
    required("plan_id", Integer),
    # The names are repeated here so that a map window reads two tables and not four.
    required("dataset", Text),
    required("plan", Text),
    required("region", Text),
    Column("zone_id", Text),
    Column("symbol", Text),
    Column("name", Text, comment="The zone's name, where the map has one apart from its text."),
    Column("map_text", Text),
    Column("supplied_text", Text),
    Column("map_label", Text),
    Column("supplied_label", Text),
    Column("reviewed_label", Text, comment="From the zone's own review, else from its legend entry's."),
    Column(
        "known_label",
        Text,
        Computed("coalesce(reviewed_label, supplied_label, map_label)", persisted=True),
        comment="The label that wins, in the views and in training.",
    ),
    required("cannot_tell", Boolean, server_default=false(), comment="A reviewer looked, and could not name a class."),
    required(
        "review_outdated", Boolean, server_default=false(), comment="It was reviewed only under an earlier wording."
    ),
    Column("map_overlay", Boolean, comment="What the map's standard or overlay field says."),
    Column("found_overlay", Boolean, comment="What an option says, else the wording or the geometry."),
    Column("found_overlay_by", Text),
    Column("reviewed_overlay", Boolean),
    Column("first_key", Uuid, comment="What lasting_key gave before the zone first changed."),
    required(
        "overlay",
        Boolean,
        Computed("coalesce(reviewed_overlay, found_overlay, map_overlay, false)", persisted=True),
        comment="It adds rules on top of base zones, and takes no ground from them.",
    ),
    required(
        "entry_key",
        Uuid,
        Computed(ENTRY_KEY, persisted=True),
        comment="The zones of a plan that share this key are one legend entry.",
    ),
    Column("mapped_class", Text, comment="The label's class, where the scheme has another name for it."),
    Column("attributes", JSONB, comment="The source's other fields."),
    required("area_m2", Double),
    required("perimeter_m", Double, comment="For a line, its length."),
    revision("revision"),  # its last change that a prediction depends on
    revision("geometry_revision"),
    Column(
        "text_hash",
        Uuid,
        Computed("md5(coalesce(map_text || ' ' || supplied_text, map_text, supplied_text))::uuid", persisted=True),
    ),
    required(
        "key",
        BigInteger,
        Computed(
            "hashtextextended(coalesce(zone_id, '') || md5(ST_AsBinary(coalesce(geom, line_geom, point_geom))), 0)",
            persisted=True,
        ),
        comment="Seeds all sampling for the zone, and is the same in every database.",
    ),
    Column("geom", Geometry("MULTIPOLYGON", 4326, spatial_index=False)),
    Column("line_geom", Geometry("MULTILINESTRING", 4326, spatial_index=False)),
    Column("point_geom", Geometry("MULTIPOINT", 4326, spatial_index=False)),
    ForeignKeyConstraint(["plan_id", "dataset", "plan"], ["plan.id", "plan.dataset", "plan.name"], ondelete="CASCADE"),
    CheckConstraint("num_nonnulls(geom, line_geom, point_geom) = 1", name="zone_has_one_geometry"),
    Index(None, "plan_id"),
    Index(None, "geom", postgresql_using="gist"),
    Index(None, "line_geom", postgresql_using="gist", postgresql_where=text("line_geom IS NOT NULL")),
    Index(None, "point_geom", postgresql_using="gist", postgresql_where=text("point_geom IS NOT NULL")),
    Index(None, "dataset", "text_hash", "fid"),
    Index(
        "zone_labelled_text_idx",
        "dataset",
        "text_hash",
        "fid",
        postgresql_where=text("known_label IS NOT NULL"),
    ),
    comment="One feature of a plan. Its text is the map's, then the supplied provisions.",
)

Table(
    "rejected_feature",
    metadata,
    owner("plan_id", "plan.id", index=True),
    required("layer", Text),
    required("feature_number", Integer, comment="Its place among the features read from the layer, from 1."),
    Column("zone_id", Text),
    Column("symbol", Text),
    required("reason", Text),
    comment="The features of a plan's file that could not become zones.",
)

Table(
    "skipped_file",
    metadata,
    owner("dataset", "dataset.name", Text, primary_key=True),
    Column("path", Text, primary_key=True),
    required("fingerprint", Text),
    comment="Files in an ingested folder that hold no zones, so that they are not opened again until they change.",
)

Table(
    "label_spelling",
    metadata,
    owner("dataset", "dataset.name", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    required("name", Text),
    comment="The one spelling that a dataset uses for labels that differ only in case or spacing.",
)

Table(
    "class",
    metadata,
    owner("dataset", "dataset.name", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    required("position", Integer),
    Column("colour", Text),
    Column("hilucs", Text),
    comment="The classes of the scheme that a dataset was last trained or predicted in.",
)

Table(
    "progress",
    metadata,
    owner("plan_id", "plan.id", primary_key=True),
    Column("stage", Text, primary_key=True),
    Column("settings", Text, primary_key=True),
    required("revision", BigInteger),
    Column("label_revision", BigInteger),
    Column("label_counts", JSONB, comment="The plan's labels at that label revision, with the zones of each."),
    comment="The revision of a plan that a stage has worked through, with the given settings.",
)
