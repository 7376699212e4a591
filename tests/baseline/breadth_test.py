"""The benchmarks of the interfaces must cover them all. No test here looks at a time.

CTest gives the build's folder in DROVES_BUILD.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def breadth(*flags: str) -> str:
    command = [sys.executable, "-B", str(ROOT / "bench/breadth.py"), *flags]
    command += ["--small=40", "--large=60", "--ticks=2", "--runs=1"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


class Breadth(unittest.TestCase):
    def test_every_interface_is_timed_or_is_said_to_be_skipped(self) -> None:
        output = breadth("--build", os.environ["DROVES_BUILD"])
        for name, row in {"Python": "Python 60 events", "C#": "C# 60 events"}.items():
            self.assertNotEqual(f"| {row} |" in output, f"Skipping {name}:" in output, name)
        self.assertNotEqual("| command 60 viewer |" in output, "Skipping viewer:" in output)
        for row in ("command 40 sweep", "60: a restore over a save", "village", "island 60"):
            self.assertIn(f"| {row} |", output)

    def test_a_build_is_compared_only_in_what_the_other_has(self) -> None:
        build = Path(os.environ["DROVES_BUILD"])
        with tempfile.TemporaryDirectory() as other:
            for library in build.glob("libdroves.so*"):
                (Path(other) / library.name).symlink_to(library)
            output = breadth("--build", str(build), "--against", other, "--only=bindings")
        self.assertRegex(output, r"Skipping command: .*droves is not built")
        expected = {"C"} if "Skipping C#:" in output else {"C", "C#"}
        self.assertEqual(set(re.findall(r"^\| (\S+) \d+ ", output, re.MULTILINE)), expected)


class LibraryCosts(unittest.TestCase):
    def test_it_has_a_row_for_every_function(self) -> None:
        header = (ROOT / "include/droves.h").read_text()
        functions = set(re.findall(r"^DROVES_API [^(]*\b(droves_\w+)\(", header, re.MULTILINE))
        rows = re.findall(r'time\(\s*"([^"]*)"', (ROOT / "bench/library_costs.cpp").read_text())
        self.assertGreater(len(functions), 40)
        self.assertEqual(functions, set(re.findall(r"droves_\w+", " ".join(rows))))


if __name__ == "__main__":
    unittest.main()
