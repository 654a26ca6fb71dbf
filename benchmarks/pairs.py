#!/usr/bin/env python3
"""Compare any Google Benchmark program with other builds of it, and print a line for each."""

import argparse
import contextlib
import json
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from load import compiling
from verdicts import by_compare_py


def compare(tare: Path, base: Path, head: Path, options: list[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out.json")
        started = time.monotonic()
        command = [tare, "compare", base, head, "--no-causes", f"--json={out}", *options]
        done = subprocess.run(list(map(str, command)), capture_output=True, check=False)
        if done.returncode not in (0, 1, 3):
            raise SystemExit(done.stderr.decode())
        seconds = time.monotonic() - started
        cases = json.loads(out.read_text())["cases"]
    verdicts = Counter(case["verdict"] for case in cases)
    # Later launches go to the noisiest cases.
    changes = [each for case in cases for each in case.get("samples", {}).get("change", [])[:8]]
    near = sum(abs(each - 1) < 0.02 for each in changes) / len(changes)
    alarms = [
        f"{case['name']} {case['change']['ratio']:.3f}"
        for case in cases
        if case["verdict"] == "regressed"
    ]
    return (
        f"{head.name}: {seconds:.1f} s, {dict(verdicts)}, {near:.0%} within 2% of 1, {alarms[:3]}"
    )


def compare_by_compare_py(base: Path, head: Path, chosen: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        verdicts = Counter(by_compare_py([base, head], 3, Path(folder, "out.json"), chosen))
    return f"{head.name}: {time.monotonic() - started:.1f} s, {dict(verdicts)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", type=Path)
    parser.add_argument("heads", type=Path, nargs="+")
    parser.add_argument("--tare", type=Path, default=Path("build/tare"))
    parser.add_argument("--filter", default=".")
    parser.add_argument("--loaded", action="store_true", help="beside a compile")
    parser.add_argument("--compare-py", action="store_true", help="instead of tare")
    options = parser.parse_args()
    with compiling() if options.loaded else contextlib.nullcontext():
        for head in options.heads:
            if options.compare_py:
                line = compare_by_compare_py(options.base, head, options.filter)
            else:
                line = compare(options.tare, options.base, head, ["--filter", options.filter])
            print(line, flush=True)


if __name__ == "__main__":
    main()
