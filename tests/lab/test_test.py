"""`droves test`."""

import json
import os
import shlex
import xml.etree.ElementTree as xml
from typing import Any

from models import CELLS, TANK, LabTest, extinction
from program import HOST_BACKENDS, ROOT


class Verdicts(LabTest):
    def judge(self, flags: str, code: int) -> Any:
        return json.loads(self.droves(f"test a.toml --json {flags}", code)[0])["expectations"]

    def test_each_kind_of_test_looks_at_its_own_rows(self) -> None:
        cases = {
            "always = 'level < 4'": ("failed", 4, {"level": 4}),
            "always = 'level < 4', until = 3": None,
            "always = 'level > 4', from = 5": None,
            "always = 'level > 4', from = 4": ("failed", 4, {"level": 4}),
            "ever = 'level == 6'": None,
            "ever = 'level == 6', until = 5": ("failed", 5, {"level": 5}),
            "finally = 'level == 10'": None,
            "finally = 'level == 6', until = 6": None,
            "finally = 'level < fall'": ("failed", 10, {"fall": 3, "level": 10}),
            "always = 'true', from = 11": ("no_row", 10, {}),
            "always = 'chill < 5'": ("failed", 1, {"chill": None}),
            "always = 'ghost == 0 or chill < 5'": None,
            "always = 'tick == 2 * day and world.water == day'": None,
            "always = 'sum(duck, size) > day'": ("failed", 3, {"sum(duck, size)": 3, "day": 3}),
        }
        self.expect(TANK, *(f"e{i} = {{ {case} }}" for i, case in enumerate(cases)))
        for backend in HOST_BACKENDS:
            results = self.judge(f"--days 10 --seeds 3 --backend {backend}", 1)
            for i, (case, wanted) in enumerate(cases.items()):
                with self.subTest(case, backend=backend):
                    found = results[f"e{i}"]["failure"]
                    self.assertEqual(
                        found and (found["cause"], found["day"], found["values"]), wanted
                    )
                    self.assertEqual(results[f"e{i}"]["held"], 0 if wanted else 3)

    def test_every_makes_rows_of_ticks_within_a_day(self) -> None:
        self.expect(TANK, "odd = 'tick != 5'")
        self.judge("--seeds 1", 0)
        failure = self.judge("--seeds 1 --every 1", 1)["odd"]["failure"]
        self.assertEqual(failure["replay"], "droves view a.toml --seed 1 --ticks 5")

    def test_an_expectation_can_look_at_every_tick_and_the_verdict_says_which_did(self) -> None:
        cases = {
            "always = 'tick % 2 == 0'": ("each dusk", None),
            "always = 'tick % 2 == 0', every = 1": ("every tick", 1),
            "always = 'tick % 2 == 0', every = 1, from = 2": ("every tick", 5),
            "always = 'tick % 2 == 0', every = 3": ("every 3 ticks", 3),
            "always = 'tick != 8', every = 3": ("every 3 ticks", 8),
            "always = 'tick != 4', every = 3": ("every 3 ticks", None),
            "ever = 'tick == 5', every = 1": ("every tick", None),
        }
        self.expect(TANK, *(f"e{i} = {{ {case} }}" for i, case in enumerate(cases)))
        for backend in HOST_BACKENDS:
            found = self.judge(f"--days 4 --seeds 2 --backend {backend}", 1).values()
            self.assertEqual(
                [
                    (each["looked_at"], each["failure"] and each["failure"]["tick"])
                    for each in found
                ],
                list(cases.values()),
            )
        out, _ = self.droves("test a.toml --days 4 --junit r.xml --report r.html", 1)
        swept, _ = self.droves("sweep a.toml --days 4 --csv s.csv --series t.csv")
        self.droves("run a.toml --days 4 --report run.html")
        for text in (out, swept, *map(self.read, ("r.xml", "r.html", "run.html"))):
            self.assertTrue("each dusk" in text and "every 3 ticks" in text)
        self.assertEqual(self.read("run.html").count("failed: "), 4)
        self.assertEqual([row["tick"] for row in self.rows("t.csv")], list("2468"))
        for ticks in (0, 1.5):
            self.expect(TANK, f"e = {{ always = 'duck > 0', every = {ticks} }}")
            self.refuses("test a.toml", "a whole number of ticks")

    def test_runs_are_as_long_as_the_expectations_need(self) -> None:
        for window, days in (("until = 7", 7), ("from = 150", 150), ("from = 5", 100)):
            self.expect(TANK, f"e = {{ always = 'duck > 0', {window} }}")
            self.assertEqual(self.result("test a.toml --seeds 1")["days"], days)

    def test_the_extinction_share_of_a_closed_form_is_inside_the_interval(self) -> None:
        self.expect(CELLS, "dies = { finally = 'cell == 0', seeds = 0.01 }")
        for birth in (0.58, 0.65):
            found = self.judge(f"--seeds 2000 --days 60 --set birth={birth}", 0)["dies"]
            low, high = found["interval"]
            self.assertLess(low, extinction(birth))
            self.assertGreater(high, extinction(birth))
            self.assertLess(high - low, 0.05)

    def test_the_replay_command_shows_the_failure_on_the_lowest_seed(self) -> None:
        name = "-it's $HOME; here.toml"
        self.expect(CELLS, "lives = 'cell > 0'", name=name)
        flags = f"--set birth=0.62 --seed 5 --json -- {shlex.quote(name)}"
        failure = json.loads(self.droves(f"test {flags}", 1)[0])["expectations"]["lives"]["failure"]
        words = shlex.split(failure["replay"])
        self.assertEqual(words[:3], ["droves", "view", f"./{name}"])
        self.assertEqual(self.result(f"run {shlex.join(words[2:])}")["counts"], {"cell": 0})
        words[-1] = str(failure["day"] - 1)
        self.assertGreater(self.result(f"run {shlex.join(words[2:])}")["counts"]["cell"], 0)
        self.assertGreater(failure["seed"], 5)
        self.droves(f"test --seeds {failure['seed'] - 5} {flags}", 0)

    def test_an_explosion_fails_only_what_was_still_open(self) -> None:
        out, _ = self.droves("test bugs.toml --set brood=1 --max-agents 100 --seeds 2 --json", 1)
        result = json.loads(out)
        self.assertEqual(result["exploded"], 2)
        self.assertTrue(result["expectations"]["early"]["passed"])
        failure = result["expectations"]["lasts"]["failure"]
        # Four bugs double from the third tick: 64 after the sixth, and then 128.
        self.assertEqual((failure["cause"], failure["tick"]), ("exploded", 6))

    def test_a_run_that_stops_short_of_an_expectation_says_so(self) -> None:
        self.expect(TANK, "e = { always = 'duck > 0', until = 7 }")
        self.assertIn("as far as day 7", self.droves("test a.toml --seeds 1 --days 6")[1])
        self.assertNotIn("as far as", self.droves("test a.toml --seeds 1 --days 7")[1])

    def test_junit_is_utf_8_whatever_the_files_name_is_in(self) -> None:
        name = os.fsdecode(b"caf\xe9.toml")
        self.write(name, "expect.e = 'tick > 0'")
        self.droves(f"test {name} --seeds 1 --junit r.xml")
        self.assertEqual(xml.fromstring(self.read("r.xml"))[0].get("name"), "café")

    def test_junit_has_a_case_for_each_expectation_and_keeps_text_as_text(self) -> None:
        name = '<b> & "]]>\\u0007'
        base = TANK.replace('"Tank"', '"' + name.replace('"', '\\"') + '"')
        self.expect(base, "good = 'duck > 0'", "bad = 'level < 3'", "off = { ever = 0, seeds = 0 }")
        out, _ = self.droves("test a.toml --seeds 4 --junit r.xml", 1)
        self.assertIn("'bad' first fails with seed 1: on day 3, level = 3", out)
        suite = xml.fromstring(self.read("r.xml"))[0]
        self.assertEqual(suite.get("name"), '<b> & "]]> ')
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "skipped")], list("311"))
        for case in suite:
            self.assertEqual(set(case.attrib), {"classname", "name", "time"})
            self.assertRegex(case.attrib["time"], r"^\d+\.\d{3}$")
        shares = sum(float(case.attrib["time"]) for case in suite)
        self.assertAlmostEqual(shares, float(suite.attrib["time"]), delta=0.0021)
        cases = {case.get("name"): case[0] for case in suite}
        self.assertEqual(
            [case.tag for case in cases.values()], ["failure", "system-out", "skipped"]
        )
        line = self.read("a.toml").splitlines().index("bad = 'level < 3'") + 1
        self.assertIn(f"a.toml:{line}: ", cases["bad"].attrib["message"])
        self.assertIn("droves view a.toml --seed 1 --days 3", cases["bad"].text or "")

    def test_a_nan_warns_once_with_its_seed_and_is_an_error_if_strict(self) -> None:
        self.expect(TANK.replace("rise + lift", "1 / (rise - lift)"), "e = 'duck > 0'")
        self.assertEqual(self.droves("test a.toml --seeds 9", 1)[1].count("gave NaN"), 1)
        self.refuses("test a.toml --seeds 1 --seed 8 --strict", "a.toml:12", "seed 8: ")

    def test_mistakes_are_refused(self) -> None:
        self.refuses("test tank.toml", "tank.toml", "no expectations", "[expect]")
        self.refuses("test bugs.toml --seeds 0", "--seeds")
        self.refuses("test bugs.toml --seed 18446744073709551615 --seeds 2", "the last one")
        self.refuses("test bugs.toml --junit bugs.toml", "would overwrite")
        self.refuses("test bugs.toml --junit a --report a", "would overwrite")
        self.refuses("test bugs.toml --backend cuda", "error", code=3)


class BuiltIns(LabTest):
    def test_each_has_expectations_and_meets_them_but_the_desert(self) -> None:
        flags = {"bench": "--set n=500", "camouflage": "--set directed=1", "desert": "--seeds 20"}
        flags["patchwork"] = "--set side=40"
        for path in (ROOT / "configs").glob("*.toml"):
            with self.subTest(path.stem):
                is_desert = path.stem == "desert"
                # The frontier's `raid_hurts` asks for four seeds in five.
                enough = 5 if path.stem == "frontier" else 2
                seeds = "--days 40" if is_desert else f"--seeds {enough}"
                self.droves(f"test {path.stem} {seeds} {flags.get(path.stem, '')}", int(is_desert))

    def test_expectations_change_no_hash(self) -> None:
        self.write("b.toml", "extends = 'natural_selection'")
        self.expect(self.read("b.toml"), "e = 'mean(blob, moved + random()) >= 0'")
        plain = self.result("run b.toml --days 3")
        watched = self.result("run a.toml --days 3")
        self.droves("sweep a.toml --days 3 --csv s.csv")
        self.assertEqual(watched["metrics"], plain["metrics"])
        self.assertEqual({watched["hash"], self.rows("s.csv")[0]["hash"]}, {plain["hash"]})

    def test_bench_sets_many_worlds_against_one(self) -> None:
        flags = "--sizes 100 --backends cpu:1 --ticks 2 --worlds 30"
        (row,) = self.result(f"bench {flags}")["many_worlds"]
        self.assertEqual((row["backend"], row["worlds"], row["ticks"]), ("cpu", 30, 50))
        self.assertAlmostEqual(row["ratio"], row["ns_many_small"] / row["ns_one_large"])
