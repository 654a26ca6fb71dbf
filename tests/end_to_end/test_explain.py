import json
import shutil
import subprocess

from driver import BUILD, PROGRAM, TOY, DriverTest, codes

CORE, FAULTY = BUILD / "suites/core", BUILD / "suites/faulty"
SUM = "sum/rank:5/count:1000/view"


class Explain(DriverTest):
    def explain(self, case, base, head, **options):
        (found,) = self.cases("explain", case, base, head, status=1, **options).values()
        return found

    def test_the_five_faults_get_their_true_causes(self):
        for case, cause in (
            ("view/pointer/rank:5/layout:strided/view", "new-allocation"),
            ("reinterpret/sum/elements:10000/type:float/reinterpreted", "new-call"),
            ("call/distance/floats:100/by-value", "new-atomic"),
            ("callable/voxel/type:int/template", "indirect-call"),
            ("reset/cpu/elements:10000/value:non-zero/fill", "lost-vectorisation"),
        ):
            (found,) = self.cases(
                "explain", case, CORE, FAULTY, "--axis=floats=100", status=1
            ).values()
            self.assertIn(cause, codes(found), case)
            self.assertEqual("new-atomic" in codes(found), cause == "new-atomic", case)
            self.assertRegex(self.done.stdout, r"\n- \w+.*\n(.*\n)*\+ \w+")
            self.assertNotRegex(self.done.stdout, r"\n[-+ ] (j\w+|call) [0-9a-f]{4,}\b")

    def test_a_comparison_explains_unasked_and_says_when_the_code_is_the_same(self):
        sides = PROGRAM, self.copy_of(PROGRAM, "slow")
        (case,) = self.cases("compare", *sides, "--filter", "^sum", status=1).values()
        self.assertIn("same-code", codes(case))
        self.assertAlmostEqual(case["instructions"] / case["base"]["instructions"], 20, delta=0.5)

    def test_a_missing_tool_or_symbol_costs_only_its_evidence(self):
        slow = self.copy_of(TOY, "slow/toy", TOY_FROM=5)
        tools = self.folder / "tools"
        tools.mkdir()
        for absent, code in (("valgrind", "no-valgrind"), ("objdump", "no-disassembly")):
            (tools / absent).symlink_to(shutil.which("false"))
            path = {"PATH": f"{tools}:/usr/bin:/bin"}
            case = self.explain(SUM, TOY, slow, env=path)
            self.assertIn(code, codes(case) + codes(self.stored))
            self.assertEqual("instructions" in case, absent == "objdump")
            (tools / absent).unlink()
        subprocess.run(["strip", "-o", self.folder / "bare", FAULTY], check=True)
        case = self.explain("view/pointer/rank:5/layout:strided/view", CORE, "./bare")
        self.assertLess({"stripped", "new-allocation"}, set(codes(case)))


class Instructions(DriverTest):
    def test_counts_repeat_and_a_rise_is_a_note_or_a_failure(self):
        chosen = (TOY, "--filter", f"^({SUM}|restored)", "--instructions")
        stored = self.cases("baseline", "update", *chosen)
        again = self.cases("run", *chosen, "--fail-on", "instructions", "--threshold", "10000%")
        for name, case in stored.items():
            self.assertAlmostEqual(
                again[name]["instructions"] / case["instructions"], 1, delta=0.001
            )
        # Its untimed part sleeps and allocates, which would take thousands more.
        self.assertLess(stored["restored/pop"]["instructions"], 300)

        (file,) = (self.folder / "baselines").rglob("*.json")
        baseline = json.loads(file.read_text())
        baseline["cases"][-1]["instructions"] /= 1.02
        file.write_text(json.dumps(baseline))
        cases = self.cases("run", *chosen, "--threshold", "10000%")
        self.assertIn("more-instructions", codes(cases[SUM]))
        self.tare("run", *chosen, "--threshold", "10000%", "--fail-on", "instructions", status=1)

    def test_failing_on_instructions_never_passes_without_counts_to_compare(self):
        chosen = (TOY, "--filter", f"^{SUM}")
        self.tare("baseline", "update", *chosen)
        self.cases("run", *chosen, "--threshold", "10000%", "--fail-on", "instructions", status=3)
        self.assertEqual(
            [one["code"] for one in self.stored["gate"]["reasons"]], ["nothing-counted"]
        )

    def test_what_callgrind_cannot_run_costs_only_that_count(self):
        cases = self.cases("run", TOY, "--filter", "^(exotic|barrier)", "--instructions")
        self.assertIn("no-instructions", codes(cases["exotic/illegal-under-valgrind"]))
        self.assertIn("instructions", cases["barrier/captured"])
