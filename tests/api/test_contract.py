"""The contract of every estimator, result and error."""

import ast
import dataclasses
import importlib
import inspect
import pickle
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest
from sklearn.base import BaseEstimator, clone

import hedgerow as hr
from hedgerow.core.estimator import Estimator
from hedgerow.core.messages import Argument

ROOT = Path(__file__).parents[2]
TASKS = [hr.classification, hr.communities, hr.embedding, hr.generators, hr.prediction, hr.text]
EXPORTED = [getattr(task, name) for task in TASKS for name in task.__all__]
REGISTERED = [method for task in TASKS for method in task.METHODS.values()]
ESTIMATORS = [
    value
    for value in dict.fromkeys(filter(inspect.isclass, EXPORTED + REGISTERED))
    if hasattr(value, "fit") and not inspect.isabstract(value)
]
every_estimator = pytest.mark.parametrize("estimator_class", ESTIMATORS, ids=lambda value: value.__name__)


@every_estimator
def test_estimator_parameters_round_trip_through_clone(estimator_class):
    estimator = estimator_class()
    assert isinstance(estimator, Estimator | BaseEstimator)
    assert set(estimator.get_params(deep=False)) == set(inspect.signature(estimator_class).parameters)
    changes = {"random_state": 7} if "random_state" in estimator.get_params() else {}
    assert estimator.set_params(**changes) is estimator
    copy = clone(estimator)
    assert copy is not estimator
    assert copy.get_params().items() >= changes.items()
    assert repr(copy) == repr(estimator)
    assert repr(pickle.loads(pickle.dumps(estimator))) == repr(estimator)
    with pytest.raises(ValueError, match="no_such_parameter"):
        estimator.set_params(no_such_parameter=1)


@every_estimator
def test_estimators_compare_by_identity(estimator_class):
    assert len({estimator_class(), estimator_class()}) == 2


@every_estimator
def test_unfitted_estimator_raises_not_fitted_error(estimator_class):
    estimator = estimator_class()
    for name in {"sample", "top", "predict_proba"} & set(dir(estimator)):
        method = getattr(estimator, name)
        parameters = inspect.signature(method).parameters.values()
        arguments = [["a text"] for parameter in parameters if parameter.default is parameter.empty]
        with pytest.raises(hr.NotFittedError):
            method(*arguments)
    if isinstance(estimator, Estimator):
        with pytest.raises(hr.NotFittedError):
            _ = estimator.labels_


@pytest.mark.parametrize("clusterer_class", hr.communities.METHODS.values())
def test_fit_predict_returns_labels(clusterer_class):
    H = hr.Hypergraph.from_edges([[0, 1, 2], [0, 1], [1, 2], [3, 4, 5], [3, 4], [4, 5]] * 5)
    assert clusterer_class(n_clusters=2, random_state=0).fit_predict(H).tolist() == [0, 0, 0, 1, 1, 1]


def test_set_params_reaches_nested_estimators():
    @dataclasses.dataclass(kw_only=True, eq=False)
    class Wrapper(Estimator):
        inner: Estimator | None = None

    wrapper = Wrapper().set_params(inner__sweeps=3, inner=hr.generators.Twin())
    assert wrapper.get_params()["inner__sweeps"] == 3


def test_every_result_has_to_frame_and_to_dict():
    packages = [*TASKS, hr.comparison, hr.measures, hr.ranking, hr.reconstruction]
    packages += [hr.dynamics, hr.exploration, hr.patterns]
    exported = {name: getattr(package, name) for package in packages for name in package.__all__}
    results = {
        name: value
        for name, value in exported.items()
        if inspect.isclass(value) and not hasattr(value, "fit")
    }
    incomplete = {name for name, value in results.items() if not {"to_frame", "to_dict"} <= set(dir(value))}
    # A float, and the types that are inputs.
    assert incomplete <= {"Estimate", "Corpus", "Filters", "Pairs", "SearchSettings"}


def test_error_carries_parameter_path_and_line_through_pickle():
    error = hr.InputError(t"Pass {Argument('sep', ';')}.", path="a.csv", line=1200)
    restored = pickle.loads(pickle.dumps(error))
    assert (restored.parameter, restored.path, restored.line) == ("sep", "a.csv", 1200)
    assert str(restored) == "a.csv, line 1,200: Pass sep=';'."
    assert restored.message.arguments == [Argument("sep", ";")]


def test_parameter_is_spelled_by_each_interface(cli, tmp_path):
    hr.write(hr.example(), tmp_path / "groups.txt")
    with pytest.raises(hr.InputError, match=r"^damping must") as error:
        hr.ranking.pagerank(hr.example(), damping=2)
    assert error.value.parameter == "damping"
    assert "--damping must" in cli("rank", tmp_path / "groups.txt", "--damping", 2).err


def test_library_strings_name_no_option():
    offenders = []
    for path in (ROOT / "src/hedgerow").rglob("*.py"):
        nodes = [] if "cli" in path.parts else list(ast.walk(ast.parse(path.read_text())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        strings = [node for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
        offenders += [
            (path.name, node.lineno) for node in strings if re.search(r"(^|\s)--[a-z]", str(node.value))
        ]
    assert offenders == []


@pytest.mark.parametrize("arguments", [["--help"], ["describe", "groups.txt"]])
def test_light_commands_import_no_heavy_library(tmp_path, arguments):
    hr.write(hr.example(), tmp_path / "groups.txt")
    command = [sys.executable, "-X", "importtime", "-m", "hedgerow", *arguments]
    imports = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert re.findall(r"\| +(numba|sklearn|torch|polars|scipy\.stats)$", imports, re.MULTILINE) == []


@pytest.mark.parametrize(
    "name", [module.name for module in pkgutil.iter_modules([ROOT / "benchmarks"]) if module.name[0] != "_"]
)
def test_benchmark_imports_and_every_table_is_published(monkeypatch, name):
    monkeypatch.syspath_prepend(ROOT)
    module = importlib.import_module(f"benchmarks.{name}")
    pages = "".join(page.read_text() for page in ROOT.glob("docs/**/*.md"))
    tables = [table.__name__ for table in getattr(module, "TABLES", [])]
    assert [table for table in tables if f"benchmarks {name}.{table}`" not in pages] == []
