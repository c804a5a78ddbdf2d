import _thread
import io
import signal
import subprocess
import sys
import threading

import mexlab
import polars as pl
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal


def command(*arguments, code=0):
    done = subprocess.run(
        [sys.executable, "-m", "mexlab", *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode == code, done.stderr
    return done


def test_a_sequence_is_a_typed_frame():
    table = mexlab.sequence("grundy", to=1e6)
    assert table.schema == {"n": pl.Int64, "grundy": pl.Int64}
    assert (table.height, table["grundy"].sum()) == (1_000_001, 64_459_714)
    assert mexlab.sequence("0.137", 10**18, from_="10^18").row(0) == (10**18, 7)
    assert mexlab.sequence("grundy", 13, misere=True).row(13) == (13, 3, 1, "N", "3^(1,4,3,1)")


@pytest.mark.parametrize(
    ("arguments", "call"),
    [
        ("sequence grundy --to 1.1M", lambda: mexlab.sequence("grundy", "1.1M")),
        ("sequence nim --to 70000", lambda: mexlab.sequence("nim", 70_000)),
        (
            "sequence 0.77 --from 2^63-3 --to 2^63+3",
            lambda: mexlab.sequence("0.77", 2**63 + 3, from_=2**63 - 3),
        ),
        ("survey 0.?? --to 300", lambda: mexlab.survey("0.??", 300)),
        (
            "verify bouton --mod 2..9 --heaps 2",
            lambda: mexlab.verify("bouton", mod=range(2, 10), heaps=2).table,
        ),
        ("mum positions --mod 2 --heaps 2 --only n", lambda: mexlab.mum_positions(mod=2, heaps=2, only="n")),
        (
            "mum positions --mod 3..24 --field 4,9 --heaps 1..3 --reach any --synonyms allow",
            lambda: mexlab.mum_positions(
                mod="3..24", field=[4, 9], heaps=range(1, 4), reach="any", synonyms="allow"
            ),
        ),
    ],
)
def test_pyarrow_and_polars_read_what_the_command_writes(tmp_path, arguments, call):
    path, expected = tmp_path / "table.parquet", call()
    command(*arguments.split(), "-o", path)
    assert_frame_equal(pl.read_parquet(path), expected)
    assert_frame_equal(pl.from_arrow(pq.read_table(path)), expected)
    file = pq.ParquetFile(path)
    for group in range(file.num_row_groups):
        for i, column in enumerate(pl.from_arrow(file.read_row_group(group))):
            bounds = file.metadata.row_group(group).column(i).statistics
            if bounds is not None and bounds.has_min_max:
                found = (bounds.min, bounds.max, bounds.null_count)
                assert found == (column.min(), column.max(), column.null_count())
    assert_frame_equal(
        pl.read_csv(
            io.StringIO(command(*arguments.split(), "--format", "csv").stdout), schema=expected.schema
        ),
        expected,
    )


def test_files_of_other_writers_are_compared(tmp_path):
    table = mexlab.sequence("kayles", 999)
    table.cast(pl.Int64).write_parquet(tmp_path / "polars.parquet")
    pq.write_table(table.to_arrow(), tmp_path / "arrow.parquet")
    assert mexlab.compare(tmp_path / "polars.parquet", tmp_path / "arrow.parquet").compared == 1000
    assert mexlab.compare(tmp_path / "arrow.parquet", "0.07").first_difference == 1
    assert mexlab.info(tmp_path / "arrow.parquet")["intact"] is None


@pytest.mark.parametrize("codec", ["snappy", "zstd", "gzip", "lz4", "brotli"])
def test_parquet_is_read_with_every_codec(tmp_path, codec):
    table = mexlab.sequence("grundy", 5000)
    table.write_parquet(tmp_path / "polars.parquet", compression=codec)
    pq.write_table(table.to_arrow(), tmp_path / "arrow.parquet", compression=codec)
    for name in ("polars.parquet", "arrow.parquet"):
        comparison = mexlab.compare(tmp_path / name, "grundy")
        assert (comparison.equal, comparison.compared) == (True, 5001)


def test_answers_are_typed_and_display():
    assert mexlab.nim(3, 4, 5).winning_moves == [mexlab.Move(heap=1, from_=3, to=[1], remove=2)]
    assert mexlab.nim([2**100, 1]).grundy == 2**100 + 1
    assert len(mexlab.solve({"nim": 5, "kayles": [11]}, "grundy:13", ["0.07:10"]).winning_moves) == 4
    assert mexlab.mum_solve([10] * 20, mod=11).heaps == [10**20]
    assert (mexlab.period(0.77).period, mexlab.stats("grundy", 1000).max) == (12, 28)
    assert mexlab.stats("grundy", 1000, show="records").row(-1) == (939, 28)
    assert mexlab.survey_holds("sub:1:5", "period == 2 * set[0]").verdict == "holds"
    refuted = mexlab.verify(holds='"<b>" == algebra', mod=3, heaps=1)
    assert refuted.counterexample["heaps"] == [1]
    assert "&lt;b&gt;" in refuted._repr_html_()


def test_bad_input_raises_the_commands_message():
    with pytest.raises(ValueError) as raised:
        mexlab.sequence("0.0Z", to=5)
    assert command("sequence", "0.0Z", "--to", 5, code=2).stderr == f"mexlab: {raised.value}\n"
    with pytest.raises(ValueError, match="limit"):
        mexlab.verify("bouton", mod=range(2, 10**12), heaps=2)
    with pytest.raises(ValueError, match="did you mean 'reach'"):
        mexlab.mum_positions(mod=5, heaps=2, raech="any")


@pytest.fixture
def ctrl_c():
    # A shell starts its background jobs with SIGINT ignored, and Python then sets no handler.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer can only fire if the call lets go of the GIL.
    timer = threading.Timer(0.3, _thread.interrupt_main)
    timer.start()
    yield
    timer.cancel()
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_stops_a_command_before_its_end(tmp_path, ctrl_c):
    with pytest.raises(KeyboardInterrupt):
        mexlab.stats("grundy", 2**28, checkpoint=tmp_path / "cp")
    assert mexlab.info(tmp_path / "cp")["values"] < 2**28


def test_ctrl_c_stops_a_game_from_a_function(ctrl_c):
    def options(n):
        assert n < 5 * 10**6, "the search went on"
        return [n + 1]

    with pytest.raises(KeyboardInterrupt):
        mexlab.Game(options).grundy(0)


def test_a_long_call_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr(mexlab.config, "progress", True)
    monkeypatch.setattr("mexlab._job.BAR_AFTER_SECONDS", 0)
    mexlab.stats("grundy", 2**21)
    assert "2.10M" in capsys.readouterr().err


def test_a_game_from_a_function():
    game = mexlab.Game(lambda n: [n - k for k in (1, 3, 4) if k <= n])
    assert [game.grundy(n) for n in range(50)] == mexlab.sequence("sub{1,3,4}", 49)["grundy"].to_list()
    assert (game.outcome(70_000), game.winning_moves(6)) == ("P", [2])
    assert mexlab.Game(range, misere=True).outcome(1) == "P"
    with pytest.raises(ValueError, match="endless"):
        mexlab.Game(lambda n: [(n + 1) % 3]).grundy(0)
    with pytest.raises(ZeroDivisionError):
        mexlab.Game(lambda n: [1 // n - 1]).grundy(1)


@pytest.mark.parametrize(
    "arguments",
    [
        "grundy --to 5000",
        "histogram 0.6 --to 2^12",
        "wrapped kayles",
        "mum --field 8",
        "claims all --mod 2..12 --heaps 1..2",
    ],
)
def test_the_command_draws(tmp_path, arguments):
    command("plot", *arguments.split(), "-o", tmp_path / "picture.svg")
    assert "<svg" in (tmp_path / "picture.svg").read_text()


def test_pictures_show_the_data():
    table = mexlab.sequence("grundy", 5000)
    axes = mexlab.plot.values(table).axes[0]
    records = mexlab.stats("grundy", 5000, show="records").rows()
    assert [tuple(point) for point in axes.figure.axes[-1].collections[0].get_offsets()] == records
    assert axes.images[0].get_array().sum() == 5001
    for source, to in (("grundy", 1000), ("0.161", 3000)):
        label = mexlab.plot.histogram(source, to).legends[0].get_texts()[0].get_text()
        stats = mexlab.stats(source, to)
        assert label == f"rare under mask {stats.mask:#b}: {stats.rare:,} heaps"
    with pytest.raises(ValueError, match="each heap"):
        mexlab.plot.values(table.gather_every(2))


def test_the_memory_of_a_call_can_be_limited(monkeypatch):
    monkeypatch.setattr(mexlab.config, "memory", "60MB")
    with pytest.raises(ValueError, match="limit is 60.0 MB"):
        mexlab.stats("kayles", to=10**8)
    with pytest.raises(ValueError, match="ran out of its 60.0 MB"):
        mexlab.Game(lambda n: [n + 1]).grundy(0)
    assert mexlab.stats("kayles", to=10**8, window=1000).max == 8
