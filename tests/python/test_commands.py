"""`droves.run`, `test`, `stress` and `tune` give what the commands give."""

import _thread
import contextlib
import io
import json
import pickle
import re
import threading
import warnings
from collections.abc import Callable
from typing import Any

import droves
import pandas as pd
from program import ProgramTest

# With no chance in it: after day d, `level` is d * (rise - fall). So the expectation holds exactly
# when rise - fall is from 1 to 3.
TANK = """\
name = "Tank <1>"
params.rise = { value = 5, min = 0, max = 10 }
params.fall = { value = 3, min = 0, max = 10 }
world.day = 1
world.vars.water = 0
world.rules = [{ on = "dusk", do = "water += rise - fall" }]
kinds.duck.start = 2
metrics.level = "world.water"
expect.fills = { finally = "level >= 2 and level <= 6", until = 2 }
"""

# The waverer changes its mind on every tick, and one sloth is thirsty but cannot drink.
HABITS = """\
world.day = 10

[kinds.waverer]
start = 1
actions.left = { lasts = 100, weight = "1 + 9 * (tick % 2 == 1)" }
actions.right = { lasts = 100, weight = 3 }

[kinds.sloth]
start = 3
vars.thirst = { start = "index", need = { above = 0.5 } }
actions.drink = { when = "false" }
rules = [{ when = "index == 2", do = "die('old')" }]
"""


class Commands(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("tank.toml", TANK)
        self.enterContext(contextlib.chdir(self.folder))

    def same(self, result: Any, command: str, code: int = 0) -> None:
        """The command gives the same text and JSON, and the same page as `py.html`."""
        self.assertEqual(result.text, self.droves(f"{command} --report cli.html", code)[0])
        self.assertEqual(result.data, json.loads(self.droves(f"{command} --json", code)[0]))
        self.assertEqual(self.read("py.html"), self.read("cli.html"))
        self.assertIn("Tank &lt;1&gt;", result._repr_html_())
        self.assertIn("<table", result._repr_html_())
        self.assertEqual(repr(pickle.loads(pickle.dumps(result))), result.text.rstrip())

    def test_test(self) -> None:
        result = droves.test("tank.toml", report="py.html", junit="junit.xml")
        self.same(result, "test tank.toml")
        self.assertTrue(result)
        self.assertEqual(list(result.expectations.loc["fills", ["held", "runs"]]), [100, 100])
        self.assertIn('tests="1" failures="0"', self.read("junit.xml"))

        seed = 2**63 + 1
        result = droves.test("tank.toml", seeds=3, seed=seed, params={"rise": 3}, report="py.html")
        self.same(result, f"test tank.toml --seeds 3 --seed {seed} --set rise=3", 1)
        self.assertFalse(result)
        self.assertEqual(result.expectations["failed_seed"]["fills"], seed)
        self.assertEqual(result.expectations["failure"]["fills"], "on day 2, level = 0")

    def test_stress(self) -> None:
        vary = {"rise": droves.Range(), "fall": droves.Range(2.5, 8)}
        result = droves.stress("tank.toml", vary, seeds=2, report="py.html")
        self.same(result, "stress tank.toml --vary rise --vary fall=2.5:8 --seeds 2")
        rise, fall = result.ranking.loc["rise"], result.ranking.loc["fall"]
        self.assertTrue(rise.below_at < 4 <= rise.safe_low < rise.safe_high <= 6 < rise.above_at)
        self.assertEqual((fall.below, fall.safe_low, fall.above), ("bound", 2.5, "breaks"))
        self.assertTrue(pd.isna(fall.below_at))
        self.assertFalse(droves.test("tank.toml", seeds=1, params=result.nearest))

    def test_stress_of_a_scenario_that_fails_already(self) -> None:
        result = droves.stress("tank.toml", "rise", seeds=2, params={"fall": 9}, report="py.html")
        self.same(result, "stress tank.toml --vary rise --seeds 2 --set fall=9", 1)
        self.assertEqual((bool(result), result.nearest, len(result.ranking)), (False, None, 0))

    def test_tune(self) -> None:
        options: Any = {"seeds": 2, "params": {"fall": 6}, "out": "t.toml", "report": "py.html"}
        result = droves.tune("tank.toml", ["rise"], **options)
        written = self.read("t.toml")
        self.same(result, "tune tank.toml --vary rise --seeds 2 --set fall=6 --out t.toml")
        self.assertEqual(written, self.read("t.toml"))
        self.assertTrue(result and 7 <= result.params["rise"] <= 9)
        tuned = droves.Simulation.from_text(result.toml or "")
        self.assertEqual(tuned.params, {"fall": 6, **result.params})

        self.write("t.toml", written + "# Mine.\n")
        with self.assertRaisesRegex(droves.InputError, "out would overwrite 't.toml'"):
            droves.tune("tank.toml", ["rise"], **options)

    def test_tune_that_finds_nothing(self) -> None:
        vary = {"rise": droves.Range(0, 2)}
        result = droves.tune("tank.toml", vary, seeds=2, tries=5, out="t.toml", report="py.html")
        self.same(result, "tune tank.toml --vary rise=0:2 --seeds 2 --tries 5 --out t.toml", 1)
        self.assertEqual((bool(result), result.toml), (False, None))
        self.assertNotIn("t.toml", self.files())

    def test_a_sweeps_report(self) -> None:
        flags = "sweep tank.toml --vary rise=4,8 --vary fall=2,3 --days 2 --csv a --report cli.html"
        for series in (False, True):
            vary = {"rise": [4, 8], "fall": [2, 3]}
            rows = droves.sweep("tank.toml", vary, days=2, series=series, report="py.html")
            self.droves(flags + " --series b" * series)
            self.assertEqual(self.read("py.html"), self.read("cli.html"))
            self.assertEqual(len(rows), 8 if series else 4)

    def test_run_and_activity(self) -> None:
        self.write("habits.toml", HABITS)
        with self.assertWarnsRegex(droves.ScenarioWarning, "habits.toml:.* flips between"):
            result = droves.run("habits.toml", ticks=45, every=10, activity=True, report="py.html")
        flags = "--ticks 45 --every 10 --activity --csv a --report cli.html"
        expected = self.result(f"run habits.toml {flags}")
        self.assertEqual(result.data | {"seconds": 0}, expected | {"seconds": 0})
        pd.testing.assert_frame_equal(result.metrics, pd.read_csv("a"))
        pages = {re.sub(r"[\d.]+ m?s on", "", self.read(name)) for name in ("py.html", "cli.html")}
        self.assertEqual(len(pages), 1)

        activity = result.activity
        assert activity is not None
        self.assertEqual(list(activity.actions["performing_ticks"]), [0, 22, 23])
        self.assertEqual(activity.deaths["times"].to_dict(), {("sloth", "old"): 1})
        self.assertEqual(list(activity.idle["idle_share"]), [1, 0])
        self.assertIn("with the need 'thirst' unmet", activity.diagnosis[0])
        self.assertIn("flips between", result._repr_html_())
        self.assertIn("flips between", repr(activity))
        self.assertIsNone(droves.run("tank.toml", days=0).activity)

    def test_progress_and_warnings(self) -> None:
        with contextlib.redirect_stderr(io.StringIO()) as shown:
            droves.test("tank.toml", seeds=7, progress=True)
            droves.run("tank.toml", days=9, progress=True)
            droves.stress("tank.toml", "rise", seeds=2, progress=True)
        self.assertRegex(shown.getvalue(), r"(?s) 7/7 .* 9/9 .*[1-9]\d*run ")
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            droves.test("tank.toml", seeds=1, days=1)
        self.assertIn("looks as far as day 2", str(warned[-1].message))
        self.assertEqual(warned[-1].filename, __file__)

    def test_ctrl_c_stops_each_and_leaves_no_file(self) -> None:
        self.write("tank.toml", TANK.replace("until = 2", "until = 1e9"))
        before = self.files()
        commands: list[Callable[..., object]] = [
            droves.run,
            droves.test,
            droves.stress,
            droves.tune,
        ]
        for command in commands:
            # The timer's thread can only run if the command has released the GIL.
            with self.subTest(command.__name__), self.assertRaises(KeyboardInterrupt):
                threading.Timer(0.2, _thread.interrupt_main).start()
                command("tank.toml", days=10**9, report="py.html")
        self.assertEqual(self.files(), before)

    def test_mistakes(self) -> None:
        cases: list[tuple[Any, dict[str, Any], type[Exception], str]] = [
            (droves.test, {"seeds": 0}, droves.InputError, "seeds must be from 1"),
            (droves.test, {"rise": 4}, TypeError, "no option 'rise'"),
            (droves.test, {"days": 1, "ticks": 1}, droves.InputError, "not both"),
            (droves.test, {"report": "tank.toml"}, droves.InputError, "an input of this run"),
            (droves.run, {"report": "tank.toml"}, droves.InputError, "an input of this run"),
            (droves.test, {"report": True}, TypeError, "report must be the name of a file"),
            (droves.test, {"params": [3]}, TypeError, "params must be numbers by name"),
            (droves.test, {"params": {3: 3}}, TypeError, "params must be numbers by name"),
            (droves.run, {"max_agents": 5}, TypeError, "memory_mb"),
            (droves.stress, {"vary": "ris"}, droves.InputError, "ris"),
            (droves.stress, {"vary": {"rise": (1, 9)}}, TypeError, "Range"),
            (droves.stress, {"vary": []}, droves.InputError, "names no param"),
            (droves.stress, {"vary": [3]}, TypeError, "name of a param"),
            (droves.tune, {"tries": 0}, droves.InputError, "tries must be"),
            (droves.sweep, {"vary": "rise"}, TypeError, "by its name"),
        ]
        for command, arguments, error, words in cases:
            with self.subTest(words), self.assertRaisesRegex(error, words):
                command("tank.toml", **arguments)
        with self.assertRaisesRegex(droves.InputError, "no expectations"):
            droves.test("counters.toml")
