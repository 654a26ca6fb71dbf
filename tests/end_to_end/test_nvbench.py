import itertools
import json
import random
import sys

from driver import ROOT, DriverTest, codes, said, with_verdict
from nvbench_files import LAYOUTS, state, write

SIZES = (1 << 10, 1 << 20, 1 << 30)


def sweep(factor=1.0, **more):
    """The largest two sizes of F32 take `factor` times as long."""
    return [
        state(
            {"T": kind, "Elements": size, "Share": 0.1 + 0.2},
            1e-3 * (factor if kind == "F32" and size > SIZES[0] else 1),
            **more,
        )
        for kind in ("I8", "F32")
        for size in SIZES
    ]


SLOWED = sorted(f"copy/T:F32/Elements:{size}/Share:0.3" for size in SIZES[1:])


class Nvbench(DriverTest):
    def file(self, name, states, **options):
        write(self.folder / name, {"copy": states}, **options)
        return name

    def compare(self, base, head, *options, status=0):
        sides = self.file("base.json", base), self.file("head.json", head)
        return self.cases("compare", *sides, *options, status=status)

    def test_every_layout_gives_the_same_cases_and_verdicts(self):
        results = []
        for before, after in itertools.product(LAYOUTS, repeat=2):
            base = self.file("base.json", sweep(), layout=before)
            head = self.file("head.json", sweep(1.25), layout=after)
            cases = self.cases("compare", base, head, status=1)
            results.append({name: case | {"suite": ""} for name, case in cases.items()})
            self.assertEqual(results[-1], results[0], (before, after))
        self.assertEqual(with_verdict(cases, "regressed"), SLOWED)
        self.assertEqual(len(with_verdict(cases, "unchanged")), 4)
        case = cases[SLOWED[0]]
        self.assertEqual(case["axes"], {"T": "F32", "Elements": 1 << 20, "Share": "0.3"})
        self.assertEqual(case["machine"], {"gpu": "Card A"})
        self.assertEqual((case["time"]["ns"], case["change"]["ratio"]), (1.25e6, 1.25))
        self.assertEqual(case["bandwidth"], {"gb_per_s": 0.8, "share_of_peak": 0.4})
        self.assertIn("from-aggregates", codes(case))
        self.assertIn("copy, T F32, Elements 1048576 and up", self.done.stdout)

    def test_a_file_as_people_save_it_gives_the_same_result(self):
        clean = self.compare(sweep(), sweep(1.25), status=1)
        text = (self.folder / "head.json").read_text()
        root = json.loads(text)
        for saved in [
            "\ufeff" + text.replace("\n", "\r\n"),
            json.dumps(root, sort_keys=True),
            json.dumps(root | {"commit": "abc"}),
        ]:
            (self.folder / "saved.txt").write_text(saved, newline="")
            self.assertEqual(self.cases("compare", "base.json", "saved.txt", status=1), clean)

    def test_each_metric_has_its_own_figure_and_direction(self):
        for metric, ratio in [
            ("cpu_time", 1.5),
            ("bytes_per_second", 2),
            ("items_per_second", 2),
            ("nv/batch/time/gpu/mean", 2),
        ]:
            cases = self.compare(sweep(), sweep(2), "--metric", metric, status=1)
            self.assertEqual(with_verdict(cases, "regressed"), SLOWED)
            self.assertAlmostEqual(cases[SLOWED[0]]["change"]["ratio"], ratio)
        for metric in ("gpu_time", "bandwidth"):
            done = self.tare("compare", "base.json", "head.json", "--metric", metric, status=2)
            self.assertIn("real_time, which is the GPU time", done.stderr)
        cases = self.compare(sweep(), sweep(2), "--axis", "T=I8", "--axis", "Elements=1024")
        self.assertEqual(list(cases), ["copy/T:I8/Elements:1024/Share:0.3"])

    def test_noise_and_the_number_of_samples_decide_what_can_be_told(self):
        for more, verdict in [
            ({}, "regressed"),
            ({"noise": 0.5, "count": 10}, "inconclusive"),
            ({"noise": float("inf"), "count": 2}, "inconclusive"),
        ]:
            status = int(verdict == "regressed")
            cases = self.compare(
                sweep(**more)[3:],
                sweep(1.2, **more)[3:],
                status=status or 3 * (more.get("count") == 10),
            )
            self.assertEqual(with_verdict(cases, verdict)[-2:], SLOWED)
        self.assertIn("--min-samples", self.done.stdout)

    def test_a_skip_is_skipped_and_an_error_fails(self):
        good = state({"n": 0})
        cases = self.compare(
            [good, state({"n": 1}, skip="no sense"), *(state({"n": n}) for n in (2, 3, 4))],
            [
                good,
                state({"n": 1}, skip="no sense"),
                state({"n": 2}, skip="too large"),
                state({"n": 3}, skip="Unexpected error: out of memory"),
                state({"n": 4}, float("nan")),
            ],
            status=3,
        )
        self.assertEqual(
            [(case["verdict"], codes(case)) for case in cases.values()][1:],
            [
                ("skipped", ["skip"]),
                ("skipped", ["skip", "no-longer-measured"]),
                ("failed", ["error"]),
                ("inconclusive", ["unusable"]),
            ],
        )

    def test_a_benchmark_on_the_cpu_alone_gives_its_own_time(self):
        for name, factor in [("base.json", 1), ("head.json", 2)]:
            each = state({})
            figures = {
                "sample_size": 50,
                "time/cpu/mean": 0.5 * factor,
                "time/cpu/stdev/relative": 0.1,
            }
            each["summaries"] = {f"nv/cpu_only/{tag}": value for tag, value in figures.items()}
            self.file(name, [each])
        cases = self.cases("compare", "base.json", "head.json", status=1)
        self.assertEqual(cases["copy"]["time"]["ns"], 1e9)

    def test_cases_meet_those_of_the_same_model_of_gpu(self):
        both = [state({}, 1e-3), state({}, 4e-3, device=1)]
        base = self.file("base.json", both, gpus=("Card A", "Card B"))
        swapped = [state({}, 4e-3), state({}, 1e-3, device=1)]
        for states, verdicts in [
            (swapped, ["unchanged"] * 2),
            (swapped[:1], ["unchanged", "missing"]),
        ]:
            self.cases("compare", base, self.file("head.json", states, gpus=("Card B", "Card A")))
            self.assertEqual([case["verdict"] for case in self.stored["cases"]], verdicts)
        twins = self.file("twins.json", both, gpus=("Card A", "Card A"))
        self.assertEqual(list(self.cases("compare", twins, twins)), ["copy", "copy#2"])
        other = self.file("other.json", both[:1], gpus=("Card C",))
        self.cases("compare", self.file("one.json", both[:1]), other)
        self.assertIn("The GPU differs: Card A in the base, Card C in the head", self.done.stderr)

    def test_in_folders_each_file_is_a_suite(self):
        for side, factor in [("old", 1), ("new", 2)]:
            self.file(f"{side}/a.json", sweep())
            self.file(f"{side}/b.json", sweep(factor))
        self.cases("compare", "old", "new", status=1)
        slowed = [case["suite"] for case in self.stored["cases"] if case["verdict"] == "regressed"]
        self.assertEqual(slowed, ["b", "b"])

    def test_stored_samples_are_used_if_they_are_the_files_own_and_slow_calls_count(self):
        def calls(every_tenth):
            noise = random.Random(every_tenth)
            times = [noise.gauss(1e-3, 1e-5) * (1 if k % 10 else every_tenth) for k in range(400)]
            return [state({}, samples=times)]

        for metric in ("real_time", "bytes_per_second"):
            (case,) = self.compare(calls(1), calls(4), "--metric", metric, status=1).values()
            self.assertAlmostEqual(case["change"]["ratio"], 1.3, delta=0.01)
            self.assertNotIn("from-aggregates", codes(case))
        # A file that was renamed, and whose samples the next run then overwrote.
        (self.folder / "head.json").rename(self.folder / "kept.json")
        self.assertNotIn(
            "from-aggregates", codes(self.cases("compare", "kept.json", "kept.json")["copy"])
        )
        self.file("head.json", calls(2))
        case = self.cases("compare", "base.json", "kept.json", status=1)["copy"]
        self.assertAlmostEqual(case["change"]["ratio"], 1.3, delta=0.01)
        self.assertIn("from-aggregates", codes(case))

    def test_history_finds_a_step_on_one_card_and_keeps_programs_apart(self):
        noise = random.Random(1)
        for night in range(30):
            states = [
                state({}, noise.gauss(seconds, seconds / 200), device=device)
                for device, seconds in enumerate([1e-3, 5e-3 if night < 20 else 6e-3])
            ]
            self.file(f"runs/{night}.json", states, gpus=("Card A", "Card B"))
            self.file(f"runs/{night}-other.json", [state({}, 9e-3)], program="./other")
        self.cases("history", "runs", status=1)
        self.assertEqual(
            {c["suite"]: (len(c["series"]["runs"]), len(c["steps"])) for c in self.stored["cases"]},
            {"Card A, copy_bench": (30, 0), "Card B, copy_bench": (30, 1), "other": (30, 0)},
        )

    def test_a_report_shows_one_file_or_a_comparison_with_its_text_as_text(self):
        hostile = "<b>$x$|`y`"
        write(self.folder / "one.json", {hostile: sweep()})
        self.tare("report", "one.json", "--out", "one")
        self.assertIn("6 cases, compared with nothing", (self.folder / "one/report.md").read_text())
        page = (self.folder / "one/index.html").read_text()
        self.assertIn("1.00 ms", page)
        self.assertNotIn("<b>$x", page)
        self.assertTrue((self.folder / "one/bandwidth.png").exists())
        self.compare(sweep(), sweep(2), status=1)
        self.tare("report", "out.json", "--out", "two")
        self.assertIn("2 regressed", (self.folder / "two/report.md").read_text())

    def test_a_damaged_file_is_status_2_with_the_cause(self):
        text = (self.folder / self.file("good.json", sweep())).read_text()
        root = json.loads(text)
        cuts = [(text[:end], "is cut off") for end in range(1, len(text) - 2, len(text) // 12)]
        for damaged, cause in [
            *cuts,
            ("", "is empty"),
            ("# Devices\n\n## [0] Card A\n", "--json FILE"),
            (text.replace('"major": 1', '"major": 2'), "version 2 of nvbench's JSON"),
            (text.replace('"1024"', '"many"'), "must be a number of the type int64"),
            (json.dumps({"benchmarks": [{"name": "copy", "axes": []}]}), "as in a listing"),
            (json.dumps({"devices": root["devices"]}), "no result file"),
        ]:
            (self.folder / "bad.json").write_text(damaged)
            for command in (["compare", "good.json"], ["history"], ["report", "--out", "page"]):
                done = self.tare(*command, "bad.json", status=2)
                self.assertRegex(done.stderr, f"bad.json.*{cause}")


STAND_IN = """#!{python}
# It takes its options as NVBench v0.1 does: each --axis belongs to the last --benchmark.
import pathlib, sys
sys.path.insert(0, {tests!r})
from nvbench_files import state, write
given, chosen = {{}}, []
for option, value in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
    assert option in ("--json", "--markdown", "--timeout", "--benchmark", "--axis"), option
    if option == "--benchmark":
        chosen.append((value, {{}}))
    elif option == "--axis":
        chosen[-1][1].update([value.split("=")])
    given[option] = value
states = {{}}
for name, axes in chosen or [("copy", {{}}), ("scale", {{}})]:
    axis, values = ("Elements", [16, 64]) if name == "copy" else ("Factor", [0.1, 0.2])
    for value in [int(axes[axis])] if axes else values:
        print(name, value, file=open("log", "a"))
        states.setdefault(name, []).append(state({{axis: value}}, {slow} if value == 64 else 1e-3))
write(pathlib.Path(given["--json"]), states)
"""


class Programs(DriverTest):
    def test_a_program_is_recognised_and_runs_only_the_states_that_are_wanted(self):
        for name, slow in (("old", 1e-3), ("new", 2e-3)):
            text = STAND_IN.format(
                python=sys.executable, tests=str(ROOT / "tests/end_to_end"), slow=slow
            )
            (self.folder / name).write_text(text)
            (self.folder / name).chmod(0o755)
        cases = self.cases("compare", "./old", "./new", "--filter=64|0.1", status=1)
        verdicts = {name: case["verdict"] for name, case in cases.items()}
        self.assertEqual(
            verdicts, {"copy/Elements:64": "regressed", "scale/Factor:0.1": "unchanged"}
        )
        self.assertIn("it uses a GPU", said(cases["copy/Elements:64"]))
        self.assertEqual(self.stored["machine"]["gpu"], "Card A")
        log = (self.folder / "log").read_text().splitlines()
        self.assertLessEqual(log.count("copy 16"), 2)
        self.assertGreater(log.count("copy 64"), 8)
