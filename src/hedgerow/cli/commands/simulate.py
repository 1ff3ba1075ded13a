"""``hedgerow simulate``."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from hedgerow.cli.options import MethodOptions, Seed, make_choice_option
from hedgerow.cli.output import OutputOptions, validate_output_paths, validate_table_path
from hedgerow.cli.reading import Data, InputOptions
from hedgerow.cli.terminal import print_table, print_text
from hedgerow.core.errors import InputError, counted
from hedgerow.dynamics import METHODS
lazy from hedgerow.core.ids import require_indices

_BY_SIZE_HELP = "One value, or one for each group size, as in 2=0.1,3=0.4."
_LABELS = frozendict(
    mean_final_size="nodes ever infected",
    major_outbreak_fraction="share of runs that infect over a tenth",
    mean_peak_infected="infected at the peak",
    mean_last_infected="infected at the end",
    order_parameter="synchrony at the end (0 to 1)",
)


@dataclass
class SimulationOptions(MethodOptions):
    """The parameters of the models."""

    infection_rate: Annotated[
        str | None,
        typer.Option(metavar="RATE", help=f"{_BY_SIZE_HELP} Default: two infections for each case."),
    ] = None
    infection_probability: Annotated[
        str | None,
        typer.Option(metavar="P", help=f"For replay, in each contact. {_BY_SIZE_HELP} Default: 0.1."),
    ] = None
    recovery_rate: Annotated[float | None, typer.Option(help="Default: 1, and 0 for replay.")] = None
    initial: Annotated[
        str | None, typer.Option(metavar="A,B", help="The nodes that are infected at first.")
    ] = None
    n_initial: Annotated[
        int | None, typer.Option("--initial-count", min=1, help="Or this many random nodes. Default: 1.")
    ] = None
    threshold: Annotated[
        float | None,
        typer.Option(help="The fraction of a group's other members that must be infected; 1 is simplicial."),
    ] = None
    coupling: Annotated[str | None, typer.Option(metavar="K", help=f"For kuramoto. {_BY_SIZE_HELP}")] = None
    time_step: Annotated[float | None, typer.Option(help="Simulate in discrete steps of this length.")] = None
    max_time: Annotated[float | None, typer.Option(help="Stop at this time.")] = None


def run_simulate(
    data: Data,
    reading: InputOptions,
    out: OutputOptions,
    settings: SimulationOptions,
    model: Annotated[str, make_choice_option("Model", METHODS)] = METHODS.default,
    n_runs: Annotated[int, typer.Option("--runs", min=1, help="The number of independent runs.")] = 20,
    seed: Seed = 0,
) -> None:
    """Simulate a contagion or oscillators, beside the same process on pairs."""
    validate_output_paths([out.output], [data, reading.aliases])
    validate_table_path(out.output)
    [options] = settings.build_method_kwargs(f"--model {model}", METHODS[model])
    for name in {"infection_rate", "infection_probability", "coupling"} & options.keys():
        options[name] = _parse_by_size(name, options[name])
    H = reading.read_hypergraph(data)
    if (initial := settings.initial) is not None:
        names = [initial] if initial in H.nodes else [name.strip() for name in initial.split(",")]
        options["initial"] = H.node_ids[require_indices(H.node_ids, names, "node", spelled=True)]
    result = METHODS[model](H, n_runs=n_runs, random_state=seed, **options)
    summary = result.to_dict()

    def print_summary() -> None:
        print_text(f"Means of {counted(n_runs, 'run')} of {model} on {counted(H.n_nodes, 'node')}:")
        rows = [
            (label, summary[key], summary["projection"][key])
            for key, label in _LABELS.items()
            if key in summary
        ]
        print_table(["", "groups", "pairs alone"], rows)

    out.write_result(result.to_frame(), summary, print_summary)


def _parse_by_size(name: str, text: str) -> Any:
    try:
        if "=" not in text:
            return float(text)
        return {
            int(size): float(value) for size, _, value in (item.partition("=") for item in text.split(","))
        }
    except ValueError:
        raise InputError(
            f"Cannot read --{name.replace('_', '-')} {text!r}. {_BY_SIZE_HELP}", parameter=name
        ) from None
