"""python -m tare_plots FILE FOLDER: draws the plots that a file has data for. The driver
writes that file, with printable text and with labels (harness/report/drawn.hpp)."""

import gc
import json
import sys
import warnings
from pathlib import Path

from . import canvas, families, flame, history, intervals, rates, sweeps


def main(file: Path, folder: Path) -> None:
    print("drawing", flush=True)  # Without this word, the driver tries another Python.
    warnings.simplefilter("ignore")  # A name may hold letters that the font lacks.
    gc.disable()  # It would search a large result again and again, and find nothing.
    result = json.loads(file.read_text(encoding="utf-8"))
    if "runs" in result:
        plots = {"history": history.series, "changes": intervals.changes}
    else:
        plots = {
            "changes": intervals.changes,
            "worst": sweeps.worst,
            "sizes": sweeps.sizes,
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
