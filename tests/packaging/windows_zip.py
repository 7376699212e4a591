"""The zip that WINDOWS_ZIP names, under Wine, in a folder whose name is not ASCII."""

import os
import shlex
import subprocess
import zipfile

from pond import RED, YELLOW, WindowTest
from program import PATIENCE, ROOT
from screen import Window

os.environ.update(WINEDEBUG="-all", LC_ALL="C.UTF-8")


class UnderWine(WindowTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        os.environ["DISPLAY"] = cls.display.name
        os.makedirs(os.environ["WINEPREFIX"], exist_ok=True)
        # Wine's services would otherwise start for each command, and hold its output open.
        for command in (["wineserver", "--persistent"], ["wine", "wineboot"]):
            subprocess.run(command, check=True, stderr=subprocess.DEVNULL, timeout=PATIENCE)
        cls.addClassCleanup(subprocess.run, ["wineserver", "--kill"])

    def setUp(self):
        super().setUp()
        home = self.folder / "Łódź 游戏"
        with zipfile.ZipFile(os.environ["WINDOWS_ZIP"]) as archive:
            archive.extractall(home)
        (self.folder / "pond.toml").rename(home / "étang.toml")
        self.folder = home
        self.unpacked = next(home.glob("droves-*"))
        self.command = ["wine", str(self.unpacked / "droves.exe")]

    def output(self, *command):
        return subprocess.check_output(command, cwd=self.folder, text=True, timeout=PATIENCE)

    def test_the_viewer_opens_selects_an_agent_and_saves(self):
        flags = shlex.split("view étang.toml --ticks 3 --save 保存.snap")
        window = self.window = Window(self.display, [*self.command, *flags], self.folder)
        self.addCleanup(window.kill)
        window.expect(name="Pond", ticks=3)
        # Wine leaves room for a title bar, which would put every pixel out.
        self.display.send("search", "--onlyvisible", "--name", "Droves", "windowmove", 0, 0)
        self.shows_at(15, 10, YELLOW)
        self.shows_at(30, 25, RED)
        window.click(window.place(30, 25))
        window.widget("inspected", "newt 1")
        window.keys("ctrl+s")
        window.wait((self.folder / "保存.snap").exists, "the snapshot")
        self.assertEqual(self.hash_of("保存.snap --ticks 0"), self.hash_of("étang.toml --ticks 3"))
        self.assertEqual(window.quit(), 0)

    def test_the_command_draws_a_picture(self):
        flags = shlex.split("render village --ticks 50 --json --png 图.png")
        self.assertIn(self.hash_of("village --ticks 50"), self.output(*self.command, *flags))
        self.assertTrue((self.folder / "图.png").read_bytes().startswith(b"\x89PNG"))

    def test_a_game_links_to_the_library(self):
        game = self.unpacked / "game.exe"
        library = (f"-I{self.unpacked}/include", self.unpacked / "lib/droves.lib")
        self.output(
            "x86_64-w64-mingw32-gcc", ROOT / "tests/platforms/hashes.c", *library, "-o", game
        )
        hashes = self.output("wine", game, "village", "7", "50").split()
        self.assertEqual(hashes, 3 * [self.hash_of("village --seed 7 --ticks 50")])
