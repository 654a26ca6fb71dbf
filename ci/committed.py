"""What the repository's baselines folder held at a commit."""

import contextlib
import functools
import re
from pathlib import PurePosixPath

import documents
import git
from command_line import JobError
from documents import Json

FOLDER = "baselines"
ACCEPTED = f"{FOLDER}/accepted.json"


@functools.cache
def baselines(commit: str) -> dict[str, Json]:
    """Each baseline by its path, such as baselines/core/CLASS.json."""
    found = {}
    for path in git.files_at(commit, FOLDER):
        if PurePosixPath(path).match(f"{FOLDER}/*/[!.]*.json"):
            baseline = documents.parse(git.text_at(commit, path) or "", path)
            if not isinstance(baseline.get("cases"), list):
                raise JobError(f'{path}: expected a list of "cases"')
            found[path] = baseline
    return found


def updated_cases(since: str, head: str) -> set[tuple[str, str]]:
    """The cases whose entry a baseline update has replaced or removed, for any machine class."""
    updated = set()
    for path, before in baselines(since).items():
        if after := baselines(head).get(path):
            entries = {documents.identity(case): case for case in after["cases"]}
            for case in before["cases"]:
                if entries.get(documents.identity(case)) != case:
                    updated.add(documents.identity(case))
    return updated


def _accepted(commit: str) -> list[Json]:
    # The driver reports a faulty file while it is current, and afterwards it has accepted nothing.
    with contextlib.suppress(JobError, KeyError, TypeError, re.error):
        entries = documents.parse(git.text_at(commit, ACCEPTED) or "", ACCEPTED)["accepted"]
        return [entry for entry in entries if re.compile(entry["pattern"])]
    return []


def acceptances(since: str, head: str) -> list[Json]:
    """The entries added to accepted.json after `since`, even those that were deleted again."""
    spent = _accepted(since)
    versions = map(_accepted, git.changes(f"{since}..{head}", ACCEPTED))
    return [entry for version in versions for entry in version if entry not in spent]


def covers(entry: Json, case: Json) -> bool:
    same_suite = entry.get("suite", case["suite"]) == case["suite"]
    return same_suite and re.search(entry["pattern"], case["name"]) is not None
