"""A row for each case: its estimate and interval against its limit."""

from collections.abc import Callable
from typing import Any

from . import canvas
from .cases import (
    Json,
    foremost,
    full_name,
    grouped,
    movement,
    shown_verdict,
    urgency,
    was_screened,
)

MOST_MARKS = 2000  # Of one verdict. More would only cover each other.
MOST_ROWS = 20


def changes(result: Json) -> Any:
    cases = [case for case in result["cases"] if "change" in case and not was_screened(case)]
    if not cases:
        return None
    findings = [case for case in cases if case["is_finding"]]
    shown = foremost(findings or cases, movement, MOST_ROWS)
    title = canvas.literal(result["sides"], 60)
    figure, rows = draw(title, cases, shown, "change", canvas.as_change, threshold_of)
    rows.set_xlabel("← better     change, with its interval     worse →")
    for row, case in enumerate(shown):
        low, high = threshold_of(case)
        rows.barh(
            row, high - low, 1, low, color=canvas.PALE, zorder=0, label="within the threshold"
        )
    canvas.legend_below(figure, 6)
    return figure


def budgets(result: Json) -> Any:
    """Left out where the changes tell the story."""
    cases = [c for c in result["cases"] if "overhead" in c and "overhead" in c.get("budget", {})]
    compared = any("change" in case for case in cases)
    if not cases or (compared and all(case["verdict"] != "over-budget" for case in cases)):
        return None
    shown = foremost(cases, lambda case: case["overhead"]["ratio"] / budget_of(case)[1], MOST_ROWS)
    figure, rows = draw(
        "Overhead against the budget", cases, shown, "overhead", canvas.as_factor, budget_of
    )
    rows.set_xlabel("time over the reference's, with its interval")
    limits = [budget_of(case)[1] for case in shown]
    rows.plot(limits, range(len(shown)), "|", color=canvas.INK, ms=13, mew=1.5, label="budget")
    canvas.legend_below(figure, 6)
    return figure


def threshold_of(case: Json) -> tuple[float, float]:
    limit = 1 + case["change"]["threshold"]
    return 1 / limit, limit


def budget_of(case: Json) -> tuple[float, float]:
    return 1, max(case["budget"]["overhead"], 1e-3)


def draw(
    title: str,
    cases: list[Json],
    shown: list[Json],
    field: str,
    label: Callable[[float], str],
    limits: Callable[[Json], tuple[float, float]],
) -> tuple[Any, Any]:
    """The figure and the panel of the `shown` cases. If there are more, a strip has them all."""
    names = [canvas.on_two_lines(full_name(case), 56) for case in shown]
    pitch = 0.32 if any("\n" in name for name in names) else 0.22
    heights = [0.3 + pitch * len(shown)] + ([1.1] if len(shown) < len(cases) else [])
    figure = canvas.figure(title + canvas.share(len(shown), len(cases), "cases"), 1 + sum(heights))
    rows, *strip = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]

    mark(rows, shown, field, size=6)
    rows.set_yticks(range(len(shown)), names)
    rows.tick_params(axis="y", length=0, labelsize=8)
    rows.set_ylim(len(shown) - 0.5, -0.5)
    for row, case in enumerate(shown):
        figures = case[field].get("text") or label(case[field]["ratio"])
        rows.text(1.01, row, figures, transform=rows.get_yaxis_transform(), va="center", size=8)
    for axes in strip:
        mark(axes, sorted(cases, key=lambda case: -case[field]["ratio"]), field, size=2.5)
        axes.set_yticks([len(cases) / 2], [f"all {len(cases):,} cases, in order"])
        axes.tick_params(axis="y", length=0)
        axes.invert_yaxis()

    ratios = [case[field]["ratio"] for case in cases]
    ratios += [
        x for case in shown for x in (*limits(case), case[field]["low"], case[field]["high"])
    ]
    for axes in (rows, *strip):
        canvas.ratio_axis(axes, "x", ratios, label, ticks=7)
        axes.axvline(1, color=canvas.GREY, linewidth=0.8, zorder=1)
    return figure, rows


def mark(axes: Any, cases: list[Json], field: str, size: float) -> None:
    rows = grouped(range(len(cases)), lambda row: shown_verdict(cases[row]))
    # The most urgent are drawn last, on top.
    for verdict in sorted(rows, key=lambda verdict: -urgency(cases[rows[verdict][0]])):
        colour, marker = canvas.style_of(verdict)
        places = rows[verdict][: -1 : len(rows[verdict]) // MOST_MARKS + 1] + rows[verdict][-1:]
        low, ratio, high = (
            [cases[row][field][key] for row in places] for key in ("low", "ratio", "high")
        )
        axes.hlines(places, low, high, color=colour, linewidth=size / 4, alpha=min(size / 6, 1))
        axes.plot(ratio, places, marker, color=colour, markersize=size, label=verdict)
