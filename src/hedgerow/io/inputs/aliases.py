"""Tables of aliases."""

from hedgerow.core.errors import InputError
from hedgerow.io.source import PathLike
from hedgerow.io.tabular.column_names import normalize_column_name
from hedgerow.io.tabular.column_parsing import is_missing
from hedgerow.io.tabular.reader import open_table

_ALIAS_NAMES = ("alias", "aliases", "from", "old", "oldname", "variant", "synonym", "label")
_TARGET_NAMES = ("name", "node", "to", "new", "newname", "canonical", "canonicalname", "replaceby")


def read_aliases(path: PathLike, *, encoding: str | None = None) -> dict[str, str]:
    """Read a table ``alias,name``, with or without a header, for `hedgerow.transforms.merge_nodes`.

    Parameters
    ----------
    path : str or os.PathLike
        The file. Under a header such as ``name,alias``, the columns may be in either order.
    encoding : str, optional
        The text encoding. Default: UTF-8.

    Returns
    -------
    dict of str to str
        The name of each alias.

    Raises
    ------
    InputError
        If the table does not have two columns, a cell is empty, or an alias has two names.
    """
    with open_table(path, header=False, encoding=encoding) as table:
        if table.frame.width != 2:
            raise InputError(f"Aliases need two columns, the alias and its name, not {table.frame.width}.")
        if table.is_text and set(map(normalize_column_name, table.frame.row(0))) <= {
            *_ALIAS_NAMES,
            *_TARGET_NAMES,
        }:
            table = table.with_header()
        aliases, names = sorted(
            table.frame, key=lambda column: normalize_column_name(column.name) not in _ALIAS_NAMES
        )
        for column in (aliases, names):
            table.raise_for_invalid_rows(is_missing(column), column, "should name a node. Fill it in.")
        is_conflict = ~aliases.is_first_distinct() & table.frame.to_struct().is_first_distinct()
        table.raise_for_invalid_rows(is_conflict, aliases, "has two different names. Keep one.")
    return dict(zip(map(str, aliases), map(str, names), strict=True))
