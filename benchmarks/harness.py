"""What every benchmark shares: the data, clocks, and a synthetic hypergraph of any size."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[1]
SHARED = Path(os.environ.get("HEDGEROW_BENCHMARK_DATA", ROOT.parent / "shared"))
DATA = SHARED / "data"


def timed(function, *arguments, repeats=1, **keywords):
    """Return (the best wall-clock seconds over the repeats, the last result). Warm kernels up first."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        result = function(*arguments, **keywords)
        best = min(best, time.perf_counter() - start)
    return best, result


# A child inherits the peak memory of the process that forks it, so a small launcher process does the forking.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(status)
"""


def python_process(*arguments):
    """Run a new Python process with these arguments. Return (wall-clock seconds, peak MB)."""
    process = subprocess.run(
        [sys.executable, "-c", _LAUNCHER, *map(str, arguments)], capture_output=True, text=True
    )
    if process.returncode:
        raise RuntimeError(f"{arguments} failed: {process.stderr[-2000:]}")
    seconds, megabytes = map(float, process.stdout.split())
    return seconds, megabytes


def command(*arguments):
    """Run the command line in a new process. Return (wall-clock seconds, peak MB)."""
    return python_process("-m", "hedgerow", *arguments)


def uniform_edges(n_edges=250_000, seed=0):
    """Groups of 2 + Poisson(2) uniform members: about four incidences an edge and ten a node, no hubs."""
    rng = np.random.default_rng(seed)
    sizes = 2 + rng.poisson(2, n_edges)
    members = rng.integers(n_edges * 2 // 5, size=sizes.sum()).tolist()
    stops = np.cumsum(sizes).tolist()
    return [list(dict.fromkeys(members[a:b])) for a, b in zip([0, *stops], stops, strict=False)]


def skewed(n_incidences, *, hubs=False, seed=0):
    """Data with 20 communities, long-tailed degrees, sizes of 2 + Poisson(2) and about ten incidences a node.

    Node v is in community v % 20, and one member in ten is a stranger. With ``hubs``, one group in five also holds
    one of three hubs, and three more groups each hold a fifth of all nodes.
    """
    import hedgerow as hr

    rng = np.random.default_rng(seed)
    n_nodes = n_incidences // 200 * 20
    sizes = 2 + rng.poisson(2, n_incidences // 4)
    communities = np.repeat(rng.integers(20, size=len(sizes)), sizes)
    communities = np.where(
        rng.random(len(communities)) < 0.1, rng.integers(20, size=len(communities)), communities
    )
    members = 20 * (n_nodes // 20 * rng.random(len(communities)) ** 2).astype(np.int64) + communities
    if hubs:
        members[(np.cumsum(sizes) - 1)[::5]] = rng.integers(3, size=len(sizes[::5]))
        members = np.concatenate([members, *(rng.permutation(n_nodes)[: n_nodes // 5] for _ in range(3))])
        sizes = np.append(sizes, [n_nodes // 5] * 3)
    H = hr.Hypergraph.from_positions(np.append(0, np.cumsum(sizes)), members, np.arange(n_nodes))
    return hr.transforms.filter_nodes(H, min_degree=1).replace(notes=())
