"""Invented exports of bibliographic databases, alone and in parts."""

import pytest

import hedgerow as hr
from hedgerow.core.terms import get_terms

SCOPUS_HEADER = "Authors,Author(s) ID,Title,Year,DOI,Cited by,EID\n"
EXPORTS = {
    "Scopus": 'Authors,Title,Year,Cited by,Author Keywords,EID\n"Lee K., Fox B., Jr.",T,2020,7,a; b,e1\n',
    "Web of Science": "PT\tAU\tTI\tDE\tTC\tPY\tUT\nJ\tLee K.; Fox B., Jr.\tT\ta; b\t7\t2020\te1\n",
    "Dimensions": (
        '"About the data: Exported on Monday"\n'
        "Rank,Publication ID,Title,PubYear,MeSH terms,Authors,Times cited\n"
        '1,e1,T,2020,a; b,"Lee K.; Fox B., Jr.",7\n'
    ),
    "Lens": (
        "Lens ID,Title,Publication Year,Author/s,Keywords,Citing Works Count\n"
        'e1,T,2020,"Lee K.; Fox B., Jr.",a; b,7\n'
    ),
    "IEEE Xplore": (
        "Document Title,Authors,Publication Year,DOI,Author Keywords,Article Citation Count\n"
        'T,"Lee K.; Fox B., Jr.",2020,e1,a;b,7\n'
    ),
    "OpenAlex": (
        "id,display_name,publication_year,authorships.author.display_name,keywords.display_name,cited_by_count\n"
        'e1,T,2020,"Lee K.|Fox B., Jr.",a|b,7\n'
    ),
}


@pytest.mark.parametrize("producer", EXPORTS)
def test_export_gives_authors_year_title_citations_and_keywords(write_file, producer):
    path = write_file("export.csv", EXPORTS[producer])
    H = hr.read(path)
    terms = get_terms(H)
    assert (H.to_edges(), H.edge_ids.tolist(), H.times.tolist()) == (
        [["Lee K.", "Fox B., Jr."]],
        ["e1"],
        [2020],
    )
    assert (terms.producer, H.edge_attrs[terms.title][0], H.edge_attrs[terms.citations][0]) == (
        producer,
        "T",
        7,
    )
    assert hr.read(path, members="keywords").to_edges() == [["a", "b"]]


def test_pubmed_collective_author_is_one_node(write_file):
    text = (
        "PMID,Authors\n"
        '1,"Lee K, Fox BC Jr; Heart, Lung and Blood Group."\n'
        "2,Lee K.\n"
        '3,"Study Group; Lee K, Wu A, et al."\n'
    )
    assert list(map(set, hr.read(write_file("a.csv", text)).to_edges())) == [
        {"Lee K", "Fox BC Jr", "Heart, Lung and Blood Group"},
        {"Lee K"},
        {"Study Group", "Lee K", "Wu A"},
    ]


def test_author_ids_separate_namesakes_and_merge_spellings_across_parts(write_file):
    first = write_file("1.csv", SCOPUS_HEADER + "Li Y.; Fox B.,1; 2,A,2020,,0,e1\nFox B.,2,B,2020,,0,e2\n")
    second = write_file("2.csv", SCOPUS_HEADER + "Li Y.; Fox B.C.,3; 2,C,2021,,0,e3\nFox B.,2,B,2020,,0,e2\n")
    H = hr.read([first, second])
    assert H.to_edges() == [["Li Y. (1)", "Fox B."], ["Fox B."], ["Fox B.", "Li Y. (3)"]]
    assert H.node_attrs["author_id"].tolist() == ["1", "2", "3"]


def test_work_with_same_doi_in_two_databases_counts_once(write_file, tmp_path):
    write_file("1.csv", SCOPUS_HEADER + "Li Y.; Fox B.,1; 2,A,2020,10.1/ABC,0,e1\n")
    write_file(
        "2.csv",
        "PT\tAU\tDI\tPY\tUT\nJ\tLi, Y; Fox, B\thttps://doi.org/10.1/abc\t2020\tw1\nJ\tWu, A\t\t\tw2\n",
    )
    H = hr.read(tmp_path / "*.csv")
    assert (H.to_edges(), H.n_nodes) == ([["Li Y.", "Fox B."], ["Wu, A"]], 3)


def test_same_bibtex_key_for_different_works_keeps_both(write_file):
    paths = [
        write_file(f"{title}.bib", f"@book{{Lee2020, author = {{Lee and {title}}}, title = {{{title}}}}}")
        for title in ("Tea", "Jam")
    ]
    assert hr.read(paths).to_edges() == [["Lee", "Tea"], ["Lee", "Jam"]]


def test_parts_whose_ids_restart_keep_their_edges_apart(write_file):
    paths = [
        write_file(f"{month}.csv", f"order,item\n1,tea\n1,{month}\n2,{month}\n") for month in ("may", "june")
    ]
    assert hr.read(paths).to_edges() == [["tea", "may"], ["may"], ["tea", "june"], ["june"]]


def test_parts_without_ids_keep_equal_edges(write_file):
    assert hr.read([write_file("1.txt", "1 2\n"), write_file("2.txt", "1 2\n2 x\n")]).degrees.tolist() == [
        2,
        3,
        1,
    ]


def test_bibtex_expands_macros_and_raises_for_malformed_entry(write_file):
    text = '@string{a = "Lee, K"}\n@article(one, author = a # " and {Fox and Sons}", year = 2020)\n'
    assert hr.read(write_file("a.bib", text)).to_edges() == [["Lee, K", "Fox and Sons"]]
    with pytest.raises(hr.InputError, match=r"line 3: .*malformed"):
        hr.read(write_file("a.bib", text + "@book{two, author = {Wu\n@book{three, author = {Wu}}\n"))
