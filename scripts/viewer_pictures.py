"""Takes the screenshots in docs/figures/, by working the real window on a virtual display.

Usage: viewer_pictures.py [FOLDER]   after scripts/test, which builds and installs what it needs
"""

import csv
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path += [str(ROOT / "tests" / "render"), str(ROOT / "tests" / "cli")]

from program import PROGRAM  # noqa: E402
from screen import Display, Window  # noqa: E402


class Shoot:
    def __init__(self, display: Display, scratch: Path, figures: Path) -> None:
        self.display = display
        self.scratch = scratch
        self.figures = figures

    @contextmanager
    def view(self, arguments: str) -> Iterator[Window]:
        window = Window(self.display, [PROGRAM, "view", *arguments.split()], self.scratch)
        try:
            yield window
        finally:
            window.kill()

    def take(self, window: Window, name: str) -> None:
        window.point((1, 1))
        window.keys("shift")  # It does nothing, but returns only once the window is at rest.
        (self.figures / f"{name}.png").write_bytes(self.display.picture().png())

    def blob_near(self, run: str, action: str, x: float, y: float) -> tuple[float, float]:
        """The place of the nearest blob that has just chosen this action."""
        command = [PROGRAM, "run", *run.split(), "--dump", "blob=-"]
        dump = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        rows = csv.DictReader(dump.splitlines())
        places = [(float(row["x"]), float(row["y"])) for row in rows if row["action"] == action]
        return min(places, key=lambda place: (place[0] - x) ** 2 + (place[1] - y) ** 2)

    def inspector(self) -> None:
        run = "natural_selection --set side=40 --set food_per_day=150 --set founders=30 --ticks 6030"
        with self.view(run) as window:
            window.expect(ticks=6030, paused=True)
            window.choose("colour", "pace")
            self.take(window, "viewer-charts")
            window.choose("colour", "look")
            window.click(window.place(*self.blob_near(run, "eat", 20, 20)))
            window.widget("inspected")
            window.click("board", button=4, times=4)
            self.take(window, "viewer")

    def crowd(self) -> None:
        run = "bench --set n=50000 --ticks 300"
        with self.view(run) as window:
            window.expect(ticks=300, paused=True)
            self.take(window, "viewer-whole")
            window.click(window.place(*self.blob_near(run, "hunt", 450, 450)))
            window.widget("inspected")
            window.click("board", button=4, times=14)
            window.choose("colour", "action")
            self.take(window, "viewer-crowd")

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
            self.take(window, "viewer-comparison")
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

    def picker(self) -> None:
        with self.view("") as window:
            for name in list(window.expect() or window.status()["widgets"]):
                window.widget(name.replace("scenario/", "picture/"))
            self.take(window, "viewer-picker")


def main(figures: Path) -> None:
    figures.mkdir(exist_ok=True)
    display = Display(1360, 820)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            shoot = Shoot(display, Path(scratch), figures)
            shoot.inspector()
            shoot.crowd()
            shoot.generations()
            shoot.picker()
    finally:
        display.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "docs" / "figures")
