import numpy as np
import pytest

import hedgerow as hr
from hedgerow.prediction import Ranker, Recommender, read_queries
from hedgerow.prediction.completion.network import Network, compute_probabilities

SMALL = hr.Hypergraph.from_edges([["a", "b", "c"], ["a", "b"], ["a", "b", "c"], ["c", "d"], ["e"]])


def generate_edges(count, seed):
    """Trios within one of 10 blocks of 8 nodes."""
    rng = np.random.default_rng(seed)
    return [(8 * rng.integers(10) + rng.choice(8, 3, replace=False)).tolist() for _ in range(count)]


@pytest.fixture(scope="module")
def recommender():
    with hr.workers(1):
        return Recommender(random_state=0).fit(hr.Hypergraph.from_edges(generate_edges(1500, 0)))


def test_probabilities_approach_the_true_ones(recommender):
    queries = [edge[:2] for edge in generate_edges(300, 1)]
    result = recommender.recommend(queries, k=6)
    nodes = recommender.history_.node_ids[result.nodes].reshape(-1, 6)
    assert (nodes // 8 == np.array(queries)[:, :1] // 8).all()
    assert np.abs(result.probabilities - 1 / 6).mean() < 0.03
    backtest = recommender.backtest_
    assert backtest.mrr[backtest.scorer] == pytest.approx(np.mean(1 / np.arange(1, 7)), abs=0.04)
    assert backtest.mrr["popularity"] < 0.1


def test_long_list_extends_the_short_one_and_counts_are_exact(recommender):
    frame = recommender.recommend([[0, 1]], k=1000).to_frame()
    assert frame.head(5).equals(recommender.recommend([[0, 1]], k=5).to_frame())
    assert sorted(frame["node"]) == list(range(2, 80))
    assert frame["rank"].to_list() == list(range(1, 79))
    assert frame["probability"].is_sorted(descending=True)
    assert frame["probability"].sum() <= 1 + 1e-6
    edges = list(map(set, generate_edges(1500, 0)))
    assert frame["count"].to_list() == [edges.count({0, 1, node}) for node in frame["node"]]


def test_result_is_independent_of_n_jobs(recommender):
    with hr.workers(2):
        other = Recommender(random_state=0).fit(hr.Hypergraph.from_edges(generate_edges(1500, 0)))
    queries = [edge[:2] for edge in generate_edges(600, 1)]
    assert other.recommend(queries).to_frame().equals(recommender.recommend(queries).to_frame())


def test_times_favor_the_current_partner(tmp_path):
    # Node i changes its partner for good at step i, so the last to change have met the old partner more often.
    edges = [[f"a{i}", f"{'new' if step >= i else 'old'}{i}"] for step in range(60) for i in range(60)]
    H = hr.Hypergraph.from_edges(edges[::-1], times=np.arange(len(edges))[::-1])
    model = Recommender(random_state=0).fit(H)
    assert model.backtest_.by_time
    frame = model.recommend([["a45"], ["a50"]], k=1).to_frame()
    assert frame["node"].to_list() == ["new45", "new50"]
    model.save(tmp_path / "model")
    loaded = Recommender.load(tmp_path / "model")
    assert loaded.recommend([["a45"], ["a50"]], k=1).to_frame().equals(frame)
    assert loaded.backtest_ == model.backtest_


@pytest.mark.parametrize(
    "edges", [[[1, 2]], [[1, 2], [3]], [[1, 2], [3, 4]], [[1, 2, 3]] * 3, [[1, "x"], [2.5, 1]]]
)
def test_tiny_history(edges, tmp_path):
    Recommender(random_state=0).fit(hr.Hypergraph.from_edges(edges)).save(tmp_path / "model")
    model = Recommender.load(tmp_path / "model")
    result = model.recommend([[1], []])
    assert any({1, model.history_.node_ids[result.nodes[0]]} <= set(edge) for edge in edges)
    assert ((result.probabilities >= 0) & (result.probabilities <= 1)).all()
    assert model.recommend([]).to_frame().height == 0


def test_unknown_members_are_ignored_unless_all_are(caplog):
    model = Recommender(random_state=0).fit(SMALL)
    assert model.recommend([["a", "b", "zz"]], k=1).to_frame().select("node", "count").rows() == [("c", 2)]
    assert "'zz'" in caplog.text
    with pytest.raises(hr.InputError, match="no node called 'zz'"):
        model.recommend([["zz"]])


def test_weights_count_as_duplicates():
    H = hr.Hypergraph.from_edges([["a", "b"], ["a", "c"], ["a", "d"]], edge_weights=[1, 50, 0])
    assert Recommender(random_state=0).fit(H).recommend([["a"]]).to_frame()["node"].to_list() == [
        "c",
        "b",
        "d",
    ]


def test_ranker_completes_with_the_recommender():
    expected = Recommender(random_state=3).fit(SMALL).recommend([["a", "b"]], k=2)
    prediction = Ranker(random_state=3).fit(SMALL).complete(["a", "b"], 2)
    assert prediction.groups.to_edges()[0] == ["a", "b", "c"]
    np.testing.assert_array_equal(prediction.scores, expected.probabilities)


def test_gradients_equal_finite_differences():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(5, 4, 3))
    is_valid = np.arange(4) < np.array([4, 4, 3, 2, 1])[:, None]
    targets = np.array([0, -1, 2, 1, -1])
    shapes = [(3, 6), 6, 6, 3, 1]
    parameters = [rng.normal(size=shape) for shape in shapes]
    network = Network(np.zeros(3), np.ones(3), *parameters)

    def compute_loss():
        probabilities = compute_probabilities(network.compute_logits(features), is_valid)
        return -np.log(
            np.column_stack([probabilities, 1 - probabilities.sum(axis=1)])[range(5), targets]
        ).mean()

    gradients = network._compute_gradients(features, is_valid, targets)
    for parameter, gradient in zip(parameters, gradients, strict=True):
        loss = compute_loss()
        parameter.flat[0] += 1e-6
        assert gradient.flat[0] == pytest.approx((compute_loss() - loss) / 1e-6, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("q.txt", "whole milk\nrye bread\n", [["whole milk"], ["rye bread"]]),
        ("q.txt", "whole milk,tea\nrye bread\n", [["whole milk", "tea"], ["rye bread"]]),
        ("q.txt", "tea milk\nmilk\n", [["tea", "milk"], ["milk"]]),
        ("q.txt", "Lee, K.\n", [["Lee, K."]]),
        ("q.csv", "members\nLee;tea\nmilk\n", [["Lee", "tea"], ["milk"]]),
        ("q.csv", "caviar\ntea,milk\n", [["caviar"], ["tea", "milk"]]),
    ],
)
def test_queries_are_split_as_the_history_suggests(tmp_path, name, text, expected):
    (tmp_path / name).write_text(text)
    H = hr.Hypergraph.from_edges([["whole milk", "rye bread", "tea", "milk", "Lee, K."]])
    assert read_queries(tmp_path / name, H).to_edges() == expected


def test_reasons_give_the_exact_count_and_the_superset_count():
    H = hr.Hypergraph.from_edges([["a", "b", "c", "d"]] * 3 + [["a", "b", "c"], ["d", "e"]])
    prediction = Ranker().fit(H).predict([["a", "b", "d"], ["a", "b", "c"], ["a", "e"]])
    assert prediction.count_supersets().tolist() == [3, 3, 0]
    assert [reason.partition(".")[0] for reason in prediction.reasons()[:2]] == [
        "Has formed 0 times exactly, but 3 times inside a larger group",
        "Has formed once exactly, and 3 times inside a larger group",
    ]


def test_calibration_only_lowers_probabilities(recommender):
    prediction = Ranker(light=True, pool_size=500, random_state=0).fit(recommender.history_).top(20)
    total = prediction.scores[:10].sum()
    assert total > 2
    np.testing.assert_allclose(prediction.calibrate(10, 10).scores, prediction.scores)
    assert prediction.calibrate(1, 10).scores[:10].sum() == pytest.approx(1.5, abs=0.02)
