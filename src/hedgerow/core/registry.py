"""The mapping from method name to implementation that each task keeps."""

from collections.abc import Iterator, Mapping
from typing import Any

from hedgerow.core.errors import check_choice, load_module

DEVICES = ("auto", "cpu", "cuda")
"""The values of ``device``. Defined here so that listing them does not import PyTorch."""


class MethodRegistry(Mapping[str, Any]):
    """A mapping from method name to class or function. Iterating imports nothing; the first name is the default.

    Parameters
    ----------
    package : str
        The task's package, such as ``"hedgerow.ranking"``.
    paths : mapping of str to str
        For each name, ``"module:attribute"`` within the package.
    """

    def __init__(self, package: str, paths: Mapping[str, str]) -> None:
        self._package = package
        self._paths = frozendict(paths)

    @property
    def default(self) -> str:
        """The name of the default method."""
        return next(iter(self._paths))

    def __getitem__(self, name: str) -> Any:
        check_choice("method", name, self._paths)
        module, attribute = self._paths[name].split(":")
        return getattr(load_module(f"{self._package}.{module}"), attribute)

    def __contains__(self, name: object) -> bool:
        return name in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def __repr__(self) -> str:
        return f"MethodRegistry({', '.join(self._paths)})"
