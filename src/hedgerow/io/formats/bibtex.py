"""The entries of a BibTeX file, with their macros expanded and their accents in Unicode."""

import logging
import re
import unicodedata
from collections.abc import Iterator, Mapping

from bibtexparser import model
from bibtexparser.entrypoint import parse_string

from hedgerow.core.errors import InputError
from hedgerow.core.limits import check_limit

_COMBINING_ACCENTS = frozendict(
    zip(
        "`'^\"~=.uvHckr",
        "\u0300\u0301\u0302\u0308\u0303\u0304\u0307\u0306\u030c\u030b\u0327\u0328\u030a",
        strict=True,
    )
)
_LETTER_COMMANDS = frozendict(ss="ß", aa="å", ae="æ", AA="Å", o="ø", O="Ø", l="ł", L="Ł", i="i")
_VALUE_TOKEN = re.compile(r'\\.|[{}"#]')
_KEYWORD_FIELDS = ("keywords", "author_keywords", "keywords-plus", "keyword")

# The parser logs each block that it cannot parse, for which `parse_entries` raises.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())


def parse_entries(text: str) -> Iterator[dict[str, list[str]]]:
    """Yield the values of each field of each entry, and its ``key``. An entry that cannot be parsed is an error."""
    macros: dict[str, str] = {}
    block: model.Block | None
    for block in parse_string(text, parse_stack=[]).blocks:
        # Databases give several works one key, and repeat a field. Neither loses an entry.
        while isinstance(block, model.DuplicateBlockKeyBlock | model.DuplicateFieldKeyBlock):
            block = block.ignore_error_block
        if isinstance(block, model.ParsingFailedBlock):
            start = (block.raw or "").partition("\n")[0][:60]
            raise InputError(
                f"The entry {start!r} is malformed. Check its braces and commas.",
                line=(block.start_line or 0) + 1,
            )
        if isinstance(block, model.String):
            macros[block.key.lower()] = _expand_value(block.value, macros, len(text))
        elif isinstance(block, model.Entry):
            record = {"key": [block.key]}
            for field in block.fields:
                name = field.key.rpartition("\n")[2].strip().lower()
                if not name.startswith("%"):
                    record.setdefault(name, [_expand_value(field.value, macros, len(text))])
            yield record


def _expand_value(value: str, macros: Mapping[str, str], max_length: int) -> str:
    """Return the concatenation of the pieces that ``#`` joins, without their braces or quotes, and macros replaced."""
    boundaries = [-1]
    depth = 0
    is_quoted = False
    for token in _VALUE_TOKEN.finditer(value) if "#" in value else ():
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        is_quoted ^= token[0] == '"' and depth == 0
        if token[0] == "#" and depth == 0 and not is_quoted:
            boundaries.append(token.start())
    pieces = [
        value[start + 1 : stop].strip()
        for start, stop in zip(boundaries, [*boundaries[1:], None], strict=True)
    ]
    texts = [
        piece[1:-1] if piece[:1] + piece[-1:] in ("{}", '""') else macros.get(piece.lower(), piece)
        for piece in pieces
    ]
    check_limit("characters for a BibTeX value", sum(map(len, texts)), max_length, "Correct its macros.")
    return "".join(texts)


def split_value(name: str, value: str) -> list[str]:
    """Return the authors, the keywords or else the one text in the value of the field `name`."""
    text = " ".join(value.split())
    if name == "author":
        # An "and" within braces, as in {Barnes and Noble}, is part of a name.
        values = re.split(r" (?:and|AND) (?![^{}]*\})", text)
        if len(values) == 1:  # Converters from tables leave their semicolons.
            values = re.split(r"; (?![^{}]*\})", text)
    elif name in _KEYWORD_FIELDS:
        values = text.split(";" if ";" in text else ",")
    else:
        values = [text]
    return [_decode_latex(value) for value in values if value != "others"]


def _decode_latex(latex: str) -> str:
    r"""Convert accent commands to Unicode, so that each author has one spelling.

    Examples
    --------
    >>> _decode_latex(r"Erd{\H{o}}s, P\'al"), _decode_latex(r"{Gau\ss} \& Mart\'{\i}n")
    ('Erdős, Pál', 'Gauß & Martín')
    """
    text = re.sub(rf"\\({'|'.join(_LETTER_COMMANDS)})\b ?", lambda match: _LETTER_COMMANDS[match[1]], latex)
    text = re.sub(
        r"""\\([`'^"~=.]|[uvHckr]\b) ?\{?(\w)""", lambda match: match[2] + _COMBINING_ACCENTS[match[1]], text
    )
    return unicodedata.normalize("NFC", re.sub(r"[{}]|\\(?=[&%_#$])", "", text).replace("~", " ").strip())
