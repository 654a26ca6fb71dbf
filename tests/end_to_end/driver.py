"""Runs the real driver in a scratch folder."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TARE_BUILD", ROOT / "build"))
TARE = Path(os.environ.get("TARE_DRIVER", BUILD / "tare"))
TOY = BUILD / "tests/toy"
PROGRAM = BUILD / "tests/program"
os.environ.pop("COLUMNS", None)  # The tables must not depend on the terminal that runs the tests.
CORES = len(os.sched_getaffinity(0))
# For tests of many cases whose times do not matter. Most of a run goes to their windows otherwise.
BRIEFLY = "--window=1ms"
needs_two_cores = unittest.skipIf(CORES < 2, "it needs two cores")
needs_nvcc = unittest.skipUnless((BUILD / "suites/gpu").exists(), "built without nvcc")


def example(page, language, containing):
    """The one code block of a page of the manual that has these words."""
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    (block,) = (block for block in blocks if containing in block)
    return block


def refuse_constant(name):
    raise AssertionError(f"{name} is not strict JSON")


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


class DriverTest(unittest.TestCase):
    driver = TARE
    prefix = ()  # A command that runs the driver.
    window = "20ms"  # Most tests' cases are steady, and a comparison's own takes most of its time.

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def tare(self, *arguments, status=0, env=None, **options):
        has_window = any(str(word).startswith("--window") for word in arguments)
        if self.window and arguments[:1] == ("compare",) and not has_window:
            arguments = ("compare", f"--window={self.window}", *arguments[1:])
        done = subprocess.run(
            [*self.prefix, self.driver, *arguments],
            cwd=self.folder,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
            **options,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def cases(self, *arguments, **options):
        """The cases of a command, by name. The rest is left in `done` and `stored`.

        One disturbed launch makes an unchanged case `not-slower`, so that reads as `unchanged`.
        """
        self.done = self.tare(*arguments, "--json", "out.json", **options)
        self.stored = self.read("out.json")
        for case in self.stored["cases"]:
            if case.get("verdict") == "not-slower":
                case["verdict"] = "unchanged"
        return {case["name"]: case for case in self.stored["cases"]}

    def read(self, name):
        return json.loads((self.folder / name).read_text(), parse_constant=refuse_constant)

    def copy_of(self, executable, path, **settings):
        """A copy of a test executable, with its library and its toy.settings."""
        copy = self.folder / path
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(executable, copy)
        shutil.copy(BUILD / "tests/libtoy_library.so", copy.parent)
        lines = (f"{name}={value}\n" for name, value in settings.items())
        (copy.parent / "toy.settings").write_text("".join(lines))
        return copy

    def wrapped(self, executable, name, **variables):
        """A script that runs the executable with these variables."""
        words = [f"{key}={shlex.quote(str(value))}" for key, value in variables.items()]
        script = self.folder / name
        script.write_text(
            f'#!/bin/sh\n{" ".join(words)} exec {shlex.quote(str(executable))} "$@"\n'
        )
        script.chmod(0o755)
        return script

    def budgets(self, *rules):
        (self.folder / "baselines").mkdir(exist_ok=True)
        text = json.dumps({"format": 1, "rules": rules})
        (self.folder / "baselines/budgets.json").write_text(text)


def codes(item):
    """Of the notes of a case, or of a run."""
    return [note["code"] for note in item.get("notes", [])]


def said(item):
    return " | ".join(note["message"] for note in item.get("notes", []))


def with_verdict(cases, *verdicts):
    return sorted(name for name, case in cases.items() if case["verdict"] in verdicts)
