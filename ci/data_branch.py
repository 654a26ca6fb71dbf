"""The branch of `origin` that holds results, plots and the nightly job's memory."""

import contextlib
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import git
from command_line import JobError

NAME = "tare-data"
_ATTEMPTS = 10
_SETTINGS = {
    "credential.helper": "!gh auth git-credential",
    "user.name": "tare",
    "user.email": "tare@invalid",
    "commit.gpgSign": "false",
}

Value = TypeVar("Value")


class DataBranch:
    """A private clone of the branch's tip, which downloads only some of its folders."""

    def __init__(self, root: Path, folders: list[str]) -> None:
        self.root = root
        origin = git.run("remote", "get-url", "origin")
        self._git("init")
        for key, value in _SETTINGS.items():
            self._git("config", key, value)
        local = Path(origin).exists()
        self._git("remote", "add", "origin", str(Path(origin).resolve()) if local else origin)
        self._git("sparse-checkout", "set", "--cone", *folders)
        self._tip = self._fetch()

    def _git(self, *arguments: str) -> str:
        return git.run("-C", str(self.root), *arguments)

    def _fetch(self) -> str | None:
        if not self._git("ls-remote", "origin", f"refs/heads/{NAME}"):
            return None
        self._git("fetch", "--depth=1", "--filter=blob:none", "origin", f"refs/heads/{NAME}")
        self._git("reset", "--hard", "FETCH_HEAD")
        return self._git("rev-parse", "HEAD")

    def publish(self, subject: str, edit: Callable[[Path], Value]) -> Value:
        """Pushes what `edit` does to the tree.

        If another job pushed first, `edit` is applied anew to that job's tree. Nothing is merged
        or forced, so neither job's work is lost.
        """
        for attempt in range(_ATTEMPTS):
            value = edit(self.root)
            self._git("add", "--all", "--force")
            self._git("commit", "--allow-empty", "--message", subject)
            try:
                self._git("push", "origin", f"HEAD:refs/heads/{NAME}")
                return value
            except JobError:
                time.sleep(random.uniform(0.2, 1 + attempt))
                tip, self._tip = self._tip, self._fetch()
                if tip == self._tip:
                    raise  # Nobody else pushed, so the refusal would be repeated.
        raise JobError(f"other jobs pushed to {NAME} first, {_ATTEMPTS} times over")


@contextlib.contextmanager
def clone(*folders: str) -> Iterator[DataBranch]:
    with tempfile.TemporaryDirectory(prefix="tare-data-") as root:
        yield DataBranch(Path(root), list(folders))
