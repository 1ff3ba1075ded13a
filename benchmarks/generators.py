"""Generators and their comparison.

The five data sets are those of Di Pasquale, Antelmi, Polato and Spagnuolo, "Hypergraph Generation with Latent
Diffusion" (2026), from Benson and others (2018). Figures marked "paper" are theirs. Ours are means of five samples.
"""

import csv
from functools import cache, partial
from tempfile import TemporaryDirectory

import numpy as np
from scipy import stats

import hedgerow as hr
from benchmarks.harness import DATA, SHARED, command, timed
from hedgerow.comparison import FAMILIES

SETS = ("NDC-classes", "contact-high-school", "contact-primary-school", "email-Enron", "email-Eu")
BASELINES = {
    "HyperDK00": ("hyperdk", {"node_level": 0, "edge_level": 0}),
    "HyperDK11": ("hyperdk", {}),
    "HyperLap": ("hyperlap", {}),
    "HyperLap+": ("hyperlap-plus", {}),
    "HyperPLR": ("hyperplr", {}),
    "HyperPA": ("hyperpa", {}),
    "NaivePA": ("naivepa", {}),
    "SubsetSampling": ("subset-sampling", {}),
    "THera": ("thera", {}),
}
WALMART = DATA / "labelled/walmart-trips.txt.gz"


def read_dataset(name):
    return hr.read(DATA / f"benson/{name}.txt.gz")


@cache
def read_published_scores(name):
    """Return {model: {score: mean}} for the generators of the paper's two settings."""
    models = {}
    with (SHARED / "published/janus.csv").open() as file:
        for row in csv.DictReader(file):
            if (
                row["dataset"] == name
                and row["setting"].endswith("constrained")
                and "rank" not in row["metric"]
            ):
                models.setdefault(row["model"], {})[row["metric"]] = float(row["mean"])
    return models


def compute_mean_scores(H, samples, metrics="higher_order", aligned=False):
    scores = hr.comparison.compare_all(H, samples, metrics=metrics, aligned=aligned)
    result = {name: float(np.mean([row_scores[name] for row_scores in scores])) for name in scores[0]}
    return result | {"copies": float(np.mean([row_scores.copying.copy_share or 0 for row_scores in scores]))}


@cache
def sample_twins(name):
    return hr.generators.Twin(random_state=0).fit(read_dataset(name)).samples(5)


def twin():
    """The twin beside the best published models.

    Lower is closer. HNS is no independent test of the twin: it keeps or fits six of the seven features of HNS, and
    on small data picks its last state by the seventh. HPD is not fitted, but on small data (NDC-classes and
    email-Enron) the longest distance, to which HPD is sensitive, is. "Baseline" is the best of the paper's nine.
    """
    for name in SETS:
        measured = compute_mean_scores(read_dataset(name), sample_twins(name))
        paper = read_published_scores(name)
        row = {"data": name}
        for score in ("hns", "hpd"):
            best = min(row_scores[score] for model, row_scores in paper.items() if "Janus" not in model)
            row[score.upper()] = measured[score]
            row[f"{score.upper()}, JanusNC (paper)"] = paper["JanusNC"][score]
            row[f"{score.upper()}, baseline (paper)"] = best
        yield row | {"copy share": measured["copies"]}


def ranks():
    """The twin's place in each family of scores.

    Its place by average rank among the paper's eleven models and itself, with the model that comes first where it
    does not. Sizes, degrees and counts (most of micro and size) are kept exactly; links of the projection and HNS
    are fitted; a fitted likeness of neighbours steers clustering and triangles; the rest are not fitted.
    """
    for name in SETS:
        paper = read_published_scores(name)
        shared = [
            score for score in paper["JanusNC"] if all(score in row_scores for row_scores in paper.values())
        ]
        measured = {
            score: round(mean, 4)
            for score, mean in compute_mean_scores(read_dataset(name), sample_twins(name), shared).items()
        }
        result = hr.comparison.average_ranks([measured, *paper.values()])
        row = {"data": name}
        for family in filter(result[0].__contains__, FAMILIES):
            values = np.array([row_scores[family] for row_scores in result])
            rank = 1 + int(np.sum(values < values[0]))
            row[family] = "1" if rank == 1 else f"{rank} ({list(paper)[values.argmin() - 1]})"
        yield row


def simulate_percolation(H, probabilities, rng):
    """Return the mean share that a contagion reaches, where each group passes it on with one of these chances."""
    reached = []
    for probability in np.repeat(probabilities, 20):
        sizes = np.bincount(
            hr.measures.components(hr.transforms.take_edges(H, rng.random(H.n_edges) < probability))
        )
        reached.append(np.square(sizes / H.n_nodes).sum())
    return np.reshape(reached, (-1, 20)).mean(axis=1)


def compute_discrimination_auc(learned, H):
    """Return the AUC with which the ties of ``learned`` tell H's groups of three or more from shuffled ones."""
    adjacency = (hr.transforms.clique_projection(learned) > 0).astype(float)
    scores = []
    for groups in (H, hr.generators.shuffle(H, random_state=1)):
        B = (groups := hr.transforms.filter_edges(groups, min_size=3)).incidence
        scores.append((B * (adjacency @ B)).sum(axis=0) / (groups.sizes * (groups.sizes - 1)))
    return stats.mannwhitneyu(*scores).statistic / (len(scores[0]) * len(scores[1]))


def restore_node_order(H, sample):
    return hr.Hypergraph.from_edges(sample.to_edges(), nodes=H.node_ids)


def uses():
    """Three uses that the twin is not fitted to.

    Each cell is twin / shuffle. Contagion: the mean error in the share of nodes reached, over seven chances that a
    group passes it on, from 0.3% to 30%. Ranking: Kendall's correlation of the clique eigenvector centrality with the
    real one. Learning: the AUC with which the share of a group's pairs that meet in the sample tells real groups from
    shuffled ones.
    """
    probabilities = np.geomspace(0.003, 0.3, 7)
    for name in SETS:
        H = read_dataset(name)
        rng = np.random.default_rng(0)
        spread = simulate_percolation(H, probabilities, rng)
        central = hr.ranking.eigenvector(H)
        figures = []
        for samples in (sample_twins(name), hr.generators.Shuffle(random_state=0).fit(H).samples(5)):
            sample_figures = [
                (
                    np.abs(simulate_percolation(sample, probabilities, rng) - spread).mean(),
                    stats.kendalltau(hr.ranking.eigenvector(sample), central).statistic,
                    compute_discrimination_auc(sample, H),
                )
                for sample in map(partial(restore_node_order, H), samples)
            ]
            figures.append(np.mean(sample_figures, axis=0))
        cells = (f"{measured:.3f} / {shuffled:.3f}" for measured, shuffled in zip(*figures, strict=True))
        yield {"data": name} | dict(zip(("contagion (error)", "ranking", "learning"), cells, strict=True))


def baselines():
    """The paper's baselines, rebuilt.

    Each cell is our HNS / the paper's, then our HPD / the paper's. A star marks an HNS more than 25% from the
    paper's; the guide to synthetic data gives the reasons.
    """
    for model, (method, options) in BASELINES.items():
        row = {"model": model}
        for name in SETS:
            H = read_dataset(name)
            paper = read_published_scores(name)[model]
            measured = compute_mean_scores(
                H, hr.generators.METHODS[method](random_state=0, **options).fit(H).samples(5)
            )
            star = "\\*" * (abs(measured["hns"] / paper["hns"] - 1) > 0.25)
            row[name] = (
                f"{measured['hns']:.2f}{star} / {paper['hns']:.2f}, {measured['hpd']:.2f} / {paper['hpd']:.2f}"
            )
        yield row


def stored_samples():
    """Our scores of the paper's own samples.

    The samples of HyperLap, HyperLap+, HyperPLR and THera that Wen and Yu (2025) released, scored by `compare`. A
    deterministic cell matches if its mean is the printed one to four decimals.
    """
    for name in SETS:
        H = read_dataset(name)
        exact = []
        modularity_errors = []
        H = H.replace(node_ids=H.node_ids.argsort().argsort())
        for model in ("HyperLap", "HyperLap+", "HyperPLR", "THera"):
            files = sorted((DATA / "benson/samples" / name).glob(f"{model.replace('+', 'Plus')}-*"))
            paper = {
                k: v
                for k, v in read_published_scores(name)[model].items()
                if k not in ("nmi", "assortativity")
            }
            measured = compute_mean_scores(H, [hr.read(path) for path in files], paper)
            for score, mean in paper.items():
                (modularity_errors if score.startswith("modularity") else exact).append(
                    abs(measured[score] - mean)
                )
        matched = f"{np.sum(np.array(exact) < 5.1e-5)} of {len(exact)}"
        yield {
            "data": name,
            "deterministic cells matched": matched,
            "largest gap in a modularity": max(modularity_errors),
        }


def speed():
    """Speed.

    Seconds on two cores, in Python with kernels compiled. A model's time is to fit and draw one sample. No peer
    library has these models or scores; the reference code takes 24 s for the portrait of email-Enron alone.
    """
    for name in ("email-Enron", "email-Eu"):
        H = read_dataset(name)
        other = hr.generators.shuffle(H, random_state=0)
        yield {
            "job": "compare",
            "data": name,
            "seconds": timed(hr.comparison.compare, H, other, repeats=2)[0],
        }
    for method in [name for name in hr.generators.METHODS if name != "hyperplr" and "janus" not in name]:
        hr.generators.METHODS[method](random_state=0).fit(hr.example()).sample()
        model = hr.generators.METHODS[method](random_state=0)
        yield {
            "job": method,
            "data": "email-Eu",
            "seconds": timed(lambda model=model: model.fit(H).sample())[0],
        }


def walmart():
    """walmart-trips, by the command line.

    88,860 nodes and 460,630 incidences, on two cores.
    """
    with TemporaryDirectory() as directory:
        for arguments in (
            ["generate", WALMART, "-o", f"{directory}/twin.txt"],
            ["compare", WALMART, f"{directory}/twin.txt"],
        ):
            seconds, megabytes = command(*arguments)
            yield {"command": arguments[0], "seconds": seconds, "peak MB": megabytes}


TABLES = [twin, ranks, uses, baselines, stored_samples, speed, walmart]
