"""Text in which names are links to their profiles."""

from collections.abc import Iterable, Iterator, Sequence
from string.templatelib import Template
from urllib.parse import quote

from hedgerow.core.runtime.formatting import truncate_label


class LinkedText(str):
    """A string with links. Each span is ``(start, stop, href)``. String operations give plain text."""

    spans: tuple[tuple[int, int, str], ...] = ()


def create_link(text: object, kind: str, key: object) -> LinkedText:
    """Return `text` as a link to a profile. `kind` is ``"member"``, ``"group"`` or ``"community"``."""
    link = LinkedText(truncate_label(text))
    link.spans = ((0, len(link), f"#{kind}={quote(str(key), safe='', errors='replace')}"),)
    return link


def join_text(parts: Iterable[str]) -> LinkedText:
    """Concatenate `parts`, and keep their links."""
    text = ""
    spans: list[tuple[int, int, str]] = []
    for part in parts:
        if isinstance(part, LinkedText):
            spans += [(start + len(text), stop + len(text), href) for start, stop, href in part.spans]
        text += part
    joined = LinkedText(text)
    joined.spans = tuple(spans)
    return joined


def format_linked(template: Template) -> LinkedText:
    """Format a template string as an f-string would, and keep the links of its values."""
    values = (part if isinstance(part, str) else (part.value, part.format_spec) for part in template)
    return join_text(value if isinstance(value, str) else _format_value(*value) for value in values)


def _format_value(value: object, format_spec: str) -> str:
    return value if isinstance(value, LinkedText) else format(value, format_spec)


def join_names(names: Sequence[str], total: int | None = None) -> LinkedText:
    """Join `names` as in a sentence, and keep their links. A larger `total` adds "and 3 more"."""
    separator = "; " if any("," in name for name in names) else ", "
    items = list(names)
    if total is not None and total > len(items):
        items.append(f"{total - len(items):,} more")
    separators = ["", *[separator] * (len(items) - 2), " and "]
    return join_text(part for pair in zip(separators, items, strict=False) for part in pair)


def iter_segments(text: str) -> Iterator[tuple[str, str | None]]:
    """Yield the consecutive segments of `text`, each with its ``href`` or None."""
    position = 0
    for start, stop, href in text.spans if isinstance(text, LinkedText) else ():
        yield text[position:start], None
        yield text[start:stop], href
        position = stop
    yield text[position:], None
