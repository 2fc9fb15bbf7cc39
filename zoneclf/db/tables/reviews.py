"""What people decided, and the ground that updates rezoned."""

from geoalchemy2 import Geometry
from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Date,
    Double,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    Uuid,
    false,
)

from zoneclf.db.tables.base import identity, metadata, owner, required, revision, timestamp

Table(
    "review",
    metadata,
    identity(kind=BigInteger),
    owner("dataset", "dataset.name", Text),
    # Where it lies now. The function follow_reviews moves these after each ingest.
    Column("plan_id", Integer, ForeignKey("plan.id", ondelete="SET NULL")),
    Column("fid", BigInteger, ForeignKey("zone.fid", ondelete="SET NULL"), index=True),
    Column("entry_key", Uuid, comment="Set if it is about a whole legend entry, of which fid is then one zone."),
    Column("outline", Uuid, comment="A hash of the zone's geometry when the review last applied to it."),
    # What it was given for.
    required("plan", Text),
    Column("region", Text),
    Column("zone_id", Text),
    Column("symbol", Text),
    Column("name", Text),
    Column("map_text", Text),
    Column("supplied_text", Text),
    Column("text_hash", Uuid),
    Column(
        "ground",
        Geometry("GEOMETRY", 4326, spatial_index=False),
        comment="The zone's geometry, or a point on each of the entry's largest zones.",
    ),
    revision("revision"),  # only a zone that has changed since can inherit it
    # What it says. With none of the three, it exempts a zone from its entry's class.
    Column("label", Text),
    required("cannot_tell", Boolean, server_default=false()),
    Column("overlay", Boolean),
    required("whole_group", Boolean, comment="The next decision on the legend entry replaces it."),
    required("reviewed_by", Text),
    required("database_role", Text, comment="The server's own word for who it was."),
    timestamp("reviewed_at"),
    CheckConstraint("num_nonnulls(label, nullif(cannot_tell, false), overlay) <= 1", name="review_says_one_thing"),
    Index(None, "plan_id", "entry_key"),
    comment="A person's decision about a wording on a piece of ground. It applies while both hold, and outlives them.",
)

Table(
    "zone_change",
    metadata,
    identity(kind=BigInteger),
    owner("plan_id", "plan.id", index=True),
    required("region", Text),
    timestamp("changed_at"),
    Column("valid_from", Date),
    *(Column(f"{side}_{what}", Text) for side in ("old", "new") for what in ("symbol", "name", "class")),
    Column("new_fid", BigInteger, comment="The zone whose class is the new one, until it changes again or goes."),
    required("reworded", Boolean, comment="Only the text changed: it is a rezoning if the class changed too."),
    required("area_m2", Double),
    required("geom", Geometry("MULTIPOLYGON", 4326, spatial_index=False)),
    Index(None, "geom", postgresql_using="gist"),
    comment="A piece of ground that an update of its plan gave another wording.",
)
