"""The section with basic counts and warnings about the data."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from hedgerow.core.algorithms.components import components
from hedgerow.core.algorithms.edge_hashing import find_duplicate_edges
from hedgerow.core.errors import counted
from hedgerow.core.runtime.formatting import format_number, format_percent
from hedgerow.exploration import Terms
from hedgerow.report.analysis import Analysis, Content
from hedgerow.report.blocks import Block, Bullets, Row, Text, Tiles
from hedgerow.report.links import format_linked, join_text


def build_section(analysis: Analysis) -> Content:
    H = analysis.H
    terms = analysis.terms
    component_sizes = np.bincount(components(H))
    finding = f"The data holds {terms.count_edges(H.n_edges)}, made from {terms.count_nodes(H.n_nodes)}"
    if len(component_sizes) == 1 and H.n_nodes > 1:
        finding += f", all linked through the {terms.edges} that they share"
    elif component_sizes.max(initial=0) > 1:
        finding += f", in {len(component_sizes):,} separate pieces"
        finding += (
            f"; the largest holds {format_percent(component_sizes[0] / H.n_nodes)} of the {terms.nodes}"
        )
    tiles = [
        (format_number(H.n_edges), terms.edges),
        (format_number(H.n_nodes), terms.nodes),
        (format_number(H.n_incidences), "memberships"),
        (
            format_number(len(component_sizes)),
            "separate piece" if len(component_sizes) == 1 else "separate pieces",
        ),
    ]
    lists = [
        ("How it was read", [*H.notes, *_iter_time_notes(analysis)]),
        ("Worth knowing", list(_iter_data_warnings(analysis, len(component_sizes)))),
    ]
    bullets = Row([Bullets(heading, items) for heading, items in lists if items])
    return finding + ".", [Tiles(tiles), *_build_introduction(analysis), bullets]


def _build_introduction(analysis: Analysis) -> list[Block]:
    H = analysis.H
    sentences = []
    if analysis.terms == Terms():
        sentences.append(
            "A group is any set of things that came together, like the items in a basket or the authors of a "
            "paper, and a member is one of those things. "
        )
    examples = np.flatnonzero(H.sizes >= min(3, int(H.sizes.max(initial=1))))
    if len(examples) and not analysis.summary_only:
        edge = int(examples[0])
        sentences.append(
            format_linked(t"For example, {analysis.link_edge(edge)} has {analysis.link_members(edge)}.")
        )
    return [Text(join_text(sentences))] if sentences else []


def _iter_time_notes(analysis: Analysis) -> Iterator[str]:
    if (timeline := analysis.timeline) is None:
        return
    timed = np.flatnonzero(timeline.periods >= 0)
    first, last = (
        timeline.format_time(timed[find(timeline.times[timed])]) for find in (np.argmin, np.argmax)
    )
    yield {
        "rata_die": f"The times look like milliseconds since the year 1. As dates they run from {first} to {last}.",
        "elapsed": f"The times are not dates, so they are shown as steps since the first: up to {last}.",
    }.get(timeline.clock, f"Times run from {first} to {last}.")


def _iter_data_warnings(analysis: Analysis, n_components: int) -> Iterator[str]:
    H = analysis.H
    terms = analysis.terms
    is_duplicate = find_duplicate_edges(analysis.undirected)
    n_duplicates = int(is_duplicate.sum())
    n_isolated = int(np.sum(H.degrees == 0))
    n_other_components = n_components - 1 - n_isolated
    repeat_clause = f"an earlier one exactly: {format_percent(n_duplicates / max(H.n_edges, 1))} of all"
    if 0 < np.count_nonzero(H.sizes > 1) < H.n_edges:
        repeat_clause += f", and {format_percent(is_duplicate[H.sizes > 1].mean())} of those of two or more"
    for count, format_count, verbs, predicate in (
        (n_duplicates, terms.count_edges, ("repeats", "repeat"), repeat_clause),
        (int(np.sum(H.sizes == 1)), terms.count_edges, ("has", "have"), f"only one {terms.node}"),
        (int(np.sum(H.sizes == 0)), terms.count_edges, ("is", "are"), "empty"),
        (n_isolated, terms.count_nodes, ("is", "are"), f"in no {terms.edge}"),
        (
            n_other_components,
            partial(counted, noun="other piece"),
            ("shares", "share"),
            f"no {terms.node} with the largest",
        ),
    ):
        if count > 0:
            yield f"{format_count(count)} {verbs[count > 1]} {predicate}."
    if H.n_edges and (largest := int(H.sizes.max())) > max(50, 20 * np.median(H.sizes)):
        yield f"The largest {terms.edge} has {terms.count_nodes(largest)}, far more than usual. Check that it belongs."
    if H.n_edges >= 20 and np.all(H.sizes == 2):
        yield (
            f"Every {terms.edge} is a pair. If the pairs came from larger groups, "
            "'hedgerow reconstruct' can look for them."
        )
    if H.edge_weights is not None or H.incidence_weights is not None:
        yield "The data has weights. Communities, the map and rankings use them; plain counts do not."
    if H.directions is not None:
        yield f"The {terms.edges} have a direction, which this report ignores."
