"""The hypergraphs that are sampled from the posterior."""

from itertools import combinations

import numpy as np

from hedgerow.reconstruction import reconstruct


def get_pairs(H):
    return {frozenset(pair) for edge in H.to_edges() for pair in combinations(edge, 2)}


def test_samples_project_to_the_graph_and_follow_the_probabilities():
    pairs = np.random.default_rng(0).permutation(list(combinations(range(25), 2)))[:110].tolist()
    posterior = reconstruct(pairs, uncertainty=True, effort=0.1).uncertainty
    assert len(posterior.hypergraphs) == 20
    for H in posterior.hypergraphs:
        assert get_pairs(H) == set(map(frozenset, pairs))
    sample_means = np.mean([(H.sizes > 2).sum() for H in posterior.hypergraphs])
    assert np.isclose(sample_means, posterior.probability[posterior.groups.sizes > 2].sum(), rtol=0.3, atol=1)
    assert len({frozenset(map(frozenset, H.to_edges())) for H in posterior.hypergraphs}) > 1


def test_graph_without_triangles_has_one_sample():
    result = reconstruct([(0, 1), (1, 2)], uncertainty=True)
    assert [H.to_edges() for H in result.uncertainty.hypergraphs] == [[[0, 1], [1, 2]]]
