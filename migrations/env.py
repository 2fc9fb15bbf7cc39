"""Alembic's entry point. `zoneclf db upgrade` hands it an open transaction."""

from alembic import context

from zoneclf.db.tables import SCHEMA, metadata


def is_declared(name: str | None, kind: str, _parents: object) -> bool:
    """Keep other schemas, and the vector index that each encoder gets on first use, out of comparisons."""
    if kind == "schema":
        return name == SCHEMA
    return not (kind == "index" and str(name).startswith("embedding_hnsw_"))


connection = context.config.attributes["connection"]
connection.dialect.default_schema_name = "zoneclf"  # so that the tables' schema is always spelled out
context.configure(
    connection=connection,
    target_metadata=metadata,
    version_table_schema=SCHEMA,
    include_schemas=True,
    include_name=is_declared,
)
context.run_migrations()
