"""Label spreading between documents through their words, solved in closed form."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.linalg import cg

from hedgerow.core.algorithms.components import components
from hedgerow.core.array_types import FloatArray, IntArray, SparseArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.labels import encode_one_hot
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.operators import Operator, propagate, walk, zhou
from hedgerow.learning.cross_validation import Split, cross_validate, split_stratified_folds
from hedgerow.text.classifiers.base import N_FOLDS, Classifier, FitScores
from hedgerow.text.constructions import compute_walk_edge_weights
from hedgerow.text.tokenization import tokenise
from hedgerow.text.weighting import compute_idf, replace_data, scale_columns


class _WordState(NamedTuple):
    """What scores a new document, with a row for each word. The field names are array names in saved models."""

    idf: FloatArray
    weights: FloatArray
    flows: FloatArray = np.zeros(0)
    """The stationary probability that the walk passes through the word."""
    messages: FloatArray = np.zeros(0)
    """The class scores that the word passes to a document."""


@dataclass(kw_only=True, eq=False, repr=False)
class _SpreadingClassifier(Classifier):
    """F = (1 − α)(I − αS)⁻¹Y, for a symmetric S that goes from documents to words and back."""

    _saved_attributes = frozendict(_fitted=_WordState)
    alpha: float = 0.99
    class_mass: bool = True

    def _fit_scores(self, texts: pl.Series, codes: IntArray, rng: np.random.Generator) -> FitScores:
        check_range("alpha", self.alpha, 0.001, 0.9999)
        counts = self._fit_vocabulary(texts, "letters").counts()
        H = Hypergraph.from_incidence(counts)
        component_labels = components(H)
        word_components = component_labels[H.members[H.indptr[:-1]]]
        idf = compute_idf(counts, np.bincount(component_labels)[word_components])
        operator, state = self._build_operator(H, idf)
        problem = (operator, component_labels, self.alpha, self.class_mass, len(self.classes_))
        scores = _spread_labels(codes, *problem)
        self._fitted = state._replace(messages=operator.right @ scores)
        folds = split_stratified_folds(codes, N_FOLDS, rng)
        return FitScores(
            _normalize_scores(scores), folds, cross_validate(_score_split, codes, folds, rng, *problem)
        )

    def _compute_scores(self, texts: pl.Series) -> FloatArray:
        counts = tokenise(texts, "letters").renumbered(self.words_).counts()
        return _normalize_scores(self._build_left_factor(counts) @ self._fitted.messages)

    @abstractmethod
    def _build_operator(self, H: Hypergraph, idf: FloatArray) -> tuple[Operator, _WordState]:
        """Return S, and the state that `_build_left_factor` needs."""

    @abstractmethod
    def _build_left_factor(self, counts: SparseArray) -> SparseArray:
        """Return the rows that these documents would have in the left factor of S, each up to a scale."""


class Zhou(_SpreadingClassifier):
    """Label spreading by Zhou's operator, on the unweighted hypergraph of documents and their words.

    F = (1 − α)(I − αS)⁻¹Y, with S = Dv^−½ H De⁻¹ Hᵀ Dv^−½. Each connected component is solved independently,
    and a new document takes the scores of its words. An iteration costs O(incidences × classes).

    Parameters
    ----------
    alpha : float, default=0.99
        The weight of the neighbours' scores against the given labels, from 0.001 to 0.9999.
    class_mass : bool, default=True
        Whether to divide each class's scores by their sum, which assumes classes of equal size. Without it the
        largest class tends to win every document.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    References
    ----------
    Zhou, Huang and Schölkopf (2006), *Learning with hypergraphs*.

    Examples
    --------
    >>> Zhou().fit(["red wine", "wine list", "goal kick", "own goal"], ["a", None, "b", None]).labels_.tolist()
    ['a', 'a', 'b', 'b']
    """

    method = "zhou"

    def _build_operator(self, H: Hypergraph, idf: FloatArray) -> tuple[Operator, _WordState]:
        return zhou(H), _WordState(idf, H.sizes**-0.5)

    def _build_left_factor(self, counts: SparseArray) -> SparseArray:
        return replace_data(counts, self._fitted.weights[counts.indices])


class RandomWalk(_SpreadingClassifier):
    """Label spreading by the walk that picks a word by its standard deviation of tf-idf, then a document by tf-idf.

    S is the symmetric part of Π^½ P Π^−½, where Π holds the stationary distribution of that walk P. All else is
    as in `Zhou`.

    Parameters
    ----------
    alpha : float, default=0.99
        The weight of the neighbours' scores against the given labels, from 0.001 to 0.9999.
    class_mass : bool, default=True
        Whether to divide each class's scores by their sum.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    References
    ----------
    Hayashi, Aksoy, Park and Park (2020), *Hypergraph random walks, Laplacians, and clustering*.
    """

    method = "random-walk"

    def _build_operator(self, H: Hypergraph, idf: FloatArray) -> tuple[Operator, _WordState]:
        tfidf = idf[H.owners] * (1 if H.incidence_weights is None else H.incidence_weights)
        edge_weights = compute_walk_edge_weights(H, tfidf)
        P = walk(H.replace(incidence_weights=tfidf, edge_weights=edge_weights), stay=False)
        stationary = propagate(P.T, (H.degrees > 0) / H.n_nodes, restart=0.0, max_iter=1000, tol=1e-13)
        roots = np.sqrt(stationary)
        forward = sparse.diags_array(roots) @ P.left
        backward = sparse.diags_array(safe_divide(1.0, roots)) @ P.right.T
        operator = Operator(
            sparse.hstack([forward, backward], format="csr") / 2,
            sparse.hstack([backward, forward], format="csr").T,
        )
        return operator, _WordState(idf / np.bincount(H.owners, tfidf), edge_weights, P.left.T @ stationary)

    def _build_left_factor(self, counts: SparseArray) -> SparseArray:
        state = self._fitted
        forward = replace_data(counts, state.weights[counts.indices])
        backward = scale_columns(counts, state.idf)
        row_scales = safe_divide(backward @ state.flows, forward.sum(axis=1))
        return sparse.hstack([sparse.diags_array(row_scales) @ forward, backward])


def _spread_labels(
    codes: IntArray,
    operator: Operator,
    component_labels: IntArray,
    alpha: float,
    class_mass: bool,
    n_classes: int,
) -> FloatArray:
    system = Operator(-alpha * operator.left, operator.right, np.ones(len(codes)))
    sources = (1 - alpha) * encode_one_hot(codes, n_classes).T.astype(np.float64)
    columns = [cg(system, source, rtol=1e-10)[0] for source in sources]
    if class_mass:
        columns = [
            safe_divide(column, np.bincount(component_labels, column)[component_labels]) for column in columns
        ]
    return np.column_stack(columns)


def _score_split(split: Split, *problem: Any) -> FloatArray:
    return _normalize_scores(_spread_labels(split.codes, *problem)[split.test_indices])


def _normalize_scores(scores: FloatArray) -> FloatArray:
    return safe_divide(scores, scores.sum(axis=1, keepdims=True))
