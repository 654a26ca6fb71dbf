"""A panel for each case: its runs, with the levels, steps and drift that tare found."""

import math
from typing import Any

from . import canvas
from .cases import Json, foremost, full_name, movement
from .families import joined

MOST_PANELS = 8


def series(result: Json) -> Any:
    cases = result["cases"]
    if not cases:
        return None

    def size(case: Json) -> float:
        # Of the cases that stand where they did, those with steps, and then the longest.
        return movement(case) or -1 / (1 + len(case["series"]["runs"]) + 1e6 * len(case["steps"]))

    shown = foremost(cases, size, MOST_PANELS)
    title = "History" + canvas.share(len(shown), len(cases), "cases")
    figure, panels = canvas.panels(title, len(shown), 1 if len(shown) <= 3 else 2, 2.2)
    for axes, case in zip(panels, shown, strict=True):
        name = canvas.literal(full_name(case), 90 if len(shown) <= 3 else 52)
        axes.set_title(f"{name}\n{case['verdict']}{drift_of(case)}", fontsize=8.5)
        draw(axes, case, result)
    canvas.legend_below(figure, 4)
    return figure


def drift_of(case: Json) -> str:
    return f"; drifted {case['drift']['text']}" if "drift" in case else ""


def unit_of(case: Json, result: Json) -> tuple[str, float]:
    """The axis's label, and what the values are divided by."""
    if case["series"]["of"] == "overhead":
        return "time over the reference's", 1
    if result.get("metric", "real_time") not in ("real_time", "cpu_time"):
        return canvas.literal(result["metric"], 26), 1
    unit, scale = canvas.unit_of_time(min(case["series"]["values"]))
    return f"time ({unit})", scale


def draw(axes: Any, case: Json, result: Json) -> None:
    label, scale = unit_of(case, result)
    runs, values = case["series"]["runs"], [value / scale for value in case["series"]["values"]]
    axes.plot(runs, values, "o", color=canvas.GREY, ms=2.5, mew=0, alpha=0.8, label="one run")
    for level in case["series"]["levels"]:
        ends = [level["from"] / scale, level["to"] / scale]
        axes.plot([level["first"], level["last"]], ends, color=canvas.INK, label="fitted level")

    # Only the largest steps have room for their figures.
    largest = sorted(case["steps"], key=lambda step: -abs(math.log(step["ratio"])))[:3]
    for step in case["steps"]:
        worse = step["ratio"] > 1
        colour, dashes, kind = (
            (canvas.RED, "-", "worse") if worse else (canvas.BLUE, "--", "better")
        )
        axes.axvline(step["index"] - 0.5, color=colour, ls=dashes, lw=1.1, label=f"step, {kind}")
        if step in largest:
            late = step["index"] > runs[0] + 0.7 * (runs[-1] - runs[0])
            axes.annotate(
                canvas.literal(joined(step["text"], step.get("commit", "")[:7])),
                (step["index"] - 0.5, 0.99 - 0.11 * largest.index(step)),
                xycoords=axes.get_xaxis_transform(),
                xytext=(-3 if late else 3, 0),
                textcoords="offset points",
                ha="right" if late else "left",
                va="top",
                size=8,
                bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.8, "alpha": 0.85},
            )

    if max(values) > 10 * min(values) > 0:
        axes.set_yscale("log")
    axes.margins(y=0.08)
    if axes.get_yscale() == "linear":
        low, high = axes.get_ylim()
        axes.set_ylim(low, high + (high - low) * 0.15 * len(largest))
    axes.set_ylabel(label, fontsize=8)
    ticks = sorted({runs[0] + (runs[-1] - runs[0]) * k // 3 for k in range(4)})
    dates = [canvas.literal(result["runs"][tick].get("date", "")[:10]) for tick in ticks]
    axes.set_xticks(ticks, [f"run {t + 1}\n{d}" for t, d in zip(ticks, dates, strict=True)])
    axes.tick_params(labelsize=8)
    axes.grid(axis="y")
