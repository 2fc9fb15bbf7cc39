"""The database: connections, tables, the embedded server and upgrades."""

from zoneclf.db.connection import Database, Row, Transaction

__all__ = ["Database", "Row", "Transaction"]
