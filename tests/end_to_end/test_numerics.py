"""Rounding, memory, rates and counters, in a real suite."""

import json

from driver import BUILD, DriverTest, codes, said, with_verdict
from test_formats import validate

NUMERICS = BUILD / "tests/numerics"
WIDE = ("--threshold", "100000%", "--no-causes")


class Numerics(DriverTest):
    def compare(self, chosen, status=0, **head):
        sides = NUMERICS, self.wrapped(NUMERICS, "head", **head)
        cases = self.cases("compare", *sides, "--filter", chosen, *WIDE, status=status)
        validate("results", json.dumps(self.stored))
        return cases

    def test_a_tolerance_lets_a_reordered_sum_pass_and_no_wrong_one(self):
        cases = self.cases("run", NUMERICS, "--filter", "^rounding", status=3)
        passed = [name for name in with_verdict(cases, "new") if not name.endswith("/exact")]
        self.assertEqual(passed, ["rounding/both/reordered"])
        worst = "the worst is [700] = 700.5, expected 700, an error of 0.5"
        self.assertIn(f"{worst} where 7e-07 is allowed", said(cases["rounding/both/wrong"]))
        self.assertIn(
            f"{worst}; to allow for rounding, give the family a .tolerance()",
            said(cases["rounding/exact/wrong"]),
        )
        self.assertIn("[0] = 1e-13, expected 0", said(cases["rounding/relative/reordered"]))

    def test_bytes_and_peaks_are_exact(self):
        cases = self.cases("run", NUMERICS, "--filter", "^memory")
        seen = {name[7:]: (c["allocated_bytes"], c["peak_bytes"]) for name, c in cases.items()}
        self.assertAlmostEqual(seen.pop("on-a-worker")[1], 100_000, delta=1000)
        self.assertEqual(
            seen,
            {
                "one-block": (1000, 1000),
                "two-blocks": (2000, 1000),
                "reallocated": (400, 300),
                "cached": (0, 0),
            },
        )

    def test_more_memory_regresses_against_a_base_and_a_baseline(self):
        changed = {"BYTES": "100000", "OVERLAP": "1"}
        chosen = "^memory/(one|two|cached)|^varying/random"
        self.tare("baseline", "update", NUMERICS, "--filter", chosen)
        for cases in (
            self.compare(chosen, status=1, **changed),
            self.cases("run", NUMERICS, "--filter", chosen, *WIDE[:2], status=1, env=changed),
        ):
            self.assertEqual(
                with_verdict(cases, "regressed"),
                ["memory/one-block", "memory/two-blocks", "varying/random"],
            )
            self.assertIn(
                "100 kB allocated per operation; the base", said(cases["memory/one-block"])
            )
            self.assertEqual(codes(cases["memory/two-blocks"]).count("more-memory"), 1)

        self.budgets({"peak_bytes_threshold": "200%"}, {"pattern": "cached", "peak_bytes": 0})
        self.compare("^memory/(two|cached)", OVERLAP=1)
        self.budgets({"peak_bytes_threshold": "200%", "peak_bytes": 1500})
        validate("budgets", (self.folder / "baselines/budgets.json").read_text())
        (case,) = self.compare("^memory/two", status=1, OVERLAP=1).values()
        self.assertEqual(said(case), "2 kB held at the peak of a call; the budget is 1500 bytes")

    def test_memory_that_varies_by_itself_raises_no_alarm(self):
        for case in self.compare("^varying/(random|seldom)").values():
            self.assertLess(*case["ranges"]["allocated_bytes"].values())
        self.assertNotIn("more-memory", codes(self.compare("^varying/growing")["varying/growing"]))

    def test_rates_are_shown_against_a_size_axis_of_any_name(self):
        case = self.cases("run", NUMERICS, "--filter", "^solve", "-v")[
            "solve/block:4/order:10/newton"
        ]
        call = 4 * case["time"]["ns"]
        self.assertAlmostEqual(case["gflop_per_s"] * call / 10_000, 1, 2)
        self.assertAlmostEqual(case["bandwidth"]["gb_per_s"] * call / 80, 1, 2)
        self.assertEqual(case["size_axis"], "order")
        self.assertRegex(self.done.stdout, r"GFLOP/s +GB/s +counters\n.*steps 10 iterations")
        self.tare("report", "out.json", "--out", "report")
        for plot in ("throughput", "bandwidth"):
            self.assertTrue((self.folder / f"report/{plot}.png").exists())

    def test_counters_gate_in_their_own_direction_against_a_base_and_a_baseline(self):
        chosen = "^solve.*:10/"
        (case,) = self.compare(chosen, status=1, STEPS=12).values()
        # Noise can add a note on the method.
        messages = [note["message"] for note in case["notes"] if note["code"] != "uneven"]
        self.assertEqual(messages, ["steps is 12 iterations; the base has 10"])
        self.tare("baseline", "update", NUMERICS, "--filter", chosen)
        run = ("run", NUMERICS, "--filter", chosen, *WIDE[:2])
        (case,) = self.cases(*run, status=1, env={"STEPS": "4"}).values()
        self.assertIn("digits is 4; the baseline has 10 | steps is 4", said(case))

    def test_a_wrong_declaration_names_the_fix(self):
        for fault, status, fix in [
            ("threads", 2, "needs 1 for the speed-up, as in {1, 2, 4}"),
            ("tolerance", 2, "rounding/both: tolerance(relative, absolute) takes 0 or more"),
            ("flops", 3, "flops() must be 0 or more"),
            ("value", 3, "'steps' needs a finite value"),
            ("name", 3, "'steps' needs a name of its own"),
        ]:
            done = self.tare(
                "run", NUMERICS, "--filter=^solve", status=status, env={"FAULT": fault}
            )
            self.assertIn(fix, done.stdout + done.stderr)
