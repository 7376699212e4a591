"""The claims of docs/natural-selection.md, on fewer seeds than the page uses."""

import statistics
import unittest

from runs import (
    averages,
    day_of_match,
    last,
    on_ground,
    run_seeds,
    scaled,
    shift_towards_green_ground,
)

FEW = range(1, 5)


def final_shifts(scale: int, predation: float, seeds: range) -> list[float]:
    runs = run_seeds("camouflage", 300, seeds, predation=predation, **scaled(scale))
    return [shift_towards_green_ground(one)[-1] for one in runs]


class Claims(unittest.TestCase):
    def test_the_small_world_averages_21_to_29_blobs_and_size_rises(self) -> None:
        runs = run_seeds("natural_selection", 100, FEW)
        populations = averages(runs, "blob", 1, 100)
        self.assertGreaterEqual(min(populations), 21)
        self.assertLessEqual(max(populations), 29)
        self.assertGreater(min(last(runs, "mean_size")), 1)

    def test_in_the_desert_some_runs_die_out_early_and_others_adapt(self) -> None:
        runs = run_seeds("desert", 100)
        self.assertIn(0, [one["blob"][39] for one in runs])
        alive = [one for one in runs if one["blob"][-1] > 0]
        self.assertGreater(len(alive), len(runs) / 2)
        early, late = averages(alive, "blob", 11, 30), averages(alive, "blob", 81, 100)
        self.assertGreater(statistics.fmean(late), 1.25 * statistics.fmean(early))
        self.assertGreater(statistics.fmean(last(alive, "mean_sense")), 1.2)

    def test_in_the_speed_race_pace_rises_while_the_population_falls(self) -> None:
        for one in run_seeds("speed_race", 300, FEW):
            self.assertGreater(one["mean_pace"][-1], 1.3)
            self.assertLess(averages([one], "blob", 251, 300), averages([one], "blob", 11, 60))

    def test_directed_mutation_matches_a_further_ground_later(self) -> None:
        means = []
        for ground in ((96, 128, 96), (32, 128, 32), (240, 16, 240)):
            runs = run_seeds("camouflage", 100, FEW, directed=1, **on_ground(ground))
            days = [day_of_match(one, ground) for one in runs]
            self.assertLessEqual(max(days), 100)
            means.append(statistics.fmean(days))
        self.assertTrue(means[0] < means[1] < means[2], means)

    def test_in_a_small_population_colour_drifts_either_way(self) -> None:
        shifts = final_shifts(scale=1, predation=1.2, seeds=range(1, 11))
        self.assertLess(min(shifts), 0)
        self.assertGreater(max(shifts), 0)

    def test_in_a_large_population_predation_selects_for_camouflage(self) -> None:
        hunted = final_shifts(scale=64, predation=1.05, seeds=range(1, 4))
        left_alone = final_shifts(scale=64, predation=10, seeds=range(1, 3))
        self.assertGreater(min(hunted), 0)
        self.assertGreater(statistics.fmean(hunted), 2 * max(map(abs, left_alone)))
