"""Repositories whose builds give the toy suite a name, which then shows what was measured."""

import json
import os
import re
import subprocess
from shlex import quote

from driver import BUILD, TOY, DriverTest

ONE_CASE = ("--filter", "^sum.*/rank:3/count:1000/view")
COPY_TOY = f"cp {quote(str(TOY))} {quote(str(BUILD))}/tests/libtoy_library.so"


def build_with(command):
    """A build command. What `command` prints becomes the name."""
    return (
        f"name=$({command}) && mkdir -p build/suites && {COPY_TOY} build/suites && "
        "printf 'TOY_NAME=_%s\\n' \"$name\" >build/suites/toy.settings"
    )


class RepositoryTest(DriverTest):
    def setUp(self):
        super().setUp()
        self.home = self.folder
        inherited = ("GIT_", "XDG_", "TARE_")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(inherited)}
        self.env |= {"HOME": str(self.home), "GIT_CONFIG_NOSYSTEM": "1"}
        (self.home / ".gitconfig").write_text(
            "[user]\nname = test\nemail = test@invalid\n[init]\ndefaultBranch = main\n"
            '[protocol "file"]\nallow = always\n[uploadpack]\nallowFilter = true\n'
        )
        self.folder = self.new_repository("the project")

    def new_repository(self, name, *options):
        self.git("init", *options, self.home / name, at=self.home)
        return self.home / name

    def shell(self, command, at=None):
        shell = isinstance(command, str)
        done = subprocess.run(
            command,
            shell=shell,
            cwd=at or self.folder,
            env=self.env,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout.strip()

    def git(self, *arguments, at=None):
        return self.shell(["git", *arguments], at)

    def write(self, files, at=None):
        for name, text in files.items():
            file = (at or self.folder) / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)

    def commit(self, files, at=None):
        self.write(files, at)
        self.git("add", "--all", at=at)
        self.git("commit", "--allow-empty", "--message", "A change", at=at)
        return self.git("rev-parse", "HEAD", at=at)

    def clone(self, *options):
        """Goes on in a clone."""
        self.remote, self.folder = self.folder, self.home / "the clone"
        self.git("clone", *options, self.remote.as_uri(), self.folder, at=self.home)

    def command(self, revision, *options):
        stored = ("--results", self.home / "results", "--json", self.home / "out.json")
        return ("run", "toy", "--revision", revision, "--build", self.build, *stored, *options)

    def measured(self, revision, *options, env=None):
        """The name that the build of this revision gave. `built` says if there was a build."""
        done = self.tare(*self.command(revision, *ONE_CASE, *options), env=self.env | (env or {}))
        self.said, self.built = done.stderr, "Building" in done.stderr
        return json.loads((self.home / "out.json").read_text())["cases"][0]["family"][4:]

    def refusal(self, revision, env=None):
        return self.tare(*self.command(revision), status=2, env=self.env | (env or {})).stderr

    def follow_advice(self, message):
        self.shell(re.search("`(git .*?)`", message)[1])

    def snapshot(self):
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in files}
