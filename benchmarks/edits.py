#!/usr/bin/env python3
"""Count the cases that a random edit reaches, and that tare takes for untouched."""

import argparse
import importlib
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests/end_to_end"))
random_programs = importlib.import_module("random_programs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tare", type=Path, default=ROOT / "build/tare")
    parser.add_argument("--edits", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1000)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.edits)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(3) as pool:
        folder = Path(scratch)
        start = random_programs.compile_main(folder)

        def trial(seed: int) -> tuple[set[str], set[str], set[str]]:
            tare = options.tare.resolve()
            built = random_programs.build(seed, start, folder / str(seed))
            reached, touched, wrong = random_programs.trial(seed, tare, built)
            if reached - touched or wrong:
                print(f"seed {seed}: missed {reached - touched}, wrong answers in {wrong}")
            return reached, touched, wrong

        trials = list(pool.map(trial, seeds))
    print(
        f"Of {len(trials) * random_programs.CASES} cases,"
        f" {sum(len(reached) for reached, _, _ in trials)} were reached,"
        f" {sum(len(touched) for _, touched, _ in trials)} called touched,"
        f" {sum(len(reached - touched) for reached, touched, _ in trials)} missed,"
        f" and {sum(len(wrong) for _, _, wrong in trials)} gave a wrong answer."
    )


if __name__ == "__main__":
    main()
