"""The result files of nanobench, hyperfine and pytest-benchmark, plain lists and CSV."""

import json

from driver import DriverTest, said, with_verdict

WOBBLE = [0.99, 1.0, 1.01, 0.995, 1.005] * 2
HEADING = "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label"


def nanobench(times):
    results = [
        {"title": "benchmark", "name": name, "batch": 4, "complexityN": -1, "error": float("nan")}
        | {"measurements": [{"iterations": 9, "elapsed": 4e-9 * ns * w} for w in WOBBLE]}
        for name, ns in times.items()
    ]
    return json.dumps({"results": results})


def hyperfine(times):
    results = [{"command": n, "times": [1e-9 * ns * w for w in WOBBLE]} for n, ns in times.items()]
    return json.dumps({"results": results})


def pytest_benchmark(times):
    benchmarks = [
        {"fullname": name, "params": {"n": float("inf")}}
        | {"stats": {"mean": 1e-9 * ns, "stddev": 1e-11 * ns, "rounds": 500}}
        for name, ns in times.items()
    ]
    return json.dumps({"machine_info": {"cpu": {"brand_raw": "Chip"}}, "benchmarks": benchmarks})


def plain_list(times):
    rates = [(name, 1e3 / ns / w) for w in WOBBLE for name, ns in times.items()]
    return json.dumps([{"name": name, "value": str(rate), "unit": "MB/s"} for name, rate in rates])


def csv(times):
    lines = ["Run on (2 X 2600 MHz CPU s)", f"{HEADING},error_occurred,error_message"]
    for name, ns in times.items():
        rows = [("", ns * w) for w in WOBBLE] + [("_mean", ns), ("_stddev", 1), ("_cv", 1e6)]
        quoted = name.replace('"', '""')
        lines += [f'"{quoted}{end}",10,{value / 1e3},1,us,,,,,' for end, value in rows]
    return "\n".join(lines) + "\n"


def spreadsheet(times):
    text = csv(times).replace(",", ";").replace(".", ",").replace("; <", ", <")
    return "\ufeff" + text.replace("\n", "\r\n", 5).replace(";\n", ";\r")


class OtherFiles(DriverTest):
    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)
        return name

    def test_each_kind_is_compared_followed_and_reported(self):
        odd = 'é, <b> "x"'
        for kind in (nanobench, hyperfine, pytest_benchmark, plain_list, csv, spreadsheet):
            with self.subTest(kind.__name__):
                ending = "csv" if kind in (csv, spreadsheet) else "json"
                nights = [
                    self.write(
                        f"{kind.__name__}/{k}.{ending}",
                        kind({"same": 50, odd: 100 + 100 * (k > 12)}),
                    )
                    for k in range(1, 21)
                ]
                cases = self.cases("compare", nights[0], nights[-1], status=1)
                self.assertEqual(with_verdict(cases, "regressed"), [odd])
                self.assertEqual(list(cases), ["same", odd])
                self.assertAlmostEqual(cases[odd]["time"]["ns"], 200, delta=1)
                self.assertIn(f"13.{ending}", self.tare("history", kind.__name__, status=1).stdout)
        for name in ("nanobench/1.json", "csv/1.csv"):
            self.tare("report", name, "--out", "report")
            self.assertIn("2 new", (self.folder / "report/report.md").read_text())

    def test_failures_stay_failures(self):
        base = self.write("a.csv", csv({"a": 100}))
        head = self.write("b.csv", csv({}) + '"a",,,,,,,,true,"no ""luck"""\n')
        self.assertIn('no "luck"', said(self.cases("compare", base, head, status=3)["a"]))
        killed = {"results": [{"command": "a", "times": [1e-9], "exit_codes": [None]}]}
        self.tare("compare", base, self.write("c.json", json.dumps(killed)), status=3)

    def test_refusals_name_the_cause(self):
        clean = self.write("clean.csv", csv({"a": 100}))
        for text, cause in [
            (csv({"a": 100})[:-9], "line 15: the row does not fit"),
            (csv({"a": 100}).replace("0.099", "fast"), "line 3: its real_time is 'fast'"),
            ('[{"name": "a", "value": 1, "unit": "points"}]', "--metric points:lower"),
            ('[{"name": "a", "value": "1,5", "unit": "ms"}]', '"value" must be a number'),
            ('[{"benchmark": "a", "primaryMetric": {}}]', "is JMH's JSON"),
            ('{"benchmarks": [{"runs": [{"warmups": []}]}]}', "is pyperf's JSON"),
            ("command,mean,stddev,median\na,1,1,1\n", "is hyperfine's CSV"),
            ("window.BENCHMARK_DATA = {}", "github-action-benchmark's stored history"),
        ]:
            done = self.tare("compare", clean, self.write("bad", text), status=2)
            self.assertIn(cause, done.stderr)
