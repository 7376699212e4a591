"""Runs that divide by zero, have no map or an unfair one, or overdraw a bound."""

import json
import xml.etree.ElementTree as xml

from models import LabTest
from program import HOST_BACKENDS

# Days have two ticks, then three. On tick 7, which is in the third day, it divides by `gap`.
DIVIDES = """\
params.gap = { value = 0, min = 0, max = 2 }
world.day = 3
world.vars.share = 1
world.rules = [
  { when = "tick == 1", do = "end_day()" },
  { when = "tick == 7", do = "share = 1 / gap" },
]
kinds.dot.start = 1
"""
CAUSE = "gave NaN or infinity on tick 7"

# One tile, which is fit to stand on for about half of the seeds.
PATCHY = """\
params.bar = 0.5
world = { size = 1, day = 1 }
terrain = {}
kinds.dot = { start = 1, place.where = "noise(3.3, 4.4) > bar" }
expect.lives = { always = "dot > 0", until = 2 }
"""

# Two take 1 each from a pot on every tick.
POT = """\
params.stock = 5
world = { day = 1, vars.pot = { start = "stock", min = 0 } }
kinds.taker = { start = 2, rules = [{ do = "world.pot -= 1" }] }
expect.solvent = { always = "world.pot >= 0", until = 4 }
"""

# The first player has the tiles from 0 to `middle`, and the second has the rest of 40.
STRIP = """\
params.second = 30.5
world = { size = [40, 4], day = 1 }
terrain.starts = [[9.5, 2], ["second", 2]]
kinds.dot.start = 1
expect.lives = { always = "dot > 0", until = 1 }
"""


class NotFinite(LabTest):
    def test_the_run_does_not_hold_and_every_output_says_why(self) -> None:
        self.expect(DIVIDES, "lives = { always = 'dot > 0', until = 4 }")
        out, _ = self.droves("test a.toml --seeds 3 --junit r.xml --report r.html", 1)
        self.assertIn("3 of 3 runs gave NaN or infinity", out)
        failure = xml.fromstring(self.read("r.xml"))[0][0][0]
        self.assertEqual(failure.tag, "failure")
        for text in (out, failure.text or "", self.read("r.html")):
            self.assertIn(CAUSE, text)

        for backend in HOST_BACKENDS:
            command = f"test a.toml --seeds 3 --json --backend {backend}"
            result = json.loads(self.droves(command, 1)[0])
            lives = result["expectations"]["lives"]
            self.assertEqual((result["not_finite"], lives["held"]), (3, 0))
            self.assertEqual(
                [lives["failure"][key] for key in ("cause", "day", "tick")], ["not_finite", 2, 7]
            )
            self.assertIn(CAUSE, lives["failure"]["message"])

        sweep = "sweep a.toml --vary gap=0,1 --days 4 --csv s.csv"
        out, _ = self.droves(f"{sweep} --report s.html")
        self.assertEqual([row["status"] for row in self.rows("s.csv")], ["not_finite", "ok"])
        self.droves("run a.toml --days 4 --report run.html")
        for text in (out, self.read("s.html"), self.read("run.html")):
            self.assertIn(CAUSE, text)
        self.assertNotIn("Every expectation held", self.read("run.html"))
        self.refuses(f"{sweep} --resume --strict", CAUSE)

    def test_stress_takes_it_for_a_break_and_tune_steers_clear_of_it(self) -> None:
        self.expect(DIVIDES, "lives = { always = 'dot > 0', until = 4 }")
        self.assertGreater(self.result("tune a.toml --seeds 1 --out b.toml")["params"]["gap"], 0)
        nearest = self.result("stress b.toml --seeds 1")["nearest"]
        self.assertEqual(nearest["params"], {"gap": 0})
        self.assertEqual(nearest["expectations"]["lives"]["failure"]["cause"], "not_finite")

    def test_a_metric_counts_alike_whether_or_not_its_rows_are_kept(self) -> None:
        text = "world.day = 1\nkinds.dot.start = 1\nmetrics.odd = 'mean(dot, 1 / (day - 2))'"
        self.expect(text, "lives = { always = 'dot > 0', until = 4 }")
        outputs = {self.droves(f"test a.toml {flag}", 1)[0] for flag in ("", "--report r.html")}
        self.assertEqual(len(outputs), 1)

    def test_a_condition_that_divides_by_zero_fails_unless_that_is_guarded(self) -> None:
        cases = {
            "always = 'dot / none > 5'": False,
            "always = 'not (none / none > 5)'": False,
            "ever = 'dot / none > 5'": False,
            "always = 'dot > 0 and dot / none > 5'": False,
            "always = 'none == 0 or dot / none > 5'": True,
            "always = 'dot / none > 5 or none == 0'": True,
            "always = 'if(none > 0, dot / none, 9) > 5'": True,
            "finally = 'dot / (day - 1) > 0'": True,
        }
        text = "world.day = 1\nkinds = { dot.start = 1, none.start = 0 }"
        self.expect(text, *(f"e{i} = {{ {case} }}" for i, case in enumerate(cases)))
        found = json.loads(self.droves("test a.toml --days 3 --json", 1)[0])["expectations"]
        for i, (case, holds) in enumerate(cases.items()):
            failure = found[f"e{i}"]["failure"]
            self.assertEqual(failure and failure["cause"], None if holds else "not_finite", case)


class Maps(LabTest):
    def test_a_seed_with_no_tile_to_place_on_is_a_row_with_a_status(self) -> None:
        self.write("a.toml", PATCHY)
        _, err = self.droves("sweep a.toml --seeds 12 --days 2 --csv s.csv")
        self.assertEqual(err.count("no tile of the map"), 1)
        rows = self.rows("s.csv")
        self.assertEqual({row["status"] for row in rows}, {"ok", "no_map"})
        for row in rows:
            has_map = row["status"] == "ok"
            self.droves(f"run a.toml --seed {row['seed']} --days 2", 0 if has_map else 2)
            self.assertEqual(row["dot"], "1" if has_map else "")

        unmapped = sum(row["status"] == "no_map" for row in rows)
        result = json.loads(self.droves("test a.toml --seeds 12 --json --report r.html", 1)[0])
        lives = result["expectations"]["lives"]
        self.assertEqual((result["no_map"], lives["held"]), (unmapped, 12 - unmapped))
        self.assertEqual(lives["failure"]["cause"], "no_map")
        self.assertIn("no tile of the map", self.read("r.html"))
        self.droves("test a.toml --seeds 3 --set bar=9 --report r.html", 1)

    def test_it_counts_the_maps_that_map_calls_unfair(self) -> None:
        self.write("strip.toml", STRIP)
        crowded = "terrain.generate = { players = 16, land = 0.8, rivers = 32 }\nworld.size = 64"
        self.expect(crowded, "e = { always = 'day > 0', until = 1 }")
        for flags in ("strip.toml", "strip.toml --set second=14.5", "a.toml"):
            unfair = sum(self.start(f"map {flags} --seed {seed}").wait() for seed in (1, 2, 3))
            self.assertEqual(unfair == 0, flags == "strip.toml")
            self.assertEqual(self.result(f"test {flags} --seeds 3")["unfair_maps"], unfair)
        out, _ = self.droves("sweep strip.toml --vary second=30.5,14.5 --days 1 --csv s.csv")
        self.assertIn("1 of 2 runs had an unfair map. With seed 1, land differs", out)


class Overdrafts(LabTest):
    def test_they_are_counted_and_strict_fails_them(self) -> None:
        self.write("a.toml", POT)
        self.assertEqual(self.result("test a.toml --seeds 3")["overdrafts"], 3)
        self.assertEqual(self.result("test a.toml --set stock=8 --strict")["overdrafts"], 0)
        out, _ = self.droves("sweep a.toml --vary stock=5,8 --days 4 --csv s.csv")
        self.assertIn("1 of 2 runs overdrew a bound", out)
        # 5, 3, 1, and then the third tick takes 2.
        self.refuses("test a.toml --strict", "a.toml:2", "overdrew its min or max on tick 2")


class EmptyValues(LabTest):
    def test_no_comparison_with_the_mean_of_nobody_holds(self) -> None:
        self.write(
            "a.toml",
            "kinds.ghost.vars.chill = 1\n[expect]\n"
            "negated = 'not (mean(ghost, chill) > 50)'\nunequal = 'mean(ghost, chill) != 5'\n"
            "guarded = 'ghost == 0 or mean(ghost, chill) < 50'\n",
        )
        out, _ = self.droves("test a.toml --days 1 --seeds 1 --json", 1)
        self.assertEqual(
            {name: each["passed"] for name, each in json.loads(out)["expectations"].items()},
            {"guarded": True, "negated": False, "unequal": False},
        )
