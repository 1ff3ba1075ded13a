"""``hedgerow outliers``."""

import hedgerow as hr
from hedgerow.cli.output import KeyedOutputOptions, validate_output_paths, validate_table_path
from hedgerow.cli.reading import Data, InputOptions
from hedgerow.cli.result_head import print_head
from hedgerow.cli.terminal import print_text


def run_outliers(data: Data, reading: InputOptions, out: KeyedOutputOptions) -> None:
    """Rank the groups whose members least belong together, each with the member that fits worst."""
    validate_output_paths([out.output], [data, reading.aliases])
    validate_table_path(out.output)
    H = reading.read_hypergraph(data)
    outliers = hr.patterns.find_outliers(H)
    summary = outliers.to_dict()

    def print_summary() -> None:
        print_text(
            "The score is in standard deviations among groups of that size, and the node is the member that fits "
            "worst. It is a ranking, not a test: any data has a top."
        )
        print_head(summary["best"], summary["groups"], out)

    out.write_result(out.add_input_columns(outliers.to_frame(), H), summary, print_summary)
