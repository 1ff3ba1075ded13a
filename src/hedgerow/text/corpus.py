"""Reading a corpus: a table, JSON lines, a file with one document a line, or a directory of text files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unicodedata import normalize

import polars as pl

from hedgerow import io
from hedgerow.core.errors import InputError, counted, listing
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.messages import Argument, Message
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.runtime.progress import logger, track_items
from hedgerow.io.input_columns import resolve_kept_names
from hedgerow.io.inputs.labels import replace_missing_labels
from hedgerow.io.source import PathLike, Source, get_suffix
from hedgerow.io.tabular import column_names
from hedgerow.io.tabular.detection import find_parquet_parts
from hedgerow.io.tabular.reader import open_table
from hedgerow.io.tabular.table import Table

_TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".rst", ".eml")


@dataclass(frozen=True, eq=False)
class Corpus(HTMLReprMixin):
    """The documents that `read_corpus` found.

    Parameters
    ----------
    texts : list of str
        The documents.
    labels : list, optional
        A label or None for each, if the source has labels.
    files : list of str, optional
        Each one's relative path, if the source is a directory.
    columns : polars.DataFrame, optional
        Each one's ids, names and kept columns, if the source is a table that has any.
    """

    texts: list[str]
    labels: list[Any] | None = None
    files: list[str] | None = None
    columns: pl.DataFrame | None = None

    def read_vectors(self, path: PathLike, *, encoding: str | None = None) -> Any:
        """Read a vector for each document.

        Parameters
        ----------
        path : str or os.PathLike
            A matrix file, or a table whose first column is the document's row.
        encoding : str, optional
            The text encoding of a table.

        Returns
        -------
        ndarray or sparse array of shape (n_documents, n_dimensions)

        Raises
        ------
        InputError
            If the file cannot be read or does not match the documents.
        """
        return io.read_features(
            path, Hypergraph.from_edges([], nodes=range(len(self.texts))), encoding=encoding
        )


def read_corpus(
    source: PathLike,
    *,
    text: str | None = None,
    label: str | None = None,
    find_labels: bool = True,
    encoding: str | None = None,
    format: str | None = None,
    sep: str | None = None,
    sheet: str | None = None,
    keep: Sequence[str] | None = None,
    na_values: str | Sequence[str] | None = None,
) -> Corpus:
    """Read documents in order, empty ones included.

    A directory's documents are its text files at any depth, sorted by path; each is labelled by its top-level
    subdirectory. A ``.txt`` file with no column named has one document a line. Anything else is a table.

    Parameters
    ----------
    source : str or os.PathLike
        A file, a directory, or ``"-"`` for standard input.
    text, label : str, optional
        The columns. Default: those with a usual name, such as ``text`` and ``label``, or the only column.
    find_labels : bool, default=True
        Whether to look for a label column when `label` is not given.
    encoding : str, optional
        The text encoding. Default: UTF-8.
    format : {"csv", "tsv", "excel", "parquet", "jsonl", "lines"}, optional
        Default: by the suffix of `source`.
    sep : str, optional
        The cell delimiter. Default: detected.
    sheet : str, optional
        The sheet of a workbook.
    keep : list of str, optional
        Columns for ``Corpus.columns``, besides those with a name such as ``ticket_id`` or ``Title``.
    na_values : str or list of str, optional
        The labels that denote none, as for `hedgerow.read`.

    Returns
    -------
    Corpus

    Raises
    ------
    InputError
        If `source` holds no documents, if the text column is missing or ambiguous, or if a label such as ``NA``
        may or may not be a class.
    """
    if source != "-" and Path(source).is_dir() and not find_parquet_parts(source):
        resolve_kept_names(keep or (), {}, "document")
        return _read_directory(Path(source), encoding)
    columns = [name for name in (text, label) if name is not None]
    is_plain_text = get_suffix(source) == ".txt" and not columns and not (format or sep or sheet)
    if is_plain_text or format == "lines":
        resolve_kept_names(keep or (), {}, "document")
        file = Source(source, encoding)
        with file.attach_path_to_errors():
            lines = file.read_lines()
        return Corpus(lines if lines[-1] else lines[:-1])
    with open_table(
        source, columns=columns, encoding=encoding, keep_empty=True, format=format, sep=sep, sheet=sheet
    ) as table:
        if table.frame.is_empty():
            raise InputError("The table has a header but no rows. Check that it was saved whole.")
        labels = None if label is None else table.get_column(label)
        texts = _infer_text_column(table, labels) if text is None else table.get_column(text)
        if labels is None and find_labels:
            matches = column_names.match_columns(
                [name for name in table.frame.columns if name != texts.name], column_names.LABEL_NAMES[:2]
            )
            if len(matches) == 1:
                logger.info(
                    Message(t"The labels are in the column {matches[0]!r} ({Argument('label')} decides).")
                )
                labels = table.frame[matches[0]]
        if labels is not None and labels.name == texts.name:
            raise InputError(
                f"The column {texts.name!r} cannot be both the text and the label. Name another."
            )
        other_names = [
            name
            for name in table.frame.columns
            if name != texts.name and (labels is None or name != labels.name)
        ]
        names = [name for name in other_names if _is_key_column(table.frame[name])]
        names += resolve_kept_names(keep or (), dict.fromkeys(table.frame.columns), "document")
        return Corpus(
            ["" if cell is None else str(cell) for cell in _read_scalar_cells(table, texts)],
            None if labels is None else _read_labels(table, replace_missing_labels(table, labels, na_values)),
            columns=table.frame[list(dict.fromkeys(names))] if names else None,
        )


def _is_key_column(column: pl.Series) -> bool:
    """Return whether `column` has the name of an id, name or title, or names a thing such as a ticket in each row."""
    is_thing = column_names.match_columns([column.name], column_names.EDGE_NAMES[:2])
    is_text = column_names.match_columns([column.name], column_names.TEXT_NAMES)
    is_unique = (
        not column.dtype.is_nested() and column.dtype != pl.Object and column.n_unique() == len(column)
    )
    return column_names.is_identifying_name(column.name) or bool(is_thing and not is_text and is_unique)


def _infer_text_column(table: Table, labels: pl.Series | None) -> pl.Series:
    candidates = [name for name in table.frame.columns if labels is None or name != labels.name]
    matches_by_tier = (
        [name for name in candidates if column_names.normalize_column_name(name) in tier.split()]
        for tier in column_names.TEXT_NAMES
    )
    matches = next(
        filter(None, matches_by_tier),
        [
            name
            for name in candidates
            if name not in column_names.match_columns(candidates, column_names.LABEL_NAMES)
        ],
    )
    if len(matches) != 1:
        raise InputError(
            t"Name the column of documents with {Argument('text')}. Choose from: {listing(candidates, 30)}."
        )
    logger.info(Message(t"The documents are in the column {matches[0]!r} ({Argument('text')} decides)."))
    return table.frame[matches[0]]


def _read_scalar_cells(table: Table, column: pl.Series) -> list[Any]:
    cells = (column.fill_nan(None) if column.dtype.is_float() else column).to_list()
    if column.dtype != pl.String:
        is_nested = pl.Series([isinstance(cell, list | dict | bytes) for cell in cells])
        table.raise_for_invalid_rows(
            is_nested, pl.Series(column.name, map(str, cells)), "must be one piece of text. Join its parts."
        )
    return cells


def _read_labels(table: Table, column: pl.Series) -> list[Any]:
    labels = [
        cell.strip() or None if isinstance(cell, str) else cell for cell in _read_scalar_cells(table, column)
    ]
    distinct = set(labels) - {None}
    if len(set(map(type, distinct))) > 1:
        labels = [None if label is None else str(label) for label in labels]
    elif all(isinstance(label, float) and label.is_integer() for label in distinct):
        # A column of integers with a missing value comes out of pandas as 1.0, 2.0, ...
        labels = [None if label is None else int(label) for label in labels]
    spellings: dict[str, list[str]] = {}
    for label in sorted(map(str, distinct)):
        spellings.setdefault(normalize("NFKC", label).casefold().rstrip("."), []).append(label)
    if similar := next((variants for variants in spellings.values() if len(variants) > 1), None):
        logger.warning("The labels %s look alike, but count as different classes.", listing(similar))
    if missing_markers := [spellings[key][0] for key in ("?", "-") if key in spellings]:
        logger.warning(
            "The label %s counts as a class. Empty those cells to have them predicted.",
            listing(missing_markers),
        )
    return labels


def _read_directory(directory: Path, encoding: str | None) -> Corpus:
    paths = sorted(path.relative_to(directory) for path in directory.rglob("*") if path.is_file())
    paths = [path for path in paths if not any(part.startswith((".", "__MACOSX")) for part in path.parts)]
    text_paths = [path for path in paths if get_suffix(path).rstrip(".0123456789") in _TEXT_SUFFIXES]
    if not text_paths:
        raise InputError(f"{directory} holds no text files. Give them the suffix .txt, or name a table.")
    if len(text_paths) < len(paths):
        skipped = sorted(path.as_posix() for path in set(paths) - set(text_paths))
        logger.warning(
            "Skipped %s without a text suffix: %s.", counted(len(skipped), "file"), listing(skipped, 3)
        )
    texts = []
    for path in track_items(text_paths, "Reading"):
        file = Source(directory / path, encoding)
        with file.attach_path_to_errors():
            texts.append("\n".join(file.read_lines()) if (directory / path).stat().st_size else "")
    names = [path.as_posix().encode(errors="replace").decode() for path in text_paths]
    labels = [name.partition("/")[0] if "/" in name else None for name in names]
    return Corpus(texts, labels if any(labels) else None, names)
