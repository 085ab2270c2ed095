"""How the answers show for which cascadeboard has no wording of its own."""

import json

from . import _rows
from ._document import Block, Table, cell
from ._results import Result, Row, Run

# Translucent, so that they suit light and dark notebooks. The first column says the same in words.
TINTS = {"match": "#22c55e22", "wrong_value": "#f59e0b33", "missed": "#ef444426", "extra": "#3b82f626"}


def logged_run(answer: Row) -> Run:
    counts = ", ".join(f"{answer['coverage'][status]:,} {status}" for status in ("answered", "failed", "absent"))
    rows = _rows.by_metric(answer)
    return Run(answer, [f"Run {answer['name']}: {counts}.", Table.of(rows)], rows, answer["simulated"])


def listed_run(facts: Row, simulated: bool) -> Run:
    rows = [_rows.run(facts)]
    return Run(facts, [Table.of(rows)], rows, simulated)


def added_benchmark(answer: Row) -> Result:
    rows = [_rows.pick(answer, "name", "task", "records", "url")]
    return Result(answer, [Table.of(rows)], rows, answer["simulated"])


def diff(case: Row, simulated: bool) -> Result:
    scores = "".join(f", {name} {cell(score)}" for name, score in (case["scores"] or {}).items() if score is not None)
    blocks: list[Block] = [f"{case['run']['name']} on {case['sample']}: {case['status']}{scores}."]
    if case["error"]:
        blocks.append(f"Error: {case['error']}")
    for label, key in (("Truth", "truth"), ("Answer", "answer")):
        if case[key]:
            blocks.append(f"{label}: {json.dumps(case[key], ensure_ascii=False)}")
    if changes := case["rows"]:
        headings = ["Kind", "Table", "Field", "Audit log", "Predicted", "Tier", "Rule"]
        blocks.append(Table(headings, list(map(_change, changes)), [TINTS.get(one["kind"], "none") for one in changes]))
    return Result(case, blocks, list(map(_rows.change, changes)), simulated)


def _change(one: Row) -> list[str]:
    kind = one["kind"].replace("_", " ") + (f" ×{one['count']}" if one["count"] > 1 else "")
    sides = [f'"{side["old"]}" → "{side["new"]}"' if side else "" for side in (one["truth"], one["predicted"])]
    return [kind, one["table"], one["field"], *sides, cell(one["tier"]), cell(one["rule"])]
