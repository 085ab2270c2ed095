"""Imports a benchmark or a run, from records or a file."""

import itertools
import os
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, Any, Literal, Protocol

from ._client import Client, request
from ._errors import Error, warn
from ._query import Query, query, text
from ._records import is_one_change, line, records_of
from ._wire import spool


class DataFrame(Protocol):
    def itertuples(self) -> Any: ...


Source = str | os.PathLike[str] | Iterable[Mapping[str, Any]] | Mapping[Any, Any] | DataFrame
Kind = Literal["run", "benchmark"]

# What messages call the records: the names of the parameters.
ARGUMENT = {"run": "predictions", "benchmark": "samples"}


def tag_texts(tags: Mapping[str, Any] | None) -> dict[str, str]:
    for name in tags or {}:
        # A filter is `name:value`, and an import's parameter `name=value`.
        if not isinstance(name, str) or not name or ":" in name or "=" in name:
            raise ValueError(f"a tag's name must be text with no ':' or '=', and cannot be {name!r}")
    return {name: text(value) for name, value in (tags or {}).items()}


def upload(
    client: Client,
    path: str,
    kind: Kind,
    source: Source,
    tags: Mapping[str, Any] | None,
    header: dict[str, Any],
    **options: Any,
) -> dict[str, Any]:
    """`header` is what only a native file's first line can say, and `options` are the import's parameters."""
    parameters = query(**options) + [("tag", f"{name}={value}") for name, value in tag_texts(tags).items() if value]
    if isinstance(source, str | os.PathLike):
        _refuse_header(header, "a file")
        return _post_file(client, path, parameters, Path(source))
    with spool() as body:
        format, added_lines = _write(body, kind, source, header)
        parameters += query(filename=ARGUMENT[kind], as_=format)
        return _post(client, path, parameters, body, (ARGUMENT[kind], added_lines))


def _refuse_header(header: dict[str, Any], source: str) -> None:
    if header:
        raise ValueError(f"{', '.join(header)} cannot be given with {source}; it goes in a native file's first line")


def _write(body: IO[bytes], kind: Kind, source: Source, header: dict[str, Any]) -> tuple[str, int]:
    """Gives the format, and how many lines were put before the user's records."""
    records = records_of(source)
    first = list(itertools.islice(records, 1))
    if not first:
        raise ValueError(f"there are no {ARGUMENT[kind]}; a generator can be read only once")
    format, added_lines = "native", 0
    if is_one_change(first[0]):
        _refuse_header(header, "one change a row")
        if any(str(key).partition(".")[0] == "metrics" for key in first[0]):
            raise ValueError(
                'metrics belong to a sample, and these rows are changes; give a record with "changes" for each'
            )
        format = "table"
    elif isinstance(first[0], Mapping) and list(first[0]) == [kind]:
        first = [{kind: {**first[0][kind], **header}}]
    else:
        body.write(line({kind: header}))
        added_lines = 1
    for index, record in enumerate(itertools.chain(first, records)):
        try:
            body.write(line(record))
        except TypeError as error:
            raise TypeError(f"{ARGUMENT[kind]}[{index}]: {error}") from None
    return format, added_lines


def _post_file(client: Client, path: str, parameters: Query, file: Path) -> dict[str, Any]:
    parameters = parameters + query(filename=file.name)
    with file.expanduser().open("rb") as body:
        if body.seekable():
            return _post(client, path, parameters, body, None)
        # A named pipe could not be sent a second time.
        with spool() as copy:
            shutil.copyfileobj(body, copy)
            return _post(client, path, parameters, copy, None)


def _post(
    client: Client, path: str, parameters: Query, body: IO[bytes], records: tuple[str, int] | None
) -> dict[str, Any]:
    def reword(message: str) -> str:
        """Speaks of the caller's records and keywords, and not of lines and flags."""
        if records:
            name, added_lines = records
            message = re.sub(rf"^{name} (?:line|row) ([\d,]*\d)", lambda at: _place(name, at[1], added_lines), message)
        return message.replace("--skip-bad", "skip_bad=True").replace("check --benchmark", "check the benchmark")

    try:
        answer = client.json(request("POST", path, parameters, body))
    except Error as error:
        raise Error(reword(error.detail), error.help and reword(error.help), error.status) from error.__cause__
    answer["faults"] = [reword(fault) for fault in answer["faults"]]
    if answer["faults"]:
        warn(f"{answer['skipped']:,} left out as faulty, such as {answer['faults'][0]}")
    return answer


def _place(name: str, line_number: str, added_lines: int) -> str:
    index = int(line_number.replace(",", "")) - 1 - added_lines
    return f"{name}[{index}]" if index >= 0 else "the arguments"
