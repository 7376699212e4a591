"""`droves run`: its results, and that saving and watching change none of them."""

import contextlib
import itertools
import json
import os
import pty
import struct

from program import HOST_BACKENDS, REVISION, ProgramTest


class Results(ProgramTest):
    def test_json_is_one_object_with_the_fixed_keys(self) -> None:
        out, _ = self.droves("run counters.toml --days 3 --seed 010 --threads 3 --json")
        result = json.loads(out)
        self.assertRegex(result.pop("hash"), "^[0-9a-f]{16}$")
        self.assertIsInstance(result.pop("seconds"), float)
        expected = {
            "backend": "cpu",
            "threads": 3,
            "seed": 10,
            "ticks": 12,
            "days": 3,
            "counts": {"counter": 2, "ghost": 0},
            "metrics": {"all": 24, "chill": None, "tenth": 0.1},
            "agent_ticks": 24,
            "actor_ticks": 24,
            "revision": REVISION,
            "revisions": [REVISION],
        }
        self.assertEqual(result, expected)

    def test_agent_ticks_count_every_kind_that_has_actions_or_rules(self) -> None:
        self.write(
            "a.toml",
            """
            kinds.rock = { start = 100 }
            kinds.cell = { start = 3, vars.n = 0, rules = [{ do = "n += 1" }] }
            kinds.hare = { start = 2, actions.rest = {} }
            """,
        )
        result = self.result("run a.toml --ticks 7")
        self.assertEqual((result["agent_ticks"], result["actor_ticks"]), ((3 + 2) * 7, 2 * 7))

    def test_defaults_are_100_days_seed_1_and_a_back_end_with_its_reason(self) -> None:
        out, err = self.droves("run counters.toml")
        self.assertIn("Counters: 100 days, 400 ticks, seed 1", out)
        self.assertRegex(out, r"all +800 +8 to 800\n")
        self.assertRegex(err, "using cpu: .*(NVIDIA driver|without CUDA|a GPU would not gain)")
        self.assertTrue((out + err).isascii())
        self.assertNotIn("\x1b", out + err)

    def test_threads_default_to_the_cores_that_it_may_use(self) -> None:
        allowed = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, allowed)
        os.sched_setaffinity(0, {min(allowed)})
        self.assertEqual(self.result("run counters.toml --ticks 1")["threads"], 1)

    def test_the_last_set_wins_wherever_it_stands(self) -> None:
        for value, gain in (("2.5", 2.5), ("+3", 3), ("1e1", 10), ("true", 1), ("false", 0)):
            result = self.result(f"run --set gain=7 counters.toml --set gain={value} --ticks 1")
            self.assertEqual(result["metrics"]["all"], 2 * gain)

    def test_the_seed_decides_the_run(self) -> None:
        seeds = (1, 1, 2, 2**64 - 1)
        hashes = [self.result(f"run natural_selection --days 1 --seed {s}")["hash"] for s in seeds]
        self.assertEqual(hashes[0], hashes[1])
        self.assertEqual(len(set(hashes)), 3)

    def test_csv_has_a_row_each_day_and_one_at_the_end(self) -> None:
        self.droves("run counters.toml --ticks 9 --csv a.csv")
        self.assertEqual(
            self.read("a.csv"),
            "tick,day,counter,ghost,all,chill,tenth\n"
            "4,1,2,0,8,,0.1\n8,2,2,0,16,,0.1\n9,2,2,0,18,,0.1\n",
        )

    def test_every_takes_rows_by_the_tick(self) -> None:
        for ticks, expected in ((7, ["3", "6", "7"]), (6, ["3", "6"]), (0, ["0"])):
            self.droves(f"run counters.toml --ticks {ticks} --every 3 --csv a.csv")
            self.assertEqual([row["tick"] for row in self.rows("a.csv")], expected)

    def test_dump_keeps_its_own_columns_apart_from_values_of_the_same_name(self) -> None:
        self.write(
            "a.toml", "[kinds.bed]\nstart = 1\ndna.length = 2\nvars = { action = 3, dna = 4 }"
        )
        self.droves("run a.toml --ticks 1 --dump bed=b.csv")
        row = self.rows("b.csv")[0]
        self.assertEqual((row["dna"], row["values.action"], row["values.dna"]), ("AA", "3", "4"))

    def test_a_batch_of_worlds_reads_a_tables_links_as_lone_runs_do(self) -> None:
        self.write("folk.csv", "home\n" + "".join(f"{row % 9}\n" for row in range(30)))
        self.write(
            "town.toml",
            """params.room = 9
            kinds.house = { start = 9, limit = "room" }
            kinds.folk = { start.file = "folk.csv", links.home = { of = "house", limit = "id" } }
            """,
        )
        self.droves("sweep town.toml --vary room=0,4,9 --seeds 3 --ticks 1 --csv runs.csv")
        rows = self.rows("runs.csv")
        self.assertEqual(len(rows), 9)
        for row in rows:
            alone = f"--backend ref --ticks 1 --seed {row['seed']} --set room={row['room']}"
            self.assertEqual(self.result(f"run town.toml {alone}")["hash"], row["hash"])

    def test_dump_lists_agents_by_id_and_an_empty_kind_has_its_header(self) -> None:
        for backend in HOST_BACKENDS:
            dumps = "--dump counter=c.csv --dump ghost=g=1.csv"
            self.droves(f"run counters.toml --ticks 3 --backend {backend} {dumps}")
            self.assertEqual(
                self.read("c.csv"),
                "id,x,y,age,generation,action,dna,total,flair,double\n"
                "0,1.5,0.1,3,0,count,ACGTACGTACGTACGTTG,3,0.25,6\n"
                "1,2.5,0.1,3,0,count,ACGTACGTACGTACGTTG,3,0.25,6\n",
            )
            self.assertEqual(self.read("g=1.csv"), "id,x,y,age,generation,action,chill\n")

    def test_numbers_keep_the_precision_of_their_type(self) -> None:
        self.write(
            "a.toml",
            "[world.vars]\nn = 16777216\n[kinds.dot]\nstart = 1\nrules = [{do = 'world.n += 1'}]\n"
            "[metrics]\nwide = 'world.n'\nnarrow = '1 / 3'",
        )
        metrics = self.result("run a.toml --ticks 1")["metrics"]
        self.assertEqual(metrics["wide"], 2**24 + 1)
        self.assertEqual(struct.pack("f", metrics["narrow"]), struct.pack("f", 1 / 3))
        self.assertLessEqual(len(str(metrics["narrow"])), len("0.") + 8)

    def test_refused_births_are_reported(self) -> None:
        self.write("a.toml", "[kinds.dot]\nstart = 2\nlimit = 3\nrules = [{do = 'breed()'}]")
        self.assertIn("the limit of dot refused 4 births", self.droves("run a.toml --ticks 2")[0])

    def test_a_sense_that_looks_at_all_pairs_is_named_once(self) -> None:
        def warnings(keys: str, reads: str) -> list[str]:
            self.write(
                "a.toml",
                "[kinds.dot]\nstart = 3000\nvars.seen = 0\n"
                f"senses.look = {{ of = 'dot', within = 'inf', {keys} }}\n"
                f"rules = [{{ do = 'seen = look.{reads}' }}]\n",
            )
            err = self.droves("run a.toml --ticks 4")[1]
            return [line for line in err.splitlines() if "slow" in line]

        for keys, reads, cause in (
            ("when = 'true'", "count", "a count"),
            ("best = 'other.x'", "distance", "'best'"),
            ("where = 'other.x > x + 1000'", "distance", "until someone passes"),
        ):
            (line,) = warnings(keys, reads)
            self.assertRegex(line, rf"a.toml:4:\d+: warning: the sense 'look' of 'dot' .*{cause}")
        self.assertEqual(warnings("where = 'other.x < 0'", "distance"), [])

    def test_a_terminal_gets_a_bar_and_sparklines(self) -> None:
        ours, theirs = pty.openpty()
        process = self.start("run counters.toml --days 8", stdout=theirs, stderr=theirs)
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as screen:
            while chunk := screen.read(4096):
                shown += chunk
        self.finish(process, 0)
        self.assertRegex(shown.decode(), r"\[\.{24}\] +3% +day 0, tick 1 .* left")
        self.assertRegex(shown.decode(), "all +64 +8 to 64 +▁▂▃▄▅▆▇█")


class Sameness(ProgramTest):
    def test_30_days_and_then_20_equal_50_on_and_across_back_ends(self) -> None:
        straight = self.result("run natural_selection --days 50 --csv all.csv")
        self.assertGreater(sum(straight["counts"].values()), 0)
        for first in HOST_BACKENDS:
            self.droves(f"run natural_selection --days 30 --backend {first} --save {first}.snap")
        for first, second in itertools.product(HOST_BACKENDS, repeat=2):
            with self.subTest(first=first, second=second):
                resumed = self.result(f"run {first}.snap --days 20 --backend {second} --csv b.csv")
                self.assertEqual(resumed["backend"], second)
                for key in ("hash", "ticks", "days", "counts", "metrics"):
                    self.assertEqual(resumed[key], straight[key])
                self.assertEqual(self.rows("b.csv"), self.rows("all.csv")[30:])

    def test_metrics_csv_and_dump_change_nothing(self) -> None:
        self.write(
            "watched.toml",
            "extends = 'natural_selection'\n[metrics]\nnoise = 'mean(blob, random() + moved)'",
        )
        watching = "--csv a.csv --every 7 --dump blob=b.csv --dump food=f.csv --save a.snap"
        plain = self.result("run natural_selection --days 5")["hash"]
        for backend in HOST_BACKENDS:
            watched = self.result(f"run watched.toml --days 5 --backend {backend} {watching}")
            self.assertEqual(watched["hash"], plain)

    def test_a_snapshot_needs_no_other_file_and_keeps_its_seed_and_params(self) -> None:
        self.droves("run counters.toml --ticks 2 --seed 5 --set gain=3 --save a.snap")
        (self.folder / "counters.toml").unlink()
        result = self.result("run a.snap --days 1")
        self.assertEqual((result["seed"], result["ticks"], result["agent_ticks"]), (5, 4, 4))
        self.assertEqual(result["metrics"]["all"], 2 * 4 * 3)

    def test_set_and_seed_on_a_snapshot_hold_from_then_on(self) -> None:
        self.droves("run counters.toml --ticks 2 --save a.snap")
        self.droves("run a.snap --ticks 3 --set gain=10 --seed 9 --save a.snap")
        result = self.result("run a.snap --ticks 1")
        self.assertEqual((result["seed"], result["metrics"]["all"]), (9, 2 * (2 + 4 * 10)))
        self.assertIn("its log has 2 commands", self.droves("check a.snap")[0])

    def test_an_extinct_kind_is_saved_resumed_dumped_and_spawned_again(self) -> None:
        self.write(
            "a.toml",
            "[world]\nrules = [{when = 'tick == 4', do = 'spawn(dot, 2)'}]\n"
            "[kinds.dot]\nstart = 3\nrules = [{when = 'tick == 0', do = 'die()'}]",
        )
        self.assertEqual(self.result("run a.toml --ticks 2 --save a.snap")["counts"], {"dot": 0})
        self.droves("run a.snap --ticks 3 --dump dot=d.csv")
        self.assertEqual([row["id"] for row in self.rows("d.csv")], ["3", "4"])
