"""A damaged file gives a hypergraph or an error of ours, whatever the damage."""

import os

import numpy as np
import pytest

import hedgerow as hr
from hedgerow.io.registry import WRITABLE_FORMATS

ROUNDS = int(os.environ.get("HEDGEROW_MUTATIONS", "100"))
PIECES = [
    *(bytes([byte]) for byte in b"\"'[]{}<>,;:|\t\n\r #%&-.0\\\0\xff"),
    *b"-1 1e999 NaN null true 99999999999999999999 4000000000 [[]] {} \\ud800 \xc2\xb2 \xd9\xa3".split(),
    b"9" * 5000,
]


def mutate_bytes(data, rng):
    for _ in range(rng.integers(1, 4)):
        start = rng.integers(len(data) + 1)
        stop = start + rng.choice([0, 1, 1, 3, 20, len(data)])
        other = rng.integers(len(data) + 1)
        filler = (b"", PIECES[rng.integers(len(PIECES))], data[other : other + rng.integers(30)])
        data = data[:start] + filler[rng.choice([0, 1, 1, 2])] + data[stop:]
    return data


def count_rejected_mutations(read, files, seed):
    """Return how many mutations raise. Each error must be a `HedgerowError` that names the file."""
    rng = np.random.default_rng(seed)
    originals = [file.read_bytes() for file in files]
    error_paths = []
    for attempt in range(ROUNDS):
        file = files[attempt % len(files)]
        original = originals[attempt % len(files)]
        file.write_bytes(mutate_bytes(original, rng))
        try:
            read()
        except hr.HedgerowError as error:
            error_paths.append(str(error.path))
        file.write_bytes(original)
    assert all(path.startswith(str(files[0].parent)) for path in error_paths), error_paths
    return len(error_paths)


@pytest.mark.parametrize(
    ("format", "shape"),
    [(name, None) for name in WRITABLE_FORMATS] + [("csv", "groups"), ("benson", "labelled")],
)
def test_read_raises_only_hedgerow_errors_for_mutated_file(tmp_path, full_hypergraph, format, shape):
    path = tmp_path / "data"
    H = full_hypergraph.replace(times=None) if shape == "labelled" else full_hypergraph
    hr.write(H, path, format=format, shape=shape if format == "csv" else None)
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    assert count_rejected_mutations(lambda: hr.measures.describe(hr.read(path, format=format)), files, 0) > 0


@pytest.mark.parametrize("read", [hr.io.read_labels, hr.io.read_features])
def test_node_table_readers_raise_only_hedgerow_errors_for_mutated_file(write_file, full_hypergraph, read):
    path = write_file("nodes.csv", 'node,label,size\nAnn,a,1.5\n"Lee, K.",b,2\n007,a,\nNA,,4\n')
    assert count_rejected_mutations(lambda: read(path, full_hypergraph), [path], 1) > 0


@pytest.mark.parametrize(
    "text",
    [
        '@book{a, author = {M{\\"u}ller, A. and Lee, K.},\n year = 2020, title = "T"}\n',
        "TY  - JOUR\nAU  - Lee\nPY  - 2020\n",
        "PT J\nAU Lee, K\n   Wu, A\nPY 2020\nER\n",
    ],
)
def test_read_raises_only_hedgerow_errors_for_mutated_bibliography(write_file, text):
    path = write_file("a.bib", text * 2)
    assert count_rejected_mutations(lambda: hr.read(path), [path], 2) > 0


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.net", '*Vertices 3 2\n1 "a"\n*Edges\n1 3 0.5\n*Matrix\n1\n1\n'),
        ("a.gaf", "!gaf-version: 2.2\nDB\tP1\tA\t\tGO:1\nDB\tP2\tB\t\tGO:1\n"),
        ("a.log", "commit abcdef1\nAuthor: A <a>\nDate: 2020-01-02\n\n    Fix\n\nM\ta.py\n"),
        ("a.txt", "1,;tea,jam\n2,jam\t\n3,tea,rye\n"),
        ("a.csv", 'id,items,note\n1,"c(""a"", ""b"")",x\n2,b,"y "z"",\n'),
        ("a.csv", 'Authors,Author(s) ID,EID\n"Li Y., Wu A., Jr.",1;2;,e1\n'),
    ],
)
def test_read_raises_only_hedgerow_errors_for_mutated_export(write_file, name, text):
    path = write_file(name, text)
    assert count_rejected_mutations(lambda: hr.read(path), [path], 3) > 0
