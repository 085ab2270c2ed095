"""What a request and its answer are, whichever way they travel."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from http.client import HTTPMessage, HTTPResponse, IncompleteRead
from typing import IO, Any, Protocol

BLOCK = 1 << 16


def spool() -> IO[bytes]:
    """A buffer that moves to a temporary file once it is large."""
    return tempfile.SpooledTemporaryFile(max_size=8 << 20)


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    body: IO[bytes] | None = None
    media_type: str = "application/octet-stream"

    def begin(self) -> dict[str, str]:
        """Rewinds the body for one more attempt, and gives the headers."""
        if self.body is None:
            return {}
        self.body.seek(0, 2)
        length = self.body.tell()
        self.body.seek(0)
        return {"Content-Type": self.media_type, "Content-Length": str(length)}


@dataclass(frozen=True)
class Reply:
    """A whole answer. A slow reader thus holds up no other request, and a part never passes for the whole."""

    status: int
    headers: HTTPMessage
    body: IO[bytes]

    @classmethod
    def read(cls, response: HTTPResponse) -> "Reply":
        body = spool()
        try:
            with response:
                while block := response.read(BLOCK):
                    body.write(block)
                # `read` with a size takes an early end for the end.
                if response.length:
                    raise IncompleteRead(b"", response.length)
        except BaseException:
            body.close()
            raise
        body.seek(0)
        return cls(response.status, response.headers, body)

    def text(self) -> str:
        with self.body:
            return self.body.read().decode(errors="replace")

    def records(self) -> Iterator[dict[str, Any]]:
        with self.body:
            yield from map(json.loads, self.body)


class Transport(Protocol):
    site: str
    """Where the pages are."""

    def send(self, request: Request) -> Reply:
        """Makes one attempt. `OSError` and `HTTPException` mean that another may succeed."""

    def close(self) -> None: ...
