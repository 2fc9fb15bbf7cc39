"""The database as the stages use it: with a current schema, and written only by the job that has the lock."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from zoneclf.db.connection import Connections, Transaction
from zoneclf.db.schema import schema_state
from zoneclf.errors import ZoneclfError


@dataclass(frozen=True)
class Lease:
    """Proof that a job has a dataset's lock: the connection that holds the lock holds one on `token` too."""

    dataset: str
    token: int


class Database(Connections):
    """A zoneclf database: the one at `url`, else at ZONECLF_DATABASE_URL, else the embedded server's.

    While it has a `lease`, a transaction opens only if the lease is still held.
    """

    lease: Lease | None = None
    _checked = False

    def __getstate__(self) -> dict[str, Any]:
        """Have another process check the schema against its own release."""
        return super().__getstate__() | {"_checked": False}

    @contextmanager
    def transaction(self, *, snapshot: bool = False) -> Iterator[Transaction]:
        """Commit on success and roll back on error. With `snapshot`, all queries see the same state of the data."""
        if not self._checked:
            self._require_current_schema()
            self._checked = True
        with self.unchecked_transaction(snapshot=snapshot) as tx:
            if (lease := self.lease) and not tx.value("runs.join_writers", dataset=lease.dataset, token=lease.token):
                raise ZoneclfError(
                    f"The job has lost its lock on {lease.dataset} with its connection, so it stops. "
                    "Run it again to finish the work."
                )
            yield tx

    def _may_restart_server(self) -> bool:
        return not self.lease  # If the server goes away under a job, someone has stopped it on purpose.

    def _require_current_schema(self) -> None:
        """Install the schema in an empty database. An older one is upgraded unasked only on the embedded server."""
        with self.unchecked_transaction() as tx:
            state = schema_state(tx)
        if state == "older" and not self.embedded:
            raise ZoneclfError("The database has an older schema. Run `zoneclf db upgrade` as its owner.")
        if state != "current":
            from zoneclf.db.upgrade import upgrade  # Alembic takes long to import.

            upgrade(self)
