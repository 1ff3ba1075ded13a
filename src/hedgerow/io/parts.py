"""The files that an input stands for: itself, or the members of a ZIP archive."""

from pathlib import Path, PurePosixPath

from hedgerow.core.errors import InputError, listing
from hedgerow.io import signatures
from hedgerow.io.parse_errors import open_zip
from hedgerow.io.source import PathLike, Source

_WORKBOOK_MEMBERS = ("[Content_Types].xml", "mimetype", "xl/workbook.xml")
_DOCUMENT_STEMS = ("readme", "license", "licence", "citation")


def open_parts(path: PathLike, encoding: str | None) -> list[Source]:
    """Return the source at `path` or, for a ZIP archive of data files with one suffix, those files by name."""
    source = Source(path, encoding)
    with source.attach_path_to_errors():
        if path != "-" and (Path(path).is_dir() or source.suffix not in (".zip", "")):
            return [source]
        if not source.data.startswith(b"PK\x03\x04") or signatures.is_numpy(source):
            return [source]
        with open_zip(source.data) as archive:
            if not set(archive.namelist()).isdisjoint(_WORKBOOK_MEMBERS):
                return [source]
            names = sorted(entry.filename for entry in archive.infolist() if entry.file_size)
            names = [name for name in names if _is_data_file(PurePosixPath(name))]
            if len({PurePosixPath(name).suffix for name in names}) != 1:
                raise InputError(
                    f"The archive must hold data files of one kind, but has {listing(names) or 'none'}. "
                    "Extract it, and name the files to read."
                )
            return [Source(f"{source.name}/{name}", encoding, archive.read(name)) for name in names]


def open_single_part(path: PathLike, encoding: str | None) -> Source:
    """Return the only source of `open_parts`, or raise `InputError`."""
    first, *others = open_parts(path, encoding)
    if others:
        raise InputError(f"The archive holds {len(others) + 1:,} files. Extract the one to read.", path=path)
    return first


def _is_data_file(path: PurePosixPath) -> bool:
    is_hidden = any(part.startswith((".", "__MACOSX")) for part in path.parts)
    return not is_hidden and path.stem.lower() not in _DOCUMENT_STEMS
