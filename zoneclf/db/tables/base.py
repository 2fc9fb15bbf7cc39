"""The metadata, and the kinds of column that many tables share."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    DateTime,
    ForeignKey,
    Identity,
    Integer,
    MetaData,
    Sequence,
    Table,
    Text,
    func,
    true,
)

SCHEMA = "zoneclf_store"

metadata = MetaData(
    schema=SCHEMA,
    naming_convention={
        "ix": "%(table_name)s_%(column_0_N_name)s_idx",
        "uq": "%(table_name)s_%(column_0_N_name)s_key",
        "fk": "%(table_name)s_%(column_0_N_name)s_fkey",
        "pk": "%(table_name)s_pkey",
    },
)

# One counter numbers all changes, so a stage is up to date if it has seen a plan's latest number.
revisions = Sequence("revision", metadata=metadata)


def required(name: str, kind: Any, *arguments: Any, **options: Any) -> Column[Any]:
    """Declare a NOT NULL column."""
    return Column(name, kind, *arguments, nullable=False, **options)


def identity(name: str = "id", kind: Any = Integer) -> Column[Any]:
    """Declare a generated primary key."""
    return Column(name, kind, Identity(), primary_key=True)


def owner(name: str, target: str, kind: Any = Integer, **options: Any) -> Column[Any]:
    """Declare a reference to the row whose removal takes this one with it."""
    return required(name, kind, ForeignKey(target, ondelete="CASCADE"), **options)


def revision(name: str) -> Column[Any]:
    """Declare a column that holds the number of a change."""
    return required(name, BigInteger, server_default=revisions.next_value())


def timestamp(name: str) -> Column[Any]:
    """Declare the time at which a row was written."""
    return required(name, DateTime(timezone=True), server_default=func.now())


Table(
    "installation",
    metadata,
    Column("only_row", Boolean, primary_key=True, server_default=true()),
    required("release", Text),
    required("digest", Text),
    CheckConstraint("only_row", name="installation_has_one_row"),
    comment="The release whose functions and views are installed, and their hash.",
)
