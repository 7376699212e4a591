"""`run --activity`. Every figure is worked out by hand from its scenario."""

from program import HOST_BACKENDS, ROOT, ProgramTest

# A trip is three ticks on the way and two at the well, the first of them the tick of arrival.
# Then the walker is put back, and rests through a cooldown of five.
TRIPS = """\
[world]
size = [20, 20]

[kinds.well]
start = 1
place = [5, 1]

[kinds.walker]
start = 1
place = [1, 1]
speed = 1
senses.source = { of = "well", within = 9 }
actions.fly = { when = "age > 999" }

[kinds.walker.actions.drink]
target = "source"
reach = 0.1
lasts = 2
cooldown = 5
do = "x = 1"

[events.takeoff]
at = "tick == 7"
for = "walker"
order = "fly"
"""

RIVALS = """\
[kinds.hare]
start = 4
place = [1, 1]
rules = [{ when = "index == 3", do = "die('old')" }]

[kinds.fox]
start = 3
place = [1, 1]
senses.prey = { of = "hare", within = 5, where = "other.index == 0" }
actions.pounce = { target = "prey", do = "kill(target)" }
"""

HABITS = """\
[params]
swing = 1
bears = 0.5

[kinds.waverer]
start = 1
actions.left = { lasts = 100, weight = "1 + 9 * (swing and tick % 2 == 1)" }
actions.right = { lasts = 100, weight = 3 }

[kinds.sloth]
start = 2
vars.thirst = { start = "index", need = { above = "bears" } }
vars.cheer = { start = 1, need = { below = 0.5 } }
actions.drink = { when = "false" }
"""


class Activity(ProgramTest):
    def test_time_is_shared_between_going_performing_and_idling(self) -> None:
        self.write("trips.toml", TRIPS)
        for backend in HOST_BACKENDS:
            run = f"run trips.toml --ticks 20 --backend {backend}"
            result = self.result(f"{run} --activity")
            walker = result["activity"]["walker"]
            drink, fly = walker["actions"]["drink"], walker["actions"]["fly"]
            self.assertEqual((walker["agent_ticks"], walker["idle_ticks"]), (20, 10))
            self.assertEqual((drink["going_ticks"], drink["performing_ticks"]), (6, 4))
            self.assertEqual((drink["share"], walker["idle_share"]), (0.5, 0.5))
            self.assertEqual((drink["chosen"], drink["finished"], drink["interrupted"]), (2, 2, 0))
            self.assertEqual((fly["orders_taken"], fly["orders_dropped"]), (0, 1))
            self.assertEqual(walker["never_performed"], ["fly"])
            self.assertEqual(result["activity"]["well"]["actions"], {})
            plain = self.result(run)
            self.assertNotIn("activity", plain)
            self.assertEqual(plain["hash"], result["hash"])
        out, _ = self.droves("run trips.toml --ticks 20 --activity")
        self.assertRegex(out, r"\n  drink +50.0% +30.0% +20.0% +2 +2 +- +-\n  \(idle\) +50.0%\n")
        self.assertIn("walker never performed: fly\n", out)
        self.assertRegex(out, r"ordered to +taken +dropped\n  fly +- +1\n")

    def test_failures_and_deaths_have_their_causes(self) -> None:
        self.write("rivals.toml", RIVALS)
        activity = self.result("run rivals.toml --ticks 3 --activity")["activity"]
        failed = activity["fox"]["actions"]["pounce"]["failed"]
        others = ("no_target", "when", "keep", "no_seat", "lost_claim", "out_of_patience")
        self.assertEqual(failed, {"lost_kill": 2, **dict.fromkeys(others, 0)})
        self.assertEqual(activity["hare"]["deaths"], {"fox.pounce": 1, "old": 1})
        self.assertEqual(activity["fox"]["deaths"], {"fox.pounce": 0, "old": 0})
        out, _ = self.droves("run rivals.toml --ticks 3 --activity")
        self.assertRegex(out, r"\n  pounce +2 +another made the kill\n")
        self.assertRegex(out, r"hare died of.*\n  fox.pounce +1 +50.0%\n  old +1 +50.0%\n")

    def test_warns_of_flipping_and_of_idling_in_need_and_only_then(self) -> None:
        self.write("habits.toml", HABITS)
        run = "run habits.toml --ticks 40 --activity"
        _, err = self.droves(run)
        self.assertRegex(err, "habits.toml:7:.*'waverer' flips between 'left' .* 19 of 20 choices")
        self.assertRegex(err, "habits.toml:12:.*'sloth' stands idle for 50.0% .* 'thirst' unmet")
        self.assertNotIn("'cheer' unmet", err)
        sloth = self.result(run)["activity"]["sloth"]
        self.assertEqual(sloth["idle_in_need"], {"thirst": 40, "cheer": 0})
        self.assertEqual(len(sloth["warnings"]), 1)
        _, err = self.droves(f"{run} --set swing=0 --set bears=1")
        self.assertNotRegex(err, "flips|stands idle")

    def test_a_run_of_no_ticks_has_no_shares(self) -> None:
        counter = self.result("run counters.toml --ticks 0 --activity")["activity"]["counter"]
        self.assertEqual((counter["agent_ticks"], counter["actions"]["count"]["share"]), (0, 0))


class Emitted(ProgramTest):
    def test_each_kinds_and_the_worlds_are_counted(self) -> None:
        self.write("range.toml", (ROOT / "tests/capi/data/range.toml").read_text())
        none = dict.fromkeys(("aim", "shot", "fell", "census"), 0)
        for backend in ("ref", "cpu", "cuda-on-host"):
            activity = self.result(f"run range.toml --ticks 3 --activity --backend {backend}")
            self.assertEqual(
                {name: each["emitted"] for name, each in activity["activity"].items()},
                {
                    "archer": {**none, "aim": 2, "shot": 1},
                    "bat": none,
                    "rat": {**none, "fell": 1},
                    "world": {**none, "census": 1},
                },
            )
        text = self.droves("run range.toml --ticks 3 --activity")[0]
        self.assertRegex(text, r"archer emitted +times\n +aim +2\n +shot +1\n")
        self.assertRegex(text, r"the world emitted +times\n +census +1\n")
