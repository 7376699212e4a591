"""Checks that each folder includes only the layers below it. docs/architecture.md has the map.

Usage: check_includes.py FILE...   with paths from the root of the checkout
"""

import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each layer is a folder, with those of its subfolders that are not listed. It may include the
# layers that it names here, and all that those may. Tests and benchmarks may include anything.
BUILDS_ON: dict[str, tuple[str, ...]] = {
    "include": (),
    "model": (),
    # The folder at the top of each engine is its interface, and the host sees no more of it.
    "cpu_ref": ("model",),
    "cpu_ref/tick": ("cpu_ref",),
    "kernels": ("model",),
    "kernels/bytecode": ("model",),
    "kernels/device": ("kernels/bytecode",),
    "kernels/lower": ("kernels/device",),
    "kernels/fusion": ("kernels/lower",),
    "kernels/runtime": ("kernels", "kernels/fusion"),
    "kernels/cpu": ("kernels/runtime",),
    "kernels/cuda": ("kernels/runtime",),
    "host/platform": ("model",),
    "host/format": ("host/platform",),
    "host/terrain": ("host/platform",),
    "host/scenario": ("host/format", "host/terrain"),
    "host/save": ("host/scenario", "cpu_ref"),
    "host/sim": ("host/save", "kernels"),
    "host/inspect": ("host/sim",),
    "host/verify": ("host/sim",),
    "host/courses": ("host/sim",),
    "host/lab": ("host/sim",),
    "host/capi": ("host/inspect", "include"),
    "host/report": ("host/inspect", "host/lab"),
    "host/cli": ("host/report", "host/verify", "host/courses"),
    "render/session": ("host/inspect",),
    "render/draw": ("host/inspect",),
    "render/ui": ("render/draw", "host/cli"),
    "render/panels": ("render/ui", "render/session"),
    "render": ("render/panels",),
    "bindings/godot": ("include",),
    "bindings/python": ("host/capi", "host/report"),
}
PROJECT = {layer.split("/")[0] for layer in BUILDS_ON} | {"tests", "bench"}
UNCHECKED = ("tests/", "bench/", "examples/", "cmake/")
CUDA_FOLDERS = ("kernels/cuda/", "tests/cuda_emulator/", "tests/gpu/")
CUDA_HEADER = re.compile(r"(thrust|cub|cuda|nv)/|(cuda|curand|nvrtc)\w*\.h$|cooperative_groups")
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


def layer_of(path: str) -> str | None:
    """The layer that holds this file. A folder that nobody has listed is in none."""
    folder = posixpath.dirname(path)
    layer = "/".join(folder.split("/")[:2])
    if layer in BUILDS_ON:
        return layer
    return "model" if folder.startswith("model/") else None


def visible_from(layer: str) -> set[str]:
    return {layer}.union(*map(visible_from, BUILDS_ON[layer]))


def objection(file: str, header: str) -> str | None:
    """Why this file may not include this header, if it may not."""
    if CUDA_HEADER.match(header) and not file.startswith(CUDA_FOLDERS):
        return f"only {CUDA_FOLDERS[0]} and its tests may include CUDA"
    if header.startswith("."):
        header = posixpath.normpath(posixpath.join(posixpath.dirname(file), header))
    if file.startswith(UNCHECKED) or header.split("/")[0] not in PROJECT:
        return None
    layer = layer_of(file)
    if layer is None:
        return f"{posixpath.dirname(file)}/ needs a row in scripts/check_includes.py"
    # A source file may reach into its own folder's subfolders, since nothing includes it.
    implements = file.endswith(".cpp") and header.startswith(f"{layer}/")
    if implements or layer_of(header) in visible_from(layer):
        return None
    return f"{layer}/ may not include {header}"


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
