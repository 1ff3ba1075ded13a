"""A page on the topics of a corpus."""

import os

import numpy as np

from hedgerow.core.array_types import IntArray, RandomStateLike
from hedgerow.core.errors import InputError, counted
from hedgerow.core.runtime.formatting import format_list, format_percent, truncate_label
from hedgerow.core.runtime.progress import track_stage
from hedgerow.embedding import layout
from hedgerow.exploration import Terms, score_neighbor_agreement
from hedgerow.plotting.palette import get_color
from hedgerow.report.blocks import Block, Bullets, Card, Download, Row, Section, Text, Tiles
from hedgerow.report.dataset import Dataset, build_payload
from hedgerow.report.links import create_link, format_linked
from hedgerow.report.nodemap import MAX_POINTS, build_node_map
from hedgerow.report.page import write_page
from hedgerow.text import NO_TOPICS_MESSAGE, Texts, as_texts
lazy from hedgerow.text import TextClusterer

_MAX_CARDS = 60
_MAX_EXCERPT_LENGTH = 130
_MAX_SEARCHED_DOCUMENTS = 50_000


def write_topics(
    texts: Texts,
    model: TextClusterer,
    path: str | os.PathLike[str] = "topics.html",
    *,
    title: str = "Your documents",
    random_state: RandomStateLike = 0,
) -> None:
    """Write a self-contained page with each topic's keywords and typical documents, and a searchable map.

    Parameters
    ----------
    texts : iterable of str
        The documents.
    model : hedgerow.text.TextClusterer
        A model that was fitted to `texts`.
    path : str or os.PathLike, default="topics.html"
        The file to write.
    title : str, default="Your documents"
        The page's title.
    random_state : int or numpy.random.Generator, default=0
        Seed of the map.

    Raises
    ------
    InputError
        If `model` was fitted to another number of documents.
    """
    excerpts = as_texts(texts).str.slice(0, 400).str.replace_all(r"\s+", " ").to_list()
    if len(excerpts) != len(model.labels_):
        raise InputError(
            f"The model was fitted to {counted(len(model.labels_), 'document')}. Give the same ones."
        )
    with track_stage("Drawing the map"):
        rng = np.random.default_rng(random_state)
        typical_rows = [row for rows in model.typical_ for row in rows]
        rows = np.union1d(rng.permutation(len(excerpts))[:_MAX_SEARCHED_DOCUMENTS], typical_rows)
        sections = [_build_topics_section(excerpts, model), _build_map_section(model, rows, rng)]
        write_page(path, title, sections, kicker="Topics", dataset=_build_dataset(excerpts, model, rows))


def _format_document(excerpts: list[str], row: int) -> str:
    link = create_link(f"Row {row}", "member", row)
    return format_linked(t"{link}: {truncate_label(excerpts[row], _MAX_EXCERPT_LENGTH)}")


def _build_topics_section(excerpts: list[str], model: TextClusterer) -> Section:
    sizes = np.bincount(model.labels_)
    n_documents = len(excerpts)
    cards = [
        Card(
            create_link(f"Topic {label}", "community", label),
            f"{counted(int(sizes[label]), 'document')} · {format_percent(sizes[label] / n_documents)}",
            get_color(label),
            _format_keywords(model, label),
            [
                Bullets(
                    "Typical documents", [_format_document(excerpts, row) for row in model.typical_[label]]
                )
            ],
        )
        for label in range(min(len(sizes), _MAX_CARDS))
    ]
    tiles = [
        (f"{n_documents:,}", "documents"),
        (f"{len(sizes):,}", "topics" if model.n_clusters else "topics, as suggested"),
        (format_percent(model.cohesion_), "of nearest neighbours share a topic"),
        (format_percent(model.chance_), "would by chance"),
    ]
    footnote = "Keywords are common in a topic and rare outside it. Beside each is the share of the topic that has it."
    if len(sizes) > len(cards):
        footnote += f" These are the {len(cards)} largest topics."
    blocks: list[Block] = [
        Tiles(tiles),
        Row(cards),
        Text(footnote, small=True),
        Download("topics.csv", model.to_frame()),
    ]
    if not model.has_structure_:
        return Section("Topics", NO_TOPICS_MESSAGE, blocks[1:])
    shares = dict(zip(model.keywords_[0], model.keyword_shares_[0], strict=True))
    mentions = [f"{format_percent(shares[word])} say “{word}”" for word in _select_names(model, 0)[:3]]
    largest_topic = f" In the largest, {format_list(mentions)}." if mentions else ""
    return Section(
        "Topics", f"The documents fall into {counted(len(sizes), 'topic')}.{largest_topic}", blocks
    )


def _build_map_section(model: TextClusterer, rows: IntArray, rng: np.random.Generator) -> Section:
    """Draw a sample of `rows`, the documents of the page's dataset."""
    nodes = np.sort(rng.permutation(np.flatnonzero(model.vectors_[rows].any(axis=1)))[:MAX_POINTS])
    labels = model.labels_[rows[nodes]]
    positions = layout(model.vectors_[rows[nodes]], random_state=rng)
    n_documents = len(model.labels_)
    sample_note = (
        f" {len(nodes):,} of the {n_documents:,} documents are drawn." if len(nodes) < n_documents else ""
    )
    names = [
        create_link(f"{label}: {', '.join(_select_names(model, label)[:2])}", "community", label)
        for label in range(model.n_clusters_)
    ]
    caption = f"Each point is a document. Closeness is meaningful; the size of a gap is not.{sample_note}"
    figure = build_node_map(positions, nodes, labels, names, other="Smaller topics", caption=caption)
    finding = "The map places the documents by their words."
    if model.has_structure_ and len(nodes) > 1:
        agreement = score_neighbor_agreement(positions, labels)
        finding = (
            f"On the map, {format_percent(agreement.accuracy)} of the documents lie next to one of their own topic, "
            f"against {format_percent(agreement.chance)} by chance."
        )
    return Section("Map", finding, [figure])


def _format_keywords(model: TextClusterer, label: int) -> list[str]:
    pairs = zip(model.keywords_[label], model.keyword_shares_[label], strict=True)
    return [f"{truncate_label(word, 30)} {format_percent(share)}" for word, share in pairs]


def _select_names(model: TextClusterer, label: int) -> list[str]:
    """Return the keywords that are in at least half as many of the topic's documents as the most frequent one."""
    shares = model.keyword_shares_[label]
    return [
        word for word, share in zip(model.keywords_[label], shares, strict=True) if 2 * share >= max(shares)
    ]


def _build_dataset(excerpts: list[str], model: TextClusterer, rows: IntArray) -> Dataset:
    payload = build_payload(
        Terms("document", "documents"),
        rows.tolist(),
        names=[f"{row}: {truncate_label(excerpts[row], _MAX_EXCERPT_LENGTH)}" for row in rows.tolist()],
        codes=model.labels_[rows],
        traits=[_format_keywords(model, label) for label in range(model.n_clusters_)],
        community_term="Topic",
    )
    documents = "each document" if len(rows) == len(excerpts) else f"{len(rows):,} of the documents"
    disclosure = (
        f"It holds the topics, their keywords, and the first {_MAX_EXCERPT_LENGTH} characters of {documents}."
    )
    return Dataset(payload, "Search the documents' first words", disclosure)
