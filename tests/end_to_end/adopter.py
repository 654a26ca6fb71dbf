"""Somebody else's project, which has adopted the jobs as the manual says. It has a tare suite and a
Google Benchmark program, which both time the code of a submodule and a header."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import fake_gh
import yaml
from driver import BUILD, ROOT, example
from fake_runner import Job
from hosted import JobTest

FILES = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.25)
project(theirs CXX)
find_package(tare REQUIRED)
execute_process(COMMAND git describe --tags COMMAND_ERROR_IS_FATAL ANY)
add_executable(my_suite suite.cpp)
target_link_libraries(my_suite tare::suite)
add_executable(my_benchmarks benchmarks.cpp)
target_link_libraries(my_benchmarks benchmark::benchmark)
""",
    "suite.cpp": """#include <tare/suite.hpp>
#include "work.hpp"
using namespace tare::suite;
struct Nothing {};
void tare::suite::declare(Suite& suite) {
  suite.family<Nothing>("sum").reference("loop", [](Nothing&) { return sum(1000); })
      .variant("library", [](Nothing&) { return work(); });
}
""",
    "benchmarks.cpp": """#include <benchmark/benchmark.h>
#include "work.hpp"
void library(benchmark::State& state) { for (auto _ : state) benchmark::DoNotOptimize(work()); }
BENCHMARK(library);
BENCHMARK_MAIN();
""",
}
SUM = """[[gnu::noinline]] inline long sum(long count) {
  volatile long total = 0;
  for (long i = 0; i != count; ++i) total = total + i;
  return total;
}
"""


def work(repeats):
    body = f"long last = 0; for (int k = 0; k != {repeats}; ++k) last = sum(1000); return last;"
    return {"work.hpp": f'#include "vendor/sum.hpp"\ninline long work() {{ {body} }}\n'}


def workflow(containing, language="yaml"):
    return yaml.safe_load(example("docs/ci.md", language, containing))


def guides_workflow(containing):
    """With the names of this project's programs."""
    workflow = yaml.safe_load(example("docs/guides/add-to-ci.md", "yaml", containing))
    options = "--suite my_benchmarks --suite my_suite --threshold 5%"
    workflow["jobs"]["tare"]["steps"][-1]["with"] = {"options": options}
    return workflow


def pull_request_job():
    return guides_workflow("on: pull_request")["jobs"]["tare"]


def nightly_job():
    return guides_workflow("name: Nightly")["jobs"]["tare"]


class AdopterTest(JobTest):
    server = "https://github.com"

    def setUp(self):
        super().setUp()
        for name in ("TARE_PYTHON", "GH_TOKEN", "PYTHONPYCACHEPREFIX"):
            del self.env[name]
        (self.folder / "bin/tare").unlink()
        (self.folder / "bin/python3").symlink_to(sys.executable)  # Not a version manager's wrapper.
        self.env["PYTHONDONTWRITEBYTECODE"] = "1"
        self.use_server(self.server)

        vendor = self.folder / "owner/vendor"
        self.git("init", vendor)
        (vendor / "sum.hpp").write_text(SUM)
        self.git("-C", vendor, "add", "--all")
        self.git("-C", vendor, "commit", "--message=Sum")
        self.git("submodule", "add", "git@github.com:owner/vendor", "vendor")
        self.git("rm", "build.sh", "toy.settings")
        self.first = self.commit("Add the benchmarks", FILES | work(1))
        self.git("tag", "v1")
        self.git("push", "--tags", "origin", "main")
        (self.folder / fake_gh.REPOSITORY).symlink_to(self.remote)

    def use_server(self, server):
        """Git finds its repositories in the test's folder."""
        self.set_github(host=server.removeprefix("https://"))
        self.raw = f"{server}/{fake_gh.REPOSITORY}/raw/tare-data/"
        (self.folder / "gitconfig").write_text(
            f'[url "{self.folder}/"]\ninsteadOf = {server}/\ninsteadOf = git@github.com:\n'
            '[protocol "file"]\nallow = always\n'
        )
        self.env |= {"GITHUB_SERVER_URL": server, "GIT_CONFIG_NOSYSTEM": "0"}
        self.env["GIT_CONFIG_SYSTEM"] = str(self.folder / "gitconfig")

    def install(self, prefix):
        subprocess.run(
            ["cmake", "--install", BUILD, "--prefix", prefix], check=True, capture_output=True
        )
        shutil.rmtree(prefix / "libexec")

    def new_job(self, event_name, event, matrix=None):
        github = {"event_name": event_name, "event": event, "token": fake_gh.TOKEN}
        github |= {"repository": fake_gh.REPOSITORY, "sha": self.git("rev-parse", "HEAD")}
        github["action_repository"] = "OWNER/tare"
        return Job(self.folder, self.env, github, matrix)

    def fill_the_cache(self):
        """With the tare under test, where the action would have built and saved its own."""
        job = self.new_job("schedule", {})
        env = dict.fromkeys(("BUILD", "GH_TOKEN", "GPU", "NAME", "PREFIX", "SHARD", "SOURCE"), "")
        _, outputs = job.shell(f"'{ROOT}/ci/action/prepare.sh'", env | {"MATRIX": "null"})
        self.install(Path(outputs["prefix"]))
        job.save({"key": outputs["prefix-key"], "path": outputs["prefix"]})

    def release(self, tag, prefix):
        """Publishes an installation as the archive, and hides nvcc, beside which none is used."""
        asset = (
            self.folder
            / f"releases/github.com/OWNER/tare/{tag}/tare-linux-{os.uname().machine}.tar.gz"
        )
        asset.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["tar", "-I", "gzip -1", "-cf", asset, prefix.name], cwd=prefix.parent)
        folders = self.env["PATH"].split(":")
        self.env["PATH"] = ":".join(one for one in folders if not Path(one, "nvcc").exists())

    def push(self, subject, files=None, source=fake_gh.REPOSITORY):
        """To pull request 7. Returns its event."""
        head = {"sha": self.commit(subject, files), "ref": "topic", "repo": {"full_name": source}}
        self.git("push", "origin", "HEAD:refs/pull/7/head")
        base = {"ref": "main", "repo": {"full_name": fake_gh.REPOSITORY}}
        pull = {"number": 7, "state": "open", "title": subject, "head": head, "base": base}
        self.set_github(pulls=[pull])
        return {"pull_request": pull}

    def run_job(self, job, definition, passes, **inputs):
        """With a threshold that no noise reaches."""
        steps = definition["steps"]
        given = steps[-1]["with"] = steps[-1].get("with", {}) | inputs
        if "options" in given:
            given["options"] = given["options"].replace("5%", "100%")
        self.assertEqual(job.run(steps), passes, job.log)
        self.assertNotIn("Traceback", job.log)
        return job

    @staticmethod
    def as_in_a_container(job):
        """There the workspace belongs to another user. Only root can arrange that."""
        if os.geteuid() == 0:
            os.chown(job.workspace, 12345, 12345)
