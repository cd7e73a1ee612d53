"""Awkward shapes, as whole processes: very wide tables, long sparse files, and large proofs."""

import numpy as np
import polars as pl

from benchmarks import workloads
from benchmarks.measure import ROSENBLATT, process, race, script, show

READ = "import sys, pandas; pandas.read_csv(sys.argv[1])"


def wide_csv(path, rows, columns):
    X = np.random.default_rng(0).standard_normal((rows, columns)).round(1 if rows < 100 else 4)
    pl.DataFrame(X).with_columns(label=X[:, :10].sum(axis=1) > 0).write_csv(path)


def main(folder):
    path, model, results = folder / "data", folder / "model", {}
    wide_csv(path, 200, 50_000)
    commands = {
        "train": ["train", path, "-o", model],
        "predict": ["predict", model, path],
        "plot": ["plot", model, path, "-o", folder / "plot.png"],
    }
    contenders = {
        f"`{name}`": lambda words=words: process(*ROSENBLATT, *words)
        for name, words in commands.items()
    }
    timings = race({**contenders, "`pandas.read_csv`": lambda: script(READ, path)}, rounds=1)
    results |= {f"CSV, 200 × 50,000: {name}": timing for name, timing in timings.items()}
    wide_csv(path, 40, 190_000)
    results["CSV, 40 × 190,000: `train`"] = process(*ROSENBLATT, "train", path)
    workloads.write_csv(path, workloads.table_parts(1_000_000, 20))
    results["CSV, 1,000,000 × 20: `check`"] = process(*ROSENBLATT, "check", path)
    data = workloads.zipf(400_000)
    workloads.write_pairs(path, data.X, data.y)
    once = path.read_bytes()
    with path.open("ab") as file:
        file.writelines([once] * 9)
    results["svmlight, 4,000,000 rows: `train`"] = process(
        *ROSENBLATT, "train", path, "--epochs", 5
    )
    rows = [[name, f"{t.seconds:.1f} s", f"{t.megabytes:,.0f} MB"] for name, t in results.items()]
    show("Awkward shapes", ["Job", "Time", "Peak memory"], rows)
