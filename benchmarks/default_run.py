#!/usr/bin/env python3
"""Repeat the default run on an unchanged tree, and print the figures in docs/figures/."""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from load import ROOT, compiling

ALARMS = ("failed", "regressed", "over-budget")


@dataclass
class Run:
    status: int
    seconds: float
    driver_megabytes: float
    cases: list[dict[str, Any]]


def run_once(folder: Path, arguments: list[str]) -> Run:
    result = folder / "run.json"
    command = ["build/tare", "run", "--results", str(folder), "--json", str(result), *arguments]
    started = time.monotonic()
    driver = subprocess.Popen(
        command, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    peak = 0.0
    # The driver's own peak: getrusage would report that of the suites that it waits for.
    while driver.poll() is None:
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{driver.pid}/status").read_text()):
            peak = int(found[1]) / 1000
        time.sleep(0.1)
    seconds = time.monotonic() - started
    if driver.returncode not in (0, 1, 3):
        raise SystemExit(f"{' '.join(command)} exited with {driver.returncode}")
    return Run(driver.returncode, seconds, peak, json.loads(result.read_text())["cases"])


def report_verdicts(title: str, runs: list[Run]) -> None:
    seconds = [run.seconds for run in runs]
    alarms = Counter(c["name"] for run in runs for c in run.cases if c["verdict"] in ALARMS)
    budgeted = [[c for c in run.cases if "budget" in c and "overhead" in c] for run in runs]
    undecided = [[c["name"] for c in cases if c["verdict"] == "inconclusive"] for cases in budgeted]
    shares = [
        len(some) / max(len(every), 1) for some, every in zip(undecided, budgeted, strict=True)
    ]
    print(f"{title}: {len(runs)} runs, exit statuses {dict(Counter(r.status for r in runs))}")
    print(f"  seconds: median {statistics.median(seconds):.1f}, longest {max(seconds):.1f}")
    print(f"  driver's peak memory: {max(run.driver_megabytes for run in runs):.1f} MB")
    print(f"  false alarms: {sum(alarms.values())} {dict(alarms) or ''}")
    for case in (c for run in runs for c in run.cases if c["verdict"] in ALARMS):
        print(f"    {case['name']}: {case['notes']} {case.get('samples')}")
    print(f"  budgeted cases inconclusive: mean {statistics.mean(shares):.1%}, ", end="")
    print(f"worst run {max(shares):.1%}")
    for name, count in Counter(name for names in undecided for name in names).most_common(5):
        print(f"    {count:3} times {name}")


def report_overheads(runs: list[Run]) -> None:
    ratios: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for case in (case for run in runs for case in run.cases if "overhead" in case):
        value = case["axes"].get("value", "")
        variant = f"{case['variant']}{'*' if case.get('starred') else ''} {value}"
        ratios[case["family"], variant][case["name"]].append(case["overhead"]["ratio"])
    print("Overhead: each case's median over the runs, from the lowest case to the highest")
    for (family, variant), cases in ratios.items():
        medians = [statistics.median(values) for values in cases.values()]
        print(f"  {family:20} {variant:28} {min(medians):9.3f} {max(medians):9.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20, help="on the machine as it is")
    parser.add_argument("--loaded", type=int, default=5, help="with a compile running beside")
    parser.add_argument("arguments", nargs="*", help="for `tare run`, after --")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if runs := [run_once(Path(name), options.arguments) for _ in range(options.runs)]:
            report_verdicts("Alone", runs)
            report_overheads(runs)
        if options.loaded:
            with compiling():
                runs = [run_once(Path(name), options.arguments) for _ in range(options.loaded)]
            report_verdicts("Beside a compile", runs)


if __name__ == "__main__":
    main()
