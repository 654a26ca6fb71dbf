import json
import resource

from driver import TOY, DriverTest, with_verdict

SUM = (TOY, "--filter", "^sum")
SLOW = {"TOY_FROM": "5"}


class Baseline(DriverTest):
    def setUp(self):
        super().setUp()
        self.tare("baseline", "update", *SUM, "--json", "recorded.json")
        (self.file,) = (self.folder / "baselines/toy").iterdir()
        self.before = self.file.read_text()

    def test_a_regression_is_flagged_until_an_update_accepts_it_line_by_line(self):
        self.assertEqual(with_verdict(self.cases("run", *SUM), "regressed", "new"), [])
        cases = self.cases("run", *SUM, status=1, env=SLOW)
        slow = ["sum/rank:5/count:1000/view", "sum/rank:6/count:1000/view"]
        self.assertEqual(with_verdict(cases, "regressed"), slow)
        self.assertEqual(cases[slow[0]]["change"]["basis"], "overhead")

        update = ("baseline", "update", TOY, "--filter", "rank:[56].*view")
        self.assertIn("--reason", self.tare(*update, status=2).stderr)
        done = self.tare(*update, "--reason", 'checks "everything"', env=SLOW)
        self.assertRegex(done.stdout, rf"updated +{slow[0]} +[\d.]+x +[\d.]+x")
        changed = set(self.file.read_text().splitlines()) - set(self.before.splitlines())
        self.assertEqual(sorted(json.loads(line.rstrip(","))["name"] for line in changed), slow)
        self.tare("run", *SUM, env=SLOW)
        self.assertIn('checks "everything"', self.tare("baseline", "show", TOY).stdout)

    def test_missing_is_only_what_the_suite_has_lost(self):
        drop = {"TOY_DROP": "1"}
        gone = ["sum/rank:6/count:1000/raw", "sum/rank:6/count:1000/view"]
        self.assertEqual(with_verdict(self.cases("run", *SUM, env=drop), "missing"), gone)
        self.tare("run", *SUM, "--fail-on", "missing", status=1, env=drop)
        for narrower in (["--axis", "rank=3"], ["--shard", "2/2"]):
            cases = self.cases("run", *SUM, *narrower, env=drop)
            self.assertEqual(with_verdict(cases, "missing"), [])
        self.assertEqual(with_verdict(self.cases("run", *SUM, "--axis", "count=9"), "missing"), [])

        self.tare("baseline", "update", TOY, "--filter", "rank:6", "--reason", "gone", env=drop)
        self.assertEqual(len(json.loads(self.file.read_text())["cases"]), 6)

    def test_a_size_that_was_asked_for_is_kept_by_later_runs_and_updates(self):
        self.tare("baseline", "update", *SUM, "--axis", "count=500", "--axis", "rank=3")
        self.tare("run", *SUM, "--fail-on", "missing")
        self.tare("baseline", "update", *SUM, "--reason", "again")
        self.assertEqual(len(json.loads(self.file.read_text())["cases"]), 10)

    def test_too_little_time_passes_nothing_and_records_nothing(self):
        hurried = (*SUM, "--max-time", "300ms")
        self.assertEqual(with_verdict(self.cases("run", *hurried, status=3), "unchanged"), [])
        self.tare("baseline", "update", *hurried, "--reason", "r", status=3)
        self.assertEqual(self.file.read_text(), self.before)

    def test_a_run_with_a_failed_case_is_refused(self):
        update = ("baseline", "update", TOY, "--filter", "^sum|wrong", "--reason", "r")
        self.assertIn("fault/wrong failed", self.tare(*update, status=3).stderr)
        self.assertEqual(self.file.read_text(), self.before)

    def test_a_write_that_fails_at_any_point_damages_nothing(self):
        update = ("baseline", "update", "--from", "recorded.json", "--reason", "again")
        for limit in (0, 1, len(self.before) // 2, len(self.before)):
            done = self.tare(
                *update,
                status=2,
                preexec_fn=lambda size=limit: resource.setrlimit(
                    resource.RLIMIT_FSIZE, (size, size)
                ),
            )
            self.assertIn("cannot write", done.stderr)
            self.assertEqual(self.file.read_text(), self.before)
            self.assertEqual(list(self.file.parent.iterdir()), [self.file])

    def test_a_malformed_baseline_is_named_and_left_alone(self):
        self.file.write_text(self.before[:400])
        for command in (["run"], ["baseline", "update", "--reason", "r"], ["baseline", "show"]):
            self.assertRegex(self.tare(*command, *SUM, status=2).stderr, f"{self.file.name}.*line")
        self.assertEqual(self.file.read_text(), self.before[:400])

    def test_a_result_file_serves_as_a_baseline(self):
        self.file.unlink()
        self.tare("run", *SUM, "--baseline", "recorded.json", status=1, env=SLOW)

    def test_an_update_never_rewrites_a_result_file_as_a_baseline(self):
        recorded = (self.folder / "recorded.json").read_text()
        update = ("baseline", "update", *SUM, "--baseline", "recorded.json", "--reason", "r")
        self.assertIn("result file", self.tare(*update, status=2).stderr)
        self.assertEqual((self.folder / "recorded.json").read_text(), recorded)

    def test_adopted_budgets_gate_without_a_baseline(self):
        self.budgets({"pattern": "rank:3", "overhead": 99})
        self.tare(
            "baseline", "update", "--from", "recorded.json", "--adopt-budgets", "--reason", "r"
        )
        self.file.unlink()
        cases = self.cases("run", *SUM, status=1, env={"TOY_FROM": "3"})
        self.assertEqual(len(with_verdict(cases, "over-budget")), 3)
        self.assertEqual(cases["sum/rank:3/count:1000/view"]["budget"]["overhead"], 99)
