"""Invented files, laid out as bibliographic databases, tills and gene-set libraries export them."""

import pytest

import hedgerow as hr

BIBLIOGRAPHIES = {
    "pubmed.csv": (
        "\ufeffPMID,Title,Authors,Citation,First Author,Journal/Book,Publication Year,Create Date,DOI\n"
        '11,On tea,"Müller A, Lee K, et al.",Brew. 2021;3:1,Müller A,Brew,2021,2021/03/04,10.1/a\n'
        "12,On milk,Lee K.,Brew. 2022;4:1,Lee K,Brew,2022,2022/01/02,\n"
    ),
    "savedrecs.txt": (
        "\ufeffPT\tAU\tBA\tAF\tTI\tSO\tDE\tPY\tUT\r\n"
        'J\tMüller A; Lee K\t\tMüller, Ann; Lee, Kim\t"Tea" revisited\tBREW\ttea; milk\t2021\tWOS:1\t\r\n'
        "J\tLee K\t\tLee, Kim\tOn milk\tBREW\t\t2022\tWOS:2\t\r\n"
    ),
    "zotero.csv": (
        '"Key","Item Type","Publication Year","Author","Title","Publication Title","Date","Manual Tags"\n'
        '"A1","journalArticle","2021","Müller A; Lee K","On tea","Brew","","tea; milk"\n'
        '"B2","book","2022","Lee K","On milk","","2022-01",""\n'
    ),
    "library.bib": (
        '% Mine\n@string{b = "Brew"}\n@Article{m21,\n author = {M{\\"u}ller A and\n   Lee K and others},\n'
        ' title = {On {T}ea, again}, journal = b, year = 2021\n}\n@book{l22, author = "Lee K", year = {2022},}\n'
    ),
    "export.ris": (
        "TY  - JOUR\r\nAU  - Müller A\r\nAU  - Lee K\r\nTI  - On tea\r\nPY  - 2021///\r\nER  - \r\n\r\n"
        "TY  - BOOK\r\nA1  - Lee K\r\nY1  - 2022\r\nER  -\r\n"
    ),
    "medline.txt": "PMID- 11\nDP  - 2021 Mar\nTI  - On\n      tea\nAU  - Müller A\nAU  - Lee K\n\n"
    "PMID- 12\nDP  - 2022\nAU  - Lee K\n",
}


@pytest.mark.parametrize("name", BIBLIOGRAPHIES)
def test_read_extracts_authors_and_years_from_bibliographies(write_file, name):
    H = hr.read(write_file(name, BIBLIOGRAPHIES[name]))
    assert (H.to_edges(), H.times.tolist()) == ([["Müller A", "Lee K"], ["Lee K"]], [2021, 2022])


def test_an_empty_description_falls_back_on_the_stock_code(write_file):
    text = "InvoiceNo,StockCode,Description,InvoiceDate\n"
    text += "1,8A,MUG,12/1/2010 8:26\n1,7,,12/1/2010 8:26\nC2,7,JAR,12/13/2010 9:00\n"
    H = hr.read(write_file("retail.csv", text))
    assert (H.to_edges(), str(H.times[0])[:16]) == ([["8A", "7"], ["7"]], "2010-12-01T08:26")


def test_read_forward_fills_edge_ids_and_skips_subtotals(write_file):
    receipts = "".join(f"{n};45365;Kim;Tea;1,50\n;;;Milk;0,90\n;;;Subtotal;2,40\n" for n in range(5))
    H = hr.read(write_file("till.csv", f"Receipt #;Date;Employee;Item;Price\n{receipts}Total;;;;12,00\n"))
    assert (H.to_edges(), str(H.times[4])[:10]) == ([["Tea", "Milk"]] * 5, "2024-03-14")


def test_read_raises_for_two_node_columns(write_file):
    with pytest.raises(hr.InputError, match="group="):
        hr.read(write_file("a.csv", "Member_number,Date,itemDescription\n1808,21-07-2015,tea\n"))


def test_read_detects_gmt_with_txt_suffix(write_file):
    H = hr.read(
        write_file("KEGG.txt", "Cell cycle\t\tTP53\tMYC\t\nApoptosis\t\tTP53\t\nRas\t\tKRAS\tMYC\t\n")
    )
    assert (H.edge_ids[0], H.node_ids.tolist()) == ("Cell cycle", ["TP53", "MYC", "KRAS"])


def test_no_header_names_columns_by_number(write_file):
    H = hr.read(write_file("a.tsv", "50\t1 2\n70\t2 3 4\n"), no_header=True, time=1, members=2)
    assert (H.to_edges(), H.times.tolist()) == ([[1, 2], [2, 3, 4]], [50, 70])


def test_near_duplicate_ids_remain_distinct_with_note(write_file):
    H = hr.read(write_file("a.csv", "order,item\n1,Rye bread\n2,rye\xa0bread\n"))
    assert (H.n_nodes, "nearly like another" in H.notes[-1]) == (2, True)
