"""The baselines that a night is judged against: those committed, and those that it recorded.

Nobody can update the baseline of a hosted runner by hand. So a change that was accepted, or taken
into any class's baseline, retires those cases' entries in every older baseline. The cases are then
`new`, and are recorded again on the next night that meets the class.
"""

import shutil
import tempfile
from pathlib import Path

import committed
import documents
import driver
import git
from command_line import PASSED, JobError
from documents import Json, identity
from memory import Memory


def _without_retired(baseline: Json, since: str, head: str) -> Json:
    updated, accepted = committed.updated_cases(since, head), committed.acceptances(since, head)
    cases = [
        case
        for case in baseline["cases"]
        if identity(case) not in updated
        and not any(committed.covers(entry, case) for entry in accepted)
    ]
    return baseline | {"cases": cases}


def assemble(data: Path, memory: Memory, head: str, scratch: Path) -> Path:
    """Returns a folder for --baselines, under `scratch`."""
    own = committed.baselines(head)
    sources = {path: (baseline, git.changes(head, path)[0]) for path, baseline in own.items()}
    for path, since in memory.recorded.items():
        # A file that was committed after the recording takes its place.
        current = git.commit(since) and committed.baselines(since).get(path) == own.get(path)
        if current and (data / path).exists():
            sources[path] = documents.read(data / path), since
    for path, (baseline, since) in sources.items():
        documents.write(scratch / path, _without_retired(baseline, since, head))
    folder = scratch / committed.FOLDER
    folder.mkdir(exist_ok=True)
    if budgets := git.text_at(head, f"{committed.FOLDER}/budgets.json"):
        (folder / "budgets.json").write_text(budgets, encoding="utf-8")
    return folder


def _unrecorded(run: Json, paired: Json | None, stored: list[Json]) -> list[Json]:
    """The sound cases that their machine class has no entry for."""

    def kind(case: Json, machine: Json) -> tuple[str, str]:
        return case["suite"], str(sorted(case.get("machine", machine).items()))

    entries: dict[tuple[str, str], set[tuple[str, int]]] = {}
    for baseline in stored:
        for case in baseline["cases"]:
            names = entries.setdefault(kind(case, baseline.get("machine", {})), set())
            names.add((case["name"], case.get("version", 1)))
    # A class's first baseline would replace the borrowed one, and so end that one's alarm.
    alarms = documents.with_verdict(run, "regressed", "missing")
    barred = {kind(case, {}) for case in alarms} - entries.keys()
    slower = {identity(case) for case in documents.with_verdict(paired, "regressed")}
    sound = ("new", "unchanged", "improved", "inconclusive", "over-budget")
    return [
        case
        for case in documents.with_verdict(run, *sound)
        if (case["name"], case.get("version", 1)) not in entries.get(kind(case, {}), ())
        and kind(case, {}) not in barred
        and identity(case) not in slower
        and not documents.has_note(case, "few-samples", "out-of-time")
    ]


def record(tare: str, data: Path, memory: Memory, run: Json, paired: Json | None) -> None:
    """Adds entries to the data branch's baselines. None that is in force is replaced."""
    head = run["commit"]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folder = assemble(data, memory, head, scratch)
        before = {file: documents.read(file) for file in folder.glob("*/*.json")}
        cases = _unrecorded(run, paired, list(before.values()))
        if not cases:
            return
        documents.write(scratch / "new.json", run | {"cases": cases})
        update = [tare, "baseline", "update", f"--reason=Recorded by the nightly job at {head:.12}"]
        answer = driver.call(*update, "--from", scratch / "new.json", "--baselines", folder)
        if answer.status != PASSED:
            raise JobError(f"no baseline was recorded: {answer.error or 'see the log'}")
        for file in folder.glob("*/*.json"):
            if documents.read(file) != before.get(file):
                path = file.relative_to(scratch)
                (data / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, data / path)
                memory.recorded[str(path)] = head
