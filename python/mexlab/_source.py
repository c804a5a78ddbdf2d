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
from ._handover import Handover, as_table, is_table
from ._job import Number, Numbers, Source, run, spell


@dataclass(frozen=True)
class Values:
    """The values of consecutive heaps from `first` on."""

    name: str
    first: int
    values: npt.NDArray[np.uint32]

    def mask(self) -> int:
        """The one that `stats` reports for them."""
        heaps = pl.int_range(len(self.values), dtype=pl.UInt64) + self.first
        return int(
            run("stats", game=pl.DataFrame({"grundy": self.values}).with_columns(n=heaps)).json["mask"]
        )


def _numbers(text: Numbers) -> list[int]:
    """The forms of numbers are the command line's."""
    return list(run("nim", [("heaps", text)]).json["heaps"])


def is_file(source: Source) -> bool:
    """Whether `source` holds values, and is no game."""
    return is_table(source) or (not isinstance(source, Game) and _native.names_file(spell(source)))


def load(source: Source, to: Number | None, default_to: Number, **options: object) -> Values:
    """A table or a file, up to `to`; or a game, up to `to` or `default_to`."""
    source = as_table(source)
    # By way of a file, which never holds the heaps' column in memory.
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "values.parquet")
        if is_file(source):
            answer = run("stats", (), game=source, to=to, output=path, show="values", **options).json
        else:
            answer = run(
                "sequence", (), game=source, to=default_to if to is None else to, output=path, **options
            ).json
        table = pl.scan_parquet(path, glob=False)
        values = table.select(pl.col("grundy").cast(pl.UInt32)).collect(engine="streaming").to_series()
        name = pathlib.Path(answer["game"]).name if is_file(source) else answer["game"]
        return Values(
            "" if is_table(source) else name, table.select("n").head(1).collect().item(), values.to_numpy()
        )


def _read(source: Source, limits: list[int], most_rows: int) -> pl.DataFrame:
    with Handover() as handover:
        path = handover.table(source) if is_table(source) else spell(source)
        try:
            return pl.DataFrame(_native.read_grid(path, limits, most_rows + 1))
        except ValueError as error:
            raise ValueError(handover.without_paths(str(error))) from None


def _compute(
    game: Source, limits: list[int], most_rows: int, misere: bool | None
) -> tuple[str, pl.DataFrame]:
    size = math.prod(limit + 1 for limit in (limits * 2 if len(limits) == 1 else limits))
    if size > most_rows:
        raise ValueError(f"a grid shows at most {most_rows:,} positions; lower 'to'")
    corner = run("table", game=game, to=[0] * (len(limits) or 1)).json
    if len(limits) < 2 and len(corner["coordinates"]) > 2:
        raise ValueError(
            "a grid shows two coordinates; give each a limit, and 0 to all but two, as in 20,20,0,0"
        )
    return corner["game"], run("table", game=game, to=limits or 100, misere=misere).table()


def load_table(
    source: Source, to: Numbers | None, most_rows: int, misere: bool | None
) -> tuple[str, pl.DataFrame]:
    """The name of `source`, and its coordinates and values up to `to`, by default 100 for a game.

    The values are the column `misere_grundy` with `misere`, or without a word if it is there.
    """
    limits = [] if to is None else _numbers(to)
    if is_file(source):
        name, table = (
            "" if is_table(source) else pathlib.Path(spell(source)).name,
            _read(source, limits, most_rows),
        )
    else:
        name, table = _compute(source, limits, most_rows, misere)
    names = [column.lower() for column in table.columns]
    values = "misere_grundy" if ("misere_grundy" in names if misere is None else misere) else "grundy"
    if values not in names:
        raise ValueError(f"{name or 'the table'} has no column '{values}'; make it with --misere")
    coordinates = table[:, : names.index("grundy")]
    return name, coordinates.with_columns(table[:, names.index(values)].alias(values))
