"""Small inputs of awkward shapes, each at one and ten times its size, with every process held to 1 GB.

usage: shapes.py RELEASE_FOLDER [SHAPE...]
"""

import json
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

from product import API, Product, Reader, seconds

MOST_MEGABYTES = 1000
LARGEST_PAGE = 2_000_000
Record = dict[str, object]


@dataclass
class Shape:
    samples: Iterable[Record]
    runs: list[list[Record]]
    pages: list[str]
    task: str = "cascade"
    notes: int = 0
    # The status of a page that is past a stated limit.
    statuses: list[int] = field(default_factory=lambda: [200])


def change(name: str, new: str = "1", /, **more: object) -> Record:
    return {"table": "t", "field": name, "old": "", "new": new, **more}


def plain(count: int, keys: Callable[[int], Record], pages: list[str]) -> Shape:
    """With three runs, each right on a different share of the samples."""
    runs: list[list[Record]] = [
        [{"id": f"s{n}", "changes": [change("b" if n % every else "a")]} for n in range(count)] for every in (2, 3, 5)
    ]
    return Shape(({"id": f"s{n}", "changes": [change("a")], **keys(n)} for n in range(count)), runs, pages)


def classes(scale: int) -> Shape:
    chance, count = random.Random(1), 10_000 * scale
    labels = [f"c{n % (1000 * scale)}" for n in range(count)]
    run: list[Record] = [
        {"id": f"s{n}", "label": label if chance.random() < 0.7 else chance.choice(labels)}
        for n, label in enumerate(labels)
    ]
    samples: list[Record] = [{"id": f"s{n}", "label": label} for n, label in enumerate(labels)]
    return Shape(samples, [run], ["?metric=macro_f1", "classes"], task="label")


def tag_names(scale: int) -> Shape:
    return plain(40_000 * scale, lambda n: {"tags": {f"n{n}": "v"}}, ["", "slices", "compare", "samples?q=v"])


def tag_values(scale: int) -> Shape:
    return plain(20_000 * scale, lambda n: {"tags": {"key": f"v{n}"}}, ["slices?by=tag:key", "compare"])


def filters(scale: int) -> Shape:
    shape = plain(100, lambda _: {}, ["samples?" + "&".join(f"table={n}" for n in range(600 * scale))])
    shape.statuses = [200, 400]
    return shape


def patterns(scale: int) -> Shape:
    chance = random.Random(1)
    records: list[Record] = [
        {"id": f"s{n}", "changes": [change(f"f{chance.randrange(2000)}") for _ in range(15)]}
        for n in range(3000 * scale)
    ]
    ignore = "\n".join(f"*x{n}*.*y" for n in range(1000))
    return Shape(records, [records], ["profile?" + urlencode({"ignore": ignore})])


def cause_chain(scale: int) -> Shape:
    depth = 2000 * scale
    changes = [change(f"f{n}", rule=f"rule {n}.", **({"cause": n - 1} if n else {})) for n in range(depth)]
    trace = [{"role": "tool", "content": f"no rule {n} here"} for n in range(depth)]
    return Shape([{"id": "s", "changes": changes}], [[{"id": "s", "changes": [], "trace": trace}]], ["diff?sample=s"])


def notes(scale: int) -> Shape:
    shape = plain(100, lambda _: {}, ["runs/run0", "diff?sample=s0"])
    shape.notes = 2000 * scale
    return shape


def steps(scale: int) -> Shape:
    return plain(5000 * scale, lambda n: {"trajectory": f"t{n % 10}", "step": n // 10 + 1}, ["horizon?mode=upto", ""])


def long_value(scale: int) -> Shape:
    truth, guess = ([change("a", letter * 500_000 * scale)] for letter in "xy")
    return Shape([{"id": "s", "changes": truth}], [[{"id": "s", "changes": guess}]], ["diff?sample=s"])


def long_trace(scale: int) -> Shape:
    trace = [{"role": "user", "content": f"message {n}"} for n in range(5000 * scale)]
    return Shape([{"id": "s", "changes": []}], [[{"id": "s", "changes": [], "trace": trace}]], ["diff?sample=s"])


def wrong_values(scale: int) -> Shape:
    chance = random.Random(1)
    truth, guess = (
        [change(f"f{n}", "".join(chance.choices("abcdefgh ", k=1900))) for n in range(100 * scale)] for _ in range(2)
    )
    return Shape([{"id": "s", "changes": truth}], [[{"id": "s", "changes": guess}]], ["diff?sample=s"])


def invented(scale: int) -> Shape:
    shape = plain(2000, lambda _: {}, ["samples?class=invented_field&table=t&field=b"])
    shape.runs = [shape.runs[n % 3] for n in range(20 * scale)]
    return shape


def write(path: Path, records: Iterable[Record]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def finished_page(reader: Reader, address: str, statuses: list[int]) -> bytes:
    while b'http-equiv="refresh"' in (page := reader.request("GET", address, statuses)):
        time.sleep(0.05)
    return page


def measure(make: Callable[[int], Shape], scale: int, product: Product, folder: Path) -> str:
    shape = make(scale)
    benchmark = write(folder / "benchmark.jsonl", shape.samples)
    runs = [write(folder / f"run{n}.jsonl", run) for n, run in enumerate(shape.runs)]
    took = seconds(partial(product.run, "import", "benchmark", benchmark, "--name", "load", "--task", shape.task))
    took += seconds(partial(product.run, "import", "run", *runs, "--benchmark", "load"))
    with product.serving() as server:
        reader = Reader(server.port)
        note = json.dumps({"run": "run0", "sample": "s0", "author": "bench", "text": "a note " * 20})
        took += sum(seconds(partial(reader.request, "POST", f"{API}/notes", [201], note)) for _ in range(shape.notes))
        slowest, largest = server.seconds_to_leaderboard, 0
        for address in ["/", *(f"/b/load/{page}" for page in shape.pages)]:
            start = time.perf_counter()
            largest = max(largest, len(finished_page(reader, address, shape.statuses)))
            slowest = max(slowest, time.perf_counter() - start)
        peak = server.peak_megabytes()
    if largest > LARGEST_PAGE:
        sys.exit(f"{make.__name__} at {scale} times has a page of {largest:,} bytes")
    return f"stored in {took:5.2f} s; slowest page {slowest:5.2f} s, largest {largest / 1000:4.0f} KB; {peak:3.0f} MB"


def self_inserting_rule(scale: int, product: Product, folder: Path) -> str:
    insert = {"do": "insert", "table": "u_item", "values": {"u_n": "1"}}
    world = {
        "tables": {"u_item": {"u_n": {"type": "integer"}}},
        "records": {"u_item": {"A": {"u_n": 0}}},
        "rules": [{"name": "spawn", "table": "u_item", "when": "after", "then": [insert] * 3}],
    }
    (folder / "worlds").mkdir()
    write(folder / "worlds/one.json", [dict(world)])
    size = ["--transitions", str(10 * scale)]
    took = seconds(partial(product.run, "gym", "generate", "--from", folder / "worlds", "--out", folder / "gym", *size))
    return f"made in {took:5.2f} s"


def main() -> None:
    shapes = [classes, tag_names, tag_values, filters, patterns, cause_chain, notes, steps]
    shapes += [long_value, long_trace, wrong_values, invented]
    trials: dict[str, Callable[[int, Product, Path], str]] = {make.__name__: partial(measure, make) for make in shapes}
    trials["self_inserting_rule"] = self_inserting_rule
    for name in sys.argv[2:] or trials:
        for scale in (1, 10):
            with tempfile.TemporaryDirectory() as folder:
                product = Product(Path(sys.argv[1]).resolve() / "cascadeboard", f"{folder}/shape.db", MOST_MEGABYTES)
                print(f"  {name:<20}{scale:3}x  {trials[name](scale, product, Path(folder))}", flush=True)


if __name__ == "__main__":
    main()
