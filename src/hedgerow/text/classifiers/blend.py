"""The default text classifier."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from hedgerow.core.array_types import FloatArray, IntArray, SparseArray
from hedgerow.core.labels import encode_one_hot
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.runtime.progress import track_stage
from hedgerow.learning.blending import LinearBlend, fit_blend_out_of_fold
from hedgerow.learning.cross_validation import Split, cross_validate, split_stratified_folds
from hedgerow.text.classifiers.base import N_FOLDS, Classifier, FitScores, sample_predictable_rows
from hedgerow.text.classifiers.blend_scorers import fit_scorers
from hedgerow.text.classifiers.linear import LinearModel
from hedgerow.text.encoders import Encoder, encode, load_encoder
from hedgerow.text.neighbor_index import NeighborIndex
from hedgerow.text.ngrams import NgramVocabulary, compute_word_weights
from hedgerow.text.spectrum import SpectralProjection
from hedgerow.text.tokenization import Texts, as_texts, tokenise
from hedgerow.text.weighting import binarize_rows, replace_data, select_row_top_k

_PRIOR_WEIGHTS = np.array([1.0, 0.25, 0.5, 0.5, 0.75])
"""The blend without evidence: SVM, naive Bayes, spectrum, smoothed spectrum, and any encoder."""

_MAX_KEYWORDS = 100
"""Keywords that are stored for each class."""

_MIN_SCALE_ROWS = 50
"""With fewer unlabelled documents, the scale of each scorer is estimated on its out-of-fold scores."""

_MAX_SCALE_ROWS = 20_000


class _BlendedWeights(NamedTuple):
    """Each scorer's weights times its weight in the blend. The field names are array names in saved models."""

    machine: FloatArray
    """The SVM's."""
    bayes: FloatArray
    ridge: FloatArray
    """Those of all embeddings, stacked."""
    intercepts: FloatArray


class _Keywords(NamedTuple):
    indptr: IntArray
    edges: IntArray


@dataclass(kw_only=True, eq=False, repr=False)
class TextClassifier(Classifier):
    """Learn edge weights where labels are many, and rely on the hypergraph's spectrum where they are few.

    Documents are the nodes; words and bigrams are the edges. Four scorers are blended by weights fitted out of fold:
    a support-vector machine whose kernel weights each edge by its log-odds for the class; complement naive Bayes;
    and ridge regression on the leading 100 eigenvectors of Zhou's operator, both as they are and smoothed over each
    document's nearest neighbours. The last two also learn from unlabelled documents.
    Costs O(incidences × (classes + 100)).

    Parameters
    ----------
    encoder : str or callable, optional
        The name or directory of a Sentence Transformers model, or a function from a list of documents to a matrix.
        Its vectors give a fifth scorer.
    device : {"auto", "cpu", "cuda"}, default="auto"
        The PyTorch device.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Attributes
    ----------
    blend_ : ndarray
        The weight of each scorer. `Classifier` lists the other attributes.

    References
    ----------
    Wang and Manning (2012), *Baselines and bigrams*; Rennie, Shih, Teevan and Karger (2003), *Tackling the poor
    assumptions of naive Bayes text classifiers*; Zhou, Huang and Schölkopf (2006), *Learning with hypergraphs*.

    Examples
    --------
    >>> texts = ["red wine and cheese", "a late goal won the match", "cheese on toast", "the match ended"]
    >>> model = TextClassifier(random_state=0).fit(texts, ["food", "sport", None, None])
    >>> model.labels_.tolist(), model.predict(["more wine"]).tolist()
    (['food', 'sport', 'food', 'sport'], ['food'])
    >>> model.explain(["more wine"])
    [['wine']]
    """

    method = "blend"
    _saved_attributes = frozendict(
        _edges=NgramVocabulary,
        _spectrum=SpectralProjection,
        _near=NeighborIndex,
        _blend=_BlendedWeights,
        _keywords=_Keywords,
    )
    encoder: Encoder | None = None
    device: str = "auto"

    def keywords(self, n_words: int = 10) -> dict[Any, list[str]]:
        """Return the words and bigrams that contribute most to the scores of each class's documents.

        Parameters
        ----------
        n_words : int, default=10
            Maximum number for each class. At most 100 are stored.

        Returns
        -------
        dict
            The keywords of each label, best first.

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        """
        self._check_fitted()
        keywords = self._format_edges(*self._keywords)
        return {label: words[:n_words] for label, words in zip(self.classes_.tolist(), keywords, strict=True)}

    def explain(self, X: Texts, n_words: int = 5) -> list[list[str]]:
        """Return the words and bigrams of each document that contribute most to its predicted class.

        The contributions of its neighbours and of an encoder belong to no word, and are not counted.

        Parameters
        ----------
        X : iterable of str
            The documents.
        n_words : int, default=5
            Maximum number for each document.

        Returns
        -------
        list of list of str
            Best first.

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        """
        self._check_fitted()
        texts = as_texts(X)
        if texts.is_empty():
            return []
        word_weights, views = self._build_views(texts)
        predicted_codes = self._apply_blend(views).argmax(axis=1)
        top = select_row_top_k(self._compute_contributions(word_weights, views, predicted_codes), n_words)
        return self._format_edges(top.indptr, top.indices)

    def __getstate__(self) -> dict[str, Any]:
        # The encoder's model is large, and is loaded again on first use.
        return {name: value for name, value in super().__getstate__().items() if name != "_loaded_encoders"}

    def _fit_scores(self, texts: pl.Series, codes: IntArray, rng: np.random.Generator) -> FitScores:
        n_classes = len(self.classes_)
        word_weights, views = self._fit_views(texts, rng)
        folds = split_stratified_folds(codes, N_FOLDS, rng)
        held_out_scores = cross_validate(_score_split, codes, folds, rng, views, n_classes)
        models = fit_scorers(views, codes, n_classes, rng)
        scales = _estimate_scales(models, views, codes, held_out_scores)
        held_out_scores *= scales[:, None, None]

        true_codes = codes[np.concatenate(folds)]
        fit_blend = partial(LinearBlend.fit, prior=_PRIOR_WEIGHTS[: len(models)])
        sample_rows = sample_predictable_rows(true_codes, codes)
        blend, blended = fit_blend_out_of_fold(fit_blend, held_out_scores, true_codes, folds, sample_rows)
        self.blend_ = blend.weights
        self._blend = _merge_models(models, (blend.weights * scales).astype(np.float32))

        scores = self._apply_blend(views)
        assigned_codes = np.where(codes < 0, scores.argmax(axis=1), codes)
        contributions = self._compute_contributions(word_weights, views, assigned_codes)
        class_totals = sparse.csr_array(encode_one_hot(assigned_codes, n_classes).T) @ contributions
        keywords = select_row_top_k(class_totals, _MAX_KEYWORDS)
        self._keywords = _Keywords(keywords.indptr, keywords.indices)
        return FitScores(scores, folds, blended)

    def _compute_scores(self, texts: pl.Series) -> FloatArray:
        _, views = self._build_views(texts)
        return self._apply_blend(views)

    def _fit_views(self, texts: pl.Series, rng: np.random.Generator) -> tuple[SparseArray, list[Any]]:
        """Fit the unsupervised transforms, and return what `_build_views` would."""
        encoded = self._encode_texts(texts)
        with track_stage("Building the hypergraph"):
            tokens = self._fit_vocabulary(texts, "words")
            word_weights = compute_word_weights(tokens)
            self._edges, X = NgramVocabulary.fit_transform(tokens, word_weights)
            del tokens
        self._check_cell_count("hyperedges", X.shape[1])
        with track_stage("Embedding the documents"):
            self._spectrum = SpectralProjection.fit(word_weights, rng)
            vectors = self._spectrum.transform(word_weights)
            self._near, smoothed = NeighborIndex.fit_transform(word_weights, vectors)
        return word_weights, [X, binarize_rows(X), vectors, smoothed, *encoded]

    def _build_views(self, texts: pl.Series) -> tuple[SparseArray, list[Any]]:
        """Return the word weights, and the input of each scorer."""
        tokens = tokenise(texts).renumbered(self.words_)
        word_weights = compute_word_weights(tokens)
        X = self._edges.transform(tokens, word_weights)
        vectors = self._spectrum.transform(word_weights)
        smoothed = self._near.transform(word_weights, vectors)
        return word_weights, [X, binarize_rows(X), vectors, smoothed, *self._encode_texts(texts)]

    def _encode_texts(self, texts: pl.Series) -> list[FloatArray]:
        if self.encoder is None:
            return []
        if callable(self.encoder):
            return [encode(texts, self.encoder)]
        key = (self.encoder, self.device)
        if key not in getattr(self, "_loaded_encoders", ()):
            self._loaded_encoders: dict[Any, Callable[[list[str]], Any]] = {key: load_encoder(*key)}
        return [encode(texts, self._loaded_encoders[key])]

    def _apply_blend(self, views: list[Any]) -> FloatArray:
        blend = self._blend
        ridge_weights = np.split(blend.ridge, np.cumsum([view.shape[1] for view in views[2:-1]]))
        terms = zip(views, [blend.machine, blend.bayes, *ridge_weights], strict=True)
        scores: FloatArray = sum((view @ weights for view, weights in terms), blend.intercepts)
        is_unknown = (np.diff(views[0].indptr) == 0) & ~views[-1].any(axis=1)
        scores[is_unknown] = 0
        return scores

    def _compute_contributions(
        self, word_weights: SparseArray, views: list[Any], codes: IntArray
    ) -> SparseArray:
        """Return documents by edges: the positive part of what each edge adds to the score of the class `codes`."""
        shared_words, axes = self._spectrum
        blend = self._blend
        X, pattern = views[:2]
        cells = (X.indices, np.repeat(codes, np.diff(X.indptr)))
        direct = replace_data(X, X.data * blend.machine[cells] + pattern.data * blend.bayes[cells])

        shared = word_weights[:, shared_words]
        norms = np.linalg.norm(shared @ axes, axis=1)
        rows = np.repeat(np.arange(len(codes)), np.diff(shared.indptr))
        values = shared.data * (axes @ blend.ridge[: axes.shape[1]])[shared.indices, codes[rows]]
        values = safe_divide(values, norms[rows]).astype(np.float32)
        spectral = sparse.csr_array((values, shared_words[shared.indices], shared.indptr), shape=X.shape)
        return (direct + spectral).maximum(0)

    def _format_edges(self, indptr: IntArray, edges: IntArray) -> list[list[str]]:
        names = [self._edges.format_edge(edge, self.words_) for edge in edges.tolist()]
        return [names[start:stop] for start, stop in pairwise(indptr.tolist())]


def _score_split(split: Split, views: list[Any], n_classes: int) -> FloatArray:
    models = fit_scorers(views, split.codes, n_classes, split.rng)
    return np.array([model(view[split.test_indices]) for model, view in zip(models, views, strict=True)])


def _estimate_scales(
    models: list[LinearModel], views: list[Any], codes: IntArray, held_out_scores: FloatArray
) -> FloatArray:
    """Return the reciprocal of each scorer's standard deviation on documents that it was not trained on."""
    unlabeled = np.flatnonzero(codes < 0)[:_MAX_SCALE_ROWS]
    samples = list(held_out_scores)
    if len(unlabeled) >= _MIN_SCALE_ROWS:
        samples = [model(view[unlabeled]) for model, view in zip(models, views, strict=True)]
    deviations = np.array([np.sqrt(scores.var(axis=0).mean()) for scores in samples])
    return np.asarray(1 / np.maximum(deviations, 0.01))


def _merge_models(models: list[LinearModel], factors: FloatArray) -> _BlendedWeights:
    svm, bayes, *ridges = (factor * model.weights for factor, model in zip(factors, models, strict=True))
    intercepts = [factor * model.intercepts for factor, model in zip(factors, models, strict=True)]
    return _BlendedWeights(svm, bayes, np.vstack(ridges), np.sum(intercepts, axis=0))
