"""Reading and writing.

The data has 250,000 groups of 2 + Poisson(2) members drawn uniformly from 100,000 nodes: a million incidences.
"""

import json
import os
import tempfile
from pathlib import Path

import hedgerow as hr
from benchmarks.harness import python_process, uniform_edges

N_EDGES = int(os.environ.get("HEDGEROW_BENCHMARK_EDGES", "250000"))

_SCRIPT_TEMPLATE = """
import json, sys, time
{setup}
start = time.perf_counter()
{call}
open(sys.argv[1], "w").write(str(time.perf_counter() - start))
"""


def _measure_in_subprocess(directory, setup, call):
    """Return the seconds of one call in a new process, imports aside, and that process's peak MB."""
    _, megabytes = python_process(
        "-c", _SCRIPT_TEMPLATE.format(setup=setup, call=call), directory / "seconds"
    )
    return float((directory / "seconds").read_text()), megabytes


def _assign_string_ids(H):
    return H.replace(node_ids=[f"item-{i}" for i in H.node_ids], edge_ids=[f"order-{i}" for i in H.edge_ids])


def beside_xgi():
    """Beside XGI, on a million incidences.

    Wall-clock seconds of the call alone, each in a new process, and that process's peak memory. Before building
    or writing, each process loads the same lists of members.
    """
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        edges = uniform_edges(N_EDGES)
        H = hr.Hypergraph.from_edges(edges)
        text, names, hif, out, lists = (
            str(directory / file_name)
            for file_name in ("a.txt", "names.txt", "a.hif.json", "b.hif.json", "lists")
        )
        hr.write(H, text)
        hr.write(_assign_string_ids(H), names)
        hr.write(H, hif)
        Path(lists).write_text(json.dumps(edges))
        load = f"E = json.load(open({lists!r}))"
        modules = ", ".join(f"hedgerow.io.formats.{name}" for name in ("benson", "hif", "lines"))
        imports = f"import hedgerow as hr, hedgerow.io.api, {modules}"
        jobs = {
            "read lines": ("", f"hr.read({text!r})", "", f"xgi.read_edgelist({text!r}, nodetype=int)"),
            "read lines of names": ("", f"hr.read({names!r})", "", f"xgi.read_edgelist({names!r})"),
            "from_edges": (load, "hr.Hypergraph.from_edges(E)", load, "xgi.Hypergraph(E)"),
            "read HIF": ("", f"hr.read({hif!r})", "", f"xgi.read_hif({hif!r})"),
            "write HIF": (
                f"{load}; H = hr.Hypergraph.from_edges(E); del E",
                f"hr.write(H, {out!r})",
                f"{load}; H = xgi.Hypergraph(E); del E",
                f"xgi.write_hif(H, {out!r})",
            ),
        }
        for job, (our_setup, our_call, xgi_setup, xgi_call) in jobs.items():
            seconds, megabytes = _measure_in_subprocess(directory, f"{imports}\n{our_setup}", our_call)
            xgi_seconds, xgi_megabytes = _measure_in_subprocess(
                directory, f"import xgi\n{xgi_setup}", xgi_call
            )
            yield {
                "job": job,
                "seconds": seconds,
                "XGI seconds": xgi_seconds,
                "times faster": xgi_seconds / seconds,
                "MB": megabytes,
                "XGI MB": xgi_megabytes,
            }


TABLES = [beside_xgi]
