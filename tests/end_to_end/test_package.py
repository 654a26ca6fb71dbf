import re
import subprocess

from driver import BUILD, ROOT, DriverTest, needs_nvcc, with_verdict


def example(page, language, containing):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    (block,) = (block for block in blocks if containing in block)
    return block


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

    @needs_nvcc
    def test_a_users_gpu_suite(self):
        files = {
            "CMakeLists.txt": example("docs/gpu.md", "cmake", "tare_add_gpu_suite"),
            "mine.cu": example("docs/gpu.md", "cpp", "struct Floats"),
        }
        self.build(BUILD, files)
        cases = self.cases("run", "out/mine", "--filter", "^kernel")
        self.assertEqual(cases["kernel/arch:sm_90/clear"]["kernel"]["widest_store"], 4)

    def test_includes_point_only_backwards(self):
        layers = ["statistics", "results", "measure", "judge", "report", "cli"]
        for place, layer in enumerate(layers):
            for file in (ROOT / "harness" / layer).iterdir():
                included = set(re.findall(r'#include "(\w+)/', file.read_text()))
                self.assertFalse(included & set(layers[place + 1 :]), file)
        for file in (ROOT / "core").rglob("*.hpp"):
            self.assertNotRegex(file.read_text(), r'#include "(?!tare/core)', file)
