"""The outputs of a batch, as DataFrames."""

from __future__ import annotations

import json
import pathlib
from typing import TYPE_CHECKING, Any

from ._job import Path, integer

if TYPE_CHECKING:
    import polars as pl

TABLES = ("parquet", "csv", "jsonl", "bfile")
# Columns of text that may look like numbers, as the game 0.10 does.
TEXTS = ("game", "moves", "counterexample", "sha256", "mod", "heaps")


def _scalar(value: object) -> object:
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return ",".join(map(str, value))
    return json.dumps(value) if isinstance(value, list | dict) else value


def _flat(values: dict[str, Any]) -> dict[str, Any]:
    return {key.replace("-", "_"): _scalar(value) for key, value in values.items()}


def _column(name: str, values: list[Any]) -> pl.Series:
    """A column whose jobs disagree on its type, or pass 64 bits, is text."""
    import polars as pl

    present = [value for value in values if value is not None]
    kinds = {type(value) for value in present}
    if kinds == {int} and all(0 <= value < 2**64 for value in present) and max(present) >= 2**63:
        return pl.Series(name, values, pl.UInt64)
    if len(kinds) > 1 or (kinds == {int} and any(abs(value) >= 2**63 for value in present)):
        values = [None if value is None else str(value) for value in values]
    return pl.Series(name, values)


def _frame(rows: list[dict[str, Any]]) -> pl.DataFrame:
    import polars as pl

    names = dict.fromkeys(name for row in rows for name in row)
    return pl.DataFrame([_column(name, [row.get(name) for row in rows]) for name in names])


def _read(path: pathlib.Path, form: str) -> pl.DataFrame:
    import polars as pl

    if form == "parquet":
        return pl.read_parquet(path)
    if not path.stat().st_size:
        return pl.DataFrame()
    if form == "jsonl":
        return pl.read_ndjson(path, infer_schema_length=None)
    if form == "bfile":
        return pl.read_csv(path, separator=" ", has_header=False, new_columns=["n", "grundy"])
    texts = {name: pl.String for name in pl.scan_csv(path).collect_schema() if name in TEXTS}
    return pl.read_csv(path, schema_overrides=texts, infer_schema_length=None)


def load(out_dir: Path, *, tables: bool = False, command: str | None = None) -> pl.DataFrame:
    """A row for each job of the batch in `out_dir`, with its parameters, its status and its JSON answer.

    With `tables`, the rows of all its finished tables, each with its job's parameters. A column that a table
    lacks is null there, and a parameter whose name a table has too gets the prefix `job_`. `command` keeps
    only the jobs of one command.
    """
    import polars as pl

    folder = pathlib.Path(out_dir)
    try:
        records = json.loads((folder / "manifest.json").read_bytes(), parse_int=integer)["jobs"]
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{folder} holds no manifest.json of a batch: {error}") from error
    records = [record for record in records if command in (None, (record["job"] or {}).get("command"))]
    parameters = [{"output": record["output"], **_flat(record["job"] or {})} for record in records]
    if not tables:
        for record, row in zip(records, parameters, strict=True):
            if record["status"] == "done" and record["format"] == "json":
                answer = _flat(json.loads((folder / record["output"]).read_bytes(), parse_int=integer))
                answer.pop("table", None)
                row |= {
                    f"answer_{key}" if key in ("status", "sha256") else key: value
                    for key, value in answer.items()
                    if key not in row
                }
            row |= {f"job_{key}": row[key] for key in ("seconds",) if row.get(key) is not None}
            row |= {
                key: record[key]
                for key in ("format", "status", "verdict", "expect", "rows", "seconds", "sha256", "error")
            }
        return _frame(parameters)
    places = [
        i for i, record in enumerate(records) if record["status"] == "done" and record["format"] in TABLES
    ]
    parts = [_read(folder / records[i]["output"], records[i]["format"]) for i in places]
    jobs = _frame([parameters[i] for i in places])
    # A survey's column `game` is what another job's parameter is, so only a clash within one job is renamed.
    clashes = {
        name for i, part in zip(places, parts, strict=True) for name in part.columns if name in parameters[i]
    }
    jobs = jobs.rename({name: f"job_{name}" for name in clashes})
    joined = [
        jobs.slice(i, 1).drop(part.columns, strict=False).join(part, how="cross")
        for i, part in enumerate(parts)
        if part.height
    ]
    return pl.concat(joined, how="diagonal_relaxed") if joined else pl.DataFrame()
