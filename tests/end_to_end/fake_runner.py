"""Stands in for GitHub's runner: runs a job's steps, and those of its composite actions, as their
YAML has them. The cache and the artifacts are folders. It refuses what it does not know."""

import fnmatch
import json
import re
import shutil
import subprocess
import time

import yaml
from driver import ROOT

TOKEN = re.compile(r"'(?:[^']|'')*'|&&|\|\||[!=]=|!|[A-Za-z_][\w.-]*\(?")
OPERATORS = {"&&": " and ", "||": " or ", "!": " not ", "==": "==", "!=": "!="}
# The inputs that the stand-ins know, out of those in each action's own action.yml.
INPUTS = {
    "actions/cache/restore": {"path", "key", "restore-keys"},
    "actions/cache/save": {"path", "key"},
    "actions/upload-artifact": {"name", "path", "overwrite"},
    "actions/download-artifact": {"pattern", "merge-multiple", "path", "run-id", "github-token"},
}


def evaluate(expression, contexts):
    def look_up(path):
        value = contexts[path.split(".")[0]]
        for key in path.split(".")[1:]:
            value = (value or {}).get(key, "")
        return value

    def to_python(found):
        word = found[0]
        if word.startswith("'"):
            return repr(word[1:-1].replace("''", "'"))
        return OPERATORS.get(word) or (word if word.endswith("(") else f"look_up({word!r})")

    functions = {"cancelled": lambda: False, "toJSON": lambda value: json.dumps(value, indent=2)}
    return eval(f"({TOKEN.sub(to_python, expression)})", functions | {"look_up": look_up})


def expand(value, contexts):
    def as_text(one):
        return json.dumps(one) if isinstance(one, bool) else str(one)

    def replace(found):
        return as_text(evaluate(found[1], contexts))

    return re.sub(r"\$\{\{(.*?)\}\}", replace, as_text(value), flags=re.DOTALL)


class Job:
    """One job on a new runner. `host` keeps what outlasts it."""

    def __init__(self, host, env, github, matrix=None):
        self.host, self.github, self.matrix = host, github, matrix
        self.workspace, self.temp = host / "runner/workspace", host / "runner/temp"
        shutil.rmtree(host / "runner", ignore_errors=True)
        for folder in (self.workspace, self.temp):
            folder.mkdir(parents=True)
        (self.temp / "event.json").write_text(json.dumps(github["event"]))
        self.env = env | {
            "HOME": str(host / "runner"),
            "CI": "true",
            "GITHUB_ACTIONS": "true",
            "GITHUB_WORKSPACE": str(self.workspace),
            "GITHUB_EVENT_PATH": str(self.temp / "event.json"),
            "RUNNER_TEMP": str(self.temp),
        }
        self.log, self.summaries, self.saved, self.seconds = "", [], [], {}

    def run(self, steps, inputs=None, action=None):
        """Returns whether all passed."""
        contexts = {"github": self.github, "matrix": self.matrix, "inputs": inputs, "steps": {}}
        passed = True
        for step in steps:
            condition = re.sub(r"^\$\{\{|\}\}$", "", step.get("if", "1"))
            result = {"outcome": "skipped"}
            if (passed or "cancelled()" in condition) and evaluate(condition, contexts):
                started = time.monotonic()
                worked, outputs = self.run_step(step, contexts, action)
                name = step.get("id") or step.get("uses") or step["run"]
                self.seconds[name] = self.seconds.get(name, 0) + time.monotonic() - started
                result = {"outcome": "success" if worked else "failure", "outputs": outputs}
                passed = passed and (worked or step.get("continue-on-error", False))
            contexts["steps"][step.get("id")] = result
        return passed

    def run_step(self, step, contexts, action):
        env, given = (
            {name: expand(value, contexts) for name, value in step.get(key, {}).items()}
            for key in ("env", "with")
        )
        if "run" in step:
            assert action is None or step["shell"] == "bash"
            return self.shell(
                expand(step["run"], contexts), env | {"GITHUB_ACTION_PATH": str(action)}
            )
        name, version = step["uses"].split("@")
        if name.startswith("OWNER/tare/"):
            folder = ROOT / name.removeprefix("OWNER/tare/")
            definition = yaml.safe_load((folder / "action.yml").read_text())
            defaults = {key: one.get("default", "") for key, one in definition["inputs"].items()}
            assert given.keys() <= defaults.keys(), given
            return self.run(definition["runs"]["steps"], defaults | given, folder), {}
        assert re.fullmatch("[0-9a-f]{40}", version) and given.keys() <= INPUTS[name], step
        return True, getattr(self, name.split("/")[-1].replace("-", "_"))(given) or {}

    def shell(self, script, env):
        files = {name: self.temp / name for name in ("OUTPUT", "PATH", "STEP_SUMMARY")}
        for file in files.values():
            file.write_text("")
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script],
            cwd=self.workspace,
            env=self.env | env | {f"GITHUB_{name}": str(file) for name, file in files.items()},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.log += done.stdout
        self.env["PATH"] = ":".join([*files["PATH"].read_text().splitlines(), self.env["PATH"]])
        self.summaries += filter(None, [files["STEP_SUMMARY"].read_text()])
        outputs = dict(line.split("=", 1) for line in files["OUTPUT"].read_text().splitlines())
        return done.returncode == 0, outputs

    def restore(self, given):
        """The newest entry whose key starts as one of those given."""
        starts = (given["key"], *given.get("restore-keys", "").splitlines())
        entries = [one for one in self.host.glob("cache/*") if one.name.startswith(starts)]
        if not entries:
            return {}
        entry = max(entries, key=lambda one: one.stat().st_mtime_ns)
        subprocess.run(["tar", "-xPf", entry], check=True)
        return {
            "cache-hit": json.dumps(entry.name == given["key"]),
            "cache-matched-key": entry.name,
        }

    def save(self, given):
        entry = self.host / "cache" / given["key"]
        assert len(entry.name) <= 255 and "," not in entry.name
        entry.parent.mkdir(exist_ok=True)
        if not entry.exists():
            subprocess.run(["tar", "--posix", "-czPf", entry, given["path"]], check=True)
            self.saved.append(entry.name)

    def upload_artifact(self, given):
        assert self.env["GITHUB_SERVER_URL"] == "https://github.com", "not on Enterprise servers"
        assert not re.search(r'[":<>|*?\r\n\\/]', given["name"]), given
        shutil.rmtree(self.host / "artifacts" / given["name"], ignore_errors=True)
        shutil.copytree(given["path"], self.host / "artifacts" / given["name"])

    def download_artifact(self, given):
        assert given["merge-multiple"] == "true"
        for artifact in self.host.glob("artifacts/*"):
            if fnmatch.fnmatch(artifact.name, given["pattern"]):
                shutil.copytree(artifact, given["path"], dirs_exist_ok=True)
