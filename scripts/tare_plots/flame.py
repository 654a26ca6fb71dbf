"""Where the time of the worst findings goes, on both sides: a differential flame graph."""

from dataclasses import dataclass, field
from typing import Any

from . import canvas
from .cases import Json, urgency

MOST_CASES = 3
MOST_ROWS = 9
ROW = 0.2  # Inches.
LETTERS = 144  # So many fit into the whole width.
GREY, GROWN, SHRUNK = (227, 231, 235), (240, 140, 80), (110, 180, 230)


@dataclass
class Box:
    name: str
    times: tuple[float, float]
    calls: list["Box"] = field(default_factory=list)
    is_cause: bool = False


def tree_of(case: Json) -> Box:
    path = [Box("", (0, 0))]
    cause = case.get("cause", {}).get("function")
    for entry in case["flame"]:
        name = entry["function"]
        box = Box(name, (entry["base"], entry["head"]), is_cause=name == cause)
        del path[entry["depth"] + 1 :]
        path[-1].calls.append(box)
        path.append(box)
    root = path[0]
    root.times = (sum(c.times[0] for c in root.calls), sum(c.times[1] for c in root.calls))
    return root


def only_call(box: Box) -> Box | None:
    """The function to which a wrapper passes nearly all of its time."""
    for call in box.calls:
        if all(inner >= 0.9 * outer for inner, outer in zip(call.times, box.times, strict=True)):
            return call
    return None


def fold_wrappers(box: Box) -> None:
    """Templates stack dozens of them. A row of wrappers becomes one box."""
    wrappers = []
    inner = only_call(box)
    while inner and not inner.is_cause and (further := only_call(inner)):
        wrappers.append(inner)
        inner = further
    if inner and len(wrappers) > 1:
        box.calls = [Box(f"{len(wrappers)} nested calls", wrappers[0].times, [inner])]
    for call in box.calls:
        fold_wrappers(call)


def duration(nanoseconds: float) -> str:
    for unit in ("ns", "µs", "ms"):
        if nanoseconds < 999.5:
            return f"{nanoseconds:.3g} {unit}"
        nanoseconds /= 1000
    return f"{nanoseconds:.3g} s"


def colour_of(box: Box, has_base: bool) -> list[float]:
    before, after = box.times
    strength = abs(after - before) / max(before, after) if has_base else 0
    full = GROWN if after > before else SHRUNK
    return [(g + strength * (f - g)) / 255 for g, f in zip(GREY, full, strict=True)]


def label_of(box: Box, side: int, letters: int) -> str:
    """As much as fits: namespaces go first, and then the time."""
    scope, word, rest = box.name.partition("operator")
    bare = "::".join(scope.split("::")[-2 if word else -1 :]) + word + rest
    time = duration(box.times[side])
    for text in (f"{box.name}  {time}", f"{bare}  {time}", bare):
        if len(text) <= letters:
            return canvas.literal(text, 2 * letters)
    return canvas.literal(bare[: letters - 1] + "…", 2 * letters) if letters > 4 else ""


def placed(box: Box, side: int, left: float, row: int) -> list[tuple[Box, float, int]]:
    """The boxes below this one, each with its left edge and its row."""
    boxes = []
    for call in box.calls:
        if call.times[side] > 0:
            boxes += [(call, left, row), *placed(call, side, left, row + 1)]
            left += call.times[side]
    return boxes


def draw_side(axes: Any, root: Box, side: int, top: float) -> float:
    """Returns the next free row."""
    whole = max(root.times)
    boxes = [each for each in placed(root, side, 0, 0) if each[0].times[side] > 0.004 * whole]
    cause_row = min((row for box, _, row in boxes if box.is_cause), default=0)
    boxes = [each for each in boxes if each[2] < max(MOST_ROWS, min(cause_row + 3, 2 * MOST_ROWS))]
    for box, left, row in boxes:
        width = box.times[side] / whole
        axes.barh(
            top + row,
            width,
            0.92,
            left / whole,
            color=colour_of(box, root.times[0] > 0),
            edgecolor=canvas.INK if box.is_cause else "white",
            linewidth=1 if box.is_cause else 0.6,
            zorder=2 if box.is_cause else 1,
            clip_on=False,
        )
        label = label_of(box, side, int(width * LETTERS) - 1).lstrip()
        axes.text(left / whole + 0.004, top + row, label, va="center", size=7, family="monospace")
    return top + 1 + max((row for _, _, row in boxes), default=0)


def flames(result: Json) -> Any:
    cases = [case for case in result["cases"] if any(b["head"] for b in case.get("flame", []))]
    if not cases:
        return None
    cases.sort(key=lambda case: (urgency(case), -case.get("change", {}).get("ratio", 1)))
    made = canvas.figure("Where the time of one operation goes", 1)
    axes = made.add_subplot()
    row = 0.0
    for case in cases[:MOST_CASES]:
        root = tree_of(case)
        for call in root.calls:
            fold_wrappers(call)
        axes.text(0, row, canvas.literal(case["name"], 100), va="center", weight="bold")
        row += 1
        sides = ("Base", "Head") if result.get("base") else ("Reference", "This case")
        for side, name in enumerate(sides):
            if root.times[side] == 0:
                continue
            is_wide = root.times[side] > 0.04 * max(root.times)
            remark = "" if is_wide else ", which is too narrow to draw"
            axes.text(0, row, f"{name}: {duration(root.times[side])}{remark}", va="center", size=8)
            row = draw_side(axes, root, side, row + 1) + 0.2 if is_wide else row + 1
        row += 0.6
    legend = "A box is as wide as a function's time, with the functions that it calls below it."
    if any(box["base"] for box in cases[0]["flame"]):
        legend += " Orange has grown, and blue has shrunk."
    if "cause" in cases[0]:
        legend += " The cause is outlined."
    axes.text(0, row - 0.3, legend, va="center", size=7.5, color=canvas.GREY)
    axes.set(xlim=(0, 1), ylim=(row + 0.2, -0.6))
    axes.set_axis_off()
    made.set_figheight(0.45 + ROW * (row + 0.8))
    return made
