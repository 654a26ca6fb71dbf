"""tare's JSON files, as plain dictionaries."""

import json
import re
from pathlib import Path
from typing import Any

from command_line import JobError

Json = dict[str, Any]

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


def parse(text: str, name: object) -> Json:
    """Like the driver, this accepts comments and a byte-order mark."""
    try:
        value = json.loads(_STRING_OR_COMMENT.sub(r"\1", text.removeprefix("\ufeff")))
    except (ValueError, RecursionError) as error:
        raise JobError(f"{name}: {error}") from error
    if not isinstance(value, dict):
        raise JobError(f"{name}: expected a JSON object")
    return value


def read(file: Path) -> Json:
    return parse(file.read_text(encoding="utf-8", errors="replace"), file)


def write(file: Path, value: Json) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(value, indent=1) + "\n", encoding="utf-8")


def identity(case: Json) -> tuple[str, str]:
    return case["suite"], case["name"]


def with_verdict(run: Json | None, *verdicts: str) -> list[Json]:
    return [case for case in run["cases"] if case.get("verdict") in verdicts] if run else []


def reasons(result: Json) -> set[str]:
    """The codes of the reasons in a result's gate."""
    return {reason["code"] for reason in result["gate"]["reasons"]}


def has_note(case: Json, *codes: str) -> bool:
    return any(note["code"] in codes for note in case.get("notes", []))
