"""How soon two crowds arrive, how much they overlap, and what they cost. See docs/crowds.md."""

import csv
import resource
import subprocess
import tempfile
from pathlib import Path

from runs import PROGRAM, ROOT

WALKERS = 1000
REPEATS = 7
# Added to a scenario, this counts those that overlap another by over a tenth of two radii.
OVERLAPS = """overlapping = "count(walker, overlaps)"

[kinds.walker.senses]
closest = { of = "kin", within = 0.72 }

[[kinds.walker.rules]]
do = "overlaps = closest.distance < 0.72"
"""


def run(scenario: Path, ticks: int, *flags: str) -> float:
    """Returns the processor's time, in seconds."""
    command = [str(PROGRAM), "run", str(scenario), f"--ticks={ticks}", "--backend=cpu"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*command, "--threads=1", *flags], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def watch(scenario: Path) -> tuple[int, list[float]]:
    """The tick by which 95% have arrived, and the share that overlap on every tenth until then."""
    with tempfile.TemporaryDirectory() as folder:
        watched, table = Path(folder) / "watched.toml", Path(folder) / "ticks.csv"
        text = scenario.read_text().replace("vars = { to_x", "vars = { overlaps = 0, to_x")
        watched.write_text(text + OVERLAPS)
        run(watched, 4000, "--every=1", f"--csv={table}")
        rows = list(csv.DictReader(table.read_text().splitlines()))
    ticks = next(i + 1 for i, row in enumerate(rows) if float(row["arrived"]) >= 0.95 * WALKERS)
    return ticks, [float(row["overlapping"]) / WALKERS for row in rows[9:ticks:10]]


def main() -> None:
    for scenario in sorted((ROOT / "bench" / "crowds").glob("*.toml")):
        ticks, shares = watch(scenario)
        seconds = min(run(scenario, ticks) for _ in range(REPEATS))
        seconds -= min(run(scenario, 1) for _ in range(REPEATS))
        print(
            f"{scenario.stem}: 95% arrive by tick {ticks}, in {1000 * seconds:.0f} ms"
            f" ({1e9 * seconds / ticks / WALKERS:.0f} ns for each walker and tick)."
            f" {sum(shares) / len(shares):.1%} overlap on average, and {max(shares):.1%} at worst"
        )


if __name__ == "__main__":
    main()
