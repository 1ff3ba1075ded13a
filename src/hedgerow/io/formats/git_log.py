"""The output of ``git log --name-only``, ``--name-status`` or ``--numstat``: each commit is an edge of files."""

import codecs
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import polars as pl

from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.io.source import Source
from hedgerow.io.tabular.frames import convert_table
from hedgerow.io.tabular.options import ReadOptions
from hedgerow.io.tabular.table import Table

_COMMIT = re.compile(r"commit ([0-9a-f]{7,64})\b.*")
_ONELINE_COMMIT = re.compile(r"\[?([0-9a-f]{7,64})\]?(?:[ \t|,](.*))?")
_HEADER = re.compile(r"(Author|Date|AuthorDate|Merge|Commit|CommitDate|Notes): *(.*)")
_DEFAULT_DATE = re.compile(r"\w{3} (\w{3} +\d+) (\d\d:\d\d:\d\d) (\d{4})( [+-]\d{4})?")
_STATUS = re.compile(r"(?:[A-Z]\d*|[\d-]+\t[\d-]+)\t(?:[^\t]*\t)?")
_RENAME = re.compile(r"\{[^{}]* => ([^{}]*)\}|^[^{}]* => ")
_SCHEMA: frozendict[str, Any] = frozendict(
    commit=pl.String, author=pl.String, date=pl.String, title=pl.String, files=pl.List(pl.String)
)


def read_hypergraph(source: Source, options: ReadOptions) -> Hypergraph:
    """Read the commits that change files, with their authors, dates and subjects."""
    lines = source.read_lines()
    is_oneline = not _COMMIT.fullmatch(next(filter(str.strip, lines), "").strip())
    has_hashes = not is_oneline or any(map(_ONELINE_COMMIT.fullmatch, lines))
    commits: list[dict[str, Any]] = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        # With an empty format, only blank lines delimit the commits.
        if not has_hashes and (number == 1 or not lines[number - 2].strip()):
            commits.append({"commit": f"line {number}", "title": None, "files": [], "line": number})
        if match := (_ONELINE_COMMIT if is_oneline else _COMMIT).fullmatch(line):
            commits.append(
                {"commit": match[1], "title": match[2] if is_oneline else None, "files": [], "line": number}
            )
        elif not commits or re.match(r"diff -+git ", line):
            raise InputError(
                "Expected commits and their files. Run 'git log' with its option name-only.", line=number
            )
        elif line.startswith(" "):
            commits[-1]["title"] = commits[-1]["title"] or line.strip()
        elif not is_oneline and (header := _HEADER.fullmatch(line)):
            commits[-1][header[1].removeprefix("Author").lower() or "author"] = header[2]
        else:
            commits[-1]["files"] += filter(None, [_parse_path(line.rstrip())])
    if not any(commit["files"] for commit in commits):
        raise InputError("No commit lists any files. Run 'git log' with its option name-only.")
    for commit in commits:
        commit["author"] = commit.get("author", "").partition(" <")[0] or None
        commit["date"] = _DEFAULT_DATE.sub(r"\1 \3 \2\4", commit.get("date", "")) or None
    frame = pl.DataFrame({name: [commit[name] for commit in commits] for name in _SCHEMA}, dict(_SCHEMA))
    frame = frame[[column.name for column in frame if column.count()]]
    table = Table(frame, record_unit="line", get_record_number=lambda index: commits[index]["line"])
    table = table.drop_rows(frame["files"].list.len() == 0, "Commits skipped for changing no file")
    table = table.drop_rows(~table.frame["commit"].is_first_distinct(), "Repeats of a commit skipped")
    table = table.add_notes("Read a Git log: each commit is a group of files.")
    return convert_table(table, replace(options, group="commit", members="files"))


def _parse_path(line: str) -> str:
    r"""Return the path on a line, without its status or counts. A renamed file has its new path.

    Examples
    --------
    >>> _parse_path("R100\told.py\tnew.py"), _parse_path('"caf\\303\\251.md"'), _parse_path("1\t0\ta/{b => c}/d")
    ('new.py', 'café.md', 'a/c/d')
    """
    path = line[status.end() :] if (status := _STATUS.match(line)) else line
    if status and " => " in path:
        path = _RENAME.sub(r"\1", path).replace("//", "/")
    if re.fullmatch(r'"(?:[^"\\]|\\[0-3][0-7]{2}|\\["\\tn])+"', path):
        with suppress(UnicodeError):
            return codecs.decode(path[1:-1].encode(), "unicode_escape").encode("latin-1").decode()
    return path
