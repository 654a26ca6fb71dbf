"""Files as people save them, and output that cannot be written."""

import gzip
import itertools
import json
import subprocess

from driver import DriverTest
from test_history import case

RESULT = json.dumps({"format": 1, "cases": [case("é", 100, samples={"ns": [99, 100, 101]})]})
BENCHMARK = json.dumps({"benchmarks": [{"name": "é", "real_time": 5}]}, ensure_ascii=False)
RULES = {
    "budgets": '{"format": 1, "rules": [{"pattern": "é", "overhead": 2}]}',
    "renamed": '{"format": 1, "renamed": [{"from": "é", "to": "b"}]}',
}
# What was done to the file, and the word that must name it.
DAMAGE = [
    (lambda text: text.encode("utf-16"), "UTF-16"),
    (lambda text: text.replace(r"\u00e9", "é").encode("latin-1"), "not UTF-8"),
    (lambda text: gzip.compress(text.encode()), "compressed"),
    (lambda text: text[:-1].encode(), "cut off"),
    (lambda text: b"", "empty"),
    (lambda text: f"{text[:-1]},}}".encode(), "comma"),
    (lambda text: text.replace('"', "“", 1).encode(), "straight double quotes"),
    (lambda text: f"{{\n<<<<<<< HEAD\n{text[1:]}".encode(), "merge conflict"),
    (lambda text: b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
]


class Files(DriverTest):
    def test_each_reader_names_what_is_wrong_and_takes_what_is_only_saved_otherwise(self):
        (self.folder / "baselines").mkdir()
        (self.folder / "sound.json").write_text(RESULT)
        readers = [("in.json", text, ("export", "in.json")) for text in (RESULT, BENCHMARK)]
        for name, text in RULES.items():
            readers.append((f"baselines/{name}.json", text, ("history", "sound.json")))
        for name, text, command in readers:
            file = self.folder / name
            for damage, cause in DAMAGE:
                file.write_bytes(damage(text))
                self.assertRegex(self.tare(*command, status=2).stderr, f"{name}.*{cause}")
            file.write_text("\ufeff" + text.replace(", ", ",\r\n") + "\r\n")
            shown = self.tare(*command).stdout
            file.write_text(text)
            self.assertEqual(shown, self.tare(*command).stdout)

    def test_the_order_of_a_results_fields_makes_no_difference(self):
        cases = [
            case("a", 1, time={"value": value, "low": value, "high": value}) for value in (2, 8)
        ]
        fields = [("format", 1), ("metric", "items_per_second"), ("cases", None)]
        fields.append(("later", {"a": 1, "cases": {}}))  # As a later release might add.
        shown = set()
        for order in itertools.permutations(fields):
            for name, one in zip(("old.json", "new.json"), cases, strict=True):
                (self.folder / name).write_text(json.dumps(dict(order) | {"cases": [one]}))
            shown.add(json.dumps(self.cases("compare", "old.json", "new.json")))
        self.assertEqual(len(shown), 1)
        self.assertIn('"value": 8', shown.pop())

    def test_every_failed_write_is_status_2(self):
        (self.folder / "in.json").write_text(RESULT)
        self.tare("history", "in.json", "--json", "history.json")
        for command in (
            ["export", "in.json", "--out", "/dev/full"],
            ["history", "in.json", "--json", "/dev/full"],
            ["compare", "in.json", "in.json", "--json", "/dev/full"],
        ):
            self.assertIn("No space", self.tare(*command, status=2).stderr)
        self.tare(
            "report", "history.json", "--out", "in.json/x", status=2, env={"TARE_PYTHON": "-"}
        )
        for command in (["export", "in.json"], ["history", "in.json"], ["--help"], ["--version"]):
            with open("/dev/full", "w") as full:
                done = subprocess.run(
                    [self.driver, *command], cwd=self.folder, stdout=full, stderr=subprocess.PIPE
                )
            self.assertEqual(done.returncode, 2, command)
            self.assertIn(b"No space", done.stderr)
