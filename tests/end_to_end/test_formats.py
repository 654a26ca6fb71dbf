import json
import subprocess
import sys

import jsonschema
from driver import ROOT, TOY, DriverTest, example

CHOSEN = ("--filter", "^sum/rank:5|^fault/(skip|crash)")


def closed(schema):
    """The published schema allows fields of later releases. Today's must all be in it."""
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if "properties" in schema else {}
    return {key: closed(value) for key, value in schema.items()} | extra


def validate(kind, text):
    schema = json.loads((ROOT / f"docs/schemas/{kind}.schema.json").read_text())
    jsonschema.validate(json.loads(text), closed(schema))


class Formats(DriverTest):
    def test_committed_and_documented_files_fit_their_schemas(self):
        for file in (*ROOT.glob("baselines/**/*.json"), *ROOT.glob("tests/data/*/*.json")):
            with self.subTest(file):
                validate(
                    file.stem if file.stem in ("budgets", "accepted") else "results",
                    file.read_text(),
                )
        validate("budgets", example("docs/formats.md", "json", '"rules"'))
        validate("accepted", example("docs/formats.md", "json", '"accepted"'))
        validate("renamed", example("docs/formats.md", "json", '"renamed"'))
        with self.assertRaises(jsonschema.ValidationError):
            validate("results", '{"format": 1, "cases": [{"name": "a"}]}')

    def test_real_output_fits_its_schema(self):
        slow = self.copy_of(TOY, "slow/toy", TOY_FROM=5, TOY_DROP=1)
        self.tare("baseline", "update", TOY, "--filter", "^sum/rank:[56]", "--adopt-budgets")
        self.tare("run", slow, *CHOSEN, "--shard=1/2", "--json=run.json", status=1)
        self.tare("compare", TOY, slow, *CHOSEN, "--json=compare.json", status=1)
        self.tare("history", "results", "--json=history.json")
        self.tare("list", TOY, "--json=list.json")
        for file in self.folder.rglob("*.json"):
            with self.subTest(file):
                validate("budgets" if file.stem == "budgets" else "results", file.read_text())

    def test_compare_py_reads_an_export(self):
        for name, suite in (("a", TOY), ("b", self.copy_of(TOY, "slow/toy", TOY_FROM=5))):
            self.tare("run", suite, *CHOSEN, "--json=run.json", status=3)
            self.tare("export", "run.json", "--out", f"{name}.json")
        tool = [sys.executable, "/usr/share/benchmark/compare.py", "-d", "diff.json"]
        subprocess.run(
            [*tool, "benchmarks", "a.json", "b.json"],
            cwd=self.folder,
            check=True,
            capture_output=True,
        )
        rows = {row["name"]: row for row in json.loads((self.folder / "diff.json").read_text())}
        self.assertGreater(rows["sum/rank:5/count:1000/view_median"]["measurements"][0]["time"], 4)
        self.assertLess(rows["sum/rank:5/count:1000/view"]["utest"]["time_pvalue"], 0.01)
        self.assertNotIn("fault/crash", rows)
