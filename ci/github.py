"""GitHub: its comments and issues, and what its runners hand to a step."""

import itertools
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gh
import markdown
from command_line import JobError
from documents import Json

BODY_LIMIT = 65_536
SUMMARY_LIMIT = 1 << 20
_PAGE = 100


def event() -> Json:
    """What started the workflow; nothing outside one."""
    path = os.environ.get("GITHUB_EVENT_PATH")
    return dict(json.loads(Path(path).read_bytes())) if path else {}


def run_url() -> str | None:
    run, repository = os.environ.get("GITHUB_RUN_ID"), os.environ.get("GITHUB_REPOSITORY")
    return f"{gh.server()}/{repository}/actions/runs/{run}" if run and repository else None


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
        return f"{gh.server()}/{self.name}/{path}"

    def call(self, method: str, path: str, **fields: str) -> Any:
        """For a request that may safely be repeated."""
        return gh.patiently(lambda: gh.request(method, f"repos/{self.name}/{path}", fields))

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

    def _create(self, path: str, marker: str, **fields: str) -> None:
        """A request that ends in a 502 may have worked, so each further try looks first."""
        tries = itertools.count()

        def create() -> None:
            if next(tries) == 0 or not self._own(path, marker):
                gh.request("POST", f"repos/{self.name}/{path}", fields)

        gh.patiently(create)

    def keep_comment(self, number: int, marker: str, sections: list[str]) -> None:
        body = markdown.joined([marker, *sections], BODY_LIMIT)
        if own := self._own(f"issues/{number}/comments", marker):
            self.call("PATCH", f"issues/comments/{own[0]['id']}", body=body)
        else:
            self._create(f"issues/{number}/comments", marker, body=body)

    def keep_issue(self, title: str, marker: str, sections: list[str]) -> None:
        """Leaves one issue open if there are sections, and none otherwise."""
        own = sorted(item["number"] for item in self._own("issues", marker))
        body = markdown.joined([marker, *sections], BODY_LIMIT)
        if sections and own:
            self.call("PATCH", f"issues/{own.pop(0)}", body=body)
        elif sections:
            self._create("issues", marker, title=title, body=body)
        for number in own:
            self.call("PATCH", f"issues/{number}", state="closed", state_reason="completed")
