"""One machine's share of a night. It leaves, in OUT/LANE/K-of-N/:

run.json      against the budgets and the baselines
paired.json   against the anchor
outcome.json  the suites, the errors and the new findings
"""

import shutil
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

PROJECT_FILE = "tare.toml"


def _given(options: Namespace, *names: str) -> list[str]:
    values = {name.replace("_", "-"): getattr(options, name) for name in names}
    return [f"--{name}={value}" for name, value in values.items() if value]


def _programs(options: Namespace) -> list[str]:
    words = ["--profile=nightly", *(f"--axis={axis}" for axis in options.axis)]
    return words + _given(options, "cases", "command", "metric", "timeout")


def _selection(options: Namespace) -> list[str]:
    words = _programs(options) + _given(options, "filter", "max_time")
    if not options.max_time and not Path(PROJECT_FILE).exists():
        words.append("--max-time=20m")
    words.append("--shard={}/{}".format(*options.shard))
    return words + (["--require-gpu"] if options.gpu else [])


def _pairing(options: Namespace, suites: list[str]) -> list[str]:
    return _given(options, "build", "cache", "threshold") + [f"--suite={name}" for name in suites]


def _run(options: Namespace, suites: list[str], stored: Path, result: Path) -> driver.Answer:
    """The driver builds the commit, and the pairing then finds that build in the cache."""
    command = [options.tare, "run", *suites, f"--revision={git.head()}", *_selection(options)]
    command += _given(options, "build", "cache")
    with tempfile.TemporaryDirectory() as unwanted:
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
        words = _programs(options) + _pairing(options, own)
        done.append(findings.bisect(options.tare, finding | ends, options.bisect_seconds, words))
    return done


def _measure(options: Namespace, suites: list[str], folder: Path, outcome: Json) -> None:
    head = outcome["commit"]
    recorded = nightly_baselines.home(options.name) + nightly_baselines.FOLDER
    with data_branch.clone(recorded) as data, tempfile.TemporaryDirectory() as scratch:
        remembered = memory.read(data.root)
        stored = nightly_baselines.assemble(
            options.tare, data.root, remembered, options.name, Path(scratch)
        )
        answer = _run(options, suites, stored, folder / "run.json")
    if answer.code == "bad-head":
        raise JobError(answer.error)
    if answer.error:
        outcome["errors"]["run"] = answer.error
    else:
        found = {case["suite"] for case in documents.read(folder / "run.json")["cases"]}
        outcome["suites"] = sorted(found.union(outcome["suites"]))

    lane = remembered.lane(options.lane)
    base = anchor.choose(lane, head, anchor.last_update(head, outcome["suites"]))
    words = _selection(options) + _pairing(options, suites)
    answer = driver.compare(options.tare, base, head, words, folder / "paired.json")
    if answer.error:
        at_fault = "anchor" if answer.code == "bad-base" and base != head else "paired"
        outcome["errors"][at_fault] = answer.error
    outcome["findings"] = _bisect(options, suites, folder, lane.findings)


def measure(options: Namespace) -> int:
    """Fails only for want of a result. The verdict on the results is the conclusion's."""
    index, count = options.shard
    folder = options.out / options.lane / f"{index}-of-{count}"
    for earlier in folder.parent.glob("*-of-*"):
        if earlier == folder or not earlier.name.endswith(f"-of-{count}"):
            shutil.rmtree(earlier)
    folder.mkdir(parents=True)

    is_chosen = options.command or Path(PROJECT_FILE).exists()
    suites = options.suite or ([] if is_chosen else ["gpu" if options.gpu else "core"])
    names = [Path(suite).name for suite in suites] or ["command"]
    outcome: Json = {"commit": git.head(), "suites": names, "errors": {}, "findings": []}
    try:
        _measure(options, suites, folder, outcome)
    except JobError as error:
        warn(error)
        outcome["errors"]["job"] = str(error)
    documents.write(folder / "outcome.json", outcome)
    return BAD_INPUT if outcome["errors"] else PASSED
