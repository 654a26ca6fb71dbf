import json
import shutil
import subprocess
from shlex import quote

from fake_gh import BOT
from hosted import BUILD_SCRIPT, GPU, HOSTILE, NO_GPU, JobTest

MARKER = "<!-- tare: nightly -->"
# Only the nightly profile has this count.
RANK_6 = "--filter=^sum.*/rank:6/count:2000/"
TOY = ["--build=sh build.sh", "--suite=toy"]


def on_another_machine(case):
    case["machine"]["cpu"] = "Another"


class Nightly(JobTest):
    def setUp(self):
        super().setUp()
        self.out = self.work / "results/nightly"

    def measure(self, *arguments, **options):
        return self.job("nightly.py", "measure", RANK_6, *arguments, "--threshold=100%", **options)

    def conclude(self, *arguments, **options):
        return self.job("nightly.py", "conclude", "--publish", *arguments, **options)

    def night(self, *arguments, status=0):
        self.measure(*TOY, *arguments, status=2 if status == 2 else 0)
        self.conclude(status=status)

    def issues(self):
        own = (item for item in self.github()["issues"] if item["user"]["login"] == BOT)
        return [item for item in own if "pull_request" not in item]

    def issue(self):
        (only,) = (item for item in self.issues() if item["state"] == "open")
        return only["body"]

    def states(self):
        return [item["state"] for item in self.issues()]

    def anchor(self):
        return self.published_json("nightly.json")["lanes"]["cpu"]["anchor"]

    def recorded_overhead(self):
        (path,) = self.published("baselines/toy")
        cases = self.published_json(path)["cases"]
        (case,) = (c for c in cases if c["axes"]["rank"] == 6 and c["variant"] == "view")
        return case["overhead"]["ratio"]

    def commit_baseline(self, *selection, edit=on_another_machine):
        subprocess.run(["sh", "build.sh"], cwd=self.work, check=True)
        toy = self.work / "build/suites/toy"
        self.cases("run", toy, "--profile=nightly", *(selection or [RANK_6]))
        for case in self.stored["cases"]:
            edit(case)
        (self.folder / "out.json").write_text(json.dumps(self.stored))
        folder = f"--baselines={self.work}/baselines"
        self.tare("baseline", "update", "--from=out.json", folder, "--reason=Intended")
        return self.commit("Update the baseline")

    def test_a_night_takes_its_programs_from_the_project_file(self):
        self.commit("Describe the project", {"tare.toml": "build = 'sh build.sh'"})
        self.measure()
        outcome = json.loads((self.out / "cpu/1-of-1/outcome.json").read_text())
        self.assertIn("toy", outcome["suites"])
        self.assertEqual(outcome["errors"], {})

    def test_a_slowdown_is_bisected_once_and_reported_until_it_is_accepted(self):
        others = [
            {"number": k, "state": "open", "user": {"login": "someone"}, "body": MARKER}
            for k in range(110)
        ]
        self.set_github(issues=others)
        for shard in ("1/2", "2/2"):
            self.measure(*TOY, "--shard", shard)
        self.conclude()
        self.assertEqual(set(self.github()["calls"]), {"GET"})
        self.assertLess(self.recorded_overhead(), 3)

        self.commit("Touch nothing")
        culprit = self.commit(f"Slow down {HOSTILE}", self.toy(TOY_FROM=6))
        self.commit("Touch nothing")
        self.night(status=1)
        self.assertEqual(self.commands().count("bisect"), 1)
        self.assertIn(f"Slower since {culprit}", self.issue())
        self.assertIn("Against the budgets and the baseline:", self.issue())
        self.assert_stays_text(self.issue())
        self.assert_images_are_published(self.issue())
        self.assertIn("history/cpu/index.html", self.published())

        head = self.commit("Accept less than there is", self.accepted(ratio=3))
        self.night(status=1)
        self.assertNotIn("bisect", self.commands())
        self.assertIn(f"Slower since {culprit}", self.issue())
        self.assertIn(head, self.issue())
        self.assertEqual(self.anchor(), self.first)

        head = self.commit("Accept it", self.accepted(ratio=100))
        self.night()
        self.assertEqual((self.states(), self.anchor()), (["closed"], head))
        self.assertGreater(self.recorded_overhead(), 5)
        self.assertEqual(self.published_json("nightly.json")["lanes"]["cpu"]["findings"], [])
        self.assertEqual(self.github()["issues"][:110], others)
        self.conclude()
        self.assertEqual(len(self.published("results")), 4)
        self.assertEqual(len(self.published("paired")), 4)
        self.assertEqual(self.published("reports"), [])

    def test_a_removal_fails_until_it_is_accepted_even_with_another_machines_baseline(self):
        ranks = "--filter=^sum.*/rank:[56]/count:2000/"
        anchor = self.commit_baseline(ranks)
        self.commit("Remove a rank", self.toy(TOY_DROP=1))
        self.night(ranks, status=1)
        self.assertIn("missing", self.issue())
        self.assertEqual((self.anchor(), self.published("baselines")), (anchor, []))

        head = self.commit("Accept it", self.accepted(removed=True))
        self.night(ranks)
        self.assertEqual((self.states(), self.anchor()), (["closed"], head))
        self.assertEqual(len(self.published("baselines")), 1)

    def test_a_baseline_update_elsewhere_replaces_an_anchor_that_no_longer_builds(self):
        needy = {
            "build.sh": f"test ! -e {quote(str(self.folder))}/upgraded || exit 1\n{BUILD_SCRIPT}"
        }
        self.commit("Need an old tool", needy)
        old = self.commit_baseline()
        self.commit("Need it no more", {"build.sh": BUILD_SCRIPT})
        self.night()
        self.assertEqual(self.anchor(), old)

        (self.folder / "upgraded").touch()
        shutil.rmtree(self.folder / ".cache/tare")
        self.commit("Slow down", self.toy(TOY_FROM=6))
        self.night(status=2)
        self.assertIn("The anchor no longer builds", self.issue())
        self.assertIn("regressed", self.issue())
        self.assertEqual((self.anchor(), len(self.published("results"))), (old, 2))

        update = self.commit_baseline()
        self.commit("Touch nothing")
        self.night()
        self.assertEqual((self.states(), self.anchor()), (["closed"], update))
        self.assertGreater(self.recorded_overhead(), 5)

    def test_a_rehearsal_publishes_nothing_and_a_bisect_stops_at_its_cap(self):
        self.commit_baseline()
        hanging = self.commit(
            "Hang the build", self.toy(TOY_FROM=6) | {"build.sh": "exec sleep 600"}
        )
        self.commit("Mend the build", {"build.sh": BUILD_SCRIPT})
        self.measure(*TOY, "--bisect-seconds=3")
        self.job("nightly.py", "conclude", status=1)
        text = (self.out / "issue.md").read_text()
        self.assertRegex(text, "tare bisect 'sum.*--build=sh build.sh.* --suite=toy")
        self.assertIn(f"One of 2: {hanging}", text)
        self.assert_stays_text(text)
        self.assertEqual((self.github()["calls"], self.published()), ([], []))

    def test_times_that_move_against_the_baseline_are_left_to_the_pairing(self):
        alone = "--filter=^barrier"
        faster = {"ns": 0.01, "low": 0.01, "high": 0.01}
        self.commit_baseline(alone, edit=lambda case: case.update(time=faster))
        self.night(alone)
        self.assertIn("time-not-gated", (self.out / "cpu/run.json").read_text())
        self.assertEqual(self.issues(), [])

    def test_the_default_build_is_the_drivers_own_and_optimised(self):
        project = """cmake_minimum_required(VERSION 3.20)
            project(toy NONE)
            file(APPEND $ENV{HOME}/build-types "${CMAKE_BUILD_TYPE};")
            execute_process(COMMAND sh build.sh WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})"""
        self.commit("Build with CMake", {"CMakeLists.txt": project})
        self.measure("--suite=toy")
        self.assertEqual((self.folder / "build-types").read_text(), "Release;")

    def test_a_command_that_prints_its_cases_is_followed_and_bisected(self):
        given = ["--command=cat times", "--cases=(?<name>.+): (?<value>.+) (?<unit>.+)"]
        self.commit("Print times", {"times": "sort: 100 ms\n"})
        self.job("nightly.py", "measure", *given)
        self.conclude()
        culprit = self.commit("Slow down", {"times": "sort: 120 ms\n"})
        self.job("nightly.py", "measure", *given)
        self.conclude(status=1)
        self.assertIn(f"Slower since {culprit}", self.issue())
        self.job("pull_request.py", "measure", "--base=HEAD~1", *given, status=1)

    def test_a_missing_shard_is_an_error(self):
        self.measure(*TOY, "--shard=1/2")
        self.conclude(status=2)
        self.assertIn("The shards could not be joined", self.issue())
        self.commit("Break the build", {"build.sh": "exit 1"})
        self.conclude(status=2)
        self.assertIn("no shard has a result", self.issue())
        self.night(status=2)
        self.assertIn("does not build", self.issue())
        self.assertEqual(self.published("results"), [])

    def test_the_jobs_of_a_matrix_share_the_issue_until_one_no_longer_runs(self):
        self.measure(*TOY, "--name=sound")
        self.racing(
            lambda: self.conclude("--name=sound"), lambda: self.conclude("--name=broken", status=2)
        )
        self.assertIn("## CPU cases: `broken`", self.issue())
        self.assertEqual([path.split("/")[1] for path in self.published("results")], ["cpu-sound"])
        self.conclude("--name=sound")
        self.assertIn("broken", self.issue())

        # It does not miss the case that only the other lane has.
        self.measure(
            *TOY, "--name=narrow", "--filter=^sum.*/rank:[56]/count:2000/", env={"TOY_DROP": "1"}
        )
        self.conclude("--name=narrow")
        self.assertEqual(len(self.published("named")), 2)

        self.git("clone", "--branch=tare-data", self.remote, self.folder / "data")
        remembered = self.published_json("nightly.json")
        remembered["lanes"]["cpu-broken"]["concluded"] = "2020-01-01T00:00:00+00:00"
        del remembered["lanes"]["cpu-sound"]["concluded"]  # As the first release wrote it.
        (self.folder / "data/nightly.json").write_text(json.dumps(remembered))
        self.git("-C", self.folder / "data", "commit", "--all", "--message=Let time pass")
        self.git("-C", self.folder / "data", "push")
        self.conclude("--name=sound")
        self.assertEqual(self.states(), ["closed"])

    def test_both_lanes_push_at_once_and_absent_gpu_results_go_stale(self):
        self.measure(*TOY)
        self.measure(*GPU)
        self.racing(
            lambda: self.conclude("--gpu-days=3"), lambda: self.conclude("--gpu", "--gpu-days=3")
        )
        for folder in ("results/cpu", "results/gpu", "baselines/toy", "baselines/gpu"):
            self.assertEqual(len(self.published(folder)), 1, folder)
        lanes = self.published_json("nightly.json")["lanes"]
        self.assertEqual([lane["anchor"] for lane in lanes.values()], [self.first] * 2)
        self.assertEqual(self.issues(), [])

        self.measure(*GPU, env=NO_GPU)
        self.conclude("--gpu", status=3)
        self.conclude("--gpu-days=3")
        self.assertIn("## GPU cases", self.issue())
        self.assertNotIn("stale", self.issue())
        self.conclude("--gpu-days=0.000001", status=3)
        self.assertIn("The GPU results are stale", self.issue())
        self.conclude()
        self.assertEqual(self.states(), ["closed"])


class Sha256(JobTest):
    object_format = "sha256"

    def test_two_nights_are_stored(self):
        for status, settings in enumerate(({}, {"TOY_FROM": 6})):
            commit = self.commit("A day's work", self.toy(**settings))
            self.job("nightly.py", "measure", RANK_6, *TOY, "--threshold=100%")
            self.job("nightly.py", "conclude", "--publish", status=status)
        self.assertIn(f"Slower since {commit}", self.github()["issues"][0]["body"])
        self.assertEqual(len(self.published("results")), 2)
