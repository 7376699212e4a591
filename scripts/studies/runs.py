"""Runs a scenario over many seeds, and reads back its daily rows.

The program is build/droves, or the one that DROVES names.
"""

import csv
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("DROVES", ROOT / "build" / "droves"))
SEEDS = range(1, 21)

Series = list[float]  # One value for each day. A mean of nobody is NaN.
Run = dict[str, Series]
Colour = tuple[int, int, int]


def run(scenario: str, days: int, seed: int, params: dict[str, float]) -> Run:
    return run_and_report(scenario, days, seed, params)[0]


def run_and_report(
    scenario: str, days: int, seed: int, params: dict[str, float], *flags: str
) -> tuple[Run, Any]:
    """The daily rows, and the JSON result."""
    if not PROGRAM.exists():
        sys.exit(f"{PROGRAM} is missing: scripts/droves --version builds it")
    command = [str(PROGRAM), "run", scenario, f"--days={days}", f"--seed={seed}", "--threads=1"]
    command += [f"--set={name}={value}" for name, value in params.items()] + ["--json", *flags]
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "days.csv"
        done = subprocess.run([*command, f"--csv={table}"], capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
        rows = list(csv.DictReader(table.read_text().splitlines()))
    series = {column: [float(row[column] or "nan") for row in rows] for column in rows[0]}
    return series, json.loads(done.stdout)


def run_seeds(
    scenario: str, days: int, seeds: Iterable[int] = SEEDS, /, **params: float
) -> list[Run]:
    return [run(scenario, days, seed, params) for seed in seeds]


def scaled(times: int) -> dict[str, float]:
    """Params for natural_selection with so many times the land, founders and food."""
    return {"founders": 10 * times, "food_per_day": 30 * times, "side": 25 * math.sqrt(times)}


def on_ground(ground: Colour) -> dict[str, float]:
    """Params for camouflage."""
    return dict(zip(("ground_red", "ground_green", "ground_blue"), ground, strict=True))


def column(runs: Iterable[Run], name: str) -> list[Series]:
    return [one[name] for one in runs]


def last(runs: Iterable[Run], name: str) -> list[float]:
    return [one[name][-1] for one in runs]


def averages(runs: Iterable[Run], name: str, first_day: int, last_day: int) -> list[float]:
    """Each run's mean over these days, which count from 1 and include both ends."""
    return [statistics.fmean(one[name][first_day - 1 : last_day]) for one in runs]


def first_day_at_most(series: Series, bound: float) -> float:
    """Infinite if that day never comes."""
    return next((day for day, value in enumerate(series, 1) if value <= bound), math.inf)


def day_of_match(one: Run, ground: Colour) -> float:
    """When the mean colour first comes within one DNA step of the ground in every channel."""
    means = zip(one["mean_red"], one["mean_green"], one["mean_blue"], strict=True)
    gaps = [max(abs(a - b) for a, b in zip(mean, ground, strict=True)) for mean in means]
    return first_day_at_most(gaps, 255 / 18)


def shift_towards_green_ground(one: Run) -> Series:
    """How far red and blue have fallen from 128, on average. The ground is 96 below in both."""
    return [128 - (r + b) / 2 for r, b in zip(one["mean_red"], one["mean_blue"], strict=True)]


def spread(values: Sequence[float], digits: int = 2) -> str:
    mean, low, high = statistics.fmean(values), min(values), max(values)
    return f"{mean:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"
