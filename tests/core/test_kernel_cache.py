import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from numba.core.caching import CacheImpl

import hedgerow
from hedgerow.core.jit.decorators import njit_cached

KERNEL = """
from hedgerow.core.jit.decorators import njit_cached
from hedgerow.helper import add_offset

@njit_cached()
def compute_value():
    return add_offset(10)
"""
HELPER = """
from hedgerow.constants import OFFSET
from hedgerow.core.jit.decorators import njit_cached

@njit_cached()
def add_offset(value):
    return value + OFFSET
"""


@pytest.fixture
def package(tmp_path):
    source = Path(hedgerow.__file__).parent
    return shutil.copytree(source, tmp_path / "hedgerow", ignore=shutil.ignore_patterns("__pycache__"))


def run_kernel(package):
    """Return the kernel's value and its number of cache hits, in a new process."""
    code = "from hedgerow.kernel import compute_value as f; print(f(), sum(f.stats.cache_hits.values()))"
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    output = subprocess.check_output([sys.executable, "-B", "-c", code], env=environment, text=True)
    return tuple(map(int, output.split()))


def test_kernel_is_recompiled_when_transitive_import_changes(package):
    (package / "kernel.py").write_text(KERNEL)
    (package / "helper.py").write_text(HELPER)
    (package / "constants.py").write_text("OFFSET = 1")
    assert run_kernel(package) == (11, 0)
    assert run_kernel(package) == (11, 1)
    (package / "constants.py").write_text("OFFSET = 2")
    assert run_kernel(package) == (12, 0)


def test_kernel_runs_without_writable_cache_directory(monkeypatch):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])

    @njit_cached()
    def add_one(value):
        return value + 1

    assert add_one(1) == 2
    assert add_one.stats.cache_path is None
