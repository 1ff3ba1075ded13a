"""Signals and a failing standard output end the command without a traceback or a partial file."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import hedgerow as hr


@pytest.fixture
def data_path(tmp_path):
    path = tmp_path / "groups.txt"
    path.write_text("北京 b c\nb c\n北京 b\n", encoding="utf-8")
    return path


def run_command(*arguments, stdout=subprocess.PIPE, **environment):
    command = [sys.executable, "-m", "hedgerow", *map(str, arguments)]
    return subprocess.run(
        command, stdout=stdout, stderr=subprocess.PIPE, text=True, env=os.environ | environment, check=False
    )


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_full_stdout_is_one_error_line(data_path, options):
    with Path("/dev/full").open("w") as full:
        result = run_command("generate", data_path, "--model", "chung-lu", "-q", *options, stdout=full)
    assert result.returncode == 2
    assert result.stderr == "hedgerow: Input or output failed ([Errno 28] No space left on device).\n"


def test_a_name_that_stdout_cannot_encode_is_escaped(data_path, tmp_path):
    result = run_command("rank", data_path, "-o", tmp_path / "ranks.csv", PYTHONIOENCODING="ascii")
    assert result.returncode == 0
    assert r"\u5317\u4eac" in result.stdout


def test_sigterm_during_a_write_leaves_no_file(cli, data_path, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGTERM))
    assert cli("convert", data_path, tmp_path / "out.csv").status == 143
    assert list(tmp_path.iterdir()) == [data_path]
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_an_interrupt_that_a_kernel_wraps_exits_with_130(cli, tmp_path, monkeypatch):
    def interrupt_as_numba_does(*_, **__):
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt as interrupt:
            raise SystemError("returned a result with an exception set") from interrupt

    monkeypatch.setattr(hr.reconstruction, "reconstruct", interrupt_as_numba_does)
    (tmp_path / "pairs.txt").write_text("a b\nb c\n")
    result = cli("reconstruct", tmp_path / "pairs.txt", "-q")
    assert (result.status, result.err) == (130, "")
