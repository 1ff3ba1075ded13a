"""The nearest matches of an unknown name, for error messages."""

from collections.abc import Iterable
lazy import difflib

from hedgerow.core.errors import listing

_MAX_MATCHES = 3


def suggest_names(name: object, known_names: Iterable[object]) -> str:
    """Return a question that lists the `known_names` nearest to `name`, after a space, or "" if none is near.

    Examples
    --------
    >>> suggest_names("autors", ["Title", "Authors"])
    " Did you mean 'Authors'?"
    """
    names_by_key = {str(known).casefold(): str(known) for known in known_names}
    key = str(name).casefold()
    similar = difflib.get_close_matches(key, names_by_key, _MAX_MATCHES)
    containing = [other for other in names_by_key if key in other]
    matches = [names_by_key[match] for match in dict.fromkeys(similar + containing)]
    return f" Did you mean {listing(matches[:_MAX_MATCHES])}?" if matches else ""
