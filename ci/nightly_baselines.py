"""The baselines that a night is judged against: those committed, and those that it recorded.

This only fetches and stores the files. The driver says which entries are outdated, and which cases
are fit to be recorded.
"""

import shutil
import tempfile
from pathlib import Path, PurePosixPath

import documents
import driver
import git
from command_line import PASSED, JobError
from documents import Json, identity
from memory import Memory

FOLDER = "baselines"


def home(name: str) -> str:
    """On the data branch. Named jobs record apart, since they may build different cases."""
    return f"named/{name}/" if name else ""


def committed(commit: str) -> dict[str, str]:
    """The text of each baseline by its path, such as baselines/core/CLASS.json."""
    paths = git.files_at(commit, FOLDER)
    own = (path for path in paths if PurePosixPath(path).match(f"{FOLDER}/*/[!.]*.json"))
    return {path: git.text_at(commit, path) or "" for path in own}


def assemble(tare: str, data: Path, memory: Memory, name: str, scratch: Path) -> Path:
    """Returns a folder for --baselines, under `scratch`."""
    own = committed("HEAD")
    sources = {path: (text, git.changes("HEAD", path)[0]) for path, text in own.items()}
    for stored, since in memory.recorded.items():
        path = stored.removeprefix(home(name))
        # A file that was committed after the recording takes its place.
        if (
            stored.startswith(home(name) + FOLDER)
            and git.commit(since)
            and git.text_at(since, path) == own.get(path)
            and (data / stored).exists()
        ):
            sources[path] = (data / stored).read_text(encoding="utf-8"), since
    (scratch / FOLDER).mkdir()
    for path, (text, since) in sources.items():
        (scratch / path).parent.mkdir(exist_ok=True)
        (scratch / path).write_text(text, encoding="utf-8")
        driver.require(tare, "baseline", "retire", scratch / path, "--since", since)
    if budgets := git.text_at("HEAD", f"{FOLDER}/budgets.json"):
        (scratch / FOLDER / "budgets.json").write_text(budgets, encoding="utf-8")
    return scratch / FOLDER


def record(
    tare: str, data: Path, memory: Memory, name: str, run: Json, paired: Json | None
) -> None:
    """Adds entries to the data branch's baselines. None that is in force is replaced."""
    # A case that only the pairing found slower must not be recorded as sound.
    slower = {identity(case) for case in documents.with_verdict(paired, "regressed")}
    cases = [c for c in run["cases"] if identity(c) not in slower or c["verdict"] == "regressed"]
    if not cases:
        return
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        folder = assemble(tare, data, memory, name, scratch)
        before = {file: file.read_bytes() for file in folder.glob("*/*.json")}
        documents.write(scratch / "new.json", run | {"cases": cases})
        reason = f"--reason=Recorded by the nightly job at {run['commit']:.12}"
        update = [tare, "baseline", "update", "--only-new", reason]
        answer = driver.call(*update, "--from", scratch / "new.json", "--baselines", folder)
        if answer.status != PASSED:
            raise JobError(f"no baseline was recorded: {answer.error or 'see the log'}")
        for file in folder.glob("*/*.json"):
            if file.read_bytes() != before.get(file):
                path = home(name) + str(file.relative_to(scratch))
                (data / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, data / path)
                memory.recorded[path] = run["commit"]
