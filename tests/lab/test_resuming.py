"""Studies that are cut short, and go on."""

import signal
import time

from models import CELLS, LabTest
from program import PATIENCE

STUDIES = {
    "sweep": "sweep a.toml --vary birth=0.6:0.9:0.1 --seeds 1000 --csv out --resume",
    "stress": "stress a.toml --seeds 100 --set birth=0.8 --vary limit",
    "tune": "tune a.toml --vary birth --seeds 600 --out out",
}

# Each of four bugs has `brood` young, once. Some 20,000 each do not fit in 4 MB.
BROOD = """\
params.brood = { value = 1, min = 0, max = 20000 }
world.day = 1
kinds.bug = { start = 4, rules = [{ when = "tick == 0", do = "spawn(bug, brood)" }] }
"""


class Resuming(LabTest):
    def journal_bytes(self) -> int:
        return sum(path.stat().st_size for path in self.folder.glob("*.journal"))

    def answer(self, command: str) -> tuple[tuple[str, str], str]:
        """What it prints and writes, and its notes. It leaves the folder ready for another."""
        out, err = self.droves(command)
        written = self.read("out") if "out" in self.files() else ""
        for name in ("out", "out.journal"):
            (self.folder / name).unlink(missing_ok=True)
        self.assertEqual(self.journal_bytes(), 0)
        return (out, written), err

    def test_each_signal_keeps_the_finished_runs_and_the_answer_is_the_same(self) -> None:
        cells = CELLS.replace("limit = 60", "limit = 'limit'")
        cells = cells.replace("[params]", "[params]\nlimit = { value = 60, min = 1, max = 99 }")
        self.expect(cells, "lives = { always = 'cell > 0', seeds = 0.9 }")
        for name, study in STUDIES.items():
            with self.subTest(name):
                command = f"{study} --days 12 --threads 1"
                whole, _ = self.answer(command)
                for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGKILL):
                    wanted = self.journal_bytes() + 20_000
                    process = self.start(command)
                    deadline = time.monotonic() + PATIENCE
                    while self.journal_bytes() < wanted:
                        self.assertTrue(process.poll() is None and time.monotonic() < deadline)
                        time.sleep(0.002)
                    process.send_signal(number)
                    self.finish(process, -number if number == signal.SIGKILL else 130)
                    self.assertGreaterEqual(self.journal_bytes(), wanted)
                resumed, err = self.answer(command)
                self.assertRegex(err, r"resuming: (.* has )?\d{2,} ")
                self.assertEqual(resumed, whole)

    def test_more_memory_does_again_the_runs_that_did_not_fit(self) -> None:
        for command, expectation, code in (
            ("sweep a.toml --vary brood=1,20000 --csv out --resume", "bug > 0", 0),
            ("stress a.toml --vary brood", "bug < 60000", 0),
            ("tune a.toml --vary brood --out out --tries 40", "bug > 60000", 1),
        ):
            with self.subTest(command):
                self.expect(BROOD, f"e = {{ finally = '{expectation}', seeds = 0.1 }}")
                flags = "--days 1 --seeds 1 --max-agents 100000"
                whole, _ = self.answer(f"{command} {flags} --memory 400")
                out, err = self.droves(f"{command} {flags} --memory 4", code)
                self.assertNotEqual(out, whole[0])
                self.assertIn("more --memory", err)
                resumed, err = self.answer(f"{command} {flags} --memory 400")
                self.assertIn("resuming", err)
                self.assertEqual(resumed, whole)

    def test_a_search_takes_no_runs_from_the_journal_of_another(self) -> None:
        flags = "--days 1 --seeds 1 --max-agents 100000"
        self.expect(BROOD, "e = { finally = 'bug < 60000', seeds = 0.1 }")
        self.droves(f"stress a.toml {flags} --memory 4")
        self.expect(BROOD, "e = { finally = 'bug < 50', seeds = 0.1 }")
        self.assertNotIn("resuming", self.droves(f"stress a.toml {flags} --resume")[1])
        self.assertEqual(len(list(self.folder.glob("*.journal"))), 1)
