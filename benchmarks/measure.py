"""Timing and reporting. Contenders run warm and interleaved, and the median counts."""

import json
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROSENBLATT = [str(Path(sys.executable).with_name("rosenblatt"))]

# A child's peak memory starts at its parent's, so a small process stands between.
_LAUNCHER = """
import json, resource, subprocess, sys, time
started = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
seconds = time.perf_counter() - started
if done.returncode:
    sys.exit(done.stderr)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(json.dumps([seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), done.stdout]))
"""


@dataclass
class Timing:
    seconds: float
    result: object
    megabytes: float = 0.0


def race(contenders, rounds=5):
    """Time each of a dict of functions. One that returns a `Timing` has timed itself."""
    runs = {name: [] for name in contenders}
    for _ in range(1 + rounds):
        for name, function in contenders.items():
            started = time.perf_counter()
            result = function()
            seconds = time.perf_counter() - started
            runs[name].append(result if isinstance(result, Timing) else Timing(seconds, result))
    return {
        name: Timing(
            statistics.median(run.seconds for run in warm),
            warm[-1].result,
            max(run.megabytes for run in warm),
        )
        for name, (_, *warm) in runs.items()
    }


def process(*command, env=None):
    """Run a whole process. The result is what it printed."""
    launch = [sys.executable, "-c", _LAUNCHER, *map(str, command)]
    seconds, megabytes, printed = json.loads(subprocess.check_output(launch, env=env))
    return Timing(seconds, printed, megabytes)


def script(code, *arguments):
    return process(sys.executable, "-c", code, *arguments)


def show(title, header, rows):
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
