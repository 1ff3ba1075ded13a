"""Reconstruction.

The experiments of Young, Petri and Peixoto, and the recovery of known groups. Lengths are in bits, and lower is
better. Jaccard is in percent, over the distinct groups of two or more. Every run has seed 0 and default settings.
"""

import json
import logging
import os
import subprocess
import time
from itertools import combinations
from pathlib import Path

import numpy as np

import hedgerow as hr
from benchmarks.harness import DATA, SHARED, command, timed
from hedgerow.reconstruction import Pairs, as_pairs, description_length, jaccard, read_pairs, reconstruct
from tests.projections import make_clique_heavy_graphs, make_planted_graph, read_unique_edges

logging.getLogger("hedgerow").setLevel(logging.ERROR)

SPLIT_DATASETS = ("enron", "high-school", "primary-school", "hosts-virus", "crime", "directors")
UNSPLIT_DATASETS = ("email-Enron", "contact-high-school", "contact-primary-school", "email-Eu", "NDC-classes")


def load_golden_graphs():
    return json.loads((SHARED / "golden" / "reconstruction.json").read_text())["graphs"]


def get_graph_path(name):
    return DATA / "graphs" / f"{name}.edges.gz"


def time_on_one_core(graph, **options):
    """Return (CPU seconds, the result), with the kernels loaded beforehand."""
    reconstruct(list(combinations(range(4), 2)))
    with hr.workers(1):
        start = time.process_time()
        result = reconstruct(graph, **options)
        return round(time.process_time() - start, 2), result


def compute_jaccard_percent(graph, truth, **options):
    return round(100 * jaccard(reconstruct(graph, **options).hypergraph, truth), 1)


def compression():
    """Description lengths of real networks.

    "Reference" is the shortest that an earlier implementation reached, and is proven optimal where starred. The
    paper's fit of football takes 2,411 bits. Times are CPU seconds on one core.
    """
    for name, case in load_golden_graphs().items():
        seconds, result = time_on_one_core(read_pairs(get_graph_path(name)))
        yield {
            "graph": name,
            "pairs": result.pairs.n_pairs,
            "all pairs": round(result.bits_pairs),
            "maximal cliques": round(result.bits_cliques),
            "reference": f"{case['dl_best_known']:,.1f}" + ("*" if case["proven_optimal"] else ""),
            "ours": f"{result.bits:,.1f}",
            "mean size": round(float(result.hypergraph.sizes.mean()), 2),
            "evidence": "yes" if result.has_evidence else "no",
            "CPU seconds": seconds,
        }


def beside_graph_tool():
    """Beside graph-tool.

    Its `CliqueState` lists the maximal cliques and then samples for 10 CPU seconds; shown is the shortest description
    that it met. Ours is at the least `effort`, 0.01, and at the default. Times are CPU seconds on one core, set-up
    included. The variable `GRAPH_TOOL_PYTHON` names a Python that has graph-tool; without it, its columns are empty.
    """
    python = os.environ.get("GRAPH_TOOL_PYTHON")
    script = Path(__file__).with_name("_graph_tool.py")
    for name in ("lesmis", "football", "celegans", "polblogs"):
        row = {"graph": name, "graph-tool": None, "its seconds": None}
        if python:
            arguments = [python, script, get_graph_path(name), str(load_golden_graphs()[name]["N"]), "10"]
            bits, seconds = json.loads(subprocess.run(arguments, capture_output=True, check=True).stdout)
            row |= {"graph-tool": round(bits), "its seconds": round(seconds, 1)}
        for label, effort in ("least effort", 0.01), ("default", 1):
            seconds, result = time_on_one_core(read_pairs(get_graph_path(name)), effort=effort)
            row |= {f"ours, {label}": round(result.bits), f"seconds, {label}": seconds}
        yield row


def planted_groups():
    """Planted groups under noise.

    15 disjoint groups of 4 to 8 among 100 nodes, and random pairs beside them. The control is a random graph with as
    many pairs. Means of 10 draws.
    In one draw of 200, the noise makes a second clique of four that ties with a planted one.
    """
    all_pairs = np.array(list(combinations(range(100), 2)))
    for noise in (0, 50, 100, 200, 800):
        rows = []
        for seed in range(10):
            groups, truth = make_planted_graph(noise, seed)
            result = reconstruct(truth)
            random_pairs = np.random.default_rng(seed).permutation(all_pairs)[: result.pairs.n_pairs]
            control = reconstruct(hr.Hypergraph.from_edges(random_pairs, nodes=range(100)))
            recovered = result.hypergraph.to_edges()
            rows.append(
                {
                    "truth, bits": description_length(truth),
                    "fit, bits": result.bits,
                    "control, bits": control.bits,
                    "groups found": sum(group in recovered for group in groups),
                    "Jaccard": 100 * jaccard(result.hypergraph, truth),
                    "of maximal cliques": compute_jaccard_percent(truth, truth, method="cliques"),
                    "share with evidence": result.has_evidence,
                    "of controls": control.has_evidence,
                }
            )
        yield {"noise pairs": noise} | {key: float(np.mean([row[key] for row in rows])) for key in rows[0]}


def recovery():
    """Recovering known groups.

    Jaccard against the groups that were projected; a pair's weight is the number of distinct groups that hold it.
    The first six are the test halves of Wang and Kleinberg, with their training halves as examples. "Shortest" is
    the paper's experiment on bipartite projections, and ignores the weights. Southern Women is the case that fails.
    """
    directory = DATA / "graphs"
    paths = {name: directory / "recovery" / f"{name}.test.txt.gz" for name in SPLIT_DATASETS}
    paths |= {name: DATA / "benson" / f"{name}.txt.gz" for name in UNSPLIT_DATASETS}
    for name, path in (paths | {"southern-women": directory / "southern-women-projected.truth.gz"}).items():
        truth = read_unique_edges(path)
        pairs = as_pairs(truth)
        row = {"data": name, "groups": truth.n_edges}
        row |= {
            method: compute_jaccard_percent(pairs, truth, method=method)
            for method in ("pairs", "cliques", "shortest", "weights")
        }
        if name in SPLIT_DATASETS:
            examples = hr.read(directory / "recovery" / f"{name}.train.txt.gz")
            row["examples"] = compute_jaccard_percent(pairs, truth, examples=examples)
            row["examples, no weights"] = compute_jaccard_percent(
                Pairs(pairs.node_ids, pairs.ends), truth, examples=examples
            )
        yield row


def football():
    """Uncertainty on football.

    Groups whose probability is from 0.05 to 0.95, by four tempered chains. "Disagreement" is the largest difference
    between two chains on any group. The paper reports 70 pairs, 16 triples and 9 larger groups, from a chain
    without tempering or these moves.
    """
    for seed in range(2):
        seconds, result = time_on_one_core(
            read_pairs(get_graph_path("football")), uncertainty=True, random_state=seed
        )
        posterior = result.uncertainty
        counts = np.bincount(
            np.minimum(posterior.groups.sizes[posterior.is_uncertain], 4), minlength=5
        ).tolist()
        yield {
            "seed": seed,
            **dict(zip(("pairs", "triples", "larger"), counts[2:], strict=True)),
            "disagreement": round(posterior.disagreement, 3),
            "least probability of the five largest": result.hypergraph.edge_attrs["probability"][:5].min(),
            "CPU seconds": seconds,
        }


def too_many_cliques():
    """Graphs whose maximal cliques run into the millions.

    Times are CPU seconds on one core.
    """
    for name, rows in make_clique_heavy_graphs(DATA).items():
        seconds, result = time_on_one_core(rows)
        census = result.pairs.census
        yield {
            "graph": name,
            "pairs": result.pairs.n_pairs,
            "largest clique": ("" if census.is_proven else "≥ ") + str(census.largest),
            "all pairs": round(result.bits_pairs),
            "ours": round(result.bits),
            "evidence": "yes" if result.has_evidence else "no",
            "CPU seconds": seconds,
        }


def speed():
    """Speed.

    Wall-clock seconds of the call on a graph that is already read, and of the whole command with its peak memory.
    """
    reconstruct(read_pairs(get_graph_path("karate")))
    for name, budget in {"football": 0.5, "polblogs": 5, "pgp": 15, "email-enron-snap": 15}.items():
        seconds, result = timed(reconstruct, read_pairs(get_graph_path(name)))
        command_seconds, megabytes = command("reconstruct", get_graph_path(name), "--json")
        row = {"graph": name, "bits": result.bits, "seconds": seconds, "budget": budget}
        yield row | {"command, seconds": command_seconds, "MB": megabytes}


def outbreaks():
    """Predicting an outbreak from the pairs.

    SIR runs on the true groups, and on three hypergraphs that are made from their unweighted projection: the pairs, the
    shortest description, and ten posterior samples. Every group has the same rate. In simple contagion one infected
    member suffices, and the rate is the default for the true groups. In threshold contagion half of the other members
    must be infected, and the rate is twice that. Runs start from the same 5% of the nodes. Shown are the mean final
    size, and the mean absolute error of each node's probability of infection, over 2,000 runs; "noise" is that error
    for the true groups under another seed.
    """
    for name in ("crime", "directors", "hosts-virus", "enron", "high-school"):
        truth = read_unique_edges(DATA / "graphs" / "recovery" / f"{name}.test.txt.gz")
        result = reconstruct(truth, method="shortest", uncertainty=True, effort=0.2)
        candidates = {
            "noise": [truth],
            "pairs": [result.pairs.as_groups()],
            "shortest": [result.hypergraph],
            "samples": result.uncertainty.hypergraphs[::2],
        }
        contacts = np.bincount(truth.members, (truth.sizes - 1)[truth.owners])
        initial = np.random.default_rng(0).choice(truth.node_ids, truth.n_nodes // 20, replace=False).tolist()
        for contagion, threshold, multiple in ("simple", 0, 2), ("threshold", 0.5, 4):
            rate = multiple * contacts.sum() / (contacts @ contacts)
            options = {"infection_rate": rate, "threshold": threshold, "initial": initial, "baseline": False}
            expected = hr.dynamics.simulate_sir(truth, n_runs=2000, random_state=0, **options)
            row = {"data": name, "contagion": contagion, "true size": round(expected.final_sizes.mean())}
            for label, hypergraphs in candidates.items():
                runs = [
                    hr.dynamics.simulate_sir(H, n_runs=2000 // len(hypergraphs), random_state=seed, **options)
                    for seed, H in enumerate(hypergraphs, 1)
                ]
                probabilities = np.mean([run.infection_probabilities for run in runs], axis=0)
                if label != "noise":
                    row[f"size, {label}"] = round(probabilities.sum())
                row[f"error, {label}"] = round(
                    np.abs(probabilities - expected.infection_probabilities).mean(), 3
                )
            yield row


TABLES = [
    compression,
    beside_graph_tool,
    planted_groups,
    recovery,
    outbreaks,
    football,
    too_many_cliques,
    speed,
]
