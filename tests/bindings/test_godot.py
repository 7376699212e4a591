"""The Godot 4 addon, in a fresh project.

DROVES_GODOT_ADDON may name an unpacked addons/ folder, to test in place of the build's.
DROVES_PICTURE may name a .ppm file, for the screen in the middle of the game.
"""

import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

from hosts import BUILD, ENVIRONMENT, PASTURE, PATIENCE, ROOT, HostTest
from screen import Display

HERE = Path(__file__).resolve().parent
ADDONS = Path(os.environ.get("DROVES_GODOT_ADDON", BUILD / "godot/addons"))
GODOT = ROOT / "scripts/godot"
PROJECT = """config_version=5
[application]
run/flush_stdout_on_print=true
[editor_plugins]
enabled=PackedStringArray("res://addons/droves/plugin.cfg")
"""
PRESET = """[preset.0]
name="Linux"
platform="Linux"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
binary_format/architecture="x86_64"
"""


class InAFreshProject(HostTest):
    def setUp(self):
        super().setUp()
        self.project = self.folder / "a game"
        self.variables = {"HOME": self.folder, "DROVES_BUILD_DIR": BUILD}
        shutil.copytree(ADDONS, self.project / "addons")
        for script in HERE.glob("*.gd"):
            shutil.copy(script, self.project)
        (self.project / "project.godot").write_text(PROJECT)
        # Godot crashes if it quits just after it first meets any extension.
        self.godot("--import", "--frame-delay", 800)

    def godot(self, *arguments, project=None, **variables):
        command = (GODOT, "--headless", "--path", project or self.project, *arguments)
        done = self.attempt(*command, **self.variables, **variables)
        said = done.stdout + done.stderr
        self.assertEqual(done.returncode, 0, said)
        self.assertNotRegex(said, "FAILED|ERROR")
        return said

    def assert_gives_the_commands_hash(self, *arguments, **more):
        said = self.godot(*arguments, "--script", "res://play.gd", DROVES_TICKS=500, **more)
        tick, state_hash = re.findall(r"hash (\d+) (\w+)", said)[0]
        scenario = ADDONS / "droves/demo/escape.toml"
        self.assertEqual(state_hash, self.hash_by_command(scenario, 1, tick))

    def test_the_methods_and_the_nodes(self):
        shutil.copytree(PASTURE.parent, self.project / "data")
        self.assertIn("done", self.godot("--script", "checks.gd", "--quit-after", 5000))

    def test_the_game_gives_the_commands_hash_and_so_does_its_exported_pack(self):
        self.assert_gives_the_commands_hash()
        (self.project / "export_presets.cfg").write_text(PRESET)
        shipped = self.folder / "shipped"
        shutil.copytree(ADDONS / "droves/bin", shipped / "addons/droves/bin")
        self.godot("--export-pack", "Linux", shipped / "game.pck")
        self.assert_gives_the_commands_hash("--main-pack", shipped / "game.pck", project=shipped)

    def open_window(self):
        self.display = Display(1152, 648)
        self.addCleanup(self.display.close)
        self.display.send("mousemove", 20, 300)
        variables = {name: str(value) for name, value in self.variables.items()}
        command = [GODOT, "--path", self.project, "--script", "play.gd", "--position", "0,0"]
        command += ["--rendering-driver", "opengl3", "--audio-driver", "Dummy"]
        self.log = self.folder / "game.log"
        with self.log.open("w") as log:
            game = subprocess.Popen(
                command,
                env={**ENVIRONMENT, **variables, "DISPLAY": self.display.name},
                stdout=log,
                stderr=log,
            )
        self.addCleanup(game.wait)
        self.addCleanup(game.kill)
        self.game = game

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while self.game.poll() is None and time.monotonic() < deadline:
            lines = re.findall(r"^{.*}$", self.log.read_text()[-20000:], re.MULTILINE)
            if lines and condition(state := json.loads(lines[-1])):
                return state
            time.sleep(0.02)
        raise AssertionError(self.log.read_text()[-3000:])

    def test_the_player_opens_the_door_is_seen_and_shot_at_and_saves(self):
        self.open_window()
        self.until(lambda state: state["tick"] > 0)
        self.display.send("keydown", "s")
        # The door begins at 222, and the player's radius is 0.8.
        stopped = self.until(lambda state: state["y"] > 221.1)
        shut_in = self.until(lambda state: state["tick"] > stopped["tick"] + 10)
        self.assertAlmostEqual(shut_in["y"], 221.2, delta=0.1)
        self.assertEqual((shut_in["shots"], shut_in["watchers"]), (0, []))
        self.display.send("key", "F5")
        self.until(lambda state: state["notice"] == "Saved.")
        self.display.send("key", "e")
        self.until(lambda state: state["y"] > 225)
        self.display.send("keyup", "s")
        seen = self.until(lambda state: state["watchers"] and state["shots"] > 0)
        self.display.send("mousemove", *map(round, seen["watchers"][0]), "click", 1)
        self.until(lambda state: state["explanation"].startswith("stalker:"))
        if path := os.environ.get("DROVES_PICTURE"):
            self.until(lambda state: state["shots"] > seen["shots"] + 1)
            Path(path).write_bytes(b"P6 1152 648 255\n" + b"".join(self.display.picture().rows))
        self.display.send("key", "F9")
        first = self.until(lambda state: state["notice"] == "Loaded." and not state["door"])
        loaded = self.until(lambda state: state["tick"] != first["tick"])
        self.assertAlmostEqual(loaded["y"], shut_in["y"], delta=0.01)
        self.assertNotRegex(self.log.read_text(), "SCRIPT ERROR")
