"""Benson's data directories: the temporal layout (``X-nverts.txt``) and the labeled one (``hyperedges-X.txt``)."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import InputError, listing
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import factorize, to_object_array
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.core.transforms import take_edges
from hedgerow.io.atomic_write import atomic_folder
from hedgerow.io.capabilities import Capability
from hedgerow.io.compressors import COMPRESSORS
from hedgerow.io.formats import lines
from hedgerow.io.source import PathLike, Source, normalize_newlines
lazy from hedgerow.io.formats.id_comments import encode_id_comments, parse_id_comments

_MAIN_FILE_NAME = re.compile(
    r"(?:(?P<temporal>.+)-(?:nverts|simplices)|hyperedges-(?P<labeled>.+))\.txt(?:\.\w+)?"
)
_NODE_NUMBER_LIMIT = 10**18


@dataclass(frozen=True)
class _Dataset:
    """The files of one data set. A file is named by a template, in which ``{}`` stands for `name`."""

    directory: Path
    name: str
    encoding: str | None = None

    def find_file(self, template: str) -> Source | None:
        paths = (
            self.directory / f"{template.format(self.name)}.txt{suffix}" for suffix in ("", *COMPRESSORS)
        )
        return next(
            (Source(path, self.encoding) for path in paths if path.is_file() and path.stat().st_size), None
        )

    def require_file(self, template: str) -> Source:
        if (source := self.find_file(template)) is None:
            raise InputError(f"{template.format(self.name)}.txt is missing or empty. Put it beside the rest.")
        return source


def is_dataset_path(path: Path) -> bool:
    """Return whether `path` is a directory, or the main file of a data set."""
    if path.is_dir():
        return True
    if (match := _MAIN_FILE_NAME.fullmatch(path.name)) is None:
        return False
    return bool(match["temporal"] or _Dataset(path.parent, match["labeled"]).find_file("node-labels-{}"))


def read_hypergraph(source: Source) -> Hypergraph:
    """Read a directory, or the data set that a file belongs to. Names and labels become node attributes."""
    path = Path(source.path)
    directory, files = (path, path.glob("*.txt*")) if path.is_dir() else (path.parent, [path])
    matches = {match.groups() for file in files if (match := _MAIN_FILE_NAME.fullmatch(file.name))}
    if len(matches) > 1:
        dataset_names = sorted(temporal or labeled for temporal, labeled in matches)
        raise InputError(
            f"The directory holds several data sets: {listing(dataset_names)}. Name a file of one."
        )
    if not matches:
        raise InputError(
            "Expected a file, or a directory with X-nverts.txt or hyperedges-X.txt. For a directory of documents, use "
            "'hedgerow text cluster', or make groups of it with 'hedgerow text build'."
        )
    temporal_name, labeled_name = matches.pop()
    dataset = _Dataset(directory, temporal_name or labeled_name, source.encoding)
    H = _read_temporal_layout(dataset) if temporal_name else _read_labeled_layout(dataset)
    if id_file := dataset.find_file("{}-ids"):
        with id_file.attach_path_to_errors():
            H = H.replace(**parse_id_comments(normalize_newlines(id_file.utf8), H.n_nodes, H.n_edges))
    if "name" in H.node_attrs and H.node_attrs["name"].tolist() == list(
        map(_format_line, H.node_ids.tolist())
    ):
        H = H.replace(node_attrs={key: column for key, column in H.node_attrs.items() if key != "name"})
    return H


def _read_rows(source: Source) -> list[str]:
    with source.attach_path_to_errors():
        return [
            line.strip() for line in normalize_newlines(source.utf8).decode().removesuffix("\n").split("\n")
        ]


def _read_numbers(source: Source, *dtypes: type) -> Array:
    """Read one number per line, as the first of `dtypes` that represents them all."""
    with source.attach_path_to_errors():
        tokens = source.utf8.split()
        for dtype in dtypes:
            with suppress(ValueError, OverflowError):
                values: Array = np.array(tokens, dtype=dtype)
                if np.isfinite(values).all():
                    return values
        rows = enumerate(source.read_lines(), 1)
        line = next((number for number, row in rows if not re.fullmatch(r"\s*(?:-?[0-9]{1,18}\s*)?", row)), 1)
        raise InputError("Expected one integer. Correct the line.", line=line)


def _read_temporal_layout(dataset: _Dataset) -> Hypergraph:
    sizes = _read_numbers(dataset.require_file("{}-nverts"), np.int64)
    members = _read_numbers(dataset.require_file("{}-simplices"), np.int64)
    total_size = sum(sizes.tolist())
    if sizes.min(initial=0) < 0 or total_size != len(members):
        raise InputError(
            f"The sizes in {dataset.name}-nverts.txt must be counts that add up to the {len(members):,} members "
            f"in {dataset.name}-simplices.txt, but add up to {total_size:,}. Copy both files again."
        )
    fields: dict[str, Any] = {}
    if time_file := dataset.find_file("{}-times"):
        fields["times"] = _read_numbers(time_file, np.int64, np.float64)
        if len(fields["times"]) != len(sizes):
            raise InputError(
                f"It needs one time for each of the {len(sizes):,} groups. Correct it.", path=time_file.name
            )
    names: dict[int, str] = {}
    if name_file := dataset.find_file("{}-node-labels"):
        for line, row in enumerate(_read_rows(name_file), 1):
            if match := re.fullmatch(r"([0-9]{1,18})(?:\s+(.*))?", row):
                names[int(match[1])] = match[2]
            elif row:
                raise InputError("Expected a node's number, then its name.", path=name_file.name, line=line)
    codes, node_ids = factorize(np.concatenate([np.array(list(names), dtype=np.int64), members]))
    if names:
        fields["node_attrs"] = {"name": to_object_array(list(map(names.get, node_ids.tolist())))}
    return Hypergraph.from_positions(build_indptr(sizes), codes[len(names) :], node_ids, **fields)


def _read_labeled_layout(dataset: _Dataset) -> Hypergraph:
    edge_file = dataset.require_file("hyperedges-{}")
    with edge_file.attach_path_to_errors():
        H = lines.read_hypergraph(edge_file, ",")
    if (label_file := dataset.find_file("node-labels-{}")) is None:
        return H
    rows = _read_rows(label_file)
    node_ids = H.node_ids.tolist()
    non_numeric_ids = [node_id for node_id in node_ids if not str(node_id).isdecimal()]
    unlisted_ids = [
        node_id for node_id in node_ids if isinstance(node_id, str) or not 1 <= node_id <= len(rows)
    ]
    if unlisted_ids:
        examples = listing(non_numeric_ids or unlisted_ids)
        message = f"It lists the nodes 1 to {len(rows):,}, but not {examples}. Correct it."
        raise InputError(message, path=label_file.name)
    label_name_file = dataset.find_file("label-names-{}")
    label_names = _read_rows(label_name_file) if label_name_file else []
    name_by_code = {str(code): name for code, name in enumerate(label_names, 1)}
    label_lists = [[name_by_code.get(code, code) for code in re.findall(r"[^,\s]+", row)] for row in rows]
    attrs = {
        "label": to_object_array(
            [labels[0] if len(labels) == 1 else labels or None for labels in label_lists]
        )
    }
    if name_file := dataset.find_file("node-names-{}"):
        attrs["name"] = to_object_array(_read_rows(name_file))
        if len(attrs["name"]) != len(rows):
            raise InputError(
                f"It needs a line for each of the {len(rows):,} nodes. Correct it.", path=name_file.name
            )
    members = H.node_ids[H.members] - 1
    return Hypergraph.from_positions(
        H.indptr, members, np.arange(1, len(rows) + 1), node_attrs=attrs, notes=H.notes
    )


def get_conditional_capabilities(H: Hypergraph) -> set[Capability]:
    """Return what else the format stores of `H`: its node attributes, if the layout has a file for each."""
    stored_names = {"name", "label"} if H.times is None else {"name"}
    return {Capability.NODE_ATTRS} if set(H.node_attrs) <= stored_names else set()


def write_hypergraph(H: Hypergraph, path: PathLike) -> None:
    """Write a new directory. Ids that the layout cannot use are replaced by 1 to n, and listed in ``X-ids.txt``."""
    H = take_edges(H, H.sizes > 0)
    H.require_edges("This format")
    is_labeled = "label" in H.node_attrs and H.times is None
    has_numeric_ids = (
        H.node_ids.dtype != object and 0 < H.node_ids.min() <= H.node_ids.max() < _NODE_NUMBER_LIMIT
    )
    renumbered = H.replace(node_ids=np.arange(1, H.n_nodes + 1))
    names = list(map(_format_line, H.node_attrs.get("name", H.node_ids).tolist()))
    keeps_node_ids = has_numeric_ids and not is_labeled
    if is_labeled:
        files = _build_labeled_files(renumbered, names)
    else:
        files = _build_temporal_files(H, H.node_ids if keeps_node_ids else renumbered.node_ids, names)
    if comments := encode_id_comments(renumbered if keeps_node_ids else H, 1):
        files["{}-ids"] = [comments.decode().removesuffix("\n")]
    with atomic_folder(path) as directory:
        for template, rows in files.items():
            text = "".join(f"{row}\n" for row in rows)
            (directory / f"{template.format(directory.name)}.txt").write_bytes(text.encode())


def _build_labeled_files(H: Hypergraph, names: list[str]) -> dict[str, Iterable[object]]:
    code_by_label: dict[str, int] = {}
    label_rows = []
    for value in H.node_attrs["label"].tolist():
        labels = [] if value is None else value if isinstance(value, list) else [value]
        codes = [code_by_label.setdefault(_format_line(label), len(code_by_label) + 1) for label in labels]
        label_rows.append(",".join(map(str, codes)))
    return {
        "hyperedges-{}": (",".join(map(str, members)) for members in H.to_edges()),
        "node-labels-{}": label_rows,
        "label-names-{}": code_by_label,
        "node-names-{}": names,
    }


def _build_temporal_files(
    H: Hypergraph, node_numbers: IntArray, names: list[str]
) -> dict[str, Iterable[object]]:
    files: dict[str, Iterable[object]] = {
        "{}-nverts": H.sizes.tolist(),
        "{}-simplices": node_numbers[H.members].tolist(),
        "{}-node-labels": map("{} {}".format, node_numbers.tolist(), names, strict=True),
    }
    if H.times is not None:
        if (H.times != H.times).any():
            raise InputError("This format needs a time for every group or for none. Write .hif.json instead.")
        times = H.times.astype("datetime64[ms]").astype(int) if H.times.dtype.kind == "M" else H.times
        files["{}-times"] = times.tolist()
    return files


def _format_line(value: object) -> str:
    return " ".join(str(value).replace("\0", " ").split())
