"""GitHub: its REST interface through gh, and what its runners hand to a step."""

import itertools
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import markdown
from command_line import JobError
from documents import Json

BODY_LIMIT = 65_536
SUMMARY_LIMIT = 1 << 20
_PAGE = 100


def _server() -> str:
    return os.environ.get("GITHUB_SERVER_URL", "https://github.com")


def event() -> Json:
    """What started the workflow; nothing outside one."""
    path = os.environ.get("GITHUB_EVENT_PATH")
    return dict(json.loads(Path(path).read_bytes())) if path else {}


def run_url() -> str | None:
    run, repository = os.environ.get("GITHUB_RUN_ID"), os.environ.get("GITHUB_REPOSITORY")
    return f"{_server()}/{repository}/actions/runs/{run}" if run and repository else None


def write_summary(sections: list[str]) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        Path(path).write_text(markdown.joined(sections, SUMMARY_LIMIT), encoding="utf-8")


@dataclass(frozen=True)
class Repository:
    name: str
    author: str

    def __post_init__(self) -> None:
        if not self.name:
            raise JobError("publishing needs --repository OWNER/NAME")

    def url(self, path: str) -> str:
        return f"{_server()}/{self.name}/{path}"

    def call(self, method: str, path: str, **fields: str) -> Any:
        """Fields travel as JSON on standard input, where gh gives no meaning to any text."""
        command = ["gh", "api", "--method", method, f"repos/{self.name}/{path}"]
        done = subprocess.run(
            command + (["--input", "-"] if fields else []),
            input=json.dumps(fields) if fields else "",
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        if done.returncode != 0:
            raise JobError(f"{' '.join(command)}: {done.stderr.strip()}")
        return json.loads(done.stdout)

    def listing(self, path: str) -> list[Json]:
        """Every page. Issues and pull requests are the open ones."""
        items: list[Json] = []
        for number in itertools.count(1):
            page = self.call("GET", f"{path}?per_page={_PAGE}&page={number}")
            items += page
            if len(page) < _PAGE:
                break
        return items

    def _own(self, path: str, marker: str) -> list[Json]:
        """Anyone can type the marker, so the author must match too."""
        return [
            item
            for item in self.listing(path)
            if (item["user"] or {}).get("login") == self.author
            and (item["body"] or "").startswith(marker)
            and "pull_request" not in item
        ]

    def keep_comment(self, number: int, marker: str, sections: list[str]) -> None:
        body = markdown.joined([marker, *sections], BODY_LIMIT)
        if own := self._own(f"issues/{number}/comments", marker):
            self.call("PATCH", f"issues/comments/{own[0]['id']}", body=body)
        else:
            self.call("POST", f"issues/{number}/comments", body=body)

    def keep_issue(self, title: str, marker: str, sections: list[str]) -> None:
        """Leaves one issue open if there are sections, and none otherwise."""
        own = sorted(item["number"] for item in self._own("issues", marker))
        body = markdown.joined([marker, *sections], BODY_LIMIT)
        if sections and own:
            self.call("PATCH", f"issues/{own.pop(0)}", body=body)
        elif sections:
            self.call("POST", "issues", title=title, body=body)
        for number in own:
            self.call("PATCH", f"issues/{number}", state="closed", state_reason="completed")
