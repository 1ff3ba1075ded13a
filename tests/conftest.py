import copyreg
import importlib
import itertools
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from hedgerow.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The directory of benchmark data and reference values that lies beside the checkout."""
    directory = Path(__file__).parents[2] / "shared"
    if not (directory / "data").is_dir():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs the data in {directory}")
    return directory


def reduce_counter(counter):
    return itertools.count, (int(repr(counter).removeprefix("count(").removesuffix(")")),)


@pytest.fixture
def xgi(monkeypatch):
    """XGI, with a working ``copy()``: it copies an `itertools.count`, which Python 3.15 does not support."""
    monkeypatch.setitem(copyreg.dispatch_table, itertools.count, reduce_counter)
    return importlib.import_module("xgi")


@pytest.fixture(scope="session")
def torch_geometric():
    """PyTorch Geometric. On import it calls ``torch.jit.script``, which PyTorch 2.16 no longer has."""
    # An earlier import without the patch leaves half-initialized modules and their registrations behind.
    for name in [name for name in sys.modules if name.partition(".")[0] == "torch_geometric"]:
        del sys.modules[name]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("torch.jit.script", lambda function: function, raising=False)
        patch.setattr("torch.utils.data.IterDataPipe.functions", {})
        return importlib.import_module("torch_geometric")


@dataclass
class CommandResult:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd):
    """Run the command line in this process: cli("rank", path) gives the status and both streams."""

    def run_command(*arguments):
        with pytest.raises(SystemExit) as exit_info:
            main([str(word) for word in arguments])
        return CommandResult(exit_info.value.code or 0, *capfd.readouterr())

    return run_command


@pytest.fixture(scope="session")
def browser():
    """Debian's Chromium. Without it the test is skipped, unless REQUIRE_BROWSER is true."""
    if (executable := shutil.which("chromium")) is None:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") == "true" else pytest.skip)(
            "needs chromium on the PATH"
        )
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def open_page(browser):
    """Open a written page: open_page(path) gives it with its figures drawn. An error or a request fails the test."""
    context = browser.new_context(offline=True)
    errors = []

    def open_path(path, width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", errors.append)
        page.on("request", lambda r: r.url.startswith(("file:", "data:", "blob:")) or errors.append(r.url))
        page.goto(path.as_uri())
        return page

    yield open_path
    context.close()
    assert not errors
