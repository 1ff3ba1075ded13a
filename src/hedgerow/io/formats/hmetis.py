"""The hMETIS format of hypergraph partitioners: a header ``edges nodes [weight code]``, then one line per edge."""

import math
import re
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from hedgerow.core.array_types import FloatArray
from hedgerow.core.errors import InputError, counted
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.core.transforms import take_edges
from hedgerow.io.atomic_write import write_bytes
from hedgerow.io.formats.id_comments import encode_id_comments, parse_id_comments
from hedgerow.io.size_limits import check_declared_count
from hedgerow.io.source import PathLike, Source, get_line_number, normalize_newlines

_WEIGHT_FIELDS = frozendict(
    {"": (), "1": ("edge_weights",), "10": ("node_weights",), "11": ("edge_weights", "node_weights")}
)
"""The fields that each weight code declares."""

_MAX_INT64_DIGITS = 18
_MAX_TOTAL_WEIGHT = 2**31 - 1
"""Partitioners sum the weights in 32-bit integers."""


def read_hypergraph(source: Source) -> Hypergraph:
    """Read the edges. Node ids are 1 to n, including unused ones, unless id comments list them."""
    token_lists = (line.partition("%")[0].split() for line in source.read_lines())
    rows = [(line, tokens) for line, tokens in enumerate(token_lists, 1) if tokens]
    (header_line, header), *body = rows or [(1, [])]
    weight_code = header[2].lstrip("0") if len(header) == 3 else ""
    if len(header) not in (2, 3) or not all(map(_is_count, header)) or weight_code not in _WEIGHT_FIELDS:
        raise InputError("Expected 'EDGES NODES', then 1, 10 or 11 if there are weights.", line=header_line)
    edge_count, node_count = map(int, header[:2])
    check_declared_count("nodes", node_count, len(source.data))
    weight_fields = _WEIGHT_FIELDS[weight_code]
    expected_count = edge_count + node_count if "node_weights" in weight_fields else edge_count
    if len(body) != expected_count:
        raise InputError(
            f"The header calls for {counted(expected_count, 'line')}, but {len(body):,} follow. "
            "It gives the number of edges first, then of nodes.",
            line=header_line,
        )
    edge_rows = body[:edge_count]
    fields: dict[str, Any] = {"node_ids": np.arange(1, node_count + 1)}
    fields |= parse_id_comments(normalize_newlines(source.utf8), node_count, edge_count)
    if "edge_weights" in weight_fields:
        fields["edge_weights"] = [_parse_weight(tokens.pop(0), line) for line, tokens in edge_rows]
    if "node_weights" in weight_fields:
        fields["node_weights"] = [_parse_weight(" ".join(tokens), line) for line, tokens in body[edge_count:]]
    for name in weight_fields:
        fields[name] = _restore_weights(source, name, np.array(fields[name]))
    members = []
    for line, tokens in edge_rows:
        for token in tokens:
            if not _is_count(token) or not 1 <= (node_number := int(token)) <= node_count:
                raise InputError(
                    f"{token[:40]!r} is not a node. Number the nodes from 1 to {node_count}.", line=line
                )
            members.append(node_number - 1)
    indptr = build_indptr(np.array([len(tokens) for _, tokens in edge_rows], dtype=np.int64))
    return Hypergraph.from_positions(indptr, np.array(members, dtype=np.int32), **fields)


def _is_count(token: str) -> bool:
    return token.isdecimal() and len(token) <= _MAX_INT64_DIGITS


def _parse_weight(token: str, line: int) -> float:
    with suppress(ValueError):
        if math.isfinite(weight := float(token)):
            return weight
    raise InputError(f"{token[:40]!r} is not a weight. Write one number.", line=line)


def write_hypergraph(H: Hypergraph, path: PathLike) -> None:
    """Write the non-empty edges. Comments hold ids other than 1 to n, and weights that had to be scaled."""
    H = take_edges(H, H.sizes > 0)
    lines = []
    weights = {}
    for name in ("edge_weights", "node_weights"):
        if getattr(H, name) is not None:
            exact = np.nan_to_num(getattr(H, name), nan=1.0)
            weights[name] = _scale_to_integers(exact)
            if not np.array_equal(weights[name], exact):
                lines.append(f"% exact {name}: {' '.join(_format_weights(exact))}")
    weight_code = next(code for code, names in _WEIGHT_FIELDS.items() if names == tuple(weights))
    lines.append(f"{H.n_edges} {H.n_nodes} {weight_code}".rstrip())
    members = list(map(str, (H.members + 1).tolist()))
    edge_lines = [" ".join(members[start:stop]) for start, stop in pairwise(H.indptr.tolist())]
    if "edge_weights" in weights:
        edge_lines = list(
            map("{} {}".format, _format_weights(weights["edge_weights"]), edge_lines, strict=True)
        )
    lines += edge_lines
    if "node_weights" in weights:
        lines += _format_weights(weights["node_weights"])
    write_bytes(path, [encode_id_comments(H, 1), "\n".join(lines).encode(), b"\n"])


def _scale_to_integers(weights: FloatArray) -> FloatArray:
    """Return integers in the proportions of `weights`, with a sum that fits 32 bits. Only 0 becomes 0.

    The factor is the smallest power of ten that is exact or, if none fits, the largest factor that does.
    """
    magnitudes = np.abs(weights)
    if magnitudes.max(initial=0) <= _MAX_TOTAL_WEIGHT:
        for exponent in range(len(str(_MAX_TOTAL_WEIGHT))):
            scaled = weights * 10**exponent
            if np.abs(scaled).sum() > _MAX_TOTAL_WEIGHT:
                break
            if np.allclose(scaled, scaled.round(), rtol=1e-14, atol=0):
                return np.asarray(scaled.round())
    relative = magnitudes / magnitudes.max()
    scaled = np.floor(relative * ((_MAX_TOTAL_WEIGHT - len(weights)) / relative.sum()))
    return np.asarray(np.sign(weights) * np.maximum(scaled, 1))


def _restore_weights(source: Source, name: str, weights: FloatArray) -> FloatArray:
    """Return the exact weights from the comment of `write_hypergraph`, unless `weights` were edited since."""
    if (comment := re.search(rb"^% exact " + name.encode() + rb": (.*)", source.utf8, re.MULTILINE)) is None:
        return weights
    line = get_line_number(source.utf8, comment.start())
    exact = np.array([_parse_weight(token, line) for token in comment[1].decode().split()])
    return exact if np.array_equal(_scale_to_integers(exact), weights) else weights


def _format_weights(weights: FloatArray) -> list[str]:
    return [repr(weight).removesuffix(".0") for weight in weights.tolist()]
