"""What a job is handed that cannot be typed: Python games, and tables in memory."""

import json
import os
import sys
import tempfile
from contextlib import ExitStack
from typing import Any

from . import _native
from ._game import Game

MISERE_COMMANDS = ("sequence", "table", "solve", "period", "survey")


def is_table(value: object) -> bool:
    return "polars" in sys.modules and isinstance(value, sys.modules["polars"].DataFrame)


class Handover(ExitStack):
    """Names for the games and the tables of one call. They hold until it is closed."""

    def __init__(self) -> None:
        super().__init__()
        self.names: dict[Game[Any], str] = {}
        self.games: list[_native.Given] = []
        self.paths: list[str] = []

    def game(self, game: Game[Any], size: int) -> str:
        """A name that no other game, and no likely file, has."""
        if game not in self.names:
            is_taken = f"{game._name}()" in self.names.values()
            self.names[game] = f"{game._name}({len(self.names) + 1 if is_taken else ''})"
            self.games.append(game._given(self.names[game], size))
        return self.names[game]

    def table(self, table: Any) -> str:
        self.paths.append(os.path.join(self.enter_context(tempfile.TemporaryDirectory()), "table.parquet"))
        table.write_parquet(self.paths[-1])
        return self.paths[-1]

    def without_paths(self, text: str) -> str:
        for path in self.paths:
            text = text.replace(path, "the table").replace(json.dumps(path), '"the table"')
        return text

    def adjust(self, command: str, options: dict[str, object]) -> None:
        """Makes a call's `options` suit its games."""
        if self.games and options.get("checkpoint") is not None:
            raise ValueError("a checkpoint could not tell if a Python function has changed; use a rule file")
        if command != "quotient" and any(game._misere for game in self.names):
            if command not in MISERE_COMMANDS:
                raise ValueError(f"{command} is for normal play, but the game has misere=True")
            options["misere"] = True
