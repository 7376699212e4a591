"""With other threads and processes, with Ctrl-C, and with whoever is watching."""

import contextlib
import io
import multiprocessing
import os
import signal
import threading
import unittest
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import droves
from program import COUNTERS, PATIENCE

FOR_EVER = 4_000_000_000


class Threads(unittest.TestCase):
    def test_python_goes_on_while_a_simulation_is_at_work(self) -> None:
        # The load waits for a writer to the pipe. If it held the GIL, none could come.
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        with ThreadPoolExecutor() as pool:
            loading = pool.submit(droves.Simulation, f"/dev/fd/{reader}")
            with os.fdopen(writer, "w") as pipe:
                # More than a pipe holds, so the load has begun by the time that it is written.
                pipe.write("# " + "x" * 200_000 + "\n" + COUNTERS)
            self.assertEqual(loading.result(PATIENCE).kinds, ["counter", "ghost"])

    def test_calls_on_one_simulation_take_turns(self) -> None:
        sim = droves.Simulation.from_text(COUNTERS)

        def add_and_read(_: int) -> int:
            sim.spawn("counter")
            return len({len(column) for column in sim.agents("counter").values()})

        with ThreadPoolExecutor(4) as pool:
            running = pool.submit(sim.run, ticks=2000)
            self.assertEqual(set(pool.map(add_and_read, range(60))), {1})
        self.assertEqual((len(running.result()), sim.row["counter"]), (500, 62))

    def test_a_forked_child_goes_on_without_its_parents_threads(self) -> None:
        sims = [droves.Simulation("bench", params={"n": 20_000}, threads=2) for _ in range(2)]
        for sim in sims:
            sim.step()
        del sim
        ours, theirs = multiprocessing.Pipe()

        def go_on() -> str:
            sims.pop()
            sims[0].step()
            return sims[0].hash

        child = multiprocessing.get_context("fork").Process(target=lambda: theirs.send(go_on()))
        child.start()
        self.addCleanup(child.join)
        self.addCleanup(child.kill)
        self.assertTrue(ours.poll(PATIENCE))
        self.assertEqual(ours.recv(), go_on())


class Interrupts(unittest.TestCase):
    def interrupt(self, work: Callable[[], object], has_begun: Callable[[], bool]) -> None:
        def press() -> None:
            while not has_begun():
                pass
            os.kill(os.getpid(), signal.SIGINT)

        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with self.assertRaises(KeyboardInterrupt):
            threading.Thread(target=press, daemon=True).start()
            work()

    def test_a_run_stops_between_ticks_and_can_go_on(self) -> None:
        sim = droves.Simulation.from_text(COUNTERS)
        self.interrupt(lambda: sim.run(ticks=FOR_EVER), lambda: sim.tick > 0)
        self.assertEqual(list(sim.metrics["day"]), list(range(1, sim.day + 1)))
        sim.step()
        unbroken = droves.Simulation.from_text(COUNTERS)
        unbroken.step(sim.tick)
        self.assertEqual(sim.hash, unbroken.hash)

    def test_a_sweep_stops(self) -> None:
        with contextlib.redirect_stderr(io.StringIO()) as bar:
            self.interrupt(
                lambda: droves.sweep("boids", seeds=2, ticks=FOR_EVER, progress=True),
                lambda: "0/2" in bar.getvalue(),
            )


class Progress(unittest.TestCase):
    def shown(self, work: Callable[[], object], on_terminal: bool = False) -> str:
        with (
            contextlib.redirect_stderr(io.StringIO()) as bar,
            mock.patch.object(bar, "isatty", return_value=on_terminal),
            mock.patch("droves._progress.SECONDS_BEFORE_SHOWING", 0),
        ):
            work()
        return bar.getvalue()

    def test_it_shows_when_asked_for_or_watched(self) -> None:
        sim = droves.Simulation.from_text(COUNTERS)
        self.assertRegex(self.shown(lambda: sim.run(days=7, progress=True)), r"100%.* 7/7 .*day")
        sweep = self.shown(lambda: droves.sweep("desert", seeds=3, days=1, progress=True))
        self.assertRegex(sweep, r"100%.* 3/3 .*run")
        self.assertIn("day", self.shown(lambda: sim.run(days=1), on_terminal=True))
        self.assertEqual(self.shown(lambda: sim.run(days=1)), "")
        self.assertEqual(self.shown(lambda: sim.run(days=1, progress=False), on_terminal=True), "")
