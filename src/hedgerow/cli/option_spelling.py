"""The spelling, as options, of the Python parameters that the library's messages refer to."""

import shlex
from contextvars import ContextVar

import typer

from hedgerow.core.messages import Argument, Message

command_context: ContextVar[typer.Context] = ContextVar("command_context")
"""The context of the running command, which knows its options."""

_OPTION_NAMES = frozendict(random_state="seed", n_jobs="jobs", X="features")
"""The parameters whose option has another name."""


def spell_options(text: str) -> str:
    """Return `text` with each parameter that it refers to spelled as the running command's option."""
    return Message(text).render_text(_format_option)


def _format_option(argument: Argument) -> str:
    names = (argument.name, _OPTION_NAMES.get(argument.name))
    flag = "--" + argument.name.removeprefix("n_").replace("_", "-")
    options = [
        option for option in command_context.get().command.params if option.param_type_name == "option"
    ]
    option = next((option for option in options if option.name in names or flag in option.opts), None)
    if option is None:
        return str(argument)
    flag = max(option.opts, key=len)
    if argument.value is False:
        return option.secondary_opts[0] if option.secondary_opts else f"no {flag}"
    if argument.value is ... or argument.value is True:
        return flag
    return f"{flag} {shlex.quote(str(argument.value))}"
