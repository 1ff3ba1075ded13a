"""Run benchmarks, and rewrite their tables under docs/performance/.

Each module here with a list ``TABLES`` is one page, titled by its docstring. Each function in the list
returns the rows of one table, as dicts; its docstring is the table's heading and method.
"""

import argparse
import importlib
import inspect
import pkgutil
import re

import benchmarks
from benchmarks.harness import ROOT

_COST_COLUMN = re.compile(r"second|\bs\b|\bms\b|MB|times|faster|Hedgerow|XGI|HyperNetX")
"""Headings of timings and memory, which vary between runs and are shown with two significant digits."""


def format_cell(value, *, is_cost):
    if isinstance(value, float):
        if is_cost:
            value = float(f"{value:.2g}")
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return "" if value is None else str(value).replace("|", "\\|")


def split_docstring(documented):
    heading, _, text = inspect.getdoc(documented).partition("\n")
    return heading.rstrip("."), text.strip()


def render_section(name, table):
    rows = list(table())
    header = list(dict.fromkeys(key for row in rows for key in row))
    lines = [
        header,
        ["---"] * len(header),
        *(
            [format_cell(row.get(key), is_cost=bool(_COST_COLUMN.search(key))) for key in header]
            for row in rows
        ),
    ]
    heading, method = split_docstring(table)
    body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return (
        f"## {heading}\n\n{method}\n\n{body}\n\nMeasured by `python -m benchmarks {name}.{table.__name__}`.\n"
    )


def run_target(target):
    name, _, table_name = target.partition(".")
    module = importlib.import_module(f"benchmarks.{name}")
    tables = [getattr(module, table_name)] if table_name else getattr(module, "TABLES", [])
    page = ROOT / "docs" / ("performance.md" if name == "wide" else f"performance/{name}.md")
    for table in tables:
        text = render_section(name, table)
        print(text, flush=True)
        existing_sections = re.split(r"(?m)^(?=## )", page.read_text())[1:] if page.exists() else []
        sections = {section.partition("\n")[0][3:]: section.strip() for section in [*existing_sections, text]}
        title, introduction = split_docstring(module)
        blocks = [f"# {title}", introduction, *(sections.get(split_docstring(t)[0]) for t in module.TABLES)]
        page.parent.mkdir(exist_ok=True)
        page.write_text("\n\n".join(filter(None, blocks)) + "\n")


if __name__ == "__main__":
    names = [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if not m.name.startswith("_")]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="PAGE[.TABLE]", help="default: all, which takes hours")
    for target in parser.parse_args().targets or names:
        run_target(target)
