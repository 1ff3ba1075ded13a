"""The network of `HyperGAT`, and its input: one hypergraph for each document."""

from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.numerics.arrays import build_indptr, gather_row_indices
from hedgerow.neural import apply_dropout, average_segments, compute_segment_softmax, sum_segments
from hedgerow.text.tokenization import Tokens
from hedgerow.text.weighting import build_count_matrix

_DROPOUT_RATE = 0.3
_OUTPUT_WIDTH = 100
_INFERENCE_BATCH_SIZE = 64


class Batch(NamedTuple):
    """The disjoint union of some documents' hypergraphs."""

    node_words: Tensor
    node_documents: Tensor
    incidence_nodes: Tensor
    incidence_edges: Tensor
    n_edges: int
    n_documents: int


class DocumentHypergraphs:
    """Each document's hypergraph: its distinct words are the nodes, and its sentences and topics are the edges.

    The nodes are the entries of ``counts``, the documents-by-words matrix. The incidences are sorted by node.
    """

    def __init__(self, sentence_indptr: IntArray, sentences: Tokens, topics: IntArray) -> None:
        n_documents = len(sentence_indptr) - 1
        n_words = len(sentences.words)
        self.counts = build_count_matrix(sentences.indptr[sentence_indptr], sentences.codes, n_words)
        sentence_words = sentences.counts().tocoo()
        node_documents = np.repeat(np.arange(n_documents), np.diff(self.counts.indptr))
        incidence_documents = np.repeat(np.arange(n_documents), np.diff(sentence_indptr))[sentence_words.row]
        node_keys = node_documents * n_words + self.counts.indices
        nodes = [np.searchsorted(node_keys, incidence_documents * n_words + sentence_words.col)]
        edges = [sentence_words.row]
        for topic, words in enumerate(topics):
            nodes.append(np.flatnonzero(np.isin(self.counts.indices, words)))
            edges.append(len(sentences) + topic * n_documents + node_documents[nodes[-1]])
        order = np.argsort(np.concatenate(nodes), kind="stable")
        self.incidence_nodes = np.concatenate(nodes)[order]
        self.incidence_edges = np.concatenate(edges)[order]
        self.incidence_indptr = np.searchsorted(self.incidence_nodes, self.counts.indptr)

    def build_batch(self, rows: IntArray, device: torch.device) -> Batch:
        """Return the hypergraphs of the documents `rows`, with nodes and edges renumbered from 0."""
        node_indptr = self.counts.indptr
        node_counts = node_indptr[rows + 1] - node_indptr[rows]
        incidence_counts = self.incidence_indptr[rows + 1] - self.incidence_indptr[rows]
        incidences = gather_row_indices(self.incidence_indptr, rows)
        node_offsets = np.repeat(node_indptr[rows] - build_indptr(node_counts)[:-1], incidence_counts)
        unique_edges, edges = np.unique(self.incidence_edges[incidences], return_inverse=True)

        def to_tensor(indices: IntArray) -> Tensor:
            return torch.tensor(indices, dtype=torch.int64, device=device)

        return Batch(
            node_words=to_tensor(self.counts.indices[gather_row_indices(node_indptr, rows)]),
            node_documents=to_tensor(np.repeat(np.arange(len(rows)), node_counts)),
            incidence_nodes=to_tensor(self.incidence_nodes[incidences] - node_offsets),
            incidence_edges=to_tensor(edges),
            n_edges=len(unique_edges),
            n_documents=len(rows),
        )


def _make_uniform_parameter(*shape: int, width: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(shape).uniform_(-(width**-0.5), width**-0.5))


def _apply_training_dropout(values: Tensor, module: nn.Module) -> Tensor:
    return cast(Tensor, apply_dropout(values, _DROPOUT_RATE if module.training else 0))


class _AttentionLayer(nn.Module):
    """Attention from nodes to edges, and from edges to nodes."""

    def __init__(self, n_inputs: int, width: int, *, project_values: bool) -> None:
        super().__init__()
        self.values = _make_uniform_parameter(n_inputs, width, width=width) if project_values else None
        self.word_keys = _make_uniform_parameter(n_inputs, width, width=width)
        self.edge_keys = _make_uniform_parameter(width, width, width=width)
        self.context = _make_uniform_parameter(width, width=width)
        self.queries = _make_uniform_parameter(width, 4, width=width)

    def forward(self, x: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return the nodes' new states, and the attention that each incidence got from its edge."""
        nodes = batch.incidence_nodes
        edges = batch.incidence_edges
        # A key is only ever multiplied by a query, so their product comes first and no node is projected.
        to_edge_logits, to_node_logits = (
            (x @ (self.word_keys @ self.queries[:, :2])).index_select(0, nodes).unbind(1)
        )
        alpha = self._compute_attention(
            to_edge_logits + self.context @ self.queries[:, 2], edges, batch.n_edges
        )
        edge_states = sum_segments(alpha * x.index_select(0, nodes), edges, batch.n_edges)
        if self.values is not None:
            edge_states = edge_states @ self.values
        edge_states = _apply_training_dropout(edge_states, self)
        edge_logits = (edge_states @ (self.edge_keys @ self.queries[:, 3])).index_select(0, edges)
        beta = self._compute_attention(to_node_logits + edge_logits, nodes, len(x))
        return sum_segments(beta * edge_states.index_select(0, edges), nodes, len(x)), alpha[:, 0]

    def _compute_attention(self, logits: Tensor, segments: Tensor, segment_count: int) -> Tensor:
        logits = _apply_training_dropout(functional.leaky_relu(logits, 0.2), self)
        return compute_segment_softmax(logits, segments, segment_count)[:, None]


class AttentionNetwork(nn.Module):
    """Word embeddings, two attention layers, mean pooling and a linear head."""

    def __init__(self, n_words: int, width: int, n_classes: int) -> None:
        super().__init__()
        self.embedding = _make_uniform_parameter(n_words, width, width=_OUTPUT_WIDTH)
        self.first = _AttentionLayer(width, width, project_values=False)
        self.second = _AttentionLayer(width, _OUTPUT_WIDTH, project_values=True)
        self.head = nn.Sequential(nn.LayerNorm(_OUTPUT_WIDTH, eps=1e-6), nn.Linear(_OUTPUT_WIDTH, n_classes))

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return each document's logits, and each node's first-layer attention, summed over its edges."""
        hidden, alpha = self.first(self.embedding.index_select(0, batch.node_words), batch)
        hidden, _ = self.second(_apply_training_dropout(functional.elu(hidden), self), batch)
        logits = self.head(average_segments(hidden, batch.node_documents, batch.n_documents))
        return logits, sum_segments(alpha.detach(), batch.incidence_nodes, len(batch.node_words))

    @torch.no_grad()
    def predict_rows(self, graphs: DocumentHypergraphs, rows: IntArray) -> tuple[FloatArray, FloatArray]:
        """Return `forward` of the documents `rows` as arrays. An empty document's logits are zeros."""
        batches = np.array_split(rows, 1 + len(rows) // _INFERENCE_BATCH_SIZE)
        outputs = [self(graphs.build_batch(batch, self.embedding.device)) for batch in batches]
        logits, attention = (torch.cat(tensors).cpu().numpy() for tensors in zip(*outputs, strict=True))
        logits[np.diff(graphs.counts.indptr)[rows] == 0] = 0
        return logits, attention
