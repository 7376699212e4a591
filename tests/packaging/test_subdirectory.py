"""A game's project can add Droves with add_subdirectory, and nothing of its own changes."""

import json
import re
import shlex
import subprocess

from program import PATIENCE, ROOT, ProgramTest

GAME = """cmake_minimum_required(VERSION 3.22)
project(game CXX)
add_compile_options(-ffast-math -fno-exceptions)
add_executable(game game.cpp)
if(DROVES)
  add_subdirectory(${DROVES} droves)
  target_link_libraries(game PRIVATE droves::droves)
endif()
add_executable(tool game.cpp)
# Names that Droves uses when it is built alone.
foreach(name droves units wheel by_hand)
  add_custom_target(${name})
endforeach()
file(WRITE ${CMAKE_BINARY_DIR}/facts "${PROJECT_VERSION}|${CMAKE_PROJECT_VERSION}|${xxHash_FOUND}")
"""


class Subdirectory(ProgramTest):
    def configure(self, out, *options):
        self.write("CMakeLists.txt", GAME)
        self.write("game.cpp", "int main() {}")
        command = ["cmake", "-GNinja", "-S.", f"-B{out}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
        done = subprocess.run(
            [*command, *options], cwd=self.folder, capture_output=True, text=True, timeout=PATIENCE
        )
        self.assertEqual(done.returncode, 0, done.stderr)

    def settings(self, out):
        """CMake's own cache entries, less the paths of the build and of what was found."""
        cache = self.read(f"{out}/CMakeCache.txt")
        entries = dict(re.findall(r"(?m)^((?:CMAKE|BUILD|CPACK)_\w+):(?!INTERNAL)\w+=(.*)", cache))
        return {key: value for key, value in entries.items() if str(self.folder) not in value}

    def flags(self, out):
        """The compiler's options for each object file."""
        units = json.loads(self.read(f"{out}/compile_commands.json"))
        commands = [shlex.split(unit["command"]) for unit in units]
        return {words[words.index("-o") + 1]: words[1 : words.index("-o")] for words in commands}

    def test_the_game_is_built_as_it_was(self):
        self.configure("alone")
        self.configure("with", f"-DDROVES={ROOT}")
        self.assertEqual(self.settings("with"), self.settings("alone"))
        self.assertEqual(self.read("with/facts"), self.read("alone/facts"))
        before, after = self.flags("alone"), self.flags("with")
        tool, game = (f"CMakeFiles/{name}.dir/game.cpp.o" for name in ("tool", "game"))
        self.assertEqual(after[tool], before[tool])
        self.assertEqual(after[game], [f"-I{ROOT}/include", *before[game]])

        subprocess.run(["cmake", "--install", "with", "--prefix", "p"], cwd=self.folder, check=True)
        self.assertFalse((self.folder / "p").exists())

    def test_the_library_is_optimised_and_exact_whatever_the_game_uses(self):
        self.configure("with", f"-DDROVES={ROOT}")
        ours = [words for path, words in self.flags("with").items() if path.startswith("droves/")]
        self.assertGreater(len(ours), 10)
        for words in ours:
            self.assertEqual([word for word in words if word.startswith("-O")], ["-O2"])
            self.assertGreater(words.index("-fno-fast-math"), words.index("-ffast-math"))
            self.assertGreater(words.index("-fexceptions"), words.index("-fno-exceptions"))

    def test_the_library_alone_looks_for_nothing_that_only_the_command_needs(self):
        for out, options in {
            "inside": [f"-DDROVES={ROOT}"],
            "top": [f"-S{ROOT}", "-DDROVES_PROGRAM=OFF"],
        }.items():
            self.configure(out, *options)
            keys = " ".join(re.findall(r"(?m)^(\w+):", self.read(f"{out}/CMakeCache.txt"))).lower()
            self.assertIn("highway", keys)
            for name in ("cli11", "nlopt", "openmp", "chart", "boost", "gtest", "python_exec"):
                self.assertNotIn(name, keys)
