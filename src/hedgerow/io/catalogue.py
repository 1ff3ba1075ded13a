"""Public data sets by name, from the catalogue of the XGI project. Downloads are validated, then cached."""

import hashlib
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urljoin

from msgspec import Struct
from platformdirs import user_cache_path
lazy import polars as pl
lazy import requests

from hedgerow.core import limits
from hedgerow.core.errors import HedgerowError, InputError, listing
from hedgerow.core.messages import Argument
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.io import json_codec
from hedgerow.io.api import read
from hedgerow.io.atomic_write import atomic
from hedgerow.io.source import Source
lazy from hedgerow.core.hypergraph import Hypergraph

DEFAULT_INDEX_URL = "https://raw.githubusercontent.com/xgi-org/xgi-data/main/index.json"

_INDEX_MAX_AGE_SECONDS = 24 * 60 * 60
_CHUNK_BYTES = 2**16


class _Entry(Struct, rename="kebab"):
    url: str
    num_nodes: int | None = None
    num_edges: int | None = None
    max_edge_size: int | None = None
    datasets: dict[str, _Entry] = {}


@dataclass(frozen=True, kw_only=True)
class Catalogue:
    """An index of data sets on a server, with a local cache.

    Parameters
    ----------
    index : str, optional
        The URL of the index, whose cached copy expires after a day. Default: ``$HEDGEROW_DATA_INDEX``, or else
        the index of the XGI project.
    cache : str or os.PathLike, optional
        The cache directory. Default: ``$HEDGEROW_CACHE``, or else the user's cache directory.
    refresh : bool, default=False
        Whether to download cached files again.
    timeout : float, default=30
        The connect and read timeout, in seconds.
    """

    index: str | None = None
    cache: str | os.PathLike[str] | None = None
    refresh: bool = False
    timeout: float = 30

    def to_frame(self) -> pl.DataFrame:
        """List the data sets. One in a collection is named ``collection/name``.

        Returns
        -------
        polars.DataFrame
            The columns ``name``, ``nodes``, ``hyperedges``, ``largest`` (edge size) and ``cached``.

        Raises
        ------
        InputError
            If the index cannot be downloaded or parsed.
        """
        rows = [
            (
                name,
                entry.num_nodes,
                entry.num_edges,
                entry.max_edge_size,
                self._get_cache_path(entry.url).is_file(),
            )
            for name, entry in self._load_entries().items()
        ]
        count_columns = dict.fromkeys(["nodes", "hyperedges", "largest"], pl.Int64)
        return pl.DataFrame(rows, {"name": pl.String, **count_columns, "cached": pl.Boolean}, orient="row")

    def get(self, name: str) -> Hypergraph:
        """Load a data set, downloading it unless it is cached.

        Parameters
        ----------
        name : str
            A name from `to_frame`, in any case.

        Returns
        -------
        Hypergraph

        Raises
        ------
        InputError
            If `name` is unknown, the download fails, or its node or edge count differs from that in the index.
        """
        return self.fetch(name)[1]

    def fetch(self, name: str) -> tuple[Path, Hypergraph]:
        """Load a data set as `get` does, and also return the path of the cached file.

        Parameters
        ----------
        name : str
            A name from `to_frame`, in any case.

        Returns
        -------
        path : pathlib.Path
        H : Hypergraph

        Raises
        ------
        InputError
            As for `get`.
        """
        entries = self._load_entries()
        key = name.lower()
        if key not in entries:
            suggestions = [other for other in entries if other.startswith(f"{key}/")] or get_close_matches(
                key, entries
            )
            hint = (
                f"Did you mean {listing(suggestions)}?"
                if suggestions
                else "'hedgerow data list' shows them all."
            )
            raise InputError(f"The catalogue has no single data set {name!r}. {hint}")
        entry = entries[key]
        H = self._load_cached(entry.url, lambda path: _read_dataset(path, entry), refresh=self.refresh)
        return self._get_cache_path(entry.url), H

    def _load_entries(self) -> dict[str, _Entry]:
        index_url = self.index or os.environ.get("HEDGEROW_DATA_INDEX") or DEFAULT_INDEX_URL
        entries = {}
        for name, entry in self._load_index(index_url).items():
            collection = {f"{name}/{key}": dataset for key, dataset in entry.datasets.items()}
            for key, dataset in (collection or {name: entry}).items():
                dataset.url = urljoin(index_url, dataset.url)
                entries[key.lower()] = dataset
        return entries

    def _load_index(self, url: str) -> dict[str, _Entry]:
        """Return the index, downloaded again if its copy has expired. If that fails, the copy is used."""
        path = self._get_cache_path(url)
        is_expired = path.is_file() and time.time() - path.stat().st_mtime > _INDEX_MAX_AGE_SECONDS
        if is_expired and not self.refresh:
            try:
                return self._load_cached(url, _read_index, refresh=True)
            except InputError as error:
                logger.info("Using the cached index of the catalogue. %s", error)
        return self._load_cached(url, _read_index, refresh=self.refresh)

    def _get_cache_path(self, url: str) -> Path:
        directory = Path(self.cache or os.environ.get("HEDGEROW_CACHE") or user_cache_path("hedgerow"))
        # The name is a hash of the URL, so that an index cannot choose where files are written.
        return directory / f"{hashlib.sha256(url.encode()).hexdigest()[:20]}.json"

    def _load_cached[T](self, url: str, read_file: Callable[[Path], T], *, refresh: bool) -> T:
        """Return `read_file` of the file at `url`. A download enters the cache only if that call succeeds."""

        def read_download(path: Path) -> T:
            try:
                return read_file(path)
            except HedgerowError as error:
                message = t"{error.message} Try again with {Argument('refresh', True)}."
                raise type(error)(message, path=url, line=error.line) from None

        cache_path = self._get_cache_path(url)
        if cache_path.is_file() and not refresh:
            return read_download(cache_path)
        with atomic(cache_path, parents=True) as temporary_path:
            _download_file(url, temporary_path, self.timeout)
            return read_download(temporary_path)


def _read_index(path: Path) -> dict[str, _Entry]:
    entries: dict[str, _Entry] = json_codec.decode_document(Source(path).utf8, dict[str, _Entry])
    return entries


def _read_dataset(path: Path, entry: _Entry) -> Hypergraph:
    H = read(path)
    for noun, actual, expected in (
        ("nodes", H.n_nodes, entry.num_nodes),
        ("groups", H.n_edges, entry.num_edges),
    ):
        if expected not in (None, actual):
            raise InputError(f"It has {actual:,} {noun}, but the catalogue lists {expected:,}.")
    return H


def _download_file(url: str, path: Path, timeout: float) -> None:
    headers = {"User-Agent": f"hedgerow/{version('hedgerow')}"}
    try:
        with (
            track_stage("Downloading"),
            requests.get(url, headers=headers, timeout=timeout, stream=True) as response,
            path.open("wb") as file,
        ):
            response.raise_for_status()
            declared_size = int(response.headers.get("Content-Length", 0))
            for chunk in response.iter_content(_CHUNK_BYTES):
                file.write(chunk)
                limits.check_limit("bytes to download", max(declared_size, file.tell()), limits.MAX_BYTES, "")
    except (requests.RequestException, ValueError) as error:
        if isinstance(error, requests.HTTPError):
            reason = f"status {response.status_code}"
        # Requests reports a timeout within the body as a ConnectionError.
        elif isinstance(error, requests.Timeout) or "timed out" in str(error):
            reason = f"timed out after {timeout:g} s"
        else:
            reason = type(error).__name__
        raise InputError(f"Cannot download {url} ({reason}). Check the connection and the address.") from None
