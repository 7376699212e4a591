"""Scenarios whose answers are known."""

from program import ProgramTest

# A Galton-Watson process: on each day a cell splits with chance `birth`, or else dies. At the
# limit, dying out is already far less likely than any test could notice.
CELLS = """\
[params]
birth = { value = 0.6, min = 0, max = 1 }

[world]
day = 1

[kinds.cell]
start = 3
limit = 60
rules = [{ when = "random() < birth", do = ["breed()", "breed()"] }, { do = "die()" }]
"""


def extinction(birth: float) -> float:
    """The chance that all three lines of cells ever die out."""
    return min(1, (1 - birth) / birth) ** 3


def birth_for(chance: float) -> float:
    """The inverse of `extinction`."""
    return float(1 / (1 + chance ** (1 / 3)))


# With no chance in it: after day d, `level` is d * (rise + lift - fall).
TANK = """\
name = "Tank"

[params]
rise = { value = 2, min = 0, max = 100 }
lift = { value = 2, min = 0, max = 100 }
fall = { value = 3, min = 0, max = 100 }
paint = { value = 1, min = 0, max = 2 }

[world]
day = 2
vars = { water = 0, shade = "paint" }
rules = [{ on = "dusk", do = "water += rise + lift - fall" }]

[kinds.duck]
start = 2
vars = { size = "1 + index" }

[kinds.ghost]
start = 0
vars = { chill = 1 }

[metrics]
level = "world.water"
chill = "mean(ghost, chill)"
shade = "world.shade"
"""

# Each bug asks for `brood` more on every tick after the second.
BUGS = """\
[params]
brood = 0
founders = 4

[world]
day = 2

[kinds.bug]
start = "founders"
rules = [{ when = "tick >= 2", do = "spawn(bug, brood)" }]

[expect]
early = { always = "bug > 0", until = 1 }
lasts = "bug > 0"
"""

# Days end at different ticks in each world, and some worlds die out.
MIXED = "desert --vary side=30,50,90 --vary food_per_day=10:30:10 --days 6"


class LabTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("tank.toml", TANK)
        self.write("bugs.toml", BUGS)

    def expect(self, base: str, *lines: str, name: str = "a.toml") -> None:
        self.write(name, base + "\n[expect]\n" + "\n".join(lines) + "\n")
