"""What a Google Benchmark program's names and release say about its cases."""

import json
import sys

from driver import BUILD, ROOT, DriverTest


class Names(DriverTest):
    def program(self, path, times):
        file = self.folder / path
        file.parent.mkdir(exist_ok=True)
        source = (ROOT / "tests/end_to_end/scripted_program.py").read_text()
        file.write_text(f"#!{sys.executable} -IS\n{source}")
        file.chmod(0o755)
        file.with_suffix(".json").write_text(json.dumps(times))
        return file

    def changes(self, *arguments, status):
        cases = self.cases(*arguments, "--no-causes", status=status)
        return {name: case.get("change", {}).get("ratio") for name, case in cases.items()}

    def test_neither_a_suffix_nor_a_release_hides_a_change_or_makes_one(self):
        base = self.program("old/bench", {"a": 100, "t/real_time/threads:4": 25})
        newer = {"context": {"library_version": "v1.9.1"}, "t/real_time/threads:4": 100}
        head = self.program("new/bench", newer | {"a/min_time:2.000": 1000})
        expected = {"a/min_time:2.000": 10, "t/real_time/threads:4": 1}
        self.assertEqual(self.changes("compare", base, head, status=1), expected)
        self.tare("baseline", "update", base, "--json=old.json")
        self.assertEqual(self.changes("compare", "old.json", head, status=1), expected)
        self.assertEqual(self.changes("run", head, status=3), expected)
        self.assertEqual(self.stored["gate"]["reasons"][0]["code"], "time-moved")
        self.tare("baseline", "update", "--from=out.json", "--only-new")
        self.assertEqual(self.changes("run", head, status=3), expected)
        self.tare("baseline", "update", head, "--reason=slower")
        self.assertEqual(self.changes("run", head, status=0), dict.fromkeys(expected, 1))

    def test_an_argument_that_is_named_threads_declares_none(self):
        chosen = "--filter=^(argument|allocate/declared)/"
        cases = self.cases("run", BUILD / "tests/awkward_program", chosen, "--instructions")
        counted = {name: "instructions" in case for name, case in cases.items()}
        self.assertEqual(
            counted, {"argument/threads:2": True, "allocate/declared/threads:2": False}
        )
