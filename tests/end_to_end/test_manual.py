import re
import shlex
import subprocess

from driver import BUILD, PROGRAM, ROOT, TARE, DriverTest, example

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/README.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Manual(DriverTest):
    def assert_parses(self, line):
        """An unknown option is named even beside this one, which no command has."""
        words = shlex.split(line, comments=True)[1:]
        words = words[: words.index("--")] if "--" in words else words
        refusal = self.tare(*words, "--never-run", status=2).stderr
        self.assertRegex(refusal, r"argument was not expected: --never-run \(", line)

    def test_every_command_has_an_example_that_parses(self):
        # Newer releases of CLI11 write the heading in capitals.
        listed = self.tare("--help").stdout.lower().split("subcommands:")[1].split("example:")[0]
        commands = re.findall(r"^  (\w+)", listed, re.MULTILINE)
        self.assertGreaterEqual(len(commands), 11)
        for command in [*commands, "baseline update", "baseline show", "baseline retire"]:
            line = self.tare(*command.split(), "--help").stdout.split("Example:")[1].strip()
            self.assertTrue(line.startswith(f"tare {command}"), line)
            self.assert_parses(line)

    def test_every_command_line_in_the_manual_parses(self):
        manual = "".join(page.read_text() for page in PAGES).replace("\\\n", "")
        blocks = "".join(re.findall(r"```sh\n(.*?)```", manual, re.DOTALL))
        lines = re.findall(r"^(?:build/)?tare .*", blocks, re.MULTILINE)
        self.assertGreater(len(lines), 20)
        for line in lines:
            self.assert_parses(line)

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                self.assertTrue(not anchor or anchor in anchors(target), f"{page.name}: {anchor}")

    def test_the_readmes_demonstration_finds_what_it_shows(self):
        command, *shown = example("README.md", "console", "compare").splitlines()
        (self.folder / "build").symlink_to(BUILD)
        printed = self.tare(*shlex.split(command)[2:], status=1).stdout
        findings = re.findall(r"^regressed +(.*?)  ", "\n".join(shown), re.MULTILINE)
        self.assertEqual(len(findings), 5)
        for finding in findings:
            self.assertRegex(printed, rf"(?m)^regressed +{re.escape(finding)}  ")

    def test_the_google_benchmark_pages_commands_run(self):
        for side in ("old", "new"):
            self.copy_of(PROGRAM, f"{side}/bench")
        script = example("docs/google-benchmark.md", "sh", "--benchmark_out")
        script = script.replace("BM_sort", "manual").replace("tare ", f"'{TARE}' ")
        done = subprocess.run(
            ["sh", "-ec", script], cwd=self.folder, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertEqual(done.stdout.count("PASS"), 2)
