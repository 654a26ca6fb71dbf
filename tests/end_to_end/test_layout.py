import re
import unittest

from driver import ROOT

DRIVER = [
    "statistics",
    "model",
    "os",
    "formats",
    "programs",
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
    "harness/gpu": {"gpu", "suite", "tare/suite", "tare/gpu_suite"},
    "harness/compiled": {"compiled", "os", "tare/suite"},
} | {
    f"harness/{layer}": {*DRIVER[: place + 1], "protocol", "tare/suite"}
    for place, layer in enumerate(DRIVER)
}


class Layout(unittest.TestCase):
    def test_includes_point_one_way(self):
        folders = {f"harness/{path.name}" for path in (ROOT / "harness").iterdir() if path.is_dir()}
        self.assertLess(folders, set(ALLOWED))
        for folder, allowed in ALLOWED.items():
            for file in (ROOT / folder).rglob("*.[ch][pu]*"):
                found = re.findall(r'#include (?:"|<(?=tare/))((?:tare/)?[^/.]*)', file.read_text())
                self.assertLessEqual(set(found), allowed, file)
