"""`compare`, on two settings."""

import json
import math
import statistics

from program import ProgramTest

# `noise` is the same on both sides, and `luck` is drawn afresh for each value of `salt`.
DICE = """\
params = { gain = 1, salt = 0, boom = 0 }
world.day = 1
world.vars = { water = 0, dice = "random()", first = "random()", second = "random()" }
world.rules = [{ on = "dusk", do = ["water += gain", "spawn(duck, 99 * boom * (dice < 0.5))"] }]
kinds.duck.start = 2
kinds.ghost.vars.chill = 1

[metrics]
level = "world.water"
noise = "world.dice"
luck = "1 + if(salt, world.first, world.second)"
mixed = "10 * gain + world.dice + if(salt, world.first, world.second)"
chill = "mean(ghost, chill)"
"""
RUN = "--days 3 --threads 1"
T_9 = 2.2621571628  # Student's t with 9 degrees of freedom, at 97.5%.


class Compare(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("dice.toml", DICE)

    def test_each_measure_has_its_means_change_and_verdict(self) -> None:
        result = self.result(f"compare dice.toml --vary gain=2,3 {RUN}")
        measures = result["measures"]
        self.assertEqual(
            {name: each["verdict"] for name, each in measures.items()},
            dict.fromkeys(("duck", "ghost", "noise", "luck", "chill"), "identical")
            | {"level": "differs", "mixed": "differs"},
        )
        level = measures["level"]
        self.assertEqual((level["a"], level["b"], level["change"], level["pairs"]), (6, 9, 0.5, 40))
        self.assertEqual(level["change_interval"], {"low": 0.5, "high": 0.5})
        self.assertEqual((result["a"]["params"], result["b"]["params"]), ({"gain": 2}, {"gain": 3}))
        self.assertEqual((result["passed"], result["differ"]), (True, ["level", "mixed"]))
        self.assertGreater(min(result["a"]["seconds"], result["b"]["seconds"]), 0)

        text = self.droves(f"compare dice.toml --vary gain=2,3 {RUN}")[0]
        self.assertIn("2 of 7 measures differ by more than chance: level and mixed.", text)
        self.assertRegex(text, r"level +6 +9 +\+50.0% +\+50.0% to \+50.0% +<0.001 +differs")

    def test_the_figures_are_those_of_a_sweep_on_the_same_seeds(self) -> None:
        flags = f"dice.toml --vary salt=0,1 --seed 7 --seeds 10 {RUN}"
        self.droves(f"sweep {flags} --csv runs.csv")
        a, b = ([float(r["luck"]) for r in self.rows("runs.csv") if r["salt"] == s] for s in "01")
        gaps = [after - before for before, after in zip(a, b, strict=True)]
        luck = self.result(f"compare {flags}")["measures"]["luck"]
        self.assertAlmostEqual(luck["change"], statistics.mean(gaps) / statistics.mean(a), 6)
        reach = T_9 * statistics.stdev(gaps) / math.sqrt(10)
        self.assertAlmostEqual(
            luck["difference_interval"]["high"], statistics.mean(gaps) + reach, 6
        )

    def test_two_files_are_matched_by_name_and_can_be_averaged(self) -> None:
        self.write("b.toml", "extends = 'dice.toml'\nparams.gain = 2\nkinds.bat.start = 1")
        result = self.result(f"compare dice.toml b.toml --average {RUN}")
        level = result["measures"]["level"]
        self.assertEqual((level["a"], level["b"]), ((1 + 2 + 3) / 3, (2 + 4 + 6) / 3))
        self.assertEqual(result["measures"]["duck"]["verdict"], "identical")
        self.assertEqual(result["unmatched"], ["bat"])

    def test_the_tolerance_sets_the_exit_code(self) -> None:
        command = f"compare dice.toml --vary gain=10,11 {RUN}"
        self.assertIn("within 10% of A", self.droves(f"{command} --tolerance 10%")[0])
        out = self.droves(f"{command} --tolerance 0.0995", 1)[0]
        self.assertIn("B is not within 9.95% of A in level.", out)
        self.droves(f"{command} --tolerance 0 --only duck,noise")
        self.droves(f"compare dice.toml --vary gain=0,1 --only level --tolerance 900% {RUN}", 1)

    def test_runs_that_explode_are_left_out_and_fail_a_tolerance(self) -> None:
        command = f"compare dice.toml --vary boom=0,1 --max-agents 50 {RUN} --json"
        result = json.loads(self.droves(f"{command} --tolerance 10%", 1)[0])
        lost = result["b"]["unfinished"]
        self.assertTrue(0 < lost < 40)
        self.assertEqual(result["measures"]["duck"]["pairs"], 40 - lost)

    def test_a_setting_is_identical_to_itself(self) -> None:
        result = self.result("compare desert desert --days 2 --seeds 5 --threads 1 --tolerance 0")
        self.assertEqual({each["verdict"] for each in result["measures"].values()}, {"identical"})

    def test_a_harmless_change_is_seldom_flagged(self) -> None:
        draws = [f"m{i} = 'if(salt, world.a{i}, world.b{i})'" for i in range(20)]
        starts = [f"world.vars.{side}{i} = 'random()'" for side in "ab" for i in range(20)]
        self.write("null.toml", "\n".join(["params.salt = 0", *starts, "[metrics]", *draws]))
        command = "compare null.toml --vary salt=0,1 --ticks 0 --seeds 12 --threads 1 --backend cpu"
        results = [self.result(f"{command} --seed {12 * i}") for i in range(40)]
        # At 5%, over 7 of 40 has a chance of 0.0007. Uncorrected, 26 would be expected.
        self.assertLessEqual(sum(bool(each["differ"]) for each in results), 7)
        raw = [min(m["p"] for m in each["measures"].values()) < 0.05 for each in results]
        self.assertGreater(sum(raw), 15)

    def test_mistakes(self) -> None:
        for flags, cause in {
            "--vary gain=1,2,3": "a value for each side",
            "--vary gain=1:2": "a value for each side",
            "--vary gian=1,2": "gian",
            "--vary gain=1,2 --set gain=3": "already given",
            "--vary gain=1,2 --seeds 4": "at least 5",
            "--vary gain=1,2 --tolerance 10": "such as 10%",
            "--vary gain=1,2 --only levle": "They have: duck, ghost",
            "--vary gain=1,2 --backends ref,cpu": "--backends is for one setting",
            "--seeds 9": "--seeds is for comparing two settings",
            "counters.toml --report counters.toml": "--report",
            "life": "no kind or metric in common",
        }.items():
            self.refuses(f"compare dice.toml {flags}", cause)
