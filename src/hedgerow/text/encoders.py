"""Dense vectors for documents: the user's own, or a pretrained sentence encoder's."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from hedgerow.core.array_types import FloatArray
from hedgerow.core.errors import InputError, load_module
from hedgerow.core.messages import Argument
from hedgerow.core.numerics.linalg import normalize_rows, to_dense
from hedgerow.core.runtime.progress import track_items, track_stage
from hedgerow.text.tokenization import Texts, as_texts
lazy from hedgerow.neural import choose_device

type Encoder = str | Callable[[list[str]], Any]
"""The name or directory of a Sentence Transformers model, or a function from a list of documents to a matrix."""

_BATCH_SIZE = 64


def encode(texts: Texts, encoder: Encoder, *, device: str = "auto") -> FloatArray:
    """Return a unit vector for each document, or zeros for a blank one.

    Parameters
    ----------
    texts : iterable of str
        The documents. None and NaN are empty documents.
    encoder : str or callable
        The name or directory of a Sentence Transformers model, which needs the ``encoders`` extra and is loaded
        on each call, or a function from a list of documents to a matrix.
    device : {"auto", "cpu", "cuda"}, default="auto"
        The PyTorch device.

    Returns
    -------
    ndarray of shape (n_documents, n_dimensions)

    Raises
    ------
    InputError
        If the model cannot be loaded, or does not return a finite vector for each document.

    References
    ----------
    Reimers and Gurevych (2019), *Sentence-BERT*.

    Examples
    --------
    >>> encode(["ab", "abcd"], lambda texts: [[len(text), 0] for text in texts]).tolist()
    [[1.0, 0.0], [1.0, 0.0]]
    """
    documents = as_texts(texts)
    vectors = _normalize_vectors(load_encoder(encoder, device)(documents.to_list()), len(documents))
    is_blank = (documents.str.strip_chars() == "").to_numpy()
    return np.where(is_blank[:, None], 0, vectors)


def load_encoder(encoder: Encoder, device: str) -> Callable[[list[str]], Any]:
    """Return `encoder` as a function, which keeps its model in memory."""
    if callable(encoder):
        return encoder
    with track_stage("Loading the encoder"):
        library = load_module("sentence_transformers")
        device_name = str(choose_device(device))
        try:
            model = library.SentenceTransformer(encoder, device=device_name)
        except (OSError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0][:200]
            raise InputError(
                f"Cannot load the encoder {encoder!r} ({reason}). Name a model's directory, or a model on the "
                "Hugging Face hub, such as sentence-transformers/all-MiniLM-L6-v2.",
                parameter="encoder",
            ) from None
    return partial(_encode_batches, model)


def resolve_vectors(texts: Texts, vectors: Any, encoder: Encoder | None, device: str) -> FloatArray | None:
    """Return `vectors` or the output of `encoder`, at unit norm, or None if both are None."""
    if vectors is not None and encoder is not None:
        raise InputError(t"Give either {Argument('vectors')} or {Argument('encoder')}, not both.")
    if encoder is not None:
        return encode(texts, encoder, device=device)
    return None if vectors is None else _normalize_vectors(vectors, len(as_texts(texts)))


def _encode_batches(model: Any, documents: list[str]) -> FloatArray:
    # Sorting by length minimises the padding in each batch.
    order = np.argsort([len(document) for document in documents], kind="stable")
    batches = [order[start : start + _BATCH_SIZE] for start in range(0, len(order), _BATCH_SIZE)]
    vectors = [
        model.encode([documents[row] for row in rows], show_progress_bar=False)
        for rows in track_items(batches, "Encoding")
    ]
    return np.vstack(vectors or [np.zeros((0, 1))])[np.argsort(order)]


def _normalize_vectors(vectors: Any, n_documents: int) -> FloatArray:
    matrix = to_dense(vectors).astype(np.float32, copy=False)
    if matrix.ndim != 2 or len(matrix) != n_documents:
        raise InputError(f"Expected a vector for each document ({n_documents:,}); got shape {matrix.shape}.")
    if not np.isfinite(matrix).all():
        raise InputError("The vectors contain NaN or infinity. Replace those values.")
    return np.asarray(normalize_rows(matrix))
