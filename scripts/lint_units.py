#!/usr/bin/env python3
"""Print the units of a configured build that clang-tidy must read to see each source once.

Parsing the libraries' headers takes most of its time, so sources are read in their unity files.
"""

import json
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def sources_in(unit: Path) -> set[Path]:
    included = re.findall(r'#include "(/.*\.(?:cpp|cu))"', unit.read_text())
    return {Path(name).resolve() for name in included} or {unit.resolve()}


def main() -> None:
    database = Path(sys.argv[1], "compile_commands.json")
    commands = {entry["file"]: entry for entry in json.loads(database.read_text())}
    database.write_text(json.dumps(list(commands.values())))

    folders = ("benchmarks", "cases", "examples", "harness", "tests")
    wanted = {path for name in folders for path in (ROOT / name).rglob("*.c[pu]*")}
    # The families are templates, and this generated source instantiates them, faults included.
    wanted.add(Path(sys.argv[1], "cases/suite_faulty.cpp").resolve())
    units = {name: sources_in(Path(name)) for name in commands}
    for name in sorted(units, key=lambda name: -len(units[name] & wanted)):
        if units[name] & wanted:
            print(name)
            wanted -= units[name]
    # These are built only where their frameworks are found.
    optional = ("catch2_", "as_catch2", "as_nanobench", "as_extension")
    wanted = {
        path for path in wanted if not path.name.startswith(optional) or "harness" in path.parts
    }
    if wanted:
        raise SystemExit(f"no target compiles {', '.join(map(str, wanted))}")


if __name__ == "__main__":
    main()
