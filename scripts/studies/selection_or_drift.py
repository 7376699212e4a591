"""Camouflage by selection alone: how many blobs, and how much predation, it takes to beat drift.

Mutation moves a colour up as readily as down, so drift alone leaves the shift towards the ground
at 0 on average, and positive in half of the seeds.
"""

import statistics

from figures import BLUE, GREY, ORANGE, draw_runs, panels, save
from runs import Run, Series, averages, last, run_seeds, scaled, shift_towards_green_ground

DAYS = 300
SCALES = (1, 4, 16, 64)
# Sizes go in steps of 0.1 up to 1.6, so at 1.05 any larger blob is a hunter, and at 10 none is.
PREDATION = {10: ("no predation", GREY), 1.2: ("1.2", BLUE), 1.05: ("1.05", ORANGE)}


def report(scale: int, predation: float, runs: list[Run], shifts: list[Series]) -> None:
    finals = [series[-1] for series in shifts]
    print(
        f"{scale:>5} {statistics.fmean(averages(runs, 'blob', 1, DAYS)):>6.0f} {predation:>10}"
        f" {statistics.fmean(finals):>6.1f} {statistics.stdev(finals):>5.1f}"
        f" {sum(shift > 0 for shift in finals):>8}"
        f" {statistics.fmean(last(runs, 'mean_contrast')):>9.2f}",
        flush=True,
    )


def main() -> None:
    figure, row = panels(*(f"{30 * scale:,} food a day" for scale in SCALES), sharey=True)
    print("scale  blobs  predation  shift    sd  towards  contrast")
    for scale, axes in zip(SCALES, row, strict=True):
        for predation, (label, colour) in PREDATION.items():
            runs = run_seeds("camouflage", DAYS, predation=predation, **scaled(scale))
            shifts = [shift_towards_green_ground(one) for one in runs]
            report(scale, predation, runs, shifts)
            draw_runs(axes, shifts, colour, label)
    row[0].set_ylabel("shift towards the ground (96 is a match)")
    row[-1].legend(title="predation", loc="lower left", alignment="left")
    save(figure, "selection-or-drift")


if __name__ == "__main__":
    main()
