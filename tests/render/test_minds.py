"""Needs, bags, links, orders and steering in the real window; night, rain and grids in pictures."""

from farm import FARM
from pictures import Picture, alike, read_png
from pond import BACKDROP, BLUE, GROUND, RED, YELLOW, WindowTest
from program import ProgramTest
from test_director import FORTS

GREEN = (0, 255, 0)
# Green and blue columns. The last is cut short, and the grid's name sorts after the stone's.
TILES = """\
[params]
side = 10
girth = 4

[world]
size = [44, 40]
ground = "#ff00ff"

[kinds.stone]
start = 1
place = [19, 14]
look = { size = "girth", color = "#ff0000" }

[kinds.turf]
grid = "side"
derived = { odd = "floor(x / 10) % 2" }
look = { color = [0, "255 - 255 * odd", "255 * odd"] }
"""


class Bands(WindowTest):
    def test_each_ward_has_a_gauge_and_a_chart_that_selects_it(self) -> None:
        self.write("forts.toml", FORTS)
        window = self.view("forts.toml --days 5")
        window.expect(days=5, paused=True)
        window.widget("gauge/might/fort 0", "inside")
        window.widget("gauge/might/fort 1", "stuck")
        window.widget("chart/fort 0", "10")
        window.click("chart/fort 1")
        window.widget("inspected", "fort 1")


class Inspector(WindowTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("farm.toml", FARM)

    def test_needs_bags_and_links_that_can_be_followed(self) -> None:
        window = self.view("farm.toml --ticks 1")
        window.expect(ticks=1, paused=True)
        window.click(window.place(10, 10))
        window.widget("need/thirst", "unmet")
        window.widget("need/cheer", "met")
        bar = window.spot("need/thirst", 0.4)
        red, green, _ = self.display.picture().at(*bar)
        self.assertGreater(red, 2 * green)
        window.widget("bag/sack", "3 of 4 slots")
        for slot, holds in enumerate(("corn 6", "corn 2", "wood 1")):
            window.widget(f"bag/sack/{slot}", holds)
        window.click("link/home/hut 0")
        window.click("link/home of/farmer 1")
        window.widget("inspected", "farmer 1")
        window.widget("need/thirst", "met")
        window.point(window.place(30, 10))
        window.widget("tooltip/job", "reaper")

    def test_orders_and_steering_are_obeyed_rewound_and_replayed(self) -> None:
        window = self.view("farm.toml --ticks 1 --save now.snap")
        window.expect(ticks=1, paused=True)
        window.click(window.place(10, 10))
        window.choose("order", "whistle")
        window.widget("order", "Under orders: whistle")

        # The farmer cannot be steered, so the only player is.
        window.click(window.place(26, 25), button=3)
        window.keys("Right")
        self.shows_at(26, 25, YELLOW, 60)  # The farmer's senses pale it.
        window.widget("choice", "whistle")
        window.keys("j", "Right")
        self.shows_at(20, 25, YELLOW, 60)  # Three times its size.
        window.expect(ticks=3)
        steered = self.hash_now()
        replay = self.result("replay now.snap")
        self.assertEqual((replay["same"], replay["commands"]), (True, 3))
        window.keys("Home")
        window.widget("order", "Give an order")
        window.keys("End")
        window.expect(ticks=3)
        self.assertEqual(self.hash_now(), steered)
        window.choose("order", "rest")
        window.notice("drops the order to 'rest', because when")

    def test_cells_take_only_the_clicks_that_nobody_else_would_and_are_fixed(self) -> None:
        self.write("tiles.toml", TILES)
        window = self.view("tiles.toml --ticks 0")
        window.click(window.place(21.2, 14))  # Just off the stone.
        window.widget("inspected", "stone 0")
        window.click(window.place(29.5, 0.5))
        window.widget("inspected", "turf 2")
        window.keys("Delete")
        window.notice("cells are fixed")
        window.keys("l")
        window.notice("nobody to steer")

    def test_a_saved_roster_is_reloaded(self) -> None:
        self.write("folk.csv", "x,y\n5,5\n")
        self.write("folk.toml", '[kinds.person]\nstart = { file = "folk.csv" }\n')
        window = self.view("folk.toml --ticks 0")
        window.expect(counts={"person": 1})
        self.write("folk.csv", "x,y\n5,5\n6,6\n")
        window.notice("reloaded")
        window.click("Restart")
        window.expect(counts={"person": 2})


class Pictures(ProgramTest):
    def render(self, text: str, flags: str) -> Picture:
        self.write("a.toml", text)
        self.droves(f"render a.toml --ticks 0 --size 200x200 --png a.png {flags}")
        return read_png((self.folder / "a.png").read_bytes())

    def test_night_darkens_the_world_but_not_a_colouring(self) -> None:
        ground, farmer = (170, 170), (53, 53)
        day, dusk, night = (self.render(FARM, f"--set gloom={gloom}") for gloom in (0, 0.5, 1))
        self.assertAlmostEqual(day.at(*ground)[2], GROUND[2], delta=4)
        for pixel in (ground, farmer):
            by_day, at_dusk, at_night = (sum(one.at(*pixel)) for one in (day, dusk, night))
            self.assertLess(at_night, 0.6 * by_day)
            self.assertAlmostEqual(at_dusk, (by_day + at_night) / 2, delta=3)
        self.assertEqual(
            self.render(FARM, "--color thirst --set gloom=1 --set wet=1"),
            self.render(FARM, "--color thirst"),
        )

    def test_more_rain_has_more_streaks(self) -> None:
        def pale_pixels(wet: float) -> int:
            empty = self.render(FARM, f"--set wet={wet}").part(10, 90, 190, 135)
            return sum(red > 80 for row in empty.rows for red in row[::3])

        dry, drizzle, downpour = map(pale_pixels, (0, 0.3, 1))
        self.assertEqual(dry, 0)
        self.assertTrue(0 < drizzle < downpour, (drizzle, downpour))

    def test_a_large_thing_lies_under_a_small_one_whatever_their_names(self) -> None:
        thing = '[kinds.{}]\nstart = 1\nplace = [50, 50]\nlook = {{ size = {}, color = "{}" }}\n'
        scene = thing.format("bed", 10, "#ff0000") + thing.format("house", 40, "#0000ff")
        picture = self.render(f"[world]\nsize = [100, 100]\n{scene}", "")
        self.assertTrue(alike(picture.at(100, 100), RED) and alike(picture.at(120, 112), BLUE, 30))

    def test_cells_are_flat_tiles_under_the_others_with_no_gaps_at_any_size(self) -> None:
        scale = 0.94 * 200 / 44

        def pixel(x: float, y: float) -> tuple[float, float]:
            return 100 + (x - 22) * scale, 100 + (y - 20) * scale

        for side in (10, 1, 0.2):
            picture = self.render(TILES, f"--set side={side}")
            inside = picture.part(*pixel(0.3, 0.3), *pixel(43.8, 39.8))
            self.assertEqual(inside.count((255, 0, 255), 100), 0)
            places = {(1, 1): GREEN, (9, 9): GREEN, (39.3, 5): BLUE, (41, 5): GREEN}
            for place, color in {**places, (45, 5): BACKDROP}.items():
                self.assertEqual(picture.at(*pixel(*place)), color, (side, place))
            self.assertGreater(picture.count(RED, 60), 100)
        specks = self.render(TILES, "--set girth=0.1")  # So small that it is a density map.
        self.assertGreater(specks.at(*pixel(19, 14))[0], 100)
