"""A panel for each family: its variants along one of its axes."""

from collections.abc import Callable
from typing import Any

from . import canvas
from .cases import ALARMS, Json, grouped, place, prefixes, spelled, urgency

MOST_PANELS = 15
MOST_POINTS = 8
OVERHEAD = "time over the reference's"

Styles = dict[str, tuple[str, str]]


def rank(result: Json) -> Any:
    cases = [
        c for c in result["cases"] if "overhead" in c and isinstance(c["axes"].get("rank"), int)
    ]
    if not cases:
        return None
    suites = prefixes(cases)
    # Suites that share a family are set side by side, each as a line.
    shared = len(grouped(cases, family_of)) > len({case.get("family") for case in cases})
    several = len({(family_of(c), variant_of(c)) for c in cases}) > len(grouped(cases, family_of))

    def heading(case: Json) -> str:
        if shared:
            return joined(family_of(case)[1], place(case, without="rank"))
        return name_of_family(case, suites)

    def name(case: Json) -> str:
        others = case["suite"] if shared else place(case, without="rank")
        return joined(variant_of(case) if several or not others else "", others)

    figure, panels = lay_out("Overhead against rank", cases, heading, 3, 2.1)
    styles: Styles = {}
    for axes, own in panels:
        for label, line in lines(own, name).items():
            line.sort(key=lambda case: case["axes"]["rank"])
            ranks = [case["axes"]["rank"] for case in line]
            overheads(axes, ranks, line, label, style_for(label, styles), "-")
        axes.set_xticks(thinned([case["axes"]["rank"] for case in own]))
        axes.set_xlabel("rank")
        overhead_axis(axes, own)
    figure.supylabel(OVERHEAD, fontsize=9)
    canvas.legend_below(figure, 4)
    return figure


def access(result: Json) -> Any:
    measured = [case for case in result["cases"] if "overhead" in case]
    families = {family_of(c) for c in measured if c.get("variant") in ("wrapped", "reinterpreted")}
    cases = [case for case in measured if family_of(case) in families]
    if not cases:
        return None
    suites = prefixes(cases)
    figure, panels = lay_out(
        "Wrapped against reinterpreted access",
        cases,
        lambda case: name_of_family(case, suites),
        3,
        2.7,
    )
    styles: Styles = {}
    for axes, own in panels:
        points = list(grouped(own, place).values())[:MOST_POINTS]
        places = [place(point[0]) for point in points]
        variants = lines([case for point in points for case in point], variant_of)
        for k, (label, line) in enumerate(variants.items()):
            aside = 0.7 * ((k + 0.5) / len(variants) - 0.5)
            xs = [places.index(place(case)) + aside for case in line]
            overheads(axes, xs, line, label, style_for(label, styles), "")
        values = [point[0]["axes"].values() for point in points]
        labels = ["\n".join(canvas.literal(spelled(v), 12) for v in each) for each in values]
        axes.set_xticks(range(len(points)), labels, fontsize=7.5)
        axes.set_xlabel(canvas.literal(", ".join(own[0]["axes"]), 40))
        overhead_axis(axes, own)
    figure.supylabel(OVERHEAD, fontsize=9)
    canvas.legend_below(figure, 6)
    return figure


def family_of(case: Json) -> tuple[str, str]:
    return case["suite"], case.get("family", "")


def variant_of(case: Json) -> str:
    return str(case.get("variant", ""))


def name_of_family(case: Json, suites: dict[str, str]) -> str:
    return suites[case["suite"]] + family_of(case)[1]


def joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def thinned(values: list[int]) -> list[int]:
    ordered = sorted(set(values))
    return ordered[:: 1 + (len(ordered) - 1) // MOST_POINTS]


def most_urgent(groups: list[list[Json]], most: int) -> list[list[Json]]:
    """In their own order."""
    order = sorted(range(len(groups)), key=lambda k: min(map(urgency, groups[k])))
    return [groups[k] for k in sorted(order[:most])]


def lay_out(
    title: str, cases: list[Json], heading: Callable[[Json], str], columns: int, height: float
) -> tuple[Any, list[tuple[Any, list[Json]]]]:
    groups = list(grouped(cases, heading).values())
    shown = most_urgent(groups, MOST_PANELS)
    title += canvas.share(len(shown), len(groups), "panels")
    figure, panels = canvas.panels(title, len(shown), columns, height)
    for axes, own in zip(panels, shown, strict=True):
        axes.set_title(canvas.literal(heading(own[0]), 108 // min(columns, len(shown))))
    return figure, list(zip(panels, shown, strict=True))


def lines(cases: list[Json], name: Callable[[Json], str]) -> dict[str, list[Json]]:
    """By their labels, and no more than can be told apart."""
    shown = most_urgent(list(grouped(cases, name).values()), len(canvas.SERIES) + 1)
    return {canvas.literal(name(line[0]), 32): line for line in shown}


def style_for(label: str, styles: Styles) -> tuple[str, str]:
    """A label looks the same in every panel."""
    turn, k = divmod(len(styles), len(canvas.SERIES))
    marker = canvas.SERIES[(k + turn) % len(canvas.SERIES)][1]
    return styles.setdefault(label, (canvas.SERIES[k][0], marker))


def overheads(
    axes: Any, xs: list[Any], line: list[Json], label: str, style: tuple[str, str], stroke: str
) -> None:
    low, ratio, high = ([c["overhead"][key] for c in line] for key in ("low", "ratio", "high"))
    axes.vlines(xs, low, high, color=style[0], linewidth=1)
    axes.plot(xs, ratio, style[1] + stroke, color=style[0], lw=1.2, ms=4.5, label=label)
    ring_alarms(axes, xs, ratio, line)


def ring_alarms(axes: Any, xs: list[Any], ys: list[float], line: list[Json]) -> None:
    points = [(x, y) for x, y, case in zip(xs, ys, line, strict=True) if case["verdict"] in ALARMS]
    if points:
        look = {"ms": 11, "mfc": "none", "mec": canvas.RED, "mew": 1.3, "clip_on": False}
        axes.plot(*zip(*points, strict=True), "o", label="regressed or over budget", **look)


def overhead_axis(axes: Any, cases: list[Json]) -> None:
    limits = {case.get("budget", {}).get("overhead") or 0 for case in cases} - {0}
    ratios = [case["overhead"][key] for case in cases for key in ("low", "high")]
    canvas.ratio_axis(axes, "y", [*ratios, *limits, 0.95, 1.05], canvas.as_factor, ticks=7)
    axes.axhline(1, color=canvas.GREY, linewidth=0.8, zorder=1)
    for limit in sorted(limits)[:MOST_POINTS]:
        axes.axhline(limit, color=canvas.INK, linewidth=0.9, linestyle=":", label="budget")
