"""Maps from Tiled and LDtk. Tiled 1.8 exported data/editors/keep.tmj from keep.tmx."""

import base64
import gzip
import json
import math
import shutil
import struct
import zlib

from program import HOST_BACKENDS, ROOT, ProgramTest

GUARDS = """
labels.jobs = ["idle", "archer", "pike man"]
[kinds.guard]
vars = { max_health = 7, job = { label = "jobs" }, post_x = 0, post_y = 0, shifts_1 = 0 }
links.boss.of = "guard"
"""
PROBES = """
[kinds.probe]
start = "world.width * world.height"
place = ["index % world.width + 0.5", "floor(index / world.width) + 0.5"]
[kinds.probe.derived]
"""
TILED = ("keep.tmx", "keep.tmj")
CELLS = struct.pack("<4I", 1, 0, 0x80000002, 3)


def tmx(body: str, side: int = 2, more: str = "") -> str:
    """The body begins on line 3."""
    return (
        f'<map width="{side}" height="{side}" tilewidth="10" tileheight="10" {more}>\n'
        f'<tileset firstgid="1" tilewidth="10" tileheight="10"/>\n{body}</map>'
    )


def layer(data: str, form: str = 'encoding="csv"', more: str = 'name="a"', side: int = 2) -> str:
    return f'<layer {more} width="{side}" height="{side}"><data {form}>{data}</data></layer>'


def packed(data: bytes, compression: str, side: int = 2) -> str:
    form = f'encoding="base64" compression="{compression}"'
    return layer(f"\n  {base64.b64encode(data).decode()}\n", form, side=side)


def zstd_frame(data: bytes) -> bytes:
    """One raw block, of under 256 bytes."""
    block = struct.pack("<I", len(data) << 3 | 1)[:3]
    return b"\x28\xb5\x2f\xfd\x20" + bytes([len(data)]) + block + data


def objects(*each: str) -> str:
    return f'<objectgroup name="a">{"".join(each)}</objectgroup>'


def guard(name: str, value: str, more: str = "", number: int = 1) -> str:
    properties = f'<properties><property name="{name}" value="{value}" {more}/></properties>'
    return f'<object id="{number}" type="guard" x="5" y="5">{properties}</object>'


class EditorMapTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(ROOT / "tests/cli/data/editors", self.folder / "my maps")

    def scenario(self, name: str, rest: str = "", terrain: str = "") -> None:
        self.write("a.toml", f'terrain.map = "my maps/{name}"\n{terrain}\n{rest}')

    def ground(self, name: str, *values: str, terrain: str = "", rest: str = "") -> list[str]:
        """Each value on every tile, by rows."""
        reads = "".join(f'v{i} = "ground.{value}"\n' for i, value in enumerate(values))
        self.scenario(name, rest + PROBES + reads, terrain)
        self.droves("run a.toml --ticks 0 --dump probe=a.csv")
        rows = self.rows("a.csv")
        return [" ".join(row[f"v{i}"] for row in rows) for i in range(len(values))]

    def ground_of(self, text: str, *values: str) -> list[str]:
        self.write("my maps/a.tmx", text)
        return self.ground("a.tmx", *values)

    def guards(self, *columns: str, flags: str = "") -> list[tuple[str, ...]]:
        self.droves(f"run a.toml --ticks 0 --dump guard=a.csv {flags}")
        return [tuple(row[column] for column in columns) for row in self.rows("a.csv")]

    def assert_refused(self, text: str | bytes, *causes: str, rest: str = GUARDS) -> None:
        (self.folder / "my maps/a.tmx").write_bytes(
            text.encode() if isinstance(text, str) else text
        )
        self.scenario("a.tmx", rest)
        self.refuses("check a.toml", *causes)


class Tiled(EditorMapTest):
    def test_layers_classes_and_properties_are_ground_values(self) -> None:
        expected = {
            "floor": "1 1 3 1 1 1 3 1 1 1 3 0",
            "tall_walls": "2 0 0 0 0 0 4 0 2 2 0 0",
            "upper_level_tall_walls": "2 0 0 0 0 0 4 0 2 2 0 0",
            "upper_level": "1 0 0 0 0 0 1 0 1 1 0 0",
            "wall": "1 0 0 0 0 0 0 0 1 1 0 0",
            "has_collision": "1 0 0 0 0 0 0 0 1 1 0 0",
            "cost": "1 1 4.5 1 1 1 4.5 1 1 1 4.5 0",
            "surface_dirt": "1 1 0 1 1 1 0 1 1 1 0 0",
            "water": "0 0 1 0 0 0 0 0 0 0 1 0",
            "biome == 'ford'": "0 0 0 0 0 0 1 0 0 0 0 0",
            "trap": "0 0 0 0 0 0 0 1 0 0 0 1",
            "things": "0 0 0 0 0 0 0 1 0 0 0 1",
            "danger": "1 1 1 1 1 1 1 9 1 1 1 9",
            # The bridge is half white. The last tile is empty, and shows the world's ground.
            "red": "100 200 0 200 200 200 128 200 100 100 0 32",
            "blue": "100 0 200 0 0 0 228 0 100 100 200 32",
        }
        for name in TILED:
            found = self.ground(name, *expected, rest=GUARDS)
            self.assertEqual(dict(zip(expected, found, strict=True)), expected, name)

    def test_objects_are_agents_that_inherit_from_templates_and_tiles(self) -> None:
        for name in TILED:
            self.scenario(name, GUARDS)
            for backend in HOST_BACKENDS:
                self.assertEqual(
                    self.guards(
                        "x", "y", "job", "max_health", "boss", flags=f"--backend {backend}"
                    ),
                    [
                        ("1.25", "0.25", "pike man", "7", ""),
                        ("3.5", "0.5", "archer", "30", "0"),
                        ("1.5", "1.5", "archer", "20", ""),
                    ],
                )
            self.scenario(name, GUARDS + "derived.facing = 'heading'")
            self.assertAlmostEqual(float(self.guards("facing")[0][0]), math.pi / 2, places=6)

    def test_the_world_takes_the_maps_size_or_stretches_it(self) -> None:
        for keys, first in (
            ("terrain.tile = 16", ("20", "4")),
            ("world.size = [8, 6]", ("2.5", "0.5")),
        ):
            self.scenario("keep.tmx", GUARDS, keys)
            self.assertEqual(self.guards("x", "y")[0], first)
        self.scenario("keep.tmx", "world.size = [50, 10]\nmetrics.m = 'ground.floor(0, 0)'")
        (error,) = self.droves("check a.toml", 2)[1].splitlines()
        self.assertIn("keep.tmx' is 4 by 3 tiles, which is not the shape", error)

    def test_every_encoding_gives_the_same_tiles(self) -> None:
        for body in (
            layer("1,0,\n2147483650,3"),
            layer('<tile gid="1"/><tile/><tile gid="2147483650"/><tile gid="3"/>', ""),
            packed(CELLS, ""),
            packed(zlib.compress(CELLS), "zlib"),
            packed(gzip.compress(CELLS), "gzip"),
            packed(zstd_frame(CELLS), "zstd"),
        ):
            self.assertEqual(self.ground_of(tmx(body), "a"), ["1 0 2 3"], body)

    def test_an_infinite_map_is_cropped_to_its_tiles(self) -> None:
        chunks = (
            '<chunk x="-2" y="-2" width="2" height="2">0,0,0,5</chunk>'
            '<chunk x="0" y="0" width="2" height="2">0,6,0,0</chunk>'
        )
        body = layer(chunks) + objects('<object type="guard" x="-5" y="5"/>')
        text = tmx(body, side=9, more='infinite="1"')
        self.assertEqual(self.ground_of(text, "a"), ["5 0 0 1 0 6"])
        self.scenario("a.tmx", GUARDS)
        self.assertEqual(self.guards("x", "y"), [("0.5", "1.5")])

    def test_offsets_move_a_layer_and_a_hidden_one_has_values_but_no_colour(self) -> None:
        hidden = layer("1,2,3,4", more='name="a" offsetx="4"')
        text = tmx(f'<group name="g" offsetx="6" visible="0">{hidden}</group>')
        self.assertEqual(self.ground_of(text, "a", "green"), ["0 1 0 3", "128 128 128 128"])

    def test_shapes_cover_the_tiles_whose_centres_they_hold(self) -> None:
        for place, shape, covered in (
            ('x="0" y="0" width="40" height="40"', "<ellipse/>", "0110 1111 1111 0110"),
            ('x="0" y="0"', '<polygon points="0,0 36,0 0,36"/>', "1110 1100 1000 0000"),
            ('x="5" y="5"', '<polyline points="0,0 20,0 20,20"/>', "1110 0010 0010 0000"),
            ('x="20" y="0" width="30" height="10" rotation="90"', "", "0100 0100 0100 0000"),
            ('x="0" y="19" width="40" height="1"', "", "0000 1111 0000 0000"),
            ('x="30" y="10"', "<point/>", "0000 0001 0000 0000"),
            ('x="0" y="0" width="40" height="40"', "<text>Hello</text>", "0000 0000 0000 0000"),
        ):
            (found,) = self.ground_of(tmx(objects(f"<object {place}>{shape}</object>"), 4), "a")
            self.assertEqual(found.replace(" ", ""), covered.replace(" ", ""), place + shape)

    def test_names_become_identifiers(self) -> None:
        names = {"NPCSpawn": "npc_spawn", "2nd floor!": "_2nd_floor", "壁": "layer_3"}
        names |= {"Blocked": "map_blocked", "Start": "map_start"}
        body = "".join(layer(f"{i},0,0,0", more=f'name="{n}"') for i, n in enumerate(names, 1))
        found = self.ground_of(tmx(body), *names.values())
        self.assertEqual(found, [f"{i} 0 0 0" for i in range(1, 6)])
        self.assertIn("_2nd_floor, layer_3, map_blocked", self.droves("map a.toml")[0])
        self.assertEqual(self.result("map a.toml")["values"], sorted(names.values()))
        self.scenario("a.tmx", "metrics.m = 'ground.start(0, 0)'")
        self.assertIn("own 'start' is 'ground.map_start'", self.droves("check a.toml")[1])
        self.scenario("a.tmx", terrain="terrain.blocked = 'ground.blocked'")
        self.refuses("check a.toml", "own 'blocked' is 'ground.map_blocked'")

    def test_a_layers_properties_apply_to_its_tiles(self) -> None:
        properties = (
            '<properties><property name="height" type="float" value="1"/>'
            '<property name="wind" type="class"><properties><property name="force" value="3"/>'
            "</properties></property></properties>"
        )
        text = tmx(layer("1,0,0,1").replace("<data", properties + "<data"))
        self.assertEqual(self.ground_of(text, "height", "wind_force"), ["1 0 0 1", "3 0 0 3"])

    def test_a_generated_level_reads_back(self) -> None:
        level = ROOT / "tests/cli/data/generated1/level.tmx"
        self.write("a.toml", f"terrain.map = '{level}'\nkinds = {{ coin = {{}}, enemy = {{}} }}")
        self.droves("run a.toml --ticks 0 --strict --dump enemy=a.csv")
        self.assertEqual(
            [row["x"] for row in self.rows("a.csv")], ["12.5", "66.5", "69.5", "72.5", "74.5"]
        )


class Ldtk(EditorMapTest):
    def test_layers_values_and_tags_are_ground_values(self) -> None:
        expected = {
            "collisions": "1 0 2 0 0 0 2 0 1 3 0 0",
            "wall": "1 0 0 0 0 0 0 0 1 0 0 0",
            "solid": "1 0 0 0 0 0 0 0 1 1 0 0",
            "water": "0 0 1 0 0 0 1 0 0 0 0 0",
            "lava": "0 0 0 0 0 0 0 0 0 0 0 0",
            "floor": "2 2 0 0 2 2 0 0 0 0 0 0",
            "slippery": "1 1 0 0 1 1 0 0 0 0 0 0",
            "trap": "0 0 0 0 0 0 0 1 0 0 0 1",
            "danger": "1 1 1 1 1 1 1 9 1 1 1 9",
            "red": "100 34 0 10 34 34 0 10 100 200 10 10",
        }
        found = self.ground("keep.ldtk", *expected, rest=GUARDS)
        self.assertEqual(dict(zip(expected, found, strict=True)), expected)

    def test_entities_are_agents(self) -> None:
        self.scenario("keep.ldtk", GUARDS)
        self.assertEqual(
            self.guards("x", "y", "job", "max_health", "post_x", "post_y", "shifts_1", "boss"),
            [
                ("1.5", "0.5", "pike man", "7", "3.5", "1.5", "0", ""),
                ("3.5", "0.5", "idle", "2.5", "0", "0", "6", "0"),
            ],
        )

    def test_a_level_is_chosen_by_name_and_may_have_its_own_file(self) -> None:
        for level in ("Cellar", "level-b"):
            found = self.ground("keep.ldtk", "lava", "trap", terrain=f"terrain.level = '{level}'")
            self.assertEqual(found, ["1 0", "0 0"])
        self.scenario("keep.ldtk")
        self.assertIn("has 2 levels, and the first is used", self.droves("check a.toml")[1])
        self.scenario("keep.ldtk", terrain="terrain.level = 'Attic'")
        self.refuses("check a.toml", "a.toml:2:", "no level 'Attic'; it has 'Yard', 'Cellar'")
        self.scenario("keep.tmx", terrain="terrain.level = 'Yard'")
        self.refuses("check a.toml", "this is a Tiled map")

    def test_a_level_of_one_of_several_worlds_has_both_names(self) -> None:
        project = json.loads(self.read("my maps/keep.ldtk"))
        worlds = zip(("Up", "Down"), project.pop("levels"), strict=True)
        project["worlds"] = [{"identifier": name, "levels": [level]} for name, level in worlds]
        self.write("my maps/keep.ldtk", json.dumps(project))
        found = self.ground("keep.ldtk", "lava", terrain="terrain.level = 'Down/Cellar'")
        self.assertEqual(found, ["1 0"])


class Files(EditorMapTest):
    def test_a_snapshot_resumes_with_the_files_gone(self) -> None:
        walkers = GUARDS + "actions.roam = { move = 'wander', during = 'post_x += ground.red' }"
        hashes = {}
        for name in (*TILED, "keep.ldtk"):
            self.scenario(name, walkers, "terrain.blocked = 'ground.wall or ground.water'")
            self.droves(f"run a.toml --ticks 5 --save {name}.snap")
            hashes[name] = self.result("run a.toml --ticks 12")["hash"]
        shutil.rmtree(self.folder / "my maps")
        for name, whole in hashes.items():
            self.assertEqual(self.result(f"run {name}.snap --ticks 7 --strict")["hash"], whole)

    def test_an_image_that_was_missing_stays_so_in_a_snapshot(self) -> None:
        image = self.folder / "my maps/parts/dungeon.png"
        image.rename(self.folder / "away.png")
        self.assertEqual(self.ground("keep.tmx", "red")[0][:7], "134 124")
        warnings = self.droves("run a.toml --ticks 0 --save a.snap")[1]
        self.assertIn("dungeon.tsx:3: warning: tiles get stand-in colours", warnings)
        (self.folder / "away.png").rename(image)
        self.droves("run a.snap --ticks 0 --strict --dump probe=b.csv")
        self.assertEqual(self.read("b.csv"), self.read("a.csv"))

    def test_no_output_replaces_a_tileset(self) -> None:
        self.scenario("keep.tmx")
        self.refuses("map a.toml --png 'my maps/parts/dungeon.png'", "an input of this run")

    def test_marks_line_ends_and_utf16_change_nothing(self) -> None:
        names = (*TILED, "keep.ldtk")
        clean = [self.ground(name, "floor", "red", "trap") for name in names]
        files = [path for path in (self.folder / "my maps").rglob("*.*") if path.suffix != ".png"]
        texts = {path: path.read_text(encoding="utf-8") for path in files}
        for encoding in ("utf-8-sig", "utf-16", "utf-16-be"):
            for path, text in texts.items():
                backslash = "\\\\" if text[0] == "{" else "\\"
                saved = text.replace("\n", "\r\n").replace("parts/", "parts" + backslash)
                path.write_bytes(saved.encode(encoding))
            self.assertEqual([self.ground(name, "floor", "red", "trap") for name in names], clean)


class Faults(EditorMapTest):
    def test_each_is_named_with_its_line(self) -> None:
        for text, cause in (
            (
                tmx("", more='orientation="isometric"'),
                ":1: error: isometric maps are not supported",
            ),
            ('{"type": "map",\n"orientation": "hexagonal"\n}', ":2: error: hexagonal maps are not"),
            (tmx("<layer>\n"), ":4: error: the XML is damaged or cut short"),
            ('{"type": "map",\n\n"width": 4 4}', ":3: error: the JSON is damaged or cut short"),
            (
                tmx(layer("1,2,3")),
                ":3: error: the layer has 3 tiles, and its size of 2 by 2 needs 4",
            ),
            (tmx(layer("1,2,x,4")), ":3: error: tile 3 of the layer is 'x'"),
            (tmx(layer("?", 'encoding="base64"')), ":3: error: the layer's data is not Base64"),
            (tmx(packed(CELLS, "lz4")), ":3: error: the compression 'lz4' is not supported"),
            (tmx(packed(CELLS, "zlib")), ":3: error: the layer's zlib data is damaged"),
            (tmx('<tileset firstgid="9" source="b.tsx"/>'), ":3: error: cannot read the tileset"),
            (tmx(objects('<object x="1,5"/>')), ":3: error: 'x' is '1,5'; it must be a number"),
            (tmx(objects(guard("job", "archr"))), ":3: error: 'archr' is not one of 'jobs'; did"),
            (tmx(objects(guard("post_x", "far"))), ":3: error: 'far' is not a number"),
            (tmx(objects(guard("a", "0,5", 'type="float"'))), ":3: error: the float property 'a'"),
            (
                tmx(objects(guard("boss", "2", 'type="object"'), '<object id="2"/>')),
                ":3: error: the link 'boss' must refer to an object that becomes a 'guard'",
            ),
            (
                self.read("my maps/parts/dungeon.tsx"),
                ":2: error: this is a Tiled tileset, not a map",
            ),
            (self.read("my maps/parts/Cellar.ldtkl"), ":1: error: this is one level of an LDtk"),
            ("version https://git-lfs.github.com/spec/v1", ": error: this is a Git LFS pointer"),
            ("", ": error: the file is empty"),
        ):
            with self.subTest(cause):
                self.assert_refused(text, "a.tmx" + cause)

    def test_likely_slips_are_warned_of(self) -> None:
        for body, rest, warning in (
            ('<object type="gaurd"/>', "", "no kind is named 'gaurd', so this is no agent; did"),
            (
                guard("max_helth", "3"),
                "",
                "'max_helth' is ignored, as 'guard' has no such var; did",
            ),
            ('<object type="guard" x="99"/>', "", "this 'guard' is outside the map"),
            ('<object type="guard"/>', "start = 4", "are ignored, as it has a 'start'"),
        ):
            self.write("my maps/a.tmx", tmx(objects(body)))
            self.scenario("a.tmx", GUARDS + rest)
            self.assertIn(warning, self.droves("check a.toml")[1])
        self.write("my maps/a.tmx", tmx(objects(guard("shifts_2", "3"), guard("loot", "gold"))))
        self.scenario("a.tmx", GUARDS)
        self.assertNotIn("a.tmx", self.droves("check a.toml")[1])

    def test_a_map_has_one_source(self) -> None:
        self.scenario("keep.tmx", terrain="terrain.generate = {}")
        self.refuses("check a.toml", "either 'map' or 'generate'")
        self.write("a.toml", "terrain.level = 'Yard'")
        self.refuses("check a.toml", "'level' needs an LDtk project")

    def test_limits(self) -> None:
        bomb = zlib.compress(bytes(64 << 20))
        names = (f'<object name="n{i}"/>' for i in range(10_000))
        long_line = '<object><polyline points="0,0 1e9,0"/></object>'
        for text, cause in (
            (tmx("", side=4097), "4097 by 4097 tiles; it may have from 1 to 4096"),
            (tmx(packed(bomb, "zlib")), "does not hold 4 tiles"),
            (tmx(packed(zstd_frame(CELLS * 2), "zstd")), "does not hold 4 tiles"),
            (tmx("<group>" * 100_000 + "</group>" * 100_000), "deeper than the limit of 100"),
            ('{"a":' + "[" * 100_000, "deeper than the limit of 100"),
            (tmx("<a/>" * 4_200_000), "limit of 512 MiB"),
            (tmx(objects(*names)), "limit of 10000 ground values"),
            (tmx(objects(long_line)), "limit of 1073741824 steps"),
        ):
            with self.subTest(cause):
                self.assert_refused(text, cause, rest="metrics.m = 'ground.a(0, 0)'")
