"""A board: logging runs, and asking questions."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from . import _displays, _rows
from ._bulk import Deletion, Selection, listing
from ._client import API, Benchmark, Client
from ._document import Block, Picture, parse
from ._frames import frame_of_scores, require_pandas
from ._keywords import RunFilters, SampleView, View
from ._pipe import Pipe
from ._query import Query, checked, query
from ._results import Curves, Listing, Result, Row, Run, Verdict
from ._server import Server
from ._upload import Source, tag_texts, upload

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Self, Unpack

LARGEST_PAGE = 10_000


class Board:
    """A database of benchmarks and runs. Threads and processes can share one.

    `location` is a SQLite file, which is made if it is not there, a `postgres://` URL, or a server's `http(s)://`
    address. Only a server takes a `token`, by default CASCADEBOARD_TOKEN.
    """

    def __init__(self, location: str | os.PathLike[str] = "cascadeboard.db", token: str | None = None) -> None:
        location = os.fspath(location)
        if location.lower().startswith(("http://", "https://")):
            token = os.environ.get("CASCADEBOARD_TOKEN") if token is None else token
            self._client = Client(Server(location, token))
        elif token is not None:
            raise ValueError("only a server takes a token, and its address starts with http:// or https://")
        else:
            # Absolute, since the child may be started again after the working folder has changed.
            location = location if "://" in location else os.path.abspath(os.path.expanduser(location))
            self._client = Client(Pipe(location))
        self._arguments = (location, token)

    def add_benchmark(
        self,
        name: str,
        samples: Source,
        *,
        task: Literal["cascade", "action", "constraint", "label", "outcome"] | None = None,
        description: str | None = None,
        tags: Mapping[str, Any] | None = None,
        simulated: bool = False,
        skip_bad: bool = False,
    ) -> Result:
        """Stores a benchmark, from records, a DataFrame or a file. Adding the same again changes nothing."""
        header = {"simulated": True} if simulated else {}
        options = {"name": name, "task": task, "description": description or None, "skip_bad": skip_bad}
        answer = upload(self._client, f"{API}/benchmarks", "benchmark", samples, tags, header, **options)
        return _displays.added_benchmark({**answer, "url": self._client.link(answer["url"])})

    def log(
        self,
        benchmark: str,
        predictions: Source,
        *,
        name: str,
        tags: Mapping[str, Any] | None = None,
        model: str | None = None,
        method: str | None = None,
        rollout: Literal["free", "teacher_forced"] | None = None,
        description: str | None = None,
        lower_is_better: str | Iterable[str] = (),
        skip_bad: bool = False,
    ) -> Run:
        """Stores and scores a run, from records, a DataFrame or a file. Logging the same again changes nothing."""
        lower = [lower_is_better] if isinstance(lower_is_better, str) else list(lower_is_better)
        header = {"lower_is_better": lower} if lower else {}
        about = {"model": model, "method": method, "rollout": rollout, "description": description or None}
        path = self._client.benchmark(benchmark).route("runs")
        answer = upload(self._client, path, "run", predictions, tags, header, name=name, skip_bad=skip_bad, **about)
        return _displays.logged_run({**answer, "url": self._client.link(answer["url"])})

    def benchmarks(self) -> Listing[dict[str, Any]]:
        """What is here."""
        return Listing(self._client.benchmarks(), _rows.benchmark, simulated=False)

    def runs(self, benchmark: str) -> Listing[Run]:
        """The runs in the order of logging, with those that are archived."""
        found = self._client.benchmark(benchmark)
        return listing(self._client, found, self._client.get(found.route("runs"), [])["runs"])

    def read_benchmark(self, benchmark: str) -> Iterator[dict[str, Any]]:
        """Each sample whole, with its truth, for a predictor to work on."""
        records = self._client.stream(self._client.benchmark(benchmark).route("export"), []).records()
        return (record for record in records if "id" in record)

    def scores(self, benchmark: str, **view: Unpack[View]) -> pandas.DataFrame:
        """A row for each run and sample."""
        require_pandas("iter_scores()")
        return frame_of_scores(self.iter_scores(benchmark, **view))

    def iter_scores(self, benchmark: str, **view: Unpack[View]) -> Iterator[dict[str, Any]]:
        """The rows of `scores`, one at a time and without pandas."""
        parameters = checked(view, View) + query(format="jsonl")
        return self._client.stream(self._client.benchmark(benchmark).route("scores"), parameters).records()

    def leaderboard(self, benchmark: str, **view: Unpack[View]) -> Result:
        """Who is best, and is the gap real?"""
        answer, blocks, simulated = self._worded(benchmark, "leaderboard", checked(view, View))
        return Result(answer, blocks, _rows.leaderboard(answer), simulated)

    def compare(
        self,
        benchmark: str,
        base: str | float | Run,
        candidate: str | float | Run,
        *,
        by: str | None = None,
        best_on: str | None = None,
        **view: Unpack[View],
    ) -> Result:
        """Is the candidate better than the base?

        They are runs, or with `by`, such as "tag:recipe", its values. `best_on` is then the split on which each seed's
        checkpoint is chosen.
        """
        parameters = checked(view, View) + _pair(base, candidate, by, best_on)
        answer, blocks, simulated = self._worded(benchmark, "compare/groups" if by else "compare", parameters)
        return Result(answer, blocks, _rows.comparison(answer), simulated)

    def gate(
        self,
        benchmark: str,
        base: str | float | Run,
        candidate: str | float | Run,
        *,
        margin: float = 0,
        by: str | None = None,
        best_on: str | None = None,
        **view: Unpack[View],
    ) -> Verdict:
        """May we merge? As `compare`, and `margin` is how much worse the candidate may be."""
        parameters = checked(view, View) + _pair(base, candidate, by, best_on) + query(margin=margin)
        answer, blocks, simulated = self._worded(benchmark, "gate", parameters)
        return Verdict(answer, blocks, _rows.comparison(answer), simulated)

    def groups(
        self, benchmark: str, by: str, *, best_on: str | None = None, **view: Unpack[View]
    ) -> Listing[dict[str, Any]]:
        """The runs by "method", "model" or "tag:NAME", each group the mean of its seeds."""
        parameters = checked(view, View) + query(by=by, best_on=best_on)
        found = self._client.benchmark(benchmark)
        groups = self._client.get(found.route("groups"), parameters)["groups"]
        return Listing(groups, partial(_rows.group, metric=view.get("metric")), found.simulated)

    def curves(
        self,
        benchmark: str,
        by: str | None = None,
        *,
        x: str | None = None,
        splits: bool = False,
        best_on: str | None = None,
        **view: Unpack[View],
    ) -> Curves:
        """A curve for each value of `by`, against `x`, such as "tag:epoch". `splits` gives each split its own."""
        parameters = checked(view, View) + query(by=by, x=x, splits=splits or None, best_on=best_on)
        found = self._client.benchmark(benchmark)
        answer = self._client.get(found.route("curves"), parameters)
        blocks: list[Block] = ["No run of this view has both a score and a place on this axis."]
        if answer["groups"]:
            table = self._download(found, "curves", parameters, "best.md" if best_on else "points.md")
            blocks = [Picture(self._download(found, "curves", parameters, "curves.svg")), *parse(table)]
        return Curves(answer, blocks, _rows.curves(answer), found.simulated)

    def table(
        self,
        benchmark: str,
        rows: str,
        columns: str,
        *,
        from_: str | None = None,
        to: str | None = None,
        best_on: str | None = None,
        **view: Unpack[View],
    ) -> Result:
        """The scores by two of "model", "method", "tag:NAME", "split" and "tier", and the gap between two columns."""
        parameters = checked(view, View) + query(rows=rows, columns=columns, from_=from_, to=to, best_on=best_on)
        found = self._client.benchmark(benchmark)
        answer = self._client.get(found.route("table"), parameters)
        cells = _rows.table(answer)
        wording = self._download(found, "table", parameters, "table.md") if cells else "No run has a score here."
        return Result(answer, parse(wording), cells, found.simulated)

    def samples(
        self, benchmark: str, *, limit: int | None = None, **view: Unpack[SampleView]
    ) -> Listing[dict[str, Any]]:
        """Which cases should I read? The worst come first, each with every run's scores."""
        parameters = checked(view, SampleView)
        found = self._client.benchmark(benchmark)
        samples: list[Row] = []
        after = None
        while True:
            size = LARGEST_PAGE if limit is None else min(LARGEST_PAGE, limit - len(samples))
            page = self._client.get(found.route("samples"), parameters + query(limit=size, after=after))
            samples += page["samples"]
            if (after := page["next"]) is None or len(samples) == limit:
                return Listing(samples, _rows.sample, found.simulated)

    def diff(
        self, benchmark: str, run: str | Run, sample: str | int, *, trial: int | None = None, profile: str | None = None
    ) -> Result:
        """What went wrong here? One prediction beside the truth."""
        parameters = query(run=run, sample=sample, trial=trial, profile=profile)
        found = self._client.benchmark(benchmark)
        return _displays.diff(self._client.get(found.route("diff"), parameters), found.simulated)

    def archive(self, benchmark: str, **filters: Unpack[RunFilters]) -> Listing[Run]:
        """Hides the runs that the filters pick, and gives them."""
        return Selection(self._client, benchmark, filters, "PATCH").edit(archived=True, tags={})

    def unarchive(self, benchmark: str, **filters: Unpack[RunFilters]) -> Listing[Run]:
        """Brings back the runs that the filters pick, and gives them."""
        return Selection(self._client, benchmark, filters, "PATCH").edit(archived=False, tags={})

    def tag(self, benchmark: str, tags: Mapping[str, Any], **filters: Unpack[RunFilters]) -> Listing[Run]:
        """Sets tags on the runs that the filters pick, and gives them. A value of None removes its tag."""
        return Selection(self._client, benchmark, filters, "PATCH").edit(archived=None, tags=tag_texts(tags))

    def plan_deletion(self, benchmark: str, **filters: Unpack[RunFilters]) -> Deletion:
        """Lists the runs that the filters pick. The plan's `confirm()` deletes them."""
        return Deletion(Selection(self._client, benchmark, filters, "DELETE"))

    def close(self) -> None:
        """Lets go of the database, until the next call."""
        self._client.transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[type[Board], tuple[str, str | None]]:
        """A process that is spawned opens the same board for itself."""
        return type(self), self._arguments

    def __repr__(self) -> str:
        location = self._arguments[0]
        is_secret = "://" in location and not isinstance(self._client.transport, Server)
        return f"Board({location.partition('://')[0] + '://...' if is_secret else location!r})"

    def _worded(self, benchmark: str, route: str, parameters: Query) -> tuple[Row, list[Block], bool]:
        """The wording is fetched at once, so that it tells of the same runs as the figures."""
        found = self._client.benchmark(benchmark)
        answer = self._client.get(found.route(route), parameters)
        wording = self._client.text(found.route(route), parameters + query(format="markdown"))
        return answer, parse(wording), found.simulated

    def _download(self, benchmark: Benchmark, page: str, parameters: Query, file: str) -> str:
        return self._client.text(benchmark.page(page), parameters + query(download=file))


def _pair(base: object, candidate: object, by: str | None, best_on: str | None) -> Query:
    if best_on is not None and by is None:
        raise ValueError('best_on chooses among the runs of a group, so it needs by, such as by="tag:recipe"')
    return query(base=base, candidate=candidate, by=by, best_on=best_on)
