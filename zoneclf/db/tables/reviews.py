"""Labels that people gave."""

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Index, Table, Text, Uuid, text

from zoneclf.db.tables.base import identity, metadata, owner, required, timestamp

Table(
    "review",
    metadata,
    identity(kind=BigInteger),
    owner("dataset", "dataset.name", Text),
    Column("fid", BigInteger, ForeignKey("zone.fid", ondelete="SET NULL"), unique=True),
    required("plan", Text),
    Column("zone_id", Text),
    Column("symbol", Text),
    Column("text_hash", Uuid),
    required("label", Text),
    required("whole_group", Boolean, comment="It was given for all zones of the plan with this text."),
    required("reviewed_by", Text),
    required("database_role", Text, comment="The server's own word for who it was."),
    timestamp("reviewed_at"),
    Index(None, "dataset", "plan", postgresql_where=text("fid IS NULL")),
    comment="A person's label for a zone as it then read. It outlives the zone, and returns to it by its zone_id.",
)
