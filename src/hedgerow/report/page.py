"""One self-contained HTML page from a list of sections."""

import base64
import gzip
import os
from collections.abc import Sequence
from importlib import resources
from numbers import Real
from typing import Any

import jinja2
import msgspec

from hedgerow import io
from hedgerow.core.runtime.formatting import format_number
from hedgerow.report.blocks import Download, Section
from hedgerow.report.links import iter_segments
lazy from hedgerow.report.dataset import Dataset

MAX_DOWNLOAD_BYTES = 2_500_000
"""The size past which a table's download is cut, so that the page stays small enough to send by e-mail."""

_COMPRESSION_LEVEL = 1


def write_page(
    path: str | os.PathLike[str],
    title: str,
    sections: Sequence[Section],
    *,
    kicker: str = "Report",
    dataset: Dataset | None = None,
) -> None:
    """Atomically write a page that works offline. `kicker` is the page's type; with `dataset` it has a search box."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("hedgerow.report", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "json": _encode_json,
        "csv": _encode_csv,
        "compress": _compress_text,
        "number": format_number,
        "segments": lambda value: iter_segments(value if isinstance(value, str) else str(value)),
        "kind": lambda value: "Number" if isinstance(value, Real) else type(value).__name__,
    }
    text = environment.get_template("page.html").render(
        title=title, kicker=kicker, sections=sections, dataset=dataset, import_map=_build_import_map()
    )
    with io.atomic(path) as temporary_path:
        temporary_path.write_text(text, encoding="utf-8", errors="replace")


def _build_import_map() -> dict[str, dict[str, str]]:
    """Map ``#name`` to the module ``name.js`` as a data URL, so that the modules need no bundler."""
    scripts = resources.files("hedgerow.report").joinpath("assets", "scripts").iterdir()
    modules = {
        f"#{script.name.removesuffix('.js')}": base64.b64encode(script.read_bytes()) for script in scripts
    }
    prefix = "data:text/javascript;charset=utf-8;base64,"
    return {"imports": {name: prefix + modules[name].decode() for name in sorted(modules)}}


def _encode_json(value: Any) -> str:
    return msgspec.json.encode(value, enc_hook=lambda array: array.tolist()).decode()


def _compress_text(text: str) -> str:
    """Return `text` as gzip in base64, which cannot end its script element."""
    return base64.b64encode(gzip.compress(text.encode(), _COMPRESSION_LEVEL, mtime=0)).decode()


def _encode_csv(download: Download) -> dict[str, Any]:
    frame = download.frame.head(MAX_DOWNLOAD_BYTES // 10)
    while len(text := io.to_csv(frame)) > MAX_DOWNLOAD_BYTES and frame.height > 1:
        frame = frame.head(max(1, int(0.95 * frame.height * MAX_DOWNLOAD_BYTES / len(text))))
    return {"text": text, "rows": frame.height}
