import numpy as np
import pandas as pd
import polars as pl
import pytest

from hedgerow import Hypergraph
from hedgerow.core.errors import InputError
from hedgerow.core.features import check_features
from hedgerow.core.labels import align_labels

EDGES = {"x": [3, 1], "y": [1, 2]}
VALUES = {1: 10.0, 2: 20.0, 3: 30.0}
KEYED_VALUES = [
    VALUES,
    pd.Series(VALUES),
    pd.Series(VALUES).to_frame("value"),
    pd.DataFrame({"node": [1, 2, 3], "value": [10.0, 20.0, 30.0]}),
    pl.DataFrame({"node": [1, 2, 3], "value": [10.0, 20.0, 30.0]}),
]


@pytest.mark.parametrize("values", KEYED_VALUES)
def test_node_values_are_aligned_by_id(values):
    H = Hypergraph.from_edges(EDGES, node_weights=values, node_attrs={"age": values})
    expected = [30.0, 10.0, 20.0]
    assert H.node_weights.tolist() == expected
    assert H.node_attrs["age"].tolist() == expected
    assert align_labels(H, values).tolist() == expected
    assert H.node_frame(age=values).to_series(1).to_list() == expected


@pytest.mark.parametrize("frame", KEYED_VALUES[2:])
def test_frames_are_aligned_by_id(frame):
    H = Hypergraph.from_edges(EDGES, node_attrs=frame)
    assert {name: column.tolist() for name, column in H.node_attrs.items()} == {"value": [30, 10, 20]}
    assert check_features(frame, H).tolist() == [[30], [10], [20]]


@pytest.mark.parametrize("convert", [dict, pd.Series])
def test_edge_values_are_aligned_by_id(convert):
    values = convert({"y": 2})
    H = Hypergraph.from_edges(EDGES, edge_weights=values, times=values, edge_attrs={"count": values})
    np.testing.assert_array_equal(H.edge_weights, [np.nan, 2])
    np.testing.assert_array_equal(H.times, [np.nan, 2])
    assert H.edge_attrs["count"].tolist() == [None, 2]
    assert H.edge_frame(count=values).rows() == [("x", None), ("y", 2)]


def test_missing_feature_rows_get_the_column_mean():
    features = check_features({1: [1, 2], 2: [3, 6]}, Hypergraph.from_edges(EDGES))
    assert features.tolist() == [[2, 4], [1, 2], [3, 6]]


def test_ambiguous_default_index_is_rejected():
    H = Hypergraph.from_edges([[2, 0, 1]])
    labels = pd.Series(["a", "b", "c"])
    with pytest.raises(InputError, match="ambiguous"):
        align_labels(H, labels)
    assert align_labels(H, labels.rename_axis("node")).tolist() == ["c", "a", "b"]
    assert align_labels(Hypergraph.from_edges([[0, 1, 2]]), labels).tolist() == ["a", "b", "c"]
    assert align_labels(Hypergraph.from_edges([["z", "y", "x"]]), labels).tolist() == ["a", "b", "c"]


def test_columns_of_a_sorted_table_stay_with_their_rows():
    table = pd.DataFrame({"members": [[1], [2], [3]], "weight": [3.0, 1.0, 2.0]}).sort_values("weight")
    H = Hypergraph.from_edges(table["members"], edge_weights=table["weight"])
    assert H.to_edges() == [[2], [3], [1]]
    assert H.edge_weights.tolist() == [1, 2, 3]
    with pytest.raises(InputError, match="ambiguous"):
        Hypergraph.from_edges(table["members"].tolist(), edge_weights=table["weight"])


@pytest.mark.parametrize(
    ("values", "message"), [({9: 1.0}, "no node called 9"), (pd.Series([1, 2], index=[1, 1]), "repeated: 1")]
)
def test_unknown_and_duplicate_keys_are_rejected(values, message):
    with pytest.raises(InputError, match=message):
        Hypergraph.from_edges(EDGES, node_weights=values)


def test_few_unknown_labels_are_skipped_with_a_notice(caplog):
    labels = align_labels(Hypergraph.from_edges(EDGES), {1: "a", 9: "c", 3: "b"})
    assert labels.tolist() == ["b", "a", None]
    assert caplog.messages == ["Skipped the labels of 1 node that the data lacks: 9."]


def test_classify_command_skips_few_unknown_labels(cli, tmp_path):
    (tmp_path / "groups.txt").write_text("a b c\nd e f\nc d\n")
    (tmp_path / "labels.csv").write_text("node,label\na,x\nabsent,z\nb,x\ne,y\nf,y\n")
    result = cli(
        "classify", tmp_path / "groups.txt", "--labels", tmp_path / "labels.csv", "-o", tmp_path / "out.csv"
    )
    assert "labels of 1 node" in result.err
    assert pl.read_csv(tmp_path / "out.csv")["label"].to_list() == list("xxxyyy")
