#!/usr/bin/env python3
"""Times the field's usual models in Droves, in plain C++ and in Ark.jl, on one thread.

The sides take turns. In a try, a side runs each of the case's seeds, and its time is the mean for
one run, on the wall. Every side has the same number of tries, and keeps its best.

A small case includes set-up on every side. Droves runs it as one sweep, timed from outside, so its
time also has a share of starting the program. The other cases count only the ticks.
"""

import argparse
import contextlib
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MODELS = ROOT / "bench" / "models"
BUILT_IN = ("forest_fire", "life", "schelling")
IN_ARK = ("flocking", "schelling", "wolfsheep")
DROVES, PLAIN, ARK, THREADED = "Droves", "plain C++", "Ark.jl", "Droves with threads"

Try = Callable[[], float]  # Gives the mean seconds of a run.


@dataclass(frozen=True)
class Case:
    model: str
    ticks: int
    params: str
    seeds: int = 5
    small: bool = False

    @property
    def scenario(self) -> str:
        return self.model if self.model in BUILT_IN else str(MODELS / f"{self.model}.toml")

    @property
    def droves_flags(self) -> list[str]:
        settings = [f"--set={param}" for param in self.params.split()]
        return ["--backend=cpu", f"--ticks={self.ticks}", *settings]

    @property
    def peer_arguments(self) -> list[str]:
        return [self.model, f"ticks={self.ticks}", f"seeds={self.seeds}", *self.params.split()]


CASES = {
    "wolfsheep-small": Case(
        "wolfsheep",
        100,
        "side=25 sheep0=60 wolves0=40 regrowth=20 sheep_births=0.2 wolf_births=0.1",
        seeds=400,
        small=True,
    ),
    "wolfsheep-large": Case(
        "wolfsheep",
        100,
        "side=100 sheep0=1000 wolves0=500 regrowth=10 sheep_births=0.4 wolf_births=0.2",
    ),
    "flocking-small": Case("flocking", 100, "side=100 birds=200 vision=5", seeds=200, small=True),
    "flocking-large": Case("flocking", 100, "side=150 birds=400 vision=15"),
    "flocking-dense": Case("flocking", 20, "side=150 birds=10000 vision=15"),
    "schelling-small": Case(
        "schelling", 20, "side=40 people=1000 sight=1.5 wanted=3", seeds=200, small=True
    ),
    "schelling-large": Case("schelling", 20, "side=100 people=8000 sight=2.9 wanted=8"),
    "circles": Case("circles", 5, "n=100000"),
    "life": Case("life", 50, "side=1000 density=0.35"),
    "diffusion": Case("diffusion", 50, "side=1000"),
    "fire": Case("forest_fire", 100, "side=500 density=0.9"),
}


def output_of(*command: object) -> str:
    words = list(map(str, command))
    done = subprocess.run(words, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(words)} exited with {done.returncode}\n{done.stderr}")
    return done.stdout


def time_droves(program: Path, case: Case, threads: int) -> float:
    flags = [case.scenario, *case.droves_flags, f"--threads={threads}"]
    if not case.small:
        seeds = range(1, case.seeds + 1)
        runs = [output_of(program, "run", *flags, f"--seed={seed}", "--json") for seed in seeds]
        return statistics.fmean(json.loads(run)["seconds"] for run in runs)
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        output_of(program, "sweep", *flags, f"--seeds={case.seeds}", f"--csv={folder}/runs.csv")
        return (time.perf_counter() - began) / case.seeds


def mean_seconds(case: Case, peer_output: str) -> float:
    parts = ("setup_seconds", "seconds") if case.small else ("seconds",)
    return statistics.fmean(sum(run[part] for part in parts) for run in json.loads(peer_output))


@contextlib.contextmanager
def ark_entry(julia: str, checkout: Path, case: Case) -> Iterator[tuple[str, Try]]:
    """The versions, and a way to time the entry. One Julia serves all the tries, once compiled."""
    command = [julia, f"--project={checkout}", "--threads=1", "--startup-file=no"]
    command += [str(MODELS / "time_ark.jl"), str(checkout), *case.peer_arguments]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:

        def answer() -> str:
            assert process.stdout is not None
            line: str = process.stdout.readline()
            return line.strip() or sys.exit(f"{' '.join(command)} exited with {process.wait()}")

        def one_try() -> float:
            print(file=process.stdin, flush=True)
            return mean_seconds(case, answer())

        yield answer(), one_try


def best_in_turns(sides: dict[str, Try], tries: int) -> dict[str, float]:
    turns = [{name: one_try() for name, one_try in sides.items()} for _ in range(tries)]
    return {name: min(turn[name] for turn in turns) for name in sides}


def own_sides(build: Path, case: Case, threads: int) -> dict[str, Try]:
    sides: dict[str, Try] = {
        DROVES: lambda: time_droves(build / "droves", case, 1),
        PLAIN: lambda: mean_seconds(case, output_of(build / "plain_models", *case.peer_arguments)),
    }
    if threads > 1 and not case.small:
        sides[THREADED] = lambda: time_droves(build / "droves", case, threads)
    return sides


def milliseconds(seconds: float) -> str:
    """With three significant digits or more, and never an exponent."""
    value = 1000 * seconds
    return f"{value:,.{sum(value < limit for limit in (1, 10, 100))}f}"


def cells_of(best: dict[str, float], rivals: Sequence[str]) -> list[str]:
    """Droves's time, then each rival's and the ratio of the first to it."""
    cells = [milliseconds(best[DROVES])]
    for rival in rivals:
        theirs = best.get(rival)
        cells += [milliseconds(theirs), f"{best[DROVES] / theirs:.2f}"] if theirs else ["", ""]
    return cells


def print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--tries", type=int, default=5, help="turns of each side (default 5)")
    parser.add_argument(
        "--only", nargs="+", choices=CASES, metavar="CASE", help="these alone, of: %(choices)s"
    )
    parser.add_argument(
        "--threads",
        type=int,
        default=1,
        help="also time Droves on so many threads, in the cases that are not small",
    )
    parser.add_argument(
        "--ark",
        type=Path,
        metavar="DIR",
        help="also time Ark.jl's entries in this checkout of JuliaDynamics/ABMFrameworksComparison,"
        " whose Julia project must have Ark and StaticArrays installed",
    )
    parser.add_argument("--julia", default="julia", help="the program for --ark (default: on PATH)")
    arguments = parser.parse_args()
    arguments.build = arguments.build.resolve()
    if arguments.tries < 1 or arguments.threads < 1:
        parser.error("--tries and --threads must be at least 1")
    for program in ("droves", "plain_models"):
        if not (arguments.build / program).exists():
            parser.error(f"build it first: cmake --build {arguments.build} --target {program}")
    if arguments.ark and not (arguments.ark / "Flocking" / "Ark").is_dir():
        parser.error(f"{arguments.ark} is not a checkout with Ark.jl's entries")
    if arguments.ark and not shutil.which(arguments.julia):
        parser.error(f"there is no program {arguments.julia}: name Julia with --julia")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    rivals = {PLAIN: [PLAIN, f"Droves / {PLAIN}"]}
    if arguments.ark:
        rivals[ARK] = [ARK, f"Droves / {ARK}"]
    if arguments.threads > 1:
        rivals[THREADED] = [f"Droves, {arguments.threads} threads", "speed-up"]
    titles = [DROVES, *(title for pair in rivals.values() for title in pair)]
    print(f"Milliseconds for a run, in the best of {arguments.tries} tries\n")
    print_row(["case", *titles])
    print_row(["---", *["---:"] * len(titles)])
    versions = None
    for name in arguments.only or CASES:
        case = CASES[name]
        sides = own_sides(arguments.build, case, arguments.threads)
        with contextlib.ExitStack() as stack:
            if arguments.ark and case.model in IN_ARK:
                entry = ark_entry(arguments.julia, arguments.ark, case)
                versions, sides[ARK] = stack.enter_context(entry)
            best = best_in_turns(sides, arguments.tries)
        print_row([f"`{name}`", *cells_of(best, list(rivals))])
    if versions:
        print(f"\n{versions}")


if __name__ == "__main__":
    main()
