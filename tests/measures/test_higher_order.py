from collections import Counter
from itertools import combinations, permutations

import numpy as np
import pytest

import hedgerow as hr
from hedgerow import measures


def build_random_hypergraph(seed, node_count=10, edge_count=40, max_size=4):
    rng = np.random.default_rng(seed)
    edges = {
        tuple(np.sort(rng.choice(node_count, rng.integers(2, max_size + 1), replace=False)).tolist())
        for _ in range(edge_count)
    }
    return hr.Hypergraph.from_edges(sorted(edges), nodes=range(node_count))


def canonicalize(edges):
    nodes = sorted({node for edge in edges for node in edge})
    relabelings = (dict(zip(nodes, order, strict=True)) for order in permutations(range(len(nodes))))
    return min(
        tuple(sorted(tuple(sorted(map(labels.get, edge))) for edge in edges)) for labels in relabelings
    )


def get_nonzero_counts(motifs):
    return {
        canonicalize(motif): count
        for motif, count in zip(motifs.classes, motifs.counts, strict=True)
        if count
    }


@pytest.mark.parametrize(("size", "class_count"), [(3, 6), (4, 171)])
@pytest.mark.parametrize("seed", range(2))
def test_motif_counts_equal_brute_force(seed, size, class_count):
    H = build_random_hypergraph(seed, max_size=5)
    expected = Counter()
    for nodes in combinations(range(H.n_nodes), size):
        induced = hr.transforms.induce_subhypergraph(H, nodes)
        if not measures.components(induced).any():
            expected[canonicalize(induced.to_edges())] += 1
    motifs = measures.count_motifs(H, size=size)
    assert len(motifs.classes) == class_count
    assert get_nonzero_counts(motifs) == expected


@pytest.mark.parametrize("size", [3, 4])
def test_motif_counts_agree_with_hypergraphx(size):
    from hypergraphx.motifs import compute_motifs

    H = build_random_hypergraph(2)
    observed = compute_motifs(hr.io.to_hypergraphx(H), order=size, runs_config_model=0)["observed"]
    expected = {canonicalize(motif): count for motif, count in observed if count}
    assert get_nonzero_counts(measures.count_motifs(H, size=size)) == expected


def test_motif_z_scores_find_planted_nesting_and_nothing_in_noise():
    rng = np.random.default_rng(0)
    triples = [rng.choice(60, 3, replace=False).tolist() for _ in range(80)]
    H = hr.Hypergraph.from_edges(triples + [pair for triple in triples for pair in combinations(triple, 2)])
    frame = measures.count_motifs(H, n_shuffles=30, random_state=0).to_frame()
    assert frame.sort("z_score")["motif"][-1] == "ab ac bc abc"
    noise = hr.generators.sample_erdos_renyi(60, {2: 0.05, 3: 0.003}, random_state=0)
    assert np.abs(measures.count_motifs(noise, n_shuffles=30, random_state=0).z_scores).max() < 3


@pytest.mark.parametrize("min_size", [1, 2])
@pytest.mark.parametrize("seed", range(3))
def test_simpliciality_equals_definition_and_xgi(xgi, seed, min_size):
    H = hr.transforms.add_edges(build_random_hypergraph(seed, 8, 50), [[0], [1], [2], [3]])
    edges = {frozenset(edge) for edge in H.to_edges() if len(edge) >= min_size}
    facets = {edge for edge in edges if len(edge) > min_size and not any(edge < other for other in edges)}
    faces = {
        frozenset(face)
        for edge in facets
        for size in range(min_size, len(edge))
        for face in combinations(edge, size)
    }
    result = measures.compute_simpliciality(H, min_size=min_size)
    peer = hr.io.to_xgi(H)
    assert result.edit == pytest.approx(len(faces & edges) / len(faces))
    assert result.fraction == pytest.approx(xgi.simplicial_fraction(peer, min_size=min_size))
    assert result.face_edit == pytest.approx(xgi.face_edit_simpliciality(peer, min_size=min_size))
    assert result.edit == pytest.approx(xgi.edit_simpliciality(peer, min_size=min_size))


def test_simpliciality_of_huge_edge_needs_no_enumeration():
    result = measures.compute_simpliciality(hr.Hypergraph.from_edges([range(60), [0, 1], [59, 60]]))
    assert result.edit == pytest.approx(1 / 2**60, rel=1e-9, abs=0)


def test_simpliciality_of_large_overlap_needs_no_enumeration():
    result = measures.compute_simpliciality(hr.Hypergraph.from_edges([range(60), range(10, 70), [0, 1]]))
    assert result.edit == pytest.approx(1 / (2**61 - 2**50), rel=1e-9, abs=0)


TORUS = [
    [3 * (i % 3) + j % 3 for i, j in ((x, y), (x + 1, y + 1), corner)]
    for x in range(3)
    for y in range(3)
    for corner in ((x + 1, y), (x, y + 1))
]


@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        (combinations(range(4), 3), [1, 0, 1, 0]),
        (combinations(range(5), 4), [1, 0, 0, 1]),
        (TORUS, [1, 2, 1, 0]),
        ([range(500), [0, 500], [500, 1], [501]], [2, 1, 0, 0]),
    ],
    ids=["sphere", "3-sphere", "torus", "huge edge with a handle"],
)
def test_betti_numbers_of_known_spaces(edges, expected):
    assert (
        measures.compute_betti_numbers(hr.Hypergraph.from_edges(edges), max_dimension=3).tolist() == expected
    )


@pytest.mark.parametrize("seed", range(3))
def test_betti_numbers_agree_with_hypernetx_and_hodge_kernel(seed):
    from hypernetx.algorithms.homology.homology_mod2 import betti_numbers

    H = build_random_hypergraph(seed, 11, 45)
    result = measures.compute_betti_numbers(H).tolist()
    laplacians = [
        measures.build_hodge_laplacian(H, dimension=dimension)[0].toarray() for dimension in range(3)
    ]
    assert sum(result[1:]) > 0
    assert result == [len(matrix) - np.linalg.matrix_rank(matrix) for matrix in laplacians]
    assert dict(enumerate(result[1:], 1)) == dict(betti_numbers(hr.io.to_hypernetx(H), k=[1, 2]))


def test_laplacians_and_katz_agree_with_xgi(xgi):
    H = build_random_hypergraph(0, 8, 14)
    peer = hr.io.to_xgi(H)
    assert measures.build_order_laplacian(H, size=3).toarray() == pytest.approx(xgi.laplacian(peer, order=2))
    multiorder = measures.build_multiorder_laplacian(H, couplings={2: 1, 4: 0.5}).toarray()
    assert multiorder == pytest.approx(xgi.multiorder_laplacian(peer, [1, 3], [1, 0.5]))
    hodge = xgi.hodge_laplacian(xgi.SimplicialComplex(H.to_edges()), order=1)
    assert np.linalg.eigvalsh(measures.build_hodge_laplacian(H)[0].toarray()) == pytest.approx(
        np.linalg.eigvalsh(hodge)
    )
    # XGI fixes the attenuation at 2 ** -n_nodes.
    damping = 2.0**-H.n_nodes * np.linalg.eigvalsh(hr.transforms.clique_projection(H).toarray())[-1]
    assert hr.ranking.compute_katz_centrality(H, damping=damping) == pytest.approx(
        list(xgi.katz_centrality(peer).values())
    )


def test_exponential_measures_check_limit_first():
    star = hr.Hypergraph.from_edges([[0, leaf] for leaf in range(1, 20_000)])
    with pytest.raises(hr.LimitError, match="connected node sets"):
        measures.count_motifs(star, size=4)
    with pytest.raises(hr.LimitError, match="simplices"):
        measures.compute_betti_numbers(hr.Hypergraph.from_edges(combinations(range(100), 99)))
