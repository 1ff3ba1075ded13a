"""Prediction.

On timed data the history is the first 80% of the groups of two or more, and the future is the rest. Every method has
its default settings and the seed 0. One run each: allow ±0.02 on an AUC and ±5 on a count out of 100.
"""

import gzip
import time

import numpy as np

import hedgerow as hr
from benchmarks.harness import DATA, command
from hedgerow.generators import CopyModel
from hedgerow.prediction import NHP, Ranker, RepeatedUnions, evaluate, sequences_of
from hedgerow.prediction.metrics import compute_auc

MAIN_DATASETS = ("email-Enron", "email-Eu", "contact-high-school")
COPY_DATASETS = (*MAIN_DATASETS, "contact-primary-school", "NDC-classes")
PUBLISHED_NHP = {"iAF1260b": 0.582, "iJO1366": 0.599, "uspto": 0.662}


def get_temporal_path(name):
    return DATA / "benson" / f"{name}.temporal.tsv.gz"


def backtests():
    """Back-tests.

    The ranker beside the best baseline ("classic") for each metric, selected in hindsight from all of them and their
    time-decayed variants. AUC is for groups never seen before. "Formed" counts the top 100 new groups that then
    form exactly. The ranker has trained on degree-matched and swap negatives, and not on motif negatives.
    """
    metrics = {
        "AUC, degree-matched": ("new", "auc", "degree"),
        "AUC, motif": ("new", "auc", "motif"),
        "AUC, swap": ("new", "auc", "swap"),
        "formed, of 100": ("top", "precision@100"),
        "closure, average precision": ("closure", "average precision"),
    }
    for name in MAIN_DATASETS:
        backtest = evaluate(
            hr.read(get_temporal_path(name)),
            Ranker(random_state=0),
            random_state=0,
        )
        for label, key in metrics.items():
            figure = backtest.figure(*key)
            scale = 100 if key[0] == "top" else 1
            values = {"ranker": figure.value, "classic": figure.classic, "chance": figure.chance}
            yield (
                {"data": name, "figure": label}
                | {k: round(scale * v, 3) for k, v in values.items()}
                | {"best classic score": figure.classic_name}
            )


def unseen_negatives():
    """Swap negatives, by a ranker that has not trained on them.

    AUC on groups never seen before.
    """
    ranker = Ranker(fakes=("degree", "half", "motif"), pool_size=200, random_state=0)
    for name in MAIN_DATASETS:
        backtest = evaluate(
            hr.read(get_temporal_path(name)),
            ranker,
            kinds=["swap"],
            closure=False,
            controls=(),
            random_state=0,
        )
        yield {"data": name, "AUC": round(backtest.figure("new", "auc", "swap").value, 3)}


def compute_reaction_aucs(name, fit_predictors):
    """Return the mean AUC of each of the predictors that ``fit_predictors`` makes from a training part."""
    with gzip.open(DATA / "labelled/reactions" / f"{name}.tsv.gz", "rt") as file:
        rows = [line.split("\t") for line in file]
    scores = []
    for split in "123":
        train, positives, negatives = (
            [list(map(int, row[3].split())) for row in rows if row[:3] == [split, *part]]
            for part in (("train", "1"), ("test", "1"), ("test", "0"))
        )
        is_positive = np.arange(len(positives + negatives)) < len(positives)
        scores.append(
            [
                compute_auc(predictor.score(positives + negatives), is_positive)
                for predictor in fit_predictors(hr.Hypergraph.from_edges(train))
            ]
        )
    return np.mean(scores, axis=0).round(3).tolist()


def reactions():
    """Reactions.

    Mean AUC over three fixed splits with their stored test negatives. Methods see only the 20% of real reactions that
    are for training. The last column is from the NHP paper, as quoted in a talk by Chodrow.
    """
    for name, published in PUBLISHED_NHP.items():
        (ranker_auc,) = compute_reaction_aucs(name, lambda H: [Ranker(random_state=0).fit(H)])
        yield {"data": name, "ranker": ranker_auc, "NHP, published": published}


def nhp():
    """NHP on the reactions.

    As above, with node2vec features of the training reactions, and zeros for a member of none. The result on USPTO
    falls well short of the published one: about two thirds of a held-out reaction's members are in no training
    reaction, and this copy of the data lacks the source's node features. The splits are those of the later LHP paper,
    and may differ from those behind the published figures.
    """

    def fit_predictors(H):
        first = NHP(random_state=0).fit(H)
        return first, NHP(pooling="mean", random_state=0).fit(H, first.features_)

    for name, published in PUBLISHED_NHP.items():
        maxmin, mean = compute_reaction_aucs(name, fit_predictors)
        yield {"data": name, "maxmin": maxmin, "mean": mean, "published": published}


def copy_model():
    """The copy model.

    Fitted to the first 80% of the rows, groups of one included. The log-likelihood is the mean over 1,000 of the
    later groups, each given all before it. Published copy rates are for the whole data, from the authors' notebook.
    They come from another likelihood, which has Poisson laws for the nodes added and no background of groups that
    copy nothing.
    """
    for name, published in zip(COPY_DATASETS, (0.881, 0.907, 0.965, 0.911, 0.988), strict=True):
        H = hr.read(get_temporal_path(name))
        cut = H.n_edges * 4 // 5
        history = hr.transforms.take_edges(H, np.arange(cut))
        later = np.linspace(cut, H.n_edges - 1, 1000).astype(int)
        plain, recent = (CopyModel(recency=r, random_state=0).fit(history) for r in (None, "auto"))
        yield {
            "data": name,
            "copy rate": round(plain.copy_rate_, 3),
            "published": published,
            "log-likelihood": float(plain.log_likelihood(H, later).mean()),
            "with recency": float(recent.log_likelihood(H, later).mean()),
            "memory, in groups": round(recent.memory_) if np.isfinite(recent.memory_) else "all",
        }


def repeated_unions():
    """Correlated repeated unions.

    A sequence is one node's partners in each of its groups.
    """
    for name in ("email-Enron", "contact-high-school"):
        sequences = sequences_of(hr.read(get_temporal_path(name)))
        start = time.process_time()
        model = RepeatedUnions(random_state=0).fit(sequences)
        yield {
            "data": name,
            "correlation": round(model.correlation_, 2),
            "weight of the latest set": round(float(model.weights_[0]), 2),
            "likelihood of a set": round(float(np.exp(model.log_likelihood_)), 3),
            "CPU seconds": round(time.process_time() - start, 1),
        }


def speed():
    """Speed.

    Whole commands, by the wall clock, with compiled code cached.
    """
    runs = [(name, get_temporal_path(name), ["--evaluate"], "30 s") for name in MAIN_DATASETS]
    runs.append(("walmart-trips", DATA / "labelled/walmart-trips.txt.gz", ["--top", 100], "120 s, 3,000 MB"))
    for name, path, arguments, budget in runs:
        seconds, megabytes = command("predict", path, *arguments)
        yield {
            "data": name,
            "options": " ".join(map(str, arguments)),
            "seconds": seconds,
            "MB": megabytes,
            "budget": budget,
        }


TABLES = [backtests, unseen_negatives, reactions, nhp, copy_model, repeated_unions, speed]
