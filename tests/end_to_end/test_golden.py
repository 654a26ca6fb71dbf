"""All that each command prints and writes for seeded, made-up measurements, against golden/.

After an intended change, run these tests with TARE_GOLDEN=record and read the difference.
"""

import json
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from driver import DriverTest

HERE = Path(__file__).resolve().parent
TODAY = [
    (r"\d{4}-\d\d-\d\dT\d{6}Z-\w+\.json", "RUN.json"),
    (r'^  "date": ".*"', '  "date": "NOW"'),
    (r'"seconds": [\d.e-]+', '"seconds": 0'),
    (r"\d+\.\d s\)$", "0.0 s)"),
    (r"20(?!20)\d\d-\d\d-\d\d", "TODAY"),
    (r"(?<=[0-9a-f]{40})-[0-9a-f]{16}-0", "-RECIPE"),
    (r'(?<=":")[0-9a-f]{16}(?=")', "CHECKSUM"),
]
KERNEL = {"registers": 24, "stack": 0, "spills": 0, "widest_store": 16}
BUDGET = {"starred": True, "overhead": 1.05, "allocations": 0}
MIXED = {
    "sum/rank:3/view": {"cost": 0.7},
    "sum/rank:4/view": {"cost": 1.5},
    "sum/rank:3/copy": {"allocations": 2},
    "sum/rank:4/copy": {"exit": True},
    "fill/elements:1000/fill": {"reply": {"skip": "not today"}},
}


class Golden(DriverTest):
    maxDiff = None
    window = None

    def setUp(self):
        super().setUp()
        self.transcript = []
        # Without the sampler and without Python, there are no causes and no plots.
        (self.folder / "bin").mkdir()
        for tool in ("git", "sh"):
            (self.folder / "bin" / tool).symlink_to(shutil.which(tool))
        for file in (
            "tare",
            *(f"libtare_{name}.so" for name in ("clocks", "reads", "trace", "turns")),
        ):
            shutil.copy(self.driver.parent / file, self.folder / "bin")
        (self.folder / "bin/plots").symlink_to(self.driver.parent / "plots")
        self.env = {
            "PATH": str(self.folder / "bin"),
            "HOME": str(self.folder),
            "SCRIPTED_STATE": str(self.folder / "state"),
            "TARE_CPU": "Test CPU",
            "TARE_PYTHON": "none",
            "TARE_CHART_JS": "none",
        }

    def write(self, path, value):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(value if isinstance(value, str) else json.dumps(value))

    def script(self, source, path, settings):
        self.write(path, f"#!{sys.executable} -IS\n{(HERE / source).read_text()}")
        (self.folder / path).chmod(0o755)
        self.write(f"{path}.json", settings)

    def scripted(self, path, changes=None, families=("sum", "fill", "lone"), **settings):
        """`changes` gives cases a `cost`, `noise`, `allocations`, an `exit` or a `reply`."""
        plain = {"seed": path.replace("/", "-"), "changes": changes or {}, "families": families}
        self.script("scripted_suite.py", path, plain | settings)

    def accept(self, *entries):
        self.write("baselines/accepted.json", {"format": 1, "accepted": entries})

    def show(self, command, *files, **env):
        """Adds a command, its output and these files to the transcript."""
        shutil.rmtree(self.folder / "state", ignore_errors=True)
        (self.folder / "state").mkdir()
        # On one core there is one job, so the launches come in one order.
        core = random.choice(list(os.sched_getaffinity(0)))
        done = subprocess.run(
            [shutil.which("taskset"), "--cpu-list", str(core), "tare", *shlex.split(command)],
            cwd=self.folder,
            env=self.env | env,
            capture_output=True,
            text=True,
            check=False,
        )
        # Which regression is confirmed first, and whether a command lasts long enough for a line of
        # progress, goes by the real clock.
        lines = [line for line in done.stderr.splitlines(True) if not line.startswith("After ")]
        confirmed = sorted(line for line in lines if line.startswith("Confirmed: "))
        errors = "".join(confirmed + [line for line in lines if line not in confirmed])
        errors = re.sub(r"^(?=.)", "! ", errors, flags=re.MULTILINE)
        self.transcript.append(f"$ tare {command}\n{errors}{done.stdout}[{done.returncode}]\n")
        for pattern in files:
            (file,) = self.folder.glob(pattern)
            self.transcript.append(f"--- {file.relative_to(self.folder)}\n{file.read_text()}")

    def show_judged(self, command, **env):
        """The same, with the command's JSON and the report on it."""
        self.show(f"{command} --json out.json", "out.json", **env)
        self.show("report out.json --out report", "report/report.md")

    def assert_golden(self, name):
        text = "\n".join(self.transcript).replace(str(self.folder), "FOLDER")
        for pattern, replacement in TODAY:
            text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
        text = re.sub(r'"seed": \d+', '"seed": 0', text)
        golden = HERE / f"golden/{name}.txt"
        if os.environ.get("TARE_GOLDEN") == "record":
            golden.write_text(text)
        self.assertEqual(text, golden.read_text())

    def test_renames(self):
        slower = {"summed/rank:4/view": {"cost": 1.5}}
        self.scripted("old/fake")
        self.scripted("new/fake", slower, ("summed", "fill", "lone"), renamed={"sum": "summed"})
        self.show("baseline update old/fake")
        self.show("run old/fake --json old.json")
        self.show("run new/fake")
        self.show("compare old/fake new/fake")
        entry = {"from": "sum", "to": "summed"}
        self.write("baselines/renamed.json", {"format": 1, "renamed": [entry]})
        self.show("run new/fake --json new.json")
        self.show("compare old/fake new/fake")
        self.show("compare old.json new.json")
        self.show("baseline update new/fake --reason renamed")
        self.show("baseline show new/fake")
        self.assert_golden("renames")

    def test_run(self):
        self.scripted("old/fake")
        self.scripted("new/fake", MIXED, ("sum", "fill"))
        self.show("list old/fake --axis rank=4 --json out.json", "out.json")
        self.show("run old/fake --fail-on no-baseline")
        self.budgets(BUDGET, {"suite": "fake", "pattern": "typo"}, {"suite": "Fake"})
        self.show("baseline update old/fake", "baselines/fake/*")
        self.show("baseline show old/fake")
        self.show_judged("run new/fake")
        self.show("report out.json --out report", "report/index.html")
        self.show("run new/fake --filter rank:4 --verbose", TARE_CPU="Another CPU")
        self.assert_golden("run")

    def test_baselines(self):
        self.scripted("old/fake", families=("fill", "lone"))
        slow = {f"fill/elements:1000/{name}": {"cost": 2} for name in ("memset", "fill")}
        self.scripted("slow/fake", slow | {"lone/only": {"cost": 2}}, ("fill", "lone"))
        self.scripted("new/fake", families=["fill"], versions={"fill": 2}, compiler="gcc 13")
        self.show("baseline update old/fake --adopt-budgets --reason first", "baselines/budgets*")
        self.show("run slow/fake --json slow.json")
        self.show("run slow/fake --gate-time")
        self.show("run new/fake")
        self.show("baseline update --from slow.json")
        self.show("baseline update --from slow.json --filter lone --reason slower")
        self.show("export slow.json --out exported.json")
        self.show("compare exported.json exported.json")
        self.scripted("new/fake", {"lone/only": {"exit": True}})
        self.show("baseline update new/fake --filter lone --reason no --json out.json", "out.json")
        self.assert_golden("baselines")

    def test_gpu(self):
        worse = {"registers": 40, "stack": 8, "spills": 0, "widest_store": 4}
        self.scripted("old/gpu", families=["device"], kernels={"a": KERNEL, "b": worse})
        self.scripted("new/gpu", families=["device"], kernels={"a": worse, "b": KERNEL})
        self.show("baseline update old/gpu")
        self.show_judged("run old/gpu --require-gpu")
        self.budgets({"registers": 32, "widest_store": 16})
        self.show("run new/gpu")
        self.show_judged("compare old/gpu new/gpu")
        self.assert_golden("gpu")

    def test_compare(self):
        self.scripted("old/fake")
        self.scripted("new/fake", MIXED, ("sum", "fill"))
        self.budgets(BUDGET)
        self.show_judged("compare old/fake new/fake")
        self.show("compare new/fake old/fake --no-causes --verbose")
        self.show_judged("compare old/fake new/fake --filter 'lone|3/raw' --fail-on missing")
        self.show("compare old/fake new/fake --filter lone")
        self.show("compare old/fake new/fake --filter 3/raw --fail-on instructions")
        self.show("explain rank:4/view old/fake new/fake")
        self.show("explain view old/fake new/fake")
        self.show("compare old/fake nowhere/fake")
        self.assert_golden("compare")

    def test_undecided(self):
        self.scripted("old/fake")
        self.scripted("new/fake", {"lone/only": {"cost": 1.03, "noise": 0.05}})
        self.show("baseline update old/fake --filter 'lone|3/raw'")
        self.show_judged("run new/fake --filter 'lone|3/raw' --threshold 1% --fail-on inconclusive")
        self.scripted("same/fake")
        self.show("compare old/fake same/fake --filter lone --json first.json")
        self.show("compare old/fake same/fake --filter lone --again first.json")
        self.show("compare old/fake new/fake --filter lone --again first.json")
        self.scripted("quicker/fake", {"lone/only": {"cost": 0.972, "noise": 0.02}})
        self.show_judged(
            "compare old/fake quicker/fake --filter 'lone|3/raw' --fail-on inconclusive"
        )
        self.show("compare old/fake quicker/fake --filter lone --verbose")
        self.assert_golden("undecided")

    def test_a_suite_of_an_earlier_release_is_refused(self):
        self.scripted("0.2.0/fake", catalog={"reports_stalls": False})
        self.scripted("gpu/fake", families=["device"], catalog={"times_host": False})
        self.scripted("cpu/fake", catalog={"times_host": False})
        for release in ("0.2.0", "gpu", "cpu"):
            self.show(f"list {release}/fake --filter lone")
        self.assert_golden("releases")

    def test_acceptances(self):
        self.scripted("old/fake")
        changes = {"sum/rank:3/view": {"cost": 1.2, "allocations": 9}}
        self.scripted("new/fake", changes | {"sum/rank:4/view": {"cost": 1.25}}, ["sum"])
        self.show("baseline update old/fake --filter 'view|lone'")
        self.accept(
            {"pattern": "view", "ratio": 1.3, "reason": "checks its bounds"},
            {"pattern": "lone", "removed": True, "reason": "obsolete"},
        )
        self.show_judged("compare old/fake new/fake --filter 'view|lone'")
        self.show("run new/fake --filter 'view|lone'")
        self.assert_golden("acceptances")

    def test_budgets_in_a_comparison(self):
        base = {"sum/rank:3/view": {"allocations": 1}, "sum/rank:4/view": {"cost": 1.2}}
        self.scripted("old/fake", base)
        self.scripted("new/fake", base | {"sum/rank:3/view": {"allocations": 1, "cost": 1.2}})
        self.budgets(BUDGET)
        self.show("compare old/fake new/fake --filter view --threshold 50% --verbose")
        self.assert_golden("budgets")

    def test_shards(self):
        self.scripted("old/fake", families=("fill", "lone"))
        self.scripted("new/fake", {"fill/elements:1000/fill": {"cost": 2}}, ("fill", "lone"))
        self.budgets(BUDGET)
        for command in ("run new/fake", "compare old/fake new/fake --no-causes"):
            for shard in (1, 2, 3):
                self.show(f"{command} --shard {shard}/3 --json {shard}.json")
            self.show("merge 3.json 2.json 1.json --json out.json", "out.json")
        self.show("merge 1.json 3.json")
        self.assert_golden("shards")

    def test_stored_results(self):
        self.scripted("old/fake")
        self.scripted("new/fake", MIXED | {"sum/rank:4/raw": {"cost": 1.2}}, ("sum", "fill"))
        self.budgets(BUDGET)
        self.show("run old/fake --json old.json")
        self.show("run new/fake --json new.json", TARE_CPU="Another CPU")
        self.show_judged("compare old.json new.json")
        self.show("compare new.json old.json --verbose --gate-time")
        self.show("compare old.json new/fake --filter rank:4/view")
        self.assert_golden("stored")

    def benchmark_file(self, path, times, repetitions=1, **context):
        chance = random.Random(path)
        rows = [
            {"name": name, "real_time": (value := round(time * (1 + chance.random() / 50), 3))}
            | {"time_unit": "ns", "items_per_second": round(1e6 / (value or 1)), "hits": value}
            for name, time in times.items()
            for _ in range(repetitions)
        ]
        self.write(path, {"context": context, "benchmarks": rows})

    def test_google_benchmark(self):
        old, new = {"a/1": 100, "a/2": 100, "b": 100, "c": 5}, {"a/1": 200, "a/2": 120, "b": 100}
        self.benchmark_file("old.json", old | {"d": 0}, num_cpus=2)
        self.benchmark_file("new.json", new | {"d": 1, "e": 0}, num_cpus=4)
        self.show("compare old.json new.json")
        self.benchmark_file("old.json", old, 5)
        self.benchmark_file("new.json", new, 5)
        self.show("compare old.json new.json --metric hits")
        self.show("compare old.json new.json --metric hits:lower")
        self.show_judged("compare old.json new.json --metric items_per_second")
        self.show("compare old.json old.json --metric items_per_second --json same.json")
        self.show("compare same.json out.json")
        self.show("compare old.json out.json")
        self.script("scripted_program.py", "old/bench", old)
        self.script("scripted_program.py", "new/bench", new)
        self.show("compare old/bench new/bench --max-time 5m --json out.json", "out.json")
        self.show("compare old/bench new/bench --metric cpu_time --filter b")
        self.show("run new/bench --shard 1/2")
        self.scripted("old/fake")
        self.show("compare old/fake new/bench")
        self.assert_golden("google-benchmark")

    def test_history(self):
        for day in range(1, 15):
            times = {"flat": 100, "step": 100 if day < 8 else 125, "gain": 100 if day < 6 else 50}
            self.benchmark_file(f"runs/{day}.json", times, date=f"2020-01-{day:02}T00:00:00")
        self.write("runs/broken.json", "{")
        self.show_judged("history runs")
        self.show("history runs --metric items_per_second --verbose")
        self.budgets({"pattern": "step", "threshold": "40%"})
        self.show("history runs")
        self.assert_golden("history")

    def test_bisect(self):
        person = {"NAME": "tare", "EMAIL": "tare@invalid", "DATE": "2020-01-01T00:00:00Z"}
        for role in ("AUTHOR", "COMMITTER"):
            self.env |= {f"GIT_{role}_{key}": value for key, value in person.items()}

        def git(*arguments):
            subprocess.run(["git", *arguments], cwd=self.folder, env=self.env, check=True)

        git("init", "--quiet", "--initial-branch=main")
        for step, cost in enumerate((1, 1, 1, 1.4, 1.4)):
            # Only the settings are committed, so that the commits' ids stay as they are.
            self.scripted("fake", {"lone/only": {"cost": cost}}, seed=step)
            git("add", "fake.json")
            git("commit", "--quiet", "--message", f"Step {step}")
        build = "--suite fake --build '/bin/cp $HOME/fake .'"
        self.show(f"bisect lone main~4 main {build} --json out.json", "out.json")
        self.show(f"bisect lone main~4 main~2 {build}")
        self.show(f"compare git:main~4 git:main --filter lone --no-causes {build}")
        self.budgets({"paired_threshold": "60%"})
        self.show(f"bisect lone main~4 main {build}")
        self.assert_golden("bisect")

    def test_calibrate(self):
        self.scripted("old/fake", {"lone/only": {"noise": 0.02}}, ["lone"])
        self.show("calibrate old/fake --rounds 2 --seed 1 --json out.json", "out.json")
        self.assert_golden("calibrate")
