"""Axes and overheads for programs that were not written for tare."""

import json
import re
import subprocess

from driver import BRIEFLY, BUILD, DriverTest, codes, said
from test_harnesses import CASES, home_made

WRAPPED = BUILD / "tests/wrapped_program"
VIEW, RAW = "view_sum/n:1000", "raw_sum/n:1000"
RULE = {"pattern": "^(view|span)_", "reference": "raw_"}
QUICKLY = (BRIEFLY, "--axis=n=1000", "--no-causes")


class Axes(DriverTest):
    def test_a_program_and_its_file_have_the_same_axes_and_are_chosen_by_them(self):
        listed = self.cases("list", WRAPPED, "--axis=n=16e3")
        self.assertEqual(sorted(listed), ["raw_sum/n:16000", "view_sum/n:16000"])
        options = ["--benchmark_min_time=0.001", "--benchmark_out=a.json"]
        subprocess.run([WRAPPED, *options], cwd=self.folder, check=True, capture_output=True)
        filed = self.cases("compare", "a.json", "a.json", "--axis=n=16000")
        for cases in (listed, filed):
            case = cases["raw_sum/n:16000"]
            self.assertEqual(
                (len(cases), case["family"], case["axes"]), (2, "raw_sum", {"n": 16000})
            )
        for side in (WRAPPED, "a.json"):
            refusal = self.tare("compare", side, side, "--axis=size=8", status=2).stderr
            self.assertIn("the axes are: n", refusal)
        self.tare("report", "a.json", "--out=report")
        self.assertTrue((self.folder / "report/sizes.png").exists())

    def test_a_report_shows_the_worst_family_against_its_size_first(self):
        slow = self.wrapped(WRAPPED, "slow", TIMES=40)
        sides = self.wrapped(WRAPPED, "quick"), slow, "--filter=view", "--no-causes"
        self.cases("compare", *sides, status=1)
        self.assertRegex(self.done.stdout, r"regressed +view_sum  ")
        self.tare("report", "out.json", "--out=report")
        text = (self.folder / "report/report.md").read_text()
        self.assertRegex(text, r"(?s)view_sum.*\(worst.png\).*\(changes.png\)")


class References(DriverTest):
    def test_the_suggested_rule_gives_overheads(self):
        (rule,) = re.findall(r"\{.*\}", self.tare("list", WRAPPED).stderr)
        self.budgets(json.loads(rule))
        cases = self.cases("run", WRAPPED, *QUICKLY)
        self.assertNotIn("maybe-reference", codes(self.stored))
        self.assertEqual(cases[VIEW]["held_against"], RAW)
        self.assertTrue(1.5 < cases[VIEW]["overhead"]["ratio"] < 10, cases[VIEW])
        self.assertTrue(0.5 < cases["span_sum/n:1000"]["overhead"]["ratio"] < 2)
        self.assertNotIn("overhead", cases[RAW])

    def test_a_budget_gates_even_without_the_reference_selected_and_has_a_cause(self):
        self.budgets(RULE | {"overhead": 1.5})
        case = self.cases("run", WRAPPED, BRIEFLY, f"--filter=^{VIEW}$", status=1)[VIEW]
        self.assertEqual(
            (case["verdict"], case["cause"]["function"]), ("over-budget", "wrappers_work")
        )

    def test_a_baseline_holds_the_overhead_and_only_for_that_reference(self):
        one = (BRIEFLY, f"--filter=^{VIEW}$")
        self.budgets(RULE)
        self.tare("baseline", "update", WRAPPED, *one)
        case = self.cases("run", WRAPPED, *one, "--no-causes", env={"TIMES": "40"}, status=1)[VIEW]
        self.assertEqual((case["verdict"], case["change"]["basis"]), ("regressed", "overhead"))
        self.budgets({"pattern": "^view_", "reference": "span_"})
        case = self.cases("run", WRAPPED, *one, env={"TIMES": "40"})[VIEW]
        self.assertIn(f"its reference was {RAW}, and is span_sum", said(case))

    def test_a_comparison_blames_the_head_only_for_a_budget_that_the_base_keeps(self):
        self.budgets(RULE | {"overhead": 3})
        head = self.wrapped(WRAPPED, "head", TIMES=16)
        for times, verdict, status in ((1, "over-budget", 1), (16, "unchanged", 0)):
            sides = self.wrapped(WRAPPED, "base", TIMES=times), head, "--filter=view"
            cases = self.cases("compare", *sides, *QUICKLY, "--threshold=10000%", status=status)
            self.assertEqual(cases[VIEW]["verdict"], verdict)

    def test_a_reference_that_does_not_exist_is_refused(self):
        self.budgets({"pattern": "^view_", "reference": "span_"})
        self.assertIn("has no case span_sum/n:16000", self.tare("run", WRAPPED, status=2).stderr)

    def test_any_harness_has_them(self):
        self.budgets({"pattern": "^middle$", "reference": "first"})
        case = self.cases("run", home_made(PERCENT=800), CASES, "--no-causes")["middle"]
        self.assertTrue(3 < case["overhead"]["ratio"] < 20, case)
