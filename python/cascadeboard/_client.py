"""Makes requests: retries them, and turns refusals into errors and caveats into warnings."""

import json
import random
import time
from dataclasses import dataclass
from http.client import HTTPException
from typing import IO, Any
from urllib.parse import quote, urlencode, urljoin

from ._errors import Error, warn
from ._query import Query
from ._wire import Reply, Request, Transport

API = "/api/v1"
PAUSES = (0.25, 1.0, 2.0, 4.0, 8.0)
LONGEST_PAUSE = 60
PASSING_STATUSES = (408, 429, 502, 503, 504)

# Not the global generator, which the user has seeded for their training.
_jitter = random.SystemRandom()


@dataclass(frozen=True)
class Benchmark:
    slug: str
    simulated: bool

    def route(self, name: str) -> str:
        return f"{API}/benchmarks/{quote(self.slug, safe='')}/{name}"

    def page(self, name: str) -> str:
        return f"/b/{quote(self.slug, safe='')}/{name}"


class Client:
    def __init__(self, transport: Transport) -> None:
        self.transport = transport

    def benchmarks(self) -> list[dict[str, Any]]:
        return list(self.json(Request("GET", f"{API}/benchmarks"))["benchmarks"])

    def benchmark(self, name: str) -> Benchmark:
        """Asked each time, since names can move. An unknown one goes on, for the server to say what it knows."""
        known = self.benchmarks()
        for key in ("name", "slug"):
            for one in known:
                if one[key] == name:
                    return Benchmark(one["slug"], one["about"]["simulated"])
        if not isinstance(name, str) or not name:
            raise ValueError(f"give a benchmark's name, and not {name!r}")
        return Benchmark(name, simulated=False)

    def link(self, path: str) -> str:
        return urljoin(self.transport.site, path)

    def get(self, path: str, query: Query) -> dict[str, Any]:
        return self.json(request("GET", path, query))

    def json(self, request: Request) -> dict[str, Any]:
        reply = self.send(request)
        try:
            answer: dict[str, Any] = json.loads(reply.text())
        except ValueError:
            raise self._foreign(reply) from None
        for warning in answer.get("warnings", ()):
            warn(_wording(warning))
        return answer

    def stream(self, path: str, query: Query) -> Reply:
        reply = self.send(request("GET", path, query))
        for warning in reply.headers.get_all("cascadeboard-warning", ()):
            warn(warning)
        return reply

    def text(self, path: str, query: Query) -> str:
        """The wording of an answer, whose warnings came with its JSON."""
        return self.send(request("GET", path, query)).text()

    def send(self, request: Request) -> Reply:
        """Any request may be repeated: an import is idempotent, and a bulk change names its runs by a fingerprint."""
        pauses = iter(PAUSES)
        while True:
            asked_for = ""
            try:
                reply = self.transport.send(request)
            except (OSError, HTTPException) as cause:
                error = Error(f"cascadeboard did not answer: {getattr(cause, 'reason', cause)}")
                error.__cause__ = cause
            else:
                if reply.status < 300:
                    return reply
                error, asked_for = self._refusal(reply), reply.headers.get("Retry-After", "")
                if reply.status not in PASSING_STATUSES:
                    raise error
            if (pause := next(pauses, None)) is None:
                raise error
            time.sleep(min(int(asked_for), LONGEST_PAUSE) if asked_for.isdecimal() else pause * _jitter.uniform(0.5, 1))

    def _refusal(self, reply: Reply) -> Error:
        try:
            problem = json.loads(reply.text())
            return Error(problem["detail"], problem.get("help"), reply.status)
        except (ValueError, KeyError, TypeError):
            return self._foreign(reply)

    def _foreign(self, reply: Reply) -> Error:
        if moved := reply.headers.get("Location"):
            return Error(f"{self.transport.site} redirects to {moved}", "give the server's own address", reply.status)
        detail = f"{self.transport.site} gave an answer, with status {reply.status}, that is not cascadeboard's"
        return Error(detail, "check the address, and any proxy in between", reply.status)


def request(method: str, path: str, query: Query, body: IO[bytes] | None = None, *, is_json: bool = False) -> Request:
    target = f"{path}?{urlencode(query)}" if query else path
    return Request(method, target, body, "application/json" if is_json else "application/octet-stream")


def _wording(warning: str | dict[str, Any]) -> str:
    """An import counts its warnings."""
    if isinstance(warning, str):
        return warning
    return f"{warning['message']}" + (f" ({warning['count']:,} times)" if warning["count"] > 1 else "")
