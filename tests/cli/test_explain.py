"""What `explain` says of labels, needs, bags, links and orders, and `explain --life`."""

from typing import Any

from farm import FARM
from program import HOST_BACKENDS, ROOT, ProgramTest

# Doves 0 and 1 pair on tick 0, and 0 conceives on tick 1 and lays two eggs on tick 2, which link to
# both. Dove 1 dies on tick 4, and dove 0 on tick 9. Days have four ticks.
DOVES = """\
[world]
day = 4

[kinds.dove]
start = 2
place = ["5 + index", 5]
vars.hunger = { start = 1, need = { above = 0.5 } }
links = { mate = { of = "dove", mutual = true }, hen = { of = "dove" }, cock = { of = "dove" } }
senses.peer = { of = "dove", within = 3, where = "other.generation == 0" }
actions.court = { target = "peer", reach = 2, when = "tick == 0", claim = "mate = target" }
actions.brood = { when = "generation == 0 and tick >= 1 and tick < 7", lasts = 2 }
actions.hide = { when = "tick == 7", keep = "false", lasts = 9 }
rules = [
  { when = "id == 0 and tick == 1", do = "conceive(mate)" },
  { when = "id == 0 and tick == 2", do = "breed(2, hen = self, cock = mate)" },
  { when = "id == 1 and tick == 4", do = "die('hawk')" },
  { when = "id == 0 and tick == 9", do = "die('old')" },
  { when = "id == 2 and tick == 5", do = "hen = none" },
]
"""

# No links, and each runs off as soon as it is born.
BUDS = """\
[params]
apart = 10

[world]
size = [100, 100]
day = 2

[kinds.bud]
start = 2
place = ["20 + apart * index", 50]
actions.roam = { move = "wander", speed = "generation" }
rules = [{ on = "dawn", when = "day == 1", do = "breed()" }]
"""

GUARD = """\
[kinds.guard]
start = 1
brain = { type = "tree", root = "live", rethink = 10 }
nodes = { live = { selector = ["duty"] }, duty = { sequence = ["watch"] } }
actions.watch = { lasts = 20 }
"""


def ids(agents: list[Any]) -> list[int]:
    return [agent["id"] for agent in agents]


class Farm(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("farm.toml", FARM)

    def explain(self, agent: str, tick: int = 1) -> Any:
        return self.result(f"explain farm.toml --agent {agent} --tick {tick}")

    def test_labels_needs_and_bags(self) -> None:
        first, second = self.explain("farmer:0"), self.explain("farmer:1")
        self.assertEqual(first["labels"], {"job": "reaper", "calling": "reaper"})
        self.assertEqual(first["values"]["job"], 1)
        world = {"dark": 0, "sky": 1, "yield[corn]": 0, "yield[wood]": 0}
        self.assertEqual(first["world"], {"values": world, "labels": {"sky": "foul"}})
        thirst = {"value": 0.75, "threshold": 0.5, "unmet_when": "above", "unmet": True}
        cheer = {"value": 3, "threshold": 2, "unmet_when": "below", "unmet": False}
        self.assertEqual(first["needs"], {"thirst": thirst, "cheer": cheer})
        unmet = {name: need["unmet"] for name, need in second["needs"].items()}
        self.assertEqual(unmet, {"thirst": False, "cheer": True})
        goods = {
            "corn": {"amount": 8, "stack": 6, "slots": 2},
            "wood": {"amount": 1, "stack": 6, "slots": 1},
        }
        self.assertEqual(first["bags"], {"sack": {"slots": 4, "used": 3, "goods": goods}})
        out, _ = self.droves("explain farm.toml --agent farmer:0 --tick 1")
        self.assertRegex(out, r"\njob +reaper +var\n")
        self.assertRegex(out, r"\nsky +foul\nyield +\[corn\] 0  \[wood\] 0\n")
        self.assertRegex(out, r"\ncheer +3 +below 2\nthirst +0.75 +above 0.5 +! unmet now\n")
        self.assertRegex(out, r"\nsack +3 of 4 +8 corn in 2 stacks, 1 wood\n")

    def test_links_are_shown_from_both_ends(self) -> None:
        home = {"kind": "hut", "id": 0, "x": 20, "y": 10, "distance": 10}
        self.assertEqual(self.explain("farmer:0")["links"], {"boss": None, "home": home})
        for tick, holders in ((0, []), (1, [0, 1])):
            self.assertEqual(
                self.explain("hut:0", tick)["linked_from"],
                {"farmer.home": {"count": len(holders), "ids": holders}},
            )
        self.write("farm.toml", FARM.replace("start = 2", "start = 120").replace("20 * index", "0"))
        holders = self.explain("hut:0")["linked_from"]["farmer.home"]
        self.assertEqual(holders, {"count": 120, "ids": list(range(100))})
        out, _ = self.droves("explain farm.toml --agent hut:0 --tick 1")
        self.assertRegex(out, r"\nhome of +farmer:0, .*farmer:7 and 112 more\n")

    def test_a_sense_of_a_trait_is_one_and_a_link_is_no_sense(self) -> None:
        senses = self.explain("farmer:0")["senses"]
        self.assertEqual(set(senses), {"far", "herd", "roof", "well.draw"})
        herd = senses["herd"]
        self.assertEqual((herd["of"], herd["count"], herd["find"]["kind"]), ("beast", 2, "goat"))

    def test_conditions_are_quoted_from_traits_and_adverts(self) -> None:
        actions = self.explain("farmer:0")["actions"]
        self.assertIn('when = "thirst > 0.9"', actions["rest"]["unavailable"])
        self.assertIn('when = "target.water > 0"', actions["well.draw"]["unavailable"])
        self.assertIn('is off: when = "thirst > 0.8"', actions["roam"]["unavailable"])
        self.assertIn("link 'boss'", actions["report"]["unavailable"])
        self.write("farm.toml", FARM.replace("water = 0", "water = 1"))
        draw = self.explain("farmer:0")["actions"]["well.draw"]
        self.assertEqual(
            draw["considerations"], [{"text": "relief = { thirst = 1 }", "value": 0.75}]
        )

    def test_an_order_is_taken_up_or_dropped_with_its_cause(self) -> None:
        dropped, taken, later = (self.explain("farmer:0", tick) for tick in (3, 5, 6))
        self.assertEqual((dropped["order"]["action"], dropped["obeying"]), ("rest", False))
        self.assertIn("thirst > 0.9", dropped["order"]["dropped"])
        self.assertIn("drops an order to 'rest'", dropped["reason"])
        self.assertEqual(taken["order"], {"action": "whistle", "dropped": None})
        self.assertEqual((later["order"], later["obeying"]), (None, True))
        self.assertEqual((taken["choice"], later["choice"]), ("whistle", "whistle"))
        out, _ = self.droves("explain farm.toml --agent farmer:0 --life --days 1")
        self.assertRegex(out, r" 3 +drops an order to rest")
        self.assertRegex(
            out, r" 5 +obeys an order to whistle\n +5-9 +whistle: 5 ticks, finished once"
        )


class Trees(ProgramTest):
    def test_the_path_is_named_between_thoughts_too(self) -> None:
        self.write("guard.toml", GUARD)
        reason = self.result("explain guard.toml --agent guard:0 --tick 2")["reason"]
        self.assertRegex(reason, "by way of live > duty, because it does not rethink")


class Life(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("doves.toml", DOVES)

    def life(self, arguments: str) -> Any:
        return self.result(f"explain {arguments} --life")

    def test_a_whole_life_is_folded_by_day(self) -> None:
        expected = [
            (0, 0, 0, "birth", None, 1, []),
            (0, 0, 0, "action", "court", 1, []),
            (0, 0, 0, "linked", "mate", 1, [1]),
            (0, 1, 3, "action", "brood", 3, []),
            (0, 1, 1, "conception", None, 1, []),
            (0, 2, 2, "newborn", "hen", 2, [2, 3]),
            (1, 4, 6, "action", "brood", 3, []),
            (1, 4, 4, "bereaved", "mate", 1, [1]),
            (1, 7, 7, "action", "hide", 1, []),
            (2, 8, 8, "failure", "hide", 1, []),
            (2, 8, 9, "idle", None, 2, []),
            (2, 8, 9, "idle", "hunger", 2, []),
            (2, 9, 9, "death", "old", 1, []),
        ]
        keys = ("day", "first_tick", "last_tick", "type", "name", "times")
        for backend in HOST_BACKENDS:
            life = self.life(f"doves.toml --agent dove:0 --backend {backend}")
            events = life["events"]
            found = [(*(event[key] for key in keys), ids(event["others"])) for event in events]
            self.assertEqual(found, expected)
            self.assertEqual((events[3]["finished"], events[6]["finished"]), (1, 2))
            self.assertEqual(events[9]["why"], "keep")
            self.assertEqual(life["birth"], {"tick": 0, "day": 0, "x": 5, "y": 5})
            self.assertEqual(life["death"], {"tick": 9, "day": 2, "cause": "old"})
            self.assertEqual((life["parents"], ids(life["children"])), ([], [2, 3]))
            self.assertEqual(life["ticks"], 10)

    def test_a_child_has_both_parents_and_may_outlive_the_run(self) -> None:
        life = self.life("doves.toml --agent dove:2 --days 3")
        self.assertEqual((sorted(ids(life["parents"])), life["generation"]), ([0, 1], 1))
        self.assertEqual((life["birth"]["tick"], life["death"], life["ticks"]), (2, None, 12))
        out, _ = self.droves("explain doves.toml --agent dove:2 --life --tick 7")
        self.assertIn("dove:2, generation 1: born on day 0, alive at tick 7, day 1\n", out)
        self.assertRegex(out, r" 4 +loses its cock dove:1, who has died\n")
        self.assertRegex(out, r" 5 +no longer has dove:0 as its hen\n")

    def test_without_links_a_parent_is_known_by_its_place_unless_two_share_it(self) -> None:
        self.write("buds.toml", BUDS)
        self.assertEqual(ids(self.life("buds.toml --agent bud:1 --days 2")["children"]), [3])
        self.assertEqual(ids(self.life("buds.toml --agent bud:3 --days 2")["parents"]), [1])
        self.assertEqual(self.life("buds.toml --agent bud:3 --days 2 --set apart=0")["parents"], [])

    def test_a_snapshot_is_followed_from_its_start_through_its_edits(self) -> None:
        self.write("one.toml", 'kind = "counter"')
        self.droves("run counters.toml --ticks 2 --save a.snap")
        self.droves("run a.snap --ticks 1 --set gain=2 --save a.snap")
        self.droves("run a.snap --ticks 2 --from-agent one.toml --copies 1 --save a.snap")
        gone = self.life("a.snap --agent counter:0")
        self.assertEqual(gone["death"], {"tick": 3, "day": 0, "cause": None})
        self.assertEqual((gone["events"][1]["times"], gone["events"][1]["finished"]), (3, 3))
        for flags, ticks in (("", 5), ("--tick 4", 4), ("--days 1", 7)):
            new = self.life(f"a.snap --agent counter:2 {flags}")
            self.assertEqual((new["birth"]["tick"], new["ticks"]), (3, ticks))
            self.assertEqual(new["events"][1]["times"], ticks - 3)

    def test_the_example_in_the_docs_is_what_it_prints(self) -> None:
        page = (ROOT / "docs" / "explain.md").read_text(encoding="utf-8")
        command, shown = page.split("```console\n$ droves ")[2].split("```")[0].split("\n", 1)
        self.assertEqual(self.droves(command)[0], shown)

    def test_mistakes_are_refused(self) -> None:
        self.refuses("explain doves.toml --agent dove:9 --life", "not seen alive", "day 100")
        self.refuses("explain doves.toml --agent dov:0 --life", "did you mean 'dove'")
        self.refuses("explain doves.toml --agent dove:0 --days 3", "--life")
        self.refuses("explain doves.toml --agent dove:0 --life --days 3 --tick 1", "--tick")
