import re
import shlex
import statistics
import subprocess
from pathlib import Path

import pytest

TUTORIAL = (Path(__file__).parents[2] / "docs/tutorial.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", TUTORIAL, re.DOTALL | re.MULTILINE)


def iou(truth, prediction):
    true, predicted = ({(one["table"], one["field"]) for one in record["changes"]} for record in (truth, prediction))
    return len(true & predicted) / len(true | predicted) if true | predicted else 1


def test_the_tutorial_runs_as_it_is_written(binary, capsys):
    install, generate = blocks("sh")
    assert "pip install" in install and generate.startswith("cascadeboard ")
    subprocess.run([binary, *shlex.split(generate)[1:]], check=True)
    names = {}
    for block in blocks("python"):
        exec(block, names)  # noqa: S102

    with names["board"] as board:
        kept = sorted((run["about"]["tags"]["recipe"], run["about"]["tags"]["seed"]) for run in board.runs("gym"))
    assert kept == [(recipe, seed) for recipe in ("action", "world") for seed in "123"]
    # What the prose says of the outcome.
    difference = names["decision"]["metrics"]["iou"]
    assert [difference["low"], difference["high"]] == pytest.approx([-0.02, 0.02], abs=0.005)
    assert "at least as much as every ranked run" in capsys.readouterr().out
    assert len(names["plan"].runs) == 18
    assert [len(curve["points"]) for curve in names["curves"]["groups"]] == [4, 4]
    assert "simulated" in Path("curves.svg").read_text("utf-8").lower()
    last = statistics.mean(iou(sample, names["predictor"].predict(sample)) for sample in names["samples"])
    assert names["run"]["metrics"]["iou"]["mean"] == pytest.approx(last)
