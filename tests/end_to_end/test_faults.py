import json
import os
import signal
import subprocess
from pathlib import Path

from driver import TARE, TOY, DriverTest, wait_until, with_verdict


class Faults(DriverTest):
    def suites(self):
        """The live processes of suites that this test started."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                serving = b"--tare-serve" in (process / "cmdline").read_bytes()
                if serving and (process / "cwd").resolve() == self.folder.resolve():
                    found.append(int(process.name))
            except OSError:
                continue
        return found

    def test_a_faulty_case_fails_with_its_reason_while_the_others_finish(self):
        cases = self.cases("run", TOY, "--filter", "^fault", "--timeout", "2s", status=3)
        reasons = {
            "crash": "Segmentation fault",
            "late-crash": "Aborted",
            "exit": "last words",
            "hang": "timed out after 2 s",
            "throw": "thrown",
            "wrong": "'value' is 2, expected 1",
            "idle": "'value' is 0, expected 1",
            "idle-reference/raw": "no work was done",
            "idle-reference/view": "its reference",
            "no-reset/raw": "reset()",
            "no-reset/view": "reset()",
            "fixture/raw": "no fixture today",
            "known/raw": "expected 42",
        }
        self.assertCountEqual(with_verdict(cases, "failed"), [f"fault/{name}" for name in reasons])
        for name, reason in reasons.items():
            self.assertIn(reason, cases[f"fault/{name}"]["notes"][0]["message"])
        self.assertEqual(with_verdict(cases, "skipped"), ["fault/skip"])
        self.assertEqual(with_verdict(cases, "new"), ["fault/chatty", "fault/fine", "fault/raw"])
        self.assertNotIn("\x1b", self.done.stdout)
        wait_until(lambda: not self.suites())

    def start_until_it_hangs(self, *command):
        driver = subprocess.Popen(
            [TARE, *command, TOY, "--filter", "^fault/(chatty|fine|hang|wrong)$"],
            cwd=self.folder,
            env=os.environ | {"TMPDIR": str(self.folder)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.addCleanup(driver.kill)
        wait_until(lambda: len(self.suites()) == 2)
        return driver

    def test_an_interrupt_keeps_what_was_measured_and_leaves_nothing_behind(self):
        beside = set(TOY.parent.iterdir())
        for number in (signal.SIGINT, signal.SIGTERM):
            driver = self.start_until_it_hangs("run", "--json", "out.json")
            driver.send_signal(number)
            self.assertEqual(driver.wait(10), 130)
            wait_until(lambda: not self.suites())
            stored = json.loads((self.folder / "out.json").read_text())
            self.assertFalse(stored["complete"])
            self.assertIn("time", stored["cases"][0])
            self.assertIn("interrupted", str(stored["cases"]))
        self.assertCountEqual(os.listdir(self.folder), ["out.json", "results"])
        self.assertEqual(set(TOY.parent.iterdir()), beside)
        refusal = self.tare("baseline", "update", "--from", "out.json", status=2)
        self.assertIn("interrupted", refusal.stderr)

    def test_an_interrupted_update_writes_no_baseline(self):
        driver = self.start_until_it_hangs("baseline", "update")
        driver.send_signal(signal.SIGINT)
        self.assertEqual(driver.wait(10), 130)
        self.assertFalse((self.folder / "baselines").exists())

    def test_a_killed_driver_takes_its_suite_and_that_suites_children_with_it(self):
        driver = self.start_until_it_hangs("run")
        driver.kill()
        driver.wait()
        wait_until(lambda: not self.suites())

    def test_results_that_cannot_be_written_are_an_error_after_the_table(self):
        (self.folder / "file").touch()
        done = self.tare("run", TOY, "--filter", "^barrier", "--json", "file/out.json", status=2)
        self.assertIn("cannot write file/out.json", done.stderr)
        self.assertIn("1 new", done.stdout)
        self.assertEqual(len(os.listdir(self.folder / "results")), 1)
