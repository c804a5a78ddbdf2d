"""Running a plan, here or on a Dask cluster."""

from __future__ import annotations

import json
import pathlib
from typing import TYPE_CHECKING

from . import _native
from ._answers import Report, build
from ._cluster import run_on, worker_memory
from ._config import config, memory_size
from ._job import Path, Result, progress_bar

if TYPE_CHECKING:
    from distributed import Client


def run_plan(
    plan: Path | None, out_dir: Path, client: Client | None = None, *, threads: int | None = None
) -> Report:
    """Runs the plan in a TOML file, or for None the tour, as `mexlab batch` does. A second call resumes.

    With a Dask `client` each job is a task, on `threads` threads (by default 1), and the workers must see
    `out_dir` at the same path. A failed job raises nothing: see the report.
    """
    path = None if plan is None else pathlib.Path(plan).absolute()
    memory = memory_size() if client is None else worker_memory(client)
    batch = _native.Batch(path, pathlib.Path(out_dir).absolute(), memory)
    if client is None:
        with progress_bar() as progress:
            answer, text, exit_code = batch.run(threads or config.threads, memory_size(), progress)
    else:
        answer, text, exit_code = run_on(client, batch, threads or 1)
    return build(Report, Result(json.loads(answer), text, None), exit_code=exit_code)
