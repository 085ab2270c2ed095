"""Finds and starts the `cascadeboard` binary."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import IO, Any

from ._errors import Error

NAME = "cascadeboard.exe" if os.name == "nt" else "cascadeboard"


def find_binary() -> str:
    if chosen := os.environ.get("CASCADEBOARD_BINARY"):
        return chosen
    for path in _places():
        if path.is_file():
            return str(path)
    raise Error("the cascadeboard binary was not found", "install the wheel, or set CASCADEBOARD_BINARY to its path")


def _places() -> Iterator[Path]:
    """PATH is not searched: a notebook's may lack the environment, or lead to another version."""
    site = Path(__file__).parent.parent
    for distribution in metadata.distributions(name="cascadeboard", path=[str(site)]):
        yield from (Path(file.locate()) for file in distribution.files or () if file.name == NAME)
    yield site / "bin" / NAME  # After `pip install --target`, whose record of files is wrong.
    yield Path(sysconfig.get_path("scripts")) / NAME


def start(arguments: list[str], **options: Any) -> tuple["subprocess.Popen[bytes]", IO[bytes]]:
    """Starts the binary with pipes for its input and output. Also gives the file with its standard error."""
    binary = find_binary()
    # A file, since a pipe that nobody reads would fill up.
    errors = tempfile.TemporaryFile()  # noqa: SIM115
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    try:
        process = subprocess.Popen(
            [binary, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            # A Ctrl-C is meant for Python alone.
            start_new_session=True,
            creationflags=flags,
            **options,
        )
    except OSError as error:
        errors.close()
        raise Error(f"{binary} cannot be run: {error.strerror}", "check CASCADEBOARD_BINARY") from None
    return process, errors
