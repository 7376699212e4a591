"""How the time that `check` takes grows with the size of a scenario, along one axis at a time.

Usage: loading.py [AXIS...]   with none, all

Each time is the least CPU time of 21 runs, less that with a size of 0. The sizes take turns.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from runs import PROGRAM

KIND = """[kinds.k@]
start = 1
vars = { energy = 1, fear = 0, mood = 0 }
senses.near = { of = "kin", within = 5, where = "other.energy > fear + mood" }
actions.eat = { target = "near", consider = "1 - energy", do = "energy += 1" }
actions.flee = { target = "near", move = "away", when = "fear > 1" }
rules = [{ do = "energy -= 0.1" }, { when = "energy < 0", do = "die()" }]"""
HEAD = """[kinds.a]
start = 1
vars.v = 0
senses.near = { of = "kin", within = 5 }
links = { boss.of = "kin", staff.from = "a.boss" }
"""
# What is repeated, with its number in place of @, and how often in the larger scenario.
AXES = {
    "kinds": (KIND, 250),
    "actions": ('traits.t.actions.a@ = { consider = "x * @", lasts = 2, do = "x += @" }', 120),
    "vars": ('vars.v@ = { start = "v + @", min = 0 }\nderived.d@ = "v@ + v@ * v@"', 990),
    "derived": ('derived.d@ = "v * @ + min(x, y)"', 1000),
    "senses": ('senses.s@ = { of = "kin", within = 1, where = "other.v > @" }', 990),
    "rules": ('[[kinds.a.rules]]\nwhen = "v > @"\ndo = ["v -= 1", "die()"]', 10_000),
    "sums": ('[[kinds.a.rules]]\ndo = "v = near.sum(other.v * @) + staff.sum(@)"', 10_000),
    "events": ('[events.e@]\nat = "day == @"\nfor = "a"\ndo = "v += 1"', 1000),
    "params": ('[params.p@]\nvalue = @\nmin = 0\nhelp = "The number @"', 1000),
    "metrics": ('metrics.m@ = "mean(a, v + @)"', 1000),
    "labels": ("labels.l@ = ['a@', 'b@', 'c@']\nmetrics.m@ = \"'a@' + 'c@'\"", 1000),
    "traits": ('traits.t@.vars.v@ = 1\ntraits.u@.is = "t@"', 500),
}


def scenario(axis: str, count: int) -> str:
    body = "".join(AXES[axis][0].replace("@", str(i)) + "\n" for i in range(count))
    if axis == "actions":  # One kind's take too little time to measure.
        return body + "traits.t.start = 1\n" + "".join(f"kinds.k{i}.is = 't'\n" for i in range(20))
    if axis == "traits":
        return body + HEAD + f"is = {[f'u{i}' for i in range(count)]}"
    return body + HEAD if axis in ("metrics", "labels") else HEAD + body


def milliseconds(path: Path) -> float:
    quiet = subprocess.DEVNULL
    with subprocess.Popen([PROGRAM, "check", path], stdout=quiet, stderr=quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"this does not check:\n{path.read_text()[:1000]}")
    return 1e3 * (usage.ru_utime + usage.ru_stime)


def main() -> None:
    print("| axis | sizes | ms | ratio |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for axis in sys.argv[1:] or AXES:
            most = AXES[axis][1]
            paths = [Path(folder) / f"{count}.toml" for count in (0, most // 10, most)]
            for path in paths:
                path.write_text(scenario(axis, int(path.stem)))
            turns = [[milliseconds(path) for path in paths] for _ in range(21)]
            empty, small, large = map(min, zip(*turns, strict=True))
            small, large = small - empty, large - empty
            sizes = f"{most // 10}, {most}"
            print(f"| {axis} | {sizes} | {small:.1f}, {large:.1f} | {large / small:.1f} |")


if __name__ == "__main__":
    main()
