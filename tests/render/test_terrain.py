"""Terrain in the real window."""

from pictures import Picture
from pond import WindowTest

SHORE = """
params.sea = { value = 0, min = 0, max = 1 }
world.size = [20, 20]
terrain = { height = "level.png", sea = "sea" }
kinds.post = { start = 1, place = [1, 1] }
"""
YARD = """
world = { size = [20, 20], ground = "#c0c0c0" }
terrain = { tile = 2, blocked = "cell.wall" }
kinds.cell = { grid = 2, look.size = 0, vars.wall = 0 }
kinds.ant = { start = 1, place = [1, 1], actions.roam = { move = "wander" } }
metrics.walls = "sum(cell, wall)"
"""
MEADOW, SEA = (124, 168, 78), (30, 78, 128)


class Terrain(WindowTest):
    def test_a_param_that_shapes_the_terrain_redraws_it(self) -> None:
        (self.folder / "level.png").write_bytes(Picture(2, [bytes([51] * 6)] * 2).png())
        self.write("shore.toml", SHORE)
        window = self.view("shore.toml --ticks 2")
        window.expect(ticks=2)
        self.shows_at(10, 10, MEADOW)
        window.fill("sea/field", "0.5")
        self.shows_at(10, 10, SEA)
        window.expect(ticks=2)

    def test_a_stroke_paints_walls_and_another_takes_them_down(self):
        self.write("yard.toml", YARD)
        window = self.view("yard.toml --ticks 1 --save now.snap")
        window.expect(ticks=1)
        self.shows_at(9, 11, (192, 192, 192))
        window.keys("4")
        window.drag(window.place(5, 11), window.place(13, 11))
        window.drag(window.place(11, 11), window.place(15, 11))
        window.wait(lambda: self.display.picture().at(*window.place(9, 11))[0] < 150, "a wall")
        self.shows_at(13, 11, (192, 192, 192))
        self.hash_now()
        self.assertEqual(self.result("run now.snap --ticks 0")["metrics"]["walls"], 3)
