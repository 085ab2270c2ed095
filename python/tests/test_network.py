"""A server behind a proxy that fails on cue, and a server's refusals."""

import random
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

import pytest
from data import MIXED, SAMPLES, column, names

from cascadeboard import Board, Error, _client


class Flaky(BaseHTTPRequestHandler):
    """Each request whose line holds `server.cue` meets the next of `server.faults`."""

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_cued = self.server.cue in self.requestline
        self.server.attempts += is_cued
        fault = self.server.faults.pop(0) if is_cued and self.server.faults else None
        if isinstance(fault, tuple):
            return self.answer(*fault, b"<html>a proxy's page</html>")
        upstream = HTTPConnection(self.server.upstream)
        upstream.request(self.command, self.path, body, dict(self.headers))
        reply = upstream.getresponse()
        content = reply.read()
        upstream.close()
        if fault == "cut":
            self.answer(reply.status, {"Content-Length": len(content)}, content[: content.index(b"\n") + 1])
        elif fault != "lost":
            self.answer(reply.status, {"Content-Length": len(content)}, content)

    do_GET = do_POST = do_PATCH = do_DELETE = relay

    def answer(self, status, headers, content):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def flaky(server):
    with HTTPServer(("127.0.0.1", 0), Flaky) as proxy:
        proxy.upstream = urlsplit(server[0]).netloc
        board = Board(f"http://127.0.0.1:{proxy.server_port}", server[1])

        def fail(cue, *faults):
            proxy.cue, proxy.faults, proxy.attempts = cue, list(faults), 0
            return proxy

        fail("")
        thread = threading.Thread(target=proxy.serve_forever, args=(0.01,))
        thread.start()
        try:
            board.add_benchmark("b", SAMPLES)
            yield board, fail
        finally:
            proxy.shutdown()
            thread.join()


def test_a_generator_is_stored_once_whatever_is_lost(flaky):
    board, fail = flaky
    proxy, state = fail("POST", (502, {}), "lost", (503, {})), random.getstate()
    assert board.log("b", iter(MIXED), name="r")["metrics"]["iou"]["mean"] == 0.4375
    assert (proxy.attempts, names(board.runs("b"))) == (4, ["r"])
    assert random.getstate() == state


def test_a_part_of_a_stream_does_not_pass_for_the_whole(flaky):
    board, fail = flaky
    board.log("b", MIXED, name="r")
    fail("/scores", "cut")
    assert column(board, "iou") == [1, 0.5, 0.25, 0]


def test_a_bulk_change_whose_answer_is_lost_still_reports_its_runs(flaky):
    board, fail = flaky
    for name in "xyz":
        board.log("b", MIXED, name=name, tags={"own": name})
    fail("if_match", "lost", None, "lost", None, "lost", None)
    assert names(board.archive("b", q="own:x", state="shown")) == ["x"]
    assert names(board.tag("b", {"own": None}, run_tag={"own": "y"})) == ["y"]
    assert names(board.plan_deletion("b", run="z").confirm()) == ["z"]
    left = [(run.name, run["archived"], run["about"]["tags"]) for run in board.runs("b")]
    assert left == [("x", True, {"own": "x"}), ("y", False, {})]


def test_retries_wait_as_asked_and_end(flaky, monkeypatch):
    board, fail = flaky
    pauses = []
    monkeypatch.setattr(_client.time, "sleep", pauses.append)
    proxy = fail("GET", (429, {"Retry-After": 7}), (503, {"Retry-After": 9999}), *[(504, {})] * 9)
    with pytest.raises(Error, match="status 504"):
        board.benchmarks()
    assert (proxy.attempts, pauses) == (6, [7, 60, 0, 0, 0])
    fail("GET", *["lost"] * 6)
    with pytest.raises(Error, match="did not answer") as silent:
        board.benchmarks()
    assert silent.value.status is None


def test_a_refusal_a_redirect_and_a_foreign_page_are_not_retried(flaky):
    board, fail = flaky
    for fault, message in [
        (None, "no benchmark"),
        ((302, {"Location": "/sign-in"}), "redirects to /sign-in"),
        ((200, {}), "not cascadeboard's"),
    ]:
        proxy = fail("/runs", fault)
        with pytest.raises(Error, match=message):
            board.runs("none")
        assert proxy.attempts == 1


def test_tokens(server, make_token, monkeypatch):
    address, token = server
    with pytest.raises(Error) as refused:
        Board(address, "wrong").benchmarks()
    assert refused.value.status == 401
    monkeypatch.setenv("CASCADEBOARD_TOKEN", token)
    Board(address).add_benchmark("b", SAMPLES)
    assert token not in repr(Board(address))
    # Longer than a socket's buffers, so that the refusal comes in the middle of the upload.
    with pytest.raises(Error) as refused:
        Board(address, make_token("read")).log("b", [{"id": "1", "output": "x" * (24 << 20)}], name="r")
    assert refused.value.status == 403


def test_a_base_path(serve):
    with serve("--base-path", "/tools/board") as (address, token):
        board = Board(address, token)
        board.add_benchmark("b", SAMPLES)
        run = board.log("b", MIXED, name="r")
        assert run.url == f"http://{urlsplit(address).netloc}/tools/board/b/b/runs/{run.id}"
