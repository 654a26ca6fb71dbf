"""Choosing and naming the cases of a result file."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

Json = dict[str, Any]
Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

ALARMS = ("regressed", "over-budget")


def grouped(cases: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for case in cases:
        groups[key(case)].append(case)
    return dict(groups)


def shown_verdict(case: Json) -> str:
    accepted = any(note["code"] == "accepted" for note in case.get("notes", []))
    return "accepted" if accepted else str(case["verdict"])


def was_screened(case: Json) -> bool:
    """The change does not touch it, so its ratio shows only noise and layout."""
    return case.get("touch") in ("untouched", "identical") and case["verdict"] == "unchanged"


def urgency(case: Json) -> int:
    """Lowest for what a reader should see first."""
    order = [*ALARMS, "accepted", "improved", "inconclusive"]
    verdict = shown_verdict(case)
    return order.index(verdict) if verdict in order else len(order)


def movement(case: Json) -> float:
    return abs(math.log(case["change"]["ratio"])) if "change" in case else 0


def foremost(cases: list[Json], size: Callable[[Json], float], most: int) -> list[Json]:
    """The most urgent and largest. Variants take turns, so that one cannot hide the others."""
    ordered = sorted(cases, key=lambda case: (urgency(case), -size(case)))
    seen: Counter[Hashable] = Counter()
    turns = []
    for place, case in enumerate(ordered):
        kind = (case["suite"], case.get("family"), case.get("variant"), urgency(case))
        seen[kind] += 1
        turns.append((urgency(case), seen[kind], place))
    return [ordered[place] for place in sorted(turn[-1] for turn in sorted(turns)[:most])]


def prefixes(cases: list[Json]) -> dict[str, str]:
    """What goes before a name from each suite: nothing, unless there are several."""
    suites = {case["suite"] for case in cases}
    return {suite: f"{suite}: " if len(suites) > 1 else "" for suite in suites}


def full_name(case: Json) -> str:
    return ", ".join(filter(None, (case["label"], case.get("class_label"))))


def spelled(value: int | str) -> str:
    return f"{value:,}" if isinstance(value, int) else value


def place(case: Json, without: str = "") -> str:
    """Where the case lies on its axes, such as "10,000 elements, type float"."""
    return ", ".join(
        f"{spelled(value)} {axis}" if axis == "elements" else f"{axis} {spelled(value)}"
        for axis, value in case["axes"].items()
        if axis != without
    )
