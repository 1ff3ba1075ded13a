"""Every name, parameter and option of release 0.1.0 is still accepted."""

import inspect
import re
from functools import reduce
from pathlib import Path

import pytest

import hedgerow as hr

NAMES = (Path(__file__).parent / "released_names.txt").read_text().splitlines()
OPTIONS = (Path(__file__).parent / "released_options.txt").read_text().splitlines()


def parse_signature(text):
    """Return the signature that `text` spells. A default of ``...`` stands for one that is no literal."""
    return inspect.signature(eval(f"lambda {text}: None"))


@pytest.mark.parametrize("declaration", NAMES, ids=lambda declaration: declaration.partition("(")[0])
def test_released_name_keeps_signature(declaration):
    path, _, parameters = declaration.removesuffix(")").partition("(")
    owner_path, _, name = path.rpartition(".")
    owner = reduce(getattr, filter(None, owner_path.split(".")), hr)
    assert hasattr(owner, name)
    if not declaration.endswith(")"):
        return
    released = parse_signature(parameters).parameters
    current = dict(inspect.signature(getattr(owner, name)).parameters)
    current.pop("self", None)
    for index, parameter in enumerate(released.values()):
        if parameter.kind is not parameter.KEYWORD_ONLY:
            assert list(current).index(parameter.name) == index
            assert current[parameter.name].kind is parameter.kind
        if parameter.default not in (..., parameter.empty):
            assert current[parameter.name].default == parameter.default
        assert parameter.name in current
    added = [parameter for parameter in current.values() if parameter.name not in released]
    required = [p.name for p in added if p.default is p.empty and p.kind is not p.VAR_KEYWORD]
    assert required == []


@pytest.mark.parametrize("declaration", OPTIONS, ids=lambda declaration: declaration.partition(":")[0])
def test_released_command_keeps_options(cli, declaration):
    command, _, options = declaration.partition(":")
    current = re.findall(r"(?<![\w-])--?[a-z][\w-]*", cli(*command.split(), "--help").out)
    assert set(options.split()) <= set(current)
