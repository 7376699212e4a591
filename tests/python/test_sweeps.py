"""`droves.sweep` gives the command's tables."""

import itertools
from typing import Any

import droves
import pandas as pd
from program import ProgramTest

GERMS = """\
params = { seed = { value = 1, min = 0, max = 100 }, tenth = 0.1 }
world.day = 1
kinds.status = { start = "seed", rules = [{ do = "breed()" }] }
metrics.hash = "tenth"
expect.few = "status < 6"
"""


class Sweeps(ProgramTest):
    def same(self, table: Any, file: str) -> None:
        expected = pd.read_csv(self.folder / file, dtype={"hash": str})
        own = table.loc[:, ~table.columns.str.startswith("expect.")]
        pd.testing.assert_frame_equal(
            own.fillna(-1), expected.fillna(-1), check_dtype=False, rtol=1e-6
        )

    def test_grids_samples_and_series(self) -> None:
        flags = "--vary founders=5,10 --seeds 2 --seed 4 --set mutation=0.1 --days 2"
        shared: Any = {"seeds": 2, "seed": 4, "params": {"mutation": 0.1}, "days": 2}
        for method, side, ends in (("lhs", "side=20:40", (20, 40)), ("sobol", "side", ())):
            self.droves(f"sweep desert {flags} --vary {side} --{method} 3 --csv a --series b")
            vary: Any = {"founders": [5, 10], "side": droves.Range(*ends)}
            options = shared | {method: 3}
            self.same(droves.sweep("desert", vary, **options), "a")
            self.same(droves.sweep("desert", vary, **options, series=True), "b")

    def test_explosions_expectations_and_names_that_come_twice(self) -> None:
        self.write("germs.toml", GERMS)
        flags = "--vary seed=1,2,4,50 --vary tenth=0.1,0.3 --ticks 2 --max-agents 10"
        self.droves(f"sweep germs.toml {flags} --csv a")
        vary: Any = {"seed": [1, 2, 4, 50], "tenth": [0.1, 0.3]}
        runs = droves.sweep(self.folder / "germs.toml", vary, ticks=2, max_agents=10)
        self.same(runs, "a")
        runs = runs[runs["tenth"] == 0.3]
        self.assertEqual(list(runs["status"]), ["ok", "ok", "exploded", "exploded"])
        self.assertEqual(list(runs["expect.few"]), [True, False, False, False])

    def test_mistakes(self) -> None:
        cases: dict[str, Any] = {
            "sid": {"vary": {"sid": [1]}},
            "side": {"vary": {"side": [-1]}},
            "from 1 to": {"vary": {"side": []}},
            "to 1000000 values": {"vary": {"side": itertools.count()}},
            "comes twice": {"vary": {"side": [30, 30]}},
            "lhs=N": {"vary": {"side": droves.Range(20, 30)}},
            "need a Range": {"sobol": 4},
            "both ends": {"vary": {"side": droves.Range(20)}, "lhs": 2},
            "the limits": {"vary": {"side": range(10, 20)}, "seeds": 2_000_000},
        }
        for words, arguments in cases.items():
            with self.subTest(words), self.assertRaisesRegex(droves.InputError, words):
                droves.sweep("desert", **arguments)
