"""Each twin in bench/models/ must do its scenario's work, or racing the two would mean nothing.

They draw differently, so they are compared by their means over seeds, with each other or with a
formula. CTest gives the paths of the programs in DROVES and PLAIN_MODELS.
"""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))

import against_peers
from against_peers import CASES, Case, output_of

DROVES, PLAIN_MODELS = os.environ["DROVES"], os.environ["PLAIN_MODELS"]
SEEDS = 16
STANDARD_ERRORS = 4.5


def counting_neighbours(kind, sense):
    return f"""
        kinds.{kind}.vars.seen = 0
        kinds.{kind}.more_rules = [{{ do = "seen += {sense}.count" }}]
        metrics.check = "mean({kind}, seen) / tick"
    """


# What a scenario needs in order to measure its twin's check value. The timed runs do without.
ADDITIONS = {
    "circles": counting_neighbours("circle", "near"),
    "flocking": counting_neighbours("bird", "flock"),
    "diffusion": 'metrics.check = "sd(cell, heat) ^ 2"',
}
METRICS = {"life": "alive", "forest_fire": "burnt", "schelling": "happy"}


def twin(case):
    return [run["check"] for run in json.loads(output_of(PLAIN_MODELS, *case.peer_arguments))]


def engine_runs(case):
    with tempfile.TemporaryDirectory() as folder:
        scenario = case.scenario
        if case.model in ADDITIONS:
            scenario = Path(folder) / "checked.toml"
            scenario.write_text(f"extends = {json.dumps(case.scenario)}\n{ADDITIONS[case.model]}")
        command = [DROVES, "run", scenario, *case.droves_flags, "--threads=1", "--json"]
        return [json.loads(output_of(*command, f"--seed={1 + n}")) for n in range(case.seeds)]


def engine(case):
    runs = engine_runs(case)
    if case.model == "wolfsheep":  # The engine's count of agent-ticks includes the cells.
        return [run["agent_ticks"] / case.ticks - run["counts"]["field"] for run in runs]
    return [run["metrics"][METRICS.get(case.model, "check")] for run in runs]


def standard_error(*samples):
    return math.sqrt(sum(statistics.variance(sample) / len(sample) for sample in samples))


class SameWork(unittest.TestCase):
    def assert_agree(self, case, allowance=0.0):
        """`allowance` is a share of the twin's mean, for models that take turns in the twin."""
        ours, theirs = engine(case), twin(case)
        mean = statistics.mean(theirs)
        delta = STANDARD_ERRORS * standard_error(ours, theirs) + allowance * mean
        self.assertAlmostEqual(statistics.mean(ours), mean, delta=delta)

    def assert_both_give(self, case, expected):
        for side in (engine, twin):
            sample = side(case)
            delta = STANDARD_ERRORS * standard_error(sample)
            with self.subTest(side.__name__):
                self.assertAlmostEqual(statistics.mean(sample), expected, delta=delta)

    def test_birds_first_see_those_in_a_disc(self):
        case = Case("flocking", 1, "side=60 birds=400 vision=15", SEEDS)
        self.assert_both_give(case, 399 * math.pi * 15**2 / 60**2)

    def test_birds_flock_alike(self):
        self.assert_agree(Case("flocking", 100, "side=100 birds=200 vision=5", 2 * SEEDS))
        self.assert_agree(Case("flocking", 40, "side=150 birds=400 vision=15", SEEDS))

    def test_circles_first_have_those_in_a_disc_that_the_walls_cut(self):
        # The chance that two points of a unit square are within r of each other.
        r = 2 / math.sqrt(600 * 3 / 8)
        chance = math.pi * r**2 - 8 / 3 * r**3 + r**4 / 2
        self.assert_both_give(Case("circles", 1, "n=600", SEEDS), 599 * chance)

    def test_circles_gather_alike(self):
        self.assert_agree(Case("circles", 200, "n=300", SEEDS))

    def test_heat_evens_out_as_its_fourier_modes_decay(self):
        # Uniform noise has a variance of 1/12, shared equally by the modes. A step multiplies each
        # by 1/2 + (cos a + cos b) / 4. The first mode is the mean, which is no part of a variance.
        side, ticks = 48, 5
        cosines = [math.cos(2 * math.pi * k / side) for k in range(side)]
        gains = [(0.5 + (a + b) / 4) ** (2 * ticks) for a in cosines for b in cosines]
        case = Case("diffusion", ticks, f"side={side}", SEEDS)
        self.assert_both_give(case, sum(gains[1:]) / side**2 / 12)

    def test_life_takes_its_first_step_by_the_binomial_law(self):
        p = 0.35
        two, three = (math.comb(8, n) * p**n * (1 - p) ** (8 - n) for n in (2, 3))
        self.assert_both_give(Case("life", 1, f"side=64 density={p}", SEEDS), three + p * two)

    def test_life_thins_out_alike(self):
        self.assert_agree(Case("life", 50, "side=64 density=0.35", SEEDS))

    def test_a_full_forest_burns_a_column_on_each_tick(self):
        self.assert_both_give(Case("forest_fire", 7, "side=20 density=1", 2), 7 * 20)

    def test_fire_spreads_alike_through_a_forest_with_gaps(self):
        self.assert_agree(Case("forest_fire", 30, "side=60 density=0.7", SEEDS))

    def test_wolves_without_sheep_starve(self):
        # A wolf starts with 1 to 26 of energy, and begins one more tick than that: 14.5 on average.
        params = "side=10 sheep0=0 wolves0=300 regrowth=10 sheep_births=0 wolf_births=0"
        self.assert_both_give(Case("wolfsheep", 30, params, SEEDS), 300 * 14.5 / 30)

    def test_one_cell_feeds_a_sheep_only_if_it_regrows_in_five_ticks(self):
        # A meal lasts five ticks. At one in six, the 15 that a sheep can have are gone in 100.
        params = "side=1 sheep0=1 wolves0=0 sheep_births=0 wolf_births=0"
        for side in (engine, twin):
            with self.subTest(side.__name__):
                self.assertEqual(max(side(Case("wolfsheep", 200, f"{params} regrowth=5", 8))), 1)
                self.assertLess(max(side(Case("wolfsheep", 200, f"{params} regrowth=6", 8))), 0.5)

    def test_wolves_and_sheep_are_about_as_many(self):
        # The scenario's wolves hunt before the sheep breed, and two that pick one sheep get one
        # meal. So it has fewer animals. The two tests above are exact; this one bounds the gap.
        self.assert_agree(replace(CASES["wolfsheep-small"], seeds=2 * SEEDS), allowance=0.05)

    def test_the_twin_counts_neighbours_of_the_same_group(self):
        # In these towns everyone sees everyone. The groups have two and one, or four and four.
        for town, wanted, happy in (
            ("side=2 people=3 sight=1.5", 1, 2 / 3),
            ("side=2 people=3 sight=1.5", 2, 0),
            ("side=3 people=8 sight=2.9", 3, 1),
            ("side=3 people=8 sight=2.9", 4, 0),
        ):
            with self.subTest(town, wanted=wanted):
                case = Case("schelling", 3, f"{town} wanted={wanted}", 1)
                self.assertAlmostEqual(twin(case)[0], happy)

    def test_towns_settle_alike(self):
        # Those who move at once settle at another pace than those who take turns, so only the end
        # is compared. Many are unhappy at first, and both must leave next to none.
        for params in (
            "side=40 people=1000 sight=1.5 wanted=3",
            "side=40 people=1280 sight=2.9 wanted=8",
        ):
            with self.subTest(params):
                self.assert_agree(Case("schelling", 20, params, 4), allowance=0.02)


class Script(unittest.TestCase):
    def test_both_programs_accept_every_case(self):
        for name, case in CASES.items():
            with self.subTest(name):
                brief = replace(case, ticks=1, seeds=1)
                against_peers.time_droves(Path(DROVES), brief, threads=1)
                self.assertEqual(len(twin(brief)), 1)

    def test_sides_take_turns_and_each_keeps_its_best(self):
        times = iter([5, 2, 3, 4, 6, 7])  # The first side gets 5, 3 and 6.
        sides = dict.fromkeys("ab", lambda: next(times))
        self.assertEqual(against_peers.best_in_turns(sides, 3), {"a": 3, "b": 2})

    def test_set_up_counts_only_in_a_small_case(self):
        runs = json.dumps(
            [{"setup_seconds": 1, "seconds": 10}, {"setup_seconds": 3, "seconds": 20}]
        )
        self.assertEqual(against_peers.mean_seconds(CASES["flocking-small"], runs), 17)
        self.assertEqual(against_peers.mean_seconds(CASES["flocking-large"], runs), 15)

    def test_a_row_leaves_out_a_rival_that_did_not_run(self):
        cells = against_peers.cells_of({"Droves": 0.003, "b": 0.0005}, ["a", "b"])
        self.assertEqual(cells, ["3.00", "", "", "0.500", "6.00"])

    def test_a_twin_refuses_what_it_cannot_run(self):
        for arguments, cause in (
            ("chess", "name a model"),
            ("life side=8", "density=VALUE is missing"),
            ("diffusion side=8.5", "side must be a whole number"),
            ("flocking side=30 birds=5 vision=11", "vision must be a number from 1 to 10"),
            ("schelling side=3 people=9 sight=1.5 wanted=3", "people must be"),
            ("schelling side=3 people=8 sight=2 wanted=3", "sight must be 1.5 or 2.9"),
        ):
            command = [PLAIN_MODELS, *arguments.split(), "ticks=1", "seeds=1"]
            done = subprocess.run(command, capture_output=True, text=True)
            with self.subTest(arguments):
                self.assertEqual(done.returncode, 2)
                self.assertIn(cause, done.stderr)


if __name__ == "__main__":
    unittest.main()
