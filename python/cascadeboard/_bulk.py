"""Changes many runs at once. They are listed first, and the change then touches just those."""

import io
import json
from collections.abc import Callable, Mapping
from typing import Any

from . import _displays, _rows
from ._client import Benchmark, Client, request
from ._document import SIMULATED, Block, Table, as_html, as_text
from ._errors import Error
from ._keywords import RunFilters
from ._query import checked, query
from ._results import Listing, Row, Run


def listing(client: Client, benchmark: Benchmark, runs: list[Row]) -> Listing[Run]:
    linked = ({**run, "url": client.link(run["url"])} for run in runs)
    return Listing((_displays.listed_run(run, benchmark.simulated) for run in linked), _rows.run, benchmark.simulated)


class Selection:
    def __init__(self, client: Client, benchmark: str, filters: Mapping[str, Any], method: str) -> None:
        self._query = checked(filters, RunFilters)
        for key, value in filters.items():
            if value is None:
                raise ValueError(f"{key} is None, and leaving it out would pick more runs")
        if not filters:
            raise ValueError("no filter says which runs are meant; give one, or all=True")
        self._client = client
        self._method = method
        self.benchmark = client.benchmark(benchmark)
        self.preview = self._ask({}, dry_run=True)
        self.runs = listing(client, self.benchmark, self.preview["runs"])

    def edit(self, archived: bool | None, tags: dict[str, str]) -> Listing[Run]:
        def edited(run: Row) -> Row:
            kept = {name: value for name, value in (run["about"]["tags"] | tags).items() if value}
            state = run["archived"] if archived is None else archived
            return {**run, "archived": state, "about": {**run["about"], "tags": kept}}

        self._apply({"archived": archived, "tags": tags}, lambda run: run is not None and run == edited(run))
        return listing(self._client, self.benchmark, [edited(run) for run in self.preview["runs"]])

    def delete(self) -> None:
        self._apply({}, lambda run: run is None)

    def _apply(self, edit: Row, is_done: Callable[[Row | None], bool]) -> None:
        if not self.runs:
            return
        try:
            self._ask(edit, if_match=self.preview["fingerprint"])
        except Error as error:
            # If an answer was lost, the retry is refused because the first attempt has changed what the filter picks.
            if error.status not in (400, 404, 409, 410):
                raise
            now = {run["id"]: run for run in self._client.get(self.benchmark.route("runs"), [])["runs"]}
            if not all(is_done(now.get(run.id)) for run in self.runs):
                raise

    def _ask(self, edit: Row, **options: Any) -> Row:
        body = io.BytesIO(json.dumps(edit).encode()) if self._method == "PATCH" else None
        parameters = self._query + query(**options)
        return self._client.json(request(self._method, self.benchmark.route("runs"), parameters, body, is_json=True))


class Deletion:
    """Says what would go. Nothing is deleted before `confirm`."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._is_done = False

    @property
    def runs(self) -> Listing[Run]:
        return self._selection.runs

    @property
    def notes(self) -> int:
        """How many notes would go with the runs."""
        return int(self._selection.preview["notes"])

    def confirm(self) -> Listing[Run]:
        """Deletes these runs for good. If the filter picks others by now, it raises `Error` and deletes none."""
        if not self._is_done:
            self._selection.delete()
            self._is_done = True
        return self.runs

    def __repr__(self) -> str:
        return as_text(self._blocks())

    def _repr_html_(self) -> str:
        return as_html(self._blocks())

    def _blocks(self) -> list[Block]:
        if not self.runs:
            return ["The filter picks no run."]
        what = f"{_count(len(self.runs), 'run')} and {_count(self.notes, 'note')}"
        heading = (
            f"Deleted {what}." if self._is_done else f"Nothing is deleted yet. confirm() deletes {what}, for good."
        )
        blocks: list[Block] = [heading, Table.of(list(map(_rows.run, self.runs)))]
        return [*blocks, SIMULATED] if self._selection.benchmark.simulated else blocks


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
