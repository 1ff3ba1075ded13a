"""The options that clean the data before a command uses it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

import hedgerow as hr
from hedgerow.core.errors import InputError
lazy from hedgerow.core.hypergraph import Hypergraph


@dataclass
class CleaningOptions:
    """The options that select and merge nodes and edges. Each is a function of `hedgerow.transforms`."""

    aliases: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table alias,name of nodes to rename or merge.")
    ] = None
    ignore_case: Annotated[
        bool, typer.Option("--ignore-case", help="Merge names that differ only in case.")
    ] = False
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Leave out the nodes that match, as in '*.lock'.")
    ] = None
    since: Annotated[str | None, typer.Option(metavar="TIME", help="Keep the groups from this time on.")] = (
        None
    )
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help="Keep the groups up to the end of this time.")
    ] = None
    where: Annotated[
        list[str] | None, typer.Option(metavar="COL=VALUE", help="Keep the rows that have this value.")
    ] = None
    min_size: Annotated[int | None, typer.Option(min=0, metavar="N", help="Leave out smaller groups.")] = None
    max_size: Annotated[int | None, typer.Option(min=1, metavar="N", help="Leave out larger groups.")] = None
    min_degree: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Leave out the nodes in fewer groups.")
    ] = None

    def clean_hypergraph(self, original: Hypergraph, encoding: str | None) -> Hypergraph:
        """Apply the options that are set, and add a note that counts what remains."""
        H = original
        if self.where:
            H = hr.transforms.filter_values(H, _parse_conditions(self.where))
        if self.aliases is not None:
            aliases = hr.io.read_aliases(self.aliases, encoding=encoding)
            H = hr.transforms.merge_nodes(H, aliases, ignore_case=self.ignore_case)
        if self.ignore_case:
            H = hr.transforms.merge_case_variants(H)
        if self.exclude:
            H = hr.transforms.exclude_nodes(H, self.exclude, ignore_case=self.ignore_case)
        if self.since is not None or self.until is not None:
            H = hr.transforms.filter_period(H, since=self.since, until=self.until)
        if self.min_size or self.max_size or self.min_degree:
            H = hr.transforms.prune(
                H, min_size=self.min_size or 0, max_size=self.max_size, min_degree=self.min_degree or 0
            )
        if H is original:
            return H
        if original.n_edges and not H.n_edges:
            raise InputError(
                f"The cleaning options leave none of the {original.n_edges:,} groups. Relax them."
            )
        note = (
            f"Cleaning left {H.n_edges:,} of {original.n_edges:,} groups "
            f"and {H.n_nodes:,} of {original.n_nodes:,} nodes."
        )
        return H.replace(notes=(*H.notes, note))


def _parse_conditions(conditions: list[str]) -> dict[str, list[str]]:
    """Return the accepted values of each column."""
    values_by_column: dict[str, list[str]] = {}
    for condition in conditions:
        column, equals_sign, value = condition.partition("=")
        if not equals_sign:
            raise InputError(f"--where takes COL=VALUE, not {condition!r}.")
        values_by_column.setdefault(column.strip(), []).append(value.strip())
    return values_by_column
