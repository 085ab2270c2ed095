import base64
import json
import re
import sys
import urllib.request
from html.parser import HTMLParser

import pytest
from data import IDS, MIXED, PERFECT, SAMPLES, column, predictions

from cascadeboard import BoardWarning, Error, _board, _keywords


@pytest.fixture
def two_runs(board):
    board.log("b", MIXED, name="mixed", tags={"seed": "01"})
    board.log("b", PERFECT, name="perfect")
    return board


@pytest.fixture
def trained(board):
    """IoU on validation, and on test. A: 1 and 0.5 at epoch 1, 0.5 and 1 at epoch 2. B: 0 and 0, then 1 and 1."""
    stages = {
        ("A", 1): ("ab", "ab", "a", "a"),
        ("A", 2): ("a", "a", "ab", "ab"),
        ("B", 1): ("x", "x", "x", "x"),
        ("B", 2): ("ab", "ab", "ab", "ab"),
    }
    for (recipe, epoch), fields in stages.items():
        for seed in (1, 2):
            tags = {"recipe": recipe, "seed": seed, "epoch": epoch}
            board.log("b", predictions(*fields), name=f"{recipe}{seed}{epoch}", tags=tags)
    return board


def test_scores_keep_ids_as_text_and_figures_as_numbers(two_runs):
    frame = two_runs.scores("b")
    assert list(frame["sample"]) == IDS * 2
    assert list(frame["iou"]) == [1, 0.5, 0.25, 0, 1, 1, 1, 1]
    assert (frame["run_tags.seed"][0], frame["cost_usd"].dtype) == ("01", "float64")
    assert list(two_runs.scores("b", run="mixed", split=["test"])["iou"]) == [0.25, 0]


def test_scores_of_no_runs_are_an_empty_frame(board):
    assert list(board.scores("b")["run"]) == []


def test_only_frames_need_pandas(two_runs, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    assert len(column(two_runs, "iou")) == 8
    with pytest.raises(ImportError, match=r"pip install pandas.*iter_scores"):
        two_runs.scores("b")


def test_leaderboard_compare_and_gate(two_runs):
    ranked = two_runs.leaderboard("b")
    assert ranked.to_pandas()[["name", "iou"]].values.tolist() == [["perfect", 1], ["mixed", 0.4375]]
    assert re.search(r"^2 .* mixed +0\.438 \(", repr(ranked), re.MULTILINE)
    compared = two_runs.compare("b", "mixed", two_runs.runs("b")[1]).to_pandas().set_index("metric")
    assert list(compared.loc["iou", ["base", "candidate", "difference"]]) == [0.4375, 1, 0.5625]
    failed = two_runs.gate("b", "perfect", two_runs.log("b", MIXED[:3], name="lacks a sample"))
    assert not failed and repr(failed).startswith("Gate failed")
    assert two_runs.gate("b", "mixed", "perfect", margin=1).passed


def test_samples_follow_every_page(two_runs, monkeypatch):
    monkeypatch.setattr(_board, "LARGEST_PAGE", 2)
    assert [one["id"] for one in two_runs.samples("b")] == ["=4", "007", "2", "1"]
    assert list(two_runs.samples("b", run="mixed", sort="best", limit=3).to_pandas()["mean"]) == [1, 0.5, 0.25]
    assert [one["id"] for one in two_runs.samples("b", class_="invented_field")] == ["=4", "007"]


def test_diff(two_runs):
    rows = two_runs.diff("b", "mixed", "007").to_pandas()
    assert dict(zip(rows["field"], rows["kind"])) == {"a": "match", "b": "missed", "x": "extra", "y": "extra"}


def test_groups_choose_checkpoints_on_validation(trained):
    groups = trained.groups("b", "tag:recipe", best_on="validation").to_pandas()
    assert sorted(groups[["key", "seeds", "iou"]].values.tolist()) == [["A", 2, 0.5], ["B", 2, 1]]
    compared = trained.compare("b", "A", "B", by="tag:recipe", best_on="validation")
    assert compared["metrics"]["iou"]["mean"] == 0.5
    verdict = trained.gate("b", "B", "A", by="tag:recipe", best_on="validation", margin=0.6)
    assert (verdict.passed, verdict["margin"], verdict["metrics"]["iou"]["mean"]) == (True, 0.6, -0.5)
    with pytest.raises(ValueError, match="needs by"):
        trained.compare("b", "A11", "B11", best_on="validation")


def test_curves_and_table(trained):
    curves = trained.curves("b", "tag:recipe", x="tag:epoch", split="test")
    assert curves.to_pandas()[["key", "x", "iou"]].values.tolist() == [
        ["A", 1, 0.5],
        ["A", 2, 1],
        ["B", 1, 0],
        ["B", 2, 1],
    ]
    assert curves.svg.startswith("<svg") and base64.b64encode(curves.svg.encode()).decode() in curves._repr_html_()
    assert "chosen on validation" in repr(trained.curves("b", "tag:recipe", best_on="validation", splits=True))
    table = trained.table("b", "tag:recipe", "split", from_="test", to="validation", run_tag={"epoch": 1})
    cells = {(row, split): iou for row, split, iou in table.to_pandas()[["row", "column", "iou"]].values}
    assert cells == {("A", "validation"): 1, ("A", "test"): 0.5, ("B", "validation"): 0, ("B", "test"): 0}
    assert "+0.500" in repr(table)


def test_a_benchmark_with_no_runs_can_be_asked(board):
    assert board.leaderboard("b")["runs"] == []
    assert board.curves("b", "method").svg is None
    assert board.table("b", "model", "method")["rows"] == []


def test_nothing_that_is_mistyped_is_ignored(two_runs):
    with pytest.raises(TypeError, match="unknown keyword 'splitt'; did you mean 'split'"):
        two_runs.scores("b", splitt="test")
    with pytest.raises(ValueError, match="run is empty"):
        two_runs.leaderboard("b", run=[])
    with pytest.raises(Error, match=r"(?s)tset.*known values: .*test"):
        two_runs.leaderboard("b", split="tset")
    for ask in (two_runs.samples, two_runs.scores):
        with pytest.warns(BoardWarning, match='nothing has the label "odd"'):
            ask("b", label="odd")


def test_the_keywords_are_the_apis(server):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{server[0]}api/v1/openapi.json") as reply:
        paths = json.load(reply)["paths"]
    for route, method, kind, own in [
        ("scores", "get", _keywords.View, {"format"}),
        ("samples", "get", _keywords.SampleView, {"limit", "after"}),
        ("runs", "delete", _keywords.RunFilters, {"dry_run", "if_match"}),
    ]:
        parameters = paths["/api/v1/benchmarks/{b}/" + route][method]["parameters"]
        assert {key.removesuffix("_") for key in kind.__annotations__} == {p["name"] for p in parameters} - {"b", *own}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.mark.filterwarnings("ignore::cascadeboard.BoardWarning")
def test_users_text_stays_text_and_simulated_data_says_so(empty_board):
    board, odd = empty_board, r"<b>x</b> | **y** \ &amp; $z$ @w"
    board.add_benchmark("b", [*SAMPLES, {"id": odd, "changes": []}], simulated=True)
    own = [*MIXED, {"id": odd, "changes": [{"table": odd, "field": odd, "old": odd, "new": odd}]}]
    run = board.log("b", own, name=odd, method=odd, tags={"epoch": 1})
    board.log("b", PERFECT, name="other", method="other", tags={"epoch": 1})
    for result in [
        run,
        board.runs("b"),
        board.leaderboard("b"),
        board.compare("b", run, "other"),
        board.gate("b", odd, "other", by="method"),
        board.groups("b", "method"),
        board.curves("b", "method"),
        board.table("b", "method", "split"),
        board.samples("b"),
        board.diff("b", run, odd),
        board.plan_deletion("b", all=True),
    ]:
        page = Page(result._repr_html_())
        assert page.tags <= {"div", "p", "img", "table", "thead", "tbody", "tr", "th", "td"} and "td" in page.tags
        for shown in (page.text, repr(result)):
            assert odd in shown and shown.count("The data is simulated.") == 1
    assert set(board.scores("b")["data"]) == set(board.leaderboard("b").to_pandas()["data"]) == {"simulated"}
