"""What questions give back: the API's JSON, which can also show itself."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ._document import MOST_ROWS, SIMULATED, Block, Picture, Table, as_html, as_text
from ._frames import frame, require_pandas

if TYPE_CHECKING:
    from collections.abc import Callable

    import pandas

Row = dict[str, Any]
Item = TypeVar("Item")


def _frame(rows: Iterable[Row], simulated: bool) -> "pandas.DataFrame":
    require_pandas("the result as it is")
    return frame({**row, "data": "simulated"} if simulated else row for row in rows)


class Result(Mapping[str, Any]):
    """An answer, with the keys of the API's JSON."""

    def __init__(self, data: Row, blocks: Sequence[Block], rows: Sequence[Row], simulated: bool) -> None:
        self._data = data
        self._blocks = [*blocks, SIMULATED] if simulated and SIMULATED not in blocks else blocks
        self._rows = rows
        self._simulated = simulated

    def to_pandas(self) -> "pandas.DataFrame":
        """Its main table, with figures at full precision."""
        return _frame(self._rows, self._simulated)

    def __getitem__(self, key: str) -> Any:
        return self._data[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._data)

    def __len__(self) -> int:
        return len(self._data)

    def __repr__(self) -> str:
        return as_text(self._blocks)

    def _repr_html_(self) -> str:
        return as_html(self._blocks)


class Run(Result):
    """A stored run. It can stand wherever a run's name can."""

    @property
    def id(self) -> str:
        return str(self["id"])

    @property
    def name(self) -> str:
        return str(self["name"])

    @property
    def url(self) -> str:
        """Its page. With no server, where `cascadeboard serve` would have it."""
        return str(self["url"])


class Verdict(Result):
    """A gate's answer, which is true if it passed."""

    @property
    def passed(self) -> bool:
        return bool(self["passed"])

    def __bool__(self) -> bool:
        return self.passed


class Curves(Result):
    """Scores over a training."""

    @property
    def svg(self) -> str | None:
        """The chart, or None if no run has a point on it."""
        return next((block.svg for block in self._blocks if isinstance(block, Picture)), None)


class Listing(list[Item], Generic[Item]):
    """A list that shows itself as a table."""

    def __init__(self, items: Iterable[Item], row: "Callable[[Item], Row]", simulated: bool) -> None:
        super().__init__(items)
        self._row = row
        self._simulated = simulated

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each item."""
        return _frame(map(self._row, self), self._simulated)

    def __repr__(self) -> str:
        return as_text(self._blocks())

    def _repr_html_(self) -> str:
        return as_html(self._blocks())

    def _blocks(self) -> list[Block]:
        blocks: list[Block] = [Table.of([self._row(item) for item in self[:MOST_ROWS]]) if self else "None."]
        if len(self) > MOST_ROWS:
            blocks.append(f"The first {MOST_ROWS} of {len(self):,}.")
        return [*blocks, SIMULATED] if self._simulated else blocks
