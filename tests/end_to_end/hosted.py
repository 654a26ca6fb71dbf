"""A generated project for the CI jobs, with a bare repository and a stand-in for gh as its host."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from shlex import quote

import fake_gh
from driver import BUILD, ROOT, TARE, DriverTest

HOSTILE = "<img src=x> @someone $(touch pwned) `a` $x$ [b](c) ../../d"

BUILD_SCRIPT = f"""set -e
mkdir -p build/suites
cd build/suites
cp {quote(str(BUILD))}/tests/toy {quote(str(BUILD))}/tests/libtoy_library.so ../../toy.settings .
cp {quote(str(BUILD))}/tests/gpu_toy gpu
"""
GPU = ["--build=sh build.sh", "--suite=gpu", "--filter=^clear/(memset|allocating)", "--gpu"]
NO_GPU = {"SIMULATED_CUDA_ERROR": "100"}

# Logs each command. Looking for causes takes seconds, and the jobs only pass them on.
DRIVER = f"""echo "$1" >>"$HOME/commands"
[ "$1" != compare ] || set -- "$@" --no-causes
exec {quote(str(TARE))} "$@"
"""

# Holds each push until two have arrived, so that one of them is sure to lose.
MEETING = """touch "arrived.$$"
for _ in $(seq 600); do [ "$(ls arrived.* | wc -l)" -ge 2 ] && exit; sleep 0.1; done
exit 1"""


def outside_code(text):
    """What GitHub would read as Markdown."""
    text = re.sub(r"^(`{3,})[^`\n]*\n.*?^\1$", "", text, flags=re.DOTALL | re.MULTILINE)
    return re.sub(r"\\.|(`+)(?!`).*?(?<!`)\1(?!`)", "", text)


class JobTest(DriverTest):
    raw = f"https://github.test/{fake_gh.REPOSITORY}/raw/tare-data/"
    object_format = "sha1"

    def setUp(self):
        super().setUp()
        self.work, self.remote = self.folder / "the project", self.folder / "remote.git"
        self.script("bin/gh", f'exec {quote(sys.executable)} -S {quote(fake_gh.__file__)} "$@"')
        self.driver = self.script("bin/tare", DRIVER)
        # Drawing would take most of the CPU time. The plotter's last argument is its folder.
        plotter = self.script("bin/blank", 'for last; do :; done; echo >"$last/changes.png"')
        inherited = ("GITHUB_", "GH_", "GIT_", "TARE_OPTIONS", "TARE_CACHE", "TOY_", "XDG_")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(inherited)} | {
            "PATH": f"{self.folder}/bin:{os.environ['PATH']}",
            "HOME": str(self.folder),
            "MPLCONFIGDIR": str(BUILD / "matplotlib"),
            "TARE_PYTHON": str(plotter),
            "PYTHONPYCACHEPREFIX": str(BUILD / "pycache"),
            "PYTHONDONTWRITEBYTECODE": "",
            "GIT_CONFIG_NOSYSTEM": "1",
            "FAKE_GITHUB": str(self.folder / "github.json"),
            "GH_TOKEN": fake_gh.TOKEN,
            "CLICOLOR_FORCE": "1",
            "GITHUB_REPOSITORY": fake_gh.REPOSITORY,
            "GITHUB_SERVER_URL": "https://github.test",
            "GITHUB_STEP_SUMMARY": str(self.folder / "summary.md"),
        }
        self.set_github(host="github.test", pulls=[], issues=[], comments=[], calls=[])
        self.work.mkdir()
        start = ("init", "--initial-branch=main", f"--object-format={self.object_format}")
        self.git(*start, "--bare", self.remote)
        self.git("-C", self.remote, "config", "uploadpack.allowFilter", "true")
        self.git(*start)
        self.git("remote", "add", "origin", "../remote.git")
        files = {"build.sh": BUILD_SCRIPT, ".gitignore": "/build\n/results\n"}
        self.first = self.commit("Start", self.toy() | files)
        self.git("push", "origin", "main")

    def script(self, path, text):
        file = self.folder / path
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"#!/bin/sh\n{text}\n")
        file.chmod(0o755)
        return file

    def git(self, *arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@invalid", *arguments]
        done = subprocess.run(command, cwd=self.work, env=self.env, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.strip()

    def commit(self, subject, files=None):
        for path, text in (files or {}).items():
            (self.work / path).parent.mkdir(parents=True, exist_ok=True)
            (self.work / path).write_text(text)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", subject)
        return self.git("rev-parse", "HEAD")

    @staticmethod
    def toy(**settings):
        settings["TOY_NAME"] = HOSTILE
        return {"toy.settings": "".join(f"{name}={value}\n" for name, value in settings.items())}

    @staticmethod
    def accepted(**entry):
        entries = [{"pattern": "^sum.*/rank:6/", "reason": HOSTILE} | entry]
        return {
            "baselines/accepted.json": "// Intended\n"
            + json.dumps({"format": 1, "accepted": entries})
        }

    def job(self, name, step, *arguments, status=0, env=None):
        done = subprocess.run(
            [sys.executable, "-S", ROOT / "ci" / name, step, "--tare", self.driver, *arguments],
            cwd=self.work,
            env=self.env | (env or {}),
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertNotIn("Traceback", done.stderr)
        return done.stdout + done.stderr

    def racing(self, *jobs):
        self.script("remote.git/hooks/pre-receive", MEETING)
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda job: job(), jobs))
        self.assertEqual(len(list(self.remote.glob("arrived.*"))), 3, "one push is made again")

    def commands(self):
        """The driver's commands since the last call."""
        file = self.folder / "commands"
        called = file.read_text().split()
        file.unlink()
        return called

    def github(self):
        return json.loads((self.folder / "github.json").read_text())

    def set_github(self, **lists):
        file = self.folder / "github.json"
        file.write_text(json.dumps((self.github() if file.exists() else {}) | lists))

    def summary(self):
        return Path(self.env["GITHUB_STEP_SUMMARY"]).read_text()

    def published(self, folder="."):
        if not self.git("ls-remote", "origin", "tare-data"):
            return []
        listing = self.git("-C", self.remote, "ls-tree", "-r", "--name-only", "tare-data", folder)
        return listing.splitlines()

    def history(self):
        """The data branch's number of commits, and every path that a clone gets with it."""
        listed = self.git("-C", self.remote, "rev-list", "--objects", "tare-data").splitlines()
        return sum(" " not in line for line in listed), {line[41:] for line in listed}

    def published_json(self, path):
        return json.loads(self.git("-C", self.remote, "show", f"tare-data:{path}"))

    def assert_images_are_published(self, body):
        images = set(re.findall(r"!\[.*\]\((.*)\)", body))
        self.assertTrue(images, body)
        self.assertLessEqual(images, {self.raw + path for path in self.published()})
        return images

    def assert_stays_text(self, body):
        self.assertIn("touch pwned", body)
        self.assertNotRegex(outside_code(body), r"<img src=x|@someone|\$x\$|\[b\]\(c\)")
        self.assertFalse(list(self.folder.rglob("pwned")))
