#!/usr/bin/env python3
"""Measure how often tare and Google Benchmark's compare.py are right, in turn on one machine.

Build first: cmake --preset test && cmake --build build --target tare workloads
Each comparison is appended to the log, so a measurement can be stopped and taken up again.
"""

import argparse
import contextlib
import json
import math
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from load import compiling
from trials import parser_for, read_log, run_trials

COMPARE_PY = ["/usr/bin/python3", "/usr/share/benchmark/compare.py"]
TOOLS = ("suite", "program", "compare.py")
# The builds that are set against `same`, the threshold in percent, and how many comparisons.
ROWS = {
    "unchanged": (["same"], 3, 300),
    "+5%": (["plus5"], 3, 50),
    "+2%": (["plus2"], 1, 50),
    "+1%": (["plus1"], 0.5, 50),
    "moved": (["moved16", "moved32", "moved112"], 3, 50),
    "loaded": (["same"], 3, 300),
    "loaded+5%": (["plus5"], 3, 50),
}
# These stand for `same` among the programs, so that the two sides differ in their bytes.
SHIFTED = ["shifted64", "shifted320", "shifted1088", "shifted6208"]


@dataclass
class Comparison:
    tool: str
    row: str
    seconds: float
    verdicts: list[str]
    changes: list[float] = field(default_factory=list)  # Of each launch of each case.


def by_tare(tare: Path, pair: list[Path], threshold: float, out: Path) -> list[dict[str, Any]]:
    options = [f"--threshold={threshold}%", "--no-causes", "--full"]
    command = [tare, "compare", *pair, *options]
    done = subprocess.run([*map(str, command), f"--json={out}"], capture_output=True, check=False)
    if done.returncode not in (0, 1, 3):
        raise SystemExit(done.stderr.decode())
    return list(json.loads(out.read_text())["cases"])


def by_compare_py(pair: list[Path], threshold: float, out: Path, chosen: str = ".") -> list[str]:
    """An alarm is p < 0.05 in its U test, with a median that rose by more than the threshold."""
    flags = ["repetitions=10", "enable_random_interleaving=true", "min_time=0.03"]
    flags.append(f"filter={chosen}")
    command = [*COMPARE_PY, "-d", out, "benchmarks", *pair, *(f"--benchmark_{f}" for f in flags)]
    subprocess.run(list(map(str, command)), capture_output=True, check=True)
    rows = {row["name"]: row for row in json.loads(out.read_text())}
    return [
        "regressed"
        if row["utest"]["time_pvalue"] < 0.05
        and rows[f"{name}_median"]["measurements"][0]["time"] > threshold / 100
        else "unchanged"
        for name, row in rows.items()
        if row["utest"]
    ]


def compare(build: Path, tare: Path, tool: str, row: str, turn: int) -> Comparison:
    heads, threshold, _ = ROWS[row]
    kind = "suite" if tool == "suite" else "program"
    if kind == "program" and heads == ["same"]:
        heads = SHIFTED
    pair = [build / f"benchmarks/{name}_{kind}" for name in ("same", heads[turn % len(heads)])]
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out.json")
        started = time.monotonic()
        if tool == "compare.py":
            verdicts, changes = by_compare_py(pair, threshold, out), []
        else:
            cases = by_tare(tare, pair, threshold, out)
            verdicts = [case["verdict"] for case in cases]
            changes = [each for case in cases for each in case["samples"]["change"]]
        return Comparison(tool, row, time.monotonic() - started, verdicts, changes)


def measure(options: argparse.Namespace) -> None:
    rows = [row for row in options.rows if row.startswith("loaded") == options.loaded]
    tare = options.tare or options.build / "tare"
    load = compiling(min(os.sched_getaffinity(0))) if options.loaded else contextlib.nullcontext()
    with load:
        run_trials(
            lambda cell, turn: asdict(compare(options.build, tare, cell[0], cell[1], turn)),
            {(tool, row): ROWS[row][2] for tool in options.tools for row in rows},
            [(each["tool"], each["row"]) for each in read_log(options.log)],
            log=options.log,
            seconds=options.seconds,
            jobs=options.jobs,
        )


def rate(hits: int, trials: int) -> str:
    """With Wilson's 95% interval."""
    z2 = 1.96**2
    reach = math.sqrt(z2 * (hits * (trials - hits) / trials + z2 / 4))
    low, high = ((hits + z2 / 2 + side * reach) / (trials + z2) for side in (-1, 1))
    return f"{hits} of {trials}: {hits / trials:.1%} ({abs(low):.1%} to {high:.1%})"


def cell(comparisons: list[Comparison], what: str) -> str:
    if not comparisons:
        return "not measured"
    if what == "alarms":
        return rate(sum("regressed" in each.verdicts for each in comparisons), len(comparisons))
    if what in ("far", "near"):
        changes = [change for each in comparisons for change in each.changes]
        hits = sum(each > 1.5 if what == "far" else abs(each - 1) < 0.02 for each in changes)
        return rate(hits, len(changes)) if changes else ""
    if what == "seconds":
        seconds = [each.seconds for each in comparisons]
        return f"median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s"
    verdicts = [verdict for each in comparisons for verdict in each.verdicts]
    return rate(verdicts.count(what), len(verdicts))


def print_table(comparisons: list[Comparison]) -> None:
    print("| | tare suites | Unmodified executables | `compare.py` |\n|---|---|---|---|")
    for title, row, what in (
        ("Unchanged suites with a false alarm", "unchanged", "alarms"),
        ("The same, beside a compile", "loaded", "alarms"),
        ("Launches there that look 1.5 times slower", "loaded", "far"),
        ("Unchanged cases left inconclusive", "unchanged", "inconclusive"),
        ("The same, beside a compile", "loaded", "inconclusive"),
        ("Launches within 2% of the truth", "unchanged", "near"),
        ("The same, beside a compile", "loaded", "near"),
        ("+5% caught", "+5%", "regressed"),
        ("The same, beside a compile", "loaded+5%", "regressed"),
        ("+2% caught, at a threshold of 1%", "+2%", "regressed"),
        ("+1% caught, at a threshold of 0.5%", "+1%", "regressed"),
        ("Suites with an alarm after padding inside each timed function", "moved", "alarms"),
        ("Time for an unchanged suite", "unchanged", "seconds"),
        ("The same, beside a compile", "loaded", "seconds"),
        ("Time for a suite that is 5% slower", "+5%", "seconds"),
    ):
        chosen = ([c for c in comparisons if (c.tool, c.row) == (tool, row)] for tool in TOOLS)
        print("|", " | ".join([title, *(cell(each, what) for each in chosen)]), "|")


def main() -> None:
    parser = parser_for("verdicts", __doc__)
    parser.add_argument("--tare", type=Path, help="another driver than the build's")
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=TOOLS)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--loaded", action="store_true", help="the rows beside a compile")
    options = parser.parse_args()
    measure(options)
    print_table([Comparison(**each) for each in read_log(options.log)])


if __name__ == "__main__":
    main()
