import json
import os
import pty
import subprocess

from driver import BRIEFLY, BUILD, TARE, TOY, DriverTest, with_verdict

SUM = (TOY, "--filter", "^sum")


class Run(DriverTest):
    def test_without_a_baseline_budgets_gate_and_the_output_says_how_to_record_one(self):
        self.budgets({"pattern": "view", "overhead": 4}, {"suite": "toy", "pattern": "veiw"})
        cases = self.cases("run", *SUM, "--seed", "7", status=1, env={"TOY_FROM": "5"})
        slow = ["sum/rank:5/count:1000/view", "sum/rank:6/count:1000/view"]
        self.assertEqual(with_verdict(cases, "over-budget"), slow)
        self.assertEqual(cases[slow[0]]["axes"], {"rank": 5, "count": 1000})
        self.assertEqual(cases[slow[0]]["budget"], {"overhead": 4, "status": "over"})
        self.assertTrue(cases["sum/rank:5/count:1000/raw"]["reference"])
        self.assertEqual(self.stored["seed"], 7)
        self.assertIn("-falign-loops=64", self.stored["machine"]["flags"])
        self.assertNotIn("no-fresh-copies", str(self.stored["notes"]))
        self.assertIn("rules[1] matches no case of toy", self.done.stdout)
        lines = self.done.stdout.splitlines()
        self.assertRegex(lines[1], "^over-budget +sum view, rank 5 and up")
        self.assertIn(f"baseline update {TOY}", self.done.stdout.replace("'", ""))
        self.assertRegex(lines[-1], "^FAIL: 2 over-budget, 6 new")
        (stored,) = (self.folder / "results").iterdir()
        self.assertEqual(stored.read_text(), (self.folder / "out.json").read_text())
        self.tare("run", *SUM, "--fail-on", "no-baseline", status=1)

    def test_every_allocator_is_counted_exactly_for_one_operation(self):
        cases = self.cases("run", TOY, "--filter", "^allocate/")
        counts = {c["variant"]: (c["allocations"], c["allocated_bytes"]) for c in cases.values()}
        expected = dict.fromkeys(["malloc", "calloc", "aligned", "posix", "new"], (0.1, 3))
        expected |= {"none": (0, 0), "realloc": (0.2, 3), "library": (0.1, 1)}
        self.assertEqual(counts, expected | {"aligned-new": (0.1, 25.6)})

    def test_restoring_is_neither_timed_nor_counted(self):
        case = self.cases("run", TOY, "--filter", "^restored")["restored/pop"]
        # With the sleep of its restore, no launch could be quicker than this.
        self.assertLess(min(case["samples"]["ns"]), 2e6)
        self.assertEqual(case["allocations"], 0)

    def test_barriers_keep_values(self):
        hostile = {"BENCHMARK_LIST_TESTS": "true", "BENCHMARK_REPETITIONS": "3"}
        cases = self.cases("run", TOY, "--filter", "^barrier", env=hostile)
        self.assertEqual(len(with_verdict(cases, "new")), 1)

    def test_an_allocation_planted_in_slice_names_just_the_cases_that_slice_at_those_ranks(self):
        self.budgets({"starred": True, "allocations": 0})
        cases = self.cases("run", BUILD / "tests/planted_slice", status=1)
        named = [f"view/{job}/rank:5/layout:strided/view" for job in ("pointer", "slice")]
        self.assertEqual(with_verdict(cases, "over-budget", "failed"), named)
        self.assertEqual(cases[named[0]]["allocations"], 1)

    def test_every_shipped_case_gives_the_right_answer_at_awkward_sizes(self):
        sizes = ("--axis", "elements=1,2,37,1001", "--axis", "floats=1,33")
        cases = self.cases("run", "core", *sizes, BRIEFLY)
        self.assertEqual(len(with_verdict(cases, "new")), len(cases))

    def on_a_terminal(self, **env):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        env = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | env
        command = [TARE, "run", *SUM]
        subprocess.run(command, cwd=self.folder, env=env, stdout=theirs, stderr=theirs, check=True)
        text = os.read(ours, 1 << 16)
        os.close(theirs)
        return text

    def test_the_gate_file_gives_the_status_and_its_reason_even_without_a_result(self):
        self.budgets({"overhead": 3})
        run = ("run", TOY, "--filter", "^sum/rank:6")
        for arguments, env, status, reasons in [
            (run, {}, 0, []),
            (run, {"TOY_FROM": "6"}, 1, ["over-budget"]),
            (("run", TOY, "--filter", "wrong"), {}, 3, ["failed"]),
            (("run", "--no-such-option"), {}, 2, ["bad-input"]),
            (("compare", "./absent", TOY), {}, 2, ["bad-base"]),
            (("compare", TOY, "./absent"), {}, 2, ["bad-head"]),
        ]:
            with self.subTest(arguments):
                self.tare(*arguments, status=status, env=env | {"TARE_GATE_FILE": "gate.json"})
                gate = json.loads((self.folder / "gate.json").read_text())["gate"]
                self.assertEqual(gate["status"], status)
                self.assertEqual([reason["code"] for reason in gate["reasons"]], reasons)

    def test_colour_and_progress_are_for_terminals(self):
        self.assertRegex(self.on_a_terminal(), rb"(?s)launch \d.*\x1b\[\d+mnew")
        self.assertNotRegex(self.on_a_terminal(NO_COLOR="1"), rb"\x1b\[\d+m")
        done = self.tare("run", *SUM)
        self.assertNotRegex(done.stdout + done.stderr, "[\x1b\r]")


class Selection(DriverTest):
    def names(self, *arguments):
        return list(self.cases("list", TOY, "--filter", "^sum.*view", *arguments))

    def test_axes_select_values_and_replace_sizes(self):
        self.assertEqual(
            self.names("--axis", "rank=5, 6", "--axis", "count=1e2"),
            ["sum/rank:5/count:100/view", "sum/rank:6/count:100/view"],
        )
        self.assertIn("rank=5,6  count=100", self.done.stdout)
        self.assertIn("sum/rank:3/count:2000/view", self.names("--profile", "nightly"))

    def test_shards_share_out_every_case_once(self):
        shared = [name for k in (1, 2, 3) for name in self.names("--shard", f"{k}/3")]
        self.assertCountEqual(shared, self.names())

    def test_wrong_usage_names_the_cause(self):
        for arguments, cause in [
            (["--axis", "rnak=5"], "no axis named 'rnak'"),
            (["--axis", "rank=7"], "it takes 3, 4, 5, 6"),
            (["--axis", "rank"], "NAME=VALUE"),
            (["--axis", "count=1.5"], "whole numbers"),
            (["--axis", "count=0"], "1 to 100000"),
            (["--axis", "count=1e12"], "1 to 100000"),
            (["--filter", "nothing"], "no case matches --filter 'nothing'"),
            (["--filter", "("], "not a regular expression"),
            (["--threshold", "3"], "such as 3%"),
            (["--filter", "(.*)*(.*)*(.*)*\\1x"], "too much work"),
            (["--max-time", "soon"], "--max-time"),
            (["--max-time", "5 days"], "--max-time"),
            (["--max-time", "0s"], "--max-time"),
            (["--timeout", "nan"], "--timeout"),
            (["--shard", "0/2"], "from 1"),
            (["--seed", "-1"], "--seed"),
            (["--profile", "weekly"], "nightly"),
            (["--fail-on", "anything"], "inconclusive"),
            (["--baseline", "absent.json"], "absent.json"),
            (["--budgets", "absent.json"], "absent.json"),
            (["absent"], "no suite 'absent'"),
            (["/bin/true"], "does not answer as a tare suite"),
        ]:
            with self.subTest(arguments):
                self.assertIn(cause, self.tare("run", TOY, *arguments, status=2).stderr)
        self.assertEqual(list(self.folder.iterdir()), [])
