"""Drives a cascadeboard binary, and times it."""

import http.client
import json
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

API = "/api/v1/benchmarks/load"


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class Reader:
    """One connection to a server. An answer with a status that was not expected is an error."""

    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port)

    def get(self, path: str, compressed: bool = False) -> bytes:
        self.connection.request("GET", path, headers={"Accept-Encoding": "gzip" if compressed else "identity"})
        response = self.connection.getresponse()
        body = response.read()
        if response.status != 200:
            raise RuntimeError(f"{path} gave {response.status}: {body[:300]!r}")
        return body

    def request(self, method: str, path: str, statuses: list[int], body: str | None = None) -> bytes:
        self.connection.request(method, path, body, {"Content-Type": "application/json"})
        response = self.connection.getresponse()
        answer = response.read()
        if response.status not in statuses:
            raise RuntimeError(f"{path[:100]} gave {response.status}: {answer[-600:]!r}")
        return answer

    def json(self, path: str) -> Any:
        return json.loads(self.get(path))

    def time(self, path: str, compressed: bool = False) -> float:
        return seconds(lambda: self.get(path, compressed))


@dataclass
class Server:
    pid: int
    port: int
    seconds_to_leaderboard: float

    def peak_megabytes(self) -> float:
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())
        return int(peak.group(1)) * 1024 / 1e6 if peak else float("nan")

    def wait_until_idle(self) -> None:
        """A server loads ahead in the background after its start."""
        used: list[str] = []
        while used != (used := Path(f"/proc/{self.pid}/stat").read_text().split()[13:15]):
            time.sleep(0.2)


@dataclass
class Product:
    binary: Path
    database: str
    # A process that asks for more is ended.
    most_megabytes: int | None = None

    def command(self, *arguments: str | Path) -> list[str | Path]:
        limit = ["prlimit", f"--data={self.most_megabytes * 10**6}"] if self.most_megabytes else []
        return [*limit, self.binary, "--database", self.database, *arguments]

    def run(self, *arguments: str | Path) -> None:
        subprocess.run(self.command(*arguments), check=True, stdout=subprocess.DEVNULL)

    def load(self, workload: Path, name: str = "load") -> None:
        self.run("import", "benchmark", workload / "benchmark.jsonl", "--name", name)
        self.run("import", "run", *sorted((workload / "runs").iterdir()), "--benchmark", name)

    def megabytes(self) -> float:
        database = Path(self.database)
        return sum(part.stat().st_size for part in database.parent.glob(database.name + "*")) / 1e6

    @contextmanager
    def serving(self) -> Iterator[Server]:
        start = time.perf_counter()
        command = self.command("serve", "--listen", "127.0.0.1:0")
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
            try:
                greeting = process.stdout.readline() if process.stdout else ""
                port = int(re.findall(r":(\d+)", greeting)[0])
                reader = Reader(port)
                while b"<progress" in reader.get("/b/load"):
                    time.sleep(0.05)
                yield Server(process.pid, port, time.perf_counter() - start)
            finally:
                process.kill()
