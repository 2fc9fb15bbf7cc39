import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from tests.operations.support import crash, postmaster, query, wait_until
from zoneclf import Dataset
from zoneclf.db.binaries import cache_folder
from zoneclf.db.embedded import EmbeddedServer

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")

AS_NOBODY = """
import os, pwd, encodings.idna, filelock, psutil, psycopg, zoneclf.db.binaries, zoneclf.db.embedded
server = zoneclf.db.embedded.EmbeddedServer()
os.setuid(pwd.getpwnam("nobody").pw_uid)  # after the imports: the checkout may be root's alone
with psycopg.connect(server.start()) as connection:
    print(psutil.Process(connection.info.backend_pid).username())
server.stop()
"""


@pytest.fixture
def home(monkeypatch):
    """An empty ZONECLF_HOME that everyone can enter."""
    home = Path(tempfile.mkdtemp(prefix="zoneclf-"))
    home.chmod(0o755)
    monkeypatch.setenv("ZONECLF_HOME", str(home))
    yield home
    shutil.rmtree(home)


def test_two_commands_that_start_at_once_share_one_server(home, start):
    deep = home / ("long folder name " * 6)  # too long for a socket's path
    try:
        first, second = (start("db", "url", ZONECLF_HOME=str(deep)) for _ in range(2))
        url = first.finish().splitlines()[-1]
        assert second.finish().splitlines()[-1] == url
        assert query(url, "SELECT count(*) FROM zoneclf.zones") == [(0,)]
    finally:
        assert EmbeddedServer(deep).stop()


def test_a_notebook_goes_on_after_a_stop_a_crash_and_a_reboot(second_server, town_files, monkeypatch):
    def reboot(server):
        """Leave a lock file whose process number now belongs to another program."""
        crash(server)
        file = server.data / "postmaster.pid"
        file.write_text("\n".join([str(os.getpid()), *file.read_text().split("\n")[1:]]))

    monkeypatch.setenv("ZONECLF_HOME", str(second_server.home))
    dataset = Dataset("notebook")
    for plans, halt in enumerate((EmbeddedServer.stop, crash, reboot), 1):
        dataset.ingest(town_files[plans])
        halt(second_server)
        assert dataset.status().datasets[0]["zones"] == 99 * plans


def test_a_query_that_outlives_its_killed_server_does_not_keep_the_next_from_starting(second_server):
    url = second_server.start()
    with closing(psycopg.connect(url)) as busy:
        busy.pgconn.send_query(b"DO 'BEGIN LOOP END LOOP; END'")
        wait_until(lambda: query(url, "SELECT pid FROM pg_stat_activity WHERE state = 'active' AND query ^@ 'DO'"))
        postmaster(second_server).kill()
        wait_until(lambda: not second_server.running())
        assert query(second_server.start(), "SELECT 1") == [(1,)]


def test_the_server_is_unprivileged_and_private(second_server):
    url = second_server.start()
    assert query(url, "SHOW listen_addresses") == [("",)]
    assert second_server.data.stat().st_mode & 0o077 == 0
    assert postmaster(second_server).uids().effective != 0


@as_root
def test_another_user_cannot_connect(second_server):
    second_server.home.chmod(0o755)
    command = [second_server.program("psql"), second_server.start(), "--command", "SELECT 1"]
    assert "Permission denied" in subprocess.run(command, user="nobody", capture_output=True, text=True).stderr


@as_root
def test_a_normal_user_runs_a_server_of_their_own(home, second_server, monkeypatch):
    second_server.program("postgres")
    monkeypatch.setenv("ZONECLF_CACHE", str(cache_folder()))
    shutil.chown(home, "nobody")
    result = subprocess.run([sys.executable, "-c", AS_NOBODY], capture_output=True, text=True)
    assert result.stdout == "nobody\n", result.stderr
