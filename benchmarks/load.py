"""A compile that keeps a core busy while something else is measured."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@contextlib.contextmanager
def compiling(core: int | None = None) -> Iterator[None]:
    flags = "-std=c++20 -O3 -pipe -I. -Icore/include -Iharness/include -S -o /dev/null"
    loop = ["sh", "-c", f"while c++ {flags} build/cases/suite_core.cpp; do :; done"]
    pinned = [] if core is None else ["taskset", "-c", str(core)]
    compiler = subprocess.Popen([*pinned, "nice", *loop], cwd=ROOT, start_new_session=True)
    try:
        yield
        if compiler.poll() is not None:
            raise SystemExit("the background compile failed, so there was no load")
    finally:
        if compiler.poll() is None:
            os.killpg(compiler.pid, signal.SIGTERM)
