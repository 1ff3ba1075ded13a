"""``hedgerow describe``."""

from collections.abc import Iterator
from typing import Any

import hedgerow as hr
from hedgerow.cli.output import Json, print_json
from hedgerow.cli.reading import Data, InputOptions
from hedgerow.cli.terminal import print_text
from hedgerow.core.errors import counted
from hedgerow.core.runtime.terminal_text import escape_control_characters

_LEVEL_NOUNS = frozendict(node="node", edge="group", incidence="membership")


def run_describe(data: Data, reading: InputOptions, json: Json = False) -> None:
    """Count what is in a file, to check that it was read as you meant."""
    summary = hr.measures.describe(reading.read_hypergraph(data))
    if json:
        print_json(summary)
    else:
        print_text(
            "\n".join(
                f"{name:<17}{escape_control_characters(text)}" for name, text in _iter_rows(summary) if text
            )
        )


def _iter_rows(summary: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Nodes", f"{summary['nodes']:,}"
    yield (
        "Groups",
        f"{summary['hyperedges']:,}" + ("" if summary["kind"] == "undirected" else f" ({summary['kind']})"),
    )
    yield "Memberships", f"{summary['incidences']:,}"
    yield (
        "Components",
        f"{summary['components']:,}, the largest with {counted(summary['largest_component'], 'node')}",
    )
    for name, key in (("Group size", "size"), ("Groups per node", "degree")):
        yield name, "{min:,} to {max:,}, median {median:,g}, mean {mean:,.2f}".format(**summary[key])
    yield (
        "Busiest nodes",
        ", ".join("{node} ({degree:,})".format(**each) for each in summary["busiest_nodes"]),
    )
    irregularities = [
        (summary["repeated_hyperedges"], "repeated group", None),
        (summary["singleton_hyperedges"], "group of one", "groups of one"),
        (summary["empty_hyperedges"], "empty group", None),
        (summary["isolated_nodes"], "node in no group", "nodes in no group"),
    ]
    yield "Worth knowing", ", ".join(counted(*each) for each in irregularities if each[0])
    yield "Times", " to ".join(map(str, summary["time_span"] or ()))
    yield "Weights of", ", ".join(f"{_LEVEL_NOUNS[level]}s" for level in summary["weights"])
    yield (
        "Attributes",
        "; ".join(
            f"{_LEVEL_NOUNS[k]}: {', '.join(names)}" for k, names in summary["attributes"].items() if names
        ),
    )
