"""The application: its list of commands, and its entry point."""

import importlib
import sys
from collections.abc import Callable, Sequence
from typing import Annotated, Any
lazy from importlib import metadata

import typer
from typer.core import TyperGroup

from hedgerow.cli.options import flatten_option_groups
from hedgerow.cli.process import guard_stdout, handle_signals
from hedgerow.cli.terminal import exit_with_error

SECTIONS = frozendict(
    {
        "What is in this file?": ("report", "describe", "show", "draw"),
        "What goes with what?": ("patterns", "recommend", "match", "outliers"),
        "Who matters, and who belongs together?": ("rank", "cluster", "embed", "classify", "text"),
        "What changes, and what happens next?": ("trends", "predict", "simulate"),
        "More data like this": ("generate", "compare", "reconstruct"),
        "Files": ("convert", "data"),
    }
)
"""The commands, by the question that they answer."""

COMMANDS = tuple(name for names in SECTIONS.values() for name in names)
"""Each is a module of `hedgerow.cli.commands`, with a function ``run_<name>`` or a dict ``SUBCOMMANDS``."""

_NAME_WIDTH = max(map(len, COMMANDS))
_SUMMARY_WIDTH = 120


class _SectionedGroup(TyperGroup):
    """Lists the commands in its help under the headings of `SECTIONS`."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, names in SECTIONS.items():
            rows = [
                (name.ljust(_NAME_WIDTH), self.commands[name].get_short_help_str(_SUMMARY_WIDTH))
                for name in names
            ]
            with formatter.section(heading):
                formatter.write_dl(rows)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(metadata.version("hedgerow"))
        raise typer.Exit


def _configure_root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Data science on group data: baskets, author lists, e-mail threads. Start with: hedgerow report FILE"""


def _keep_summary(command: Callable[..., None]) -> Callable[..., None]:
    """Return a command without parameters that has the docstring of `command`."""

    def list_only() -> None: ...

    list_only.__doc__ = command.__doc__
    return list_only


def build_app(names: Sequence[str] = COMMANDS, *, with_options: bool = True) -> typer.Typer:
    """Return the application with these commands. Without their options it serves only to list them, and is faster."""
    prepare_command = flatten_option_groups if with_options else _keep_summary
    app = typer.Typer(
        cls=_SectionedGroup, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback()(_configure_root)
    for name in names:
        module = importlib.import_module(f"hedgerow.cli.commands.{name}")
        if hasattr(module, "SUBCOMMANDS"):
            group = typer.Typer(no_args_is_help=True, help=module.__doc__)
            for subname, function in module.SUBCOMMANDS.items():
                group.command(subname)(prepare_command(function))
            app.add_typer(group, name=name)
        else:
            app.command(name)(prepare_command(getattr(module, f"run_{name}")))
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line. Always ends by raising ``SystemExit``."""
    tokens = list(sys.argv[1:] if arguments is None else arguments)
    invoked = [name for name in COMMANDS if tokens[:1] == [name]]
    try:
        with handle_signals(), guard_stdout():
            build_app(invoked or COMMANDS, with_options=tokens != ["--help"])(tokens, prog_name="hedgerow")
    except MemoryError:
        exit_with_error("There is not enough memory for this input. Try a part of it, or a larger machine.")
