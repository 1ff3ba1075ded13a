"""Every public callable documents its parameters and its return value."""

import annotationlib
import inspect
import re

import pytest

import hedgerow as hr
from hedgerow.core.estimator import Estimator


def iter_public_objects():
    yield "Estimator", Estimator
    for name in hr.__all__:
        if not inspect.ismodule(module := getattr(hr, name)):
            yield name, module
        elif hasattr(module, "__all__"):
            yield from ((f"{name}.{member}", getattr(module, member)) for member in module.__all__)
    for module in (hr.transforms, hr.operators, hr.core.errors):
        for name, value in inspect.getmembers(module, callable):
            if value.__module__ == module.__name__ and not name.startswith("_"):
                yield f"{module.__name__}.{name}", value


def is_method(value):
    return inspect.isfunction(value) or inspect.ismethod(value)


def iter_public_callables():
    for name, value in iter_public_objects():
        if inspect.isfunction(value) or (inspect.isclass(value) and not issubclass(value, Exception)):
            yield name, value
        if inspect.isclass(value):
            for method_name, method in inspect.getmembers(value, is_method):
                # scikit-learn generates set_*_request methods in the module of the subclass.
                is_generated = re.fullmatch(r"set_\w+_request", method_name)
                is_own = (getattr(method, "__module__", None) or "").startswith("hedgerow")
                if is_own and not is_generated and not method_name.startswith("_"):
                    yield f"{name}.{method_name}", method


def parse_parameter_names(docstring):
    section = re.search(r"^Parameters\n-+\n(.*?)(?=^\w[\w ]*\n-+$|\Z)", docstring, re.MULTILINE | re.DOTALL)
    headings = re.findall(r"^(\S[^:\n]*)", section[1], re.MULTILINE) if section else []
    return {name.strip(" *") for heading in headings for name in heading.split(",")}


CALLABLES = {value: name for name, value in reversed(list(iter_public_callables()))}


@pytest.mark.parametrize("value", CALLABLES, ids=CALLABLES.values())
def test_docstring_matches_signature(value):
    docstring = inspect.getdoc(value)
    assert docstring
    if inspect.isclass(value) and "__init__" not in vars(value) and issubclass(value, float | dict):
        return
    signature = inspect.signature(value, annotation_format=annotationlib.Format.STRING)
    expected = {name for name in signature.parameters if name != "self" and not name.startswith("_")}
    documented = parse_parameter_names(docstring)
    if inspect.isclass(value) and inspect.isabstract(value):
        assert documented <= expected
    else:
        assert documented == expected
    if expected and not inspect.isclass(value) and signature.return_annotation != "None":
        assert re.search(r"^(Returns|Yields)\n-+$", docstring, re.MULTILINE)
