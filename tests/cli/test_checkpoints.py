"""A run that is killed, interrupted or out of memory carries on to the uninterrupted result."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path
from typing import Any

from program import REVISION, ProgramTest
from snapshots import set_revision

# Every output has something that grows with the run. The waverer's flips look back across any tick,
# and the expectation fails only on day 2. The rows are long, so few fit into a pipe.
WORLD = """\
world.day = 2

[kinds.waverer]
start = 3
vars.walls = 0
actions.left = { lasts = 100, move = "wander", weight = "1 + 9 * (tick % 4 < 2)" }
actions.right = { lasts = 100, weight = 3 }

[director.might]
for = "waverer"
value = "walls"
band = [8, 12]
raise.walls = { min = 0, max = 12, rate = 5 }

[expect]
calm = { always = "day != 2 and mean(waverer, y) >= 0" }
odd = { always = "tick != 3", every = 1 }

[metrics]
""" + "".join(f'm{i} = "mean(waverer, x) / {i + 3}"\n' for i in range(300))
FILES = "--director-log d.csv --dump waverer=w.csv --save a.snap --report r.html"
# It gains 150 rows of over 2 kB, so it cannot end while they are not read.
RUN = "--ticks 300 --backend cpu --csv -"
BOOM = "[kinds.weed]\nstart = 1\nrules = [{ do = 'breed()' }]"


def without_times(text: str) -> str:
    text = re.sub(r"(?m)^droves: .*\n|^.*: warning: .*\n|^.* on cpu with .*\n", "", text)
    return re.sub(r"[\d.]+ m?s on cpu", "", text)


class Checkpoints(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("world.toml", WORLD)
        self.addCleanup(signal.signal, signal.SIGHUP, signal.signal(signal.SIGHUP, signal.SIG_DFL))

    def checkpoints(self) -> list[Path]:
        return list(self.folder.glob("*.checkpoint"))

    def start_past_tick_20(self, arguments: str) -> subprocess.Popen[str]:
        process = self.start(arguments)
        assert process.stdout
        self.assertTrue(any(line.startswith("20,") for line in process.stdout))
        return process

    def stop(self, arguments: str, number: signal.Signals = signal.SIGKILL) -> None:
        process = self.start_past_tick_20(arguments)
        process.send_signal(number)
        self.finish(process, -number if number == signal.SIGKILL else 130)

    def take_results(self, out: str, err: str) -> dict[str, Any]:
        results: dict[str, Any] = {"rows": out, "summary": without_times(err)}
        for name in ("d.csv", "w.csv", "r.html"):
            results[name] = without_times(self.read(name))
        results["a.snap"] = (self.folder / "a.snap").read_bytes()
        for name in ("d.csv", "w.csv", "r.html", "a.snap"):
            (self.folder / name).unlink()
        return results

    def assert_resumed(self, err: str, least_tick: int) -> None:
        self.assertGreaterEqual(int(re.findall(r"resuming at tick (\d+)", err)[0]), least_tick)

    def test_after_any_signal_the_same_command_gives_every_uninterrupted_output(self) -> None:
        for more in ("", "--activity"):
            command = f"run world.toml {RUN} {FILES} {more}"
            whole = self.take_results(*self.droves(command))
            self.assertEqual(self.checkpoints(), [])
            for number in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP):
                with self.subTest(number.name, more=more):
                    self.stop(f"{command} --checkpoint-every 0", number)
                    out, err = self.droves(command)
                    self.assert_resumed(err, 14)  # With --activity, each takes seven ticks.
                    resumed = self.take_results(out, err)
                    self.assertEqual([name for name in whole if whole[name] != resumed[name]], [])
                    self.assertEqual(self.checkpoints(), [])

    def test_the_report_remembers_a_division_by_zero_from_before_the_stop(self) -> None:
        self.write(
            "a.toml",
            "world.rules = [{ when = 'tick == 2', do = 'v = v / v' }]\nworld.vars.v = 0\n" + WORLD,
        )
        command = f"run a.toml {RUN} --report r.html"
        self.stop(f"{command} --checkpoint-every 0")
        self.assert_resumed(self.droves(command)[1], 14)
        self.assertIn("gave NaN or infinity on tick 2", self.read("r.html"))

    def test_a_run_with_no_file_can_be_stopped_again_and_again(self) -> None:
        command = f"run world.toml {RUN}"
        whole = self.droves(command)[0]
        for number in (signal.SIGKILL, signal.SIGTERM, signal.SIGKILL):
            self.stop(f"{command} --checkpoint-every 0", number)
        (folder,) = self.checkpoints()
        self.assertTrue(whole.startswith((folder / "rows.csv").read_text()))
        out, err = self.droves(f"{command} --resume --backend ref".replace("--backend cpu", ""))
        self.assert_resumed(err, 19)
        self.assertEqual(out, whole)

    def test_a_run_that_passed_its_memory_budget_carries_on_with_a_larger_one(self) -> None:
        self.write("boom.toml", BOOM)
        command = "run boom.toml --ticks 20 --every 1 --csv a.csv --json"
        self.refuses(f"{command} --memory 5 --checkpoint-every 0", "5 MB", code=3)
        kept = len(self.rows("a.csv"))
        out, err = self.droves(command)
        self.assertIn(f"resuming at tick {kept},", err)
        counts = [int(row["weed"]) for row in self.rows("a.csv")]
        self.assertEqual(counts, [2 ** (tick + 1) for tick in range(20)])
        self.assertEqual(json.loads(out)["agent_ticks"], 2**20 - 1)
        self.assertEqual(json.loads(out)["hash"], self.result("run boom.toml --ticks 20")["hash"])

    def test_another_command_neither_uses_a_checkpoint_nor_loses_it(self) -> None:
        command = f"run world.toml {RUN} --save a.snap"
        self.stop(f"{command} --checkpoint-every 0")
        for other in (f"{command} --seed 2", f"{command} --every 9", command.replace("300", "5")):
            self.assertIn("no checkpoint", self.droves(f"{other} --resume")[1])
        self.write("world.toml", WORLD.replace("start = 3", "start = 4"))
        self.assertNotIn("resuming", self.droves(command)[1])
        self.write("world.toml", "# A comment changes nothing.\n" + WORLD)
        self.assert_resumed(self.droves(command)[1], 19)

    def test_a_run_that_replaced_its_own_snapshot_is_finished_by_resume(self) -> None:
        command = f"run a.snap {RUN} --seed 4 --save a.snap"
        self.droves("run world.toml --ticks 2 --save a.snap")
        whole = self.droves(command)[0], (self.folder / "a.snap").read_bytes()
        self.droves("run world.toml --ticks 2 --save a.snap")
        self.stop(command, signal.SIGTERM)
        rows = self.droves(f"{command} --resume")[0]
        self.assertEqual((rows, (self.folder / "a.snap").read_bytes()), whole)

        self.droves("run world.toml --ticks 2 --save a.snap")
        self.stop(command, signal.SIGTERM)
        stopped = self.result("run a.snap --ticks 0")["ticks"]
        self.droves(command)
        self.assertEqual(self.result("run a.snap --ticks 0")["ticks"], stopped + 300)
        self.assertEqual(self.checkpoints(), [])

    def test_a_world_from_another_revision_is_marked_in_the_result(self) -> None:
        command = f"run world.toml {RUN}"
        self.stop(f"{command} --checkpoint-every 0", signal.SIGTERM)
        (world,) = self.checkpoints()[0].glob("*.snap")
        set_revision(world, 1)
        self.assertIn(f"under revisions 1 and {REVISION}", self.droves(f"{command} --resume")[1])

    def test_a_damaged_checkpoint_is_refused(self) -> None:
        command = f"run world.toml {RUN}"
        self.stop(f"{command} --checkpoint-every 0", signal.SIGTERM)
        (folder,) = self.checkpoints()
        for file in (folder / "progress", folder / "rows.csv", *folder.glob("*.snap")):
            whole = file.read_bytes()
            for damaged in (whole[:40], whole[:40] + bytes([whole[40] ^ 1]) + whole[41:]):
                file.write_bytes(damaged)
                self.refuses(command, folder.name)
            file.write_bytes(whole)
        self.assert_resumed(self.droves(command)[1], 20)

    def test_a_run_that_cannot_have_its_folder_goes_on_without_checkpoints(self) -> None:
        command = f"run world.toml {RUN} --checkpoint-every 0"
        first = self.start_past_tick_20(command)
        rows, err = self.droves(command)
        self.assertEqual(err.count("goes on without checkpoints"), 1)
        self.assertEqual(len(rows.splitlines()), 1 + 150)
        os.kill(first.pid, signal.SIGKILL)
        self.finish(first, -signal.SIGKILL)
        self.assert_resumed(self.droves(command)[1], 19)
