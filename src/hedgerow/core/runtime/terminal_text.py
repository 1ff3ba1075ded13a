"""Escaping of user-supplied text for terminals, which interpret control characters."""

_CONTROLS = [*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _CONTROLS}


def escape_control_characters(text: object, keep: str = "") -> str:
    r"""Replace control characters with their escape sequences, except those in `keep`.

    Examples
    --------
    >>> print(escape_control_characters("a\x1b[2Jb"))
    a\x1b[2Jb
    """
    return str(text).translate(_ESCAPES | {ord(character): character for character in keep})
