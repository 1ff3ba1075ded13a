"""The report's sentences against direct counts, and what its page discloses."""

import json
import re
import subprocess
import sys
from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest
from pages import read_page_contents

import hedgerow as hr
from hedgerow.core.runtime.formatting import format_number, format_percent
from hedgerow.report import charts, page
from hedgerow.report.analysis import Analysis
from hedgerow.report.blocks import Card, Chart, Download, Row, Section, Table, Tiles
from hedgerow.report.sections import SECTIONS


def find_blocks(blocks, block_type):
    flat = [inner for block in blocks for inner in (block.blocks if isinstance(block, Row) else [block])]
    return [block for block in flat if isinstance(block, block_type)]


def build_section(title, H, **options):
    return SECTIONS[title](Analysis(H, random_state=0, **options))


def generate_noise(n_nodes=60, n_edges=600):
    rng = np.random.default_rng(0)
    edges = [rng.choice(n_nodes, 3, replace=False).tolist() for _ in range(n_edges)]
    return hr.Hypergraph.from_edges(edges, times=rng.integers(2000, 2020, n_edges))


def test_findings_match_planted_structure(report):
    findings = report.findings
    assert findings["At a glance"].startswith("The data holds 408 papers, made from 31 authors, all linked")
    assert "pairs meet again more" in findings["Compared with chance"]
    assert findings["Who matters"].startswith("Newcomer")
    assert report.path.stat().st_size < 1_000_000


def test_community_finding_matches_direct_count(report, papers):
    model = hr.communities.BlockModel(random_state=0).fit(papers)
    labels = dict(zip(papers.node_ids, model.labels_, strict=True))
    fraction = np.mean(
        [labels[a] == labels[b] for edge in papers.to_edges() for a, b in combinations(edge, 2)]
    )
    assert report.findings["Communities"].startswith(
        f"The authors fall into 3 communities, and {format_percent(fraction)} of the pairs in papers"
    )
    counts = Counter(frozenset(edge) for edge in papers.to_edges())
    cards = find_blocks(report.sections["Communities"].blocks, Card)
    assert {card.lists[0].items[0].split()[0] for card in cards} == {"graphs", "proteins", "compilers"}
    lines = [line for card in cards for line in card.lists[-1].items]
    assert lines
    for line in lines:
        members = frozenset(line[start:stop] for start, stop, _ in line.spans)
        assert line.endswith(f"({counts[members]} times)")
        assert counts[members] >= 3


def test_community_count_includes_singletons_as_cluster_does(papers):
    H = hr.transforms.add_nodes(papers, ["alone", "apart"])
    assert hr.communities.BlockModel(random_state=0).fit(H).n_clusters_ == 5
    assert "fall into 5 communities" in build_section("Communities", H)[0]


def test_small_excess_over_chance_is_called_faint():
    rng = np.random.default_rng(0)
    pairs = rng.integers(40, size=(30_000, 2))
    is_kept = (pairs[:, 0] != pairs[:, 1]) & ((pairs.sum(axis=1) % 2 == 0) | (rng.random(len(pairs)) < 0.75))
    finding, _ = build_section("Communities", hr.Hypergraph.from_edges(pairs[is_kept].tolist()))
    assert "2 communities, but only faintly" in finding


def test_repeats_are_the_same_everywhere(report, papers):
    edges = [frozenset(edge) for edge in papers.to_edges()]
    percent = format_percent(1 - len(set(edges)) / len(edges))
    assert find_blocks(report.sections["Over time"].blocks, Tiles)[0].items[0][0] == percent
    rows = find_blocks(report.sections["Compared with chance"].blocks, Table)[0].rows
    assert next(row[1].text for row in rows if row[0].text == "Whole papers repeat") == percent
    assert f"exactly: {percent} of all" in report.path.read_text()


def test_time_findings_match_direct_count(report, papers):
    assert report.findings["Over time"] == (
        "Papers per year rose from 9 in the first third of the time to 42 in the last, from 2016. "
        "The busiest year was 2020, with 48 papers."
    )
    later = [edge for edge, year in zip(papers.to_edges(), papers.times, strict=True) if year >= 2016]
    percent = format_percent(np.mean(["Newcomer" in edge for edge in later]))
    assert report.findings["Trends"] == f"Since 2016, Newcomer rose from 0% of the papers to {percent}."


def test_last_period_of_one_edge_gives_no_trend():
    H = generate_noise()
    H = H.replace(times=np.append(H.times[:-1], 2020))
    finding, blocks = build_section("Over time", H)
    counts, fractions = find_blocks(blocks, Chart)[:2]
    assert "no clear rise or fall" in finding
    assert (counts.marks[-1].title, counts.marks[-1].kind) == ("2020: 1", "partial")
    assert fractions.marks[-1].title.startswith("2019")


def test_size_finding_matches_direct_count(report, papers):
    sizes = sorted(map(len, papers.to_edges()))
    degrees = sorted(Counter(node for edge in papers.to_edges() for node in edge).values())
    size, degree = (values[(len(values) - 1) // 2] for values in (sizes, degrees))
    expected = f"A typical paper has {size} authors, and a typical author is in {degree} papers."
    assert report.findings["Sizes and activity"] == expected


def test_ranking_finding_matches_pagerank(report, papers):
    influence = format_number(hr.ranking.pagerank(papers).max() * papers.n_nodes)
    assert report.findings["Who matters"].endswith(f"{influence} times the average influence.")


def test_overlap_finding_matches_direct_count():
    H = hr.Hypergraph.from_edges({"x": range(10), "y": range(4, 14), "z": range(12, 50)})
    assert (
        build_section("Overlaps", H)[0]
        == "x and y share 6 members, where random groups of their sizes would share 2."
    )


def test_noise_has_no_core_and_no_trend():
    H = generate_noise()
    assert build_section("Core and periphery", H)[0].startswith("No core stands out")
    assert build_section("Trends", H)[0].startswith("No member or pattern is clearly")


def test_planted_core_is_announced():
    rng = np.random.default_rng(0)
    periphery = [(10 + rng.choice(200, 2, replace=False)).tolist() for _ in range(500)]
    finding, _ = build_section(
        "Core and periphery", hr.Hypergraph.from_edges([*combinations(range(10), 2), *periphery])
    )
    assert re.match(r"At the centre is a core of 10 members \(.*\), each in at least 9 different", finding)


def test_map_claims_nothing_for_unrelated_labels(papers):
    labels = np.random.default_rng(0).permutation(papers.n_nodes) % 3
    assert build_section("Map", papers, labels=labels)[0].startswith(
        "The map does not clearly sort the members by label"
    )


def test_downloads_have_the_columns_and_names_of_their_tables(papers, tmp_path):
    names = np.array([f"name {node}" for node in range(papers.n_nodes)], dtype=object)
    H = papers.replace(node_ids=np.arange(papers.n_nodes), node_attrs={"name": names})
    n_tables = 0
    for section in hr.report.write_report(H, tmp_path / "r.html", labels=np.arange(H.n_nodes) % 2):
        for table, download in pairwise(find_blocks(section.blocks, Table | Download)):
            if isinstance(table, Table) and isinstance(download, Download):
                n_tables += 1
                assert download.frame.columns == list(table.header), section.title
                shown = getattr(table.rows[0][0], "text", table.rows[0][0])
                assert set(re.findall(r"name \d+", shown)) == set(
                    re.findall(r"name \d+", download.frame[0, 0])
                )
    assert n_tables >= 4


def test_page_holds_other_columns_only_on_request(report, papers, tmp_path):
    contents = read_page_contents(report.path)
    assert ("On topic 77" in contents, "secret-funder" in contents) == (True, False)
    assert "the authors, title and period of each paper" in contents
    hr.report.write_report(papers, tmp_path / "r.html", describe_by="funder")
    contents = read_page_contents(tmp_path / "r.html")
    assert ("secret-funder-1" in contents, "proteins" in contents) == (True, False)
    assert "what sets communities apart in “funder”" in contents


def test_summary_only_holds_no_edge(cli, papers, tmp_path):
    hr.write(papers, tmp_path / "papers.hif.json")
    assert (
        cli("report", tmp_path / "papers.hif.json", "--summary-only", "-o", tmp_path / "r.html").status == 0
    )
    contents = read_page_contents(tmp_path / "r.html")
    assert '"edges":null' in contents
    assert "no single group" in contents
    assert not re.search("On topic|#group=|Most repeated", contents)


def test_terms_come_from_columns_or_options(cli, tmp_path):
    (tmp_path / "a.csv").write_text("order_id,product\n1,tea\n1,jam\n2,tea\n2,egg\n")
    arguments = (
        "report",
        tmp_path / "a.csv",
        "--group",
        "order_id",
        "--member",
        "product",
        "-o",
        tmp_path / "r.html",
    )
    assert cli(*arguments).out.startswith("The data holds 2 orders, made from 3 products")
    output = cli(*arguments, "--member-term", "goose/geese", "--group-term", "flocks").out
    assert output.startswith("The data holds 2 flocks, made from 3 geese")
    assert "for --describe-by" in cli(*arguments, "--describe-by", "price").err


def test_report_does_not_import_scikit_learn(papers, tmp_path):
    hr.write(papers, tmp_path / "a.json")
    code = "import sys, hedgerow as hr; hr.report.write_report(hr.read('a.json')); print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "False\n"


def test_failed_section_shows_error_message(tmp_path):
    sections = hr.report.write_report(hr.Hypergraph.from_edges([["a"], ["b"]]), tmp_path / "r.html")
    chance = next(section for section in sections if section.title == "Compared with chance")
    assert "needs a group of at least 2 members" in chance.blocks[0].text


def test_large_download_is_truncated_with_notice(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "MAX_DOWNLOAD_BYTES", 1000)
    H = hr.Hypergraph.from_edges([range(5000)])
    page.write_page(
        tmp_path / "p.html", "", [Section("", "", [Download("d.csv", H.node_frame(d=H.degrees))])]
    )
    assert "the first 100 of 5,000 rows" in (tmp_path / "p.html").read_text()


def test_histogram_uses_doubling_bins_for_long_tail():
    chart = charts.build_histogram([1, 1, 2, 3, 4, 5, 40], "", "", "")
    titles = ["1: 2", "2: 1", "3–4: 2", "5–8: 1", "9–16: 0", "17–32: 0", "33–40: 1"]
    assert [mark.title for mark in chart.marks] == titles
    assert chart.y_axis.ticks == [(0, "0"), (50, "1"), (100, "2")]
    assert [mark.path.split("v-")[1].split("h")[0] for mark in chart.marks[:2]] == ["100.0", "50.0"]


def test_report_is_independent_of_jobs(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "At a glance" in json.loads(cli("report", "--json", "--jobs", 1).out)["findings"]
    assert cli("report", "-o", "two.html", "--jobs", 2).status == 0
    assert (tmp_path / "report.html").read_bytes() == (tmp_path / "two.html").read_bytes()


@pytest.mark.parametrize("content", [None, b"", b"\x00\x01\xff\xfe" * 9])
def test_invalid_input_writes_no_page(cli, tmp_path, content):
    if content is not None:
        (tmp_path / "bad.txt").write_bytes(content)
    result = cli("report", tmp_path / "bad.txt", "-o", tmp_path / "r.html")
    assert (result.status, "bad.txt" in result.err, (tmp_path / "r.html").exists()) == (2, True, False)


@pytest.mark.parametrize("term", ["label", "community", "species"])
def test_term_that_equals_a_heading_keeps_every_column(papers, tmp_path, term):
    labels = np.arange(papers.n_nodes) % 2
    sections = hr.report.write_report(
        papers, tmp_path / "r.html", labels=labels, member_term=term, group_term=term
    )
    ranking = next(section for section in sections if section.title == "Who matters")
    assert find_blocks(ranking.blocks, Download)[0].frame.width == 5


@pytest.mark.parametrize("edges", [[], [[]], [["a"]], [[2, "2"], [3]], [["a", "b"]] * 30, [[]] * 30])
def test_degenerate_timed_input_gives_a_working_page(open_explorer, tmp_path, edges):
    H = hr.Hypergraph.from_edges(edges, times=np.arange(len(edges), dtype=float))
    hr.report.write_report(H, tmp_path / "r.html")
    assert (
        open_explorer(tmp_path / "r.html")
        .inner_text(".finding")
        .startswith(f"The data holds {len(edges)} group")
    )
