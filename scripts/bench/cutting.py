"""How well `--cut-after` recovers the steps of a simulated log in which several users work at once.

usage: cutting.py RELEASE_FOLDER
"""

import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from product import Product

STEPS = 5000
START = 1_772_000_000
# A user takes at least this long between two actions, and a minute on average.
LEAST_SECONDS, MEAN_SECONDS = 10, 60
WRITE_SECONDS = 0.02
QUEUE_SECONDS = (0.5, 3.0)


def audit_rows(sample: dict[str, Any], user: str, time: float, chance: random.Random) -> Iterator[dict[str, str]]:
    """What an asynchronous rule writes, and all that follows from it, is the system's and comes later."""
    rules, changes = sample.get("rules", {}), sample["changes"]
    records = {change["record"] for change in changes}
    is_queued, wait = False, chance.uniform(*QUEUE_SECONDS)
    for index, change in enumerate(changes):
        # The engine runs its queue last.
        is_queued = is_queued or rules.get(change.get("rule"), {}).get("when") == "async"
        moment = time + index * WRITE_SECONDS + (wait if is_queued else 0)
        yield {
            "sys_id": f"{sample['id']}#{index}",
            "tablename": change["table"],
            "documentkey": f"{sample['world']}/{change['record']}",
            "fieldname": change["field"],
            "oldvalue": change["old"],
            "newvalue": f"{sample['world']}/{change['new']}" if change["new"] in records else change["new"],
            "user": "system" if is_queued else user,
            "sys_created_on": datetime.fromtimestamp(moment, timezone.utc).strftime("%Y-%m-%d %H:%M:%S"),
            "internal_checkpoint": f"{int(moment * 1000):011x}0000001",
        }


def interleaved(samples: list[dict[str, Any]], users: int) -> list[list[dict[str, str]]]:
    """Each step's rows. The users take the trajectories in turn."""
    chance, clocks = random.Random(users), [float(START)] * users
    owners: dict[str, int] = {}
    steps = []
    for sample in samples:
        user = owners.setdefault(sample["trajectory"], len(owners) % users)
        clocks[user] += LEAST_SECONDS + chance.expovariate(1 / (MEAN_SECONDS - LEAST_SECONDS))
        steps.append(list(audit_rows(sample, f"user{user}", clocks[user], chance)))
    return [rows for rows in steps if rows]


def measure(product: Product, folder: Path, samples: list[dict[str, Any]], users: int) -> str:
    steps = interleaved(samples, users)
    rows = [row for step in steps for row in step]
    random.Random(0).shuffle(rows)
    log = folder / f"{users}.jsonl"
    log.write_text("".join(json.dumps(row) + "\n" for row in rows))
    subprocess.run(product.command("import", "benchmark", log, "--cut-after", "5s"), check=True, capture_output=True)
    export = subprocess.run(product.command("export", "benchmark", log.stem), check=True, capture_output=True)
    cuts = [json.loads(line) for line in export.stdout.splitlines()[1:]]

    true = {frozenset(row["sys_id"] for row in step) for step in steps}
    whole = [cut for cut in cuts if frozenset(change["sys_id"] for change in cut["changes"]) in true]
    clear, clear_and_whole = (sum(cut["tags"]["cut"] == "clear" for cut in some) for some in (cuts, whole))
    by_system = sum(row["user"] == "system" for row in rows)
    shares = (by_system / len(rows), len(whole) / len(steps), 1 - clear / len(cuts), clear_and_whole / clear)
    return f"| {users} | " + " | ".join(f"{share:.1%}" for share in shares) + " |"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        product = Product(Path(sys.argv[1]) / "cascadeboard", str(folder / "cutting.db"))
        product.run("gym", "generate", "--out", folder / "gym", "--transitions", str(STEPS), "--with-rules")
        samples = [json.loads(line) for line in (folder / "gym/benchmark.jsonl").read_text().splitlines()[1:]]
        print("| users at once | rows by the system | steps that come back whole | unsure | whole among the clear |")
        for users in (1, 5, 20, 100):
            print(measure(product, folder, samples, users))


if __name__ == "__main__":
    main()
