"""The tables, as the migrations must leave them. Only Alembic and its test import this package."""

from importlib import import_module
from pkgutil import iter_modules

from zoneclf.db.tables.base import SCHEMA, metadata

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

__all__ = ["SCHEMA", "metadata"]
