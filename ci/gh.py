"""Requests to GitHub's REST interface through gh, repeated for as long as GitHub asks for that."""

import email
import json
import os
import subprocess
import time
from collections.abc import Callable
from email.message import Message
from typing import Any, TypeVar
from urllib.parse import urlsplit

from command_line import JobError, warn

Value = TypeVar("Value")

_TRIES = 6
_LONGEST_WAIT = 600
# With these, gh colours what it prints, or takes a pipe for a terminal.
_FOR_PEOPLE = ("CLICOLOR_FORCE", "GH_FORCE_TTY")


class _PassingError(JobError):
    """A later try may work. `seconds` is how long GitHub wants the next one to wait."""

    def __init__(self, message: str, seconds: float = 0) -> None:
        super().__init__(message)
        self.seconds = seconds


def server() -> str:
    return os.environ.get("GITHUB_SERVER_URL", "https://github.com")


def hand_over_token() -> None:
    """Points gh, also as git's credential helper, at the server that this job runs for."""
    if "GITHUB_SERVER_URL" not in os.environ:
        return
    os.environ["GH_HOST"] = urlsplit(server()).netloc
    # An Enterprise Server gets only this variable's token.
    if token := os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN"):
        os.environ.setdefault("GH_ENTERPRISE_TOKEN", token)


def _wait_asked_for(status: int, headers: Message, body: str) -> float | None:
    """By GitHub's rules for its rate limits. None for a refusal that would only be repeated."""
    if (seconds := headers.get("Retry-After", "")).isdigit():
        return float(seconds)
    if status in (403, 429) and headers.get("X-RateLimit-Remaining") == "0":
        return float(headers.get("X-RateLimit-Reset", 0)) - time.time()
    if status == 429 or (status == 403 and "rate limit" in body):
        return 60
    return 0 if status >= 500 else None


def request(method: str, path: str, fields: dict[str, str]) -> Any:
    """One try. Fields travel as JSON on standard input, where gh gives no meaning to any text."""
    command = ["gh", "api", "--include", "--method", method, path]
    done = subprocess.run(
        command + (["--input", "-"] if fields else []),
        input=json.dumps(fields) if fields else "",
        env={name: value for name, value in os.environ.items() if name not in _FOR_PEOPLE},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    head, _, body = done.stdout.partition("\n\n")
    if done.returncode == 0:
        return json.loads(body)
    message = f"{' '.join(command)}: {done.stderr.strip()}"
    if not head.startswith("HTTP/"):
        # GitHub did not answer. Status 4 is gh's own, for want of a token.
        raise JobError(message) if done.returncode == 4 else _PassingError(message)
    status_line, _, headers = head.partition("\n")
    seconds = _wait_asked_for(int(status_line.split()[1]), email.message_from_string(headers), body)
    raise JobError(message) if seconds is None else _PassingError(message, seconds)


def patiently(attempt: Callable[[], Value]) -> Value:
    """Calls `attempt` until its requests get through, with waits that double."""
    for tried in range(_TRIES - 1):
        try:
            return attempt()
        except _PassingError as error:
            seconds = max(error.seconds, 2**tried)
            if seconds > _LONGEST_WAIT:
                raise
            warn(f"{error}; trying again in {seconds:.0f} s")
            time.sleep(seconds)
    return attempt()
