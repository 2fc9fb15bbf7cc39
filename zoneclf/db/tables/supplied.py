"""What people supply apart from the map. It is kept as read, so that it reaches the zones of a later map."""

from geoalchemy2 import Geometry
from sqlalchemy import BigInteger, Boolean, CheckConstraint, Column, Double, Integer, Table, Text, UniqueConstraint
from sqlalchemy.dialects.postgresql import JSONB

from zoneclf.db.tables.base import identity, metadata, owner, required

Table(
    "supplied_file",
    metadata,
    identity(),
    owner("plan_id", "plan.id"),
    required("path", Text),
    required("kind", Text),
    required("named_region", Text, comment="The region of REGION=FILE, else empty."),
    Column("first_region", Text, comment="The plan's only region when the file came: later regions are not its own."),
    required("whole_plan", Boolean, comment="It was given as PLAN=FILE, and so holds for all regions."),
    required("position", Integer, comment="Of two files that speak of one zone, the later one holds."),
    required("digest", Text),
    Column("lines", JSONB, comment="A document's text: for each line its words, its page and its prominence."),
    Column("passages", JSONB, comment="A document's result for each district: symbol, name, and passage or null."),
    Column("file_digest", Text, comment="Of the file's bytes, to see an edit."),
    Column("encoding", Text),
    UniqueConstraint("plan_id", "path", "kind", "named_region"),
    CheckConstraint("kind IN ('provisions', 'labels')", name="supplied_file_kind_known"),
    comment="A document or table that was supplied for a plan. Supplying the same path again replaces it.",
)

Table(
    "supplied_row",
    metadata,
    owner("file_id", "supplied_file.id", primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False, index=True),
    required("place", Text),
    *(Column(name, Text) for name in ("plan", "region", "zone_id", "symbol", "text", "label")),
    CheckConstraint("num_nonnulls(zone_id, symbol) > 0", name="supplied_row_has_key"),
    comment="A row of a supplied table.",
)

Table(
    "row_anchor",
    metadata,
    owner("file_id", "supplied_file.id", index=True),
    required("number", Integer),
    required("fid", BigInteger),
    Column("symbol", Text),
    Column("map_text", Text),
    Column("ground", Geometry("GEOMETRY", 4326, spatial_index=False), comment="Set once the zone is gone or cut."),
    comment="The zone that a row with a zone id first meant, as it then read. The row stays with it when ids change.",
)

Table(
    "passage",
    metadata,
    owner("fid", "zone.fid", BigInteger, primary_key=True),
    required("document", Text),
    Column("page", Integer),
    Column("section", Text),
    required("matched_by", Text),
    required("confidence", Double),
    comment="Where a zone's supplied text comes from.",
)
