"""Games defined by a Python function."""

from collections.abc import Callable, Hashable, Iterable
from typing import Generic, Literal, TypeVar

from . import _native

P = TypeVar("P", bound=Hashable)


class Game(Generic[P]):
    """An impartial game, given by a function from a position to its options. Values are remembered.

    >>> game = Game(lambda n: [n - k for k in (1, 3, 4) if k <= n])
    >>> game.grundy(6), game.winning_moves(6)
    (2, [2])
    """

    def __init__(self, options: Callable[[P], Iterable[P]], *, misere: bool = False) -> None:
        positions: list[P] = []
        numbers: dict[P, int] = {}

        def number(position: P) -> int:
            if numbers.setdefault(position, len(positions)) == len(positions):
                positions.append(position)
            return numbers[position]

        # The solver's callback must not hold `self`, or the garbage collector could never free either.
        self._solver = _native.Solver(lambda i: [number(option) for option in options(positions[i])], misere)
        self._number = number
        self._options = options

    def grundy(self, position: P) -> int:
        """The mex of the options' values. In misère play a position without options has the value 1."""
        return self._solver.values([self._number(position)])[0]

    def outcome(self, position: P) -> Literal["P", "N"]:
        """P if the player to move loses, and N otherwise."""
        return "N" if self.grundy(position) else "P"

    def winning_moves(self, position: P) -> list[P]:
        """The options that are P-positions."""
        options = list(self._options(position))
        values = self._solver.values([self._number(option) for option in options])
        return [option for option, value in zip(options, values, strict=True) if value == 0]
