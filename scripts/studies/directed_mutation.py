"""Children nudged towards the ground's colour: how long grey blobs take to match it."""

import statistics

from figures import BLUE, GREEN, ORANGE, draw_runs, panels, save
from runs import averages, column, day_of_match, on_ground, run_seeds, spread

DAYS = 100
GROUNDS = {(96, 128, 96): BLUE, (32, 128, 32): GREEN, (240, 16, 240): ORANGE}


def main() -> None:
    figure, (contrast, arrival) = panels("Mean contrast with the ground", "Day of the match")
    for ground, colour in GROUNDS.items():
        runs = run_seeds("camouflage", DAYS, directed=1, **on_ground(ground))
        days = [day_of_match(one, ground) for one in runs]
        start = sum(abs(channel - 128) for channel in ground) / 384
        name = f"#{bytes(ground).hex()}"
        print(f"{name}: contrast {start:.2f} at first, matched on day {spread(days, 0)}")
        print(f"  contrast on days 81 to 100: {spread(averages(runs, 'mean_contrast', 81, 100))}")
        draw_runs(contrast, column(runs, "mean_contrast"), colour, f"ground {name}")
        arrival.scatter([start] * len(days), days, color=colour, alpha=0.4, s=18, linewidths=0)
        arrival.scatter(start, statistics.fmean(days), color=colour, marker="_", s=700)

    contrast.legend()
    arrival.set(xlabel="contrast at the start", xlim=(0, 1), ylim=(0, None))
    save(figure, "directed-mutation")


if __name__ == "__main__":
    main()
