#!/usr/bin/env python3
"""Measure the verdicts on eight workloads under Catch2, nanobench, pytest and a home-made harness.

Build first: cmake --preset test && cmake --build build --target all harnesses
For nanobench, configure with -DTARE_NANOBENCH_HEADERS=FOLDER. pytest needs pytest-benchmark.
"""

import argparse
import contextlib
import functools
import subprocess
import tempfile
from pathlib import Path

from load import compiling
from numerics import OURS, compare, summarise

PATTERN = r"--cases=^(?<name>.+?) *: +(?<value>[\d.]+) (?<unit>\S+)$"
TESTS = """
import pytest, workloads

@pytest.mark.parametrize("name", [name for name in dir(workloads) if "/" in name])
def test_workload(benchmark, name):
    benchmark(getattr(workloads, name))
"""


@functools.cache
def calls_for_200_ms() -> str:
    return subprocess.check_output([OURS / "same_home_made"], text=True)


def side(harness: str, build: str, pytest: str) -> str:
    if harness == "home-made":
        return f"cmd:{OURS}/{build}_home_made {calls_for_200_ms()}"
    if harness == "pytest":
        return f"cmd:PYTHONPATH={OURS}/{build}_python {pytest}"
    return f"{OURS}/{build}_{harness}"


def main() -> None:
    names = ["catch2", "nanobench", "home-made", "pytest"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--harnesses", nargs="+", choices=names, default=names)
    parser.add_argument("--slower", type=int, default=20, help="comparisons with 5%% more work")
    parser.add_argument("--unchanged", type=int, default=100, help="comparisons with moved code")
    parser.add_argument("--pytest", default="pytest", help="the command that starts it")
    parser.add_argument("--loaded", action="store_true", help="beside a compile")
    options = parser.parse_args()
    calls_for_200_ms()
    load = compiling() if options.loaded else contextlib.nullcontext()
    with load, tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_workloads.py").write_text(TESTS)
        for harness in options.harnesses:
            for head, rounds in (("plus5", options.slower), ("moved", options.unchanged)):
                sides = [side(harness, one, f"{options.pytest} {folder}") for one in ("same", head)]
                more = [PATTERN] if harness == "home-made" else []
                if rounds:
                    summarise(f"{harness}, {head}", [compare(*sides, *more) for _ in range(rounds)])


if __name__ == "__main__":
    main()
