"""Follows the three guides in their order, as a reader would, with an installed tare."""

import re
from pathlib import Path

from driver import BRIEFLY, BUILD, ROOT
from repository import RepositoryTest

GUIDES = ("check-a-branch", "guard-overhead", "add-to-ci")
# A file to write, or commands to run.
STEP = re.compile(
    r"(Save\sthis\sas|Add\sthis\sto)\s`([^`]+)`:\n\n```\w+\n(.*?)```|```console\n(.*?)```",
    re.DOTALL,
)
MEASURES = re.compile(r"tare (compare|run|explain)\b|tare-\S+ measure")
# The parts of an output that no noise, CPU or compiler can change.
LASTING = re.compile(
    r"^(?:regressed|new) +\S+(?: \S+)*|^(?:PASS|FAIL):|\(\S+\) calls operator new"
    r"|^ +\d+ \| .*|^(?!verdict|\.\.\.)[^\d\n]+$|Take messages as strings",
    re.MULTILINE,
)


class Guides(RepositoryTest):
    def setUp(self):
        super().setUp()
        self.shell(["cmake", "--install", BUILD, "--prefix", self.home / ".local"])
        self.env |= {"PATH": f"{self.home}/.local/bin:{self.env['PATH']}", "COLUMNS": "116"}
        # Five builds of a large suite take most of this test's time, and less if optimised less.
        flags = self.home / "flags.cmake"
        flags.write_text('set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG" CACHE STRING "")\n')
        self.env["CMAKE_TOOLCHAIN_FILE"] = str(flags)
        self.folder = self.home

    def type_in(self, command):
        """Returns its output and its status. The next command starts in its folder."""
        said = self.shell(["bash", "-c", f'{{ {command}; }} 2>&1; printf "\\n%s\\n%s" "$PWD" $?'])
        *printed, folder, status = said.split("\n")
        self.folder = Path(folder)
        return "\n".join(printed), status

    def run_commands(self, block):
        steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)
        for (command, shown), (following, its_output) in zip(
            steps, [*steps[1:], ("", "")], strict=True
        ):
            if command == "echo $?":
                continue
            # With a threshold that no noise reaches.
            options = " --threshold 200%" * bool(MEASURES.match(command))
            options += f" {BRIEFLY}" * command.startswith("tare baseline update")
            printed, status = self.type_in(command + options)
            expected = its_output.strip() if following == "echo $?" else "0"
            self.assertEqual(status, expected, f"{command}\n{printed}")
            for words in LASTING.findall(shown):
                self.assertIn(" ".join(words.split()), " ".join(printed.split()), command)

    def test_every_command_does_what_its_guide_shows(self):
        for guide in GUIDES:
            steps = STEP.findall((ROOT / f"docs/guides/{guide}.md").read_text())
            self.assertGreater(len(steps), 4, guide)
            for verb, name, text, commands in steps:
                if commands:
                    self.run_commands(commands)
                    continue
                file = self.folder / name
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text((file.read_text() if verb.startswith("Add") else "") + text)
        self.assertIn("tare-data", self.git("ls-remote", "origin"))
