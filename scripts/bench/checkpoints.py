"""A sweep of many checkpoints, logged from Python. `scripts/benchmark checkpoints` calls it.

usage: checkpoints.py RELEASE_FOLDER [RUNS]
"""

import json
import os
import random
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from measure import Bench, new_filter, p95, report
from product import API, Product, Reader, Server, seconds

import cascadeboard

SAMPLES, RECIPES, SEEDS = 5_000, "ABCD", 5
# The checkpoints take turns among this many files of predictions, since a file for each would fill 13 GB.
FILES = 97
ADDRESSES = {
    "the leaderboard": "/b/load?",
    "Curves": "/b/load/curves?",
    "Runs": "/b/load/runs?",
    "the API's leaderboard, 200 runs a page": f"{API}/leaderboard?limit=200",
}


def log(board: cascadeboard.Board, number: int, predictions: Path | list[dict[str, object]]) -> None:
    recipe, seed = RECIPES[number % len(RECIPES)], number // len(RECIPES) % SEEDS
    epoch = number // (len(RECIPES) * SEEDS)
    tags = {"recipe": recipe, "seed": seed, "epoch": epoch}
    board.log("load", predictions, name=f"{recipe}-s{seed}-e{epoch}", tags=tags)


def while_logging(server: Server, board: cascadeboard.Board, numbers: range, workload: Path) -> None:
    """Each page is asked for just after a checkpoint has arrived, so no answer that is cached can serve."""
    records = [json.loads(line) for line in (workload / "runs/run-000.jsonl").read_text().splitlines()]
    reader, logging = Reader(server.port), []
    times: dict[str, list[float]] = {name: [] for name in ADDRESSES}
    for number in numbers:
        logging.append(seconds(partial(log, board, number, records)))
        for name, address in ADDRESSES.items():
            times[name].append(reader.time(address, True))
    report("one more checkpoint, from dicts", f"median {median(logging) * 1000:.0f} ms, p95 {p95(logging):.0f} ms")
    chance = random.Random(1)
    for name, address in ADDRESSES.items():
        again = [reader.time(address, True) for _ in range(40)]
        filtered = [reader.time(address + new_filter(chance), True) for _ in range(40)]
        figures = f"{p95(times[name]):.0f} ms after a checkpoint, {p95(again):.0f} again, {p95(filtered):.0f} filtered"
        report(f"p95 of {name}", figures)


def serve(product: Product, numbers: range, workload: Path) -> None:
    with product.serving() as server:
        report("from start to the first leaderboard", f"{server.seconds_to_leaderboard:.2f} s")
        server.wait_until_idle()
        while_logging(server, cascadeboard.Board(f"http://127.0.0.1:{server.port}"), numbers, workload)
        report("the server's peak memory", f"{server.peak_megabytes():.0f} MB")
        reader = Reader(server.port)
        for page in ["tiers", "failures", "samples", "compare/groups", "table"]:
            report(f"first use of /{page}", f"{reader.time(f'/b/load/{page}', True) * 1000:.0f} ms")
        report("and after those", f"{server.peak_megabytes():.0f} MB")


def main() -> None:
    runs = int(sys.argv[2]) if len(sys.argv) > 2 else 2_000
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(sys.argv[1]).resolve(), Path(folder))
        workload, product = bench.workload(SAMPLES, FILES), bench.product()
        os.environ["CASCADEBOARD_BINARY"] = str(product.binary)
        product.run("import", "benchmark", workload / "benchmark.jsonl", "--name", "load")
        board, files = cascadeboard.Board(product.database), sorted((workload / "runs").iterdir())
        times = [seconds(partial(log, board, number, files[number % FILES])) for number in range(runs)]
        report(f"each of the last 100 of {runs:,} files, with no server", f"p95 {p95(times[-100:]):.0f} ms")
        board.close()
        report("the database's size", f"{product.megabytes():.0f} MB")
        serve(product, range(runs, runs + 40), workload)
        print("\nWith --score-memory 64MiB")
        os.environ["CASCADEBOARD_SCORE_MEMORY"] = "64MiB"
        serve(product, range(runs + 40, runs + 80), workload)


if __name__ == "__main__":
    main()
