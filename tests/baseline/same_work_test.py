"""The hard-coded baseline must do the engine's work, or racing the two would mean nothing.

They draw differently, so they are compared by their means over seeds. CTest gives the paths of
the programs in DROVES and BY_HAND.
"""

import json
import math
import os
import statistics
import subprocess
import unittest

CREATURES = 2000
SEEDS = range(1, 17)
STANDARD_ERRORS = 4.5

Result = dict[str, float]


def result_of(command: list[str]) -> Result:
    output = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    creature_ticks = output.get("actor_ticks", output["agent_ticks"])  # `run` counts food too.
    return {"agent_ticks": creature_ticks, **output["counts"], **output["metrics"]}


def engine(ticks: int, seed: int) -> Result:
    command = [os.environ["DROVES"], "run", "bench", "--backend=cpu", "--threads=1", "--json"]
    return result_of([*command, f"--set=n={CREATURES}", f"--ticks={ticks}", f"--seed={seed}"])


def by_hand(ticks: int, seed: int, threads: int = 1) -> Result:
    return result_of([os.environ["BY_HAND"], *map(str, (CREATURES, ticks, threads, seed))])


class SameWork(unittest.TestCase):
    def assert_same_means(self, ticks: int) -> None:
        ours = [engine(ticks, seed) for seed in SEEDS]
        theirs = [by_hand(ticks, seed) for seed in SEEDS]
        self.assertEqual(ours[0].keys(), theirs[0].keys())
        for name in ours[0]:
            samples = [[result[name] for result in side] for side in (ours, theirs)]
            error = math.sqrt(sum(map(statistics.variance, samples)) / len(SEEDS))
            means = [statistics.mean(sample) for sample in samples]
            with self.subTest(name):
                self.assertAlmostEqual(means[0], means[1], delta=STANDARD_ERRORS * error)

    def test_while_the_founders_settle(self) -> None:
        self.assert_same_means(ticks=20)

    def test_after_selection_has_moved_the_genes(self) -> None:
        self.assert_same_means(ticks=800)

    def test_threads_do_not_change_the_baseline(self) -> None:
        self.assertEqual(by_hand(100, seed=1, threads=3), by_hand(100, seed=1))


if __name__ == "__main__":
    unittest.main()
