"""How few and quick the launches are on a simulated card that is slow to start, or exclusive."""

import fcntl

from driver import BUILD, DriverTest, codes, with_verdict

GPU_TOY = BUILD / "tests/gpu_toy"
WORK = ("--filter", "^work/", "--threshold", "300%")


class CardTest(DriverTest):
    mode = 0

    def setUp(self):
        super().setUp()
        self.card = self.folder / "card"
        self.env = {"SIMULATED_CUDA_CARD": str(self.card), "SIMULATED_CUDA_MODE": str(self.mode)}

    def build(self, name, **variables):
        settings = {f"GPU_TOY_{key.upper()}": value for key, value in variables.items()}
        return self.wrapped(GPU_TOY, name, **settings)

    def compare(self, base, head, *options, status=0):
        sides = self.build("base", **base), self.build("head", **head)
        return self.cases("compare", *sides, "--no-causes", *options, status=status, env=self.env)

    def contexts(self):
        return self.card.read_text().split()

    def assert_tenfold_slowdown_is_caught(self):
        cases = self.compare({"work": 200}, {"work": 2000}, *WORK, status=1)
        self.assertEqual(with_verdict(cases, "regressed"), ["work/changing"])
        self.assertEqual(with_verdict(cases, "unchanged"), ["work/steady"])
        return cases

    def assert_skips_cost_no_launches(self, others):
        cases = self.compare({}, {}, "--filter", "^skipping/", "--threshold", "900%")
        self.assertEqual(len(with_verdict(cases, "skipped")), 15)
        self.assertFalse(any("no-longer-measured" in codes(case) for case in cases.values()))
        launches = max(len(c["samples"]["ns"]) for c in cases.values() if "samples" in c)
        # A case that turns out uneven starts its samples anew.
        if not any("uneven" in codes(case) for case in cases.values()):
            self.assertLess(len(self.contexts()), 2 * launches + others + 15)

    def assert_each_side_answers_for_its_own_faults(self):
        for base, head, status, verdict, code in [
            ({}, {"skips": 1}, 3, "skipped", "no-longer-measured"),
            ({"skips": 1}, {}, 0, "new", "not-compared"),
            ({}, {"crashes": 1}, 3, "failed", "crash"),
            ({"crashes": 1}, {}, 3, "failed", "crash"),
            ({"locked_out": 1}, {}, 3, "failed", "device-taken"),
        ]:
            cases = self.compare(base, head, *WORK, status=status)
            self.assertEqual(cases["work/changing"]["verdict"], verdict)
            self.assertIn(code, codes(cases["work/changing"]))
            self.assertEqual(cases["work/steady"]["verdict"], "unchanged")


class SharedCard(CardTest):
    def test_a_card_that_takes_2_s_to_start_is_started_once(self):
        self.env["SIMULATED_CUDA_START"] = "2000"
        self.assert_tenfold_slowdown_is_caught()
        self.assertEqual(self.contexts().count("cold"), 1)
        self.assertGreater(self.contexts().count("warm"), 10)
        with self.card.open() as card:  # Nothing keeps it afterwards.
            fcntl.flock(card, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def test_a_skipped_case_costs_no_launch(self):
        self.assert_skips_cost_no_launches(others=1)

    def test_memory_that_a_skipped_fixture_leaked_costs_no_other_case(self):
        for seed in "12":
            cases = self.cases("run", GPU_TOY, "--filter", "^leaking/", "--seed", seed)
            self.assertEqual(with_verdict(cases, "skipped"), ["leaking/n:1/memset"])

    def test_each_side_answers_for_its_own_faults(self):
        self.assert_each_side_answers_for_its_own_faults()


class ExclusiveCard(CardTest):
    mode = 3

    def test_the_sides_take_turns_by_whole_launches(self):
        cases = self.assert_tenfold_slowdown_is_caught()
        self.assertIn("gpu-exclusive", codes(self.stored))
        changing = cases["work/changing"]
        self.assertGreater(changing["overhead"]["ratio"], changing["base"]["overhead"]["ratio"])

    def test_a_skipped_case_costs_no_launch(self):
        self.assert_skips_cost_no_launches(others=0)

    def test_each_side_answers_for_its_own_faults(self):
        self.assert_each_side_answers_for_its_own_faults()

    def test_another_process_on_the_card_is_named(self):
        with self.card.open("w") as card:
            fcntl.flock(card, fcntl.LOCK_EX)
            cases = self.compare({}, {}, *WORK, status=3)
        self.assertEqual(len(with_verdict(cases, "failed")), 2)
        self.assertIn("exclusive-process mode, and another process has it", self.done.stdout)
