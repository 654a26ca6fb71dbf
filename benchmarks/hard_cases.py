#!/usr/bin/env python3
"""Measure verdicts on uneven jobs, long calls, large suites and code that only moves.

Build first: cmake --preset test && cmake --build build --target tare hard_cases
Each result is appended to the log, so a measurement can be stopped and taken up again.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from trials import parser_for, read_log, run_trials
from verdicts import rate

ALARMS = ("regressed", "over-budget")
BUDGETS = {"format": 1, "rules": [{"starred": True, "overhead": 1.05}]}
SHIFTED = ["shifted64", "shifted320", "shifted1088", "shifted2112"]


@dataclass
class Row:
    """`commands` take turns. `slower` is part of the name of each case that should be caught."""

    commands: list[str]
    count: int
    slower: str | None = None


def layouts(suite: str, count: int) -> dict[str, Row]:
    heads = {"shifted": SHIFTED, "added": ["added"], "reordered": ["reordered"]}
    return {
        f"{suite}-{row}": Row(
            [f"compare ./plain_{suite} ./{name}_{suite}" for name in names], count
        )
        for row, names in heads.items()
    }


ROWS = {
    "uneven-compare": Row(["compare ./uneven0 ./uneven1 --filter ^uneven.*variant"], 20, "variant"),
    "uneven-run": Row(["run ./uneven1 --filter ^uneven"], 20, "variant"),
    "equal-compare": Row(["compare ./uneven1 ./uneven2 --filter ^uneven.*variant"], 20),
    "equal-run": Row(["run ./uneven2 --filter ^uneven"], 20),
    "most-launches": Row(["compare ./uneven0 ./uneven1 --filter ^most.*variant"], 100, "variant"),
    "equal-launches": Row(["compare ./uneven1 ./uneven2 --filter ^most.*variant"], 20),
    "long": Row(["compare ./uneven0 ./uneven1 --filter ^long/variant"], 3, "variant"),
    "many": Row(["compare ./uneven0 ./uneven1 --filter ^many.*variant"], 1, ":617/variant"),
    "many-run": Row(["run ./uneven1 --filter ^many"], 1, ":617/variant"),
    **layouts("placed", 20),
    **layouts("core", 20),
}


def run_once(build: Path, name: str, turn: int) -> dict[str, Any]:
    words = ROWS[name].commands[turn % len(ROWS[name].commands)].split()
    with tempfile.TemporaryDirectory() as folder:
        if words[0] == "run":
            Path(folder, "budgets.json").write_text(json.dumps(BUDGETS))
        words.append(f"--results={folder}" if words[0] == "run" else "--no-causes")
        command = [f"{build}/tare", *words, f"--baselines={folder}", f"--json={folder}/out.json"]
        done = subprocess.run(command, cwd=build / "benchmarks", capture_output=True, check=False)
        if done.returncode not in (0, 1, 3):
            raise SystemExit(done.stderr.decode())
        result = json.loads(Path(folder, "out.json").read_text())
    cases = {
        case["name"]: (case["verdict"], len(case.get("samples", {}).get("ns", [])))
        for case in result["cases"]
    }
    return {"row": name, "status": done.returncode, "seconds": result["seconds"], "cases": cases}


def measure(options: argparse.Namespace) -> None:
    run_trials(
        lambda name, turn: run_once(options.build.resolve(), name, turn),
        {name: ROWS[name].count for name in options.rows},
        [result["row"] for result in read_log(options.log)],
        log=options.log,
        seconds=options.seconds,
        jobs=options.jobs,
    )


def report(name: str, results: list[dict[str, Any]]) -> None:
    slower = ROWS[name].slower
    cases = [(case, *seen) for result in results for case, seen in result["cases"].items()]
    planted = [each for each in cases if slower and slower in each[0]]
    sound = [each for each in cases if not (slower and slower in each[0])]
    seconds = statistics.median(result["seconds"] for result in results)
    statuses = dict(Counter(result["status"] for result in results))
    print(f"{name}: {len(results)} times, median {seconds:.1f} s, statuses {statuses}")
    if planted:
        missed = Counter(case for case, verdict, _ in planted if verdict not in ALARMS)
        launches = statistics.median(count for _, _, count in planted)
        caught = rate(len(planted) - missed.total(), len(planted))
        print(f"  caught {caught}, in a median of {launches:g} launches", dict(missed) or "")
    if sound:
        wrong = Counter(case for case, verdict, _ in sound if verdict in (*ALARMS, "improved"))
        undecided = sum(verdict == "inconclusive" for _, verdict, _ in sound)
        print(f"  false alarms or improvements {wrong.total()}", dict(wrong) or "")
        print(f"  inconclusive {rate(undecided, len(sound))}")


def main() -> None:
    parser = parser_for("hard_cases", __doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    options = parser.parse_args()
    measure(options)
    logged = read_log(options.log)
    for name in options.rows:
        if results := [result for result in logged if result["row"] == name]:
            report(name, results)


if __name__ == "__main__":
    main()
