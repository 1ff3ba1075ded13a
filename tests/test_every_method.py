"""One suite for every registered method: on untidy input it gives a whole, finite answer or a clear error."""

import dataclasses
import re
from collections.abc import Mapping
from itertools import combinations
from numbers import Real

import numpy as np
import pytest
from scipy import sparse

import hedgerow as hr
from hedgerow.text.methods import CLUSTERINGS

RNG = np.random.default_rng(0)
EDGES = [[f"n{v}" for v in RNG.choice(8, RNG.integers(2, 5), replace=False) + 6 * (i % 3)] for i in range(30)]
build = hr.Hypergraph.from_edges

ODD_IDS = [2, "2", 0, 10**18, np.int32(-7), "C#", "New York", "=1+1"]
ORDINARY = {
    "all at once": build(
        [
            [],
            *EDGES,
            *EDGES[:4],
            ["n0"],
            ["lone"],
            ["n1", "n1", "n2"],
            ODD_IDS[:4],
            ODD_IDS[3:],
            ["x", "y"],
        ],
        nodes=["isolated"],
        node_attrs={"age": [np.nan, *range(31)]},
    ),
    "weights": build(EDGES, edge_weights=RNG.exponential(size=30)),
    "a huge edge and a hub": build([*(["hub", *edge] for edge in EDGES), ["n0", *range(150)]]),
    "as many edges as nodes": build([[v, (v + 1) % 12, (v + 5) % 12] for v in range(12)]),
}
"""Every method must answer on these."""

DEGENERATE = {
    "no nodes": build([]),
    "no edges": build([], nodes="abc"),
    "only empty edges": build([[], []], nodes="ab"),
    "only edges of one": build([["a"], ["b"], ["a"]]),
    "one pair": build([["a", "b"]]),
    "one group, repeated": build([["a", "b", "c"]] * 3),
    "a path": build([[1, 2], [2, 3], [3, 4]]),
    "negative weights": build(EDGES, edge_weights=np.arange(30) - 3),
    "zero weights": build(EDGES, edge_weights=np.zeros(30)),
}
"""A method may raise `InputError` on these."""


def build_estimator(method_class):
    """The method with a seed and, if it is trained, very few steps."""
    names = {field.name for field in dataclasses.fields(method_class)}
    return method_class(
        random_state=0, **{name: 3 for name in ("max_iter", "sweeps", "warm_up") if name in names}
    )


def assert_finite_per_node(values, H):
    assert len(values) == H.n_nodes
    assert np.isfinite(values).all()


def check_ranking(method, H):
    assert_finite_per_node(method(H), H)


def check_clustering(method_class, H):
    labels = build_estimator(method_class).fit(H).labels_
    assert_finite_per_node(labels, H)
    assert set(labels.tolist()) == set(range(labels.max() + 1))


def check_embedding(method_class, H):
    assert_finite_per_node(
        build_estimator(method_class).fit_transform(H, np.random.default_rng(0).random((H.n_nodes, 4))), H
    )


def check_classifier(method_class, H):
    provided = dict(zip(H.node_ids.tolist()[::-1], "xyxyxy", strict=False))
    model = build_estimator(method_class).fit(H, provided, np.random.default_rng(0).random((H.n_nodes, 4)))
    assert_finite_per_node(model.confidence_, H)
    assert set(model.labels_) <= {"x", "y"}
    assert model.labels_[H.node_positions(provided)].tolist() == list(provided.values())


def check_generator(method_class, H):
    model = build_estimator(method_class).fit(H)
    sample = model.sample()
    node_ids = set(sample.node_ids.tolist())
    if model.renames_nodes or model._has_arrival_order:
        assert node_ids <= set(range(10 * H.n_incidences))
    else:
        assert node_ids <= set(H.node_ids.tolist())
    assert (sample.edge_weights, sample.times, set(sample.node_attrs) - {"cluster"}) == (None, None, set())
    assert sample.edge_ids.tolist() == list(range(sample.n_edges))
    assert H.n_edges < 10 or sample.n_edges >= H.n_edges / 4


def check_predictor(method_class, H):
    model = build_estimator(method_class).fit(H)
    prediction = model.top(5)
    scores = model.score([*H.to_edges(), ["a stranger", H.node_ids.item(0)], ["two", "strangers"]])
    assert len(scores) == H.n_edges + 2
    assert np.isfinite([*scores, *prediction.scores]).all()
    assert not set(map(frozenset, prediction.groups.to_edges())) & set(map(frozenset, H.to_edges()))
    assert (
        len(prediction.reasons())
        == len(prediction.scores)
        == (5 if H.n_edges > 10 else prediction.groups.n_edges)
    )


def check_reconstruction(method, H):
    def collect_pairs(hypergraph):
        return {frozenset(pair) for edge in hypergraph.to_edges() for pair in combinations(edge, 2)}

    examples = build(EDGES) if method == "examples" else None
    result = hr.reconstruction.reconstruct(H, method=method, examples=examples, effort=0.05)
    weighted = hr.transforms.take_edges(
        H, np.ones(H.n_edges, bool) if H.edge_weights is None else H.edge_weights != 0
    )
    assert collect_pairs(result.hypergraph) == collect_pairs(weighted)


def build_documents(H):
    """Each group as a document, and labels for the first and last few."""
    letters = str.maketrans("0123456789", "bcdfghjklm")
    texts = [" ".join(map(str, edge)).translate(letters) for edge in H.to_edges()]
    return texts, ["x" if row < 3 else "y" if row >= len(texts) - 3 else None for row in range(len(texts))]


def check_text_classifier(method_class, H):
    texts, labels = build_documents(H)
    model = build_estimator(method_class).fit(texts, labels)
    assert all(provided in (None, result) for provided, result in zip(labels, model.labels_, strict=True))
    assert model.predict_proba([*texts, "", "unheard of"]).sum(axis=1) == pytest.approx(1)


def check_text_clustering(method, H):
    labels = hr.text.TextClusterer(method=method, random_state=0).fit(build_documents(H)[0]).labels_
    assert (len(labels), set(labels.tolist())) == (H.n_edges, set(range(labels.max() + 1)))


def iter_numbers(value):
    """Yield every number of a result, however it is nested."""
    if dataclasses.is_dataclass(value):
        value = vars(value)
    if isinstance(value, hr.Hypergraph):
        value = value.sizes
    if sparse.issparse(value):
        value = abs(value).sum(axis=1)
    if isinstance(value, np.ndarray) and value.dtype == bool:
        value = value.astype(int)
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple | np.ndarray):
        for item in value:
            yield from iter_numbers(item)
    elif isinstance(value, Real):
        yield value


def check_measure(function, H):
    numbers = list(iter_numbers(function(H)))
    assert not np.isnan(numbers).any()
    assert function is hr.measures.compute_distances or np.isfinite(numbers).all()
    assert numbers or H.n_edges < 10


def check_dynamics(simulate, H):
    result = simulate(H.replace(times=np.arange(H.n_edges)), n_runs=3, random_state=0)
    frame = result.to_frame()
    states = frame.drop("run", "time").to_numpy()
    assert frame["run"].unique().to_list() == [0, 1, 2]
    assert (np.diff(frame.filter(run=0)["time"]) > 0).all()
    assert (states >= 0).all()
    assert (
        (states <= 1 + 1e-9).all() if "order_parameter" in frame else (states.sum(axis=1) == H.n_nodes).all()
    )


def check_overlapping(method_class, H):
    model = build_estimator(method_class).fit(H)
    has_neighbors = hr.measures.neighbour_counts(H) > 0
    assert model.memberships_.sum(axis=1) == pytest.approx(has_neighbors.astype(float))
    assert (model.labels_ >= 0).tolist() == has_neighbors.tolist()


def check_pattern_search(function, H):
    # A table's text column cannot tell the ids 2 and '2' apart, and refuses them.
    frame = function(H.replace(node_ids=list(map(repr, H.node_ids)))).to_frame()
    assert not any(column.is_nan().any() for column in frame if column.dtype.is_float())
    if "q_value" in frame:
        assert frame["q_value"].is_between(0, 1).all()


NEED_OTHER_INPUT = {
    "compute_arrival_times",
    "iter_snapshots",
    "find_shortest_path",
    "find_reachable_nodes",
    "count_edges_by_period",
    "level_hypergraph",
    "level_statistics",
}
MEASURES = {
    name: getattr(hr.measures, name)
    for name in hr.measures.__all__
    if name.islower() and name not in NEED_OTHER_INPUT
}
TASKS = {
    check_ranking: hr.ranking.METHODS,
    check_clustering: {**hr.communities.METHODS, "attributed": hr.communities.AttributedClusterer},
    check_overlapping: {"mixed-membership": hr.communities.MixedMembership},
    check_dynamics: hr.dynamics.METHODS,
    check_pattern_search: {
        name: getattr(hr.patterns, name)
        for name in ("find_patterns", "mine_itemsets", "mine_rules", "find_outliers")
    },
    check_embedding: hr.embedding.METHODS,
    check_classifier: hr.classification.METHODS,
    check_generator: hr.generators.METHODS,
    check_predictor: hr.prediction.METHODS,
    check_reconstruction: {name: name for name in hr.reconstruction.METHODS},
    check_text_classifier: hr.text.METHODS,
    check_text_clustering: {name: name for name in CLUSTERINGS},
    check_measure: MEASURES,
}
every_method = pytest.mark.parametrize(
    ("check", "name"),
    [
        pytest.param(c, name, id=f"{c.__name__.removeprefix('check_')}-{name}")
        for c in TASKS
        for name in TASKS[c]
    ],
)


@every_method
@pytest.mark.parametrize("case", ORDINARY)
def test_untidy_input_gives_valid_result(check, name, case):
    if name in ("h-eigenvector", "z-eigenvector") and case == "a huge edge and a hub":
        with pytest.raises(hr.LimitError, match="largest size, 151"):
            check(TASKS[check][name], ORDINARY[case])
    else:
        check(TASKS[check][name], ORDINARY[case])


@every_method
def test_degenerate_input_gives_result_or_error_naming_cause(check, name):
    errors = {}
    for case, H in DEGENERATE.items():
        try:
            check(TASKS[check][name], H)
        except hr.InputError as error:
            errors[case] = str(error)
    for case, message in errors.items():
        cause = "weight|document|label" if "weights" in case else "group|edge|node|pair|degree|document|label"
        assert re.search(cause, message, re.IGNORECASE), case
    assert check is not check_measure or not errors or name.endswith("order_laplacian")
    assert check in (check_measure, check_ranking, check_reconstruction, check_pattern_search) or {
        "no nodes",
        "no edges",
    } <= set(errors)


BLOCKS = build(
    [[8 * (i % 2) + v for v in RNG.choice(8, 3, replace=False)] for i in range(120)] + [[0, 8]],
    nodes=range(16),
)
"""Two dense blocks of eight nodes, and one edge between them."""


@pytest.mark.parametrize("name", hr.ranking.METHODS)
def test_ranking_puts_hub_first_and_ignores_node_order(name):
    edges = [["hub", *edge] for edge in EDGES] + [["n0", "leaf"], ["hub", "other leaf"]]
    H = build(edges)
    reordered = build(edges, nodes=H.node_ids[::-1])
    scores = hr.ranking.rank(H, method=name)
    assert scores[0] == scores.max() > scores.min()
    assert hr.ranking.rank(reordered, method=name)[::-1] == pytest.approx(scores, rel=1e-3, abs=1e-6)


@pytest.mark.parametrize("name", hr.communities.METHODS)
def test_clusterer_recovers_two_blocks(name):
    assert build_estimator(hr.communities.METHODS[name]).fit_predict(BLOCKS).tolist() == [0] * 8 + [1] * 8


@pytest.mark.parametrize("name", hr.embedding.METHODS)
def test_embedding_is_closer_within_blocks(name):
    features = np.repeat(np.eye(2), 8, axis=0) + np.random.default_rng(0).normal(0, 0.1, (16, 2))
    vectors = build_estimator(hr.embedding.METHODS[name]).fit_transform(BLOCKS, features)
    distances = np.linalg.norm(vectors[:, None] - vectors, axis=2)
    assert distances[np.triu_indices(8, 1)].mean() < distances[:8, 8:].mean()


@pytest.mark.parametrize("name", hr.classification.METHODS)
def test_classifier_recovers_two_blocks(name):
    features = np.repeat(np.eye(2), 8, axis=0) + np.random.default_rng(0).normal(0, 0.1, (16, 2))
    labels = {node: node // 8 for node in range(16) if node % 4}
    model = hr.classification.METHODS[name](random_state=0).fit(BLOCKS, labels, features)
    assert model.labels_.tolist() == [0] * 8 + [1] * 8


@pytest.mark.parametrize("name", [name for name in MEASURES if name != "against_chance"])
def test_measure_ignores_node_and_edge_order(name):
    H = ORDINARY["a huge edge and a hub"]
    reordered = build(H.to_edges()[::-1], nodes=H.node_ids[::-1])
    expected = sorted(iter_numbers(MEASURES[name](H)))
    assert sorted(iter_numbers(MEASURES[name](reordered))) == pytest.approx(expected, abs=1e-9)
