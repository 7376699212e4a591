#!/usr/bin/env python3
"""Times life, wolf_sheep and boids beside the examples that Mesa ships, on one thread.

Mesa needs Python 3.12 or later. The first run installs it in the build folder.

Both sides run the same steps from a fresh start, in turns, and each keeps its best round. The time
is CPU time, less set-up.
"""

import argparse
import ctypes
import gc
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
MESA = "mesa[network]==3.5.4"  # Its examples import networkx.
AGENTS = 10_000
SEED = 1

SIDE = math.isqrt(AGENTS)
DENSITY = 0.35
SHEEP, WOLVES = AGENTS * 4 // 5, AGENTS // 5
PASTURE = round(3.5 * math.sqrt(SHEEP))
SKY, VISION = 6 * SIDE, 6

Census = dict[str, float]


class Column(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("values", ctypes.c_void_p), ("type", ctypes.c_int32))


class Droves:
    """A built-in scenario in the C library, which by default runs `cpu` on one thread."""

    FLOAT32, BY_ID = 1, 1

    def __init__(self, library: ctypes.CDLL, scenario: str, params: dict[str, float]) -> None:
        self.library = library
        self.sim = ctypes.c_void_p()
        library.droves_error.restype = ctypes.c_char_p
        library.droves_create(ctypes.byref(self.sim))
        lines = [f"extends = '{scenario}'", *(f"params.{k} = {v}" for k, v in params.items())]
        text = "\n".join(lines).encode()
        size, seed, none = ctypes.c_size_t(len(text)), ctypes.c_uint64(SEED), ctypes.c_size_t(0)
        self.call("load_text", text, size, None, seed, None, none)

    def __del__(self) -> None:
        self.library.droves_destroy(self.sim)

    def call(self, name: str, *arguments: object) -> None:
        if getattr(self.library, f"droves_{name}")(self.sim, *arguments) != 0:
            sys.exit(self.library.droves_error(self.sim).decode())

    def step(self) -> None:
        self.call("step", 1)

    def column(self, kind: str, name: str) -> list[float]:
        count = ctypes.c_size_t()
        self.call("count", kind.encode(), ctypes.byref(count))
        values = (ctypes.c_float * count.value)()
        wanted = ctypes.byref(Column(name.encode(), ctypes.addressof(values), self.FLOAT32))
        one = ctypes.c_size_t(1)
        self.call("read", kind.encode(), wanted, one, self.BY_ID, count, ctypes.byref(count))
        return list(values)


def with_neighbourhoods(model: Any) -> Any:
    """Mesa works each one out when it is first used, which is set-up."""
    for cell in model.grid.all_cells:
        _ = cell.neighborhood
    return model


def mesa_life() -> Any:
    from mesa.examples import ConwaysGameOfLife

    return ConwaysGameOfLife(SIDE, SIDE, initial_fraction_alive=DENSITY, rng=SEED)


def mesa_wolf_sheep() -> Any:
    from mesa.examples.advanced.wolf_sheep.model import WolfSheep, WolfSheepScenario

    # Its rates of birth, feeding and regrowth are those of wolf_sheep already.
    settings = WolfSheepScenario(
        width=PASTURE, height=PASTURE, initial_sheep=SHEEP, initial_wolves=WOLVES, rng=SEED
    )
    model = WolfSheep(settings)
    # It would count the grass on every step, which Droves is not timed doing.
    model.datacollector.model_reporters.clear()
    return with_neighbourhoods(model)


def mesa_boids() -> Any:
    from mesa.examples.basic.boid_flockers.model import BoidFlockers, BoidsScenario

    return BoidFlockers(
        BoidsScenario(population_size=AGENTS, width=SKY, height=SKY, vision=VISION, rng=SEED)
    )


def of_cells(alive: Sequence[float]) -> Census:
    return {"agents": len(alive), "alive": sum(alive)}


def of_animals(sheep: int, wolves: int, grass: Sequence[float]) -> Census:
    counts = {"sheep": sheep, "wolves": wolves, "cells": len(grass), "with grass": sum(grass)}
    return {"agents": sheep + wolves, **counts}


def of_mesa_animals(model: Any) -> Census:
    kinds = {kind.__name__: agents for kind, agents in model.agents_by_type.items()}
    grass = kinds["GrassPatch"].get("fully_grown")
    return of_animals(len(kinds["Sheep"]), len(kinds["Wolf"]), grass)


def of_birds(places: Sequence[Sequence[float]]) -> Census:
    from scipy.spatial import KDTree

    pairs = KDTree(places, boxsize=SKY).query_pairs(VISION)
    return {"agents": len(places), "in sight of each": 2 * len(pairs) / len(places)}


@dataclass(frozen=True)
class Race:
    steps: int
    params: dict[str, float]
    census: Callable[[Droves], Census]
    mesa_model: Callable[[], Any]
    mesa_census: Callable[[Any], Census]


RACES = {
    "life": Race(
        50,
        {"side": SIDE, "density": DENSITY},
        lambda sim: of_cells(sim.column("cell", "alive")),
        mesa_life,
        lambda model: of_cells(model.agents.get("state")),
    ),
    "wolf_sheep": Race(
        10,
        {"flock": SHEEP},
        lambda sim: of_animals(
            len(sim.column("sheep", "x")),
            len(sim.column("wolf", "x")),
            sim.column("field", "grass"),
        ),
        mesa_wolf_sheep,
        of_mesa_animals,
    ),
    "boids": Race(
        2,
        {"birds": AGENTS, "vision": VISION},
        lambda sim: of_birds(list(zip(*(sim.column("bird", axis) for axis in "xy"), strict=True))),
        mesa_boids,
        lambda model: of_birds(model.agents.get("position")),
    ),
}


def run(model: Any, steps: int, census: Callable[[Any], Census] | None) -> tuple[float, Census]:
    """The CPU seconds of the steps after the first, and the mean census before each of them."""
    model.step()
    gc.collect()
    gc.freeze()  # Or Python would keep looking for garbage among all that set-up made.
    seconds = 0.0
    counts = []
    for _ in range(steps):
        counts.append(census(model) if census else {})
        began = time.process_time()
        model.step()
        seconds += time.process_time() - began
    gc.unfreeze()
    return seconds, {name: statistics.fmean(each[name] for each in counts) for name in counts[0]}


def race(library: ctypes.CDLL, name: str, rounds: int) -> None:
    terms = RACES[name]
    censuses = {"Droves": run(Droves(library, name, terms.params), terms.steps, terms.census)[1]}
    best = {"Droves": math.inf, "Mesa": math.inf}
    for _ in range(rounds):
        seconds, censuses["Mesa"] = run(terms.mesa_model(), terms.steps, terms.mesa_census)
        best["Mesa"] = min(best["Mesa"], seconds)
        seconds, _ = run(Droves(library, name, terms.params), terms.steps, None)
        best["Droves"] = min(best["Droves"], seconds)
    each = {side: 1e9 * best[side] / (terms.steps * censuses[side]["agents"]) for side in best}
    print(f"\n{name}, {terms.steps} steps: {each['Mesa'] / each['Droves']:,.0f} times as fast")
    for side, census in censuses.items():
        load = ", ".join(f"{round(count, 1):,g} {what}" for what, count in census.items())
        print(f"  {side:<6} {each[side]:>10,.1f} ns   {load}", flush=True)


def enter_venv(venv: Path) -> None:
    """Starts this script again in the Python that has Mesa, unless this is it."""
    if Path(sys.prefix).resolve() == venv.resolve():
        return
    python, stamp = venv / "bin" / "python", venv / "requirements.txt"
    if not stamp.exists() or stamp.read_text() != MESA:
        if sys.version_info < (3, 12):
            sys.exit(f"{MESA} needs Python 3.12 or later: start this script with one, once")
        subprocess.run([sys.executable, "-m", "venv", "--clear", venv], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", MESA], check=True)
        stamp.write_text(MESA)
    one_thread = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    os.execve(python, [str(python), *sys.argv], {**os.environ, **one_thread})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--rounds", type=int, default=3, help="turns of each side (default 3)")
    parser.add_argument("--only", nargs="+", choices=RACES, help="these models alone")
    arguments = parser.parse_args()
    library = arguments.build.resolve() / "libdroves.so"
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not library.exists():
        parser.error(f"build it first: cmake --build {arguments.build} --target libdroves")
    enter_venv(arguments.build / "mesa-venv")
    print(f"{MESA} on Python {sys.version.split()[0]}")
    print("CPU time for one agent-step, and the mean populations")
    for name in arguments.only or RACES:
        race(ctypes.CDLL(str(library)), name, arguments.rounds)


if __name__ == "__main__":
    main()
