"""Each side runs its own code and data. Programs report a time that they have read or loaded."""

import os
import shutil

from driver import BUILD, codes, said
from repository import RepositoryTest

REPORTER = BUILD / "tests/reporting_program"
LOADER = BUILD / "tests/loading_program"


def plug_in(milliseconds):
    return f"double milliseconds(void) {{ return {milliseconds}; }}\n"


class OwnFiles(RepositoryTest):
    def ratio(self, *arguments, status, **variables):
        env = self.env | variables
        (case,) = self.cases("compare", "--no-causes", *arguments, status=status, env=env).values()
        return round(case["change"]["ratio"], 2) if "change" in case else case["verdict"]

    def cases(self, *arguments, **options):
        # The helper appends --json, which must not come after --.
        self.done = self.tare(
            arguments[0], "--json", self.home / "o.json", *arguments[1:], **options
        )
        self.stored = self.read(self.home / "o.json")
        return {case["name"]: case for case in self.stored["cases"]}


class Revisions(OwnFiles):
    def revisions(self, build, *arguments, status, program=REPORTER, **variables):
        command = f"mkdir -p build && cp {program} build/bench && {build}"
        sides = ("git:main", "git:.", "--build", command)
        suite = () if "--suite" in arguments else ("--suite", "bench")
        return self.ratio(*sides, *suite, *arguments, status=status, **variables)

    def test_tracked_data_is_each_sides_own_and_decides_whether_they_are_identical(self):
        self.commit({"data/ms": "1", "README": "old"})
        self.write({"README": "new"})
        self.assertEqual(self.revisions("true", status=0, READ="data/ms"), 1)
        self.assertIn("identical", codes(self.stored))
        self.write({"data/ms": "3"})
        self.assertEqual(self.revisions("true", status=1, READ="data/ms"), 3)
        self.assertNotIn("identical", codes(self.stored))
        self.assertEqual(self.revisions("true", "--", "data/ms", status=1), 3)

    def test_a_plug_in_and_the_program_behind_a_script_are_each_sides_own(self):
        build = "cc -shared k.c -o build/libk.so"
        self.commit({"k.c": plug_in(1), ".gitignore": "build\n"})
        self.write({"k.c": plug_in(3)})
        self.shell(f"mkdir build && cp {LOADER} build/bench && {build}")
        options = {"program": LOADER, "LOAD": "build/libk.so"}
        self.assertEqual(self.revisions(build, status=1, **options), 3)
        script = """printf '#!/bin/sh\\nexec build/bench "$@"\\n' >run && chmod +x run"""
        self.assertEqual(
            self.revisions(f"{build} && {script}", "--suite", "run", status=1, **options), 3
        )
        # The user's own build must not stand in for what the command did not build.
        self.assertEqual(self.revisions("true", status=3, **options), "failed")

    def test_what_git_does_not_track_and_what_is_named_is_found(self):
        self.commit({"sub/kept": "", "data/kept": "", ".gitignore": "*.big\nbuild\nfetched\n"})
        self.git("switch", "--create", "topic")
        self.commit({"sub/only-in-head": "1"})
        names = ["a.big", "../data/b.big", "../fetched/deep/c", "build/d", "untracked", "../../up"]
        self.folder /= "sub"
        self.write(dict.fromkeys(names, "1"))
        before = self.snapshot()
        for name in names:
            self.assertEqual(self.revisions("true", status=0, READ=name), 1, name)
        self.assertEqual(self.revisions("true", "--", "only-in-head", status=0), 1)
        self.assertEqual(self.revisions("true", status=3, READ="only-in-head"), "new")
        self.assertEqual(self.snapshot(), before)

    def test_a_variable_that_the_builds_files_name_makes_another_build(self):
        self.commit({"Makefile": "MS ?= 1\nall:\n\techo $(MS) >ms\n", "README": "OTHER"})
        self.assertEqual(self.revisions("make", status=0, READ="ms", MS="5"), 1)
        self.assertEqual(self.revisions("make", status=0, READ="ms"), 1)
        self.assertIn("since the variable MS has changed", self.done.stderr)
        self.assertEqual(self.stored["cases"][0]["time"]["ns"], 1e6)
        self.revisions("make", status=0, READ="ms", OTHER="1")
        self.assertNotIn("Building main", self.done.stderr)

    def test_a_branch_is_not_blamed_for_what_main_has_gained(self):
        fork = self.commit({"ms": "3"})
        tip = self.commit({"ms": "1"})
        self.git("tag", "v1")
        self.git("switch", "--create", "topic", fork)
        self.commit({"README": "words"})
        self.assertEqual(self.revisions("true", status=0, READ="ms"), 1)
        self.assertEqual((self.stored["base"], self.stored["base_commit"]), ("git:main", fork))
        self.assertIn(f"{fork[:10]}, where your branch left main", said(self.stored))
        build = ("--build", f"cp {REPORTER} bench", "--suite", "bench")
        for sides in (("v1", "."), (tip, "."), ("main~0", "."), ("main", "topic")):
            labels = (f"git:{side}" for side in sides)
            self.assertEqual(self.ratio(*labels, *build, status=1, READ="ms"), 3)
        self.git("merge", "--no-commit", "--no-ff", "main")
        self.assertEqual(self.revisions("true", status=0, READ="ms"), 1)
        self.assertEqual(self.stored["base_commit"], tip)
        self.git("merge", "--abort")

        self.clone("--depth=1", "--no-single-branch")
        refusal = self.tare("compare", "git:origin/main", "git:.", status=2, env=self.env).stderr
        self.assertIn("--unshallow", refusal)


class CopiedBuilds(OwnFiles):
    def build(self, milliseconds):
        """libk.so gets the time from libwork.so, which it finds by an absolute run path."""
        self.write({"work.c": plug_in(milliseconds).replace("milliseconds", "work")})
        self.write({"k.c": f"double work(void); int v = {milliseconds};" + plug_in("work()")})
        self.shell(
            f"mkdir -p build/bin build/lib && cp {LOADER} build/bin/bench && cd build/lib && "
            "cc -shared ../../work.c -o libwork.so && touch ../CMakeCache.txt && "
            'cc -shared ../../k.c -L. -lwork -Wl,--enable-new-dtags,-rpath,"$PWD" -o libk.so'
        )

    def test_a_plug_in_is_the_copys_own_or_the_comparison_is_refused(self):
        self.build(1)
        shutil.copytree(self.folder / "build", self.folder / "old")
        self.build(3)
        library = self.folder / "build/lib/libk.so"
        for variables in (
            {"LOAD": str(library)},
            {"LOAD": "build/lib/libk.so"},
            {"LOAD": "libk.so", "LD_LIBRARY_PATH": str(library.parent)},
        ):
            self.assertEqual(self.ratio("old/bin", "build/bin", status=1, **variables), 3)
            self.assertIn("own-library", codes(self.stored))

        (self.folder / "old/lib/libk.so").unlink()
        os.utime(self.folder / "old/bin/bench", (1, 1))
        env = self.env | {"LOAD": str(library)}
        refusal = self.tare("compare", "old/bin", "build/bin", status=2, env=env).stderr
        self.assertRegex(refusal, "it loads the head's .*libk.so")

    def test_a_name_that_only_starts_like_a_librarys_is_a_programs(self):
        for side in ("old", "new"):
            self.write({f"{side}/k.c": plug_in(1), "ms": "1"})
            self.shell(
                f"cp {REPORTER} bench.sort && cc -shared k.c -o libk.so.1", self.folder / side
            )
        self.assertEqual(self.ratio("old", "new", status=0, READ="ms"), 1)
        self.assertEqual(self.stored["cases"][0]["suite"], "bench.sort")


class Wrappers(OwnFiles):
    def test_a_script_may_reopen_its_streams(self):
        self.write({"ms": "1"})
        script = self.folder / "run"
        script.write_text(
            f'#!/bin/sh -e\necho x >/dev/stderr\n{REPORTER} "$@"\n'
            ": >/dev/stdout\necho y >/dev/stderr\n"
        )
        script.chmod(0o755)
        self.assertEqual(self.ratio("./run", "./run", status=0, READ="ms"), 1)
