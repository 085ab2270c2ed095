"""The package's error and its warning."""

import inspect
import warnings
from typing import IO


class Error(Exception):
    """A request was refused, or got no answer.

    `detail` says what is wrong, and `help` what to do. `status` is HTTP's, or None if nothing answered.
    """

    def __init__(self, detail: str, help: str | None = None, status: int | None = None) -> None:
        super().__init__(detail, help, status)
        self.detail = detail
        self.help = help
        self.status = status

    def __str__(self) -> str:
        return f"{self.detail}\nhelp: {self.help}" if self.help else self.detail


def reported_by(status: int, errors: IO[bytes]) -> Error:
    """The error of a `cascadeboard` process that has exited, from the file with its standard error."""
    errors.seek(0)
    detail, _, help = errors.read().decode(errors="replace").strip().partition("help: ")
    return Error(detail.strip().removeprefix("error: ") or f"cascadeboard exited with {status}", help or None)


class BoardWarning(UserWarning):
    """A caveat that came with an answer."""


def warn(message: str) -> None:
    """Warns at the caller's own line, however deep in this package the warning arose."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, BoardWarning, stacklevel=level)
