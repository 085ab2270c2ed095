"""Paragraphs and tables, as text for a terminal and as HTML for a notebook. All HTML is escaped here."""

import base64
import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

SIMULATED = "The data is simulated."
MOST_ROWS = 60


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    # A CSS colour for each row, if any.
    tints: Sequence[str] = ()

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, Any]]) -> "Table":
        headings = list(dict.fromkeys(key for row in rows for key in row))
        return cls(headings, [[cell(row.get(key)) for key in headings] for row in rows])


@dataclass(frozen=True)
class Picture:
    svg: str


Block = str | Table | Picture


def cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else str(value)


def parse(markdown: str) -> list[Block]:
    """Reads the Markdown that cascadeboard writes: sentences and tables, with users' text behind backslashes."""
    blocks: list[Block] = []
    for part in markdown.strip().removeprefix("### ").split("\n\n"):
        lines = part.strip("\n").split("\n")
        if len(lines) > 1 and re.fullmatch(r"(\| [:-]+ )+\|", lines[1]):
            headings, _, *rows = ([_unescape(one) for one in line[2:-2].split(" | ")] for line in lines)
            blocks.append(Table(headings, rows))
        else:
            blocks.append("\n".join(map(_unescape, lines)))
    return blocks


def as_text(blocks: Sequence[Block]) -> str:
    parts = [_table_text(one) if isinstance(one, Table) else one for one in blocks if not isinstance(one, Picture)]
    return "\n\n".join("\n".join(map(_visible, part.split("\n"))) for part in parts)


def as_html(blocks: Sequence[Block]) -> str:
    # The classes keep a notebook from reading `$` in users' text as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_block_html, blocks))}</div>'


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)|\*\*|\u2060", lambda found: found[1] or "", text)


def _visible(text: str) -> str:
    """A control character could rewrite a terminal's screen."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def _table_text(table: Table) -> str:
    rows = [[_visible(one) for one in row] for row in (table.headings, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _block_html(block: Block) -> str:
    if isinstance(block, str):
        return f'<p style="white-space: pre-wrap">{html.escape(block)}</p>'
    if isinstance(block, Picture):
        # As an image, whose styles cannot reach the notebook.
        source = "data:image/svg+xml;base64," + base64.b64encode(block.svg.encode()).decode()
        return f'<img alt="A chart of the table below" style="max-width: 100%" src="{source}">'
    tints = block.tints or ["none"] * len(block.rows)
    rows = "".join(_row_html("td", row, tint) for row, tint in zip(block.rows, tints, strict=True))
    return f"<table><thead>{_row_html('th', block.headings, 'none')}</thead><tbody>{rows}</tbody></table>"


def _row_html(tag: str, row: Sequence[str], tint: str) -> str:
    cells = "".join(f'<{tag} style="text-align: left">{html.escape(one)}</{tag}>' for one in row)
    return f'<tr style="background: {tint}">{cells}</tr>'
