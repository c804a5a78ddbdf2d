import contextlib
import json
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import dask
import mexlab
import polars as pl
import psutil
import pytest
from distributed import Client, LocalCluster

PLAN = """
[[job]]
command = "sequence"
game = ["grundy", "0.6", "0.014", "0.172"]
to = "2^21"
output = "{game}.parquet"

[[job]]
command = "verify"
claim = "bouton"
mod = ["2..20", "21..30"]
heaps = 3
"""


def manifest(folder):
    return [{**job, "seconds": None} for job in json.loads((folder / "manifest.json").read_text())["jobs"]]


def test_a_cluster_that_loses_a_worker_gives_the_local_tables(tmp_path):
    plan, local, remote = tmp_path / "plan.toml", tmp_path / "local", tmp_path / "remote"
    plan.write_text(PLAN)
    assert mexlab.run_plan(plan, local).ran == 6

    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, Client(cluster) as client, ThreadPoolExecutor() as threads:
        victim = min(client.run(os.getpid).values())
        run = threads.submit(mexlab.run_plan, plan, remote, client)
        # Two checkpoints mean that both workers are in the middle of a job.
        while len(list(remote.glob(".mexlab/checkpoints/*/values"))) < 2:
            assert not run.done()
            time.sleep(0.01)
        os.kill(victim, signal.SIGKILL)
        assert run.result(timeout=300).exit_code == 0
        assert manifest(remote) == manifest(local)
        for job in manifest(local):
            assert (remote / job["output"]).read_bytes() == (local / job["output"]).read_bytes()
        (remote / "0.6.parquet").unlink()
        again = mexlab.run_plan(plan, remote, client)
        assert (again.ran, again.skipped) == (1, 5)


def test_workers_need_no_rule_file_and_an_edit_runs_the_job_again(tmp_path):
    plan, rules, out = tmp_path / "plan.toml", tmp_path / "mine.rhai", tmp_path / "out"
    plan.write_text('[[job]]\ncommand = "table"\ngame = "mine.rhai"\nto = 50\noutput = "t.parquet"\n')

    class Hiding(Client):
        """Takes the file away before any worker gets a job."""

        def map(self, *arguments, **options):
            rules.unlink(missing_ok=True)
            return super().map(*arguments, **options)

    cluster = LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with cluster, Hiding(cluster) as client:
        for share, ran in [(2, 1), (2, 0), (3, 1)]:
            rules.write_text(f"fn moves(n) {{ for k in 1..=n / {share} {{ to(n - k); }} }}")
            assert mexlab.run_plan(plan, out, client).ran == ran
            assert pl.read_parquet(out / "t.parquet").equals(mexlab.table(f"sub{{1..n/{share}}}", 50))


def cluster_of(workers, **options):
    return LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0", **options
    )


def wait_for_checkpoints(folder, count):
    deadline = time.monotonic() + 120
    while len(list(folder.glob(".mexlab/checkpoints/*/values"))) < count:
        assert time.monotonic() < deadline
        time.sleep(0.01)


LONG = '[[job]]\ncommand = "stats"\ngame = ["grundy", "0.161"]\nto = "2^25"\n'


def test_ctrl_c_ends_all_work_and_a_second_call_finishes(tmp_path):
    plan, out = tmp_path / "plan.toml", tmp_path / "out"
    plan.write_text(LONG)

    def interrupt():
        wait_for_checkpoints(out, 2)
        os.kill(os.getpid(), signal.SIGINT)

    # A test run in the background inherits an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with cluster_of(2) as cluster, Client(cluster) as client:
        threading.Thread(target=interrupt).start()
        with pytest.raises(KeyboardInterrupt):
            mexlab.run_plan(plan, out, client)
        assert [job["status"] for job in manifest(out)] == ["pending", "pending"]
        # A task that went on would hold its checkpoint's lock, or finish and remove it.
        for folder in out.glob(".mexlab/checkpoints/*"):
            mexlab.stats(mexlab.info(folder).json["game"], 1, checkpoint=folder)
        assert len(list(out.glob(".mexlab/checkpoints/*"))) == 2
        assert mexlab.run_plan(plan, out, client).ran == 2
    assert json.loads((out / "1-stats-grundy.json").read_text())["sum"] == 2168435235


def test_a_task_waits_for_its_own_earlier_attempt(tmp_path):
    (tmp_path / "plan.toml").write_text(LONG.replace("2^25", "2^23"))
    batch = mexlab._native.Batch(tmp_path / "plan.toml", tmp_path, None)
    task = batch.tasks()[0][0]
    with ThreadPoolExecutor() as threads:
        results = threads.map(lambda _: mexlab._native.run_task(task, 1, None, lambda *_: None), range(2))
    outcomes = [json.loads(result)[0][1][0] for result in results]
    assert sorted((record["status"], ran) for record, ran in outcomes) == [("done", False), ("done", True)]


def test_a_job_reports_that_its_workers_keep_dying_or_lack_the_memory(tmp_path):
    plan, out = tmp_path / "plan.toml", tmp_path / "out"
    settings = dask.config.set({"distributed.scheduler.allowed-failures": 0})
    with settings, cluster_of(1, memory_limit="600MB") as cluster, Client(cluster) as client:
        plan.write_text('[[job]]\ncommand = "stats"\ngame = "kayles"\nto = 1e9\n')
        with pytest.raises(ValueError, match="the limit is 480.0 MB"):
            mexlab.run_plan(plan, out, client)
        plan.write_text('[[job]]\ncommand = "stats"\ngame = "grundy"\nto = ["2^27", 100, 200]\n')
        with ThreadPoolExecutor() as threads:
            run = threads.submit(mexlab.run_plan, plan, out, client)
            while not run.done():
                for lock in out.glob(".mexlab/checkpoints/*/values"):
                    kill_holder(lock)
                time.sleep(0.05)
            assert run.result().exit_code == 3
    assert "workers died" in manifest(out)[0]["error"]
    assert [job["status"] for job in manifest(out)] == ["failed", "done", "done"]


def kill_holder(file):
    """Kills the worker that has this file open."""
    for worker in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if any(opened.path == str(file) for opened in worker.open_files()):
                worker.kill()


def test_jobs_run_that_fit_a_worker_in_turn_or_on_disk_and_not_the_client(tmp_path, monkeypatch):
    plan = tmp_path / "plan.toml"
    plan.write_text(
        '[[job]]\ncommand = "table"\ngame = "wythoff"\nto = ["3000,9000", "3001,9000"]\nonly = "p"\n'
        '[[job]]\ncommand = "stats"\ngame = "kayles"\nto = 5e8\ncheckpoint = "kept"\n'
    )
    monkeypatch.setattr(mexlab.config, "memory", "32MB")
    cluster = LocalCluster(
        n_workers=1, threads_per_worker=2, memory_limit="400MB", host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        report = mexlab.run_plan(plan, tmp_path / "out", client)
    assert (report.exit_code, report.ran) == (0, 3), report.text
