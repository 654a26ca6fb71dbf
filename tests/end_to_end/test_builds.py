"""Build tools, and every way in which a cached build could be the wrong code."""

import os
import re
import signal
import subprocess
from pathlib import Path

from driver import TARE, wait_until
from repository import COPY_TOY, ONE_CASE, RepositoryTest, build_with

SOURCES = {
    "name.c": '#include <stdio.h>\n#include "name.h"\nint main(void) { puts(NAME); }\n',
    "name.h": '#define NAME "old"\n',
}
CMAKE = "cmake_minimum_required(VERSION 3.20)\nproject(name C)\nadd_executable(name name.c)\n"
# Each builds out/name. Those written by hand do not know of the header, as is common.
TOOLS = {
    "make -j2": {"Makefile": "out/name: name.c\n\tmkdir -p out\n\tcc name.c -o $@\n"},
    "ninja": {"build.ninja": "rule cc\n command = cc $in -o $out\nbuild out/name: cc name.c\n"},
    "sh build.sh": {
        "build.sh": "set -e\necho start >/dev/stderr\nmkdir -p out\necho go >>/dev/stdout\n"
        "[ -e out/name ] || cc name.c -o out/name\n"
    },
    "mkdir out && cmake -B out && cmake --build out": {"CMakeLists.txt": CMAKE},
    "meson setup out && meson compile -C out": {
        "meson.build": "project('name', 'c')\nexecutable('name', 'name.c')\n"
    },
}


class Tools(RepositoryTest):
    def test_each_tool_builds_what_was_edited_and_shows_its_first_error(self):
        for number, (tool, files) in enumerate(TOOLS.items()):
            with self.subTest(tool):
                self.folder = self.new_repository(f"tool{number}")
                self.build = f"{tool} && " + build_with("out/name")
                self.commit(SOURCES | files)
                self.assertEqual(self.measured("."), "old")
                self.write({"name.h": '#define NAME "new"\n'})
                self.assertEqual(self.measured("."), "new")
                self.write({"name.h": "#error the first\n#error the second\n"})
                message = self.refusal(".", env={"CLICOLOR_FORCE": "1"}).splitlines()[-1]
                self.assertRegex(message, r"name.h:1:2: error: (#error )?the first$")
                log = Path(re.search(r"\(log: (.*?)\)", message)[1])
                self.assertIn("the second", log.read_text())

    def test_a_build_gets_aligned_loops_unless_that_would_cost_it_its_own_flags(self):
        added = "-falign-functions=64_-falign-loops=64_-gdwarf-4_-g1"
        self.env = {name: value for name, value in self.env.items() if "FLAGS" not in name}
        self.build = build_with("make -s | tr ' ' _")
        show = "all:\n\t@echo $(CXXFLAGS)\n"
        self.commit({"Makefile": "CXXFLAGS += -O2\n" + show})
        self.assertEqual(self.measured("HEAD"), f"{added}_-O2")
        self.assertEqual(self.measured("HEAD", env={"CXXFLAGS": "-g"}), f"{added}_-g_-O2")
        self.assertEqual(self.measured("HEAD", "--no-added-flags"), "-O2")
        for own in ("CXXFLAGS ?= -O2\n", "ifndef CXXFLAGS\nCXXFLAGS = -O2\nendif\n"):
            self.commit({"Makefile": "include rules/own.mk\n" + show, "rules/own.mk": own})
            for revision in ("HEAD", "."):
                self.assertEqual(self.measured(revision), "-O2")
                self.assertIn("rules/own.mk has its own use for CFLAGS", self.said)

    def test_errors_that_are_not_a_compilers(self):
        self.commit(SOURCES | {"CMakeLists.txt": CMAKE + "message(FATAL_ERROR Nope)\n"})
        chatter = "echo '-Werror: std::runtime_error::what - not found'; "
        for command, expected in (
            ("cc name.c -DNOTHING -Dputs=absent", "undefined reference to .absent"),
            ("cc name.c -labsent", "cannot find -labsent"),
            ("cmake -B out", "CMakeLists.txt:4.*Nope"),
            ("make bench", "No rule to make target 'bench'"),
            ("absent; echo more; false", "absent: (command )?not found$"),
            ("echo The end; false", "The end$"),
        ):
            self.build = chatter + command
            self.assertRegex(self.refusal("HEAD").splitlines()[-1], f"printed: .*{expected}")

    def test_cmake_goes_on_after_an_edit_or_an_error_but_not_after_a_new_definition(self):
        self.build = "cmake -B out -GNinja && ninja -C out && echo >>out/runs && " + build_with(
            "echo $(out/name)$(wc -l <out/runs)"
        )
        option = 'set(NAME {} CACHE STRING "")\nadd_compile_definitions(WORD="${{NAME}}")\n'
        self.commit(SOURCES | {"CMakeLists.txt": CMAKE + option.format("first")})
        self.assertEqual(self.measured("."), "old1")
        self.write({"name.h": "#error\n"})
        self.refusal(".")
        self.write({"name.h": "#define NAME WORD\n"})
        self.assertEqual(self.measured("."), "first2")
        self.write({"CMakeLists.txt": CMAKE + option.format("second")})
        self.assertEqual(self.measured("."), "second1")

    def test_an_edit_that_the_tool_would_overlook_is_built(self):
        def cmake(text):
            return {"CMakeLists.txt": CMAKE.replace("add_executable", text + "\nadd_executable")}

        default, new = "cmake -B out -GNinja && ninja -C out", '#define NAME "new"\n'
        makefile = "-include own.mk\nout/name:\n\tmkdir out\n\tcc $(D) name.c -o $@\n"
        hidden = {"name.c": SOURCES["name.c"].replace('"name.h"', "<name.h>")}
        untold = "add_custom_command(OUTPUT name COMMAND cc ../name.c -o name)\n"
        untold = (
            CMAKE.split("add_exe")[0] + untold + "add_custom_target(all_of_it ALL DEPENDS name)"
        )
        cached = 'file(STRINGS word W)\nset(V ${W} CACHE STRING "")\nfile(WRITE name.h ${V})'
        scenes = (
            (
                "make",
                {"Makefile": makefile, "name.h": '#ifndef NAME\n#define NAME "old"\n#endif\n'},
                {"own.mk": "D=-DNAME='\"new\"'\n"},
            ),
            ("unset LD_PRELOAD; make", {"Makefile": makefile}, {"name.h": new}),
            (
                default,
                hidden | cmake("include_directories(first .)") | {"first/other": ""},
                {"first/name.h": new},
            ),
            (default, {"CMakeLists.txt": untold}, {"name.h": new}),
            (default, cmake(cached) | {"word": SOURCES["name.h"]}, {"word": new}),
            ("mkdir out && cp -n name.? .. && cc ../name.c -o out/name", {}, {"name.h": new}),
        )
        for number, (tool, files, edit) in enumerate(scenes):
            with self.subTest(number):
                self.folder = self.new_repository(f"scene{number}")
                self.build = f"{tool} && " + build_with("out/name")
                self.commit(SOURCES | files)
                self.assertEqual(self.measured("."), "old")
                self.write(edit)
                self.assertEqual(self.measured("."), "new")


class Cache(RepositoryTest):
    def test_a_change_outside_git_is_built_again(self):
        outside = self.home / "outside"
        library = "cc -c word.c && ar rcs libword.a word.o"
        compiler = '#!/bin/sh\nexec cc -DCOMPILER=\\"{}\\" "$@"\n'
        self.write(
            {"b/my-cc": compiler.format("a"), "b/name.h": '#define NAME "a"\n', "data": "a"}
            | {"word.c": 'const char* word = "a";', "a/empty": ""},
            outside,
        )
        self.shell(f"chmod +x b/my-cc && {library}", outside)
        program = (
            "#include <stdio.h>\n#include <name.h>\nextern const char* word;\n"
            'int main(void) { printf(COMPILER NAME FLAG "%s", word); }\n'
        )
        (self.folder / "data").symlink_to(outside / "data")
        compile = f"my-cc $CPPFLAGS -I{outside}/a -I{outside}/b name.c -L{outside} -lword -o name"
        self.commit({"name.c": program, "build.sh": f"[ -e name ] || {compile}"})
        self.build = "sh build.sh && " + build_with("./name; cat data; echo $OWN")
        self.env["PATH"] = f"{outside}/a:{outside}/b:{self.env['PATH']}"
        self.env |= {"CPPFLAGS": '-DFLAG="a"', "OWN": "a"}

        def expect(name, reason=""):
            for revision in ("HEAD", "."):
                self.assertEqual(self.measured(revision), name)
                self.assertIn(reason, self.said)

        expect("aaaaaa")
        os.utime(outside / "b/name.h")
        self.measured("HEAD", env={"UNRELATED": "1", "PATH": f"/nowhere:{self.env['PATH']}"})
        self.assertFalse(self.built, self.said)
        for file, text, name in (
            ("b/my-cc", compiler.format("b"), "baaaaa"),
            ("b/name.h", '#define NAME "b"\n', "bbaaaa"),
            ("a/name.h", '#define NAME "c"\n', "bcaaaa"),
            ("data", "b", "bcaaba"),
        ):
            self.write({file: text}, outside)
            expect(name, "has changed")
        self.write({"word.c": 'const char* word = "b";', "a/my-cc": compiler.format("c")}, outside)
        self.shell(library, outside)
        expect("bcabba", "libword.a has changed")
        self.shell("chmod +x a/my-cc", outside)
        expect("ccabba", "my-cc on PATH")
        self.env["CPPFLAGS"] = '-DFLAG="b"'
        expect("ccbbba")
        self.env["OWN"] = "b"
        expect("ccbbbb")
        self.measured("HEAD", env={"TARE_CPU": "Another"})
        self.assertTrue(self.built)

    def test_rebuild_is_for_what_the_cache_cannot_see(self):
        self.commit({"build.sh": '[ -e name ] || echo "$(printenv HID""DEN)" >name'})
        self.build = "sh build.sh && " + build_with("cat name")
        for revision in ("HEAD", "."):
            self.assertEqual(self.measured(revision, env={"HIDDEN": "old"}), "old")
            self.assertEqual(self.measured(revision, env={"HIDDEN": "new"}), "old")
            self.assertEqual(self.measured(revision, "--rebuild", env={"HIDDEN": "new"}), "new")

    def test_a_build_may_leave_read_only_folders_and_the_cache_may_lie_anywhere(self):
        if os.geteuid() == 0:  # Root would ignore the permissions.
            self.prefix = ("setpriv", "--bounding-set=-dac_override")
        self.build = "mkdir -p kept/in && touch kept/in/file; chmod -R a-w kept; " + build_with(
            "cat data"
        )
        self.commit({"data": "text"})
        for cache in (self.home, self.folder / "inside"):
            for revision in ("HEAD", ".") * 2:
                self.assertEqual(self.measured(revision, "--rebuild", "--cache", cache), "text")
        self.assertEqual(self.git("status", "--porcelain"), "")

    def start(self, *arguments, env=None):
        process = subprocess.Popen(
            [TARE, *arguments],
            cwd=self.folder,
            env=self.env | (env or {}),
            stdout=subprocess.DEVNULL,
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def test_a_build_that_was_cut_short_is_never_measured(self):
        link = 'echo half >name; if [ -n "$HANG" ]; then touch "$HANG"; sleep 600; fi; cp data name'
        script = f"cat CMakeLists.txt; [ name -nt data ] || {{ {link}; }}"
        self.commit({"build.sh": script, "CMakeLists.txt": "", "data": "whole"})
        self.build = "sh build.sh && " + build_with("cat name")
        for ending in (signal.SIGINT, signal.SIGKILL):
            self.commit({"data": ending.name})
            for revision in ("HEAD", "."):
                sign = self.home / f"{ending.name} {revision}"
                process = self.start(*self.command(revision), env={"HANG": str(sign)})
                wait_until(sign.exists)
                process.send_signal(ending)
                process.wait()
                self.assertEqual(self.measured(revision), ending.name)

    def test_a_build_stays_as_it_is_while_it_is_measured(self):
        # The toy reads its name anew at each launch, and this wrapper holds it back.
        wrapper = (
            '#!/bin/sh\ntouch "$HOME/started $$"\n'
            'while [ -n "$HOLD" ] && [ ! -e "$HOLD" ]; do sleep 0.05; done\n'
            'exec "$(dirname "$0")/real/toy" "$@"\n'
        )
        self.build = (
            f"mkdir -p real && {COPY_TOY} real && cp toy.settings real && install wrapper toy"
        )
        self.commit({"wrapper": wrapper, "toy.settings": "TOY_NAME=_first\n"})
        go = self.home / "go"
        both = ("compare", "git:HEAD", "git:.", "--suite=toy", "--build", self.build, *ONE_CASE)
        strict = ("--fail-on=missing", "--threshold=100%", "--json", self.home / "first.json")
        first = self.start(*both, *strict, env={"HOLD": str(go)})
        wait_until(lambda: list(self.home.glob("started *")))
        self.measured("HEAD", "--rebuild")
        self.assertIn("-1/tree", self.said)
        go.touch()
        self.assertEqual(first.wait(), 0)

        go.unlink()
        for file in self.home.glob("started *"):
            file.unlink()
        first = self.start(*self.command(".", *ONE_CASE), env={"HOLD": str(go)})
        wait_until(lambda: list(self.home.glob("started *")))
        self.write({"toy.settings": "TOY_NAME=_second\n"})
        self.assertEqual(self.measured("."), "second")
        for number in range(45):  # Newer builds push it out of the cache.
            self.write({f".cache/tare/{number}/tare.used": ""}, self.home)
        self.measured("HEAD")
        self.assertEqual(len(list((self.home / ".cache/tare").iterdir())), 41)
        go.touch()
        self.assertEqual(first.wait(), 0)
        self.assertIn("sum_first", (self.home / "out.json").read_text())

    def test_again_refuses_to_mix_two_programs(self):
        self.commit({"toy.settings": "\n", "notes": ""})
        build = f"mkdir -p build/suites && {COPY_TOY} toy.settings build/suites"
        self.shell(f"{build} && cp -r build ../old && mv build ../new")
        options = ("--build", build, *ONE_CASE, "--threshold=100%", "--json=out.json")

        def refuses_after(edit, *sides):
            self.tare("compare", *sides, *options, env=self.env)
            self.write({"notes": f"Not a part of the build: {edit}"})
            self.tare("compare", *sides, *options, "--again=out.json", env=self.env)
            self.shell(edit)
            done = self.tare(
                "compare", *sides, *options, "--again=out.json", status=2, env=self.env
            )
            return done.stderr

        self.write({"notes": "The tree is dirty before and after."})
        for edit, sides, role in (
            ("echo TOY_FROM=3 >toy.settings", ("git:HEAD", "git:."), "head"),
            ("echo >>../old/suites/toy", ("../old", "../new"), "base"),
            ("echo >>../new/suites/libtoy_library.so", ("../old", "../new"), "head"),
        ):
            self.assertIn(f"the {role}'s program toy has changed", refuses_after(edit, *sides))
