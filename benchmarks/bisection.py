#!/usr/bin/env python3
"""Count how often `tare bisect` finds a 10% slowdown among 32 commits, and whom it blames for none.

Build first: cmake --preset test && cmake --build build --target tare workloads
A commit names one of the built suites, and its build copies that; some commits only move code.
"""

import argparse
import json
import random
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

BUILD = Path("build").resolve()
# Those whose slowdown would show in their allocations would be too easy.
CASES = ["hash", "polynomial", "coin-flips", "search", "chase", "stream"]


def trial(folder: Path, case: str, culprit: int | None) -> str:
    def git(*words: str) -> str:
        identity = ("-c", "user.name=trial", "-c", "user.email=trial@example.invalid")
        return subprocess.check_output(["git", *identity, *words], cwd=folder, text=True).strip()

    git("init", "-q")
    commits = []
    for k in range(32):
        slow = culprit is not None and k >= culprit
        (folder / "kind").write_text(
            "plus10" if slow else random.choice(["same", "moved16", "moved112"])
        )
        git("add", "kind")
        git("commit", "-q", "--allow-empty", "-m", f"Commit {k}")
        commits.append(git("rev-parse", "HEAD"))
    build = f'cp "{BUILD}/benchmarks/$(cat kind)_suite" suite'
    options = ["--build", build, "--suite=suite", "--cache=cache", "--json=out.json"]
    command = [str(BUILD / "tare"), "bisect", case, commits[0], commits[-1], *options]
    subprocess.run(command, cwd=folder, capture_output=True, check=False)
    found = json.loads((folder / "out.json").read_text())
    suspects = [suspect["commit"] for suspect in found["suspects"]]
    return (
        "right"
        if suspects == ([] if culprit is None else [commits[culprit]])
        else f"wrong ({case}: {found['outcome']})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tries", type=int, default=20)
    tries = parser.parse_args().tries
    random.seed(1)
    for planted in (True, False):
        outcomes: Counter[str] = Counter()
        for k in range(tries):
            with tempfile.TemporaryDirectory() as folder:
                culprit = random.randrange(1, 32) if planted else None
                outcomes[trial(Path(folder), CASES[k % len(CASES)], culprit)] += 1
        print("With a slowdown:" if planted else "Without:", dict(outcomes))


if __name__ == "__main__":
    main()
