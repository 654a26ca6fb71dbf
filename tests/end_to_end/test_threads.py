"""Cases that use threads, and several jobs. The suite itself checks the cores that it is given."""

import subprocess

from driver import (
    BUILD,
    CORES,
    PROGRAM,
    TOY,
    DriverTest,
    codes,
    needs_two_cores,
    said,
    with_verdict,
)

NUMERICS = BUILD / "tests/numerics"
WIDE = ("--threshold", "300%", "--no-causes")


@needs_two_cores
class Threads(DriverTest):
    def assert_each_had_its_cores(self, cases):
        self.assertEqual(with_verdict(cases, "failed"), [], self.done.stdout)
        for name, case in cases.items():
            self.assertEqual(case.get("cores"), None if "none" in name else CORES, name)

    def test_threaded_cases_get_all_cores_and_others_one(self):
        self.assert_each_had_its_cores(self.cases("run", NUMERICS, "--filter", "^threads/"))
        self.assertIn(f"ran on all cores ({CORES})", self.done.stdout)
        # A script that does not `exec` is not the process that has the threads.
        script = self.wrapped(NUMERICS, "script")
        script.write_text(script.read_text().replace("exec ", "") + "exit\n")
        cases = self.cases("compare", NUMERICS, script, "--filter", "^threads/", *WIDE)
        self.assert_each_had_its_cores(cases)

    def test_threads_on_either_side_are_noticed_and_their_loss_is_the_cause(self):
        serial = self.wrapped(NUMERICS, "serial", SERIAL=1)
        chosen = ("--filter", "^threads/spawned/two", "--threshold", "20%")
        (case,) = self.cases("compare", NUMERICS, serial, *chosen, status=1).values()
        self.assertIn(
            "the base runs it on several threads or processes, and the head on one", said(case)
        )
        (case,) = self.cases("compare", serial, NUMERICS, *chosen, status=1).values()
        self.assertEqual((case["base"]["cores"], case["uses_threads"]), (CORES, True))
        self.assertNotIn("lost-threads", codes(case))
        self.assertIn("more-allocations", codes(case))  # A new thread allocates.

    def test_a_side_never_runs_during_the_others_turn(self):
        (self.folder / "heartbeat").write_bytes(bytes(4))
        env = {"HEARTBEAT": str(self.folder / "heartbeat")}
        cases = self.cases("compare", NUMERICS, NUMERICS, "--filter=^spinning", *WIDE, env=env)
        self.assert_each_had_its_cores(cases)

    def test_the_threads_axis_gives_speed_ups_and_skips_what_the_machine_lacks(self):
        cases = self.cases("run", NUMERICS, "--filter", "^scaling")
        one, two, many = (cases[f"scaling/threads:{count}/naps"] for count in (1, 2, 1000))
        self.assertAlmostEqual(two["speed_up"] * two["time"]["ns"] / one["time"]["ns"], 1, 2)
        self.assertNotIn("speed_up", one)
        self.assertEqual(said(many), f"more threads than this machine's {CORES} cores")
        self.assertIn("speed-up", self.done.stdout)
        self.tare("report", "out.json", "--out", "report")
        self.assertTrue((self.folder / "report/threads.png").exists())


class Jobs(DriverTest):
    def require_two_physical_cores(self):
        rows = subprocess.check_output(["lscpu", "--parse=socket,core"], text=True).splitlines()
        if CORES < 2 or len({row for row in rows if not row.startswith("#")}) < 2:
            self.skipTest("it needs two physical cores")

    def test_two_jobs_give_the_cases_and_verdicts_of_one(self):
        self.require_two_physical_cores()
        chosen = ("--filter", "^sum.*rank:[45]|^barrier|^fault/crash|^allocate/malloc", *WIDE)
        for executable in (TOY, PROGRAM):
            sides = [self.copy_of(executable, "a/it"), self.copy_of(executable, "b/it", TOY_FROM=5)]
            options = chosen if executable == TOY else ("--filter", "^(sum|manual)", *WIDE)
            status = 1 if executable == TOY else 0
            runs = [
                self.cases("compare", *sides, *options, f"--jobs={n}", status=status) for n in "12"
            ]
            one, two = ([(name, case["verdict"]) for name, case in run.items()] for run in runs)
            self.assertEqual(one, two)

    def test_each_job_has_its_own_core(self):
        self.require_two_physical_cores()
        log = self.folder / "log"
        chosen = ("--filter", "^threads/(spawned|none)|^namesakes|^solve")
        cases = self.cases("run", NUMERICS, *chosen, "--jobs=2", env={"CLOSED": str(log)})
        self.assertEqual(with_verdict(cases, "new"), sorted(cases))
        events = [line.split() for line in log.read_text().splitlines()]
        self.assertEqual(len({core for _, core, count in events if count == "1"}), 2)

    def test_too_many_jobs_are_refused_with_the_most_that_fit(self):
        for count in ("0", "5000"):
            refusal = self.tare("run", TOY, "--jobs", count, status=2).stderr
            self.assertRegex(refusal, r"--jobs: each job needs a physical core, so give 1 to \d+")
