"""``hedgerow show``."""

from typing import Annotated

import typer

import hedgerow as hr
from hedgerow.cli.options import Seed, make_choice_option
from hedgerow.cli.output import Json, print_json
from hedgerow.cli.reading import InputOptions, SingleData
from hedgerow.cli.terminal import print_table, print_text
from hedgerow.cli.terms import DescribeBy, TermOptions
from hedgerow.core.runtime.formatting import truncate_label
lazy from hedgerow.exploration import Profile, Terms

_MAX_TITLE_LENGTH = 90


def run_show(
    data: SingleData,
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="A member, a group's title, or words of either.")
    ],
    reading: InputOptions,
    term_options: TermOptions,
    kind: Annotated[str, make_choice_option("What NAME is", ("auto", "node", "edge", "community"))] = "auto",
    top: Annotated[
        int, typer.Option(min=1, metavar="K", help="Rows of each list. --json has them all.")
    ] = 10,
    describe_by: DescribeBy = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Show one member, group or community: its partners, its groups and its activity."""
    H = reading.read_hypergraph(data)
    terms = term_options.infer_terms(H)
    profile = hr.exploration.build_profile(H, name, kind=kind, describe_by=describe_by, random_state=seed)
    if json:
        print_json(profile.to_dict())
    else:
        _print_profile(profile, terms, top)


def _print_profile(profile: Profile, terms: Terms, top: int) -> None:
    n_nodes = terms.count_nodes(profile.nodes.height)
    n_edges = terms.count_edges(profile.edges.height)
    sentences = {
        "node": f"{profile.name} is in {n_edges}, with {n_nodes}.",
        "edge": f"{profile.name} has {n_nodes}.",
        "community": f"{profile.name} has {n_nodes}, who are the majority in {n_edges}.",
    }
    print_text(sentences[profile.kind])
    if profile.kind != "community" and profile.community is not None:
        print_text(f"Community: {profile.community}")
    if profile.traits:
        print_text(f"What sets the community apart: {', '.join(profile.traits)}")
    if profile.nodes.height:
        header = ["partner", "together", "lift"] if profile.kind == "node" else [terms.node, terms.edges]
        print_text("")
        print_table(header, profile.nodes.drop("node").head(top).rows())
    if profile.kind != "edge" and profile.edges["title"].drop_nulls().len():
        rows = [
            (truncate_label(title, _MAX_TITLE_LENGTH), size, period)
            for _, title, size, period in profile.edges.head(top).rows()
        ]
        n_columns = 3 if profile.activity.height else 2
        print_text("")
        print_table([terms.edge, terms.nodes, "when"][:n_columns], [row[:n_columns] for row in rows])
    if active := [f"{period}: {count:,}" for period, count in profile.activity.rows() if count]:
        print_text(f"\n{terms.edges.capitalize()} over time: {'; '.join(active)}")
