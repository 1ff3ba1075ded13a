import json

import numpy as np
import pytest

import hedgerow as hr
from hedgerow import measures
from hedgerow.comparison.statistics import BATCHES

TINY = ["open_triangle", "three_edges", "two_groups", "awkward"]
REAL = ["NDC-classes", "contact-high-school", "contact-primary-school", "email-Enron", "email-Eu"]


def list_all_cells(portrait):
    sizes = np.flatnonzero(portrait.sources)
    targets = np.arange(2, portrait.max_size + 1)
    empty = portrait.empty_cells(sizes, targets, portrait.max_distance)
    rows = [[sizes[s], targets[t], d, 0, empty[s, t, d]] for s, t, d in np.argwhere(empty)]
    return np.array(sorted(rows + np.column_stack([portrait.cells, portrait.counts]).tolist()))


def summarize_portrait(H):
    portrait = measures.portrait(H)
    _, _, distance, k, counts = list_all_cells(portrait).T
    fractions = counts / portrait.total
    return {
        "nonzero_cells": len(counts),
        "total": counts.sum(),
        "largest_distance": portrait.max_distance,
        "sum_of_l_times_k_times_count": (distance * k * counts).sum(),
        "entropy_bits": -(fractions * np.log2(fractions)).sum(),
    }


def check_level(H, level, expected):
    actual = measures.level_statistics(H, level)
    if expected is None:
        assert actual["nodes"] == 0
        return
    expected = dict(expected)
    assert measures.distance_histogram(measures.level_hypergraph(H, level)).tolist() == expected.pop(
        "distance_histogram"
    )
    actual["avg_clustering"] = actual.pop("clustering")
    assert actual == pytest.approx(expected)


STATISTICS = {
    "assortativity_edges": measures.assortativity,
    "hns21_signature": lambda H: measures.signature(H).values.tolist(),
    "hyperwedges": measures.hyperwedges,
    "hyper_clustering_by_node": lambda H: measures.hyper_clustering(H)[H.node_ids.argsort()].tolist(),
    "portrait_summary": summarize_portrait,
}


@pytest.mark.parametrize("name", TINY + REAL)
def test_deterministic_statistics_match_reference_values(shared, name):
    golden = json.loads((shared / "golden/fidelity.json").read_text())
    case = golden["tiny" if name in TINY else "real"][name]
    H = hr.Hypergraph.from_edges(case["hyperedges"]) if name in TINY else hr.read(shared / case["file"])
    for key, entry in case["values"].items():
        expected = entry["value"]
        if key.startswith("modularity"):
            continue  # tests/comparison has these
        if key.startswith("level"):
            check_level(H, int(key[-1]), expected)
        elif key == "portrait_cells":
            assert list_all_cells(measures.portrait(H)).tolist() == expected
        elif key == "hns45_signature":  # the reference has no value for the shape of a constant feature
            actual = measures.signature(H, extended=True).values.tolist()
            assert actual == pytest.approx([value or 0 for value in expected], abs=1e-7)
        elif key in STATISTICS:
            assert STATISTICS[key](H) == pytest.approx(expected, abs=1e-6), key
        else:
            names = next(batch for batch in BATCHES if key in batch)
            assert BATCHES[names](H, 0)[names.index(key)] == pytest.approx(expected, abs=1e-6), key
