"""Gene sets in GMT: each line has a name, a description and the members, delimited by tabs."""

import re
from itertools import chain, pairwise
from typing import Any

import numpy as np

from hedgerow.core.errors import InputError, counted
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import factorize, format_ids, parse_ids
from hedgerow.core.messages import Argument
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.io.atomic_write import write_bytes
from hedgerow.io.capabilities import Capability
from hedgerow.io.source import PathLike, Source

_UNSAFE_NODE_NAME = re.compile(r'^\s|\s$|[\t\n\r\0]|^".*"$')
_UNSAFE_EDGE_NAME = re.compile(f"{_UNSAFE_NODE_NAME.pattern}|^[#\ufeff]")
_WEIGHTED_MEMBER = re.compile(r".+,-?\d+\.\d+")


def read_hypergraph(source: Source) -> Hypergraph:
    """Read the sets. If every member has the form ``GENE,0.5``, as in Enrichr, the numbers are weights."""
    edge_names = []
    descriptions = []
    member_lists = []
    for line_number, line in enumerate(source.read_lines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        name, *cells = map(_unquote_cell if '"' in line else str.strip, line.split("\t"))
        if not name or not cells:
            raise InputError(
                t"Expected a set's name, a description and its members, with tabs between them. "
                t"For one group a line without names, use {Argument('format', 'lines')}.",
                line=line_number,
            )
        edge_names.append(name)
        descriptions.append(None if cells[0] in ("", "na", "NA") else cells[0])
        member_lists.append(list(filter(None, cells[1:])))
    if not edge_names:
        raise InputError("The file holds no sets. Check that it was saved completely.")
    notes = []
    if _are_descriptions_members(descriptions, member_lists):
        member_lists = [
            [*filter(None, [first]), *others]
            for first, others in zip(descriptions, member_lists, strict=True)
        ]
        descriptions = []
        notes.append(
            "The second column holds members of other sets, so it was read as members, not as descriptions."
        )
    members = list(chain.from_iterable(member_lists))
    fields: dict[str, Any] = {"edge_attrs": {"description": descriptions} if any(descriptions) else {}}
    if members and all(map(_WEIGHTED_MEMBER.fullmatch, members)):
        fields["incidence_weights"] = [float(member.rpartition(",")[2]) for member in members]
        members = [member.rpartition(",")[0] for member in members]
    if duplicate_count := len(edge_names) - len(set(edge_names)):
        edge_names = _deduplicate_names(edge_names)
        notes.append(f"Numbered {counted(duplicate_count, 'set')} with the name of an earlier one.")
    codes, node_names = factorize(members)
    indptr = build_indptr(np.array(list(map(len, member_lists))))
    return Hypergraph.from_positions(
        indptr,
        codes,
        parse_ids(node_names.tolist()),
        edge_ids=parse_ids(edge_names),
        notes=tuple(notes),
        **fields,
    )


def _are_descriptions_members(descriptions: list[str | None], member_lists: list[list[str]]) -> bool:
    """Return whether many second cells are members of other sets, and none of its own, as no description is."""
    if not all(descriptions) or any(
        " " in (text or "") or "://" in (text or "") for text in descriptions[:1]
    ):
        return False
    pairs = list(zip(descriptions, member_lists, strict=True))
    if any(text in members for text, members in pairs) or all(
        text == str(len(members)) for text, members in pairs
    ):
        return False
    all_members = set(chain.from_iterable(member_lists))
    return 3 * sum(text in all_members for text in descriptions) >= max(len(descriptions), 4)


def _unquote_cell(cell: str) -> str:
    """Remove the quotes that a spreadsheet puts around a cell with a comma."""
    cell = cell.strip()
    return cell[1:-1].replace('""', '"').strip() if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _deduplicate_names(names: list[str]) -> list[str]:
    """Return `names` with the first unused suffix ``(2)``, ``(3)``, ... on each later occurrence."""
    used_names = set(names)
    last_suffixes: dict[str, int] = {}
    unique_names = []
    for name in names:
        unique_name = name
        while name in last_suffixes and unique_name in used_names:
            last_suffixes[name] += 1
            unique_name = f"{name} ({last_suffixes[name]})"
        last_suffixes.setdefault(name, 1)
        used_names.add(unique_name)
        unique_names.append(unique_name)
    return unique_names


def get_conditional_capabilities(H: Hypergraph) -> set[Capability]:
    """Return what else the format stores of `H`: its edge attributes, if ``description`` is the only one."""
    return {Capability.EDGE_ATTRS} if set(H.edge_attrs) == {"description"} else set()


def write_hypergraph(H: Hypergraph, path: PathLike) -> None:
    """Write the sets. The edge attribute ``description`` fills the second column."""
    members = np.array(format_ids(H.node_ids, "node", _UNSAFE_NODE_NAME), dtype=object)[H.members].tolist()
    if members and all(map(_WEIGHTED_MEMBER.fullmatch, members)):
        raise InputError(f"This format would take the end of {members[0]!r} for a weight. Write .hif.json.")
    edge_names = format_ids(H.edge_ids, "edge", _UNSAFE_EDGE_NAME)
    texts = H.edge_attrs.get("description", np.full(H.n_edges, None))
    descriptions = ("na" if text is None else " ".join(str(text).split()) for text in texts)
    rows = (
        [name, description, *members[start:stop]]
        for name, description, (start, stop) in zip(
            edge_names, descriptions, pairwise(H.indptr.tolist()), strict=True
        )
    )
    write_bytes(path, ("\t".join(row).encode() + b"\n" for row in rows))
