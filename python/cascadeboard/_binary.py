"""Finds the `cascadeboard` binary."""

import os
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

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
