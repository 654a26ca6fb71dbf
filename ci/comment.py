"""The pull request's one comment.

A fork decides what the measuring step hands over, so that is only data: the report is drawn anew
from its JSON, and which pull request it is for comes from the event and from GitHub.
"""

import re
import secrets
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import data_branch
import documents
import driver
import git
import github
import markdown
from command_line import NAME_PATTERN, JobError, is_gpu, lane_of, warn
from documents import Json

_LARGEST_FILE = 64 << 20
_MOST_LANES = 20
_PLOTS = "pull-requests"


@dataclass(frozen=True)
class Subject:
    """What was measured. Outside a workflow, only the commit is known."""

    commit: str
    source: tuple[str, str] | None = None  # The repository and the branch.
    title: str | None = None
    url: str | None = None
    conclusion: str | None = None


def _source(pull: Json) -> tuple[str, str]:
    return (pull["head"]["repo"] or {}).get("full_name", ""), pull["head"]["ref"]


def is_from_fork(pull: Json) -> bool:
    return bool(_source(pull)[0] != pull["base"]["repo"]["full_name"])


def _subject() -> Subject:
    event = github.event()
    if run := event.get("workflow_run"):
        if run["event"] != "pull_request":
            raise JobError("the run was not started by a pull request")
        source = (run["head_repository"] or {}).get("full_name", ""), run["head_branch"]
        return Subject(
            run["head_sha"], source, run["display_title"], run["html_url"], run["conclusion"]
        )
    if pull := event.get("pull_request"):
        return Subject(pull["head"]["sha"], _source(pull), pull["title"], github.run_url())
    return Subject(git.head())


def _pull_request(open_pulls: list[Json], subject: Subject) -> int | None:
    """A fork's run names no pull request. The title tells two from the same branch apart."""
    pulls = [
        pull
        for pull in open_pulls
        if pull["head"]["sha"] == subject.commit and subject.source in (None, _source(pull))
    ]
    pulls.sort(key=lambda pull: pull["title"] != subject.title)
    return int(pulls[0]["number"]) if pulls else None


def no_result(lane: str, reason: str) -> str:
    return f"**tare has no {lane[:3].upper()} result.**\n\n{markdown.block(reason)}"


def _text(file: Path) -> str:
    if file.is_symlink() or not file.is_file() or file.stat().st_size > _LARGEST_FILE:
        raise JobError(f"{file.name} is not a plain file of up to {_LARGEST_FILE >> 20} MiB")
    return file.read_text(encoding="utf-8", errors="replace")


def _lanes(handed: Path, name: str) -> list[str]:
    """Those with this name that handed something over, or without a name all that did."""
    ending = f"-{re.escape(name)}" if name else f"(-{NAME_PATTERN})?"
    files = [file for suffix in ("json", "error") for file in handed.glob(f"*.{suffix}")]
    lanes = sorted({file.stem for file in files if re.fullmatch(f"[cg]pu{ending}", file.stem)})
    if not lanes or (not name and is_gpu(lanes[0])):
        lanes.insert(0, lane_of(False, name))
    return lanes


def _section(tare: str, handed: Path, lane: str, commit: str, plots: Path, url: str) -> str:
    result, error = handed / f"{lane}.json", handed / f"{lane}.error"
    try:
        if error.exists():
            return no_result(lane, _text(error))
        if not result.exists():
            return no_result(lane, "The job stopped before it measured.")
        if documents.parse(_text(result), result.name).get("commit") != commit:
            raise JobError(f"{result.name} is not a result of this commit")
        return driver.report(tare, result, plots / lane, f"{url}/{lane}")
    except JobError as refusal:
        return no_result(lane, str(refusal))


def _publish_plots(plots: Path, path: str, open_pulls: list[Json]) -> None:
    """They replace the lanes' earlier ones, and those of closed pull requests go too."""
    still_open = {pull["number"] for pull in open_pulls}

    def is_outdated(file: str) -> bool:
        found = re.match(f"({_PLOTS}/([0-9]+)/)[^/]+/([^/]+)/", file)
        if not found or file.startswith(path):
            return False
        if path.startswith(found[1]):
            return (plots / found[3]).exists()
        # A higher number than any in the list may have been opened since.
        return int(found[2]) not in still_open and int(found[2]) < max(still_open)

    def add(root: Path) -> None:
        unwanted = shutil.ignore_patterns("*.md", "*.html")
        shutil.copytree(plots, root / path, ignore=unwanted, dirs_exist_ok=True)
        branch.remove(is_outdated)

    with data_branch.clone(path) as branch:
        branch.publish(f"Add {path}", add)


def post(tare: str, handed: Path, repository: github.Repository, name: str) -> None:
    subject = _subject()
    open_pulls = repository.listing("pulls")
    number = _pull_request(open_pulls, subject)
    if number is None:
        return warn(f"{subject.commit} is not the head of an open pull request; nothing to do")

    def has_moved_on() -> bool:
        moved = bool(repository.call("GET", f"pulls/{number}")["head"]["sha"] != subject.commit)
        if moved:
            warn("the pull request has moved on; its newer run will comment")
        return moved

    # GitHub caches an image by its address, so every run gets a new one.
    path = f"{_PLOTS}/{number}/{subject.commit[:12]}-{secrets.token_hex(4)}"
    url = repository.url(f"raw/{data_branch.NAME}/{path}")
    lanes, sections = _lanes(handed, name), []
    with tempfile.TemporaryDirectory() as folder:
        plots = Path(folder)
        for lane in lanes[:_MOST_LANES]:
            text = _section(tare, handed, lane, subject.commit, plots, url)
            sections.append(text if lane == "cpu" else f"{markdown.heading(lane)}\n\n{text}")
        if has_moved_on():  # Its plots must not be replaced by these.
            return None
        try:
            if any(url in section for section in sections):
                _publish_plots(plots, path, open_pulls)
        except JobError as error:
            warn(f"the plots are left out: {error}")
            sections = [markdown.without_images(section) for section in sections]

    if len(lanes) > _MOST_LANES:
        sections.append(f"**{len(lanes) - _MOST_LANES} more jobs are left out.**")
    if subject.conclusion not in (None, "success"):
        sections.insert(0, f"**The job did not pass** ({subject.conclusion}).")
    log = f" ([log]({subject.url}))" if subject.url else ""
    sections.append(f"<sub>For {subject.commit}{log}</sub>")
    if subject.conclusion:  # In the job that measured, that step has written the summary.
        github.write_summary(sections)
    if not has_moved_on():
        marker = f"<!-- tare: pull request{f': {name}' if name else ''} -->"
        repository.keep_comment(number, marker, sections)
