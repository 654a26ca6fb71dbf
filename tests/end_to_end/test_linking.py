"""Layouts, identity and allocation counts, for a suite that is linked in several ways."""

import shutil
import subprocess
import unittest

from driver import BUILD, DriverTest, codes, said

PLACED = ("--filter", "^placed")
WIDE = ("--threshold", "100%", "--no-causes")


def probe(name):
    return BUILD / f"tests/probe_{name}"


@unittest.skipUnless(probe("plain").exists(), "only x86-64 code is moved")
class Linking(DriverTest):
    def moved(self, *arguments, env=None):
        """Which of the code, library, stack and heap lay at several places in a page."""
        log = self.folder / "places"
        log.unlink(missing_ok=True)
        self.seen = self.cases(*arguments, *PLACED, env={"PROBE_LOG": str(log)} | (env or {}))
        launches = [line.split() for line in log.read_text().splitlines()]
        self.assertGreaterEqual(len(launches), 6)
        parts = zip(("code", "library", "stack", "heap"), zip(*launches, strict=True), strict=True)
        return [part for part, places in parts if len({place[-3:] for place in places}) > 1]

    def copy(self, name, folder):
        (self.folder / folder).mkdir()
        for file in (probe(name), BUILD / f"tests/libprobe_{name}_library.so"):
            shutil.copy(file, self.folder / folder)
        return self.folder / folder / probe(name).name

    def messages(self, code):
        """Those on the probe's own files. A toolchain outside the system brings more libraries."""
        notes = [note for note in self.stored["notes"] if note["code"] == code]
        return [note["message"] for note in notes if "probe" in note["message"]]

    def test_every_launch_has_another_layout_and_the_files_stay_as_they_were(self):
        # The kernel would move the stack by itself. A container may forbid turning that off.
        steady = ["setarch", "--addr-no-randomize"]
        if subprocess.run([*steady, "true"], capture_output=True, check=False).returncode == 0:
            self.prefix = steady
        for name in ("plain", "packed"):
            suite = self.copy(name, f"a {name}")
            before = {file: file.read_bytes() for file in suite.parent.iterdir()}
            for command in (("run", suite), ("compare", suite, suite, *WIDE, "--full")):
                self.assertEqual(self.moved(*command), ["code", "library", "stack", "heap"])
                self.assertNotIn("fixed-layout", codes(self.stored))
            self.assertEqual({file: file.read_bytes() for file in suite.parent.iterdir()}, before)

    def test_code_moves_on_a_file_system_that_makes_no_file_without_a_name(self):
        suite = self.copy("plain", "overlay")
        env = {"LD_PRELOAD": str(BUILD / "tests/libno_unnamed_files.so")}
        self.assertEqual(self.moved("run", suite, env=env), ["code", "library", "stack", "heap"])
        self.assertNotIn("no-fresh-copies", codes(self.stored))

    def test_what_cannot_be_moved_runs_as_it_is_and_says_why(self):
        self.assertEqual(self.moved("run", probe("fixed")), ["library", "stack", "heap"])
        self.assertRegex(*self.messages("fixed-layout"), "probe_fixed.*-pie")
        self.assertEqual(self.moved("run", probe("plain"), "--fixed-layout"), ["stack", "heap"])
        self.assertEqual(len(self.messages("fixed-layout")), 2)
        self.assertEqual(self.moved("run", probe("plain"), env={"PROBE_FILE": "1"})[0], "stack")
        self.assertIn("does not start", self.messages("fixed-layout")[0])
        (self.folder / "a:b").mkdir()
        self.assertNotIn("library", self.moved("run", probe("plain"), env={"TMPDIR": "a:b"}))
        self.assertRegex(*self.messages("fixed-layout"), "libprobe_plain_library.so")

    def test_sides_are_identical_only_if_their_libraries_are_too(self):
        old, new = self.copy("plain", "old"), self.copy("plain", "new")
        self.cases("compare", old, new, *PLACED, *WIDE)
        self.assertIn("identical", codes(self.stored))
        (case,) = self.cases("compare", old, new, *PLACED, *WIDE, "--full").values()
        self.assertNotIn("identical", codes(self.stored))
        self.assertGreaterEqual(len(case["samples"]["change"]), 5)
        with (new.parent / "libprobe_plain_library.so").open("ab") as library:
            library.write(b"\0")
        self.cases("compare", old, new, *PLACED, *WIDE)
        self.assertNotIn("identical", codes(self.stored))

    def test_other_allocators_run_and_count_exactly_or_say_that_they_cannot(self):
        for name in ("plain", "asan", "jemalloc", "tcmalloc_minimal"):
            with self.subTest(name):
                if not probe(name).exists():
                    self.skipTest("it is not installed")
                (case,) = self.cases("run", probe(name), *PLACED).values()
                counts = name in ("plain", "asan")
                self.assertEqual(case.get("allocations"), 3 if counts else None)
                self.assertEqual("no-allocation-counts" in codes(self.stored), not counts)

    def test_a_workers_allocations_count_and_a_background_threads_do_not(self):
        cases = self.cases("run", probe("plain"), "--filter", "^(background|worker)")
        self.assertEqual(cases["background/run"]["allocations"], 0)
        self.assertGreaterEqual(cases["worker/run"]["allocations"], 4)


class OtherRuntimes(DriverTest):
    def test_a_program_whose_streams_write_as_those_of_libcxx_takes_turns(self):
        program = BUILD / "tests/stdio_program"
        for last in "012":
            compare = ("compare", program, program, "--full", *WIDE)
            (case,) = self.cases(*compare, env={"LAST": last}).values()
            self.assertNotIn("whole-launches", codes(self.stored), last)
            self.assertEqual(case["allocations"], 1)

    @unittest.skipUnless(shutil.which("musl-gcc"), "it needs musl")
    def test_a_program_for_musl_is_measured_and_told_what_it_lacks(self):
        source = '#include <stdio.h>\nint main() { puts("job: 5 ns"); }'
        subprocess.run(["musl-gcc", "-xc", "-"], input=source.encode(), cwd=self.folder, check=True)
        pattern = r"--cases=^(?<name>\w+): (?<value>\d+) (?<unit>ns)"
        for side in ("cmd:./a.out", "./a.out"):
            (case,) = self.cases("compare", side, side, pattern, "--full", *WIDE).values()
            self.assertEqual(case["time"]["ns"], 5)
        self.assertIn("musl", said(self.stored))
        self.assertNotIn("static", said(self.stored))
