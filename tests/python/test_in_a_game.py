"""Updates, and the inputs that a game gives, against values worked by hand."""

import droves
from program import ROOT, ProgramTest

DATA = ROOT / "tests/capi/data"


class Updates(ProgramTest):
    def test_the_world_goes_on_and_its_metrics_begin_again(self) -> None:
        sim = droves.Simulation(DATA / "pasture.toml", params={"gain": 2})
        sim.kill("cow", [2, 3])
        sim.run(ticks=3)
        sim.set_many("cow", [0, 1], {"milk": [10, 20]})
        self.assertEqual(
            sim.update(DATA / "pasture_patched.toml", {"brood": 1}),
            ["'pride' of 'cow' is new, and has its updated value"],
        )
        self.assertEqual((sim.tick, len(sim.metrics)), (3, 0))
        self.assertEqual(sim.params, {"gain": 2, "brood": 1, "side": 100})
        self.assertEqual(list(sim.agents("cow")["cream"]), [10, 20])
        sim.run(ticks=1)
        self.assertEqual(list(sim.agents("cow")["pride"]), [10 / 2 + 1, 20 / 2 + 1])
        self.assertEqual(sim.metrics[["tick", "fly"]].values.tolist(), [[4, 1]])

    def test_one_that_is_refused_changes_nothing(self) -> None:
        sim = droves.Simulation(DATA / "pasture.toml")
        sim.run(ticks=3)
        before = sim.snapshot()
        with self.assertRaisesRegex(droves.InputError, "there is no file"):
            sim.update(self.folder / "none.toml")
        with self.assertRaisesRegex(droves.InputError, "did you mean 'gain'"):
            sim.update(DATA / "pasture_patched.toml", {"gian": 2})
        self.assertEqual((sim.snapshot(), len(sim.metrics)), (before, 1))


class Inputs(ProgramTest):
    def test_set_many_sets_all_or_none(self) -> None:
        sim = droves.Simulation(DATA / "pasture.toml")
        sim.set_many(
            "cow",
            [3, 1],
            {"x": [101, 7], "milk": [500, 6], "mood": ["cross", "calm"], "home": [0, None]},
        )
        self.assertEqual(
            sim.frame("cow", ["x", "milk", "mood", "home"]).to_csv(index=False).splitlines()[1:],
            ["10.0,0.0,calm,", "7.0,6.0,calm,", "30.0,0.0,calm,", "1.0,100.0,cross,0"],
        )
        before = sim.hash
        for error, words, ids, columns in (
            (droves.NoSuchAgentError, "cow 9", [0, 9], {"milk": [1, 2]}),
            (droves.InputError, "a value of each column", [0, 1], {"milk": [1]}),
            (droves.InputError, "'bulk' is a gene", [0], {"milk": [1], "bulk": [3]}),
        ):
            with self.subTest(words), self.assertRaisesRegex(error, words):
                sim.set_many("cow", ids, columns)
        self.assertEqual(sim.hash, before)

    def test_an_order_takes_a_target_which_the_events_name(self) -> None:
        sim = droves.Simulation(DATA / "guards.toml")
        sim.watch(types=["began", "ended", "died"])
        sim.order_at("guard", 0, "hunt", "bat", 1)
        sim.step(4)  # Two ticks of walking, on the second of which the three of hunting begin.
        columns = ["tick", "type", "kind", "id", "other_kind", "other_id", "other_x", "other_y"]
        self.assertEqual(
            sim.take_events()[columns].to_csv(index=False).splitlines()[1:],
            [
                "0,began,guard,0,bat,1,10.0,30.0",
                "3,died,bat,1,guard,0,10.0,30.0",
                "3,ended,guard,0,bat,1,10.0,30.0",
            ],
        )
        with self.assertRaisesRegex(droves.NoSuchAgentError, "bat 1"):
            sim.order_at("guard", 0, "hunt", "bat", 1)
        with self.assertRaisesRegex(droves.InputError, "cannot be aimed at a 'player'"):
            sim.order_at("guard", 0, "hunt", "player", 0)

    def test_an_external_action_finishes_or_fails_when_it_is_ended(self) -> None:
        sim = droves.Simulation(DATA / "guards.toml")
        for finished, expected in ((True, [1, 0]), (False, [1, 1]), (True, [2, 1])):
            sim.order("guard", 0, "wave")
            sim.step(5)
            sim.end_action("guard", 0, "wave", finished)
            sim.step()
            guard = sim.agents("guard")
            self.assertEqual([*guard["waves"], *guard["undone"]], expected)
        with self.assertRaisesRegex(droves.InputError, "not an external action"):
            sim.end_action("guard", 0, "hunt")

    def test_they_are_recorded_and_played_again(self) -> None:
        sim = droves.Simulation(DATA / "guards.toml", record=True)
        sim.set_many("bat", [1, 0], {"y": [40, 50]})
        sim.order("guard", 0, "wave")
        sim.step(2)
        sim.end_action("guard", 0, "wave")
        sim.step()
        sim.order_at("guard", 0, "hunt", "bat", 1)
        sim.step(5)
        twin = droves.Simulation(DATA / "guards.toml")
        twin.play_inputs(sim.take_inputs())
        twin.step(8)
        self.assertEqual(list(twin.agents("bat")["y"]), [50])
        self.assertEqual(list(twin.agents("guard")["waves"]), [1])
        self.assertEqual(twin.hash, sim.hash)
        sim.save(self.folder / "a.snap")
        self.assertEqual(self.result("replay a.snap")["hash"], sim.hash)
