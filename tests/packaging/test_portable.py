"""What only some systems or compilers have stays in the files that are meant for them."""

import re
import unittest

from program import ROOT

FOLDERS = ("model", "cpu_ref", "kernels", "host", "bindings/python")
SOURCES = [
    path
    for folder in FOLDERS
    for path in (ROOT / folder).rglob("*")
    if path.suffix in (".h", ".cpp", ".cu", ".cuh")
]
ONLY_IN = {
    "_posix.cpp": r"<(sys/\w+|unistd|fcntl|dlfcn|pthread|sched|spawn|strings)\.h>|\bssize_t\b",
    "_windows.cpp": r"<(windows|io|process|share)\.h>",
    "per_thread.h": r"\bthread_local\b",
    "portable.h": r"__attribute__|__builtin_|__int128|__restrict__|__PRETTY_FUNCTION__|\bM_PI\b",
}


class Portable(unittest.TestCase):
    def test_the_rest_of_the_code_uses_nothing_that_msvc_lacks(self) -> None:
        self.assertGreater(len(SOURCES), 100)
        for path in SOURCES:
            if not path.name.endswith(tuple(ONLY_IN)):
                found = re.search("|".join(ONLY_IN.values()), path.read_text(encoding="utf-8"))
                self.assertIsNone(found, path)

    def test_each_file_for_posix_has_one_for_windows(self) -> None:
        stems = {
            system: {path.stem.removesuffix(system) for path in SOURCES if system in path.stem}
            for system in ("_posix", "_windows")
        }
        self.assertEqual(stems["_posix"] - {"waiting"}, stems["_windows"])
