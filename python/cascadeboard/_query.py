"""Turns keywords into a query."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any

from ._results import Run
from ._values import plain, whole

Query = list[tuple[str, str]]


def checked(keywords: Mapping[str, Any], kind: type) -> Query:
    """Refuses a keyword that `kind` lacks, which a server would only warn of."""
    known = list(kind.__annotations__)
    for key in keywords:
        if key not in known:
            near = difflib.get_close_matches(key, known, n=1)
            advice = f"did you mean {near[0]!r}?" if near else f"the known ones are {', '.join(known)}"
            raise TypeError(f"unknown keyword {key!r}; {advice}")
    return query(**keywords)


def query(**keywords: Any) -> Query:
    """None is left out. A trailing underscore is dropped, as in `class_`."""
    given = {key: value for key, value in keywords.items() if value is not None}
    return [(key.removesuffix("_"), one) for key, value in given.items() for one in _texts(key, value)]


def text(value: Any) -> str:
    """A value as a tag or a filter spells it, so that 7, 7.0 and NumPy's 7 are one epoch. What is missing is empty."""
    if isinstance(value, Run):
        return value.id
    value = whole(plain(value))
    if isinstance(value, list | dict):
        raise TypeError(f"{value!r} is not one value")
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def _texts(key: str, value: Any) -> list[str]:
    if isinstance(value, Mapping) and not isinstance(value, Run):
        texts = [f"{name}:{one}" for name, values in value.items() for one in _texts(f"{key}[{name!r}]", values)]
    elif isinstance(value, Iterable) and not isinstance(value, str | Run) and getattr(value, "ndim", None) != 0:
        texts = [text(one) for one in value]
    else:
        texts = [text(value)]
    # A server takes an empty filter for none, and so would pick everything.
    if not texts or not all(one.strip() for one in texts):
        raise ValueError(f"{key} is empty, or has an empty value")
    return texts
