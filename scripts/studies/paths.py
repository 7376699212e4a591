"""What paths and avoidance cost, how long their tables take to build, and what a door costs.

Usage: paths.py [walking | building | doors]   with none, all
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from runs import PROGRAM, ROOT

PEOPLE = 50_000
# People go from one errand to the next, each at a stall within 30 units.
ERRANDS = """
world.size = 2200
[terrain]
tile = 4
generate = {{ layout = "inland", lakes = 32, rivers = 32, ranges = 8 }}
{walls}
[kinds.stall]
start = 25000
place = {{ where = "not ground.water and ground.biome != 'mountain'" }}
[kinds.person]
start = {people}
place = {{ where = "not ground.water and ground.biome != 'mountain'" }}
radius = {radius}
vars.errand = "id % 3"
senses.next.of = "stall"
senses.next.within = 30
senses.next.where = "other.id % 3 >= errand and other.id % 3 < errand + 1"
actions.visit = {{ target = "next", reach = 1.5, do = "errand = (errand + 1) % 3" }}
actions.roam = {{ move = "wander", weight = 0.1 }}
"""
WALLS = """
blocked = "ground.water or ground.biome == 'mountain'"
pace = "1 - 0.5 * ground.slope"
"""
MAPS = {
    "a continent": ("generate = { players = 4 }", "ground.water or ground.biome == 'mountain'"),
    "a maze": (
        "",
        "min(x, y) > 1 and floor(x) % 2 == if(floor(x) % 2 == floor(y) % 2, 1,"
        " noise(9 * floor((x + 1) / 2), 9 * floor((y + 1) / 2)) < 0.5)",
    ),
    "rooms": ("", "(x % 16 < 1 and abs(y % 16 - 8) > 1) or (y % 16 < 1 and abs(x % 16 - 8) > 1)"),
}


def droves(folder: Path, command: str, scenario: str, *flags: str) -> str:
    file = folder / "walk.toml"
    file.write_text(scenario)
    return subprocess.run(
        [PROGRAM, command, file, *flags], check=True, capture_output=True, text=True
    ).stdout


def seconds_to_load(folder: Path, scenario: str) -> float:
    began = time.perf_counter()
    droves(folder, "check", scenario)
    return time.perf_counter() - began


def walking(folder: Path) -> None:
    for name, walls, radius in (
        ("open ground", "", 0),
        ("paths", WALLS, 0),
        ("and a radius", WALLS, 0.3),
    ):
        scenario = ERRANDS.format(walls=walls, radius=radius, people=PEOPLE)
        report = droves(folder, "bench", scenario, "--backends=cpu:1", "--ticks=100", "--json")
        spent = json.loads(report)["results"][0]["ns_per_agent_tick"]
        print(f"{name}: {spent:.0f} ns for each person and tick")


def building(folder: Path) -> None:
    walker = 'kinds.ant = { start = 1, actions.roam = { move = "wander" } }'
    for name, (recipe, blocked) in MAPS.items():
        for side in (128, 1024):
            flat = f"world.size = {side}\n{walker}\n[terrain]\ntile = 1\n{recipe}\n"
            spent = seconds_to_load(folder, f'{flat}blocked = "{blocked}"') - seconds_to_load(
                folder, flat
            )
            print(f"{name}, {side} by {side}: {spent:.3f} s")


def doors(folder: Path) -> None:
    scenario = (ROOT / "bench" / "doors.toml").read_text()

    def milliseconds(setting: str) -> float:
        flags = [f"--set={setting}", "--backends=cpu:1", "--warmup=100", "--ticks=400", "--json"]
        result = json.loads(droves(folder, "bench", scenario, *flags))["results"][0]
        return float(1000 * result["seconds"] / 400)

    settings = ("lever=0", "lever=1", "porter=1")
    rounds = [[milliseconds(setting) for setting in settings] for _ in range(3)]
    still, lever, porter = (min(times) for times in zip(*rounds, strict=True))
    print(f"a tick takes {still:.2f} ms")
    print(f"a door adds {lever - still:.2f} ms as a world's var, {porter - still:.2f} ms as a cell")


def main() -> None:
    parts = {part.__name__: part for part in (walking, building, doors)}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
