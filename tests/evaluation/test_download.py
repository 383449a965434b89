"""Downloads, from a server on loopback that stands in for the real host."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pooch
import pytest

import lear_fast as lf
from lear_fast.evaluation import sources

FILE = "EN-RG-65.txt"
CONTENT = b"dog\thound\t4\ndog\trock\t1\n"
VECTORS = {"dog": [1, 0], "hound": [1, 0.1], "rock": [0, 1]}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.server.status is None:  # the connection drops, as when offline
            return
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(self.server.content)))
        self.end_headers()
        self.wfile.write(self.server.content)

    def log_message(self, *args):
        pass


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def server(monkeypatch, cache):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.content = [], 200, CONTENT
        monkeypatch.setattr(sources, "_HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setitem(sources.SHA256, FILE, hashlib.sha256(CONTENT).hexdigest())
        monkeypatch.setattr(pooch, "os_cache", lambda name: cache)
        monkeypatch.delenv("LEAR_FAST_DATA", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def score(**options):
    return lf.evaluate(VECTORS, "rg65", **options)["rg65"].score


def test_a_set_is_downloaded_once(server, cache):
    assert [score(), score()] == pytest.approx([1, 1])
    [request] = server.requests
    assert request.endswith(f"/word-sim/{FILE}")
    assert [(path.name, path.read_bytes()) for path in cache.iterdir()] == [(FILE, CONTENT)]


def test_a_damaged_copy_is_fetched_again(server, cache):
    cache.mkdir()
    (cache / FILE).write_bytes(b"dog\thound\t1\ndog\trock\t4\n")
    assert (score(), len(server.requests)) == (pytest.approx(1), 1)


def test_a_wrong_checksum_is_refused_and_nothing_is_kept(server, cache):
    server.content = CONTENT + b"dog\tdog\t0\n"
    with pytest.raises(ValueError, match="does not match its checksum"):
        score()
    assert list(cache.iterdir()) == []


@pytest.mark.parametrize("status", [None, 404])
def test_a_failed_download_says_which_file_to_put_where(server, cache, status):
    server.status = status
    with pytest.raises(OSError, match="could not download") as failure:
        score()
    assert f"save {sources.address(FILE)} as {cache / FILE}" in str(failure.value)
    (cache / FILE).write_bytes(CONTENT)
    assert score() == pytest.approx(1)


def test_a_given_folder_is_never_downloaded_to(server, write, tmp_path, monkeypatch):
    monkeypatch.setenv("LEAR_FAST_DATA", str(tmp_path / "other"))
    with pytest.raises(FileNotFoundError, match=rf"other.{FILE} is missing: save http"):
        score()
    write(CONTENT, FILE)
    assert (score(data_dir=tmp_path), server.requests) == (pytest.approx(1), [])
