"""The board, time and the inspector, in the real window."""

import signal
import subprocess

from pond import BACKDROP, GROUND, POND, RED, YELLOW, WindowTest
from screen import PATIENCE

WHITE = (0xE8, 0xEC, 0xF2)
PATH = (0xFF, 0xC9, 0x4D)
TRACER = (0xFF, 0x6B, 0x6B)
WALLED = """\
world = { size = 40, ground = "#a0a0a0" }
terrain = { tile = 1, blocked = "floor(x) == 20 and y < 30" }
kinds.ant = { start = 1, place = [19.5, 5], actions.go = { to = [21.5, 5] } }
"""


class Board(WindowTest):
    def test_agents_are_drawn_where_they_stand_at_any_zoom(self) -> None:
        window = self.view()
        left, top, right, bottom = window.widget("board")["box"]
        fitting = 0.94 * min(right - left, bottom - top) / 40
        x, y = window.spot("board")
        newt = (x - 10 * fitting, y - 10 * fitting)
        self.shows(newt, RED)
        self.shows((x - 5 * fitting, y - 10 * fitting), YELLOW)
        self.shows((x + 10 * fitting, y - 10 * fitting), GROUND)
        self.shows((x, y + 21 * fitting), BACKDROP)

        window.click(newt, button=4, times=3)
        self.assertAlmostEqual(window.expect()["camera"][2], fitting * 1.25**3, places=3)
        window.point((1, 1))
        self.shows(newt, RED)
        self.shows((newt[0] + 5 * fitting * 1.25**3, newt[1]), YELLOW)
        window.drag(newt, (newt[0] + 60, newt[1] + 90))
        self.shows((newt[0] + 60, newt[1] + 90), RED)
        self.shows(newt, GROUND)
        window.gone("inspected")
        window.keys("w")
        self.shows(newt, RED)

    def test_colours_by_a_value_and_by_action(self) -> None:
        window = self.view("pond.toml --ticks 1")
        window.expect(ticks=1)
        window.choose("colour", "wear")
        self.shows_at(10, 10, (0x4A, 0x55, 0xD0))
        self.shows_at(30, 25, (0xFF, 0xEC, 0x8A))
        window.choose("colour", "look")
        window.keys("c")
        window.widget("colour", "Colour: action")
        self.shows_at(10, 10, (0x5F, 0xD0, 0xA0))
        self.shows_at(30, 25, (0xFF, 0xC9, 0x4D))

    def test_the_legend_tells_of_a_density_map(self) -> None:
        self.write("vast.toml", POND.replace("[40, 40]", "[2000, 2000]"))
        window = self.view("vast.toml --ticks 0")
        window.widget("legend/2 newt")
        window.widget("legend/density map: zoom in for agents")
        window.click("board", button=4, times=5)
        window.gone("legend/density map: zoom in for agents")

    def test_labels_and_tracers_show_until_they_are_hidden(self) -> None:
        rule = """{ when = "tick == 2", do = "emit('spit', meal)" }"""
        self.write("spit.toml", POND.replace('{ do = "wear += 1" }', rule))
        window = self.view("spit.toml --ticks 3")
        window.widget("label/newt 0", "eat")
        window.widget("label/newt 1", "roam")
        window.widget("legend/spit")
        self.shows_at(15, 10, TRACER, 30)
        window.keys("t")
        window.gone("label/newt 0")
        self.shows_at(15, 10, YELLOW)
        window.keys("t")
        self.shows_at(15, 10, TRACER, 30)
        window.keys("Left")
        self.shows_at(15, 10, YELLOW)

    def test_the_inspector_shows_the_selected_agents_own_frame(self) -> None:
        look = 'look = { icon = ["", "green_square"], frame = "id", tint = false, size = "girth"'
        self.write("frames.toml", POND.replace('look = { size = "girth"', look))
        window = self.view("frames.toml --ticks 0")
        window.click(window.place(30, 25))
        window.widget("inspected")
        middle = window.spot("likeness")

        def is_green() -> bool:
            red, green, blue = self.display.picture().at(*middle)
            return green > max(red, blue) + 30

        window.wait(is_green, "the second frame")

    def test_a_paused_window_draws_only_for_input(self) -> None:
        window = self.view()
        window.widget("chart/newt wear")
        before = window.status()["frames"]
        self.droves("run natural_selection --days 300 --backend ref")
        window.keys("w")
        self.assertLess(window.status()["frames"] - before, 12)

    def scroll_to_card(self, name: str) -> None:
        """Until its picture and its middle are in sight: down to the end, then up."""
        for wheel in [5] * 10 + [4] * 12:
            widgets = self.window.until(lambda status: "path" in status["widgets"], "the picker")[
                "widgets"
            ]
            card = widgets.get(f"scenario/{name}")
            if card and 60 < card["box"][1] < widgets["path"]["box"][1] - 150:
                return
            self.window.click((500, 300), button=wheel, times=2)
        self.fail(f"the picker has no card for {name}")

    def test_the_picker_opens_a_scenario_and_keys_are_listed(self) -> None:
        window = self.view("")
        window.expect(dialog="picker", run=None)
        names = [line.split()[0] for line in self.droves("list")[0].splitlines()]
        for name in sorted(names, key=lambda name: name == "bench"):
            self.scroll_to_card(name)
        self.scroll_to_card("desert")
        self.shows(window.spot("picture/desert", 0.02, 0.5), (0xC8, 0xA8, 0x68), 30)
        window.click("scenario/desert")
        window.expect(dialog=None, name="Desert", paused=False)
        window.keys("space")
        window.expect(paused=True)
        window.keys("F1")
        window.expect(dialog="keys")
        window.keys("Escape")
        window.click("Scenarios")
        self.scroll_to_card("speed_race")
        window.click("scenario/speed_race")
        window.expect(name="Speed race")
        window.click("Scenarios")
        window.fill("path", "pnod.toml")
        window.notice("pnod.toml")
        window.expect(name="Speed race", dialog="picker")
        window.fill("path", "pond.toml")
        window.expect(name="Pond", dialog=None)
        self.assertEqual(window.quit(), 0)

    def test_another_scenario_does_not_take_over_the_saved_run(self) -> None:
        window = self.view("pond.toml --ticks 3 --save now.snap")
        window.expect(ticks=3)
        window.click("Scenarios")
        window.click("scenario/desert")
        window.expect(name="Desert")
        self.assertEqual(window.quit(), 0)
        self.assertEqual(self.hash_of("now.snap --ticks 0"), self.hash_of("pond.toml --ticks 3"))

    def test_panels_and_text_grow_with_the_scale(self) -> None:
        heights = []
        for scale in (100, 200):
            window = self.view(f"pond.toml --ticks 0 --scale {scale}")
            _, top, _, bottom = window.widget("Step")["box"]
            heights.append(bottom - top)
            window.click(window.place(30, 25))
            window.widget("inspected", "newt 1")
            window.kill()
        self.assertEqual(heights[1], 2 * heights[0])


class Time(WindowTest):
    def test_watching_changes_nothing(self) -> None:
        window = self.view("natural_selection --seed 5 --days 2 --save now.snap")
        start = window.expect(days=2, paused=True)["ticks"]
        self.assertEqual(self.hash_now(), self.hash_of("natural_selection --seed 5 --days 2"))
        self.droves("run now.snap --ticks 0 --dump blob=blobs.csv")
        blob = self.rows("blobs.csv")[0]
        window.click(window.place(float(blob["x"]), float(blob["y"])))
        window.widget("inspected")
        window.keys("c", "space")
        window.until(lambda status: status["run"]["ticks"] > start + 10, "play")
        window.click("Flat out")
        window.until(lambda status: status["run"]["days"] > 4, "more days")
        window.click("play")
        ticks = window.expect(paused=True, speed=None)["ticks"]
        self.assertEqual(window.quit(), 0)
        self.assertEqual(
            self.hash_of("now.snap --ticks 0"),
            self.hash_of(f"natural_selection --seed 5 --ticks {ticks}"),
        )

    def test_steps_speeds_and_the_timeline(self) -> None:
        window = self.view("pond.toml --set pace=0.3 --ticks 37 --save now.snap")
        window.expect(ticks=37, paused=True, speed=60)
        window.click("Step")
        window.keys("Right", "period")
        window.expect(ticks=40)
        window.click("Faster")
        window.expect(speed=120)
        window.keys("minus", "minus")
        window.expect(speed=30)

        window.drag(window.spot("timeline", 0.9), window.spot("timeline", 0.5))
        window.expect(ticks=20, paused=True)
        self.assertEqual(self.hash_now(), self.hash_of("pond.toml --set pace=0.3 --ticks 20"))
        window.widget("chart/mean_wear", "20.5")
        self.droves("run now.snap --ticks 0 --dump newt=newts.csv")
        newt = self.rows("newts.csv")[1]
        self.shows_at(float(newt["x"]), float(newt["y"]), RED)
        for key, ticks in (("Left", 19), ("Home", 0), ("End", 40)):
            window.keys(key)
            window.expect(ticks=ticks)

    def test_the_window_answers_during_a_long_run_and_ctrl_c_saves_it(self) -> None:
        window = self.view("natural_selection --ticks 3000000000 --save now.snap")
        window.keys("F1")
        window.expect(dialog="keys", paused=False)
        window.process.send_signal(signal.SIGINT)
        self.assertEqual(window.process.wait(PATIENCE), 130)
        saved = self.result("run now.snap --ticks 0")
        self.assertEqual(saved["hash"], self.hash_of(f"natural_selection --ticks {saved['ticks']}"))


class FrenchKeyboard(WindowTest):
    def test_shortcuts_go_by_the_letter_on_the_key(self) -> None:
        subprocess.run(["setxkbmap", "-display", self.display.name, "fr"], check=True)
        key_a, key_q = 24, 38  # X's codes for where a US keyboard has Q and A.
        window = self.view()
        window.keys(f"ctrl+{key_a}", "F1")
        window.expect(dialog="keys")
        self.display.send("key", f"ctrl+{key_q}")
        self.assertEqual(window.process.wait(PATIENCE), 0)


class Inspector(WindowTest):
    def test_a_planner_shows_its_goals_and_what_each_action_lacks(self) -> None:
        self.write(
            "camp.toml",
            """world.size = 10
            [kinds.scout]
            start = 1
            place = [5, 5]
            vars = { wood = 0, fire = 0 }
            brain.type = "goap"
            goals.warm.want = "fire"
            actions.fetch = { gives = "wood", cost = 2 }
            actions.light = { needs = "wood", gives = "fire" }""",
        )
        window = self.view("camp.toml --ticks 0")
        window.click(window.place(5, 5))
        window.widget("action/fetch", "chosen")
        window.widget("action/light", "it needs 'wood'")
        window.widget("goal/warm  ·  1", "fetch, then light, at a cost of 3")

    def test_the_clicked_agent_is_selected_and_explained(self) -> None:
        window = self.view()
        window.point(window.place(15, 10))
        window.widget("tooltip", "berry 0")
        window.point(window.place(30, 25))
        window.widget("tooltip/action", "roam")
        window.widget("tooltip/wear", "1")
        window.click(window.place(30, 25))
        window.widget("inspected", "newt 1")
        window.widget("choice", "roam")
        window.widget("sense/meal", "no berry within 7")
        window.widget("sense/mate", "no matching newt within 7")
        window.widget("value/wear", "1")

        window.click(window.place(10, 10))
        window.widget("inspected", "newt 0")
        window.widget("choice", "eat")
        window.widget("action/roam", "0.25")
        window.widget("sense/meal", "berry 0, 5 away")
        window.widget("letter/3", "A")
        self.assertRegex(window.widget("dna hash")["text"], "^[0-9a-f]{8}$")
        self.shows(window.spot("likeness"), RED)
        window.point((1, 1))
        # The sense circle is a veil of 22 parts in 255, and a yellow line runs to the target.
        veiled = tuple(g + (w - g) * 22 // 255 for g, w in zip(GROUND, WHITE, strict=True))
        self.shows_at(10, 16.3, veiled, 5)
        self.shows_at(10, 17.7, GROUND, 5)
        self.shows_at(13.2, 10, (0xFF, 0xC9, 0x4D), 70)
        window.click("sense/meal")
        window.widget("inspected", "berry 0")
        window.click(window.place(20, 35))
        window.gone("inspected")

    def test_walls_and_the_path_round_them_are_drawn(self) -> None:
        self.write("walled.toml", WALLED)
        window = self.view("walled.toml --ticks 0")
        window.expect(ticks=0)
        self.shows_at(20.5, 10, (56, 56, 56), 25)
        self.shows_at(20.5, 35, (160, 160, 160), 25)
        window.click(window.place(19.5, 5))
        window.widget("inspected")
        window.point((1, 1))
        # Down beside the wall, and up again on its far side.
        self.shows_at(19.5, 20, PATH, 60)
        self.shows_at(21.5, 20, PATH, 60)

    def test_the_camera_follows_the_selected_agent(self) -> None:
        window = self.view("pond.toml --set pace=0.5 --ticks 0")
        window.click(window.place(30, 25))
        window.click("board", button=4, times=8)
        window.keys("Right", "Right", "Right")
        window.expect(ticks=3)
        self.droves("run pond.toml --set pace=0.5 --ticks 3 --dump newt=newts.csv")
        newt = self.rows("newts.csv")[1]
        x, y, _ = window.expect()["camera"]
        self.assertAlmostEqual(x, float(newt["x"]), places=3)
        self.assertAlmostEqual(y, float(newt["y"]), places=3)
        self.shows(window.spot("board"), RED, 30)

    def test_agents_are_dropped_and_removed(self) -> None:
        window = self.view()
        window.click("Drop")
        window.click(window.place(8, 30))
        window.expect(counts={"berry": 1, "newt": 3})
        self.shows_at(8, 30, RED)
        window.keys("3")
        window.click(window.place(15, 10))
        window.expect(counts={"berry": 0, "newt": 3})
        self.shows_at(15, 10, GROUND)
        window.keys("1")
        window.click(window.place(30, 25))
        window.widget("inspected", "newt 1")
        window.keys("Delete")
        window.widget("absent")
        self.shows_at(30, 25, GROUND)
        self.shows_at(10, 10, RED)
