#!/usr/bin/env python3
"""Measure the verdicts on threaded cases and shell commands, and what --jobs gains.

Build first: cmake --preset test && cmake --build build --target all numerics_benchmarks
"""

import argparse
import contextlib
import json
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from load import compiling

BUILD = Path(__file__).resolve().parent.parent / "build"
OURS = BUILD / "benchmarks"

Cases = list[dict[str, Any]]


def tare(*arguments: str | Path) -> tuple[Cases, float]:
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        command = [BUILD / "tare", *arguments, "--json=out.json"]
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        if done.returncode not in (0, 1, 3):
            raise SystemExit(done.stderr.decode())
        return json.loads(Path(folder, "out.json").read_text())["cases"], time.monotonic() - started


def count(cases: Cases, *verdicts: str) -> int:
    return sum(case["verdict"] in verdicts for case in cases)


def summarise(title: str, trials: list[tuple[Cases, float]]) -> None:
    cases = [case for found, _ in trials for case in found]
    alarms = sum(count(found, "regressed") > 0 for found, _ in trials)
    seconds = [took for _, took in trials]
    print(
        f"{title}: {alarms} of {len(trials)} with an alarm; of {len(cases)} cases "
        f"{count(cases, 'regressed')} regressed, {count(cases, 'improved')} improved, "
        f"{count(cases, 'inconclusive')} inconclusive, {count(cases, 'failed')} failed; "
        f"median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s",
        flush=True,
    )


def compare(base: str | Path, head: str | Path, *options: str) -> tuple[Cases, float]:
    return tare("compare", base, head, "--full", "--no-causes", *options)


def threaded_times(rounds: int) -> None:
    suite = OURS / "threaded_suite"
    ratios = defaultdict(list)
    for _ in range(rounds):
        lines = subprocess.check_output([OURS / "threaded_alone"], text=True).splitlines()
        outside = {name: float(ns) for name, ns in map(str.split, lines)}
        chosen = "--filter=/threaded"
        for how, (cases, _) in (
            ("run", tare("run", suite, chosen)),
            ("compare", compare(suite, suite, chosen)),
        ):
            for case in cases:
                ratios[how, case["name"]].append(case["time"]["ns"] / outside[case["name"]])
    for (how, name), each in sorted(ratios.items()):
        spread = f"{min(each):.3f} to {max(each):.3f}"
        print(f"{how} {name}: {statistics.median(each):.3f} ({spread}) times that outside tare")


def threaded_verdicts(rounds: int) -> None:
    for title, head in (("lost threads", "threaded_lost"), ("unchanged", "threaded_suite")):
        sides = OURS / "threaded_suite", OURS / head
        summarise(title, [compare(*sides, "--filter=/threaded") for _ in range(rounds)])


def hyperfine(*arguments: str) -> tuple[list[float], float]:
    """The mean seconds of each command, with its default number of runs."""
    with tempfile.NamedTemporaryFile() as out:
        started = time.monotonic()
        command = ["hyperfine", "--export-json", out.name, *arguments]
        subprocess.run(command, capture_output=True, check=True)
        return [row["mean"] for row in json.load(out)["results"]], time.monotonic() - started


def commands(rounds: int) -> None:
    """hyperfine gives no verdict, so an alarm is a mean that rose by over tare's 3%."""
    (step,), _ = hyperfine("--runs=5", f"{OURS}/busy 100000000")
    steps = 0.05 / step * 1e8
    base = f"{OURS}/busy {steps:.0f}"
    for title, head in (("+5%", f"{OURS}/busy {steps * 1.05:.0f}"), ("unchanged", base)):
        ours, theirs = [], []
        for turn in range(rounds):
            ours.append(compare(f"cmd:{base}", f"cmd:{head}"))
            if turn % 5 == 0:
                theirs.append(hyperfine(base, head))
        summarise(f"tare, {title}", ours)
        in_time = sum(count(cases, "regressed") for cases, took in ours if took <= 10)
        alarms = sum(after > 1.03 * before for (before, after), _ in theirs)
        took = statistics.median(took for _, took in theirs)
        print(f"  alarms within 10 s: {in_time}")
        print(f"hyperfine, {title}: {alarms} of {len(theirs)} with an alarm; median {took:.1f} s")


def jobs(rounds: int) -> None:
    rows: dict[str, tuple[int, str | Path, str | Path]] = {
        "8 unchanged cases": (rounds, OURS / "same_suite", OURS / "same_suite"),
        "8 cases +5%": (rounds // 5, OURS / "same_suite", OURS / "plus5_suite"),
        "Google Benchmark": (rounds // 10, OURS / "same_program", OURS / "shifted320_program"),
        "core suite": (rounds // 50, "core", "core"),
    }
    for title, (turns, base, head) in rows.items():
        trials = [[compare(base, head, f"--jobs={n}") for n in (1, 2)] for _ in range(turns or 1)]
        for n in (1, 2):
            summarise(f"{title}, --jobs {n}", [pair[n - 1] for pair in trials])


ROWS = {
    "threaded-times": (threaded_times, 3),
    "threaded-verdicts": (threaded_verdicts, 20),
    "commands": (commands, 100),
    "jobs": (jobs, 100),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--rounds", type=int, help="instead of each row's own number")
    parser.add_argument("--loaded", action="store_true", help="beside a compile")
    options = parser.parse_args()
    with compiling() if options.loaded else contextlib.nullcontext():
        for measure, rounds in map(ROWS.__getitem__, options.rows):
            measure(options.rounds or rounds)


if __name__ == "__main__":
    main()
