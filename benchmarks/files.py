#!/usr/bin/env python3
"""Time `tare compare` and compare.py on generated Google Benchmark files, and a large report."""

import json
import random
import statistics
import subprocess
import tempfile
from pathlib import Path

from verdicts import COMPARE_PY


def write(path: Path, cases: int) -> None:
    rows = []
    for case in range(cases):
        name = f"BM_generated/{case}"
        times = [random.gauss(1000 + case, 20) for _ in range(10)]
        mean, spread = statistics.mean(times), statistics.stdev(times)
        aggregates = {
            "mean": mean,
            "median": statistics.median(times),
            "stddev": spread,
            "cv": spread / mean,
        }
        kinds = [{"run_type": "iteration", "repetition_index": k} for k in range(10)]
        kinds += [
            {"run_type": "aggregate", "name": f"{name}_{key}", "aggregate_name": key}
            for key in aggregates
        ]
        for kind, time in zip(kinds, [*times, *aggregates.values()], strict=True):
            rows.append(
                {"name": name, "family_index": case, "per_family_instance_index": 0}
                | {"run_name": name, "repetitions": 10, "threads": 1, "iterations": 100000}
                | kind
                | {"real_time": time, "cpu_time": time, "time_unit": "ns"}
            )
    path.write_text(json.dumps({"context": {"num_cpus": 2}, "benchmarks": rows}, indent=2))


def write_single_runs(path: Path, cases: int) -> None:
    rows = []
    for case in range(cases):
        name, time = f"BM_family{case // 20}/{8 << case % 20}", random.gauss(1000 + case, 5)
        rows.append(
            {"name": name, "family_index": case // 20, "per_family_instance_index": case % 20}
            | {"run_name": name, "run_type": "iteration", "repetitions": 1, "repetition_index": 0}
            | {"threads": 1, "iterations": 100000, "real_time": time, "cpu_time": time}
            | {"time_unit": "ns"}
        )
    path.write_text(json.dumps({"context": {"num_cpus": 2}, "benchmarks": rows}, indent=2))


def timed(command: list[str], repeats: int) -> str:
    """The median seconds, and the peak memory, by GNU time."""
    timer = ["/usr/bin/time", "--format=%e %M", *command]
    runs = [
        subprocess.run(timer, capture_output=True, text=True, check=True) for _ in range(repeats)
    ]
    seconds, kilobytes = zip(*(map(float, run.stderr.split()[-2:]) for run in runs), strict=True)
    return f"{statistics.median(seconds):.2f} s, {max(kilobytes) / 1000:.0f} MB"


def main() -> None:
    random.seed(1)
    with tempfile.TemporaryDirectory() as folder:
        files = [f"{folder}/{side}.json" for side in ("base", "head")]
        for cases in (1000, 10000):
            for file in files:
                write(Path(file), cases)
            print(f"{cases} cases, tare: {timed(['build/tare', 'compare', *files], 7)}")
            if cases == 1000:
                print(f"{cases} cases, compare.py: {timed([*COMPARE_PY, 'benchmarks', *files], 3)}")
        for file in files:
            write_single_runs(Path(file), 100_000)
        print(f"100,000 cases, {Path(files[0]).stat().st_size / 1e6:.0f} MB in each file")
        result = f"{folder}/result.json"
        print(f"  compare: {timed(['build/tare', 'compare', *files, '--json', result], 3)}")
        print(f"  report: {timed(['build/tare', 'report', result, '--out', f'{folder}/r'], 3)}")


if __name__ == "__main__":
    main()
