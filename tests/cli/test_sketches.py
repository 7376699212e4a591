"""Maps that a scenario holds in its own text: rows of symbols, and a road."""

import math
import re
import shutil

from program import ROOT, ProgramTest

MAZE = """\
[terrain]
rows = ["..#.", ".~#g"]
tile = 2
[terrain.symbols]
"." = {}
"#" = { color = "#102030", wall = 1, height = 0.25 }
"~" = { biome = "lake" }
g = { gold = "2 * 3" }
"""
# Twelve points round (50, 50), at a distance of 30.
POINTS = [
    [50 + 30 * math.cos(n * math.pi / 6), 50 + 30 * math.sin(n * math.pi / 6)] for n in range(12)
]
RING = f"[terrain]\ntile = 0.5\nroad = {{ width = 6, points = {POINTS} }}\n"
RADIUS = 30 * (2 + math.cos(math.pi / 6)) / 3


class Sketches(ProgramTest):
    def measure(self, terrain: str, *exprs: str) -> list[float]:
        metrics = "".join(f'm{nth:02} = "{expr}"\n' for nth, expr in enumerate(exprs))
        self.write("a.toml", f"{terrain}[metrics]\n{metrics}")
        fast, plain = (self.result(f"run a.toml --ticks 1 --backend {b}") for b in ("cpu", "ref"))
        self.assertEqual(fast["metrics"], plain["metrics"])
        return list(fast["metrics"].values())

    def test_each_symbol_gives_its_tiles_their_values(self) -> None:
        readings = {
            "world.width": 8,
            "world.height": 4,
            "ground.wall(5, 1)": 1,
            "ground.wall(3.9, 1)": 0,
            "ground.gold(7, 3)": 6,
            "ground.gold(7, 1)": 0,
            "ground.green(5, 3)": 32,
            "round(100 * ground.height(5, 3))": 25,
            "ground.water(3, 3)": 1,
            "ground.biome(1, 1) == 'meadow'": 1,
        }
        self.assertEqual(self.measure(MAZE, *readings), list(readings.values()))

    def test_symbols_can_be_walls_and_places(self) -> None:
        maze = MAZE.replace("tile = 2", 'blocked = "ground.wall"')
        self.write(
            "a.toml",
            maze + '[kinds.rat]\nstart = 20\nplace = { where = "ground.gold" }\n'
            'actions.roam = { move = "wander" }\n[metrics]\nleast = "lowest(rat, x)"\n',
        )
        self.assertGreaterEqual(self.result("run a.toml --ticks 30")["metrics"]["least"], 3)

    def test_a_road_is_read_by_place_and_by_distance(self) -> None:
        # It begins halfway between the last point and the first, at -15 degrees.
        length = 2 * math.pi * RADIUS
        readings = {
            "ground.road_length": (length, 0.1),
            "ground.road_width": (6, 0),
            f"ground.road_x({length * 7 / 24})": (50, 0.3),
            f"ground.road_y({length * 7 / 24})": (50 + RADIUS, 0.05),
            f"ground.road_y({length * -17 / 24})": (50 + RADIUS, 0.05),
            "ground.road_bend(1000)": (1 / RADIUS, 0.002),
            f"ground.road_along(50, {52 + RADIUS})": (length * 7 / 24, 0.6),
            f"ground.road_along(50, {57 + RADIUS})": (-1, 0),
            f"ground.green(50, {50 + RADIUS})": (76, 0),
            "ground.green(50, 50)": (128, 0),
        }
        for expr, value in zip(readings, self.measure(RING, *readings), strict=True):
            self.assertAlmostEqual(value, readings[expr][0], delta=readings[expr][1], msg=expr)

    def test_faults_are_named_where_they_are(self) -> None:
        reads = '[metrics]\nm = "ground.{}"\n'.format
        road = "[terrain.road]\npoints = {}\n".format
        faults = {
            MAZE.replace(".~#g", ".~é"): "a.toml:2:20: error: 'é' is not among",
            MAZE.replace(".~#g", ".~#"): "this row is 3 long, and the first is 4",
            MAZE.replace('["..#.", ".~#g"]', '"..#."'): "a list of strings",
            MAZE.replace('["..#.", ".~#g"]', '[""]'): "0 by 1 symbols",
            MAZE.replace("..#.", "." * 4097).replace(', ".~#g"', ""): "from 1 to 4096",
            MAZE + "gg = {}": "one ASCII character, not 'gg'",
            MAZE + "h = { slope = 1 }": "cannot set 'slope'",
            MAZE + "h = { colour = 1 }": "spelt 'color'",
            MAZE + "h = { height = 2 }": "from 0 to 1",
            MAZE + reads("wal(1, 1)"): "did you mean 'wall'",
            "world.size = 9\n" + MAZE.replace("tile = 2", ""): "4 by 2 symbols",
            MAZE.replace("tile = 2", "generate = {}"): "either 'rows' or 'generate'",
            "[terrain]\nsymbols = {}": "'symbols' needs 'rows'",
            road("[[1, 1], [9, 9]]"): "from 3 to 1000 places",
            road("[[1, 1], [9, 9], [1, 5, 9]]"): "from 3 to 1000 places",
            road("[[5, 5], [5, 5], [5, 5]]"): "longer than it is wide",
            road("[[5, 5], [300, 5], [5, 50]]"): "leaves the world",
            road("[[5, 5], [inf, 5], [5, 50]]"): "leaves the world",
            road("[[10, 10], [90, 0], [50, 3e38], [50, 40], [11, 50]]"): "towards (50, 3e+38)",
            RING + reads("road_x"): "with a distance along the road",
            RING + reads("road_length(1)"): "takes no brackets",
            "[terrain]\n" + reads("road_length"): "the ground has no 'road_length'",
        }
        for text, cause in faults.items():
            with self.subTest(cause):
                self.write("a.toml", text)
                self.refuses("check a.toml", "a.toml:", cause)

    def test_nan_is_refused_in_each_number_that_shapes_a_map(self) -> None:
        for terrain in (
            "tile = 1",
            "generate = { players = 2, land = 0.5, rivers = 1 }",
            "road = { width = 6, points = [[10, 10], [90, 0], [90, 50], [50, 40], [11, 50]] }",
            "symbols.o = { height = 1, own = 2 }, rows = ['o'], starts = [[1, 1]]",
        ):
            text = f"world.size = [100, 100]\nterrain = {{ {terrain} }}"
            self.write("a.toml", text)
            self.droves("check a.toml")
            for number in re.finditer(r"\d[\d.]*", text):
                with self.subTest(text[: number.end()]):
                    self.write("a.toml", f"{text[: number.start()]}'0/0'{text[number.end() :]}")
                    self.refuses("check a.toml", "a.toml:", "nan")

    def test_a_fault_in_the_map_is_not_blamed_on_what_reads_it(self) -> None:
        self.write("a.toml", MAZE.replace(".~#g", "?") + '[metrics]\nm = "ground.wall(1, 1)"')
        self.assertEqual(self.droves("check a.toml", 2)[1].count("error:"), 1)

    def test_saved_worlds_open_with_their_maps_and_carry_on(self) -> None:
        for name, players in {"track": "driver", "level": "runner"}.items():
            shutil.copy(ROOT / "tests/cli/data/generated1" / f"{name}.snap", self.folder)
            scenario = ROOT / "tests/cli/data/generated1" / f"{name}.toml"
            self.droves(f"map {name}.snap --png saved.png")
            self.droves(f"map '{scenario}' --seed 1 --png fresh.png")
            self.assertEqual(*((self.folder / f"{n}.png").read_bytes() for n in ("saved", "fresh")))
            result = self.result(f"run {name}.snap --ticks 200")
            self.assertEqual((result["ticks"], result["counts"][players]), (20 + 200, 12))
