"""Every public method as a job on one hypergraph. Preparing a job is not timed; calling what comes back is."""

import inspect
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import hedgerow as hr
from hedgerow.text.methods import CLUSTERINGS

SCRATCH = TemporaryDirectory()
SLOW_GENERATORS = ("janus", "janus-nc")
TIMED_OR_DIRECTED = (
    "compute_arrival_times", "count_edges_by_period", "iter_snapshots",
    "compute_in_degrees", "compute_out_degrees", "find_reachable_nodes", "find_reciprocated_edges",
)  # fmt: skip


def build_estimator(method_class, **options):
    """The method with a seed and, if it trains with PyTorch, one step."""
    is_trained = hasattr(method_class, "minutes")
    steps = {name: 1 for name in ("max_iter", "warm_up") if is_trained and hasattr(method_class, name)}
    return method_class(random_state=0, **steps, **options)


def build_documents(H):
    """Each group as a document. Every other one is labelled by the community of its first member."""
    edges = H.to_edges()
    letters = str.maketrans("0123456789", "bcdfghjklm")
    texts = [" ".join(f"w{v}" for v in edge).translate(letters) for edge in edges]
    return texts, [None if i % 2 else f"t{edge[0] % 20}" for i, edge in enumerate(edges)]


def build_projection(H):
    """The pairs of the groups of up to 300."""
    return hr.transforms.clique_projection(hr.transforms.filter_edges(H, max_size=300))


def iter_jobs(H):
    """Yield (name, a function without arguments)."""
    yield "*baseline*", lambda: H.incidence @ H.incidence.T
    for iter_task_jobs in (
        _iter_file_jobs,
        _iter_structure_jobs,
        _iter_node_jobs,
        _iter_edge_jobs,
        _iter_text_jobs,
    ):
        yield from iter_task_jobs(H)


def _iter_file_jobs(H):
    for name, format in hr.io.FORMATS.items():
        if format.writer and name != "matrix":
            path = Path(SCRATCH.name, f"{name}-{H.n_incidences}{''.join(format.suffixes[:1])}")
            yield f"write {name}", partial(hr.write, H, path, format=name)
            yield f"read {name}", partial(hr.read, path, format=name)


def _iter_structure_jobs(H):
    arguments = {"k_core": [3], "hyper_core": [3], "level_hypergraph": [2], "level_statistics": [2]}
    arguments |= {"compute_distances": H.node_ids[:1], "find_shortest_path": H.node_ids[:2]}
    transforms = "clean merge_repeats largest_component dual k_core hyper_core clique_projection line_graph"
    measures = [name for name in hr.measures.__all__ if name.islower() and name not in TIMED_OR_DIRECTED]
    for module, prefix, names in (
        (hr.transforms, "transforms", transforms.split()),
        (hr.measures, "measures", measures),
    ):
        for name in names:
            yield f"{prefix}.{name}", partial(getattr(module, name), H, *arguments.get(name, ()))
    yield "compare", partial(hr.comparison.compare, H, hr.generators.shuffle(H, random_state=0))


def _iter_node_jobs(H):
    classes = H.node_ids % 20
    for name, function in hr.ranking.METHODS.items():
        if name != "directed-pagerank":
            yield f"rank {name}", partial(function, H)
    for name, method_class in hr.communities.METHODS.items():
        yield f"cluster {name}", partial(build_estimator(method_class).fit, H)
    yield "communities.maximize_modularity", partial(hr.communities.maximize_modularity, H, random_state=0)
    yield "communities.mixing", partial(hr.communities.mixing, H, classes)
    for name, method_class in hr.embedding.METHODS.items():
        yield f"embed {name}", partial(build_estimator(method_class).fit, H, np.eye(20)[classes])
    yield "embedding.layout", partial(hr.embedding.layout, np.eye(20)[classes], random_state=0)
    for name, method_class in hr.classification.METHODS.items():
        yield (
            f"classify {name}",
            partial(build_estimator(method_class).fit, H, {v: v % 20 for v in H.node_ids[::11].tolist()}),
        )


def _iter_edge_jobs(H):
    for name, method_class in hr.generators.METHODS.items():
        if name not in SLOW_GENERATORS:
            yield (
                f"generate {name}",
                lambda method_class=method_class: build_estimator(method_class).fit(H).sample(),
            )
    for name, method_class in hr.prediction.METHODS.items():
        yield f"predict {name}", lambda method_class=method_class: build_estimator(method_class).fit(H).top()
    yield "prediction.evaluate", partial(hr.prediction.evaluate, H, random_state=0)
    yield "prediction.m_patterns", partial(hr.prediction.m_patterns, H, random_state=0)
    graph = build_projection(H)
    for name in hr.reconstruction.METHODS:
        examples = hr.transforms.take_edges(H, np.arange(H.n_edges // 2)) if name == "examples" else None
        yield (
            f"reconstruct {name}",
            partial(hr.reconstruction.reconstruct, graph, method=name, examples=examples),
        )


def _iter_text_jobs(H):
    texts, labels = build_documents(H)
    for name, function in hr.text.CONSTRUCTIONS.items():
        vectors = np.random.default_rng(0).random((len(texts), 20))
        options = {"vectors": vectors} if "vectors" in inspect.signature(function).parameters else {}
        yield f"text build {name}", partial(function, texts, **options)
    for name, method_class in hr.text.METHODS.items():
        yield f"text classify {name}", partial(build_estimator(method_class).fit, texts, labels)
    for name in CLUSTERINGS:
        yield f"text cluster {name}", partial(build_estimator(hr.text.TextClusterer, method=name).fit, texts)
