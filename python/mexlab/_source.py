"""The values that a picture shows: of a game, a file or a table."""

import math
import pathlib
import tempfile
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import polars as pl

from . import _native
from ._game import Game
from ._job import AnyGame, Number, Numbers, run, spell

Source = AnyGame | pl.DataFrame
READERS = {".parquet": pl.scan_parquet, ".csv": pl.scan_csv, ".jsonl": pl.scan_ndjson}


@dataclass(frozen=True)
class Values:
    """The values of consecutive heaps from `first` on."""

    name: str
    first: int
    values: npt.NDArray[np.uint32]


def _numbers(text: Numbers) -> list[int]:
    """The forms of numbers are the command line's."""
    return list(run("nim", [("heaps", text)]).json["heaps"])


def _scan(source: AnyGame) -> tuple[str, pl.LazyFrame] | None:
    """The name and the table of `source`, if it is a file."""
    path = pathlib.Path(spell(source))
    reader = READERS.get(path.suffix.lower())
    if reader and not path.is_file():
        raise ValueError(f"cannot read {path}: there is no such file")
    return (path.name, reader(path)) if reader else None  # type: ignore[operator]


def is_file(source: Source) -> bool:
    """Whether `source` holds values, and is no game."""
    return isinstance(source, pl.DataFrame) or (
        not isinstance(source, Game) and _native.names_file(spell(source))
    )


def load(source: Source, to: Number | None, default_to: Number, **options: object) -> Values:
    """A table or a file, up to `to`; or a game, up to `to` or `default_to`."""
    # By way of a file, which never holds the heaps' column in memory.
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "values.parquet")
        last = default_to if to is None and not is_file(source) else to
        name = run(
            "stats" if is_file(source) else "sequence",
            (),
            game=source,
            to=last,
            output=path,
            show="values" if is_file(source) else None,
            **options,
        ).json["game"]
        name = (
            "" if isinstance(source, pl.DataFrame) else pathlib.Path(name).name if is_file(source) else name
        )
        table = pl.scan_parquet(path)
        return Values(
            name,
            table.select("n").head(1).collect().item(),
            table.select("grundy").collect().to_series().to_numpy(),
        )


def load_table(source: Source, to: Numbers | None, most_rows: int) -> tuple[str, pl.DataFrame]:
    """The name of `source`, and its coordinates and values up to `to`, by default 100 for a game."""
    limits = [] if to is None else _numbers(to)
    file = ("", source.lazy()) if isinstance(source, pl.DataFrame) else _scan(source)
    if file is None:
        size = math.prod(limit + 1 for limit in (limits * 2 if len(limits) == 1 else limits))
        if size > most_rows:
            raise ValueError(f"a grid shows at most {most_rows:,} positions; lower 'to'")
        corner = run("table", game=source, to=[0] * (len(limits) or 1)).json
        if len(limits) < 2 and len(corner["coordinates"]) > 2:
            raise ValueError(
                "a grid shows two coordinates; give each a limit, and 0 to all but two, as in 20,20,0,0"
            )
        file = corner["game"], run("table", game=source, to=limits or 100).table().lazy()
    name, table = file
    try:
        columns = table.collect_schema().names()
        coordinates = columns[: columns.index("grundy")]
        for coordinate, limit in zip(coordinates, limits * len(coordinates), strict=False):
            table = table.filter(pl.col(coordinate) <= limit)
        return name, table.select(*coordinates, "grundy").cast(pl.UInt64).head(most_rows + 1).collect()
    except (pl.exceptions.PolarsError, ValueError) as error:
        raise ValueError(
            f"{name or 'the table'} needs integer coordinates, then 'grundy': {error}"
        ) from error
