"""The claims of the pages on the smaller built-in scenarios."""

import csv
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from lives import Study, study
from runs import PROGRAM, ROOT, averages, last, run_seeds

FEW = range(1, 3)


def blocks_of(page: str) -> list[str]:
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(r"^```toml\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


class ScenarioTest(unittest.TestCase):
    def saved(self, text: str) -> str:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        file = Path(folder.name) / "changed.toml"
        file.write_text(text)
        return str(file)

    def droves(self, *arguments: str) -> str:
        done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout


class Village(ScenarioTest):
    def changed(self, change: str, **params: float) -> Study:
        return study(self.saved(f"extends = 'village'\n{change}"), 3, FEW, **params)

    def test_no_need_stays_full_and_every_action_is_performed(self) -> None:
        found = study("village", 20, range(1, 5))
        self.assertEqual(last(found.runs, "neglected"), [0] * 4)
        self.assertEqual(found.never_performed(), [])
        self.assertEqual(found.warnings, [])
        self.assertTrue(all(last(found.runs, "quarrels") + last(found.runs, "suppers")))

    def test_a_need_that_cannot_be_met_is_counted(self) -> None:
        self.assertTrue(all(last(self.changed("kinds.bath.seats = 0").runs, "neglected")))

    def test_in_rain_nobody_flips_between_shelter_and_a_need(self) -> None:
        self.assertEqual(self.changed("", rain_chance=1).warnings, [])
        naive = "[kinds.villager]\nnodes.weather.when = true\nderived.needs_roof = false\n"
        naive += "senses.roof.when = 'not indoors'\nbrain.rethink = 1"
        self.assertRegex(" ".join(self.changed(naive, rain_chance=1).warnings), "flip")

    def test_nor_between_shelter_and_the_beach_when_it_is_hot_and_raining(self) -> None:
        found = self.changed("", rain_chance=1, climate=45)
        self.assertEqual(found.warnings, [])
        self.assertGreater(found.finished["villager.take_cover"], 0)
        self.assertGreater(found.finished["villager.cool_off"], 0)  # Some do not mind rain.
        naive = "kinds.villager.derived.hot = 'world.warmth > hot_above'"
        self.assertRegex(" ".join(self.changed(naive, rain_chance=1, climate=45).warnings), "flip")

    def test_when_every_fountain_is_taken_they_queue(self) -> None:
        slow = "during = \"need['thirst'] -= 0.04\""
        found = self.changed(
            f"kinds.fountain.seats = 1\n[kinds.villager.actions]\ndrink.{slow}\ndrink_free.{slow}",
            spots=0.25,
        )
        self.assertGreater(found.performing["villager.queue"], 100)
        self.assertGreater(found.finished["villager.drink"], 40)
        self.assertLess(found.idle["villager"], 40 * 240 * 3 * len(FEW) / 1000)

    def test_nobody_acts_or_shelters_through_a_wall(self) -> None:
        check = "during = 'world.faults += not clear(x, y, target.x, target.y)'"
        lines = ["world.vars.faults = 0", "metrics.faults = 'world.faults'", "[kinds.villager]"]
        lines += [f"actions.{name}.{check}" for name in ("chat", "greet", "queue", "take_cover")]
        lines += ["more_rules = [{ do = 'world.faults += indoors and outside' }]"]
        found = self.changed("\n".join(lines), rain_chance=0.6)
        self.assertGreater(found.finished["villager.chat"], 0)
        self.assertEqual(last(found.runs, "faults"), [0, 0])

    def test_the_greedy_pay_less(self) -> None:
        spent = [
            sum(last(self.changed(f"kinds.villager.vars.greed.start = {greed}").runs, "spent"))
            for greed in (0, 1)
        ]
        self.assertGreater(spent[0], 1.2 * spent[1])


class Household(ScenarioTest):
    def test_every_advert_is_taken_up(self) -> None:
        found = study("household", 10, FEW)
        self.assertEqual((found.never_performed(), found.warnings), ([], []))

    def test_a_new_object_is_used_with_no_change_to_the_person(self) -> None:
        (piano,) = blocks_of("household.md")
        self.assertNotIn("kinds.person", piano)
        self.assertGreater(study(self.saved(piano), 5, FEW).finished["person.piano.practise"], 10)

    def test_an_order_overrides_the_brain(self) -> None:
        order = "events.now = { at = 'tick == 5', for = 'person', order = 'television.watch' }"
        metric = "metrics.watching = 'mean(person, doing(television.watch))'\nworld.day = 8"
        shares = [
            last(
                run_seeds(self.saved(f"extends = 'household'\n{metric}\n{event}"), 1, FEW),
                "watching",
            )
            for event in ("", order)
        ]
        self.assertLess(max(shares[0]), 0.3)
        self.assertEqual(shares[1], [1, 1])


class Island(ScenarioTest):
    def test_both_breed_die_in_every_way_and_feel_the_biologists_bow(self) -> None:
        usual, hunted = (study("island", 100, [1, 2, 3], quota=quota) for quota in (0.5, 10))
        self.assertEqual((usual.never_performed(), usual.warnings), ([], []))
        causes = ("grazer.hunger", "grazer.hunted", "grazer.old age")
        for cause in (*causes, "hunter.hunger", "hunter.old age"):
            self.assertGreater(usual.deaths[cause], 0, cause)
        self.assertGreaterEqual(last(usual.runs, "grazer_generation")[0], 5)
        for kind in ("grazer", "hunter"):
            means = [sum(averages(found.runs, kind, 51, 100)) for found in (usual, hunted)]
            self.assertLess(means[1], 0.9 * means[0], kind)
        for books in ("animal_books", "item_books"):
            self.assertEqual(set(usual.runs[0][books] + hunted.runs[0][books]), {0})

    def test_hunters_and_hunger_each_hold_the_numbers_down(self) -> None:
        usual, unhunted, unchecked = (
            study("island", 60, [1, 2], **change)
            for change in ({}, {"hunters": 0}, {"hunters": 0, "regrowth": 1})
        )
        means = [sum(averages(one.runs, "grazer", 31, 60)) for one in (usual, unhunted, unchecked)]
        self.assertLess(means[0], 0.9 * means[1])
        self.assertLess(means[1], 0.9 * means[2])
        self.assertGreater(usual.deaths["hunter.hunger"], usual.deaths["hunter.old age"])
        hunted = usual.deaths["grazer.hunted"]
        total = sum(count for why, count in usual.deaths.items() if why.startswith("grazer."))
        for share in last(usual.runs, "grazers_hunted"):
            self.assertAlmostEqual(share, hunted / total, delta=0.1)


class Ants(ScenarioTest):
    def test_they_meet_their_expectations_and_perform_every_action(self) -> None:
        self.droves("test", "ants", "--seeds=20", "--days=25", "--threads=1")
        found = study("ants", 5, FEW)
        self.assertEqual((found.never_performed(), found.warnings), ([], []))

    def test_the_wall_breaks_the_trail_and_it_is_scent_that_mends_it(self) -> None:
        usual, lost = (run_seeds("ants", 30, FEW, smell=smell) for smell in (1, 0))
        before, after = (averages(usual, "trips_per_ant", *days) for days in ((6, 10), (12, 12)))
        self.assertLess(max(after), 0.6 * min(before))
        mended, aimless = (averages(runs, "trips_per_ant", 21, 30) for runs in (usual, lost))
        self.assertGreater(min(mended), 3 * max(aimless))


class Brains(ScenarioTest):
    def test_they_meet_their_expectations_and_perform_every_action(self) -> None:
        self.droves("test", "brains", "--seeds=20", "--days=35", "--threads=1")
        found = study("brains", 5, FEW)
        self.assertEqual((found.never_performed(), found.warnings), ([], []))

    def test_a_saved_bug_keeps_its_weights(self) -> None:
        folder = Path(self.saved("")).parent
        snapshot, agent = str(folder / "a.snap"), str(folder / "bug.toml")
        first = self.droves("run", "brains", "--ticks=0", "--save", snapshot, "--dump=bug=-")
        self.droves("export", snapshot, "--agent=bug:0", "--out", agent)
        copy = self.droves(
            "run", "brains", "--ticks=0", "--seed=2", "--from-agent", agent, "--dump=bug=-"
        )
        saved, loaded = (next(csv.DictReader(table.splitlines())) for table in (first, copy))
        for gene in ("w[0][bias]", "w[3][nearness]", "v[push][2]"):
            self.assertEqual(loaded[gene], saved[gene])


class Zone(ScenarioTest):
    def test_it_meets_its_expectations_and_performs_every_action(self) -> None:
        self.droves("test", "zone", "--seeds=20", "--days=12", "--threads=1")
        found = study("zone", 20, FEW)
        self.assertEqual((found.never_performed(), found.warnings), ([], []))

    def test_the_distant_war_is_as_deadly_as_the_near_one(self) -> None:
        measures = "loners,bandits,army,dead_loners,dead_bandits,dead_army"
        size = ("--set=squads=576", "--seeds=12", "--days=10")
        levels = ("--vary=detail=20000,0", "--tolerance=15%", f"--only={measures}")
        self.droves("compare", "zone", *size, *levels)


class Colony(ScenarioTest):
    def test_it_meets_its_expectations_and_performs_every_action(self) -> None:
        self.droves("test", "colony", "--seeds=20", "--days=20", "--threads=1")
        found = study("colony", 20, FEW)
        self.assertEqual((found.never_performed(), found.warnings), ([], []))

    def test_roads_shorten_a_haul(self) -> None:
        both = [study("colony", 20, FEW, road_pace=pace) for pace in (2, 1)]
        paved, plain = (one.going["colonist.haul"] / one.finished["colonist.haul"] for one in both)
        self.assertLess(paved, 0.85 * plain)

    def test_boars_get_in_if_doors_do_not_block_them(self) -> None:
        text = "extends = 'colony'\nmetrics.break_ins = 'world.break_ins'\n"
        runs = run_seeds(self.saved(text + "kinds.boar.blocked = 'cell.wall'"), 10, FEW)
        self.assertGreater(min(last(runs, "break_ins")), 0)

    def test_a_wildfire_burns_the_palisade_and_the_books_still_balance(self) -> None:
        found = study("colony", 30, FEW, spread=0.15)
        self.assertGreater(found.finished["colonist.build"], 32 * len(FEW))
        self.assertGreater(found.deaths["colonist.starved"], 0)
        for run in found.runs:
            self.assertEqual(set(run["goods_books"] + run["money_books"]), {0})


class Classics(ScenarioTest):
    def test_each_meets_its_expectations(self) -> None:
        days = {"boids": 25, "epidemic": 100, "life": 55, "wolf_sheep": 30}
        days |= {"forest_fire": 35, "schelling": 10}
        for name, count in (days | {"village": 3, "household": 4, "island": 10}).items():
            with self.subTest(name):
                self.droves("test", name, "--seeds=2", f"--days={count}", "--threads=1")

    def test_vaccination_spares_the_rest(self) -> None:
        open_town, vaccinated = (
            last(run_seeds("epidemic", 60, FEW, vaccinated=share), "recovered")
            for share in (0, 0.7)
        )
        self.assertLess(max(vaccinated) / 0.3, 0.5 * min(open_town))

    def test_a_fire_crosses_only_a_forest_above_the_percolation_threshold(self) -> None:
        thin, dense = (
            last(run_seeds("forest_fire", 100, FEW, density=share), "burnt") for share in (0.5, 0.7)
        )
        self.assertLess(max(thin), 0.1 * 0.5 * 200**2)
        self.assertGreater(min(dense), 0.9 * 0.7 * 200**2)

    def test_a_glider_moves_one_cell_each_way_in_four_ticks(self) -> None:
        glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]
        start = " or ".join(f"index == {8 * y + x}" for x, y in glider)
        file = self.saved(f"extends = 'life'\nkinds.cell.vars.alive = '{start}'")
        table = self.droves("run", file, "--set=side=8", "--ticks=4", "--dump=cell=-").splitlines()
        column = table[0].split(",").index("alive")
        alive = {i for i, row in enumerate(table[1:]) if row.split(",")[column] == "1"}
        self.assertEqual(alive, {8 * (y + 1) + x + 1 for x, y in glider})


class Examples(ScenarioTest):
    def test_those_of_the_language_pages_run(self) -> None:
        scenarios = [*blocks_of("things.md"), *blocks_of("links.md")[:1]]
        scenarios.append("\n".join(blocks_of("events.md")))
        for text in scenarios:
            with self.subTest(text):
                self.droves("run", self.saved(text), "--ticks=50", "--strict")

    def test_the_patrol_catches_some_thieves_and_the_shop_keeps_its_books(self) -> None:
        for text in blocks_of("recipes.md"):
            with self.subTest(text):
                file = self.saved(text)
                self.assertIn(" 0 warnings", self.droves("check", file))
                self.droves("test", file, "--seeds=3", "--days=5", "--threads=1")
