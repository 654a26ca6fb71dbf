"""A family against its size. The driver chooses the cases."""

from typing import Any

from . import canvas
from .cases import Json, grouped, shown_verdict, was_screened

MOST_TICKS = 8


def worst(result: Json) -> Any:
    """A row for each family: the base beside the head, and the change."""
    if not result["worst"]:
        return None
    figure, panels = canvas.panels(
        canvas.literal(result["sides"], 75), 2 * len(result["worst"]), 2, 2.3
    )
    for sweep, left, right in zip(result["worst"], panels[::2], panels[1::2], strict=True):
        cases = [result["cases"][place] for place in sweep["cases"]]
        times(left, sweep, {"base": [case["base"] for case in cases], "head": cases}, result)
        changes(right, sweep, cases)
    canvas.legend_below(figure, 6)
    return figure


def sizes(result: Json) -> Any:
    if not result["sizes"]:
        return None
    figure, panels = canvas.panels("Against size", len(result["sizes"]), 2, 2.3)
    for sweep, axes in zip(result["sizes"], panels, strict=True):
        times(axes, sweep, {"head": [result["cases"][place] for place in sweep["cases"]]}, result)
    return figure


def size_axis(axes: Any, sweep: Json) -> None:
    places = range(0, len(sweep["ticks"]), 1 + (len(sweep["ticks"]) - 1) // MOST_TICKS)
    ticks = [canvas.literal(sweep["ticks"][place], 16) for place in places]
    is_crowded = len(ticks) * max(map(len, ticks)) > 44
    axes.set_xticks(places, ticks, fontsize=8, rotation=30 if is_crowded else 0)
    axes.set_xlabel(canvas.literal(sweep["axis"], 40))


def times(axes: Any, sweep: Json, sides: dict[str, list[Json]], result: Json) -> None:
    key = "ns" if "ns" in sides["head"][0]["time"] else "value"
    divisors = sweep["sizes"] or [1] * len(sweep["cases"])
    values = {
        name: [one["time"][key] / size for one, size in zip(side, divisors, strict=True)]
        for name, side in sides.items()
    }
    every = [value for side in values.values() for value in side]
    unit, scale = canvas.unit_of_time(min(every)) if key == "ns" else (result["metric"], 1)
    for name, side in values.items():
        colour, line = (canvas.GREY, "s--") if name == "base" else (canvas.INK, "o-")
        axes.plot([value / scale for value in side], line, color=colour, lw=1.2, ms=4, label=name)
    if max(every) > 20 * min(every) > 0:
        axes.set_yscale("log")
    else:
        axes.set_ylim(0, 1.1 * max(every) / scale)
    per = f" / {sweep['axis']}" if sweep["sizes"] else ""
    axes.set_ylabel(canvas.literal(f"time{per} ({unit})" if key == "ns" else unit, 30))
    axes.set_title(canvas.literal(sweep["title"], 60), fontweight="bold")
    axes.grid(axis="y")
    size_axis(axes, sweep)


def changes(axes: Any, sweep: Json, cases: list[Json]) -> None:
    points = [case | {"x": x} for x, case in enumerate(cases) if not was_screened(case)]
    for verdict, alike in grouped(points, shown_verdict).items():
        colour, marker = canvas.style_of(verdict)
        xs = [case["x"] for case in alike]
        low, ratio, high = ([c["change"][key] for c in alike] for key in ("low", "ratio", "high"))
        axes.vlines(xs, low, high, color=colour, linewidth=1.2)
        axes.plot(xs, ratio, {">": "^", "<": "v"}.get(marker, marker), color=colour, label=verdict)
    limit = 1 + cases[0]["change"]["threshold"]
    axes.axhspan(1 / limit, limit, color=canvas.PALE, zorder=0, label="within the threshold")
    ratios = [case["change"][key] for case in points for key in ("low", "high")]
    canvas.ratio_axis(axes, "y", [*ratios, limit, 1 / limit], canvas.as_change, ticks=7)
    axes.set_xlim(-0.3, len(cases) - 0.7)
    axes.set_title("change, with its interval")
    size_axis(axes, sweep)
