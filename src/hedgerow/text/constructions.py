"""Four constructions of a hypergraph from a corpus. A document's id is its row, counted from 0."""

from typing import Any

import numpy as np

from hedgerow.core.algorithms.edge_hashing import find_first_occurrences
from hedgerow.core.array_types import FloatArray, RandomStateLike
from hedgerow.core.errors import InputError, check_choice, check_range, counted
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.limits import MAX_PAIRS, check_limit
from hedgerow.core.messages import Argument
from hedgerow.core.numerics.arrays import build_indptr, gather_row_indices, safe_divide
from hedgerow.core.numerics.neighbors import build_neighbor_graph, find_nearest_neighbors
from hedgerow.core.transforms import take_edges
from hedgerow.text.encoders import Encoder, resolve_vectors
from hedgerow.text.tokenization import Filters, Texts, Tokens, as_texts, split_sentences, tokenise
from hedgerow.text.weighting import build_count_matrix, compute_idf, scale_columns

_NO_FILTERS = Filters()
_MAX_EXACT_DOCUMENTS = 20_000
"""Above this size the neighbour search is approximate, since the exact one is quadratic."""


def bag(
    texts: Texts,
    *,
    nodes: str = "documents",
    weights: str = "count",
    filters: Filters = _NO_FILTERS,
    tokeniser: str = "words",
) -> Hypergraph:
    """Build the bag-of-words hypergraph: each word is an edge of the documents that contain it.

    A document with no word stays, as an isolated node or an empty edge. Costs O(tokens).

    Parameters
    ----------
    texts : iterable of str
        The documents. None and NaN are empty documents.
    nodes : {"documents", "words"}, default="documents"
        With ``"words"``, each document is an edge of its words instead.
    weights : {"count", "binary", "tfidf"}, default="count"
        The incidence weights. ``"tfidf"`` is count × (ln((1 + N)/(1 + df)) + 1).
    filters : Filters, optional
        The vocabulary filters. Default: keep every word.
    tokeniser : {"words", "letters"}, default="words"
        See `tokenise`.

    Returns
    -------
    Hypergraph

    Raises
    ------
    InputError
        If no word passes the filters.

    Examples
    --------
    >>> bag(["red wine", "red, red rose"], nodes="words").to_edges()
    [['red', 'wine'], ['red', 'rose']]
    """
    check_choice("nodes", nodes, ("documents", "words"))
    check_choice("weights", weights, ("count", "tfidf", "binary"))
    tokens = _tokenise_and_filter(texts, filters, tokeniser)
    matrix = tokens.counts().astype(bool if weights == "binary" else np.float64)
    if weights == "tfidf":
        matrix = scale_columns(matrix, compute_idf(matrix))
    empty_count = int((np.diff(tokens.indptr) == 0).sum())
    notes = (f"{counted(empty_count, 'document')} without a word.",) if empty_count else ()
    if nodes == "words":
        return Hypergraph.from_incidence(matrix.T, node_ids=tokens.words, notes=notes)
    return Hypergraph.from_incidence(matrix, edge_ids=tokens.words, notes=notes)


def windows(
    texts: Texts,
    *,
    size: int = 3,
    tumbling: bool = False,
    filters: Filters = _NO_FILTERS,
    tokeniser: str = "words",
) -> Hypergraph:
    """Make an edge of each distinct set of words in a window, weighted by the number of windows with that set.

    No window spans two documents. Filters apply first. Costs O(tokens × size).

    Parameters
    ----------
    texts : iterable of str
        The documents. None and NaN are empty documents.
    size : int, default=3
        Words in a window. A shorter document is one window.
    tumbling : bool, default=False
        Whether windows are disjoint, the last perhaps shorter, instead of sliding by one word.
    filters : Filters, optional
        The vocabulary filters. Default: keep every word.
    tokeniser : {"words", "letters"}, default="words"
        See `tokenise`.

    Returns
    -------
    Hypergraph

    Raises
    ------
    InputError
        If no word passes the filters.
    LimitError
        If the windows hold too many words in total.

    Examples
    --------
    >>> H = windows(["a b a b c"], size=2)
    >>> H.to_edges(), H.edge_weights.tolist()
    ([['a', 'b'], ['b', 'c']], [3.0, 1.0])
    """
    check_range("size", size, 1)
    tokens = _tokenise_and_filter(texts, filters, tokeniser)
    token_indices = np.arange(len(tokens.codes))
    document_ends = tokens.indptr[tokens.owners + 1]
    positions = token_indices - tokens.indptr[tokens.owners]
    size = min(size, len(token_indices))
    starts = np.flatnonzero(
        positions % size == 0 if tumbling else (positions == 0) | (token_indices + size <= document_ends)
    )
    bounds = np.column_stack([starts, np.minimum(starts + size, document_ends[starts])])
    indptr = build_indptr(bounds[:, 1] - bounds[:, 0])
    check_limit(
        "words in all the windows", indptr[-1], MAX_PAIRS, "Choose a smaller size, or tumbling windows."
    )
    members = tokens.codes[gather_row_indices(bounds.ravel(), 2 * np.arange(len(starts)))]
    H = Hypergraph.from_incidence(
        build_count_matrix(indptr, members, len(tokens.words)).T > 0, node_ids=tokens.words
    )
    duplicate_counts = np.bincount(find_first_occurrences(H), minlength=H.n_edges)
    H = take_edges(
        H.replace(edge_weights=duplicate_counts, incidence_weights=duplicate_counts[H.owners]),
        duplicate_counts > 0,
    )
    return H.replace(edge_ids=np.arange(H.n_edges))


def sentences(texts: Texts, *, filters: Filters = _NO_FILTERS, tokeniser: str = "words") -> Hypergraph:
    """Make each sentence an edge of its words, weighted by count.

    Parameters
    ----------
    texts : iterable of str
        The documents. None and NaN are empty documents.
    filters : Filters, optional
        The vocabulary filters. Default: keep every word.
    tokeniser : {"words", "letters"}, default="words"
        See `tokenise`.

    Returns
    -------
    Hypergraph
        The edge attribute ``document`` holds each sentence's row.

    Raises
    ------
    InputError
        If no word passes the filters.

    Examples
    --------
    >>> sentences(["Red wine. Red rose!"]).to_edges()
    [['red', 'wine'], ['red', 'rose']]
    """
    indptr, sentence_texts = split_sentences(texts)
    tokens = _tokenise_and_filter(sentence_texts, filters, tokeniser)
    has_words = np.diff(tokens.indptr) > 0
    documents = np.repeat(np.arange(len(indptr) - 1), np.diff(indptr))[has_words]
    return Hypergraph.from_incidence(
        tokens.counts()[has_words].T, node_ids=tokens.words, edge_attrs={"document": documents}
    )


def neighbours(
    texts: Texts,
    *,
    vectors: Any = None,
    encoder: Encoder | None = None,
    k: int = 10,
    weights: str = "cosine",
    device: str = "auto",
    random_state: RandomStateLike = None,
) -> Hypergraph:
    """Make an edge of each document and its `k` nearest neighbours by cosine.

    A neighbour whose cosine is 0 or less is left out. Exact up to 20,000 documents; beyond, approximate and O(n log n).

    Parameters
    ----------
    texts : iterable of str
        The documents. None and NaN are empty documents.
    vectors : array-like of shape (n_documents, n_dimensions), optional
        A vector for each document.
    encoder : str or callable, optional
        The name or directory of a Sentence Transformers model, or a function from a list of documents to a matrix.
    k : int, default=10
        Neighbours of each document.
    weights : {"cosine", "binary"}, default="cosine"
        The incidence weights. The cosine is to the edge's own document.
    device : {"auto", "cpu", "cuda"}, default="auto"
        The PyTorch device.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Returns
    -------
    Hypergraph

    Raises
    ------
    InputError
        Unless exactly one of `vectors` and `encoder` is given.

    Examples
    --------
    >>> neighbours(["a", "b", "c"], vectors=[[1, 0], [1, 1], [-1, 0]], k=1).to_edges()
    [[0, 1], [0, 1], [2]]
    """
    check_choice("weights", weights, ("cosine", "binary"))
    documents = as_texts(texts)
    points = resolve_vectors(documents, vectors, encoder, device)
    if points is None:
        raise InputError(
            t"Nearest neighbours need vectors. Give {Argument('vectors')} or {Argument('encoder')}."
        )
    n_documents = len(points)
    check_limit("neighbours in all", n_documents * min(k, n_documents), MAX_PAIRS, "Choose fewer neighbours.")
    neighbor_indices, cosines = find_nearest_neighbors(
        points, k, exact=n_documents <= _MAX_EXACT_DOCUMENTS, random_state=random_state
    )
    values = np.column_stack([np.ones(n_documents), np.clip(cosines, 0, 1)])
    matrix = build_neighbor_graph(np.column_stack([np.arange(n_documents), neighbor_indices]), values).T
    return Hypergraph.from_incidence(matrix > 0 if weights == "binary" else matrix)


def compute_walk_edge_weights(H: Hypergraph, incidence_weights: FloatArray) -> FloatArray:
    """Return Hayashi et al.'s weight of each edge: 1 + the standard deviation of its incidence weights."""
    means = safe_divide(np.bincount(H.owners, incidence_weights, H.n_edges), H.sizes)
    squared_deviations = (incidence_weights - means[H.owners]) ** 2
    return 1 + np.sqrt(safe_divide(np.bincount(H.owners, squared_deviations, H.n_edges), H.sizes))


def _tokenise_and_filter(texts: Texts, filters: Filters, tokeniser: str) -> Tokens:
    tokens = filters.apply(tokenise(texts, tokeniser))
    if not tokens.words:
        raise InputError(
            "No word is left. Check that the right column was given as the text, or loosen the filters."
        )
    return tokens
