"""The pull request's one comment.

A fork decides what the measuring step hands over, so that is only data: the report is drawn anew
from its JSON, and which pull request it is for comes from the event and from GitHub.
"""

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
from command_line import JobError, warn
from documents import Json

MARKER = "<!-- tare: pull request -->"
_LARGEST_FILE = 64 << 20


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


def _pull_request(repository: github.Repository, subject: Subject) -> int | None:
    """A fork's run names no pull request. The title tells two from the same branch apart."""
    pulls = [
        pull
        for pull in repository.listing("pulls")
        if pull["head"]["sha"] == subject.commit and subject.source in (None, _source(pull))
    ]
    pulls.sort(key=lambda pull: pull["title"] != subject.title)
    return int(pulls[0]["number"]) if pulls else None


def no_result(lane: str, reason: str) -> str:
    return f"**tare has no {lane.upper()} result.**\n\n{markdown.block(reason)}"


def _text(file: Path) -> str:
    if file.is_symlink() or not file.is_file() or file.stat().st_size > _LARGEST_FILE:
        raise JobError(f"{file.name} is not a plain file of up to {_LARGEST_FILE >> 20} MiB")
    return file.read_text(encoding="utf-8", errors="replace")


def _section(tare: str, handed: Path, lane: str, commit: str, plots: Path, url: str) -> str | None:
    result, error = handed / f"{lane}.json", handed / f"{lane}.error"
    try:
        if error.exists():
            return no_result(lane, _text(error))
        if not result.exists():
            return no_result(lane, "The job stopped before it measured.") if lane == "cpu" else None
        if documents.parse(_text(result), result.name).get("commit") != commit:
            raise JobError(f"{result.name} is not a result of this commit")
        text = driver.report(tare, result, plots / lane, f"{url}/{lane}")
    except JobError as refusal:
        return no_result(lane, str(refusal))
    return text if lane == "cpu" else f"## GPU cases\n\n{text}"


def _publish_plots(plots: Path, path: str) -> None:
    def add(root: Path) -> None:
        shutil.copytree(plots, root / path, ignore=shutil.ignore_patterns("*.md", "*.html"))

    with data_branch.clone(path) as branch:
        branch.publish(f"Add {path}", add)


def post(tare: str, handed: Path, repository: github.Repository) -> None:
    subject = _subject()
    number = _pull_request(repository, subject)
    if number is None:
        return warn(f"{subject.commit} is not the head of an open pull request; nothing to do")

    # GitHub caches an image by its address, so every run gets a new one.
    path = f"pull-requests/{number}/{subject.commit[:12]}-{secrets.token_hex(4)}"
    url = repository.url(f"raw/{data_branch.NAME}/{path}")
    with tempfile.TemporaryDirectory() as folder:
        plots = Path(folder)
        made = (_section(tare, handed, lane, subject.commit, plots, url) for lane in ("cpu", "gpu"))
        sections = [section for section in made if section]
        try:
            if any(url in section for section in sections):
                _publish_plots(plots, path)
        except JobError as error:
            warn(f"the plots are left out: {error}")
            sections = [markdown.without_images(section) for section in sections]

    if subject.conclusion not in (None, "success"):
        sections.insert(0, f"**The job did not pass** ({subject.conclusion}).")
    log = f" ([log]({subject.url}))" if subject.url else ""
    sections.append(f"<sub>For {subject.commit}{log}</sub>")
    github.write_summary(sections)
    if repository.call("GET", f"pulls/{number}")["head"]["sha"] != subject.commit:
        return warn("the pull request has moved on; its newer run will comment")
    repository.keep_comment(number, MARKER, sections)
