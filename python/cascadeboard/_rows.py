"""The API's nested answers as flat rows. Nothing is computed here."""

from collections.abc import Mapping
from typing import Any

from ._results import Row

Json = Mapping[str, Any]


def pick(data: Json, *keys: str) -> Row:
    return {key: data[key] for key in keys}


def estimates(metrics: Json) -> Row:
    """`iou`, `iou.low` and `iou.high`, and for a group its seeds' `iou.sd`, for each metric."""
    parts = {"": "mean", ".low": "low", ".high": "high", ".sd": "sd"}
    return {name + end: one[part] for name, one in metrics.items() for end, part in parts.items() if part in one}


def by_metric(answer: Json) -> list[Row]:
    return [{"metric": name, **pick(one, "mean", "low", "high", "n")} for name, one in answer["metrics"].items()]


def benchmark(one: Json) -> Row:
    return {**pick(one, "name", "task", "samples", "runs"), "simulated": one["about"]["simulated"]}


def run(one: Json) -> Row:
    about = one["about"]
    return {**pick(one, "name", "id", "archived", "notes"), **pick(about, "model", "method"), **_tags(about)}


def leaderboard(answer: Json) -> list[Row]:
    keys = ("rank", "name", "id", "answered", "failed", "absent", "model", "method")
    return [_beside(pick(one, *keys) | _tags(one), estimates(one["metrics"])) for one in answer["runs"]]


def comparison(answer: Json) -> list[Row]:
    def row(name: str, difference: Json) -> Row:
        sides = {side: answer[side]["metrics"].get(name, {}).get("mean") for side in ("base", "candidate")}
        return {"metric": name, **sides, "difference": difference["mean"], **pick(difference, "low", "high", "p")}

    return [row(name, difference) for name, difference in answer["metrics"].items()]


def sample(one: Json) -> Row:
    return pick(one, "id", "split", "world", "step", "tool", "truth", "changes", "mean")


def group(one: Json, metric: str | None) -> Row:
    """`metric` comes first."""
    metrics = dict(sorted(one["metrics"].items(), key=lambda item: item[0] != metric))
    counts = {"runs": len(one["runs"]), "samples": next(iter(metrics.values()))["n"]}
    return _beside(pick(one, "key", "seeds") | counts, estimates(metrics))


def curves(answer: Json) -> list[Row]:
    return [
        _beside({**pick(curve, "key", "split"), "x": point["x"]}, estimates(point["metrics"]))
        for curve in answer["groups"]
        for point in curve["points"]
    ]


def table(answer: Json) -> list[Row]:
    return [
        _beside({"row": row["key"], "column": column}, estimates(cell["metrics"]))
        for row in answer["rows"]
        for column, cell in zip(answer["columns"], row["cells"], strict=True)
        if cell
    ]


def change(one: Json) -> Row:
    sides = {f"{side}.{end}": (one[side] or {}).get(end) for side in ("truth", "predicted") for end in ("old", "new")}
    return {**pick(one, "kind", "table", "field"), **sides, **pick(one, "count", "tier", "rule")}


def _tags(about: Json) -> Row:
    return {f"run_tags.{name}": value for name, value in about["tags"].items()}


def _beside(keys: Row, figures: Row) -> Row:
    """A reported metric may have any name, so one that is taken becomes `metrics.NAME`."""
    return keys | {f"metrics.{name}" if name in keys else name: value for name, value in figures.items()}
