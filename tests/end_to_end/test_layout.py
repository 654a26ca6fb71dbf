import importlib
import re
import unittest

from driver import ROOT

DRIVER = [
    "statistics",
    "model",
    "os",
    "formats",
    "revisions",
    "programs",
    "changes",
    "sampling",
    "judge",
    "causes",
    "report",
    "workflows",
    "cli",
]
# For each folder, the first parts of the paths that its files may include.
ALLOWED = {
    "core": {"tare/core"},
    "kernels": {"kernels"},
    "cases": {"cases", "kernels", "tare/core", "tare/suite", "tare/gpu_suite"},
    "harness/include": {"tare/suite"},
    "harness/protocol": {"protocol", "tare/suite"},
    "harness/suite": {"suite", "protocol", "tare/suite"},
    "harness/turns": {"turns", "protocol", "suite"},
    "harness/reads": set(),
    "harness/trace": {"protocol"},
    "harness/sampler": {"sampler", "protocol", "suite", "waits"},
    "harness/clocks": {"clocks", "protocol", "waits"},
    "harness/waits": {"waits"},
    "harness/gpu": {"gpu", "suite", "tare/suite", "tare/gpu_suite"},
    "harness/compiled": {"compiled", "os", "tare/suite"},
} | {
    f"harness/{layer}": {*DRIVER[: place + 1], "protocol", "tare/suite"}
    for place, layer in enumerate(DRIVER)
}
RELEASED_NAMES = """
AllocationCount Axis AxisValue Coordinates Device DeviceStatus DeviceTaken Family FamilyDefinition
KernelFacts KernelRecord KernelRecords Output Point Skip Slice Stopwatch Suite VariantDefinition
case_name combinations declare host_allocations keep numbers opaque poison_byte recorded_kernels
repetition repetition_of serve sizes to_string words
"""


def driver_files():
    return [file for layer in DRIVER for file in (ROOT / "harness" / layer).rglob("*.[ch]pp")]


class Layout(unittest.TestCase):
    def test_includes_point_one_way(self):
        folders = {f"harness/{path.name}" for path in (ROOT / "harness").iterdir() if path.is_dir()}
        self.assertLess(folders, set(ALLOWED))
        for folder, allowed in ALLOWED.items():
            for file in (ROOT / folder).rglob("*.[ch][pu]*"):
                found = re.findall(r'#include (?:"|<(?=tare/))((?:tare/)?[^/.]*)', file.read_text())
                self.assertLessEqual(set(found), allowed, file)

    def test_only_cli_prints_and_only_the_gate_chooses_a_status(self):
        for file in driver_files():
            text = file.read_text()
            if file.parent.name != "cli":
                self.assertNotRegex(text, r"std::c(out|err)|\bf?printf\(|fmt::print", file)
            if file.name != "gate.cpp":
                self.assertNotRegex(text, r"Status::regression|[^=!]= Status::(?!passed)", file)

    def test_nothing_outside_a_frameworks_folder_includes_from_it(self):
        for file in driver_files():
            for folder in re.findall(r'#include "programs/(\w+)/', file.read_text()):
                self.assertEqual(file.parent, ROOT / "harness/programs" / folder, file)

    def test_every_header_opens_with_what_it_is_for(self):
        folders = ("core", "kernels", "cases", "harness", "benchmarks", "tests")
        headers = [file for folder in folders for file in (ROOT / folder).rglob("*.hpp")]
        self.assertGreater(len(headers), 50)
        for file in headers:
            self.assertRegex(file.read_text(), r"\A(//.*\n)+#pragma once", file)

    def test_the_namespace_that_suites_open_gains_no_name_that_could_clash_with_theirs(self):
        names = set()
        for file in (ROOT / "harness/include/tare").rglob("*.hpp"):
            text = re.sub(r"(?s)namespace [\w:]*(detail|gpu) \{.*?\}  // n", "", file.read_text())
            text = re.sub(r"__attribute__\S* *", "", text)
            kinds = r"^(?:struct|class|enum class|using|concept) (\w+)|^[\w].*?(\w+)(?:\(| =)"
            names |= {"".join(found) for found in re.findall(kinds, text, re.MULTILINE)}
        self.assertEqual(names, set(RELEASED_NAMES.split()))

    def test_no_file_counts_on_the_fmt_header_that_newer_releases_have_emptied(self):
        for file in (ROOT / "harness").rglob("*.[ch][pu]*"):
            self.assertNotIn("<fmt/core.h>", file.read_text(), file)

    def test_only_one_file_looks_for_cuda_since_debians_cmake_needs_help_with_that(self):
        files = [ROOT / "CMakeLists.txt"]
        for folder in ("benchmarks", "cases", "cmake", "core", "harness", "packaging", "tests"):
            files += [*(ROOT / folder).rglob("CMakeLists.txt"), *(ROOT / folder).rglob("*.cmake")]
        searching = [file.name for file in files if re.search(r"\(CUDAToolkit\b", file.read_text())]
        self.assertEqual(searching, ["cuda_toolkit.cmake"])

    def test_the_benchmarks_borrow_only_helpers_that_exist_and_read_no_page_themselves(self):
        borrowed = []
        for script in (ROOT / "benchmarks").glob("*.py"):
            text = script.read_text()
            for module in re.findall(r'import_module\("(\w+)"\)', text):
                borrowed += re.findall(rf"\b({module})\.(\w+)", text)
        self.assertTrue(borrowed)
        for module, name in borrowed:
            self.assertTrue(hasattr(importlib.import_module(module), name), f"{module}.{name}")
            # No test would notice if the example that a benchmark asks for left its page.
            self.assertNotIn(name, ("example", "workflow", "guides_workflow"))
