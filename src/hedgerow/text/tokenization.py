"""Tokenisation of documents in any script, and vocabulary filters."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
lazy from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from hedgerow.core.array_types import Array, BoolArray, IntArray, SparseArray
from hedgerow.core.errors import InputError, check_choice, check_range
from hedgerow.core.ids import is_missing
from hedgerow.core.numerics.arrays import build_indptr, gather_row_indices
from hedgerow.text.methods import TOKENISERS
from hedgerow.text.weighting import build_count_matrix

type Texts = Iterable[Any]
"""Documents: a list, an array, a series, or a table of one column. None and NaN are empty documents."""

_UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED_RUN = rf"[[{_UNSPACED_SCRIPTS}]&&[\p{{L}}\p{{M}}]]+"
_LETTERS = rf"[\p{{L}}--[{_UNSPACED_SCRIPTS}]][\p{{L}}\p{{M}}--[{_UNSPACED_SCRIPTS}]]*"
_WORD = rf"[\p{{L}}\p{{N}}--[{_UNSPACED_SCRIPTS}]][\p{{L}}\p{{N}}\p{{M}}--[{_UNSPACED_SCRIPTS}]]*"
_PATTERNS = {
    "words": rf"{_WORD}|{_UNSPACED_RUN}|[!?]|\p{{Emoji_Presentation}}",
    "letters": rf"{_LETTERS}(?:'+{_LETTERS})*|{_UNSPACED_RUN}",
}
_SENTENCE = r"[^.!?;。！？；।؟։።]+"


def as_texts(texts: Texts) -> pl.Series:
    """Return the documents as a string series, with an empty string for each missing value."""
    if isinstance(texts, pl.Series) and texts.dtype == pl.String:
        return texts.fill_null("")
    shape = getattr(texts, "shape", ())
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable) or shape[1:] not in ((), (1,)):
        raise InputError("Give the documents as a list of strings, or as one column of a table.")
    values = np.asarray(texts).ravel().tolist() if len(shape) == 2 else list(texts)
    for row, value in enumerate(values):
        if not isinstance(value, str):
            if isinstance(value, Iterable):
                raise InputError(f"Document {row} is of type {type(value).__name__}. Give each as a string.")
            values[row] = "" if is_missing(value) else str(value)
        elif not value.isascii():
            values[row] = value.encode(errors="replace").decode()
    return pl.Series("text", values, dtype=pl.String)


@dataclass(frozen=True, eq=False)
class Tokens:
    """Tokenised documents: document ``d`` is ``codes[indptr[d]:indptr[d + 1]]``, in order.

    Parameters
    ----------
    indptr : ndarray of shape (n_documents + 1,)
        The offset of each document in `codes`.
    codes : ndarray of shape (n_tokens,)
        Each token's index in `words`, or -1 if it is out of vocabulary.
    words : list of str
        The vocabulary.
    """

    indptr: IntArray
    codes: IntArray
    words: list[str]

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @cached_property
    def owners(self) -> IntArray:
        """The document index of each token."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.indptr))

    def where(self, mask: BoolArray) -> Tokens:
        """Keep the tokens where `mask` is true, and all documents and words."""
        return Tokens(build_indptr(mask)[self.indptr], self.codes[mask], self.words)  # type: ignore[arg-type]

    def renumbered(self, words: Sequence[str]) -> Tokens:
        """Re-encode the tokens with the vocabulary `words`."""
        index = {word: code for code, word in enumerate(words)}
        codes = np.array([*(index.get(word, -1) for word in self.words), -1], dtype=np.int32)
        return replace(self, codes=codes[self.codes], words=list(words))

    def known(self) -> Tokens:
        """Drop the tokens that are out of vocabulary."""
        return self.where(self.codes >= 0)

    def counts(self, values: Array | None = None) -> SparseArray:
        """Return the document-term matrix: the token counts, or the sums of one value for each token."""
        return build_count_matrix(self.indptr, self.codes, len(self.words), values)


def tokenise(texts: Texts, tokeniser: str = "words") -> Tokens:
    """Split documents into lower-case words, after Unicode's NFKC normalisation.

    ``"words"`` keeps runs of letters and digits, ``!``, ``?`` and emoji. ``"letters"`` keeps letters, and the
    apostrophes between them. Chinese, Japanese, Korean, Thai, Lao, Khmer and Burmese become overlapping pairs of
    characters, and each Chinese character is a word too. Costs O(characters).

    Parameters
    ----------
    texts : iterable of str
        The documents. None and NaN are empty documents.
    tokeniser : {"words", "letters"}, default="words"
        Which characters make a token.

    Returns
    -------
    Tokens
        The vocabulary ``words``, and each document's indices into it: ``codes[indptr[d]:indptr[d + 1]]``.

    Raises
    ------
    InputError
        If `texts` is not a collection of strings, or `tokeniser` is unknown.

    Examples
    --------
    >>> tokenise(["Ça va? B12", "東京都"]).words
    ['ça', 'va', '?', 'b12', '東', '東京', '京', '京都', '都']
    """
    check_choice("tokeniser", tokeniser, TOKENISERS)
    normalized = (
        as_texts(texts).str.normalize("NFKC").str.to_lowercase().str.replace_many(["’", "i̇"], ["'", "i"])
    )
    indptr, flat_tokens = _flatten_lists(normalized.str.extract_all(_PATTERNS[tokeniser]))
    codes, words = _factorize_tokens(flat_tokens)
    is_run = words.str.contains(f"^{_UNSPACED_RUN}")
    if not is_run.any():
        return Tokens(indptr, codes, words.to_list())
    characters = words.str.extract_all(r"\P{M}\p{M}*")
    ngrams = [
        _split_character_ngrams(word_characters) if is_unspaced else [word]
        for word, word_characters, is_unspaced in zip(words, characters.to_list(), is_run, strict=True)
    ]
    ngram_indptr, flat_tokens = _flatten_lists(pl.Series(ngrams, dtype=pl.List(pl.String)))
    ngram_codes, words = _factorize_tokens(flat_tokens)
    return Tokens(
        build_indptr(np.diff(ngram_indptr)[codes])[indptr],
        ngram_codes[gather_row_indices(ngram_indptr, codes)],
        words.to_list(),
    )


def split_sentences(texts: Texts) -> tuple[IntArray, pl.Series]:
    """Return ``(indptr, sentences)``, splitting at ``. ! ? ;`` and their equivalents in other scripts."""
    return _flatten_lists(as_texts(texts).str.extract_all(_SENTENCE))


def _flatten_lists(lists: pl.Series) -> tuple[IntArray, pl.Series]:
    return build_indptr(lists.list.len().to_numpy()), lists.explode().drop_nulls()


def _factorize_tokens(tokens: pl.Series) -> tuple[IntArray, pl.Series]:
    words = tokens.unique(maintain_order=True)
    return tokens.cast(pl.Enum(words)).to_physical().to_numpy().astype(np.int32), words


def _split_character_ngrams(characters: list[str]) -> list[str]:
    ngrams = []
    for first, second in zip(characters, [*characters[1:], ""], strict=False):
        if len(characters) == 1 or "\u3400" <= first <= "\u9fff":
            ngrams.append(first)
        if second:
            ngrams.append(first + second)
    return ngrams


@dataclass(frozen=True, kw_only=True)
class Filters:
    """Vocabulary filters. By default every word is kept. Words rank by corpus frequency, then alphabetically.

    Parameters
    ----------
    stop_words : collection of str or "english", default=()
        Words to drop, or scikit-learn's English list.
    min_chars : int, default=1
        Minimum length of a word.
    min_count : int, default=1
        Minimum number of occurrences.
    max_words : int, optional
        Of the remaining words, keep this many.
    coverage : float, default=1.0
        Of the remaining words, keep the fewest that make up this fraction of their occurrences.

    Examples
    --------
    >>> Filters(stop_words="english", min_count=2).apply(tokenise(["the cat, the dog", "a cat"])).words
    ['cat']
    """

    stop_words: Collection[str] | str = ()
    min_chars: int = 1
    min_count: int = 1
    max_words: int | None = None
    coverage: float = 1.0

    def apply(self, tokens: Tokens) -> Tokens:
        """Drop the tokens that fail a filter.

        Parameters
        ----------
        tokens : Tokens
            The output of `tokenise`.

        Returns
        -------
        Tokens
            The remaining tokens, with the vocabulary in order of rank.

        Raises
        ------
        InputError
            If a parameter is out of range.
        """
        check_range("coverage", self.coverage, 0, 1)
        check_range("max_words", 1 if self.max_words is None else self.max_words, 1)
        table = pl.DataFrame(
            {"word": tokens.words, "count": np.bincount(tokens.codes, minlength=len(tokens.words))},
            schema={"word": pl.String, "count": pl.Int64},
        )
        word = pl.col("word")
        count = pl.col("count")
        ranked = table.filter(
            ~word.is_in(self._get_stop_words()),
            word.str.len_chars() >= self.min_chars,
            count >= self.min_count,
        ).sort(-count, word)
        kept = ranked.filter(count.cum_sum() - count < self.coverage * count.sum())["word"][: self.max_words]
        return tokens.renumbered(kept.to_list()).known()

    def _get_stop_words(self) -> list[str]:
        if not isinstance(self.stop_words, str):
            return [word.lower() for word in self.stop_words]
        check_choice("stop_words", self.stop_words, ["english"])
        return list(ENGLISH_STOP_WORDS)
