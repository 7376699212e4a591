"""The real window on a virtual display, worked by real input events."""

import json
import os
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pictures import Picture

T = TypeVar("T")
Pixel = tuple[float, float]
# Only so that a hang fails. Nothing here depends on how long anything takes.
PATIENCE = 90


class Display:
    """An X server with no window manager, so that a window lies at its top left corner."""

    def __init__(self, width: int, height: int, *flags: str) -> None:
        self.size = f"{width}x{height}"
        self.folder = tempfile.TemporaryDirectory()
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-r", *flags]
        command += ["-screen", "0", f"{self.size}x24", "-fbdir", self.folder.name]
        self.server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert self.server.stdout
        self.name = ":" + str(int(self.server.stdout.readline()))

    def close(self) -> None:
        self.server.terminate()
        self.server.communicate()
        self.folder.cleanup()

    def send(self, *words: object) -> None:
        environment = {**os.environ, "DISPLAY": self.name}
        subprocess.run(["xdotool", *map(str, words)], env=environment, check=True)

    def picture(self) -> Picture:
        dump = (Path(self.folder.name) / "Xvfb_screen0").read_bytes()
        header = struct.unpack(">25I", dump[:100])
        width, height = header[4:6]
        stored = dump[header[0] + 12 * header[19] :][: 4 * width * height]
        rgb = bytearray(3 * width * height)
        rgb[0::3], rgb[1::3], rgb[2::3] = stored[2::4], stored[1::4], stored[0::4]
        line = 3 * width
        return Picture(width, [bytes(rgb[i : i + line]) for i in range(0, len(rgb), line)])


class Window:
    """Each action returns once the window has taken it in. What follows may need a wait."""

    def __init__(self, display: Display, command: list[str], folder: Path, **variables: str):
        self.display = display
        self.status_file = folder / "status.json"
        self.status_file.unlink(missing_ok=True)
        self.log = folder / "window.log"
        flags = ["--status", "status.json", "--library", "library", "--size", display.size]
        environment = {**os.environ, "DISPLAY": display.name, **variables}
        display.send("mousemove", 1, 1)
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, *flags], cwd=folder, env=environment, stderr=log
            )

    def status(self) -> Any:
        self.wait(self.status_file.exists, "the first frame")
        return json.loads(self.status_file.read_text(encoding="utf-8"))

    def wait(self, condition: Callable[[], T | None], what: str) -> T:
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            if self.process.poll() is not None or time.monotonic() > deadline:
                last = self.status_file.read_text() if self.status_file.exists() else ""
                raise AssertionError(f"no sign of {what}\n{self.log.read_text()}\n{last[:700]}")
            time.sleep(0.02)
        return result

    def until(self, condition: Callable[[Any], object], what: str) -> Any:
        """The first status that meets the condition once the layout is at rest."""

        def met() -> Any:
            status = self.status()
            return status if status["settled"] and condition(status) else None

        return self.wait(met, what)

    def expect(self, **wanted: object) -> Any:
        """Waits for these values, of the window or of its run, and returns the run."""

        def holds(status: Any) -> bool:
            known = {**status, **(status["run"] or {})}
            return all(key in known and known[key] == value for key, value in wanted.items())

        return self.until(holds, str(wanted))["run"]

    def widget(self, name: str, text: str | None = None) -> Any:
        def shown(status: Any) -> bool:
            return name in status["widgets"] and text in (None, status["widgets"][name]["text"])

        return self.until(shown, f"{name} {text or ''}")["widgets"][name]

    def gone(self, name: str) -> None:
        self.until(lambda status: name not in status["widgets"], f"the end of {name}")

    def notice(self, words: str) -> None:
        self.until(lambda status: words in status["notice"], f"a notice of '{words}'")

    def spot(self, name: str, across: float = 0.5, down: float = 0.5) -> Pixel:
        left, top, right, bottom = self.widget(name)["box"]
        return left + across * (right - left), top + down * (bottom - top)

    def place(self, x: float, y: float) -> Pixel:
        """Where the camera says that this place of the world is."""
        middle = self.spot("board")
        centre_x, centre_y, scale = self.expect()["camera"]
        return middle[0] + (x - centre_x) * scale, middle[1] + (y - centre_y) * scale

    def act(self, strokes: int, *words: object) -> None:
        before = self.status()["strokes"]
        self.display.send(*words)
        self.until(lambda status: status["strokes"] >= before + strokes, f"the input {words}")

    def move_words(self, where: str | Pixel) -> tuple[str, int, int]:
        x, y = self.spot(where) if isinstance(where, str) else where
        return "mousemove", round(x), round(y)

    def point(self, where: str | Pixel) -> None:
        self.display.send(*self.move_words(where))

    def click(self, where: str | Pixel, button: int = 1, times: int = 1) -> None:
        """Buttons 4 and 5 are the wheel."""
        self.act(times, *self.move_words(where), *("click", "--delay", 0, button) * times)

    def drag(self, start: Pixel, end: Pixel) -> None:
        self.act(1, *self.move_words(start), "mousedown", 1, *self.move_words(end), "mouseup", 1)

    def keys(self, *keys: str) -> None:
        # GLFW takes a key that comes again at once for auto-repeat, so a repeat is sent apart.
        while keys:
            count = next((i for i, key in enumerate(keys) if key in keys[:i]), len(keys))
            batch, keys = keys[:count], keys[count:]
            self.act(sum(1 + key.count("+") for key in batch), "key", "--delay", 0, *batch)

    def fill(self, field: str, text: str) -> None:
        self.click(field)
        self.keys("ctrl+a")
        self.keys(*({" ": "space", ".": "period"}.get(letter, letter) for letter in text), "Return")

    def choose(self, name: str, option: str) -> None:
        self.click(name)
        self.click(f"{name}/{option}")

    def quit(self) -> int:
        self.display.send("key", "ctrl+q")
        return self.process.wait(PATIENCE)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
