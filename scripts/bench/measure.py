"""Prints the figures of docs/performance.md. `scripts/benchmark` builds what it needs and calls it.

usage: measure.py RELEASE_FOLDER peer|many-runs|many-samples|postgres|gains|agents
"""

import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median, quantiles

import peer
from product import API, Product, Reader, Server, seconds

SAMPLES, RUNS, READERS = 27_243, 20, 50
PAIR = "base=run-000&candidate=run-001"
SAMPLE = "run=run-000&sample=w0%2Ft0%2F1"
QUESTIONS = {"leaderboard": "leaderboard", "split": "slices?by=split", "step": "horizon", "paired": f"compare?{PAIR}"}
VIEWS = [
    "shift?",
    "horizon?",
    "horizon?mode=upto",
    "samples?",
    "failures?",
    "cost?",
    f"compare?{PAIR}",
    f"diff?{SAMPLE}",
]
PAGES = [
    "?",
    "tiers?",
    "slices?",
    "runs/run-000?",
    "runs?",
    "health?",
    "profile?",
    "failures?class=missed_field",
    *VIEWS,
]
ROUTES = ["leaderboard?", "slices?by=tier", "slices?by=world", f"compare/detail?{PAIR}", "health?", *VIEWS]
ADDRESSES = ["/?", *(f"/b/load/{page}" for page in PAGES), *(f"{API}/{route}" for route in ROUTES)]


class Bench:
    def __init__(self, release: Path, folder: Path) -> None:
        self.release, self.folder, self.databases = release, folder, 0

    def workload(self, samples: int, runs: int) -> Path:
        path = self.folder / f"{samples}x{runs}"
        subprocess.run([self.release / "examples/workload", path, str(samples), str(runs)], check=True)
        os.sync()
        size = sum(file.stat().st_size for file in path.rglob("*.jsonl"))
        print(f"\n{samples:,} samples and {runs} runs: {size / 1e6:,.0f} MB")
        return path

    def product(self) -> Product:
        self.databases += 1
        return Product(self.release / "cascadeboard", str(self.folder / f"{self.databases}.db"))


def report(measure: str, figure: str) -> None:
    print(f"  {measure:<52}{figure}", flush=True)


def beside(measure: str, ours: float, theirs: float, unit: str) -> None:
    report(measure, f"{ours:8.2f} {unit} against DuckDB's {theirs:7.2f} {unit}: {theirs / ours:.1f} times better")


def p95(times: list[float]) -> float:
    return quantiles(times, n=20, method="inclusive")[-1] * 1000


def new_filter(chance: random.Random) -> str:
    """Keeps from half of the 64 worlds to nearly all, and so is never asked twice.

    It also leaves out the samples with no changes. That cuts through the cells, so no stored total is of any use.
    """
    worlds = "".join(f"&world=w{world}" for world in chance.sample(range(64), chance.randint(32, 61)))
    return worlds + "".join(f"&size={size}" for size in ["1-4", "5-9", "10-19", "20-49"])


def against_the_peer(bench: Bench) -> None:
    workload, rounds = bench.workload(SAMPLES, RUNS), []
    for turn in range(3):
        product, duck = bench.product(), bench.folder / f"{turn}.duckdb"
        load_theirs = partial(subprocess.run, [sys.executable, peer.__file__, workload, duck], check=True)
        rounds.append((seconds(partial(product.load, workload)), seconds(load_theirs)))
    beside("import, score and store", median(ours for ours, _ in rounds), median(theirs for _, theirs in rounds), "s")
    beside("the database's size", product.megabytes(), duck.stat().st_size / 1e6, "MB")

    with product.serving() as server, peer.connect(str(duck)) as connection:
        server.wait_until_idle()
        reader = Reader(server.port)
        ours = {run["name"]: run["metrics"] for run in reader.json(f"{API}/leaderboard")["runs"]}
        gaps = []
        for run, mean, error, strict in connection.execute(peer.QUESTIONS["leaderboard"]).fetchall():
            metrics = ours.pop(run)
            iou = metrics["iou"]
            gaps += [abs(iou["mean"] - mean), abs(iou["se"] - error), abs(metrics["strict"]["mean"] - strict)]
        if ours or max(gaps) > 1e-9:
            sys.exit(f"the scores disagree, by up to {max(gaps)}")
        report("the largest difference in a mean or standard error", f"{max(gaps):.1e}")

        def ask_theirs(name: str) -> object:
            return connection.execute(peer.QUESTIONS[name]).fetchall()

        for name, route in QUESTIONS.items():
            our_times, their_times = [], []
            for turn in range(5):
                # These answers do not read `reference`. A new one makes a new view, which no cached answer can serve.
                fresh = f"{API}/{route}{'&' if '?' in route else '?'}reference={turn}-"
                our_times += [reader.time(f"{fresh}{number}") for number in range(9)]
                their_times += [seconds(partial(ask_theirs, name)) for _ in range(9)]
            beside(f"{name} answer", median(our_times) * 1000, median(their_times) * 1000, "ms")
        every_address(server)
        report("the server's peak memory", f"{server.peak_megabytes():.0f} MB")


def every_address(server: Server) -> None:
    reader, chance = Reader(server.port), random.Random(1)
    each = {path: [reader.time(path + new_filter(chance), True) for _ in range(40)] for path in ADDRESSES}
    times = {path: p95(own) for path, own in each.items()}
    slowest = max(each, key=lambda path: each[path][0])
    report(f"the slowest first use, of {slowest.replace(API, 'API ')[:24]}", f"{each[slowest][0] * 1000:.0f} ms")
    for path in sorted(times, key=times.__getitem__, reverse=True)[:4]:
        report(f"p95 of {path.replace(API, 'API ')[:44]}", f"{times[path]:.0f} ms")
    report(f"p95 of the median of {len(times)} addresses", f"{median(times.values()):.0f} ms")
    largest = max(len(reader.get(f"/b/load/{page}", True)) for page in PAGES)
    wasm = len(reader.get("/pkg/cascadeboard_bg.wasm", True))
    report("the largest page, and the wasm, compressed", f"{largest / 1000:.0f} KB, {wasm / 1000:.0f} KB")


def readers_during_imports(product: Product, server: Server, workload: Path, *, pausing: bool) -> None:
    """Readers either open a page with a new filter and read it for a while, or ask for plain pages with no pause."""
    finished = threading.Event()

    def read(seed: int) -> list[float]:
        reader, chance, times = Reader(server.port), random.Random(seed), []
        while not finished.wait(chance.uniform(1, 3) if pausing else 0):
            times.append(reader.time(f"/b/load/{chance.choice(PAGES)}{new_filter(chance) if pausing else ''}", True))
        return times

    with ThreadPoolExecutor(READERS) as pool:
        readers, end = pool.map(read, range(READERS)), time.monotonic() + 20
        try:
            while time.monotonic() < end:
                product.load(workload, "meanwhile")
                product.run("delete", "benchmark", "meanwhile", "--yes")
        finally:
            finished.set()
        times = [took for reader in readers for took in reader]
    kind = "who pause, with new filters" if pausing else "who never pause"
    report(f"{READERS} readers {kind}", f"p95 {p95(times):.0f} ms over {len(times):,} pages, and no errors")


def watch_progress(reader: Reader, page: str) -> None:
    while b"<progress" in reader.get(page):
        time.sleep(0.2)


def at_scale(bench: Bench, samples: int, runs: int) -> None:
    small = bench.workload(SAMPLES, RUNS)
    usual = median(seconds(partial(bench.product().load, small)) for _ in range(3))
    large, product, scale = bench.workload(samples, runs), bench.product(), samples * runs / (SAMPLES * RUNS)
    took = seconds(partial(product.load, large))
    report("import", f"{took:.1f} s, {took / scale / usual:.2f} times the default's for each prediction")
    report("the database's size", f"{product.megabytes():.0f} MB")
    with product.serving() as server:
        report("from start to the first leaderboard", f"{server.seconds_to_leaderboard:.2f} s")
        server.wait_until_idle()
        every_address(server)
        took = seconds(partial(watch_progress, Reader(server.port), "/b/load?profile=content"))
        server.wait_until_idle()
        report(
            "first use of another profile", f"{took:.1f} s, {took / scale:.2f} s for each 20 runs of the default size"
        )
        for pausing in (True, False):
            readers_during_imports(product, server, small, pausing=pausing)
        report("the server's peak memory", f"{server.peak_megabytes():.0f} MB")


def on_postgres(bench: Bench) -> None:
    workload = bench.workload(SAMPLES, RUNS)
    product = Product(bench.release / "cascadeboard", os.environ["CASCADEBOARD_TEST_POSTGRES"] + "/postgres")
    on_sqlite, took = seconds(partial(bench.product().load, workload)), seconds(partial(product.load, workload))
    report("import into PostgreSQL", f"{took:.2f} s, {took / on_sqlite:.2f} times SQLite's")
    with product.serving() as server:
        report("from start to the first leaderboard", f"{server.seconds_to_leaderboard:.2f} s")


def gains(bench: Bench) -> None:
    """On the workload, and on the gym, which has rules. A run's first answer reads its predictions."""
    plain, simulated, gym = bench.product(), bench.product(), bench.folder / "gym"
    plain.load(bench.workload(SAMPLES, 5))
    simulated.run("gym", "generate", "--out", gym, "--transitions", str(SAMPLES))
    simulated.run("import", "benchmark", gym / "benchmark.jsonl", "--name", "load")
    for method in ["schema", "learned", "discovery"]:
        simulated.run("predict", "--gym", gym, "--method", method, "--out", gym / f"{method}.jsonl", "--import", "load")
    for name, product, kinds in [("workload", plain, ["field", "table"]), ("gym", simulated, ["rule", "field"])]:
        with product.serving() as server:
            server.wait_until_idle()
            reader = Reader(server.port)
            runs = [run["id"] for run in reader.json(f"{API}/runs")["runs"]]
            for by, when in zip(kinds, ["first", "next"], strict=True):
                slowest = max(reader.time(f"{API}/gains?run={run}&by={by}") for run in runs)
                report(f"a run's {when} gains on the {name}, by {by}", f"at most {slowest * 1000:.0f} ms")


def agents(bench: Bench) -> None:
    """Each time includes reading the gym, and fitting the world model."""
    product, gym = bench.product(), bench.folder / "gym"
    product.run("gym", "generate", "--out", gym)
    tasks = ("--gym", gym, "--tasks", gym / "tasks.jsonl")
    drawing = seconds(lambda: product.run("gym", "tasks", "--gym", gym, "--out", tasks[-1], "--count", "1000"))
    report("drawing 1,000 tasks", f"{drawing:.1f} s")
    for strategy in ["lookahead", "editact"]:
        for model in ["none", "schema", "learned", "causal", "discovery", "hybrid", "rules"]:
            agent = ("--strategy", strategy, "--world-model", model, "--out", gym / f"{strategy}-{model}.jsonl")
            playing = seconds(partial(product.run, "act", *tasks, *agent))
            report(f"1,000 episodes of {strategy} with {model}", f"{playing:.1f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(sys.argv[1]).resolve(), Path(folder))
        match sys.argv[2]:
            case "peer":
                against_the_peer(bench)
            case "many-runs":
                at_scale(bench, SAMPLES, RUNS * 10)
            case "many-samples":
                at_scale(bench, SAMPLES * 10, RUNS)
            case "postgres":
                on_postgres(bench)
            case "gains":
                gains(bench)
            case "agents":
                agents(bench)
            case _:
                sys.exit(__doc__)


if __name__ == "__main__":
    main()
