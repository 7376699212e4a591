"""How often the safe ranges of `droves stress` pass an edge that is known, on 60 sets of seeds."""

import json
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runs import PROGRAM

SETS = 60


@dataclass
class Model:
    name: str
    rules: str
    holds: str
    share: float
    edge: float  # The value of p at which exactly that share of the runs hold.
    days: int = 1


# Three lines of cells, each of which splits with chance 1 - p or else dies, all die out with
# chance (p / (1 - p))^3.
CELLS = """[kinds.cell]
start = 3
limit = 60
rules = [{ when = "random() >= p", do = ["breed()", "breed()"] }, { do = "die()" }]"""
MODELS = [
    Model("A run fails with chance p", "", "random() >= p", 0.95, 0.05),
    Model("The same, needing 70%", "", "random() >= p", 0.7, 0.3),
    Model("With chance p / 10", "", "random() >= p / 10", 0.95, 0.5),
    Model("With chance p, new luck at each p", "", "(random() + 977 * p) % 1 >= p", 0.95, 0.05),
    Model("A branching process", CELLS, "cell > 0", 0.95, 1 / (1 + 0.05 ** (-1 / 3)), 30),
]


def search(model: Model, folder: str, seed: int) -> Any:
    Path(folder, "a.toml").write_text(
        f"params.p = {{ value = 0, min = 0, max = 1 }}\nworld.day = 1\n{model.rules}\n[expect]\n"
        f"e = {{ always = '{model.holds}', until = {model.days}, seeds = {model.share} }}\n"
    )
    command = [str(PROGRAM.resolve()), "stress", "a.toml", f"--seed={seed}", "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return json.loads(done.stdout)["ranking"][0]


def main() -> None:
    print("| model | true edge | safe ranges past it | median doubtful stretch |")
    print("| --- | --- | --- | --- |")
    for model in MODELS:
        with tempfile.TemporaryDirectory() as folder:
            found = [search(model, folder, 1 + 100_000 * nth) for nth in range(SETS)]
        past = sum(each["safe"][1] > model.edge for each in found)
        stretches = [each["doubtful"][0] for each in found]
        low, high = (statistics.median(ends) for ends in zip(*stretches, strict=True))
        print(f"| {model.name} | {model.edge:.3g} | {past} of {SETS} | {low:.2g} to {high:.2g} |")


if __name__ == "__main__":
    main()
