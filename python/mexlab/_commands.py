"""One function for each command. Bad input raises ValueError, and a failed run OSError."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

from ._answers import (
    Answer,
    Comparison,
    Count,
    MumSolution,
    Period,
    Quotient,
    Solution,
    Stats,
    Verdict,
    build,
)
from ._job import AnyGame, Number, Numbers, Path, Result, Source, Term, run

if TYPE_CHECKING:
    import polars as pl

Names = str | Iterable[str]
Family = AnyGame | Iterable[AnyGame]


@overload
def sequence(
    game: AnyGame,
    to: Number,
    *,
    from_: Number | None = ...,
    misere: bool = ...,
    method: str | None = ...,
    checkpoint: Path | None = ...,
    window: Number | None = ...,
    period_to: Number | None = ...,
    threads: int | None = ...,
    where: str | None = ...,
    with_: Names | None = ...,
    holds: None = ...,
) -> pl.DataFrame: ...
@overload
def sequence(
    game: AnyGame,
    to: Number,
    *,
    from_: Number | None = ...,
    misere: bool = ...,
    method: str | None = ...,
    checkpoint: Path | None = ...,
    window: Number | None = ...,
    period_to: Number | None = ...,
    threads: int | None = ...,
    where: str | None = ...,
    with_: Names | None = ...,
    holds: str,
) -> Verdict: ...
def sequence(
    game: AnyGame,
    to: Number,
    *,
    from_: Number | None = None,
    misere: bool = False,
    method: str | None = None,
    checkpoint: Path | None = None,
    window: Number | None = None,
    period_to: Number | None = None,
    threads: int | None = None,
    where: str | None = None,
    with_: Names | None = None,
    holds: str | None = None,
) -> pl.DataFrame | Verdict:
    """The nim-values of the heaps from `from_` (by default 0) up to and including `to`.

    With `holds`, the verdict on that conjecture stands in the place of the table.
    """
    result = run(
        "sequence",
        from_=from_,
        game=game,
        to=to,
        misere=misere,
        method=method,
        checkpoint=checkpoint,
        window=window,
        period_to=period_to,
        where=where,
        with_=with_,
        holds=holds,
        threads=threads,
    )
    return result.table() if holds is None else _verdict(result)


@overload
def table(
    game: AnyGame,
    to: Numbers,
    *,
    only: str | None = ...,
    ascending: bool = ...,
    misere: bool = ...,
    method: str | None = ...,
    checkpoint: Path | None = ...,
    threads: int | None = ...,
    where: str | None = ...,
    with_: Names | None = ...,
    holds: None = ...,
) -> pl.DataFrame: ...
@overload
def table(
    game: AnyGame,
    to: Numbers,
    *,
    only: str | None = ...,
    ascending: bool = ...,
    misere: bool = ...,
    method: str | None = ...,
    checkpoint: Path | None = ...,
    threads: int | None = ...,
    where: str | None = ...,
    with_: Names | None = ...,
    holds: str,
) -> Verdict: ...
def table(
    game: AnyGame,
    to: Numbers,
    *,
    only: str | None = None,
    ascending: bool = False,
    misere: bool = False,
    method: str | None = None,
    checkpoint: Path | None = None,
    threads: int | None = None,
    where: str | None = None,
    with_: Names | None = None,
    holds: str | None = None,
) -> pl.DataFrame | Verdict:
    """The value and outcome of each position whose coordinates go up to `to`: one limit, or one for each.

    With `holds`, the verdict on that conjecture stands in the place of the table.
    """
    result = run(
        "table",
        game=game,
        to=to,
        only=only,
        ascending=ascending,
        misere=misere,
        method=method,
        checkpoint=checkpoint,
        where=where,
        with_=with_,
        holds=holds,
        threads=threads,
    )
    return result.table() if holds is None else _verdict(result)


def games(name: str | None = None) -> Answer:
    """The games that have names, or the rules of one."""
    result = run("games", name=name)
    return Answer(result.json, result.text)


@overload
def stats(
    game: Source,
    to: Number | None = ...,
    *,
    from_: Number | None = ...,
    show: Literal["summary"] = ...,
    method: str | None = ...,
    checkpoint: Path | None = ...,
    window: Number | None = ...,
    threads: int | None = ...,
    heap_column: str | None = ...,
    value_column: str | None = ...,
) -> Stats: ...
@overload
def stats(
    game: Source,
    to: Number | None = ...,
    *,
    from_: Number | None = ...,
    show: Literal["records", "rare", "zeros", "histogram"],
    where: str | None = ...,
    with_: Names | None = ...,
    heap_column: str | None = ...,
    value_column: str | None = ...,
    list: bool = ...,
    method: str | None = ...,
    checkpoint: Path | None = ...,
    window: Number | None = ...,
    threads: int | None = ...,
) -> pl.DataFrame: ...
def stats(
    game: Source,
    to: Number | None = None,
    *,
    from_: Number | None = None,
    show: str = "summary",
    method: str | None = None,
    checkpoint: Path | None = None,
    window: Number | None = None,
    threads: int | None = None,
    where: str | None = None,
    with_: Names | None = None,
    heap_column: str | None = None,
    value_column: str | None = None,
    list: bool = False,
) -> Stats | pl.DataFrame:
    """A summary of the heaps up to `to`, or the table that `show` names."""
    result = run(
        "stats",
        from_=from_,
        game=game,
        to=to,
        show=show,
        method=method,
        checkpoint=checkpoint,
        window=window,
        where=where,
        with_=with_,
        heap_column=heap_column,
        value_column=value_column,
        list=list,
        threads=threads,
    )
    return build(Stats, result.json, result.text) if show.lower() == "summary" else result.table()


def period(
    game: Source,
    to: Number | None = None,
    *,
    outcomes: bool = False,
    checkpoint: Path | None = None,
    threads: int | None = None,
    heap_column: str | None = None,
    value_column: str | None = None,
    show: bool = False,
    misere: bool = False,
) -> Period:
    """The least period of a game's values, outcomes or misère quotient, and whether it is proved."""
    result = run(
        "period",
        game=game,
        to=to,
        outcomes=outcomes,
        checkpoint=checkpoint,
        heap_column=heap_column,
        value_column=value_column,
        show=show,
        misere=misere,
        threads=threads,
    )
    return build(Period, result.json, result.text)


def quotient(game: AnyGame, to: Number | None = None, *, seconds: float | None = None) -> Quotient:
    """The misère quotient. It ends at a proved period, at heap `to` (10^5), or after `seconds` (60)."""
    result = run("quotient", game=game, to=to, seconds=seconds)
    return build(Quotient, result.json, result.text)


def compare(
    a: Source,
    b: Source,
    to: Number | None = None,
    *,
    from_: Number | None = None,
    shift: Number | None = None,
    heap_column: str | None = None,
    value_column: str | None = None,
) -> Comparison:
    """The first difference between two games, files or tables.

    Heap n of `a` meets heap n + `shift` of `b`.
    """
    result = run(
        "compare",
        from_=from_,
        a=a,
        b=b,
        to=to,
        heap_column=heap_column,
        value_column=value_column,
        shift=shift,
    )
    return build(Comparison, result.json, result.text)


def count(
    game: Source,
    *,
    heaps: Number,
    to: Number,
    from_: Number | None = None,
    ordered: bool = False,
    checkpoint: Path | None = None,
    heap_column: str | None = None,
    value_column: str | None = None,
    threads: int | None = None,
) -> Count:
    """The P-positions and N-positions among all sums of so many heaps, from `from_` (or 0) to `to`."""
    result = run(
        "count",
        game=game,
        heaps=heaps,
        to=to,
        from_=from_,
        ordered=ordered,
        checkpoint=checkpoint,
        heap_column=heap_column,
        value_column=value_column,
        threads=threads,
    )
    return build(Count, result.json, result.text)


def info(file: Path) -> Answer:
    """The provenance of a table or checkpoint. A damaged one raises OSError."""
    result = run("info", file=file)
    return Answer(result.json, result.text)


def _items(key: str, values: Iterable[object]) -> list[tuple[str, object]]:
    """One entry for each value, with lists among them opened."""
    nested = (
        value if isinstance(value, Iterable) and not isinstance(value, str) else [value] for value in values
    )
    return [(key, item) for items in nested for item in items]


def nim(*heaps: Numbers, misere: bool = False) -> Solution:
    """Solves Nim: `nim(3, 4, 5)` or `nim([3, 4, 5])`."""
    result = run("nim", _items("heaps", heaps), misere=misere)
    return build(Solution, result.json, result.text)


def solve(
    *heaps: str | Iterable[str] | Mapping[Any, Numbers | Iterable[Numbers]],
    misere: bool = False,
    max_moves: Number | None = None,
    period_to: Number | None = None,
    all_moves: bool = False,
) -> Solution:
    """Solves a sum: `solve("nim:5", "kayles:11")` or `solve({"kayles": [11, 3], "wythoff": (3, 5)})`."""
    terms = [
        [Term(game, sizes) for game, sizes in term.items()] if isinstance(term, Mapping) else term
        for term in heaps
    ]
    result = run(
        "solve",
        _items("heaps", terms),
        misere=misere,
        max_moves=max_moves,
        period_to=period_to,
        all_moves=all_moves,
    )
    return build(Solution, result.json, result.text)


def survey(
    family: Family,
    to: Number | None = None,
    *,
    outcomes: bool = False,
    seconds: float | None = None,
    threads: int | None = None,
    where: str | None = None,
    with_: Names | None = None,
    shard: str | None = None,
    best: str | None = None,
    by: str | None = None,
    misere: bool = False,
) -> pl.DataFrame:
    """The period or quotient of each game of a family, such as `"0.???"`, `"sub:3:10"`, a file or a list."""
    return run(
        "survey",
        _items("family", [family]),
        to=to,
        outcomes=outcomes,
        seconds=seconds,
        where=where,
        with_=with_,
        shard=shard,
        best=best,
        by=by,
        misere=misere,
        threads=threads,
    ).table()


def _verdict(result: Result) -> Verdict:
    return build(Verdict, result.json, result.text, table=result.table())


def survey_holds(
    family: Family,
    holds: str,
    to: Number | None = None,
    *,
    outcomes: bool = False,
    seconds: float | None = None,
    threads: int | None = None,
    where: str | None = None,
    with_: Names | None = None,
    shard: str | None = None,
    misere: bool = False,
) -> Verdict:
    """Tests the conjecture `holds` over the rows of a survey."""
    return _verdict(
        run(
            "survey",
            _items("family", [family]),
            holds=holds,
            to=to,
            outcomes=outcomes,
            seconds=seconds,
            where=where,
            with_=with_,
            shard=shard,
            misere=misere,
            threads=threads,
        )
    )


def mum_solve(
    *heaps: Numbers,
    mod: Number | None = None,
    field: Number | None = None,
    ring: str | None = None,
    reach: Number | None = None,
    synonyms: str | None = None,
    consolidation: str | None = None,
    misere: bool = False,
    all_moves: bool = False,
) -> MumSolution:
    """Solves a position of Multiplicative Modular Nim: `mum_solve(3, 3, 5, mod=4)`."""
    result = run(
        "mum solve",
        _items("heaps", heaps),
        mod=mod,
        field=field,
        ring=ring,
        reach=reach,
        synonyms=synonyms,
        consolidation=consolidation,
        misere=misere,
        all_moves=all_moves,
    )
    return build(MumSolution, result.json, result.text)


def mum_positions(
    *,
    heaps: Numbers,
    mod: Numbers | None = None,
    field: Numbers | None = None,
    max_heap: Number | None = None,
    only: str | None = None,
    count: bool = False,
    **rules: Names | bool | int | None,
) -> pl.DataFrame:
    """The positions of MuM in each algebra, or with `count` their numbers.

    `rules` may be `ring`, `reach`, `synonyms`, `consolidation`, `misere`, `all_polynomials`, `threads`,
    `where`, `with_` and `by`.
    """
    return run(
        "mum positions",
        (),
        heaps=heaps,
        mod=mod,
        field=field,
        max_heap=max_heap,
        only=only,
        count=count,
        **rules,
    ).table()


def verify(
    claim: str | None = None,
    *,
    heaps: Numbers,
    mod: Numbers | None = None,
    field: Numbers | None = None,
    max_heap: Number | None = None,
    holds: str | None = None,
    **rules: Names | bool | int | None,
) -> Verdict:
    """Checks a claim about MuM, or the conjecture `holds`, by backward induction.

    `rules` are as in `mum_positions`, or `all_sizes`.
    """
    return _verdict(
        run(
            "verify",
            (),
            claim=claim,
            heaps=heaps,
            mod=mod,
            field=field,
            max_heap=max_heap,
            holds=holds,
            **rules,
        )
    )
