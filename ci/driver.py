"""Calls to tare. Every verdict is the driver's; the jobs only act on them."""

import subprocess
import sys
from collections import deque
from dataclasses import dataclass
from pathlib import Path

import documents
from command_line import BAD_INPUT, INTERRUPTED, PASSED, REGRESSION, UNPROVEN, JobError


@dataclass(frozen=True)
class Answer:
    status: int
    error: str = ""  # With BAD_INPUT, the driver's last words.


def call(*command: str | Path, quiet: bool = False) -> Answer:
    """Runs the driver, showing its output as it comes. A crash counts as BAD_INPUT."""
    last_lines: deque[str] = deque(maxlen=40)
    with subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL if quiet else None,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as process:
        assert process.stderr is not None
        for line in process.stderr:
            sys.stderr.write(line)
            last_lines.append(line)
    if process.returncode == INTERRUPTED:
        raise KeyboardInterrupt
    if process.returncode in (PASSED, REGRESSION, UNPROVEN):
        return Answer(process.returncode)
    error = "".join(last_lines).strip()
    return Answer(BAD_INPUT, error or f"it ended with status {process.returncode}")


def compare(tare: str, base: str, head: str, options: list[str], result: Path) -> Answer:
    """Pairs two revisions, and gives the cases that stay undecided a second measurement."""
    command = [tare, "compare", f"git:{base}", f"git:{head}", "--fail-on", "missing"]
    result.unlink(missing_ok=True)
    answer = call(*command, "--json", result, *options)
    if answer.error or not documents.with_verdict(documents.read(result), "inconclusive"):
        return answer
    print("Measuring the undecided cases again.", file=sys.stderr, flush=True)
    return call(*command, "--again", result, "--json", result, *options)


def report(tare: str, result: Path, folder: Path, image_base: str | None = None) -> str:
    """Draws the report into `folder`, and returns its Markdown."""
    links = ["--image-base", image_base] if image_base else []
    if error := call(tare, "report", result, "--out", folder, *links, quiet=True).error:
        raise JobError(error)
    return (folder / "report.md").read_text(encoding="utf-8")
