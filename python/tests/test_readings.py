"""Python gets the command's answers, through the command's readers."""

import datetime
import os
import pathlib
import shutil
import stat
import subprocess
import sys
import xml.dom.minidom

import mexlab
import numpy as np
import pandas as pd
import polars as pl
import pytest
from mexlab import plot

FIXTURES = pathlib.Path(__file__).parents[2] / "crates/mexlab/tests/fixtures"
KAYLES = [0, 1, 2, 3, 1, 4, 3, 2, 1, 4]


def marked(figure):
    return {(int(x), int(y)) for x, y in figure.axes[0].collections[0].get_offsets()}


def batch(folder, *jobs):
    (folder.parent / "plan.toml").write_text("".join(f"[[job]]\n{job}\n" for job in jobs).replace("; ", "\n"))
    return mexlab.run_plan(folder.parent / "plan.toml", folder)


def test_a_verdict_is_true_only_if_it_holds_and_says_something():
    assert mexlab.verify("bouton", mod=5, heaps=2)
    assert not mexlab.verify("disjunctive-product", mod=5, heaps=2)
    assert not mexlab.verify("crt", mod=5, heaps=2)
    assert mexlab.sequence("kayles", 10, holds="n < 2 || g > 0")
    assert not mexlab.sequence("kayles", 10, holds="g > 0")
    vacuous = mexlab.table("wythoff", 100, holds="g != 0 || G(a+200,b) == 0")
    assert (bool(vacuous), vacuous.vacuous, vacuous.skipped) == (False, True, 77)
    assert mexlab.compare("kayles", "0.77") and not mexlab.compare("kayles", "grundy")


def test_integer_columns_have_a_sign():
    table = mexlab.table("wythoff", 3)
    assert (table["b"] - table["a"]).min() == -3
    for frame in (table, mexlab.survey("kayles"), mexlab.mum_positions(mod=5, heaps=2)):
        assert {kind for kind in frame.dtypes if kind.is_integer()} == {pl.Int64}
    assert mexlab.sequence("kayles", 2**63, from_=2**63 - 1).dtypes == [pl.UInt64, pl.Int64]


def test_values_in_memory_stand_for_a_file():
    assert mexlab.period([0, 1, 2] * 10).period == 3
    for values in (KAYLES, np.array(KAYLES), pl.Series(KAYLES), pd.Series(KAYLES), dict(enumerate(KAYLES))):
        assert mexlab.compare("kayles", values).compared == 10
    for values in ({0, 1}, [0, 1.5], [0, -1], [0, None], [True, False], [[0, 1], [1, 1]], ["0"]):
        with pytest.raises(ValueError):
            mexlab.stats(values)


def test_the_index_of_pandas_is_the_heap_or_the_table_is_refused(tmp_path):
    def compare(frame):
        frame.to_parquet(tmp_path / "t.parquet")
        return mexlab.compare("kayles", tmp_path / "t.parquet")

    frame = pd.DataFrame({"mine": KAYLES})
    for part in (frame, frame[3:], frame[::2], frame.loc[[1, 4, 5]], frame.loc[[1, 4, 5]].rename_axis("k")):
        found = compare(part)
        assert found and found.compared == len(part)
    dates = pd.DataFrame({"grundy": [datetime.date(1970, 1, 1), datetime.date(1970, 1, 2)]})
    for faulty in (frame[::-1], frame.set_axis(range(-1, 9)), dates, frame.assign(other=1)[2:]):
        with pytest.raises(ValueError):
            compare(faulty)
    assert mexlab.compare("kayles", pl.DataFrame({"grundy": pl.Series(KAYLES, dtype=pl.Int128)}))


def test_load_gives_each_job_its_own_types_and_names(tmp_path):
    batch(tmp_path / "res1", "command = 'sequence'; game = 'nim'; to = 1")
    assert batch(
        tmp_path / "res[1]",
        "command = 'sequence'; game = 'kayles'; to = 2; output = 'a.parquet'",
        "command = 'sequence'; game = 'kayles'; to = 2; output = 'a.csv'",
        "command = 'period'; game = 'kayles'; misere = [false, true]",
        "command = 'verify'; claim = 'disjunctive-product'; mod = 5; heaps = 2; expect = 'refuted'",
        "command = 'stats'; game = 'grundy'; to = 9; show = 'zeros'; list = true",
    )

    def load(command, **options):
        return mexlab.load(tmp_path / "res[1]", command=command, **options)

    tables = load("sequence", tables=True)
    assert (
        tables["grundy"].to_list() == [0, 1, 2] * 2 and tables.select("n", "grundy").dtypes == [pl.Int64] * 2
    )
    assert load("period")["misere"].to_list() == [False, True]
    assert '"heaps": [2, 2]' in load("verify")["counterexample"][0]
    assert load("stats", tables=True).select("index", "n").row(3) == (4, 4)
    with pytest.raises(ValueError, match="sequence"):
        load("sequnce")


def test_a_batch_of_the_first_format_is_loaded_with_signs():
    assert mexlab.load(FIXTURES / "cc82f52/out", tables=True).select("n", "grundy").dtypes == [pl.Int64] * 2


def test_a_damaged_table_is_not_used(tmp_path):
    batch(tmp_path / "out", "command = 'table'; game = 'wythoff'; to = 30; output = 'w.parquet'")
    path = tmp_path / "out/w.parquet"
    contents = bytearray(path.read_bytes())
    contents[200] ^= 1
    path.write_bytes(contents)
    for use in (
        lambda: mexlab.load(path.parent, tables=True),
        lambda: plot.grid(path),
        lambda: plot.values(path),
    ):
        with pytest.raises(OSError, match="does not match its digest"):
            use()
    with pytest.raises(OSError, match="checksum"):
        plot.values(FIXTURES / "cases/flipped-bit.parquet")


def test_a_picture_marks_the_p_positions_of_its_convention(tmp_path):
    table = mexlab.table("wythoff", 3, misere=True)
    (tmp_path / "w[1].csv").write_text("My table\n" + table.write_csv(separator=";"))
    table.write_ndjson(tmp_path / "w.jsonl")
    for source in (table, tmp_path / "w[1].csv", tmp_path / "w.jsonl"):
        assert (
            marked(plot.grid(source))
            == marked(plot.grid("wythoff", 3, misere=True))
            == {(0, 1), (1, 0), (2, 2)}
        )
    assert marked(plot.grid(table, misere=False)) == {(0, 0), (1, 2), (2, 1)}
    pairs = {(1, 2), (3, 3), (4, 4), (5, 6)}
    places = {(a - 1, b - 1) for pair in pairs for a, b in (pair, pair[::-1])}
    assert marked(plot.mum_grid(mod=7, max_heap=6, misere=True)) == places


def test_a_conjecture_has_a_map():
    holding, refuted, _ = plot.claim_map(mod="2..8", holds="!stranded").axes[0].collections
    assert list(refuted.get_offsets()[:, 0]) == [5, 7] and len(holding.get_offsets()) == 5


def test_text_stays_text_in_a_picture(tmp_path):
    table = mexlab.table("wythoff", 3).rename({"a": r"$\frac$", "b": "b\x1b"})
    plot.grid(table).savefig(tmp_path / "g.svg")
    assert r"$\frac$" in xml.dom.minidom.parse(str(tmp_path / "g.svg")).toxml()


def test_a_picture_is_written_as_a_table_is(tmp_path):
    def draw(source, output):
        command = [sys.executable, "-m", "mexlab", "plot", source, "--to", "9", "-o", output]
        return subprocess.run(command, cwd=tmp_path, capture_output=True).returncode

    (tmp_path / "private.png").touch(0o600)
    os.symlink("private.png", tmp_path / "link.png")
    assert draw("kayles", "link.png") == 0
    assert (tmp_path / "link.png").is_symlink() and (tmp_path / "private.png").read_bytes()[1:4] == b"PNG"
    assert stat.S_IMODE((tmp_path / "private.png").stat().st_mode) == 0o600
    shutil.copy(FIXTURES / "v1.parquet", tmp_path / "values.png")
    assert draw("values.png", "values.png") == 2


def test_the_library_sets_no_signal_handler(tmp_path):
    script = f"""
import mexlab
mexlab.stats("grundy", 9, checkpoint={str(tmp_path / "c")!r})
print(next(line for line in open("/proc/self/status") if line.startswith("SigCgt")).split()[1])
"""
    caught = int(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout, 16)
    assert not caught >> 6 & 1
