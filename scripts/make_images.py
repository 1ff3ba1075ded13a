"""Redraw those pictures of the manual that show the bundled example. Needs Playwright and Chromium."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import hedgerow as hr

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SECTIONS = {
    "ranking": ("labeled", "Who matters"),
    "labels": ("labeled", "Labels"),
    "next-groups": ("labeled", "Next groups"),
    "twin": ("comparison", "Ranks"),
    "comparison": ("comparison", "Verdict"),
    "embedding": ("map", "Map"),
}
REPORT_OPTIONS = {
    "title": "Which Python modules are imported together?",
    "member_term": "module",
    "group_term": "file",
}


def write_pages(directory):
    H = hr.example()
    clusters = hr.communities.BlockModel(n_clusters=3, random_state=0).fit(H).labels_
    leaders = [H.node_ids[(H.degrees * (clusters == cluster)).argmax()] for cluster in range(3)]
    labels = {
        node: f"like {leaders[cluster]}" for node, cluster in zip(H.node_ids[::2], clusters[::2], strict=True)
    }
    hr.report.write_report(H, directory / "report.html", **REPORT_OPTIONS)
    hr.report.write_report(H, directory / "labeled.html", labels=labels, **REPORT_OPTIONS)
    hr.report.write_map(
        H, hr.embedding.FastEmbedding(random_state=0).fit_transform(H), directory / "map.html"
    )
    names = ["twin", "shuffle", "blockmodel"]
    scores = hr.comparison.compare_all(
        H, [hr.generators.METHODS[name](random_state=0).fit(H).sample() for name in names]
    )
    assessments = hr.comparison.assess_scores(H, scores)
    hr.report.write_comparison(scores, names, directory / "comparison.html", assessments=assessments)


def open_page(page, path):
    page.goto(path.as_uri())
    page.wait_for_selector("body[data-ready]")


def find_section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


def capture_report(page, path):
    open_page(page, path)
    page.screenshot(path=IMAGES / "report.png")
    page.fill("input[type=search]", "socket")
    page.keyboard.press("Enter")
    page.wait_for_selector(".labels .selected")
    find_section(page, "Map").evaluate("section => section.scrollIntoView()")
    page.screenshot(path=IMAGES / "report-map.png")


if __name__ == "__main__":
    small = hr.Hypergraph.from_edges([["ann", "bo", "cy"], ["bo", "di"], ["di", "bo"], ["eve"]])
    hr.report.draw(small).save(IMAGES / "small.svg")
    hr.report.draw(hr.example(), node="zipfile", style="upset").save(IMAGES / "upset.svg")
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        write_pages(Path(scratch))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        capture_report(
            browser.new_page(viewport={"width": 1280, "height": 880}), Path(scratch, "report.html")
        )
        page = browser.new_page(viewport={"width": 900, "height": 1400})
        for image, (name, title) in SECTIONS.items():
            open_page(page, Path(scratch, f"{name}.html"))
            find_section(page, title).screenshot(
                path=IMAGES / f"{image}.png", style="search { visibility: hidden }"
            )
