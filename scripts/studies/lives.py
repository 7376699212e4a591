"""The figures of the pages on the smaller built-in scenarios, over 20 seeds.

Usage: lives.py [village | household | island | colony | ants | brains | classics | pictures]...
With none, it prints all of them.
"""

import subprocess
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from runs import PROGRAM, ROOT, SEEDS, Run, averages, last, run_and_report, run_seeds, spread

PICTURES = {
    "household": "--ticks=300 --size=900x600",
    "island": "--ticks=2000 --size=880x500 --zoom=3.5 --at=45,65",
    "zone": "--ticks=228 --size=880x440 --zoom=9 --at=200,208",
    "colony": "--ticks=540 --size=880x600",
    "ants": "--ticks=2500 --size=880x560",
    "brains": "--ticks=3000 --size=880x440 --zoom=2",
    "boids": "--ticks=300 --size=400x400",
    "epidemic": "--ticks=120 --size=400x400 --zoom=2",
    "forest_fire": "--ticks=150 --size=400x400",
    "life": "--ticks=100 --size=400x400",
    "schelling": "--ticks=30 --size=400x400",
    "wolf_sheep": "--ticks=200 --size=400x400 --zoom=2",
}


@dataclass
class Study:
    """Several runs' rows, and their activity added up. Counters are keyed by KIND.NAME."""

    runs: list[Run] = field(default_factory=list)
    performing: Counter[str] = field(default_factory=Counter)  # Ticks, by action.
    going: Counter[str] = field(default_factory=Counter)  # Ticks on the way.
    finished: Counter[str] = field(default_factory=Counter)
    deaths: Counter[str] = field(default_factory=Counter)
    idle: Counter[str] = field(default_factory=Counter)  # Ticks, by kind.
    warnings: list[str] = field(default_factory=list)

    def never_performed(self) -> list[str]:
        return [name for name, ticks in self.performing.items() if ticks == 0]


def study(scenario: str, days: int, seeds: Iterable[int] = SEEDS, /, **params: float) -> Study:
    found = Study()
    for seed in seeds:
        rows, result = run_and_report(scenario, days, seed, params, "--activity")
        found.runs.append(rows)
        for kind, activity in result["activity"].items():
            for name, action in activity["actions"].items():
                found.performing[f"{kind}.{name}"] += action["performing_ticks"]
                found.going[f"{kind}.{name}"] += action["going_ticks"]
                found.finished[f"{kind}.{name}"] += action["finished"]
            found.deaths += Counter({f"{kind}.{why}": n for why, n in activity["deaths"].items()})
            found.idle[kind] += activity["idle_ticks"]
            found.warnings += activity["warnings"]
    return found


def report(title: str, found: Study, first_day: int, *columns: str) -> None:
    print(title)
    for name in columns:
        print(
            f"  {name}: {spread(averages(found.runs, name, first_day, len(found.runs[0][name])))}"
        )
    print(f"  never performed: {found.never_performed()}; warnings: {sorted(set(found.warnings))}")
    if "neglected" in found.runs[0]:
        print(f"  needs that were full for a day: {sum(last(found.runs, 'neglected')):.0f}")


def village() -> None:
    report("village, 20 days", study("village", 20), 1, "in_want", "median_money")


def household() -> None:
    report("household, 20 days", study("household", 20), 1, "in_want", "mean_need", "away")


def island() -> None:
    changes: list[dict[str, float]] = [{}, {"hunters": 0}, {"regrowth": 1}]
    changes += [{"hunters": 0, "regrowth": 1}, {"prey_each": 0}, {"quota": 10}]
    for change in changes:
        found = study("island", 100, SEEDS, **change)
        report(f"island {change}, days 51 to 100", found, 51, "grazer", "hunter", "grass")
        alive = [one for one in found.runs if one["grazer"][-1] and one["hunter"][-1]]
        print(f"  both last in {len(alive)} of {len(found.runs)}; deaths: {dict(found.deaths)}")
        for name in ("grazer_generation", "hunter_generation") if alive else ():
            print(f"  {name}: {spread(last(alive, name), 0)}")


def colony() -> None:
    for change in ({}, {"road_pace": 1.0}, {"spread": 0.15}):
        found = study("colony", 30, **change)
        report(f"colony {change}, days 11 to 30", found, 11, "bread_price", "roads")
        for name in ("colonist", "thefts", "fires", "wait"):
            print(f"  {name} at the end: {spread(last(found.runs, name))}")
        hauls = found.going["colonist.haul"] / found.finished["colonist.haul"]
        built = found.finished["colonist.build"] / len(found.runs)
        print(f"  ticks for each haul: {hauls:.1f}; palisade tiles built: {built:.0f}")


def ants() -> None:
    for smell in (1, 0):
        runs = run_seeds("ants", 30, smell=smell)
        for first, final in ((6, 10), (12, 12), (21, 30)):
            trips = spread(averages(runs, "trips_per_ant", first, final))
            print(f"ants, smell {smell}, trips on days {first} to {final}: {trips}")


def brains() -> None:
    for mutation in (0.05, 0):
        runs = run_seeds("brains", 40, mutation=mutation)
        for name, first, final in (
            ("meals_a_day", 1, 1),
            ("meals_a_day", 31, 40),
            ("diversity", 31, 40),
        ):
            mean = spread(averages(runs, name, first, final))
            print(f"brains, mutation {mutation}, {name} on days {first} to {final}: {mean}")


def classics() -> None:
    print("boids, accord on day 50:", spread(last(run_seeds("boids", 50), "accord")))
    for vaccinated in (0, 0.7):
        runs = run_seeds("epidemic", 100, vaccinated=vaccinated)
        print(f"epidemic, {vaccinated} vaccinated, fell ill:", spread(last(runs, "recovered")))
    print("life, alive on day 100:", spread(last(run_seeds("life", 100), "alive"), 3))
    for density in (0.55, 0.65):
        burnt = last(run_seeds("forest_fire", 100, density=density), "burnt")
        shares = [trees / (density * 200**2) for trees in burnt]
        print(f"forest_fire at {density}, share of the trees burnt:", spread(shares))
    print("schelling, happy on day 5:", spread(last(run_seeds("schelling", 5), "happy"), 3))
    runs = run_seeds("wolf_sheep", 100)
    alive = sum(one["wolf"][-1] > 0 and one["sheep"][-1] > 0 for one in runs)
    print(f"wolf_sheep, both last 100 days in {alive} of {len(runs)}")


def pictures() -> None:
    for name, flags in PICTURES.items():
        file = ROOT / "docs" / "figures" / f"{name.replace('_', '-')}.png"
        command = [str(PROGRAM), "render", name, *flags.split(), f"--png={file}"]
        subprocess.run(command, check=True, capture_output=True)


if __name__ == "__main__":
    studies = (village, household, island, colony, ants, brains, classics, pictures)
    parts = {part.__name__: part for part in studies}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"no such part: {', '.join(unknown)}\n{__doc__}")
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
