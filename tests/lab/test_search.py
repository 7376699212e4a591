"""`droves stress` and `droves tune`."""

import json
import re
import shlex
import tomllib

from models import CELLS, TANK, LabTest, birth_for
from program import ROOT


class Stress(LabTest):
    def test_it_finds_the_tipping_point_of_a_closed_form(self) -> None:
        self.expect(CELLS.replace("0.6,", "0.8,"), "lives = { always = 'cell > 0', seeds = 0.7 }")
        (found,) = self.result("stress a.toml --seeds 200")["ranking"]
        tipping = birth_for(0.3)
        self.assertAlmostEqual(found["safe"][0], tipping, delta=0.05 * tipping)
        self.assertAlmostEqual(
            found["below"]["at"]["params"]["birth"], tipping, delta=0.05 * tipping
        )
        self.assertEqual((found["safe"][1], found["above"]["end"]), (1, "bound"))

    def test_it_brackets_each_edge_ranks_the_params_and_combines_them(self) -> None:
        self.expect(TANK, "wet = { finally = 'level > 0 and level < 5', until = 1 }")
        result = self.result("stress a.toml --seeds 1")
        found = {each["param"]: each for each in result["ranking"]}
        self.assertEqual((list(found)[0], list(found)[-1]), ("fall", "paint"))
        self.assertEqual(found["paint"]["safe"], [0, 2])
        self.assertEqual(found["fall"]["below"], {"end": "bound", "at": None})
        for name, side, edge in (("fall", 1, 4), ("rise", 0, 1), ("rise", 1, 6), ("lift", 0, 1)):
            safe = found[name]["safe"][side]
            broken = found[name][("below", "above")[side]]["at"]["params"][name]
            self.assertTrue(safe < edge <= broken if side else broken <= edge < safe)
            self.assertLess(abs(safe - broken), 0.025 * edge)
        # The nearest point of 2 e^x + 2 e^x = 3 e^y, at x = -0.096 and y = 0.192, is 0.235 away.
        nearest = result["nearest"]["params"]
        self.assertLessEqual(nearest["rise"] + nearest["lift"], nearest["fall"])
        self.assertAlmostEqual(result["nearest"]["distance"], 0.235, delta=0.025)

    def test_it_finds_a_band_inside_the_range_and_says_how_finely_it_looked(self) -> None:
        band = "params.a = { value = 10, min = 0, max = 1000 }\nworld.day = 1"
        self.expect(band, "e = { always = 'a <= 45 or a >= 75', until = 1 }")
        (found,) = self.result("stress a.toml")["ranking"]
        self.assertTrue(44 <= found["safe"][1] <= 45, found["safe"])
        self.assertEqual(
            found["doubtful"], [[found["safe"][1], found["above"]["at"]["params"]["a"]]]
        )
        self.expect(band, "e = { always = 'a < 2000', until = 1 }")
        (found,) = self.result("stress a.toml")["ranking"]
        self.assertEqual((found["safe"], found["doubtful"]), ([0, 1000], []))
        self.assertTrue(1000 / found["probes"] < found["widest_gap"] < 50)
        out, _ = self.droves("stress a.toml")
        self.assertRegex(out, rf"{found['probes']} values were probed .*, at most 4[.\d]*% of")

    def test_it_finds_a_corner_that_no_param_reaches_alone(self) -> None:
        box = "".join(f"params.{name} = {{ value = 1, min = 0, max = 2 }}\n" for name in "ab")
        self.expect(box + "world.day = 1", "e = { always = 'a * b < 2.1', until = 1 }")
        result = self.result("stress a.toml")
        self.assertEqual([each["safe"] for each in result["ranking"]], [[0, 2]] * 2)
        nearest = result["nearest"]["params"]
        self.assertTrue(2.1 <= nearest["a"] * nearest["b"] < 2.2, nearest)
        self.assertRegex(self.droves("stress a.toml")[0], "'e' fails with a = .*, b = .* together")

    def test_an_edge_is_confirmed_on_fresh_seeds_and_lies_in_the_doubtful_stretch(self) -> None:
        coin = "params.p = { value = 0, min = 0, max = 1 }\nworld.day = 1"
        self.expect(coin, "e = { always = 'random() >= p', until = 1, seeds = 0.95 }")
        for seed in (1, 100_001, 200_001):
            (found,) = self.result(f"stress a.toml --seed {seed}")["ranking"]
            ((low, high),) = found["doubtful"]
            self.assertTrue(0 < found["safe"][1] == low < 0.05 < high < 0.2, found)
            self.assertGreaterEqual(found["above"]["at"]["judged_on"]["seed"], seed + 40)

    def test_luck_on_its_first_seeds_does_not_make_a_scenario_safe(self) -> None:
        coin = "params.p = { value = 0.2, min = 0, max = 1 }\nworld.day = 1"
        self.expect(coin, "e = { always = 'random() >= p', until = 1, seeds = 0.95 }")
        rows = self.result("sweep a.toml --days 1 --csv s.csv")["settings"]
        self.assertTrue(rows[0]["passed"])
        self.assertIn("'e' fails already", self.droves("stress a.toml --seeds 1", 1)[0])
        self.expect(coin, "e = { always = 'random() >= p', until = 1, seeds = 0.8 }")
        self.assertIsNone(self.result("stress a.toml --seeds 1")["ranking"][0]["safe"])
        self.assertIn("No range is called safe", self.droves("stress a.toml --seeds 1")[0])

    def test_it_says_when_a_param_changed_no_result(self) -> None:
        self.expect(TANK, "shallow = { always = 'level < 500', until = 1 }")
        ranking = self.result("stress a.toml --seeds 1 --vary paint --vary rise")["ranking"]
        self.assertEqual(
            [(each["param"], each["changed_results"]) for each in ranking],
            [("rise", True), ("paint", False)],
        )
        out, _ = self.droves("stress a.toml --seeds 1 --vary paint")
        self.assertIn("It holds, and no result changed with paint.", out)

    def test_a_param_that_sets_the_last_day_lengthens_the_runs(self) -> None:
        text = "params.last = { value = 3, min = 1, max = 20 }\nworld.day = 1"
        self.expect(text, "early = { always = 'day < 10', until = 'last' }")
        (found,) = self.result("stress a.toml --seeds 1")["ranking"]
        self.assertTrue(9.7 < found["safe"][1] < 10, found["safe"])
        self.expect(text, "late = { finally = 'day >= 10', until = 'last' }")
        last = self.result("tune a.toml --seeds 1 --out b.toml")["params"]["last"]
        self.assertIn(f"--days {int(last)} ", self.read("b.toml"))

    def test_an_explosion_ends_the_search_and_is_not_called_a_break(self) -> None:
        result = self.result("stress bugs.toml --vary brood=0:3 --seeds 1")
        self.assertEqual(result["ranking"][0]["above"]["end"], "explodes")
        self.assertLess(result["ranking"][0]["safe"][1], 1)
        self.assertIsNone(result["nearest"])

    def test_it_stops_where_the_scenario_refuses_a_setting(self) -> None:
        self.expect(TANK.replace("value = 3, min = 0", "value = 3, min = 'rise'"), "e = 'duck > 0'")
        (found,) = self.result("stress a.toml --vary rise --seeds 1 --days 1")["ranking"]
        self.assertTrue(2.9 < found["safe"][1] <= 3, found)

    def test_a_scenario_that_is_already_broken_exits_1(self) -> None:
        self.expect(TANK, "dry = 'level < 0'")
        self.assertIn("'dry' fails already", self.droves("stress a.toml --seeds 1", 1)[0])

    def test_mistakes_are_refused(self) -> None:
        for command in ("stress", "tune --out b.toml"):
            self.refuses(f"{command} tank.toml", "no expectations")
            self.refuses(f"{command} bugs.toml", "no param to vary")
            self.refuses(f"{command} bugs.toml --vary brood", "brood=LOW:HIGH")
            self.refuses(f"{command} bugs.toml --vary brod", "did you mean 'brood'")
            self.refuses(f"{command} bugs.toml --vary brood=3:1", "backwards")
            self.refuses(f"{command} bugs.toml --vary brood=1,2", "chooses its own values")
        self.refuses("stress bugs.toml --vary brood=1:2", "begins at its value, 0")


class Tune(LabTest):
    def test_it_finds_the_rate_of_a_closed_form_and_confirms_it_on_new_seeds(self) -> None:
        self.expect(
            CELLS.replace("0.6,", "0.3,"),
            "lives = { finally = 'cell > 0', seeds = 0.65 }",
            "dies = { finally = 'cell == 0', seeds = 0.25 }",
        )
        result = self.result("tune a.toml --seeds 200 --days 40 --out b.toml")
        rate = birth_for(0.3)
        self.assertAlmostEqual(result["params"]["birth"], rate, delta=0.02 * rate)
        self.assertGreater(result["judged_on"]["seed"], 200)
        tuned = self.read("b.toml")
        self.assertEqual(tomllib.loads(tuned), {"extends": "a.toml", "params": result["params"]})
        flags = re.findall(r"droves test THIS_FILE (.*)", tuned)[0]
        again = self.result(f"test b.toml {flags}")["expectations"]
        self.assertEqual(again["lives"]["held"], result["expectations"]["lives"]["held"])

    def test_it_changes_no_more_params_than_it_must(self) -> None:
        self.expect(TANK, "full = { finally = 'level > 20 and level < 21', until = 1 }")
        changes = self.result("tune a.toml --seeds 1 --out b.toml")["params"]
        self.assertNotIn("paint", changes)
        self.droves("test b.toml --seeds 1")

    def test_it_rounds_its_answer_unless_that_would_spoil_it(self) -> None:
        for window, digits in (("level > 1.5", 2), ("level > 1.83 and level < 1.85", 3)):
            self.expect(TANK, f"full = {{ finally = '{window}', until = 1 }}")
            rise = self.result("tune a.toml --vary rise --seeds 1 --out b.toml")["params"]["rise"]
            self.assertEqual(len(str(rise).replace(".", "")), digits, rise)
            self.droves("test b.toml --seeds 1")

    def test_it_lets_a_world_grow_as_large_as_is_expected_and_says_when_runs_exploded(self) -> None:
        herd = "params.n = { value = 5, min = 1, max = 1e5 }\nworld.day = 1\nkinds.cow.start = 'n'"
        self.expect(herd, "many = { finally = 'cow > 4000', until = 1 }")
        self.assertGreater(self.result("tune a.toml --seeds 1 --out b.toml")["params"]["n"], 4000)
        out, _ = self.droves("tune a.toml --seeds 1 --out b.toml --max-agents 900 --tries 30", 1)
        self.assertIn("runs passed 900 agents", out)

    def test_it_finds_a_window_that_no_slope_leads_to(self) -> None:
        self.expect(TANK, "odd = { finally = 'if(rise > 40 and rise < 60, 1, 0)', until = 1 }")
        self.assertTrue(
            40 < self.result("tune a.toml --vary rise --out b.toml")["params"]["rise"] < 60
        )

    def test_if_there_is_none_it_says_so_and_writes_nothing(self) -> None:
        self.expect(TANK, "high = { finally = 'level > 3', until = 1 }")
        self.droves("tune a.toml --seeds 1 --out b.toml")
        earlier = self.read("b.toml")
        self.expect(TANK, "high = { finally = 'level > 500', until = 1 }")
        out, _ = self.droves("tune a.toml --seeds 1 --out b.toml", 1)
        self.assertIn("No setting was found", out)
        self.assertEqual(self.read("b.toml"), earlier)

    def test_luck_on_the_seeds_of_the_search_is_not_believed(self) -> None:
        # No setting does better than a coin, but some setting wins on any two seeds.
        coin = "params.p = { value = 1, min = 1, max = 1000 }\nworld.day = 1"
        self.expect(coin, "heads = { always = '(p + random()) % 1 < 0.5', until = 1 }")
        result = json.loads(self.droves("tune a.toml --seeds 3 --out b.toml --json", 1)[0])
        self.assertGreater(result["checks"], 0)
        self.assertNotIn("b.toml", self.files())

    def test_the_file_finds_its_scenario_from_another_folder_and_keeps_set(self) -> None:
        (self.folder / "out put").mkdir()
        self.expect(TANK, "deep = { finally = 'level > 3', until = 1 }", name='a "b".toml')
        self.droves("""tune 'a "b".toml' --vary rise=7:9 --set fall=5 --out 'out put/c.toml'""")
        tuned = tomllib.loads(self.read("out put/c.toml"))
        self.assertEqual((tuned["extends"], tuned["params"]["fall"]), ('../a "b".toml', 5))
        self.assertTrue(7 <= tuned["params"]["rise"] <= 9)
        self.droves("test 'out put/c.toml'")

    def test_it_replaces_its_own_file_only_until_that_is_edited(self) -> None:
        self.expect(TANK, "deep = { finally = 'level > 3', until = 1 }")
        for name in ("b.toml", "b.txt"):
            command = f"tune a.toml --seeds 1 --out {name}"
            self.droves(command)
            written = self.read(name)
            self.write(name, written.replace("\n", "\r\n"))
            self.droves(command)
            for edited in (written + "fall = 2\n", written.replace("[params]", "[params] # Mine")):
                self.write(name, edited)
                self.refuses(command, name, "is not as this command wrote it")
                self.assertEqual(self.read(name), edited)

    def test_it_overwrites_no_input_and_takes_no_snapshot(self) -> None:
        self.write("b.toml", "extends = 'bugs.toml'")
        self.refuses("tune b.toml --vary brood=0:1 --out bugs.toml", "would overwrite")
        self.droves("run bugs.toml --ticks 1 --save a.snap")
        self.write("mine.toml", "name = 'a week of work'")
        self.refuses("tune b.toml --vary brood=0:1 --out mine.toml", "may be a scenario")
        self.refuses("tune a.snap --vary brood=0:1 --out c.toml", "snapshot")


class WorkedExample(LabTest):
    def test_the_manual_shows_what_the_commands_print(self) -> None:
        manual = (ROOT / "docs" / "lab.md").read_text(encoding="utf-8")
        console = "".join(re.findall(r"```console\n(.*?)```", manual, re.DOTALL))
        steps = [step.split("\n", 1) for step in re.split(r"(?m)^\$ ", console)[1:]]
        self.assertEqual(len(steps), 4)
        for line, shown in steps:
            program, *words = shlex.split(line, comments=True)
            if program == "cat":
                self.assertEqual(self.read(words[0]), shown)
            else:
                self.assertEqual(self.droves(shlex.join(words), int("# exits 1" in line))[0], shown)

        # Neither answer is a quirk of the seeds that found it.
        fresh = "--seed 1000 --seeds 20"
        self.droves(f"test oasis.toml {fresh}")
        self.droves(f"test natural_selection --set food_per_day=17 {fresh}")
        self.droves(f"test natural_selection --set food_per_day=11 {fresh}", 1)
