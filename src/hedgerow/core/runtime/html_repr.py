"""HTML summaries for notebooks. User-supplied text is escaped, and long values are truncated."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from html import escape
from itertools import islice
from typing import Any
lazy from inspect import signature

import numpy as np

from hedgerow.core.errors import NotFittedError, counted

MAX_ROWS = 8
_MAX_CELL_LENGTH = 400
_MAX_VALUE_LENGTH = 120
_MAX_MAPPING_ITEMS = 1000


class HTMLReprMixin:
    """Gives a result or an estimator a summary in notebooks: its public fields, and the head of its frame."""

    def _repr_html_(self) -> str:
        fields = {name: value for name, value in vars(self).items() if name[0] != "_" and value is not None}
        nested = {name: value for name, value in fields.items() if isinstance(value, HTMLReprMixin)}
        rows = [(name, format_value(value)) for name, value in fields.items() if name not in nested]
        blocks = [render_table((), rows)]
        to_frame = getattr(self, "to_frame", None)
        if to_frame and all(p.default is not p.empty for p in signature(to_frame).parameters.values()):
            with suppress(NotFittedError):
                frame = to_frame()
                blocks.append(render_table(frame.columns, frame.head(MAX_ROWS).rows(), frame.height))
        blocks += [value._repr_html_() for value in nested.values()]
        return render_summary(type(self).__name__, blocks)


def render_summary(title: str, html_blocks: Iterable[str], notes: Iterable[str] = ()) -> str:
    """Return an element with a `title`, blocks that are already HTML, and a paragraph for each of `notes`."""
    paragraphs = "".join(f"<p>{escape(note)}</p>" for note in notes)
    return f"<div><b>{escape(title)}</b>{''.join(html_blocks)}{paragraphs}</div>"


def render_table(header: Sequence[str], rows: Iterable[Sequence[Any]], total_rows: int = 0) -> str:
    """Return a table of `rows`, which are the first `MAX_ROWS` of `total_rows`."""
    head = _render_row("th", header) if header else ""
    body = "".join(_render_row("td", row) for row in rows)
    footer = (
        f"<small>and {counted(total_rows - MAX_ROWS, 'more row')}</small>" if total_rows > MAX_ROWS else ""
    )
    return f"<table>{head}{body}</table>{footer}"


def _render_row(tag: str, cells: Iterable[Any]) -> str:
    texts = (cell if isinstance(cell, str) else format_value(cell) for cell in cells)
    elements = (f"<{tag} style=text-align:left>{escape(text[:_MAX_CELL_LENGTH])}</{tag}>" for text in texts)
    return f"<tr>{''.join(elements)}</tr>"


def format_value(value: Any) -> str:
    """Return a short, unescaped text for a number, an array, a sequence or a mapping."""
    if isinstance(value, float | np.floating):
        return f"{value:.4g}"
    if len(getattr(value, "shape", ())) > 1:
        return " × ".join(f"{length:,}" for length in value.shape)
    if isinstance(value, Mapping):
        value = [f"{key}: {format_value(item)}" for key, item in islice(value.items(), _MAX_MAPPING_ITEMS)]
    if isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1:
        suffix = f", … ({len(value):,} in all)" if len(value) > MAX_ROWS else ""
        return ", ".join(map(format_value, value[:MAX_ROWS])) + suffix
    return str(value)[:_MAX_VALUE_LENGTH]
