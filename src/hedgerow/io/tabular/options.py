"""The parameters that control how a file or a frame is read."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

TABLE_SHAPES = ("memberships", "groups")
"""The layouts of a hypergraph as a table: one row per incidence, or one row per edge."""

DISABLED = "none"
"""The value by which an option turns its inference off."""

_COLUMN_ROLES = ("group", "member", "members", "time", "weight")
_DELIMITER_NAMES = frozendict({"\\t": "\t", "tab": "\t", "space": " ", "": None})
"""Names for the delimiters that are hard to type in a shell."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The parsing parameters of `hedgerow.read`, which documents them."""

    format: str | None = None
    group: str | None = None
    member: str | None = None
    members: str | Sequence[str] | None = None
    time: str | None = None
    weight: str | None = None
    sep: str | None = None
    member_sep: str | None = None
    sheet: str | None = None
    date_format: str | None = None
    decimal: str | None = None
    na_values: Sequence[str] | None = None
    drop_missing: bool = False
    no_header: bool = False
    transpose: bool = False

    def __post_init__(self) -> None:
        for name in ("sep", "member_sep"):
            delimiter = getattr(self, name)
            object.__setattr__(self, name, _DELIMITER_NAMES.get(delimiter, delimiter))
        for name in _COLUMN_ROLES:
            if isinstance(number := getattr(self, name), int):
                object.__setattr__(self, name, str(number))
        if isinstance(self.members, list):
            object.__setattr__(self, "members", tuple(self.members))
        if self.na_values is not None:
            markers = self.na_values.split(",") if isinstance(self.na_values, str) else self.na_values
            object.__setattr__(self, "na_values", tuple(map(str, markers)) or (DISABLED,))

    @property
    def non_default_names(self) -> list[str]:
        """The names of the options that were set."""
        return [field.name for field in fields(self) if getattr(self, field.name) not in (None, False)]

    @property
    def columns_by_role(self) -> dict[str, str]:
        """The column, or the columns joined by commas, of each role that has any."""
        names = {role: getattr(self, role) for role in _COLUMN_ROLES}
        return {
            role: name if isinstance(name, str) else ",".join(map(str, name))
            for role, name in names.items()
            if name not in (None, DISABLED)
        }

    @property
    def has_layout(self) -> bool:
        """Whether the options say where the edges and their members are."""
        roles = self.columns_by_role
        return (
            "members" in roles or roles.keys() >= {"group", "member"} or self.format in ("matrix", "onehot")
        )
