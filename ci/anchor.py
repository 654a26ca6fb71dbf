"""The commit that every night is paired with. It stays put, so that small slowdowns add up."""

import documents
import git
import nightly_baselines
from documents import Json
from memory import Lane


def last_update(head: str, suites: list[str]) -> str | None:
    """The last commit that changed a baseline of these suites."""
    paths = [
        path
        for path, text in nightly_baselines.committed(head).items()
        if any(case["suite"] in suites for case in documents.parse(text, path).get("cases", []))
    ]
    return git.changes(head, *paths)[0] if paths else None


def choose(lane: Lane, head: str, update: str | None) -> str:
    """Tonight's anchor. It never moves back, as it would if an old night were run again."""
    if lane.anchor is None:
        return update or head
    if update is None or update == lane.update or git.is_ancestor(update, lane.anchor):
        return lane.anchor
    return update


def advance(lane: Lane, head: str, update: str | None, paired: Json | None) -> None:
    """An acceptance moves the anchor only when nothing else is wrong, which the move would hide."""
    lane.anchor, lane.update = choose(lane, head, update), update
    if paired is None or paired["base_commit"] != lane.anchor or git.is_ancestor(head, lane.anchor):
        return
    accepted = any(documents.has_note(case, "accepted") for case in paired["cases"])
    if accepted and documents.reasons(paired) <= {"no-common-case", "nothing-shown"}:
        lane.anchor = head
