"""Graphs for reconstruction, with known groups behind them, and the check that an answer covers its graph."""

from itertools import combinations

import numpy as np

import hedgerow as hr


def list_pairs(groups):
    return {frozenset(pair) for group in groups for pair in combinations(group, 2)}


def assert_cover(result):
    """Each group is a clique, each pair lies in a group, and no group comes twice."""
    groups = result.hypergraph.to_edges()
    pairs = result.pairs
    assert list_pairs(groups) == set(map(frozenset, pairs.node_ids[pairs.ends].tolist()))
    assert len({frozenset(group) for group in groups if len(group) > 1}) == len(groups)


def read_unique_edges(path):
    """Read known groups, without repeats and groups of one, on the nodes that remain."""
    groups = dict.fromkeys(tuple(group) for group in hr.read(path).to_edges() if len(group) > 1)
    return hr.Hypergraph.from_edges(list(groups))


def make_planted_graph(noise, seed):
    """Return 15 disjoint groups of 4 to 8 among 100 nodes, and their pairs with ``noise`` random others."""
    groups = np.split(np.arange(90), np.cumsum(np.repeat(np.arange(4, 9), 3))[:-1])
    groups = [group.tolist() for group in groups]
    inside = list_pairs(groups)
    others = np.array([pair for pair in combinations(range(100), 2) if frozenset(pair) not in inside])
    extra = np.random.default_rng(seed).permutation(others)[:noise].tolist()
    return groups, hr.Hypergraph.from_edges(groups + extra, nodes=range(100))


def make_clique_heavy_graphs(data):
    """Return by name the three graphs whose maximal cliques run into the millions, without weights."""
    senate = hr.reconstruction.as_pairs(hr.read(data / "labelled" / "senate-committees.txt.gz"))
    every = np.array(list(combinations(range(200), 2)))
    return {
        "senate-committees": senate.ends,
        "K60 less a matching": np.array([(a, b) for a, b in combinations(range(60), 2) if a // 2 != b // 2]),
        "random, 200 nodes at 0.9": every[np.random.default_rng(0).random(len(every)) < 0.9],
    }
