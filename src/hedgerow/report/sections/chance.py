"""The section that compares measures with the null model."""

from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from hedgerow.core.runtime.formatting import format_number, format_percent
from hedgerow.exploration import Terms
from hedgerow.measures import Contrast, against_chance
from hedgerow.plotting.palette import GREY, PALETTE
from hedgerow.report.analysis import Analysis, Content
from hedgerow.report.blocks import Bar, Download, Table, Text, Titled


class _Wording(NamedTuple):
    title: str
    meaning: str
    format_value: Callable[[float], str]
    more: str = ""
    less: str = ""


_WORDINGS = {
    "repeated_pairs": _Wording(
        "Pairs meet again", "Of the pairs that share {an_edge}, those that share several", format_percent,
        "the same pairs meet again more often", "the same pairs meet again less often",
    ),
    "clustering": _Wording(
        "Partners know each other", "How often two of {a_node}’s partners also share {an_edge}", format_percent,
        "{a_node}’s partners know each other more often", "{a_node}’s partners know each other less often",
    ),
    "nestedness": _Wording(
        "{edges} within {edges}", "{edges} that lie wholly inside a larger one", format_percent,
        "more {edges} lie inside larger ones", "fewer {edges} lie inside larger ones",
    ),
    "repeated_edges": _Wording(
        "Whole {edges} repeat", "{edges} that are an exact repeat of an earlier one", format_percent,
        "whole {edges} repeat more often", "whole {edges} repeat less often",
    ),
    "overlap": _Wording(
        "{a_node}’s {edges} overlap", "In how many of {a_node}’s {edges} each of the {nodes} in them is", format_number,
        "{a_node}’s {edges} overlap more", "{a_node}’s {edges} overlap less",
    ),
    "assortativity": _Wording(
        "The busy keep together", "From −1 (busy {nodes} with quiet ones) to +1 (like with like)", "{:+z.2f}".format,
        "busy {nodes} keep together more", "busy {nodes} mix with quiet ones more",
    ),
    "largest_component": _Wording("All is linked", "{nodes} in the largest connected piece", format_percent),
}  # fmt: skip
_VERDICTS = {"more": ("▲ More", PALETTE[0]), "less": ("▼ Less", PALETTE[1]), "same": ("About the same", GREY)}


def build_section(analysis: Analysis) -> Content:
    terms = analysis.terms
    analysis.H.require_edges("A comparison with chance", min_size=2)
    contrasts = against_chance(analysis.H, random_state=analysis.seed)
    shown = {name: contrasts[name] for name in _WORDINGS}
    significant = [name for name, c in shown.items() if c.verdict != "same" and _WORDINGS[name].more]
    # Overlap is not on a scale of 0 to 1, so it is listed last.
    significant.sort(
        key=lambda name: 0 if name == "overlap" else -abs(shown[name].observed - shown[name].chance)
    )
    phrases = [_describe_contrast(_WORDINGS[name], shown[name], terms) for name in significant[:2]]
    finding = f"By these measures the {terms.edges} look much like random ones."
    if phrases:
        finding = f"Compared with {terms.edges} dealt at random, {', and '.join(phrases)}."
    elif shown["largest_component"].verdict != "same":
        finding = (
            f"But for how much is linked, the {terms.edges} look much like random ones by these measures."
        )
    rows = [_build_row(_WORDINGS[name], contrast, terms) for name, contrast in shown.items()]
    method = (
        f"For “chance”, the {terms.nodes} were dealt out at random {shown['clustering'].samples} times, with each "
        f"{terms.edge} keeping its size and each {terms.node} its number of {terms.edges}."
    )
    if any(contrast.estimated for contrast in shown.values()):
        method += " Figures marked ≈ are estimated from a sample."
    header = ["Measure", "This data", "By chance", "Verdict"]
    values = [
        (_format_title(_WORDINGS[name], terms), float(contrast.observed), contrast.chance, contrast.verdict)
        for name, contrast in shown.items()
    ]
    download = Download("chance.csv", pl.DataFrame(values, header, orient="row"))
    return finding, [Table(header, rows), Text(method, small=True), download]


def _insert_terms(text: str, terms: Terms) -> str:
    return text.format(**terms.to_dict(), a_node=terms.a_node, an_edge=terms.an_edge)


def _format_title(wording: _Wording, terms: Terms) -> str:
    return _insert_terms(wording.title, terms).capitalize()


def _describe_contrast(wording: _Wording, contrast: Contrast, terms: Terms) -> str:
    values = " against ".join(map(wording.format_value, (contrast.observed, contrast.chance)))
    return f"{_insert_terms(getattr(wording, contrast.verdict), terms)} ({values})"


def _build_row(wording: _Wording, contrast: Contrast, terms: Terms) -> list[object]:
    meaning = _insert_terms(wording.meaning, terms)
    verdict, colour = _VERDICTS[contrast.verdict]
    scale = max(abs(contrast.observed), abs(contrast.chance), 1)
    return [
        Titled(_format_title(wording, terms), meaning[0].upper() + meaning[1:]),
        Bar(
            ("≈" if contrast.estimated else "") + wording.format_value(contrast.observed),
            abs(contrast.observed) / scale,
            colour,
        ),
        Bar(wording.format_value(contrast.chance), abs(contrast.chance) / scale, GREY),
        verdict,
    ]
