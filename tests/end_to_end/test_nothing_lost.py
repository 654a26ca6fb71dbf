"""No command replaces what is not its own, or fills a disk without saying so."""

import json
import os
import shutil
import signal
import subprocess
import unittest

from driver import TARE, TOY, DriverTest, wait_until
from repository import ONE_CASE, RepositoryTest, build_with

PRIVATE = ("unshare", "--map-root-user", "--mount", "--pid", "--fork", "--mount-proc")
needs_namespaces = unittest.skipIf(
    not shutil.which("unshare")
    or subprocess.run([*PRIVATE, "true"], capture_output=True).returncode,
    "it needs user namespaces",
)


class Outputs(DriverTest):
    def setUp(self):
        super().setUp()
        (self.folder / "runs").mkdir()
        for k in range(8):
            rows = [{"name": "a", "real_time": 100 if k < 4 else 200}]
            (self.folder / f"runs/{k}.json").write_text(json.dumps({"benchmarks": rows}))
        self.tare("compare", "runs/0.json", "runs/7.json", "--json", "change.json", status=1)
        self.tare("history", "runs", "--json", "history.json", status=1)

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def test_a_report_replaces_only_what_a_report_wrote(self):
        for result in ("history.json", "change.json"):
            self.tare("report", result, "--out", "own")
            for name in {path.name for path in (self.folder / "own").glob("[!.]*")}:
                docs = self.folder / f"{result}-{name}"
                docs.mkdir()
                (docs / name).write_text("mine")
                before = self.contents()
                refusal = self.tare("report", result, "--out", docs, status=2).stderr
                self.assertIn(f"{name} is not from a report", refusal)
                self.assertEqual(self.contents(), before)
        self.assertFalse((self.folder / "own/history.png").exists())
        (self.folder / "own/history.png").write_text("mine")
        self.tare("report", "change.json", "--out", "own")
        self.assertEqual((self.folder / "own/history.png").read_text(), "mine")

    def test_no_output_replaces_an_input_under_any_name(self):
        self.budgets()
        toy = self.copy_of(TOY, "toy")
        (self.folder / "link.json").symlink_to("runs/0.json")
        os.link(self.folder / "runs/0.json", self.folder / "hard.json")
        before = self.contents()
        for command in (
            ["compare", "runs/0.json", "runs/1.json", "--json", "./runs/1.json"],
            ["compare", "runs/0.json", "runs/1.json", "--json", "link.json"],
            ["compare", "runs", "runs/1.json", "--json", "hard.json"],
            ["history", "runs", "--json", "runs/3.json"],
            ["history", "runs/3.json", "--json", "runs/3.json"],
            ["merge", "change.json", "--json", "change.json"],
            ["export", "change.json", "--out", "change.json"],
            ["run", toy, "--json", "baselines/budgets.json"],
            ["run", toy, "--json", toy],
            ["run", toy, "--input", "change.json", "--json", "change.json"],
            ["baseline", "update", "--from", "change.json", "--json", "change.json"],
        ):
            self.assertIn("would replace", self.tare(*command, status=2).stderr, command)
        self.assertEqual(self.contents(), before)
        for _ in range(2):
            self.tare("history", "runs", "--json", "runs/history.json", status=1)

    @needs_namespaces
    def test_drivers_with_one_process_number_keep_their_runs(self):
        command = [*PRIVATE, TARE, "run", "cmd:true", "--max-time", "1ms"]
        drivers = [subprocess.Popen(command, cwd=self.folder, stdout=-3, stderr=-3) for _ in "1234"]
        for driver in drivers:
            driver.wait()
        self.assertEqual(len(list((self.folder / "results").iterdir())), 4)

    def test_a_later_command_clears_only_what_a_killed_one_left(self):
        temporary = self.folder / "tmp"
        (temporary / "tare-mine12").mkdir(parents=True)
        env = {"TMPDIR": str(temporary)}
        command = [TARE, "calibrate", TOY, "--rounds", "1000"]
        with subprocess.Popen(command, env=os.environ | env, stdout=-3, stderr=-3) as driver:
            wait_until(lambda: list(temporary.glob("*/*/*")))
            self.tare("export", "change.json", env=env)
            self.assertEqual(len(list(temporary.iterdir())), 2)
            driver.send_signal(signal.SIGKILL)

        def left_after_a_command():
            self.tare("export", "change.json", env=env)
            return [path.name for path in temporary.iterdir()]

        # A child that was just being started holds the folder's lock for a moment longer.
        wait_until(lambda: left_after_a_command() == ["tare-mine12"])


class Cache(RepositoryTest):
    build = "head -c 3000000 /dev/urandom >large && " + build_with("cat name")

    def test_it_keeps_to_its_limit_and_can_be_shown_and_emptied(self):
        commits = [self.commit({"name": str(k)}) for k in range(4)]
        cache = self.home / ".cache/tare"
        (cache / "mine").mkdir(parents=True)
        size = 3_300_000 + TOY.stat().st_size
        for commit in commits:
            self.measured(commit, "--cache-limit", f"{int(2.5 * size / 1000)}kB")
        listing = self.tare("cache", env=self.env).stdout
        self.assertEqual([commit in listing for commit in commits], [False, False, True, True])
        self.assertIn("holds 2 builds", listing)
        self.assertEqual(self.measured(commits[0], "--cache-limit", "1"), "0")
        self.assertIn("holds 0 builds", self.tare("cache", "--clear", env=self.env).stdout)
        self.assertEqual([path.name for path in cache.iterdir()], ["mine"])

    @needs_namespaces
    def test_a_full_disk_is_named_as_the_cause(self):
        self.commit({"name": "x"})
        small = self.home / "small"
        small.mkdir()
        self.prefix = (
            *PRIVATE,
            "sh",
            "-c",
            f'mount -t tmpfs -o size=2m x {small} && exec "$@"',
            "-",
        )
        for build in (self.build, "head -c 9M /dev/zero >large 2>/dev/null"):
            self.build = build
            done = self.tare(
                *self.command("main", *ONE_CASE, "--cache", small), status=2, env=self.env
            )
            self.assertIn(f"the disk that holds {small} is full", done.stderr)
