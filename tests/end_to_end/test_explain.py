import json
import os
import re
import shutil
import subprocess

from driver import BUILD, PROGRAM, ROOT, TOY, DriverTest, codes, said

CORE, FAULTY = BUILD / "suites/core", BUILD / "suites/faulty"
SUM = "sum/rank:5/count:1000/view"
INLINED, INLINED_FAULTY = BUILD / "tests/inlined", BUILD / "tests/inlined_faulty"
MECHANISMS = BUILD / "tests/mechanisms", BUILD / "tests/mechanisms_faulty"
# A library, a thread that blocks all signals, and a sleep that a signal must not cut short.
LIBRARY = """#include <cstring>
void clear(char* bytes, long size) {
  std::memset(bytes, 0, size * SIZE);
  asm volatile("" : : : "memory");
}
"""
COMMAND = """#include <signal.h>
#include <unistd.h>
#include <thread>
#include <vector>
void clear(char* bytes, long size);
int main() {
  std::vector<char> bytes(1 << 17);
  sigset_t all;
  sigfillset(&all);
  if (usleep(1000) != 0) return 1;
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  std::thread([&] { for (int k = 0; k != 100000; ++k) clear(bytes.data(), 1024); }).join();
}
"""
# Its unwinding table says that the caller's frame is to be read from address 0.
MISDESCRIBED = """#include <signal.h>
#include <unistd.h>
int main(int count, char**) {
  sigset_t faults;
  sigemptyset(&faults);
  sigaddset(&faults, SIGSEGV);
  signal(SIGSEGV, [](int) { _exit(0); });
  sigprocmask(SIG_BLOCK, &faults, nullptr);
  asm volatile(".cfi_escape 0x0f, 2, 0x30, 0x06");
  for (volatile int k = 0; k != 10000000;) k = k + 1;
  sigprocmask(SIG_UNBLOCK, &faults, nullptr);
  *reinterpret_cast<volatile long*>(count * 8L) = 0;
  return 1;
}
"""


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
            self.assertRegex(self.done.stdout, r"\n\+ \w+")
            self.assertLess(len(re.findall(r"\n[-+] ", self.done.stdout)), 22)

    def test_faults_in_inlined_code_get_their_function_and_line(self):
        lines = (ROOT / "tests/suites/inlined_grid.hpp").read_text().splitlines()
        faults = [(k, line) for k, line in enumerate(lines, 1) if "// Fault: " in line]
        self.assertEqual(len(faults), 5)
        for number, line in faults:
            family = line.split()[-1]
            function = "(?:offset|wrapped)" if family == "wrapped" else family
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

    def test_what_instructions_cannot_show_gets_its_line_and_its_mechanism(self):
        lines = (ROOT / "tests/suites/mechanisms.cpp").read_text().splitlines()
        for case, code in (("system_call", "system-call"), ("sleeping/real_time", "system-call")):
            found = self.explain(case, *MECHANISMS)
            self.assertIn(code, codes(found))
            self.assertIn("Fault: " + case.split("/")[0], lines[found["cause"]["line"] - 1])

    def test_any_case_shows_where_its_time_goes_and_only_its_timed_part(self):
        options = "--folded", "stacks", "--out", "report"
        (case,) = self.cases("explain", "sleeping", MECHANISMS[1], *options).values()
        lines = (ROOT / "tests/suites/mechanisms.cpp").read_text().splitlines()
        named = re.findall(r"\n  sleeping .* mechanisms.cpp:(\d+)", self.done.stdout)
        self.assertIn("Fault: sleeping", lines[int(named[0]) - 1])
        rows = (self.folder / "stacks/head.folded").read_text().splitlines()
        stacks = dict(row.rsplit(" ", 1) for row in rows)
        self.assertAlmostEqual(
            int(stacks["sleeping;usleep"]) / 1000 / case["time"]["ns"], 1, delta=0.2
        )
        self.assertIn(">usleep: ", (self.folder / "report/index.html").read_text())
        self.assertIn("(flame.png)", (self.folder / "report/report.md").read_text())

    def test_a_commands_cause_is_the_edited_line_in_its_library_on_any_thread(self):
        compilers = [each for each in ("g++", "clang++") if shutil.which(each)]
        for side, size in (("old", "1"), ("new", "128")):
            (self.folder / side).mkdir()
            (self.folder / side / "clear.cpp").write_text(LIBRARY.replace("SIZE", size))
        (self.folder / "main.cpp").write_text(COMMAND)
        for compiler, flag in (
            (compilers[0], "-gsplit-dwarf"),
            (compilers[-1], "-gdwarf-5"),
        ):
            for side in ("old", "new"):
                words = [compiler, "-O2", "-g", flag, "-fPIC", "-shared", "clear.cpp"]
                subprocess.run([*words, "-o", "libclear.so"], cwd=self.folder / side, check=True)
            if not (self.folder / "main").exists():
                words = [compiler, "-O2", "main.cpp", "-Lold", "-lclear", "-pthread", "-o", "main"]
                subprocess.run(words, cwd=self.folder, check=True)
            sides = [f"cmd:LD_LIBRARY_PATH={side} ./main" for side in ("old", "new")]
            (case,) = self.cases("compare", *sides, status=1).values()
            self.assertEqual(case["cause"], {"function": "clear", "file": "clear.cpp", "line": 3})
            self.assertIn("which the change edited", message(case, "changed-code"))

        (case,) = self.cases("compare", *reversed(sides)).values()
        self.assertNotIn("cause", case)
        (case,) = self.cases("compare", *reversed(sides), "--explain-gains").values()
        self.assertEqual(case["cause"]["line"], 3)

    def test_a_wrong_unwinding_table_ends_no_program_and_its_own_faults_stay_its_own(self):
        (self.folder / "main.cpp").write_text(MISDESCRIBED)
        subprocess.run(["c++", "-O1", "-g", "main.cpp", "-o", "main"], cwd=self.folder, check=True)
        text = self.tare("explain", "command", "cmd:./main").stdout
        self.assertRegex(text, r"\n  main .* main.cpp:10")

    def test_a_run_explains_its_worst_overheads_unless_told_not_to(self):
        self.budgets({"starred": True, "overhead": 1.5})
        chosen = ("run", INLINED_FAULTY, "--filter", "^copied")
        self.assertIn("inlined_grid.hpp:", said(self.cases(*chosen, status=1)["copied/grid"]))
        self.assertNotIn(".hpp", said(self.cases(*chosen, "--no-causes", status=1)["copied/grid"]))

    def test_a_comparison_explains_unasked_and_says_when_the_code_is_the_same(self):
        sides = PROGRAM, self.copy_of(PROGRAM, "slow")
        (case,) = self.cases("compare", *sides, "--filter", "^sum", status=1).values()
        self.assertIn("same-code", codes(case))

    def test_a_regression_without_a_cause_says_why(self):
        slow = self.copy_of(TOY, "slow/toy", TOY_FROM=5)
        (self.folder / "bin").mkdir()
        alone = shutil.copy(BUILD / "tare", self.folder / "bin")
        words = [alone, "compare", TOY, slow, f"--filter=^{SUM}"]
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertIn("no cause is known: libtare_sampler.so is missing", done.stdout)
        self.assertEqual(done.returncode, 1)

    def test_a_stripped_program_still_gets_the_kind_of_its_cause_without_any_tool(self):
        subprocess.run(["strip", "-o", self.folder / "bare", FAULTY], check=True)
        nothing = {"PATH": os.devnull}
        case = self.explain("view/pointer/rank:5/layout:strided/view", CORE, "./bare", env=nothing)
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

    def test_a_count_that_was_cut_off_gives_no_figure(self):
        self.prefix = ("sh", "-c", 'ulimit -f 2; exec "$@"', "sh")
        chosen = ("--filter=^copied/grid", "--fixed-layout", "--instructions", "--verbose")
        text = self.tare("run", INLINED_FAULTY, *chosen, status=2).stdout  # No result fits either.
        self.assertIn("profile could not be written", text)

    def test_without_valgrind_only_the_counts_are_lacking(self):
        cases = self.cases(
            "run", TOY, f"--filter=^{SUM}", "--instructions", env={"PATH": os.devnull}
        )
        self.assertIn("no-valgrind", codes(self.stored))
        self.assertNotIn("instructions", cases[SUM])
