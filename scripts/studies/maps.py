"""How fair generated maps are over 200 seeds, how long a large one takes, and the gallery.

Usage: maps.py [fairness | speed | gallery]   with none, all three
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image
from runs import PROGRAM, ROOT

# Each picture's seed, world size and recipe.
GALLERY = {
    "continent": (7, "[512, 512]", "players = 4"),
    "islands": (8, "[512, 512]", 'layout = "islands", players = 5, ranges = 5, islets = 9'),
    "inland": (
        6,
        "[512, 512]",
        'layout = "inland", players = 3, ranges = 4, lakes = 4, rivers = 7',
    ),
    "desert": (
        3,
        "[512, 512]",
        "players = 2, land = 0.55, desert = 0.6, forest = 0.1, roughness = 0.9",
    ),
}
SCENARIO = """
world.size = {size}
terrain.generate = {{ {recipe} }}
kinds.gold = {{ place = {{ rings = [1, 2, 4], width = 21 }}, look.color = "#ffd428" }}
"""


def draw(folder: Path, size: str, recipe: str, *flags: str) -> None:
    scenario = folder / "map.toml"
    scenario.write_text(SCENARIO.format(size=size, recipe=recipe))
    subprocess.run([str(PROGRAM), "map", str(scenario), *flags], check=True, capture_output=True)


def fairness(_: Path) -> None:
    """The tests' own checks, which do not use the generator's judge, on many more seeds."""
    command = [
        str(PROGRAM.parent / "tests" / "terrain_tests"),
        "--gtest_brief=1",
        "--gtest_filter=*IsFair*",
    ]
    subprocess.run(command, env={**os.environ, "DROVES_MAP_SEEDS": "200"}, check=True)


def speed(folder: Path) -> None:
    for layout in ("continent", "islands", "inland"):
        seconds = []
        for players in range(2, 9):
            began = time.perf_counter()
            draw(folder, "1024", f'layout = "{layout}", players = {players}', f"--seed={players}")
            seconds.append(time.perf_counter() - began)
        median = statistics.median(seconds)
        print(f"{layout}, 1024 by 1024: median {median:.2f} s, longest {max(seconds):.2f} s")


def gallery(folder: Path) -> None:
    for name, (seed, size, recipe) in GALLERY.items():
        draw(folder, size, recipe, f"--seed={seed}", f"--png={folder}/map.png")
        Image.open(folder / "map.png").save(ROOT / f"docs/figures/map-{name}.jpg", quality=85)


def main() -> None:
    parts = {part.__name__: part for part in (fairness, speed, gallery)}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
