"""Pictures of sequences, of tables and of MuM. Each function returns a matplotlib figure.

A `source` is a game, a table, or a file of values. `from_` is the first heap.
`columns` may be `heap_column` and `value_column`.
The colours stay distinct with any colour blindness, and categories also differ in shape or hatching.
"""

import io
import textwrap
from typing import Literal

import numpy as np
import numpy.typing as npt
import polars as pl
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from typing_extensions import Unpack

from . import _native
from ._commands import mum_positions, verify
from ._handover import as_table
from ._job import Number, Numbers, Source, run, spell
from ._options import MumRules
from ._source import Values, is_file, load, load_table

__all__ = ["claim_map", "grid", "histogram", "mum_grid", "values", "wrapped"]

# From the palette of Okabe and Ito.
_BLUE, _VERMILION, _GREY = "#0072B2", "#D55E00", "#999999"
_DARK = "#14304F"
_MAX_DOTS = 4096
_COLUMNS, _ROWS = 900, 400
_MAX_BARS = 4096
_MAX_CELLS = 4_000_000


class _Picture(Figure):
    """A figure that a notebook shows without pyplot."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def _plain(text: str) -> str:
    """`text` without the characters that would spoil an SVG file."""
    return _native.printable(text).expandtabs(1)


def _axes(title: str, x: str, y: str, size: tuple[float, float] = (10, 4.6)) -> tuple[Figure, Axes]:
    figure = _Picture(figsize=size, dpi=100, layout="constrained")
    axes = figure.add_subplot()
    axes.set_xlabel(_plain(x), parse_math=False)
    axes.set_ylabel(_plain(y), parse_math=False)
    title = _plain(title)
    # Inline rules are their own name, and may run to many lines.
    axes.set_title(
        title if len(title) <= 160 else "…" + " ".join(title.split())[-80:], parse_math=False, loc="left"
    )
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return figure, axes


def _title(data: Values, what: str) -> str:
    last = data.first + len(data.values) - 1
    return f"{data.name + ': ' if data.name else ''}{what}, heaps {data.first:,} to {last:,}"


def _mark_p_positions(figure: Figure, axes: Axes, is_p: npt.NDArray[np.bool_], misere: bool) -> None:
    rows, columns = np.nonzero(is_p)
    size = min(200, max(2, (200 / max(is_p.shape)) ** 2))
    # Many marks would make an SVG file huge.
    axes.scatter(
        columns,
        rows,
        s=size,
        color="white",
        edgecolors=_VERMILION,
        label="misère P-position" if misere else "P-position",
        rasterized=len(rows) > _MAX_BARS,
    )
    figure.legend(loc="outside lower right", frameon=False)


def _records(values: npt.NDArray[np.uint32]) -> npt.NDArray[np.intp]:
    """The places of the values that exceed all before them."""
    places, best = [], -1
    for start in range(0, len(values), 2**16):
        part = values[start : start + 2**16]
        if int(part.max()) > best:
            running = np.maximum(np.maximum.accumulate(part).astype(np.int64), best)
            places.append(start + np.flatnonzero(np.diff(running, prepend=best)))
            best = int(running[-1])
    return np.concatenate(places)


def _label_heaps(axes: Axes, first: int, size: int) -> None:
    """Ticks at round heaps, in full, on an axis whose 0 is heap `first`."""
    most = min(10, 100 // (len(f"{first + size:,}") + 4))
    step = next(
        unit * 10**power for power in range(20) for unit in (1, 2, 5) if size <= most * unit * 10**power
    )
    places = range(-first % step, size, step)
    axes.set_xticks(places, [f"{first + place:,}" for place in places])


def values(
    source: Source, to: Number | None = None, *, from_: Number | None = None, **columns: str
) -> Figure:
    """The values, as dots or as their density, with the records marked. A game goes to 2^20 by default."""
    data = load(source, to, "2^20", from_=from_, **columns)
    size, top = len(data.values), int(data.values.max())
    figure, axes = _axes(_title(data, "nim-values"), "heap size n", "nim-value G(n)")
    # Heaps are drawn from 0 on, as a float could not tell distant ones apart.
    if size <= _MAX_DOTS:
        dot = float(np.clip(100 / size**0.5, 1.8, 4.5))
        axes.plot(
            data.values,
            "o",
            markersize=dot,
            color=_DARK,
            markeredgewidth=0,
            clip_on=False,
            rasterized=size > _MAX_BARS,
        )
    else:
        step = top // _ROWS + 1
        parts = np.array_split(data.values, _COLUMNS)
        counts = np.array([np.bincount(part // step, minlength=top // step + 1) for part in parts]).T
        # A lone heap must show on white, the more so where most cells have just one.
        palest = 0.6 if counts.max() < 100 else 0.25
        extent = (-0.5, size - 0.5, -0.5, len(counts) * step - 0.5)
        image = axes.imshow(
            counts,
            origin="lower",
            aspect="auto",
            extent=extent,
            norm=LogNorm(1, max(counts.max(), 2)),
            cmap=ListedColormap(colormaps["viridis_r"](np.linspace(palest, 1, 256))),
        )
        figure.colorbar(image, label="heaps in a cell", pad=0.01)
    records = _records(data.values)
    shown = records[:: len(records) // _MAX_BARS + 1]
    label = "record" if data.first == 0 else "record within these heaps"
    axes.scatter(
        shown,
        data.values[shown],
        s=26,
        marker="^",
        color=_VERMILION,
        edgecolors="white",
        linewidths=0.4,
        label=label,
        clip_on=False,
        zorder=3,
    )
    axes.set(xlim=(-0.5, size - 0.5), ylim=(-0.5, 1.05 * top + 0.5))
    _label_heaps(axes, data.first, size)
    figure.legend(loc="outside lower right", frameon=False)
    return figure


def histogram(
    source: Source,
    to: Number | None = None,
    *,
    from_: Number | None = None,
    mask: int | None = None,
    **columns: str,
) -> Figure:
    """How often each value occurs, with rare and common values apart.

    `mask` is by default the one that `mexlab.stats` reports.
    """
    data = load(source, to, "2^20", from_=from_, **columns)
    top = int(data.values.max())
    if top >= _MAX_BARS:
        raise ValueError(
            f"the values reach {top}, and a histogram shows at most {_MAX_BARS}; use fewer heaps"
        )
    size = 1 << top.bit_length()
    parts = np.array_split(data.values, len(data.values) // 2**22 + 1)
    counts = np.sum([np.bincount(part, minlength=size) for part in parts], axis=0)
    every = np.arange(size)
    is_even = np.array([value.bit_count() % 2 == 0 for value in range(size)])
    mask = data.mask() if mask is None else mask
    rare = is_even[every & mask]
    figure, axes = _axes(_title(data, "how often each value occurs"), "nim-value", "heaps")
    axes.bar(
        every[~rare], counts[~rare], width=1, color=_BLUE, label=f"common: {counts[~rare].sum():,} heaps"
    )
    seen = rare & (counts > 0)
    axes.vlines(every[seen], 0.5, counts[seen], color=_VERMILION, linewidth=1)
    axes.scatter(
        every[seen],
        counts[seen],
        s=14,
        color=_VERMILION,
        edgecolors="white",
        linewidths=0.4,
        zorder=3,
        label=f"rare under mask {mask:#b}: {counts[rare].sum():,} heaps",
    )
    axes.set(yscale="log", xlim=(-1, top + 1), ylim=(0.5, None))
    figure.legend(loc="outside lower right", ncols=2, frameon=False)
    return figure


def wrapped(
    source: Source,
    to: Number | None = None,
    *,
    from_: Number | None = None,
    width: int | None = None,
    **columns: str,
) -> Figure:
    """The values in rows of `width` heaps, in which a period shows as stripes.

    The width is by default the period, if one is found. A game goes on for 30 rows by default.
    """
    source = as_table(source)
    if width is None:
        reach = to if is_file(source) or (to and not from_) else 20_000
        width = run("period", (), game=source, to=reach, **columns).json["period"] or 60
    if not 1 <= width <= _MAX_CELLS:
        raise ValueError(f"the width must be from 1 to {_MAX_CELLS}, not {width}")
    data = load(source, to, f"{spell(from_ or 0)}+{min(30 * width, _MAX_CELLS) - 1}", from_=from_, **columns)
    if len(data.values) > _MAX_CELLS:
        raise ValueError(f"a wrapped picture shows at most {_MAX_CELLS:,} heaps; lower 'to'")
    before = data.first % width
    padding = (before, -(before + len(data.values)) % width)
    cells = np.pad(data.values.astype(float), padding, constant_values=np.nan).reshape(-1, width)
    figure, axes = _axes(
        _title(data, f"wrapped at {width}"), f"n mod {width}", "first heap of the row", (8, 5.5)
    )
    top = -width / 2
    extent = (-0.5, width - 0.5, top + cells.size, top)
    image = axes.imshow(cells, aspect="auto", extent=extent, cmap="viridis", interpolation="nearest")
    starts = range(0, cells.size, width * (len(cells) // 12 + 1))
    axes.set_yticks(starts, [f"{data.first - before + start:,}" for start in starts])
    figure.colorbar(image, label="nim-value G(n)", ticks=MaxNLocator(integer=True), pad=0.01)
    return figure


def grid(source: Source, to: Numbers | None = None, *, misere: bool | None = None) -> Figure:
    """The values of a game with two coordinates, with the P-positions marked. A game goes to 100 by default.

    Here a table or a file is one from `mexlab table`. With more coordinates, all but two must be fixed.
    The values are by default those of misère play if the table has them.
    """
    name, table = load_table(source, to, _MAX_CELLS, misere)
    misere = table.columns[-1] == "misere_grundy"
    what = "misère value" if misere else "nim-value"
    names = table.columns[:-1]
    names = [column for column in names if table[column].n_unique() > 1 or len(names) == 2]
    if len(names) != 2 or table.is_empty() or any(table.null_count().row(0)):
        raise ValueError("a grid needs values over two coordinates; for one, plot 'values' or 'wrapped'")
    x, y = (table[column].to_numpy() for column in names)
    shape = int(y.max()) + 1, int(x.max()) + 1
    if shape[0] * shape[1] > _MAX_CELLS or table.height > _MAX_CELLS:
        raise ValueError(f"a grid shows at most {_MAX_CELLS:,} positions; lower 'to'")
    cells = np.full(shape, np.nan)
    cells[y, x] = table[:, -1].to_numpy()
    figure, axes = _axes(f"{name + ': ' if name else ''}{what}s", names[0], names[1], (7, 6.4))
    aspect: Literal["equal", "auto"] = "equal" if max(shape) <= 3 * min(shape) else "auto"
    image = axes.imshow(cells, origin="lower", cmap="cividis", aspect=aspect)
    figure.colorbar(image, label=what, ticks=MaxNLocator(integer=True), shrink=0.8)
    _mark_p_positions(figure, axes, cells == 0, misere)
    return figure


def _switches(search: dict[str, str]) -> str:
    return ", ".join(f"{key} {search[key]}" for key in ("reach", "synonyms", "consolidation"))


def mum_grid(
    *,
    mod: Number | None = None,
    field: Number | None = None,
    max_heap: Number | None = None,
    misere: bool = False,
    **rules: Unpack[MumRules],
) -> Figure:
    """The mumbers of all positions of two heaps in one algebra, with the P-positions marked."""
    result = run("mum positions", (), mod=mod, field=field, heaps=1, max_heap=max_heap, count=True, **rules)
    counts, search = result.table(), result.json["search"]
    if counts.height != 1 or counts["positions"][0] ** 2 > _MAX_CELLS:
        raise ValueError("a grid shows one algebra, with at most 2000 legal heaps")
    table = mum_positions(
        mod=mod, field=field, heaps=2, max_heap=max_heap, count=False, only=None, misere=misere, **rules
    )
    heaps = np.unique(table["h2"].to_numpy())
    x, y = (np.searchsorted(heaps, table[column].to_numpy()) for column in ("h1", "h2"))
    cells = np.full((len(heaps), len(heaps)), np.nan)
    cells[x, y] = cells[y, x] = table["mumber"].cast(pl.Float64).to_numpy()
    figure, axes = _axes(
        f"MuM in {table['algebra'][0]}: mumbers of two heaps\n{_switches(search)}",
        "first heap",
        "second heap",
        (6.8, 6.2),
    )
    image = axes.imshow(cells, origin="lower", cmap="cividis", interpolation="nearest")
    figure.colorbar(
        image,
        label="mumber (white: none)" if np.isnan(cells).any() else "mumber",
        ticks=MaxNLocator(integer=True),
        shrink=0.8,
    )
    is_p = np.zeros(cells.shape, dtype=bool)
    is_p[x, y] = is_p[y, x] = (table["misere_outcome" if misere else "outcome"] == "P").to_numpy()
    _mark_p_positions(figure, axes, is_p, misere)
    ticks = range(0, len(heaps), len(heaps) // 16 + 1)
    axes.set_xticks(ticks, [str(heaps[i]) for i in ticks])
    axes.set_yticks(ticks, [str(heaps[i]) for i in ticks])
    return figure


def claim_map(
    claim: str | None = None,
    *,
    mod: Numbers,
    heaps: Numbers = "1..3",
    max_heap: Number | None = None,
    holds: str | None = None,
    **rules: Unpack[MumRules],
) -> Figure:
    """Where the conjecture `holds`, or a claim about MuM (by default each), holds over some moduli."""
    claim = "all" if claim is None and holds is None else claim
    result = verify(claim, mod=mod, field=None, heaps=heaps, max_heap=max_heap, holds=holds, **rules)
    claims, search = result.table["claim"].unique(maintain_order=True).to_list(), result["search"]
    title = f"MuM with {search['heaps']} heaps of at most {search['max-heap']}\n{_switches(search)}"
    figure, axes = _axes(title, "modulus m", "claim", (10, 1.9 + 0.4 * len(claims)))
    size = min(60, (480 / max(result.table["order"].n_unique(), 1)) ** 2 + 4)
    styles = [
        ("holds", "holds where checked", "o", _BLUE),
        ("refuted", "refuted", "x", _VERMILION),
        ("not-applicable", "not applicable", "_", _GREY),
    ]
    for verdict, label, marker, colour in styles:
        rows = result.table.filter(verdict=verdict)
        axes.scatter(
            rows["order"],
            [claims.index(name) for name in rows["claim"]],
            s=size,
            marker=marker,
            color=colour,
            label=label,
        )
    axes.set_yticks(
        range(len(claims)),
        [textwrap.fill(_plain(name), 30, max_lines=3) for name in claims],
        parse_math=False,
    )
    axes.set_ylim(len(claims) - 0.4, -0.6)
    figure.legend(loc="outside lower right", ncols=3, frameon=False)
    return figure
