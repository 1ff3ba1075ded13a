import numpy as np
import pytest

from hedgerow.io import records


@pytest.fixture
def write_file(tmp_path):
    """Save text or bytes under a name: write_file("a.csv", "...") gives the path."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture(scope="session")
def to_plain_values():
    """All that a hypergraph says, in plain values that do not depend on the order of its nodes."""

    def convert_hypergraph(H):
        nodes = H.node_ids.tolist()
        edges = H.edge_ids.tolist()
        cells = zip(
            H.owners,
            H.members,
            records.to_attribute_dicts(H, "incidence"),
            records.get_direction_names(H),
            strict=True,
        )
        return {
            "nodes": dict(zip(nodes, records.to_attribute_dicts(H, "node"), strict=True)),
            "edges": list(zip(edges, records.to_attribute_dicts(H, "edge"), strict=True)),
            "incidences": {(edges[e], nodes[v]): (attrs, side) for e, v, attrs, side in cells},
            "kind": H.kind,
            "metadata": dict(H.metadata),
        }

    return convert_hypergraph


@pytest.fixture(scope="session")
def full_hypergraph():
    """A hypergraph with every part: weights, times and attributes, a repeat, an empty edge, an isolated node."""
    from hedgerow import Hypergraph

    return Hypergraph.from_edges(
        {"p1": ["Ann", "Lee, K.", "007"], "p2": ["007", "NA"], "Ann": ["NA", "007"], "none": []},
        nodes=["alone"],
        node_weights=[1.5, 2, 3, 4, 5],
        edge_weights=[2, 0.5, -1, 3],
        incidence_weights=np.arange(7) + 0.5,
        times=np.array(["2024-01-31", "2024-02-01T10:30", "2023-12-25", "2020-01-01"], "datetime64[us]"),
        node_attrs={"label": ["a", "b", None, "é", "a"], "home town": ["x", "y", "z", "x", "y"]},
        edge_attrs={"pages": [3, 4, 5, 6]},
        incidence_attrs={"role": list("abcdefg")},
        metadata={"name": "papers"},
    )
