import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hedgerow as hr
from hedgerow.generators import Twin, twin
from hedgerow.generators.kernels import twin as kernels


def build_random_hypergraph(seed):
    rng = np.random.default_rng(seed)
    groups = [rng.choice(40, rng.integers(1, 7), replace=False) for _ in range(80)]
    return hr.Hypergraph.from_edges([*groups, *groups[:5], [], [50, 51, 52], range(100, 170)], nodes=[99])


@settings(max_examples=15)
@given(st.integers(0, 1000))
def test_twin_keeps_degrees_and_sizes_without_real_edges(seed):
    H = build_random_hypergraph(seed)
    sample = Twin(sweeps=10, random_state=seed).fit(H).sample()
    assert sample.node_ids.tolist() == sorted(H.node_ids.tolist())
    assert sample.degrees[sample.node_positions(H.node_ids)].tolist() == H.degrees.tolist()
    assert sorted(sample.sizes) == sorted(H.sizes)
    assert not {frozenset(e) for e in H.to_edges() if len(e) > 2} & set(map(frozenset, sample.to_edges()))


@pytest.mark.parametrize("block", [8, 2048])
@pytest.mark.parametrize("dense_nodes", [0, 2048])
def test_incremental_statistics_equal_recount(monkeypatch, dense_nodes, block):
    monkeypatch.setattr(twin, "_MAX_DENSE_NODES", dense_nodes)
    monkeypatch.setattr(twin, "_BLOCK_MOVES", block)
    H = build_random_hypergraph(0)
    model = Twin(random_state=0).fit(H)
    chain = twin._SwapChain(H, np.random.default_rng(0))
    strata = chain.build_strata(
        np.zeros(H.n_incidences, dtype=int), H.sizes[H.owners] <= kernels.MAX_FITTED_SIZE
    )
    for _ in range(5):
        kernels.apply_legal_moves(chain.sample, *chain.propose_moves(*strata), False)
    running = model.rows_.copy()
    recounted = model.rows_.copy()
    statistics = model._count_pairs(H.indptr, chain.members, running)

    def compute_error():
        return np.sum(running[:, : kernels.N_STATISTICS] ** 2 * running[:, kernels.WEIGHT : kernels.BLOCK])

    errors = [compute_error()]
    for _ in range(20):
        chain.run_sweep(statistics, strata)
        errors.append(compute_error())
    model._count_pairs(H.indptr, chain.members, recounted)
    assert running == pytest.approx(recounted)
    assert np.all(np.diff(errors) <= 1e-6)
    assert errors[-1] < errors[0] / 2


def test_parallel_dry_run_is_independent_of_thread_count(monkeypatch):
    monkeypatch.setattr(twin, "_BLOCK_MOVES", 8)
    samples = []
    for n_jobs in (1, 3):
        with hr.workers(n_jobs):
            samples.append(
                Twin(sweeps=10, random_state=0).fit(build_random_hypergraph(0)).sample().to_edges()
            )
    assert samples[0] == samples[1]


@pytest.mark.parametrize(
    "edges", [[[1, 2, 3]], [[1, 2, 3], [1, 2, 4], [1, 3, 4], [2, 3, 4]], [[1, 2], [1, 3]]]
)
def test_twin_raises_when_no_sample_exists(edges):
    with pytest.raises(hr.InputError, match="No twin was found"):
        Twin(random_state=0).fit(hr.Hypergraph.from_edges(edges)).sample()


def test_twin_beats_best_published_model_on_enron(shared):
    H = hr.read(shared / "data/benson/email-Enron.txt.gz")
    scores = hr.comparison.compare_all(H, Twin(random_state=0).fit(H).samples(5), metrics="higher_order")
    assert np.mean([own["hns"] for own in scores]) < 0.139
    assert [own.copying.copy_share for own in scores] == [0] * 5


@pytest.fixture
def data(tmp_path):
    hr.write(hr.example(), tmp_path / "groups.txt")
    return tmp_path / "groups.txt"


def test_the_command_writes_a_twin_and_its_copy_share(cli, data, tmp_path):
    result = cli("generate", data, "-o", tmp_path / "twin.txt", "--json", "--anonymous-ids")
    assert json.loads(result.out)["copy_share"] == 0
    assert sorted(hr.read(tmp_path / "twin.txt").node_ids) == list(range(hr.example().n_nodes))


def test_samples_differ_but_not_with_the_number_of_jobs(cli, data, tmp_path):
    for jobs in (1, 2):
        cli(
            "generate", data, "--model", "shuffle", "--samples", 3, "-o", tmp_path / str(jobs), "--jobs", jobs
        )
    one, two = ([file.read_text() for file in sorted((tmp_path / name).iterdir())] for name in "12")
    assert one == two
    assert len(set(one)) == 3


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        (["--samples", 2], "Name a directory"),
        (["--preset", "s"], "--preset does not apply"),
        (["--save", "m"], "Only janus"),
    ],
)
def test_generate_rejects_inapplicable_option(cli, data, words, cure):
    result = cli("generate", data, *words)
    assert (result.status, cure in result.err) == (2, True)
