"""The database: connections, tables, the embedded server and upgrades."""

from zoneclf.db.connection import Row, Transaction
from zoneclf.db.database import Database

__all__ = ["Database", "Row", "Transaction"]
