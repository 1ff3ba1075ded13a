import shutil

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import hedgerow as hr
from hedgerow.io.registry import FORMATS, WRITABLE_FORMATS

ODD = [
    "007", "NA", "nan", "null", "None", "true", "1.0", "1e5", "-5", "+7", "2", "=1+1", "@SUM(A1)", "-2+3",
    "@alice", "'=1", "C#", "#x", "%y", "a,b", "a;b", "a|b", "[a]", "(a,b)", "{a}", "node", "edge", "members",
    "Total", "é", "名前", "😀", "<r>x</r>", "&amp;", "_x000D_", "\\", "'", '"', 'a"b', '"a"', "n0", "g0", "a,1.0",
    "sep=;", "PAR1", "New York", " pad ", "a\tb", "a\nb", "a\rb", "\x1b[2J", "\ufeffa", "\xa0", "a\u2028b",
    "\x1c", "graph [",
]  # fmt: skip
NAMES = st.one_of(st.sampled_from(ODD), st.text(st.characters(codec="utf-8"), min_size=1, max_size=3))
INTEGERS = st.one_of(st.integers(-2, 9), st.sampled_from([2**53 + 1, 10**18, -(2**63), 2**63 - 1]))
CASES = [(name, None) for name in WRITABLE_FORMATS] + [
    (name, "groups") for name in ("csv", "parquet", "excel")
]


def make_path(directory, format):
    suffix = (FORMATS[format].suffixes or [{"matrix": ".csv", "benson": ""}.get(format, ".json")])[0]
    return directory / f"data{suffix}"


@st.composite
def hypergraphs(draw):
    def ids():
        kind = draw(st.sampled_from([NAMES, NAMES, INTEGERS, NAMES | INTEGERS]))
        return draw(st.lists(kind, min_size=1, max_size=5, unique=True))

    members = st.lists(st.sampled_from(ids()), min_size=1, max_size=4)
    return hr.Hypergraph.from_edges({edge: draw(members) for edge in ids()})


def spelled(H, lost):
    node = str if any("node ids are" in part for part in lost) else repr
    edge = str if any("group ids are" in part for part in lost) else repr
    names = [] if "group ids" in lost else list(map(edge, H.edge_ids.tolist()))
    return names, [sorted(map(node, members)) for members in H.to_edges()], H.n_nodes


@pytest.mark.parametrize(("format", "shape"), CASES)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(H=hypergraphs())
def test_unusual_ids_round_trip_or_raise(tmp_path, format, shape, H):
    path = make_path(tmp_path, format)
    shutil.rmtree(tmp_path / "data", ignore_errors=True)
    try:
        lost = hr.write(H, path, format=format, shape=shape)
    except hr.InputError as error:
        refusal = str(error)
    else:
        assert spelled(hr.read(path, format=format if format == "matrix" else None), lost) == spelled(H, lost)
        return
    assert format not in ("hif", "hgx", "jsonl", "mtx", "npz", "hgr", "benson")
    assert ".hif.json" in refusal


def drop_fields(H, lost):
    """What should be left of a hypergraph, if a format loses just what it says."""
    fields = {
        "group weights": {"edge_weights": None},
        "node weights": {"node_weights": None},
        "membership weights": {"incidence_weights": None},
        "times": {"times": None},
        "dates (they become milliseconds)": {"times": H.times.astype("datetime64[ms]").astype(int)},
        "directions": {"directions": None, "kind": "undirected"},
        "group attributes": {"edge_attrs": {}},
        "node attributes": {"node_attrs": {}},
        "membership attributes": {"incidence_attrs": {}},
        "metadata": {"metadata": {}},
    }
    for part in lost:
        H = H.replace(**fields.get(part, {}))
    H = hr.transforms.filter_edges(H, min_size="empty groups" in lost)
    H = hr.transforms.filter_nodes(H, min_degree="nodes in no group" in lost)
    return H.replace(edge_ids=np.arange(H.n_edges)) if "group ids" in lost else H


@pytest.mark.parametrize("is_directed", [False, True])
@pytest.mark.parametrize(("format", "shape"), CASES)
def test_write_reports_exactly_the_dropped_fields(
    tmp_path, full_hypergraph, to_plain_values, format, shape, is_directed
):
    H = (
        full_hypergraph.replace(directions=[1, 2, 3, 1, 2, 2, 1], kind="directed")
        if is_directed
        else full_hypergraph
    )
    path = make_path(tmp_path, format)
    lost = hr.write(H, path, format=format, shape=shape)
    assert to_plain_values(hr.read(path, format=format)) == to_plain_values(drop_fields(H, lost))
    assert bool(lost) == (format != "hif")


@pytest.mark.parametrize("ending", [".gz", ".bz2", ".xz"])
@pytest.mark.parametrize("suffix", [".txt", ".csv", ".hif.json", ".gmt"])
def test_write_selects_compression_by_suffix(tmp_path, suffix, ending):
    path = tmp_path / f"data{suffix}{ending}"
    hr.write(hr.example(), path)
    assert b"argparse" not in path.read_bytes()
    assert hr.read(path).to_edges() == hr.example().to_edges()


@pytest.mark.parametrize(
    "format", ["lines", "csv", "excel", "parquet", "xgi", "gmt", "graphml", "gml", "matrix"]
)
def test_write_raises_if_format_would_merge_ids(tmp_path, format):
    with pytest.raises(hr.InputError, match="would be merged"):
        hr.write(hr.Hypergraph.from_edges([[2, "2"]]), make_path(tmp_path, format), format=format)
    assert not list(tmp_path.iterdir())
