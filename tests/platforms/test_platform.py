"""Holds a build for another platform to this machine's. scripts/platforms runs it."""

import json
import os
import shlex
import subprocess
import unittest
from pathlib import Path

from program import ENVIRONMENT, PATIENCE, ROOT, ProgramTest

ON_WINDOWS = os.environ["PLATFORM"] == "windows"
FOLDER = Path(os.environ["PLATFORM_FOLDER"])
RUNNER = shlex.split(os.environ["PLATFORM_RUNNER"])
BUILT_INS = sorted(path.stem for path in (ROOT / "configs").glob("*.toml"))
SEED = 7
TICKS = 300
SMALLER = {"bench": ("n", 2000)}


class PlatformTest(ProgramTest):
    def start_other(self, arguments: str, program: str = "droves") -> subprocess.Popen[str]:
        path = FOLDER / (program + (".exe" if ON_WINDOWS else ""))
        process = subprocess.Popen(
            [*RUNNER, path, *shlex.split(arguments)],
            cwd=self.folder,
            env=ENVIRONMENT,
            encoding="utf-8",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def other(self, arguments: str, code: int = 0, program: str = "droves") -> tuple[str, str]:
        return self.finish(self.start_other(arguments, program), code)

    def other_hash(self, arguments: str) -> str:
        return str(json.loads(self.other(f"run {arguments} --json")[0])["hash"])

    def same_files(self, arguments: str, *names: str) -> None:
        """Both programs write these files, to the same bytes."""
        self.droves(arguments)
        expected = {name: (self.folder / name).read_bytes() for name in names}
        for name in names:
            self.write(name, "")
        self.other(arguments)
        for name in names:
            self.assertEqual((self.folder / name).read_bytes(), expected[name], name)


def setUpModule() -> None:
    if ON_WINDOWS:
        # Wine's services would otherwise start for each command, and hold its output open.
        server = [*RUNNER[:-1], "wineserver"]
        (FOLDER / "wine").mkdir(exist_ok=True)
        for command in ([*server, "--persistent"], [*RUNNER, "wineboot"]):
            subprocess.run(command, check=True, stderr=subprocess.DEVNULL, timeout=PATIENCE)
        unittest.addModuleCleanup(subprocess.run, [*server, "--kill"])


class Hashes(PlatformTest):
    def test_every_built_in_scenario_from_the_command_and_the_library(self) -> None:
        for name in BUILT_INS:
            with self.subTest(name):
                size = SMALLER.get(name)
                flags = f"{name} --seed {SEED} --ticks {TICKS}"
                flags += " --set {}={}".format(*size) if size else ""
                expected = self.result(f"run {flags} --threads 1")["hash"]
                self.assertEqual(self.other_hash(f"{flags} --threads 2"), expected)
                words = shlex.join(map(str, (name, SEED, TICKS, *(size or ()))))
                self.assertEqual(self.other(words, program="hashes")[0].split(), [expected] * 3)

    def test_random_scenarios(self) -> None:
        for seed in range(1, 41):
            with self.subTest(seed):
                self.write("random.toml", self.droves(f"selftest --show --seed {seed}")[0])
                flags = f"random.toml --seed {seed} --ticks 60"
                self.assertEqual(self.other_hash(flags), self.result(f"run {flags}")["hash"])

    def test_generated_maps(self) -> None:
        for seed, layout in enumerate(("continent", "islands", "inland")):
            terrain = f'terrain.generate = {{ layout = "{layout}", players = 3 }}'
            self.write("map.toml", f"world.size = 128\n{terrain}")
            flags = f"map map.toml --seed {seed} --heightmap height.png"
            self.same_files(flags, "height.png")

    def test_its_back_ends_agree(self) -> None:
        self.other("selftest --random 5 --ticks 30 --built-in-ticks 0")


class Files(PlatformTest):
    def test_snapshots_go_both_ways(self) -> None:
        expected = self.result("run natural_selection --days 3")["hash"]
        self.droves("run natural_selection --days 1 --save world.snap")
        self.other("run world.snap --days 1 --save world.snap")
        self.assertEqual(self.result("run world.snap --days 1")["hash"], expected)

    def test_tables_and_names_that_are_not_ascii(self) -> None:
        self.write("Zoë 世界 🐇.toml", 'extends = "natural_selection"')
        flags = "run 'Zoë 世界 🐇.toml' --days 3 --csv 'días 日.csv' --dump blob=blobs.csv"
        self.same_files(flags, "días 日.csv", "blobs.csv")
        from_c = self.other("'Zoë 世界 🐇.toml' 1 5", program="hashes")[0].split()
        self.assertEqual(from_c[0], self.result("run natural_selection --ticks 5")["hash"])
        self.assertEqual(self.other("run counters.toml --days 2 --csv -")[0].count("\n"), 3)
        self.assertEqual(self.other("list")[0], self.droves("list")[0])

    def test_a_sweep_goes_on_from_this_machines_journal(self) -> None:
        flags = "sweep desert --vary side=20:60 --lhs 3 --days 3 --threads 2"
        expected = self.droves(f"{flags} --seeds 4 --csv -")[0]
        self.droves(f"{flags} --seeds 2 --csv runs.csv")
        resumed = self.other(f"{flags} --seeds 4 --csv runs.csv --resume")[1]
        self.assertIn("6 of 12 runs are done", resumed)
        self.assertEqual(self.read("runs.csv"), expected)
        self.assertEqual(self.other(f"{flags} --seeds 4 --csv -")[0], expected)

    def test_the_labs_threads_make_maps(self) -> None:
        self.same_files("sweep realms --seeds 4 --ticks 2 --threads 4 --csv runs.csv", "runs.csv")

    def test_a_failure_leaves_the_earlier_file_and_no_litter(self) -> None:
        self.write("days.csv", "earlier")
        before = self.files()
        err = self.other("run counters.toml --csv days.csv --save missing/a.snap", code=3)[1]
        self.assertIn("cannot write 'missing/a.snap'", err)
        self.other("run counters.toml --csv counters.toml", code=2)
        self.other("run bench --set n=1000000 --memory 1 --csv days.csv", code=3)
        self.assertEqual((self.read("days.csv"), self.files()), ("earlier", before))
