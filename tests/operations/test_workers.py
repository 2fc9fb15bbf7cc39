import json
import sys
from types import SimpleNamespace

import pytest

from tests.conftest import SMALL_ENCODER
from tests.operations.support import Job, assert_as_built_anew, edit, gate, wait_until
from zoneclf import Dataset, InputError, ZoneclfError
from zoneclf.db import Database
from zoneclf.pipeline import predict, workers
from zoneclf.pipeline.workers import connect, map_on_cluster


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler and two worker processes on loopback."""
    file = tmp_path_factory.mktemp("dask") / "scheduler.json"
    shared = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file)
    scheduler = Job("scheduler", "--port", 0, *shared, module="dask")
    processes = [Job("worker", "--no-nanny", "--nthreads", 1, *shared, module="dask") for _ in range(2)]
    try:
        wait_until(lambda: "Register worker" in scheduler.output, scheduler)
        address = json.loads(file.read_text())["address"]
        with connect(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield SimpleNamespace(address=address, scheduler=scheduler, workers=processes)
    finally:
        for job in (*processes, scheduler):
            job.kill()


def refuse(database, task):
    raise InputError("The task is wrong.")


def touch(database, task):
    database.connect().close()


def test_every_stage_gives_the_local_result(cluster, towns, folder, sql, monkeypatch):
    edit(folder / "town-3.gpkg", lambda zones: zones.assign(text=zones.text.mask(zones.index == 0, "A new quarry.")))
    monkeypatch.setattr(predict, "BATCH_ZONES", 200)
    spread = Dataset("spread", scheduler=cluster.address)
    spread.run(folder, encoder=SMALL_ENCODER, model="linear")
    assert sql("SELECT counts -> 'texts_encoded' FROM zoneclf.runs WHERE (dataset, stage) = ('spread', 'embed')") == [
        (1,)
    ]
    assert_as_built_anew(spread, folder)
    local = Dataset("local")
    local.ingest(folder)
    local.embed(encoder=SMALL_ENCODER)
    there, here = (each.evaluate(model="linear", folds=4, repeats=1)[0] for each in (spread, local))
    assert there["f1_macro"] == pytest.approx(here["f1_macro"], abs=1e-9)
    with connect(cluster.address) as client:
        assert list(client.run(lambda dask_worker: dask_worker.state.executed_count > 0).values()) == [True, True]


def test_an_error_keeps_its_kind_and_no_log_shows_the_password(cluster, tmp_path):
    database = Database(f"host={tmp_path} password=s3cret")
    with pytest.raises(InputError, match=r"^The task is wrong\.$"):
        list(map_on_cluster(cluster.address, refuse, database, [database.url]))
    with pytest.raises(ZoneclfError, match="On a Dask worker: Cannot connect to the database"):
        list(map_on_cluster(cluster.address, touch, database, [1]))
    logs = "".join(job.output for job in (cluster.scheduler, *cluster.workers))
    assert "The task is wrong." in logs
    assert "s3cret" not in logs


def test_a_paused_worker_ends_the_job_with_a_message(cluster, database, monkeypatch):
    def limit_memory(size, dask_worker):
        dask_worker.memory_manager.memory_limit = size

    monkeypatch.setattr(workers, "LOOK_EVERY_S", 0.1)
    with connect(cluster.address) as client:
        client.run(limit_memory, 1_000_000)
        try:
            wait_until(lambda: all("Pausing worker" in job.output for job in cluster.workers), cluster.scheduler)
            with pytest.raises(ZoneclfError, match=r"paused for lack of memory.*--memory-limit"):
                list(map_on_cluster(cluster.address, touch, database, [1]))
        finally:
            client.run(limit_memory, 10**12)


@pytest.mark.parametrize("address", ["bad://", "tcp://", "tcp://:port"])
def test_a_wrong_address_is_refused(address):
    with pytest.raises(InputError, match="Write it as tcp://host:8786"):
        connect(address)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"\.\[dask\]"):
        connect("tcp://")


def test_a_worker_that_is_killed_while_it_writes_changes_no_result(cluster, predicted, town_folder, start):
    Dataset("spread").ingest(town_folder / "town-1.gpkg")  # else the second worker waits for the first to create it
    with gate(predicted.database.url, "zone") as held:
        job = start("run", town_folder, "--dataset", "spread", "--using", "towns", "--scheduler", cluster.address)
        wait_until(lambda: len(held()) == 2, job)
        cluster.workers[0].kill()
    job.finish()
    assert_as_built_anew(Dataset("spread"), town_folder)
