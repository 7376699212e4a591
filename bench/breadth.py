#!/usr/bin/env python3
"""Times every feature through every interface, in a small world and a large one, on one thread.

It prints ratios of processor times from the same run, with the worst first. With --against, it
prints each time over that of another build instead.
"""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DRIVERS = ROOT / "bench" / "interfaces"

Word = str | int | Path
Times = dict[str, float]  # Seconds, by the name of what was timed.


@dataclass(frozen=True)
class World:
    scenario: str
    param: str  # It is the number of agents, raised to `power` and divided by `each`.
    kind: str
    features: str
    power: float = 1
    each: int = 1

    def value(self, agents: int) -> int:
        return max(1, int(round(agents**self.power / self.each)))


PLAIN = World("bench", "n", "blob", "nearest senses, utility, births")
WORLDS = (
    PLAIN,
    World("boids", "birds", "bird", "sums over neighbours"),
    World("epidemic", "people", "person", "filters, counts, labels"),
    World("life", "side", "cell", "grids", power=0.5),
    World("wolf_sheep", "flock", "sheep", "claims, kills"),
    World("household", "people", "person", "adverts, seats, traits"),
    World("village", "villagers", "villager", "behaviour trees, paths, avoidance"),
    World("island", "grazers", "grazer", "planners, links, bags, a generated map"),
    World("frontier", "camps", "settler", "directors, events, sums over links", each=12),
    World("drivers", "players", "driver", "roads, ground look-ups"),
    World("runners", "players", "runner", "text maps"),
)
# What each of these flags adds to `droves run`.
OUTPUTS = {
    "metrics on every tick": "--csv=rows.csv --every=1",
    "a report": "--report=page.html",
    "activity counts": "--activity",
    "a snapshot": "--save=end.snap",
    "a table of agents": f"--dump={PLAIN.kind}=agents.csv",
}
MACHINE = ("--backend=cpu", "--threads=1")
SEEDS = 20


class Build:
    """Times the interfaces that one build folder has. It keeps the least of each time."""

    def __init__(self, folder: Path, scratch: Path, ticks: int) -> None:
        self.folder, self.scratch, self.ticks = folder.resolve(), scratch, ticks
        self.times: Times = {}
        scratch.mkdir()
        self.commands = self._find_interfaces()

    def time_world(self, world: World, agents: int) -> None:
        if "C" in self.commands:
            self._drive("C", f"{world.scenario} {agents}", self._driver_words(world, agents))

    def time_bindings(self, agents: int) -> None:
        words = [*self._driver_words(PLAIN, agents), "energy"]
        names = [name for name in ("C", "Python", "C#") if name in self.commands]
        if len({self._drive(name, f"{name} {agents}", words) for name in names}) > 1:
            sys.exit(f"{', '.join(names)} ended on different hashes, so their work differs")

    def time_commands(self, agents: int) -> None:
        if "C" in self.commands:
            words = self._driver_words(PLAIN, agents)
            self._run(f"C {agents} process", [*self.commands["C"], *words])
        if "command" not in self.commands:
            return
        world = [PLAIN.scenario, f"--set={PLAIN.param}={agents}", f"--ticks={self.ticks}", *MACHINE]
        lines = {name: ["run", *flags.split()] for name, flags in OUTPUTS.items()}
        lines |= {"run": ["run"], "sweep": ["sweep", f"--seeds={SEEDS}", "--csv=runs.csv"]}
        if "viewer" in self.commands:
            lines["viewer"] = ["render", "--png=end.png"]
        for name, line in lines.items():
            self._run(f"command {agents} {name}", [*self.commands["command"], *line, *world])

    def _find_interfaces(self) -> dict[str, list[Word]]:
        library = self.folder / "libdroves.so"
        c_driver, sharp_driver = self.scratch / "driver", self.scratch / "Driver.exe"
        needs = {
            "command": ("droves", []),
            "viewer": ("droves-viewer", []),
            "C": (library.name, ["cc"]),
            "C#": (library.name, ["mcs", "mono"]),
            "Python": ("python/droves/_native*", []),
        }
        commands: dict[str, list[Word]] = {
            "command": [self.folder / "droves"],
            "viewer": [],  # The command starts it.
            "C": [c_driver],
            "C#": ["mono", sharp_driver],
            "Python": [self._python(), "-B", DRIVERS / "driver.py"],
        }
        for name, (pattern, tools) in needs.items():
            lacking = [f"{tool} is not installed" for tool in tools if not shutil.which(tool)]
            if not any(self.folder.glob(pattern)):
                lacking.append(f"{self.folder / pattern} is not built")
            if lacking:
                print(f"Skipping {name}: {', and '.join(lacking)}.")
                del commands[name]
        if "C" in commands:
            include = f"-I{ROOT / 'include'}"
            self._output(["cc", "-O2", include, DRIVERS / "driver.c", library, "-o", c_driver])
        if "C#" in commands:
            sources = [DRIVERS / "Driver.cs", *(ROOT / "bindings" / "csharp").glob("*.cs")]
            self._output(["mcs", "-optimize", f"-out:{sharp_driver}", *sources])
        return commands

    def _python(self) -> str:
        """The one that the module was built for."""
        cache = self.folder / "CMakeCache.txt"
        text = cache.read_text() if cache.exists() else ""
        found = re.search(r"^_Python_EXECUTABLE:\w+=(.+)$", text, re.MULTILINE)
        return found[1] if found else sys.executable

    def _driver_words(self, world: World, agents: int) -> list[Word]:
        return [world.scenario, world.param, world.value(agents), self.ticks, world.kind]

    def _output(self, words: Sequence[Word]) -> str:
        paths = {"LD_LIBRARY_PATH": str(self.folder), "PYTHONPATH": str(self.folder / "python")}
        line = [str(word) for word in words]
        done = subprocess.run(
            line, cwd=self.scratch, env=os.environ | paths, capture_output=True, text=True
        )
        if done.returncode != 0:
            sys.exit(f"{' '.join(line)} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def _note(self, name: str, seconds: float) -> None:
        self.times[name] = min(seconds, self.times.get(name, seconds))

    def _run(self, name: str, words: Sequence[Word]) -> None:
        def spent() -> float:
            usage = resource.getrusage(resource.RUSAGE_CHILDREN)
            return usage.ru_utime + usage.ru_stime

        before = spent()
        self._output(words)
        self._note(name, spent() - before)

    def _drive(self, interface: str, prefix: str, words: Sequence[Word]) -> str:
        """Notes the time of each of a driver's tasks, and gives its last hash."""
        *lines, last_hash = self._output([*self.commands[interface], *words]).splitlines()
        for task, seconds in map(str.split, lines):
            self._note(f"{prefix} {task}", float(seconds))
        return last_hash


@dataclass(frozen=True)
class Ratio:
    label: str
    over: str
    under: str
    times: int = 1  # How many of `under` are the same work as `over`.


def comparisons(small: int, large: int, names: Sequence[str]) -> Iterator[tuple[str, list[Ratio]]]:
    """Each table's title and rows. `names` are those of the times that were taken."""
    sizes = (small, large)
    interfaces = [
        Ratio(name, name, re.sub(r"^\S+", "C", name))
        for name in names
        if name.startswith(("Python ", "C# "))
    ]
    interfaces += [
        Ratio(f"command {n} {name}", f"command {n} {name}", f"C {n} process", times)
        for n in sizes
        for name, times in (("run", 1), ("viewer", 1), ("sweep", SEEDS))
    ]
    yield "An interface over the C library, for the same work", interfaces

    extras = [
        Ratio(f"{n}: a run with {name}", f"command {n} {name}", f"command {n} run")
        for n in sizes
        for name in OUTPUTS
    ]
    for n in sizes:
        extras.append(Ratio(f"{n}: a tick with events", f"C {n} events", f"C {n} tick"))
        extras.append(Ratio(f"{n}: a restore over a save", f"C {n} restore", f"C {n} save"))
    yield "A feature of the product over the same without it", extras

    def tick(world: World, agents: int) -> str:
        return f"{world.scenario} {agents} agent_tick"

    yield (
        f"An agent-tick among {large} over one of `{PLAIN.scenario}`",
        [Ratio(f"{w.scenario}: {w.features}", tick(w, large), tick(PLAIN, large)) for w in WORLDS],
    )
    yield (
        f"An agent-tick among {small} over one among {large}",
        [Ratio(w.scenario, tick(w, small), tick(w, large)) for w in WORLDS],
    )
    yield (
        "Loading over the ticks that follow",
        [
            Ratio(f"{w.scenario} {n}", f"{w.scenario} {n} load", f"{w.scenario} {n} step")
            for w in WORLDS
            for n in sizes
        ],
    )


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("us", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-9:.3g} ns"


def print_table(title: str, rows: Sequence[tuple[str, float, float]]) -> None:
    if not rows:
        return
    print(f"\n{title}\n\n| what | time | against | ratio |\n| --- | ---: | ---: | ---: |")
    # A task may be shorter than one step of the clock.
    ratios = [(over / max(under, 1e-12), label, over, under) for label, over, under in rows]
    for ratio, label, over, under in sorted(ratios, reverse=True):
        print(f"| {label} | {duration(over)} | {duration(under)} | {ratio:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a build folder")
    parser.add_argument("--against", type=Path, help="another, to compare it with")
    parser.add_argument("--small", type=int, default=300, help="agents (default 300)")
    parser.add_argument("--large", type=int, default=30_000, help="agents (default 30000)")
    parser.add_argument("--ticks", type=int, default=50, help="of each run (default 50)")
    parser.add_argument("--runs", type=int, default=3, help="the least time counts (default 3)")
    parser.add_argument("--only", choices=("worlds", "bindings", "commands"))
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        folders = [arguments.build, *([arguments.against] if arguments.against else [])]
        builds = [Build(f, Path(scratch) / str(i), arguments.ticks) for i, f in enumerate(folders)]
        # The builds take turns, so that a busy spell slows both.
        for agents in (arguments.small, arguments.large) * arguments.runs:
            for build in builds:
                for world in WORLDS if arguments.only in (None, "worlds") else ():
                    build.time_world(world, agents)
                if arguments.only in (None, "bindings"):
                    build.time_bindings(agents)
                if arguments.only in (None, "commands"):
                    build.time_commands(agents)

    times = builds[0].times
    if arguments.against:
        other = builds[1].times
        rows = [(name, times[name], other[name]) for name in times if name in other]
        print_table(f"{arguments.build} over {arguments.against}", rows)
        return
    for title, ratios in comparisons(arguments.small, arguments.large, list(times)):
        taken = [ratio for ratio in ratios if ratio.over in times and ratio.under in times]
        print_table(title, [(r.label, times[r.over], r.times * times[r.under]) for r in taken])


if __name__ == "__main__":
    main()
