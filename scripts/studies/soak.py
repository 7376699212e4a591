"""Whether memory stays flat over a long run. It reads /proc, and exits 1 if the memory grew.

Usage: soak.py [--ticks N] [command | library | viewer ...]   with none, all three

The library is libdroves.so beside the program. The viewer needs Xvfb.
"""

import argparse
import ctypes
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from runs import PROGRAM

DAY = 100
# Less than one byte for every five ticks of the usual run.
MOST_GROWTH_MB = 1.5
SCENARIO = f"""
[world]
size = 16
edges = "wrap"
day = {DAY}
vars = {{ fertility = 0.03, visits = 0 }}
rules = [{{ when = "count(mite) < 5", do = "spawn(mite)" }}]
[kinds.mite]
start = 20
limit = 40
genes.pace = {{ start = 1, chance = 0.1, step = 0.05, min = 0.1, max = 2 }}
senses.mate = {{ of = "mite", within = 3 }}
actions.roam = {{ move = "wander", speed = "pace" }}
rules = [
  {{ when = "mate and random() < world.fertility", do = "breed()" }},
  {{ when = "age > 50 or random() < 0.005", do = "die()" }},
]
[director.crowd]
value = "count(mite)"
band = [10, 30]
raise.fertility = {{ min = 0.01, max = 0.1, rate = 0.001 }}
[metrics]
visits = "world.visits"
pace = "mean(mite, pace)"
[expect]
lives = {{ always = "mite > 0" }}
"""

# Now and then, the tick that a process has reached, and its id. The last is of the last tick.
Soak = Iterator[tuple[int, int]]


@contextmanager
def running(command: list[Any], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def command(scenario: Path, ticks: int) -> Soak:
    """With every output that takes daily rows. It is asked for more ticks than are watched."""
    flags = ["--csv=days.csv", "--report=run.html", "--director-log=-", f"--ticks={2 * ticks}"]
    words = [PROGRAM, "run", scenario, "--backend=cpu", "--threads=1", *flags]
    with running(words, cwd=scenario.parent, stdout=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.readline()
        for line in process.stdout:
            yield int(line.split(b",")[0]), process.pid


def library(scenario: Path, ticks: int) -> Soak:
    """As a game would: it gives an input each day, and takes the births and deaths."""
    droves = ctypes.CDLL(str(PROGRAM.resolve().parent / "libdroves.so"))
    droves.droves_error.restype = ctypes.c_char_p
    sim, items, count = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_size_t()
    droves.droves_create(ctypes.byref(sim))

    def call(name: str, *arguments: object) -> None:
        if getattr(droves, f"droves_{name}")(sim, *arguments) != 0:
            sys.exit(droves.droves_error(sim).decode())

    call("load", bytes(scenario), ctypes.c_uint64(1), None, ctypes.c_size_t(0))
    born, died = 1, 2
    call("watch", None, born | died)
    for tick in range(DAY, ticks + DAY, DAY):
        call("set_var", b"visits", ctypes.c_double(tick))
        call("step", DAY)
        call("get_metrics", ctypes.byref(items), ctypes.byref(count))
        call("take_events", ctypes.byref(items), ctypes.byref(count))
        yield tick, os.getpid()
    droves.droves_destroy(sim)


def viewer(scenario: Path, ticks: int) -> Soak:
    """Flat out, with its timeline and charts."""
    status = scenario.with_name("status.json")
    flags = [f"--ticks={ticks}", "--size=640x480", f"--status={status}", "--threads=1"]
    server = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x480x24"]
    with running(server, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as display:
        assert display.stdout
        environment = {**os.environ, "DISPLAY": f":{int(display.stdout.readline())}"}
        words = [PROGRAM, "view", scenario, "--backend=cpu", *flags]
        with running(words, env=environment) as process:
            while process.poll() is None:
                if status.exists():
                    yield json.loads(status.read_text())["run"]["ticks"], process.pid
                time.sleep(0.1)


def megabytes_in(process: int) -> float:
    """What is resident, less the pages of files."""
    (kilobytes,) = re.findall(r"RssAnon:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(kilobytes) * 1024 / 1e6


def peaks_by_fifth(soak: Soak, ticks: int) -> list[float]:
    peaks = [0.0] * 5
    for tick, process in soak:
        fifth = min(5 * tick // ticks, 4)
        peaks[fifth] = max(peaks[fifth], megabytes_in(process))
        if tick >= ticks and all(peaks):
            return peaks
        if tick >= ticks:
            sys.exit("the run was too short to be measured in each fifth")
    sys.exit("the run ended early")


def main() -> None:
    ways: dict[str, Callable[[Path, int], Soak]] = {
        way.__name__: way for way in (command, library, viewer)
    }
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--ticks", type=int, default=10_000_000)
    parser.add_argument("ways", nargs="*", default=list(ways))
    arguments = parser.parse_args()
    if arguments.ticks < 5 * DAY or not set(arguments.ways) <= set(ways):
        parser.error(f"it takes {5 * DAY} ticks or more, and any of: {', '.join(ways)}")
    print(f"The most MB resident in each fifth of {arguments.ticks:,} ticks")
    grew = False
    with tempfile.TemporaryDirectory() as folder:
        scenario = Path(folder) / "mites.toml"
        scenario.write_text(SCENARIO)
        for name in arguments.ways:
            peaks = peaks_by_fifth(ways[name](scenario, arguments.ticks), arguments.ticks)
            growth = max(peaks) - peaks[0]
            grew |= growth > MOST_GROWTH_MB
            cells = "".join(f"{peak:8.2f}" for peak in peaks)
            print(f"{name:<8}{cells}   grew by {growth:.2f}", flush=True)
    sys.exit(grew)


if __name__ == "__main__":
    main()
