"""``hedgerow report``."""

from pathlib import Path
from typing import Annotated

import typer

import hedgerow as hr
from hedgerow.cli.options import Seed
from hedgerow.cli.output import Json, is_page, make_page_title, print_json, validate_output_paths
from hedgerow.cli.reading import LABELS, Features, InputOptions, OptionalData
from hedgerow.cli.terminal import print_text
from hedgerow.cli.terms import DescribeBy, TermOptions
from hedgerow.core.errors import InputError
from hedgerow.core.runtime.progress import logger

Page = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The page.")]


def run_report(
    reading: InputOptions,
    term_options: TermOptions,
    data: OptionalData = None,
    output: Page = Path("report.html"),
    title: Annotated[str | None, typer.Option(help="The page's heading. Default: the file's name.")] = None,
    labels: Annotated[Path | None, LABELS] = None,
    features: Features = None,
    describe_by: DescribeBy = None,
    summary_only: Annotated[
        bool, typer.Option("--summary-only", help="Leave the individual groups out of the page.")
    ] = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Write one page that says what is in the data. Without DATA, in an example."""
    validate_output_paths([output], [data, labels, features, reading.aliases])
    if not is_page(output):
        raise InputError(f"The report is a web page, so its name must end in .html, unlike {output}.")
    if data is None:
        H = hr.example()
        default_title = "Which Python modules are imported together?"
        term_options = TermOptions(term_options.member_term or "module", term_options.group_term or "file")
    else:
        H = reading.read_hypergraph(data)
        default_title = make_page_title(data, "Your groups")
    node_labels = None if labels is None else reading.read_labels(labels, H)
    X = None if features is None else reading.read_features(features, H)
    sections = hr.report.write_report(
        H,
        output,
        labels=node_labels,
        features=X,
        title=title or default_title,
        member_term=term_options.member_term,
        group_term=term_options.group_term,
        describe_by=describe_by,
        summary_only=summary_only,
        random_state=seed,
    )
    if json:
        print_json(
            {"output": str(output), "findings": {section.title: str(section.finding) for section in sections}}
        )
    else:
        for section in sections:
            print_text(section.finding)
    logger.info("Wrote %s", output)
