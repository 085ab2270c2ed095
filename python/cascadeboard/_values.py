"""Turns the values of NumPy, pandas and the like into JSON's, without importing any of them."""

import datetime
import enum
import math
import os
import uuid
from collections.abc import Mapping
from typing import Any


def plain(value: Any) -> Any:
    """`value` in JSON's types throughout, with None for whatever means "missing"."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    if isinstance(value, Mapping):
        return {plain(key): plain(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [plain(one) for one in value]
    if isinstance(value, enum.Enum):
        return plain(value.value)
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if type(value).__module__ == "numpy":
        return _of_numpy(value)
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, str | datetime.date | datetime.time | uuid.UUID | os.PathLike):
        return str(value)
    raise TypeError(f"a value of type {type(value).__name__} cannot be written as JSON")


def whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _of_numpy(value: Any) -> Any:
    if value.ndim:
        return [plain(one) for one in value]
    if value.dtype.kind == "f":
        # Through its digits, since widening a float32 makes 0.1 into 0.10000000149011612.
        return plain(float(str(value)))
    if value.dtype.kind in "mM":
        return None if str(value) == "NaT" else str(value).replace("T", " ")
    return plain(value.item())
