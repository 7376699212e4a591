"""Runs the real program, each test in a folder of its own."""

import csv
import json
import os
import re
import resource
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("DROVES", str(ROOT / "build" / "droves"))
# A GPU is hidden, so that these tests mean the same on every machine.
ENVIRONMENT = {**os.environ, "CUDA_VISIBLE_DEVICES": "", "TERM": "xterm"}
HOST_BACKENDS = ("ref", "cpu", "cuda-on-host")
REVISION = int(re.findall(r"kRulesRevision = (\d+)", (ROOT / "model/state.h").read_text())[0])
# Only so that a hang fails. No test measures time.
PATIENCE = 300

# Two counters stand still and add `gain` on each tick. Days have four ticks.
COUNTERS = """\
name = "Counters"

[params]
gain = { value = 1, min = 0, max = 10 }

[world]
size = [20, 10]
day = 4

[kinds.counter]
start = 2
place = ["1.5 + index", 0.1]
vars = { total = 0 }
genes = { flair = { start = 0.25 } }
dna = { start = "ACGTACGTACGTACGTTG" }
derived = { double = "2 * total" }
actions = { count = { do = "total += gain" } }

[kinds.ghost]
vars = { chill = 1 }

[metrics]
all = "sum(counter, total)"
chill = "mean(ghost, chill)"
tenth = "gain / 10"
"""


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="droves test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.write("counters.toml", COUNTERS)

    def start(
        self, arguments: str, limits: dict[int, int] | None = None, **streams: Any
    ) -> subprocess.Popen[str]:
        def set_limits() -> None:
            for which, most in (limits or {}).items():
                resource.setrlimit(which, (most, most))

        process = subprocess.Popen(
            [PROGRAM, *shlex.split(arguments)],
            cwd=self.folder,
            env=ENVIRONMENT,
            encoding="utf-8",
            errors="replace",
            preexec_fn=set_limits,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process: subprocess.Popen[str], code: int) -> tuple[str, str]:
        out, err = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, code, f"{process.args!r}\n{out}\n{err}")
        return out, err

    def droves(self, arguments: str, code: int = 0, **options: Any) -> tuple[str, str]:
        """The standard output and error of a command that must exit with this code."""
        return self.finish(self.start(arguments, **options), code)

    def result(self, arguments: str) -> Any:
        return json.loads(self.droves(f"{arguments} --json")[0])

    def refuses(self, arguments: str, *causes: str, code: int = 2, **options: Any) -> None:
        out, err = self.droves(arguments, code, **options)
        self.assertFalse(out)
        for cause in causes:
            self.assertIn(cause, err)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text, encoding="utf-8")

    def read(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def rows(self, name: str) -> list[dict[str, str]]:
        return list(csv.DictReader(self.read(name).splitlines()))

    def files(self) -> set[str]:
        return {path.name for path in self.folder.iterdir()}
