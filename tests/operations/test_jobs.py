import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import SMALL_ENCODER
from tests.operations.support import amend, edit
from zoneclf import InputError
from zoneclf.models.registry import MODELS
from zoneclf.pipeline.job_file import read_job
from zoneclf.pipeline.jobs import preview_job, run_job
from zoneclf.redaction import redact

JOBS = Path(__file__).parents[2] / "jobs"
SYNC = f'dataset = "region"\nencoder = "{SMALL_ENCODER}"\nmodel = "linear"\n[[source]]\nfiles = "plans"\n'


@pytest.fixture
def write(towns, folder):
    """Write a job beside the folder `plans`, for a database that knows their texts."""

    def write(text):
        (folder.parent / "job.toml").write_text(text, encoding="utf-8-sig")
        return folder.parent / "job.toml"

    return write


def test_bad_sources_are_named_and_stop_nothing(write, folder, cli, sql):
    edit(folder / "town-8.gpkg", lambda zones: zones.rename(columns={"text": "wording"}))
    (folder / "town-8.gpkg").rename(folder.parent / "odd.gpkg")
    (folder / "town-2.gpkg").write_bytes(b"broken")
    job = write(SYNC + '[[source]]\nfiles = ["gone"]\n[[source]]\nfiles = ["odd.gpkg"]\ntext-field = "wording"')
    result = cli("job", job, "--log-format", "json", status=2)
    errors = [line["message"] for line in map(json.loads, result.stderr.splitlines()) if line["level"] == "error"]
    assert [len(errors), "town-2.gpkg" in errors[0], "gone" in errors[1]] == [2, True, True]
    assert "town-2.gpkg" in result.stdout
    shown = "SELECT count(predicted), count(DISTINCT plan) FILTER (WHERE text > '') FROM zoneclf.zone_predictions"
    assert sql(f"{shown} WHERE dataset = 'region'") == [(7 * 99, 7)]
    assert sql("SELECT failed FROM zoneclf.status WHERE dataset = 'region'") == [(["job"],)]


def test_a_vanished_or_empty_file_wipes_no_plan_unless_asked(write, folder, sql):
    run_job(write(SYNC))
    (folder / "town-1.gpkg").unlink()
    (folder / "town-2.gpkg").write_bytes(b"")
    plans = "SELECT plans FROM zoneclf.status WHERE dataset = 'region'"
    assert (run_job(write(SYNC)).exit_status, sql(plans)) == (2, [(8,)])
    assert (run_job(write(SYNC + "remove_missing = true")).exit_status, sql(plans)) == (2, [(7,)])


def test_a_dry_run_tells_the_work_and_writes_nothing(write, folder, cli, sql):
    job = write(SYNC)
    assert (len(preview_job(job).files), preview_job(job).stages) == (
        8,
        ["ingest", "graph", "embed", "train", "predict"],
    )
    assert sql("SELECT count(*) FROM zoneclf.runs WHERE dataset = 'region'") == [(0,)]
    run_job(job)
    assert preview_job(write('retrain = "on-change"\n' + SYNC)).stages == []
    assert preview_job(write("words = 5\n" + SYNC)).stages == ["embed", "train", "predict"]
    assert preview_job(write(SYNC + '[[source]]\nfiles = "gone"')).exit_status == 2
    edit(folder / "town-4.gpkg", amend)
    written = "SELECT (SELECT count(*) FROM zoneclf.runs), last_value FROM zoneclf_store.revision"
    before = sql(written)
    shown = cli("run", folder, "--dataset", "region", "--dry-run").stdout
    assert shown == f"Changed: {folder / 'town-4.gpkg'}\nWould run: ingest, graph, embed, predict.\n"
    assert sql(written) == before


def test_a_job_with_no_change_loads_no_heavy_library(write):
    run_job(job := write('retrain = "on-change"\n' + SYNC))
    command = [sys.executable, "-X", "importtime", "-m", "zoneclf", "job", job]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "psycopg" in loaded
    assert not loaded & {"torch", "tensorflow", "numpy", "pyogrio", "sqlalchemy", "distributed"}


def test_scheduled_retraining_promotes_only_a_model_that_is_no_worse(write, folder):
    first = run_job(write(SYNC)).predict.model_id
    for file in sorted(folder.iterdir())[:4]:
        edit(file, lambda zones: zones.assign(label=zones.label.sample(frac=1, random_state=0).to_numpy()))
    shutil.copy(JOBS / "retrain.toml", folder.parent)
    assert run_job(write('retrain = "never"\n' + SYNC)).train is None
    result = run_job(folder.parent / "retrain.toml")
    assert (result.train.trained, result.train.promoted, result.predict.model_id) == (True, False, first)
    assert not run_job(folder.parent / "retrain.toml").train.trained


def test_a_job_evaluates_and_reports(write, folder):
    scoring = '[evaluate]\nmodel = "linear"\nfolds = 2\nrepeats = 1\nsetting = { c = 10 }'
    result = run_job(write('report = "study.html"\n' + SYNC + scoring))
    assert [(row["model"], row["f1_macro"] > 0.5) for row in result.scores] == [("linear", True)]
    assert "linear" in (folder.parent / "study.html").read_text(encoding="utf-8")


def test_the_ready_jobs_are_valid():
    assert read_job(JOBS / "sync.toml").sources == [([str(JOBS / "plans")], {})]
    assert set(read_job(JOBS / "study.toml").evaluate["model"]) == set(MODELS) - {"auto"}


def test_paths_are_relative_to_the_file_and_names_stay_names(tmp_path):
    (tmp_path / "a=b.csv").touch()
    (tmp_path / "job.toml").write_text(
        'dataset = "d"\nclasses = "hilucs"\nprofile = "local.toml"\ncrs = "EPSG:2180"\n[[source]]\ncrs = "EPSG:4326"\n'
        'files = ["a.gpkg", "postgresql://host/db"]\nlabels = ["a=b.csv", "x=y=a=b.csv"]\nvalid_from = 2020-01-31'
    )
    job = read_job(tmp_path / "job.toml")
    [(files, options)] = job.sources
    assert (files, job.options) == ([f"{tmp_path}/a.gpkg", "postgresql://host/db"], {"classes": "hilucs"})
    assert options["labels"] == [f"{tmp_path}/a=b.csv", f"x=y={tmp_path}/a=b.csv"]
    assert (options["profile"], options["crs"]) == (f"{tmp_path}/local.toml", "EPSG:4326")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("words = ", "not TOML.*line 2"),
        ("wrods = 5", "no key 'wrods' at the top. Did you mean words?"),
        ('words = "5"', "words at the top is '5'. It must be a whole number"),
        ("words = true", "must be a whole number"),
        ('retrain = "daily"', "one of when-due, on-change, never"),
        ('model = "chebb"', "no model 'chebb'"),
        ('source = "plans"', "source at the top is 'plans'. It must be a table"),
        ('layer = "zones"', "applies to a source"),
        ('[[source]]\nlayer = "zones"', "needs files"),
        ('[[source]]\nfiles = ""', "A path is empty"),
        ('[[source]]\nfiles = "a"\nreplace = "no"', r"replace in \[\[source\]\] 1 is 'no'. It must be true or false"),
        ('[[source]]\nfiles = "a"\nmodel = "cheb"', "Move it above"),
        ('[evaluate]\nwords = [35, "50"]', "a whole number from 1 to 1,000,000, or a list of such"),
    ],
)
def test_a_wrong_job_file_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "job.toml").write_text(f'dataset = "d"\n{text}\n')
    with pytest.raises(InputError, match=f"job.toml.*{message}"):
        read_job(tmp_path / "job.toml")


def test_no_password_reaches_the_output_or_the_run_records(write, folder, cli, sql):
    nowhere = f"host={folder}"  # a folder without a socket
    sources = [f"postgresql://me:s3cret@/db?{nowhere}", f"postgresql:///db?{nowhere}&password=s3cret"]
    sources += [f"PG:{nowhere} password='s3cret s3cret'", f"{nowhere} password=s3cret", "mysql://me:s3cret@/db"]
    job = write('dataset = "d"\n' + "".join(f'[[source]]\nfiles = "{source}"\n' for source in sources))
    results = [cli("job", job, status=2), cli("job", job, "--dry-run", status=2)]
    results.append(cli("job", job, "--scheduler", "tcp://me:s3cret@", status=2))
    assert "s3cret" not in f"{[(each.stdout, each.stderr) for each in results]}{sql('SELECT * FROM zoneclf.runs')}"
    assert sql("SELECT count(*) FROM zoneclf.runs WHERE dataset = 'd' AND state = 'failed'") == [(6,)]


def test_redaction_leaves_the_rest_of_a_message():
    assert redact("see postgresql://me:p@s/s@host:5432/db now") == "see postgresql://me:***@host:5432/db now"
    assert redact("tcp://host:8786 or ?password=x&table=t") == "tcp://host:8786 or ?password=***&table=t"
