import operator
import os
import socket
from itertools import combinations

import polars as pl
import pytest
from distributed import Client, LocalCluster

import hedgerow as hr
from hedgerow.core.runtime import dask_executor
from hedgerow.core.runtime.parallel import get_worker_count, map_lazily, parallel_map


def test_parallel_map_preserves_order():
    assert parallel_map(operator.pow, range(6), 2, n_jobs=2) == [0, 1, 4, 9, 16, 25]


@pytest.mark.parametrize(("jobs", "done"), [(1, {"a"}), (2, {"a", "b"})])
def test_map_lazily_is_eager_only_with_multiple_workers(jobs, done):
    seen = set()
    with hr.workers(jobs):
        next(map_lazily(seen.add, "ab"))
    assert seen == done


def test_nested_map_is_single_threaded():
    with hr.workers(2):
        assert (get_worker_count(), parallel_map(get_worker_count, [None, None])) == (2, [1, 1])


@pytest.fixture(scope="module")
def address():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as local:
        yield local.scheduler_address


def test_dask_runs_tasks_remotely_and_sends_shared_argument_once(address, monkeypatch):
    sent = []
    submit = Client.submit

    def counting(self, function, packed, *arguments, **options):
        sent.append(len(packed))
        return submit(self, function, packed, *arguments, **options)

    monkeypatch.setattr(Client, "submit", counting)
    H = hr.example()
    with hr.workers(scheduler=address):
        assert os.getpid() not in parallel_map(operator.call, [os.getpid] * 4)
        for _ in range(2):
            assert parallel_map(operator.call, [repr] * 3, H) == [repr(H)] * 3
    assert sum(size > 4 * H.n_incidences for size in sent) == 1


@pytest.mark.parametrize(
    "arguments",
    [["report"], ["cluster"], ["generate", "--samples", 3], ["classify", "--labels", "labels.csv"]],
)
def test_dask_output_files_equal_local_ones(address, cli, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    hr.io.write_table(hr.example().node_frame(label=hr.example().degrees > 5)[::2], "labels.csv")
    hr.write(hr.example(), data := tmp_path / "groups.hif.json")
    suffix = {"report": ".html", "generate": ""}.get(arguments[0], ".csv")
    written = []
    for name, options in (("here", ["--jobs", 1]), ("there", ["--scheduler", address])):
        path = tmp_path / (name + suffix)
        assert cli(*arguments, data, "-o", path, *options).status == 0
        written.append([file.read_bytes() for file in (sorted(path.iterdir()) if path.is_dir() else [path])])
    assert written[0] == written[1]


@pytest.mark.parametrize(
    "arguments", [["text", "classify", "corpus.csv"], ["predict", "groups.txt"], ["reconstruct", "pairs.csv"]]
)
def test_dask_standard_output_equals_local(address, cli, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    H = hr.transforms.filter_edges(hr.example(), min_size=2, max_size=5)
    hr.write(H, "groups.txt")
    texts = [" ".join(group) for group in H.to_edges()]
    labels = [None if row % 2 else str("os" in text) for row, text in enumerate(texts)]
    hr.io.write_table(pl.DataFrame({"text": texts, "label": labels}), "corpus.csv")
    pairs = [pair for group in H.to_edges() for pair in combinations(group, 2)]
    hr.io.write_table(pl.DataFrame(pairs, ["source", "target"], orient="row"), "pairs.csv")
    local_result, remote_result = (
        cli(*arguments, *options).out for options in (["--jobs", 1], ["--scheduler", address])
    )
    assert local_result == remote_result
    assert local_result.count("\n") > 10


def test_worker_death_does_not_change_result(address, tmp_path):
    def die_on_the_second_task(marker):
        run = dask_executor.pickle.loads
        calls = []

        class Dying:
            @staticmethod
            def loads(packed):
                calls.append(1)
                if len(calls) == 2:
                    marker.touch()
                    os._exit(1)
                return run(packed)

        dask_executor.pickle = Dying

    with Client(address, set_as_default=False) as client:
        failing_worker = next(iter(client.scheduler_info()["workers"]))
        client.run(die_on_the_second_task, tmp_path / "died", workers=[failing_worker])
    H = hr.example()
    with hr.workers(scheduler=address):
        remote_result = hr.generators.Twin(sweeps=20, random_state=0).fit(H).samples(8)
    local_result = hr.generators.Twin(sweeps=20, random_state=0).fit(H).samples(8, n_jobs=1)
    assert (tmp_path / "died").exists()
    assert [sample.to_edges() for sample in remote_result] == [sample.to_edges() for sample in local_result]


def test_an_unreachable_scheduler_gets_a_clear_error(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(dask_executor, "_CONNECT_TIMEOUT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        result = cli("report", "-o", tmp_path / "r.html", "--scheduler", address)
    assert (result.status, f"No Dask scheduler answers at {address}" in result.err) == (2, True)


def test_worker_with_another_version_is_rejected_on_connection(address, monkeypatch):
    monkeypatch.setattr(dask_executor, "compute_package_digest", lambda: "another version")
    with pytest.raises(hr.InputError, match="same version of Hedgerow"), hr.workers(scheduler=address):
        pass


def test_worker_with_another_version_rejects_tasks(address, monkeypatch):
    with hr.workers(scheduler=address):
        monkeypatch.setattr(dask_executor, "compute_package_digest", lambda: "another version")
        with pytest.raises(hr.InputError, match="same version of Hedgerow"):
            parallel_map(abs, [1, 2])
