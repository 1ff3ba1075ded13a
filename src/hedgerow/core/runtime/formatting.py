"""Formatting of numbers and names for summaries and pages."""

from collections.abc import Iterable


def format_number(value: float) -> str:
    """Format a number with three significant digits, or as an integer from 100 on.

    Examples
    --------
    >>> tuple(map(format_number, [12345, 1234.5, 3.14159, 0.000012345, 2.0]))
    ('12,345', '1,234', '3.14', '1.23e-05', '2')
    """
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def format_percent(fraction: float) -> str:
    """Format a fraction as a percentage, without rounding it to 0% or 100%.

    Examples
    --------
    >>> format_percent(0.256), format_percent(0.031), format_percent(0.0001), format_percent(0.9999), format_percent(1)
    ('26%', '3.1%', '<0.1%', '>99%', '100%')
    """
    if 0 < fraction < 0.001:
        return "<0.1%"
    if 0.995 <= fraction < 1:
        return ">99%"
    return f"{fraction:.1%}" if 0 < fraction < 0.095 else f"{fraction:.0%}"


def truncate_label(value: object, max_length: int = 60) -> str:
    """Convert `value` to a string of at most `max_length` characters."""
    text = str(value)
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def format_list(items: Iterable[object], max_items: int = 8) -> str:
    """Join names as in a sentence.

    Examples
    --------
    >>> format_list("abc"), format_list("abcd", max_items=2), format_list(["Lee, K.", "Wu"])
    ('a, b and c', 'a, b and 2 more', 'Lee, K. and Wu')
    """
    names = [truncate_label(item) for item in items]
    if len(names) > max_items:
        names[max_items:] = [f"{len(names) - max_items:,} more"]
    separator = "; " if any("," in text for text in names[:max_items]) else ", "
    return " and ".join(filter(None, [separator.join(names[:-1]), *names[-1:]]))
