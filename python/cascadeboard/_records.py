"""Reads the user's records, whatever holds them, and writes each as a line of JSON."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ._values import plain, whole

Record = Mapping[str, Any]

# Whole numbers, or ids, which a gap in a column makes into floats.
WHOLE_KEYS = ("id", "trial", "step", "tier", "cause", "input_tokens", "output_tokens")
# Their members may be columns, such as `metrics.loss`.
NESTED_KEYS = ("metrics", "tags")

_quickly = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=plain).encode
_with_infinity = json.JSONEncoder(separators=(",", ":")).encode


def records_of(source: Any) -> Iterator[Any]:
    if hasattr(source, "itertuples"):
        return _of_frame(source)
    if isinstance(source, Mapping):
        if "id" in source:
            raise TypeError("this dict is one record, or columns; put it in a list, or make a DataFrame of it")
        return ({"id": id, **(one if isinstance(one, Mapping) else {"changes": one})} for id, one in source.items())
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise TypeError(f"give records, a DataFrame or a path, and not {type(source).__name__}")
    return iter(source)


def is_one_change(record: Any) -> bool:
    """Whether it is a row of the table format."""
    return isinstance(record, Mapping) and "table" in record and "field" in record and "changes" not in record


def line(record: Any) -> bytes:
    if not isinstance(record, Mapping):
        raise TypeError(f"a record must be a dict, and this is of type {type(record).__name__}")
    is_row = is_one_change(record)
    kept: dict[str, Any] = {}
    for key, value in record.items():
        # Lists and dicts are left to the encoder, which is many times as fast as a walk in Python.
        if type(value) not in (str, list, dict):
            value = whole(plain(value)) if key in WHOLE_KEYS else plain(value)
        # A missing cell is a missing key, but the rows of a table must all have the same.
        outer, _, inner = str(key).partition(".")
        # An answer's missing metric stays, so that a loss that has diverged is warned of.
        is_lost_metric = outer == "metrics" and inner and not isinstance(record.get("error"), str)
        if value is None and not is_row and not is_lost_metric:
            continue
        if inner and outer in NESTED_KEYS and not is_row:
            kept[outer] = {**kept.get(outer, {}), inner: value}
        elif key in NESTED_KEYS and key in kept:
            kept[key] = {**kept[key], **value}
        else:
            kept[key] = value
    try:
        return _quickly(kept).encode() + b"\n"
    except (ValueError, TypeError):
        return _with_infinity(plain(kept)).encode() + b"\n"


def _of_frame(frame: Any) -> Iterator[Record]:
    if "id" not in frame.columns and "id" in frame.index.names:
        frame = frame.reset_index()
    if not frame.columns.is_unique:
        raise ValueError("the DataFrame has two columns of one name")
    names = list(frame.columns)
    for row in zip(*(_cells(frame[name]) for name in names), strict=True):
        yield dict(zip(names, row, strict=True))


def _cells(column: Any) -> Iterable[Any]:
    if column.dtype.kind != "f":
        return (cell for cell in column)
    cells = map(plain, column.array)
    was_whole = column.hasnans and (column.dropna() % 1 == 0).all()
    return map(whole, cells) if was_whole else cells
