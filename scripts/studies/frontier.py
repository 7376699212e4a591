"""The figures of docs/frontier.md, over 20 seeds. Each of the first three takes many minutes.

Usage: frontier.py [undirected | directed | provoked | brief]...   with none, all of them
"""

import csv
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from lives import study
from runs import PROGRAM, SEEDS, Run, last, spread

YEAR = 20  # Days.
RAID_YEAR = 60


@dataclass
class Sweep:
    runs: list[Run]
    held: dict[str, int]  # On how many seeds, by expectation.


def sweep(years: int, seeds: int = len(SEEDS), /, **params: float) -> Sweep:
    command = [str(PROGRAM), "sweep", "frontier", f"--vary=years={years}", f"--seeds={seeds}"]
    command += [f"--days={years * YEAR}", "--json"]
    command += [f"--set={name}={value}" for name, value in params.items()]
    runs: dict[str, Run] = {}
    with tempfile.TemporaryDirectory() as folder:
        series = Path(folder) / "days.csv"
        command += [f"--csv={folder}/runs.csv", f"--series={series}"]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
        for row in csv.DictReader(series.read_text().splitlines()):
            for column, value in row.items():
                runs.setdefault(row["seed"], {}).setdefault(column, []).append(
                    float(value or "nan")
                )
    verdicts = json.loads(done.stdout)["settings"][0]["expectations"]
    return Sweep(list(runs.values()), {name: one["held"] for name, one in verdicts.items()})


def report(title: str, found: Sweep, *more: str) -> None:
    print(f"{title}\n  held: {found.held}")
    for name in ("settler", "camp", "house", "generations", "starved", "deaths", *more):
        print(f"  {name}: {spread(last(found.runs, name), 1)}")
    for name in ("children", "elderly", "threat_inside"):
        print(f"  {name}: {spread(last(found.runs, name), 3)}", flush=True)


def undirected() -> None:
    report("With no director, after 100 years", sweep(100, directed=0))


def directed() -> None:
    found = sweep(100)
    report("With the director, after 100 years", found, "threat_stuck")
    after = [one["raided_strength"][RAID_YEAR * YEAR + 2 :][: 15 * YEAR] for one in found.runs]
    back = [next((day for day, it in enumerate(one) if it >= 0.8), len(one)) for one in after]
    print(f"  a raided camp's strength against the curve: {spread([one[0] for one in after])}")
    print(f"  years until it is back: {spread([days / YEAR for days in back], 1)}")
    print(f"  its highest in 15 years: {spread([max(one) for one in after])}")


def provoked() -> None:
    report("Building fast, after 100 years", sweep(100, directed=0, building=0.1), "ruin")
    found = sweep(100, directed=0, building=0.004)
    report("Building slowly, after 100 years", found, "ruin")
    print(f"  most elderly: {spread([max(one['elderly']) for one in found.runs])}")


def brief() -> None:
    for commute in (6, 17):
        output = last(sweep(5, directed=0, commute=commute).runs, "field_output")
        print(f"Food for a day in the field, at a commute of {commute}: {spread(output)}")
    stuck = last(sweep(15, difficulty=60).runs, "threat_stuck")
    print(f"Camp-days stuck in 15 years, at a difficulty of 60: {spread(stuck, 0)}")
    idle = {
        name
        for seed in SEEDS
        for name in study("frontier", 100, [seed], directed=0).never_performed()
    }
    print(f"Actions that some seed does not perform in five years: {sorted(idle)}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (undirected, directed, provoked, brief)}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"no such part: {', '.join(unknown)}\n{__doc__}")
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
