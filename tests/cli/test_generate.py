"""`droves generate`. Small crowds and short courses keep it quick."""

import itertools
import json
import math
import re
import shutil
import statistics
import struct
import zlib
from typing import Any
from xml.etree import ElementTree

from program import ROOT, ProgramTest

SAMPLES = ROOT / "tests/cli/data/generated1"
SMALL = "--sections 6 --set players=200"
# What made the samples.
SAMPLE_FLAGS = "--difficulty 0.3 --seed 5 --sections 5 --set players=60"


def pixels_of(png: bytes) -> list[list[bytes]]:
    """Of an RGB image, by rows."""
    width, height = struct.unpack(">II", png[16:24])
    packed, at = b"", 8
    while at < len(png):
        size, name = struct.unpack(">I4s", png[at : at + 8])
        packed += png[at + 8 : at + 8 + size] if name == b"IDAT" else b""
        at += size + 12
    data, stride = zlib.decompress(packed), 3 * width + 1
    rows, above = [], bytearray(stride + 2)
    for y in range(height):
        sort, row = data[y * stride], bytearray(3) + data[y * stride + 1 : (y + 1) * stride]
        for i in range(3, len(row)):
            a, b, c = row[i - 3], above[i], above[i - 3]
            if sort == 4:
                guess = min((abs(b - c), 0, a), (abs(a - c), 1, b), (abs(a + b - 2 * c), 2, c))[2]
            else:
                guess = (0, a, b, (a + b) // 2)[sort]
            row[i] = (row[i] + guess) % 256
        rows.append([bytes(row[i : i + 3]) for i in range(3, len(row), 3)])
        above = row
    return rows


class GenerateTest(ProgramTest):
    def made(self, arguments: str, code: int = 0) -> Any:
        (result,) = json.loads(self.droves(f"generate {arguments} --json", code)[0])["results"]
        return result

    def day_on(self, scenario: str, flags: str) -> Any:
        return self.result(f"run {scenario} --days 1 {flags}")["metrics"]


class Targets(GenerateTest):
    def test_they_are_met_for_players_that_the_search_never_saw(self) -> None:
        for what, target in itertools.product(("track", "level"), (0.2, 0.6)):
            with self.subTest(what=what, target=target):
                flags = f"--difficulty {target} --sections 10 --set players=400"
                made = self.made(f"{what} {flags} --seed 3 --out a.toml")
                self.assertTrue(made["met"])
                self.assertAlmostEqual(made["difficulty"], target, delta=0.0301)
                fresh = self.day_on("a.toml", "--seed 77 --set players=2000")["difficulty"]
                self.assertAlmostEqual(fresh, target, delta=0.1)
                self.assertGreater(made["difficulty_by_skill"][0], made["difficulty_by_skill"][3])

    def test_the_figures_are_those_of_a_plain_run_of_the_written_scenario(self) -> None:
        for what, kind, time in (("track", "driver", "lap_time"), ("level", "runner", "run_time")):
            made = self.made(f"{what} --difficulty 0.3 {SMALL} --seed 2 --out a.toml")
            run = self.day_on("a.toml", f"--seed 2 --dump {kind}=players.csv")
            for key, metric in {
                "seconds": time,
                "fun": "fun",
                "frustration": "frustration",
            }.items():
                self.assertAlmostEqual(made[key], run[metric], delta=0.001)
            self.assertAlmostEqual(made["difficulty"], run["difficulty"], 6)
            fresh = self.day_on("a.toml", "--seed 1000002")["difficulty"]
            self.assertAlmostEqual(made["fresh_difficulty"], fresh, 6)

            players = self.rows("players.csv")
            lost = [one for one in players if one["finished"] == "0"]
            for one, place in zip(lost, made["failures"], strict=True):
                self.assertLess(math.dist((float(one["x"]), float(one["y"])), place), 0.001)
            sections = made["sections"]
            for section, following in itertools.pairwise(sections):
                self.assertEqual(section["entered"] - section["failed"], following["entered"])
            self.assertEqual(sum(section["failed"] for section in sections), len(lost))
            total = sum(section["fun"] * section["entered"] for section in sections)
            self.assertAlmostEqual(total / 200, run["fun"], delta=0.01)
            lap = sum(section["seconds"] for section in sections)
            self.assertAlmostEqual(lap / run[time], 1, delta=0.03)
            novices = statistics.fmean(one["finished"] == "0" for one in players[:50])
            self.assertAlmostEqual(made["difficulty_by_skill"][0], novices)

    def test_one_that_cannot_be_met_gives_the_nearest(self) -> None:
        flags = f"track --difficulty 0.9 {SMALL} --set top_speed=12 --set error=1"
        out, err = self.droves(f"generate {flags} --tries 4 --json --png a.png", 1)
        (made,) = json.loads(out)["results"]
        self.assertEqual((made["met"], made["tries"]), (False, 4))
        self.assertRegex(err, f"target of 0.9 was not met.* nearest .* {made['difficulty']:.3f}")
        self.assertIn("a.png", self.files())

    def test_more_tries_never_end_further_off(self) -> None:
        flags = f"level --difficulty 1 --tolerance 0 {SMALL} --tries"
        reached = [self.made(f"{flags} {tries}", 1)["difficulty"] for tries in (1, 3, 9)]
        self.assertEqual(reached, sorted(reached))
        self.assertGreater(reached[-1], reached[0])

    def test_a_series_rises_and_each_of_it_can_be_made_alone(self) -> None:
        flags = f"level {SMALL} --png a.png --tiled a.tmx --out a.toml"
        series = self.result(f"generate {flags} --difficulty 0.2:0.28 --count 3")["results"]
        self.assertEqual([made["target"] for made in series], [0.2, 0.24, 0.28])
        for easier, harder in itertools.pairwise(series):
            self.assertLess(easier["difficulty"], harder["difficulty"])
        numbered = {f"a-0{n}.{end}" for n in (1, 2, 3) for end in ("png", "tmx", "toml")}
        self.assertEqual(self.files(), {"counters.toml", "a-tiles.png", *numbered})
        alone = f"level {SMALL} --difficulty 0.28 --seed 3 --tolerance {series[2]['tolerance']}"
        self.assertEqual(self.made(alone), series[2])


class Proofs(GenerateTest):
    def test_the_inputs_finish_the_level_on_the_reference(self) -> None:
        proof = self.made(f"level --difficulty 0.5 {SMALL} --out a.toml")["level"]["proof"]

        def finishes(inputs: list[Any]) -> bool:
            text, tick = 'extends = "a.toml"\nparams = { players = 1, steered = 1 }\n', 0
            for held in inputs:
                text += f'[events.at{tick}]\nat = "tick == {tick}"\nfor = "runner"\n'
                text += f'do = ["move = {held["move"]}", "jump = {held["jump"]}"]\n'
                tick += held["ticks"]
            self.write("b.toml", text)
            self.droves("run b.toml --days 1 --backend ref --dump runner=r.csv")
            return self.rows("r.csv")[0]["finished"] == "1"

        self.assertTrue(finishes(proof))
        self.assertFalse(finishes([{**held, "jump": 0} for held in proof]))

    def test_no_level_is_written_that_cannot_be_completed(self) -> None:
        flags = f"{SMALL} --set leap=0 --set patience=1 --tries 2 --out a.toml --tiled a.tmx --json"
        out, err = self.droves(f"generate level --difficulty 1 {flags}", 1)
        self.assertEqual(json.loads(out)["results"], [])
        self.assertIn("could be completed", err)
        self.assertEqual(self.files(), {"counters.toml"})

    def test_physics_that_the_search_cannot_repeat_is_refused(self) -> None:
        self.droves("new runners mine.toml")
        self.write(
            "mine.toml",
            self.read("mine.toml").replace("x += vx * dt", "x += vx * dt * 2 * random()"),
        )
        self.refuses(
            f"generate level --difficulty 0.5 {SMALL} --tries 1 --scenario mine.toml", "no chance"
        )


class OwnScenarios(GenerateTest):
    def test_its_tastes_and_its_road_are_used_and_the_output_follows_it(self) -> None:
        (self.folder / "my tracks").mkdir()
        self.write(
            "my cars.toml",
            'extends = "drivers"\nworld.size = [600, 400]\nterrain.road.width = 20\n'
            'kinds.driver.derived.fun = "100 * progress + 0 * variation"\n',
        )
        flags = f"{SMALL} --difficulty 0.5 --tolerance 1 --scenario 'my cars.toml'"
        made = self.made(f"track {flags} --out 'my tracks/a.toml'")
        self.assertEqual((made["track"]["size"], made["track"]["width"]), ([600, 400], 20))
        self.assertAlmostEqual(
            made["sections"][0]["fun"], 100 * made["sections"][1]["from"], delta=1
        )
        self.assertIn('extends = "../my cars.toml"', self.read("my tracks/a.toml"))
        self.assertAlmostEqual(self.day_on("'my tracks/a.toml'", "")["fun"], made["fun"], 2)

    def test_what_it_lacks_is_named(self) -> None:
        edits = {
            ("drivers", "\nfun = ", "\njoy = "): "a driver needs 'fun'",
            (
                "drivers",
                "spawn(driver, players)",
                "spawn(driver, 0 * players)",
            ): "no driver set off",
            ("drivers", "width = 12", "width = 70"): "no room for a track",
            ("runners", "steered", "led"): "needs the param 'steered'",
            ("runners", "[terrain]\n", "[terrain]\ntile = 2\n"): "a side of 1",
            ("runners", "jump", "hop"): "needs the var 'jump'",
        }
        for (name, old, new), cause in edits.items():
            with self.subTest(cause):
                text = (ROOT / "configs" / f"{name}.toml").read_text().split("[metrics]")[0]
                self.write("mine.toml", text.replace(old, new))
                what = "track" if name == "drivers" else "level"
                self.refuses(
                    f"generate {what} --difficulty 0.5 --scenario mine.toml", "mine.toml", cause
                )
        self.refuses("generate track --difficulty 0.5 --scenario runners", "no kind 'driver'")


class Outputs(GenerateTest):
    def test_the_tiled_map_holds_the_level(self) -> None:
        level = self.made(f"level --difficulty 0.4 {SMALL} --tiled 'R&D \"1\".tmx'")["level"]
        tmx = ElementTree.parse(self.folder / 'R&D "1".tmx').getroot()
        width = int(tmx.attrib["width"])
        types = {int(tile.attrib["id"]) + 1: tile.attrib["type"] for tile in tmx.iter("tile")}
        symbols = dict(
            zip(("ground", "platform", "finish", "coin", "enemy", "start"), "#=FoeS", strict=True)
        )
        ids = map(int, tmx.findtext("layer/data", "").split(","))
        cells = [symbols[types[each]] if each else "." for each in ids]
        for thing in tmx.iter("object"):
            x, y = (int(thing.attrib[axis]) // 16 for axis in "xy")
            cells[(y - 1) * width + x] = symbols[thing.attrib["type"]]
        self.assertEqual((width, "".join(cells)), (level["size"][0], "".join(level["rows"])))
        (image,) = tmx.iter("image")
        tiles = pixels_of((self.folder / image.attrib["source"]).read_bytes())
        self.assertEqual((len(tiles[0]), len(tiles)), (16 * len(types), 16))

    def test_the_picture_is_hot_only_where_players_failed(self) -> None:
        made = self.made("level --difficulty 0.3 --sections 4 --set players=200 --png a.png")
        pixels = pixels_of((self.folder / "a.png").read_bytes())
        failures = made["failures"]
        near = sum(1 for x, y in failures if is_hot(pixels[min(int(16 * y), 223)][int(16 * x)]))
        self.assertGreater(near, 0.8 * len(failures))
        for y, row in enumerate(made["level"]["rows"]):
            for x, symbol in enumerate(row):
                far = all(math.dist((x + 0.5, y + 0.5), place) > 2 for place in failures)
                if far and y > 1 and symbol in ".#":
                    self.assertFalse(is_hot(pixels[16 * y + 8][16 * x + 8]))

    def test_a_seed_gives_the_samples_on_any_back_end(self) -> None:
        for what, more in (("track", "--backend ref"), ("level", "--threads 3 --tiled level.tmx")):
            out, _ = self.droves(f"generate {what} {SAMPLE_FLAGS} {more} --out {what}.toml --json")
            self.write(f"{what}.json", out)
        for name in ("track.json", "track.toml", "level.json", "level.toml"):
            self.assertEqual(self.read(name), (SAMPLES / name).read_text(), name)
        stored = ElementTree.parse(SAMPLES / "level.tmx").getroot()
        stored.set("tiledversion", "1.8.0")
        self.assertEqual(
            ElementTree.canonicalize(self.read("level.tmx")),
            ElementTree.canonicalize(ElementTree.tostring(stored, "unicode")),
        )

    def test_an_edited_map_or_tileset_is_not_replaced(self) -> None:
        flags = f"generate level --difficulty 0.5 --tolerance 1 --tries 1 {SMALL} --tiled a.tmx"
        for more, name in (("", "a.tmx"), ("", "a-tiles.png"), ("--count 2", "a-02.tmx")):
            with self.subTest(name):
                self.droves(f"{flags} {more}")
                self.droves(f"{flags} {more} --seed 2")
                file = self.folder / name
                edited = file.read_bytes().replace(b"ground", b"grass").replace(b"IEND", b"iEND")
                file.write_bytes(edited)
                self.refuses(f"{flags} {more}", name, "is not as this command wrote it")
                self.assertEqual(file.read_bytes(), edited)
                file.unlink()

    def test_only_a_generated_scenario_is_replaced(self) -> None:
        shutil.copy(SAMPLES / "track.toml", self.folder)
        flags = f"generate track --difficulty 0.5 --tolerance 1 --tries 1 {SMALL}"
        self.refuses(f"{flags} --scenario track.toml --out track.toml", "an input")
        self.refuses(f"{flags} --out counters.toml", "may be a scenario")
        self.assertIn("A track of difficulty", self.droves(f"{flags} --out track.toml")[0])
        self.assertIn("players = 200", self.read("track.toml"))
        self.write("track.toml", self.read("track.toml").replace("= 200", "= 201"))
        self.refuses(f"{flags} --out track.toml", "may be a scenario")
        self.assertIn("only the players", self.droves(f"{flags} --scenario track.toml")[1])
        self.write("MINE.TOML", "name = 'mine'")
        self.refuses(f"{flags} --out MINE.TOML", "may be a scenario")
        self.refuses(f"{flags} --out notes.txt", "must end in .toml")
        self.assertTrue(self.droves(f"{flags} --out -")[0].startswith("# Written by"))

    def test_every_flag_is_in_the_docs(self) -> None:
        docs = (ROOT / "docs" / "generate.md").read_text(encoding="utf-8")
        for flag in set(re.findall(r"--[a-z]+", self.droves("generate --help")[0])) - {"--help"}:
            self.assertIn(f"`{flag}", docs)

    def test_bad_flags(self) -> None:
        causes = {
            "maze --difficulty 0.5": "a track or a level, not 'maze'",
            "track": "--difficulty is required",
            "track --difficulty 50": "from 0 to 1",
            "track --difficulty 0,5": "from 0 to 1",
            "track --difficulty nan": "from 0 to 1",
            "track --difficulty 0.2:": "from 0 to 1",
            "track --difficulty 0.2:0.8": "--count",
            "track --difficulty 0.5 --sections 3": "from 4 to 100",
            "track --difficulty 0.5 --set grp=1": "'grip'",
            "track --difficulty 0.5 --tiled a.tmx": "for levels",
            "level --difficulty 0.5 --tiled a.json": "must end in .tmx",
            "level --difficulty 0.5 --count 2 --png -": "a series needs",
            "level --difficulty 0.5 --png - --json": "standard output",
            "level --difficulty 0.5 --png a-tiles.png --tiled a.tmx": "written by --tiled",
        }
        for flags, cause in causes.items():
            self.refuses(f"generate {flags}", cause)
        self.refuses("generate level --difficulty 0.5 --count 2 --png no/a.png", "no/a", code=3)
        self.assertEqual(self.files(), {"counters.toml"})


def is_hot(pixel: bytes) -> bool:
    """From yellow to dark red, which neither sky nor earth is."""
    red, green, blue = pixel
    return red > 2 * blue + 20 or red > 3 * green
