"""Performance.

Every figure on these pages was measured by the command under its table, on two cores of an Intel Xeon at 2.8 GHz with
23 GB, unless its table says otherwise or marks it as a paper's. Kernels are already compiled, and a peer runs in the
same run as we do. This page is about the whole product; each task has its own, with accuracy and its own peers:
[XGI, HyperNetX and Hypergraphx](performance/peers.md), [patterns](performance/patterns.md),
[formats](performance/formats.md), [ranking](performance/ranking.md), [communities](performance/communities.md),
[embedding and classifying](performance/embedding.md), [text](performance/text.md),
[prediction](performance/prediction.md), [generators](performance/generators.md), [Janus](performance/janus.md) and
[reconstruction](performance/reconstruction.md).

The inputs here are synthetic, and no method was tuned to them: 20 communities, long-tailed degrees, and groups of about
four. "Hubs" adds three nodes that are each in a fifteenth of the groups, and three groups that each hold a fifth of the
nodes.

The default `cluster` fits five affinities and tests the result against a shuffle, where igraph's Leiden makes one
run; `--affinity projection` is the comparable job. `text classify` cross-validates and blends scorers, where the linear
SVM is fitted once. `generate` fits the twin by a long Markov chain; `--model shuffle` is the job that peers do.

The benchmarks read public data, none of which is in this repository. The contact, e-mail and drug sets are from
Benson, Abebe, Schaub, Jadbabaie and Kleinberg (2018), *Simplicial closure and higher-order link prediction*; the
school contacts are SocioPatterns'. The labelled sets are from Chodrow, Veldt and Benson (2021), after Fowler (bills),
Stewart and Woon (committees), and Amburg, Veldt and Benson (Walmart trips). The other sets are those of the papers that
each performance page compares with. The bundled example is computed from Python's standard library by
`scripts/make_example.py`.
"""

import ctypes
import os
import re
import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np
import polars as pl
from scipy import sparse
from threadpoolctl import threadpool_limits

import hedgerow as hr
from benchmarks.harness import DATA, command, python_process, skewed, timed, uniform_edges
from benchmarks.jobs import build_documents, build_projection, iter_jobs

SCRATCH = TemporaryDirectory()
OUT = Path(SCRATCH.name)
SMALL = 5_000
MEDIUM = 100_000
LARGE = 1_000_000
SCALING_COMMANDS = (
    "report",
    "rank",
    "cluster",
    "embed",
    "generate",
    "classify",
    "predict",
    "reconstruct",
    "text classify",
)


def beside_xgi():
    """Core operations beside XGI.

    Seconds on a million incidences without hubs (250,000 uniform groups), from a hypergraph that is already built.
    The jobs marked * use a fifth of that, since XGI takes minutes. Reading, centralities and clustering stand beside
    their peers on their own pages.
    """
    import xgi

    from hedgerow import generators, measures, transforms

    def shuffle_with_xgi(X):
        edges = list(X.edges)
        for e, f in np.random.default_rng(0).choice(len(edges), (len(edges), 2)):
            if e != f:
                X.random_edge_shuffle(edges[e], edges[f])

    def sample_chung_lu_with_xgi(X):
        return xgi.chung_lu_hypergraph(X.nodes.degree.asdict(), X.edges.size.asdict(), seed=0)

    jobs = {
        "degrees": (lambda H: H.degrees, lambda X: X.nodes.degree.asnumpy()),
        "components": (measures.components, lambda X: list(xgi.connected_components(X))),
        "largest component": (transforms.largest_component, xgi.largest_connected_hypergraph),
        "dual": (transforms.dual, lambda X: X.dual()),
        "clique projection": (transforms.clique_projection, lambda X: xgi.adjacency_matrix(X, weighted=True)),
        "line graph": (transforms.line_graph, xgi.intersection_profile),
        "Chung-Lu*": (lambda H: generators.ChungLu().fit(H).sample(), sample_chung_lu_with_xgi),
        "clustering coefficient*": (measures.clustering, xgi.clustering_coefficient),
        "assortativity*": (measures.assortativity, lambda X: xgi.degree_assortativity(X, exact=True)),
        "merge repeats": (transforms.merge_repeats, lambda X: X.merge_duplicate_edges()),
        "shuffle, a step an edge": (lambda H: generators.shuffle(H, steps=H.n_edges), shuffle_with_xgi),
    }
    inputs = [(hr.Hypergraph.from_edges(e), xgi.Hypergraph(e)) for e in map(uniform_edges, (250_000, 50_000))]
    for job, (run_hedgerow, run_xgi) in jobs.items():
        H, X = inputs[job.endswith("*")]
        seconds = min(timed(run_hedgerow, H.replace())[0] for _ in range(3))
        peer = timed(run_xgi, X)[0]
        yield {"job": job, "Hedgerow": seconds, "XGI": peer, "times faster": round(peer / seconds, 1)}
    seconds = min(command("--help")[0] for _ in range(5))
    peer = min(python_process("-c", "import xgi")[0] for _ in range(3))
    yield {
        "job": "`--help`; importing XGI",
        "Hedgerow": seconds,
        "XGI": peer,
        "times faster": round(peer / seconds, 1),
    }


@cache
def write_command_inputs(n_incidences, hubs=False):
    """Write one input in every form, and return the words of each command that reads it."""
    H = skewed(n_incidences, hubs=hubs)
    directory = OUT / f"{n_incidences}-{hubs}"
    directory.mkdir()
    groups, other, labels, pairs, corpus = (
        directory / name for name in ("a.txt", "b.txt", "l.csv", "p.csv", "c.csv")
    )
    hr.write(H, groups)
    table = ["-o", OUT / "out.csv"]
    page = ["-o", OUT / "out.html"]
    arguments = {"describe": [groups], "report": [groups, *page]}
    if n_incidences > LARGE:
        return arguments
    hr.write(hr.generators.shuffle(H, random_state=0), other)
    H.node_frame(label=H.node_ids % 20)[::11].write_csv(labels)
    links = sparse.triu(build_projection(H)).nonzero()
    pl.DataFrame(dict(zip(("source", "target"), links, strict=True))).write_csv(pairs)
    texts, topics = build_documents(H)
    pl.DataFrame({"text": texts, "label": topics}).write_csv(corpus)
    return arguments | {
        "convert": [groups, OUT / "out.hif.json"],
        "draw": [groups, "-o", OUT / "out.svg"],
        **{name: [groups, *table] for name in ("rank", "cluster", "predict")},
        "embed": [groups, "-o", OUT / "out.parquet"],
        "classify": [groups, "--labels", labels, *table],
        "generate": [groups, "-o", OUT / "out.txt"],
        "compare": [groups, other, *page],
        "reconstruct": [pairs, "-o", OUT / "out.txt"],
        "text build": [corpus, "--text", "text", "-o", OUT / "out.hif.json"],
        "text classify": [corpus, "--text", "text", "--label", "label", *table],
        "text cluster": [corpus, "--text", "text", *table],
    }


@cache
def measure_command(name, *size):
    return command(*name.split(), *write_command_inputs(*size)[name])


def commands():
    """Every command.

    Seconds / peak MB of the whole process, with default options. The text commands read each group as a document, and
    `reconstruct` the pairs of the groups of up to 300. No peer has a command line; the baseline is `describe`, which is
    the cost of starting and reading.
    """
    inputs = {
        "5,000 incidences": (SMALL,),
        "100,000": (MEDIUM,),
        "100,000, hubs": (MEDIUM, True),
        "1,000,000": (LARGE,),
    }
    for name in write_command_inputs(SMALL):
        command(*name.split(), *write_command_inputs(SMALL)[name])
        cells = {
            title: "{:.1f} / {:,.0f}".format(*measure_command(name, *size)) for title, size in inputs.items()
        }
        yield {"command": f"`{name}`"} | cells


def tenfold():
    """Ten times the input.

    The cost of a million incidences over that of 100,000, from the table above.
    """
    for name in SCALING_COMMANDS:
        time_ratio, memory_ratio = (
            np.divide(measure_command(name, LARGE), measure_command(name, MEDIUM)).round(1).tolist()
        )
        yield {"command": f"`{name}`", "time": time_ratio, "memory": memory_ratio}


def read_memory_megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def measure_job(job):
    ctypes.CDLL(None).malloc_trim(0)  # or memory that an earlier job freed would hide what this one takes
    Path("/proc/self/clear_refs").write_text("5")
    before = read_memory_megabytes("VmRSS")
    start = time.process_time()
    try:
        with hr.workers(1), threadpool_limits(1):
            job()
    except hr.LimitError:
        return "past its limit"
    return f"{time.process_time() - start:.2f} / {max(read_memory_megabytes('VmHWM') - before, 0):,.0f}"


def methods():
    """Every method, in Python.

    CPU seconds on one thread / MB that the call adds at its peak. The baseline is the clique projection by SciPy, the
    first step of a graph tool; peers stand on each task's page. Methods that train with PyTorch take one step (HyperGAT
    one epoch), embeddings get 20 features, and the text methods read each group as a document.
    [Janus](performance/janus.md)
    has its own page.
    """
    inputs = skewed(1000), skewed(SMALL), skewed(MEDIUM), skewed(MEDIUM, hubs=True)
    for same_jobs in zip(*map(iter_jobs, inputs), strict=True):
        _, *cells = (measure_job(job) for _, job in same_jobs)  # the first compiles and imports
        titles = "method", "5,000 incidences", "100,000", "100,000, hubs"
        yield dict(zip(titles, (same_jobs[0][0], *cells), strict=True))


def report():
    """The report on real data.

    By the command line, on two slower cores of an AMD EPYC. The first run starts with no compiled kernels.
    """
    eu = DATA / "benson/email-Eu.txt.gz"
    walmart = DATA / "labelled/walmart-trips.txt.gz"
    page = OUT / "out.html"
    with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(OUT / "kernels")):
        for name, path in (("email-Eu, first run", eu), ("email-Eu", eu), ("walmart-trips", walmart)):
            seconds, megabytes = command("report", path, "-o", page)
            yield {
                "data": name,
                "seconds": seconds,
                "peak MB": megabytes,
                "page MB": page.stat().st_size / 1e6,
            }


def ten_million():
    """Ten million incidences.

    By the command line: 2.5 million groups on a million nodes.
    """
    for name in ("describe", "report"):
        yield dict(
            zip(
                ("command", "seconds", "peak MB"),
                (f"`{name}`", *measure_command(name, 10 * LARGE)),
                strict=True,
            )
        )


def second_core():
    """The second core.

    Seconds by the command line on a million incidences, held to one core and then on both, for each command that takes
    over five seconds. Starting and importing, one to three seconds, use one core.
    """
    cores = os.sched_getaffinity(0)
    for name in (*(name for name in SCALING_COMMANDS if name != "rank"), "compare", "text cluster"):
        os.sched_setaffinity(0, [min(cores)])
        one = command(*name.split(), *write_command_inputs(LARGE)[name])[0]
        os.sched_setaffinity(0, cores)
        two = measure_command(name, LARGE)[0]
        yield {
            "command": f"`{name}`",
            "one": round(one, 1),
            "two": round(two, 1),
            "gain": round(one / two, 2),
        }


TABLES = [report, beside_xgi, commands, tenfold, ten_million, second_core, methods]
