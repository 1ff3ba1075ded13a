"""Progress and notices. The library is silent until a display is attached, as the command line does."""

import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

lazy from rich.progress import Progress

logger = logging.getLogger("hedgerow")
"""Notices for the user: ``info`` for an automatic choice, ``warning`` for an unreliable result."""

_displays: list[Progress] = []


@contextmanager
def show_progress(display: Progress) -> Iterator[None]:
    """Draw every stage that starts inside this block on a Rich progress display."""
    _displays.append(display)
    try:
        with display:
            yield
    finally:
        _displays.pop()


@contextmanager
def track_stage(description: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Show this block as a stage of the progress display. Yields a function to call after each of `total` steps."""
    if not _displays:
        yield lambda: None
        return
    display = _displays[-1]
    task = display.add_task(description, total=total)
    try:
        yield lambda: display.advance(task)
    finally:
        display.remove_task(task)


def track_items[T](items: Collection[T], description: str) -> Iterator[T]:
    """Yield the items, as the steps of one stage."""
    with track_stage(description, len(items)) as advance:
        for item in items:
            yield item
            advance()
