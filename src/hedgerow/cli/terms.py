"""The options that say in which words to describe the data."""

from dataclasses import dataclass
from typing import Annotated

import typer

import hedgerow as hr
lazy from hedgerow.core.hypergraph import Hypergraph
lazy from hedgerow.exploration import Terms

DescribeBy = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COL", help="Describe communities by this column; repeat for more. Default: keywords, time."
    ),
]


@dataclass
class TermOptions:
    """The keywords of `hedgerow.exploration.infer_terms`."""

    member_term: Annotated[
        str | None, typer.Option(metavar="NOUN", help="What to call a member: author, or mouse/mice.")
    ] = None
    group_term: Annotated[str | None, typer.Option(metavar="NOUN", help="What to call a group: paper.")] = (
        None
    )

    def infer_terms(self, H: Hypergraph) -> Terms:
        """Return the given nouns, or those that the columns of `H` suggest."""
        return hr.exploration.infer_terms(H, member_term=self.member_term, group_term=self.group_term)
