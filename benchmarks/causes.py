"""Checks that causes name the right line and the right mechanism, and times the search for them.

Give it a build folder with the tests' programs, such as one that was built with -march=native.
"""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent


class Fault(NamedTuple):
    """`line` is a pattern for the text of the line that the cause must name."""

    sides: tuple[str, str]
    case: str
    codes: str
    line: str


SHIPPED = "suites/core", "suites/faulty"
INLINED = "tests/inlined", "tests/inlined_faulty"
HIDDEN = "tests/mechanisms", "tests/mechanisms_faulty"
FAULTS = [
    Fault(
        SHIPPED, "view/pointer/rank:5/layout:strided/view", "new-allocation", "AnyMapping|push_back"
    ),
    Fault(
        SHIPPED, "reinterpret/sum/elements:10000/type:float/reinterpreted", "new-call", r"\.read\("
    ),
    Fault(SHIPPED, "call/distance/floats:100/by-value", "new-atomic", "struct CountedView"),
    Fault(SHIPPED, "callable/voxel/type:int/template", "indirect-call", r"call_\("),
    Fault(SHIPPED, "reset/cpu/elements:10000/value:non-zero/fill", "lost-vectorisation", "= value"),
    Fault(INLINED, "wrapped/grid", "changed-code", "Fault: wrapped"),
    Fault(INLINED, "checked/grid", "lost-vectorisation", "Fault: checked"),
    Fault(INLINED, "counted/grid", "new-atomic", "Fault: counted"),
    Fault(INLINED, "squared/grid", "new-call", "Fault: squared"),
    Fault(INLINED, "copied/grid", "new-allocation", "Fault: copied"),
    Fault(HIDDEN, "padding", "waits-for-memory|same-code", "Fault: padding"),
    Fault(HIDDEN, "sharing/real_time", "waits-for-memory|same-code", "Fault: sharing"),
    Fault(HIDDEN, "denormals", "denormals", "Fault: denormals"),
    Fault(HIDDEN, "fresh_pages", "more-page-faults", "Fault: fresh_pages"),
    Fault(HIDDEN, "old_pages", "lost-huge-pages", "Fault: old_pages"),
    Fault(HIDDEN, "system_call", "system-call", "Fault: system_call"),
]


def names_line(message: str, pattern: str) -> bool:
    place = re.search(r"\((\S+):(\d+)\)", message)
    if not place:
        return False
    lines = (ROOT / place[1]).read_text().splitlines()
    return bool(re.search(pattern, lines[int(place[2]) - 1]))


def trial(tare: Path, build: Path, fault: Fault) -> tuple[bool, float] | None:
    """Whether the cause was right, and the seconds beside measuring. None if it did not regress."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "out.json"
        command = [str(tare), "explain", fault.case, *(f"{build}/{side}" for side in fault.sides)]
        sizes = ["--axis=floats=100"] if fault.sides == SHIPPED else []
        started = time.monotonic()
        subprocess.run(
            [*command, *sizes, f"--json={out}"], cwd=ROOT, capture_output=True, check=False
        )
        seconds = time.monotonic() - started
        result = json.loads(out.read_text())
    (case,) = result["cases"]
    if case["verdict"] != "regressed":
        return None
    is_right = any(
        re.fullmatch(fault.codes, note["code"]) and names_line(note["message"], fault.line)
        for note in case["notes"]
    )
    if not is_right:
        print(*(f"    {note['message']}" for note in case["notes"]), sep="\n")
    return is_right, seconds - result["seconds"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, nargs="?", default=ROOT / "build")
    parser.add_argument("--tare", type=Path, default=ROOT / "build/tare")
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--filter", default="")
    options = parser.parse_args()
    for fault in (each for each in FAULTS if re.search(options.filter, each.case)):
        trials = [
            trial(options.tare.resolve(), options.build.resolve(), fault)
            for _ in range(options.trials)
        ]
        found = [each for each in trials if each]
        seconds = statistics.median([each[1] for each in found] or [0])
        print(
            f"{fault.case}: regressed in {len(found)} of {len(trials)}, with the right cause in "
            f"{sum(each[0] for each in found)}; {seconds:.2f} s beside measuring",
            flush=True,
        )


if __name__ == "__main__":
    main()
