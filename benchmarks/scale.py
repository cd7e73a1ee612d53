"""Files larger than the memory that the commands may use. Needs 16 GB of scratch space."""

import polars as pl

from benchmarks import workloads
from benchmarks.measure import ROSENBLATT, process, show

SMALL, LARGE = 500_000, 5_000_000


def commands(path):
    model = path.with_name("model")
    return {
        "train": process(*ROSENBLATT, "train", path, "-o", model, "--epochs", 5),
        "predict": process(*ROSENBLATT, "predict", model, path, "-o", path.with_name("answers")),
        "evaluate": process(*ROSENBLATT, "evaluate", model, path),
    }


def main(folder):
    process(*ROSENBLATT, "train", "iris")
    csv, parquet, results = folder / "rows.csv", folder / "rows.parquet", {}
    for rows in (SMALL, LARGE):
        workloads.write_csv(csv, workloads.table_parts(rows))
        pl.scan_csv(csv).sink_parquet(parquet)
        results[rows] = {"CSV": commands(csv), "Parquet": commands(parquet)}
    rows = []
    for form, timings in results[LARGE].items():
        for command, large in timings.items():
            small = results[SMALL][form][command]
            times = (f"{small.seconds:.1f} s", f"{large.seconds:.1f} s")
            growth = f"{large.seconds / small.seconds:.1f}×"
            rows.append([form, f"`{command}`", *times, growth, f"{large.megabytes:,.0f} MB"])
    header = ["File", "Command", f"{SMALL:,} rows", f"{LARGE:,} rows", "Growth", "Peak memory"]
    show("100 columns, five epochs", header, rows)
