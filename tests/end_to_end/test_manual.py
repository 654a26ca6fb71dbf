import re
import shlex
import subprocess

from driver import BUILD, PROGRAM, ROOT, TARE, DriverTest, example

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*/README.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*[a-z](?![\w-])", text))


def first_column(page, heading):
    """The words in code type, in all the tables from this heading to the end of the page."""
    text = (ROOT / page).read_text().split(f"\n## {heading}\n")[1]
    return re.findall(r"^\| `([\w-]+)` \|", text, re.MULTILINE)


class Manual(DriverTest):
    def commands(self):
        # Newer releases of CLI11 write the heading in capitals.
        listed = self.tare("--help").stdout.lower().split("subcommands:")[1].split("example:")[0]
        commands = re.findall(r"^  (\w+)", listed, re.MULTILINE)
        self.assertGreaterEqual(len(commands), 11)
        return [*commands, "baseline update", "baseline show", "baseline retire"]

    def assert_parses(self, line):
        """An unknown option is named even beside this one, which no command has."""
        words = shlex.split(line, comments=True)[1:]
        words = words[: words.index("--")] if "--" in words else words
        refusal = self.tare(*words, "--never-run", status=2).stderr
        self.assertRegex(refusal, r"argument was not expected: --never-run \(", line)

    def test_every_command_has_an_example_that_parses(self):
        for command in self.commands():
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

    def test_the_help_the_man_page_and_the_manual_have_the_same_options(self):
        helps = [self.tare(*each.split(), "--help").stdout for each in ["", *self.commands()]]
        offered = options_in("".join(helps))
        man_page = (BUILD / "packaging/tare.1").read_text().replace("\\-", "-")
        self.assertEqual(options_in(man_page), offered)

        prose = re.sub(r"(?s)```.*?```", "", "".join(page.read_text() for page in PAGES))
        self.assertEqual(offered - options_in(prose), set())
        # The rest belong to the CI jobs, to a suite, to the project's scripts or to other tools.
        scripts = [
            *ROOT.glob("ci/*.py"),
            *ROOT.glob("benchmarks/*.py"),
            *ROOT.glob("scripts/**/*.sh"),
        ]
        others = options_in("".join(script.read_text() for script in scripts))
        others |= {
            "--benchmark",
            "--benchmark-autosave",
            "--benchmark-json",
            "--benchmark-max-time",
            "--check",
            "--command-name",
            "--min-time",
            "--tare-serve",
            "--jsonbin",
            "--single-branch",
            "--add",
            "--enable-new-dtags",
        }
        self.assertEqual(options_in(prose) - offered - others, set())

    def test_the_man_page_and_the_manual_have_the_same_variables_and_statuses(self):
        man_page = (BUILD / "packaging/tare.1").read_text()
        variables = first_column("docs/commands.md", "Environment variables")
        self.assertEqual(
            re.findall(r"\.TP\n\.B (\w+)", man_page.split(".SH ENVIRONMENT")[1]), variables
        )
        source = "".join(file.read_text() for file in ROOT.glob("harness/**/*.cpp"))
        read = set(re.findall(r'(?:variable|envname)\("(TARE_\w+)', source))
        self.assertEqual(read, {name for name in variables if name.startswith("TARE_")})
        statuses = re.findall(r"(?m)^\| (\d+) \|", (ROOT / "docs/commands.md").read_text())
        self.assertEqual(re.findall(r"\.TP\n(\d+)\n", man_page), list(dict.fromkeys(statuses)))

    def test_every_note_code_has_one_row_with_a_meaning_and_a_remedy(self):
        table = (ROOT / "harness/model/notes.def").read_text()
        codes = re.findall(r'^NOTE\(\w+, "([\w-]+)"', table, re.MULTILINE)
        self.assertEqual(len(codes), table.count("\nNOTE("))
        self.assertCountEqual(first_column("docs/notes.md", "While a case was measured"), codes)
        page = (ROOT / "docs/notes.md").read_text()
        for code in codes:
            self.assertRegex(page, rf"(?m)^\| `{code}` \| [^|]+ \| [^|]+ \|$")

    def test_the_readme_leads_to_every_page(self):
        readme = (ROOT / "README.md").read_text()
        for page in ROOT.glob("docs/**/*.md"):
            self.assertIn(f"]({page.relative_to(ROOT)})", readme)

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                self.assertTrue(not anchor or anchor in anchors(target), f"{page.name}: {anchor}")

    def test_the_readmes_demonstration_finds_what_it_shows(self):
        command, *shown = example("README.md", "console", "core faulty").splitlines()
        (self.folder / "build").symlink_to(BUILD)
        printed = self.tare(*shlex.split(command)[2:], status=1).stdout
        findings = re.findall(r"^regressed +(.*?)  ", "\n".join(shown), re.MULTILINE)
        self.assertEqual(len(findings), 3)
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
