"""The building blocks of a page. The template escapes all text, and renders the links of a `LinkedText`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

lazy import polars as pl


@dataclass(frozen=True)
class Text:
    """A paragraph. A ``small`` one is for method and limits."""

    text: str
    small: bool = False


@dataclass(frozen=True)
class Bullets:
    """A list under a heading."""

    heading: str
    items: Sequence[str]


@dataclass(frozen=True)
class Tiles:
    """Headline numbers, as (value, label)."""

    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Axis:
    """The title of an axis, and its ``(position, label)`` ticks. Positions and widths are percentages."""

    title: str
    ticks: Sequence[tuple[float, str]]
    tick_width: float = 20


@dataclass(frozen=True)
class Mark:
    """An SVG path in a 100 by 100 plot area. ``kind`` is its CSS class, and ``title`` its tooltip."""

    kind: str
    path: str
    colour: str
    title: str


@dataclass(frozen=True)
class Chart:
    """A chart from `hedgerow.report.charts`. ``description`` is its text alternative."""

    caption: str
    description: str
    x_axis: Axis
    y_axis: Axis
    marks: Sequence[Mark]
    legend: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Map:
    """A map from `hedgerow.report.nodemap`. Its page needs a dataset."""

    points: dict[str, list[Any]]
    legend: Sequence[tuple[str, str]]
    caption: str = ""


@dataclass(frozen=True)
class Picture:
    """An SVG document whose text is already escaped."""

    svg: str


@dataclass(frozen=True)
class Sparkline:
    """A table cell that shows its text beside small bars, with ``heights`` from 0 to 1."""

    text: str
    heights: Sequence[float]
    colour: str


@dataclass(frozen=True)
class Shaded:
    """A cell of a heat map, tinted with ``colour`` at a ``strength`` from 0 to 1."""

    text: str
    strength: float
    colour: str


@dataclass(frozen=True)
class Bar:
    """A table cell that shows its text beside a bar filled to ``share``."""

    text: str
    share: float
    colour: str = "var(--accent)"


@dataclass(frozen=True)
class Titled:
    """A table cell with a line of explanation under its text, and perhaps a dot of colour before it."""

    text: str
    detail: str = ""
    colour: str = ""


@dataclass(frozen=True)
class Table:
    """A short table. A cell is text, a number, a `Bar`, a `Titled`, a `Sparkline` or a `Shaded`; pass ids as text."""

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    caption: str = ""


@dataclass(frozen=True)
class Download:
    """A button that saves a table as CSV. A long table is cut, and the button says so: put the best rows first.

    After a `Table`, ``frame`` has that table's header as its columns, and the same names.
    """

    filename: str
    frame: pl.DataFrame


@dataclass(frozen=True)
class Card:
    """One community, topic or the like: a few leading ``chips``, and some short ``lists``."""

    title: str
    subtitle: str
    colour: str
    chips: Sequence[str]
    lists: Sequence[Bullets] = ()


@dataclass(frozen=True)
class Row:
    """Blocks side by side, where there is room."""

    blocks: Sequence[Block]


type Block = Text | Bullets | Tiles | Chart | Map | Picture | Table | Download | Card | Row


@dataclass(frozen=True)
class Section:
    """A titled part of a page, which opens with its finding in one plain sentence."""

    title: str
    finding: str
    blocks: Sequence[Block] = field(default_factory=list)
