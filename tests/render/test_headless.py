"""`render` and `bench --frames`, and what happens where something is missing."""

import math
import resource
import shutil
import subprocess
from pathlib import Path
from unittest.mock import patch

from pictures import Color, Picture, alike, read_png
from pond import BACKDROP, BLUE, GROUND, POND, RED, YELLOW
from program import ENVIRONMENT, PROGRAM, ProgramTest
from screen import Display

# One agent of size 20 in the middle, facing along y.
SHAPE = """
[world]
size = [47, 47]
ground = "#000000"
[kinds.thing]
start = 1
place = [23.5, 23.5]
look = {{ shape = "{}", size = 20, color = "#ff0000" }}
rules = [{{ on = "birth", do = "heading = 1.5707963" }}]
"""

# Red agents fill the left half, and a quarter as many blue ones the right.
CROWD = """
[world]
size = [1000, 1000]
ground = "#000000"
[kinds.red]
start = 80000
place = ["500 * random()", "1000 * random()"]
look = { size = 1, color = "#ff0000" }
[kinds.blue]
start = 20000
place = ["500 + 500 * random()", "1000 * random()"]
look = { size = 1, color = "#0000ff" }
"""


class Headless(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.enterContext(patch.dict(ENVIRONMENT))
        for name in ("DISPLAY", "WAYLAND_DISPLAY"):
            ENVIRONMENT.pop(name, None)
        self.write("pond.toml", POND)

    def picture(self, name: str) -> Picture:
        return read_png((self.folder / name).read_bytes())

    def render(self, arguments: str) -> Picture:
        self.droves(f"render {arguments} --png out.png")
        return self.picture("out.png")

    def assert_color(self, found: Color, wanted: Color, tolerance: int = 12) -> None:
        self.assertTrue(alike(found, wanted, tolerance), f"{found} is not {wanted}")


class Render(Headless):
    def test_terrain_lies_the_right_way_up_under_the_agents(self) -> None:
        colors = [(200, 0, 0), (0, 200, 0), (0, 0, 200), (200, 200, 0)]
        rows = [bytes(colors[y // 4 * 2] * 4 + colors[y // 4 * 2 + 1] * 4) for y in range(8)]
        (self.folder / "paint.png").write_bytes(Picture(8, rows).png())
        agent = 'kinds.a = { start = 1, place = [4, 4], look = { color = "#ffffff" } }'
        self.write("map.toml", f'terrain.colors = "paint.png"\n{agent}')
        picture = self.render("map.toml --ticks 0 --size 200x200")
        for (x, y), color in zip(((50, 50), (150, 50), (50, 150), (150, 150)), colors, strict=True):
            self.assert_color(picture.at(x, y), color)
        self.assert_color(picture.at(100, 100), (255, 255, 255))

    def test_a_red_agent_is_red_where_it_stands_as_a_body_and_as_a_dot(self) -> None:
        for width, height in ((260, 200), (64, 50)):
            picture = self.render(f"pond.toml --ticks 0 --size {width}x{height}")
            self.assertEqual((picture.width, len(picture.rows)), (width, height))
            scale = 0.94 * height / 40
            places = {(10, 10): RED, (30, 25): RED, (15, 10): YELLOW, (30, 10): GROUND}
            for (x, y), color in {**places, (-3, 20): BACKDROP}.items():
                pixel = (width / 2 + (x - 20) * scale, height / 2 + (y - 20) * scale)
                self.assert_color(picture.at(*pixel), color)

    def test_each_shape_has_its_outline_and_a_triangle_points_ahead(self) -> None:
        # Two pixels to a unit. The probes are in radii: ahead, behind, and towards a corner.
        probes = ((0, 1.05), (0, -0.85), (0.8, 0.8), (0.65, 0.65))
        for shape, covered in (
            ("disc", [False, True, False, True]),
            ("square", [False, True, True, True]),
            ("diamond", [True, True, False, False]),
            ("triangle", [True, False, False, False]),
        ):
            self.write("shape.toml", SHAPE.format(shape))
            picture = self.render("shape.toml --ticks 0 --size 100x100")
            reds = [picture.at(50 + 20 * x, 50 + 20 * y)[0] for x, y in probes]
            self.assertEqual([red > 70 for red in reds], covered, f"{shape}: {reds}")

    def test_agents_smaller_than_a_pixel_make_a_density_map(self) -> None:
        self.write("crowd.toml", CROWD)
        picture = self.render("crowd.toml --ticks 0 --size 60x60")
        # A cell's cover is 1 - exp(-d), for a density of d times the mean.
        for left, channel, density in ((8, 0, 1.6), (36, 2, 0.4)):
            pixels = [picture.at(x, y) for x in range(left, left + 16) for y in range(10, 50)]
            mean = tuple(sum(values) // len(pixels) for values in zip(*pixels, strict=True))
            wanted = [0, 0, 0]
            wanted[channel] = round(255 * (1 - math.exp(-density)))
            self.assert_color(mean, tuple(wanted), 6)

    def test_shaders_sum_the_same_density_map_as_the_processor(self) -> None:
        for color in ("look", "action", "energy"):
            flags = f"bench --set n=3000 --ticks 3 --size 61x53 --color {color}"
            summed = self.render(flags)
            # Under another name, Mesa's software renderer is given the work of a card.
            with patch.dict(ENVIRONMENT, force_gl_renderer="card"):
                shaded = self.render(flags)
            places = [(x, y) for x in range(61) for y in range(53)]
            # An agent on the edge of a cell may be rounded either way.
            unlike = sum(not alike(summed.at(*at), shaded.at(*at), 3) for at in places)
            self.assertLess(unlike, len(places) / 10, color)

    def test_frames_are_numbered_and_the_run_is_that_of_run(self) -> None:
        flags = "pond.toml --set pace=0.5 --seed 3 --size 80x80"
        self.droves(f"render {flags} --ticks 9 --every 4 --png 'a frame.png' --save end.snap")
        frames = {name for name in self.files() if name.endswith(".png")}
        self.assertEqual(frames, {f"a frame-00000{i}.png" for i in range(3)})
        self.assertEqual(self.picture("a frame-000002.png"), self.render(f"{flags} --ticks 8"))
        self.assertNotEqual(self.picture("a frame-000001.png"), self.picture("out.png"))
        self.assertEqual(
            self.result("run end.snap --ticks 0")["hash"],
            self.result("run pond.toml --set pace=0.5 --seed 3 --ticks 9")["hash"],
        )

    def test_it_takes_the_flags_of_run(self) -> None:
        self.write("blue.toml", 'kind = "newt"\ndna = "TAAA"')
        flags = "pond.toml --ticks 12 --from-agent blue.toml --copies 1"
        drawn = self.result(
            f"render {flags} --csv a.csv --dump newt=b.csv --png a.png --size 99x99"
        )
        plain = self.result(f"run {flags} --csv plain.csv")
        self.assertEqual(drawn["hash"], plain["hash"])
        self.assertEqual(self.read("a.csv"), self.read("plain.csv"))
        x, y = (49.5 + (float(self.rows("b.csv")[0][axis]) - 20) * 0.94 * 99 / 40 for axis in "xy")
        self.assert_color(self.picture("a.png").at(x, y), BLUE, 40)

    def test_frames_go_down_a_pipe_and_leftovers_are_pointed_out(self) -> None:
        flags = "render pond.toml --size 40x40 --every 2"
        self.droves(f"{flags} --ticks 4 --png a.png")
        with (self.folder / "piped").open("wb") as pipe:
            self.droves(f"{flags} --ticks 4 --png -", stdout=pipe)
        frames = [(self.folder / f"a-00000{i}.png").read_bytes() for i in range(3)]
        self.assertEqual((self.folder / "piped").read_bytes(), b"".join(frames))
        self.assertIn("a-000002.png", self.droves(f"{flags} --ticks 2 --png a.png")[1])

    def test_every_back_end_gives_the_same_picture(self) -> None:
        flags = "natural_selection --ticks 30 --size 80x80 --color action --backend"
        reference = self.render(f"{flags} ref")
        for backend in ("cpu", "cuda-on-host"):
            self.assertEqual(self.render(f"{flags} {backend}"), reference)

    def test_interop_gives_the_same_picture_as_a_copy(self) -> None:
        del ENVIRONMENT["CUDA_VISIBLE_DEVICES"]
        # Nothing overlaps: on the card, agents are in no fixed order.
        flags = "pond.toml --set pace=0.1 --ticks 5 --size 200x200 --backend"
        process = self.start(f"render {flags} cuda --png card.png")
        complaint = process.communicate()[1]
        if process.returncode == 3 or "copying frames" in complaint:
            self.skipTest(complaint)
        self.assertIn("drawing through interop", complaint)
        self.assertEqual(self.picture("card.png"), self.render(f"{flags} cuda --no-interop"))
        self.assertEqual(self.picture("card.png"), self.render(f"{flags} cpu"))

    def test_mistakes_are_refused_before_anything_is_written(self) -> None:
        self.write("tarn.toml", 'extends = "pond.toml"')
        before = self.files()
        self.refuses("render tarn.toml --png pond.toml", "would overwrite")
        self.refuses("view tarn.toml --status pond.toml", "would overwrite")
        self.refuses("render pond.toml --png - --json", "standard output")
        self.refuses("render pond.toml --png a --save ./a", "would overwrite")
        self.refuses("render pond.toml --png a --save a-000000 --every 1", "would overwrite")
        self.refuses("view pond.toml --from-agent nobody.toml", "nobody.toml")
        self.refuses("render pond.toml --png a.png --color girt", "'girt'", "girth")
        self.refuses("render pond.toml --png pond.toml", "would overwrite")
        self.refuses("render pond.toml --png a.png --size 9x9", "--size")
        self.refuses("render pond.toml --png nowhere/a.png", "nowhere/a.png", code=3)
        self.refuses("view pond.toml --color girt", "'girt'")
        self.refuses("view pond.toml --save pond.toml", "would overwrite")
        self.refuses("view pond.toml --status pond.toml", "would overwrite")
        self.assertEqual(self.files(), before)
        self.assertEqual(self.read("pond.toml"), POND)

    def test_a_picture_that_is_cut_short_leaves_the_earlier_one(self) -> None:
        ENVIRONMENT["MESA_SHADER_CACHE_DISABLE"] = "true"  # The limit would cut its files too.
        for flags, name in (("", "a.png"), ("--every 1", "a-000000.png")):
            self.write(name, "earlier")
            before = self.files()
            command = f"render pond.toml --ticks 1 --size 64x64 --png a.png {flags}"
            limits = {resource.RLIMIT_FSIZE: 9}
            self.refuses(command, f"cannot write '{name}'", code=3, limits=limits)
            self.assertEqual((self.read(name), self.files()), ("earlier", before))

    def test_bench_gives_the_cost_of_each_part_of_a_frame(self) -> None:
        results = self.result("bench --frames --sizes 400 --ticks 1 --warmup 0")["results"]
        self.assertEqual([result["zoom"] for result in results], ["whole", "dots", "bodies"])
        for result in results:
            parts = result["ms_by_part"]
            self.assertEqual(list(parts), ["board", "upload", "ground", "agents", "panels"])
            self.assertAlmostEqual(sum(parts.values()), result["ms_per_frame"])
            self.assertGreater(min(parts.values()), 0)


class Missing(Headless):
    def test_no_display(self) -> None:
        self.refuses("view pond.toml", "no display", "droves render", code=3)

    def test_a_display_without_opengl(self) -> None:
        display = Display(320, 200, "-extension", "GLX")
        self.addCleanup(display.close)
        ENVIRONMENT["DISPLAY"] = display.name
        self.refuses("view pond.toml", "no OpenGL 3.3", code=3)

    def test_no_egl_driver(self) -> None:
        ENVIRONMENT["__EGL_VENDOR_LIBRARY_FILENAMES"] = str(self.folder / "none.json")
        self.refuses("render pond.toml --png a.png", "no EGL driver", code=3)
        self.assertNotIn("a.png", self.files())

    def test_a_missing_library_stops_only_the_commands_that_draw(self) -> None:
        for name in ("libglfw.so.3", "libEGL.so.1", "libGL.so.1", "libX11.so.6", "libstb.so.0"):
            self.write(name, "")
        ENVIRONMENT["LD_LIBRARY_PATH"] = str(self.folder)
        self.refuses("view pond.toml", "cannot start here", "GLFW", code=3)
        self.assertEqual(self.result("run pond.toml --ticks 2")["ticks"], 2)

    def test_a_viewer_that_was_not_built(self) -> None:
        alone = Path(shutil.copy(PROGRAM, self.folder))
        done = subprocess.run([alone, "view"], capture_output=True, text=True)
        self.assertEqual(done.returncode, 3)
        self.assertIn("scripts/droves view", done.stderr)
