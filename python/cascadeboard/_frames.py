"""The one place that imports pandas."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas

WHOLE_COLUMNS = ("step",)
TEXT_COLUMNS = ("run", "sample", "status", "world", "split", "trajectory", "tool", "run_id", "model", "method", "data")


def require_pandas(instead: str) -> None:
    try:
        import pandas  # noqa: F401
    except ImportError:
        raise ImportError(f"this needs pandas: `pip install pandas`, or use {instead}") from None


def frame(rows: Iterable[Mapping[str, Any]]) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame(list(rows))


def frame_of_scores(rows: Iterable[Mapping[str, Any]]) -> "pandas.DataFrame":
    """By columns, with one copy of each text, since there may be millions of rows."""
    import pandas

    columns: dict[str, list[Any]] = {}
    texts: dict[str, str] = {}
    for row in rows:
        columns = columns or {name: [] for name in row}
        for column, value in zip(columns.values(), row.values(), strict=True):
            column.append(texts.setdefault(value, value) if type(value) is str else value)
    series = {name: pandas.Series(columns.pop(name), dtype=_type_of(name)) for name in list(columns)}
    return pandas.DataFrame(series, columns=list(series) or ["run", "sample", "status"])


def _type_of(column: str) -> Any:
    """Stated for numbers, so that a column with nothing in it can still be averaged."""
    if column in TEXT_COLUMNS or column.startswith(("tags.", "run_tags.")):
        return None
    return "Int64" if column in WHOLE_COLUMNS else "float64"
