"""Communities.

`BlockModel` with its defaults, told nothing, unless a table says otherwise. Scores are adjusted Rand indices (ARI)
against known classes. "Leiden" is igraph's, with two iterations at resolution 1, on the projection that gives each
pair of a group 1/(k − 1). CPU seconds are for one thread, without reading or compilation.
"""

import math
import time

import numpy as np

import hedgerow as hr
from benchmarks._partitions import (
    DISASSORTATIVE_MODELS,
    LABELLED,
    SCHOOLS,
    read_labelled,
    run_igraph_leiden,
    sample_disassortative,
    sample_partly_internal,
    sample_scaling_test,
)
from benchmarks.embedding import load
from benchmarks.harness import DATA, ROOT, timed
from hedgerow.communities import AttributedClusterer, BlockModel, SearchSettings
from hedgerow.communities.labels import compute_adjusted_rand_index

ATTRIBUTED = ("zoo", "citeseer", "cora_ca", "cora_cc", "ntu2012", "modelnet40", "dblp")


def warm_up():
    BlockModel(random_state=0).fit(sample_disassortative("diversity", 100)[0])


def score_blockmodel(H, truth, seed=0):
    start = time.process_time()
    model = BlockModel(random_state=seed, n_jobs=1).fit(H)
    return {
        "ARI": round(compute_adjusted_rand_index(model.labels_, truth), 3),
        "clusters": model.n_clusters_,
        "affinity": model.affinity_,
        "CPU seconds": round(time.process_time() - start, 2),
    }


def compare_with_leiden(name, H, truth, seeds):
    runs = [score_blockmodel(H, truth, seed) for seed in range(seeds)]
    means = {key: round(float(np.mean([run[key] for run in runs])), 3) for key in ("ARI", "CPU seconds")}
    baseline_ari = np.mean(
        [compute_adjusted_rand_index(run_igraph_leiden(H, seed), truth) for seed in range(seeds)]
    )
    affinities = ", ".join(sorted({run["affinity"] for run in runs}))
    return {"data": name, "Leiden ARI": round(float(baseline_ari), 3), **means, "affinity": affinities}


def labelled_sets():
    """Labelled sets.

    Means of five seeds, on the files as they are. Parties and departments are not the main structure of the last five.
    """
    warm_up()
    for name in LABELLED:
        yield compare_with_leiden(name, *read_labelled(name), 5)


def classification_sets():
    """Classification sets, without their features.

    Means of five seeds, on the sets whose projection is small enough to hand to igraph.
    The rule that chooses between blockmodel and projection was checked on these sets and those
    above, so neither table is a held-out test of it.
    """
    warm_up()
    for name in ATTRIBUTED:
        H, _, truth, _ = load(name)
        yield compare_with_leiden(name, H, truth, 5)


def with_features():
    """With features.

    `AttributedClusterer`, given the number of classes or choosing it. Means of three seeds.
    """
    for name in ("cora_cc", "cora_ca", "citeseer", "dblp", "zoo", "ntu2012"):
        H, X, truth, _ = load(name)
        row = {"data": name, "classes": int(truth.max()) + 1}
        for label, count in ("given", row["classes"]), ("chosen", None):
            models = [
                AttributedClusterer(n_clusters=count, random_state=seed, test_structure=False).fit(H, X)
                for seed in range(3)
            ]
            scores = [compute_adjusted_rand_index(model.labels_, truth) for model in models]
            row[f"ARI, {label}"] = round(float(np.mean(scores)), 3)
        yield row | {"clusters chosen": ", ".join(str(model.n_clusters_) for model in models)}


def planted_test():
    """The planted test of Chodrow, Veldt and Benson.

    Clusters of 200 nodes, and ten groups a node of sizes 2 to 4. 60% of the pairs lie within a cluster; all else is
    noise. The worst of five seeds, and one seed at 100,000 nodes. The paper's figure is for its all-or-nothing method,
    given the true parameters. At 2,000 nodes the search falls short: the true labels describe the data better.
    """
    warm_up()
    for n_nodes, seeds, published in [
        (2000, 5, None),
        (5000, 5, None),
        (10_000, 5, 0.41),
        (100_000, 1, None),
    ]:
        runs = [score_blockmodel(*sample_scaling_test(n_nodes), seed) for seed in range(seeds)]
        yield {"nodes": n_nodes, **min(runs, key=lambda run: run["ARI"]), "ARI in the paper": published}


def planted_million():
    """The planted test at a million nodes.

    The paper reports 0.52 for its all-or-nothing method and 0.81 when that refines a graph method, in about 14 hours.
    """
    warm_up()
    yield {"nodes": 1_000_000, **score_blockmodel(*sample_scaling_test(1_000_000))}


def planted_kinds():
    """Groups that mix the communities.

    Diversity: three clusters, degree 18, and 90% of the triples take one node from each. Two-groups: three clusters,
    degree 90, and 70% of the groups of six are three and three. Group-number: four clusters, degree 60, and a group of
    four that spans three clusters has 20 times the rate of any other. One seed; Leiden is run at 1,000 nodes.
    At degree 40 the last is near the limit of what pairs can show, and some samples are not recovered.
    """
    warm_up()
    for affinity in DISASSORTATIVE_MODELS:
        for n_nodes in (1_000, 50_000):
            H, truth = sample_disassortative(affinity, n_nodes)
            baseline_ari = (
                round(compute_adjusted_rand_index(run_igraph_leiden(H), truth), 3)
                if n_nodes == 1_000
                else None
            )
            yield {
                "planted": affinity,
                "nodes": n_nodes,
                **score_blockmodel(H, truth),
                "Leiden ARI": baseline_ari,
            }


def recovery_threshold():
    """Where recovery begins.

    ![ARI against signal, for three mixes of sizes](../images/recovery.png)

    1,000 nodes in ten clusters, with 15 memberships a node split evenly between pairs and groups of five. The signal
    is the share of groups that lie within one cluster, at the sizes named; all others are noise. One seed a point.
    """
    from matplotlib.figure import Figure

    fractions = np.arange(1, 9) / 10
    rows = []
    figure = Figure(figsize=(8, 2.6), layout="constrained")
    mixes = {"pairs": (2,), "both sizes": (2, 5), "groups of five": (5,)}
    for (name, sizes), axes in zip(mixes.items(), figure.subplots(1, 3, sharey=True), strict=True):
        curves = {"all-or-nothing": [], "default": [], "Leiden": []}
        for share in fractions:
            H, truth = sample_partly_internal(1000, 10, {2: 3750, 5: 1500}, dict.fromkeys(sizes, share))
            whole = BlockModel(affinity="all-or-nothing", random_state=0).fit(H).labels_
            labelings = whole, BlockModel(random_state=0).fit(H).labels_, run_igraph_leiden(H)
            for scores, labels in zip(curves.values(), labelings, strict=True):
                scores.append(round(compute_adjusted_rand_index(labels, truth), 2))
        for (method, scores), style in zip(curves.items(), ("C0--", "C2o-", "C1s-"), strict=True):
            axes.plot(fractions, scores, style, label=method, markersize=3)
            rows.append(
                {"signal in": name, "method": method, **dict(zip(map(str, fractions), scores, strict=True))}
            )
        axes.set(title=f"Signal in {name}", xlabel="Share within one cluster")
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("ARI")
    figure.axes[0].legend(frameon=False)
    (ROOT / "docs" / "images").mkdir(exist_ok=True)
    figure.savefig(ROOT / "docs" / "images" / "recovery.png", dpi=100)
    return rows


def speed():
    """Speed.

    Wall-clock seconds on every core, best of three on the small sets. Leiden's include building the projection.
    The blockmodel's include its own run on the projection, five affinities and a restart.
    """
    warm_up()
    sets = {name: read_labelled(name)[0] for name in (*SCHOOLS, "walmart-trips")}
    sets |= {
        "email-Eu": hr.read(DATA / "benson" / "email-Eu.txt.gz"),
        "planted, 10,000 nodes": sample_scaling_test(10_000)[0],
    }
    for name, H in sets.items():
        repeats = 3 if H.n_incidences < 100_000 else 1
        models = {
            "default": BlockModel(random_state=0),
            "projection": BlockModel(affinity="projection", random_state=0),
        }
        seconds = {f"{key} seconds": timed(model.fit, H, repeats=repeats)[0] for key, model in models.items()}
        yield {
            "data": name,
            "incidences": H.n_incidences,
            **seconds,
            "Leiden seconds": timed(run_igraph_leiden, H, repeats=repeats)[0],
        }


ABLATIONS = [
    ("small_input_incidences", 0),
    ("small_input_incidences", math.inf),
    ("medium_input_incidences", 0),
    ("min_fine_resolution", 0),
    ("warm_up_iterations", 0),
    ("max_iterations", 100),
    ("final_iterations", 8),
    ("tol", 0),
    ("min_lookahead_iterations", math.inf),
    ("expected_cost_reduction", 0),
    ("decisive_saving_ratio", math.inf),
    ("sufficient_saving_ratio", math.inf),
    ("max_spectral_clusters", 12),
    ("min_small_edge_fraction", 0),
    ("min_weak_signal_degree", 0),
    ("min_weak_signal_degree", math.inf),
    ("min_eigengap", 0),
    ("min_weak_eigengap", 0.04),
    ("max_eigenvector_kurtosis", math.inf),
    ("kmeans_restarts", 1),
    ("burn_in_sweeps", 0),
    ("max_sampling_iterations", 1000),
    ("sampling_tol", 0),
    ("coarser_cost_ratio", 0),
    ("stability_margin", 0),
    ("decisive_stability_margin", 0.08),
    ("coarser_stability_margin", 0.08),
    ("min_effective_fraction", 0),
]
"""For each setting, a value that removes or relaxes its rule."""


def load_ablation_inputs():
    inputs = {name: read_labelled(name) for name in LABELLED[:5]}
    for name in ("zoo", "citeseer", "cora_ca", "cora_cc", "ntu2012"):
        H, _, truth, _ = load(name)
        inputs[name] = H, truth
    H, truth = inputs[SCHOOLS[0]]
    counts = np.random.default_rng(0).zipf(2, H.n_edges).clip(max=100)
    inputs["duplicates"] = (
        hr.Hypergraph.from_edges(
            [edge for edge, count in zip(H.to_edges(), counts, strict=True) for _ in range(count)],
            nodes=H.node_ids,
        ),
        truth,
    )
    inputs |= {name: sample_disassortative(name, 500) for name in DISASSORTATIVE_MODELS}
    inputs["planted"] = sample_scaling_test(4000)
    inputs["small planted"] = sample_scaling_test(2000)
    for name, fractions in {"pairs": {2: 0.6}, "fives": {5: 0.6}, "both": {2: 0.3, 5: 0.3}}.items():
        inputs[f"weak {name}"] = sample_partly_internal(1000, 10, {2: 3750, 5: 1500}, fractions)
    inputs["noise"] = sample_partly_internal(1000, 10, {2: 2000, 4: 2000}, {})
    return inputs


def fit_with_settings(inputs, settings):
    model = BlockModel(random_state=0, n_jobs=1, test_structure=False, settings=settings)
    start = time.process_time()
    labels = {name: model.fit_predict(H) for name, (H, _) in inputs.items()}
    return labels, time.process_time() - start


def ablation():
    """Removing each threshold of the search.

    Each row changes one field of `SearchSettings` to remove or relax its rule. One seed on 20 inputs: the first five
    labelled sets, five classification sets, a school with duplicate edges, eight planted models and noise. "Small
    planted" is the planted test at 2,000 nodes, where the random stream alone moves ARI by a tenth.

    Of the settings that change no labels here, two bound loops, two save time, and the two `coarser` ones decide the
    result on house-resolutions at another seed. Without the kurtosis limit, ARI on walmart-trips falls from 0.156 to 0.
    `stability_margin` decides the result on NDC-classes, which has no labels.
    The rules for over four million incidences, and for a fixed number of clusters, are not tested.
    """
    warm_up()
    inputs = load_ablation_inputs()
    expected, default_seconds = fit_with_settings(inputs, SearchSettings())
    for setting, value in ABLATIONS:
        actual, seconds = fit_with_settings(inputs, SearchSettings(**{setting: value}))
        changes = {
            name: compute_adjusted_rand_index(actual[name], truth)
            - compute_adjusted_rand_index(expected[name], truth)
            for name, (_, truth) in inputs.items()
            if not np.array_equal(actual[name], expected[name])
        }
        worst = min(changes, key=changes.get, default=None)
        best = max(changes, key=changes.get, default=None)
        yield {
            "setting": f"`{setting}={value}`",
            "inputs changed": len(changes),
            "largest ARI loss": f"{-changes[worst]:.3f} ({worst})" if worst and changes[worst] < 0 else None,
            "largest ARI gain": f"{changes[best]:.3f} ({best})" if best and changes[best] > 0 else None,
            "CPU, times the default": seconds / default_seconds,
        }


TABLES = [
    labelled_sets,
    classification_sets,
    with_features,
    planted_test,
    planted_million,
    planted_kinds,
    recovery_threshold,
    speed,
    ablation,
]
