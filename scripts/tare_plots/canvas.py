# mypy: disable-error-code="import-not-found, import-untyped"
"""What all plots share: colours, text, scales and layout. Only this file imports matplotlib."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy
from matplotlib.figure import Figure

WIDTH = 8.8  # Inches, which at 100 pixels each fill a comment on GitHub.
INK, GREY, PALE = "#1f2328", "#6e7781", "#e3e7eb"

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes say the same again.
BLUE, ORANGE, GREEN, PINK, SKY, RED = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
)
SERIES = [
    (BLUE, "o"),
    (ORANGE, "s"),
    (GREEN, "^"),
    (PINK, "D"),
    (SKY, "v"),
    (GREY, "P"),
    (INK, "X"),
    (RED, "*"),
]
VERDICTS = {
    "regressed": (RED, ">"),
    "over-budget": (RED, "X"),
    "accepted": (PINK, "s"),
    "inconclusive": (ORANGE, "D"),
    "improved": (BLUE, "<"),
}

matplotlib.rcdefaults()
matplotlib.rcParams.update(
    {
        "figure.constrained_layout.w_pad": 0.09,
        "figure.constrained_layout.h_pad": 0.06,
        "font.size": 9,
        "text.color": INK,
        "axes.edgecolor": GREY,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 9,
        "axes.titlelocation": "left",
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "grid.color": PALE,
        "legend.frameon": False,
        "legend.fontsize": 8,
        "lines.markersize": 5,
    }
)


def style_of(verdict: str) -> tuple[str, str]:
    return VERDICTS.get(verdict, (GREY, "o"))


def literal(text: str, most: int = 60) -> str:
    """A user's text on one short line, as matplotlib must be given it to draw no formula."""
    wide = sum(letter.isupper() or not letter.isascii() for letter in text)
    most = int(most / (1 + 0.7 * wide / max(len(text), 1)))
    if len(text) > most:
        text = f"{text[: most // 2]}…{text[len(text) - (most - 1) // 2 :]}"
    # A legend leaves out what starts with an underscore.
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


def on_two_lines(text: str, most: int) -> str:
    """As `literal`, for a name that must stay whole if it can."""
    if len(text) <= most:
        return literal(text, 2 * most if text.isascii() else most)
    cut = max(text.rfind(mark, len(text) - most, most) for mark in "/<, ")
    cut = cut if cut > 0 else len(text) // 2
    return "\n".join(literal(part, most + most // 3) for part in (text[:cut], text[cut:]))


def unit_of_time(least: float) -> tuple[str, float]:
    """With the nanoseconds in it."""
    units = [("s", 1e9), ("ms", 1e6), ("µs", 1e3)]
    return next((each for each in units if least >= each[1]), ("ns", 1))


def figure(title: str, height: float) -> Any:
    made = Figure(figsize=(WIDTH, height), constrained_layout=True)
    made.suptitle(title, x=0.01, ha="left", fontsize=11, fontweight="bold")
    return made


def panels(title: str, count: int, columns: int, height: float) -> tuple[Any, list[Any]]:
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    made = figure(title, 0.5 + rows * height)
    return made, [made.add_subplot(rows, columns, k + 1) for k in range(count)]


def share(shown: int, count: int, noun: str) -> str:
    """For a title: says so if something is left out."""
    return f" ({shown} of {count:,} {noun})" if shown < count else ""


def as_change(ratio: float) -> str:
    if ratio >= 2 or ratio < 0.1:
        return as_factor(ratio)
    percent = round((ratio - 1) * 100, 1)
    return f"{percent:+g}%".replace("-", "−") if percent else "0"


def as_factor(ratio: float) -> str:
    return f"{float(f'{ratio:.3g}'):,g}×"


def ratio_axis(
    axes: Any, side: str, ratios: Sequence[float], label: Callable[[float], str], ticks: int
) -> None:
    """Makes the "x" or "y" axis hold 1 and `ratios`. It is stretched about 1, so that a threshold
    of 3% stays visible beside a hundredfold change."""

    def forward(ratio: Any) -> Any:
        return numpy.arcsinh(numpy.log(numpy.maximum(ratio, 1e-300)) / 0.15)

    def inverse(position: Any) -> Any:
        return numpy.exp(numpy.clip(numpy.sinh(position) * 0.15, -700, 700))

    low, high = forward(min(*ratios, 0.99)), forward(max(*ratios, 1.01))
    margin = (high - low) * 0.06
    chosen: list[float] = []
    roundest = (1, 2, 10, 0.5, 100, 1.1, 0.9, 1000, 0.1, 1.5, 5, 1.2, 0.8, 1.05, 0.95, 3, 30, 0.7)
    for tick in (*roundest, 0.2, 1.3, 1.02, 0.98, 1.15, 0.85, 1.01, 0.99, 1e4, 0.01, 1e6, 1e-4):
        room = all(abs(forward(tick) - forward(other)) > (high - low) / ticks for other in chosen)
        if room and low - margin <= forward(tick) <= high + margin:
            chosen.append(tick)
    axes.set(**{f"{side}lim": (inverse(low - margin), inverse(high + margin))})
    getattr(axes, f"set_{side}scale")("function", functions=(forward, inverse))
    getattr(axes, f"set_{side}ticks")(chosen, [label(tick) for tick in chosen])
    axes.grid(axis=side)


def legend_below(made: Any, columns: int) -> None:
    """One legend for all of a figure's panels."""
    entries: dict[str, Any] = {}
    for axes in made.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
    room = 0.1 + 0.2 * math.ceil(len(entries) / columns)
    height = made.get_figheight() + room
    made.set_figheight(height)
    # The layout leaves room for a figure's label, but not for its legend.
    made.supxlabel(" ", fontsize=room * 72)
    made.legend(entries.values(), entries.keys(), loc="lower center", ncol=columns)


def save(made: Any, file: Path) -> None:
    # Its own white ground keeps the contrast on a dark page.
    made.savefig(file, dpi=150, facecolor="white")
