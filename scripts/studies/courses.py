"""How near generated tracks and levels come to their targets, and the pictures of them.

Usage: courses.py [tracks | levels | pictures] [TARGET...]   with none, all
"""

import functools
import itertools
import json
import math
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from runs import PROGRAM, ROOT, run

SEEDS = range(101, 131)
TARGETS = (0.2, 0.5, 0.8)
# Neither the search nor the command's own second opinion uses these seeds.
FRESH = 5_000_000


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def generate(what: str, target: float, seed: int, *flags: str) -> Any:
    command = [str(PROGRAM), "generate", what, f"--difficulty={target}", f"--seed={seed}"]
    done = subprocess.run([*command, "--threads=1", "--json", *flags], capture_output=True)
    if done.returncode > 1:
        sys.exit(done.stderr.decode())
    return json.loads(done.stdout)["results"][0]


def judged_afresh(what: str, target: float, seed: int) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        scenario = f"{folder}/course.toml"
        began = cpu_seconds()
        made = generate(what, target, seed, f"--out={scenario}")
        made["cpu"] = cpu_seconds() - began
        made["again"] = run(scenario, 1, FRESH + seed, {})["difficulty"][0]
        made["sound"] = is_clear(made["track"]) if what == "track" else replays(scenario, made)
    return made


@functools.cache
def unmodified(what: str, seed: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        generate(what, 0.5, seed, "--tries=1", f"--out={folder}/course.toml")
        return run(f"{folder}/course.toml", 1, FRESH + seed, {})["difficulty"][0]


def is_clear(track: Any) -> bool:
    """Whether places that are far apart along the road are everywhere two widths apart."""
    line, width = track["line"][::4], track["width"]
    far = math.ceil(4.5 * width * len(line) / track["length"])
    return all(
        math.dist(line[a], line[b]) > 2 * width
        for a, b in itertools.combinations(range(len(line)), 2)
        if far <= b - a <= len(line) - far
    )


def replays(scenario: str, made: Any) -> bool:
    """Whether the proof's inputs, as events in a plain run, finish the level."""
    text, tick = f"extends = '{scenario}'\n", 0
    for held in made["level"]["proof"]:
        text += f"[events.at{tick}]\nat = 'tick == {tick}'\nfor = 'runner'\n"
        text += f"do = ['move = {held['move']}', 'jump = {held['jump']}']\n"
        tick += held["ticks"]
    replay = Path(scenario).with_name("replay.toml")
    replay.write_text(text)
    return run(str(replay), 1, 1, {"players": 1, "steered": 1})["run_time"][0] > 0


def study(what: str, targets: list[float]) -> None:
    for target in targets:
        made = [judged_afresh(what, target, seed) for seed in SEEDS]
        misses = [abs(one["again"] - target) for one in made]
        by_luck = sum(abs(unmodified(what, seed) - target) <= 0.1 for seed in SEEDS)
        seconds = [one["cpu"] for one in made]
        print(
            f"{what} at {target}: of {len(made)}, {sum(miss <= 0.1 for miss in misses)} within 0.1"
            f" (unmodified: {by_luck}), widest miss {max(misses):.3f},"
            f" {sum(one['met'] for one in made)} met in the search,"
            f" {sum(one['sound'] for one in made)} sound,"
            f" median {statistics.median(one['tries'] for one in made)} tries,"
            f" median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s",
            flush=True,
        )


def pictures() -> None:
    figures = ROOT / "docs" / "figures"
    for what, (name, target) in itertools.product(
        ("track", "level"), (("easy", 0.2), ("hard", 0.8))
    ):
        generate(what, target, 1, f"--png={figures}/{what}-{name}.png")
    with tempfile.TemporaryDirectory() as folder:
        for what, ticks, size, sections in (
            ("track", 330, "960x640", 16),
            ("level", 110, "1360x280", 4),
        ):
            scenario = f"{folder}/{what}.toml"
            generate(what, 0.3, 1, f"--sections={sections}", f"--out={scenario}")
            command = [str(PROGRAM), "render", scenario, f"--ticks={ticks}", f"--size={size}"]
            subprocess.run([*command, f"--png={figures}/{what}-played.png"], check=True)


def main() -> None:
    parts = sys.argv[1:2] or ["tracks", "levels", "pictures"]
    for part in parts:
        if part == "pictures":
            pictures()
        else:
            study(part.removesuffix("s"), [float(text) for text in sys.argv[2:]] or list(TARGETS))


if __name__ == "__main__":
    main()
