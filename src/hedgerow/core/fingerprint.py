"""Digests of Hedgerow's source, which tell compiled kernels and Dask workers of another version from ours."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
_EAGER_IMPORT = re.compile(r"^from (hedgerow[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def compute_package_digest() -> str:
    """Return a digest of every module of the package."""
    return _hash_files(_PACKAGE_DIRECTORY.rglob("*.py"))


@cache
def compute_module_digest(path: Path) -> str:
    """Return a digest of the module at `path` and of the Hedgerow modules that it imports, transitively.

    Only eager ``from hedgerow... import`` statements are followed: Numba cannot compile a lazy import, and the
    linter forbids relative imports.
    """
    visited = {path}
    pending = [path]
    while pending:
        imported = _find_imported_modules(pending.pop()) - visited
        visited |= imported
        pending += imported
    return _hash_files(visited)


@cache
def _find_imported_modules(path: Path) -> frozenset[Path]:
    candidates = []
    for module, names in _EAGER_IMPORT.findall(path.read_text(encoding="utf-8")):
        location = _PACKAGE_DIRECTORY.parent.joinpath(*module.split("."))
        if location.is_dir():
            candidates += [location / f"{name}.py" for name in ["__init__", *re.findall(r"\w+", names)]]
        else:
            candidates.append(location.with_suffix(".py"))
    return frozenset(filter(Path.is_file, candidates))


def _hash_files(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(paths, key=Path.as_posix):
        # Text mode, so that checkouts with different line endings agree.
        digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()
