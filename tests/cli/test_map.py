"""Terrain in a scenario, designers' images, and `droves map`."""

import json
import struct
import zlib
from collections.abc import Callable, Iterable, Sequence

from program import HOST_BACKENDS, ROOT, ProgramTest

GREY, COLOR, PALETTE, GREY_ALPHA, COLOR_ALPHA = 0, 2, 3, 4, 6
SIGNATURE = b"\x89PNG\r\n\x1a\n"


def chunk(name: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def png(
    width: int,
    height: int,
    depth: int,
    form: int,
    rows: Sequence[Iterable[int]],
    extra: bytes = b"",
    interlaced: int = 0,
) -> bytes:
    header = struct.pack(">IIBBBBB", width, height, depth, form, 0, 0, interlaced)
    data = zlib.compress(b"".join(b"\0" + bytes(row) for row in rows))
    parts = (chunk(b"IHDR", header), extra, chunk(b"IDAT", data), chunk(b"IEND", b""))
    return SIGNATURE + b"".join(parts)


# Four tiles by two, each 10 units wide. The left column is sea.
HEIGHTS = [[0, 85, 85, 255], [0, 85, 170, 255]]
COLORS = [[(0, 0, 250), (10, 200, 20), (20, 90, 30), (250, 250, 250)]] * 2
READINGS = ("height", "water", "red", "green", "blue", "water_distance", "start", "start_distance")
DRAWN = f"""
[world]
size = [40, 20]
[terrain]
height = "height map.png"
[kinds.probe]
start = 8
place = ["10 * (index % 4) + 1", "10 * floor(index / 4) + 9"]
[kinds.probe.derived]
biome = "ground.biome"
east = "ground.height(x + 10, y)"
{"".join(f'{name} = "ground.{name}"{chr(10)}' for name in READINGS)}
"""

ISLANDS = """
params = { players = 3, shore = 3 }
[world]
size = [120, 90]
[terrain]
generate = { layout = "islands", players = "players" }
[kinds.camp]
place = "starts"
derived = { owner = "ground.start", walk = "ground.start_distance", slope = "ground.slope" }
[kinds.gold]
place = { rings = [1, 2, 4], width = 5 }
derived = { owner = "ground.start", ring = "floor(ground.start_distance / 5)" }
[kinds.crab]
start = 300
place = { where = "ground.biome == 'beach' and x < 60 and ground.water_distance < shore" }
speed = "1 - ground.slope"
vars = { wet = 0 }
derived = { biome = "ground.biome" }
actions.roam = { move = "wander", during = "wet += ground.water + ground.height(x + 3, y)" }
"""


def each(spell: Callable[[int], tuple[int, ...]]) -> list[bytes]:
    return [b"".join(bytes(spell(value)) for value in row) for row in HEIGHTS]


def place(row: dict[str, str]) -> list[float]:
    return [float(row["x"]), float(row["y"])]


def with_terrain(keys: str) -> str:
    return DRAWN.replace('height = "height map.png"', keys)


class Images(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.put("height map.png", png(4, 2, 8, GREY, HEIGHTS))
        self.put("paint.png", png(4, 2, 8, COLOR, [sum(row, ()) for row in COLORS]))
        self.write("drawn.toml", DRAWN)

    def put(self, name: str, data: bytes) -> None:
        (self.folder / name).write_bytes(data)

    def probes(self, scenario: str = "drawn.toml", backend: str = "cpu") -> dict[str, list[str]]:
        self.droves(f"run {scenario} --ticks 0 --backend {backend} --dump probe=probes.csv")
        return {
            name: [row[name] for row in self.rows("probes.csv")]
            for name in (*READINGS, "biome", "east")
        }

    def assert_numbers(self, texts: list[str], expected: Sequence[float]) -> None:
        self.assertEqual(
            [round(float(text), 5) for text in texts], [round(one, 5) for one in expected]
        )

    def test_every_layer_is_read_on_every_back_end(self) -> None:
        legend = '{ lake = "#0000ff", meadow = "#00ff00", forest = [0, 80, 0], snow = "#ffffff" }'
        keys = 'height = "height map.png"\ncolors = "paint.png"\n'
        keys += f"legend = {legend}\nstarts = [[15, 5], [25, 15]]"
        self.write("drawn.toml", with_terrain(keys))
        for backend in HOST_BACKENDS:
            read = self.probes(backend=backend)
            self.assert_numbers(read["height"], [0, 1 / 3, 1 / 3, 1, 0, 1 / 3, 2 / 3, 1])
            self.assert_numbers(read["east"], [1 / 3, 1 / 3, 1, 1, 1 / 3, 2 / 3, 1, 1])
            self.assertEqual(read["biome"], ["lake", "meadow", "forest", "snow"] * 2)
            self.assert_numbers(read["water"], [1, 0, 0, 0] * 2)
            self.assert_numbers(read["green"], [0, 200, 90, 250] * 2)
            self.assert_numbers(read["water_distance"], [0, 10, 20, 30] * 2)
            self.assert_numbers(read["start_distance"], [60, 0, 10, 60, 60, 10, 0, 60])
            self.assert_numbers(read["start"][:2] + read["start"][6:], [-1, 0, 1, -1])

    def test_a_torus_wraps_a_reading_and_sea_sets_the_shore(self) -> None:
        text = with_terrain('height = "height map.png"\nsea = 0.5')
        self.write("drawn.toml", text.replace("[world]", '[world]\nedges = "wrap"'))
        read = self.probes()
        self.assert_numbers(read["east"], [1 / 3, 1 / 3, 1, 0, 1 / 3, 2 / 3, 1, 0])
        self.assert_numbers(read["water"], [1, 1, 1, 0, 1, 1, 0, 0])

    def test_every_kind_of_png_reads_alike(self) -> None:
        expected = self.probes()
        greys = chunk(b"PLTE", bytes(value for value in (255, 170, 85, 0) for _ in range(3)))
        top, bottom = HEIGHTS
        for name, image in {
            "16 bits": png(4, 2, 16, GREY, each(lambda v: (v, v))),
            "2 bits": png(4, 2, 2, GREY, [[0b00010111], [0b00011011]]),
            "gamma": png(4, 2, 8, GREY, HEIGHTS, chunk(b"gAMA", struct.pack(">I", 100000))),
            "alpha": png(4, 2, 8, GREY_ALPHA, each(lambda v: (v, 7))),
            "colour": png(4, 2, 8, COLOR, each(lambda v: (v, v, v))),
            "deep colour": png(4, 2, 16, COLOR_ALPHA, each(lambda v: (v,) * 6 + (0, 0))),
            "palette": png(
                4, 2, 8, PALETTE, each(lambda v: (3 - v // 85,)), greys + chunk(b"tRNS", b"\0")
            ),
            "interlaced": png(4, 2, 8, GREY, [top[:1], top[2:3], top[1::2], bottom], interlaced=1),
        }.items():
            with self.subTest(name):
                self.put("height map.png", image)
                self.assertEqual(self.probes(), expected)

    def test_sixteen_bits_are_kept_in_order(self) -> None:
        self.put("height map.png", png(2, 1, 16, GREY, [struct.pack(">HH", 258, 40000)]))
        self.assert_numbers(self.probes()["height"][1:3], [258 / 65535, 40000 / 65535])

    def test_a_snapshot_needs_no_image(self) -> None:
        expected = self.probes()
        self.droves("run drawn.toml --ticks 1 --save drawn.snap")
        (self.folder / "height map.png").unlink()
        self.assertEqual(self.probes("drawn.snap"), expected)

    def test_a_world_with_no_size_takes_the_images(self) -> None:
        self.write("drawn.toml", '[terrain]\nheight = "height map.png"\ntile = 2.5\n[kinds.a]')
        self.assertEqual(self.result("map drawn.toml")["size"], [10, 5])

    def test_bad_images_are_named_with_the_cause(self) -> None:
        good = png(4, 2, 8, GREY, HEIGHTS)
        for cause, image in {
            "is empty": b"",
            "is not a PNG": b"hello",
            "is a JPEG": b"\xff\xd8\xff\xe0 and so on",
            "Git LFS": b"version https://git-lfs.github.com/spec/v1\n",
            "copied as text": good.replace(b"\r\n", b"\n"),
            "cut short": good[:50],
            "damaged": good[:45] + b"\xff\xff" + good[47:],
            "100000 by 50000 pixels": png(100000, 50000, 8, GREY, []),
            "not the shape of a world of 40 by 20": png(9, 9, 8, GREY, [[0] * 9] * 9),
        }.items():
            self.put("height map.png", image)
            self.refuses("map drawn.toml", "drawn.toml:5:", "height map.png", cause)

    def test_mistakes_in_the_table(self) -> None:
        self.put("small.png", png(2, 1, 8, GREY, [[0, 0]]))
        image = 'height = "height map.png"\n'
        for keys, cause in {
            'height = "nowhere.png"': "cannot read 'nowhere.png'",
            image + 'colors = "small.png"': "is 2 by 1 pixels, but 'height map.png' is 4 by 2",
            image + "starts = [[1, 1]]": "is on sea",
            image + "starts = [[41, 1]]": "outside the world",
            image + "starts = [15, 5]": "a list of places",
            image + 'legend = { forrest = "#000000" }': "did you mean 'forest'",
            image + "generate = {}": "belongs to a map from images",
            "sea = 0.3": "needs an image",
        }.items():
            self.write("drawn.toml", with_terrain(keys))
            self.refuses("check drawn.toml", cause)

    def test_no_output_replaces_an_image(self) -> None:
        self.refuses("map drawn.toml --heightmap 'height map.png'", "an input")


PAINTS = {
    "sea": (32, 80, 160),
    "meadow": (112, 176, 64),
    "beach": (232, 216, 164),
    "river": (40, 60, 220),
    "mountain": (96, 96, 96),
    "forest": (16, 64, 16),
}
LEGEND = "legend = { " + ", ".join(f"{name} = {list(rgb)}" for name, rgb in PAINTS.items()) + " }"
SIDE = 30
TILES = [(x, y) for y in range(SIDE) for x in range(SIDE)]


def blend(shares: dict[str, float], gamma: float = 1) -> tuple[int, ...]:
    return tuple(
        round(
            sum(share * PAINTS[name][i] ** gamma for name, share in shares.items()) ** (1 / gamma)
        )
        for i in range(3)
    )


class Tiles(ProgramTest):
    def draw(self, form: int, pixel: Callable[[int, int], Iterable[int]], depth: int = 8) -> None:
        rows = [[byte for x in range(SIDE) for byte in pixel(x, y)] for y in range(SIDE)]
        (self.folder / "map.png").write_bytes(png(SIDE, SIDE, depth, form, rows))

    def ground(self, name: str, terrain: str, world: str = "") -> list[str]:
        probes = f'[kinds.tile]\ngrid = 1\nderived.read = "ground.{name}"'
        self.write("map.toml", f"{world}\n[terrain]\n{terrain}\n{probes}")
        self.droves("run map.toml --ticks 0 --dump tile=tiles.csv")
        return [row["read"] for row in self.rows("tiles.csv")]

    def biomes(self) -> list[str]:
        return self.ground("biome", f'colors = "map.png"\n{LEGEND}')

    def assert_chief_shares(self, shares: Callable[[int, int], dict[str, float]]) -> None:
        self.draw(COLOR, lambda x, y: blend(shares(x, y)))
        for (x, y), biome in zip(TILES, self.biomes(), strict=True):
            here = shares(x, y)
            self.assertGreater(here.get(biome, 0), max(here.values()) - 0.02, (x, y, biome))

    def test_a_soft_coast_has_no_mountains_but_a_real_one_stays(self) -> None:
        for width in (1, 3, 12):

            def shares(x: int, y: int, width: int = width) -> dict[str, float]:
                if (x, y) == (28, 1) or (12 <= x < 20 and 12 <= y < 16):
                    return {"mountain": 1}
                land = min(max((x - 11 - 0.23 * y) / width + 0.5, 0), 1)
                return {"sea": 1 - land, "meadow": land}

            self.assert_chief_shares(shares)

    def test_three_paints_may_meet(self) -> None:
        def shares(x: int, y: int) -> dict[str, float]:
            land, dry = (min(max((place - 12.4) / 5, 0), 1) for place in (x, y))
            return {"sea": 1 - land, "meadow": land * (1 - dry), "beach": land * dry}

        self.assert_chief_shares(shares)

    def test_a_thin_line_keeps_its_biome_where_it_covers_most(self) -> None:
        def shares(x: int, y: int) -> dict[str, float]:
            wet = 0.9 * max(1 - abs(y - 5 - 0.37 * x), 0)
            return {"river": wet, "meadow": 1 - wet}

        self.assert_chief_shares(shares)

    def test_a_coast_that_was_blended_as_light_has_no_mountains(self) -> None:
        land = [min(max((x - 12) / 6, 0), 1) for x in range(SIDE)]
        self.draw(COLOR, lambda x, _: blend({"sea": 1 - land[x], "meadow": land[x]}, 2.2))
        self.assertEqual(set(self.biomes()), {"sea", "meadow"})

    def test_an_area_in_a_colour_between_two_others_is_no_blend(self) -> None:
        between = blend({"sea": 0.5, "meadow": 0.5})
        self.draw(COLOR, lambda x, _: (PAINTS["sea"], between, PAINTS["meadow"])[x // 10])
        self.assertEqual(self.biomes(), [("sea", "mountain", "meadow")[x // 10] for x, _ in TILES])

    def test_what_is_transparent_is_unpainted_whatever_colour_it_hides(self) -> None:
        alphas = [(255, 0, 100, 200)[x % 4] for x, _ in TILES]
        for hidden in ((0, 0, 0), (255, 255, 255), PAINTS["sea"]):
            pixels = [(*(PAINTS["mountain"] if a > 127 else hidden), a) for a in alphas]
            self.draw(COLOR_ALPHA, lambda x, y, pixels=pixels: pixels[y * SIDE + x])
            self.assertEqual(self.biomes(), ["mountain" if a > 127 else "meadow" for a in alphas])
            self.assertEqual(self.ground("alpha", 'colors = "map.png"'), list(map(str, alphas)))
            self.assertEqual(
                self.ground("green", 'colors = "map.png"'),
                ["96" if a > 127 else "168" for a in alphas],
            )

    def test_every_kind_of_transparency_is_read_and_other_maps_are_opaque(self) -> None:
        palette = chunk(b"PLTE", bytes(6)) + chunk(b"tRNS", b"\0")
        for image in (
            png(2, 1, 8, PALETTE, [[0, 1]], palette),
            png(2, 1, 8, GREY, [[7, 8]], chunk(b"tRNS", b"\0\7")),
            png(2, 1, 16, GREY_ALPHA, [[9, 9, 0, 0, 9, 9, 255, 255]]),
        ):
            (self.folder / "map.png").write_bytes(image)
            for key in ("colors", "height"):
                self.assertEqual(self.ground("alpha", f'{key} = "map.png"'), ["0", "255"])
        self.assertEqual(self.ground("alpha(0, 0)", "", "world.size = 1"), ["255"])
        self.assertEqual(self.ground("alpha", 'rows = ["a"]\nsymbols.a.alpha = 3'), ["3"])

    def assert_slopes(self, read: list[str], expected: Callable[[int, int], float]) -> None:
        for (x, y), slope in zip(TILES, read, strict=True):
            self.assertAlmostEqual(float(slope), expected(x, y), 5, (x, y))

    # A height of 1 is 65,535 steps, and a tenth of the side: 3 tiles.
    def test_a_plane_is_as_steep_at_its_edges_and_its_shore_as_elsewhere(self) -> None:
        self.draw(GREY, lambda x, y: struct.pack(">H", 600 * x + 800 * y), 16)
        slope = 1000 * 3 / 65535
        self.assert_slopes(self.ground("slope", 'height = "map.png"\nsea = 0'), lambda *_: slope)
        self.assert_slopes(
            self.ground("slope", 'height = "map.png"\nsea = 0.1'),
            lambda x, y: slope * (600 * x + 800 * y > 6553.5),
        )

    def test_on_a_torus_a_slope_is_measured_across_the_seam(self) -> None:
        self.draw(GREY, lambda x, _: struct.pack(">H", 1000 * abs(x - 15)), 16)
        self.assert_slopes(
            self.ground("slope", 'height = "map.png"\nsea = 0', 'world.edges = "wrap"'),
            lambda x, _: 0 if x % 15 == 0 else 1000 * 3 / 65535,
        )


class Generated(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("islands.toml", ISLANDS)

    def test_agents_are_placed_as_the_map_says(self) -> None:
        dumps = " ".join(f"--dump {kind}={kind}.csv" for kind in ("camp", "gold", "crab"))
        self.droves(f"run islands.toml --seed 5 --ticks 0 {dumps}")
        players = self.result("map islands.toml --seed 5")["players"]
        camps, gold, crabs = (self.rows(f"{kind}.csv") for kind in ("camp", "gold", "crab"))
        self.assertEqual([place(row) for row in camps], [one["start"] for one in players])
        self.assertEqual(
            [(row["owner"], row["walk"], row["slope"]) for row in camps],
            [(owner, "0", "0") for owner in "012"],
        )
        spots = [spot for one in players for spot in one["resources"]["gold"]["places"]]
        self.assertEqual([place(row) for row in gold], spots)
        self.assertEqual(
            [row["owner"] + row["ring"] for row in gold],
            [owner + ring for owner in "012" for ring in "0112222"],
        )
        self.assertEqual({row["biome"] for row in crabs}, {"beach"})
        self.assertLess(max(place(row)[0] for row in crabs), 60)
        self.assertGreater(len({tuple(map(int, place(row))) for row in crabs}), 100)

    def test_no_two_spots_share_a_tile_while_there_is_room(self) -> None:
        kinds = ("gold", "iron", "salt", "tin")
        rings = "place = { rings = [4, 8], width = 6 }"
        self.write(
            "rich.toml",
            "world.size = 60\nterrain.starts = [[15, 30], [45, 30]]\n"
            + "".join(
                f"[kinds.{kind}]\n{rings}\n"
                "derived.ring = '2 * ground.start + floor(ground.start_distance / 6)'\n"
                for kind in kinds
            ),
        )
        self.droves("run rich.toml --ticks 0 " + " ".join(f"--dump {k}={k}.csv" for k in kinds))
        spots = [row for kind in kinds for row in self.rows(f"{kind}.csv")]
        self.assertEqual(len({tuple(place(row)) for row in spots}), 4 * 2 * 12)
        self.assertEqual(
            "".join(row["ring"] for row in spots), 4 * ("0" * 4 + "1" * 8 + "2" * 4 + "3" * 8)
        )

    def test_a_heightmap_reads_back_as_the_same_land(self) -> None:
        made = self.result("map islands.toml --heightmap height.png --png map.png")
        for name, header in (
            ("height.png", (120, 90, 16, GREY)),
            ("map.png", (960, 720, 8, COLOR)),
        ):
            self.assertEqual(
                struct.unpack(">IIBB", (self.folder / name).read_bytes()[16:26]), header
            )
        self.assertNotRegex((self.folder / "height.png").read_bytes(), b"gAMA|cHRM|sRGB|iCCP")
        self.write("again.toml", '[terrain]\nheight = "height.png"\n[kinds.a]')
        again = self.result("map again.toml --heightmap again.png")
        self.assertEqual(again["biomes"]["sea"], made["biomes"]["sea"])
        self.assertEqual(
            *((self.folder / name).read_bytes() for name in ("height.png", "again.png"))
        )

    def test_a_snapshot_keeps_its_map(self) -> None:
        whole = self.result("run islands.toml --seed 4 --ticks 20")["hash"]
        self.droves("run islands.toml --seed 4 --ticks 10 --save half.snap")
        self.assertEqual(
            self.result("run half.snap --ticks 10 --backend cuda-on-host")["hash"], whole
        )
        self.droves("run half.snap --ticks 1 --seed 9 --set shore=2 --save later.snap")
        self.droves("replay later.snap")
        self.assertEqual(self.result("map later.snap"), self.result("map islands.toml --seed 4"))
        self.refuses("run half.snap --set players=2", "'players' shapes the terrain")

    def test_snapshots_that_users_hold_open_on_the_same_ground(self) -> None:
        # The second holds a picture of the heights that the first was saved on.
        for name in ("generated1", "drawn1"):
            self.droves(f"map '{ROOT}/tests/sim/data/{name}.snap' --heightmap {name}.png")
        self.assertEqual(
            *((self.folder / f"{n}1.png").read_bytes() for n in ("generated", "drawn"))
        )
        land = self.result(f"map '{ROOT}/tests/sim/data/generated1.snap'")
        player = land["players"][0]
        self.assertEqual((land["rivers"], player["start"], player["land"]), (5, [55.5, 30.5], 958))

    def test_snapshots_that_users_hold_have_the_same_ground(self) -> None:
        """Their probes summed the ground, when `slope` took the sea to be level with its shore."""
        data = ROOT / "tests" / "sim" / "data"
        self.droves(f"map '{data}/generated1.snap' --heightmap drawn1.png")
        east, west, south, north = (
            f"if(ground.biome({at}) == 'sea', ground.height, ground.height({at}))"
            for at in ("x + 1, y", "x - 1, y", "x, y + 1", "x, y - 1")
        )
        rise = f"hypot({east} - {west}, {south} - {north}) * 0.1 * sqrt(80 * 64) / 2"
        for name in ("generated1", "drawn1"):
            text = (data / f"{name}.toml").read_text(encoding="utf-8")
            slope = f"if(ground.biome == 'sea', 0, min({rise}, 1))"
            self.write("again.toml", text.replace("ground.slope", slope))
            self.droves("run again.toml --ticks 20 --dump probe=again.csv")
            self.droves(f"run '{data}/{name}.snap' --ticks 0 --dump probe=stored.csv")
            for again, stored in zip(self.rows("again.csv"), self.rows("stored.csv"), strict=True):
                for column in ("x", "y", "sum"):
                    self.assertAlmostEqual(float(again[column]), float(stored[column]), delta=0.01)

    def test_the_example_in_the_docs_has_a_fair_map(self) -> None:
        page = (ROOT / "docs" / "terrain.md").read_text(encoding="utf-8")
        self.write("example.toml", page.split("```toml")[1].split("```")[0])
        self.assertTrue(self.result("map example.toml")["fair"])

    def test_hunters_make_colour_races(self) -> None:
        metrics = self.result("run patchwork --days 50 --threads 1")["metrics"]
        self.assertGreater(metrics["desert_red"] - metrics["forest_red"], 255 / 18 / 2)

    def test_a_sweep_gives_each_world_its_own_map(self) -> None:
        self.droves("sweep islands.toml --vary players=2,3 --seeds 3 --ticks 10 --csv runs.csv")
        rows = self.rows("runs.csv")
        self.assertEqual(len({row["hash"] for row in rows}), 6)
        for row in rows:
            alone = (
                f"run islands.toml --ticks 10 --seed {row['seed']} --set players={row['players']}"
            )
            self.assertEqual(self.result(alone)["hash"], row["hash"])

    def test_a_seed_of_its_own_fixes_the_map(self) -> None:
        self.write("fixed.toml", ISLANDS.replace("[terrain]", "[terrain]\nseed = 4"))
        self.assertEqual(
            self.result("map fixed.toml --seed 8")["players"],
            self.result("map islands.toml --seed 4")["players"],
        )

    def test_it_says_so_if_no_map_is_fair(self) -> None:
        self.write(
            "tight.toml",
            "world.size = 64\nterrain.generate = { players = 16, land = 0.8, rivers = 32 }",
        )
        result = json.loads(self.droves("map tight.toml --json", 1)[0])
        self.assertEqual((result["fair"], result["attempts"]), (False, 12))
        self.assertIn("none of 12 maps was fair", self.droves("run tight.toml --ticks 1")[1])

    def test_refusals(self) -> None:
        self.refuses("map counters.toml", "no [terrain]")
        for old, new, cause in (
            ("[120, 90]", "[30, 30]\n[terrain]\ntile = 1 #", "has land for 2 players, not 3"),
            ("players = 3", "players = 17", "must be from 1 to 16"),
            ("[terrain]", "[terrain]\ntile = 0.001", "120000 by 90000 tiles"),
            ("width = 5", "width = 80", "the rings of 'gold' reach beyond"),
            ("x < 60", "x < 0", "no tile of the map meets"),
            ("x < 60", "random() < 0.5", "worked out once for each tile"),
            ("'beach'", "'beech'", "did you mean 'beach'"),
            ("[kinds.camp]", '[metrics]\nh = "ground.height"\n[kinds.camp]', "ground.height(x, y)"),
            ("[terrain]\ngenerate", "[metrics]\n#", "needs a [terrain] table"),
        ):
            text = ISLANDS.replace(old, new)
            self.write("bad.toml", text.replace("#\n[terrain]", ""))
            self.refuses("check bad.toml", "bad.toml:", cause)
