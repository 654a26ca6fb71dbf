import json
import os
import random
import subprocess
import time
from pathlib import Path

from driver import PROGRAM, TARE, TOY, DriverTest, codes, wait_until, with_verdict

KILLS = int(os.environ.get("TARE_KILLS", "12"))
ONE = ("--filter", "^barrier")


class BadDays(DriverTest):
    def start(self, *arguments):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen([TARE, *arguments], cwd=self.folder, **quiet)

    def processes(self):
        found = []
        for link in Path("/proc").glob("[0-9]*/cwd"):
            try:
                found += [link] * link.readlink().is_relative_to(self.folder.resolve())
            except OSError:
                continue
        return found

    def test_a_kill_at_any_moment_damages_no_file_and_leaves_no_process(self):
        self.tare("baseline", "update", TOY, *ONE, "--json=stored.json")
        commands = (
            ("run", TOY, *ONE, "--json=run.json", "--max-time=10ms"),
            ("baseline", "update", "--from=stored.json", "--reason=again"),
            ("run", TOY, *ONE, "--json=run.json"),
            ("baseline", "update", TOY, *ONE, "--reason=anew", "--max-time=1s"),
        )
        lengths = []
        for command in commands:
            started = time.monotonic()
            self.start(*command).wait()
            lengths.append(time.monotonic() - started)
        moments = random.Random(1)
        for kill in range(KILLS):
            driver = self.start(*commands[kill % 4])
            time.sleep(moments.uniform(0, 1.1 * lengths[kill % 4]))
            driver.kill()
            driver.wait()
            wait_until(lambda: not self.processes())
            for file in self.folder.rglob("*.json"):
                self.assertEqual(len(json.loads(file.read_text())["cases"]), 1, file)

    def test_a_killed_driver_ends_its_build(self):
        subprocess.run(["git", "init", "-q"], cwd=self.folder, check=True)
        build = f"(touch '{self.folder}/building'; sleep 100) & wait"
        driver = self.start("compare", "git:.", "git:.", "--build", build, "--cache", "cache")
        wait_until((self.folder / "building").exists)
        driver.kill()
        driver.wait()
        wait_until(lambda: not self.processes())

    def test_updates_at_once_lose_no_entry(self):
        names = list(self.cases("run", TOY, "--filter", "^(sum|allocate)"))
        update = ("baseline", "update", "--from=out.json")
        drivers = [self.start(*update, "--filter", f"^{name}$") for name in names]
        self.assertEqual({driver.wait() for driver in drivers}, {0})
        (file,) = (self.folder / "baselines").rglob("*.json")
        self.assertCountEqual(
            [case["name"] for case in json.loads(file.read_text())["cases"]], names
        )

    def test_spaces_one_cpu_and_decimal_commas_change_nothing(self):
        locales = self.folder / "locales"
        locales.mkdir()
        subprocess.run(
            ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", locales / "de_DE"], check=True
        )
        scratch = self.folder / "100% temporary"
        scratch.mkdir()
        env = {"LOCPATH": str(locales), "LC_ALL": "de_DE", "TMPDIR": str(scratch)}
        self.assertEqual(
            subprocess.check_output(["locale", "decimal_point"], env=os.environ | env), b",\n"
        )
        self.prefix = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
        sides = self.copy_of(PROGRAM, "a b/it's $here"), self.copy_of(PROGRAM, "a b/slow one")
        cases = self.cases(
            "compare", *sides, "--filter=^sum", "--threshold=50.5%", env=env, status=1
        )
        self.assertEqual(cases["sum"]["change"]["threshold"], 0.505)
        self.assertIn("same-code", codes(cases["sum"]))
        self.tare("report", "out.json", "--out", "a b/report", env=env)
        self.assertTrue((self.folder / "a b/report/changes.png").exists())

    def test_an_unusable_temporary_folder_costs_no_verdict(self):
        slow = self.copy_of(PROGRAM, "slow")
        cases = self.cases(
            "compare", PROGRAM, slow, "--filter=^sum", env={"TMPDIR": "absent"}, status=1
        )
        self.assertEqual(with_verdict(cases, "regressed"), ["sum"])
        self.assertIn("same-code", codes(cases["sum"]))
