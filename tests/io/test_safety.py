"""Bad files, limits, and output that is whole or absent."""

import gzip
import io
import json
import os
import signal
import subprocess
import sys
import zipfile

import pytest

import hedgerow as hr

posix = pytest.mark.skipif(sys.platform != "linux", reason="needs resource limits and signals")
HEDGEROW = [sys.executable, "-m", "hedgerow"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", None, "no such file"),
        ("a.txt", "", "is empty"),
        ("a.txt", "\n \n# nothing\n", "no groups"),
        ("a.csv", "\n\n", "is empty"),
        ("a.csv", "order,item\n", "no rows"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0", "line 1: This is not UTF-8"),
        ("a.csv", b"a,b\n\0\0\0", "line 2: This is binary"),
        ("a.txt.gz", gzip.compress(b"1 2\n" * 99)[:-9], "damaged"),
        ("a.csv", "order,item\n1,a\n2,b,c\n3,d\n", "line 3: The row has 3 cells"),
        ("a.csv", 'order,item\n1,a\n2,"b\n3,d\n', "line 3: A quoted cell"),
        ("a.json", '{"incidences": [\n{"edge": 1,, }]}', "line 2: JSON is malformed"),
        ("a.jsonl", '["a"]\n["b"\n', "line 2"),
        ("a.hgr", "2 3\n1 2\n% next\n0 1\n", "line 4: '0' is not a node"),
        ("a.gmt", "A\tx\tg\nB x g\n", "line 2"),
        ("a.gml", "graph [\nnode [ id 1\n", "line 2"),
        ("a.graphml", "<graphml>\n<graph></graphml>", "line 2"),
        ("a.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n3 1 1\n", "Line 3"),
        ("a.xlsx", "order,item\n", "not a workbook"),
        ("a.parquet", "PAR1 oops", "not a Parquet file"),
    ],
)
def test_convert_reports_malformed_file_and_writes_no_output(
    cli, write_file, tmp_path, name, content, message
):
    path = tmp_path / name if content is None else write_file(name, content)
    result = cli("convert", path, tmp_path / "out.csv")
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert result.err.startswith(f"hedgerow: {path}")
    assert message in result.err
    assert set(tmp_path.iterdir()) <= {path}


def make_sparse_workbook():
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    return buffer.getvalue()


def make_oversized_archive():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.npy", b"0")
        archive.filelist[0].file_size = 4 * 10**9
    return buffer.getvalue()


@posix
def test_size_limits_raise_before_two_gigabytes_are_allocated(write_file):
    market = "%%MatrixMarket matrix coordinate pattern general\n"
    files = {
        "a.txt.gz": gzip.compress(b"1 2\n" * 2**20) * 2000,
        "a.json": '{"metadata": {"a":' + "[" * 10**6,
        "a.jsonl": "[" * 10**6,
        "a.gml": "graph [" + " a [" * 10**5,
        "a.hgr": "1 4000000000\n1 2\n",
        "a.mtx": market + "4000000000 1 1\n1 1\n",
        "a.xlsx": make_sparse_workbook(),
        "a.npz": make_oversized_archive(),
        "wide.csv": ",".join(map("c{}".format, range(10**5))) + "\n1" * 10**5,
        "keys.hif.json": json.dumps(
            {"incidences": [], "nodes": [{"node": i, "attrs": {i: 1}} for i in range(30000)]}
        ),
    }
    script = (
        "import resource, sys, hedgerow as hr\n"
        "resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))\n"
        "for path in sys.argv[1:]:\n"
        "    try: hr.read(path)\n"
        "    except hr.LimitError as error: print(error)"
    )
    paths = [write_file(name, content) for name, content in files.items()]
    done = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True, check=False)
    assert done.stdout.count("the limit is") == len(files), done.stdout + done.stderr


@posix
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_interrupted_write_preserves_existing_file(write_file, stop):
    path = write_file("out.txt", "old\n")
    script = (
        "import os, signal, sys\n"
        "from hedgerow.io.atomic_write import write_bytes\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"write_bytes(sys.argv[1], (b'new' * 9999 if i < 5 else os.kill(os.getpid(), {int(stop)}) for i in range(9)))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script, path], capture_output=True, check=False).returncode
        == -stop
    )
    assert path.read_text() == "old\n"
    assert stop == signal.SIGKILL or list(path.parent.iterdir()) == [path]


@posix
def test_failed_write_preserves_existing_file(write_file):
    import resource

    source = write_file("in.txt", "a b c\n" * 5000)
    path = write_file("out.hif.json", "old\n")
    done = subprocess.run(
        [*HEDGEROW, "convert", source, path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, "Cannot write" in done.stderr) == (2, True)
    assert (path.read_text(), set(path.parent.iterdir())) == ("old\n", {source, path})


@posix
@pytest.mark.parametrize("arguments", [("convert", "-", "-"), ("describe", "-")])
def test_broken_pipe_prints_no_error(arguments):
    read_end, write_end = os.pipe()
    os.close(read_end)
    done = subprocess.run(
        [*HEDGEROW, *arguments], input=b"a b\n", stdout=write_end, stderr=subprocess.PIPE, check=False
    )
    os.close(write_end)
    assert done.stderr == b""


def test_convert_rejects_output_that_links_to_input(cli, write_file, tmp_path):
    path = write_file("a.txt", "b  a\n")
    (tmp_path / "link.txt").symlink_to(path)
    assert cli("convert", path, tmp_path / "link.txt").status == 2
    assert path.read_text() == "b  a\n"


def test_control_characters_do_not_reach_the_terminal(cli, write_file):
    good = write_file("a.csv", "order,item,x\x1b[1m\n1,\x1b[2J\x07,\x9b\n")
    for result in (
        cli("describe", good),
        cli("describe", good, "--json"),
        cli("describe", good, "--time", "t"),
    ):
        assert "1b" in result.out + result.err
        assert not set("\x1b\x07\x9b") & set(result.out + result.err)


def test_write_escapes_control_characters_on_terminal(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    hr.write(hr.Hypergraph.from_edges([["\x1b[2J", "é"]]), "-")
    assert capsys.readouterr().out == "\\x1b[2J é\n"


def test_describe_and_convert_report_inferred_columns_and_dropped_fields(cli, write_file, tmp_path):
    path = write_file("a.csv", "paper,author,year\np,a,2020\np,b,2020\nq,c,2021\n")
    result = cli("describe", path, "--json")
    summary = json.loads(result.out)
    assert [summary[key] for key in ("nodes", "hyperedges", "incidences", "components")] == [3, 2, 3, 2]
    assert "groups in 'paper', members in 'author'" in result.err
    assert "2020 to 2021" in cli("describe", path).out
    result = cli("convert", path, "-")
    assert (result.out, "does not keep: group ids, times" in result.err) == ("a b\nc\n", True)
