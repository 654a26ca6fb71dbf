import json
import os
import shutil
import unittest

from driver import PROGRAM, TOY, DriverTest, codes, with_verdict

# Only differences of twentyfold are planted, so a wide threshold keeps noise out of these tests.
WIDE = ("--threshold", "100%", "--no-causes")
SUMS = ("--filter", "^sum", *WIDE)
CLIFF = [f"sum/rank:{rank}/count:1000/view" for rank in (5, 6)]


class Suites(DriverTest):
    def test_a_cliff_is_one_finding_and_its_reverse_an_improvement(self):
        slow = self.copy_of(TOY, "a b/other", TOY_FROM=5)
        cases = self.cases("compare", TOY, slow, *SUMS, status=1)
        self.assertEqual(with_verdict(cases, "regressed"), CLIFF)
        self.assertEqual(len(with_verdict(cases, "unchanged")), 6)
        self.assertEqual(cases[CLIFF[0]]["change"]["basis"], "paired")
        self.assertIn("rank 5 and up", self.done.stdout)
        self.assertFalse((self.folder / "results").exists())
        self.assertEqual(with_verdict(self.cases("compare", slow, TOY, *SUMS), "improved"), CLIFF)

    def test_folders_match_suites_by_name_and_miss_what_is_gone(self):
        for path in ("old/suites/one", "old/suites/two"):
            self.copy_of(TOY, path)
        self.copy_of(TOY, "new/suites/one", TOY_DROP=1)
        self.cases("compare", "old", "new", *SUMS, "--fail-on", "missing", status=1)
        gone = [case["suite"] for case in self.stored["cases"] if case["verdict"] == "missing"]
        self.assertEqual(sorted(gone), ["one"] * 2 + ["two"] * 8)

    def test_no_case_in_common_is_no_pass(self):
        other = self.copy_of(TOY, "other/toy", TOY_NAME="x")
        self.assertIn("sumx", self.tare("compare", TOY, other, *SUMS, status=3).stdout)

    def test_shards_keep_a_family_together_and_merge_only_when_whole(self):
        chosen = ("--filter", "^(sum|barrier)", *WIDE)
        for shard in (1, 2, 3):
            self.tare("compare", TOY, TOY, *chosen, f"--shard={shard}/3", f"--json={shard}.json")
        first = json.loads((self.folder / "1.json").read_text())["cases"]
        self.assertEqual({case["family"] for case in first}, {"sum"})
        self.assertEqual(len(self.cases("merge", "3.json", "1.json", "2.json")), 9)
        self.assertIn("shard 2 of 3", self.tare("merge", "1.json", "3.json", status=2).stderr)
        self.assertIn("repeats", self.tare("merge", "1.json", "1.json", status=2).stderr)

    def test_again_goes_on_from_the_earlier_samples(self):
        one = ("--filter", "^barrier", "--full", *WIDE)
        (early,) = self.cases("compare", TOY, TOY, *one).values()
        for samples in (early["samples"], early["base"]["samples"]):
            samples.update({key: values[:3] for key, values in samples.items()})
        (self.folder / "early.json").write_text(json.dumps(self.stored))
        (late,) = self.cases("compare", TOY, TOY, *one, "--again", "early.json").values()
        self.assertEqual(late["samples"]["change"][:3], early["samples"]["change"])
        self.assertGreaterEqual(len(late["samples"]["change"]), 8)

    def test_a_result_file_against_an_executable_is_unpaired(self):
        self.tare("run", TOY, "--filter", "^sum", "--json", "before.json")
        slow = self.copy_of(TOY, "slow/toy", TOY_FROM=5)
        cases = self.cases("compare", "before.json", slow, *SUMS, status=1)
        self.assertEqual(with_verdict(cases, "regressed"), CLIFF)
        self.assertEqual(cases[CLIFF[0]]["change"]["basis"], "overhead")
        self.assertIn("unpaired", codes(self.stored))

    def test_calibrate_prints_its_rates(self):
        cases = self.cases(
            "calibrate", TOY, "--filter", "^barrier", "--rounds=2", "--threshold=50%"
        )
        self.assertEqual((self.stored["rounds"], self.stored["false_alarms"]), (2, 0))
        self.assertGreaterEqual(cases["barrier/captured"]["smallest_change"], 0.5)
        self.assertRegex(self.done.stdout, r"false alarm +0 of 2")


class Files(DriverTest):
    def write(self, name, names, **context):
        rows = [{"name": each, "real_time": 5, "time_unit": "ns"} for each in names]
        (self.folder / name).write_text(json.dumps({"context": context, "benchmarks": rows}))

    def test_another_machine_is_compared_with_a_warning(self):
        self.write("a.txt", "xy", num_cpus=2, library_build_type="debug")
        self.write("b.txt", "x", num_cpus=8, library_build_type="release")
        cases = self.cases("compare", "a.txt", "b.txt")
        self.assertEqual([case["verdict"] for case in cases.values()], ["unchanged", "missing"])
        self.assertRegex(self.done.stderr, r"2 CPUs .* 8 CPUs.*\n.*debug .* release")

    def test_nothing_in_common_is_no_pass(self):
        self.write("a.json", ["old"])
        for names in ([], ["new"]):
            self.write("b.json", names)
            self.assertIn("old", self.tare("compare", "a.json", "b.json", status=3).stdout)

    def test_a_misspelt_suite_in_the_budgets_is_noted(self):
        self.write("a.json", "x")
        for suite in ("Benchmark", " benchmark ", "benchmark.", "benchmark", "other"):
            self.budgets({"suite": suite, "threshold": "1%"})
            self.cases("compare", "a.json", "a.json")
            self.assertEqual("idle-rule" in codes(self.stored), suite not in ("benchmark", "other"))

    def test_a_history_warns_of_a_date_that_it_cannot_read(self):
        self.write("a.json", "x", date="2015/03/17-18:40:25")
        self.write("b.json", "x", date="6 May 2018")
        self.assertRegex(self.tare("history", "a.json", "b.json").stderr, "1 run .*date.*b.json")

    def test_no_extreme_figure_makes_a_ratio_that_json_cannot_hold(self):
        for value, status in ((1e-320, 2), (1e-50, 0), (1e50, 1), (1e308, 2)):
            for name, time in (("a.json", 1), ("b.json", value)):
                case = {"suite": "s", "name": "x", "axes": {}, "version": 1, "machine": {}}
                case["time"] = {"ns": time, "low": time, "high": time}
                (self.folder / name).write_text(json.dumps({"format": 1, "cases": [case]}))
            done = self.tare("compare", "a.json", "b.json", "--json=out.json", status=status)
            self.assertEqual("limits" in done.stderr, status == 2)

    def test_an_oversized_file_is_refused_unread(self):
        with (self.folder / "big.json").open("w") as file:
            file.truncate(1_000_000_001)
        self.assertIn("1 GB", self.tare("compare", "big.json", "big.json", status=2).stderr)


class Programs(DriverTest):
    SLOWER = ["manual/manual_time", "sum"]

    def test_every_habit_of_a_program_is_coped_with(self):
        cases = self.cases(
            "compare", PROGRAM, self.copy_of(PROGRAM, "slow"), *WIDE[:1], "50%", status=1
        )
        self.assertEqual(with_verdict(cases, "regressed"), self.SLOWER)
        others = with_verdict(cases, "unchanged", "inconclusive")
        self.assertEqual(len(others), 5)
        self.assertLess({'odd<a*, b[2]>/(x|y)+{3}^$.?\\ "q" -', "twice", "twice#2"}, set(others))
        self.assertEqual(cases["manual/manual_time"]["change"]["ratio"], 2)

    def test_a_slow_start_is_shared_and_a_crash_costs_one_case(self):
        sides = self.copy_of(PROGRAM, "lazy"), self.copy_of(PROGRAM, "lazy-crash")
        chosen = ("--filter", "^(sum|manual|twice)")
        cases = self.cases("compare", *sides, *chosen, *WIDE, status=3)
        self.assertEqual(with_verdict(cases, "failed"), ["sum"])
        self.assertEqual(cases["manual/manual_time"]["change"]["ratio"], 1)

    def test_arguments_reach_both_sides(self):
        done = self.tare("compare", PROGRAM, PROGRAM, "--json=o.json", *SUMS, "--", "2000000")
        (case,) = json.loads((self.folder / "o.json").read_text())["cases"]
        self.assertGreater(min(case["time"]["ns"], case["base"]["time"]["ns"]), 1e5, done.stdout)

    def test_a_program_has_a_baseline(self):
        slow = self.copy_of(PROGRAM, "slow")
        self.tare("baseline", "update", PROGRAM, "--filter", "^manual", "--baseline", "b.json")
        chosen = ("--filter", "^manual", "--baseline", "b.json", "--gate-time")
        self.tare("run", PROGRAM, *chosen)
        self.tare("run", slow, *chosen, status=1)

    def test_each_failure_names_its_side_and_cause(self):
        (self.folder / "sleeper").write_text("#!/bin/sh\nsleep 60\n")
        (self.folder / "sleeper").chmod(0o755)
        for path, status, cause in (
            (self.copy_of(PROGRAM, "crash"), 3, "Segmentation fault"),
            (self.copy_of(PROGRAM, "hang"), 3, "timed out"),
            (shutil.which("true"), 2, "does not answer"),
            ("./sleeper", 2, "timed out"),
            ("./absent", 2, "no such file"),
        ):
            for side, pair in (("base", (path, PROGRAM)), ("head", (PROGRAM, path))):
                done = self.tare("compare", *pair, *SUMS, "--timeout", "1s", status=status)
                self.assertRegex(done.stdout + done.stderr, f"{side}.*{cause}")

    @unittest.skipIf(os.geteuid() == 0 and not shutil.which("setpriv"), "root can write anywhere")
    def test_a_read_only_folder_still_gets_fresh_copies(self):
        copy = self.copy_of(PROGRAM, "locked/program")
        copy.parent.chmod(0o555)
        self.addCleanup(copy.parent.chmod, 0o755)
        (self.folder / "tmp").mkdir()
        self.prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        self.cases("compare", copy, copy, *SUMS, env={"TMPDIR": "tmp"})
        self.assertNotIn("no-fresh-copies", codes(self.stored))
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])
        self.cases("compare", copy, copy, *SUMS, env={"TMPDIR": "locked"})
        self.assertIn("no-fresh-copies", codes(self.stored))
