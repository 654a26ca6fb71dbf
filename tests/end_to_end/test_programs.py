"""Google Benchmark programs whose cases a short, pinned launch would get wrong."""

import os
import shutil
import unittest
from pathlib import Path

from driver import BRIEFLY, BUILD, DriverTest, codes, wait_until, with_verdict

AWKWARD = BUILD / "tests/awkward_program"
# What is planted is at least fivefold, so this threshold keeps noise out.
WIDE = ("--threshold", "100%", "--no-causes")


class ProgramTest(DriverTest):
    def compare(self, chosen, *options, status=1, names=("base", "head"), program=AWKWARD):
        sides = [self.copy_of(program, name) for name in names]
        return self.cases("compare", *sides, "--filter", chosen, *WIDE, *options, status=status)


class Costs(ProgramTest):
    def test_each_verdict_is_that_of_an_ordinary_run(self):
        # They share one comparison, since a program of few cases gets a long run of each.
        # The default limits would make the verdicts depend on the machine's speed.
        chosen = "^(cost|order|first|wait|threads|set_up|batches)"
        # The sides are one program that goes by its own name, which no analysis of code can see.
        cases = self.compare(chosen, "--max-time=8m", "--window=100ms", "--full")
        waits = ["wait/condition", "wait/sleep", "wait/spin"]
        hidden = ["cost/late", "cost/rare", "order/after_many"]
        others = ["cost/input", "first/table", "order/after_any", "set_up/2"]
        self.assertEqual(with_verdict(cases, "regressed"), sorted(waits + hidden + others))
        self.assertEqual(with_verdict(cases, "failed"), ["order/crash"])
        self.assertTrue(cases["order/crash"]["notes"][0]["message"].endswith("Segmentation fault"))
        for name in ("batches", "first/each_loop", "set_up/1", "set_up/3"):
            self.assertEqual(cases[name]["verdict"], "unchanged", name)

        for name in hidden:
            self.assertIn("uneven", codes(cases[name]), name)
        self.assertIn("in an ordinary run", self.done.stdout)
        self.assertIn("after-others", codes(cases["order/after_many"]))

        self.assertGreater(min(cases["batches"]["samples"]["ns"]), 200)
        # Its table takes as long as 50,000 later calls, and the head makes each ten times slower.
        self.assertGreater(cases["first/table"]["change"]["ratio"], 3)
        for name in waits:
            self.assertGreater(min(cases[name]["base"]["samples"]["ns"]), 3e5, name)
        self.assertEqual(cases["threads"]["counters"]["cores"], len(os.sched_getaffinity(0)))

    def test_the_allocations_of_one_iteration_are_judged(self):
        cases = self.compare("^allocate", BRIEFLY)
        counts = {
            name.split("/")[1]: (case["base"]["allocations"], case["allocations"])
            for name, case in cases.items()
        }
        before, now = counts.pop("worker")
        self.assertAlmostEqual(now - before, 20, delta=1)
        expected = {"more": (2, 3), "once": (0, 0), "paused": (1, 1), "declared": (2, 2)}
        self.assertEqual(counts, expected | {"table": (0, 0)})
        self.assertEqual(cases["allocate/more"]["allocated_bytes"], 24)
        self.assertIn("more-allocations", codes(cases["allocate/more"]))


class Launches(ProgramTest):
    def test_arguments_input_and_a_fresh_copy_reach_both_sides(self):
        (self.folder / "data").write_text("12345")
        for options, argument in (((), -1), (("--whole-launches",), -1), (("--", "77"), 77)):
            sides = [self.copy_of(AWKWARD, name) for name in ("one", "two")]
            chosen = ("--filter=^counters", "--input=data", "--json=out.json", *WIDE)
            self.tare("compare", *sides, *chosen, *options)
            (case,) = self.read("out.json")["cases"]
            for side in (case, case["base"]):
                seen = [side["counters"][name] for name in ("argument", "input", "is_copy")]
                self.assertEqual(seen, [argument, 5, 1], options)

    def test_a_slow_set_up_runs_once_in_a_launch_after_the_first_case(self):
        cases = self.cases("run", AWKWARD, "--filter=^set_up")
        self.assertEqual(cases["set_up/3"]["counters"]["set_ups"], 1)

    def test_an_input_that_cannot_be_read_again_is_refused(self):
        os.mkfifo(self.folder / "pipe")
        for path in ("absent", "pipe", "."):
            done = self.tare("compare", AWKWARD, AWKWARD, "--input", path, status=2)
            self.assertIn("--input", done.stderr)

    def test_two_that_cannot_be_alive_at_once_run_apart(self):
        cases = self.compare("^(exclusive|batches)", status=0)
        self.assertEqual(len(with_verdict(cases, "unchanged")), 2)
        self.assertIn("runs-apart", codes(cases["exclusive"]))
        self.assertNotIn("runs-apart", codes(cases["batches"]))

    def test_a_driver_without_its_library_runs_whole_launches(self):
        self.driver = shutil.copy(BUILD / "tare", self.folder)
        cases = self.compare("^(cost/input|first/table)")
        self.assertEqual(len(with_verdict(cases, "regressed")), 2)
        self.assertIn("whole-launches", codes(self.stored))

    @unittest.skipUnless((BUILD / "tests/awkward_asan").exists(), "not built here")
    def test_a_sanitizer_keeps_the_allocator(self):
        (case,) = self.compare("^counters", program=BUILD / "tests/awkward_asan").values()
        self.assertNotIn("allocations", case)
        self.assertTrue({"whole-launches", "no-allocation-counts"} & set(codes(self.stored)))

    def test_a_fault_fails_one_case_names_its_side_and_leaves_no_process(self):
        for fault, cause in (("crash", "Segmentation"), ("spin", "timed out"), ("flood", "and on")):
            for side, names in (
                ("base", (f"{fault}1", "sound1")),
                ("head", ("sound1", f"{fault}1")),
            ):
                cases = self.compare("^(faults|n1)", "--timeout=1s", status=3, names=names)
                self.assertEqual(with_verdict(cases, "failed"), ["faults"])
                self.assertRegex(cases["faults"]["notes"][0]["message"], f"(?s)^{side}:.*{cause}")
        for process in (self.folder / "left").read_text().split():
            wait_until(lambda process=process: not is_alive(process))

    def test_a_failure_at_the_end_is_traced_to_its_case(self):
        cases = self.compare("^(order/earlier|batches)", status=3, names=("base", "ending"))
        self.assertEqual(with_verdict(cases, "failed"), ["order/earlier"])
        self.assertIn("status 7", self.done.stdout)


def is_alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
