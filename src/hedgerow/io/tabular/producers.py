"""The bibliographic databases whose exports are known, and the columns that each writes."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

from hedgerow.io.tabular.column_names import normalize_column_name


@dataclass(frozen=True, kw_only=True)
class Producer:
    """One layout of export. A field that names a column lists its alternatives, delimited by ``|``.

    Attributes
    ----------
    name : str
        The database.
    signature : str
        A column that, together with `authors`, identifies the layout.
    authors, author_ids, id, title, year, keywords, citations, doi : str or None
        The columns.
    delimiter : str or None
        The delimiter of the lists. None if it depends on the version of the export.
    """

    name: str
    signature: str
    authors: str = "Authors"
    author_ids: str | None = None
    id: str | None = None
    title: str | None = "Title"
    year: str | None = "Publication Year"
    keywords: str | None = "Author Keywords"
    citations: str | None = None
    doi: str | None = "DOI"
    delimiter: str | None = ";"


PRODUCERS = (
    Producer(
        name="Scopus",
        signature="EID|Author(s) ID",
        author_ids="Author(s) ID|Author Ids",
        id="EID",
        year="Year",
        keywords="Author Keywords|Index Keywords",
        citations="Cited by",
        delimiter=None,
    ),
    Producer(
        name="Web of Science",
        signature="UT|PT",
        authors="AU",
        id="UT",
        title="TI",
        year="PY",
        keywords="DE|ID",
        citations="TC|Z9",
        doi="DI",
    ),
    Producer(
        name="Web of Science",
        signature="UT (Unique WOS ID)|UT (Unique ID)|Author Full Names",
        id="UT (Unique WOS ID)|UT (Unique ID)",
        title="Article Title",
        citations="Times Cited, WoS Core|Times Cited, All Databases",
    ),
    Producer(
        name="Dimensions",
        signature="Dimensions URL|PubYear",
        id="Publication ID",
        year="PubYear",
        keywords="MeSH terms",
        citations="Times cited",
    ),
    Producer(
        name="Lens",
        signature="Lens ID",
        authors="Author/s",
        id="Lens ID",
        keywords="Keywords|Fields of Study",
        citations="Citing Works Count",
    ),
    Producer(
        name="IEEE Xplore",
        signature="IEEE Terms|Article Citation Count|Document Identifier",
        title="Document Title",
        keywords="Author Keywords|IEEE Terms",
        citations="Article Citation Count",
    ),
    Producer(
        name="OpenAlex",
        signature="id|display_name|publication_year",
        authors="authorships.author.display_name|authorships.raw_author_name",
        author_ids="authorships.author.id",
        id="id",
        title="display_name|title",
        keywords="keywords.display_name|topics.display_name",
        citations="cited_by_count",
        delimiter="|",
    ),
    Producer(
        name="OpenAlex",
        signature="Work ID",
        authors="Author",
        author_ids="Author IDs",
        id="Work ID",
        year="Year",
        keywords="Keyword|Topic",
        citations="Citation count",
        delimiter="|",
    ),
    Producer(name="PubMed", signature="PMID", id="PMID", keywords=None, delimiter=None),
)


def identify_producer(columns: Sequence[str]) -> Producer | None:
    """Return the first producer whose layout has these `columns`, with each field resolved to one of them or None."""
    columns_by_key = {normalize_column_name(name): name for name in reversed(columns)}

    def find_column(alternatives: str | None) -> str | None:
        keys = map(normalize_column_name, alternatives.split("|") if alternatives else ())
        return next((columns_by_key[key] for key in keys if key in columns_by_key), None)

    for producer in PRODUCERS:
        if find_column(producer.signature) and find_column(producer.authors):
            roles = [field.name for field in fields(producer) if field.name not in ("name", "delimiter")]
            return replace(producer, **{role: find_column(getattr(producer, role)) for role in roles})  # type: ignore[arg-type]
    return None
