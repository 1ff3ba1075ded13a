"""A sample reveals nothing through the order of the input, and the seed does not undo its randomness."""

import numpy as np
import pytest

import hedgerow as hr
from hedgerow.generators import METHODS, Janus, Twin, anonymous
from hedgerow.generators.janus import assembly


def build_groups(seed=0):
    """Return groups in order of size, on ids that are unrelated to the order of first appearance."""
    rng = np.random.default_rng(seed)
    sizes = np.repeat([2, 3, 4, 5], 20)
    return hr.Hypergraph.from_edges(
        [[f"n{v:03}" for v in rng.choice(90, size, replace=False)] for size in sizes]
    )


@pytest.mark.parametrize("name", METHODS)
def test_no_model_keeps_the_order_of_nodes_or_sizes(name):
    options = {"max_iter": 2, "keep_copies": True} if name.startswith("janus") else {}
    sample = METHODS[name](random_state=0, **options).fit(build_groups()).sample()
    assert sample.node_ids.tolist() == sorted(sample.node_ids.tolist())
    assert sample.edge_ids.tolist() == list(range(sample.n_edges))
    assert all(edge == sorted(edge) for edge in sample.to_edges())
    assert np.corrcoef(sample.sizes, np.arange(sample.n_edges))[0, 1] < 0.5


@pytest.mark.parametrize("suffix", [".hif.json", ".graphml", ".gml", ".mtx", ".npz", ".hgr"])
def test_written_nodes_are_sorted_and_input_attributes_are_absent(tmp_path, suffix):
    H = build_groups()
    H = H.replace(node_attrs={"age": np.arange(H.n_nodes)}, times=np.arange(H.n_edges), metadata={"a": 1})
    hr.write(Twin(sweeps=2, random_state=0).fit(H).sample(), tmp_path / f"twin{suffix}")
    sample = hr.read(tmp_path / f"twin{suffix}")
    assert sample.node_ids.tolist() == sorted(H.node_ids.tolist())
    assert (dict(sample.node_attrs), sample.times, dict(sample.metadata)) == ({}, None, {})


def test_the_seed_alone_does_not_determine_the_edge_order():
    first, second = (METHODS["chung-lu"](random_state=0).fit(build_groups(seed)).sample() for seed in (0, 1))
    assert np.mean(first.sizes == second.sizes) < 0.5


def test_the_anonymous_numbering_depends_on_the_seed_and_the_key():
    singletons = hr.Hypergraph.from_edges([[node] for node in range(200)])

    def get_numbering(seed, key):
        return anonymous(singletons, random_state=seed, key=key).members

    expected = get_numbering(0, build_groups(0))
    assert np.array_equal(get_numbering(0, build_groups(0)), expected)
    assert np.mean(get_numbering(0, build_groups(1)) == expected) < 0.05
    assert np.mean(get_numbering(1, build_groups(0)) == expected) < 0.05
    assert np.mean(get_numbering(0, None) == np.random.default_rng(0).permutation(200)) < 0.05


def test_janus_has_no_copies_under_the_alignment_of_the_copy_share(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    H = hr.Hypergraph.from_edges([rng.choice(14, rng.integers(2, 5), replace=False) for _ in range(50)])
    Janus(max_iter=20, random_state=0).fit(H).save(tmp_path / "model")
    sample = hr.generators.load(tmp_path / "model", random_state=0).sample()
    assert hr.comparison.copy_share(H, sample, aligned=True) == 0
    monkeypatch.setattr(assembly, "can_align", lambda *_: False)
    unfiltered = hr.generators.load(tmp_path / "model", random_state=0).sample()
    assert hr.comparison.copy_share(H, unfiltered, aligned=True) > 0


def test_generate_replaces_earlier_samples_and_keeps_other_files(cli, tmp_path):
    hr.write(build_groups(), tmp_path / "groups.txt")
    arguments = "generate", tmp_path / "groups.txt", "--model", "chung-lu", "-o", tmp_path / "out"
    assert cli(*arguments, "--samples", 10).status == 0
    (tmp_path / "out" / "notes.txt").write_text("mine")
    assert cli(*arguments, "--samples", 2, "--seed", 1).status == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "notes.txt",
        "sample-1.txt",
        "sample-2.txt",
    ]
