import pytest

from zoneclf import InputError, ZoneclfError
from zoneclf.db import Database, upgrade
from zoneclf.db.connection import read_url


@pytest.mark.parametrize("password", ["s3c@ret", "s3c/ret", "12/s3cret", "s3c%ret", "s3@c/ret", "s3@c:ret"])
def test_a_password_that_would_pass_for_a_host_is_refused_unseen(password):
    with pytest.raises(InputError, match="percent-encoded") as refusal:
        read_url(f"postgresql://me:{password}@host/database")
    assert "s3" not in str(refusal.value)


def test_a_server_that_is_too_old_is_refused_and_left_empty(create_database, monkeypatch):
    monkeypatch.setitem(upgrade.OLDEST, "pgvector", (99, 0))
    database = Database(create_database())
    with pytest.raises(ZoneclfError, match=r"has pgvector \d.*needs at least .* pgvector 99.0"):
        upgrade.upgrade(database)
    with database.unchecked_transaction() as tx:
        assert not tx.value("schema.exists")
