"""How fast each family's variants work, against its size axis or its threads."""

import math
from collections.abc import Callable
from typing import Any

from . import canvas
from .cases import Json, place, prefixes, spelled
from .families import (
    Styles,
    joined,
    lay_out,
    lines,
    name_of_family,
    ring_alarms,
    style_for,
    thinned,
    variant_of,
)

Rate = Callable[[Json], float | None]


def bandwidth(result: Json) -> Any:
    return against_size(
        "Bandwidth", "GB/s", result, lambda side: side.get("bandwidth", {}).get("gb_per_s")
    )


def throughput(result: Json) -> Any:
    return against_size("Throughput", "GFLOP/s", result, lambda side: side.get("gflop_per_s"))


def base_rate(case: Json, rate: Rate) -> float:
    """Not a number, which breaks the curve, where the base lacks the case."""
    base = case.get("base", {})
    if (stored := rate(base)) is not None:
        return stored
    now, before = (side.get("time", {}).get("ns") for side in (case, base))
    return float((rate(case) or 0) * now / before) if now and before else math.nan


def against_size(title: str, unit: str, result: Json, rate: Rate) -> Any:
    cases = [case for case in result["cases"] if rate(case) is not None and size_of(case) > 0]
    if not cases:
        return None
    suites = prefixes(cases)

    def others(case: Json) -> str:
        return place(case, without=size_axis(case))

    # nvbench's cases have no variants, so their other axes make the lines.
    def heading(case: Json) -> str:
        return joined(name_of_family(case, suites), others(case) if variant_of(case) else "")

    def name(case: Json) -> str:
        return variant_of(case) or others(case) or "measured"

    figure, panels = lay_out(f"{title} against size", cases, heading, 2, 2.7)
    styles: Styles = {}
    for axes, own in panels:
        for label, line in lines(own, name).items():
            line.sort(key=size_of)
            sizes, rates = list(map(size_of, line)), [rate(case) or 0 for case in line]
            colour = draw(axes, sizes, rates, line, label, styles)
            before = [base_rate(case, rate) for case in line]
            draw_base(axes, sizes, before, colour)
            for case, size, old, new in zip(line, sizes, before, rates, strict=True):
                if case["verdict"] in ("regressed", "improved") and math.isfinite(old):
                    arrow = {"arrowstyle": "->", "color": colour, "lw": 1.2, "shrinkB": 6}
                    axes.annotate("", (size, new), (size, old), arrowprops=arrow, zorder=4)
        axes.set(xscale="log", xlabel=canvas.literal(size_axis(own[0]), 40), ylabel=unit)
        # The panels of one family share a scale, so that they can be held against each other.
        family = name_of_family(own[0], suites)
        kin = [case for case in cases if name_of_family(case, suites) == family]
        both = [value for case in kin for value in (rate(case) or 0, base_rate(case, rate))]
        highest = max(filter(math.isfinite, both))
        axes.set_ylim(0, 1.08 * highest or 1)
        ticks = thinned([size_of(case) for case in own])
        axes.set_xticks(ticks, [spelled(tick) for tick in ticks])
        axes.minorticks_off()
        axes.grid(axis="y")
    canvas.legend_below(figure, 4)
    return figure


def threads(result: Json) -> Any:
    def count(case: Json) -> int:
        value = case["axes"].get("threads")
        return value if isinstance(value, int) else 0

    cases = [case for case in result["cases"] if "speed_up" in case and count(case) > 1]
    if not cases:
        return None
    suites = prefixes(cases)

    def heading(case: Json) -> str:
        return joined(name_of_family(case, suites), place(case, without="threads"))

    figure, panels = lay_out("Speed-up against threads", cases, heading, 3, 2.4)
    styles: Styles = {}
    for axes, own in panels:
        ends = [1, max(map(count, own))]
        axes.plot(ends, ends, color=canvas.GREY, lw=0.9, ls=":", label="perfect scaling")
        for label, line in lines(own, variant_of).items():
            line.sort(key=count)
            gains = [case["speed_up"] for case in line]
            start = [line[0] | {"verdict": ""}]
            colour = draw(axes, [1, *map(count, line)], [1, *gains], start + line, label, styles)
            before = [case.get("base", {}).get("speed_up", math.nan) for case in line]
            if any(map(math.isfinite, before)):
                draw_base(axes, [1, *map(count, line)], [1, *before], colour)
        axes.set(xlabel="threads", xticks=thinned([1, *map(count, own)]))
        axes.set_ylim(bottom=0)
        axes.grid(axis="y")
    figure.supylabel("speed-up over one thread", fontsize=9)
    canvas.legend_below(figure, 4)
    return figure


def draw(
    axes: Any, xs: list[int], ys: list[float], line: list[Json], label: str, styles: Styles
) -> str:
    """Returns the curve's colour."""
    colour = canvas.INK
    if line[0].get("reference") and not line[0].get("alone"):
        look = {"color": canvas.INK, "ls": "--", "marker": "_", "ms": 12, "zorder": 3}
        axes.plot(xs, ys, label=f"{label} (reference)", **look)
    else:
        colour, marker = style_for(label, styles)
        axes.plot(xs, ys, color=colour, marker=marker, lw=1.2, label=label)
    ring_alarms(axes, xs, ys, line)
    return colour


def draw_base(axes: Any, xs: list[int], ys: list[float], colour: str) -> None:
    """Pale and broad, so that it still shows where the head's curve lies on it."""
    if any(map(math.isfinite, ys)):
        look = {"lw": 4.5, "alpha": 0.28, "marker": "o", "ms": 7, "mew": 0, "zorder": 1}
        axes.plot(xs, ys, color=colour, **look)
        axes.plot([], [], color=canvas.GREY, label="the base, in the same colour", **look)


def size_axis(case: Json) -> str:
    """Files that name none are older, or nvbench's. Those have one named like "Elements" or
    "num_rows", or else it is the last whole number."""
    if "size_axis" in case:
        return str(case["size_axis"])
    whole = [axis for axis, value in case["axes"].items() if isinstance(value, int)]
    for word in ("elem", "rows", "size", ""):
        if named := [axis for axis in whole if word in axis.lower()]:
            return str(named[-1])
    return ""


def size_of(case: Json) -> int:
    size = case["axes"].get(size_axis(case))
    return size if isinstance(size, int) else 0
