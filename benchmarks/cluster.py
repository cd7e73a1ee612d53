"""One machine against Dask clusters of one and two workers, on ten CSV files."""

import json
import time

from distributed import Client, LocalCluster

import rosenblatt
from benchmarks import workloads
from benchmarks.measure import ROSENBLATT, process, show

ROWS = 1_000_000


def per_epoch(files, workers):
    """The seconds of one epoch, from runs of two lengths."""
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}

    def cost(epochs, client):
        started = time.perf_counter()
        rosenblatt.train(files, max_iter=epochs, n_iter_no_change=None, scheduler=client)
        return time.perf_counter() - started

    if workers is None:
        return (cost(105, None) - cost(5, None)) / 100
    with LocalCluster(n_workers=workers, **options) as cluster, Client(cluster) as client:
        cost(1, client)
        return (cost(105, client) - cost(5, client)) / 100


def main(folder):
    *parts, held_out = workloads.table_parts(ROWS + 20_000)
    for number, part in enumerate(parts):
        part.write_csv(folder / f"part-{number}.csv")
    held_out.write_csv(folder / "test.csv")
    files, rows = folder / "part-*.csv", []
    rosenblatt.train(held_out)
    for workers in (None, 1, 2):
        flags = ["--workers", workers] if workers else []
        whole = process(
            *ROSENBLATT, "train", files, "--test", folder / "test.csv", "--json", *flags
        )
        report, seconds = json.loads(whole.result), per_epoch(files, workers)
        figures = [f"{whole.seconds:.1f} s", report["epochs"], f"{report['test_accuracy']:.2%}"]
        rows.append([workers or "none", *figures, f"{seconds:.2f} s"])
    header = ["Workers", "Whole command", "Epochs", "Accuracy", "An epoch"]
    show(f"{ROWS:,} rows × 100 columns", header, rows)
