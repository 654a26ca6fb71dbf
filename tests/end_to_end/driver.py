"""Runs the real driver in a scratch folder."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TARE_BUILD", ROOT / "build"))
TARE = BUILD / "tare"
TOY = BUILD / "tests/toy"
needs_nvcc = unittest.skipUnless((BUILD / "suites/gpu").exists(), "built without nvcc")


def refuse_constant(name):
    raise AssertionError(f"{name} is not strict JSON")


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


class DriverTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def tare(self, *arguments, status=0, env=None, **options):
        done = subprocess.run(
            [TARE, *arguments],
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
        """The cases of a command, by name. The rest is left in `done` and `stored`."""
        self.done = self.tare(*arguments, "--json", "out.json", **options)
        text = (self.folder / "out.json").read_text()
        self.stored = json.loads(text, parse_constant=refuse_constant)
        return {case["name"]: case for case in self.stored["cases"]}

    def budgets(self, *rules):
        (self.folder / "baselines").mkdir(exist_ok=True)
        text = json.dumps({"format": 1, "rules": rules})
        (self.folder / "baselines/budgets.json").write_text(text)


def with_verdict(cases, *verdicts):
    return sorted(name for name, case in cases.items() if case["verdict"] in verdicts)
