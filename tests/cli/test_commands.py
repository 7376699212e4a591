"""The commands other than `run`."""

import re

from program import REVISION, ROOT, ProgramTest

COMMANDS = ["run", "compare", "check", "list", "new", "selftest", "bench"]
COMMANDS += ["explain", "export", "replay", "diff", "map", "icons"]
BUILT_INS = sorted(path.stem for path in (ROOT / "configs").glob("*.toml"))


class Icons(ProgramTest):
    def test_a_word_narrows_the_list(self) -> None:
        everything = self.droves("icons")[0].splitlines()
        self.assertGreater(len(everything), 1000)
        self.assertEqual(len(everything), len({line.split()[1] for line in everything}))
        self.assertIn("\N{WOLF FACE} wolf", everything)
        trees = self.droves("icons 'Evergreen Tree'")[0]
        self.assertEqual(trees, "\N{EVERGREEN TREE} evergreen_tree\n")
        self.refuses("icons wolff", "'wolff'", "did you mean 'wolf'")


class Help(ProgramTest):
    def test_every_command_has_examples_and_every_flag_is_in_the_docs(self) -> None:
        docs = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
        overview = self.droves("--help")[0]
        for command in COMMANDS:
            self.assertRegex(overview, f"\n  {command} ")
            text = self.droves(f"{command} --help")[0]
            self.assertIn(f"Examples:\n  droves {command}", text)
            for flag in re.findall(r"--[a-z-]+", text):
                self.assertIn(f"`{flag}", docs)

    def test_version(self) -> None:
        version = rf"^droves \d+\.\d+\.\d+ \(rules revision {REVISION}\)\n$"
        self.assertRegex(self.droves("--version")[0], version)

    def test_no_command_or_an_unknown_one_lists_them(self) -> None:
        self.refuses("", *COMMANDS)
        self.refuses("rnu counters.toml", "'rnu'", *COMMANDS)


class Compare(ProgramTest):
    def test_all_that_can_run_end_with_the_hash_of_run(self) -> None:
        flags = "natural_selection --days 2 --seed 4 --set founders=20 --threads 2"
        expected = self.result(f"run {flags}")["hash"]
        out, err = self.droves(f"compare {flags}")
        for name in ("ref", "cpu:2", "cuda-on-host"):
            self.assertRegex(out, f"\n{name} +{expected} ")
        self.assertIn("leaving out cuda: ", err)

    def test_chosen_back_ends_carry_on_from_a_snapshot(self) -> None:
        self.droves("run counters.toml --ticks 3 --save a.snap")
        result = self.result("compare a.snap --ticks 6 --backends cpu:1,cpu:7 --memory 100")
        backends = result.pop("backends")
        self.assertEqual(
            result, {"same": True, "ticks": 9, "days": 2, "revision": REVISION, "difference": None}
        )
        expected = self.result("run counters.toml --ticks 9")["hash"]
        self.assertEqual(
            [(entry["backend"], entry["hash"]) for entry in backends],
            [("cpu:1", expected), ("cpu:7", expected)],
        )

    def test_the_reference_sits_out_a_large_world_unless_it_is_named(self) -> None:
        self.write("a.toml", "[kinds.dot]\nstart = 4001")
        out, err = self.droves("compare a.toml --ticks 1")
        self.assertNotIn("ref", out)
        self.assertRegex(err, "leaving out ref: .*4001")
        self.assertIn("ref", self.droves("compare a.toml --ticks 1 --backends ref,cpu")[0])

    def test_bad_lists_of_back_ends(self) -> None:
        cases = {"cpu": "two", "cpu,": "one of", "auto,cpu": "one of", "ref:2,cpu": "only cpu"}
        for backends, cause in cases.items():
            self.refuses(f"compare counters.toml --backends {backends}", cause)


class Check(ProgramTest):
    def test_a_sound_scenario_is_summed_up(self) -> None:
        out, _ = self.droves("check counters.toml --set gain=2")
        self.assertIn("ok. 2 kinds, 1 param and 3 metrics in a world of 20 by 10", out)
        self.refuses("check counters.toml --set gain=-1", "gain")

    def test_every_error_is_reported_at_once(self) -> None:
        self.write("a.toml", "[kinds.dot]\nstrat = 3\nspeed = 'fast'")
        self.refuses("check a.toml", "a.toml:2:", "a.toml:3:")

    def test_what_is_suspect_is_only_a_warning(self) -> None:
        self.write("a.toml", "[params]\nspare = 1\n[kinds.dot]\nstart = 1")
        self.assertRegex(self.droves("check a.toml")[1], r"a\.toml:2:\d+: warning: .*spare")


class BuiltIns(ProgramTest):
    def test_list_names_and_describes_each_file_in_configs(self) -> None:
        self.write("natural_selection", "a file that must not be read")
        lines = [line.split(maxsplit=1) for line in self.droves("list")[0].splitlines()]
        self.assertEqual([name for name, _about in lines], BUILT_INS)

    def test_a_new_copy_has_comments_and_runs_as_the_original_does(self) -> None:
        for name in BUILT_INS:
            with self.subTest(name):
                self.droves(f"new {name} {name}.toml")
                original = (ROOT / "configs" / f"{name}.toml").read_text(encoding="utf-8")
                self.assertTrue(self.read(f"{name}.toml").startswith("# "))
                self.assertIn(original, self.read(f"{name}.toml"))
                flags = "--ticks 3" + (" --set n=100" if name == "bench" else "")
                self.assertEqual(
                    self.result(f"run {name}.toml {flags}")["hash"],
                    self.result(f"run {name} {flags}")["hash"],
                )

    def test_new_never_overwrites_and_knows_its_names(self) -> None:
        self.write("mine.toml", "mine")
        self.refuses("new bench mine.toml", "never overwrites")
        self.refuses("new bnech other.toml", "bnech", *BUILT_INS)
        self.assertEqual(self.read("mine.toml"), "mine")
        self.assertNotIn("other.toml", self.files())


class Bench(ProgramTest):
    def test_json_has_figures_that_add_up(self) -> None:
        flags = "--sizes 100,400 --backends cpu:1,ref --warmup 1 --ticks 3 --seed 2 --memory 200"
        results = self.result(f"bench {flags}")["results"]
        self.assertEqual(
            [(row["backend"], row["n"], row["ticks"]) for row in results],
            [("cpu", 100, 3), ("cpu", 400, 3), ("ref", 100, 3), ("ref", 400, 3)],
        )
        up_to = [self.result(f"run bench --set n=400 --seed 2 --ticks {n}") for n in (1, 4)]
        self.assertEqual(
            results[1]["agent_ticks"], up_to[1]["actor_ticks"] - up_to[0]["actor_ticks"]
        )
        for row in results:
            self.assertAlmostEqual(sum(row["ns_by_phase"].values()) / row["ns_per_agent_tick"], 1)
            self.assertAlmostEqual(
                row["agent_ticks_per_second"] * row["ns_per_agent_tick"] / 1e9, 1
            )
            self.assertGreater(row["bytes_per_agent"], 0)
            self.assertGreater(row["read_positions_share"], 0)

    def test_slow_back_ends_sit_out_large_sizes_and_it_says_so(self) -> None:
        out, _ = self.droves("bench --sizes 50,10001 --warmup 0 --ticks 1 --threads 1")
        measured, left_out = out.split("Not measured:")
        self.assertRegex(measured, r"\nref +50 ")
        self.assertRegex(measured, r"\ncpu:1 +10001 ")
        self.assertRegex(measured, "dawn +sense +decide +move +act +rules +commit +dusk")
        self.assertIn("ref at n = 10001", left_out)
        self.assertIn("cuda: ", left_out)

    def test_any_scenario_can_be_timed(self) -> None:
        (row,) = self.result("bench boids --set birds=30 --backends cpu:1 --ticks 4")["results"]
        self.assertEqual((row["n"], row["agent_ticks"]), (30, 30 * 4))

    def test_a_size_outside_the_scenarios_range(self) -> None:
        self.refuses("bench --sizes 100,1", "'n'")
        self.refuses("bench --sizes 10k", "--sizes")


class Selftest(ProgramTest):
    def test_it_says_what_it_compared_and_what_it_could_not(self) -> None:
        self.write("natural_selection", "a file that must not be read")
        out, _ = self.droves("selftest --random 3 --seed 5 --ticks 10 --built-in-ticks 4")
        self.assertIn("Comparing ref, cpu:1, cpu:2, cpu:7, cuda-on-host after", out)
        self.assertIn("Not compared: cuda: ", out)
        for name in BUILT_INS:
            self.assertRegex(out, f"\n  {name} .*same")
        self.assertIn("3 of 3 the same", out)
        self.assertRegex(out, r"statements +[1-9]\d* of \d+")
        self.assertIn(f"Passed: {len(BUILT_INS) + 3} scenarios", out)

    def test_a_random_scenario_can_be_taken_out_and_compared_alone(self) -> None:
        self.write("a.toml", self.droves("selftest --seed 17 --show")[0])
        self.assertNotEqual(self.read("a.toml"), self.droves("selftest --seed 18 --show")[0])
        self.assertTrue(self.result("compare a.toml --seed 17 --ticks 5")["same"])

    def test_it_does_not_pass_on_nothing(self) -> None:
        self.refuses("selftest --random 0 --built-in-ticks 0", "nothing to test")
