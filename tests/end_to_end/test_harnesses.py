"""Programs and commands that time their own cases, in any framework or in none."""

import json
import shutil
import subprocess
import sys
import unittest

from driver import BUILD, DriverTest, codes, said, with_verdict
from repository import RepositoryTest

HOME_MADE = BUILD / "tests/home_made"
CASES = r"--cases=^(?<name>.+?) *: +(?<value>[\d.]+) (?<unit>\S+)$"
WIDE = ("--threshold=200%", "--no-causes")
ALL = ["first", "last", "middle"]
HAS_PYTEST = (
    subprocess.run([sys.executable, "-c", "import pytest_benchmark"], check=False).returncode == 0
)


def home_made(**variables):
    words = [f"{name}={value}" for name, value in ({"FORM": "times"} | variables).items()]
    return f"cmd:{' '.join(words)} '{HOME_MADE}'"


def printing(*lines):
    return "cmd:printf '" + "".join(f"{line}\\n" for line in lines) + "'"


class Patterns(DriverTest):
    def test_a_slower_case_is_caught_by_its_time_or_its_rate_and_explained(self):
        for form in ("times", "rates", "groups"):
            sides = home_made(FORM=form), home_made(FORM=form, PERCENT=1500)
            cases = self.cases("compare", *sides, CASES, WIDE[0], status=1)
            self.assertEqual(with_verdict(cases, "regressed"), ["middle"])
            self.assertEqual(with_verdict(cases, "unchanged"), ["first", "last"])
            self.assertEqual(cases["middle"]["cause"]["function"], "middle_work", form)
            self.assertEqual(
                "bytes_per_second" in cases["first"].get("counters", {}), form == "rates"
            )

    def test_what_turns_would_falsify_runs_one_after_the_other(self):
        for way, reason in [
            ("counter", "time-stamp counter"),
            ("counter CALIBRATE=once", "time-stamp counter"),
            ("counter CALIBRATE=each", "time-stamp counter"),
            ("thread", "uses threads"),
            ("deadline", "it waits"),
            ("lock", "failed beside the other: exited with status 5"),
        ]:
            cases = self.cases("compare", home_made(WAY=way), home_made(WAY=way), CASES, *WIDE)
            self.assertEqual(with_verdict(cases, "unchanged"), ALL)
            self.assertIn(reason, said(cases["middle"]))

    def test_turns_stay_out_of_what_is_reported(self):
        cases = self.cases("compare", home_made(WAY="spin"), home_made(WAY="spin"), CASES, *WIDE)
        self.assertNotIn("runs-apart", codes(cases["middle"]))
        self.assertTrue(3e6 <= min(cases["middle"]["samples"]["ns"]) < 3.2e6, cases["middle"])

    def test_one_program_with_other_arguments_is_not_taken_for_unchanged(self):
        shutil.copy(shutil.which("echo"), self.folder / "echo")
        sides = "cmd:./echo a: 100 ns", "cmd:./echo a: 200 ns"
        self.assertEqual(
            self.cases("compare", *sides, CASES, status=1)["a"]["verdict"], "regressed"
        )

    def test_a_crash_fails_the_cases_that_were_not_printed_and_names_the_side(self):
        sound, crashing = home_made(), home_made(WAY="crash")
        for sides, side in (((sound, crashing), "head"), ((crashing, sound), "base")):
            cases = self.cases("compare", *sides, CASES, *WIDE, status=3)
            self.assertEqual(cases["first"]["verdict"], "unchanged")
            for name in ("middle", "last"):
                self.assertEqual(cases[name]["verdict"], "failed")
                self.assertRegex(said(cases[name]), f"^{side}: (crashed|exited)")
        self.assertIn(
            "its exit", with_verdict(self.cases("run", crashing, CASES, status=3), "failed")
        )

    def test_a_shell_that_writes_while_it_starts_a_program_is_not_waited_for(self):
        for command in ("cmd:./absent", "cmd:echo a; ./absent", "cmd:echo a >&2; exec ./absent"):
            self.assertIn(
                "status 127",
                said(self.cases("run", command, CASES, status=3, timeout=30)["its exit"]),
            )

    def test_the_number_of_repetitions_may_vary_and_a_name_may_not(self):
        more = "cmd:echo a: 100 ms >>lines; cat lines; sleep 0.01; echo b: 100 ms; echo c: 100 ms"
        self.assertIn("time", self.cases("run", more, CASES, "--filter=b")["b"])
        cases = self.cases("run", "cmd:echo a$$: 1 ms; echo b: 1 ms", CASES, "--filter=a", status=3)
        self.assertIn("must not vary", said(cases.popitem()[1]))

    def test_units_headings_and_repetitions(self):
        expected = {
            "2.000 ms": 2e6, "2.000 µs/op": 2e3, "1,500.0 nsec/iter": 1500, "1.000e-3 s": 1e6,
            "500.0 MB/s": 2, "1.000 KiB/s": 1e9 / 1024, "4.000 GFLOP/s": 0.25, "4.000 GFLOPS": 0.25,
            "2.000 Mops/s": 500, "100.0 tokens/s": 1e7, "100.0 Points/sec": 1e7, "10.00 it/ms": 1e5,
        }  # fmt: skip
        lines = [f"{k} = {text}" for k, text in enumerate(expected)]
        lines += ["[h]", r"\033[32mr\033[0m = 100 ns\r", "r = 300 ns", "[g]", "r = 5 ns"]
        pattern = r"--cases=^\[(?<heading>.*)\]|^(?P<name>\w+) = (?P<value>\S+) (?P<unit>.*)"
        cases = self.cases("run", printing(*lines), pattern)
        for k, (text, nanoseconds) in enumerate(expected.items()):
            self.assertAlmostEqual(cases[str(k)]["time"]["ns"] / nanoseconds, 1, 3, text)
        self.assertEqual(cases["h/r"]["time"]["ns"], 200)
        self.assertIn("few-digits", codes(cases["g/r"]))

    def test_an_unknown_unit_needs_its_direction(self):
        sides = printing("a: 100 points", "b: 100 ms"), printing("a: 200 points", "b: 100 ms")
        self.assertIn("--metric points:lower", self.tare("compare", *sides, CASES, status=2).stderr)
        self.tare("compare", *sides, CASES, "--metric=points", status=2)
        for better, verdict, status in (("lower", "regressed", 1), ("higher", "improved", 0)):
            cases = self.cases("compare", *sides, CASES, f"--metric=points:{better}", status=status)
            self.assertEqual(cases["a"]["verdict"], verdict)

    def test_mistakes_name_the_fix(self):
        side = printing("Sorting", "small took 12.5 ms")
        for arguments, words in [
            ((side, side, CASES), "begins:\n  Sorting\n  small took 12.5 ms\n"),
            ((side, side, "--cases=(?<name>.*)"), "needs a group (?<value>...)"),
            (
                (side, printing("a: 1,5"), "--cases=(?<name>a): (?<value>.*)"),
                "in the line 'a: 1,5'",
            ),
            (("/bin/true", "/bin/true"), "give --cases REGEX"),
        ]:
            self.assertIn(words, self.tare("compare", *arguments, status=2).stderr)
        suggested = self.tare("list", side, CASES, status=2).stderr.split("'")[-2]
        self.assertIn("small took", self.cases("list", side, "--cases", suggested))


class Commands(RepositoryTest):
    def test_results_that_a_command_prints_or_writes_are_its_cases(self):
        for name, value in (("old", 100), ("new", 200)):
            (self.folder / name).write_text(
                json.dumps([{"name": "a", "value": value, "unit": "ms"}])
            )
        for form in ("echo building; cat {}", "cat {} >written.json"):
            sides = [f"cmd:{form.format(name)}" for name in ("old", "new")]
            self.assertEqual(list(self.cases("compare", *sides, status=1)), ["a"])
        self.assertEqual(list(self.cases("compare", *sides, "--cases=none", *WIDE)), ["command"])
        tiring = "cmd:test -e tired && exit 9; touch tired; cat new >written.json"
        self.assertIn("head: exited", said(self.cases("compare", sides[0], tiring, status=3)["a"]))
        once = "cmd:test -e once.json || cp old once.json"
        self.assertIn("did not write", said(self.cases("run", once, status=3)["a"]))

    def test_nanobench_needs_no_option(self):
        self.assertEqual(sorted(self.cases("run", HOME_MADE)), ALL)
        sides = home_made(FORM="nanobench"), home_made(FORM="nanobench", PERCENT=1500)
        cases = self.cases("compare", *sides, *WIDE, status=1)
        self.assertEqual(with_verdict(cases, "regressed"), ["middle"])

    def test_printed_cases_have_baselines_and_are_bisected(self):
        commits = [self.commit({"times": f"a: {n} ms\nb: 100 ms\n"}) for n in (100, 101, 300, 301)]
        given = ("--command", "cat times", CASES)
        done = self.tare("bisect", "a", commits[0], "HEAD", *given, status=1, env=self.env)
        self.assertIn(f"The first bad commit is\n  {commits[2]}", done.stdout)
        self.tare("baseline", "update", printing("a: 100 ms", "b: 100 ms"), CASES, env=self.env)
        cases = self.cases("run", *given, "--gate-time", status=1, env=self.env)
        self.assertEqual(with_verdict(cases, "regressed"), ["a"])

    @unittest.skipUnless(HAS_PYTEST, "it needs pytest-benchmark")
    def test_pytest_needs_only_its_command_and_runs_only_what_is_wanted(self):
        # Some releases take 2 s to describe the CPU.
        (self.folder / "conftest.py").write_text(
            "def pytest_benchmark_generate_machine_info(): return {}"
        )
        (self.folder / "test_sums.py").write_text(
            "import os\n"
            "def test_other(benchmark): os.write(os.open('log', 1089), b'x'); benchmark(sum, [])\n"
            "def test_sum(benchmark): benchmark(sum, range(10))\n"
            "def test_sums(benchmark): benchmark(sum, range(int(os.environ['N'])))\n"
            "def test_plain(): assert False\n"
        )
        sides = [f"cmd:N={n} '{sys.executable}' -m pytest -q" for n in (300, 9000)]
        cases = self.cases("compare", *sides, "--filter=sums$", *WIDE, status=1)
        self.assertEqual(with_verdict(cases, "regressed"), ["test_sums.py::test_sums"])
        self.assertEqual((self.folder / "log").read_text(), "xx")
