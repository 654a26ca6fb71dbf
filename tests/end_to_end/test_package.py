import os
import shutil
import subprocess
from pathlib import Path

from driver import BUILD, CORES, PROGRAM, ROOT, DriverTest, example, needs_nvcc, with_verdict

IGNORED = [".git", "build", "results", ".mypy_cache", ".ruff_cache"]


class Package(DriverTest):
    """The manual's examples, built against the installed package."""

    def cmake(self, *arguments):
        done = subprocess.run(
            ["cmake", *arguments], cwd=self.folder, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def build(self, installed, files):
        self.cmake("--install", installed, "--prefix", "prefix")
        for name, text in files.items():
            (self.folder / name).write_text(text)
        prefix = f"-DCMAKE_PREFIX_PATH={self.folder}/prefix"
        self.cmake("-S.", "-Bout", "-GNinja", "-DCMAKE_BUILD_TYPE=Release", prefix)
        self.cmake("--build", "out")

    def test_the_core_installs_alone(self):
        self.cmake("-S", ROOT / "core", "-Bcore", "-GNinja")
        files = {
            "CMakeLists.txt": example("docs/core.md", "cmake", "tare_core"),
            "example.cpp": example("docs/core.md", "cpp", "int main"),
        }
        self.build("core", files)
        self.assertEqual(subprocess.check_output([self.folder / "out/example"]), b"2 4 6\n")

    def test_a_users_suite(self):
        files = {
            "CMakeLists.txt": example("docs/suites.md", "cmake", "tare::suite"),
            "mine.cpp": example("docs/suites.md", "cpp", "struct Scaling"),
        }
        self.build(BUILD, files)
        cases = self.cases("run", "out/mine")
        self.assertEqual(len(with_verdict(cases, "new")), 4)
        self.assertIn("-O3 -DNDEBUG -falign-functions=64", self.stored["machine"]["flags"])

    def test_the_numerics_example(self):
        self.cmake("--install", BUILD, "--prefix", "prefix")
        prefix = self.folder / "prefix"
        self.folder = Path(shutil.copytree(prefix / "share/doc/tare/examples/matmul", prefix / "m"))
        inherited = os.getenv("CMAKE_PREFIX_PATH", "")
        env = os.environ | {
            "PATH": f"{prefix}/bin:{os.environ['PATH']}",
            "CMAKE_PREFIX_PATH": f"{prefix}:{inherited}:{ROOT}/build/catch2",
        }
        script = example("examples/matmul/README.md", "sh", "cmake")
        done = subprocess.run(
            ["sh", "-ec", script], cwd=self.folder, env=env, capture_output=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        cases = {case["name"]: case for case in self.read("run.json")["cases"]}
        product = cases["multiply/n:128/threads:1/library"]
        self.assertEqual(product["budget"], {"peak_bytes": 140000, "status": "within"})
        self.assertGreaterEqual(product["peak_bytes"], 128 * 128 * 8)
        self.assertGreater(cases["invert/n:32/newton"]["counters"]["steps"], 1)
        for plot in ("throughput", "bandwidth", *["threads"] * (CORES > 1)):
            self.assertTrue((self.folder / f"report/{plot}.png").exists())
        self.assertEqual(
            (self.folder / "build/suites/matmul-tests").exists(),
            (BUILD / "tests/catch2_program").exists(),
        )

    @needs_nvcc
    def test_a_users_gpu_suite(self):
        files = {
            "CMakeLists.txt": example("docs/gpu.md", "cmake", "tare_add_gpu_suite"),
            "mine.cu": example("docs/gpu.md", "cpp", "struct Floats"),
        }
        self.build(BUILD, files)
        cases = self.cases("run", "out/mine", "--filter", "^kernel")
        self.assertEqual(cases["kernel/arch:sm_90/clear"]["kernel"]["widest_store"], 4)

    @needs_nvcc
    def test_an_optional_search_survives_any_missing_dependency(self):
        self.cmake("--install", BUILD, "--prefix", "prefix")
        (self.folder / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.25)\n"
            "project(mine LANGUAGES CXX CUDA)\n"
            "set(CMAKE_DISABLE_FIND_PACKAGE_${MISSING} ON)\n"
            "find_package(tare QUIET)\n"
            'file(WRITE found "${tare_FOUND}")\n'
        )
        prefix = f"-DCMAKE_PREFIX_PATH={self.folder}/prefix"
        for missing in ("nothing", "benchmark", "tare_core", "CUDAToolkit"):
            with self.subTest(missing):
                self.cmake("-S.", "-Bout", "-GNinja", prefix, f"-DMISSING={missing}")
                found = (self.folder / "found").read_text()
                self.assertEqual(found, "1" if missing == "nothing" else "0")

    def test_fetch_content_builds_none_of_our_cases_or_tests(self):
        origin = self.folder / "origin"
        shutil.copytree(ROOT, origin, ignore=lambda at, _: IGNORED if Path(at) == ROOT else [])
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        for step in (["init", "-b", "main"], ["add", "."], [*identity, "commit", "-m", "All"]):
            subprocess.run(["git", *step], cwd=origin, check=True, capture_output=True)
        fetch = example("docs/install.md", "cmake", "FetchContent").replace(
            "URL_OF_TARE", origin.as_uri()
        )
        project = example("docs/suites.md", "cmake", "tare::suite")
        (self.folder / "CMakeLists.txt").write_text(
            project.replace("find_package(tare REQUIRED)", fetch)
        )
        (self.folder / "mine.cpp").write_text(example("docs/suites.md", "cpp", "struct Scaling"))
        self.cmake(
            "-S.", "-Bout", "-GNinja", "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG="
        )
        self.assertNotRegex(
            (self.folder / "out/build.ninja").read_text(), "suite_core|harness_test"
        )
        self.cmake("--build", "out", "--target", "mine")
        self.assertEqual(
            len(with_verdict(self.cases("run", "out/mine", "--axis=elements=9"), "new")), 2
        )

    def test_the_debian_package_works_far_from_the_build(self):
        if "benchmark_DIR:PATH=/usr/lib" not in (BUILD / "CMakeCache.txt").read_text():
            self.skipTest("a Debian package needs Debian's Google Benchmark")
        subprocess.run(["cpack", "-B", self.folder], cwd=BUILD, check=True, capture_output=True)
        (package,) = self.folder.glob("tare_*.deb")
        self.assertRegex(
            subprocess.check_output(["dpkg-deb", "-f", package, "Depends"], text=True),
            r"libbenchmark1",
        )
        subprocess.run(["dpkg-deb", "-x", package, self.folder / "a root"], check=True)
        prefix = self.folder / "a root/usr"
        for file in (path for path in prefix.rglob("*") if path.suffix in (".cmake", ".py", ".1")):
            self.assertNotIn(str(ROOT), file.read_text(), file)

        self.driver = prefix / "bin/tare"
        self.assertNotIn(bytes(BUILD), self.driver.read_bytes())
        chosen = ("--filter", "^view/pointer/rank:5/layout:strided/view", "--no-causes")
        self.cases("compare", "core", "faulty", *chosen, status=1)
        self.tare("report", "out.json", "--out", "report")
        cases = self.cases("compare", PROGRAM, PROGRAM, "--filter=^sum", "--threshold=100%")
        self.assertEqual(cases["sum"]["allocations"], 0, "the preloaded library was not found")
        self.assertTrue((self.folder / "report/changes.png").exists())
        for job in ("tare-nightly", "tare-pull-request"):
            said = subprocess.check_output([prefix / "bin" / job, "measure", "--help"], text=True)
            self.assertIn("--name", said)
        jobs = prefix / "share/tare/ci"
        self.assertTrue((jobs / (jobs / "driver_path").read_text()).samefile(self.driver))
        version = self.tare("--version").stdout.split()[1]
        self.assertIn(f"_{version}_", package.name)
        self.assertIn(r"\-\-adopt\-budgets", (prefix / "share/man/man1/tare.1").read_text())
        self.assertIn("Apache License", (prefix / "share/doc/tare/LICENSE").read_text())
