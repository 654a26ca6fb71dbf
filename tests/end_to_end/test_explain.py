import json
import re
import shutil
import subprocess

from driver import BUILD, PROGRAM, ROOT, TOY, DriverTest, codes, said

CORE, FAULTY = BUILD / "suites/core", BUILD / "suites/faulty"
SUM = "sum/rank:5/count:1000/view"
INLINED, INLINED_FAULTY = BUILD / "tests/inlined", BUILD / "tests/inlined_faulty"


def message(case, code):
    return " | ".join(note["message"] for note in case["notes"] if note["code"] == code)


class Explain(DriverTest):
    def explain(self, case, base, head, **options):
        (found,) = self.cases("explain", case, base, head, status=1, **options).values()
        return found

    def test_the_five_faults_get_their_true_causes(self):
        for case, cause, file in (
            ("view/pointer/rank:5/layout:strided/view", "new-allocation", "rank_cliff"),
            ("reinterpret/sum/elements:10000/type:float/reinterpreted", "new-call", "lazy_views"),
            ("call/distance/floats:100/by-value", "new-atomic", "counted_view"),
            ("callable/voxel/type:int/template", "indirect-call", "boxed_callable"),
            ("reset/cpu/elements:10000/value:non-zero/fill", "lost-vectorisation", "slow_reset"),
        ):
            (found,) = self.cases(
                "explain", case, CORE, FAULTY, "--axis=floats=100", status=1
            ).values()
            self.assertRegex(message(found, cause), rf"/{file}\.hpp:\d+\)", case)
            self.assertNotIn("tare::suite", said(found))
            self.assertEqual("new-atomic" in codes(found), cause == "new-atomic", case)
            # The other faults may only add instructions, depending on the compiler.
            removed = r"\n- \w+.*(\n.*)*" if cause == "lost-vectorisation" else ""
            self.assertRegex(self.done.stdout, removed + r"\n\+ \w+")
            self.assertLess(len(re.findall(r"\n[-+] ", self.done.stdout)), 22)
            self.assertNotRegex(self.done.stdout, r"\n[-+ ] (j\w+|call) [0-9a-f]{4,}\b")

    def test_faults_in_inlined_code_get_their_function_and_line(self):
        lines = (ROOT / "tests/suites/inlined_grid.hpp").read_text().splitlines()
        faults = [(k, line) for k, line in enumerate(lines, 1) if "// Fault: " in line]
        self.assertEqual(len(faults), 5)
        for number, line in faults:
            family = line.split()[-1]
            function = "offset" if family == "wrapped" else family
            # Against a base, and against the case's own reference.
            for sides, status in (((INLINED, INLINED_FAULTY), 1), ((INLINED_FAULTY,), 0)):
                (found,) = self.cases("explain", f"{family}/grid", *sides, status=status).values()
                right = {number: line}
                if family == "copied" and len(sides) == 1:
                    # The reference lacks the allocation two lines above as well.
                    right[number - 2] = lines[number - 3]
                named = re.search(rf"{function} \(\S*inlined_grid.hpp:(\d+)\)", said(found))
                self.assertIn(named and int(named[1]), right, said(found))
                self.assertIn(right[int(named[1])].strip(), self.done.stdout)

    def test_without_debug_information_it_names_the_flag_and_none_of_its_own_functions(self):
        subprocess.run(["strip", "-g", "-o", self.folder / "bare", INLINED_FAULTY], check=True)
        (found,) = self.cases("explain", "counted/grid", "./bare").values()
        self.assertIn("-g", message(found, "no-debug-information"))
        self.assertNotRegex(self.done.stdout, "timed_loop|tare::suite")

    def test_a_profile_that_was_cut_off_gives_no_figure(self):
        self.prefix = ("sh", "-c", 'ulimit -f 16; exec "$@"', "sh")
        text = self.tare("explain", "copied/grid", INLINED_FAULTY, "--fixed-layout").stdout
        self.assertNotRegex(text, r"\ninstructions +\d")
        self.assertIn("could not be written", text)

    def test_a_run_explains_its_worst_overheads_unless_told_not_to(self):
        self.budgets({"starred": True, "overhead": 1.5})
        chosen = ("run", INLINED_FAULTY, "--filter", "^copied")
        self.assertIn("inlined_grid.hpp:", said(self.cases(*chosen, status=1)["copied/grid"]))
        self.assertNotIn(".hpp", said(self.cases(*chosen, "--no-causes", status=1)["copied/grid"]))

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
