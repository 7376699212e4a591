"""The look that the studies' figures share."""

import io
import statistics
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image
from runs import ROOT, Series

BLUE, ORANGE, GREEN, PURPLE, GREY = "#0072b2", "#d55e00", "#009e73", "#a0529c", "#777777"

rcParams["axes.spines.top"] = False
rcParams["axes.spines.right"] = False
rcParams["axes.titlelocation"] = "left"
rcParams["axes.titlesize"] = 11
rcParams["legend.frameon"] = False


def panels(*titles: str, **options: Any) -> tuple[Figure, list[Axes]]:
    """A row of plots against the day."""
    figure = Figure(figsize=(9.6, 3.3), dpi=100, layout="constrained")
    row: list[Axes] = list(figure.subplots(1, len(titles), squeeze=False, **options)[0])
    for axes, title in zip(row, titles, strict=True):
        axes.set(title=title, xlabel="day", xmargin=0)
    return figure, row


def draw_each(axes: Axes, runs: list[Series], colour: str, alpha: float = 0.18) -> None:
    for series in runs:
        axes.plot(range(1, len(series) + 1), series, color=colour, alpha=alpha, linewidth=0.7)


def draw_runs(axes: Axes, runs: list[Series], colour: str, label: str | None = None) -> None:
    """A thin line for each seed, and a thick one for their mean."""
    draw_each(axes, runs, colour)
    means = [statistics.fmean(day) for day in zip(*runs, strict=True)]
    axes.plot(range(1, len(means) + 1), means, color=colour, linewidth=2, label=label, zorder=3)


def save(figure: Figure, name: str) -> None:
    """Writes docs/figures/NAME.png with a palette, which makes it a third of the size."""
    full_colour = io.BytesIO()
    figure.savefig(full_colour, format="png")
    path = ROOT / "docs" / "figures" / f"{name}.png"
    Image.open(full_colour).convert("RGB").quantize(256).save(path, optimize=True)
    print(f"wrote {path.relative_to(ROOT)}")
