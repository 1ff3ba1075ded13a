"""Protection against CSV injection: text that a spreadsheet would evaluate is prefixed with an apostrophe."""

from collections.abc import Callable

import polars as pl

_FORMULA_START = r"^'*(?:\s*[=+\-@＝＋－＠]|[\t\r])"
_HARMLESS_TEXT = r"^'*(?:[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|@[\w.]*|[+-])$"


def _is_formula(text: pl.Expr) -> pl.Expr:
    # A formula after apostrophes matches too, so that unescaping can always remove exactly one.
    return text.str.contains(_FORMULA_START) & ~text.str.contains(_HARMLESS_TEXT)


def escape_formulas(text: pl.Expr) -> pl.Expr:
    """Prefix each formula with an apostrophe.

    Examples
    --------
    >>> transform_strings(["=1+1", "-2+3", "@alice", "-5"], escape_formulas)
    ["'=1+1", "'-2+3", '@alice', '-5']
    """
    return pl.when(_is_formula(text)).then(text.str.replace("^", "'")).otherwise(text)


def unescape_formulas(text: pl.Expr) -> pl.Expr:
    """Invert `escape_formulas`."""
    return pl.when(_is_formula(text)).then(text.str.strip_prefix("'")).otherwise(text)


def transform_strings(strings: list[str], transform: Callable[[pl.Expr], pl.Expr]) -> list[str]:
    """Apply `escape_formulas` or `unescape_formulas` to a list."""
    return pl.select(transform(pl.lit(pl.Series(strings, dtype=pl.String)))).to_series().to_list()
