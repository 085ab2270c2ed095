"""Every test that takes `board` runs twice: on a file, and on a server with a token."""

import os
import subprocess
from contextlib import contextmanager

import pytest
from data import SAMPLES

from cascadeboard import Board, _client


@pytest.fixture(scope="session")
def binary():
    path = os.environ.get("CASCADEBOARD_BINARY")
    if not path:
        pytest.exit("set CASCADEBOARD_BINARY to the built binary, as scripts/test does", returncode=2)
    os.environ["CASCADEBOARD_BINARY"] = os.path.abspath(path)
    return os.path.abspath(path)


@pytest.fixture(autouse=True)
def isolated(binary, monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith("CASCADEBOARD_") and name != "CASCADEBOARD_BINARY":
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(_client, "PAUSES", (0,) * len(_client.PAUSES))


@pytest.fixture
def make_token(binary):
    def make(role):
        command = [binary, "--database", "served.db", "token", "create", role, "--role", role]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    return make


@pytest.fixture
def serve(binary, make_token):
    @contextmanager
    def serving(*flags):
        token = make_token("admin")
        command = [binary, "--database", "served.db", "serve", "--listen", "127.0.0.1:0", *flags]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
            try:
                yield next(line for line in process.stdout if line.startswith("Serving on ")).split()[2], token
            finally:
                process.kill()

    return serving


@pytest.fixture
def server(serve):
    with serve() as address_and_token:
        yield address_and_token


@pytest.fixture(params=["file", "server"])
def empty_board(request):
    with Board("board.db") if request.param == "file" else Board(*request.getfixturevalue("server")) as board:
        yield board


@pytest.fixture
def board(empty_board):
    empty_board.add_benchmark("b", SAMPLES)
    return empty_board
