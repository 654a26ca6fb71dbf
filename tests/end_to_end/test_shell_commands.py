"""Shell commands as sides."""

import sys

from driver import TOY, said
from repository import RepositoryTest

WIDE = ("--threshold", "200%")


class ShellCommands(RepositoryTest):
    def compare(self, *arguments, status=0):
        return self.cases("compare", *arguments, *WIDE, status=status, env=self.env)["command"]

    def test_each_metric_is_judged_and_the_others_are_shown(self):
        case = self.compare("cmd:true", "cmd:sleep 0.2", status=1)
        self.assertEqual(sorted(case["counters"]), ["cpu_time", "peak_memory"])
        self.tare("report", "out.json", "--out", "report")
        self.assertIn("1 regressed", (self.folder / "report/report.md").read_text())
        self.compare("cmd:sleep 0", "cmd:sleep 0.05", "--metric", "cpu_time")

        def python(code):
            return f"cmd:'{sys.executable}' -IS -c '{code}'; true"

        case = self.compare(python("0"), python('b"x" * 10**8'), "--metric=peak_memory", status=1)
        self.assertGreater(case["time"]["value"], 1e8)

    def test_a_failed_stage_and_work_that_is_left_running_fail_the_case(self):
        for head, cause in [
            ("false | cat", "a pipeline with a stage that exited with status 1"),
            ("echo | no-such-tool | cat; exit", "a pipeline with a stage"),
            ("sleep 0.3 &", "left its work running"),
            ("(sleep 0.3 >/dev/null 2>&1 &)", "left its work running"),
        ]:
            self.assertIn(cause, said(self.compare("cmd:true | cat", f"cmd:{head}", status=3)))
        for sound in ("yes | head -n 1", "{ false || true; } | cat", "sleep 0.01 & wait"):
            self.compare(f"cmd:{sound}", f"cmd:{sound}")

    def test_prepare_runs_untimed_before_every_run_and_the_sides_never_overlap(self):
        prepare = "sleep 0.1; echo prepare >>log; mkdir token"
        case = self.compare(
            *(f"cmd:rmdir token; echo {s} >>log" for s in "ab"), "--prepare", prepare
        )
        self.assertLess(min(case["samples"]["ns"]), 0.1e9, "every run included the sleep")
        log = (self.folder / "log").read_text().split()
        self.assertEqual(set(log[::2]), {"prepare"})
        pairs = list(zip(log[1::4], log[3::4], strict=True))
        self.assertEqual({tuple(sorted(pair)) for pair in pairs}, {("a", "b")})

    def test_a_command_that_fails_on_either_side_fails_the_case_with_its_last_output(self):
        broken = "cmd:seq 100000; echo last words >&2; exit 7"
        for arguments, start, end in [
            (("cmd:true", broken), "head: exited with status 7", "100000\nlast words"),
            ((broken, "cmd:true"), "base: exited with status 7", "100000\nlast words"),
            (("cmd:true", "cmd:kill -SEGV $$"), "head: crashed", "fault"),
            (("cmd:true", "cmd:yes", "--timeout=0.3s"), "head: timed out", "y"),
            (("cmd:true", "cmd:true", "--prepare=false"), "head: its --prepare command", "1"),
        ]:
            message = said(self.compare(*arguments, status=3))
            self.assertTrue(message.startswith(start) and message.endswith(end), message)

    def test_one_command_runs_in_each_revision_and_bisects(self):
        commits = [
            self.commit({"nap": nap, "k": str(k)}) for k, nap in enumerate("0 0 .4 .4".split())
        ]
        command = ("--command", 'sleep "$(cat nap)"')
        self.compare(f"git:{commits[0]}", "git:.", *command, status=1)
        self.compare(f"git:{commits[2]}", "git:HEAD", *command)
        done = self.tare("bisect", commits[0], "HEAD", *command, *WIDE, status=1, env=self.env)
        self.assertIn(f"The first bad commit is\n  {commits[2]}", done.stdout)

    def test_what_a_command_does_to_its_folder_spoils_no_cached_build(self):
        self.commit({"file": ""})
        sides = ("git:HEAD", "git:HEAD", "--build", "touch built")
        self.compare(*sides, "--command", "true", "--prepare", "rm -f built")
        self.compare(*sides, "--command", "test -e built")

    def test_wrong_arguments_name_the_fix(self):
        self.commit({"file": ""})
        for arguments, fix in [
            (("cmd:", "cmd:true"), "put it in quotes as a whole"),
            (("sleep 1", "sleep 2"), "a shell command is written cmd:COMMAND"),
            (("cmd:true", "cmd:true", "--metric=memory"), "real_time, cpu_time and peak_memory"),
            (("cmd:true", "cmd:true", "--instructions"), "cannot be counted; leave that out"),
            (("cmd:true", "cmd:true", "--", "-x"), "put them into the command"),
            (("cmd:true", "cmd:true", "--command=true"), "without --command"),
            (("git:HEAD", "git:.", "--command=true", "--suite=x"), "--command or --suite"),
            ((TOY, TOY, "--prepare=true"), "--prepare is for shell commands"),
            ((TOY, "cmd:true"), "the base is a tare suite and the head a shell command"),
        ]:
            self.assertIn(fix, self.tare("compare", *arguments, status=2, env=self.env).stderr)
        self.assertIn("BAD is required", self.tare("bisect", "a", "b", status=2).stderr)
