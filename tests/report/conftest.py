import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import hedgerow as hr

ROOT = Path(__file__).parents[2]
MARKUP = '</script><img src=x onerror="document.title=1"><b>&amp;#%'
TOPICS = ("graphs", "proteins", "compilers")


def require_tool(path, name):
    """Return `path`. If it is None or missing, skip the test or, if REQUIRE_BROWSER is true, fail it."""
    if path is None or not Path(path).exists():
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") == "true" else pytest.skip)(f"needs {name}")
    return path


@pytest.fixture(scope="session")
def axe_source():
    return require_tool(ROOT / "node_modules/axe-core/axe.min.js", "axe-core, from 'npm ci'").read_text()


@pytest.fixture(scope="session")
def firefox_command():
    """The command that runs the smoke test. Playwright cannot drive Debian's Firefox, so Puppeteer does."""
    require_tool(ROOT / "node_modules/puppeteer-core", "puppeteer-core, from 'npm ci'")
    node = require_tool(shutil.which("node"), "node on the PATH")
    firefox = require_tool(shutil.which("firefox-esr"), "firefox-esr on the PATH")
    return [node, Path(__file__).with_name("firefox-smoke.js"), firefox]


@pytest.fixture(scope="session")
def papers():
    """Three teams of ten, each with a keyword. Output grows over 2005 to 2020, and "Newcomer" arrives in 2017."""
    rng = np.random.default_rng(0)
    special = [MARKUP, "=1+1", "Zoë O'Neil-Østby", "a+b & c/d"]
    names = np.array([*special, *(f"person {index}" for index in range(4, 30))], dtype=object)
    years = np.repeat(np.arange(2005, 2021), 3 * np.arange(1, 17))
    teams = np.arange(len(years)) % 3
    edges = [names[10 * team + rng.choice(10, rng.integers(1, 5), replace=False)].tolist() for team in teams]
    for edge in np.flatnonzero((years >= 2017) & (teams == 1)):
        edges[edge].append("Newcomer")
    for edge, name in zip(range(0, len(edges), 21), names[10:], strict=False):
        edges[edge] = [MARKUP, name]
    attributes = {
        "title": [f"On topic {index}" if index else f"{MARKUP} title" for index in range(len(edges))],
        "keywords": [f"{TOPICS[team]}; common" for team in teams],
        "funder": [f"secret-funder-{team}" for team in teams],
    }
    return hr.Hypergraph.from_edges(edges, times=years, edge_attrs=attributes)


@pytest.fixture(scope="session")
def report(papers, tmp_path_factory):
    """The report on `papers`: its path, its sections and their findings by title, and the markup that it holds."""
    path = tmp_path_factory.mktemp("report") / "report.html"
    sections = hr.report.write_report(papers, path, title=MARKUP, member_term="author", group_term="paper")
    return SimpleNamespace(
        path=path,
        sections={section.title: section for section in sections},
        findings={section.title: section.finding for section in sections},
        markup=MARKUP,
    )


@pytest.fixture
def open_explorer(open_page):
    """Like ``open_page``, but wait until the script has started."""

    def open_path(path, width=1280):
        page = open_page(path, width)
        page.wait_for_selector("body[data-ready]")
        return page

    return open_path
