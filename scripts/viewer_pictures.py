"""Takes the screenshots in docs/figures/, by working the real window on a virtual display.

Usage, after scripts/test has built and installed what it needs:
  viewer_pictures.py          the pictures that the docs use
  viewer_pictures.py FOLDER   those, and one of each other panel and each built-in scenario
"""

import csv
import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
sys.path += [str(ROOT / "tests" / "render"), str(ROOT / "tests" / "cli")]

from program import PROGRAM  # noqa: E402
from screen import Display, Window  # noqa: E402

SIZE = (1360, 820)


def output_of(arguments: str) -> str:
    command = [PROGRAM, *arguments.split()]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


class Shoot:
    def __init__(self, display: Display, scratch: Path, figures: Path, everything: bool) -> None:
        self.display = display
        self.scratch = scratch
        self.figures = figures
        self.everything = everything

    @contextmanager
    def view(self, arguments: str) -> Iterator[Window]:
        window = Window(self.display, [PROGRAM, "view", *arguments.split()], self.scratch)
        try:
            yield window
        finally:
            window.kill()

    def take(self, window: Window, name: str, in_docs: bool = False) -> None:
        window.keys("shift")  # It does nothing, but returns only once the window is at rest.
        if in_docs or self.everything:
            (self.figures / f"{name}.png").write_bytes(self.display.picture().png())

    def blobs_in_the_clear(self, run: str, middle: float) -> list[Any]:
        """What `explain` says of each blob near the middle that no other covers."""
        snapshot = self.scratch / "moment.snap"
        rows = csv.DictReader(output_of(f"run {run} --dump blob=- --save {snapshot}").splitlines())
        places = {row["id"]: (float(row["x"]), float(row["y"])) for row in rows}
        return [
            json.loads(output_of(f"explain {snapshot} --agent blob:{number} --json"))
            for number, place in places.items()
            if all(abs(along - middle) < middle / 2 for along in place)
            and sum(math.dist(place, other) < 1.8 for other in places.values()) == 1
        ]

    def inspector(self) -> None:
        run = "natural_selection --set side=40 --set food_per_day=220 --set founders=30"
        dawn = json.loads(output_of(f"run {run} --days 45 --json"))["ticks"]
        eaters = [
            blob
            for tick in range(dawn + 4, dawn + 12)
            for blob in self.blobs_in_the_clear(f"{run} --ticks {tick}", 20)
            if blob["choice"] == "eat"
        ]
        chosen = max(eaters, key=lambda blob: float(blob["target"]["distance"]))
        blob = chosen["x"], chosen["y"]
        with self.view(f"{run} --ticks {chosen['tick']}") as window:
            window.expect(ticks=chosen["tick"], paused=True)
            window.choose("colour", "pace")
            window.point(window.place(*blob))
            window.widget("tooltip/age")
            self.take(window, "viewer-charts")
            window.choose("colour", "look")
            window.click(window.place(*blob))
            window.widget("inspected")
            window.click("board", button=4, times=4)
            window.point((1, 1))
            self.take(window, "viewer", in_docs=True)

    def crowd(self) -> None:
        run = "bench --set n=50000 --ticks 600"
        with self.view(run) as window:
            window.expect(ticks=600, paused=True)
            window.click("board", button=4, times=14)
            window.choose("colour", "action")
            window.point((1, 1))
            self.take(window, "viewer-crowd", in_docs=True)

    def paths(self) -> None:
        example = (ROOT / "docs" / "paths.md").read_text().split("```toml")[2].split("```")[0]
        rooms = self.scratch / "rooms.toml"
        rooms.write_text(example)
        rows = csv.DictReader(output_of(f"run {rooms} --ticks 45 --dump guest=-").splitlines())
        eastbound = [(float(row["x"]), float(row["y"])) for row in rows if int(row["id"]) % 2]
        with self.view("rooms.toml --ticks 45") as window:
            window.expect(ticks=45, paused=True)
            window.click(window.place(*min(eastbound, key=lambda place: place[0] - place[1])))
            window.widget("inspected")
            window.point((1, 1))
            self.take(window, "paths", in_docs=True)

    def minds(self) -> None:
        """The villager with most needs unmet, on the first rainy night."""
        for tick in range(180, 10_000, 240):
            command = f"explain village --tick {tick} --json --agent villager:"
            if json.loads(output_of(f"{command}0"))["world"]["values"]["rain"]:
                break
        villagers = [json.loads(output_of(f"{command}{number}")) for number in range(20)]
        chosen = max(
            villagers, key=lambda one: sum(need["unmet"] for need in one["needs"].values())
        )
        with self.view(f"village --ticks {tick}") as window:
            window.expect(ticks=tick, paused=True)
            window.click(window.place(chosen["x"], chosen["y"]))
            window.widget("inspected")
            window.click("board", button=4, times=2)
            window.point((1, 1))
            self.take(window, "viewer-minds", in_docs=True)

    def frontier(self) -> None:
        with self.view("frontier --ticks 70420 --threads 1") as window:
            window.expect(ticks=70420, paused=True)
            self.take(window, "viewer-frontier", in_docs=True)

    def generations(self) -> None:
        with self.view("camouflage --set directed=1 --stop-every 10 --days 10") as window:
            window.expect(dialog="prompt")
            self.take(window, "viewer-prompt")
            window.keys("Escape", "0")
            for days in range(20, 70, 10):
                window.expect(dialog="prompt", days=days)
                if days in (20, 60):
                    window.click("Saved generations")
                    window.click("Save this generation")
                    window.widget("saved", f"Camouflage, generation {days // 10}")
                    window.keys("Escape")
                if days < 60:
                    window.click("Continue")
            window.click("Saved generations")
            window.click("Previous")
            window.widget("Replay it")
            self.take(window, "viewer-saved")
            window.choose("compare", "Camouflage, generation 6")
            window.widget("verdict")
            window.until(lambda status: "notice" not in status["widgets"], "a clear screen")
            self.take(window, "viewer-comparison", in_docs=True)
            window.keys("Escape", "Escape")
            window.click("Agent editor")
            for place in (0, 2, 2, 8, 8, 8, 9, 9, 9, 23, 23, 24, 24, 24):
                window.click(f"letter/{place}")
            window.fill("agent name", "big and orange")
            self.take(window, "viewer-agent")
            window.keys("Escape", "Escape")
            window.click("Generations")
            window.keys("F1")
            self.take(window, "viewer-keys")

    def scenarios(self) -> None:
        names = [line.split()[0] for line in output_of("list").splitlines()]
        with self.view("") as window:
            for name in names:
                window.widget(f"picture/{name}")
            self.take(window, "viewer-picker")
        for name in names:
            ticks = 30 if name == "bench" else 3000
            with self.view(f"{name} --ticks {ticks}") as window:
                window.expect(ticks=ticks, paused=True)
                self.take(window, f"scenario-{name}")


def main(folder: Path | None) -> None:
    figures = folder or ROOT / "docs" / "figures"
    figures.mkdir(exist_ok=True)
    display = Display(*SIZE)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            shoot = Shoot(display, Path(scratch), figures, everything=folder is not None)
            shoot.inspector()
            shoot.crowd()
            shoot.paths()
            shoot.minds()
            shoot.frontier()
            shoot.generations()
            if folder:
                shoot.scenarios()
    finally:
        display.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
