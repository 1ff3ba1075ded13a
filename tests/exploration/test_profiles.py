"""Search, profiles, terms and community traits."""

import json
from collections import Counter

import numpy as np
import pytest
from scipy.stats import hypergeom, mannwhitneyu

import hedgerow as hr
from hedgerow.core.terms import Terms as ColumnTerms
from hedgerow.exploration import build_profile, infer_terms, search_names, summarize_communities
from hedgerow.exploration.significance import compute_upper_tails


@pytest.fixture(scope="module")
def people():
    edges = {"Tea Party": ["Łukasz Żak", "Ann Lee", "Lee Ann Smith"], "Lodge": ["Ann Lee", "Bo Lee", "C++"]}
    return hr.Hypergraph.from_edges(edges)


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("zak, LUKASZ", "Łukasz Żak"),
        ("lee ann", "Ann Lee"),
        ("smith", "Lee Ann Smith"),
        ("party", "Tea Party"),
    ],
)
def test_name_is_resolved_whatever_its_spelling(people, query, name):
    assert build_profile(people, query).name == name


@pytest.mark.parametrize(
    ("query", "message"), [("lee", "'Ann Lee', "), ("smi", "closest"), ("xyz", "no node or")]
)
def test_ambiguous_partial_or_unknown_name_is_an_error(people, query, message):
    with pytest.raises(hr.InputError, match=message):
        build_profile(people, query)


def test_punctuation_alone_matches_literally(people):
    assert search_names(people, "++")["name"].to_list() == ["C++"]
    assert search_names(people, " ").is_empty()


def test_show_matches_direct_count(cli, tmp_path):
    H = hr.example()
    hr.write(H, tmp_path / "a.gmt")
    H = hr.read(tmp_path / "a.gmt")
    edges = dict(zip(H.edge_ids, H.to_edges(), strict=True))
    own = [name for name, members in edges.items() if "zipfile" in members]
    counts = Counter(node for name in own for node in edges[name] if node != "zipfile")
    degrees = Counter(node for members in edges.values() for node in members)
    profile = json.loads(cli("show", tmp_path / "a.gmt", "ZipFile", "--json").out)
    assert (profile["node"], profile["degree"], profile["edges"]) == ("zipfile", len(own), own)
    assert {row["node"]: row["count"] for row in profile["neighbors"]} == counts
    assert [row["count"] for row in profile["neighbors"]] == sorted(counts.values(), reverse=True)
    for row in profile["neighbors"]:
        assert row["lift"] == pytest.approx(row["count"] * len(edges) / (len(own) * degrees[row["node"]]))
    labels = hr.communities.BlockModel(random_state=0).fit(H).labels_
    assert profile["community"] == labels[H.node_positions(["zipfile"])[0]]
    members = json.loads(cli("show", tmp_path / "a.gmt", 1, "--kind", "community", "--json").out)["members"]
    assert {row["node"] for row in members} == set(H.node_ids[labels == 1])
    output = cli("show", tmp_path / "a.gmt", "zipfile").out
    assert output.startswith(f"zipfile is in {len(own)} groups, with {len(counts)} members.")
    assert own[0] in output
    assert cli("show", tmp_path / "a.gmt", "no such name").status == 2


def test_profile_of_isolated_node_is_empty():
    profile = build_profile(hr.Hypergraph.from_edges([[1]], nodes=[2]), "2").to_dict()
    assert (profile["node"], profile["degree"], profile["neighbors"]) == (2, 0, [])


@pytest.mark.parametrize(
    ("node", "edge", "expected"),
    [
        ("Authors", "EID", ("authors", "papers")),
        ("itemName", None, ("items", "baskets")),
        ("Author Keywords", "InvoiceNo", ("keywords", "invoices")),
        ("column_2", "column_1", ("members", "groups")),
    ],
)
def test_terms_follow_column_names(node, edge, expected):
    terms = infer_terms(
        hr.Hypergraph.from_edges([], metadata=ColumnTerms(node=node, edge=edge).to_metadata())
    )
    assert (terms.nodes, terms.edges) == expected


def test_upper_tails_equal_scipy():
    rng = np.random.default_rng(0)
    successes, draws = rng.integers(1, 500, (2, 200))
    observed = hypergeom.rvs(500, successes, draws, random_state=rng)
    expected = hypergeom.sf(observed - 1, 500, successes, draws)
    assert compute_upper_tails(observed, successes, draws, 500) == pytest.approx(expected)


def test_traits_match_direct_count():
    teams = np.arange(60) % 3
    citations = np.where(teams == 2, 100, 0) + np.arange(60)
    H = hr.Hypergraph.from_edges(
        [[2 * team, 2 * team + 1] for team in teams.tolist()],
        edge_attrs={
            "keywords": [
                ["All; GPU", "all|gpu "][edge % 2] if edge % 3 == 0 else "all" for edge in range(60)
            ],
            "citations": citations,
        },
    )
    labels = H.node_ids // 2
    assert summarize_communities(H, labels).descriptions == [["GPU (20 of 20; 33% overall)"], [], []]
    summary = summarize_communities(H, labels, describe_by="citations")
    assert summary.descriptions[2] == ["higher citations (median 129; 43 overall)"]
    test = mannwhitneyu(citations[teams == 2], citations[teams != 2], use_continuity=False)
    assert summary.traits["q_value"][-1] == pytest.approx(3 * test.pvalue)
    assert (summary.internal_fraction, summary.edge_counts.tolist()) == (1, [20, 20, 20])
    assert summary.chance_fraction == pytest.approx(1 / 5, abs=0.04)


def test_traits_of_noise_are_qualified():
    rng = np.random.default_rng(0)
    keywords = [";".join(map(str, rng.integers(40, size=3))) for _ in range(600)]
    edges = [[edge % 30] for edge in range(600)]
    H = hr.Hypergraph.from_edges(
        edges, edge_attrs={"keywords": keywords}, times=rng.integers(2000, 2020, 600)
    )
    texts = summarize_communities(H, H.node_ids).traits["text"]
    assert len(texts) > 0
    assert texts.str.starts_with("perhaps ").all()


def test_neighbor_agreement_excludes_the_point_itself():
    agreement = hr.exploration.score_neighbor_agreement([[0], [0], [5], [5]], [0, 1, 0, 1])
    assert (agreement.accuracy, agreement.chance, agreement.exceeds_chance) == (
        0,
        pytest.approx(1 / 3),
        False,
    )
