"""Timelines, trends and edge formation."""

import csv

import numpy as np
import pytest
from scipy.stats import false_discovery_control, fisher_exact

import hedgerow as hr
from hedgerow.exploration import build_timeline, count_edge_formation, find_trends
from hedgerow.exploration.significance import adjust_p_values
from hedgerow.measures import Estimate


def generate_edges(seed, n_edges=2000):
    rng = np.random.default_rng(seed)
    weights = 1 / np.arange(1, 101)
    return [rng.choice(100, 3, replace=False, p=weights / weights.sum()).tolist() for _ in range(n_edges)]


def build_timed(times):
    return hr.Hypergraph.from_edges([[0]] * len(times), times=np.array(times))


@pytest.mark.parametrize(
    ("times", "step", "first", "last"),
    [
        ([2003, 2021], "year", "2003", "2021"),
        ([1903.0, np.nan, 2021.0], "5 years", "1900", "2020"),
        (np.array(["2020-01-15", "NaT", "2022-03-02"], dtype="datetime64[s]"), "month", "2020-01", "2022-03"),
        (np.array(["2020-01-01T08:10", "2020-01-02T09:00"], dtype="datetime64[s]"),
         "hour", "2020-01-01 08:00", "2020-01-02 09:00"),
        ([63046642020000, 63159582033000], "month", "1998-11", "2002-06"),
        ([5_000_000_000_000_000, 5_000_000_000_000_900], "20 steps", "+0", "+900"),
        ([0.1, 0.4], "0.01 steps", "+0", "+0.3"),
        ([7], "step", "+0", "+0"),
    ],
)  # fmt: skip
def test_timeline_labels_are_dates_or_elapsed_time(times, step, first, last):
    timeline = build_timeline(build_timed(times))
    assert (timeline.step, timeline.labels[0], timeline.labels[-1]) == (step, first, last)
    assert (timeline.periods[0], timeline.periods[-1]) == (0, len(timeline.labels) - 1)
    assert timeline.counts.sum() == np.isfinite(np.array(times)).sum()


@pytest.mark.parametrize("times", [[-1.7e308, 1.7e308], [-(2**63) + 1, 2**63 - 1], [0.0, 5e-324]])
def test_timeline_of_extreme_numbers_has_few_periods(times):
    assert 1 <= len(build_timeline(build_timed(times)).labels) <= 48


def test_trends_find_planted_changes_and_ignore_a_burst():
    edges = generate_edges(0)
    rng = np.random.default_rng(1)
    for index, edge in enumerate(edges):
        is_later = index >= 1000
        rates = {
            "rises": 0.2 if is_later else 0.05,
            "fades": 0.05 if is_later else 0.2,
            "arrives": 0.2 * (index >= 1500),
            "leaves": 0.2 * (index < 600),
            "burst": 1200 <= index < 1240,
        }
        edge += [name for name, rate in rates.items() if rng.random() < rate]
    trends = find_trends(hr.Hypergraph.from_edges(edges, times=range(2000)))
    rows = trends.to_dict()["trends"]
    assert {row["node"]: row["direction"] for row in rows} == {name: name for name in list(rates)[:4]}
    for index, row in enumerate(rows):
        earlier, later = (sum(row["node"] in edge for edge in half) for half in (edges[:1000], edges[1000:]))
        assert (row["earlier"], row["later"]) == (earlier, later)
        assert row["change"] == pytest.approx((later - earlier) / 1000)
        assert row["q_value"] >= fisher_exact([[earlier, 1000 - earlier], [later, 1000 - later]]).pvalue
        assert trends.count_by_period(index).sum() == earlier + later


def test_noise_rarely_has_a_trend():
    hypergraphs = (
        hr.Hypergraph.from_edges(generate_edges(seed, 600), times=range(600)) for seed in range(20)
    )
    assert sum(find_trends(H).n_significant > 0 for H in hypergraphs) <= 2


def test_q_values_equal_scipy():
    p_values = np.random.default_rng(0).random(50) ** 4
    assert adjust_p_values(p_values) == pytest.approx(false_discovery_control(p_values))
    assert adjust_p_values(p_values, 60) == pytest.approx(
        false_discovery_control([*p_values, *[1] * 10])[:50]
    )


def test_pattern_and_community_trends_count_their_edges():
    edges = generate_edges(0, 600)
    for index in range(300, 600, 5):
        edges[index] = ["x", "y", edges[index][0]]
    H = hr.Hypergraph.from_edges(edges, times=range(600))
    assert ("x;y", "arrives", 0, 60) in find_trends(H, kind="pattern").to_frame().drop(
        "change", "q_value"
    ).rows()
    labels = ["new" if isinstance(node, str) else "old" for node in H.node_ids]
    frame = find_trends(H, kind="community", labels=labels).to_frame()
    assert set(frame.drop("change", "q_value").rows()) == {
        ("new", "arrives", 0, 60),
        ("old", "fades", 300, 240),
    }


def test_trends_command_writes_a_row_for_each_node(cli, tmp_path):
    rows = [f"{2000 + index // 6},{'old' if index < 30 else 'new'};a" for index in range(60)]
    (tmp_path / "a.csv").write_text("\n".join(["year,authors", *rows]))
    arguments = "trends", tmp_path / "a.csv", "--members", "authors", "--time", "year"
    table = list(csv.DictReader(cli(*arguments).out.splitlines()))
    assert list(table[0])[:3] == ["node", "change", "q_value"]
    assert {row["node"]: float(row["change"]) for row in table} == {"old": -1, "new": 1, "a": 0}
    assert cli(*arguments, "-o", tmp_path / "t.csv").out.startswith("2 of 3 members changed")
    (tmp_path / "a.txt").write_text("a b\nb c\n")
    assert "--time" in cli("trends", tmp_path / "a.txt").err


def test_formation_matches_direct_count():
    edges = list(map(frozenset, generate_edges(0, 800)))
    times = np.random.default_rng(0).permutation(800)
    ordered = [edges[index] for index in np.argsort(times)]
    seen = set()
    counts = np.zeros(3)
    for index, edge in enumerate(ordered):
        known = edge & seen
        earlier = ordered[:index]
        counts += edge in earlier, known != edge, bool(known) and not any(known <= other for other in earlier)
        seen |= edge
    H = hr.Hypergraph.from_edges(map(sorted, edges), times=times)
    formation = count_edge_formation(H)
    fractions = formation.repeat_fraction, formation.new_node_fraction, formation.join_fraction
    assert fractions == pytest.approx(counts / 800)
    estimate = count_edge_formation(H, budget=1).join_fraction
    assert isinstance(estimate, Estimate)
    assert estimate == pytest.approx(counts[2] / 800, abs=0.05)
