import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import mexlab
import polars as pl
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
