#!/usr/bin/env python3
"""Print the figures of histories, reports and exports, through the real command line."""

import argparse
import importlib
import itertools
import json
import math
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests/end_to_end"))
nvbench_files = importlib.import_module("nvbench_files")
CASES = 200
MACHINE = {"cpu": "Generated CPU", "compiler": "gcc 12", "flags": "-O3 -DNDEBUG"}

Json = dict[str, Any]
Noise = Callable[[], float]


def normal() -> float:
    return math.exp(random.gauss(0, 0.02))


def with_outliers() -> float:
    return normal() * (random.uniform(1.3, 2.3) if random.random() < 0.02 else 1)


def with_changes(runs: int) -> Callable[[int, int], float]:
    """A third of the cases step, and a third drift."""

    def value(run: int, case: int) -> float:
        stepped = 1.2 if run / runs > (case % 9 + 1) / 10 else 1
        return normal() * (1, stepped, 1 + 0.1 * run / runs)[case % 3]

    return value


def date_of(run: int) -> str:
    return f"{datetime(2024, 1, 1) + timedelta(days=run):%FT%TZ}"


def bare_file(run: int, values: list[float]) -> str:
    rows = ",".join(f'{{"name":"{k}","real_time":{value:.5g}}}' for k, value in enumerate(values))
    return f'{{"context":{{"date":"{date_of(run)}"}},"benchmarks":[{rows}]}}'


def benchmark_file(run: int, values: list[float]) -> str:
    rows = [
        {"name": f"BM_job/{k}", "family_index": k, "per_family_instance_index": 0}
        | {"run_name": f"BM_job/{k}", "run_type": "iteration", "repetitions": 1, "threads": 1}
        | {"repetition_index": 0, "iterations": 1000, "real_time": value, "cpu_time": value}
        | {"time_unit": "ns"}
        for k, value in enumerate(values)
    ]
    return json.dumps({"context": {"date": date_of(run)}, "benchmarks": rows}, indent=2)


def tare_case(k: int, value: float) -> Json:
    """As large as a budgeted variant's entry after 8 launches."""
    ratio = round(value / 100, 5)
    return {
        "suite": "core",
        "name": f"view/job{k // 4}/rank:{3 + k % 4}/layout:contiguous/view",
        "family": f"view/job{k // 4}",
        "variant": "view",
        "axes": {"rank": 3 + k % 4, "layout": "contiguous"},
        "version": 1,
        "starred": True,
        "verdict": "unchanged",
        "overhead": {"ratio": ratio, "low": 0.51234, "high": 2.01234},
        "time": {"ns": round(value, 3), "low": 51.234, "high": 201.234},
        "change": {
            "ratio": 1.001,
            "low": 0.99,
            "high": 1.01,
            "basis": "overhead",
            "threshold": 0.1,
        },
        "budget": {"overhead": 1.05, "allocations": 0, "status": "within"},
        "allocations": 0,
        "allocated_bytes": 0,
        "machine": MACHINE,
        "samples": {"ns": [round(value, 2)] * 8, "overhead": [round(ratio, 4)] * 8},
    }


def tare_file(run: int, values: list[float]) -> str:
    cases = [tare_case(k, value) for k, value in enumerate(values)]
    return json.dumps({"format": 1, "date": date_of(run), "cases": cases}, separators=(",", ":"))


class Bench:
    def __init__(self, tare: Path, folder: Path) -> None:
        self.tare, self.folder = tare, folder

    def seconds(self, *arguments: str | Path) -> float:
        started = time.monotonic()
        done = subprocess.run([self.tare, *arguments], capture_output=True, text=True, check=False)
        if done.returncode not in (0, 1) or (done.stderr and arguments[0] != "run"):
            raise SystemExit(f"tare {arguments[0]} gave {done.returncode}: {done.stderr}")
        return time.monotonic() - started

    def history(
        self, runs: int, value: Callable[[int, int], float], text: Callable[[int, list[float]], str]
    ) -> tuple[list[Json], float]:
        """`value` takes the run and the case."""
        folder, result = self.folder / str(runs), self.folder / "history.json"
        folder.mkdir(exist_ok=True)
        for run in range(runs):
            values = [100 * value(run, case) for case in range(CASES)]
            (folder / f"{run}.json").write_text(text(run, values))
        seconds = self.seconds("history", folder, "--json", result)
        return json.loads(result.read_text())["cases"], seconds

    def accuracy(self, noise: Noise, suites: int) -> None:
        def planted(level: Callable[[int, int], float]) -> list[Json]:
            return self.history(100, lambda run, k: level(run, k) * noise(), bare_file)[0]

        def place(case: int) -> int:
            return 5 + case % 91

        stepped = [c for _ in range(5) for c in planted(lambda r, k: 1.08 if r >= place(k) else 1)]
        found = sum(
            any(abs(step["index"] - place(int(case["name"]))) <= 2 for step in case["steps"])
            for case in stepped
        )
        drifted = [case for _ in range(5) for case in planted(lambda run, _: 1 + run / 1000)]
        drifts = sum("drift" in case and not case["steps"] for case in drifted)
        alarms = sum(
            any(case["steps"] or "drift" in case for case in planted(lambda *_: 1))
            for _ in range(suites)
        )
        print(f"{noise.__name__}:")
        print(f"  8% steps found within 2 runs: {found} of {len(stepped)}")
        print(f"  drifts of 0.1% a run found, and not as steps: {drifts} of {len(drifted)}")
        print(f"  flat suites with a step or a drift: {alarms} of {suites}", flush=True)

    def history_speed(self) -> None:
        for text in (tare_file, benchmark_file):
            _, seconds = self.history(1000, lambda *_: normal(), text)
            size = sum(file.stat().st_size for file in (self.folder / "1000").iterdir())
            print(f"1,000 runs as {text.__name__}s ({size / 1e6:.0f} MB): {seconds:.1f} s")

    def scaling(self) -> None:
        for text in (bare_file, benchmark_file, tare_file):
            medians = []
            for runs in (100, 1000) if text is not bare_file else (100, 1000, 10000):
                self.history(runs, with_changes(runs), text)
                medians.append(statistics.median(self.cpu_of_history(runs) for _ in range(5)))
            growth = ", ".join(f"{more / less:.1f}" for less, more in itertools.pairwise(medians))
            seconds = ", ".join(f"{each:.2f} s" for each in medians)
            print(f"CPU for 100, 1,000... {text.__name__}s: {seconds}; growth {growth}", flush=True)

    def cpu_of_history(self, runs: int) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.seconds("history", self.folder / str(runs), "--json", self.folder / "history.json")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def site_speed(self) -> None:
        _, reading = self.history(1000, with_changes(1000), tare_file)
        writing = self.seconds(
            "report", self.folder / "history.json", "--out", self.folder / "site"
        )
        page = self.folder / "site/index.html"
        print(
            f"history: {reading:.1f} s; report: {writing:.1f} s, {page.stat().st_size / 1e6:.1f} MB"
        )
        for title, address in (("no page", "about:blank"), ("a plot", f"{page.as_uri()}#plot-150")):
            seconds = statistics.median(self.time_to_picture(address) for _ in range(5))
            print(f"From Chromium's start to a picture of {title}: {seconds:.2f} s")

    def time_to_picture(self, address: str) -> float:
        options = ["--headless", "--no-sandbox", "--disable-background-networking"]
        options += [f"--screenshot={self.folder}/site.png", "--window-size=1300,1000"]
        started = time.monotonic()
        subprocess.run(["chromium", *options, address], check=True, capture_output=True)
        return time.monotonic() - started

    def export_memory(self) -> None:
        """GNU time starts the driver, since a child of this process would inherit its peak."""
        file, peak = self.folder / "large.json", self.folder / "peak"
        for text in (tare_file, benchmark_file, bare_file, None):
            if text:
                file.write_text(text(0, [100 * normal() for _ in range(100_000)]))
            else:
                states = [nvbench_files.state({"Elements": k}) for k in range(25_000)]
                nvbench_files.write(file, {"copy": states})
            export: list[str | Path] = [
                self.tare,
                "export",
                file,
                "--out",
                self.folder / "exported.json",
            ]
            subprocess.run(["time", "-f%M", "-o", peak, *export], check=True)
            size, memory = file.stat().st_size / 1e6, int(peak.read_text()) * 1024 / 1e6
            name = text.__name__ if text else "file of nvbench's"
            print(f"A large {name}: {size:.1f} MB, and {memory:.0f} MB of memory")

    def report_speed(self, result: Path | None) -> None:
        if result is None:
            result = self.folder / "run.json"
            self.seconds("run", "--results", self.folder, "--json", result)
        cases = [tare_case(k, 100) | {"verdict": "regressed"} for k in range(3000)]
        for k, case in enumerate(cases):
            ratio = 1.2 + k / 1000
            case["change"] |= {"ratio": ratio, "low": ratio * 0.98, "high": ratio * 1.02}
        large = self.folder / "large.json"
        large.write_text(json.dumps({"format": 1, "cases": cases}))
        for title, file in (("a default run", result), ("3,000 regressions", large)):
            seconds = self.seconds("report", file, "--out", self.folder / "report")
            size = len((self.folder / "report/report.md").read_text())
            print(f"Report of {title}: {seconds:.1f} s, {size} characters")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "part", choices=["accuracy", "speed", "scaling", "site", "export", "report"]
    )
    parser.add_argument("--tare", type=Path, default=ROOT / "build/tare")
    parser.add_argument("--suites", type=int, default=300, help="flat ones, for each kind of noise")
    parser.add_argument("--result", type=Path, help="to report on, instead of a new default run")
    options = parser.parse_args()
    random.seed(1)
    with tempfile.TemporaryDirectory() as name:
        bench = Bench(options.tare, Path(name))
        if options.part == "accuracy":
            for noise in (normal, with_outliers):
                bench.accuracy(noise, options.suites)
        elif options.part == "speed":
            bench.history_speed()
        elif options.part == "scaling":
            bench.scaling()
        elif options.part == "site":
            bench.site_speed()
        elif options.part == "export":
            bench.export_memory()
        else:
            bench.report_speed(options.result)


if __name__ == "__main__":
    main()
