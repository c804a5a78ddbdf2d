"""Running the tasks of a plan on a Dask cluster."""

from __future__ import annotations

import contextlib
import threading
import time
import uuid
from typing import TYPE_CHECKING

from . import _native
from ._job import progress_bar

if TYPE_CHECKING:
    from distributed import Client

# Dask pauses a worker at 80% of its limit, and ends it at 95%.
WORKER_SHARE = 0.8
STOP_SECONDS = 2.5

# On a worker: the runs that were stopped, and the run of each thread that is at a task.
_stopped: set[str] = set()
_running: dict[int, str] = {}


class _Stopped(Exception):
    pass


def _run_task(task: str, threads: int, run: str) -> str | None:
    """On a worker: the task's result, unless its run is stopped."""
    from distributed import get_worker

    def poll(*_: int) -> None:
        if run in _stopped:
            raise _Stopped

    limit = get_worker().memory_manager.memory_limit
    _running[threading.get_ident()] = run
    try:
        poll()
        return _native.run_task(task, threads, str(int(WORKER_SHARE * limit)) if limit else None, poll)
    except _Stopped:
        return None
    finally:
        del _running[threading.get_ident()]


def _stop(run: str) -> bool:
    """On a worker: stops the tasks of a run, and tells whether any is still at work."""
    _stopped.add(run)
    return run in list(_running.values())


def _stop_all(client: Client, run: str) -> None:
    """Cancelling a future does not end a task that has begun."""
    deadline = time.monotonic() + STOP_SECONDS
    while any(client.run(_stop, run, on_error="ignore").values()) and time.monotonic() < deadline:
        time.sleep(0.05)


def run_on(client: Client, batch: _native.Batch, threads: int) -> tuple[str, str, int]:
    """Runs the waves of tasks in turn. However that ends, no task goes on, and the manifest is written."""
    from distributed import KilledWorker, as_completed

    run = uuid.uuid4().hex
    waves = batch.tasks()
    results: list[str] = []
    futures = []
    try:
        with progress_bar() as progress:
            for wave in waves:
                futures = client.map(_run_task, wave, threads=threads, run=run, pure=False)
                tasks = dict(zip(futures, wave, strict=True))
                for future in as_completed(futures):
                    try:
                        results.append(future.result())
                    except KilledWorker as error:
                        deaths = error.allowed_failures + 1
                        cause = (
                            f"its workers died {deaths} times while they ran it, perhaps for lack of memory"
                        )
                        results.append(_native.abandon_task(tasks[future], cause))
                    if progress:
                        progress(len(results), sum(map(len, waves)))
    except BaseException:
        with contextlib.suppress(Exception):
            client.cancel(futures)
            _stop_all(client, run)
        batch.finish(results)
        raise
    return batch.finish(results)
