"""The choice among the candidate readings of a file, each judged by the hypergraph that it gives.

A reading is a set of `ReadOptions`, so the options that a message shows are exactly those that were tried.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from itertools import islice

import numpy as np

from hedgerow.core.errors import InputError, counted, listing
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.messages import Argument, Message
from hedgerow.io.tabular.options import ReadOptions

type Reader = Callable[[ReadOptions], Hypergraph]

ORIENTATION_NOTE = Message(
    t"Read rows as nodes and columns as groups ({Argument('transpose', True)} exchanges them)."
)

_MAX_TRIED_SUGGESTIONS = 8
_MAX_SHOWN_READINGS = 3
_MIN_EDGES_FOR_SINGLETONS = 5
_MIN_EDGES_FOR_UNLINKED = 20
"""With fewer edges than these, a correct reading often has that defect by chance."""

_MAX_MEDIAN_NAME_LENGTH = 150
_MAX_SAMPLE_NAME_LENGTH = 40
_FIELD_TAG = re.compile(r"[A-Z][A-Z0-9]|%\w|[\w-]+:")
_BUSIEST_NODE_COUNT = 20
_MIN_FIELD_TAGS = 3


class Defect(StrEnum):
    """What makes a reading nonsense. The value describes it to the user."""

    SINGLETONS = "no group has two members"
    UNLINKED = "no node is in two groups"
    PROSE = "the names are whole paragraphs"
    FIELD_TAGS = "the busiest nodes are field tags"


class Basis(Enum):
    """What a reading rests on."""

    PRODUCER = auto()
    """The file has the layout of a known program, so the reading is not judged."""
    NAMES = auto()
    """The names of the file or its columns imply it, so an error of the reading is a fault of the file."""
    VALUES = auto()
    """The values allow it, so an error only rules it out."""


@dataclass(frozen=True)
class Tier:
    """Readings with equal evidence."""

    basis: Basis
    readings: Sequence[ReadOptions]


@dataclass(frozen=True, eq=False)
class _Trial:
    options: ReadOptions
    hypergraph: Hypergraph
    defect: Defect | None


def find_defect(H: Hypergraph) -> Defect | None:
    """Return what makes `H` nonsense as the reading of a file, or None.

    Examples
    --------
    >>> find_defect(Hypergraph.from_edges([["a", "b"], ["c", "d"]])).name
    'UNLINKED'
    """
    if H.sizes.max(initial=0) < 2:
        return Defect.SINGLETONS
    if H.node_ids.dtype == object:
        sample = H.node_ids[:: H.n_nodes // 100 + 1].tolist()
        if np.median([len(str(name)) for name in sample]) > _MAX_MEDIAN_NAME_LENGTH:
            return Defect.PROSE
        if _has_field_tags(H):
            return Defect.FIELD_TAGS
    return Defect.UNLINKED if H.n_edges > 1 and H.degrees.max() < 2 else None


def _has_field_tags(H: Hypergraph) -> bool:
    """Return whether several busy nodes look like tags, are in many edges, and hardly ever share one."""
    busiest = np.argpartition(-H.degrees, min(_BUSIEST_NODE_COUNT, H.n_nodes) - 1)[:_BUSIEST_NODE_COUNT]
    tags = [node for node in busiest if H.degrees[node] > 1 and _FIELD_TAG.fullmatch(str(H.node_ids[node]))]
    if len(tags) < _MIN_FIELD_TAGS:
        return False
    tag_counts = np.bincount(H.owners[np.isin(H.members, tags)], minlength=H.n_edges)
    is_exclusive = 20 * np.count_nonzero(tag_counts > 1) < np.count_nonzero(tag_counts)
    others = [name for name in H.node_ids[:1000].tolist() if not _FIELD_TAG.fullmatch(str(name))]
    is_mostly_rare = 2 * np.count_nonzero(H.degrees == 1) > H.n_nodes
    is_frequent = 10 * np.count_nonzero(tag_counts) > H.n_edges
    return bool(is_exclusive and is_frequent and is_mostly_rare and len(others) > len(tags))


def choose_reading(
    read: Reader,
    given: ReadOptions,
    tiers: Iterable[Tier],
    suggestions: Iterable[ReadOptions],
    describe_file: Callable[[], str],
) -> tuple[Hypergraph, ReadOptions]:
    """Return the only sound reading of the first tier that has any, or raise an error that shows the best.

    `tiers` and `suggestions` are consumed only as needed. A suggestion never wins.
    """
    trials: list[_Trial] = []
    errors: list[InputError] = []
    named_trial = None
    for tier in tiers:
        is_single = len(tier.readings) == 1
        if is_single and tier.basis is not Basis.VALUES and not trials:
            H = read(tier.readings[0])
            named_trial = _Trial(
                tier.readings[0], H, None if tier.basis is Basis.PRODUCER else find_defect(H)
            )
            contenders = [named_trial]
        else:
            contenders = _try_readings(read, tier.readings, errors)
        trials += contenders
        sound = [
            trial
            for trial in contenders
            if trial.defect is None or (is_single and _is_unlinked_by_chance(trial))
        ]
        # A named reading with edges of several members is not overruled, only put in doubt.
        may_win = named_trial is None or named_trial in contenders or named_trial.defect is Defect.SINGLETONS
        if len(sound) == 1 and len(contenders) == len(tier.readings) and may_win:
            return _accept_trial(sound[0], given)
        if sound:
            break
    else:
        # Lines of one name each, for which nothing was inferred, have no other reading.
        if (
            trials
            and trials[0].defect is Defect.SINGLETONS
            and (_is_small(trials[0]) or trials[0].options == given)
        ):
            return _accept_trial(trials[0], given)
        if named_trial is not None and named_trial.defect is Defect.UNLINKED:
            return _accept_trial(named_trial, given)
    tried = {trial.options for trial in trials}
    untried = [
        each for each in dict.fromkeys(islice(suggestions, _MAX_TRIED_SUGGESTIONS)) if each not in tried
    ]
    alternatives = _try_readings(read, untried, [], may_drop_missing=True)
    if errors and not trials and not alternatives:
        raise errors[0]
    if (
        len(trials) == 1
        and trials[0].defect is Defect.UNLINKED
        and all(trial.defect for trial in alternatives)
    ):
        return _accept_trial(trials[0], given)
    raise _make_ambiguity_error(trials, alternatives, given, describe_file())


def _is_unlinked_by_chance(trial: _Trial) -> bool:
    return trial.defect is Defect.UNLINKED and trial.hypergraph.n_edges < _MIN_EDGES_FOR_UNLINKED


def _is_small(trial: _Trial) -> bool:
    return trial.hypergraph.n_edges < _MIN_EDGES_FOR_SINGLETONS


def _try_readings(
    read: Reader, readings: Iterable[ReadOptions], errors: list[InputError], *, may_drop_missing: bool = False
) -> list[_Trial]:
    """Return the trials of those `readings` that succeed, and append the errors of the others to `errors`."""
    trials = []
    for options in readings:
        try:
            H = read(options)
        except InputError as error:
            errors.append(error)
            if may_drop_missing and error.parameter == "drop_missing":
                trials += _try_readings(read, [replace(options, drop_missing=True)], errors)
        else:
            trials.append(_Trial(options, H, find_defect(H)))
    return trials


def _accept_trial(trial: _Trial, given: ReadOptions) -> tuple[Hypergraph, ReadOptions]:
    notes = list(trial.hypergraph.notes)
    if trial.options != given:
        notes.append(Message(t"This reading amounts to {_format_options(trial.options, given)}."))
    if trial.defect and not _is_small(trial) and not _is_unlinked_by_chance(trial):
        notes.append(f"Check the reading: {trial.defect}.")
    H = trial.hypergraph
    return H.replace(notes=tuple(notes)) if len(notes) > len(H.notes) else H, trial.options


def _format_options(options: ReadOptions, given: ReadOptions) -> Message:
    names = [name for name in options.non_default_names if getattr(options, name) != getattr(given, name)]
    arguments = [Argument(name, getattr(options, name)) for name in names] or [Argument("format", "lines")]
    return Message(arguments[0], *(t" {argument}" for argument in arguments[1:]))


def _make_ambiguity_error(
    trials: list[_Trial], alternatives: list[_Trial], given: ReadOptions, description: str
) -> InputError:
    """Return the error that shows the sound readings, and then those candidates that were rejected."""
    sound = [trial for trial in trials + alternatives if trial.defect is None]
    rejected = [trial for trial in trials or alternatives if trial.defect is not None]
    shown = sound[: _MAX_SHOWN_READINGS - bool(trials and rejected)] + rejected
    lines = [
        _describe_trial(trial, given) for trial in shown[:_MAX_SHOWN_READINGS] if trial.hypergraph.n_edges
    ]
    return InputError(
        f"It is not clear how to read this. {description}",
        *([" These readings were tried on the whole file:", *lines, "\n"] if lines else [" "]),
        t"To name columns, use {Argument('group')} and {Argument('member')} for a row per membership, "
        t"or {Argument('members')} for a row per group.",
    )


def _describe_trial(trial: _Trial, given: ReadOptions) -> Message:
    H = trial.hypergraph
    typical_edge = np.argsort(H.sizes, kind="stable")[-1 - np.count_nonzero(H.sizes > 1) // 2]
    names = [str(name)[:_MAX_SAMPLE_NAME_LENGTH] for name in H.node_ids[H.members_of(typical_edge)].tolist()]
    warning = f", but {trial.defect}" if trial.defect else ""
    return Message(
        t"\n  {_format_options(trial.options, given)}\n"
        t"      {counted(H.n_nodes, 'node')} in {counted(H.n_edges, 'group')}, such as [{listing(names)}]{warning}"
    )
