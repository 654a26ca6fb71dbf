"""Runs many trials on several cores, and logs each, so that a measurement can be taken up again."""

import argparse
import json
import math
import os
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

Kind = TypeVar("Kind", bound=Hashable)


def parser_for(name: str, description: str | None) -> argparse.ArgumentParser:
    """With the options that every script of trials takes."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--log", type=Path, default=Path(f"build/{name}.jsonl"))
    parser.add_argument("--seconds", type=float, default=math.inf, help="0 only prints the figures")
    parser.add_argument("--jobs", type=int, default=1, help="commands at once, one on each core")
    return parser


def read_log(log: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def run_trials(
    trial: Callable[[Kind, int], dict[str, Any]],
    quotas: dict[Kind, int],
    logged: Iterable[Kind],
    *,
    log: Path,
    seconds: float,
    jobs: int,
) -> None:
    """Always takes the kind that is furthest from its quota, so that all meet the same machine."""
    done = Counter(logged)
    deadline = time.monotonic() + seconds
    lock = Lock()

    def work(core: int) -> None:
        os.sched_setaffinity(0, {core})
        while time.monotonic() < deadline:
            with lock:
                kind = min(quotas, key=lambda each: done[each] / quotas[each])
                turn = done[kind]
                done[kind] += 1
            if turn >= quotas[kind]:
                return
            line = json.dumps(trial(kind, turn))
            with lock, log.open("a") as file:
                print(line, file=file)

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(work, sorted(os.sched_getaffinity(0))[-jobs:]))
