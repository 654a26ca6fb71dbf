"""The manual's workflows and both actions, as their YAML has them, in somebody else's project."""

import re
import shutil
import subprocess

from adopter import AdopterTest, nightly_job, pull_request_job, work, workflow
from driver import ROOT
from fake_gh import BOT, TOKEN

# For the tests that are about the steps, and not about what is measured.
QUICK = {
    "build": "sh build.sh",
    "options": "--suite=toy --filter=^sum.*/rank:6/count:1000/ --threshold=100%",
}


def builds(job):
    return re.findall(r"Building (\w+)", job.log)


class Adoption(AdopterTest):
    def test_a_slow_pull_request_goes_red_and_the_night_names_the_commit(self):
        self.fill_the_cache()
        job = self.run_job(self.new_job("schedule", {}), nightly_job(), True)
        self.assertEqual((builds(job), self.github()["issues"]), ([self.first], []))

        self.git("switch", "--create", "topic")
        event = self.push("Do it twenty times", work(20))
        culprit = event["pull_request"]["head"]["sha"]
        others = [{"id": k, "on": 7, "user": {"login": "someone"}, "body": ""} for k in range(120)]
        faults = [
            {"method": "GET", "status": 502},
            {"method": "POST", "status": 502, "works": True},
        ]
        self.set_github(comments=others, faults=faults)
        job = self.new_job("pull_request", event)
        (job.workspace / "prepared").write_text("By an earlier step")
        self.as_in_a_container(job)
        self.run_job(job, pull_request_job(), False)
        self.assertTrue((job.workspace / "prepared").exists())
        self.assertEqual((builds(job), job.saved), ([culprit], []), "the night has built the base")
        self.assertEqual(len(job.summaries), 1)
        (comment,) = self.github()["comments"][120:]
        self.assertIn("2 regressed", comment["body"])
        image = min(self.assert_images_are_published(comment["body"])).removeprefix(self.raw)
        shown = subprocess.check_output(["git", "show", f"tare-data:{image}"], cwd=self.remote)
        self.assertTrue(shown.startswith(b"\x89PNG"))
        self.assertEqual(
            subprocess.run(["grep", "-rq", TOKEN, self.folder / "runner"]).returncode, 1
        )

        event = self.push("Do it once", work(1))
        self.run_job(self.new_job("pull_request", event), pull_request_job(), True)
        (edited,) = self.github()["comments"][120:]
        self.assertEqual((edited["id"], edited["user"]["login"]), (comment["id"], BOT))
        self.assertIn(event["pull_request"]["head"]["sha"], edited["body"])
        self.assertNotIn("regressed", edited["body"])

        self.git("switch", "main")
        self.git("merge", culprit)
        self.commit("Touch nothing")
        self.git("push", "origin", "main")
        self.run_job(self.new_job("schedule", {}), nightly_job(), False)
        (issue,) = self.github()["issues"]
        self.assertEqual(issue["body"].count(f"Slower since {culprit}"), 2, issue["body"])
        self.assert_images_are_published(issue["body"])


class Steps(AdopterTest):
    def setUp(self):
        super().setUp()
        self.env["TARE_PYTHON"] = str(self.folder / "bin/blank")
        self.git("checkout", "HEAD~", "--", "build.sh", "toy.settings")
        self.first = self.commit("Go back to the toy")
        self.git("push", "origin", "main")
        self.prefix = self.folder / "an installation"
        self.install(self.prefix)
        self.quick = QUICK | {"prefix": str(self.prefix)}

    def test_the_jobs_of_a_matrix_overwrite_nothing(self):
        event = self.push("Slow down", self.toy(TOY_FROM=6))
        matrix = [{"compiler": "g++"}, {"compiler": "g--"}]
        for values in matrix * 2:
            job = self.new_job("pull_request", event, values)
            self.run_job(job, pull_request_job(), False, **self.quick)
        self.assertEqual((len(builds(job)), job.saved), (1, []), "the base is cached")
        self.assertEqual(len(list(self.folder.glob("artifacts/*"))), 2)
        self.assertEqual(len(self.github()["comments"]), 2)
        for comment in self.github()["comments"]:
            self.assert_images_are_published(comment["body"])

        self.set_github(comments=[])
        shutil.rmtree(self.folder / "artifacts")
        event = self.push("From a fork", source="someone/project")
        for values in matrix:
            job = self.new_job("pull_request", event, values)
            self.run_job(job, pull_request_job(), False, **self.quick)
        self.assertEqual(self.github()["comments"], [])
        run = {"event": "pull_request", "head_sha": self.git("rev-parse", "HEAD"), "id": 1}
        run |= {"head_branch": "topic", "head_repository": {"full_name": "someone/project"}}
        run |= {"display_title": "From a fork", "conclusion": "failure", "html_url": "https://run"}
        job = self.new_job("workflow_run", {"workflow_run": run})
        self.run_job(job, workflow("[Performance]")["jobs"]["comment"], True, prefix=self.prefix)
        self.assertEqual([file.name for file in job.workspace.iterdir()], [".git"])
        (comment,) = self.github()["comments"]
        self.assertEqual(len(re.findall("## CPU cases: `compiler-g-", comment["body"])), 2)
        self.assertEqual(len(self.assert_images_are_published(comment["body"])), 2)

    def test_an_earlier_shallow_checkout_with_lfs_files_on_an_enterprise_server(self):
        self.use_server("https://github.test")
        self.git("lfs", "install")
        self.git("lfs", "track", "toy.settings")
        self.commit("Keep the settings in LFS", self.toy(TOY_FROM=9))
        self.git("lfs", "push", "--all", "origin")
        self.git("push", "origin", "main")
        event = self.push("Slow down", self.toy(TOY_FROM=6))
        self.git("lfs", "push", "--all", "origin")
        job = self.new_job("pull_request", event)
        earlier = f"git clone --depth=1 {self.remote.as_uri()} . && echo made >>.gitignore"
        self.assertTrue(job.run([{"run": earlier}]), job.log)
        self.run_job(job, pull_request_job(), False, **self.quick)
        self.assertIn("made", (job.workspace / ".gitignore").read_text())
        self.assertTrue((job.workspace / "vendor/sum.hpp").exists())
        (comment,) = self.github()["comments"]
        self.assertIn("1 regressed", comment["body"])
        self.assert_images_are_published(comment["body"])

    def test_a_used_workspace_stops_neither_job_and_the_build_sees_no_stray_variable(self):
        self.quick["build"] = f"env >{self.folder}/variables; sh build.sh"
        event = self.push("Change a file", {"work.hpp": "", "new": ""})
        for name, steps in (("pull_request", pull_request_job()), ("schedule", nightly_job())):
            for changed in ("work.hpp", "new", "suite.cpp"):
                job = self.new_job(name, event if name == "pull_request" else {})
                earlier = f"git clone {self.remote.as_uri()} . && echo >>{changed} && touch kept"
                self.assertTrue(job.run([{"run": earlier}]), job.log)
                self.run_job(job, steps, True, **self.quick, cache=False)
                self.assertTrue((job.workspace / "kept").exists())
            seen = set(re.findall(r"(?m)^(\w+)=", (self.folder / "variables").read_text()))
            ours = ("TARE_", "GITHUB_", "GIT_", "GH_", "LD_PRELOAD", "ASAN_OPTIONS", "LANGUAGE")
            added = {one for one in seen - job.env.keys() if not one.startswith(ours)}
            self.assertLessEqual(added, {"_", "PWD", "OLDPWD", "SHLVL", "CFLAGS", "CXXFLAGS"})
            self.assertEqual("GH_TOKEN" in seen, name == "schedule")

    def test_only_the_release_of_these_sources_is_used_and_it_needs_no_apt(self):
        checksum = ["bash", "-c", "source scripts/setup.sh && sources_checksum"]
        sources = self.prefix / "share/tare/sources"
        sources.write_bytes(subprocess.check_output(checksum, cwd=ROOT))
        version = subprocess.check_output([self.prefix / "bin/tare", "--version"], text=True)
        self.release(f"v{version.split()[1]}", self.prefix)
        sources.write_text("Of another commit")
        self.release("edge", self.prefix)
        if not shutil.which("git", path=self.env["PATH"]):
            self.skipTest("nvcc lies beside git, and cannot be hidden")
        for command in ("apt-get", "dpkg-query", "sudo"):
            self.script(f"bin/{command}", "exit 1")
        event = self.push("Slow down", self.toy(TOY_FROM=6))
        job = self.run_job(self.new_job("pull_request", event), pull_request_job(), False, **QUICK)
        self.assertIn("1 regressed", self.github()["comments"][0]["body"])
        self.assertEqual([key for key in job.saved if "installed" in key], [])

        self.release(f"v{version.split()[1]}", self.prefix)
        job = self.run_job(self.new_job("pull_request", event), pull_request_job(), False, **QUICK)
        self.assertIn("No release of OWNER/tare has an archive of this commit", job.log)
        self.assertFalse((job.temp / "tare.installed").exists())

    def test_shards(self):
        quick = self.quick | {"options": "--suite=toy --filter=^sum.*/rank:[56] --threshold=100%"}
        jobs = workflow("conclude: true")["jobs"]
        for shard in jobs["measure"]["strategy"]["matrix"]["shard"]:
            self.run_job(
                self.new_job("schedule", {}, {"shard": shard}), jobs["measure"], True, **quick
            )
        self.assertEqual(self.published(), [])
        mixed = self.new_job("schedule", {}, {"shard": "1/2", "compiler": "gcc"})
        self.assertIn("a name", self.run_job(mixed, jobs["measure"], False).log)
        self.run_job(self.new_job("schedule", {}), jobs["conclude"], True, prefix=self.prefix)
        self.assertEqual([path.split("/")[1] for path in self.published("results")], ["cpu"])

    def test_the_commands_of_the_gitlab_example(self):
        jobs = workflow("CI_PIPELINE_SOURCE", "yml")
        self.script("bin/gh", "exit 1")
        env = self.env | {"PATH": f"{self.prefix}/bin:{self.env['PATH']}"}
        env = {name: value for name, value in env.items() if not name.startswith("GITHUB_")}
        env |= {"CI_MERGE_REQUEST_DIFF_BASE_SHA": self.first, "CI_PROJECT_DIR": str(self.work)}
        env |= {"CI_SERVER_PROTOCOL": "https", "CI_SERVER_PORT": "8443"}
        env |= {"CI_SERVER_HOST": "host", "CI_PROJECT_PATH": "project", "TARE_TOKEN": "token"}
        self.git(
            "config",
            "--global",
            f"url.{self.remote}.insteadOf",
            "https://tare:token@host:8443/project.git",
        )
        variables = "".join(
            f'export {name}="{value}"\n' for name, value in jobs["variables"].items()
        )
        variables += f"export TARE_BUILD_COMMAND='sh build.sh' SUITES='{QUICK['options']}'\n"

        def status_of(name):
            script = variables + "\n".join(jobs[name]["script"])
            done = subprocess.run(
                ["sh", "-ec", script], cwd=self.work, env=env, capture_output=True
            )
            self.assertIn(done.returncode, (0, 1), done.stderr)
            self.assertTrue(
                all((self.work / path).exists() for path in jobs["default"]["cache"]["paths"])
            )
            return done.returncode

        self.assertEqual(status_of("nightly"), 0)
        culprit = self.commit(
            "Slow down", self.toy(TOY_FROM=6) | {".gitignore": "results\n.tare\n"}
        )
        self.assertEqual([status_of("merge-request"), status_of("nightly")], [1, 1])
        self.assertTrue((self.work / "results/pull-request/cpu/index.html").exists())
        self.assertIn(
            f"Slower since {culprit}", (self.work / "results/nightly/issue.md").read_text()
        )
        self.assertEqual(len(self.published("results")), 2)

    def test_git_gets_the_token_for_this_server_only(self):
        def password_for(host):
            ask = f"source '{ROOT}/ci/action/credentials.sh'; found=$(git credential fill)"
            ask += ' && git credential approve <<<"$found" && echo "$found"'
            env = self.env | {"GH_TOKEN": TOKEN, "GIT_TERMINAL_PROMPT": "0"}
            asked = f"protocol=https\nhost={host}\n"
            return subprocess.run(
                ["bash", "-c", ask], input=asked, env=env, capture_output=True, text=True
            ).stdout

        self.git("config", "--global", "credential.helper", "store")
        self.assertIn(f"password={TOKEN}\n", password_for("github.com"))
        self.assertEqual(password_for("elsewhere.invalid"), "")
        self.assertFalse((self.folder / ".git-credentials").exists())

    def test_every_action_that_is_used_is_pinned_to_a_commit(self):
        text = "".join(file.read_text() for file in (ROOT / ".github").rglob("*.yml"))
        used = re.findall(r"uses: ([^.].*)", text)
        self.assertGreater(len(used), 10)
        for action in used:
            self.assertRegex(action, r"@[0-9a-f]{40} # v")
