"""The options that commands share, each declared once.

A command takes a dataclass of options as one parameter; `flatten_option_groups` turns its fields into options.
Typer ignores the annotations in a ``type`` statement, so the aliases here are plain assignments.
"""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from hedgerow.cli.option_spelling import command_context, spell_options
from hedgerow.cli.terminal import configure_logging, exit_with_error
from hedgerow.core.errors import HedgerowError, check_applies, check_choice
from hedgerow.core.registry import DEVICES
from hedgerow.core.runtime.parallel import workers

Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result at any --jobs.")]
Device = Annotated[str, typer.Option(help="Where neural methods run: auto, cpu or cuda.")]
Clusters = Annotated[
    int | None,
    typer.Option("--clusters", min=1, metavar="K", help="How many clusters. Default: let the data say."),
]
Save = Annotated[Path | None, typer.Option(metavar="MODEL", help="Save the fitted model to this file.")]
Load = Annotated[Path | None, typer.Option(metavar="MODEL", help="Use a saved model instead of fitting one.")]


def make_choice_option(description: str, names: Iterable[str]) -> Any:
    """Return an option that lists ``names`` in its help and completes them in the shell."""
    choices = list(names)
    return typer.Option(
        metavar="NAME", help=f"{description}: {', '.join(choices)}.", autocompletion=lambda: choices
    )


@dataclass
class MethodOptions:
    """A base for the options that only some methods have. Each is the method's parameter of the same name."""

    def get_non_default_options(self) -> dict[str, Any]:
        """Return the options that are not at their defaults."""
        return {
            f.name: value for f in dataclasses.fields(self) if (value := getattr(self, f.name)) != f.default
        }

    def build_method_kwargs(self, description: str, *methods: Any) -> list[dict[str, Any]]:
        """Return the keywords for each of these classes or functions. An option that none takes is an error.

        ``--device`` is the exception: it says where a method would run, so any method may be given it.
        """
        provided = self.get_non_default_options()
        signatures = [inspect.signature(method).parameters for method in methods]
        check_choice("device", provided.get("device", "auto"), DEVICES)
        check_applies(provided, {"device"}.union(*signatures), description)
        return [{name: value for name, value in provided.items() if name in names} for names in signatures]


@dataclass
class TrainingOptions(MethodOptions):
    """The options of the neural methods."""

    device: Device = "auto"
    max_iter: Annotated[int | None, typer.Option(min=1, help="Maximum number of training steps.")] = None
    minutes: Annotated[float | None, typer.Option(help="Time budget of one model's training.")] = None
    checkpoint: Annotated[
        Path | None,
        typer.Option(metavar="DIRECTORY", help="Save training here as it goes, and resume from it."),
    ] = None


@dataclass
class RuntimeOptions:
    """How the work is run. Every command gets these options without naming them."""

    jobs: Annotated[int | None, typer.Option(help="Threads to use. Default: every core.")] = None
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Spread the work over this Dask scheduler's workers."),
    ] = None
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="No progress and no notices.")] = False


def flatten_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Return ``command`` as Typer requires it: one parameter for each option, those of `RuntimeOptions` included."""
    declared = dict(inspect.signature(command).parameters)
    groups = {name: p.annotation for name, p in declared.items() if dataclasses.is_dataclass(p.annotation)}
    parameters: list[inspect.Parameter] = []
    for name, parameter in declared.items():
        parameters += _get_parameters(groups[name]) if name in groups else [parameter]

    @functools.wraps(command)
    def run_command(context: typer.Context, **values: Any) -> None:
        def build_group(group: Any) -> Any:
            return group(**{p.name: values.pop(p.name) for p in _get_parameters(group)})

        runtime = build_group(RuntimeOptions)
        with command_context.set(context):
            try:
                with (
                    workers(runtime.jobs, scheduler=runtime.scheduler),
                    configure_logging(quiet=runtime.quiet),
                ):
                    command(**{name: build_group(group) for name, group in groups.items()}, **values)
            except HedgerowError as error:
                exit_with_error(spell_options(error.located_message))

    parameters.append(inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context))
    flat = [p.replace(kind=p.KEYWORD_ONLY) for p in parameters + _get_parameters(RuntimeOptions)]
    run_command.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run_command.__annotations__ = {p.name: p.annotation for p in flat}
    return run_command


def _get_parameters(group: Any) -> list[inspect.Parameter]:
    return list(inspect.signature(group).parameters.values())
