"""What both jobs share as programs: common options, errors and exit statuses."""

import argparse
import contextlib
import os
import re
import secrets
import shlex
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NoReturn

# The driver's exit statuses, which the jobs keep.
PASSED, REGRESSION, BAD_INPUT, UNPROVEN, INTERRUPTED = 0, 1, 2, 3, 130

NAME_PATTERN = r"[A-Za-z0-9._-]{1,64}"


class JobError(Exception):
    """Ends a job with its message and BAD_INPUT."""


def worst(*statuses: int) -> int:
    return min(statuses, key=[BAD_INPUT, REGRESSION, UNPROVEN, PASSED].index)


def warn(message: object) -> None:
    print(f"{Path(sys.argv[0]).name}: {message}", file=sys.stderr, flush=True)


def words() -> list[str]:
    """The arguments, then those in TARE_OPTIONS: split as a shell would, but never expanded."""
    try:
        return sys.argv[1:] + shlex.split(os.environ.get("TARE_OPTIONS", ""))
    except ValueError as error:
        raise JobError(f"TARE_OPTIONS: {error}") from error


def _own_driver() -> str:
    """An installation says where its driver is. In a checkout it is in build/."""
    folder = Path(__file__).resolve().parent
    installed = folder / "driver_path"
    path = installed.read_text() if installed.exists() else "../build/tare"
    return str((folder / path).resolve())


def _name(text: str) -> str:
    if text and not re.fullmatch(NAME_PATTERN, text):
        raise argparse.ArgumentTypeError(f"expected up to 64 of A-Z a-z 0-9 . _ -, not '{text}'")
    return text


def lane_of(gpu: bool, name: str) -> str:
    """A lane is what one job, or one set of shards, measures: such as "cpu" or "gpu-a100"."""
    return ("gpu" if gpu else "cpu") + (f"-{name}" if name else "")


def is_gpu(lane: str) -> bool:
    return lane.startswith("gpu")


def add_common_options(parser: argparse.ArgumentParser, out: str) -> None:
    parser.add_argument("--tare", default=_own_driver(), metavar="FILE", help="the driver")
    parser.add_argument(
        "--name", type=_name, default="", help="keeps this job apart from the others of a matrix"
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path(out),
        metavar="DIR",
        help=f"what the job's two steps hand over (default: {out})",
    )


def add_publishing_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--repository",
        default=os.environ.get("GITHUB_REPOSITORY"),
        metavar="OWNER/NAME",
        help="default: $GITHUB_REPOSITORY",
    )
    parser.add_argument(
        "--author",
        default="github-actions[bot]",
        metavar="LOGIN",
        help="whom gh acts as (default: %(default)s)",
    )


@contextlib.contextmanager
def _plain_log() -> Iterator[None]:
    """GitHub obeys commands in a step's output, and a case's name could spell one."""
    if "GITHUB_ACTIONS" not in os.environ:
        yield
        return
    os.dup2(1, 2)  # Two streams could overtake each other, and so the guard.
    token = secrets.token_hex()
    print(f"::stop-commands::{token}", flush=True)
    try:
        yield
    finally:
        print(f"::{token}::", flush=True)


def run(main: Callable[[], int]) -> NoReturn:
    with _plain_log():
        try:
            sys.exit(main())
        except (JobError, OSError) as error:
            warn(error)
            sys.exit(BAD_INPUT)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
