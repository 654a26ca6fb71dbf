"""`tare history` on generated result files."""

import json
import random
import subprocess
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


class Runs(DriverTest):
    def setUp(self):
        super().setUp()
        random.seed(1)
        (self.folder / "runs").mkdir()

    def write(self, name, contents):
        (self.folder / "runs" / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / "runs" / name).write_text(json.dumps(contents))

    def runs(self, cases_of, count=40):
        for k in range(count):
            head = {"format": 1, "date": day(k), "commit": f"c{k}"}
            self.write(f"{k}.json", head | {"cases": cases_of(k)})

    def benchmark_run(self, name, k, times, **context):
        rows = [{"name": key, "real_time": value} for key, value in times.items()]
        self.write(name, {"context": {"date": day(k), **context}, "benchmarks": rows})


class Series(Runs):
    def test_an_axis_from_the_names_selects_cases(self):
        for k in range(3):
            self.benchmark_run(f"{k}.json", k, {"sum/n:8": 1, "sum/n:512": 2})
        self.assertEqual(list(self.cases("history", "runs", "--axis=n=512")), ["sum/n:512"])
        refusal = self.tare("history", "runs", "--axis=n=9", status=2).stderr
        self.assertIn("it takes 8, 512", refusal)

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
        self.assertIn("at run 26 (2025-01-26, commit c25)", self.done.stdout)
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

    def test_a_count_steps_exactly_where_it_changes(self):
        for k, count in enumerate([500] * 50 + [550] + [640] * 20):
            self.benchmark_run(f"{k}.json", k, {"a": count})
        self.assertEqual(places(self.cases("history", "runs", status=1)["a"]), [50, 51])

    def test_a_counter_may_spike_dip_and_leave_zero(self):
        counts = {
            "dip": lambda k: 4 if k == 10 else 5,
            "spikes": lambda k: 6 if k in (5, 11, 29) else 5,
            "leaves": lambda k: int(k >= 20),
            "negative": lambda k: -1,
        }
        for k in range(30):
            rows = [{"name": name, "real_time": 1, "n": of(k)} for name, of in counts.items()]
            self.write(f"{k}.json", {"benchmarks": rows})
        cases = self.cases("history", "runs", "--metric=n:lower", "--verbose", status=1)
        self.assertEqual(
            {name: (entry["verdict"], places(entry)) for name, entry in cases.items()},
            {
                "dip": ("unchanged", [10, 11]),
                "spikes": ("regressed", [5, 6, 11, 12, 29]),
                "leaves": ("regressed", [20]),
            },
        )
        self.assertNotIn("0000", self.done.stdout)
        self.assertIn("without a usable value in any run, such as negative", self.done.stdout)


class Findings(Runs):
    def test_small_steps_in_much_noise_join_the_commit_that_the_others_found(self):
        for k in range(60):
            times = {
                f"n{n}": random.gauss(100, 3) * (1.05 + n / 10000) ** (k >= 30) for n in range(300)
            }
            self.benchmark_run(f"{k}.json", k, times, commit=f"c{k}")
        cases = self.cases("history", "runs", status=1)
        self.assertLess(sum("drift" in entry for entry in cases.values()), 6)
        self.assertLessEqual(len(self.done.stdout.splitlines()), 30)

    def test_classes_without_dates_share_the_finding_of_a_commit(self):
        for k in range(60):
            row = {"name": "a", "real_time": 200 if k % 20 >= 10 else 100}
            context = {"commit": f"c{k % 20}", "num_cpus": 1 + k // 20}
            self.write(f"{k}.json", {"context": context, "benchmarks": [row]})
        self.cases("history", "runs", status=1)
        self.assertEqual([len(finding["moves"]) for finding in self.stored["findings"]], [3])

    def test_one_commit_that_slows_300_cases_is_one_short_finding(self):
        self.runs(
            lambda k: [case(f"n{n}", 100 * (1.05 + n / 500) ** (k >= 25)) for n in range(300)]
        )
        self.cases("history", "runs", status=1)
        (finding,) = self.stored["findings"]
        self.assertEqual((finding["last_before"], finding["first_after"]), (24, 25))
        ratios = [move["ratio"] for move in finding["moves"]]
        self.assertEqual((len(ratios), ratios), (300, sorted(ratios, reverse=True)))
        self.assertLessEqual(len(self.done.stdout.splitlines()), 30)
        self.assertTrue(self.done.stdout.startswith("Commit c25\n300 cases got worse"))
        self.assertIn("n0 ", self.tare("history", "runs", "--verbose", status=1).stdout)

    def test_long_names_fit_the_terminal(self):
        self.runs(lambda k: [case("long/" * 400, 200 if k >= 25 else 100)])
        for command in (["history", "runs", "-v"], ["compare", "runs/0.json", "runs/30.json"]):
            text = self.tare(*command, status=1, env={"COLUMNS": "60"}).stdout
            self.assertEqual(max(map(len, text.splitlines())), 60)

    def test_what_still_stands_comes_first_and_a_gap_makes_a_range(self):
        def cases_of(k):
            sparse = [case("sparse", 150 if k >= 12 else 100)] if k % 5 == 0 or k < 9 else []
            return [case("mended", 900 if 20 <= k < 30 else 100), *sparse]

        self.runs(cases_of)
        text = self.tare("history", "runs", status=1).stdout
        titles = [line for line in text.splitlines() if line.startswith("Commit")]
        self.assertEqual(titles, ["Commits c10..c15", "Commit c30", "Commit c20"])

    def test_a_step_between_two_runs_of_one_commit_does_not_blame_it(self):
        for k in range(20):
            self.benchmark_run(f"{k}.json", k, {"a": 200 if k >= 10 else 100}, commit="same")
        self.assertIn("The commit did not change", self.tare("history", "runs", status=1).stdout)

    def test_git_gives_subjects_links_and_the_commits_that_were_never_measured(self):
        def git(*words):
            named = ["git", "-c", "user.name=t", "-c", "user.email=t@invalid", *words]
            return subprocess.check_output(named, cwd=self.folder, text=True).strip()

        git("init", "-q")
        git("remote", "add", "origin", "https://user:secret@example.com/a/b.git")
        ids = []
        for k in range(20):
            git("commit", "--allow-empty", "-qm", f"Change {k}")
            ids.append(git("rev-parse", "HEAD"))
            if k != 12:
                times = {"a": 300 if k >= 6 else 100, "b": 200 if k >= 12 else 100}
                self.benchmark_run(f"{k}.json", k, times, git_commit=ids[k])
        self.cases("history", "runs", status=1)
        self.assertIn(f"Commit {ids[6][:10]}: Change 6\n", self.done.stdout)
        self.assertIn(f"Commits {ids[11][:10]}..{ids[13][:10]}, up to: Change 13", self.done.stdout)
        self.assertEqual(self.stored["commit_url"], "https://example.com/a/b/commit/{}")


class CommitsAndClasses(Runs):
    def test_the_commit_is_found_under_its_usual_keys_or_a_named_one(self):
        keys = ["GIT_COMMIT_HASH", "git_commit", "commit", "Git-SHA", "commitId", "build"]
        for k, key in enumerate(keys):
            self.benchmark_run(f"{k}.json", k, {"a": 1}, **{key: f"c{k}"})
        for options, commits in (
            ((), "c0 c1 c2 c3 c4 -"),
            (("--commit-key=BUILD",), "- - - - - c5"),
        ):
            self.cases("history", "runs", *options)
            self.assertEqual(
                [run.get("commit", "-") for run in self.stored["runs"]], commits.split()
            )
        self.assertIn("build", self.tare("history", "runs", "--commit-key=x", status=2).stderr)

    def test_compilers_keys_and_folders_tell_classes_apart(self):
        for k in range(24):
            side = "ab"[k // 12]
            times = {"a": 100 + 30 * (k // 12)}
            self.benchmark_run(f"keyed/{k}.json", k, times, runner=side)
            self.benchmark_run(f"built/{k}.json", k, times, compiler=side)
            self.benchmark_run(f"filed/{side}/nightly/{k}.json", k, times)
        for folder, *options in (
            ["built"],
            ["keyed", "--class-key=runner"],
            ["filed", "--class-path=1"],
            ["filed", "--class-path=-2"],
            ["filed", "--class-path=(.)/nightly"],
        ):
            self.cases("history", f"runs/{folder}", *options)
            self.assertEqual([places(entry) for entry in self.stored["cases"]], [[], []], options)
        self.tare("history", "runs/filed/a", "runs/filed/b", "--class-path=-2")
        self.tare("history", "runs/filed", status=1)
        self.tare("history", "runs/filed", "--class-path=3", status=2)

    def test_a_class_that_stopped_is_listed_apart_but_one_that_runs_seldom_is_judged(self):
        for is_run, status in ((lambda k: k < 20, 0), (lambda k: k % 12 == 0, 1)):
            self.runs(
                lambda k, is_run=is_run: [case("a", 100)]
                + [case("b", 200 if k >= (48 if is_run(84) else 10) else 100, cpu="B")] * is_run(k),
                count=96,
            )
            text = self.tare("history", "runs", status=status).stdout
            self.assertEqual("Class 2 is B. It has stopped" in text, status == 0)
            self.assertEqual("got worse" in text, status == 1)

    def test_a_nightly_class_has_not_stopped_after_one_busy_day(self):
        for k in range(60):
            if k < 40:
                self.benchmark_run(f"night{k}.json", k, {"a": 100 + k // 25 * 50}, commit=f"c{k}")
            self.benchmark_run(
                f"{k}.json", min(k, 39 + k / 100), {"a": 1}, commit=f"c{k}", num_cpus=2
            )
        self.tare("history", "runs", status=1)

    def test_a_renamed_case_is_suggested_and_then_keeps_its_history(self):
        self.runs(lambda k: [case("add/large", 100) if k < 20 else case("sum/large", 150)])
        entry = '{"from": "add", "to": "sum"}'
        self.assertIn(entry, self.tare("history", "runs").stdout)
        (self.folder / "baselines").mkdir()
        (self.folder / "baselines/renamed.json").write_text(
            f'{{"format": 1, "renamed": [{entry}]}}'
        )
        (found,) = self.cases("history", "runs", status=1).values()
        self.assertEqual((found["name"], places(found)), ("sum/large", [20]))
