"""Threads, forks, Ctrl-C, and the child process of a board with no server."""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from data import MIXED, SAMPLES, column, names

import cascadeboard
from cascadeboard import Board, Error, _wire


def child_of(board):
    return board._client.transport._child._process


def log_and_close(board):
    board.log("b", MIXED, name="worker")
    board.close()


def test_threads_each_get_their_own_answer(board):
    wanted = [f"r{number}" for number in range(12)]
    with ThreadPoolExecutor(4) as pool:
        assert names(pool.map(lambda name: board.log("b", MIXED, name=name), wanted)) == wanted
        assert list(pool.map(lambda name: column(board, "run", run=name)[0], wanted)) == wanted


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_worker_process_can_use_the_board(board, method):
    worker = multiprocessing.get_context(method).Process(target=log_and_close, args=(board,))
    worker.start()
    worker.join()
    assert (worker.exitcode, names(board.runs("b"))) == (0, ["worker"])


def run_python(script):
    environment = os.environ | {"PYTHONPATH": str(Path(cascadeboard.__file__).parent.parent)}
    command = [sys.executable, "-X", "dev", "-c", script]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, start_new_session=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_fork_neither_shares_nor_stops_the_child_though_the_lock_was_held():
    run_python("""
import os, sys, cascadeboard
board = cascadeboard.Board()
pipe = board._client.transport
first = pipe._child._process.pid
pipe._lock.acquire()
if os.fork() == 0:
    board.benchmarks()
    sys.exit(pipe._child._process.pid == first)
pipe._lock.release()
assert os.wait()[1] == 0
assert board.benchmarks() == [] and pipe._child._process.pid == first
""")


def test_ctrl_c_at_a_terminal_does_not_reach_the_child():
    with Board() as board:
        assert os.getpgid(child_of(board).pid) != os.getpgid(0)


def test_ctrl_c_amid_an_answer_leaves_the_board_usable(board, monkeypatch):
    board.log("b", MIXED, name="r")

    def interrupted(response):
        with response:
            signal.default_int_handler(signal.SIGINT, None)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(_wire.Reply, "read", interrupted)
        board.benchmarks()
    assert column(board, "iou") == [1, 0.5, 0.25, 0]


def test_an_unfinished_stream_holds_up_nothing(board):
    board.log("b", MIXED, name="r")
    rows = board.iter_scores("b")
    assert next(rows)["iou"] == 1
    assert names(board.runs("b")) == ["r"]
    assert next(rows)["iou"] == 0.5


def test_an_upload_that_is_refused_unread_gives_the_reason(board):
    with pytest.raises(Error, match="rollout") as refused:
        board.log("b", [{"id": "1", "output": "x" * (9 << 20)}], name="r", rollout="sideways")
    assert (refused.value.status, board.runs("b")) == (400, [])


def test_a_child_is_kept_and_one_that_died_is_replaced(monkeypatch, tmp_path):
    monkeypatch.setenv("CASCADEBOARD_SERVER", "not for this board")
    with Board("board.db") as board:
        first = child_of(board)
        board.add_benchmark("b", SAMPLES)
        with pytest.raises(Error):
            board.runs("none")
        assert child_of(board) is first
        first.kill()
        (tmp_path / "elsewhere").mkdir()
        monkeypatch.chdir("elsewhere")
        assert board.benchmarks()[0]["samples"] == 4


def test_the_child_ends_with_its_board():
    closed, dropped = Board(), Board()
    children = [child_of(closed), child_of(dropped)]
    closed.close()
    del dropped
    gc.collect()
    assert [child.returncode for child in children] == [0, 0]


def test_what_cannot_be_opened_says_why(monkeypatch):
    Path("notes.txt").write_text("This is no database, though it is long enough to have the header of one.\n" * 9)
    with pytest.raises(Error, match="notes.txt"):
        Board("notes.txt")
    with pytest.raises(ValueError, match="only a server takes a token"):
        Board("board.example.com", "token")
    monkeypatch.setenv("CASCADEBOARD_BINARY", "./absent")
    with pytest.raises(Error, match="absent cannot be run"):
        Board()
