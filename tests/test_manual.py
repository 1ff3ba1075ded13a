"""Every Python block and every ``$ hedgerow`` line of the manual runs, in a directory that holds only groups.txt."""

import operator
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hedgerow as hr

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    if BLOCK.search(page.read_text())
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_snippets_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hr.write(hr.example(), "groups.txt")
    names = {"__name__": "__main__"}
    for language, text in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(compile(text, str(page), "exec"), names)
        for line in re.findall(r"^\$ (.*)", text.replace("\\\n", ""), re.MULTILINE):
            program, *words = shlex.split(line, comments=True)
            result = cli(*words)
            assert (program, result.status) == ("hedgerow", 0), f"{line}\n{result.err}"


@pytest.mark.parametrize("path", sorted(ROOT.glob("docs/notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_notebook_runs_and_saves_its_figure(path, tmp_path):
    command = [sys.executable, "-m", "jupyter", "execute", shutil.copy(path, tmp_path)]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert process.returncode == 0, process.stderr
    assert (tmp_path / f"{path.stem}.pdf").read_bytes().startswith(b"%PDF")


def test_migration_table_names_existing_functions():
    names = re.findall(
        r"`(?:hr\.)?((?:measures|transforms|ranking|generators|dynamics|communities|plotting|io)\.\w+)`",
        (ROOT / "docs/migrating.md").read_text(),
    )
    assert names
    assert all(callable(operator.attrgetter(name)(hr)) for name in names)
