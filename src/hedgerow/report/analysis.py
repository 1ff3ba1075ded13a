"""The results that several sections of the report share, each computed on first use."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hedgerow import communities, embedding, exploration, ranking
from hedgerow.core.array_types import Array, FloatArray, IntArray, RandomStateLike
from hedgerow.core.features import check_features
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.labels import Labels, align_labels, encode_labels
from hedgerow.core.names import get_edge_titles, get_node_names
from hedgerow.core.runtime.seeds import draw_seed
from hedgerow.patterns import PatternTable, find_patterns
from hedgerow.report.blocks import Block
from hedgerow.report.links import create_link, join_names
from hedgerow.report.nodemap import MAX_POINTS, select_top_points

_MAX_PATTERN_STEPS = 20_000_000
_FIXED_HEADINGS = ("Community", "Confidence", "Depth", "Given", "Influence", "Label", "Pattern", "Trend")

type Content = tuple[str, list[Block]] | None
"""What a section returns: its finding and its blocks, or None if it does not apply to this data."""


class Analysis:
    """A hypergraph and its cached results. ``seed`` is the ``random_state`` of every section.

    ``labels`` and ``features`` are the user's, or None. With ``vectors``, the map shows that embedding. With
    ``summary_only``, no section may show the title or the members of an edge.
    """

    def __init__(
        self,
        H: Hypergraph,
        *,
        random_state: RandomStateLike,
        labels: Labels | None = None,
        features: Any = None,
        vectors: FloatArray | None = None,
        terms: exploration.Terms | None = None,
        describe_by: str | Sequence[str] | None = None,
        summary_only: bool = False,
    ) -> None:
        exploration.resolve_trait_columns(H, describe_by)
        self.H = H
        self.terms = terms or exploration.infer_terms(H)
        self.describe_by = describe_by
        self.summary_only = summary_only
        self.vectors = vectors
        self.labels = None if labels is None else align_labels(H, labels)
        self.features = None if features is None else check_features(features, H)
        self.seed = random_state if isinstance(random_state, int) else draw_seed(random_state)

    @cached_property
    def model(self) -> communities.BlockModel:
        """The fitted communities: the same as ``hedgerow cluster`` gives."""
        return communities.BlockModel(random_state=self.seed).fit(self.H)

    @cached_property
    def pagerank(self) -> FloatArray:
        """Each node's PageRank."""
        return ranking.pagerank(self.H)

    @cached_property
    def ranked_labels(self) -> tuple[IntArray, Array]:
        """Each node's class index, or -1, and the classes by decreasing frequency."""
        assert self.labels is not None
        codes, classes = encode_labels(self.H, self.labels)
        order = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")
        return np.append(np.argsort(order), -1)[codes], classes[order]

    @cached_property
    def community_summary(self) -> exploration.CommunitySummary:
        """The cohesion and the traits of the communities."""
        return exploration.summarize_communities(
            self.H, self.model.labels_, describe_by=self.describe_by, random_state=self.seed
        )

    @cached_property
    def patterns(self) -> PatternTable:
        """The significant patterns, within the report's budget."""
        return find_patterns(self.H, max_steps=_MAX_PATTERN_STEPS)

    @cached_property
    def timeline(self) -> exploration.Timeline | None:
        """The periods, or None if no edge has a time."""
        has_times = self.H.times is not None and np.isfinite(self.H.times).any()
        return exploration.build_timeline(self.H) if has_times else None

    @cached_property
    def undirected(self) -> Hypergraph:
        """The hypergraph without directions, on which every section counts duplicate edges."""
        return self.H if self.H.directions is None else self.H.replace(directions=None)

    @cached_property
    def node_names(self) -> Array:
        """The display name of each node."""
        return get_node_names(self.H)

    @property
    def node_heading(self) -> str:
        """The heading of a column of node names: the user's term, unless another column may have that heading."""
        heading = self.terms.node.capitalize()
        return "Name" if heading in (*_FIXED_HEADINGS, self.terms.edges.capitalize()) else heading

    @cached_property
    def edge_titles(self) -> Array | None:
        """The title of each edge, or None if there are none or the page must not show them."""
        return None if self.summary_only else get_edge_titles(self.H)

    def format_nodes(self, nodes: IntArray) -> list[str]:
        """Return the names of `nodes`, each as a link to its profile."""
        pairs = zip(self.node_names[nodes].tolist(), self.H.node_ids[nodes].tolist(), strict=True)
        return [create_link(name, "member", node_id) for name, node_id in pairs]

    def link_nodes(self, nodes: IntArray, max_nodes: int = 8) -> str:
        """Return the linked names of `nodes` as a phrase."""
        return join_names(self.format_nodes(nodes[:max_nodes]), len(nodes))

    def link_members(self, edge: int, max_nodes: int = 8) -> str:
        """Return the linked names of an edge's members as a phrase, by decreasing degree."""
        members = self.H.members_of(edge)
        return self.link_nodes(members[np.argsort(-self.H.degrees[members], kind="stable")], max_nodes)

    def link_edge(self, edge: int) -> str:
        """Return an edge's title, or else its id, as a link to its profile."""
        edge_id = self.H.edge_ids.item(edge)
        title = f"{self.terms.edge} {edge_id}" if self.edge_titles is None else self.edge_titles[edge]
        return create_link(title, "group", edge_id)

    def link_community(self, label: int) -> str:
        """Return a community's name as a link to its profile."""
        return create_link(f"Community {label}", "community", label)

    @cached_property
    def map_layout(self) -> tuple[IntArray, FloatArray]:
        """The indices of the nodes on the map, and their coordinates."""
        linking_degrees = np.bincount(self.H.members, self.H.sizes[self.H.owners] > 1, self.H.n_nodes)
        # Without features, a node without neighbours has no meaningful position.
        has_vectors = self.features is not None or self.vectors is not None
        nodes = select_top_points(
            linking_degrees,
            min(MAX_POINTS, self.H.n_nodes if has_vectors else int(np.count_nonzero(linking_degrees))),
        )
        embedder = embedding.FastEmbedding(n_components=24, n_steps=8, random_state=self.seed)
        vectors = embedder.fit_transform(self.H, self.features) if self.vectors is None else self.vectors
        return nodes, embedding.layout(vectors[nodes], random_state=self.seed)
