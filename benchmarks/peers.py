"""Beside XGI, HyperNetX and Hypergraphx.

Each job runs on a hypergraph that is already built, with our kernels compiled, in one process. Times are CPU seconds
on one thread of an AMD EPYC; ours is the best of three. A peer is stopped after 30 seconds, and its ratio is then a
lower bound. The data are the distinct groups of two or more members.
"""

import contextlib
import copyreg
import io
import itertools
import signal
import time
import warnings
from functools import partial

import numpy as np

import hedgerow as hr
from benchmarks._partitions import read_labelled
from benchmarks.harness import DATA, skewed
from hedgerow.communities.labels import compute_adjusted_rand_index
from tests.conftest import reduce_counter

PEER_TIMEOUT = 30
DATASETS = ("contact-high-school", "email-Eu")


class PeerTimeout(BaseException):
    """Not an Exception, which some peers catch and ignore."""


def raise_timeout(*_):
    raise PeerTimeout


def read_groups(name):
    H = hr.transforms.filter_edges(hr.read(DATA / "benson" / f"{name}.txt.gz"), min_size=2)
    return hr.Hypergraph.from_edges(H.to_edges())


def time_ours(function, H):
    """Return (CPU seconds, the result). A copy of `H` has none of the arrays that an earlier call built."""
    times = []
    with hr.workers(1):
        for _ in range(4):
            copy = H.replace()
            start = time.process_time()
            result = function(copy)
            times.append(time.process_time() - start)
    return min(times[1:]), result


def time_peer(function):
    """Return (CPU seconds, the result), or (the timeout, None)."""
    signal.signal(signal.SIGPROF, raise_timeout)
    # The signal repeats, since a peer's bare `except` can swallow one.
    signal.setitimer(signal.ITIMER_PROF, PEER_TIMEOUT, 0.1)
    start = time.process_time()
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            result = function()
        return time.process_time() - start, result
    except PeerTimeout:
        return float(PEER_TIMEOUT), None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def format_comparison(seconds, peer_seconds):
    prefix = "over " if peer_seconds >= PEER_TIMEOUT else ""
    return {
        "seconds": seconds,
        "peer's seconds": f"{prefix}{peer_seconds:.2g}",
        "times faster": f"{prefix}{float(f'{peer_seconds / seconds:.2g}'):,g}",
    }


def iter_jobs(H):
    """Yield (the job, our function of a hypergraph, the peer's name, its function without arguments)."""
    import xgi
    from hypergraphx.motifs import compute_motifs
    from hypernetx.algorithms import Gillespie_SIR
    from hypernetx.algorithms.homology.homology_mod2 import betti_numbers

    copyreg.pickle(itertools.count, reduce_counter)  # XGI copies counters, which Python 3.15 cannot.
    measures = hr.measures
    in_xgi, in_hnx, in_hgx = hr.io.to_xgi(H), hr.io.to_hypernetx(H), hr.io.to_hypergraphx(H)
    rates, initial = dict.fromkeys(np.unique(H.sizes).tolist(), 0.1), H.node_ids[:10].tolist()
    yield (
        "SIR, one run",
        partial(
            hr.dynamics.simulate_sir, infection_rate=rates, initial=initial, baseline=False, random_state=0
        ),
        "HyperNetX",
        partial(Gillespie_SIR, in_hnx, rates, 1, initial_infecteds=initial),
    )
    frequencies, phases = np.random.default_rng(0).normal(size=(2, H.n_nodes))
    yield (
        "Kuramoto, 1,000 steps",
        partial(
            hr.dynamics.simulate_kuramoto,
            coupling={2: 0.01, 3: 0.01},
            frequencies=frequencies,
            initial_phases=phases,
            time_step=0.002,
            max_time=2,
            baseline=False,
        ),
        "XGI",
        partial(xgi.simulate_kuramoto, in_xgi, 0.01, 0.01, frequencies, phases.copy(), 1000, 0.002),
    )
    yield "all distances", measures.compute_distances, "XGI", lambda: list(xgi.shortest_path_length(in_xgi))
    for size in (3, 4):
        peer_function = partial(compute_motifs, in_hgx, order=size, runs_config_model=0)
        yield f"motifs of {size}", partial(measures.count_motifs, size=size), "Hypergraphx", peer_function
    yield "simpliciality", measures.compute_simpliciality, "XGI", partial(xgi.edit_simpliciality, in_xgi)
    yield (
        "Betti numbers",
        measures.compute_betti_numbers,
        "HyperNetX",
        partial(betti_numbers, in_hnx, k=[1, 2]),
    )
    yield "Katz centrality", hr.ranking.compute_katz_centrality, "XGI", partial(xgi.katz_centrality, in_xgi)


def structure_and_dynamics():
    """Structure and dynamics.

    SIR starts from ten nodes, with an infection rate of 0.1 for every size and a recovery rate of 1. Our
    simpliciality computes three measures and XGI's one. Betti numbers go up to dimension 2. On email-Eu the groups
    have up to 10 members, since HyperNetX lists all their subsets.
    """
    for name in DATASETS:
        H = hr.Hypergraph.from_edges(hr.transforms.filter_edges(read_groups(name), max_size=10).to_edges())
        H = H.replace(node_ids=np.arange(H.n_nodes))
        for job, function, peer_name, peer_function in iter_jobs(H):
            comparison = format_comparison(time_ours(function, H)[0], time_peer(peer_function)[0])
            yield {"job": job, "data": name, "peer": peer_name} | comparison


def overlapping_communities():
    """Overlapping communities.

    The adjusted Rand index (ARI) of each node's strongest membership against the school classes. Hypergraphx's
    Hypergraph-MT has one start and is given the number of classes. Ours is given it too, or chooses it.
    """
    from hypergraphx.communities.hypergraph_mt.model import HypergraphMT

    for name in ("contact-high-school", "contact-primary-school"):
        H, truth = read_labelled(name)
        peer = hr.io.to_hypergraphx(H)
        fit = partial(HypergraphMT(n_realizations=1, verbose=False).fit, peer, K=len(set(truth)), seed=0)
        peer_seconds, (memberships, *_) = time_peer(fit)
        peer_truth = truth[[H.nodes[node].index for node in peer.get_mapping().classes_]]
        for n_clusters in (len(set(truth)), None):
            seconds, model = time_ours(
                hr.communities.MixedMembership(n_clusters=n_clusters, random_state=0).fit, H
            )
            yield {
                "data": name,
                "clusters": f"{model.n_clusters_}, {'given' if n_clusters else 'chosen'}",
                "ARI": round(compute_adjusted_rand_index(model.labels_, truth), 3),
                "peer's ARI": round(compute_adjusted_rand_index(memberships.argmax(axis=1), peer_truth), 3),
            } | format_comparison(seconds, peer_seconds)


def event_rate():
    """Events a second in SIR.

    An event is an infection or a recovery. Each updates every group of its node, so the rate falls with the degree.
    Runs start from ten nodes (on the ring, from a tenth of all), at three times the default rate.
    """
    cases = {
        "ring lattice, 100,000 nodes": (hr.generators.build_ring_lattice(100_000, 3), 20),
        "heavy-tailed, 100,000 incidences": (skewed(100_000), 20),
        "heavy-tailed, a million incidences": (skewed(1_000_000), 4),
        "contact-high-school": (read_groups("contact-high-school"), 200),
    }
    for name, (H, run_count) in cases.items():
        contacts = np.bincount(H.members, (H.sizes - 1)[H.owners])
        simulate = partial(
            hr.dynamics.simulate_sir,
            infection_rate=6 * contacts.sum() / (contacts @ contacts),
            n_initial=H.n_nodes // 10 if name.startswith("ring") else 10,
            n_runs=run_count,
            baseline=False,
            random_state=0,
        )
        seconds, result = time_ours(simulate, H)
        rate = 2 * result.final_sizes.sum() / seconds / 1e6
        yield {"data": name, "mean degree": round(H.degrees.mean(), 1), "million events a second": rate}


TABLES = [structure_and_dynamics, overlapping_communities, event_rate]
