import dataclasses
from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import hedgerow as hr
from hedgerow.core.fields import HEAD, TAIL
from hedgerow.prediction import METHODS, Ranker, evaluate, split
from hedgerow.prediction.candidate_generation import generate_candidates, sample_open_triangles
from hedgerow.prediction.history_index import HistoryIndex
from hedgerow.prediction.indexing import enumerate_pairs
from hedgerow.prediction.metrics import compute_auc, compute_average_precision
from hedgerow.prediction.negative_sampling import SAMPLERS, sample_negatives

from_edges = hr.Hypergraph.from_edges
SMALL = from_edges([["a", "b", "c"], ["a", "b"], ["a", "b"], ["b", "c", "d"], ["d", "e"]])


def generate_club_edges(count=600, seed=0):
    """Groups drawn within twelve clubs of eight."""
    rng = np.random.default_rng(seed)
    return [
        (8 * rng.integers(12) + rng.choice(8, rng.integers(2, 5), replace=False)).tolist()
        for _ in range(count)
    ]


def make_estimator(name):
    kind = METHODS[name]
    steps = {"max_iter": 3} if "max_iter" in {field.name for field in dataclasses.fields(kind)} else {}
    return kind(random_state=0, pool_size=500, **steps)


def to_edge_sets(H):
    return [frozenset(edge) for edge in H.to_edges()]


@pytest.mark.parametrize("name", METHODS)
def test_scores_are_independent_of_held_out_edges(name):
    history = generate_club_edges(240)
    candidates = generate_club_edges(60, seed=1)
    futures = candidates, [[v, 1000 + v] for v in range(60)]
    actual = []
    for future in futures:
        model = make_estimator(name).fit(split(from_edges(history + future, times=np.arange(300)))[0])
        actual.append([*model.score(candidates), *model.top(5).scores])
    assert actual[0] == actual[1]


def test_evaluate_fits_only_to_history():
    seen = []

    class Spy(METHODS["arithmetic"]):
        def _fit(self, rng):
            seen.append(self.past.H.times)

    order = np.random.default_rng(0).permutation(200)
    evaluate(from_edges(generate_club_edges(200), times=order // 10), Spy(), controls=(), random_state=0)
    assert [sorted(times) for times in seen] == [sorted(order[order < 160] // 10)]


def test_split_cuts_between_timestamps_for_dates_and_numbers():
    days = np.random.default_rng(0).integers(7, size=100)
    before, after = split(from_edges(generate_club_edges(100), times=days))
    assert before.times.max() < after.times.min()
    assert (
        split(from_edges(generate_club_edges(100), times=np.datetime64("2024-01-01") + days))[1].to_edges()
        == after.to_edges()
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("repeats", [1, 0, 0]),
        ("harmonic", [3 / (1 / 3 + 1 + 1 / 2), 0, 0]),
        ("geometric", [6 ** (1 / 3), 0, 0]),
        ("arithmetic", [2, 0, 0]),
        ("common-neighbours", [4 / 3, 2, 0]),
        ("jaccard", [(1 / 4 + 1 / 4 + 2 / 4) / 3, 2 / 3, 0]),
        ("adamic-adar", [(3 / np.log(3) + 1 / np.log(2)) / 3, 2 / np.log(3), 0]),
        ("preferential-attachment", [24 ** (1 / 3), 6**0.5, 0]),
    ],
)
def test_baseline_scores_match_hand_computation(name, expected):
    scores = METHODS[name]().fit(SMALL).score([["a", "b", "c"], ["d", "a"], ["a", "stranger"]])
    assert scores == pytest.approx(expected, rel=1e-6)


def test_walk_scores_agree_with_their_matrices():
    import networkx as nx

    W, A = (hr.transforms.clique_projection(SMALL, weighting=w).toarray() for w in ("count", "degree"))
    katz = sum(np.linalg.matrix_power(W / 4 / np.linalg.eigvalsh(W)[-1], k) for k in range(1, 30))
    ranks = [
        nx.pagerank(nx.from_numpy_array(W), personalization={u: 1}, tol=1e-12, max_iter=999) for u in (0, 3)
    ]
    expected = {
        "katz": katz[0, 3],
        "pagerank": (ranks[0][3] + ranks[1][0]) / 2,
        "resource-allocation": (A + A / A.sum(axis=0) @ A)[0, 3],
    }
    for name, value in expected.items():
        assert METHODS[name]().fit(SMALL).score([["a", "d"]]) == pytest.approx([value], rel=1e-6)


def test_recency_decays_older_cooccurrences():
    H = from_edges([["c", "d"], ["a", "b"], ["x", "y"]], times=[9, 1, 5])
    old, new = METHODS["arithmetic"](recency=0.5).fit(H).score([["a", "b"], ["c", "d"]])
    assert new / old == pytest.approx(np.exp(2 / 3 / 0.5))


def test_overlaps_agree_with_sets():
    H = from_edges(generate_club_edges(300))
    index = HistoryIndex(H, timed=False)
    candidates = hr.transforms.take_edges(H, np.arange(40))
    indptr, keys = enumerate_pairs(candidates)
    sums = index.sum_overlaps(candidates, indptr, index.find_pairs(keys))[0][:, :, 0]
    for e, row in zip(to_edge_sets(candidates), sums, strict=True):
        near = [f for f in to_edge_sets(H) if len(e & f) > 1]
        gaps = [(len(e - f), len(f - e)) for f in near]
        counts = [gaps.count(gap) for gap in [(0, 1), (0, 2), (1, 0), (2, 0), (1, 1)]]
        assert row == pytest.approx([*counts, sum((len(e & f) / len(e | f)) ** 3 for f in near)])


def test_generated_candidates_are_bounded_distinct_and_new():
    H = from_edges([*generate_club_edges(), list(range(200))])
    pool = to_edge_sets(generate_candidates(HistoryIndex(H, timed=False), 1000).replace(node_ids=H.node_ids))
    assert 500 < len(set(pool)) == len(pool) <= 1000
    assert not set(pool) & set(to_edge_sets(H))
    assert min(map(len, pool)) == 2


def test_open_triangles_agree_with_sets():
    H = from_edges(generate_club_edges(200))
    held = {frozenset(s) for edge in H.to_edges() for size in (2, 3) for s in combinations(edge, size)}
    trios = (t for club in range(12) for t in combinations(range(8 * club, 8 * club + 8), 3))
    expected = {frozenset(t) for t in trios if all(frozenset(p) in held for p in combinations(t, 2))} - held
    actual = sample_open_triangles(HistoryIndex(H, timed=False), 10_000, np.random.default_rng(0))
    assert set(to_edge_sets(actual.replace(node_ids=H.node_ids))) == expected


@pytest.mark.parametrize("kind", SAMPLERS)
def test_negatives_preserve_size_and_exclude_positives(kind):
    model = make_estimator("repeats").fit(from_edges(generate_club_edges(200)))
    positives = model.align(generate_club_edges(100, seed=1))
    negatives, sources = sample_negatives(model.past, positives, kind, np.random.default_rng(0))
    positive_sets = to_edge_sets(positives)
    negative_sets = to_edge_sets(negatives.replace(node_ids=positives.node_ids))
    assert len(negative_sets) > 60
    assert [len(f) for f in negative_sets] == [len(positive_sets[s]) for s in sources]
    assert not set(negative_sets) & {*positive_sets, *to_edge_sets(model.past.H)}
    if kind == "swap":
        assert all(len(f - positive_sets[s]) == 1 for f, s in zip(negative_sets, sources, strict=True))
    if kind in ("swap", "motif"):
        assert all(len({v // 8 for v in f}) == 1 for f in negative_sets)


def test_metrics_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    scores = rng.integers(9, size=200)
    labels = rng.random(200) < 0.3
    assert compute_auc(scores, labels) == pytest.approx(roc_auc_score(labels, scores))
    assert compute_average_precision(scores, labels) == pytest.approx(average_precision_score(labels, scores))


@pytest.mark.parametrize("times", [None, np.arange(600)])
def test_ranker_recovers_clubs_independently_of_n_jobs(times):
    H = from_edges(generate_club_edges(), times=times)
    actual = []
    for jobs in (1, 2):
        with hr.workers(jobs):
            model = Ranker(random_state=0, pool_size=1000).fit(H)
            actual.append(model.top(30))
    assert actual[0].to_frame().equals(actual[1].to_frame())
    assert model.learned_
    assert all(len({v // 8 for v in group}) == 1 for group in to_edge_sets(actual[0].groups))
    assert not set(to_edge_sets(actual[0].groups)) & set(to_edge_sets(H))
    assert {max(g - {0, 1}) for g in to_edge_sets(model.complete([0, 1], 6).groups)} == set(range(2, 8))
    assert "<table>" in actual[0]._repr_html_()


def test_backtest_records_length_of_top_list():
    backtest = evaluate(SMALL, METHODS["arithmetic"](), k=100, random_state=0)
    assert 0 < backtest.k < 100
    assert backtest.figure("top", f"contained@{backtest.k}").test == "top"


def test_only_learned_top_scores_are_probabilities():
    model = Ranker(light=True, pool_size=500, random_state=0).fit(from_edges(generate_club_edges()))
    assert model.top(3).head(1).to_dict()["chances"]
    assert not model.complete([0, 1]).is_probability
    assert not Ranker().fit(SMALL).top(1).is_probability


def test_reasons_report_counts_and_nearest_edge():
    assert Ranker().fit(SMALL).predict([["a", "b"], ["b", "c", "d", "e"], ["a", "d"]]).reasons() == [
        "Has formed twice. They have met 3 times.",
        "Like a group that formed once, but with e. 67% of the pairs have met.",
        "They have never met, and have 2 partners in common.",
    ]


def test_ranker_beats_baselines_on_enron(shared):
    H = hr.read(shared / "data/benson/email-Enron.temporal.tsv.gz")
    assert (H.n_edges, H.n_nodes, H.times.dtype.kind) == (10883, 143, "i")
    backtest = evaluate(H, kinds=["degree"], closure=False, random_state=0)
    figure = backtest.figure("new", "auc", "degree")
    assert figure.value > max(0.92, figure.classic + 0.02)
    assert backtest.figure("top", "precision@100").value >= 0.1


@pytest.mark.parametrize("pooling", ["mean", "maxmin"])
def test_nhp_separates_club_edges_from_mixed_edges(pooling):
    H = from_edges(generate_club_edges(), nodes=range(96))
    model = hr.prediction.NHP(pooling=pooling, hidden=64, max_iter=150, random_state=0)
    scores = model.fit(H, np.eye(12)[np.arange(96) // 8]).score(
        generate_club_edges(50, 1) + [[v, v + 9, v + 30] for v in range(50)]
    )
    assert compute_auc(scores, np.arange(100) < 50) > 0.9


def test_nhp_learns_direction():
    edges = [[v, 20 + (v * k) % 20] for v in range(20) for k in (1, 3, 7)]
    H = from_edges(edges, nodes=range(40), directions=[TAIL, HEAD] * 60)
    model = hr.prediction.NHP(hidden=32, max_iter=100, random_state=0).fit(H, np.eye(2)[np.arange(40) // 20])
    forward, backward = model.score_directions(from_edges([[1, 22]] * 2, directions=[TAIL, HEAD, HEAD, TAIL]))
    assert forward > backward + 0.2
