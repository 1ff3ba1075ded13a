"""The catalogue, served from this process on the loopback address."""

import gzip
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

import hedgerow as hr

DATA = {"edge-dict": {"0": ["a", "b"], "1": ["b", "c"]}}
ENTRY = {"url": "tiny.json", "num-nodes": 3, "num-edges": 2}
INDEX = {
    "tiny": ENTRY,
    "plays": {"url": "plays.json", "datasets": {"hamlet": ENTRY}},
    "miscounted": ENTRY | {"num-nodes": 4},
    **{name: ENTRY | {"url": name} for name in ("absent", "silent", "cut", "huge", "page")},
}


@pytest.fixture
def server(tmp_path, monkeypatch):
    files = {"/index.json": json.dumps(INDEX).encode(), "/page": b"<html>"}
    files |= dict.fromkeys(["/tiny.json", "/cut", "/huge"], json.dumps(DATA).encode())
    user_agents = []
    requested_paths = []
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requested_paths.append(self.path)
            user_agents.append(self.headers["User-Agent"])
            if self.path == "/silent":
                over.wait()
            elif self.path not in files:
                self.send_error(404)
            else:
                self.send_response(200)
                length = {"/cut": 999, "/huge": 2**40}.get(self.path, len(files[self.path]))
                self.send_header("Content-Length", str(length))
                self.end_headers()
                self.wfile.write(files[self.path] * (2000 if self.path == "/huge" else 1))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HEDGEROW_DATA_INDEX", f"http://127.0.0.1:{httpd.server_port}/index.json")
        monkeypatch.setenv("HEDGEROW_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield SimpleNamespace(
            requested_paths=requested_paths, user_agents=user_agents, files=files, cache=tmp_path / "cache"
        )
        over.set()
        httpd.shutdown()


def test_dataset_is_cached_after_first_download(server, cli, tmp_path):
    assert hr.read(cli("data", "get", "Tiny").out.strip()).to_edges() == [["a", "b"], ["b", "c"]]
    assert cli("data", "get", "plays/hamlet", "-o", tmp_path / "a.txt").status == 0
    assert (tmp_path / "a.txt").read_text() == "a b\nb c\n"
    assert "tiny,3,2,,true" in cli("data", "list").out
    assert server.requested_paths == ["/index.json", "/tiny.json"]
    assert json.loads(cli("data", "get", "tiny", "--refresh", "--json").out)["nodes"] == 3
    assert len(server.requested_paths) == 4


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("tony", "Did you mean 'tiny'"),
        ("plays", "plays/hamlet"),
        ("miscounted", "3 nodes, but the catalogue lists 4"),
        ("absent", "status 404"),
        ("silent", "timed out after 0.5 s"),
        ("cut", "Cannot download"),
        ("huge", "Too many bytes"),
        ("page", "line 1"),
    ],
)
def test_invalid_download_raises_and_is_not_cached(server, cli, name, message):
    result = cli("data", "get", name, "--timeout", 0.5 if name == "silent" else 30)
    assert (result.status, message in result.err) == (2, True), result.err
    assert len(list(server.cache.iterdir())) == 1


def test_downloads_send_our_user_agent(server):
    hr.io.Catalogue().get("tiny")
    assert [agent.partition("/")[0] for agent in server.user_agents] == ["hedgerow", "hedgerow"]


def test_an_expired_index_is_downloaded_again_and_is_the_fallback_when_that_fails(server):
    hr.io.Catalogue().to_frame()
    (cached_index,) = server.cache.iterdir()
    server.files["/index.json"] = json.dumps({"new": ENTRY}).encode()
    os.utime(cached_index, (0, 0))
    assert hr.io.Catalogue().to_frame()["name"].to_list() == ["new"]
    del server.files["/index.json"]
    os.utime(cached_index, (0, 0))
    assert hr.io.Catalogue().to_frame()["name"].to_list() == ["new"]
    assert server.requested_paths == ["/index.json"] * 3


def test_keys_of_edge_data_are_not_groups(server):
    server.files["/tiny.json"] = json.dumps(DATA | {"edge-data": {"0": {"year": 1}, "7": {}}}).encode()
    H = hr.io.Catalogue().get("tiny")
    assert H.edge_ids.tolist() == [0, 1]
    assert "Ignored 1 key of edge-data" in " ".join(H.notes)


def test_catalogue_parses_xgi_index(server, shared):
    server.files["/index.json"] = gzip.decompress((shared / "data/hif/xgi-data-index.json.gz").read_bytes())
    rows = {row[0]: row[1:] for row in hr.io.Catalogue().to_frame().rows()}
    assert rows["email-eu"][0] == 1005
    assert rows["hyperbard/alls-well-that-ends-well"] == (32, 87, 12, False)
    assert server.requested_paths == ["/index.json"]
