"""HyperGAT: attention from words to sentences and back, within each document."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl
import torch
from torch import Tensor, nn
from torch.nn import functional
lazy from sklearn.decomposition import LatentDirichletAllocation

from hedgerow.core.array_types import FloatArray, IntArray, SparseArray
from hedgerow.core.errors import check_range
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.core.runtime.seeds import draw_seed
from hedgerow.neural import TrainingHistory, choose_device, seed_torch
from hedgerow.text.classifiers.base import FitScores
from hedgerow.text.classifiers.hypergat_network import AttentionNetwork, DocumentHypergraphs
from hedgerow.text.classifiers.networks import Network, split_train_validation
from hedgerow.text.tokenization import Filters, Texts, Tokens, as_texts, split_sentences, tokenise
from hedgerow.text.weighting import build_count_matrix, count_document_frequencies, replace_data

_WORDS_PER_TOPIC = 10

_DROPPED_FREQUENT_WORDS = 9
"""The most frequent words, which the paper's preprocessing removes."""

_MIN_FILTERED_WORDS = 100
"""The vocabulary is not filtered if fewer words would remain."""

_MIN_NON_EMPTY_FRACTION = 0.95
"""The vocabulary is not filtered if a smaller fraction of the documents would keep a word."""

_DECAY_FRACTION = 0.3
"""The learning rate falls tenfold after each such fraction of the epochs."""

_NO_TOPICS = np.zeros((0, 0), dtype=np.int64)


class _NetworkState(NamedTuple):
    """The network's flattened parameters, and the top words of each topic."""

    parameters: FloatArray
    topics: IntArray


@dataclass(kw_only=True, eq=False, repr=False)
class HyperGAT(Network):
    """Two layers of attention on each document's own hypergraph, whose nodes are words and edges are sentences.

    Word vectors are learned from scratch. English stop words, the nine most frequent words and rare ones are
    dropped, unless the corpus is too small. Unlabelled documents add only to the vocabulary. A tenth of the labels
    selects the epoch. A step costs O((incidences in the batch + vocabulary) × width). Needs the ``neural`` extra.

    Parameters
    ----------
    lda : bool, default=False
        Whether to fit as many LDA topics as classes to the labelled documents. Each topic adds an edge to each
        document: those of its ten top words that the document contains.
    width : int, default=300
        Length of a word vector.
    min_count : int, default=5
        Words with fewer occurrences are dropped.
    batch_size : int, default=8
        Documents in one step.
    learning_rate : float, default=0.001
        Adam's initial learning rate.
    max_iter : int, default=10
        Maximum number of epochs. The learning rate falls tenfold after each 30% of them. Once it has fallen twice,
        an epoch that does not improve the validation score is the last.
    device : {"auto", "cpu", "cuda"}, default="auto"
        The PyTorch device.
    minutes : float, optional
        Time budget of training.
    checkpoint : str or os.PathLike, optional
        Directory for checkpoints. An identical call resumes from it.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    References
    ----------
    Ding, Wang, Li, Li and Liu (2020), *Be more with less: hypergraph attention networks for inductive text
    classification*.
    """

    method = "hypergat"
    _saved_attributes = frozendict(_fitted=_NetworkState)
    lda: bool = False
    width: int = 300
    min_count: int = 5
    batch_size: int = 8
    learning_rate: float = 0.001
    max_iter: int = 10

    def attention(self, X: Texts) -> list[dict[str, float]]:
        """Return each document's known words with their fractions of its first-layer attention.

        Parameters
        ----------
        X : iterable of str
            The documents.

        Returns
        -------
        list of dict of str to float
            The most attended word comes first.

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        """
        self._check_fitted()
        _, attention = self._run_network(as_texts(X))
        words = [self.words_[word] for word in attention.indices]
        entries = list(zip(words, attention.data.tolist(), strict=True))
        return [
            dict(sorted(entries[start:stop], key=lambda entry: -entry[1]))
            for start, stop in pairwise(attention.indptr)
        ]

    def explain(self, X: Texts, n_words: int = 5) -> list[list[str]]:
        """Return each document's most attended words.

        Parameters
        ----------
        X : iterable of str
            The documents.
        n_words : int, default=5
            Maximum number for each document.

        Returns
        -------
        list of list of str

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        """
        return [list(attention)[:n_words] for attention in self.attention(X)]

    def _fit_scores(self, texts: pl.Series, codes: IntArray, rng: np.random.Generator) -> FitScores:
        check_range("width", self.width, 1)
        check_range("batch_size", self.batch_size, 1)
        device = choose_device(self.device)
        sentence_indptr, sentence_texts = split_sentences(texts)
        sentences = self._filter_vocabulary(sentence_indptr, self._fit_vocabulary(sentence_texts, "letters"))
        self.words_ = sentences.words
        n_classes = len(self.classes_)
        counts = build_count_matrix(sentences.indptr[sentence_indptr], sentences.codes, len(self.words_))
        topics = _fit_topics(counts[codes >= 0], n_classes, rng) if self.lda else _NO_TOPICS
        graphs = DocumentHypergraphs(sentence_indptr, sentences, topics)
        train_indices, validation_indices = split_train_validation(codes, rng)
        with seed_torch(rng):
            model = AttentionNetwork(len(self.words_), self.width, n_classes).to(device)
        steps_per_epoch = math.ceil(len(train_indices) / self.batch_size)
        seed = draw_seed(rng, bits=63)
        targets = torch.tensor(codes, device=device)
        balanced_weights = len(train_indices) / n_classes / np.bincount(codes[train_indices])
        class_weights = torch.tensor(balanced_weights, dtype=torch.float32, device=device)

        @lru_cache(maxsize=1)
        def shuffle_epoch(epoch: int) -> IntArray:
            return np.random.default_rng([seed, epoch]).permutation(train_indices)

        def compute_loss(step: int, rng: np.random.Generator) -> Tensor:
            epoch, batch_index = divmod(step, steps_per_epoch)
            rows = shuffle_epoch(epoch)[batch_index::steps_per_epoch]
            logits, _ = model(graphs.build_batch(rows, device))
            return functional.cross_entropy(logits, targets[rows], class_weights)

        def count_errors(_: object) -> float:
            logits = model.predict_rows(graphs, validation_indices)[0]
            return float((logits.argmax(axis=1) != codes[validation_indices]).sum())

        def has_converged(history: TrainingHistory) -> bool:
            has_decayed_twice = len(history.scores) >= max(2 * _DECAY_FRACTION * self.max_iter, 2)
            return has_decayed_twice and history.scores[-1] >= min(history.scores[:-1])

        self._train(
            model,
            compute_loss,
            torch.optim.Adam(model.parameters(), self.learning_rate, weight_decay=1e-6, fused=True),
            [counts, graphs.incidence_edges, codes, validation_indices],
            rng,
            max_iter=self.max_iter * steps_per_epoch,
            schedule=lambda progress: 0.1 ** int(progress / _DECAY_FRACTION + 1e-9),
            validate=count_errors if len(validation_indices) else None,
            validate_every=steps_per_epoch,
            stop=has_converged,
        )
        self._fitted = _NetworkState(
            nn.utils.parameters_to_vector(model.parameters()).numpy(force=True), topics
        )
        scores, _ = model.predict_rows(graphs, np.arange(len(texts)))
        return FitScores(scores, [validation_indices], scores[validation_indices])

    def _compute_scores(self, texts: pl.Series) -> FloatArray:
        return self._run_network(texts)[0]

    def _filter_vocabulary(self, sentence_indptr: IntArray, sentences: Tokens) -> Tokens:
        def count_non_empty_documents(tokens: Tokens) -> int:
            return int(np.count_nonzero(np.diff(tokens.indptr[sentence_indptr])))

        content = Filters(stop_words="english", min_count=self.min_count).apply(sentences)
        frequent_words = set(Filters(max_words=_DROPPED_FREQUENT_WORDS).apply(sentences).words)
        filtered = content.renumbered([word for word in content.words if word not in frequent_words]).known()
        min_documents = _MIN_NON_EMPTY_FRACTION * count_non_empty_documents(sentences)
        if (
            count_non_empty_documents(filtered) >= min_documents
            and len(filtered.words) >= _MIN_FILTERED_WORDS
        ):
            return filtered
        logger.info("The corpus is too small to spare its rare and common words, so all are kept.")
        return sentences

    def _run_network(self, texts: pl.Series) -> tuple[FloatArray, SparseArray]:
        """Return the logits, and documents by words with each row's attention summing to 1."""
        sentence_indptr, sentence_texts = split_sentences(texts)
        sentences = tokenise(sentence_texts, "letters").renumbered(self.words_)
        graphs = DocumentHypergraphs(sentence_indptr, sentences, self._fitted.topics)
        with seed_torch(0):
            model = AttentionNetwork(len(self.words_), self.width, len(self.classes_))
        nn.utils.vector_to_parameters(torch.tensor(self._fitted.parameters), model.parameters())
        model.to(choose_device(self.device)).eval()
        logits, node_attention = model.predict_rows(graphs, np.arange(len(texts)))
        attention = replace_data(graphs.counts, node_attention)
        attention.data /= np.repeat(attention.sum(axis=1), np.diff(attention.indptr))
        return logits, attention


def _fit_topics(counts: SparseArray, n_topics: int, rng: np.random.Generator) -> IntArray:
    """Return the top words of each topic, by online LDA on the words that occur in at most 98% of the documents."""
    words = np.flatnonzero(count_document_frequencies(counts) <= 0.98 * counts.shape[0])
    if not len(words):
        return _NO_TOPICS
    model = LatentDirichletAllocation(
        n_topics, learning_method="online", learning_offset=50, random_state=draw_seed(rng)
    )
    with track_stage("Finding topics"):
        model.fit(counts[:, words])
    return words[np.argsort(-model.components_, axis=1, kind="stable")[:, :_WORDS_PER_TOPIC]]
