"""Patterns, recommendations, matches and outliers.

Times are CPU times on one thread, after the kernels have compiled. Every method has its default settings.
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.metrics import roc_auc_score

import hedgerow as hr
from benchmarks.harness import DATA, ROOT
from hedgerow.prediction.completion.index import SIMPLE_SCORERS, CompletionIndex, Queries

PATHS = {"groceries": "users/groceries.csv", "walmart-trips": "labelled/walmart-trips.txt.gz"}
UNTIMED_DATASETS = ("groceries", "walmart-trips", "email-Eu", "contact-high-school", "NDC-classes")
TIMED_DATASETS = ("email-Enron", "email-Eu", "contact-high-school", "contact-primary-school", "NDC-classes")


def read_dataset(name):
    return hr.read(DATA / PATHS.get(name, f"benson/{name}.txt.gz"), format="lines")


def measure_cpu(function, *arguments, repeats=1):
    """Return (the least CPU seconds on one thread, the last result)."""
    seconds = []
    for _ in range(repeats):
        with hr.workers(1):
            start = time.process_time()
            result = function(*arguments)
            seconds.append(time.process_time() - start)
    return min(seconds), result


def significance():
    """Significant patterns.

    A shuffle keeps every size and degree and has no real pattern, so at a false discovery rate of 5% about one
    shuffle in 20 may list any.
    """
    for name in UNTIMED_DATASETS[:3]:
        H = read_dataset(name)
        seconds, patterns = measure_cpu(hr.patterns.find_patterns, H, repeats=2)
        shuffles = (hr.generators.shuffle(H, random_state=seed) for seed in range(20))
        yield {
            "data": name,
            "patterns": len(patterns),
            "seconds": seconds,
            "of 20 shuffles, with any pattern": sum(
                len(hr.patterns.find_patterns(null)) > 0 for null in shuffles
            ),
        }


def itemsets():
    """Frequent itemsets.

    rusket 0.1.101 runs on one thread in Python 3.13 (`RUSKET_PYTHON`), right after Hedgerow. Its time is the best of
    FP-growth and Eclat, on sparse and dense input. It returns a frame with the members, so the last column
    gives Hedgerow's time with them too (`Itemsets.sets`).
    The mushroom table (`MUSHROOM_PATH`) has 8,124 rows of 22 items.
    """
    cases = [
        (name, read_dataset(name), counts)
        for name, counts in (("groceries", (10, 3)), ("walmart-trips", (10,)))
    ]
    cases.append(("mushroom", hr.read(os.environ["MUSHROOM_PATH"]), (1625, 812, 406)))
    for name, H, min_counts in cases:
        for min_count in min_counts:
            seconds, result = measure_cpu(hr.patterns.mine_itemsets, H, min_count, repeats=5)
            listing_seconds = measure_cpu(
                lambda *data: hr.patterns.mine_itemsets(*data).sets, H, min_count, repeats=3
            )[0]
            with tempfile.TemporaryDirectory() as directory:
                path = Path(directory) / "matrix.npz"
                sparse.save_npz(path, sparse.csr_matrix(H.incidence.T, dtype=np.int8))
                command = [
                    os.environ["RUSKET_PYTHON"],
                    "-P",
                    ROOT / "benchmarks/_rusket.py",
                    path,
                    str(min_count),
                ]
                output = subprocess.check_output(
                    command, env=os.environ | {"RAYON_NUM_THREADS": "1"}, text=True
                )
            peer_seconds, method, peer_count = output.split()
            assert int(peer_count) == len(result)
            yield {
                "data": name,
                "min_count": min_count,
                "itemsets": len(result),
                "rusket, ms": 1000 * float(peer_seconds),
                "its method": method,
                "Hedgerow, ms": 1000 * seconds,
                "times faster": float(peer_seconds) / seconds,
                "with members, ms": 1000 * listing_seconds,
            }


def hide_members(H):
    """Return (history, queries, hidden ids). The test edges are the last fifth or, without times, a random fifth."""
    H = hr.transforms.take_edges(H, H.sizes > 1)
    rng = np.random.default_rng(0)
    test_count = H.n_edges // 5
    if H.times is None:
        test_edges = rng.permutation(H.n_edges)[:test_count]
    else:
        test_edges = rng.permutation(np.argsort(H.times, kind="stable")[-test_count:])
    history = hr.transforms.take_edges(H, np.setdiff1d(np.arange(H.n_edges), test_edges))
    history = hr.transforms.filter_nodes(history, min_degree=1)
    known_ids = set(history.node_ids.tolist())
    queries, hidden_ids = [], []
    for members in hr.transforms.take_edges(H, test_edges).to_edges():
        hidden_id = members.pop(rng.integers(len(members)))
        if hidden_id in known_ids and known_ids.intersection(members):
            queries.append(members)
            hidden_ids.append(hidden_id)
    return history, queries[:2000], hidden_ids[:2000]


def compute_calibration_error(probabilities, is_hit):
    """Return the expected calibration error over ten bins of equal width."""
    bins = np.minimum(probabilities * 10, 9).astype(int)
    return round(np.abs(np.bincount(bins, probabilities - is_hit)).sum() / len(bins), 3)


def evaluate_recommender(name, H):
    history, queries, hidden_ids = hide_members(H)
    fit_seconds, recommender = measure_cpu(hr.prediction.Recommender(random_state=0).fit, history)
    query_seconds, result = measure_cpu(recommender.recommend, queries, 100)
    hidden_nodes = history.node_positions(hidden_ids)
    is_hit = result.nodes == hidden_nodes[result.query_indices]
    mrr = (is_hit / result.ranks).sum() / len(queries)
    index = CompletionIndex(history, timed=False)
    candidates, _ = index.find_candidates(Queries(result.queries, result.queries.sizes, hidden_nodes), 1)
    simple_mrr = dict(zip(SIMPLE_SCORERS, candidates.reciprocal_ranks.mean(axis=0).tolist(), strict=True))
    best = max(simple_mrr, key=simple_mrr.get)
    row = {
        "data": name,
        "queries": len(queries),
        "recall at 10": round(is_hit[result.ranks <= 10].sum() / len(queries), 3),
        "MRR": round(mrr, 3),
        "popularity": round(simple_mrr["popularity"], 3),
        "best simple scorer": f"{simple_mrr[best]:.3f} {best}",
        "ratio": round(mrr / simple_mrr[best], 2),
    }
    for k in (10, 1):
        is_shown = result.ranks <= k
        row[f"calibration error, top {k}"] = compute_calibration_error(
            result.probabilities[is_shown], is_hit[is_shown]
        )
    return row | {"fit, seconds": fit_seconds, "query, ms": 1000 * query_seconds / len(queries)}


def recommendations():
    """Recommendations.

    One member is hidden from each edge of a random fifth, and every other known node is a candidate. MRR is the mean
    reciprocal rank, cut at 100. The best simple scorer is selected in hindsight; its EASE covers the 1,000 most
    frequent nodes. The last three files list each group once, so part of the gain there is from learning that a known
    group never returns. On 164 queries, the calibration error of the top 1 is mostly sampling noise.
    """
    hr.prediction.Recommender().fit(hr.example()).recommend([])
    for name in UNTIMED_DATASETS:
        yield evaluate_recommender(name, read_dataset(name))


def timed_recommendations():
    """Recommendations over time.

    As above, but with every occurrence of each group, and tested on the last fifth. The simple scorers ignore time.
    """
    for name in TIMED_DATASETS:
        yield evaluate_recommender(name, hr.read(DATA / f"benson/{name}.temporal.tsv.gz"))


def matching():
    """Matching a list.

    A list of 300 names against 20,000 random sets of 15 to 300 of 20,000 names.
    """
    rng = np.random.default_rng(0)
    names = np.array([f"GENE{index}" for index in range(20_000)], dtype=object)
    indptr = np.append(0, np.cumsum(rng.integers(15, 301, 20_000)))
    H = hr.Hypergraph.from_positions(indptr, rng.integers(20_000, size=indptr[-1]), names)
    for background in (None, names[:15_000].tolist()):

        def run_match(background=background):
            return hr.patterns.match_edges(H, names[:300].tolist(), background=background)

        yield {
            "background": "the data" if background is None else "15,000 names",
            "test, ms": 1000 * measure_cpu(run_match, repeats=5)[0],
            "with the frame, ms": 1000 * measure_cpu(lambda run=run_match: run().to_frame(), repeats=5)[0],
        }


def replace_members(H, min_size, seed):
    """Return `H` with half the members of 5% of its edges replaced by nodes drawn by degree, and a mask of those."""
    rng = np.random.default_rng(seed)
    edges = H.to_edges()
    eligible = np.flatnonzero(H.sizes >= min_size)
    is_corrupt = np.isin(np.arange(H.n_edges), rng.choice(eligible, len(eligible) // 20, replace=False))
    for index in np.flatnonzero(is_corrupt):
        original = edges[index]
        members = rng.permutation(original)[len(original) // 2 :].tolist()
        while len(members) < len(original):
            node_id = H.node_ids[rng.choice(H.members)]
            if node_id not in members and node_id not in original:
                members.append(node_id)
        edges[index] = members
    return hr.Hypergraph.from_edges(edges), is_corrupt


def outliers():
    """Outliers.

    In 5% of the edges, half the members are replaced by nodes drawn by degree. The AUC for finding those edges is the
    mean of five seeds.
    """
    for name in UNTIMED_DATASETS:
        H = read_dataset(name)
        row = {"data": name}
        for min_size in (2, 3):
            scores = []
            for seed in range(5):
                corrupt, is_corrupt = replace_members(H, min_size, seed)
                result = hr.patterns.find_outliers(corrupt)
                is_tested = result.edges.sizes >= min_size
                scores.append(
                    roc_auc_score(is_corrupt[result.edges.edge_ids[is_tested]], result.scores[is_tested])
                )
            row[f"AUC, {min_size} or more members"] = round(np.mean(scores), 3)
        yield row | {"seconds": measure_cpu(hr.patterns.find_outliers, H)[0]}


TABLES = [significance, itemsets, recommendations, timed_recommendations, matching, outliers]
