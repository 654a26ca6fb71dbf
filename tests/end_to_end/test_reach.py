"""Which cases a change touches, between real builds."""

import json
import platform
import re
import shutil
import subprocess
import unittest
from pathlib import Path

import random_programs
from driver import BUILD, TARE, DriverTest, codes, said

CATCH2 = BUILD / "tests/catch2_program"
QUICK = ("--threshold=900%", "--no-causes", "--window=1ms")
TWIN = """#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <unistd.h>
#include <fstream>
std::string beside() {
  const std::string path = program_invocation_name;
  return path.substr(0, path.rfind('/')) + "/data";
}
void twin(benchmark::State& state) { %s; for (auto _ : state) asm volatile(""); }
BENCHMARK(twin)%s;
"""


class Reach(DriverTest):
    def side(self, build, name):
        return shutil.copytree(BUILD / "tests/reach" / build, self.folder / name) / "reach"

    def touches(self, base, head, *options):
        cases = self.cases("compare", base, head, *QUICK, *options)
        return {name: case.get("touch") for name, case in cases.items()}

    def assert_all_touched(self, base, head, why, chosen="first"):
        self.assertEqual(set(self.touches(base, head, f"--filter={chosen}").values()), {"touched"})
        self.assertIn("all-touched", codes(self.stored))
        self.assertIn(why, said(self.stored))

    def touched_by_constant(self, program, old, new, *options):
        """The cases that are touched in a copy with another constant. There must be others."""
        sections = subprocess.check_output(["readelf", "-SW", program], text=True)
        place = re.search(r"\.rodata +PROGBITS +\w+ (\w+) (\w+)", sections)
        start, size = (int(number, 16) for number in place.groups())
        image = bytearray(program.read_bytes())
        image[start : start + size] = image[start : start + size].replace(old, new)
        head = Path(shutil.copy(program, self.folder))
        head.write_bytes(image)
        touches = self.touches(program, head, *options)
        self.assertIn("untouched", touches.values(), said(self.stored))
        return {name for name, touch in touches.items() if touch == "touched"}

    def test_a_suite_is_touched_by_the_point(self):
        touched = self.touched_by_constant(
            BUILD / "tests/inlined_faulty", b"negative\0", b"positive\0"
        )
        self.assertEqual(touched, {"checked/raw", "checked/grid"})

    @unittest.skipUnless(CATCH2.exists(), "built without Catch2 3")
    def test_a_catch2_program_is_touched_by_the_test(self):
        touched = self.touched_by_constant(
            CATCH2, b"H_PERCENT", b"H_PERCENX", "--filter=only|short"
        )
        self.assertEqual(touched, {"sums/short"})

    def test_each_way_to_a_change_is_followed_and_nothing_else(self):
        touches = self.touches(self.side("base", "base"), self.side("ways", "head"))
        self.assertGreater(len(touches), 20)
        expected = {n: "touched" if n.startswith("reached") else "untouched" for n in touches}
        if platform.machine() == "aarch64":  # There a file's static variables count as one.
            for name in ("spared/scattered", "spared/static_object"):
                del touches[name], expected[name]
        self.assertEqual(touches, expected, said(self.stored))
        names = [each["function"] for each in self.stored["unexecuted"]]
        self.assertEqual(set(names) - {"Shape::steps"}, {"flush", "never_called"})
        self.assertRegex(self.done.stdout, r"The change touches \d+ of \d+ cases")
        self.assertRegex(self.done.stdout, r"never_called\s\(\S*reach_program.cpp:\d+\)")

    def test_a_change_at_the_start_touches_every_case(self):
        base = self.side("base", "base")
        self.assert_all_touched(base, self.side("start", "start"), "steps_at_start")
        self.assert_all_touched(base, self.side("device", "device"), "reaches its start")

    def test_so_does_one_in_a_file_or_a_plug_in(self):
        sides = self.side("base", "base"), self.side("ways", "head")
        for side, steps in zip(sides, ("100", "101"), strict=True):
            side.with_name("steps.txt").write_text(steps)
        self.assert_all_touched(*sides, "steps.txt", "first|files")
        for side in sides:
            side.with_name("steps.txt").write_text("100")
            shutil.copy(side.with_name("libreach.so"), side.with_name("plug-in.so"))
        self.assert_all_touched(*sides, "plug-in.so", "first|files")

    def twins(self, body, registration=""):
        """Two copies of a program with one benchmark, each in a folder of its own."""
        (self.folder / "twin.cpp").write_text(TWIN % (body, registration))
        build = ["c++", "twin.cpp", "-lbenchmark_main", "-lbenchmark"]
        subprocess.run(build, cwd=self.folder, check=True)
        for side in ("a", "b"):
            (self.folder / side).mkdir(exist_ok=True)
            (self.folder / side / "data").write_text(side)
        return [shutil.copy(self.folder / "a.out", self.folder / side) for side in ("a", "b")]

    def test_identical_programs_are_watched_by_whatever_way_they_open_a_file(self):
        for way in ('fclose(fopen(%s, "r"))', "close(open(%s, 0))", "std::ifstream{%s}"):
            self.assert_all_touched(*self.twins(way % "beside().c_str()"), "data", "twin")

    def test_those_that_open_none_pass_without_running_every_slow_case(self):
        twins = self.twins("sleep(2)", "->DenseRange(1, 500)")
        # As with conda, or with the archive's Google Benchmark, the runtimes are not the system's.
        loaded = subprocess.check_output(["ldd", twins[0]], text=True)
        for library in re.findall(r"/\S*/lib(?:stdc\+\+|benchmark)\.so\S*", loaded):
            shutil.copy(library, self.folder)
        env = {"LD_LIBRARY_PATH": str(self.folder)}
        cases = self.cases("compare", *twins, *QUICK, "--max-time=60s", env=env)
        self.assertEqual({case["verdict"] for case in cases.values()}, {"unchanged"})
        self.assertGreater(sum("time" not in case for case in cases.values()), 490)
        (self.folder / "twins.json").write_text(json.dumps(self.stored))
        self.tare("report", "twins.json", "--out=report")
        self.assertIn("500 unchanged", (self.folder / "report/report.md").read_text())

    def test_nothing_is_proved_of_a_stripped_file_that_differs(self):
        for file in ("reach", "libreach.so"):
            sides = self.side("base", f"base-{file}"), self.side("ways", f"head-{file}")
            subprocess.run(["strip", *(side.with_name(file) for side in sides)], check=True)
            self.assert_all_touched(*sides, "stripped")

    def test_full_measures_every_case(self):
        sides = self.side("base", "base"), self.side("ways", "head")
        cases = self.cases("compare", *sides, *QUICK, "--filter=first", "--full")
        self.assertNotIn("touch", cases["spared/first"])
        self.assertGreaterEqual(len(cases["spared/first"]["samples"]["change"]), 8)

    def test_a_loop_gets_other_places_in_its_line_and_the_same_one_on_both_sides(self):
        sides = self.side("base", "base"), self.side("ways", "head")
        for _ in range(3):
            self.cases("compare", *sides, *QUICK, "--filter=scattered", "--full", "--jobs=1")
            timed = (self.folder / "places.txt").read_text().split()[-12:]
            self.assertEqual(timed[::2], timed[1::2])
            if len(set(timed)) > 1:
                return
            (self.folder / "places.txt").unlink()
        self.fail("it never moved")

    def test_no_case_that_a_random_edit_reaches_is_untouched_or_miscomputed(self):
        built = sorted(BUILD.glob("tests/random/[0-9]*"))  # For a machine that has no compiler.
        if not built:
            main = random_programs.compile_main(self.folder)
            built = [random_programs.build(k, main, self.folder / str(k)) for k in (0, 2, 3)]
        spared = found = 0
        for folder in built:
            seed = int(folder.name)
            reached, touched, wrong = random_programs.trial(seed, TARE, folder)
            self.assertEqual((reached - touched, wrong), (set(), set()), seed)
            spared += random_programs.CASES - len(touched)
            found += len(reached)
        self.assertGreater(min(spared, found), 2)
