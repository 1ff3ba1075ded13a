"""The page in a browser: search, profiles, the address, the map and downloads."""

import csv
import json
import subprocess

import numpy as np
import pytest
from playwright.sync_api import expect

import hedgerow as hr
from hedgerow.core.runtime.formatting import format_number
from hedgerow.report import dataset

SEARCH = "input[type=search]"
ZOE = "Zoë O'Neil-Østby"
PHONE_WIDTH = 360


class Controller:
    """Activates elements of a page by mouse, by keyboard, or by touch at phone width."""

    def __init__(self, page, method):
        self.page = page
        self.method = method
        self.session = page.context.new_cdp_session(page)
        self.session.send("Emulation.setTouchEmulationEnabled", {"enabled": method == "touch"})

    def send_touches(self, event_type, *points):
        touches = [{"x": x, "y": y, "id": index} for index, (x, y) in enumerate(points)]
        self.session.send("Input.dispatchTouchEvent", {"type": event_type, "touchPoints": touches})

    def activate(self, locator):
        if self.method == "keyboard":
            locator.press("Enter")
        elif self.method == "mouse":
            locator.click()
        else:
            locator.evaluate("element => element.scrollIntoView({block: 'center'})")
            box = locator.evaluate("element => element.getClientRects()[0].toJSON()")
            self.send_touches("touchStart", (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2))
            self.send_touches("touchEnd")

    def search(self, query):
        self.page.fill(SEARCH, query)
        self.activate(self.page.locator(SEARCH if self.method == "keyboard" else "#option-0"))


@pytest.fixture(params=["mouse", "keyboard", "touch"])
def controller(request, report, open_explorer):
    page = open_explorer(report.path, PHONE_WIDTH if request.param == "touch" else 1280)
    return Controller(page, request.param)


@pytest.fixture
def page(report, open_explorer):
    return open_explorer(report.path)


def get_heading(page):
    return page.locator("#profile h2")


def get_zoom(page):
    page.evaluate("new Promise(requestAnimationFrame)")
    return float(page.get_attribute(".surface", "data-zoom"))


def get_map_center(page):
    page.locator(".map").evaluate("element => element.scrollIntoView()")
    box = page.locator(".surface").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def get_label_positions(page):
    page.evaluate("new Promise(requestAnimationFrame)")
    return page.evaluate(
        "Object.fromEntries([...document.querySelectorAll('.labels a')].map(a => [a.text, parseFloat(a.style.top)]))"
    )


def read_table(page, name):
    """Expand a table of the profile, and return the text of its cells."""
    return page.evaluate(
        """name => {
            document.querySelector(`#profile .${name} button`)?.click();
            const rows = [...document.querySelectorAll(`#profile .${name} tbody tr`)];
            return rows.map(row => [...row.cells].map(cell => cell.textContent));
        }""",
        name,
    )


def open_address(page, kind, key):
    page.evaluate(
        "([kind, key]) => import('#address').then(m => m.navigateTo({kind, key}))", [kind, str(key)]
    )


def test_search_opens_profile_and_links_lead_on(controller, papers):
    page = controller.page
    controller.search("OSTBY, zoe oneil")
    expect(get_heading(page)).to_have_text(ZOE)
    expect(page.locator(".labels .selected")).to_have_text(ZOE)
    profile = hr.exploration.build_profile(papers, ZOE)
    controller.activate(page.locator("#profile .groups button"))
    expect(page.locator("#profile .groups tbody tr")).to_have_count(profile.edges.height)
    controller.activate(page.locator("#profile .groups a").first)
    expect(get_heading(page)).to_have_text(profile.edges["title"][0])
    page.go_back()
    controller.activate(page.locator("#profile .partners a").first)
    expect(get_heading(page)).to_have_text(profile.nodes["name"][0])
    controller.activate(page.locator("#profile a[href^='#community']"))
    expect(get_heading(page)).to_have_text(f"Community {profile.community}")
    controller.activate(page.locator("#profile .locate"))
    expect(page.locator(".surface")).to_be_in_viewport(ratio=0.9)
    controller.activate(page.get_by_role("link", name="Every community"))
    expect(page.locator("#profile .communities tbody tr")).to_have_count(3)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    controller.activate(page.locator("#profile .close"))
    expect(page.locator("#profile")).to_be_hidden()
    assert "#" not in page.url


@pytest.mark.parametrize("container", [".finding", ".chips", ".table", ".legend"])
def test_names_on_the_page_open_profiles(controller, container):
    link = controller.page.locator(f"main {container} a").first
    fragment = link.get_attribute("href")
    controller.activate(link)
    expect(controller.page.locator("#profile .lead")).to_be_visible()
    assert controller.page.url.endswith(fragment)


def test_zoom_buttons_and_download(controller, papers, report):
    page = controller.page
    controller.activate(page.get_by_role("button", name="Zoom in"))
    expect(page.locator(".surface")).to_have_attribute("data-zoom", "1.60")
    controller.activate(page.get_by_role("button", name="Reset"))
    expect(page.locator(".surface")).to_have_attribute("data-zoom", "1.00")
    with page.expect_download() as download:
        controller.activate(page.locator("button[data-file='communities.csv']"))
    with download.value.path().open(encoding="utf-8-sig") as file:
        names = [row["Author"] for row in csv.DictReader(file)]
    assert len(names) == papers.n_nodes
    assert {report.markup, "'=1+1", ZOE} <= set(names)


def test_every_link_has_a_profile(page):
    missing = page.evaluate(
        """async () => {
            const missing = [];
            for (const href of new Set([...document.querySelectorAll('main a')].map(a => a.href))) {
                history.replaceState(null, "", href);
                dispatchEvent(new HashChangeEvent("hashchange"));
                if (document.querySelector("#profile .kicker").textContent === "Not found") missing.push(href);
            }
            return missing;
        }"""
    )
    assert page.locator("main a").count() > 50
    assert missing == []


def test_arrow_keys_choose_an_option_and_escape_closes(page):
    page.keyboard.press("Tab")
    page.keyboard.type("person 1")
    assert page.inner_text("search output") == "11 found"
    second = page.inner_text("#option-1 bdi")
    for key in ("ArrowDown", "ArrowDown", "ArrowUp", "Escape"):
        page.keyboard.press(key)
    expect(page.locator("#options")).to_be_hidden()
    page.keyboard.press("Enter")
    expect(get_heading(page)).to_have_text(second)
    expect(get_heading(page)).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#profile")).to_be_hidden()
    expect(page.locator(SEARCH)).to_be_focused()
    page.fill(SEARCH, "nobody")
    assert page.inner_text("search output") == "No name matches."


@pytest.mark.parametrize(
    "query", ["ZOE", "neil o", "1", "2 topic", "PERSON-12", "ers", "=", "a b", "+b &", "<img"]
)
def test_search_ranks_as_python_does(page, papers, query):
    page.fill(SEARCH, query)
    names = [name for name in page.locator("#options bdi").all_text_contents() if "Community" not in name]
    assert names
    assert names == hr.exploration.search_names(papers, query, max_results=len(names))["name"].to_list()


def test_profiles_equal_those_of_python(page, papers):
    labels = hr.communities.BlockModel(random_state=0).fit(papers).labels_
    cases = [("node", "member", node) for node in papers.node_ids]
    cases += [("community", "community", 1), ("edge", "group", 0), ("edge", "group", 400)]
    for kind, address_kind, key in cases:
        profile = hr.exploration.build_profile(papers, key, kind=kind, labels=labels)
        open_address(page, address_kind, key)
        assert get_heading(page).text_content() == profile.name
        assert page.locator("#profile .traits li").all_text_contents() == profile.traits
        if kind == "node":
            rows = read_table(page, "partners")
            assert [(name, int(count)) for name, count, _ in rows] == profile.nodes["name", "count"].rows()
            assert [float(row[2][:-1]) for row in rows] == pytest.approx(profile.nodes["lift"], rel=0.006)
            assert f"Community {profile.community}" in page.inner_text("#profile")
        else:
            expected = [[name, format_number(degree)] for _, name, degree in profile.nodes.rows()]
            assert read_table(page, "members") == expected
        if kind != "edge":
            assert read_table(page, "groups") == [list(map(str, row[1:])) for row in profile.edges.rows()]
            titles = page.locator("#profile .spark i").evaluate_all("bars => bars.map(bar => bar.title)")
            assert [int(title.split()[1]) for title in titles] == profile.activity["edges"].to_list()


def test_address_restores_names_with_special_characters(page, report):
    for name in (report.markup, "=1+1", "a+b & c/d", ZOE):
        page.fill(SEARCH, name)
        page.keyboard.press("Enter")
        assert "<" not in page.url
        page.reload()
        expect(get_heading(page)).to_have_text(name)
        assert page.locator("img").count() == 0
    assert page.inner_text("h1") == report.markup
    page.goto(f"{report.path.as_uri()}#member=%E0%A4%A")
    expect(page.locator("#profile .kicker")).to_have_text("Not found")


def test_map_responds_to_mouse(page):
    x, y = get_map_center(page)
    label = page.locator(".labels a").first
    name = label.text_content()
    box = label.bounding_box()
    dot = box["x"] + box["width"] / 2, box["y"] + 17 + 12
    page.mouse.move(*dot)
    assert page.text_content(".tooltip").startswith(f"{name} · Community ")
    page.mouse.move(x, y)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -20)
    page.keyboard.up("Control")
    expect(page.locator(".surface")).not_to_have_attribute("data-zoom", "1.00")
    before = get_label_positions(page)
    page.mouse.down()
    page.mouse.move(x, y + 20, steps=2)
    page.mouse.up()
    after = get_label_positions(page)
    assert {round(after[key] - before[key]) for key in before.keys() & after.keys()} == {20}
    expect(page.locator("#profile")).to_be_hidden()
    page.locator(".surface").press("0")
    assert get_zoom(page) == 1
    page.mouse.click(*dot)
    expect(get_heading(page)).to_have_text(name)


def test_map_responds_to_keyboard(page):
    surface = page.locator(".surface")
    for key in "++-":
        surface.press(key)
    assert get_zoom(page) == 1.6
    before = get_label_positions(page)
    surface.press("ArrowUp")
    assert get_label_positions(page) != before
    surface.press("Enter")
    expect(page.locator("#profile .kicker")).to_have_text("author")
    expect(page.locator(".labels .selected")).to_have_text(get_heading(page).text_content())


def test_map_responds_to_pinch_and_tap(report, open_explorer):
    controller = Controller(open_explorer(report.path, PHONE_WIDTH), "touch")
    page = controller.page
    x, y = get_map_center(page)
    controller.send_touches("touchStart", (x - 30, y), (x + 30, y))
    for offset in (50, 70, 90):
        controller.send_touches("touchMove", (x - offset, y), (x + offset, y))
    controller.send_touches("touchEnd")
    assert get_zoom(page) == pytest.approx(3, rel=0.05)
    page.locator(".surface").press("0")
    get_zoom(page)
    label = page.locator(".labels a").first
    name = label.text_content()
    controller.activate(label)
    expect(get_heading(page)).to_have_text(name)


def test_search_covers_nodes_that_are_not_on_the_map(open_explorer, tmp_path, monkeypatch):
    monkeypatch.setattr("hedgerow.report.analysis.MAX_POINTS", 3)
    H = hr.Hypergraph.from_edges([["a", "b", "c"]] * 3 + [["a", "rare"]], nodes=["isolated"])
    hr.report.write_report(H, tmp_path / "r.html")
    page = open_explorer(tmp_path / "r.html")
    assert "the 3 best connected of the 5" in page.inner_text("main")
    for name, lead in (("rare", "In 1 group, with 1 partner."), ("isolated", "In 0 groups.")):
        Controller(page, "keyboard").search(name)
        expect(page.locator("#profile .lead")).to_have_text(lead)
    open_address(page, "member", "a")
    assert read_table(page, "groups") == [["a · b · c", "3"], ["a · rare", "1"]]


def test_page_says_what_was_cut(open_explorer, papers, tmp_path, monkeypatch):
    order = np.argsort(-papers.degrees, kind="stable")
    monkeypatch.setattr(dataset, "MAX_INCIDENCES", int(papers.degrees[order[:10]].sum()))
    hr.report.write_report(papers, tmp_path / "r.html")
    page = open_explorer(tmp_path / "r.html")
    assert "kept for only 10 members" in page.inner_text("footer")
    busiest = papers.node_ids[order[0]]
    open_address(page, "member", busiest)
    kept = set(papers.node_ids[order[:10]])
    neighbors = hr.exploration.build_profile(papers, busiest).nodes["name", "count"].rows()
    expected = [(name, count) for name, count in neighbors if name in kept]
    assert [(name, int(count)) for name, count, _ in read_table(page, "partners")] == expected
    open_address(page, "member", papers.node_ids[order[-1]])
    assert "This page leaves out these groups." in page.inner_text("#profile")


def find_serious_violations(page, axe_source):
    page.evaluate(axe_source)
    violations = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    return [
        (violation["id"], violation["nodes"][0]["html"], violation["nodes"][0]["failureSummary"])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", PHONE_WIDTH)])
def test_report_has_no_serious_accessibility_violation(report, open_explorer, axe_source, scheme, width):
    page = open_explorer(report.path, width)
    page.emulate_media(color_scheme=scheme)
    open_address(page, "member", ZOE)
    page.fill(SEARCH, "person")
    assert find_serious_violations(page, axe_source) == []


def write_other_page(kind, H, path):
    labels = hr.communities.BlockModel(random_state=0).fit(H).labels_
    if kind == "drawing":
        hr.report.draw(H, node=ZOE).save(path)
    elif kind == "mixing":
        hr.report.write_mixing(H, labels, path)
    elif kind == "map":
        hr.report.write_map(H, np.eye(3)[labels] + np.arange(H.n_nodes)[:, None] / 100, path)
    elif kind == "reconstruction":
        pairs = [(0, 1), (1, 2), (0, 2), (2, 3)]
        hr.report.write_reconstruction(hr.reconstruction.reconstruct(pairs, effort=0.01), path)
    elif kind == "topics":
        texts = ["red wine", "white wine", "red wine list", "own goal", "goal kick"] * 4
        hr.report.write_topics(texts, hr.text.TextClusterer(n_clusters=2, random_state=0).fit(texts), path)
    else:
        scores = hr.comparison.compare_all(H, [H, hr.generators.shuffle(H, random_state=0)], metrics="micro")
        hr.report.write_comparison(
            scores, ["a", "b"], path, assessments=hr.comparison.assess_scores(H, scores)
        )


@pytest.mark.parametrize("kind", ["drawing", "mixing", "map", "reconstruction", "topics", "comparison"])
def test_other_pages_fit_a_phone_and_are_accessible(papers, open_page, axe_source, tmp_path, kind):
    write_other_page(kind, papers, tmp_path / "page.html")
    page = open_page(tmp_path / "page.html", PHONE_WIDTH)
    if kind in ("map", "topics"):
        page.fill(SEARCH, "person 5" if kind == "map" else "kick")
        page.keyboard.press("Enter")
        expect(page.locator(".labels .selected")).to_be_attached()
    assert "width=device-width" in page.get_attribute("meta[name=viewport]", "content")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE_WIDTH
    assert find_serious_violations(page, axe_source) == []


def test_print_is_light_and_has_no_controls(page):
    page.emulate_media(color_scheme="dark")
    dark_ink = page.evaluate("getComputedStyle(document.body).color")
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(28, 38, 33)" != dark_ink
    assert page.locator("button:visible, input:visible, nav:visible").count() == 0


def test_search_opens_profile_in_firefox(report, papers, firefox_command):
    command = [*firefox_command, report.path.as_uri(), "zoe"]
    result = json.loads(subprocess.run(command, capture_output=True, check=True, timeout=120).stdout)
    profile = hr.exploration.build_profile(papers, ZOE)
    lead = f"In {profile.edges.height} papers, with {profile.nodes.height} partners."
    assert result == {"selected": ZOE, "lead": lead, "errors": []}
