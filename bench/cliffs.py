#!/usr/bin/env python3
"""Times scenarios that could fall off a cliff, each in turns with its plain twin, on one thread."""

import argparse
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"
AGENTS = 100_000
SIDE = 1265  # 4 * sqrt(AGENTS), as in the bench scenario.


def seekers(
    *,
    side: float = SIDE,
    patch: str = "world.width",
    within: str = "inf",
    where: str = "1",
    reads: str = "distance",
    count: int = AGENTS,
    rules: str = "",
) -> str:
    """Wanderers that each look for the nearest other. They start in the middle of the world."""
    return f"""
        world.size = [{side}, {side}]
        [kinds.dot]
        start = {count}
        place = ["{side / 2} + room * (random() - 0.5)", "{side / 2} + room * (random() - 0.5)"]
        speed = "room / {2 * SIDE}"
        vars = {{ seen = 0, luck = "random()" }}
        derived.room = "{patch}"
        senses.next = {{ of = "dot", within = "{within}", where = "{where}" }}
        actions.roam.move = "wander"
        rules = [{{ do = "seen += luck * next.{reads}" }}, {rules}]
        [metrics]
        seen = "mean(dot, seen)"
    """


def shoppers(kinds: int) -> str:
    """Guests among as many stalls, which advertise and are shared out between some kinds."""
    text = f"""
        world.size = [{SIDE}, {SIDE}]
        [kinds.guest]
        start = {AGENTS // 2}
        vars.want = {{ start = "random()", min = 0, max = 1 }}
        brain.needs.want = "want"
        actions.roam = {{ move = "wander", weight = 0.1 }}
        rules = [{{ do = "want += 0.01" }}]
    """
    for number in range(kinds):
        text += f"""
            [kinds.stall{number}]
            start = {AGENTS // 2 // kinds}
            adverts.buy = {{ for = "guest", within = 10, relief.want = {0.5 + number / 1000} }}
        """
    return text


def sparse_seekers(kinds: int) -> str:
    """Seekers of the nearest thing that has a trait."""
    text = f"""
        world.size = [{SIDE}, {SIDE}]
        traits.ware = {{}}
        [kinds.guest]
        start = {AGENTS // 2}
        senses.next = {{ of = "ware", within = 10 }}
        actions.visit.target = "next"
        actions.roam = {{ move = "wander", weight = 0.1 }}
    """
    for number in range(kinds):
        text += f'[kinds.ware{number}]\nstart = {AGENTS // 2 // kinds}\nis = "ware"\n'
    return text


@dataclass(frozen=True)
class Case:
    name: str
    text: str
    twin: str = seekers()
    ticks: int = 30


BOOM = """{ when = "tick < 10", do = "breed(x = room * random(), y = room * random())" },"""
CRASH = """{ when = "tick == 15 and random() < 0.999", do = "die()" }"""
CASES = (
    Case("All in one cell's area", seekers(patch="5")),
    Case("Half of them there", seekers(patch="if(index % 2, 5, world.width)")),
    Case(
        "One counts 100 times as far",
        seekers(within="if(index == 0, 1000, 10)", reads="count"),
        seekers(within="10", reads="count"),
    ),
    Case("`within = inf`, nobody matches", seekers(where="other.luck > 1")),
    Case("`within = inf`, ten match", seekers(where="other.luck < 0.0001")),
    Case("A huge world, thinly peopled", seekers(side=1e7)),
    Case("A huge world, empty but for a patch", seekers(side=1e7, patch=str(SIDE))),
    Case("100 kinds of object with one trait", sparse_seekers(100), sparse_seekers(1)),
    Case("100 kinds of object, each with an advert", shoppers(100), shoppers(1)),
    Case("From 500 to 500,000, then a crash", seekers(count=500, rules=BOOM + CRASH), ticks=60),
)


def nanoseconds(program: Path, text: str, ticks: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "cliff.toml"
        file.write_text(text)
        flags = [f"--ticks={ticks}", "--backend=cpu", "--threads=1", "--json"]
        result = json.loads(subprocess.check_output([program, "run", file, *flags]))
    return float(1e9 * result["seconds"] / result["actor_ticks"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=BUILD / "droves")
    parser.add_argument("--runs", type=int, default=3, help="runs of each scenario (default 3)")
    parser.add_argument("--only", default="", help="only the cases whose names have this in them")
    arguments = parser.parse_args()
    print("| case | ns per agent-tick | its twin | ratio |\n| --- | ---: | ---: | ---: |")
    for case in CASES:
        if arguments.only not in case.name:
            continue
        rounds = [
            [nanoseconds(arguments.program, text, case.ticks) for text in (case.text, case.twin)]
            for _ in range(arguments.runs)
        ]
        own, plain = (min(times) for times in zip(*rounds, strict=True))
        print(f"| {case.name} | {own:.0f} | {plain:.0f} | {own / plain:.1f} |", flush=True)


if __name__ == "__main__":
    main()
