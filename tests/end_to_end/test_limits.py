"""Time limits, pauses, coarse clocks and large programs."""

import os
import signal
import subprocess
import time
import unittest

from driver import BUILD, PROGRAM, TOY, DriverTest, codes, said, wait_until, with_verdict

AWKWARD = BUILD / "tests/awkward_program"
# What is planted is at least tenfold, so this threshold keeps noise out.
WIDE = ("--threshold", "100%", "--no-causes")
HANGING = """#include <benchmark/benchmark.h>
#include <unistd.h>
void hang(benchmark::State&) { pause(); }
void quick(benchmark::State& state) { for (auto _ : state) asm volatile(""); }
BENCHMARK(hang)->DenseRange(1, 50);
BENCHMARK(quick);
"""


class Limits(DriverTest):
    def test_the_time_limit_ends_a_set_up_and_names_it(self):
        sides = [self.copy_of(AWKWARD, name) for name in ("stuck", "stuck-too")]
        options = ("--filter=^set_up", "--max-time=1s", "--timeout=2h", *WIDE)
        cases = self.cases("compare", *sides, *options, status=3, timeout=300)
        self.assertEqual(with_verdict(cases, "skipped"), sorted(cases))
        self.assertIn("time-used", codes(self.stored))
        self.assertIn("The most went to set_up", said(self.stored))

    def test_cases_that_hang_do_not_keep_a_later_one_waiting(self):
        (self.folder / "a.cpp").write_text(HANGING)
        build = ["c++", "a.cpp", "-lbenchmark_main", "-lbenchmark"]
        subprocess.run(build, cwd=self.folder, check=True)
        cases = self.cases("run", "./a.out", "--timeout=1s", "--max-time=15s", status=3)
        self.assertIn("time", cases["quick"])

    def test_a_log_gets_each_regression_before_the_table(self):
        slow = self.copy_of(TOY, "slow", TOY_FROM=6)
        cases = self.cases("compare", TOY, slow, "--filter=^sum", *WIDE, status=1)
        told = [line.split()[1] for line in self.done.stderr.splitlines() if "Confirmed" in line]
        self.assertEqual(told, with_verdict(cases, "regressed"))

    def test_a_pause_is_no_time_out(self):
        # Each program waits at this gate, so that the pause finds the driver waiting for it.
        gate = "touch waits; while [ ! -e open ]; do sleep 0.02; done; "
        for kind, executable in (("suite", TOY), ("program", PROGRAM)):
            (self.folder / kind).write_text(f'#!/bin/sh\n{gate}exec "{executable}" "$@"\n')
            (self.folder / kind).chmod(0o755)
        for side, chosen in (
            ("./suite", "rank:3"),
            ("./program", "^sum"),
            (f"cmd:{gate}true", "."),
        ):
            for name in ("waits", "open"):
                (self.folder / name).unlink(missing_ok=True)
            words = [self.driver, "compare", side, side, "--filter", chosen, "--timeout=2s", *WIDE]
            with subprocess.Popen(
                words, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
            ) as driver:
                wait_until((self.folder / "waits").exists)
                driver.send_signal(signal.SIGSTOP)
                time.sleep(2.5)
                driver.send_signal(signal.SIGCONT)
                (self.folder / "open").touch()
                self.assertEqual((driver.wait(), side), (0, side), driver.stdout.read())

    @unittest.skipUnless((BUILD / "tests/libcoarse_clock.so").exists(), "not built here")
    def test_a_coarse_cpu_clock_still_gives_verdicts(self):
        env = {"LD_PRELOAD": str(BUILD / "tests/libcoarse_clock.so")}
        sides = [self.copy_of(AWKWARD, name) for name in ("base", "head")]
        chosen = ("--filter=^(counters|order/earlier|wait/sleep)", "--window=50ms")
        cases = self.cases("compare", *sides, *chosen, *WIDE, status=1, env=env)
        self.assertEqual(with_verdict(cases, "regressed"), ["counters", "wait/sleep"])
        self.assertEqual(with_verdict(cases, "unchanged"), ["order/earlier"])
        slow = self.copy_of(TOY, "slow", TOY_FROM=6)
        cases = self.cases("compare", TOY, slow, "--filter=^sum", *WIDE, status=1, env=env)
        self.assertEqual(with_verdict(cases, "regressed"), ["sum/rank:6/count:1000/view"])
        self.assertEqual(len(with_verdict(cases, "unchanged")), 7)

    def test_a_large_program_that_cannot_be_moved_is_not_copied(self):
        for megabytes, is_copy in ((1, 1), (40, 0)):
            program = self.copy_of(AWKWARD, f"size-{chr(64 + megabytes)}")
            os.truncate(program, program.stat().st_size + (megabytes << 20))
            (case,) = self.cases("run", program, "--filter=^counters", "--fixed-layout").values()
            self.assertEqual(case["counters"]["is_copy"], is_copy)
