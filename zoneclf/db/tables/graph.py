"""The neighbour graph and the zones' shapes."""

from geoalchemy2 import Geometry
from sqlalchemy import BigInteger, Column, Double, Index, Integer, Table, Text, UniqueConstraint
from sqlalchemy.dialects.postgresql import REAL

from zoneclf.db.tables.base import identity, metadata, owner, required

Table(
    "graph",
    metadata,
    identity(),
    owner("dataset", "dataset.name", Text),
    required("tolerance_m", Double),
    required("gap_m", Double),
    UniqueConstraint("dataset", "tolerance_m", "gap_m"),
    comment="A dataset's graph under one rule. A model may need another rule than the dataset's own.",
)

Table(
    "edge",
    metadata,
    # Triggers remove the edges of a zone or graph that is deleted: three foreign keys would double the build time.
    Column("zone_fid", BigInteger, primary_key=True, autoincrement=False),
    Column("graph_id", Integer, primary_key=True, autoincrement=False),
    Column("neighbour_fid", BigInteger, primary_key=True, autoincrement=False),
    required("shared_length_m", Double),
    required("weight", Double),
    comment="A row for each direction between neighbours. The weight is shared length over the zone's perimeter.",
)

Table(
    "edge_line",
    metadata,
    Column("fid", BigInteger, primary_key=True, autoincrement=False),
    Column("graph_id", Integer, primary_key=True, autoincrement=False),
    required("zone_fid", BigInteger),
    required("neighbour_fid", BigInteger),
    required("shared_length_m", Double),
    required("link", Geometry("LINESTRING", 4326, spatial_index=False)),
    Column("boundary", Geometry("MULTILINESTRING", 4326, spatial_index=False)),
    Index(None, "link", postgresql_using="gist"),
    Index(None, "boundary", postgresql_using="gist"),
    comment="What maps show of a pair of neighbours. It is stored because only a stored geometry can be indexed.",
)

Table(
    "vacated",
    metadata,
    identity(kind=BigInteger),
    owner("graph_id", "graph.id", index=True),
    required("dimension", Integer),
    required("extent", Geometry("GEOMETRY", 4326, spatial_index=False)),
    comment="Where a zone lay before it was redrawn or deleted, until the graph around there has been redone.",
)

Table(
    "shape",
    metadata,
    Column("fid", BigInteger, primary_key=True, autoincrement=False),
    required("compactness", REAL),
    required("elongation", REAL),
    comment="Measures of a zone's outline. Triggers remove the row when the zone changes its geometry or is deleted.",
)
