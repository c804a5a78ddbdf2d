"""Turning Python values into a job, and running it."""

from __future__ import annotations

import json
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native

if TYPE_CHECKING:
    import polars as pl

Number = int | float | str
Numbers = Number | Iterable[Number]
Path = str | os.PathLike[str]

BAR_AFTER_SECONDS = 0.5


@dataclass
class Config:
    """How calls are run. None of it changes a result."""

    threads: int | None = None
    """The threads of a call; by default one for each core."""
    portable: bool = False
    """Use no vector instructions."""
    progress: bool | None = None
    """Show a progress bar; by default in a terminal or a notebook."""


config = Config()


def spell(value: object) -> str:
    """A value as it would be typed on the command line."""
    if isinstance(value, range):
        if value.step == 1 and value:
            return f"{value.start}..{value.stop - 1}"
        if value[1_000_000:]:
            raise ValueError(f"{value} has more than 1000000 members; split the job")
    if isinstance(value, float):
        # Without an exponent, so that the game 0.00007 stays a code.
        return format(Decimal(str(value)), "f").removesuffix(".0")
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(spell, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """A callback that shows a bar once a call has run for a moment."""
    interactive = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    bars: list[Any] = []
    started = time.monotonic()

    def show(done: int, total: int) -> None:
        if not bars and total and time.monotonic() - started > BAR_AFTER_SECONDS:
            from tqdm import tqdm

            bars.append(tqdm(total=total, initial=done, unit="", unit_scale=True, leave=False))
        for bar in bars:
            bar.total = total
            bar.update(done - bar.n)

    try:
        yield show if (interactive if config.progress is None else config.progress) else None
    finally:
        for bar in bars:
            bar.close()


class Result(NamedTuple):
    json: dict[str, Any]
    text: str
    frame: _native.Frame | None

    def table(self) -> pl.DataFrame:
        import polars as pl

        return pl.DataFrame(self.frame)


def run(command: str, lists: Iterable[tuple[str, object]] = (), **options: object) -> Result:
    """Runs a command. `lists` holds options that may repeat. Options that are None are left out."""
    threads = options.pop("threads", None)
    threads = config.threads if threads is None else threads
    if threads is not None and not (isinstance(threads, int) and 0 <= threads < 2**32):
        raise ValueError(f"--threads must be a positive number, not {threads}")
    pairs = [(key, spell(value)) for key, value in [*lists, *options.items()] if value is not None]
    with progress_bar() as progress:
        answer, text, frame, notes = _native.run(command, pairs, threads, config.portable, progress)
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return Result(json.loads(answer), text, frame)
