"""`tare history` on generated result files."""

import json
import random
from datetime import datetime, timedelta

from driver import DriverTest


def day(number):
    return f"{datetime(2025, 1, 1) + timedelta(days=number):%FT%TZ}"


def case(name, value, cpu="A", **fields):
    ns = value * random.gauss(1, 0.01)
    timed = {"time": {"ns": ns, "low": ns, "high": ns}, "machine": {"cpu": cpu}}
    return {"suite": "s", "name": name, "axes": {}, "version": 1} | timed | fields


def places(entry):
    return [step["index"] for step in entry["steps"]]


class HistoryTest(DriverTest):
    def setUp(self):
        super().setUp()
        random.seed(1)
        (self.folder / "runs").mkdir()

    def write(self, name, contents):
        (self.folder / "runs" / name).write_text(json.dumps(contents))

    def runs(self, cases_of, count=40):
        for k in range(count):
            head = {"format": 1, "date": day(k), "commit": f"c{k}"}
            self.write(f"{k}.json", head | {"cases": cases_of(k)})

    def test_steps_drift_and_outliers(self):
        self.runs(
            lambda k: [
                case("step", 120 if k >= 25 else 100),
                case("mended", 120 if 10 <= k < 20 else 100),
                case("faster", 50 if k >= 25 else 100),
                case("drift", 100 + k / 2),
                case("outlier", 300 if k in (7, 39) else 100),
            ]
        )
        cases = self.cases("history", "runs", status=1)
        self.assertEqual(
            {name: (entry["verdict"], places(entry)) for name, entry in cases.items()},
            {
                "step": ("regressed", [25]),
                "mended": ("unchanged", [10, 20]),
                "faster": ("improved", [25]),
                "drift": ("regressed", []),
                "outlier": ("unchanged", []),
            },
        )
        [step] = cases["step"]["steps"]
        self.assertEqual((step["file"], step["commit"]), ("runs/25.json", "c25"))
        self.assertAlmostEqual(step["ratio"], 1.2, delta=0.02)
        self.assertAlmostEqual(cases["drift"]["drift"]["ratio"], 1.2, delta=0.02)
        self.assertIn("at run 25 (2025-01-26, commit c25)", self.done.stdout)
        self.assertEqual(list(self.cases("history", "runs", "--filter", "mend")), ["mended"])
        self.tare("history", "runs", "--threshold", "30%")
        self.tare("history", "runs", "--filter", "nothing", status=3)

    def test_the_commit_date_orders_runs_before_the_run_date_and_the_name(self):
        for k in range(20):
            head = {"format": 1, "date": day(100 - k), "commit_date": day(k)}
            self.write(f"{k * 7 % 20}.json", head | {"cases": [case("a", 200 if k >= 14 else 100)]})
        self.assertEqual(places(self.cases("history", "runs", "runs/0.json", status=1)["a"]), [14])
        self.assertEqual(len(self.stored["runs"]), 20)

    def test_another_machine_or_version_is_no_step(self):
        self.runs(
            lambda k: [
                case("moved", 200 if k >= 20 else 100, cpu="B" if k >= 20 else "A"),
                case("rewritten", 200 if k >= 20 else 100, version=1 + k // 20),
                case("just rewritten", 200 if k >= 37 else 100, version=1 + k // 37),
            ]
        )
        cases = self.cases("history", "runs")
        self.assertEqual([places(entry) for entry in self.stored["cases"]], [[]] * 4)
        self.assertEqual(cases["just rewritten"]["verdict"], "new")
        self.assertIn("Class 2 is B.", self.done.stdout)

    def test_cases_come_and_go(self):
        def cases_of(k):
            late = [case("late", 200 if k >= 30 else 100)] if k >= 10 and k % 2 == 0 else []
            gone = [case("gone", 200 if k >= 10 else 100)] if k < 20 else []
            return [case("a", 1, verdict="failed") if k == 5 else case("a", 100), *late, *gone]

        self.runs(cases_of)
        cases = self.cases("history", "runs", status=1)
        self.assertEqual(places(cases["late"]), [30])
        self.assertEqual((cases["gone"]["verdict"], places(cases["gone"])), ("skipped", [10]))
        self.assertNotIn(5, cases["a"]["series"]["runs"])

    def test_overheads_count_where_a_case_has_them(self):
        steady = {"ratio": 1, "low": 1, "high": 1}
        kinds = {"view": {"overhead": steady}, "raw": {"reference": True}}
        self.runs(lambda k: [case(n, 200 if k >= 20 else 100, **kinds[n]) for n in kinds])
        cases = self.cases("history", "runs")
        self.assertEqual((cases["view"]["verdict"], places(cases["view"])), ("unchanged", []))
        self.assertEqual((cases["raw"]["verdict"], places(cases["raw"])), ("inconclusive", [20]))

    def test_google_benchmark_files_and_their_counters(self):
        for k in range(20):
            row = {"name": "BM_a", "real_time": 5, "time_unit": "us"}
            row["items_per_second"] = 500 if k >= 12 else 1000
            context = {"date": day(k), "num_cpus": 4, "host_name": f"runner-{k}"}
            self.write(f"{k}.json", {"context": context, "benchmarks": [row]})
        self.assertEqual(self.cases("history", "runs")["BM_a"]["series"]["values"], [5000] * 20)
        entry = self.cases("history", "runs", "--metric", "items_per_second", status=1)["BM_a"]
        self.assertEqual([(step["index"], step["ratio"]) for step in entry["steps"]], [(12, 2)])

    def test_what_is_no_run_is_left_out_of_a_folder_and_refused_by_name(self):
        self.runs(lambda k: [case("a", 100)], count=8)
        self.tare("history", "runs", "--json", "runs/history.json")
        self.write("pair.json", {"format": 1, "base": "x", "head": "y", "cases": [case("a", 9)]})
        (self.folder / "runs/cut.json").write_text('{"benchmarks": [')
        self.assertEqual(len(self.cases("history", "runs")["a"]["series"]["runs"]), 8)
        warnings = self.done.stderr
        for name, why in [("pair", "comparison"), ("cut", "cut off"), ("history", "history")]:
            self.assertRegex(warnings, f"left out: runs/{name}.json.*{why}")
            self.assertIn(why, self.tare("history", "runs", f"runs/{name}.json", status=2).stderr)
        (self.folder / "empty").mkdir()
        self.tare("history", "empty", status=2)
        self.tare("history", "absent", status=2)
