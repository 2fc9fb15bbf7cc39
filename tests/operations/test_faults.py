from pathlib import Path

import psycopg
import pytest

from tests.operations.support import CLASSES, ZONES, amend, assert_as_built_anew, crash, edit, gate, query, wait_until
from zoneclf import Dataset

RUNNING = "SELECT stage FROM zoneclf.runs WHERE state = 'running'"
MODELS_SHOWN = "SELECT DISTINCT model_id FROM zoneclf.zone_predictions WHERE model_id IS NOT NULL"
LOCK_HOLDERS = "pg_stat_activity WHERE state = 'idle in transaction' AND datname = current_database()"
WAITING = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = current_database()"


@pytest.fixture
def synced(predicted, folder):
    """The dataset, whose plans now come from a folder in which two files have changed since."""
    for file in sorted(folder.iterdir()):
        predicted.ingest(file, plan=file.stem)
    predicted.ingest(folder)
    for file in sorted(folder.iterdir())[:2]:
        edit(file, amend)
    return predicted


def test_a_job_that_is_killed_in_each_stage_in_turn_ends_as_one_that_is_not(synced, folder, start):
    url = synced.database.url
    edit(folder / "town-3.gpkg", lambda zones: zones.assign(text=zones.text.mask(zones.index == 0, "A new quarry.")))
    options = ("--dataset", "towns", "--retrain", "on-change", "--promote", "always")
    zones_before, [(first_model,)] = query(url, ZONES, "towns"), query(url, MODELS_SHOWN)
    for stage, table, event in (
        ("ingest", "zone", "UPDATE"),
        ("graph", "progress", "INSERT OR UPDATE"),
        ("embed", "embedding", "INSERT"),
        ("train", "model", "INSERT"),
        ("predict", "prediction", "INSERT"),
    ):
        with gate(url, table, event) as held:
            job = start("run", folder, *options)
            wait_until(held, job)
            assert (stage,) in query(url, RUNNING)
            assert query(url, MODELS_SHOWN) == [(first_model,)]
            if stage == "ingest":
                assert query(url, ZONES, "towns") == zones_before
            job.kill()
        wait_until(lambda: not query(url, RUNNING))
        assert stage in synced.status().datasets[0]["failed"]
    result = synced.run(folder, retrain="on-change", promote="always")
    assert query(url, MODELS_SHOWN) == [(result.predict.model_id,)] != [(first_model,)]
    assert len(synced.models()) == 2
    assert query(url, "SELECT count(*) FROM zoneclf_store.staged_prediction") == [(0,)]
    assert_as_built_anew(synced, folder)


def test_a_killed_evaluation_resumes_and_counts_each_zone_once(towns, sql, start):
    with gate(towns.database.url, "evaluation") as held:
        job = start("evaluate", "--dataset", "towns", "--model", "linear", "--folds", 2, "--repeats", 1)
        wait_until(held, job)
        job.kill()
    assert sql("SELECT count(*) FROM zoneclf.evaluation_summary") == [(0,)]
    towns.evaluate(model="linear", folds=2, repeats=1)
    assert towns.status().runs[-1]["counts"]["fitted_before"] == 2
    assert sql("SELECT count(*) FROM zoneclf.evaluation_predictions") == sql("SELECT count(label) FROM zoneclf.zones")


def test_four_jobs_at_once_on_one_dataset_take_turns(synced, folder, sql, start):
    with synced.locked():
        jobs = [start("run", folder, "--dataset", "towns") for _ in range(4)]
        wait_until(lambda: sql(WAITING) == [(4,)], *jobs)
    assert sorted(job.finish().count("updated") for job in jobs) == [0, 0, 0, 2]
    assert_as_built_anew(synced, folder)


def test_four_jobs_at_once_on_four_datasets_run_side_by_side(predicted, town_files, start):
    with gate(predicted.database.url, "zone") as held:
        jobs = [start("run", *town_files[:2], "--dataset", name, "--using", "towns") for name in "abcd"]
        wait_until(lambda: len(held()) == 4, *jobs)
    for name, job in zip("abcd", jobs, strict=True):
        job.finish()
        assert_as_built_anew(Dataset(name), town_files[:2])


def test_two_upgrades_at_once_do_the_work_once(create_database, start):
    url = create_database()
    with psycopg.connect(url) as holder:
        holder.execute("SELECT pg_advisory_xact_lock(hashtextextended('zoneclf upgrade', 0))")
        jobs = [start("db", "upgrade", ZONECLF_DATABASE_URL=url) for _ in range(2)]
        wait_until(lambda: query(url, WAITING) == [(2,)], *jobs)
    assert sorted("already" in job.finish() for job in jobs) == [False, True]


def test_a_job_that_has_lost_its_lock_stops_and_its_successor_waits_for_its_last_write(synced, folder, sql, start):
    with gate(synced.database.url, "zone", "UPDATE") as held:
        first = start("ingest", folder, "--dataset", "towns")
        wait_until(held, first)
        sql(f"SELECT pg_terminate_backend(pid, 60000) FROM {LOCK_HOLDERS}")
        second = start("remove", "--dataset", "towns", "--plan", "town-8")
        wait_until(lambda: sql(WAITING) == [(2,)], first, second)
    assert "lost its lock" in first.finish(1)
    second.finish()
    assert sql("SELECT zones FROM zoneclf.plans WHERE plan < 'town-3' ORDER BY plan") == [(89,), (99,)]
    (folder / "town-8.gpkg").unlink()
    synced.run(folder)
    assert_as_built_anew(synced, folder)


def test_a_job_does_not_hold_vacuum_up(towns, sql):
    with towns.recorded("embed", {}):
        assert sql(f"SELECT backend_xmin FROM {LOCK_HOLDERS}") == [(None,)]


def test_a_restored_backup_has_the_same_views_and_a_model_that_predicts(predicted, restored, town_files, sql):
    for (view,) in sql("SELECT viewname FROM pg_views WHERE schemaname = 'zoneclf'"):
        statement = f"SELECT * FROM zoneclf.{view} v ORDER BY v::text"
        for there, here in zip(query(restored, statement), sql(statement), strict=True):
            assert list(there) == [pytest.approx(cell) if isinstance(cell, float) else cell for cell in here], view
    assert_as_built_anew(Dataset("towns", restored), town_files)


def test_backup_and_restore_overwrite_nothing_else(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert "Pass --overwrite" in cli("db", "backup", tmp_path / "notes.txt", status=2).stderr
    (tmp_path / "old.dump").write_text("PGDMP")
    assert "holds zoneclf's tables already" in cli("db", "restore", tmp_path / "old.dump", status=2).stderr


@pytest.mark.parametrize("halt", [crash, lambda server: server.stop()], ids=["kill", "stop"])
def test_the_next_run_finishes_a_job_whose_server_was_restarted(synced, restored, second_server, folder, start, halt):
    with gate(restored, "prediction") as held:
        job = start("run", folder, "--dataset", "towns", ZONECLF_DATABASE_URL=restored)
        wait_until(held, job)
        halt(second_server)
    assert "Traceback" not in job.finish(1)
    second_server.start()
    towns = Dataset("towns", restored)
    assert [(row["out_of_date"], row["failed"]) for row in towns.status().datasets] == [(["predict"], ["predict"])]
    towns.run(folder)
    assert_as_built_anew(towns, folder)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_changes_nothing_and_the_next_run_finishes(restored, second_server, town_files):
    towns, before = Dataset("towns", restored), query(restored, CLASSES, "towns")
    towns.train(model="linear", setting="c=0.1")
    [(name,)] = query(restored, "SELECT pg_relation_filepath('zoneclf_store.past_prediction')")
    second_server.stop()
    file = second_server.data / name
    kept = file.rename(second_server.home / "kept")
    file.symlink_to("/dev/full")  # the first write to this empty table fails as on a full disk
    second_server.start()
    with pytest.raises(psycopg.errors.DiskFull, match="No space left"):
        towns.predict()
    assert query(restored, CLASSES, "towns") == before
    assert "No space left" in towns.status().runs[-1]["error"]
    second_server.stop()
    kept.replace(file)
    second_server.start()
    towns.predict()
    assert_as_built_anew(towns, town_files)
