"""A file at a web address."""

import hashlib
import json
import logging
import time

import pytest

from zoneclf import web
from zoneclf.errors import InputError
from zoneclf.ingest import limits
from zoneclf.pipeline.job_file import read_job

SYMBOLS = "SELECT plan, symbol FROM zoneclf.zones ORDER BY 2"
TOKEN = "t0ps3cret"


def with_etag(path, **headers):
    def answer(request):
        tag = f'"{hashlib.sha256(body := path.read_bytes()).hexdigest()}"'
        return (304, {}, b"") if request.headers["If-None-Match"] == tag else (200, {"ETag": tag, **headers}, body)

    return answer


def test_an_address_is_a_plan_that_follows_its_file(dataset, sql, blocks, save, serve, caplog):
    caplog.set_level(logging.DEBUG)
    url, requests = serve(with_etag(save(blocks(2), "plan.shp.zip")))
    address = url.replace("//", f"//ann:{TOKEN}@") + "/files/town.zip?v=1&token="
    assert dataset.ingest(address + TOKEN).plans[0].state == "added"
    assert requests[0].query == {"v": "1", "token": TOKEN}
    assert requests[0].headers["Authorization"].startswith("Basic")

    assert dataset.ingest(f"{address}{TOKEN}-renewed").plans[0].state == "unchanged"
    assert [bool(each.headers["If-None-Match"]) for each in requests] == [False, True]

    save(blocks(3), "plan.shp.zip")
    assert dataset.ingest(address + TOKEN).plans[0].added == 1
    assert sql(SYMBOLS) == [("town", f"{n}MN") for n in range(3)]
    stored = sql("SELECT r::text FROM zoneclf.runs r UNION ALL SELECT p::text FROM zoneclf_store.plan p")
    assert f"{url}/files/town.zip?v=1" in str(stored)
    assert TOKEN not in f"{stored}{caplog.text}"


def test_a_failing_address_keeps_its_plan_and_does_not_stop_a_job(cli, sql, blocks, save, serve, tmp_path):
    body, status = save(blocks(2)).read_bytes(), [200]
    url, _ = serve(lambda _: (status[0], {}, body))
    (job := tmp_path / "job.toml").write_text(
        f'dataset = "test"\n[[source]]\nfiles = ["{url}/town.gpkg?api_key={TOKEN}"]'
    )
    cli("ingest", f"{url}/town.gpkg?api_key={TOKEN}", "--dataset", "test")
    status[0] = 403
    save(blocks(1, row=1, symbol="9U"), "other.gpkg")
    failed = cli("ingest", f"{url}/town.gpkg?api_key={TOKEN}", tmp_path / "other.gpkg", "--dataset", "test", status=2)
    assert f"{url}/town.gpkg: The server answers 403" in failed.stdout
    assert TOKEN not in failed.stdout + failed.stderr
    assert sql(SYMBOLS) == [("town", "0MN"), ("town", "1MN"), ("other", "9U")]
    assert read_job(job).sources[0][0] == [f"{url}/town.gpkg?api_key={TOKEN}"]


@pytest.mark.parametrize("name", ["plan.gpkg", "plan.shp.zip", "plan.geojson", "plan.gml", "plan.fgb", "plan.parquet"])
def test_a_download_with_no_name_is_known_by_its_content(read, blocks, save, serve, name):
    url, _ = serve(with_etag(save(blocks(2), name)))
    assert [symbol for symbol, _ in sorted(read(f"{url}/get.php?id=3").rows)] == ["0MN", "1MN"]


def test_passing_faults_and_cut_answers_are_tried_again(read, blocks, save, serve):
    body = save(blocks(2), "plan.geojson").read_bytes()
    answers = [(503, {"Retry-After": 0}, b""), (200, {"Content-Length": len(body)}, body[:200]), (200, {}, body)]
    url, requests = serve(lambda _: answers.pop(0))
    assert len(read(f"{url}/plan.geojson").rows) == 2
    assert len(requests) == 3


@pytest.mark.parametrize(
    ("answer", "message", "attempts"),
    [
        ((404, {}, b""), "404 Not Found", 1),
        ((500, {}, b""), "500.*Try again later", 3),
        ((429, {"Retry-After": 86400}, b""), "429.*Try again later", 1),
        ((200, {"Content-Length": 99}, b"{"), "cut short", 3),
        ((200, {}, b"<!DOCTYPE html><html>Sign in"), "web page", 1),
        ((302, {"Location": "file:///plan.gpkg"}, b""), "no valid http", 1),
        ((200, {}, bytes(2000)), "over the limit", 1),
    ],
)
def test_refusals(read, serve, monkeypatch, answer, message, attempts):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    url, requests = serve(lambda _: answer)
    with pytest.raises(InputError, match=message):
        read(f"{url}/plan.geojson")
    assert len(requests) == attempts


def test_a_silent_server_is_given_up(read, serve, monkeypatch):
    monkeypatch.setattr(web, "SILENCE_TIMEOUT_S", 0.05)
    url, _ = serve(lambda _: time.sleep(0.3) or (200, {}, b"{}"))
    with pytest.raises(InputError, match="does not answer in time"):
        read(f"{url}/plan.geojson")


def test_the_proxy_of_the_environment_is_used(read, blocks, save, serve, monkeypatch):
    proxy, relayed = serve(with_etag(save(blocks(2))))
    url, direct = serve(lambda _: (404, {}, b""))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy)
    assert len(read(f"{url}/plan.gpkg").rows) == 2
    assert ([each.path for each in relayed], direct) == ([f"{url}/plan.gpkg"], [])


def test_a_date_that_a_later_change_could_share_is_not_relied_on(serve):
    dates = ["Mon, 01 Jan 2024 00:00:00 GMT"]
    url, requests = serve(
        lambda request: (200, {"Last-Modified": dates[0] or request.date_time_string(time.time() + 1)}, b"a")
    )
    for date in (dates[0], None, None):
        dates[0] = date
        web.download(f"{url}/plan.csv", most_bytes=10)
    assert [each.headers["If-Modified-Since"] for each in requests] == [None, "Mon, 01 Jan 2024 00:00:00 GMT", None]


@pytest.mark.parametrize("secret", [TOKEN, f"a%2B/{TOKEN}"])
def test_a_token_that_the_server_repeats_is_not_shown(read, serve, caplog, secret):
    def answer(request):
        request.responses = {503: (f"No {secret} or {request.query['key']}", "")}
        error = json.dumps({"error": {"code": 503, "message": request.responses[503][0]}}).encode()
        return (200, {}, error) if "FeatureServer" in request.path else (503, {}, b"")

    caplog.set_level(logging.DEBUG)
    url, _ = serve(answer)
    with pytest.raises(InputError, match=r"No \*\*\* or \*\*\*"):
        web.download(f"{url}/rules.pdf?key={secret}", most_bytes=10)
    with pytest.raises(InputError, match=r"No \*\*\* or \*\*\*"):
        read(f"{url}/Zones/FeatureServer/0?key={secret}")
    assert TOKEN not in caplog.text
