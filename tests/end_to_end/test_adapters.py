import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from driver import BUILD, ROOT, DriverTest, example, needs_nvcc, with_verdict

PROJECT = example("docs/adapters.md", "cmake", "tare_add_array_suites")
ADAPTER = example("docs/adapters.md", "cpp", "FieldAdapter")
CORE = ROOT / "tests/adapters"
OPERATION = re.compile(r"the adapter has no static (\w+)")
COMPILE = ["c++", "-std=c++20", f"-I{ROOT}", f"-I{ROOT}/harness/include", f"-I{CORE}"]


def execute(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def succeed(*command, **options):
    done = execute(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def lacking(refusals):
    """From each skipped case's name and reason: its family, its variant and what it lacks."""
    return {
        (re.sub(r"/(\w+:.*|[^/]*)$", "", name), name.split("/")[-1], OPERATION.search(why)[1])
        for name, why in refusals
    }


class OwnCore(DriverTest):
    """The manual's adapter, built outside the repository against the installed package."""

    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        project = Path(scratch.name)
        (project / "CMakeLists.txt").write_text(PROJECT)
        (project / "field_adapter.hpp").write_text(ADAPTER)
        shutil.copy(CORE / "field.hpp", project)
        succeed("cmake", "--install", BUILD, "--prefix", project / "prefix")
        # No build type, and so no optimisation, which would take four times as long.
        prefix = f"-DCMAKE_PREFIX_PATH={project}/prefix"
        succeed("cmake", "-S.", "-Bbuild", "-GNinja", prefix, cwd=project)
        succeed("cmake", "--build", project / "build", "-j1")
        cls.suites = project / "build/suites"

    def test_it_starts_green_by_adopting_budgets(self):
        self.budgets({"starred": True, "overhead": 1.05, "allocations": 0, "reason": "Free"})
        chosen = [self.suites / "field", "--filter", "^view/(pointer|broadcast)/rank:3/layout:str"]
        cases = self.cases("run", *chosen, status=1)
        pointer = "view/pointer/rank:3/layout:strided/view"
        self.assertEqual(with_verdict(cases, "over-budget"), [pointer])
        self.assertEqual(cases[pointer]["allocations"], 1)

        shutil.rmtree(self.folder / "baselines")
        self.tare("baseline", "update", *chosen, "--adopt-budgets", "--reason", "the start")
        cases = self.cases("run", *chosen, "--threshold", "100%")
        self.assertGreater(cases[pointer]["budget"]["overhead"], 2)
        (skipped,) = with_verdict(cases, "skipped")
        self.assertIn("no static broadcast(const Target&", cases[skipped]["notes"][0]["message"])

    def test_just_what_it_does_not_offer_is_skipped(self):
        checked = succeed(self.suites / "field", "--check")
        expected = {
            ("view/broadcast", "core", "broadcast"),
            ("reset/cpu", "scalar-fill", "reinterpret"),
            ("reset/cpu", "scalar-broadcast", "reinterpret"),
        }
        for family in ("reinterpret/element", "reinterpret/sum", "reinterpret/write"):
            expected |= {(family, "reinterpreted", "reinterpret"), (family, "reshaped", "reshape")}
        self.assertEqual(lacking(re.findall(r'(\S+) {"skip":(.*)', checked)), expected)

    @needs_nvcc
    def test_its_kernels_come_under_the_gate(self):
        cases = self.cases("run", self.suites / "field-gpu", "--filter", "^kernel")
        self.assertEqual(cases["kernel/arch:sm_90/set_each<Vector3<float>>"]["kernel"]["spills"], 0)
        self.assertIn("kernel/arch:sm_90/view_transpose<FieldOnDevice,6>", cases)


class PartialAdapters(DriverTest):
    def test_a_missing_required_operation_is_named(self):
        for operation in ("Triple", "wrap", "at", "extent", "data"):
            with self.subTest(operation):
                source = re.sub(rf"\b{operation}(\(| =)", r"misspelt\1", ADAPTER)
                source += "bool complete = tare::cases::check_required_operations<FieldAdapter>();"
                done = execute(*COMPILE, "-fsyntax-only", "-xc++", "-", input=source)
                (error,) = re.findall(r"error: (?:static.assert).*", done.stderr)
                self.assertRegex(error, rf"the adapter needs `.* {operation}\b")

    def test_wrong_signatures_are_skipped_with_the_right_ones(self):
        cases = self.cases("run", BUILD / "tests/misspelt", "--axis", "elements=2003")
        reasons = {n: cases[n]["notes"][0]["message"] for n in with_verdict(cases, "skipped")}
        self.assertLess(
            {
                ("view/pointer", "view", "slice"),
                ("view/slice", "view", "slice"),
                ("view/fill", "core", "fill"),
                ("view/broadcast", "core", "broadcast"),
                ("callable/voxel", "template", "callable"),
                ("resize/cpu", "core", "allocate"),
                ("reset/gpu", "fill", "fill"),
                ("reset/gpu-15-arrays", "one-launch", "fill_many"),
                ("resize/gpu", "core", "allocate"),
                ("view/gpu", "view", "wrap"),
                ("reinterpret/gpu", "reinterpreted", "reinterpret"),
            },
            lacking(reasons.items()),
        )
        self.assertIn("wrap<Layout::strided>", reasons["view/index/rank:3/layout:strided/view"])
        self.assertIn(
            "fill(const View&, const T& value, cudaStream_t)",
            reasons["reset/gpu/elements:2003/value:zero/fill"],
        )
        self.assertLess(
            {
                "view/index/rank:3/layout:contiguous/view",
                "view/gpu/elements:2003/rank:5/view",
                "reinterpret/gpu/elements:2003/wrapped",
                "reset/gpu/elements:2003/value:zero/kernel-by-element",
            },
            set(with_verdict(cases, "new")),
        )


class FiveFaults(DriverTest):
    TOUCHED = re.compile(
        r"^view/(pointer|slice)/rank:[56]/.*/view$|^reinterpret/.*/(reinterpreted|reshaped)$"
        r"|^call/.*/by-value$|^callable/.*/template$|^reset/.*/fill$"
    )

    def test_both_suites_have_the_same_cases_and_the_right_answers(self):
        suites = [BUILD / "suites/core", BUILD / "suites/faulty"]
        self.assertEqual(*(list(self.cases("list", suite)) for suite in suites))
        self.assertIn(" 0 failed, 0 skipped", succeed(suites[1], "--check"))

    def test_each_fault_shows_where_it_belongs(self):
        """Whether the others stay within 3% is for the benchmarks to say."""
        chosen = [
            "^view/pointer.*view$",
            "^reinterpret/sum.*float/(wrapped|reinterpreted)",
            "/by-(value|pointer)",
            "int/template",
            "non-zero/(scalar-)?fill",
        ]
        cases = self.cases(
            *("compare", BUILD / "suites/core", BUILD / "suites/faulty"),
            *("--filter", "|".join(chosen), "--threshold", "50%"),
            *("--axis", "elements=10000", "--axis", "floats=200", "--axis", "layout=strided"),
            status=1,
        )
        touched = sorted(filter(self.TOUCHED.search, cases))
        self.assertEqual(len({name.split("/")[0] for name in touched}), 5)
        self.assertEqual(with_verdict(cases, "regressed"), touched)
        self.assertIn("rank 5 and up", self.done.stdout)


class FreeViews(DriverTest):
    def test_a_view_executes_as_many_instructions_as_its_reference(self):
        """Counts are exact, so this holds on any CPU. A count far below means a slow reference."""
        chosen = "^view/(pointer|slice|index|traverse)/rank:[36]|^reinterpret/element.*:10000/"
        cases = self.cases("run", BUILD / "suites/core", "--filter", chosen, "--instructions")
        starred = {name: case for name, case in cases.items() if case.get("starred")}
        self.assertEqual(len(starred), 26)
        for name, case in starred.items():
            reference = cases[name.rsplit("/", 1)[0] + "/raw"]
            with self.subTest(name):
                ratio = case["instructions"] / reference["instructions"]
                self.assertTrue(0.85 < ratio < 1.03, ratio)
