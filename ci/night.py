"""A lane's shards, joined."""

from dataclasses import dataclass, field
from pathlib import Path

import documents
import driver
from command_line import BAD_INPUT, PASSED, is_gpu, worst
from documents import Json

KINDS = ("run", "paired")


@dataclass
class Night:
    lane: str
    commit: str
    folder: Path
    suites: list[str] = field(default_factory=list)
    # By kind, for those that every shard has given.
    results: dict[str, Json] = field(default_factory=dict)
    statuses: dict[str, int] = field(default_factory=dict)
    # The first message about each thing that went wrong.
    errors: dict[str, str] = field(default_factory=dict)
    findings: list[Json] = field(default_factory=list)

    def file(self, kind: str) -> Path:
        return self.folder / f"{kind}.json"

    def status(self) -> int:
        return worst(BAD_INPUT if self.errors else PASSED, *self.statuses.values())


def _finished_shards(night: Night) -> list[Path]:
    """Reads their outcomes into `night`. A shard of another commit is as good as missing."""
    shards = []
    for file in sorted(night.folder.glob("*-of-*/outcome.json")):
        outcome = documents.read(file)
        if outcome["commit"] == night.commit:
            shards.append(file.parent)
            night.suites = outcome["suites"]
            night.errors = outcome["errors"] | night.errors
            night.findings += outcome["findings"]
    return shards


def join(tare: str, lane: str, commit: str, folder: Path) -> Night:
    night = Night(lane, commit, folder)
    folder.mkdir(parents=True, exist_ok=True)
    shards = _finished_shards(night)
    if not shards:
        night.errors["shards"] = "no shard has a result for this commit"
    strictness = ["--fail-on", "missing", *(["--require-gpu"] if is_gpu(lane) else [])]
    for kind in KINDS:
        night.file(kind).unlink(missing_ok=True)
        files = [file for shard in shards if (file := shard / f"{kind}.json").exists()]
        if not files:
            continue
        answer = driver.call(tare, "merge", *files, "--json", night.file(kind), *strictness)
        if answer.error:
            night.errors.setdefault("shards", answer.error)
        else:
            night.results[kind] = documents.read(night.file(kind))
            night.statuses[kind] = answer.status
    # Without references, a run on a shared machine often shows nothing, or only that the machine
    # has moved; the pairing has shown the rest.
    run = night.results.get("run")
    if (
        run
        and documents.reasons(run) <= {"nothing-shown", "time-moved"}
        and night.statuses.get("paired") == PASSED
    ):
        night.statuses["run"] = PASSED
    return night
