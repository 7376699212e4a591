"""The work of driver.c through the Python module, with the same arguments and output."""

import sys
import time
from collections.abc import Callable

import droves

ROUNDS = 10
CALLS = 100


class Driver:
    def __init__(self, sim: droves.Simulation, kind: str, var: str) -> None:
        self.sim, self.kind, self.var = sim, kind, var
        self.snapshot = b""

    def read(self) -> None:
        self.ids = self.sim.agents(self.kind, ["id", "x", "y"])["id"]

    def find(self) -> None:
        for i in range(CALLS):
            self.sim.find(self.kind, i, i, 10)

    def save(self) -> None:
        self.snapshot = self.sim.snapshot()

    def restore(self) -> None:
        self.sim.restore(self.snapshot)

    def set(self) -> None:
        for i in range(CALLS):
            self.sim.set(self.kind, self.ids[i % len(self.ids)], self.var, 50)

    def spawn(self) -> None:
        for _ in range(CALLS):
            self.sim.spawn(self.kind)

    def step_with_events(self) -> None:
        self.sim.step()
        self.sim.take_events()

    def time(
        self, name: str, task: Callable[[], object], before: Callable[[], object] = int
    ) -> None:
        seconds = 0.0
        for _ in range(ROUNDS):
            self.sim.step()
            before()
            start = time.process_time()
            task()
            seconds += time.process_time() - start
        print(name, seconds / ROUNDS)

    def time_tasks(self) -> None:
        self.time("read", self.read)
        self.time("find", self.find)
        self.time("metrics", lambda: self.sim.row)
        self.time("explain", lambda: self.sim.explain(self.kind, self.ids[0]), self.read)
        self.time("hash", lambda: self.sim.hash)
        self.time("save", self.save)
        self.time("restore", self.restore, self.save)
        self.time("set", self.set, self.read)
        self.time("spawn", self.spawn)
        self.time("tick", self.sim.step, self.sim.step)
        self.sim.watch(self.kind, ("began", "ended"))
        self.time("events", self.step_with_events, self.step_with_events)


def main() -> None:
    scenario, param, value, ticks, kind, var = sys.argv[1:]
    begun = time.process_time()
    sim = droves.Simulation(scenario, params={param: float(value)}, backend="cpu", threads=1)
    loaded = time.process_time()
    for _ in range(int(ticks)):
        sim.step()
    print(f"load {loaded - begun}\nstep {time.process_time() - loaded}")
    driver = Driver(sim, kind, var)
    driver.time_tasks()
    print(driver.sim.hash)


if __name__ == "__main__":
    main()
