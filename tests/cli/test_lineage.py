"""`run --lineage`, against a family worked by hand and against the run's other outputs."""

import signal
from collections import Counter

from program import HOST_BACKENDS, ProgramTest

# Hen 0 conceives with hen 1 on tick 0, breeds on tick 2 and dies on tick 3. Her chick lays an egg
# on its first tick. The world adds a hen on tick 1.
YARD = """\
world = { size = 50, day = 2, rules = [{ when = "tick == 1", do = "spawn(hen, x = 9, y = 9)" }] }
kinds.floor = { grid = 25 }
kinds.egg = { dna.start = "GATTACA", genes.cause = { start = 7 }, place = [3, 4] }

[kinds.hen]
start = 2
place = ["1 + index", 0.5]
genes.size = { start = 2.5, chance = 0 }
senses.rooster = { of = "hen", within = 2 }
rules = [
  { when = "id == 0 and tick == 0", do = "conceive(rooster)" },
  { when = "id == 0 and tick == 2", do = "breed(size = 4)" },
  { when = "id == 0 and tick == 3", do = "die('=fox, again')" },
  { when = "generation == 1 and age == 0", do = "spawn(egg)" },
]
"""
HEADER = (
    "tick,day,event,kind,id,parent_kind,parent,second_parent_kind,second_parent,generation,age,"
    "cause,x,y,genes.cause,size,dna"
)
ROWS = [
    "0,0,founder,hen,0,,,,,0,0,,1,0.5,,2.5,",
    "0,0,founder,hen,1,,,,,0,0,,2,0.5,,2.5,",
    "1,0,birth,hen,2,,,,,0,0,,9,9,,2.5,",
    "2,1,birth,hen,3,hen,0,hen,1,1,0,,1,0.5,,4,",
    "3,1,birth,egg,0,hen,3,,,0,0,,3,4,7,,GATTACA",
    '3,1,death,hen,0,,,,,0,4,"\'=fox, again",1,0.5,,,',
]
# About 200 births and deaths on each tick, so that few ticks fit into a pipe.
FLIES = """\
[kinds.fly]
start = 300
limit = 300
genes.size = { start = 1, chance = 0.5, step = 0.1 }
senses.peer = { of = "fly", within = 20 }
rules = [
  { when = "not conceived", do = "conceive(peer)" },
  { when = "age >= 1", do = "breed(2)" },
  { when = "random() < 0.3", do = "die()" },
]
"""


class Lineage(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("yard.toml", YARD)
        self.write("flies.toml", FLIES)

    def lines(self, arguments: str) -> list[str]:
        self.droves(f"run {arguments} --threads 1 --lineage l.csv")
        return self.read("l.csv").splitlines()

    def test_a_family_on_every_back_end(self) -> None:
        for backend in HOST_BACKENDS:
            self.assertEqual(
                self.lines(f"yard.toml --ticks 5 --backend {backend}"), [HEADER, *ROWS]
            )

    def test_a_snapshot_carries_on_with_those_alive_and_remembers_a_mate(self) -> None:
        alive = ["1,0,alive,hen,0,,,,,0,1,,1,0.5,,2.5,", "1,0,alive,hen,1,,,,,0,1,,2,0.5,,2.5,"]
        for backend in HOST_BACKENDS:
            first = self.lines(f"yard.toml --ticks 1 --save a.snap --backend {backend}")
            self.assertEqual(first, [HEADER, *ROWS[:2]])
            second = self.lines(f"a.snap --ticks 4 --backend {backend}")
            self.assertEqual(second, [HEADER, *alive, *ROWS[2:]])

    def test_a_mate_from_before_the_recording_has_a_kind_but_no_id(self) -> None:
        self.droves("run yard.toml --ticks 1 --save a.snap")
        self.assertIn("2,1,birth,hen,3,hen,0,hen,,1,0,,1,0.5,,4,", self.lines("a.snap --ticks 4"))

    def test_it_changes_no_result_and_agrees_with_the_counts(self) -> None:
        run = "run natural_selection --days 6 --threads 1 --activity"
        plain = self.result(run)
        watched = self.result(f"{run} --lineage l.csv --dump blob=blobs.csv")
        self.assertEqual(watched["hash"], plain["hash"])
        blobs = [row for row in self.rows("l.csv") if row["kind"] == "blob"]
        deaths = Counter(row["cause"] for row in blobs if row["event"] == "death")
        self.assertEqual(deaths, +Counter(plain["activity"]["blob"]["deaths"]))
        living: dict[str, dict[str, str]] = {}
        for row in blobs:
            if row["event"] == "birth":
                before = int(living[row["parent"]]["generation"])
                self.assertEqual(int(row["generation"]), before + 1)
            if row["event"] == "death":
                del living[row["id"]]
            else:
                living[row["id"]] = row
        self.assertGreater(max(int(row["generation"]) for row in living.values()), 1)
        self.assertEqual(list(living), [row["id"] for row in self.rows("blobs.csv")])

    def test_a_killed_run_carries_on_to_the_same_file_and_tree(self) -> None:
        command = "run flies.toml --ticks 60 --backend cpu --threads 1 --lineage - --report r.html"

        def tree() -> str:
            return self.read("r.html").split("Family tree of fly")[1].split("At the end")[0]

        whole, whole_tree = self.droves(command)[0], tree()
        process = self.start(f"{command} --checkpoint-every 0")
        assert process.stdout
        self.assertTrue(any(line.startswith("10,") for line in process.stdout))
        process.kill()
        self.finish(process, -signal.SIGKILL)
        out, err = self.droves(command)
        self.assertIn("resuming at tick", err)
        self.assertTrue(out == whole)
        self.assertEqual(tree(), whole_tree)

    def test_it_follows_the_rules_for_output_files(self) -> None:
        self.refuses("run yard.toml --lineage yard.toml", "--lineage")
        self.refuses("run yard.toml --lineage a.csv --csv a.csv", "--lineage")
        self.refuses("run yard.toml --lineage - --json", "--json")
        self.assertEqual(self.read("yard.toml"), YARD)
        self.assertNotIn("a.csv", self.files())

    def test_the_rows_before_a_failed_tick_are_kept(self) -> None:
        self.write("boom.toml", "[kinds.weed]\nstart = 1\nrules = [{ do = 'breed(9)' }]")
        self.droves("run boom.toml --memory 2 --backend cpu --threads 1 --lineage l.csv", 3)
        self.assertIn(len(self.rows("l.csv")), (100, 1000, 10000, 100000))
