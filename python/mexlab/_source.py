"""The values that a picture shows: of a game, a file or a table."""

import pathlib
import tempfile
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import polars as pl

from ._job import Number, Path, run, spell

Source = Path | pl.DataFrame
READERS = {
    ".parquet": pl.scan_parquet,
    ".csv": pl.scan_csv,
    ".jsonl": pl.scan_ndjson,
    ".txt": lambda path: pl.scan_csv(
        path, separator=" ", has_header=False, comment_prefix="#", new_columns=["n", "grundy"]
    ),
}


@dataclass(frozen=True)
class Values:
    """The values of consecutive heaps from `first` on."""

    name: str
    first: int
    values: npt.NDArray[np.uint32]


def _read(name: str, table: pl.LazyFrame, to: Number | None) -> Values:
    if to is not None:
        # The number forms are the command line's.
        table = table.filter(pl.col("n") <= run("nim", [("heaps", to)]).json["heaps"][0])
    try:
        ends = table.select(first=pl.col("n").min(), last=pl.col("n").max(), rows=pl.len())
        first, last, rows = ends.collect(engine="streaming").row(0)
        values = table.select(pl.col("grundy").cast(pl.UInt32)).collect().to_series()
        is_whole = rows > 0 and last - first + 1 == rows and not values.null_count()
        is_whole = is_whole and table.select("n").head(1).collect().item() == first
    except (pl.exceptions.PolarsError, TypeError) as error:
        raise ValueError(f"{name or 'the table'} needs integer columns 'n' and 'grundy': {error}") from error
    if not is_whole:
        raise ValueError(f"{name or 'the table'} must have a value for each heap of a range, in order")
    return Values(name, first, values.to_numpy())


def load(source: Source, to: Number | None, default_to: Number) -> Values:
    """A table or a file that mexlab wrote, up to `to`; or a game, up to `to` or `default_to`."""
    if isinstance(source, pl.DataFrame):
        return _read("", source.lazy(), to)
    path = pathlib.Path(spell(source))
    if reader := READERS.get(path.suffix.lower()):
        if not path.is_file():
            raise ValueError(f"cannot read {path}: there is no such file")
        return _read(path.name, reader(path), to)  # type: ignore[operator]
    # By way of a file, which never holds the heaps' column in memory.
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "values.parquet")
        name = run("sequence", game=source, to=default_to if to is None else to, output=path).json["game"]
        return _read(name, pl.scan_parquet(path), None)
