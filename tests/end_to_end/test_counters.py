"""What Google Benchmark's cases report beside their times, and sides of several parts."""

import json

from driver import DriverTest, codes, with_verdict
from test_programs import AWKWARD, WIDE, ProgramTest


class Live(ProgramTest):
    def test_labels_rates_and_counters_are_kept_shown_and_exported(self):
        case = self.compare("^counters")["counters"]
        for side, errors in ((case, 3), (case["base"], 0)):
            self.assertEqual(side["counters"]["errors"], errors)
            self.assertTrue(side["label"].startswith("<b>a|b</b>"))
            # The other side's turns are no part of a rate.
            by_rate = 1e9 / side["counters"]["items_per_second"]
            self.assertLess(min(side["samples"]["ns"]) * 0.99, by_rate)
            self.assertLess(by_rate, max(side["samples"]["ns"]) * 1.9)
        self.assertRegex(self.done.stdout, r"(?s)bytes/s, errors 0 -> 3.*items/s.*<b>a\|b")
        row = json.loads(self.tare("export", "out.json").stdout)["benchmarks"][0]
        self.assertEqual((row["errors"], row["label"]), (3, case["label"]))
        self.assertEqual(row["bytes_per_second"], case["counters"]["bytes_per_second"])
        self.tare("report", "out.json", "--out", "report", env={"TARE_PYTHON": "false"})
        page = (self.folder / "report/index.html").read_text()
        self.assertIn("errors 0 -&gt; 3", page)
        self.assertNotIn("<b>a|b", page)

    def test_a_name_that_is_no_valid_json_is_measured_and_shown_harmlessly(self):
        (case,) = self.compare("^odd").values()
        self.assertEqual(case["verdict"], "regressed")
        self.assertIn(r"odd \xff\x1b[2J", self.done.stdout)

    def test_any_metric_is_judged_its_own_way(self):
        for metric, verdict in (
            ("bytes_per_second", "regressed"),
            ("errors:lower", "regressed"),
            ("errors:higher", "improved"),
            ("never:lower", "unchanged"),
        ):
            cases = self.compare("^counters", "--metric", metric, status=verdict == "regressed")
            self.assertEqual(cases["counters"]["verdict"], verdict, metric)
            self.assertEqual("from 0 to 3" in self.done.stdout, metric.startswith("errors"))
            self.tare("merge", "out.json", status=verdict == "regressed")
        done = self.tare(
            "compare", AWKWARD, AWKWARD, "--filter=^batches", "--metric=x:lower", status=2
        )
        self.assertIn("no case has the metric x", done.stderr)

    def test_several_programs_are_joined_by_case_name(self):
        # Case 2 moves to another program, 4 goes, 5 comes, and all programs have 9.
        for path in ("old/part-1239", "old/part-49", "new/part-319", "new/head-part-259"):
            self.copy_of(AWKWARD, path)
        for folder in ("old", "new"):
            self.copy_of(AWKWARD, f"{folder}/part-9")
        self.cases("compare", "old", "new", *WIDE, status=1)
        found = {(case["name"][1], case["suite"]): case["verdict"] for case in self.stored["cases"]}
        expected = {
            ("1", "part-319"): "unchanged",
            ("3", "part-319"): "unchanged",
            ("2", "head-part-259"): "regressed",
            ("4", "part-49"): "missing",
            ("5", "head-part-259"): "new",
            ("9", "part-9"): "unchanged",
            ("9", "part-319"): "new",
            ("9", "head-part-259"): "new",
            ("9", "part-1239"): "missing",
            ("9", "part-49"): "missing",
        }
        self.assertEqual((found, len(self.stored["cases"])), (expected, len(expected)))


class Files(DriverTest):
    def write(self, path, repetitions=1, **cases):
        rows = [{"name": name, "real_time": 5} | row for name, row in cases.items()] * repetitions
        (self.folder / path).parent.mkdir(exist_ok=True)
        (self.folder / path).write_text(json.dumps({"benchmarks": rows}))

    def test_a_counter_may_leave_reach_or_stay_at_zero(self):
        for repetitions in (1, 10):
            self.write("a.json", repetitions, up={"n": 0}, down={"n": 3}, flat={"n": 0})
            self.write("b.json", repetitions, up={"n": 3}, down={"n": 0}, flat={"n": 0})
            cases = self.cases("compare", "a.json", "b.json", "--metric=n:lower", status=1)
            verdicts = {name: case["verdict"] for name, case in cases.items()}
            self.assertEqual(verdicts, {"up": "regressed", "down": "improved", "flat": "unchanged"})
            self.assertEqual(cases["up"]["base"]["time"]["value"], 0)
            self.tare("compare", "a.json", "out.json", "--metric=n:lower", status=1)

    def test_counters_and_labels_survive_a_comparison_and_an_export(self):
        extras = {"label": "x", "bytes_per_second": 2e9, "drift": -1.5}
        self.write("a.json", 3, one=extras)
        self.tare("compare", "a.json", "a.json", "--json=out.json")
        row = json.loads(self.tare("export", "out.json").stdout)["benchmarks"][0]
        self.assertEqual({name: row[name] for name in extras}, extras)

    def test_a_counter_whose_name_gives_no_direction_is_not_guessed_at(self):
        self.write("a.json", one={"GFLOPS": 9})
        self.write("b.json", one={"GFLOPS": 3})
        for command in (
            ["compare", "a.json", "b.json"],
            ["history", "."],
            ["compare", *[AWKWARD] * 2],
        ):
            self.assertIn("GFLOPS:higher", self.tare(*command, "--metric=GFLOPS", status=2).stderr)
        self.cases("compare", "a.json", "b.json", "--metric=GFLOPS:higher", status=1)

    def test_an_export_keeps_both_clocks(self):
        self.write("a.json", 3, one={"real_time": 5, "cpu_time": 2, "time_unit": "us"})
        for metric in ("real_time", "cpu_time"):
            self.tare("compare", "a.json", "a.json", "--json=out.json", "--metric", metric)
            for file in ("a.json", "out.json"):
                row = json.loads(self.tare("export", file).stdout)["benchmarks"][0]
                self.assertEqual((row["real_time"], row["cpu_time"]), (5000, 2000))
        for sides in (["cmd:sleep 0.05"] * 2, [AWKWARD, AWKWARD, "--filter=^wait/sleep"]):
            self.cases("compare", *sides, "--threshold=200%")
            row = json.loads(self.tare("export", "out.json").stdout)["benchmarks"][0]
            self.assertLess(row["cpu_time"], row["real_time"] / 2)

    def test_folders_are_joined_by_case_name_and_keep_a_shared_name_apart(self):
        slow = {"real_time": 50}
        self.write("old/a.json", shared={}, moves={"n": 1})
        self.write("old/b.JSON", shared=slow, stays={})
        self.write("new/a.json", shared=slow)
        self.write("new/b.json", shared=slow, stays={}, moves=slow | {"n": 1})
        (self.folder / "new/._a.json").write_bytes(b"\0\5")
        self.cases("compare", "old", "new", status=1)
        found = {(case["suite"], case["name"]): case["verdict"] for case in self.stored["cases"]}
        slower = {("a", "shared"): "regressed", ("b", "moves"): "regressed"}
        self.assertEqual(
            found, slower | {("b", "shared"): "unchanged", ("b", "stays"): "unchanged"}
        )
        self.assertIn("unpaired", codes(self.stored))
        cases = self.cases("compare", "old", "new", "--metric=n:lower")
        self.assertEqual(with_verdict(cases, "unchanged"), ["moves"])
        (self.folder / "new/c.json").write_text("{")
        self.assertRegex(self.tare("compare", "old", "new", status=2).stderr, "head.*c.json")
