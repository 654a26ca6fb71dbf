"""Slowdowns that a short, warm or shared launch would hide."""

import json
import os

from driver import BUILD, CORES, PROGRAM, DriverTest, codes, said, with_verdict
from test_formats import validate

SUITES = [BUILD / f"tests/hidden_suite{side}" for side in (0, 1)]
PROGRAMS = [BUILD / f"tests/hidden_program{side}" for side in (0, 1)]
# What is planted is at least fourfold, so this threshold keeps noise out.
WIDE = ("--threshold=100%", "--no-causes", "--full")
FIVEFOLD = {"PERCENT": "500"}


class HiddenCosts(DriverTest):
    def compare(self, sides, chosen, status=1, **options):
        cases = self.cases("compare", *sides, f"--filter={chosen}", *WIDE, status=status, **options)
        validate("results", json.dumps(self.stored))
        return {name.removesuffix("/call").removesuffix("/1"): case for name, case in cases.items()}

    def assert_shared_jobs_are_judged(self, cases):
        self.assertEqual(cases["scratch"]["verdict"], "regressed")
        self.assertIn("both write and read hidden.tmp", said(cases["scratch"]))
        self.assertEqual((cases["leak"]["verdict"], cases["leak"]["kept_bytes"]), ("regressed", 64))
        for name in ("holding", "steady"):
            self.assertEqual((cases[name]["verdict"], cases[name]["kept_bytes"]), ("unchanged", 0))
            self.assertNotIn("runs-apart", codes(cases[name]))

    def test_a_suite_shows_what_its_ordinary_run_would(self):
        self.window = None
        cases = self.compare(SUITES, "^(steady|flush|scratch|leak|holding|allocator|first)")
        self.assert_shared_jobs_are_judged(cases)
        self.assertEqual(cases["flush"]["verdict"], "regressed")
        self.assertEqual(cases["allocator"]["verdict"], "regressed")
        firsts = [case for case in cases.values() if "slower-first-call" in codes(case)]
        self.assertEqual({(c["family"], c["verdict"]) for c in firsts}, {("first", "regressed")})

    def test_a_program_shows_what_its_ordinary_run_would(self):
        chosen = "^(steady|scratch|leak|holding|once|fixed|manual|filler/.$)"
        cases = self.compare(PROGRAMS, chosen, env=FIVEFOLD)
        self.assert_shared_jobs_are_judged(cases)
        for name, case in cases.items():
            if name.startswith(("once", "fixed", "manual")):
                self.assertEqual(case["verdict"], "regressed", name)
            if name.startswith("once"):
                self.assertGreater(case["base"]["time"]["ns"], 5e5, name)
            if name.startswith("fixed"):
                self.assertLess(case["counters"]["calls"] * case["time"]["ns"], 1e9, name)
            if name.startswith("manual"):
                self.assertEqual(case["counters"]["cores"], CORES if "other" in name else 1, name)

    def test_shuffled_cases_take_turns(self):
        cases = self.compare(PROGRAMS, "^(plain|filler/.$)", env=FIVEFOLD | {"SHUFFLED": "1"})
        self.assertEqual(len(with_verdict(cases, "regressed")), 6)
        self.assertNotIn("whole-launches", codes(self.stored))
        self.assertEqual([name for name in cases if "runs-apart" in codes(cases[name])], [])

    def test_lost_workers_fail_even_on_one_core_until_that_is_accepted(self):
        self.prefix = ("taskset", "--cpu-list", str(min(os.sched_getaffinity(0))))
        for sides in (SUITES, PROGRAMS):
            cases = self.compare(sides, "^(workers|steady|filler/.$)", status=3)
            lost = [name for name in cases if "lost-threads" in codes(cases[name])]
            self.assertEqual(lost, ["workers/process", "workers/thread"])
        (self.folder / "baselines").mkdir()
        entry = {"pattern": "^workers", "ratio": 1.1, "reason": "too little work to share"}
        text = json.dumps({"format": 1, "accepted": [entry]})
        (self.folder / "baselines/accepted.json").write_text(text)
        self.compare(SUITES, "^workers", status=0)


class ColdCaches(DriverTest):
    def least_times(self, *options):
        cases = self.cases("run", SUITES[1], "--filter=^chain", *options)
        return {name: min(case["samples"]["ns"]) for name, case in cases.items()}

    def test_a_family_or_the_option_empties_the_caches(self):
        own = self.least_times()
        self.assertGreater(own["chain/cold/call"], 2 * own["chain/warm/call"])
        all_cold = self.least_times("--cold")
        self.assertGreater(all_cold["chain/warm/caches:cold/call"], 2 * own["chain/warm/call"])

    def test_cold_times_never_meet_a_warm_baseline(self):
        chosen = (SUITES[1], "--filter=^chain/warm")
        self.tare("baseline", "update", *chosen, "--reason=warm")
        cases = self.cases("run", *chosen, "--cold", "--gate-time")
        self.assertEqual(with_verdict(cases, "new"), sorted(cases))

    def test_a_program_that_runs_its_own_loops_is_refused(self):
        self.assertIn("is for tare suites", self.tare("run", PROGRAM, "--cold", status=2).stderr)
