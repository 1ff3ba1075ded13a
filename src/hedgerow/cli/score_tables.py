"""The table of accuracies that both classify commands show."""

from collections.abc import Sequence

from hedgerow.cli.terminal import print_table, print_text
from hedgerow.core.runtime.progress import logger
lazy from hedgerow.learning.scores import Score


def print_scores(heading: str, scores: Sequence[Score], warning: str) -> None:
    """Print the scores with their intervals, and then `warning` unless it is empty."""
    rows = [(score.method, f"{score.value:.1%}", f"{score.low:.1%} to {score.high:.1%}") for score in scores]
    print_table(["", heading, "95% interval"], rows)
    if warning:
        print_text(f"\n{warning}")


def log_scores(heading: str, scores: Sequence[Score], warning: str) -> None:
    """Log the scores and `warning`, for when standard output holds the result table."""
    logger.info("%s. %s.", heading, "; ".join(f"{score.method}: {score.value:.1%}" for score in scores))
    if warning:
        logger.warning(warning)
