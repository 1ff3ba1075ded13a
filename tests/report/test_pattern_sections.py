import numpy as np

import hedgerow as hr
from hedgerow.report.analysis import Analysis
from hedgerow.report.sections import next_groups, patterns


def build_section(module, H):
    return module.build_section(Analysis(H, random_state=0))


def generate_noise(edge_count=400):
    rng = np.random.default_rng(0)
    return [[f"n{node}" for node in rng.choice(300, 3, replace=False)] for _ in range(edge_count)]


def test_finding_names_the_strongest_pattern_and_none_in_noise():
    finding, blocks = build_section(
        patterns, hr.Hypergraph.from_edges(generate_noise() + [["gin", "tonic", "n1"]] * 9)
    )
    assert all(text in finding for text in ("gin", "tonic", "9 groups"))
    assert blocks[-1].frame["Times together"].to_list() == [9]
    assert "none were found" in build_section(patterns, hr.Hypergraph.from_edges(generate_noise()))[0]


def test_no_guess_is_named_unless_it_beats_the_simple_rule():
    finding, _ = build_section(next_groups, hr.Hypergraph.from_edges(generate_noise()))
    assert "no better than a simple rule" in finding
    assert "likeliest" not in finding


def test_chances_match_the_backtest_and_the_named_group_is_new(shared):
    H = hr.read(shared / "data/benson/email-Enron.temporal.tsv.gz")
    finding, (tiles, _, _, download) = build_section(next_groups, H)
    hit_count = int(tiles.items[0][0].split()[0])
    assert abs(download.frame["Chance"].sum() - hit_count) < 1
    named = {int(finding[start:stop]) for start, stop, _ in finding.spans}
    assert len(named) > 1
    assert not any(named <= set(edge) for edge in H.to_edges())
