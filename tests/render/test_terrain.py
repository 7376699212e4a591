"""Terrain in the real window."""

from pictures import Picture
from pond import WindowTest

SHORE = """
params.sea = { value = 0, min = 0, max = 1 }
world.size = [20, 20]
terrain = { height = "level.png", sea = "sea" }
kinds.post = { start = 1, place = [1, 1] }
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
