"""What the nightly job remembers between nights, in one file on the data branch."""

import dataclasses
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from pathlib import Path

import documents
from command_line import JobError
from documents import Json

_FILE = "nightly.json"


@dataclass
class Lane:
    """The CPU cases, the GPU cases and each job of a matrix are concluded apart, each as a lane."""

    anchor: str | None = None
    # The last baseline update that the anchor has followed.
    update: str | None = None
    # When it last gave results, or else was first expected to.
    measured: str | None = None
    concluded: str | None = None
    findings: list[Json] = field(default_factory=list)
    # Its part of the issue, in Markdown.
    trouble: list[str] = field(default_factory=list)


@dataclass
class Memory:
    lanes: dict[str, Lane] = field(default_factory=dict)
    # For each baseline on the data branch, the commit whose acceptances it has taken in.
    recorded: dict[str, str] = field(default_factory=dict)

    def lane(self, name: str) -> Lane:
        return self.lanes.setdefault(name, Lane())


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="seconds")


def age(moment: str) -> timedelta:
    """Of a time from `now`, or from a result file."""
    return datetime.now(timezone.utc) - datetime.strptime(moment, "%Y-%m-%dT%H:%M:%S%z")


def read(root: Path) -> Memory:
    if not (root / _FILE).exists():
        return Memory()
    stored = documents.read(root / _FILE)
    try:
        if stored["format"] != 1:
            raise JobError(f"the data branch's {_FILE} is from a later release")
        lanes = {name: Lane(**lane) for name, lane in stored["lanes"].items()}
        return Memory(lanes, stored["recorded"])
    except (KeyError, TypeError, AttributeError) as error:
        raise JobError(f"the data branch's {_FILE} is damaged: {error!r}") from error


def write(root: Path, memory: Memory) -> None:
    documents.write(root / _FILE, {"format": 1} | dataclasses.asdict(memory))
