"""Classifying and clustering text.

The corpora are those of Yao, Mao and Luo, "Graph Convolutional Networks for Text Classification", with their
standard splits. "The article" is "Benchmarks: R8, R52, MR, Ohsumed, 20NG" of the R package hypernets; its figures and
Ding et al.'s are quoted, not rerun. Test documents are in the hypergraph, unlabelled. Seconds are CPU seconds on one
thread unless marked as wall clock. The methods' constants are the same for every corpus, but were chosen with these
five in view.
"""

import hashlib
import math
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score, f1_score, normalized_mutual_info_score
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

import hedgerow as hr
from benchmarks.harness import DATA, command, timed
from benchmarks.scores import bootstrap_accuracy_interval, compute_calibration_error
from hedgerow.text import HGNN, Centroid, HyperGAT, RandomWalk, TextClassifier, TextClusterer, Zhou

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
FILES = {"R8": "R8", "R52": "R52", "Ohsumed": "ohsumed", "MR": "mr", "20NG": "20ng"}
HYPERGAT = {"R8": 0.9797, "R52": 0.9498, "Ohsumed": 0.6990, "MR": 0.7832, "20NG": 0.8662}
CLOSED_FORMS = {
    "zhou": Zhou(),
    "random-walk": RandomWalk(),
    "zhou --no-class-mass": Zhou(class_mass=False),
    "centroid": Centroid(),
}
ARTICLE = {
    "R8": [(0.8451, 0.6730), (0.8173, 0.6470), (0.4947, 0.0827), (0.9246, 0.8733)],
    "R52": [(0.5284, 0.3700), (0.5210, 0.3771), (0.4217, 0.0114), (0.8797, 0.7008)],
    "Ohsumed": [(0.4702, 0.4360), (0.5110, 0.4616), (0.1459, 0.0111), (0.6347, 0.5826)],
    "MR": [(0.7684, 0.7683), (0.7563, 0.7560), (0.7414, 0.7354), (0.6851, 0.6850)],
    "20NG": [(0.8477, 0.8406), (0.7869, 0.7893), (0.1020, 0.0583), (0.7796, 0.7725)],
}


def load_corpus(name):
    table = hr.io.read_table(DATA / "text" / f"{FILES.get(name, name)}.tsv.xz")
    return table["text"], table["label"].to_numpy(), (table["split"] == "train").to_numpy()


def encode_cached(texts):
    """The encoder's vectors, kept in the temporary directory between runs."""
    key = hashlib.sha256("\n".join([ENCODER, *texts]).encode()).hexdigest()[:16]
    path = Path(tempfile.gettempdir(), f"hedgerow-vectors-{key}.npy")
    if not path.exists():
        np.save(path, hr.text.encode(texts, ENCODER))
    return np.load(path)


def fit_timed(model, texts, labels, is_train):
    start = time.process_time()
    with hr.workers(1):
        model.fit(texts, np.where(is_train, labels, None))
    return model, round(time.process_time() - start, 1)


def compute_tfidf(texts):
    return TfidfVectorizer(sublinear_tf=True, token_pattern=r"\w+").fit_transform(texts)


def format_scores(expected, predicted):
    is_correct = expected == predicted
    return {
        "accuracy": f"{is_correct.mean():.4f}",
        "95% interval": "{:.4f}–{:.4f}".format(*bootstrap_accuracy_interval(is_correct)),
        "macro-F1": f"{f1_score(expected, predicted, average='macro'):.4f}",
    }


def format_mean_and_interval(values):
    means = np.random.default_rng(0).choice(values, (5000, len(values))).mean(axis=1)
    return "{:.3f} ({:.3f}–{:.3f})".format(np.mean(values), *np.quantile(means, [0.025, 0.975]))


def all_labels():
    """All training labels.

    Intervals are from 1,000 resamples of the test set. The baseline is scikit-learn's `LinearSVC` on sublinear
    tf-idf. "New documents" fits on the training texts alone and calls `predict`. The calibration error is the
    mean gap between confidence and accuracy.
    """
    TextClassifier().fit(["a b", "a c"], [0, 1])
    for name in FILES:
        texts, labels, is_train = load_corpus(name)
        expected = labels[~is_train]
        X = compute_tfidf(texts)
        model, seconds = fit_timed(TextClassifier(random_state=0), texts, labels, is_train)
        error = compute_calibration_error(
            model.probabilities_[~is_train].max(axis=1), model.labels_[~is_train] == expected
        )
        yield {
            "corpus": name,
            "method": "**default**",
            **format_scores(expected, model.labels_[~is_train]),
            "calibration error": round(error, 3),
            "seconds": seconds,
        }
        inductive = TextClassifier(random_state=0).fit(texts.filter(is_train), labels[is_train])
        yield {
            "method": "default, new documents",
            **format_scores(expected, inductive.predict(texts.filter(~is_train))),
        }
        if name == "R8":
            model, _ = fit_timed(
                TextClassifier(encoder=encode_cached, random_state=0), texts, labels, is_train
            )
            yield {"method": "default with MiniLM", **format_scores(expected, model.labels_[~is_train])}
        yield {
            "method": "linear SVM",
            **format_scores(
                expected, LinearSVC(random_state=0).fit(X[is_train], labels[is_train]).predict(X[~is_train])
            ),
        }
        yield {"method": "HyperGAT (Ding et al.)", "accuracy": f"{HYPERGAT[name]:.4f}"}


def few_labels():
    """Few labels.

    Each of five draws keeps a fraction of each class's training labels, rounded up. Mean test accuracy, with the
    bootstrap interval over the draws. The lead is the default's over the SVM, paired by draw.
    """
    for name in ("R8", "MR", "Ohsumed", "20NG"):
        texts, labels, is_train = load_corpus(name)
        X = compute_tfidf(texts)
        classes = [np.flatnonzero(is_train & (labels == label)) for label in np.unique(labels)]
        models = {"default": TextClassifier(random_state=0), "centroid": Centroid()} | (
            {} if name == "20NG" else {"zhou": Zhou()}
        )
        for fraction in (0.01,) if name == "20NG" else (0.01, 0.1):
            accuracies = {}
            for rng in np.random.default_rng(0).spawn(5):
                is_labeled = np.zeros(len(labels), dtype=bool)
                for rows in classes:
                    is_labeled[rng.choice(rows, math.ceil(fraction * len(rows)), replace=False)] = True
                predictions = {
                    key: fit_timed(model, texts, labels, is_labeled)[0].labels_
                    for key, model in models.items()
                }
                predictions["linear SVM"] = (
                    LinearSVC(random_state=0).fit(X[is_labeled], labels[is_labeled]).predict(X)
                )
                for key, predicted in predictions.items():
                    accuracies.setdefault(key, []).append((predicted == labels)[~is_train].mean())
            accuracies["lead"] = np.subtract(accuracies["default"], accuracies["linear SVM"])
            cells = {key: format_mean_and_interval(values) for key, values in accuracies.items()}
            yield {"corpus": name, "share": f"{fraction:.0%}", "labels": int(is_labeled.sum()), **cells}


def clustering():
    """Clustering.

    All documents, and the true number of classes. Means over seeds, ten for R8 and two for the rest, with their
    bootstrap intervals. The baseline is k-means on 100 unit-length LSA dimensions. The article has ARI 0.431 on R8's
    words and 0.512 on MiniLM's neighbours, and 0.410 for the best of its BERTopic runs.
    """
    for name in ("R8", "R52", "Ohsumed", "20NG"):
        texts, labels, _ = load_corpus(name)
        k = len(set(labels))
        seeds = range(10 if name == "R8" else 2)
        lsa = normalize(TruncatedSVD(100, random_state=0).fit_transform(compute_tfidf(texts)))
        variants = {"**default**": {}, "linkage": {"method": "linkage"}}
        if name == "R8":
            variants |= {
                "zhou": {"method": "zhou"},
                "**default on MiniLM**": {"encoder": encode_cached},
                "zhou on MiniLM": {"method": "zhou", "encoder": encode_cached},
            }
        runs = {
            variant: [
                TextClusterer(n_clusters=k, random_state=seed, **options).fit_predict(texts) for seed in seeds
            ]
            for variant, options in variants.items()
        }
        runs["k-means on LSA"] = [KMeans(k, n_init=3, random_state=seed).fit_predict(lsa) for seed in seeds]
        suggested = TextClusterer(random_state=0).fit(texts)
        runs[f"default, suggesting {suggested.n_clusters_} for {k} classes (one seed)"] = [suggested.labels_]
        for variant, clusterings in runs.items():
            ari, nmi = (
                [score(labels, clusters) for clusters in clusterings]
                for score in (adjusted_rand_score, normalized_mutual_info_score)
            )
            yield {
                "corpus": name,
                "method": variant,
                "ARI": format_mean_and_interval(ari),
                "worst ARI": round(min(ari), 3),
                "NMI": format_mean_and_interval(nmi),
            }


def closed_forms():
    """The article's closed-form methods.

    The seconds include building the hypergraph and four folds of cross-validation.
    """
    for name, published in ARTICLE.items():
        texts, labels, is_train = load_corpus(name)
        for (method, model), published_scores in zip(CLOSED_FORMS.items(), published, strict=True):
            _, seconds = fit_timed(model, texts, labels, is_train)
            cells = format_scores(labels[~is_train], model.labels_[~is_train])
            yield {
                "corpus": name,
                "method": method,
                **cells,
                "the article's": "{:.4f}, {:.4f}".format(*published_scores),
                "seconds": seconds,
            }


def networks():
    """The neural methods.

    One seed, on the CPU. The article's figures are means of three, and its seconds are wall clock on a laptop.
    HyperGAT runs on the version of R8 that has its punctuation, as in the article.
    """
    runs = [
        ("hgnn", HGNN(), "R8", "0.9539 in 80 s"),
        ("hypergat", HyperGAT(), "R8_sentences", "0.9665 in 181 s"),
        ("hypergat --lda", HyperGAT(lda=True), "R8_sentences", None),
    ]
    for method, model, name, published in runs:
        texts, labels, is_train = load_corpus(name)
        _, seconds = fit_timed(model.set_params(random_state=0, device="cpu"), texts, labels, is_train)
        yield {
            "method": method,
            **format_scores(labels[~is_train], model.labels_[~is_train]),
            "seconds": seconds,
            "the article's": published,
        }


def measure_command(texts, labels, is_train):
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "corpus.csv")
        pl.DataFrame({"text": texts, "label": np.where(is_train, labels, "").tolist()}).write_csv(path)
        seconds, megabytes = command("text", "classify", path, "-o", Path(directory, "out.csv"))
        is_correct = pl.read_csv(Path(directory, "out.csv"), infer_schema=False)["label"].to_numpy() == labels
    return {
        "command, s": round(seconds, 1),
        "peak MB": round(megabytes),
        "accuracy": is_correct[~is_train].mean(),
    }


def speed():
    """From text to predictions.

    Wall clock on every core, with the kernels compiled. The command also starts Python, reads and writes the
    tables, and cross-validates the linear baseline. The SVM's time is scikit-learn's, tf-idf included.
    """
    TextClassifier().fit(["a b", "a c"], [0, 1])
    for name in ("R8", "20NG"):
        texts, labels, is_train = load_corpus(name)
        fit_seconds, _ = timed(TextClassifier(random_state=0).fit, texts, np.where(is_train, labels, None))
        svm_seconds, _ = timed(
            lambda t, y, rows: LinearSVC().fit(compute_tfidf(t)[rows], y[rows]), texts, labels, is_train
        )
        yield {
            "corpus": name,
            "fit, s": round(fit_seconds, 1),
            "one SVM fit, s": round(svm_seconds, 1),
            **measure_command(texts, labels, is_train),
        }


TABLES = [all_labels, few_labels, clustering, closed_forms, networks, speed]
