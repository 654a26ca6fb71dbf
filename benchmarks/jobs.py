#!/usr/bin/env python3
"""Print the CI jobs' figures in docs/figures/, with the tests' stand-ins for GitHub.

It needs the tests' build, and a Python that has their packages.
"""

import argparse
import importlib
import json
import os
import random
import re
import shutil
import statistics
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests/end_to_end"))
adopter = importlib.import_module("adopter")
hosted = importlib.import_module("hosted")

DRAWN_NIGHTS = 20
PUSHES_OF_A_PULL_REQUEST = 3


def overhead(options: argparse.Namespace) -> None:
    """The pull-request action with an empty cache, and then for further pushes."""
    project = adopter.AdopterTest()
    project.setUp()
    warm = []
    for push in range(1 + options.runs):
        event = project.push(f"Push {push}", {"notes": str(push)})
        job = project.new_job("pull_request", event)
        project.run_job(job, adopter.pull_request_job(), True)
        steps = {name: took for name, took in job.seconds.items() if "OWNER" not in name}
        built = len(re.findall("^Building ", job.log, re.MULTILINE))
        print(f"{'warm' if push else 'cold'}: {sum(steps.values()):.1f} s, {built} revisions built")
        for name, took in steps.items():
            print(f"  {took:6.2f} s  {name[:50]}")
        if push:
            warm.append(sum(steps.values()) - steps["measure"])
    print(f"All but `measure`: median {statistics.median(warm):.1f} s, longest {max(warm):.1f} s")
    for entry in project.folder.glob("cache/*"):
        print(f"{entry.stat().st_size / 1e6:.1f} MB in {entry.name}")
    project.doCleanups()


def measured_anew(value: Any, factor: float) -> Any:
    """Moves each sample, and each estimate with its interval. Figures keep their five digits."""
    if isinstance(value, list):
        return [measured_anew(item, random.uniform(0.98, 1.02)) for item in value]
    if isinstance(value, dict):
        own = random.uniform(0.98, 1.02)
        fixed = ("axes", "budget", "threshold")
        return {key: one if key in fixed else measured_anew(one, own) for key, one in value.items()}
    return float(f"{value * factor:.5g}") if isinstance(value, float) else value


def another_night(result: Path, day: int, commit: str, anchor: str) -> str:
    run = measured_anew(json.loads(result.read_text()), 1)
    stamp = f"{date(2025, 1, 1) + timedelta(days=day)}T03:00:00Z"
    run |= {"date": stamp, "commit_date": stamp, "commit": commit}
    return json.dumps(run | ({"base_commit": anchor} if "base" in run else {}))


def conclude(project: Any, options: argparse.Namespace, name: str, day: int, commit: str) -> float:
    """Returns the seconds that the job took."""
    out = project.folder / f"night {name}"
    shard = out / f"cpu-{name}/1-of-1"
    shard.mkdir(parents=True, exist_ok=True)
    outcome = {"commit": commit, "suites": ["core"], "errors": {}, "findings": []}
    (shard / "outcome.json").write_text(json.dumps(outcome))
    for kind in ("run", "paired"):
        text = another_night(getattr(options, kind), day, commit, project.first)
        (shard / f"{kind}.json").write_text(text)
    started = time.monotonic()
    project.job("nightly.py", "conclude", "--publish", f"--name={name}", f"--out={out}")
    return time.monotonic() - started


def conclusion(options: argparse.Namespace) -> None:
    """The time of a night's conclusion, after a month and after a year."""
    for nights in (30, 365):
        project = hosted.JobTest()
        project.setUp()
        del project.env["TARE_PYTHON"]
        data = project.folder / "data"
        project.git("init", "--initial-branch=tare-data", data)
        for day in range(nights):
            commit = project.commit(f"Day {day}")
            for kind, folder in (("run", "results"), ("paired", "paired")):
                file = data / f"{folder}/cpu-one/{day}.json"
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(another_night(getattr(options, kind), day, commit, project.first))
        for step in (["add", "."], ["commit", "-m", "Past"], ["push", project.remote, "tare-data"]):
            project.git("-C", data, *step)
        project.git("-C", project.remote, "gc")  # As a host does.
        days = range(nights, nights + 6)
        took = [conclude(project, options, "one", day, project.commit(f"{day}")) for day in days]
        print(f"After {nights} nights: {statistics.median(took[1:]):.1f} s; first {took[0]:.1f} s")
        project.doCleanups()


def year(options: argparse.Namespace) -> None:
    """Two lanes conclude each night, while a pull request with regressions gets its comment."""
    project = hosted.JobTest()
    project.setUp()
    # Drawing takes most of the time, so before the last nights a plot is 300 kB of noise.
    noise = project.script(
        "bin/noise", 'for last; do :; done; head -c 300000 /dev/urandom >"$last/changes.png"'
    )

    def comment(day: int, commit: str) -> None:
        out = project.folder / "pull request"
        out.mkdir(exist_ok=True)
        (out / "cpu.json").write_text(another_night(options.slower, day, commit, project.first))
        project.job("pull_request.py", "comment", f"--out={out}")

    for day in range(options.nights):
        drawn = day >= options.nights - DRAWN_NIGHTS
        project.env["TARE_PYTHON"] = "" if drawn else str(noise)
        commit = project.commit(f"Day {day}")
        # The five latest pull requests are open, and the last is at this commit.
        latest = 5 + day // PUSHES_OF_A_PULL_REQUEST
        pulls: list[dict[str, Any]] = [
            {"number": number, "state": "open", "title": ""}
            | {"head": {"sha": commit if number == latest else "", "ref": "", "repo": None}}
            for number in range(latest - 4, latest + 1)
        ]
        project.set_github(pulls=pulls, calls=[], comments=[])
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            names = ("one", "two")
            jobs: list[Future[Any]] = [
                pool.submit(conclude, project, options, name, day, commit) for name in names
            ]
            jobs.append(pool.submit(comment, day, commit))
        for job in jobs:
            job.result()
        if (day + 1) % 30 == 0 or drawn:
            clone = project.folder / "clone"
            project.git("clone", "--bare", project.remote.as_uri(), clone)
            size = sum(file.stat().st_size for file in clone.glob("objects/pack/*.pack"))
            kept = [len(project.published(folder)) for folder in ("results", "paired")]
            print(
                f"night {day + 1}: a clone fetches {size / 1e6:.1f} MB, with {kept[0]} runs "
                f"and {kept[1]} comparisons",
                flush=True,
            )
            shutil.rmtree(clone)
    project.doCleanups()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    timing = commands.add_parser("overhead", help=overhead.__doc__)
    timing.add_argument("--runs", type=int, default=5)
    timing.set_defaults(work=overhead)
    ending = commands.add_parser("conclusion", help=conclusion.__doc__)
    ending.set_defaults(work=conclusion)
    sizing = commands.add_parser("year", help=year.__doc__)
    for command in (ending, sizing):
        command.add_argument("run", type=Path, help="a nightly run of the core suite")
        command.add_argument("paired", type=Path, help="a nightly comparison of it")
    sizing.add_argument("slower", type=Path, help="a comparison with regressions")
    sizing.add_argument("--nights", type=int, default=365)
    sizing.set_defaults(work=year)
    options = parser.parse_args()
    options.work(options)


if __name__ == "__main__":
    main()
