import pickle

import numpy as np
import pytest

from hedgerow import Hypergraph, measures, transforms
from hedgerow.core.errors import InputError
from hedgerow.core.fields import HEAD, TAIL

VALID_FIELDS = {"indptr": [0, 2], "members": [0, 1], "node_ids": [1, 2], "edge_ids": [0]}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"members": [0, 5]}, "members must be indices"),
        ({"members": [-1, 0]}, "members must be indices"),
        ({"members": [0, 2**32 + 1]}, "members must be indices"),
        ({"members": [0, 0.5]}, "integers"),
        ({"members": [1, 0]}, "ascending and distinct"),
        ({"members": [1, 1]}, "ascending and distinct"),
        ({"indptr": [0, 3]}, "indptr must"),
        ({"indptr": [1, 2]}, "indptr must"),
        ({"indptr": []}, "indptr must"),
        ({"node_ids": ["a", "a"]}, "repeated: 'a'"),
        ({"node_ids": [1, 1]}, "repeated: 1"),
        ({"kind": "banana"}, "Unknown kind"),
        ({"directions": [1, 257]}, "directions must"),
        ({"edge_weights": ["heavy"]}, "edge_weights has an invalid value"),
        ({"incidence_weights": {0: 1, 1: 2}}, "Incidences have no ids"),
    ],
)
def test_invalid_fields_are_rejected(fields, message):
    with pytest.raises(InputError, match=message):
        Hypergraph(**VALID_FIELDS | fields)


def test_mappings_and_arrays_are_read_only():
    original = Hypergraph(**VALID_FIELDS, node_attrs={"age": [1, 2]})
    for H in (original, pickle.loads(pickle.dumps(original))):
        for mapping in (H.node_attrs, H.edge_attrs, H.incidence_attrs, H.metadata):
            with pytest.raises(TypeError):
                mapping["key"] = [1]
        for array in (H.members, H.node_ids, H.node_attrs["age"], H.incidence.data):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 0


def test_inputs_are_not_aliased():
    weights = np.array([1.0, 2.0])
    read_only_view = weights.view()
    read_only_view.flags.writeable = False
    metadata = {"tags": ["a"]}
    H = Hypergraph(**VALID_FIELDS, node_weights=read_only_view, incidence_weights=weights, metadata=metadata)
    weights[0] = 9
    metadata["tags"].append("b")
    assert H.node_weights.tolist() == H.incidence_weights.tolist() == [1, 2]
    assert H.metadata == {"tags": ["a"]}


def test_directed_edges_are_tail_and_head_pairs():
    H = Hypergraph.from_edges([((1, 2), (3,))], kind="directed")
    H = transforms.add_edges(H, [([3], [3, 1])])
    assert H.to_edges() == [[1, 2, 3], [1, 3]]
    assert H.directions.tolist() == [TAIL, TAIL, HEAD, HEAD, TAIL | HEAD]
    with pytest.raises(InputError, match="tail, head"):
        Hypergraph.from_edges([((1, 2), 3)], kind="directed")


@pytest.mark.parametrize(
    ("H", "expected_count"),
    [
        (Hypergraph.from_edges([[1], [1], [], [], [1, 2]]), 2),
        (Hypergraph.from_edges([([1], [2]), ([2], [1]), ([1], [2])], kind="directed"), 1),
    ],
)
def test_repeat_counts_agree(H, expected_count):
    assert measures.describe(H)["repeated_hyperedges"] == expected_count
    assert measures.repeated_edges(H) == expected_count / H.n_edges
    assert transforms.drop_repeats(H).n_edges == H.n_edges - expected_count
