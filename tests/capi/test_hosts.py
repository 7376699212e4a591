"""libdroves as others' programs get it: from C, installed, and in another locale."""

import csv
import json
import os
import re
import shlex
import shutil

from hosts import BUILD, HERE, PASTURE, ROOT, HostTest


class FromC(HostTest):
    def test_gives_the_hash_of_the_command_in_every_floating_point_mode(self) -> None:
        runs: list[tuple[object, int, tuple[str, ...]]] = [
            (PASTURE, 60, ()),
            ("natural_selection", 500, ()),
            ("frontier", 120, ()),
            ("bench", 4, ("n", "20000")),  # Large enough for every thread to work.
        ]
        for scenario, ticks, param in runs:
            flags = ("--set", "=".join(param)) if param else ()
            expected = self.hash_by_command(scenario, 7, ticks, *flags)
            for mode in ("nearest", "flush", "up", "down", "zero"):
                with self.subTest(scenario=scenario, mode=mode):
                    done = self.attempt(BUILD / "tests/hash_of", scenario, 7, ticks, mode, *param)
                    self.assertEqual((done.returncode, done.stderr), (0, ""))
                    self.assertEqual(done.stdout, expected + "\n")

    def test_the_command_replays_a_history_and_resumes_a_gap(self) -> None:
        droves, data = BUILD / "droves", HERE / "data"
        self.assertIn("the same as", self.output(droves, "replay", data / "history2.snap"))
        done = self.attempt(droves, "replay", data / "gap1.snap")
        self.assertEqual(done.returncode, 2)
        self.assertIn("DROVES_OPTION_KEEP_HISTORY", done.stderr)
        self.assertEqual(
            *(self.hash_by_command(data / f"{n}1.snap", 9, 5) for n in ("history", "gap"))
        )

    def test_exports_just_what_its_header_declares(self) -> None:
        header = (ROOT / "include/droves.h").read_text(encoding="utf-8")
        symbols = self.output("nm", "-D", "--defined-only", "-j", BUILD / "libdroves.so")
        self.assertCountEqual(symbols.split(), re.findall(r"DROVES_API [\w *]+ (\w+)\(", header))


class Installed(HostTest):
    def test_builds_the_examples_with_cmake_and_pkg_config(self) -> None:
        self.output("cmake", "--install", BUILD, "--component", "library", "--prefix", "first")
        prefix = (self.folder / "first").rename(self.folder / "moved")
        examples = shutil.copytree(ROOT / "examples", self.folder / "examples")
        self.output(
            "cmake", "-S", examples, "-B", "out", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}"
        )
        self.output("cmake", "--build", "out")
        self.assertRegex(self.output("out/game_loop"), r"^(drawing [1-9]\d* sheep\s?){5}$")

        packages = next(prefix.glob("**/pkgconfig"))
        flags = self.output("pkg-config", "--cflags", "--libs", "droves", PKG_CONFIG_PATH=packages)
        strict = ("-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror")
        self.output("cc", *strict, examples / "raid.c", "-o", "raid", *shlex.split(flags))
        printed = self.output("./raid", LD_LIBRARY_PATH=packages.parent)
        self.assertEqual(self.output("out/raid"), printed)
        self.assertLess(len((examples / "raid.c").read_text(encoding="utf-8").splitlines()), 60)
        self.assert_half_the_camp_died(printed)

    def test_find_package_leaves_the_callers_variables(self) -> None:
        self.output("cmake", "--install", BUILD, "--component", "library", "--prefix", "prefix")
        (self.folder / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.20)\nproject(game C)\nset(PACKAGE_VERSION 7.7)\n"
            'find_package(droves REQUIRED)\nmessage(STATUS "game ${PACKAGE_VERSION}")\n'
        )
        prefix = f"-DCMAKE_PREFIX_PATH={self.folder / 'prefix'}"
        self.assertIn("-- game 7.7", self.output("cmake", "-S.", "-Bout", "-GNinja", prefix))

    def assert_half_the_camp_died(self, printed: str) -> None:
        camp = re.findall(r"^raiding camp (\d+) on tick", printed)[0]
        self.output(BUILD / "droves", "run", "frontier", "--days", 40, "--dump", "settler=all.csv")
        with (self.folder / "all.csv").open(encoding="utf-8") as file:
            folk = {row["id"] for row in csv.DictReader(file) if row["camp"] == camp}
        dead = set(re.findall(r"settler (\d+) died at .*: raid$", printed, re.MULTILINE))
        self.assertLessEqual(dead, folk)
        self.assertGreater(len(dead), 2)
        self.assertAlmostEqual(len(dead), len(folk) / 2, delta=1)


class InAGermanLocale(HostTest):
    """A library that is loaded first sets the locale, as a game or a toolkit may."""

    SETTER = """#include <cstdlib>
        #include <locale>
        __attribute__((constructor)) static void set() {
          std::locale::global(std::locale("de_DE"));
          if (std::strtod("0,5", nullptr) != 0.5) std::abort();
        }"""
    PYTHON = """import droves, sys
sim = droves.Simulation(sys.argv[1], seed=7, params={"gain": 2.5})
sim.step(60)
print(sim.hash)"""

    def test_numbers_are_read_and_written_as_anywhere(self) -> None:
        self.output("localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.folder / "de_DE")
        (self.folder / "set.cpp").write_text(self.SETTER, encoding="utf-8")
        self.output("c++", "-shared", "-fPIC", "set.cpp", "-o", "set.so")
        german = {"LOCPATH": self.folder, "LC_ALL": "de_DE", "LD_PRELOAD": self.folder / "set.so"}

        def run(**environment: object) -> list[str]:
            command = (BUILD / "droves", "run", PASTURE, "--seed", 7, "--ticks", 60, "--json")
            flags = ("--set=gain=2.5", "--set=side=1234.5", "--csv=a.csv", "--dump=barn=b.csv")
            printed = json.loads(self.output(*command, *flags, **environment))
            return [printed["hash"], *((self.folder / f"{name}.csv").read_text() for name in "ab")]

        self.assertEqual(run(**german), run())
        for flag in ("--set=gain=2,5", "--set=side=1.234,5", "--days=1.000", "--memory=0,5"):
            done = self.attempt(BUILD / "droves", "run", PASTURE, flag, **german)
            self.assertEqual(done.returncode, 2)
            self.assertRegex(done.stderr, "with a point|not a whole number")

        expected = self.hash_by_command(PASTURE, 7, 60, "--set=gain=2.5")
        # This program's own `atof` does follow the locale.
        in_c = (BUILD / "tests/hash_of", PASTURE, 7, 60, "nearest", "gain", "2,5")
        self.assertEqual(self.output(*in_c, **german), expected)
        if python := os.environ.get("DROVES_PYTHON"):
            in_python = (python, "-c", self.PYTHON, PASTURE)
            self.assertEqual(
                self.output(*in_python, PYTHONPATH=BUILD / "python", **german), expected
            )
