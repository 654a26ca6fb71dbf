#!/usr/bin/env python3
"""Set tare's times and verdicts for two Google Benchmark programs against their ordinary runs."""

import argparse
import json
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

NANOSECONDS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}
CLOSE = 1.15


def is_close(ratio: float) -> bool:
    return 1 / CLOSE <= ratio <= CLOSE


def run_plainly(program: Path, chosen: str, out: Path, times: dict[str, list[float]]) -> None:
    options = [f"--benchmark_filter={chosen}", f"--benchmark_out={out}"]
    subprocess.run([program.resolve(), *options], capture_output=True, check=True)
    for row in json.loads(out.read_text())["benchmarks"]:
        if row.get("aggregate_name", "median") == "median" and "real_time" in row:
            times[row["run_name"]].append(row["real_time"] * NANOSECONDS[row["time_unit"]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", type=Path)
    parser.add_argument("head", type=Path)
    parser.add_argument("--tare", type=Path, default=Path("build/tare"))
    parser.add_argument("--filter", default=".")
    parser.add_argument("--rounds", type=int, default=3, help="ordinary runs of each side")
    options = parser.parse_args()
    base: dict[str, list[float]] = defaultdict(list)
    head: dict[str, list[float]] = defaultdict(list)
    again: dict[str, list[float]] = defaultdict(list)  # Shows how well the program repeats itself.
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out.json")
        for _ in range(options.rounds):
            run_plainly(options.base, options.filter, out, base)
            run_plainly(options.head, options.filter, out, head)
        out.unlink()
        chosen = [f"--filter={options.filter}", "--full", "--no-causes", f"--json={out}"]
        subprocess.run(
            [options.tare, "compare", options.base, options.head, *chosen],
            capture_output=True,
            check=False,
        )
        result = json.loads(out.read_text())
        run_plainly(options.head, options.filter, out, again)
    close = repeated = 0
    for case in result["cases"]:
        before, now = (statistics.median(side[case["name"]]) for side in (base, head))
        over_own = case["time"]["ns"] / now
        close += is_close(over_own)
        repeated += is_close(again[case["name"]][0] / now)
        print(
            f"{case['name']}: {case['verdict']}, {case['change']['ratio']:.2f} against"
            f" {now / before:.2f}; tare's time is {over_own:.2f} of the program's"
        )
    print(f"{close} of {len(result['cases'])} times are within 15%, in {result['seconds']:.0f} s")
    print(f"{repeated} are so close in one more ordinary run")


if __name__ == "__main__":
    main()
