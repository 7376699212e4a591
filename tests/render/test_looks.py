"""Icons, images and captions, in the pictures of `render`."""

import math

from pictures import Color, Picture, alike
from program import ENVIRONMENT
from test_headless import Headless

RED, GREEN, BLUE, YELLOW = (250, 0, 0), (0, 250, 0), (0, 0, 250), (250, 250, 0)
BLACK, WHITE = (0, 0, 0), (255, 255, 255)

# In a picture of 100 by 100, the agent is 40 pixels wide and in the middle.
ONE = """
world = {{ size = [47, 47], ground = "{ground}" }}
[kinds.thing]
start = 1
place = [23.5, 23.5]
actions.stand = {{}}
look = {{ size = 20, {look} }}
rules = [{{ on = "birth", do = "heading = {heading}" }}]
"""

# In a picture of 500 by 500, a unit is 10 pixels, and the agents are at 150 and 350 across.
PAIR = """
world = { size = [47, 47], ground = "#ffffff" }
[kinds.thing]
start = 2
place = ["13.5 + 20 * index", 23.5]
look = { size = 2, color = "#ff0000" }
actions.stand = { when = "id == 0" }
"""


def quarters(*colors: Color) -> bytes:
    rows = [bytes(colors[y // 4 * 2] * 4 + colors[y // 4 * 2 + 1] * 4) for y in range(8)]
    return Picture(8, rows).png()


class Sprites(Headless):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "four.png").write_bytes(quarters(RED, GREEN, BLUE, YELLOW))
        (self.folder / "white.png").write_bytes(quarters(*[WHITE] * 4))

    def one(
        self, look: str, heading: float = 0, ground: str = "#000000", flags: str = ""
    ) -> Picture:
        self.write("one.toml", ONE.format(look=look, heading=heading, ground=ground))
        return self.render(f"one.toml --ticks 0 --size 100x100 {flags}")

    def assert_quarters(self, picture: Picture, *colors: Color) -> None:
        for place, color in zip(((40, 40), (60, 40), (40, 60), (60, 60)), colors, strict=True):
            self.assert_color(picture.at(*place), color)

    def test_an_image_fills_its_size_and_follows_the_heading(self) -> None:
        upright = self.one("image = 'four.png'")
        self.assert_quarters(upright, RED, GREEN, BLUE, YELLOW)
        self.assert_color(upright.at(32, 32), RED)
        self.assert_color(upright.at(27, 40), BLACK)
        for facing, heading, colors in (
            ("right", math.pi, (GREEN, RED, YELLOW, BLUE)),
            ("left", 0, (GREEN, RED, YELLOW, BLUE)),
            ("front", math.pi, (RED, GREEN, BLUE, YELLOW)),
            ("up", -math.pi / 2, (RED, GREEN, BLUE, YELLOW)),
            ("up", 0, (BLUE, RED, YELLOW, GREEN)),
        ):
            with self.subTest(facing=facing, heading=heading):
                picture = self.one(f"image = 'four.png', facing = '{facing}'", heading)
                self.assert_quarters(picture, *colors)

    def test_a_snapshot_keeps_its_images(self) -> None:
        look = "image = ['white.png', 'four.png'], frame = 1"
        before = self.one(look, flags="--save one.snap")
        for name in ("four.png", "white.png", "one.toml"):
            (self.folder / name).unlink()
        self.assertEqual(self.render("one.snap --ticks 0 --size 100x100"), before)
        self.assert_quarters(before, RED, GREEN, BLUE, YELLOW)

    def test_no_output_replaces_an_image(self) -> None:
        self.one("image = 'four.png'")
        self.refuses("render one.toml --png four.png", "would overwrite")

    def test_a_frame_is_clamped_and_may_be_the_shape_on_every_back_end(self) -> None:
        names = ["white.png", *[""] * 39, "four.png"]
        for frame, color in ((-3, WHITE), (1.9, (0, 0, 255)), (40, RED), (1e30, RED)):
            for backend in ("ref", "cpu", "cuda-on-host"):
                look = f"image = {names}, frame = '{frame} + id', color = '#0000ff', tint = false"
                picture = self.one(look, flags=f"--backend {backend}")
                self.assert_color(picture.at(46, 46), color, 30)

    def test_an_icon_has_its_own_colours_unless_it_is_tinted(self) -> None:
        red, green, blue = self.one("icon = 'green_square'").at(50, 50)
        self.assertGreater(green, max(red, blue) + 30)
        self.assert_color(
            self.one("icon = 'green_square', color = '#c000c0'").at(50, 50), (192, 0, 192), 25
        )

    def test_an_icon_has_an_outline_on_a_ground_of_its_own_colour(self) -> None:
        for color, ground in (("#ffffff", WHITE), ("#000000", BLACK)):
            picture = self.one(f"icon = 'green_square', color = '{color}'", ground=color)
            across = [picture.at(x, 50) for x in range(25, 38)]
            self.assertFalse(all(alike(pixel, ground, 100) for pixel in across), color)

    def test_a_sequence_of_emoji_is_one_icon(self) -> None:
        pictures = [self.one(f"icon = '{name}'") for name in ("farmer", "person", "")]
        self.assertNotEqual(pictures[0], pictures[1])
        self.assertNotEqual(pictures[0], pictures[2])

    def test_a_sprite_of_a_few_pixels_is_drawn_as_the_shape(self) -> None:
        for size, is_shape in ((16, True), (24, False)):  # 6.4 and 9.6 pixels wide.
            flags = f"--ticks 0 --size {size}x{size}"
            self.one("icon = 'wolf'")
            with_icon = self.render(f"one.toml {flags}")
            self.one("shape = 'disc'")
            self.assertEqual(with_icon == self.render(f"one.toml {flags}"), is_shape)

    def test_without_the_font_it_says_so_and_draws_shapes(self) -> None:
        shape = self.one("shape = 'disc'")
        ENVIRONMENT["DROVES_ICON_FONT"] = str(self.folder / "none.ttf")
        self.assertEqual(self.one("icon = 'wolf'"), shape)
        said = self.droves("render one.toml --ticks 0 --size 99x99 --png a.png")[1]
        self.assertIn("fonts-noto-color-emoji", said)


class Captions(Headless):
    def pair(self, flags: str = "", more: str = "") -> Picture:
        self.write("pair.toml", PAIR + more)
        return self.render(f"pair.toml --ticks 2 --size 500x500 {flags}")

    def is_marked(self, picture: Picture, x: int, y: int) -> bool:
        part = picture.part(x - 12, y - 4, x + 12, y + 4)
        return part.count(WHITE) < 24 * 8

    def test_one_that_acts_has_a_label_until_it_is_too_small(self) -> None:
        picture = self.pair()
        self.assertTrue(self.is_marked(picture, 150, 229))
        self.assertFalse(self.is_marked(picture, 350, 229))
        self.assertFalse(self.is_marked(self.pair("--zoom 0.5"), 200, 234))

    def test_a_plain_picture_has_no_legend_or_labels(self) -> None:
        self.assertTrue(self.is_marked(self.pair(), 45, 24))
        plain = self.pair("--plain")
        self.assertFalse(self.is_marked(plain, 45, 24) or self.is_marked(plain, 150, 229))

    def test_an_event_is_a_line_or_a_ring_that_fades(self) -> None:
        def emitting(other: str, tick: int) -> Picture:
            more = "senses.it = { of = 'thing', within = 99 }\n"
            rule = f"""when = "tick == 0 and id == 1", do = "emit('shot', {other})\""""
            self.write("pair.toml", f"{PAIR}{more}rules = [{{ {rule} }}]")
            return self.render(f"pair.toml --ticks {tick} --size 500x500")

        tracer = (0xFF, 0x6B, 0x6B)
        line, ring = emitting("it", 1), emitting("none", 4)
        self.assertGreater(line.part(240, 247, 260, 253).count(tracer, 40), 15)
        self.assertGreater(line.part(0, 0, 300, 40).count(tracer, 40), 15)  # In the legend.
        self.assertFalse(self.is_marked(ring, 250, 250))
        self.assertTrue(self.is_marked(ring, 350, 266))  # Its radius is 10 * (1 + 2 * 0.3).
        self.assertTrue(self.is_marked(emitting("it", 10), 250, 250))
        self.assertFalse(self.is_marked(emitting("it", 11), 250, 250))

    def test_tracers_and_a_lineage_share_the_events(self) -> None:
        flags = "wolf_sheep --ticks 9"
        drawn = self.render(f"{flags} --size 480x99 --lineage drawn.csv")
        self.droves(f"run {flags} --lineage plain.csv")
        self.assertIn("wolf.eat", self.read("plain.csv"))
        self.assertEqual(self.read("drawn.csv"), self.read("plain.csv"))
        self.assertEqual(drawn, self.render(f"{flags} --size 480x99"))

    def test_zoom_and_at_aim_the_camera(self) -> None:
        picture = self.pair("--plain --zoom 4 --at 33.5,25.5")
        self.assert_color(picture.at(250, 170), (255, 0, 0), 30)
        self.assert_color(picture.at(250, 240), WHITE)
        self.refuses("render pair.toml --png a.png --zoom 0", "--zoom")
        self.refuses("render pair.toml --png a.png --at 3", "X,Y")
