import numpy as np
import pytest
from data import MIXED, names

from cascadeboard import Error


@pytest.fixture(autouse=True)
def four_runs(board):
    for recipe in "AB":
        for epoch in (1, 2):
            board.log("b", MIXED, name=f"{recipe}{epoch}", tags={"recipe": recipe, "epoch": epoch})


def test_archive_and_bring_back(board):
    archived = board.archive("b", run_tag={"recipe": "A", "epoch": np.arange(1, 3)})
    assert [(run.name, run["archived"]) for run in archived] == [("A1", True), ("A2", True)]
    assert {run["name"] for run in board.leaderboard("b")["runs"]} == {"B1", "B2"}
    assert names(board.unarchive("b", state="archived", except_tag="epoch:1")) == ["A2"]
    assert [run["archived"] for run in board.runs("b")] == [True, False, False, False]


def test_tag_and_untag(board):
    (tagged,) = board.tag("b", {"keep": True, "epoch": None}, run=board.runs("b")[3])
    assert tagged["about"]["tags"] == {"recipe": "B", "keep": "true"}
    assert board.runs("b")[3] == tagged


def test_a_deletion_says_what_will_go_and_waits(board):
    plan = board.plan_deletion("b", run_tag={"epoch": 1})
    assert (names(plan.runs), plan.notes) == (["A1", "B1"], 0)
    assert repr(plan).startswith("Nothing is deleted yet. confirm() deletes 2 runs and 0 notes")
    assert len(board.runs("b")) == 4
    assert names(plan.confirm()) == names(plan.confirm()) == ["A1", "B1"]
    assert names(board.runs("b")) == ["A2", "B2"]


def test_a_run_that_arrives_after_the_plan_stops_it(board):
    plan = board.plan_deletion("b", run_tag={"recipe": "A"})
    board.log("b", MIXED, name="A3", tags={"recipe": "A"})
    with pytest.raises(Error, match="picks other runs"):
        plan.confirm()
    assert len(board.runs("b")) == 5


def test_no_empty_filter_widens_a_change(board):
    empty = [None, "", " ", [], [None], ["A1", ""], {}, {"epoch": None}, {"epoch": []}, np.nan, np.array([])]
    for change in (board.plan_deletion, board.archive):
        for key in ("run", "run_tag", "except_tag", "q", "method"):
            for value in empty:
                with pytest.raises(ValueError):
                    change("b", state="shown", **{key: value})
        with pytest.raises(ValueError, match="no filter"):
            change("b")
        with pytest.raises(Error, match="no filter"):
            change("b", all=False)
        with pytest.raises(TypeError, match="unknown keyword 'tag'"):
            change("b", state="shown", tag="epoch:1")
    assert [run["archived"] for run in board.runs("b")] == [False] * 4
