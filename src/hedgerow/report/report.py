"""The report: one page that says what is in a hypergraph."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from hedgerow.core.array_types import RandomStateLike
from hedgerow.core.errors import HedgerowError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import OPTIONAL_FIELDS, warn_ignored_fields
from hedgerow.core.labels import Labels
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.core.runtime.progress import track_stage
from hedgerow.exploration import infer_terms
from hedgerow.report.analysis import Analysis, Content
from hedgerow.report.blocks import Bullets, Section, Text
from hedgerow.report.dataset import build_dataset
from hedgerow.report.page import write_page
from hedgerow.report.sections import HIGHLIGHTED_SECTIONS, INDEPENDENT_SECTIONS, SECTIONS


def write_report(
    H: Hypergraph,
    path: str | os.PathLike[str] = "report.html",
    *,
    labels: Labels | None = None,
    features: Any = None,
    title: str = "Your groups",
    member_term: str | None = None,
    group_term: str | None = None,
    describe_by: str | Sequence[str] | None = None,
    summary_only: bool = False,
    random_state: RandomStateLike = 0,
) -> list[Section]:
    """Write a self-contained HTML report for a reader who has never heard of a hypergraph.

    The page has a search box and a profile of every node, edge and community. It holds the names, the members and
    titles of the edges, their periods, and the keywords that set a community apart, but no other attribute.
    A section that cannot be computed shows the error, and the page is still written.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    path : path-like, default="report.html"
        The file to write.
    labels : sequence or mapping, optional
        The classes of some nodes. They color the map, and a section shows how well the edges predict them.
    features : array or sparse matrix of shape (n_nodes, n_features), optional
        Node features, used by the map and by that section.
    title : str, default="Your groups"
        The heading of the page.
    member_term, group_term : str, optional
        The nouns for nodes and edges, as for `hedgerow.exploration.infer_terms`.
    describe_by : str or sequence of str, optional
        The attributes that describe the communities. Default: the keywords and the times, if any.
    summary_only : bool, default=False
        Whether to leave out the individual edges. Profiles then have no partners, edges or activity.
    random_state : int or numpy.random.Generator, default=0
        Seed of every section.

    Returns
    -------
    list of Section
        The sections, each with a ``title`` and a one-sentence ``finding``.

    Raises
    ------
    InputError
        If `labels` or `features` does not match the nodes, or `describe_by` names an unknown attribute.
    """
    analysis = Analysis(
        H,
        random_state=random_state,
        labels=labels,
        features=features,
        terms=infer_terms(H, member_term=member_term, group_term=group_term),
        describe_by=describe_by,
        summary_only=summary_only,
    )
    # The first section states which fields the report uses, so the methods that it calls log nothing.
    with warn_ignored_fields(H, "The report", OPTIONAL_FIELDS):
        sections = _build_sections(analysis)
        with track_stage("Writing the page"):
            dataset = build_dataset(analysis)
            sections[0] = _extend_overview(sections, dataset.disclosure)
            write_page(path, title, sections, dataset=dataset)
    return sections


def _extend_overview(sections: list[Section], disclosure: str) -> Section:
    """Return the first section with the main findings after its first block, and `disclosure` at its end."""
    overview = sections[0]
    findings = [section.finding for section in sections if section.title in HIGHLIGHTED_SECTIONS]
    notice = Text(
        f"Search for any name, or follow its link. Share this page with care. {disclosure}", small=True
    )
    return replace(
        overview, blocks=[*overview.blocks[:1], Bullets("In short", findings), *overview.blocks[1:], notice]
    )


def _build_sections(analysis: Analysis) -> list[Section]:
    """Compute the shared results and the independent sections in parallel, and then the other sections."""
    titles = list(dict(SECTIONS))  # Imports the sections now, so that threads do not import concurrently.
    tasks = ["model", *INDEPENDENT_SECTIONS, "map_layout", "patterns", "pagerank"]
    contents: dict[str, Content] = {}
    for name, result in zip(tasks, parallel_map(_run_task, tasks, analysis), strict=True):
        if name in SECTIONS:
            contents[name] = result
        elif result is not None:
            setattr(analysis, name, result)  # Fills the cached property, which a remote worker cannot.
    for title in titles:
        if title not in contents:
            contents[title] = _build_content(title, analysis)
    return [Section(title, *content) for title in titles if (content := contents[title]) is not None]


def _run_task(name: str, analysis: Analysis) -> Any:
    """Return a section's content, or a property of `analysis`. If that fails, its sections report the error."""
    if name in SECTIONS:
        return _build_content(name, analysis)
    with suppress(HedgerowError):
        return getattr(analysis, name)
    return None


def _build_content(title: str, analysis: Analysis) -> Content:
    try:
        with track_stage(title):
            content: Content = SECTIONS[title](analysis)
    except HedgerowError as error:
        return f"“{title}” could not be worked out for this data.", [Text(str(error))]
    return content
