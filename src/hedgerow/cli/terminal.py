"""Terminal output: notices, progress and errors on standard error, summaries on standard output."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NoReturn

lazy from rich import box, progress
lazy from rich.console import Console
lazy from rich.table import Table
lazy from rich.text import Text

from hedgerow.cli.option_spelling import spell_options
from hedgerow.core.messages import Message
from hedgerow.core.runtime.progress import logger, show_progress, track_stage
from hedgerow.core.runtime.terminal_text import escape_control_characters

_progress = ExitStack()


def exit_with_error(message: str) -> NoReturn:
    """Print one error message and exit with status 2."""
    print(escape_control_characters(f"hedgerow: {message}", keep="\n"), file=sys.stderr)
    raise SystemExit(2)


def end_progress() -> None:
    """Clear the progress display, before a result is printed in its place."""
    _progress.close()


def print_text(text: str) -> None:
    """Print part of a summary on standard output."""
    end_progress()
    print(escape_control_characters(text, keep="\n"))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a short table for a person to read."""

    cells = [list(row) for row in rows]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, name in enumerate(header):
        is_numeric = all(isinstance(row[column], int | float | None) for row in cells)
        table.add_column(
            Text(escape_control_characters(name)), justify="right" if is_numeric else "left", overflow="fold"
        )
    for row in cells:
        table.add_row(*(Text(_format_cell(value)) for value in row))
    end_progress()
    Console().print(table)


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return "" if value is None else escape_control_characters(value)


class _NoticeHandler(logging.Handler):
    """Prints each distinct notice once, with its parameters spelled as options."""

    def __init__(self) -> None:
        super().__init__()
        self._printed: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        text = spell_options(record.msg) if isinstance(record.msg, Message) else record.getMessage()
        if text not in self._printed:
            self._printed.add(text)
            print(escape_control_characters(text, keep="\n"), file=sys.stderr)


@contextmanager
def configure_logging(*, quiet: bool) -> Iterator[None]:
    """Show the library's notices and, on a terminal, its progress."""
    handler = logging.NullHandler() if quiet else _NoticeHandler()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        if not quiet and sys.stderr.isatty():
            _start_progress()
        yield
    finally:
        end_progress()
        logger.removeHandler(handler)
        logger.setLevel(logging.NOTSET)


def _start_progress() -> None:

    display = progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    _progress.enter_context(show_progress(display))
    _progress.enter_context(track_stage("Working"))
