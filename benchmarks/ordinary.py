#!/usr/bin/env python3
"""Set tare's times and verdicts for two Google Benchmark programs against their ordinary runs.

A busy host slows whole runs by half, so the two take turns, and each case's quietest round counts.
A second series of ordinary runs shows how well the program agrees with itself.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

NANOSECONDS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}
CLOSE = 1.15


def is_close(ratio: float) -> bool:
    return 1 / CLOSE <= ratio <= CLOSE


def run_plainly(program: Path, chosen: str, out: Path) -> dict[str, float]:
    options = [f"--benchmark_filter={chosen}", f"--benchmark_out={out}"]
    subprocess.run([program.resolve(), *options], capture_output=True, check=True)
    return {
        row["run_name"]: row["real_time"] * NANOSECONDS[row["time_unit"]]
        for row in json.loads(out.read_text())["benchmarks"]
        if row.get("aggregate_name", "median") == "median" and "real_time" in row
    }


def compare(options: argparse.Namespace, out: Path) -> dict[str, Any]:
    chosen = [f"--filter={options.filter}", "--full", "--no-causes", f"--json={out}"]
    subprocess.run(
        [options.tare, "compare", options.base, options.head, *chosen],
        capture_output=True,
        check=False,
    )
    return {case["name"]: case for case in json.loads(out.read_text())["cases"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", type=Path)
    parser.add_argument("head", type=Path)
    parser.add_argument("--tare", type=Path, default=Path("build/tare"))
    parser.add_argument("--filter", default=".")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    base, head, again, results = [], [], [], []
    with tempfile.TemporaryDirectory() as folder:
        own = Path(folder, "own.json")
        for _ in range(options.rounds):
            base.append(run_plainly(options.base, options.filter, own))
            head.append(run_plainly(options.head, options.filter, own))
            results.append(compare(options, Path(folder, "tare.json")))
            again.append(run_plainly(options.head, options.filter, own))
    close = repeated = 0
    for name in results[0]:
        before, now, once_more = (min(run[name] for run in runs) for runs in (base, head, again))
        case = min((result[name] for result in results), key=lambda each: each["time"]["ns"])
        over_own = case["time"]["ns"] / now
        close += is_close(over_own)
        repeated += is_close(once_more / now)
        print(
            f"{name}: {case['verdict']}, {case['change']['ratio']:.2f} against"
            f" {now / before:.2f}; tare's time is {over_own:.2f} of the program's"
        )
    print(f"Of {len(results[0])} times, {close} are within 15% in tare, and {repeated} in a repeat")


if __name__ == "__main__":
    main()
