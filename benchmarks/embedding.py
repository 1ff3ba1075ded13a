"""Embedding and classifying nodes.

The protocol is HyperFuse's. Each embedding is scored by logistic regression on the first three of TriCL's
10/10/80 splits (test accuracy and macro-F1), and by k-means with five seeds (NMI and ARI), all in per cent.
Published figures are from the HyperFuse paper, whose seconds are on an NVIDIA T1000. The defaults' settings
were chosen on validation nodes.

Each row names its machine. Seconds are wall-clock and, except in the last table, upper bounds from a shared machine.
`HEDGEROW_BENCHMARK_DEVICE=cuda` moves the neural tables to a GPU.
"""

import dataclasses
import functools
import os
import platform
import re
from pathlib import Path

import numpy as np
from scipy import sparse
lazy import torch
lazy from sklearn.cluster import KMeans
lazy from sklearn.metrics import adjusted_rand_score, f1_score, normalized_mutual_info_score

import hedgerow as hr
from benchmarks.harness import DATA, python_process, timed
from benchmarks.scores import compute_calibration_error

DATASETS = ("cora_cc", "cora_ca", "citeseer", "20news", "dblp", "ntu2012")
SEEDS = (0, 1, 2)
DEVICE = os.environ.get("HEDGEROW_BENCHMARK_DEVICE", "cpu")
NETWORKS = ("hgnn", "hnhn", "unigcnii", "allset")
CLASSIFIERS = ("logistic", "mlp", *NETWORKS)
METHOD_DATASETS = {
    "tricl": DATASETS[:4],
    "se-hssl": DATASETS[:4],
    "villain": DATASETS[:1],
    "hypeboy": DATASETS[:4],
}

# Accuracy and NMI. None means that no published figure is available.
PUBLISHED = {
    "hyperfuse": {
        "cora_cc": (80.18, 55.68), "cora_ca": (81.11, 49.04), "citeseer": (70.23, 42.19),
        "20news": (79.71, 43.59), "dblp": (89.39, 55.21), "ntu2012": (74.91, None),
    },
    "tricl": {
        "cora_cc": (None, 55.20), "cora_ca": (None, 50.03), "citeseer": (None, 44.12),
        "20news": (77.22, 31.36), "dblp": (89.99, 62.33),
    },
    "se-hssl": {
        "cora_cc": (None, 54.35), "cora_ca": (None, 46.53), "citeseer": (None, 42.80), "20news": (76.31, 38.17),
    },
    "villain": {
        "cora_cc": (None, 36.56), "cora_ca": (None, 9.43), "citeseer": (None, 24.93),
        "20news": (79.20, 38.91), "dblp": (75.08, 37.99), "modelnet40": (86.54, 75.23),
    },
    "hypeboy": {
        "cora_cc": (None, 42.68), "cora_ca": (None, 44.76), "citeseer": (None, 39.01),
        "20news": (79.84, 31.61), "dblp": (90.27, 59.42),
    },
}  # fmt: skip
PUBLISHED_SECONDS = {"cora_cc": 5.2, "cora_ca": 6.6, "citeseer": 7.8, "20news": 17.7, "dblp": 110.0}
PUBLISHED_ON_DBLP = {"logistic": 89.39, "mlp": 88.88, "hgnn": 86.80, "hnhn": 89.23, "unigcnii": 88.26}

# The authors' settings for each set, where they differ from the defaults, which are those for Cora-CC.
SETTINGS = {
    "tricl": (
        "n_components learning_rate max_iter feature_rate member_rate temperatures group_weight member_weight",
        {
            "cora_ca": (512, 1e-4, 800, 0.3, 0.2, (0.6, 0.5, 0.6), 0.5, 0.5),
            "citeseer": (512, 5e-5, 500, 0.4, 0.4, (1, 1, 0.8), 4, 2),
            "dblp": (256, 5e-3, 500, 0.2, 0.2, (0.8, 0.2, 1), 1 / 16, 1 / 4),
            "20news": (256, 1e-3, 500, 0.1, 0.4, (1, 0.8, 1), 1 / 16, 1 / 16),
        },
    ),
    "se-hssl": (
        "n_components learning_rate weight_decay max_iter mask_rate decorrelation n_rings temperature ceiling "
        "group_weight member_weight",
        {
            "cora_ca": (512, 3.7e-4, 0.053, 160, 0.05, (3e-4, 1e-5), 4, 0.5, 0.65, 1, 0),
            "citeseer": (256, 3.5e-4, 0.2, 265, 0.1, (2e-5, 7.5e-4), 4, 0.35, 0.65, 1, 0.18),
            "20news": (512, 3e-4, 0, 50, 0.05, (5e-4, 1e-4), 1, 1, 0.6, 1, 0.01),
        },
    ),
}


@functools.cache
def load(name):
    """Return the hypergraph, the features or None, the labels and the first three splits."""
    with np.load(DATA / "attributed" / f"{name}.npz") as file:

        def read_matrix(key, values):
            return sparse.csr_array(
                (values, file[f"{key}_indices"], file[f"{key}_indptr"]), file[f"{key}_shape"]
            )

        H = hr.Hypergraph.from_incidence(read_matrix("inc", np.ones(len(file["inc_indices"]))))
        X = read_matrix("feat", file["feat_data"]) if "feat_data" in file else file.get("feat_dense")
        return H, X, file["labels"].astype(int), file["splits"][:3]


def describe_machine(device):
    if device == "cuda":
        return torch.cuda.get_device_name()
    cpu_info = Path("/proc/cpuinfo")
    match = re.search(r"model name\s*: (.*)", cpu_info.read_text()) if cpu_info.exists() else None
    name = re.sub(r"\(R\)| Processor", "", match[1]) if match else platform.machine()
    return f"{name}, threads: {os.environ.get('OMP_NUM_THREADS', os.cpu_count())}"


@functools.cache
def fit_embedding(method, name, seed, device):
    """Return (seconds, vectors). ``method`` may end in ``+bare`` for no features, or ``+STAGE`` to leave it out."""
    H, X, _, _ = load(name)
    method, _, without = method.partition("+")
    if method == "raw":
        return 0.0, X
    keys, values = SETTINGS.get(method, ("", {}))
    options = dict(zip(keys.split(), values.get(name, ()), strict=False))
    options |= {without: False} if without not in ("", "bare") else {}
    options |= {} if method == "fast" else {"device": device}
    model = hr.embedding.METHODS[method](random_state=seed, **options)
    if method == "hyperfuse":  # PyTorch takes seconds to start.
        dataclasses.replace(model, max_iter=1).fit(*load("zoo")[:2])
    return timed(model.fit_transform, H, None if without == "bare" or method == "villain" else X)


def score_classifier(classifier, name, X, seed=0, device="cpu"):
    """Return a classifier's mean figures on the test nodes of the three splits."""
    H, _, labels, splits = load(name)
    rows = []
    for split_index, split in enumerate(splits):
        options = {"random_state": 100 * seed + split_index}
        is_labeled = split == 0
        if classifier in NETWORKS:
            options |= {"validation": np.flatnonzero(split == 1), "scale": False, "device": device}
            is_labeled = split < 2
        model = hr.classification.METHODS[classifier](**options)
        seconds, _ = timed(model.fit, H, np.where(is_labeled, labels, None), X)
        expected, predictions, confidence = (
            each[split == 2] for each in (labels, model.labels_, model.confidence_)
        )
        is_correct = predictions == expected
        rows.append(
            {
                "accuracy": 100 * is_correct.mean(),
                "macro-F1": 100 * f1_score(expected, predictions.astype(int), average="macro"),
                "ECE": compute_calibration_error(confidence, is_correct),
                "seconds": seconds,
            }
        )
    return average_rows(rows)


def score_embedding(method, name, seed, device):

    seconds, vectors = fit_embedding(method, name, seed, device)
    labels = load(name)[2]
    scores = score_classifier("logistic", name, vectors)
    clusterings = [
        KMeans(labels.max() + 1, n_init=10, random_state=each).fit_predict(vectors) for each in range(5)
    ]
    return {
        "accuracy": scores["accuracy"],
        "macro-F1": scores["macro-F1"],
        "NMI": 100 * np.mean([normalized_mutual_info_score(labels, each) for each in clusterings]),
        "ARI": 100 * np.mean([adjusted_rand_score(labels, each) for each in clusterings]),
        "seconds": seconds,
        "machine": describe_machine(device),
    }


def score_classifier_on_embedding(classifier, method, name, device):
    scores = score_classifier(classifier, name, fit_embedding(method, name, 0, device)[1], device=device)
    return scores | {"machine": describe_machine(device if classifier in NETWORKS else "cpu")}


def average_rows(rows):
    """Return the mean of each column of numbers, and the distinct values of each column of text."""
    columns = {key: [row[key] for row in rows] for key in rows[0]}
    return {
        key: "; ".join(dict.fromkeys(values)) if isinstance(values[0], str) else float(np.mean(values))
        for key, values in columns.items()
    }


def build_embedding_row(method, name, seeds, device, reference_method=None):
    runs = [score_embedding(method, name, seed, device) for seed in seeds]
    scores = average_rows(runs) | {"seconds": float(np.median([run["seconds"] for run in runs]))}
    accuracy, nmi = PUBLISHED.get(reference_method or method, {}).get(name, (None, None))
    return {"method": method, "set": name, "published accuracy": accuracy, "published NMI": nmi, **scores}


def append_mean_row(rows, **names):
    """Yield the rows, and then the mean of each column that is filled."""
    yield from rows
    complete_columns = [
        key for key in rows[0] if key != "machine" and all(row[key] is not None for row in rows)
    ]
    yield average_rows([{key: row[key] for key in complete_columns} for row in rows]) | names


def with_features():
    """FastEmbedding and HyperFuse.

    Means of three seeds, and the median seconds of the embedding alone. The published figures are HyperFuse's.
    """
    for method, device in (("fast", "cpu"), ("hyperfuse", DEVICE)):
        rows = [
            build_embedding_row(method, name, SEEDS, device, reference_method="hyperfuse")
            | {"published seconds": PUBLISHED_SECONDS.get(name)}
            for name in DATASETS
        ]
        yield from append_mean_row(rows, set="**mean**")


def on_a_cpu():
    """HyperFuse on a CPU.

    The four small sets, with three seeds as above. A CPU draws other masks than a GPU, so the two agree as two
    seeds do.
    """
    for name in (*DATASETS[:3], "ntu2012"):
        fast, row = (build_embedding_row(method, name, SEEDS, "cpu") for method in ("fast", "hyperfuse"))
        yield row | {"times FastEmbedding's seconds": round(row["seconds"] / fast["seconds"])}


def without_features():
    """FastEmbedding without features.

    Means of three seeds. The published figures are VilLain's.
    """
    for name in PUBLISHED["villain"]:
        yield build_embedding_row("fast+bare", name, SEEDS, "cpu", reference_method="villain") | {
            "method": "fast"
        }


def score_default_classifier(name, inputs):
    return score_classifier("blend", name, load(name)[1] if inputs == "yes" else None) | {
        "machine": describe_machine("cpu")
    }


def default_classifier():
    """The default classifier.

    It sees the training labels only. ECE is the expected calibration error in ten bins, and the seconds include
    the embedding and the cross-validation.
    """
    for inputs in ("yes", "no"):
        rows = [
            {"set": name, "features": inputs} | score_default_classifier(name, inputs) for name in DATASETS
        ]
        yield from append_mean_row(rows, set="**mean**")


def published_methods():
    """TriCL, SE-HSSL, VilLain and HypeBoy.

    Seed 0, with the authors' settings for each set. The published runs on DBLP and 20News took from half an
    hour to over a day, so DBLP is left out, and 20News is run on a GPU only. VilLain, the slowest, is run on one set.
    """
    for method, names in METHOD_DATASETS.items():
        for name in names:
            if DEVICE == "cuda" or name != "20news":
                yield build_embedding_row(method, name, [0], DEVICE)


def classifiers_on_dblp():
    """Classifiers on HyperFuse's embedding of DBLP.

    Seed 0. The networks keep the epoch that is best on the validation nodes. Seconds are for one split.
    """
    for name in CLASSIFIERS:
        scores = score_classifier_on_embedding(name, "hyperfuse", "dblp", DEVICE)
        yield {"classifier": name, "published accuracy": PUBLISHED_ON_DBLP.get(name), **scores}


def every_pair():
    """Classifiers on features and embeddings.

    Cora-CC, seed 0. Each cell is accuracy / macro-F1 / seconds for one split. Spreading uses no features, so it
    has one cell. The other embeddings get their rows when the table is made on a GPU.
    """
    for method in ("raw", *(hr.embedding.METHODS if DEVICE == "cuda" else ("fast", "hyperfuse"))):
        row = {"embedding": method}
        for name in (*CLASSIFIERS, "spreading") if method == "raw" else CLASSIFIERS:
            scores = score_classifier_on_embedding(name, method, "cora_cc", DEVICE)
            row[name] = "{accuracy:.1f} / {macro-F1:.1f} / {seconds:.1f}".format_map(scores)
        yield row | {"machine": score_classifier_on_embedding("hgnn", method, "cora_cc", DEVICE)["machine"]}


def ablation():
    """HyperFuse with one stage switched off.

    Cora-CA, seed 0.
    """
    for stage in ("", "spectral", "summaries", "utilities", "encoder"):
        method = f"hyperfuse+{stage}".rstrip("+")
        yield {"without": stage or "nothing", **score_embedding(method, "cora_ca", 0, "cpu")}


def score_logistic(method, name, X, seed=0):
    vectors = hr.embedding.METHODS[method](random_state=seed).fit_transform(load(name)[0], X)
    return round(score_classifier("logistic", name, vectors)["accuracy"], 1)


def noise_features():
    """The defaults with noise for features.

    Accuracy with Gaussian noise in the shape of the real features (100 columns if there are none), and without
    features. Seed 0.
    """
    for name in ("zoo", "mushroom", "modelnet40", *DATASETS):
        H, X, _, _ = load(name)
        shape = (H.n_nodes, 100) if X is None else X.shape
        noise = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
        row = {"set": name}
        for label, features in ("noise", noise), ("none", None):
            row[f"embedding, {label}"] = score_logistic("fast", name, features)
            row[f"classifier, {label}"] = round(score_classifier("blend", name, features)["accuracy"], 1)
        yield row


def measure_process(call):
    seconds, megabytes = python_process("-c", f"from benchmarks.embedding import *; {call}")
    return {"process seconds": seconds, "peak MB": megabytes, "machine": describe_machine("cpu")}


def speed():
    """Time and memory on Cora.

    On an idle machine. "Seconds" is the embedding alone; the process also imports and reads the data.
    """
    for name in ("cora_cc", "cora_ca"):
        for method in ("fast", "hyperfuse"):
            row = {"set": name, "method": method, "seconds": fit_embedding(method, name, 0, "cpu")[0]}
            yield row | measure_process(f"fit_embedding({method!r}, {name!r}, 0, 'cpu')")


TABLES = [
    with_features, on_a_cpu, without_features, default_classifier, published_methods, classifiers_on_dblp, every_pair,
    ablation, noise_features, speed,
]  # fmt: skip
