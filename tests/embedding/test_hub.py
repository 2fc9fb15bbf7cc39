"""Downloads, from a stand-in for the hub on this machine."""

import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

COMMIT = "c0ffee" + "0" * 34


@pytest.fixture
def asked(tiny, tmp_path, monkeypatch):
    """Serve the tiny encoder as us/tiny, and give the paths that were asked for."""
    files = {path.relative_to(tiny).as_posix(): path.read_bytes() for path in Path(tiny).rglob("*.*")}
    files |= {"pytorch_model.bin": b"pickle", "own.py": b"code"}
    tree = [
        {"type": "file", "path": name, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
        for name, content in files.items()
    ]
    info = {"id": "us/tiny", "sha": COMMIT, "siblings": [{"rfilename": name} for name in files]}
    pages = {f"/us/tiny/resolve/{COMMIT}/{name}": content for name, content in files.items()}
    pages |= {f"/api/models/us/tiny{end}": json.dumps(info).encode() for end in ("", "/revision/main")}
    pages[f"/api/models/us/tiny/tree/{COMMIT}"] = json.dumps(tree).encode()
    paths = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            paths.append(path := unquote(urlsplit(self.path).path))
            self.page = pages.get(path, b"")
            self.send_response(200 if path in pages else 404)
            self.send_header("Content-Length", str(len(self.page)))
            self.send_header("ETag", hashlib.sha1(self.page).hexdigest())
            self.send_header("X-Repo-Commit", COMMIT)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(self.page)

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        for variable in ("HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN"):
            monkeypatch.delenv(variable, raising=False)
        yield paths
        server.shutdown()


def test_an_encoder_is_downloaded_once_without_code_or_pickles(add_plan, sql, cli, asked, tmp_path):
    add_plan("a", ["road"])
    assert json.loads(cli("embed", "--dataset", "a", "--encoder", "us/tiny", "--json").stdout)["texts_encoded"] == 1
    assert sql("SELECT name, revision, dimension FROM zoneclf_store.encoder") == [("us/tiny", COMMIT, 32)]
    assert not [path for path in asked if path.endswith((".bin", ".py"))]

    asked.clear()
    add_plan("a", ["lake"], plan="new")
    assert "texts encoded: 1" in cli("embed", "--dataset", "a").stdout
    assert not asked

    shutil.rmtree(tmp_path / "hub")  # as on another machine, which must fetch the stored commit
    assert "lake" in cli("search", "lake", "--limit", 1).stdout
    assert not [path for path in asked if path.endswith("main")]


@pytest.mark.usefixtures("asked")
def test_an_unknown_encoder_gives_one_message_and_no_change(add_plan, sql, cli):
    add_plan("a", ["road"])
    [message] = cli("embed", "--dataset", "a", "--encoder", "us/other", "--words", 5, status=2).stderr.splitlines()
    assert "There is no encoder 'us/other'" in message
    assert sql("SELECT encoder_id, words FROM zoneclf_store.dataset") == [(None, 200)]


def test_a_proxy_that_wants_a_password_gives_one_message(add_plan, cli, tmp_path, monkeypatch):
    class Proxy(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            self.send_error(407)

    add_plan("a", ["road"])
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        for variable in ("no_proxy", "NO_PROXY", "https_proxy", "HF_HUB_CACHE", "HF_HUB_OFFLINE"):
            monkeypatch.delenv(variable, raising=False)
        monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_ENDPOINT", f"https://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path))
        [message] = cli("embed", "--dataset", "a", "--encoder", "us/tiny", status=1).stderr.splitlines()
        server.shutdown()
    assert "407" in message
    assert "HTTPS_PROXY" in message
