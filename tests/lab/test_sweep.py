"""`droves sweep`."""

import json
import shutil
import signal
import subprocess
import time
from pathlib import Path
from unittest import mock

from models import CELLS, MIXED, TANK, LabTest
from program import ENVIRONMENT, PATIENCE

DATA = Path(__file__).parent / "data"
SAMPLES = {
    1: "version1.toml --vary pace=1,2 --days 3 --csv s.csv --series t.csv",
    2: "version2.toml --vary fate=0,1,2,3 --days 3 --max-agents 9 --csv s.csv --series t.csv",
}


class SweepTest(LabTest):
    def sweep(self, arguments: str) -> list[dict[str, str]]:
        self.droves(f"sweep {arguments} --csv s.csv")
        return self.rows("s.csv")

    def assert_replays(self, scenario: str, row: dict[str, str], length: str) -> None:
        params = list(row)[: list(row).index("seed")]
        settings = " ".join(f"--set {name}={row[name]}" for name in params)
        flags = f"--seed {row['seed']} {settings} {length} --csv one.csv"
        self.assertEqual(self.result(f"run {scenario} {flags}")["hash"], row["hash"])
        last = self.rows("one.csv")[-1]
        self.assertEqual({name: row[name] for name in last}, last)


class Tables(SweepTest):
    def test_seeds_are_the_outer_loop_and_ranges_include_both_ends(self) -> None:
        rows = self.sweep("tank.toml --vary rise=0.1:0.3:0.1 --vary fall=7,5 --seed 4 --seeds 2")
        header = "rise,fall,seed,hash,status,tick,day,duck,ghost,chill,level,shade"
        self.assertEqual(",".join(rows[0]), header)
        self.assertEqual(
            [(row["seed"], row["rise"], row["fall"]) for row in rows],
            [
                (seed, rise, fall)
                for seed in "45"
                for rise in ("0.1", "0.2", "0.3")
                for fall in "75"
            ],
        )
        for values, wanted in (("0:10:4", "0 4 8 10"), ("-0.3:0.1:0.1", "-0.3 -0.2 -0.1 0 0.1")):
            rows = self.sweep(f"bugs.toml --ticks 1 --vary brood={values}")
            self.assertEqual(" ".join(row["brood"] for row in rows), wanted)

    def test_every_row_replays_to_its_hash_and_its_series(self) -> None:
        rows = self.sweep(f"{MIXED} --seeds 2 --series t.csv")
        self.assertGreater(len({row["tick"] for row in rows}), 3)
        series = self.rows("t.csv")
        for nth, row in enumerate(rows):
            self.assert_replays("desert", row, "--days 6")
            key = {name: row[name] for name in ("side", "food_per_day", "seed")}
            self.assertEqual(series[6 * nth : 6 * nth + 6], [key | r for r in self.rows("one.csv")])

    def test_ten_replicates_are_ten_different_runs_that_their_seeds_replay(self) -> None:
        rows = self.sweep("natural_selection --seeds 10 --ticks 150")
        self.assertEqual(len({row["hash"] for row in rows}), 10)
        for row in rows:
            self.assert_replays("natural_selection", row, "--ticks 150")

    def test_the_bytes_are_the_same_on_any_threads_batch_and_back_end(self) -> None:
        tables = set()
        machines = ["--threads 1", "--threads 3", "--threads 64", "--batch 1", "--batch 7"]
        for machine in [*machines, "--backend ref", "--backend cuda-on-host"]:
            self.droves(f"sweep {MIXED} --seeds 3 --csv s.csv --series t.csv {machine}")
            tables.add(self.read("s.csv") + self.read("t.csv"))
        self.assertEqual(len(tables), 1)

    def test_samples_fill_their_ranges_and_cross_with_lists(self) -> None:
        for method in ("--lhs 8", "--sobol 8"):
            rows = self.sweep(f"tank.toml --vary rise=8:16 --vary paint --vary fall=1,2 {method}")
            self.assertEqual([row["fall"] for row in rows], list("12") * 8)
            self.assertEqual({int(float(row["rise"])) for row in rows}, set(range(8, 16)))
            self.assertEqual({int(4 * float(row["paint"])) for row in rows}, set(range(8)))
            self.assert_replays("tank.toml", rows[5], "")

    def test_sobol_samples_as_many_params_as_a_scenario_can_have(self) -> None:
        names = [f"p{i}" for i in range(1000)]
        params = "".join(f"params.{name} = 0.5\n" for name in names)
        self.write("a.toml", params + "kinds.dot.start = 1")
        ranges = " ".join(f"--vary {name}=0:8" for name in names)
        rows = self.sweep(f"a.toml --ticks 1 --sobol 2 {ranges}")
        # The sequence begins at the low corner, and then goes to the centre.
        self.assertEqual([{row[name] for name in names} for row in rows], [{"0"}, {"4"}])

    def test_a_param_that_shapes_the_state_can_vary(self) -> None:
        self.write("a.toml", "params.n = 4\nkinds.dot = { start = 3, dna.length = 'n' }")
        for row in self.sweep("a.toml --vary n=2,40 --seeds 2 --ticks 1"):
            self.assert_replays("a.toml", row, "--ticks 1")

    def test_a_snapshot_runs_on_with_other_seeds_and_params(self) -> None:
        self.expect("extends = 'natural_selection'", "e = 'mean(blob, moved) >= 0'")
        self.droves("run a.toml --ticks 130 --save a.snap")
        for row in self.sweep("a.snap --vary side=15,40 --set mutation=0.5 --seeds 2 --days 2"):
            self.assert_replays("a.snap --set mutation=0.5", row, "--days 2")

    def test_no_column_name_comes_twice_and_no_cell_is_a_formula(self) -> None:
        text = "name = '=1+1'\nparams = { seed = 1, dot = 1 }\nkinds.dot.start = 'dot'\n"
        self.write("a.toml", text + "metrics.status = '-seed'")
        self.droves("sweep a.toml --vary seed=1 --vary dot=2 --ticks 1 --csv s.csv")
        header, row = self.read("s.csv").splitlines()
        self.assertEqual(
            header, "params.seed,params.dot,seed,hash,status,tick,day,dot,metrics.status"
        )
        self.assertRegex(row, r"^1,2,1,[0-9a-f]{16},ok,1,0,2,-1$")

    def test_the_summary_says_where_the_balance_lies(self) -> None:
        self.expect(TANK, "wet = { finally = 'level > 0 and level < 3', until = 1 }")
        for values, verdict in {
            "0:5:1": "2 of 6 settings meet every expectation.",
            "2,3,4": "They are among those with rise from 2 to 3.",
            "1,2": "1 of 2 settings meets every expectation.\nIt has rise = 2.",
            "8,9": "None of the 2 settings meets every expectation.",
            "8": "'wet' fails.",
        }.items():
            out, _ = self.droves(f"sweep a.toml --vary rise={values} --days 1 --csv s.csv")
            self.assertIn(verdict, out)

    def test_tasks_of_another_launcher_say_that_they_share_nothing(self) -> None:
        self.assertNotIn("mpirun", self.droves("sweep tank.toml --csv s.csv")[1])
        with mock.patch.dict(ENVIRONMENT, SLURM_STEP_NUM_TASKS="4"):
            self.assertIn("one of 4 tasks", self.droves("sweep tank.toml --csv s.csv")[1])

    def test_the_table_can_go_to_a_pipe(self) -> None:
        before = self.files()
        out, err = self.droves("sweep tank.toml --seeds 2 --csv -")
        self.assertEqual((len(out.splitlines()), self.files()), (3, before))
        self.assertIn("Tank", err)


class Explosions(SweepTest):
    def test_a_run_that_explodes_is_a_row_of_the_tick_before(self) -> None:
        # By count, by a leap past 100 MB, by a leap past what any engine holds, and at the start.
        grid = (
            "bugs.toml --vary brood=0,1,1e6,1e9 --vary founders=4,6000 --max-agents 5000 --days 9"
        )
        tables = set()
        for machine in (
            "",
            "--batch 1",
            "--memory 100",
            "--memory 100 --threads 4",
            "--backend ref",
        ):
            memory = "" if "memory" in machine else "--memory 400"
            rows = self.sweep(f"{grid} {machine} {memory}")
            tables.add(self.read("s.csv"))
        self.assertEqual(len(tables), 1)
        self.assertEqual(
            [(row["status"], row["tick"], row["bug"]) for row in rows[::2]],
            [("ok", "18", "4"), ("exploded", "12", "4096")] + [("exploded", "2", "4")] * 2,
        )
        self.assertEqual({(row["status"], row["hash"]) for row in rows[1::2]}, {("exploded", "")})
        for row in rows[::2]:
            self.assert_replays("bugs.toml", row, f"--ticks {row['tick']}")

    def test_the_usual_limit_is_a_million_agents(self) -> None:
        (row,) = self.sweep("bugs.toml --set brood=9")
        self.assertEqual((row["status"], row["bug"]), ("exploded", "400000"))

    def test_a_run_that_fits_only_with_all_the_memory_has_not_exploded(self) -> None:
        flags = "--set brood=20000 --ticks 3 --seeds 8"
        self.refuses("run bugs.toml --set brood=20000 --ticks 3 --memory 4", "memory", code=3)
        for threads in (1, 8):
            rows = self.sweep(f"bugs.toml {flags} --memory 32 --threads {threads}")
            self.assertEqual({(row["status"], row["bug"]) for row in rows}, {("ok", "80004")})


class Resuming(SweepTest):
    LONG = "a.toml --vary birth=0.5,0.6,0.7,0.8 --days 50 --csv s.csv --threads 2 --batch 3"

    def start_and_await_runs(self) -> subprocess.Popen[str]:
        """A sweep that is far too long to finish, once it has finished some dozens of runs."""
        self.write("a.toml", CELLS)
        process = self.start(f"sweep {self.LONG} --seeds 2000000")
        journal = self.folder / "s.csv.journal"
        deadline = time.monotonic() + PATIENCE
        while not (journal.exists() and journal.stat().st_size > 200_000):
            self.assertTrue(process.poll() is None and time.monotonic() < deadline)
            time.sleep(0.005)
        return process

    def whole_table(self, seeds: int) -> str:
        self.droves(f"sweep {self.LONG.replace('s.csv', 'whole.csv')} --seeds {seeds}")
        return self.read("whole.csv")

    def test_after_a_kill_it_keeps_what_finished_and_gives_the_same_bytes(self) -> None:
        self.write("s.csv", "earlier")
        process = self.start_and_await_runs()
        self.refuses(f"sweep {self.LONG} --resume", "still running", code=3)
        process.kill()
        process.wait(PATIENCE)
        self.assertEqual(self.read("s.csv"), "earlier")
        self.refuses(f"sweep {self.LONG}", "did not finish", "--resume")
        _, err = self.droves(f"sweep {self.LONG} --seeds 500 --resume")
        self.assertRegex(err, r"resuming: \d{2,} of 2000 runs")
        self.assertEqual(self.read("s.csv"), self.whole_table(500))

    def test_ctrl_c_leaves_a_table_that_has_tried_the_settings_evenly(self) -> None:
        process = self.start_and_await_runs()
        process.send_signal(signal.SIGINT)
        self.assertIn("--resume", self.finish(process, 130)[1])
        births = [row["birth"] for row in self.rows("s.csv")]
        counts = [births.count(birth) for birth in ("0.5", "0.6", "0.7", "0.8")]
        self.assertLessEqual(max(counts) - min(counts), 1)
        self.assertTrue(self.whole_table(max(counts) + 1).startswith(self.read("s.csv")))

    def test_a_journal_cut_or_damaged_anywhere_loses_only_what_follows(self) -> None:
        command = "sweep tank.toml --vary rise=1,2 --seeds 3 --days 2 --csv s.csv --resume"
        self.droves(command)
        table = self.read("s.csv")
        journal = self.folder / "s.csv.journal"
        whole = journal.read_bytes()
        for cut in (0, 7, *range(20, len(whole), 97)):
            damaged = whole[:cut] + bytes([whole[cut] ^ 0x55]) + whole[cut + 1 :]
            for bytes_left in (whole[:cut], damaged)[: 2 if cut >= 20 else 1]:
                journal.write_bytes(bytes_left)
                self.droves(command)
                self.assertEqual(self.read("s.csv"), table)
        self.assertIn("resuming: 6 of 6", self.droves(command)[1])

    def test_anything_that_would_change_a_row_stops_a_resume(self) -> None:
        command = "sweep tank.toml --csv s.csv --vary rise=1,2"
        self.droves(command)
        before = self.read("s.csv"), (self.folder / "s.csv.journal").read_bytes()
        for flags in ("--set fall=1", "--seed 2", "--every 3", "--max-agents 9", "--series t.csv"):
            self.refuses(
                f"{command} --resume {flags}", f"cannot resume: {flags.split()[0]} changed"
            )
        self.refuses(f"{command} --resume --days 5", "length changed")
        self.refuses(f"{command},3 --resume", "--vary changed")
        self.write("tank.toml", TANK.replace("day = 2", "day = 3"))
        self.refuses(f"{command} --resume", "the scenario changed")
        self.assertEqual((self.read("s.csv"), (self.folder / "s.csv.journal").read_bytes()), before)
        self.write("tank.toml", "# A comment changes nothing.\n" + TANK)
        self.droves(f"{command} --resume --threads 1")
        (self.folder / "s.csv.journal").unlink()
        self.refuses(f"{command} --resume", "has no 's.csv.journal'")

    def test_a_file_that_is_not_a_journal_of_this_version_is_left_alone(self) -> None:
        for text, cause in (
            ("my diary", "not a sweep's"),
            ("droves journal\r\n\3\0\0\0", "format 3"),
        ):
            self.write("s.csv.journal", text)
            self.refuses("sweep tank.toml --csv s.csv", cause)
            self.assertEqual((self.folder / "s.csv.journal").read_bytes(), text.encode())

    def lay_out_sample(self, version: int) -> list[str]:
        """Copies its scenario and its journal here, and returns its two tables."""
        shutil.copy(DATA / f"version{version}.toml", self.folder)
        shutil.copy(DATA / f"version{version}.journal", self.folder / "s.csv.journal")
        return [(DATA / f"version{version}{end}.csv").read_text() for end in ("", "-series")]

    def test_each_format_opens_whole_and_its_tables_keep_their_bytes(self) -> None:
        for version, sample in SAMPLES.items():
            tables = self.lay_out_sample(version)
            runs = tables[0].count("\n") - 1
            out, err = self.droves(f"sweep {sample} --seeds 2 --resume --json")
            self.assertIn(f"resuming: {runs} of {runs}", err)
            self.assertEqual([self.read("s.csv"), self.read("t.csv")], tables)
            self.assertEqual(json.loads(out)["revisions"], {str(version): runs})

    def test_the_sample_of_this_revision_is_what_a_fresh_sweep_gives(self) -> None:
        tables = self.lay_out_sample(2)
        summary, err = self.droves(f"sweep {SAMPLES[2]} --seeds 2 --resume --json")
        self.assertNotIn("revision", err)
        self.assertEqual(self.droves(f"sweep {SAMPLES[2]} --seeds 2 --json")[0], summary)
        self.assertEqual([self.read("s.csv"), self.read("t.csv")], tables)

    def test_runs_of_two_revisions_are_marked_in_both_tables(self) -> None:
        tables = self.lay_out_sample(1)
        for _ in range(2):
            out, err = self.droves(f"sweep {SAMPLES[1]} --seeds 3 --resume")
            self.assertIn("4 runs by revision 1 of the rules", err)
            self.assertIn("4 of 6 runs followed revision 1", out)
            for name, table in zip(("s.csv", "t.csv"), tables, strict=True):
                rows = self.rows(name)
                marks = {(row["seed"], row.pop("revision")) for row in rows}
                self.assertEqual(marks, {("1", "1"), ("2", "1"), ("3", "2")})
                kept = [",".join(row.values()) for row in rows if row["seed"] != "3"]
                self.assertEqual(kept, table.splitlines()[1:])


class Refusals(SweepTest):
    def test_a_setting_that_the_map_cannot_bear_is_named_with_the_files_own_line(self) -> None:
        self.write(
            "moat.toml",
            "params = { tile = 1, wall = 5 }\nworld.size = 20\n"
            "terrain = { tile = 'tile', blocked = 'x < wall' }\n"
            "kinds.a = { start = 1, actions.b.move = 'wander' }",
        )
        sweep = "sweep moat.toml --ticks 1 --csv s.csv --vary"
        self.refuses(f"{sweep} tile=1,0.001", "moat.toml:3:", "tiles")
        _, err = self.droves(f"{sweep} wall=5,30")
        self.assertRegex(err, "moat.toml:3:.*every tile is blocked")
        self.assertEqual([row["status"] for row in self.rows("s.csv")], ["ok", "no_map"])

    def test_mistakes_are_named_before_any_file_is_made(self) -> None:
        billion = " ".join(f"--vary {name}=0.1:100:0.1" for name in ("rise", "lift", "fall"))
        before = self.files()
        for flags, cause in {
            "--vary rise=5:1:1": "runs backwards, from 5 to 1",
            "--vary rise=1:5:0": "step must be above 0",
            "--vary rise=1:5:-1": "step must be above 0",
            "--vary rsie=1,2": "unknown param 'rsie'",
            billion: "would have 1000000000 runs",
            "--vary rise=0:1:1e-30": "the limits are",
            "--vary rise=1,2 --seeds 10000000": "20000000 runs",
            "--vary rise=50,101": "above its max of 100",
            "--vary rise=50:101 --lhs 3": "outside its bounds",
            "--vary rise=1:2": "give a step",
            "--vary rise=1,2 --sobol 4": "need a range",
            "--vary rise --lhs 4 --sobol 4": "only one of",
            "--vary rise=1,1": "1 comes twice",
            "--vary rise=99:99.00001:1e-7": "the step is too fine",
            "--vary rise=1 --vary rise=2": "varied twice",
            "--vary rise=1 --set rise=2": "already fixes",
            "--vary rise=1,,2": "is not a number",
            "--vary rise=1-5": "Write PARAM=LOW:HIGH:STEP",
            "--vary rise=0:inf:1": "finite",
            "--vary rise=1:2:3:4": "of the form",
            "--series s.csv": "would overwrite",
            "--series s.csv.journal": "would overwrite",
            "--report tank.toml": "would overwrite",
        }.items():
            with self.subTest(flags):
                self.refuses(f"sweep tank.toml --csv s.csv {flags}", cause)
                self.assertEqual(self.files(), before)
        self.refuses("sweep tank.toml", "--csv")
        self.refuses("sweep tank.toml --csv - --resume", "name a file")
