"""The errors that Hedgerow raises, and the checks of parameters. A message gives the cause and the remedy."""

import importlib
import os
from collections.abc import Collection, Iterable
from itertools import islice
from string.templatelib import Template
from types import ModuleType

from hedgerow.core.messages import Argument, Message

EXTRAS = frozendict(
    torch="neural", sentence_transformers="encoders", distributed="distributed", matplotlib="plot"
)
"""The extra that installs each optional module."""


class HedgerowError(Exception):
    """Base class of every error that a user can correct. The command line prints it and exits with status 2.

    Parameters
    ----------
    *message : str or string.templatelib.Template
        The text, in pieces that are concatenated. A template string can refer to parameters, which the command
        line then spells as its options.
    parameter : str, optional
        The parameter at fault. Default: the first that `message` refers to.
    path : str or os.PathLike, optional
        The file at fault.
    line : int, optional
        The line of that file, counted from 1.

    Attributes
    ----------
    message : str
        The text, without `path` and `line`. ``str(error)`` starts with them.
    parameter, path, line
        As given, or None.
    """

    def __init__(
        self,
        *message: str | Template,
        parameter: str | None = None,
        path: str | os.PathLike[str] | None = None,
        line: int | None = None,
    ) -> None:
        self.message = Message(*message)
        super().__init__(self.message)
        self.parameter = parameter or next((argument.name for argument in self.message.arguments), None)
        self.path = path
        self.line = line

    @property
    def located_message(self) -> Message:
        """The message, preceded by the path and the line if they are known."""
        location = [] if self.path is None else [os.fspath(self.path)]
        if self.line is not None:
            location.append(f"line {self.line:,}")
        return Message(", ".join(location), ": ", self.message) if location else self.message

    def __str__(self) -> str:
        return str(self.located_message)


class InputError(HedgerowError, ValueError):
    """The data or a parameter is invalid."""


class NotFittedError(InputError, AttributeError):
    """An estimator was used before ``fit``."""


class LimitError(HedgerowError):
    """The job exceeds a stated limit. It is raised before the memory is allocated."""


class MissingExtraError(HedgerowError, ImportError):  # type: ignore[misc]  # ImportError has a `path` too.
    """The method requires an optional dependency that is not installed or cannot be imported."""


def load_module(name: str) -> ModuleType:
    """Import a module that may depend on an extra.

    Parameters
    ----------
    name : str
        The module's dotted name.

    Returns
    -------
    module

    Raises
    ------
    MissingExtraError
        With the install command, if the import fails for lack of an extra.
    """
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        extra = EXTRAS.get((error.name or "").partition(".")[0])
        if extra is None:
            raise
        raise MissingExtraError(
            f'This needs the "{extra}" extra. In the Hedgerow directory, run: pip install ".[{extra}]"'
        ) from None


def listing(items: Iterable[object], most: int = 5) -> str:
    """Format the first few items for a message.

    Parameters
    ----------
    items : iterable
        The items, which are shown by their ``repr``.
    most : int, default=5
        Maximum number of items to show.

    Returns
    -------
    str

    Examples
    --------
    >>> listing(["a", 2, "c"], most=2)
    "'a', 2 and 1 more"
    """
    iterator = iter(items)
    text = ", ".join(repr(item) for item in islice(iterator, most))
    omitted_count = sum(1 for _ in iterator)
    return f"{text} and {omitted_count:,} more" if omitted_count else text


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Format a count and its noun.

    Parameters
    ----------
    count : int
        The count.
    noun : str
        The singular.
    plural : str, optional
        The plural. Default: `noun` and an "s".

    Returns
    -------
    str

    Examples
    --------
    >>> counted(1, "group"), counted(1200, "community", "communities")
    ('1 group', '1,200 communities')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Check that a parameter has one of its valid values.

    Parameters
    ----------
    name : str
        The parameter's name.
    value : object
        Its value.
    choices : collection of str
        The valid values.

    Raises
    ------
    InputError
        If `value` is not in `choices`.
    """
    if value not in choices:
        raise InputError(t"Unknown {Argument(name)} {value!r}. Choose from: {', '.join(choices)}.")


def check_range(name: str, value: float, low: float, high: float = float("inf")) -> None:
    """Check that a parameter lies in a closed interval.

    Parameters
    ----------
    name : str
        The parameter's name.
    value : float
        Its value.
    low, high : float
        The bounds of the interval.

    Raises
    ------
    InputError
        Unless ``low <= value <= high``.
    """
    if not low <= value <= high:
        interval = f"at least {low:g}" if high == float("inf") else f"between {low:g} and {high:g}"
        raise InputError(t"{Argument(name)} must be {interval}, not {value}.")


def check_applies(options: Iterable[str], known: Collection[str], what: str | Template) -> None:
    """Check that a method accepts every parameter that was given.

    Parameters
    ----------
    options : iterable of str
        The names of the given parameters.
    known : collection of str
        The names that the method accepts.
    what : str or string.templatelib.Template
        The method, for the message.

    Raises
    ------
    InputError
        If one of `options` is not in `known`.
    """
    for name in options:
        if name not in known:
            raise InputError(t"{Argument(name)} does not apply to {what}. Leave it out.")
