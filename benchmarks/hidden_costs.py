#!/usr/bin/env python3
"""Count how often tare catches the slowdowns that a short, warm or shared launch would hide.

Each row compares the head of tests/suites/hidden_costs.hpp with its base, and then two equal sides.
Build first: cmake --preset test && cmake --build build
Each result is appended to the log, so a measurement can be stopped and taken up again.
"""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from trials import parser_for, read_log, run_trials


@dataclass
class Row:
    """It is caught if each case whose name has `slower`, or `enough` of them, fails the command."""

    kind: str
    cases: str
    slower: str = ""
    enough: int | None = None
    variables: dict[str, str] = field(default_factory=dict)


ROWS = {
    **{
        f"{kind}-{job}": Row(kind, f"^{job}")
        for job in ("seed", "scratch", "leak", "workers")
        for kind in ("suite", "program")
    },
    "suite-flush": Row("suite", "^flush"),
    "suite-allocator": Row("suite", "^(allocator|steady)", "allocator"),
    "suite-first": Row("suite", "^first", enough=1),
    "suite-cold": Row("suite", "^chain/cold"),
    "suite-warm": Row("suite", "^chain/warm"),  # The same fault, which warm caches hide.
    "program-flush": Row("program", "^(flush|filler)", "flush"),
    "program-once": Row("program", "^once"),
    "program-fixed": Row("program", "^fixed"),
    "program-manual": Row("program", "^manual/(steady|day)"),
    "program-shuffled": Row("program", "^plain", variables={"SHUFFLED": "1"}),
}


def fails(case: dict[str, Any]) -> bool:
    codes = {note["code"] for note in case.get("notes", [])}
    return case["verdict"] in ("regressed", "failed") or bool(codes & {"lost-threads"})


def run_once(build: Path, name: str, is_changed: bool) -> dict[str, Any]:
    row = ROWS[name]
    with tempfile.TemporaryDirectory() as folder:
        # Both sides have bad seeds, since two steady ones could raise no alarm.
        same = 1 if "seed" in name else 0
        for side, number in (("base", 0 if is_changed else same), ("head", is_changed or same)):
            shutil.copy(build / f"tests/hidden_{row.kind}{number:d}", Path(folder, side))
        options = [f"--filter={row.cases}", "--no-causes", "--json=out.json", "--full"]
        done = subprocess.run(
            [f"{build}/tare", "compare", "./base", "./head", *options],
            cwd=folder,
            env=os.environ | row.variables,
            capture_output=True,
            check=False,
        )
        if done.returncode not in (0, 1, 3):
            raise SystemExit(done.stderr.decode())
        result = json.loads(Path(folder, "out.json").read_text())
    planted = [case for case in result["cases"] if is_changed and row.slower in case["name"]]
    return {
        "row": name,
        "is_changed": is_changed,
        "seconds": result["seconds"],
        "status": done.returncode,
        "caught": sum(map(fails, planted)) >= (row.enough or len(planted)),
        "alarms": [case["name"] for case in result["cases"] if case not in planted and fails(case)],
    }


def report(name: str, results: list[dict[str, Any]]) -> None:
    changed = [result for result in results if result["is_changed"]]
    same = [result for result in results if not result["is_changed"]]
    if not changed or not same:
        return
    caught = sum(result["caught"] and result["status"] != 0 for result in changed)
    alarms = [case for result in results for case in result["alarms"]]
    passed = sum(result["status"] == 0 for result in same)
    seconds = [statistics.median(result["seconds"] for result in each) for each in (changed, same)]
    print(
        f"{name}: caught {caught} of {len(changed)} in {seconds[0]:.1f} s; unchanged, "
        f"{passed} of {len(same)} passed in {seconds[1]:.1f} s; false alarms: {alarms}"
    )


def main() -> None:
    parser = parser_for("hidden_costs", __doc__)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    options = parser.parse_args()
    run_trials(
        lambda kind, _: run_once(options.build.resolve(), *kind),
        {(name, changed): options.rounds for name in options.rows for changed in (True, False)},
        [(result["row"], result["is_changed"]) for result in read_log(options.log)],
        log=options.log,
        seconds=options.seconds,
        jobs=options.jobs,
    )
    logged = read_log(options.log)
    for name in options.rows:
        report(name, [result for result in logged if result["row"] == name])


if __name__ == "__main__":
    main()
