"""Checks that includes point one way: render, then host, then the two engines, then model.

Usage: check_includes.py FILE...   with paths from the root of the checkout
"""

import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# What each folder may include besides itself. Of the rows that match a file, the first counts.
# Tests and benchmarks have no row, so they may include anything.
MAY_INCLUDE = {
    "model/": (),
    "cpu_ref/": ("model/",),
    "kernels/": ("model/",),
    "host/terrain/": ("model/",),
    "host/scenario/": ("model/", "host/terrain/"),
    "host/sim/": (
        "model/",
        "cpu_ref/reference.h",
        "cpu_ref/edits.h",
        "kernels/engines.h",
        "host/scenario/",
    ),
    "render/session/": (
        "model/",
        "cpu_ref/edits.h",
        "cpu_ref/trace.h",
        "kernels/interop.h",
        "host/scenario/",
        "host/sim/",
        "host/terrain/pathfinding/whole_path.h",
    ),
    "host/capi/": (
        "model/",
        "cpu_ref/edits.h",
        "host/inspect/explain_text.h",
        "host/scenario/",
        "host/sim/",
        "host/inspect/explain.h",
    ),
    "host/lab/": ("model/", "kernels/engines.h", "host/scenario/", "host/sim/"),
    "host/courses/": ("model/", "host/scenario/", "host/sim/", "host/terrain/"),
    "host/": ("model/", "cpu_ref/reference.h", "kernels/engines.h"),
    "render/": ("model/", "kernels/interop.h", "host/"),
}
PROJECT = (*MAY_INCLUDE, "tests/", "bench/")
CUDA_FOLDERS = ("kernels/cuda/", "tests/cuda_emulator/", "tests/gpu/")
CUDA_HEADER = re.compile(r"(thrust|cub|cuda|nv)/|(cuda|curand|nvrtc)\w*\.h$|cooperative_groups")
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


def objection(file: str, header: str) -> str | None:
    """Why this file may not include this header, if it may not."""
    if CUDA_HEADER.match(header) and not file.startswith(CUDA_FOLDERS):
        return f"only {CUDA_FOLDERS[0]} and its tests may include CUDA"
    if header.startswith("."):
        header = posixpath.normpath(posixpath.join(posixpath.dirname(file), header))
    folder = next((folder for folder in MAY_INCLUDE if file.startswith(folder)), None)
    if folder is None or not header.startswith(PROJECT):
        return None
    if header.startswith((folder, *MAY_INCLUDE[folder])):
        return None
    return f"{folder} may not include {header}"


def faults_in(file: str) -> Iterator[str]:
    for number, line in enumerate(Path(file).read_text(encoding="utf-8").splitlines(), 1):
        if (include := INCLUDE.match(line)) and (reason := objection(file, include[1])):
            yield f"{file}:{number}: {reason}"


def main(files: list[str]) -> int:
    faults = [fault for file in files for fault in faults_in(file)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
