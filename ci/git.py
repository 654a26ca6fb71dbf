"""Questions to the checkout in the working directory. None of them changes it."""

import subprocess

from command_line import JobError


def run(*arguments: str, text: str = "") -> str:
    """`text` is git's standard input."""
    done = subprocess.run(
        ["git", *arguments],
        input=text,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode != 0:
        raise JobError(f"git: {done.stderr.strip() or 'failed: ' + ' '.join(arguments)}")
    return done.stdout.removesuffix("\n")


def _answer(*arguments: str) -> str | None:
    try:
        return run(*arguments)
    except JobError:
        return None


def commit(revision: str) -> str | None:
    return _answer("rev-parse", "--verify", "--end-of-options", revision + "^{commit}")


def head() -> str:
    return run("rev-parse", "HEAD")


def is_dirty() -> bool:
    return bool(run("--no-optional-locks", "status", "--porcelain", "--untracked-files=no"))


def require_history() -> None:
    if run("rev-parse", "--is-shallow-repository") == "true":
        raise JobError(
            "the checkout is shallow; run `git fetch --unshallow`, or set `fetch-depth: 0` on "
            "GitHub or `GIT_DEPTH: 0` on GitLab"
        )


def merge_base(target: str) -> str:
    require_history()
    tip = commit(target)
    if tip is None:
        raise JobError(f"there is no revision {target}; name the target branch with --base")
    base = _answer("merge-base", tip, "HEAD")
    if base is None:
        raise JobError(f"HEAD and {target} have no commit in common")
    return base


def is_ancestor(older: str, newer: str) -> bool:
    return _answer("merge-base", "--is-ancestor", older, newer) is not None


def text_at(revision: str, path: str) -> str | None:
    return _answer("cat-file", "blob", f"{revision}:{path}")


def files_at(revision: str, folder: str) -> list[str]:
    return run("ls-tree", "-rz", "--name-only", revision, "--", folder).split("\0")[:-1]


def changes(revisions: str, *paths: str) -> list[str]:
    """The commits that brought changes of `paths` to this branch, newest first."""
    return run("--literal-pathspecs", "rev-list", "--first-parent", revisions, "--", *paths).split()
