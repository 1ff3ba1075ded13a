import gzip
import json
import re

import numpy as np
import pytest

import hedgerow as hr

COUNTS = {
    "empty_hypergraph": (0, 0, 0),
    "empty_arrays": (0, 0, 0),
    "single_node": (1, 0, 0),
    "single_node_with_attrs": (1, 0, 0),
    "single_edge": (0, 1, 0),
    "single_edge_with_attrs": (0, 1, 0),
    "metadata_with_deeply_nested_attributes": (2, 2, 1),
    "e-coli": (72, 141, 513),
    "lesmis": (80, 402, 862),
    "publications": (1960, 533, 2301),
}


def load(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def list_statements(file):
    """Everything that a file says, found without our reader."""
    said = {
        ("type", file.get("network-type", "undirected")),
        json.dumps(file.get("metadata", {}), sort_keys=True),
    }
    for level in ("nodes", "edges", "incidences"):
        for record in file.get(level, []):
            key = record.get("edge"), record.get("node")
            said |= {key, (key[0], None), (None, key[1])} - {(None, None)}
            said |= {(key, name, record[name]) for name in ("weight", "direction") if name in record}
            attrs = record.get("attrs", {})
            said |= {(key, "attrs", k, json.dumps(v)) for k, v in attrs.items() if v is not None and v == v}
            if "weight" in attrs and "weight" not in record:
                said.add((key, "weight", attrs["weight"]))
    return said


def test_valid_hif_round_trips_and_opens_in_xgi(shared, tmp_path):
    import jsonschema
    import xgi

    directory = shared / "data/hif"
    copy = tmp_path / "copy.hif.json"
    validator = jsonschema.Draft7Validator(load(directory / "hif_schema_v0.1.0.json.gz"))
    paths = [*directory.glob("compliant/*"), *directory.glob("examples/*")]
    assert len(paths) == 18
    for path in paths:
        name = path.name.partition(".")[0]
        H = hr.read(path)
        counts = COUNTS.get(name, (1, 1, 1))
        assert (H.n_nodes, H.n_edges, H.n_incidences) == counts, name
        assert hr.write(H, copy) == ()
        written = json.loads(copy.read_text(), parse_constant=pytest.fail)
        validator.validate(written)
        assert list_statements(written) == list_statements(load(path)), name
        if name != "missing_direction":  # XGI fails on the original too: it needs what the file does not say.
            assert xgi.read_hif(str(copy)).num_nodes == counts[0], name


def test_invalid_hif_error_names_record_and_cause(shared, cli):
    paths = list((shared / "data/hif/non-compliant").iterdir())
    assert len(paths) == 16
    place = r"(top level|metadata|network-type|(nodes|edges|incidences)\[\d+\](\.\w+)?)"
    for path in paths:
        result = cli("describe", path)
        assert result.status == 2
        assert re.search(rf"{path.name}: {place}: (unknown|missing key|Expected)", result.err), result.err


def test_a_bare_nan_is_missing_and_is_written_as_strict_json(write_file, tmp_path):
    text = '{"incidences": [], "nodes": [{"node": "NaN", "attrs": {"x": NaN}}, {"node": 2, "attrs": {"x": 1.5}}]}'
    H = hr.read(write_file("a.json", text))
    assert (H.node_ids.tolist(), H.node_attrs["x"].tolist()) == (["NaN", 2], [None, 1.5])
    hr.write(H.replace(metadata={"x": np.inf, "n": np.int8(3)}), tmp_path / "b.json")
    assert json.loads((tmp_path / "b.json").read_text())["metadata"] == {"x": None, "n": 3}


def test_batch_decoding_handles_record_boundaries_inside_strings(write_file):
    cells = [{"edge": i // 2, "node": f"}}, {{{i}"} for i in range(9000)]
    cells[7000] |= {"weight": 0, "attrs": {"x": [{}, {}]}}
    H = hr.read(write_file("a.json", json.dumps({"incidences": cells})))
    assert H.node_ids.tolist() == [cell["node"] for cell in cells]
    assert (H.incidence_weights[7000], H.incidence_attrs["x"][7000]) == (0, [{}, {}])
    for fault, message in (({"colour": 1}, ": unknown key"), ({"node": ""}, " has a missing id")):
        broken = [*cells[:5000], cells[5000] | fault, *cells[5001:]]
        with pytest.raises(hr.InputError, match=rf"incidences\[5000\]{message}"):
            hr.read(write_file("a.json", json.dumps({"incidences": broken})))


def test_a_member_on_both_sides_keeps_both(write_file, tmp_path):
    sides = [{"edge": 0, "node": "a", "direction": side} for side in ("tail", "head")]
    H = hr.read(write_file("a.json", json.dumps({"network-type": "directed", "incidences": sides})))
    assert H.n_incidences == 1
    hr.write(H, tmp_path / "b.json")
    assert json.loads((tmp_path / "b.json").read_text())["incidences"] == sides


def test_xgi_json_round_trips(write_file):
    import xgi

    path = write_file(
        "x.json", json.dumps(xgi.to_hypergraph_dict(xgi.Hypergraph({"e": ["a", "b"], "f": ["b"]})))
    )
    H = hr.read(path)
    assert H.edge_ids.tolist() == ["e", "f"]
    hr.write(H, path, format="xgi")
    peer_object = xgi.from_hypergraph_dict(json.loads(path.read_text()))
    assert peer_object.edges.members(dtype=dict) == {"e": {"a", "b"}, "f": {"b"}}


def test_hypergraphx_json_round_trips(tmp_path):
    from hypergraphx import Hypergraph, readwrite

    path = str(tmp_path / "h.json")
    readwrite.save_hypergraph(Hypergraph([(1, 2, 3), (3, 4)], weights=[2, 0.5]), path, fmt="json")
    H = hr.read(path)
    assert (H.to_edges(), H.edge_weights.tolist()) == ([[1, 2, 3], [3, 4]], [2, 0.5])
    hr.write(H, path, format="hgx")
    assert readwrite.load_hypergraph(path).get_weights(asdict=True) == {(1, 2, 3): 2, (3, 4): 0.5}
