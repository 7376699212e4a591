"""`droves.Simulation`, against the command and against values worked by hand."""

import copy
import ctypes
import gc
import math
import pickle
import platform
import resource
import unittest

import droves
import numpy as np
import pandas as pd
from program import COUNTERS, REVISION, ROOT, ProgramTest

HAMLET = """\
labels.trades = ["none", "farmer", "smith"]
world = { size = 50, day = 5, vars = { trade = { label = "trades" }, graves = 0 } }
kinds.hut = { start = 2, place = ["10 + 20 * index", 10] }

[kinds.person]
start = 3
place = ["10 * index", 40]
vars = { job = { label = "trades", start = "index" }, naps = 0 }
dna.length = 2
links.home = { of = "hut" }
actions.nap = { weight = 0, lasts = 2, do = "naps += 1" }
rules = [{ on = "death", do = "world.graves += 1" }]

[metrics]
reads = "world.trade + world.graves + sum(person, job + naps)"
"""


class SameAsTheCommand(ProgramTest):
    def test_every_built_in_scenario_has_its_hash(self) -> None:
        files = {path.stem: path.read_text("utf-8") for path in (ROOT / "configs").glob("*.toml")}
        self.assertEqual(droves.scenarios(), files)
        for name in files:
            params = {"n": 500} if name == "bench" else {}
            flags = "".join(f" --set {param}={value}" for param, value in params.items())
            expected = self.result(f"run {name} --seed 3 --ticks 30 --threads 1{flags}")
            sim = droves.Simulation(name, seed=3, params=params, threads=2)
            sim.step(30)
            self.assertEqual(sim.hash, expected["hash"], name)
            self.assertEqual({kind: sim.row[kind] for kind in sim.kinds}, expected["counts"])

    def test_rows_are_those_of_the_csv(self) -> None:
        for length in ({"days": 3}, {"ticks": 10}, {"ticks": 0}, {"days": 2, "every": 3}):
            flags = " ".join(f"--{name} {value}" for name, value in length.items())
            self.droves(f"run counters.toml {flags} --csv rows.csv")
            rows = droves.Simulation(self.folder / "counters.toml").run(**length)  # type: ignore[arg-type]
            expected = pd.read_csv(self.folder / "rows.csv", dtype={"all": float})
            pd.testing.assert_frame_equal(rows, expected, rtol=1e-7)

    def test_columns_are_those_of_the_dump(self) -> None:
        self.droves("run frontier --ticks 40 --dump settler=all.csv")
        expected = pd.read_csv(self.folder / "all.csv", keep_default_na=False, na_values=[""])
        expected = expected.drop(columns="dna", errors="ignore")
        sim = droves.Simulation("frontier")
        sim.step(40)
        table = sim.frame("settler", expected.columns)
        self.assertEqual({"category", "UInt64"} - set(map(str, table.dtypes)), set())
        for name, dtype in table.dtypes.items():
            pd.testing.assert_series_equal(table[name], expected[name].astype(dtype))

    def test_a_column_is_float64_only_where_float32_would_lose_digits(self) -> None:
        self.write(
            "bank.toml",
            "params.opening = 0\n[kinds.shop]\nstart = 2\nvars.till = 'opening + index'\n"
            "derived.owed = '-till'\nrules = [{ do = 'till += 2' }]",
        )
        for opening, dtype in ((7, np.float32), (2**40 + 1, np.float64)):
            sim = droves.Simulation(self.folder / "bank.toml", params={"opening": opening})
            sim.step(1)
            shops = sim.agents("shop", ["till", "owed"])
            self.assertEqual(sim.params["opening"], opening)
            self.assertEqual(shops["till"].dtype, dtype)
            self.assertEqual(shops["till"].tolist(), [opening + 2, opening + 3])
            self.assertEqual(shops["owed"].tolist(), [-opening - 2, -opening - 3])

    def test_snapshots_go_both_ways_and_replay(self) -> None:
        self.droves("run natural_selection --days 1 --save a.snap")
        flags = "--days 1 --seed 9 --set food_per_day=50"
        sim = droves.Simulation(self.folder / "a.snap", seed=9, params={"food_per_day": 50})
        sim.run(days=1)
        self.assertEqual(sim.hash, self.result(f"run a.snap {flags}")["hash"])
        sim.kill("blob", sim.agents("blob")["id"][0])
        sim.save(self.folder / "b é.snap")
        sim.run(days=1)
        self.assertEqual(self.result("run 'b é.snap' --days 1")["hash"], sim.hash)
        self.assertTrue(self.result("replay 'b é.snap'")["same"])
        self.assertEqual(droves.Simulation(self.folder / "b é.snap").seed, 9)

    def test_an_explanation(self) -> None:
        sim = droves.Simulation("natural_selection")
        sim.step(40)
        flags = "explain natural_selection --agent blob:3 --tick 40"
        self.assertEqual(sim.explain("blob", 3), self.droves(flags)[0])
        self.assertEqual(sim.explanation("blob", 3), self.result(flags))

    @unittest.skipUnless(platform.machine() == "x86_64", "the layout of fenv_t is x86-64's")
    def test_the_hosts_floating_point_mode_changes_nothing(self) -> None:
        expected = self.result("run island --ticks 50")["hash"]
        libm = ctypes.CDLL("libm.so.6")
        usual, odd = (ctypes.c_uint32 * 8)(), (ctypes.c_uint32 * 8)()
        libm.fegetenv(usual)
        self.addCleanup(libm.fesetenv, usual)
        libm.fesetround(0x800)  # Upward.
        libm.fegetenv(odd)
        odd[7] |= 0x8040  # Flush to zero.
        libm.fesetenv(odd)
        sim = droves.Simulation("island", threads=2)
        sim.step(50)
        self.assertEqual(sim.hash, expected)
        self.assertEqual(droves.sweep("island", ticks=50)["hash"][0], expected)
        libm.fegetenv(odd)
        self.assertEqual(odd[7] & 0xE040, 0xC040)


class ByHand(unittest.TestCase):
    def test_paths_rays_and_walls(self):
        sim = droves.Simulation(ROOT / "tests/capi/data/yard.toml")
        west, east = (4.5, 0.5), (6.5, 0.5)
        bends = [[4.5, 0.5], [4.5, 7.5], [6.5, 7.5], [6.5, 0.5]]
        self.assertEqual(sim.find_path(west, east).tolist(), bends)
        self.assertEqual(sim.cast_ray(west, east), (5, 0.5))
        self.assertIsNone(sim.cast_ray((1, 7.5), (9, 7.5)))
        sim.set_blocked(5.5, 7.5)
        self.assertEqual(sim.find_path(west, east, "dog").shape, (0, 2))
        self.assertEqual(sim.blocked().tolist(), [[x == 5 for x in range(10)]] * 8)
        self.assertFalse(sim.is_blocked(5.5, 7.5, "gull"))
        np.testing.assert_allclose(sim.slide("player", 0, 3, 2), (4.75, 4.5), atol=1e-4)

    def test_runs_add_up(self) -> None:
        sim = droves.Simulation.from_text(COUNTERS, params={"gain": 2}, backend="ref")
        self.assertEqual(sim.metrics.shape, (0, 7))
        self.assertEqual(list(sim.run(ticks=6)["all"]), [16, 24])
        sim.set_params(gain=1)
        self.assertEqual(list(sim.run(days=1)["all"]), [28])
        sim.step(5)
        self.assertEqual(list(sim.metrics["tick"]), [4, 6, 8, 12])
        self.assertEqual((sim.tick, sim.day, sim.size, sim.backend), (13, 3, (20, 10), "ref"))
        self.assertEqual((sim.params, sim.row["all"]), ({"gain": 1}, 38))
        self.assertTrue(math.isnan(sim.row["chill"]))
        self.assertEqual(repr(sim), "<droves.Simulation on day 3, tick 13, 2 counter, 0 ghost>")
        self.assertEqual(sim.frame("ghost", ["id", "chill"]).shape, (0, 2))

    def test_an_array_outlives_steps_growth_and_its_simulation(self) -> None:
        sim = droves.Simulation.from_text(COUNTERS)
        sim.step(3)
        totals = sim.agents("counter")["total"]
        sim.agents("counter", "total")["total"][:] = 99
        for _ in range(200):
            sim.spawn("counter")
        sim.step(2)
        self.assertEqual(list(sim.agents("counter")["total"][:3]), [5, 5, 2])
        del sim
        gc.collect()
        droves.Simulation.from_text(COUNTERS).agents("counter")
        self.assertEqual((totals.dtype, list(totals)), (np.float32, [3, 3]))

    def test_inputs_and_events(self) -> None:
        sim = droves.Simulation.from_text(HAMLET, record=True)
        sim.watch("person", ["born", "died", "began", "ended"])
        self.assertEqual(len(sim.take_events()), 0)
        sim.set_var("trade", "smith")
        sim.set("person", 0, "job", "smith")
        sim.set("person", 0, "home", 1)
        sim.set("person", 1, "home", 1)
        sim.set("person", 1, "home", None)
        sim.order("person", 1, "nap")
        sim.step(3)
        sim.kill("person", sim.find("person", 21, 40, 2))
        self.assertEqual(sim.spawn("person", {"job": "farmer", "x": 1, "y": 2}, dna="CG"), 3)
        sim.move("person", np.uint64(0), 7, 8)
        sim.set("person", 3, "home", droves.NOBODY)
        sim.reseed(5)
        sim.step()

        people = sim.agents("person")
        self.assertEqual(list(people["home"]), [1, droves.NOBODY, droves.NOBODY])
        for name, expected in {"x": [7, 10, 1], "naps": [0, 1, 0], "dna.0": [0, 0, 9]}.items():
            self.assertEqual(list(people[name]), expected)
        self.assertEqual(list(sim.frame("person")["job"]), ["smith", "farmer", "farmer"])
        self.assertEqual(sim.vars, {"graves": 1, "trade": 2})
        events = sim.take_events()
        self.assertEqual(
            events[["tick", "type", "id", "name"]].values.tolist(),
            [[0, "began", 1, "nap"], [1, "ended", 1, "nap"], [3, "died", 2, "killed"]]
            + [[3, "born", 3, ""]],
        )
        self.assertEqual(list(events["outcome"].dropna()), ["finished"])

        twin = droves.Simulation.from_text(HAMLET)
        twin.play_inputs(sim.take_inputs())
        twin.step(4)
        self.assertEqual(twin.hash, sim.hash)

    def test_a_snapshot_or_recording_from_another_revision_is_told_of(self) -> None:
        data = ROOT / "tests/capi/data"
        sim = droves.Simulation(data / "pasture.toml")
        self.assertEqual((droves.RULES_REVISION, sim.other_revision), (REVISION, None))
        with self.assertWarnsRegex(droves.ScenarioWarning, "recorded under revision 1"):
            sim.play_inputs((data / "version1.inputs").read_bytes())
        with self.assertWarnsRegex(droves.ScenarioWarning, "saved under revision 1"):
            saved = droves.Simulation(data / "history1.snap")
        self.assertEqual((sim.other_revision, saved.other_revision), (1, 1))

    def test_a_restore_goes_back_and_begins_the_metrics_again(self) -> None:
        sim = droves.Simulation("life")
        sim.step(5)
        saved = sim.snapshot()
        rows = sim.run(days=2)
        later = sim.hash
        with self.assertRaises(droves.InputError):
            sim.restore(saved[:-1])
        self.assertEqual((sim.hash, len(sim.metrics)), (later, 2))
        sim.restore(saved)
        self.assertEqual((sim.tick, len(sim.metrics)), (5, 0))
        self.assertTrue(sim.run(days=2).equals(rows))
        self.assertEqual(sim.hash, later)

    def test_copies_go_their_own_way(self) -> None:
        sim = droves.Simulation("natural_selection", seed=2**64 - 1)
        sim.step(20)
        before = sim.hash
        copies = [sim.copy(), copy.deepcopy(sim), pickle.loads(pickle.dumps(sim))]
        sim.step(20)
        for other in copies:
            self.assertEqual(other.hash, before)
            other.step(20)
            self.assertEqual(other.hash, sim.hash)


class Mistakes(ProgramTest):
    def test_each_is_named_and_changes_nothing(self) -> None:
        sim = droves.Simulation.from_text(HAMLET)
        sim.kill("person", 2)
        before = sim.hash
        bad, unknown = droves.InputError, droves.UnknownNameError
        for error, words, mistake in (
            (bad, "natural_selection", lambda: droves.Simulation("natural_selectio")),
            (bad, ":2:1: unknown key", lambda: droves.Simulation.from_text("\nwrold = 1")),
            (bad, "no name for a file", lambda: droves.Simulation("life\0.toml")),
            (bad, "there is no file", lambda: droves.Simulation("\udce9.toml")),
            (bad, "seed must be from 0", lambda: droves.Simulation("life", seed=-1)),
            (bad, "founders", lambda: droves.Simulation("desert", params={"founders": -1})),
            (bad, "fonders", lambda: droves.Simulation("desert", params={"fonders": 1})),
            (bad, "cuda-on-host", lambda: droves.Simulation("life", backend="gpu")),  # type: ignore[arg-type]
            (TypeError, "params=", lambda: droves.Simulation("desert", founders=1)),  # type: ignore[call-arg]
            (bad, "snapshot", lambda: droves.Simulation.from_snapshot(sim.snapshot()[:-9])),
            (bad, "not both", lambda: sim.run(days=1, ticks=1)),
            (TypeError, "days must be a whole", lambda: sim.run(days=1.5)),  # type: ignore[arg-type]
            (unknown, "persons", lambda: sim.agents("persons")),
            (unknown, "jop", lambda: sim.agents("person", ["x", "jop"])),
            (unknown, "none, farmer, smith", lambda: sim.set("person", 0, "job", "baker")),
            (bad, "not a link", lambda: sim.set("person", 0, "naps", None)),
            (bad, "NaN", lambda: sim.set("person", 0, "naps", math.nan)),
            (droves.NoSuchAgentError, "2", lambda: sim.kill("person", [0, 2])),
            (bad, "'dead'", lambda: sim.watch("person", "dead")),  # type: ignore[arg-type]
            (bad, "may be a scenario", lambda: sim.save(self.folder / "counters.toml")),
            (droves.MachineError, "cannot write", lambda: sim.save(self.folder / "no" / "a.snap")),
            (droves.MachineError, "GPU", lambda: droves.Simulation("life", backend="cuda")),
        ):
            with self.subTest(words), self.assertRaisesRegex(error, words):
                mistake()
        self.assertEqual((sim.hash, self.read("counters.toml")), (before, COUNTERS))

    def test_a_save_that_is_cut_short_leaves_the_earlier_file(self) -> None:
        sim = droves.Simulation("life")
        self.write("a.snap", "earlier")
        limit = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (9, limit[1]))
        try:
            self.assertRaisesRegex(droves.MachineError, "large", sim.save, self.folder / "a.snap")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limit)
        self.assertEqual(self.read("a.snap"), "earlier")
        self.assertEqual(self.files(), {"counters.toml", "a.snap"})

    def test_a_boom_ends_at_the_budget(self) -> None:
        text = 'kinds.germ = { start = 1, rules = [{ do = "breed()" }] }'
        sim = droves.Simulation.from_text(text, memory_mb=20)
        with self.assertRaisesRegex(MemoryError, "germ"):
            sim.step(40)
        self.assertEqual(sim.row["germ"], 2**sim.tick)

    def test_warnings_point_at_the_caller(self) -> None:
        with self.assertWarnsRegex(droves.ScenarioWarning, "idle") as caught:
            droves.Simulation.from_text("params.idle = 1")
        self.assertEqual(caught.filename, __file__)
        text = 'kinds.a = { start = 1, vars.v = 0, rules = [{ do = "v = 1 / v" }] }'
        sim = droves.Simulation.from_text(text)
        with self.assertWarnsRegex(droves.ScenarioWarning, "1 / v"):
            sim.run(ticks=2)
