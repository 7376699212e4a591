"""A scenario whose picture can be worked out by hand, and a test that opens a window on it."""

import shlex
from typing import ClassVar

from pictures import Color, alike
from program import PROGRAM, ProgramTest
from screen import Display, Pixel, Window

# Until `pace` is raised nothing moves. Newt 0 is at (10, 10) and sees the berry; newt 1, at
# (30, 25), sees nothing.
POND = """\
name = "Pond"

[params]
pace = { value = 0, min = 0, max = 1, help = "Distance a tick" } # keep this comment
greenness = { value = 0, min = 0, max = 255 }

[curves]
keen = [[0, 0], [0.5, 0.5], [1, 1]]

[world]
size = [40, 40]
day = 10
ground = "#204060"

[kinds.berry]
start = 1
place = [15, 10]
look = { shape = "square", size = 2, color = "#ffff00" }

[kinds.newt]
start = 2
place = ["10 + 20 * index", "10 + 15 * index"]
speed = "pace"
dna = { start = "AAAA" }
genes = { girth = { start = 4, min = 2, max = 8 } }
vars = { wear = "index" }
look = { size = "girth", color = ["255 - 85 * dna(0)", "greenness", "85 * dna(0)"] }
senses.meal = { of = "berry", within = 7 }
senses.mate = { of = "newt", within = 7, where = "other.wear > 99" }
actions.eat = { target = "meal", consider = ["keen(0.5)", "0.8"] }
actions.roam = { move = "wander", weight = 0.25, when = "not mate" }
rules = [{ do = "wear += 1" }]

[metrics]
mean_girth = "mean(newt, girth)"
mean_wear = "mean(newt, wear)"
"""
GROUND = (0x20, 0x40, 0x60)
BACKDROP = (0x0D, 0x10, 0x16)
RED = (255, 0, 0)
YELLOW = (255, 255, 0)
BLUE = (0, 0, 255)


class WindowTest(ProgramTest):
    display: ClassVar[Display]
    window: Window

    @classmethod
    def setUpClass(cls) -> None:
        cls.display = Display(1000, 680)
        cls.addClassCleanup(cls.display.close)

    def setUp(self) -> None:
        super().setUp()
        self.write("pond.toml", POND)

    def view(self, arguments: str = "pond.toml --ticks 0") -> Window:
        command = [PROGRAM, "view", *shlex.split(arguments)]
        # More threads for the software renderer would only spend more of a shared processor.
        self.window = Window(
            self.display, command, self.folder, CUDA_VISIBLE_DEVICES="", LP_NUM_THREADS="0"
        )
        self.addCleanup(self.window.kill)
        return self.window

    def shows(self, pixel: Pixel, color: Color, tolerance: int = 12) -> None:
        self.window.wait(
            lambda: alike(self.display.picture().at(*pixel), color, tolerance),
            f"{color} at {pixel}",
        )

    def shows_at(self, x: float, y: float, color: Color, tolerance: int = 12) -> None:
        self.shows(self.window.place(x, y), color, tolerance)

    def hash_of(self, arguments: str) -> str:
        return str(self.result(f"run {arguments}")["hash"])

    def hash_now(self) -> str:
        """For a window that was opened with `--save now.snap`."""
        snapshot = self.folder / "now.snap"
        snapshot.unlink(missing_ok=True)
        self.window.keys("ctrl+s")
        self.window.wait(snapshot.exists, "the snapshot")
        return self.hash_of("now.snap --ticks 0")
