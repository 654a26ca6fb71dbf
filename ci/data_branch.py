"""The branch of `origin` that holds results, plots and the nightly job's memory."""

import contextlib
import os
import random
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import git
from command_line import JobError

NAME = "tare-data"
_REF = f"refs/heads/{NAME}"
_ATTEMPTS = 10
_TRIES_AFTER_A_FAULT = 3
# Every clone of the repository fetches this branch, with all that its history ever held. So the
# history starts again from the present files after so many commits.
_LONGEST_HISTORY = 20
_SETTINGS = {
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
        self._git("init", "--object-format", git.run("rev-parse", "--show-object-format"))
        for key, value in _SETTINGS.items():
            self._git("config", key, value)
        if "GH_TOKEN" in os.environ:  # This turns off the helpers that could store it.
            self._git("config", "credential.helper", "")
        self._git("config", "--add", "credential.helper", "!gh auth git-credential")
        local = Path(origin).exists()
        self._git("remote", "add", "origin", str(Path(origin).resolve()) if local else origin)
        self._git("sparse-checkout", "set", "--cone", *folders)
        self._tip: str | None = None
        self.catch_up()

    def _git(self, *arguments: str, text: str = "") -> str:
        return git.run("-C", str(self.root), *arguments, text=text)

    def _download(self, *arguments: str) -> str:
        for tried in range(1, _TRIES_AFTER_A_FAULT):
            with contextlib.suppress(JobError):
                return self._git(*arguments)
            time.sleep(tried)
        return self._git(*arguments)

    def catch_up(self) -> bool:
        """Moves to the remote's tip. Returns whether that is another than the last one seen."""
        if self._download("ls-remote", "origin", _REF).partition("\t")[0] in ("", self._tip):
            return False
        self._download("fetch", "--depth=1", "--filter=blob:none", "origin", _REF)
        self._download("reset", "--hard", "FETCH_HEAD")
        self._tip = self._git("rev-parse", "HEAD")
        return True

    def add(self, path: str, source: Path) -> None:
        """For an `edit`: puts a file into a folder that was not downloaded."""
        blob = self._git("hash-object", "-w", "--no-filters", str(source.resolve()))
        self._git("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")
        self._git("update-index", "--skip-worktree", path)

    def remove(self, is_unwanted: Callable[[str], bool]) -> None:
        """For an `edit`: takes files off the branch by their paths, without downloading them."""
        unwanted = [path for path in self._git("ls-files", "-z").split("\0") if is_unwanted(path)]
        paths = "".join(f"{path}\0" for path in unwanted)
        self._git("update-index", "--force-remove", "-z", "--stdin", text=paths)

    def _push(self, subject: str, length: int) -> None:
        """A `length` of 1 starts the history. It replaces only the tip that its files came from."""
        tree = self._git("write-tree", "--missing-ok")
        parent = ["-p", self._tip] if self._tip and length > 1 else []
        commit = self._git("commit-tree", *parent, tree, text=f"{subject}\n\nHistory: {length}\n")
        lease = [] if parent else [f"--force-with-lease={_REF}:{self._tip or ''}"]
        self._git("push", *lease, "origin", f"{commit}:{_REF}")
        self._tip = commit

    def _commit(self, subject: str) -> None:
        self._git("add", "--all", "--force")
        if self._tip is None:
            return self._push(subject, 1)
        counted = re.search(r"^History: (\d+)$", self._git("cat-file", "-p", self._tip), re.M)
        length = int(counted[1]) if counted else _LONGEST_HISTORY
        if length >= _LONGEST_HISTORY:
            with contextlib.suppress(JobError):  # A rule of the host may forbid it.
                return self._push(subject, 1)
        return self._push(subject, length + 1)

    def publish(self, subject: str, edit: Callable[[Path], Value]) -> Value:
        """Pushes what `edit` does to the tree.

        If another job pushed first, `edit` is applied anew to that job's tree, so neither job's
        work is lost.
        """
        value, faults = edit(self.root), 0
        for attempt in range(_ATTEMPTS):
            try:
                self._commit(subject)
                return value
            except JobError:
                time.sleep(random.uniform(0.2, 1 + attempt))
                if self.catch_up():
                    value = edit(self.root)
                elif (faults := faults + 1) == _TRIES_AFTER_A_FAULT:
                    raise
        raise JobError(f"other jobs pushed to {NAME} first, {_ATTEMPTS} times over")


@contextlib.contextmanager
def clone(*folders: str) -> Iterator[DataBranch]:
    with tempfile.TemporaryDirectory(prefix="tare-data-") as root:
        yield DataBranch(Path(root), list(folders))
