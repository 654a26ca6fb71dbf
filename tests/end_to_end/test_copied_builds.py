"""A copy of a build folder, whose run path still leads to the original's library."""

import os
import shutil
import subprocess

from driver import DriverTest, codes

PROGRAM = """#include <benchmark/benchmark.h>
extern "C" double seconds();
void job(benchmark::State& state) { for (auto _ : state) state.SetIterationTime(seconds()); }
BENCHMARK(job)->UseManualTime()->Iterations(10);
BENCHMARK_MAIN();
"""
PROJECT = """cmake_minimum_required(VERSION 3.20)
project(work CXX)
find_package(benchmark REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY lib)
add_library(work SHARED work.cpp)
add_executable(bench bench.cpp)
target_link_libraries(bench work benchmark::benchmark)
target_link_options(bench PRIVATE LINKER:--${TAGS}-new-dtags)
"""


class CopiedBuilds(DriverTest):
    def build(self, seconds, tags="enable"):
        (self.folder / "work.cpp").write_text(
            f'extern "C" double seconds() {{ return {seconds}; }}'
        )
        for words in (["-Bbuild", "-GNinja", f"-DTAGS={tags}"], ["--build", "build"]):
            subprocess.run(["cmake", *words], cwd=self.folder, check=True, capture_output=True)

    def ratio(self, *arguments, status):
        (case,) = self.cases("compare", *arguments, "--no-causes", status=status).values()
        return round(case["change"]["ratio"], 2)

    def test_each_side_loads_its_own_library_or_the_comparison_is_refused(self):
        (self.folder / "bench.cpp").write_text(PROGRAM)
        (self.folder / "CMakeLists.txt").write_text(PROJECT)
        for seconds, copy in ((1e-3, "old"), (2e-3, "newer")):
            self.build(seconds)
            shutil.copytree(self.folder / "build", self.folder / copy)
        (self.folder / "alone").mkdir()
        shutil.copy(self.folder / "build/bin/bench", self.folder / "alone")
        self.assertEqual(self.ratio("alone/bench", "build/bin/bench", status=0), 1)
        self.assertEqual(self.ratio("newer/bin", "build/bin", status=0), 1)
        self.assertNotIn("own-library", codes(self.stored))

        self.build(4e-3)
        self.assertEqual(self.ratio("old", "build", "--suite=bin/bench", status=1), 4)
        self.assertIn("own-library", codes(self.stored))
        self.assertEqual(self.ratio("build/bin/bench", "old/bin/bench", status=0), 0.25)
        self.assertEqual(self.ratio("old/bin", "newer/bin", "--fixed-layout", status=1), 2)
        for sign in ("CMakeCache.txt", "build.ninja"):
            (self.folder / "old" / sign).unlink()
        self.assertEqual(self.ratio("old/bin", "build/bin", status=1), 4)

        (self.folder / ".git").mkdir()
        os.utime(self.folder / "alone/bench", (1, 1))
        refusal = self.tare("compare", "alone/bench", "build/bin/bench", status=2).stderr
        self.assertRegex(refusal, "base alone/bench: it loads the head's .*libwork.so")
        shutil.copy2(self.folder / "alone/bench", self.folder / "build/bin/before")
        self.ratio("build/bin/before", "build/bin/bench", status=0)
        self.assertIn("shared-library", codes(self.stored))

        self.build(1e-3, "disable")
        shutil.copytree(self.folder / "build", self.folder / "fixed")
        self.build(2e-3, "disable")
        self.assertIn("$ORIGIN", self.tare("compare", "fixed/bin", "build/bin", status=2).stderr)
