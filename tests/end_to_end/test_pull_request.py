import json
import os
import random
import runpy
import shutil
import unittest
from concurrent.futures import ThreadPoolExecutor
from shlex import quote

from driver import ROOT, TARE
from fake_gh import BOT, REPOSITORY
from hosted import GPU, HOSTILE, MEETING, NO_GPU, JobTest, outside_code

MARKER = "<!-- tare: pull request -->"
TOY = ["--build=sh build.sh", "--suite=toy", "--filter=^sum", "--axis=rank=4,6"]
FORK = "someone/project"


class PullRequest(JobTest):
    def setUp(self):
        super().setUp()
        self.git("switch", "--create", "topic")
        self.out = self.work / "results/pull-request"

    def pull(self, number=7, source=REPOSITORY):
        head = {"sha": self.git("rev-parse", "HEAD"), "ref": "topic", "repo": {"full_name": source}}
        base = {"ref": "main", "repo": {"full_name": REPOSITORY}}
        return {"number": number, "state": "open", "title": HOSTILE, "head": head, "base": base}

    def event(self, file="event.json", **payload):
        (self.folder / file).write_text(json.dumps(payload))
        return {"GITHUB_EVENT_PATH": str(self.folder / file)}

    def push(self, subject, files=None, source=REPOSITORY):
        commit = self.commit(subject, files)
        self.set_github(pulls=[self.pull(source=source)])
        self.env |= self.event(pull_request=self.pull(source=source))
        return commit

    def finished(self, commit, conclusion, source=FORK):
        run = {"event": "pull_request", "head_sha": commit, "head_branch": "topic"}
        run |= {"head_repository": {"full_name": source}, "display_title": HOSTILE}
        run |= {"conclusion": conclusion, "html_url": "https://github.test/run"}
        return self.event(source.replace("/", "-"), workflow_run=run)

    def measure(self, *arguments, **options):
        return self.job("pull_request.py", "measure", *arguments, "--threshold=100%", **options)

    def comment(self, env=None):
        """Returns the one comment that the job has made."""
        self.job("pull_request.py", "comment", env=env)
        (own,) = (item for item in self.github()["comments"] if item["user"]["login"] == BOT)
        self.assertEqual(own["on"], 7)
        return own["body"]

    def result(self, lane="cpu"):
        return json.loads((self.out / f"{lane}.json").read_text())

    def test_a_slowdown_fails_until_it_is_accepted_and_one_comment_tells_of_it(self):
        # Neither the previous push nor the target's tip would show the slowdown.
        self.git("switch", "main")
        self.commit("Slow down on main", self.toy(TOY_FROM=5))
        self.git("push", "origin", "main")
        self.git("switch", "topic")
        self.commit("Slow down", self.toy(TOY_FROM=6))
        self.push("Touch nothing")
        others = [
            {"id": k, "on": 7, "user": {"login": "someone"}, "body": MARKER} for k in range(130)
        ]
        self.set_github(comments=others)

        log = self.measure(*TOY, status=1, env={"GITHUB_ACTIONS": "true"})
        self.assertRegex(log, r"(?s)\A::stop-commands::(\w+)\n.*\n::\1::\n\Z")
        self.assertEqual(self.result()["base_commit"], self.first)
        self.assertEqual((self.github()["calls"], self.published()), ([], []))
        self.assert_stays_text(self.summary())
        self.assertNotRegex(self.summary(), r"\.png|plots")
        drawn = {name: os.environ.get(name, "") for name in ("TARE_PYTHON", "PYTHONPYCACHEPREFIX")}
        body = self.comment(env=drawn)
        self.assertIn("regressed", body)
        self.assert_stays_text(body)
        images = self.assert_images_are_published(body)
        self.assertNotIn(".png", self.summary())
        self.assertFalse(self.assert_images_are_published(self.comment()) & images)
        self.assertEqual(len(self.published()), 1, "the earlier plots are gone")

        self.script("remote.git/hooks/pre-receive", "exit 1")
        body = self.comment()
        self.assertIn("regressed", body)
        self.assertNotIn("![", body)
        (self.remote / "hooks/pre-receive").unlink()

        head = self.push("Accept it", self.accepted(ratio=100))
        self.measure(*TOY)
        body = self.comment()
        self.assertIn(head, body)
        self.assertNotIn("regressed", body)
        self.assertEqual(self.github()["comments"][:130], others)

    def test_on_a_laptop_a_removal_in_the_working_tree_fails_until_it_is_accepted(self):
        self.git("remote", "set-head", "origin", "main")
        (self.work / "toy.settings").write_text(self.toy(TOY_DROP=1)["toy.settings"])
        self.assertIn("missing", self.measure(*TOY, status=1))
        self.commit("Remove a rank", self.accepted(removed=True))
        self.measure(env={"TARE_OPTIONS": " ".join(map(quote, TOY))})
        self.assertIn("--base", self.measure(*TOY, "--base=nowhere", status=2))
        self.assertEqual(self.git("status", "--porcelain"), "")

    def test_an_undecided_suspect_is_measured_again(self):
        self.push("Slow down", self.toy(TOY_FROM=6))
        hurry = 'case "$*" in *--again*) ;; compare*) set -- "$@" --max-time=150ms ;; esac'
        self.driver = self.script("bin/hurried", f'{hurry}\nexec {quote(str(self.driver))} "$@"')
        self.measure(*TOY, status=1)
        self.assertEqual(self.commands(), ["compare", "compare", "report"])

    def test_a_forks_result_is_only_data(self):
        head = self.push("Slow down", self.toy(TOY_FROM=6), source=FORK)
        self.assertIn("same repository", self.measure(*GPU, status=2))
        (self.out / "gpu.error").unlink()
        self.measure(*TOY, status=1)
        result = self.result()
        # Another fork offers the same commit, and the pull request is not on the first page.
        others = [self.pull(100 + k, "other/project") for k in range(100)]
        self.set_github(pulls=[*others, self.pull(source=FORK)])
        self.git("switch", "main")
        event = self.finished(head, "failure")

        (self.out / "cpu/report.md").write_text("Forged")
        body = self.comment(event)
        self.assertIn("regressed", body)
        self.assertNotIn("Forged", body)
        self.assert_images_are_published(self.summary())
        self.assert_stays_text(body)

        stored = self.out / "cpu.json"
        faulty = ["{", "[]", json.dumps(result | {"commit": self.first})]
        for text in [*faulty, json.dumps(result | {"cases": HOSTILE})]:
            stored.write_text(text)
            self.assertIn("no CPU result", self.comment(event))
        stored.unlink()
        (self.folder / "elsewhere.json").write_text(json.dumps(result))
        stored.symlink_to(self.folder / "elsewhere.json")
        self.assertIn("not a plain file", self.comment(event))
        (self.out / "cpu.error").write_text(f"{'x' * 100_000}\n```\n{HOSTILE}")
        self.assert_stays_text(self.comment(event))
        shutil.rmtree(self.out)
        body = self.comment(event)
        self.assertIn("no CPU result", body)
        self.assertIn("did not pass", body)

        self.push("Push again", source=FORK)
        self.assertEqual(self.comment(self.finished(head, "success")), body)

    def test_a_push_while_the_report_is_drawn_keeps_the_comment_back(self):
        head = self.push("Touch nothing")
        self.measure(*TOY)
        move = f'sed -i s/{head}/{self.first}/ "$FAKE_GITHUB"'
        self.driver = self.script("bin/overtaken", f'{move}\nexec {quote(str(TARE))} "$@"')
        self.assertIn("moved on", self.job("pull_request.py", "comment"))
        self.assertEqual(self.github()["comments"], [])

    def test_a_branch_that_does_not_build_fails_and_is_told_so(self):
        self.push("Break it", {"build.sh": f"echo {quote(HOSTILE)} >&2; exit 1"})
        self.measure(*TOY, status=2)
        for text in (self.summary(), self.comment()):
            self.assertRegex(text, "head .*does not build")
            self.assert_stays_text(text)

    def test_gpu_cases_join_the_comment_and_must_run(self):
        self.push("Touch nothing")
        self.measure(*GPU)
        self.assertIn("## GPU cases", self.comment())
        self.measure(*GPU, status=3, env=NO_GPU)

    def test_plots_of_closed_pull_requests_leave_the_branch_and_then_its_history(self):
        self.push("Touch nothing")
        self.measure(*TOY)
        self.measure(*TOY, "--name=other")
        elsewhere = [self.pull(number, f"fork/{number}") for number in (3, 9)]

        def comment_on(number, *others, name=""):
            self.set_github(pulls=[self.pull(number), *others])
            self.job("pull_request.py", "comment", "--name", name)
            return sorted("{1} {3}".format(*path.split("/")) for path in self.published())

        comment_on(3)
        comment_on(5, *elsewhere)
        self.assertEqual(
            comment_on(9, *elsewhere, name="other"), ["3 cpu", "3 cpu-other", "9 cpu-other"]
        )
        self.assertEqual(comment_on(7), ["7 cpu", "7 cpu-other", "9 cpu-other"])

        def as_released():
            """Those commits do not say how long the history is."""
            message = ("commit-tree", "-p", "tare-data", "-m", "Old", "tare-data^{tree}")
            self.git(
                "-C",
                self.remote,
                "branch",
                "-f",
                "tare-data",
                self.git("-C", self.remote, *message),
            )

        as_released()
        self.git("-C", self.remote, "config", "receive.denyNonFastForwards", "true")
        comment_on(7)
        self.assertEqual(self.history()[0], 6)
        self.assertIn("pull-requests/5", self.history()[1])
        self.git("-C", self.remote, "config", "receive.denyNonFastForwards", "false")
        self.assertEqual(comment_on(7), ["7 cpu", "7 cpu-other", "9 cpu-other"])
        self.assertEqual(self.history()[0], 1)
        self.assertNotIn("pull-requests/5", self.history()[1])
        self.git("-C", self.remote, "fsck")

        as_released()
        self.set_github(pulls=[self.pull(7), self.pull(8, FORK)])
        finished = self.finished(self.git("rev-parse", "HEAD"), "success")
        self.script("remote.git/hooks/pre-receive", MEETING)
        with ThreadPoolExecutor() as pool:
            list(
                pool.map(
                    lambda env: self.job("pull_request.py", "comment", env=env), ({}, finished)
                )
            )
        self.assertEqual({path.split("/")[1] for path in self.published()}, {"7", "8", "9"})

    def test_two_jobs_push_at_once(self):
        head = self.push("Slow down", self.toy(TOY_FROM=6))
        self.measure(*TOY, status=1)
        self.set_github(pulls=[self.pull(7), self.pull(8, FORK)])
        self.racing(
            lambda: self.job("pull_request.py", "comment"),
            lambda: self.job("pull_request.py", "comment", env=self.finished(head, "failure")),
        )
        comments = self.github()["comments"]
        self.assertEqual(sorted(item["on"] for item in comments), [7, 8])
        for item in comments:
            self.assert_images_are_published(item["body"])


class Markdown(unittest.TestCase):
    def test_any_text_stays_quoted_however_it_is_cut(self):
        module = runpy.run_path(str(ROOT / "ci/markdown.py"))
        code, block, joined = module["code"], module["block"], module["joined"]
        chance = random.Random(1)
        pieces = ["`", "```", "\n", "\r", " ", "\\", "@a", "$", "</details>", "\N{ROCKET}", "~~~"]

        def text():
            return "".join(chance.choices(pieces, k=chance.randrange(30)))

        def section():
            lines = [f"- {code(text())}\n\n{block(text())}" for _ in range(chance.randrange(9))]
            return "\n\n".join(["Heading", "<details>", *lines, "</details>"])

        for _ in range(300):
            sections, limit = [section() for _ in range(3)], chance.randrange(300, 3000)
            whole = "\n\n".join(sections) + "\n"
            body = joined(sections, limit)
            self.assertLessEqual(len(body.encode()), limit)
            self.assertTrue(body == whole or len(whole.encode()) >= limit)
            live = outside_code(body)
            self.assertNotRegex(live, r"[@$`~]")
            self.assertEqual(live.count("Heading"), 3)
            self.assertEqual(live.count("<details>"), live.count("</details>"))
