#!/usr/bin/env python3
"""Times the cpu back end against the hard-coded baseline on the bench scenario.

The two programs run in turn, so that a busy spell slows both, and each keeps its best run.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"


@dataclass(frozen=True)
class Case:
    creatures: int
    threads: int


@dataclass(frozen=True, order=True)
class Timing:
    nanoseconds: float  # For one agent-tick.
    peak_megabytes: float


CASES = (Case(100_000, 1), Case(100_000, 2), Case(1_000_000, 1), Case(1_000_000, 2))

# Each is scaled so that about 50,000 act, and is timed over whole days once it has settled.
DAY = "--warmup=240 --ticks=240"
MINDS = {
    "village": f"--set=villagers=50000 {DAY}",
    "household": f"--set=people=50000 {DAY}",
    "island": f"--set=grazers=50000 {DAY}",
    "frontier": "--set=camps=1000 --set=founders=50 --set=elbow_room=1.4 --warmup=1000 --ticks=250",
}
WALKING = re.compile(r'^(blocked|pace|radius) = (""".*?"""|[^\n]*)\n', re.MULTILINE | re.DOTALL)


def measure(command: list[str]) -> Timing:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{' '.join(command)} exited with {process.returncode}")
    result = json.loads(output)
    result = result.get("results", [result])[0]
    creature_ticks = result.get("actor_ticks", result["agent_ticks"])  # `run` counts food too.
    return Timing(1e9 * result["seconds"] / creature_ticks, usage.ru_maxrss * 1024 / 1e6)


def race(build: Path, case: Case, ticks: int, runs: int) -> tuple[Timing, Timing]:
    """The best timing of the engine, and of the baseline."""
    engine = [str(build / "droves"), "run", "bench", "--backend=cpu", "--json"]
    engine += [f"--set=n={case.creatures}", f"--ticks={ticks}", f"--threads={case.threads}"]
    baseline = [str(build / "by_hand"), str(case.creatures), str(ticks), str(case.threads)]
    pairs = [(measure(engine), measure(baseline)) for _ in range(runs)]
    return min(pair[0] for pair in pairs), min(pair[1] for pair in pairs)


def variants_of(name: str, folder: Path) -> dict[str, str]:
    """The scenario, and if it has walls, a copy that has no `blocked`, `pace` or `radius`."""
    text = (ROOT / "configs" / f"{name}.toml").read_text()
    open_ground, removed = WALKING.subn("", text)
    if not removed:
        return {name: name}
    copy = folder / f"{name}.toml"
    copy.write_text(open_ground)
    return {name: name, f"{name}, open ground": str(copy)}


def race_minds(build: Path, name: str, threads: int, ticks: int, runs: int) -> None:
    flags = [*MINDS[name].split(), f"--backends=cpu:{threads}"]
    with tempfile.TemporaryDirectory() as folder:
        variants = variants_of(name, Path(folder))
        commands = [[str(build / "by_hand"), "50000", str(ticks), str(threads)]]
        commands += [
            [str(build / "droves"), "bench", one, *flags, "--json"] for one in variants.values()
        ]
        rounds = [[measure(command) for command in commands] for _ in range(runs)]
    theirs, *ours = (min(side).nanoseconds for side in zip(*rounds, strict=True))
    for label, time in zip(variants, ours, strict=True):
        print(
            f"{label:<21} {threads:>7} {time:>8.1f} {theirs:>11.1f} {time / theirs:>6.2f}",
            flush=True,
        )


def print_row(case: Case, engine: Timing, baseline: Timing) -> None:
    print(
        f"{case.creatures:>9,} {case.threads:>8} {engine.nanoseconds:>8.1f}"
        f" {baseline.nanoseconds:>11.1f} {engine.nanoseconds / baseline.nanoseconds:>6.2f}"
        f" {engine.peak_megabytes:>7.0f} {baseline.peak_megabytes:>11.0f}",
        flush=True,
    )


def print_scaling(engine: dict[Case, Timing]) -> None:
    for threads in (1, 2):
        small, large = engine[Case(100_000, threads)], engine[Case(1_000_000, threads)]
        print(
            f"cpu, threads = {threads}: an agent-tick takes "
            f"{large.nanoseconds / small.nanoseconds:.2f} times as long "
            "at 1 million as at 100 thousand"
        )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BUILD, help="folder with both programs")
    parser.add_argument("--ticks", type=int, default=100, help="ticks in a run (default 100)")
    parser.add_argument("--runs", type=int, default=5, help="runs of each program (default 5)")
    parser.add_argument(
        "--minds", nargs="*", choices=MINDS, help="time these scenarios, or all of them, instead"
    )
    parser.add_argument("--threads", type=int, choices=(1, 2), help="with --minds: only so many")
    arguments = parser.parse_args()
    if arguments.ticks < 1 or arguments.runs < 1:
        parser.error("--ticks and --runs must be at least 1")
    for program in ("droves", "by_hand"):
        if not (arguments.build / program).exists():
            parser.error(f"build it first: cmake --build {arguments.build} --target {program}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    if arguments.minds is not None:
        print("scenario              threads   cpu ns  by_hand ns  ratio")
        for name in arguments.minds or MINDS:
            for threads in [arguments.threads] if arguments.threads else [1, 2]:
                race_minds(arguments.build, name, threads, arguments.ticks, arguments.runs)
        return
    print(f"ns for one agent-tick, best of {arguments.runs} runs of {arguments.ticks} ticks")
    print("creatures  threads   cpu ns  by_hand ns  ratio  cpu MB  by_hand MB")
    engine: dict[Case, Timing] = {}
    for case in CASES:
        engine[case], baseline = race(arguments.build, case, arguments.ticks, arguments.runs)
        print_row(case, engine[case], baseline)
    print_scaling(engine)


if __name__ == "__main__":
    main()
