"""A finding is the cases of one family that turned slow on the same night. Each is bisected once.

It is stored as {"suite", "cases": [worst first], "good", "bad", "options" of the bisect,
"bisect": the driver's answer}.
"""

import re
import tempfile
from pathlib import Path

import documents
import driver
from documents import Json, identity

_SLOW = ("regressed", "over-budget")


def _identities(finding: Json) -> set[tuple[str, str]]:
    return {(finding["suite"], name) for name in finding["cases"]}


def slow_cases(run: Json | None, paired: Json | None) -> list[Json]:
    """Worst first. Paired verdicts lead, since a bisect rests on the same kind of comparison."""
    cases: dict[tuple[str, str], Json] = {}
    for result in (paired, run):
        slow = documents.with_verdict(result, *_SLOW)
        for case in sorted(slow, key=lambda case: -case.get("change", {}).get("ratio", 1)):
            cases.setdefault(identity(case), case)
    return list(cases.values())


def new(slow: list[Json], known: list[Json]) -> list[Json]:
    covered = {name for finding in known for name in _identities(finding)}
    families: dict[tuple[str, str], list[str]] = {}
    for case in slow:
        if identity(case) not in covered:
            family = case["suite"], case.get("family") or case["name"]
            families.setdefault(family, []).append(case["name"])
    return [{"suite": suite, "cases": names} for (suite, _), names in families.items()]


def among(findings: list[Json], cases: list[Json]) -> list[Json]:
    """The findings that have any of these cases, cut down to those."""
    present = {identity(case) for case in cases}
    narrowed = (
        finding | {"cases": [n for n in finding["cases"] if (finding["suite"], n) in present]}
        for finding in findings
    )
    return [finding for finding in narrowed if finding["cases"]]


def unresolved(findings: list[Json], run: Json, paired: Json) -> list[Json]:
    """Forgets the cases that are shown to be well, so that a relapse is a new finding."""
    unwell = (*_SLOW, "inconclusive", "failed")
    cases = documents.with_verdict(run, *unwell) + documents.with_verdict(paired, *unwell)
    return among(findings, [c for c in cases if not documents.has_note(c, "time-not-gated")])


def bisect_arguments(finding: Json) -> list[str]:
    """A name that would pass for an option goes as a pattern."""
    name = finding["cases"][0]
    case = f"^{re.escape(name)}$" if name.startswith("-") else name
    return ["bisect", case, finding["good"], finding["bad"]]


def bisect(tare: str, finding: Json, seconds: float, options: list[str]) -> Json:
    """The driver counts its builds towards the cap, and names a range if it reaches it."""
    finding = finding | {"options": [one for one in options if not one.startswith("--cache=")]}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "bisect.json")
        words = [*bisect_arguments(finding), f"--max-time={seconds}s", f"--json={file}", *options]
        if error := driver.call(tare, *words).error:
            return finding | {"bisect": {"outcome": "error", "error": error}}
        return finding | {"bisect": documents.read(file)}
