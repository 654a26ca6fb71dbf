import json
import os
import shutil
import signal
import subprocess
import tarfile
import unittest

from driver import BUILD, ROOT, TARE, DriverTest, needs_nvcc, wait_until

LEFT = ["summary.txt", "tare-gpu-results.tar.gz"]

# Stands in for the driver on a card. What it prints and hands out was written by the real one.
FAKE_TARE = """#!/bin/bash
after() { local wanted=$1; shift; while [[ $1 != "$wanted" ]]; do shift; done; echo "$2"; }
hang_at() { if [[ $HANGS == "$1" ]]; then touch hanging; exec sleep 20; fi; }
case "$1 $2" in
  "run gpu")
    if [[ $* == */gpu.json ]]; then cp made/gpu.json "$(after --json "$@")"; cat made/gpu.txt; fi ;;
  "run gpu-sweep") hang_at sweep; after --json "$@" >place ;;
  "baseline update") cp -r made/baselines "$(after --baselines "$@")" ;;
  compare*)
    if [[ $* == *hidden* ]]; then exit "${HIDDEN:-1}"; fi
    if [[ -n $LARGE && $* == *unchanged*-20.* ]]; then head -c 17M /dev/urandom >"$(cat place)"; fi
    if [[ $* != *planted* ]]; then hang_at unchanged; exit 0; fi
    echo >>planted
    if (($(wc -l <planted) <= ${UNDECIDED:-0})); then exit 3; fi
    exit 1 ;;
esac
"""


class BundleTest(DriverTest):
    def left_in(self, out):
        """The summary, and the names in the archive."""
        self.assertEqual(sorted(path.name for path in out.iterdir()), LEFT)
        self.assertLess((out / LEFT[1]).stat().st_size, 16 << 20)
        with tarfile.open(out / LEFT[1]) as archive:
            names = [name.removeprefix("tare-gpu-results/") for name in archive.getnames()]
        summary = (out / "summary.txt").read_text()
        self.assertLess(len(summary.splitlines()), 120)
        return " ".join(summary.split()), names


@needs_nvcc
class Packed(BundleTest):
    @unittest.skipIf(shutil.which("nvidia-smi"), "a rehearsal for machines without a GPU")
    def test_it_runs_wherever_it_is_unpacked_and_gives_no_figure_without_a_gpu(self):
        archive = self.folder / "bundle.tar.gz"
        pack = [ROOT / "scripts/gpu-bundle.sh", "--build", BUILD, "--no-sanitizer", archive]
        subprocess.run(pack, check=True, stdout=subprocess.DEVNULL)
        self.assertLess(archive.stat().st_size, 50e6)
        moved = self.folder / "a new place"
        shutil.unpack_archive(archive, moved)
        done = subprocess.run(
            [moved / "tare-gpu/run.sh"], capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 3, done.stdout + done.stderr)
        self.assertIn("compiled kernels", done.stdout)
        self.assertIn("no CUDA driver", done.stdout)
        summary, _ = self.left_in(moved / "tare-gpu/out")
        self.assertNotRegex(summary, r"\d [num]s\b")
        self.assertIn("No baseline was written", summary)


class OnAFakeCard(BundleTest):
    @classmethod
    def setUpClass(cls):
        command = [TARE, "list", BUILD / "tests/simulated_gpu", "--json", "/dev/stdout"]
        text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        cls.listing = json.JSONDecoder().raw_decode(text)[0]

    def setUp(self):
        super().setUp()
        self.top = self.folder / "tare-gpu"
        self.out = self.folder / "the results"
        shutil.copytree(ROOT / "scripts/gpu_machine", self.top)
        (self.top / "COMMIT").write_text("abc\n")
        for name, text in [
            ("bin/tare", FAKE_TARE),
            ("bin/device_test", "#!/bin/sh\nhead -c ${NOISE:-0} /dev/urandom; exit ${WRONG:-0}"),
            ("sanitizer/compute-sanitizer", "#!/bin/sh\n"),
        ]:
            (self.top / name).parent.mkdir(exist_ok=True)
            (self.top / name).write_text(text)
            (self.top / name).chmod(0o755)
        self.make_results({"non-zero/scalar-broadcast": 1.2, "thrust-fill": 2.1})

    def make_results(self, overheads):
        """Every overhead is 1.01 but these."""
        cases = []
        for case in self.listing["cases"]:
            ratio = next((v for part, v in overheads.items() if part in case["name"]), 1.01)
            figures = {"verdict": "new", "time": {"ns": 5, "low": 5, "high": 5}, "allocations": 0}
            if not case.get("reference"):
                figures["overhead"] = {"ratio": ratio, "low": ratio, "high": ratio}
            cases.append(case | figures)
        run = {"format": 1, "shard": {"index": 1, "count": 1}, "cases": cases}
        (self.folder / "typed.json").write_text(json.dumps(run))
        made = self.top / "made/gpu.json"
        table = self.tare("merge", "typed.json", "--json", made).stdout
        made.with_suffix(".txt").write_text(table)
        self.tare("baseline", "update", "--from", made, "--baselines", "b")
        shutil.copytree(self.folder / "b/simulated_gpu", self.top / "made/baselines/gpu")

    def start(self, *options, **env):
        return subprocess.Popen(
            [self.top / "run.sh", *options, self.out.name],
            cwd=self.folder,
            env=os.environ | env | {"TMPDIR": str(self.folder)},
            stdout=subprocess.PIPE,
            text=True,
            errors="replace",
        )

    def ended(self, process, status):
        printed, _ = process.communicate()
        self.assertEqual(process.returncode, status)
        self.assertTrue(printed.endswith((self.out / "summary.txt").read_text()))
        return self.left_in(self.out)

    def bring_in(self, archive, status):
        script = self.folder / "checkout/scripts/gpu-import.sh"
        script.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / "scripts/gpu-import.sh", script)
        done = subprocess.run([script, archive], capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr, list((self.folder / "checkout").glob("baselines/gpu/*"))

    def test_the_summary_has_each_family_and_the_baseline_comes_home(self):
        summary, _ = self.ended(self.start(), 0)
        for line in [
            "cases: status 0 after",
            "new reset/gpu* 1.20",
            "new strided/gpu* 1.01",
            "unchanged trials with an alarm: 0 of 20",
            "planted trials with an alarm: 20 of 20",
        ]:
            self.assertIn(line, summary)
        _, (brought,) = self.bring_in(self.out / LEFT[1], 0)
        made = self.top / "made/baselines/gpu" / brought.name
        self.assertEqual(brought.read_bytes(), made.read_bytes())

    def test_hidden_work_that_is_not_caught_fails_the_run(self):
        summary, _ = self.ended(self.start(HIDDEN="0"), 3)
        self.assertIn("hidden: status 0", summary)

    def test_an_undecided_trial_is_a_miss(self):
        summary, _ = self.ended(self.start("--trials", UNDECIDED="2"), 3)
        self.assertIn("planted trials with an alarm: 18 of 20", summary)
        self.assertIn("baseline: status 0", summary)

    def test_trials_go_on_from_an_earlier_archive_and_lose_nothing_of_it(self):
        with self.start(HANGS="unchanged") as process:
            wait_until((self.top / "hanging").exists)
            process.terminate()
            _, before = self.ended(process, 130)
        summary, after = self.ended(self.start("--trials"), 0)
        self.assertLess(set(before), set(after))
        self.assertIn("reset/gpu* 1.20", summary)
        self.assertIn("unchanged trials with an alarm: 0 of 20", summary)
        self.assertEqual(len((self.top / "planted").read_text()), 20)

    def test_after_a_failed_test_there_is_no_baseline_to_bring_in(self):
        summary, names = self.ended(self.start(WRONG="1", NOISE="20000000"), 3)
        self.assertIn("tests: status 1", summary)
        self.assertIn("tests.log", names)
        (self.folder / "cut.tar.gz").write_bytes((self.out / LEFT[1]).read_bytes()[:-900])
        for archive, cause in [(self.out / LEFT[1], "no baseline"), ("cut.tar.gz", "not a whole")]:
            message, brought = self.bring_in(self.folder / archive, 2)
            self.assertIn(cause, message)
            self.assertEqual(brought, [])

    def test_an_archive_that_would_be_too_large_keeps_the_baseline(self):
        summary, names = self.ended(self.start(LARGE="yes"), 0)
        self.assertIn("would pass 16 MiB", summary)
        self.assertTrue(any(name.startswith("baselines/gpu/") for name in names))

    def test_however_it_is_cut_off_it_leaves_what_it_had(self):
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGKILL):
            with self.start(HANGS="sweep") as process:
                wait_until((self.top / "hanging").exists)
                (self.top / "hanging").unlink()
                process.send_signal(number)
                if number != signal.SIGKILL:
                    self.ended(process, 130)
            summary, names = self.left_in(self.out)
            self.assertIn("sweep: cut off", summary)
            self.assertIn("reset/gpu* 1.20", summary)
            self.assertIn("gpu.json", names)
            shutil.rmtree(self.out)
