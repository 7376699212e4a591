"""The claims of docs/frontier.md, on one small camp and few seeds. frontier.py has them in full."""

import json
import statistics

from frontier import sweep
from lives import study
from runs import last
from test_lives import ScenarioTest
from test_pages import RUN_IN_FULL, blocks_of, commands_of

ALONE = {"camps": 1, "elbow_room": 4, "crowded": 1000}


class Frontier(ScenarioTest):
    def test_a_camp_lasts_and_its_books_balance(self) -> None:
        found = sweep(45, 1, directed=0, **ALONE)
        for name in ("survives", "books_balance", "grows", "no_famine", "stays_young"):
            self.assertEqual(found.held[name], 1, name)

    def test_every_action_is_performed_and_a_crowded_camp_founds_another(self) -> None:
        found = study("frontier", 100, [1], directed=0, crowded=13)
        self.assertEqual(found.never_performed(), [])
        self.assertGreater(max(found.runs[0]["camp"]), found.runs[0]["camp"][0])

    def test_families_share_a_house_whatever_the_length_of_the_day(self) -> None:
        apart = "mean(settler, home != spouse.home, spouse and home)"
        file = self.saved(f"extends = 'frontier'\nmetrics.apart = '{apart}'")
        run = study(file, 200, [1], day_ticks=47, **ALONE).runs[0]
        self.assertLess(statistics.fmean(run["apart"][100:]), 0.1)

    def test_buildings_block_their_lots_until_they_wear_out(self) -> None:
        found = sweep(40, 1, directed=0, **ALONE)
        self.assertEqual((found.held["houses_block"], found.held["lots_are_freed"]), (1, 1))

    def test_a_crowded_camp_keeps_its_lanes_open_and_settlers_get_home(self) -> None:
        steps = (-1.5, -0.5, 0.5, 1.5)
        lane = [(x, y) for x in steps for y in steps if max(abs(x), abs(y)) > 1]
        shut = " or ".join(f"ground.blocked(x + {x}, y + {y})" for x, y in lane)
        file = self.saved(
            f"extends = 'frontier'\nmetrics.shut = 'count(obstacle, {shut})'\n"
            "metrics.at_home = 'mean(settler, home.distance < 2.6, home)'"
        )
        run = study(file, 400, [1], building=0.3, crowded=1000).runs[0]
        self.assertGreater(run["house"][-1], 6 * run["camp"][-1])
        self.assertEqual(set(run["shut"]), {0})
        self.assertGreater(statistics.fmean(run["at_home"][100:]), 0.95)

    def famine_with(self, **params: float) -> bool:
        """On either of two seeds."""
        return sweep(50, 2, directed=0, founders=16, **ALONE, **params).held["no_famine"] < 2

    def test_building_fast_brings_famine(self) -> None:
        self.assertEqual(self.famine_with(building=0.1), True)
        self.assertEqual(self.famine_with(), False)

    def test_building_slowly_brings_old_age(self) -> None:
        found = sweep(60, 1, directed=0, building=0, **ALONE)
        self.assertEqual(found.held["stays_young"], 0)
        self.assertGreater(max(found.runs[0]["elderly"]), 0.4)

    def test_a_long_commute_lowers_output(self) -> None:
        near, far = (last(sweep(3, 2, commute=way).runs, "field_output") for way in (6, 17))
        self.assertLess(max(far), min(near))

    def test_the_director_brings_a_raided_camp_back(self) -> None:
        found = sweep(30, 3, raid_year=15, **ALONE)
        self.assertGreaterEqual(found.held["raid_hurts"], 2)  # A raid may miss the guards.
        for name in ("raid_heals", "no_overshoot", "books_balance"):
            self.assertEqual(found.held[name], 3, name)
        self.assertEqual(last(found.runs, "threat_stuck"), [0] * 3)

    def test_an_impossible_band_is_stuck(self) -> None:
        self.assertGreater(last(sweep(15, 1, difficulty=60, **ALONE).runs, "threat_stuck")[0], 0)

    def test_a_wiped_out_camp_leaves_ruins_and_the_books_still_balance(self) -> None:
        file = self.saved(
            "extends = 'frontier'\nevents.raid = { where = true, do = 'raid = 1' }\n"
            "metrics.built = 'count(lot, built)'"
        )
        run = study(file, 45, [1], raid_year=2, **ALONE).runs[0]
        buildings = sum(run[kind][39] for kind in ("camp", "house", "farm", "store"))
        self.assertGreaterEqual(run["ruin"][-1], buildings)
        self.assertEqual(run["camp"][-1] + run["house"][-1] + run["built"][-1], 0)
        self.assertEqual(set(run["food_books"] + run["wood_books"] + run["stone_books"]), {0})

    def test_tune_repairs_a_poor_harvest(self) -> None:
        (text,) = (block for block in blocks_of("frontier.md", "toml") if "# lean.toml" in block)
        (line,) = (one for one, _ in commands_of("frontier.md") if one.startswith(RUN_IN_FULL))
        file = self.saved(text)
        flags = line.removeprefix(RUN_IN_FULL).replace("--out mended.toml", "")
        result = json.loads(
            self.droves("tune", file, *flags.split(), f"--out={file}.2.toml", "--json")
        )
        self.assertGreater(result["params"]["harvest"], 0.2)
