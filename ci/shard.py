"""One machine's share of a night. It leaves, in OUT/LANE/K-of-N/:

run.json      against the budgets and the baselines
paired.json   against the anchor
outcome.json  the suites, the errors and the new findings
"""

import os
import shutil
import subprocess
import tempfile
from argparse import Namespace
from pathlib import Path

import anchor
import data_branch
import documents
import driver
import findings
import git
import memory
import nightly_baselines
from command_line import BAD_INPUT, PASSED, JobError, warn
from documents import Json


def _given(options: Namespace, *names: str) -> list[str]:
    values = {name.replace("_", "-"): getattr(options, name) for name in names}
    return [f"--{name}={value}" for name, value in values.items() if value]


def _sizes(options: Namespace) -> list[str]:
    return ["--profile=nightly", *(f"--axis={axis}" for axis in options.axis)]


def _selection(options: Namespace) -> list[str]:
    words = _sizes(options) + _given(options, "filter", "max_time")
    words.append("--shard={}/{}".format(*options.shard))
    return words + (["--require-gpu"] if options.lane == "gpu" else [])


def _pairing(options: Namespace, suites: list[str]) -> list[str]:
    return _given(options, "build", "cache", "threshold") + [f"--suite={name}" for name in suites]


def _build(command: str | None) -> None:
    default = f"cmake -B build && cmake --build build --parallel {len(os.sched_getaffinity(0))}"
    if subprocess.run(command or default, shell=True, check=False).returncode != 0:
        raise JobError("the commit does not build; the log has the compiler's output")


def _executable(suite: str) -> Path:
    """Looks where `tare compare --suite` does."""
    for folder in (".", "build", "build/suites"):
        if Path(folder, suite).is_file():
            return Path(folder, suite).absolute()
    raise JobError(f"the build made no suite '{suite}'")


def _run(options: Namespace, suites: list[str], stored: Path, result: Path) -> driver.Answer:
    with tempfile.TemporaryDirectory() as unwanted:
        command = [options.tare, "run", *map(_executable, suites), *_selection(options)]
        return driver.call(*command, "--baselines", stored, "--results", unwanted, "--json", result)


def _bisect(options: Namespace, suites: list[str], folder: Path, known: list[Json]) -> list[Json]:
    """Here, since another runner may have a CPU on which the case is not slow."""
    files = (folder / "run.json", folder / "paired.json")
    run, paired = (documents.read(file) if file.exists() else None for file in files)
    if paired is None or paired["base_commit"] == paired["commit"]:
        return []
    ends = {"good": paired["base_commit"], "bad": paired["commit"]}
    done = []
    for finding in findings.new(findings.slow_cases(run, paired), known)[: max(options.bisects, 0)]:
        own = [suite for suite in suites if Path(suite).name == finding["suite"]] or suites
        words = _sizes(options) + _pairing(options, own)
        done.append(findings.bisect(options.tare, finding | ends, options.bisect_seconds, words))
    return done


def _measure(options: Namespace, suites: list[str], folder: Path, outcome: Json) -> None:
    head = outcome["commit"]
    with data_branch.clone("baselines") as data, tempfile.TemporaryDirectory() as scratch:
        remembered = memory.read(data.root)
        stored = nightly_baselines.assemble(data.root, remembered, head, Path(scratch))
        _build(options.build)
        if error := _run(options, suites, stored, folder / "run.json").error:
            outcome["errors"]["run"] = error

    lane = remembered.lane(options.lane)
    base = anchor.choose(lane, head, anchor.last_update(head, outcome["suites"]))
    words = _selection(options) + _pairing(options, suites)
    if error := driver.compare(options.tare, base, head, words, folder / "paired.json").error:
        at_fault = any(line.startswith("tare: base ") for line in error.splitlines())
        outcome["errors"]["anchor" if at_fault and base != head else "paired"] = error
    outcome["findings"] = _bisect(options, suites, folder, lane.findings)


def measure(options: Namespace) -> int:
    """Fails only for want of a result. The verdict on the results is the conclusion's."""
    index, count = options.shard
    folder = options.out / options.lane / f"{index}-of-{count}"
    for earlier in folder.parent.glob("*-of-*"):
        if earlier == folder or not earlier.name.endswith(f"-of-{count}"):
            shutil.rmtree(earlier)
    folder.mkdir(parents=True)

    suites = options.suite or ["gpu" if options.lane == "gpu" else "core"]
    names = [Path(suite).name for suite in suites]
    outcome: Json = {"commit": git.head(), "suites": names, "errors": {}, "findings": []}
    try:
        _measure(options, suites, folder, outcome)
    except JobError as error:
        warn(error)
        outcome["errors"]["job"] = str(error)
    documents.write(folder / "outcome.json", outcome)
    return BAD_INPUT if outcome["errors"] else PASSED
