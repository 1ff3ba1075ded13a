"""Ranks of several candidates within each family of metrics, and their table."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.comparison.metrics import FAMILIES, HIGHER_IS_CLOSER
lazy from hedgerow.comparison.result import Scores


def average_ranks(candidates: Sequence[Mapping[str, float]]) -> list[dict[str, float]]:
    """Rank the candidates on each metric that all have, and average the ranks within each family.

    Parameters
    ----------
    candidates : sequence of mapping
        The scores of each candidate.

    Returns
    -------
    list of dict of str to float
        For each candidate, its mean rank by family. Rank 1 is closest to the data; ties get their mean rank.

    Examples
    --------
    >>> average_ranks([{"hns": 1, "hpd": 0.2}, {"hns": 2, "hpd": 0.2}])
    [{'higher_order': 1.25}, {'higher_order': 1.75}]
    """
    ranks: list[dict[str, float]] = [{} for _ in candidates]
    for family, metrics in FAMILIES.items():
        names = [name for name in metrics if all(name in scores for scores in candidates)]
        if names:
            signs = [-1 if name in HIGHER_IS_CLOSER else 1 for name in names]
            values = np.array([[scores[name] for name in names] for scores in candidates]) * signs
            for candidate_ranks, row in zip(ranks, values, strict=True):
                candidate_ranks[family] = float(
                    np.mean((values < row).sum(axis=0) + ((values == row).sum(axis=0) + 1) / 2)
                )
    return ranks


def to_frame(candidates: Sequence[Scores], names: Sequence[str]) -> pl.DataFrame:
    """Tabulate the scores of several candidates.

    Parameters
    ----------
    candidates : sequence of Scores
        The result of `compare_all`.
    names : sequence of str
        A name for each.

    Returns
    -------
    polars.DataFrame
        A row for each candidate: its copy shares, its scores and, if there are several, its ranks.
    """

    ranks = average_ranks(candidates) if len(candidates) > 1 else [{}]
    rows = [
        {"candidate": name}
        | {
            key: getattr(scores.copying, key)
            for key in ("copy_share", "copy_share_by_chance", "near_copy_share")
        }
        | {key: float(value) for key, value in scores.items()}
        | {f"avg_rank_{family}": rank for family, rank in candidate_ranks.items()}
        | {"estimates": " ".join(scores.estimates)}
        for name, scores, candidate_ranks in zip(names, candidates, ranks, strict=True)
    ]
    return pl.DataFrame(rows).cast({pl.Null: pl.Float64})


def to_dict(candidates: Sequence[Scores], names: Sequence[str]) -> dict[str, list[Any]]:
    """Summarize the scores of several candidates, as ``hedgerow compare --json`` does.

    Parameters
    ----------
    candidates : sequence of Scores
        The result of `compare_all`.
    names : sequence of str
        A name for each.

    Returns
    -------
    dict of str to list
        ``candidates``, ``distances``, ``copying``, ``estimates`` and ``ranks``, each with an entry per candidate.
    """
    summaries = [scores.to_dict() for scores in candidates]
    columns = {key: [summary[key] for summary in summaries] for key in ("distances", "copying", "estimates")}
    return {"candidates": list(names), **columns, "ranks": average_ranks(candidates)}
