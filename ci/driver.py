"""Calls to tare. Every verdict is the driver's: the jobs read its gate, and only act on that."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import documents
from command_line import BAD_INPUT, INTERRUPTED, JobError


@dataclass(frozen=True)
class Answer:
    status: int
    # With BAD_INPUT: the code and the message of the gate's first reason.
    code: str = ""
    error: str = ""


def call(*command: str | Path, quiet: bool = False) -> Answer:
    """Runs the driver, showing its output as it comes. A crash counts as BAD_INPUT."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "gate.json")
        environment = os.environ | {"TARE_GATE_FILE": str(file)}
        output = subprocess.DEVNULL if quiet else None
        status = subprocess.run(command, stdout=output, env=environment, check=False).returncode
        if status == INTERRUPTED:
            raise KeyboardInterrupt
        if not file.exists():
            return Answer(BAD_INPUT, error=f"it ended with status {status}")
        reasons = documents.read(file)["gate"]["reasons"]
    if status == BAD_INPUT:
        return Answer(status, reasons[0]["code"], reasons[0]["message"])
    return Answer(status)


def require(*command: str | Path) -> None:
    """For a command whose output is not wanted, and whose refusal ends the work."""
    if error := call(*command, quiet=True).error:
        raise JobError(error)


def _has_undecided(result: documents.Json) -> bool:
    inconclusive = documents.with_verdict(result, "inconclusive")
    return bool(inconclusive) or "not-reached" in documents.reasons(result)


def compare(tare: str, base: str, head: str, options: list[str], result: Path) -> Answer:
    """Pairs two revisions, and gives the cases that stay undecided a second measurement."""
    command = [tare, "compare", f"git:{base}", f"git:{head}", "--fail-on", "missing"]
    result.unlink(missing_ok=True)
    answer = call(*command, "--json", result, *options)
    if answer.error or not _has_undecided(documents.read(result)):
        return answer
    print("Measuring the undecided cases again.", file=sys.stderr, flush=True)
    as_built = [option for option in options if option != "--rebuild"]
    again = call(*command, "--again", result, "--json", result, *as_built)
    # It is refused if a build gives other bytes each time. The first result then still stands.
    return answer if again.error else again


def report(tare: str, result: Path, folder: Path, image_base: str | None = None) -> str:
    """Draws the report into `folder`, and returns its Markdown."""
    links = ["--image-base", image_base] if image_base else []
    require(tare, "report", result, "--out", folder, *links)
    return (folder / "report.md").read_text(encoding="utf-8")
