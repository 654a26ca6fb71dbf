"""Seeded Google Benchmark programs of random functions and data, each with one random edit.

Every case prints a checksum of all that it computed. A case whose checksum the edit alters was
reached by it, so the analysis must call that case touched.

random_programs.py FOLDER COMPILER SEED... builds them for a machine that has no compiler.
"""

import json
import random
import subprocess
import sys
from pathlib import Path

CASES = 6
FLAGS = (
    ["-O0"],
    ["-O1", "-fno-plt", "-fPIC"],
    ["-O2"],
    ["-O2", "-fno-pie", "-no-pie"],
    ["-O2", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"],
    ["-Os"],
    ["-O3"],
)
# Each way to get at a number: what it defines, and the expression that then uses it. `{n}` makes
# names unique, and `{a}`, `{b}` and `{c}` are numbers that an edit can change.
WAYS = (
    ("", "x * {a} + {b}"),
    ("", "(U)((double)(x % 64) * {a}.25 + {b}.5)"),
    ("static const U t{n}[] = {{{a}, {b}, {c}}};", "t{n}[x % 3]"),
    ("static const U t{n}[] = {{{a}, {b}, {c}}};", "t{n}[hidden(x % 3 + 2) - 2]"),
    ("static const U t{n}[] = {{{a}, {b}, {c}}};", "t{n}[hidden(x % 3 + 97) - 97]"),
    ("", 'sum_of(hidden("text {a} and {b}"))'),
    ('const char* s{n}[] = {{"one {a}", "two {b}", "{c}"}};', "sum_of(s{n}[x % 3])"),
    ("U v{n} = {a};", "x + v{n}"),
    ("thread_local U v{n} = {a};", "x + v{n}"),
    ("U v{n}[] = {{{a}, {b}}}; U* p{n} = v{n} + 1; U** q{n} = &p{n};", "(*q{n})[-(long)(x % 2)]"),
    ("U v{n} = hidden({a}) * {b};", "x + v{n}"),
    ("U v{n}; struct I{n} {{ I{n}() {{ v{n} = hidden({a}); }} }} i{n};", "x + v{n}"),
    (
        "struct B{n} {{ virtual U f(U x) {{ return x + {a}; }} }};\n"
        "struct D{n} : B{n} {{ U f(U x) override {{ return x * {b}; }} }} d{n};",
        "hidden<B{n}*>(&d{n})->f(x)",
    ),
    (
        "U a{n}(U x) {{ return x + {a}; }} U b{n}(U x) {{ return x ^ {b}; }}\n"
        "U (*const f{n}[])(U) = {{a{n}, b{n}}};",
        "f{n}[hidden(x % 2)](x)",
    ),
    (
        "APART U w{n}(U x) {{ switch (x % 6) {{ case 0: return x * {a}; case 1: return x / {b};\n"
        "case 2: return x ^ {c}; case 3: return hidden(x); case 4: return ~x; }} return 1; }}",
        "w{n}(x)",
    ),
    (
        "APART U w{n}(U x) {{ switch (x % 5) {{ case 0: return {a}; case 1: return {b};\n"
        "case 2: return {c}; case 3: return 7; }} return 1; }}",
        "w{n}(x)",
    ),
    (
        "APART U w{n}(U x) {{ U s = 0;\n"
        "for (U k = 0; k < x % 9 + {a}; ++k) s += k * x; return s; }}",
        "w{n}(x)",
    ),
    (
        "APART U e{n}(U x) {{ for (U k = 0; k < 9; ++k) if (hidden(k) == x % 999) throw U({a});\n"
        "return {b}; }} U w{n}(U x) {{ try {{ return e{n}(x); }} catch (U u) {{ return u; }} }}",
        "w{n}(x)",
    ),
)
START = """
using U = unsigned long;
#define APART __attribute__((noinline))
template <class T> T hidden(T value) { asm volatile("" : "+r"(value)); return value; }
APART U sum_of(const char* text) { U s = 0; while (*text) s = s * 31 + *text++; return s; }
U left[1];
"""


def source(seed, is_edited):
    rng = random.Random(seed)
    parts = []  # Each is a way, its numbers, and the function that uses it.
    for function in range(3 * CASES):
        for way in rng.sample(WAYS, 2):
            parts.append((way, {name: rng.randrange(2, 99) for name in "abc"}, function))
    way, numbers, _ = rng.choice(parts)
    name = rng.choice([name for name in "abc" if f"{{{name}}}" in "".join(way)])
    numbers[name] += rng.choice((1, 100)) * is_edited
    lines = [START]
    for function in range(3 * CASES):
        terms = [f"g{rng.randrange(function)}(x + 1)"] if function and rng.random() < 0.4 else []
        for n, ((definition, use), values, user) in enumerate(parts):
            if user == function:
                lines.append(definition.format(n=n, **values))
                terms.append(f"({use.format(n=n, **values)})")
        kind = rng.choice(("APART", "static", "inline"))
        lines.append(f"{kind} U g{function}(U x) {{ return {' * 3 + '.join(terms)}; }}")
    # One case leaves its sum behind for a later one.
    giver, taker = sorted(rng.sample(range(CASES), 2))
    for k in range(CASES):
        calls = " + ".join(f"g{3 * k + j}(hidden(x))" for j in range(3))
        lines.append(
            f"U entry{k}() {{ U s = {'left[0]' if k == taker else 0};\n"
            f"for (U x = 0; x < 30; ++x) s = s * 7 + {calls};\n"
            f"return {'left[0] = s' if k == giver else 's'}; }}"
        )
    return "\n".join(lines), rng.choice(FLAGS), rng.random() < 0.3, taker


def compile_main(folder, compiler=("c++",)):
    """The part that is the same for every seed."""
    lines = ["#include <benchmark/benchmark.h>"]
    for k in range(CASES):
        lines.append(
            f"unsigned long entry{k}();\nvoid case{k}(benchmark::State& state) {{\n"
            f"unsigned long sum = 0; for (auto _ : state) sum = entry{k}();\n"
            f"state.SetLabel(std::to_string(sum)); }}\nBENCHMARK(case{k});"
        )
    (folder / "main.cpp").write_text("\n".join([*lines, "BENCHMARK_MAIN();"]))
    subprocess.run([*compiler, "-O1", "-fPIC", "-c", "main.cpp"], cwd=folder, check=True)
    return folder / "main.o"


def build(seed, main, folder, compiler=("c++",)):
    """Both sides, each in a folder of its own."""
    for side in (folder / "base", folder / "head"):
        text, flags, is_library, _ = source(seed, side.name == "head")
        side.mkdir(parents=True)
        (side / "job.cpp").write_text(text)
        code = ["job.cpp"]
        if is_library and "-no-pie" not in flags:
            library = [*compiler, *flags, "-shared", "-fPIC", "job.cpp", "-o", "libjob.so"]
            subprocess.run(library, cwd=side, check=True)
            code = ["-L.", "-ljob", "-Wl,-rpath,$ORIGIN"]
        program = [*compiler, *flags, main, *code, "-lbenchmark", "-o", "job"]
        subprocess.run(program, cwd=side, check=True)
    return folder


def checksums(program):
    """Of each case, in an ordinary run."""
    plain = [program, "--benchmark_min_time=0.00001", "--benchmark_format=json"]
    printed = subprocess.run(plain, capture_output=True, check=True).stdout
    return {row["name"]: row["label"] for row in json.loads(printed)["benchmarks"]}


def trial(seed, tare, folder):
    """The cases that the edit reaches, that tare calls touched, and that went wrong."""
    base, head = folder / "base/job", folder / "head/job"
    before, after = checksums(base), checksums(head)
    options = ["--threshold=900%", "--no-causes", "--json=out.json"]
    subprocess.run([tare, "compare", base, head, *options], cwd=folder, capture_output=True)
    cases = json.loads((folder / "out.json").read_text())["cases"]
    # The case that takes another's sum may have run without it.
    taker = f"case{source(seed, False)[3]}"
    return (
        {name for name in after if after[name] != before[name]},
        {case["name"] for case in cases if case["touch"] == "touched"},
        {c["name"] for c in cases if c.get("label") != after[c["name"]]} - {taker},
    )


if __name__ == "__main__":
    top, command = Path(sys.argv[1]), sys.argv[2].split()
    top.mkdir()
    start = compile_main(top, command)
    for number in sys.argv[3:]:
        build(int(number), start, top / number, command)
