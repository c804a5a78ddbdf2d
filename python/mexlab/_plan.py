"""Running a plan, here or on a Dask cluster."""

from __future__ import annotations

import json
import pathlib
from typing import TYPE_CHECKING

from . import _native
from ._answers import Report, build
from ._job import Path, config, progress_bar

if TYPE_CHECKING:
    from distributed import Client


def _run_task(task: str, threads: int) -> str:
    return _native.run_task(task, threads)


def _run_on(client: Client, batch: _native.Batch, threads: int) -> list[str]:
    from distributed import KilledWorker, as_completed

    waves = batch.tasks()
    results: list[str] = []
    with progress_bar() as progress:
        for wave in waves:
            futures = client.map(_run_task, wave, threads=threads, pure=False)
            try:
                for future in as_completed(futures):
                    try:
                        results.append(future.result())
                    except KilledWorker:
                        # Dask gave up on a job that kept killing its workers. It is reported as not run.
                        continue
                    if progress:
                        progress(len(results), sum(map(len, waves)))
            finally:
                client.cancel(futures)
    return results


def run_plan(
    plan: Path | None, out_dir: Path, client: Client | None = None, *, threads: int | None = None
) -> Report:
    """Runs the plan in a TOML file, or for None the tour, as `mexlab batch` does. A second call resumes.

    With a Dask `client` each job is a task, on `threads` threads (by default 1), and the workers must see
    `out_dir` at the same path. A failed job raises nothing: see the report.
    """
    batch = _native.Batch(
        None if plan is None else pathlib.Path(plan).absolute(), pathlib.Path(out_dir).absolute()
    )
    if client is None:
        with progress_bar() as progress:
            answer, text, exit_code = batch.run(threads or config.threads, progress)
    else:
        answer, text, exit_code = batch.finish(_run_on(client, batch, threads or 1))
    return build(Report, json.loads(answer), text, exit_code=exit_code)
