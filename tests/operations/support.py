"""Real processes, a gate that stops them at a known write, and the comparison with a build from nothing."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from uuid import uuid4

import geopandas
import numpy as np
import psutil
import psycopg

from zoneclf import Dataset

PATIENCE_S = 300

ZONES = """
    SELECT plan, zone_id, region, symbol, text, label, md5(geom::text), area_m2 FROM zoneclf.zones
    WHERE dataset = %s ORDER BY 1, 2
"""
EDGES = """
    SELECT a.plan, a.zone_id, b.plan, b.zone_id, shared_length_m, weight FROM zoneclf.zone_neighbours n
    LEFT JOIN zoneclf.zones a ON a.fid = zone_fid LEFT JOIN zoneclf.zones b ON b.fid = neighbour_fid
    WHERE n.dataset = %s ORDER BY 1, 2, 3, 4
"""
CLASSES = """
    SELECT plan, zone_id, predicted, final_class, needs_review, model_id FROM zoneclf.zone_predictions
    WHERE dataset = %s ORDER BY 1, 2
"""
PROBABILITIES = """
    SELECT probability FROM zoneclf.zone_probabilities p JOIN zoneclf.zones USING (fid)
    WHERE p.dataset = %s ORDER BY plan, zone_id, class
"""


class Job(subprocess.Popen):
    """`python -m MODULE ...` with its output in a file."""

    def __init__(self, *arguments, module="zoneclf", **variables):
        self._file = tempfile.TemporaryFile("a+")  # noqa: SIM115
        command = [sys.executable, "-m", module, *map(str, arguments)]
        super().__init__(command, stdout=self._file, stderr=self._file, env=os.environ | variables)

    @property
    def output(self):
        self._file.seek(0)
        return self._file.read()

    def finish(self, status=0):
        assert self.wait(PATIENCE_S) == status, self.output
        return self.output

    def kill(self):
        super().kill()
        self.wait()


def wait_until(condition, *jobs):
    """Give the condition's value once it is true. The jobs must live until then."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline
        for job in jobs:
            assert job.poll() is None, job.output
        time.sleep(0.05)
    return value


def query(url, statement, *parameters):
    """Read as a client that would rather fail than wait for a lock."""
    with psycopg.connect(url, options="-c lock_timeout=5s") as connection:
        cursor = connection.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def gate(url, table, event="INSERT"):
    """Hold up whoever has written a row of the table, before they commit. Give a function that lists their backends."""
    key = uuid4().int % 2**31
    query(
        url,
        f"""
        CREATE FUNCTION public.gate_{key}() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_advisory_xact_lock_shared({key}); RETURN NULL; END';
        CREATE TRIGGER gate_{key} AFTER {event} ON zoneclf_store.{table} FOR EACH ROW EXECUTE FUNCTION gate_{key}()
        """,
    )
    connection = psycopg.connect(url, autocommit=True)
    try:
        connection.execute(f"SELECT pg_advisory_lock({key})")
        waiting = f"SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND objid = {key} AND NOT granted"
        yield lambda: [pid for (pid,) in connection.execute(waiting)]
    finally:
        connection.close()


def postmaster(server):
    return psutil.Process(int((server.data / "postmaster.pid").read_text().split()[0]))


def crash(server):
    """End all of a server's processes with SIGKILL."""
    parent = postmaster(server)
    parent.suspend()
    for process in (*parent.children(), parent):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def edit(file, change):
    """Rewrite a plan's file."""
    zones = change(geopandas.read_file(file))
    file.unlink()
    zones.to_file(file, layer="zones")


def amend(zones):
    """Drop, shrink, reword and relabel some zones, with texts that the database knows."""
    zones = zones.drop(index=zones.index[3::10]).reset_index(drop=True)
    zones.loc[5::10, "geometry"] = zones.geometry[5::10].scale(0.5, 0.5)
    zones.loc[:9, ["text", "label"]] = zones[["text", "label"]][-10:].to_numpy()
    return zones


def assert_as_built_anew(dataset, files):
    """Compare with the same files, ingested from nothing and predicted by the same model."""
    url, [status] = dataset.database.url, dataset.status().datasets
    assert status["out_of_date"] == []
    fresh = Dataset(uuid4().hex, url)
    assert fresh.run(files, using=status["model_id"]).exit_status == 0
    for statement in (ZONES, EDGES, CLASSES):
        assert query(url, statement, dataset.name) == query(url, statement, fresh.name) != []
    ours, theirs = (np.array(query(url, PROBABILITIES, each.name)) for each in (dataset, fresh))
    np.testing.assert_allclose(ours, theirs, atol=1e-5)
    fresh.remove(everything=True)
