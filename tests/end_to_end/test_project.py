"""A project in one command: tare.toml, the programs that tare finds, and benchmarks that change."""

import json
import os
import shutil
import signal
import subprocess
import time

from driver import BRIEFLY, BUILD, PROGRAM, TARE, TOY, codes, said
from repository import ONE_CASE, RepositoryTest, build_with

WRAPPED = BUILD / "tests/wrapped_program"
BENCHMARK = """#include <benchmark/benchmark.h>
#include "library.hpp"
void NAME(benchmark::State& state) { for (auto _ : state) work(COUNT); }
BENCHMARK(NAME);
"""
BUILD_ALL = "build = 'c++ $CXXFLAGS -I. bench/*.cpp -lbenchmark_main -lbenchmark -o program'"
LIBRARY = 'inline void work(long n) { for (long k = 0; k != n * TIMES; ++k) asm volatile(""); }\n'


class ProjectTest(RepositoryTest):
    def tare(self, *arguments, env=None, **options):
        return super().tare(*arguments, env=self.env | (env or {}), **options)

    def project(self, text="", name="cat name"):
        return {"tare.toml": f"build = '''{build_with(name)}'''\n{text}"}

    def families(self, *arguments):
        cases = self.cases(*arguments).values()
        return {case["family"] for case in cases if case["family"].startswith("sum")}


class ProjectFile(ProjectTest):
    def test_compare_alone_judges_the_working_tree_against_main_from_any_folder(self):
        settings = f"filter = '{ONE_CASE[1]}'  # One\nthreshold = '300%'\n[compare]\nverbose = true"
        first = self.commit(self.project(settings) | {"name": "a", "sub/file": ""})
        self.git("switch", "-c", "topic")
        self.commit({"other": ""})
        self.folder /= "sub"
        (case,) = self.cases("compare").values()
        self.assertEqual((self.stored["base_commit"], case["change"]["threshold"]), (first, 3))
        (case,) = self.cases("compare", "--threshold=200%").values()
        self.assertEqual(case["change"]["threshold"], 2)
        self.tare("run", BRIEFLY)
        self.assertTrue((self.folder.parent / "results").exists())

    def test_a_stale_local_main_is_not_the_base(self):
        self.commit(self.project() | {"name": "a"})
        self.clone()
        latest = self.commit({"other": ""}, at=self.remote)
        self.git("fetch")
        self.git("switch", "-c", "topic", "origin/main")
        self.cases("compare", *ONE_CASE, "--threshold=300%")
        self.assertEqual(self.stored["base_commit"], latest)

    def test_one_build_is_the_working_trees_or_a_revisions(self):
        self.commit(self.project(name="cat name # and no comment\n") | {"name": "old"})
        self.write({"name": "new"})
        self.assertEqual(self.families("list"), {"sum_new"})
        self.assertEqual(self.families("list", "git:main", "toy"), {"sum_old"})
        self.assertEqual(self.families("list", TOY), {"sum"})

    def test_arguments_reach_the_programs_of_revisions_alone(self):
        self.commit({"tare.toml": "command = 'echo'\ncases = 'none'\narguments = ['-x']"})
        self.assertIn("takes no arguments", self.tare("list", status=2).stderr)
        self.tare("list", "cmd:true")

    def test_a_mistake_is_named_with_its_line_and_the_nearest_key(self):
        for text, message in [
            ("\nbiuld = 'make'", "tare.toml:2: unknown key 'biuld'; the nearest is 'build'"),
            ("max_time = '1m'", "the nearest is 'max-time'"),
            ("[compar]\nfull = true", "unknown command 'compar'; the nearest is 'compare'"),
            ("[list]\nthreshold = '3%'", "unknown key 'threshold'"),
            ("build = make", "tare.toml:1: "),
            ('filter = "\\d"', "single quotes"),
            ("arguments = '-a -b'", "expected a list"),
            ("threshold = 3", "tare.toml: --threshold: a threshold is a percentage"),
            ("full = 'yes'", "tare.toml: full is true or false"),
        ]:
            self.write({"tare.toml": text})
            self.assertIn(message, self.tare("compare", status=2).stderr)

    def test_each_side_may_have_its_own_build(self):
        self.commit(self.project(name="echo same # fast\n"))
        other = "--base-build=" + build_with("echo same # slow\n")
        self.cases("compare", "git:.", "git:.", other, *ONE_CASE, "--threshold=300%")
        self.assertEqual(self.done.stderr.count("Building"), 2)
        self.assertRegex(said(self.stored), r"base's build command has `slow.*\n.*head's `fast")


class Finding(ProjectTest):
    def suites(self, *chosen):
        cases = self.cases("list", "git:main", f"--build=cp -r '{self.home}/made' build", *chosen)
        return {case["suite"] for case in self.stored["cases"]} if cases else None

    def test_programs_are_found_at_any_depth_and_nothing_else_is_run(self):
        self.commit({})
        made = self.home / "made"
        for path in ("perf/a/one", "perf/b/two", "three", "_deps/theirs"):
            self.copy_of(PROGRAM if path == "three" else WRAPPED, made / path)
        shutil.copy(shutil.which("sleep"), made / "perf/unit_test")
        self.wrapped("touch", made / "script")
        self.assertEqual(self.suites(), {"one", "two", "three"})
        for chosen, expected in [
            ("one", {"one"}),
            ("perf/", {"one", "two"}),
            ("build/perf/b", {"two"}),
            ("t*", {"two", "three"}),
            ("perf/*/o?e", {"one"}),
        ]:
            self.assertEqual(self.suites(f"--suite={chosen}"), expected, chosen)
        refusal = self.tare("list", "git:main", f"--build=cp -r '{made}' build", "won", status=2)
        self.assertIn("it has one, two, three", refusal.stderr)

    def test_the_file_that_a_refusal_prints_builds_the_benchmarks(self):
        top = "cmake_minimum_required(VERSION 3.20)\nproject(a NONE)\n"
        copy = f'file(COPY "{WRAPPED}" DESTINATION ${{CMAKE_CURRENT_BINARY_DIR}})\n'
        behind_option = (
            'option(A_BENCHMARKS "")\nif(A_BENCHMARKS)\nadd_subdirectory(bench)\nendif()'
        )
        excluded = (
            "enable_language(CXX)\nset(NAME timed)\n"
            "add_executable(${NAME} EXCLUDE_FROM_ALL a.cpp)\n"
            "target_link_libraries(timed benchmark_main benchmark)"
        )
        source = BENCHMARK.replace("NAME", "raw_sum").replace("COUNT", "1")
        source = source.replace("(raw_sum);", '(raw_sum)->ArgName("n")->Arg(1000);')
        sources = {"bench/a.cpp": source, "bench/library.hpp": LIBRARY.replace("TIMES", "1")}
        apart = 'option(A_OLD_BENCH "")'
        for rest, own in ((behind_option, copy), (apart, top + copy), (behind_option, excluded)):
            (self.folder / "tare.toml").unlink(missing_ok=True)
            self.commit({"CMakeLists.txt": top + rest, "bench/CMakeLists.txt": own} | sources)
            refusal = self.tare("compare", status=2).stderr
            self.assertRegex(refusal, r"look like benchmarks: A_\w+\.")
            self.assertEqual("build = " in refusal.split("Building")[0], rest == apart)
            self.write({"tare.toml": refusal.split("into tare.toml:\n")[-1]})
            self.assertIn("raw_sum/n:1000", self.tare("list").stdout)


class ChangedBenchmarks(ProjectTest):
    def sources(self, times, **counts):
        files = {"library.hpp": LIBRARY.replace("TIMES", str(times))}
        for name, count in counts.items():
            files[f"bench/{name}.cpp"] = BENCHMARK.replace("NAME", name).replace(
                "COUNT", str(count)
            )
        return files

    def test_an_edited_benchmark_is_named_and_a_taken_one_is_judged(self):
        settings = f"{BUILD_ALL}\nthreshold = '100%'\nno-causes = true"
        self.commit({"tare.toml": settings} | self.sources(16, edited=100))
        self.write(self.sources(1, edited=1600, added=100))
        cases = self.cases("compare")
        self.assertEqual(
            (cases["edited"]["verdict"], cases["added"]["verdict"]), ("unchanged", "new")
        )
        self.assertIn("own-source", codes(cases["edited"]))
        self.assertIn("--take bench/added.cpp --take bench/edited.cpp", said(self.stored))
        cases = self.cases("compare", "--take=bench")
        self.assertEqual([case["verdict"] for case in cases.values()], ["improved"] * 2)
        self.assertNotIn("edited-benchmarks", codes(self.stored))

    def test_an_interrupt_at_any_launch_keeps_the_comparison_of_edited_sources(self):
        starts, out = self.home / "starts", self.home / "out.json"
        counter = f'#include <cstdio>\nint mark = fputc(0, fopen("{starts}", "a"));'
        self.commit({"tare.toml": BUILD_ALL, "bench/mark.cpp": counter} | self.sources(1, a=1000))
        self.write(self.sources(1, a=1001))
        command = [TARE, "compare", "--threshold=0.1%", "--max-time=5m", "--json", out]
        for launches in (8, 20, 40):
            starts.write_text("")
            out.unlink(missing_ok=True)
            env, quiet = os.environ | self.env, subprocess.DEVNULL
            driver = subprocess.Popen(command, cwd=self.folder, env=env, stdout=quiet, stderr=quiet)
            self.addCleanup(driver.kill)
            while starts.stat().st_size < launches and driver.poll() is None:
                time.sleep(0.005)
            driver.send_signal(signal.SIGINT)
            self.assertEqual(driver.wait(20), 130)
            self.assertEqual(json.loads(out.read_text())["cases"][0]["name"], "a")

    def test_nothing_can_be_taken_from_a_head_that_is_no_revision(self):
        self.commit(self.project() | {"name": "a"})
        refusal = self.tare("compare", "git:main", TOY, "--take=name", status=2).stderr
        self.assertIn("needs a head such as git:.", refusal)

    def test_what_is_taken_is_just_what_its_revision_has(self):
        self.commit(self.project(name="cat d/*") | {"d/a": "1", "d/b": "2"})
        self.git("tag", "old")
        self.git("rm", "d/a")
        self.commit({"d/b": "3"})
        self.assertEqual(self.families("list", "git:old"), {"sum_12"})
        self.assertEqual(self.families("list", "git:old", "--take=main:d"), {"sum_3"})
        self.assertEqual(self.families("list", "git:old", "--take=main:d/b"), {"sum_13"})
        for content in "45":
            self.write({"d/c": content})
            self.assertEqual(self.families("list", "git:old", "--take=.:d/"), {f"sum_3{content}"})
        for taken, why in [
            ("main:.", "within the"),
            ("main:../x", "within the"),
            ("main:e", "no such"),
            ("new:d", "does not exist"),
        ]:
            self.assertIn(why, self.tare("list", "git:old", f"--take={taken}", status=2).stderr)
