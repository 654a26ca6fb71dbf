import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from driver import BRIEFLY, BUILD, ROOT, DriverTest, codes, needs_nvcc, with_verdict

SIMULATED = BUILD / "tests/simulated_gpu"
GPU_TOY = BUILD / "tests/gpu_toy"
NO_DEVICE = {"CUDA_VISIBLE_DEVICES": ""}


class SimulatedGpu(DriverTest):
    def test_every_shipped_case_gives_the_right_answer_and_no_starred_one_allocates(self):
        cases = self.cases("run", SIMULATED, "--axis", "elements=1,2003", BRIEFLY)
        self.assertEqual(len(with_verdict(cases, "new")), len(cases))
        self.assertEqual({c["allocations"] for c in cases.values() if c.get("starred")}, {0})
        self.assertEqual(
            cases["resize/gpu/elements:2003/change:same/reallocating"]["allocations"], 1
        )
        self.cases(
            "run", f"{SIMULATED}_sweep", "--axis", "elements=2003", "--axis", "vectors=1,8", BRIEFLY
        )

    def test_the_planted_slowdown_fills_5_percent_more_under_the_same_name(self):
        cases = self.cases(
            "run", f"{SIMULATED}_planted", "--filter", "^planted/", "--axis", "elements=2000"
        )
        case = cases["planted/elements:2000/fill"]
        filled = case["bandwidth"]["gb_per_s"] * case["time"]["ns"]
        self.assertAlmostEqual(filled / (2000 * 12), 1.05, delta=0.01)

    def test_no_way_of_queueing_work_escapes_the_clock(self):
        cases = self.cases("run", GPU_TOY, "--filter", "-stream$")
        self.assertEqual(len(cases), 3)
        for case in cases.values():
            self.assertGreaterEqual(case["time"]["ns"], 2e6, case["name"])

    def test_brief_work_counts_on_any_stream_and_however_the_variant_waits_for_it(self):
        # Without a latency the simulated device is as late as it may be, and with one as early.
        # A driver for CUDA 12.4 cannot order all streams.
        for variable, value in [("LATENCY", "0"), ("LATENCY", "1"), ("DRIVER", "12040")]:
            env = {f"SIMULATED_CUDA_{variable}": value}
            cases = self.cases("run", GPU_TOY, "--filter", "^brief/(?!memset)", env=env)
            self.assertEqual(len(cases), 6)
            for name, case in cases.items():
                self.assertGreaterEqual(case["time"]["ns"], 30e3, (name, env))
                self.assertEqual("host" in case, variable != "DRIVER")

    def test_a_wait_for_the_device_is_no_part_of_the_hosts_time(self):
        cases = self.cases("run", GPU_TOY, "--filter", "^brief/(copies|waits-for|polls|waits-un)")
        unseen = cases.pop("brief/waits-unseen")["host"]["time"]["ns"]
        for name, case in cases.items():
            self.assertLess(min(case["host"]["samples"]["ns"]), unseen / 2, name)

    def test_the_hosts_launch_latency_is_timed_apart(self):
        slow_host = {"SIMULATED_CUDA_LATENCY": "150"}
        (case,) = self.cases("run", GPU_TOY, "--filter", "^brief/memset", env=slow_host).values()
        self.assertLess(min(case["samples"]["ns"]), 150e3, "every launch included the latency")
        self.assertGreaterEqual(case["host"]["time"]["ns"], 150e3)

    def test_a_wrapper_that_only_costs_the_host_regresses_and_is_shown(self):
        sides = [self.wrapped(GPU_TOY, f"adds-{us}", GPU_TOY_WRAPPER=us) for us in (0, 500)]
        options = ("--filter", "^work/", "--threshold", "40%", "--no-causes")
        cases = self.cases("compare", *sides, *options, status=1)
        self.assertEqual(with_verdict(cases, "regressed"), ["work/changing"])
        self.assertTrue(cases["work/changing"]["change"]["on_host"])
        self.assertRegex(self.done.stdout, r" -> \d+ us .*x on the host")

    def test_what_a_throttled_card_ran_is_discarded_unless_it_stays_so(self):
        for hot, code, kept in [
            ("40", "gpu-throttled", False),
            ("1000000", "gpu-stayed-throttled", True),
        ]:
            env = {"GPU_TOY_HOT": hot}
            (case,) = self.cases("run", GPU_TOY, "--filter", "^hot/", env=env).values()
            self.assertIn(code, codes(self.stored))
            self.assertEqual(case["time"]["ns"] >= 5e6, kept)

    def test_a_shared_librarys_allocations_and_their_peak_are_counted(self):
        (case,) = self.cases("run", GPU_TOY, "--filter", "^clear/library").values()
        counts = [case[key] for key in ("allocations", "allocated_bytes", "peak_bytes")]
        self.assertEqual(counts, [3, 350, 300])

    def test_without_cupti_cases_are_timed_and_no_count_is_made_up(self):
        env = {"SIMULATED_CUDA_PROFILED": "1"}
        (case,) = self.cases("run", GPU_TOY, "--filter", "^clear/library", env=env).values()
        self.assertIn("time", case)
        self.assertFalse({"allocations", "peak_bytes"} & set(case))
        self.assertIn("no-allocation-counts", codes(self.stored))

    def test_faults_cost_one_case_and_device_allocations_are_counted(self):
        cases = self.cases("run", GPU_TOY, "--filter", "^(clear/(?!.*stream)|undeclared)", status=3)
        failed = ["clear/short", "clear/sticky", "undeclared/memset"]
        self.assertEqual(with_verdict(cases, "failed"), failed)
        self.assertIn("illegal memory access", str(cases["clear/sticky"]["notes"]))
        self.assertIn("gpu::family", str(cases["undeclared/memset"]["notes"]))
        counted = cases["clear/allocating"]
        self.assertEqual((counted["allocations"], counted["allocated_bytes"]), (1, 100))
        rate = counted["bandwidth"]
        self.assertAlmostEqual(rate["gb_per_s"] * counted["time"]["ns"], 64, delta=0.1)
        self.assertAlmostEqual(rate["gb_per_s"] / rate["share_of_peak"], 1024, delta=8)
        self.assertEqual(counted["machine"]["gpu"], "simulated grid")

    def test_without_a_usable_device_cases_are_skipped_with_the_reason(self):
        for code, reason in [(35, "no CUDA driver"), (100, "no CUDA device"), (34, "stub")]:
            cases = self.cases("run", SIMULATED, status=3, env={"SIMULATED_CUDA_ERROR": str(code)})
            self.assertEqual(len(with_verdict(cases, "skipped")), len(cases))
            self.assertIn(reason, self.done.stdout)

    def test_a_card_that_admits_no_process_is_named(self):
        cases = self.cases("run", SIMULATED, status=3, env={"SIMULATED_CUDA_MODE": "2"})
        self.assertIn("Prohibited", str(next(iter(cases.values()))["notes"]))

    def test_too_little_memory_skips_the_large_sizes_unless_a_gpu_is_required(self):
        command = (
            "run",
            SIMULATED,
            "--filter",
            "^reset/gpu/.*:zero/fill",
            "--axis",
            "elements=9,1e8",
        )
        small = {"SIMULATED_CUDA_MEMORY": "1000000"}
        cases = self.cases(*command, env=small)
        self.assertEqual(
            with_verdict(cases, "skipped"), ["reset/gpu/elements:100000000/value:zero/fill"]
        )
        self.assertIn("too little device memory", self.done.stdout)
        self.tare(*command, "--require-gpu", status=3, env=small)

    def test_the_driver_and_a_busy_card_are_recorded(self):
        tool = self.folder / "nvidia-smi"
        for answer, busy in [("580.1.2, 1, 0", False), ("580.1.2, 9000, 97", True)]:
            tool.write_text(f"#!/bin/sh\necho {answer}\n")
            tool.chmod(0o755)
            path = {"PATH": f"{self.folder}:{os.environ['PATH']}"}
            self.cases("run", GPU_TOY, "--filter", "clear/memset", env=path)
            self.assertEqual(self.stored["gpu_driver"], "580.1.2, CUDA 13.0")
            self.assertEqual("busy with other work" in self.done.stdout, busy)


@needs_nvcc
class KernelGate(DriverTest):
    def setUp(self):
        super().setUp()
        (self.folder / "baselines").mkdir()
        shutil.copy(ROOT / "baselines/budgets.json", self.folder / "baselines")

    def test_the_shipped_kernels_keep_their_budgets_without_a_gpu(self):
        cases = self.cases("run", "gpu", env=NO_DEVICE)
        kernels = [case for case in cases.values() if "kernel" in case]
        self.assertEqual({case["budget"]["status"] for case in kernels}, {"within"})
        self.assertEqual(len(with_verdict(cases, "skipped")), len(cases) - len(kernels))
        self.assertFalse(any("time" in case for case in cases.values()))
        budget = cases["reset/gpu/elements:100000000/value:zero/fill"]["budget"]
        self.assertEqual((budget["overhead"], budget["provisional"]), (1.15, True))
        self.tare("run", "gpu", "--require-gpu", status=3, env=NO_DEVICE)

    def test_the_suite_and_the_library_have_code_for_every_card(self):
        cache = (BUILD / "CMakeCache.txt").read_text()
        nvcc = re.search(r"^CMAKE_CUDA_COMPILER:\w+=(.*)", cache, re.MULTILINE)[1]
        listed = subprocess.run(
            [nvcc, "--list-gpu-arch"], capture_output=True, text=True, check=True
        )
        cards = sorted(int(number) for number in re.findall(r"compute_(\d+)", listed.stdout))
        commands = {
            Path(entry["file"]).name: entry["command"]
            for entry in json.loads((BUILD / "compile_commands.json").read_text())
            if re.search(r"/(tare_gpu_suite|suite_gpu_kernels)\.dir/.*\.cu\.o", entry["command"])
        }
        # A card runs the PTX of any earlier one.
        self.assertIn(f"code=[compute_{cards[0]}", commands.pop("gpu.cu"))
        self.assertIn("hold.cu", commands)
        for command in commands.values():
            self.assertIn("-arch=all-major", command)

    def test_lost_wide_stores_and_spills_are_caught_by_budgets_and_by_the_baseline(self):
        planted = ("run", BUILD / "tests/planted/gpu", "--filter", "^kernel/")
        over = with_verdict(self.cases(*planted, status=1), "over-budget")
        self.tare("baseline", "update", "gpu", env=NO_DEVICE)
        cases = self.cases(*planted, status=1)
        self.assertEqual(with_verdict(cases, "regressed"), over)
        for name in with_verdict(cases, "missing"):  # It is built for one card only.
            del cases[name]
        narrowed = [n for n in cases if "/pattern_" in n or "/copy_rows" in n]
        self.assertEqual(over, sorted(narrowed + [n for n in cases if n[-3:] in (",5>", ",6>")]))
        for name in over:
            cause = "widest global store is" if name in narrowed else "bytes of spills"
            self.assertIn(cause, str(cases[name]["notes"]))

    def test_only_a_baseline_of_the_same_nvcc_gates_and_never_the_toolkits_kernels(self):
        run = ("run", "gpu", "--filter", "^kernel/", "--fail-on", "missing")
        self.tare("baseline", "update", "gpu", env=NO_DEVICE)
        (file,) = (self.folder / "baselines/gpu").iterdir()
        recorded = json.loads(file.read_text())
        nvcc = recorded["machine"]["compiler"]
        self.assertRegex(nvcc, r"^nvcc \d+\.\d+$")
        self.assertNotRegex(file.read_text(), "EmptyKernel|static_kernel|_kernel_agent")

        # As the last release wrote it, with one of CUB's kernels; and every kernel was better.
        first = recorded["cases"][0]
        name = "kernel/arch:sm_80/EmptyKernel<void>"
        recorded["cases"].append(first | {"name": name, "variant": "EmptyKernel<void>"})
        for case in recorded["cases"]:
            case["kernel"]["widest_store"] = 32

        def store(path, compiler):
            machine = recorded["machine"] | {"compiler": compiler}
            path.write_text(json.dumps(recorded | {"machine": machine}))

        major = nvcc.split(".")[0]
        for compiler, status, verdict in [
            (nvcc, 1, "regressed"),
            (f"{major}.99", 0, "new"),
            ("nvcc 11", 0, "new"),
            (major, 1, "regressed"),
        ]:
            store(file, compiler)
            cases = self.cases(*run, status=status)
            self.assertEqual({case["verdict"] for case in cases.values()}, {verdict}, compiler)
        store(file.with_name("later.json"), f"{major}.99")
        self.assertEqual({case["verdict"] for case in self.cases(*run).values()}, {"new"})
        self.assertIn(f"no baseline for this compiler ({nvcc})", self.done.stdout)

        self.budgets({"registers": 1, "machines": [{"compiler": major}]})
        self.tare(*run, status=1)
