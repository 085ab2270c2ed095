import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from data import IDS, MIXED, PERFECT, SAMPLES, changes, column, names

from cascadeboard import BoardWarning, Error


def file_of(records):
    path = Path("run.jsonl")
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def rows_of(records):
    return [{"id": record["id"], **change} for record in records for change in record["changes"]]


SOURCES = {
    "list": lambda: MIXED,
    "generator": lambda: (record for record in MIXED),
    "with a first line": lambda: [{"run": {"name": "overridden"}}, *MIXED],
    "dict of changes": lambda: {record["id"]: record["changes"] for record in MIXED},
    "dict of records": lambda: {record["id"]: {"changes": record["changes"]} for record in MIXED},
    "frame": lambda: pd.DataFrame(MIXED),
    "frame by id": lambda: pd.DataFrame(MIXED).set_index("id"),
    "frame of changes": lambda: pd.DataFrame(rows_of(MIXED)),
    "arrays": lambda: [{"id": np.str_(one["id"]), "changes": np.array(one["changes"])} for one in MIXED],
    "path": lambda: file_of(MIXED),
    "path as text": lambda: str(file_of(MIXED)),
}


def test_every_kind_of_source_gives_the_same_run(board):
    for name, source in SOURCES.items():
        run = board.log("b", source(), name=name, tags={"seed": np.int64(1), "epoch": 7.0, "no": None}, model="m")
        assert (run.name, run["metrics"]["iou"]["mean"]) == (name, 0.4375)
        assert column(board, "iou", run=run) == [1, 0.5, 0.25, 0]
    for run in board.runs("b"):
        assert (run["about"]["tags"], run["about"]["model"]) == ({"seed": "1", "epoch": "7"}, "m")


def test_a_frames_gaps_are_missing_and_its_whole_numbers_stay_whole(board):
    frame = pd.DataFrame(
        {
            "id": [1.0, 2.0],
            "changes": [changes("ab"), np.nan],
            "error": pd.array([pd.NA, "timeout"], dtype="string"),
            "trial": [np.nan, 2],
            "input_tokens": [30, None],
            "metrics.loss": np.array([0.1, np.nan], dtype="float32"),
            "metrics.ok": [np.True_, np.False_],
            "at": [pd.Timestamp("2026-01-31"), pd.NaT],
        }
    )
    board.log("b", frame, name="r")
    assert column(board, "status") == ["answered", "failed", "absent", "absent"]
    first = next(board.iter_scores("b"))
    assert (first["iou"], first["input_tokens"], first["loss"], first["ok"]) == (1, 30, 0.1, 1)
    assert board.diff("b", "r", 2)["trials"] == [2]


def test_a_changes_values_keep_their_spelling(board):
    board.log("b", pd.DataFrame({"id": "1", "table": "t", "field": ["a", "b"], "old": 0, "new": [1, None]}), name="gap")
    values = [np.float32(0.1), np.nan, np.bool_(True), 2.0, np.datetime64("2026-01-31T14:05:09")]
    own = [{"table": "t", "field": f"f{at}", "old": np.int8(0), "new": new} for at, new in enumerate(values)]
    board.log("b", [{"id": 1, "changes": own}], name="numpy")

    def predicted(run):
        return [row["predicted"]["new"] for row in board.diff("b", run, "1")["rows"] if row["predicted"]]

    assert predicted("gap") == ["1", ""]
    assert predicted("numpy") == ["0.1", "", "true", "2.0", "2026-01-31 14:05:09"]


def test_a_loss_ranks_the_lowest_first_and_may_diverge(board):
    for name, losses in {"high": [4, 4, np.inf, np.nan], "low": [1, 2, None, None]}.items():
        records = [{**one, "metrics": {"loss": loss}} for one, loss in zip(PERFECT, losses, strict=True)]
        with pytest.warns(BoardWarning, match="no score in it"):
            board.log("b", records, name=name, lower_is_better="loss")
    ranked = board.leaderboard("b", metric="loss")["runs"]
    assert [(run["name"], run["metrics"]["loss"]["mean"]) for run in ranked] == [("low", 1.5), ("high", 4)]
    with pytest.raises(ValueError, match="lower_is_better cannot be given with a file"):
        board.log("b", file_of(MIXED), name="r", lower_is_better=["loss"])


def test_logging_again_stores_nothing_and_other_content_is_refused(board):
    first, again = (board.log("b", MIXED, name="r") for _ in range(2))
    assert (first["new"], again["new"], again.id) == (True, False, first.id)
    assert first.url.startswith("http://") and first.url.endswith(f"/b/b/runs/{first.id}")
    with pytest.raises(Error) as refused:
        board.log("b", PERFECT, name="r")
    assert pickle.loads(pickle.dumps(refused.value)).status == 409


def test_tags_that_a_repeat_did_not_store_are_warned_of(board):
    board.log("b", MIXED, name="r", tags={"seed": 1})
    board.log("b", MIXED, name="r", tags={"seed": 1})
    with pytest.warns(BoardWarning, match="was there already, and keeps its own tags"):
        board.log("b", MIXED, name="r", tags={"seed": 2})


def test_a_fault_leads_to_the_users_record(board):
    faulty = [*MIXED[:2], {"id": "007", "changes": [{"table": "t"}]}]
    with pytest.raises(Error, match=r'^predictions\[2\]: change 1: it has no "field"\nhelp: .*skip_bad=True'):
        board.log("b", faulty, name="r")
    with pytest.raises(Error, match=r"^run.jsonl line 3: "):
        board.log("b", file_of(faulty), name="r")
    with pytest.raises(Error, match=r'^predictions\[1\]: .*"nobody"'):
        board.log("b", rows_of([MIXED[1], {"id": "nobody", "changes": changes("a")}]), name="r")
    with pytest.raises(TypeError, match=r"^predictions\[1\]: a value of type object"):
        board.log("b", [MIXED[0], {"id": "2", "changes": changes("a", new=object())}], name="r")
    assert board.runs("b") == []
    with pytest.warns(BoardWarning, match=r"1 left out as faulty, such as predictions\[2\]") as caught:
        assert board.log("b", faulty, name="r", skip_bad=True)["records"] == 2
    assert caught[0].filename == __file__


def test_what_is_no_run_is_refused(board):
    def breaks():
        yield MIXED[0]
        raise RuntimeError("out of memory")

    for source, error in [(breaks(), RuntimeError), (iter([]), ValueError), (MIXED[0], TypeError), (["1"], TypeError)]:
        with pytest.raises(error):
            board.log("b", source, name="r")
    assert board.runs("b") == []


def test_a_generator_may_read_from_the_same_board(board):
    copied = ({"id": sample["id"], "changes": sample["changes"]} for sample in board.read_benchmark("b"))
    with pytest.warns(BoardWarning, match="every prediction equals the truth"):
        assert board.log("b", copied, name="r")["metrics"]["exact"]["mean"] == 1
    assert [sample["id"] for sample in board.read_benchmark("b")] == IDS


def test_names_can_hold_anything(empty_board):
    odd = "../a b/%2F?é#&=+"
    empty_board.add_benchmark(odd, SAMPLES, tags={"k": "a=b:c"})
    empty_board.log(odd, MIXED, name=odd, tags={"k": odd})
    assert names(empty_board.archive(odd, run_tag={"k": odd})) == [odd]
    assert [(one["name"], one["about"]["tags"]) for one in empty_board.benchmarks()] == [(odd, {"k": "a=b:c"})]
    with pytest.raises(Error, match='there is no benchmark "other"') as missing:
        empty_board.leaderboard("other")
    assert missing.value.status == 404


def test_another_task(empty_board):
    empty_board.add_benchmark("b", pd.DataFrame({"id": [1, 2], "label": [0, 1]}), task="label")
    empty_board.log("b", pd.DataFrame({"id": [1, 2], "label": np.array([0, 0])}), name="r")
    assert column(empty_board, "accuracy") == [1, 0]
    assert 'Truth: {"label": "1"}\n\nAnswer: {"label": "0"}' in repr(empty_board.diff("b", "r", 2))


def test_metrics_on_rows_of_changes_are_refused(board):
    rows = [{"id": "007", "table": "t", "field": "a", "old": "", "new": "1", "metrics.loss": 0.5}]
    with pytest.raises(ValueError, match="metrics belong to a sample"):
        board.log("b", rows, name="r")


def test_a_column_of_diverged_losses_is_warned_of(board):
    with pytest.warns(BoardWarning, match="no score in it"):
        board.log("b", [{**one, "metrics.loss": np.nan} for one in PERFECT], name="r")
