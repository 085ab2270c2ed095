"""One `cascadeboard pipe` process, which speaks HTTP on its standard input and output."""

import contextlib
import io
import os
import subprocess
from http.client import HTTPConnection
from typing import IO, cast

from ._binary import start
from ._errors import reported_by
from ._wire import BLOCK, Reply, Request


class Child:
    def __init__(self, database: str) -> None:
        # In the environment, since anyone can list a command's arguments, and a URL may hold a password.
        environment = os.environ | {"CASCADEBOARD_DATABASE": database}
        environment.pop("CASCADEBOARD_SERVER", None)
        # With no buffers, a fork has no half-written request to flush.
        self._process, self._errors = start(["pipe"], env=environment, bufsize=0)
        self._input = cast(IO[bytes], self._process.stdin)
        self._output = cast(IO[bytes], self._process.stdout)

    def greeting(self) -> str:
        """Waits until the database is open, and gives the address of the pages."""
        if line := self._output.readline():
            return line.decode().strip()
        raise reported_by(self._process.wait(), self._errors)

    def is_alive(self) -> bool:
        return not self._input.closed and self._process.poll() is None

    def exchange(self, request: Request) -> Reply:
        connection = HTTPConnection("localhost", blocksize=BLOCK)
        # Nothing follows an answer, so this buffer cannot swallow a part of the next.
        with io.BufferedReader(io.FileIO(self._output.fileno(), closefd=False), BLOCK) as answer:
            connection.sock = _Socket(self._input, answer)
            if not _send(connection, request, answer):
                self._input.close()
            response = connection.getresponse()
            reply = Reply.read(response)
        if response.will_close:
            self._input.close()
        return reply

    def stop(self, patience: float = 10) -> None:
        """At the end of its input it closes the database and exits. Killing it loses nothing that was stored."""
        self._close_files()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
        self._process.kill()
        self._process.wait()

    def disown(self) -> None:
        """For a fork, which must neither signal its parent's process nor keep that one's input open."""
        self._process.returncode = 0
        self._close_files()

    def _close_files(self) -> None:
        self._input.close()
        self._output.close()
        self._errors.close()


def _send(connection: HTTPConnection, request: Request, answer: "io.BufferedReader[io.FileIO]") -> bool:
    """Sends a body once it is asked for. False means that the child answered, or exited, without all of it."""
    if request.body is None:
        connection.request(request.method, request.target)
        return True
    connection.request(request.method, request.target, headers=request.begin() | {"Expect": "100-continue"})
    # `getresponse` passes over the line that this looks at.
    if not answer.peek().startswith(b"HTTP/1.1 100"):
        return False
    try:
        connection.send(request.body)
    except OSError:
        return False
    return True


class _Socket:
    """As much of a socket as `http.client` uses."""

    def __init__(self, input: IO[bytes], output: IO[bytes]) -> None:
        self._input = input
        self._output = output

    def sendall(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[self._input.write(rest) :]

    def makefile(self, mode: str) -> IO[bytes]:
        return self._output

    def close(self) -> None:
        """The pipes outlive each connection."""
