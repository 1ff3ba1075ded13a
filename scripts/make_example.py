"""Make the bundled example: which modules of Python's standard library are imported together.

Each source file of the running Python's library is one group, of the public top-level modules that it imports,
its own package aside. Tests, demos and files with fewer than two such imports are left out.
The bundled file was made with CPython 3.11.7.
"""

import ast
import sys
import sysconfig
from pathlib import Path

LIBRARY = Path(sysconfig.get_path("stdlib"))
TARGET = Path(__file__).parents[1] / "src" / "hedgerow" / "io" / "imports.gmt"
SKIPPED = {"test", "tests", "idle_test", "turtledemo"}


def iter_imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield node.module.partition(".")[0]


def iter_rows():
    public = {name for name in sys.stdlib_module_names if not name.startswith("_")}
    for path in sorted(LIBRARY.rglob("*.py")):
        file = path.relative_to(LIBRARY)
        package = file.parts[0].removesuffix(".py")
        if package in public and not SKIPPED & set(file.parts):
            modules = sorted(set(iter_imports(path)) & public - {package})
            if len(modules) >= 2:
                yield "\t".join([file.as_posix(), package, *modules]) + "\n"


if __name__ == "__main__":
    TARGET.write_text("".join(iter_rows()))
