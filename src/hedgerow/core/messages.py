"""Messages that refer to parameters, which each interface spells in its own syntax."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from string.templatelib import Interpolation, Template, convert
from typing import Self


@dataclass(frozen=True)
class Argument:
    """A reference to a Python parameter in a message, with or without a value.

    The command line prints it as the corresponding option.

    Examples
    --------
    >>> str(Argument("n_clusters")), str(Argument("sep", ";"))
    ('n_clusters', "sep=';'")
    """

    name: str
    value: object = ...

    def __str__(self) -> str:
        return self.name if self.value is ... else f"{self.name}={self.value!r}"


class Message(str):
    """The text of an error or notice in Python's syntax, which remembers the `Argument` objects in it.

    It is built from strings and template strings. A template may interpolate other templates and messages.

    Examples
    --------
    >>> message = Message(t"Found {1200:,} columns; pass {Argument('sep', ';')}.")
    >>> print(message)
    Found 1,200 columns; pass sep=';'.
    >>> message.render_text(lambda argument: argument.name.upper())
    'Found 1,200 columns; pass SEP.'
    """

    segments: tuple[str | Argument, ...]

    def __new__(cls, *sources: str | Template | Argument) -> Self:
        segments = tuple(segment for source in sources for segment in _iter_segments(source))
        message = super().__new__(cls, "".join(map(str, segments)))
        message.segments = segments
        return message

    @property
    def arguments(self) -> list[Argument]:
        """The arguments that the message refers to, in order."""
        return [segment for segment in self.segments if isinstance(segment, Argument)]

    def render_text(self, format_argument: Callable[[Argument], str]) -> str:
        """Return the text with each argument spelled by `format_argument`."""
        return "".join(
            format_argument(segment) if isinstance(segment, Argument) else segment
            for segment in self.segments
        )


def _iter_segments(source: str | Template | Interpolation[object] | Argument) -> Iterator[str | Argument]:
    match source:
        case Message():
            yield from source.segments
        case Template():
            for child in source:
                yield from _iter_segments(child)
        case Interpolation(Argument() | Message() | Template() as nested):
            yield from _iter_segments(nested)
        case Interpolation(value, _, conversion, format_spec):
            yield format(convert(value, conversion), format_spec)
        case _:
            yield source
