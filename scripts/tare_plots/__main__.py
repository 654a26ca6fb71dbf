"""python -m tare_plots FILE FOLDER: draws the plots that a file, as tare wrote it, has data for."""

import json
import sys
import warnings
from pathlib import Path

from . import canvas, families, flame, history, intervals, rates


def main(file: Path, folder: Path) -> None:
    print("drawing", flush=True)  # Without this word, the driver tries another Python.
    warnings.simplefilter("ignore")  # A name may hold letters that the font lacks.
    result = json.loads(file.read_text(encoding="utf-8"))
    if "runs" in result:
        plots = {"history": history.series, "changes": intervals.changes}
    else:
        plots = {
            "changes": intervals.changes,
            "flame": flame.flames,
            "budgets": intervals.budgets,
            "rank": families.rank,
            "access": families.access,
            "bandwidth": rates.bandwidth,
            "throughput": rates.throughput,
            "threads": rates.threads,
        }
    for name, draw in plots.items():
        if figure := draw(result):
            canvas.save(figure, folder / f"{name}.png")


main(*map(Path, sys.argv[1:]))
