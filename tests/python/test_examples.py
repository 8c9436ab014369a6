import os
import subprocess
import sys

import dask.array as da
from conftest import ROOT, planted
from distributed import Client, LocalCluster, get_task_stream
from numpy.testing import assert_array_equal


def run_example(name, folder):
    command = [sys.executable, ROOT / "examples" / name]
    return subprocess.check_output(
        command, cwd=folder, text=True, env={**os.environ, "MPLBACKEND": "agg"}
    )


def test_slsda_plot(tmp_path):
    run_example("slsda_plot.py", tmp_path)
    assert (tmp_path / "slsda.png").read_bytes().startswith(b"\x89PNG")


def test_dask_gives_the_local_result(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    from dask_cluster import run_on, sweep

    X, y = planted(30, 4)
    X, queries = X % 7, planted(50, 4, seed=2)[0] % 7  # hard, so that the candidates differ
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client, get_task_stream() as tasks:
        search, labels = run_on(client, X, y, da.from_array(queries, chunks=(50, -1)))
    local = sweep(X, y)
    assert len({task["worker"] for task in tasks.data if "fit_and_score" in str(task["key"])}) == 2
    assert_array_equal(search.cv_results_["mean_test_score"], local.cv_results_["mean_test_score"])
    assert_array_equal(labels, local.predict(queries))
