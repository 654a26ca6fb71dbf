import os
import shutil
import subprocess
import unittest

from driver import BUILD, ROOT, DriverTest, needs_nvcc, with_verdict

SIMULATED = BUILD / "tests/simulated_gpu"
GPU_TOY = BUILD / "tests/gpu_toy"
NO_DEVICE = {"CUDA_VISIBLE_DEVICES": ""}


class SimulatedGpu(DriverTest):
    def test_every_shipped_case_gives_the_right_answer_and_no_starred_one_allocates(self):
        cases = self.cases("run", SIMULATED, "--axis", "elements=1,2003")
        self.assertEqual(len(with_verdict(cases, "new")), len(cases))
        self.assertEqual({c["allocations"] for c in cases.values() if c.get("starred")}, {0})
        self.assertEqual(
            cases["resize/gpu/elements:2003/change:same/reallocating"]["allocations"], 1
        )
        self.cases("run", f"{SIMULATED}_sweep", "--axis", "elements=2003", "--axis", "vectors=1,8")

    def test_no_way_of_queueing_work_escapes_the_clock(self):
        cases = self.cases("run", GPU_TOY, "--filter", "-stream$")
        self.assertEqual(len(cases), 3)
        for case in cases.values():
            self.assertGreaterEqual(case["time"]["ns"], 2e6, case["name"])

    def test_faults_cost_one_case_and_device_allocations_are_counted(self):
        cases = self.cases("run", GPU_TOY, "--filter", "^(?!.*stream)", status=3)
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

    def test_lost_wide_stores_and_spills_are_caught_by_budgets_and_by_the_baseline(self):
        planted = ("run", BUILD / "tests/planted/gpu", "--filter", "^kernel/")
        over = with_verdict(self.cases(*planted, status=1), "over-budget")
        self.tare("baseline", "update", "gpu", env=NO_DEVICE)
        cases = self.cases(*planted, status=1)
        self.assertEqual(with_verdict(cases, "regressed"), over)
        self.assertEqual(
            over, sorted(n for n in cases if "/pattern_" in n or n[-3:] in (",5>", ",6>"))
        )
        for name in over:
            cause = "widest global store is" if "/pattern_" in name else "bytes of spills"
            self.assertIn(cause, str(cases[name]["notes"]))


@needs_nvcc
class Bundle(DriverTest):
    @unittest.skipIf(shutil.which("nvidia-smi"), "a rehearsal for machines without a GPU")
    def test_it_runs_wherever_it_is_unpacked_and_writes_no_baseline_without_a_gpu(self):
        archive = self.folder / "bundle.tar.gz"
        pack = [ROOT / "scripts/gpu-bundle.sh", "--build", BUILD, "--no-sanitizer", archive]
        subprocess.run(pack, check=True, stdout=subprocess.DEVNULL)
        self.assertLess(archive.stat().st_size, 50e6)
        moved = self.folder / "a new place"
        shutil.unpack_archive(archive, moved)
        done = subprocess.run(
            [moved / "tare-gpu/run.sh"], capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 3, done.stdout + done.stderr)
        self.assertIn("compiled kernels", done.stdout)
        self.assertIn("no CUDA driver", done.stdout)
        self.assertFalse((moved / "tare-gpu/out/baselines").exists())
