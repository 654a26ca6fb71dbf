"""Catch2's programs and reports."""

import json
import subprocess

from driver import BUILD, DriverTest, codes, said, with_verdict

CATCH2 = BUILD / "tests/catch2_program"
OLD_CATCH2 = BUILD / "tests/catch2_2_program"
ODD = '~odd, [name] <&> "é" \\/part/twice'


def benchmark(name, mean, deviation=1):
    return f"""<BenchmarkResults name="{name}" samples="100" iterations="5">
      <!-- All values in nano seconds -->
      <mean value="{mean}" ci="0.95"/> <standardDeviation value="{deviation}" ci="0.95"/>
    </BenchmarkResults>"""


def report(*tests):
    body = "".join(
        f'<TestCase name="{name}">{inside}<OverallResult success="{success}"/></TestCase>\n'
        for name, inside, success in tests
    )
    return f'<?xml version="1.0"?>\n<Catch2TestRun name="tests">\n{body}</Catch2TestRun>\n'


class Files(DriverTest):
    def write(self, name, text, **options):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text, **options)
        return name

    def test_reports_are_compared_as_files_and_in_folders(self):
        def sums(mean):
            inside = (
                f'{benchmark("a", mean)}<Section name="s">{benchmark("b", "1.5e+06")}</Section>'
            )
            return ("sums &amp; more", inside, "true")

        failure = '<Expression success="false" line="9"><Original> x </Original></Expression>'
        self.write("old/t.xml", report(sums(100), ("checked", benchmark("c", 9), "true")))
        self.write(
            "new/t.xml", report(sums(130), ("checked", benchmark("c", 9) + failure, "false"))
        )
        self.write("new/junit.xml", "<testsuites/>")
        for sides in (("old/t.xml", "new/t.xml"), ("old", "new")):
            cases = self.cases("compare", *sides, status=1)
            self.assertEqual(
                {name: case["verdict"] for name, case in cases.items()},
                {
                    "sums & more/a": "regressed",
                    "sums & more/s/b": "unchanged",
                    "checked/c": "failed",
                },
            )
        self.assertAlmostEqual(cases["sums & more/a"]["change"]["ratio"], 1.3, 2)
        self.assertIn("its test failed: x at line 9", said(cases["checked/c"]))

        for night in range(1, 21):
            self.write(f"nights/{night}.xml", report(sums(100 + night % 2 + 100 * (night > 12))))
        self.assertIn("13.xml", self.tare("history", "nights", status=1).stdout)

    def test_generated_cases_are_paired_only_while_there_are_as_many(self):
        def sizes(name, *means):
            inside = "".join(benchmark("n", mean) for mean in means) + benchmark("other", 5)
            return self.write(name, report(("t", inside, "true")))

        base = sizes("a.xml", 10, 100, 1000)
        self.cases("compare", base, base)
        for case in self.stored["cases"]:
            case["version"] = 1  # As release 0.3.0 stored them.
        stored = self.write("stored.json", json.dumps(self.stored))
        for side in (base, stored):
            cases = self.cases("compare", side, sizes("b.xml", 1, 10, 100, 1000))
            self.assertEqual(with_verdict(cases, "new"), ["t/n", "t/n#2", "t/n#3", "t/n#4"])
            self.assertIn("cannot be paired", said(cases["t/n#2"]))
            cases = self.cases("compare", side, sizes("c.xml", 10, 300, 1000), status=1)
            self.assertEqual(with_verdict(cases, "regressed"), ["t/n#2"])

    def test_a_report_as_people_save_it_reads_the_same(self):
        clean = report(("t", benchmark("é", 100), "true"))
        for text in ("\ufeff" + clean.replace("\n", "\r\n"), f"Loading\n{clean}Done\n"):
            cases = self.cases("compare", self.write("a.xml", clean), self.write("b.txt", text))
            self.assertEqual(with_verdict(cases, "unchanged"), ["t/é"])

    def test_a_bad_report_is_refused_with_the_cause(self):
        clean = report(("t", benchmark("a", 100), "true"))
        self.write("clean.xml", clean)
        for text, cause in [
            (clean[:-30], "is cut off"),
            (clean + clean, "several reports"),
            (clean.replace("<mean", "<< <mean"), "not valid XML at line 5"),
            (report(("t", "", "true")), "has no benchmarks"),
            (report(("t", "<a>" * 10**6, "true")), "not valid XML"),
            (report(("t", "<Section>" * 10**5 + "</Section>" * 10**5, "true")), "nested deeper"),
            ('<?xml version="1.0"?><testsuites/>', "is JUnit's XML"),
            ('<?xml version="1.0"?><other/>', "XML that Catch2 did not write"),
        ]:
            done = self.tare("compare", "clean.xml", self.write("bad.xml", text), status=2)
            self.assertIn(cause, done.stderr)
        done = self.tare("compare", "clean.xml", "clean.xml", "--metric=cpu_time", status=2)
        self.assertIn("Catch2 gives only real_time", done.stderr)


class Programs(DriverTest):
    program = CATCH2

    def setUp(self):
        super().setUp()
        if not self.program.exists():
            self.skipTest("built without this version of Catch2")

    def test_a_slower_benchmark_is_caught(self):
        slow = self.wrapped(self.program, "slow", CATCH_PERCENT=2000)
        chosen = ("--filter", "long", "--", "sums")
        self.tare("compare", self.program, slow, "--json=out.json", *chosen, status=1)
        (case,) = self.read("out.json")["cases"]
        self.assertEqual(case["name"], "sums/long")

    def test_a_shared_scratch_file_and_a_lost_worker_are_noticed(self):
        slow = self.wrapped(self.program, "slow", CATCH_PERCENT=2000)
        chosen = ("--", "[hidden]", "--benchmark-samples=30")
        self.tare(
            "compare", self.program, slow, "--threshold=400%", "--json=out.json", *chosen, status=1
        )
        scratch, workers = self.read("out.json")["cases"]
        self.assertEqual(scratch["verdict"], "regressed")
        self.assertIn("both write and read catch2.tmp", said(scratch))
        self.assertIn("lost-threads", codes(workers))

    def test_the_users_options_replace_the_drivers_and_a_star_is_no_pattern(self):
        options = ("--benchmark-samples", "20", "--order=lex", "--benchmark-warmup-time:1")
        self.tare("list", self.program, "--json=out.json", "--", "[star]", *options)
        self.assertEqual([case["name"] for case in self.read("out.json")["cases"]], ["operator*/a"])

    def test_a_program_and_its_report_have_the_same_cases_and_a_crash_costs_only_its_test(self):
        options = ["~[.],[!benchmark]", "--order=decl", "--benchmark-samples=3", "--reporter=xml"]
        with subprocess.Popen(
            [self.program, *options, "--out=a.xml"], cwd=self.folder, stdout=subprocess.DEVNULL
        ):
            crashing = self.wrapped(self.program, "crashing", CATCH_FAULT="crash")
            live = self.cases("run", crashing, "--max-time=12s", status=3)
        others = ["sums/short", "sums/long", ODD, f"{ODD}#2"]
        self.assertEqual(list(self.cases("compare", "a.xml", "a.xml")), ["faults/only", *others])
        self.assertEqual([name for name, case in live.items() if "time" in case], others)
        self.assertIn("crashed: Segmentation fault", said(live["faults"]))

    def test_the_shortened_start_changes_no_clock_that_a_benchmark_reads(self):
        both = (self.program, self.program, "--full", "--threshold=400%", "--json=out.json")
        self.tare("compare", *both, "--", "[clocks]")
        (case,) = self.read("out.json")["cases"]
        self.assertTrue(0.99e6 < min(case["samples"]["ns"]) < 1e7, case)

    def test_a_slow_set_up_gets_few_samples(self):
        self.tare(
            "run", self.program, "--timeout=5s", "--max-time=3s", "--json=o", "--", "[set-up]"
        )
        self.assertIn("time", self.read("o")["cases"][0])


class ProgramsOfVersion2(Programs):
    program = OLD_CATCH2
