"""`explain`, `export`, `replay` and `diff`, and starting from an agent file."""

import resource

from program import HOST_BACKENDS, ROOT, ProgramTest

CHAMPION = 'kind = "counter"\ndna = "TTTTTTTTTTTTTTTTTA"\n\n[genes]\nflair = 0.7\n'


class Explain(ProgramTest):
    def test_json_has_the_agent_as_it_is_on_that_tick(self) -> None:
        result = self.result("explain counters.toml --agent counter:1 --tick 5 --set gain=2")
        self.assertRegex(result.pop("dna_hash"), "^[0-9a-f]{8}$")
        self.assertIsInstance(result.pop("heading"), float)
        count = {"running": False, "unavailable": None, "candidate": True, "weight": 1, "score": 1}
        expected: dict[str, object] = {
            "kind": "counter",
            "id": 1,
            "tick": 5,
            "day": 1,
            "x": 2.5,
            "y": 0.1,
            "age": 5,
            "generation": 0,
            "dna": "ACGTACGTACGTACGTTG",
            "values": {"flair": 0.25, "total": 10, "double": 20},
            **{key: {} for key in ("labels", "needs", "bags", "links", "linked_from", "senses")},
            "conceived": False,
            "world": {"values": {}, "labels": {}},
            "order": None,
            "obeying": False,
            "actions": {"count": {**count, "considerations": [], "bucket": 0}},
            "brain": {"type": "utility"},
            "choice": "count",
            "reason": "It chooses 'count', the only action available.",
            "target": None,
            "point": None,
        }
        self.assertEqual(result, expected)

    def test_json_has_the_path_through_a_tree_and_each_goals_plan(self) -> None:
        self.write("minds.toml", (ROOT / "tests/sim/data/minds1.toml").read_text())
        guard = self.result("explain minds.toml --agent guard:0 --tick 1")
        self.assertEqual(guard["brain"], {"type": "tree", "path": ["live", "shift"]})
        self.assertEqual((guard["choice"], guard["actions"]["sleep"]["score"]), ("sleep", None))
        self.assertIn("must still get a seat", guard["reason"])
        goals = {
            "full": {"met": True, "priority": None, "plan": [], "cost": None, "cut_short": False},
            "rich": {"met": False, "priority": 1, "plan": ["dig"], "cost": 1, "cut_short": False},
        }
        self.assertEqual(
            self.result("explain minds.toml --agent miner:0 --tick 1")["brain"],
            {"type": "goap", "facts": {"fed": True, "ore": False}, "goals": goals, "goal": "rich"},
        )

    def test_a_snapshot_is_explained_at_its_tick_or_before_or_after_it(self) -> None:
        self.droves("run counters.toml --ticks 2 --save a.snap")
        self.droves("run a.snap --ticks 4 --set gain=10 --save a.snap")
        for flag, total in (("", 42), ("--tick 1", 1), ("--tick 3", 12), ("--tick 7", 52)):
            result = self.result(f"explain a.snap --agent counter:0 {flag}")
            self.assertEqual(result["values"]["total"], total)

    def test_the_example_in_the_docs_is_what_it_prints(self) -> None:
        page = (ROOT / "docs" / "explain.md").read_text(encoding="utf-8")
        command, shown = page.split("```console\n$ droves ")[1].split("```")[0].split("\n", 1)
        for backend in HOST_BACKENDS:
            self.assertEqual(self.droves(f"{command} --backend {backend}")[0], shown)

    def test_says_which_agents_there_are(self) -> None:
        self.refuses("explain counters.toml --agent counter:2", "has not been born", "ids are 0, 1")
        self.refuses("explain counters.toml --agent ghost:0", "None of its kind")
        self.refuses("explain counters.toml --agent countr:0", "did you mean 'counter'")
        self.refuses("explain counters.toml --agent 7", "--agent", "KIND:ID")
        self.refuses("explain counters.toml", "--agent")


class AgentFiles(ProgramTest):
    def test_an_exported_agent_founds_another_run(self) -> None:
        self.write("champion.toml", CHAMPION)
        self.droves("run counters.toml --from-agent champion.toml --ticks 3 --save a.snap")
        self.droves("export a.snap --agent counter:11 --out b.toml")
        self.assertIn(f"format = 1\n{CHAMPION}", self.read("b.toml"))
        self.assertEqual(self.droves("export a.snap --agent counter:2")[0], self.read("b.toml"))

        self.droves("run a.snap --from-agent b.toml --copies 3 --ticks 2 --dump counter=c.csv")
        found = [(row["id"], row["flair"], row["total"]) for row in self.rows("c.csv")]
        self.assertEqual(found, [(id, "0.7", "2") for id in ("12", "13", "14")])

    def test_mistakes_are_refused_and_lose_nothing(self) -> None:
        self.write("a.toml", CHAMPION)
        self.write("b.toml", CHAMPION.replace("flair", "flare"))
        self.refuses("run counters.toml --from-agent b.toml", "b.toml:5:1", "'flair'")
        self.refuses("run counters.toml --from-agent desert", "no such agent file")
        self.refuses("run counters.toml --copies 3", "--from-agent")
        self.refuses("run counters.toml --from-agent a.toml --csv a.toml", "overwrite")
        export = "export counters.toml --agent counter:0 --out"
        self.refuses(f"{export} counters.toml", "overwrite")
        self.refuses(f"{export} a.toml", "cannot write", code=3, limits={resource.RLIMIT_FSIZE: 9})
        self.assertEqual(self.read("a.toml"), CHAMPION)


class SavedRuns(ProgramTest):
    def test_replay_reaches_the_hash_on_every_back_end(self) -> None:
        self.write("blob.toml", 'kind = "blob"')
        self.droves("run natural_selection --ticks 130 --save a.snap")
        end = self.result(
            "run a.snap --seed 5 --set side=12 --from-agent blob.toml --days 2 --save a.snap"
        )
        for backend in HOST_BACKENDS:
            result = self.result(f"replay a.snap --backend {backend}")
            self.assertEqual((result["same"], result["commands"]), (True, 3))
            self.assertEqual((result["hash"], result["ticks"]), (end["hash"], end["ticks"]))
        self.refuses("replay counters.toml", "--save")

    def test_replay_blames_no_snapshot_for_what_the_first_revision_did(self) -> None:
        sample = ROOT / "tests/session/data/unlogged.snap"  # Its log lacks its last command.
        self.refuses(f"replay '{sample}'", "revision 1 of the rules", "carried on from tick")

    def test_diff_sets_two_worlds_side_by_side(self) -> None:
        self.droves("run counters.toml --ticks 2 --save a.snap")
        self.droves("run a.snap --ticks 2 --set gain=3 --save b.snap")
        result = self.result("diff a.snap b.snap")
        self.assertEqual((result["same"], result["same_scenario"]), (False, True))
        self.assertEqual(result["params"], {"gain": {"a": 1, "b": 3}})
        self.assertEqual(result["metrics"]["all"], {"a": 4, "b": 16})
        self.assertEqual(result["metrics"]["tenth"], {"a": 0.1, "b": 0.3})
        total = result["traits"]["counter.total"]
        self.assertEqual((total["low"], total["high"]), (2, 8))
        self.assertEqual(total["b"], {"count": 2, "mean": 8, "sd": 0, "bins": [0] * 23 + [2]})
        self.assertRegex(self.droves("diff a.snap b.snap")[0], r"\ncounter.total +2 +8 +\+6 ")
        self.assertTrue(self.result("diff a.snap a.snap")["same"])
        self.assertEqual(self.result("diff a.snap desert")["counts"]["blob"], {"a": None, "b": 10})
