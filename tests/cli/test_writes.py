"""Every command that writes files, killed or out of room at each step of writing them."""

import itertools
import os
import re
import resource
import signal
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

from program import COUNTERS, ENVIRONMENT, PATIENCE, PROGRAM, ROOT, ProgramTest

FAILING_DISK = Path(PROGRAM).parent / "tests/libfailing_disk.so"
SCENARIO = f"""{COUNTERS}
[params.bar]
value = 8
[terrain]
[director.watch]
value = 1
band = [0, 2]
[expect]
grows = {{ finally = "all > bar", until = 1 }}
"""
PARTS = " ".join(f"camp/{part.name}" for part in (ROOT / "configs/frontier").iterdir())
LAB = "a.toml --days 1 --seeds 1 --threads 1 --report a.html"
COURSE = "--difficulty 0.5 --tolerance 1 --sections 4 --tries 1 --set players=4 --threads 1"


@dataclass
class Writer:
    command: str
    # A `|` parts the sets that are replaced together.
    sets: str
    # What a file held before, if not just any bytes will do. None if it was not there.
    earlier: dict[str, bytes | None] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return self.sets.replace("|", " ").split()

    def before(self) -> dict[str, bytes | None]:
        return {name: self.earlier.get(name, b"earlier") for name in self.names}


RUN = Writer(
    "run a.toml --days 1 --threads 1 --save a.snap --csv a.csv --director-log b.csv "
    "--dump counter=c.csv --report a.html",
    "a.snap | a.csv | b.csv | c.csv | a.html",
)
NEW = Writer(
    "new frontier camp.toml", f"{PARTS} camp.toml", dict.fromkeys([*PARTS.split(), "camp.toml"])
)
EXPORT = Writer(
    "export a.toml --agent counter:0 --out b.toml", "b.toml", {"b.toml": b"kind = 'ghost'\n"}
)
WRITERS = [
    RUN,
    NEW,
    EXPORT,
    Writer("compare a.toml --ticks 1 --backends ref,cpu:1 --report a.html", "a.html"),
    Writer("map a.toml --png a.png --heightmap b.png", "a.png b.png"),
    Writer(
        f"generate level {COURSE} --png a.png --tiled a.tmx --out b.toml",
        "a.png a.tmx a-tiles.png b.toml",
        {"a.tmx": b"", "a-tiles.png": b"", "b.toml": b""},
    ),
    Writer(f"sweep {LAB} --csv a.csv --series b.csv", "a.csv b.csv | a.html"),
    Writer(f"test {LAB} --set bar=4 --junit a.xml", "a.xml | a.html"),
    Writer(f"stress {LAB} --set bar=4 --vary gain", "a.html"),
    Writer(
        f"tune {LAB} --vary gain --tries 8 --out b.toml",
        "b.toml | a.html",
        {"b.toml": b""},
    ),
]


class Writes(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "counters.toml").unlink()
        self.write("a.toml", SCENARIO)

    def start_on_disk(self, writer: Writer, **faults: int) -> subprocess.Popen[str]:
        settings = {f"DISK_{name.upper()}": str(value) for name, value in faults.items() if value}
        settings |= {"LD_PRELOAD": str(FAILING_DISK), "ASAN_OPTIONS": "verify_asan_link_order=0"}
        with patch.dict(ENVIRONMENT, settings):
            return self.start(writer.command)

    def temporaries(self) -> set[Path]:
        return set(self.folder.rglob(".*"))

    def contents(self) -> dict[str, bytes]:
        """A report tells how long its run took, so only its end is known. JUnit XML does too."""
        return {
            str(path.relative_to(self.folder)): re.sub(
                rb' time="[\d.]+"', b"", path.read_bytes()[-9 if path.suffix == ".html" else 0 :]
            )
            for path in self.folder.rglob("[!.]*")
            if path.is_file() and path.name != "a.toml" and path.suffix != ".journal"
        }

    def reset(self, writer: Writer) -> None:
        """All but the temporaries."""
        for name in [*self.contents(), *writer.names, *self.folder.glob("*.journal")]:
            (self.folder / name).unlink(missing_ok=True)
        if (self.folder / "camp").exists() and not self.temporaries():
            (self.folder / "camp").rmdir()
        for name, held in writer.before().items():
            if held is not None:
                (self.folder / name).write_bytes(held)

    def failures(
        self, writer: Writer, fault: str, named: bool, stride: int = 1
    ) -> Iterator[tuple[int, str, set[str]]]:
        """With the fault at each step in turn: the exit code, the errors, and the new files."""
        self.reset(writer)
        self.finish(self.start_on_disk(writer), 0)
        whole = self.contents()
        self.assertEqual(set(whole), set(writer.names))
        for step in itertools.count(1, stride):
            self.reset(writer)
            process = self.start_on_disk(writer, named=named, **{fault: step})
            _, err = process.communicate(timeout=PATIENCE)
            now = self.contents()
            if process.returncode == 0:
                break
            self.assertLessEqual(set(now), set(whole))
            new = {name for name, held in writer.before().items() if now.get(name) != held}
            for name in new:
                self.assertEqual(now.get(name), whole[name], f"{name} at step {step}")
            yield process.returncode, err, new
        # Each file is written, synced and named.
        self.assertGreater(step, 3 * len(whole))
        self.assertEqual((now, self.temporaries()), (whole, set()))

    def cases(self) -> list[tuple[Writer, bool]]:
        return [(writer, False) for writer in WRITERS] + [(RUN, True)]

    def test_a_kill_leaves_whole_files_and_temporaries_do_not_pile_up(self) -> None:
        for writer, named in self.cases():
            with self.subTest(writer.command, named=named):
                temporaries = []
                stride = 1 if writer in (RUN, NEW) else 3  # The others take the same steps.
                for code, _, _ in self.failures(writer, "kill_at", named, stride):
                    self.assertEqual(code, -signal.SIGKILL)
                    temporaries.append(len(self.temporaries()))
                self.assertIn(max(temporaries), range(1, len(writer.names) + 1))

    def test_a_full_disk_is_reported_and_replaces_no_set_in_part(self) -> None:
        for writer, named in self.cases():
            with self.subTest(writer.command, named=named):
                for code, err, new in self.failures(writer, "full_at", named):
                    self.assertEqual((code, self.temporaries()), (3, set()))
                    self.assertRegex(err, "cannot write '.+': No space left on device")
                    self.assertNotIn("camp", self.files())
                    for names in (set(each.split()) for each in writer.sets.split("|")):
                        self.assertIn(names & new, (set(), names))

    def test_a_write_that_is_cut_short_changes_nothing(self) -> None:
        for writer in WRITERS:
            with self.subTest(writer.command):
                self.reset(writer)
                before = self.contents()
                limits = {resource.RLIMIT_FSIZE: 9}
                self.refuses(writer.command, "cannot write '", "too large", code=3, limits=limits)
                self.assertEqual((self.contents(), self.temporaries()), (before, set()))

    def test_a_closed_pipe_in_place_of_one_file_leaves_the_rest_of_its_set(self) -> None:
        reader, pipe = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, pipe)
        for writer in WRITERS:
            for *others, last in (names.split() for names in writer.sets.split("|")):
                with self.subTest(writer.command, pipe=last):
                    self.reset(writer)
                    (self.folder / last).unlink(missing_ok=True)
                    (self.folder / last).symlink_to("/dev/stdout")
                    _, err = self.droves(writer.command, 3, stdout=pipe)
                    (self.folder / last).unlink()
                    self.assertIn(f"cannot write '{last}': Broken pipe", err)
                    self.assertEqual(self.temporaries(), set())
                    for name in others:
                        self.assertEqual(self.contents().get(name), writer.before()[name])

    def test_the_temporary_of_a_living_process_is_left_alone(self) -> None:
        for named in (False, True):
            self.reset(RUN)
            process = self.start_on_disk(EXPORT, named=named, stop_at=4)
            os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            (temporary,) = self.temporaries()
            self.droves(RUN.command)
            self.assertTrue(temporary.exists())
            process.send_signal(signal.SIGCONT)
            self.finish(process, 0)

    def test_new_finishes_what_a_killed_one_began(self) -> None:
        # The folder, and four steps for each file.
        self.finish(self.start_on_disk(NEW, kill_at=1 + 4 * len(NEW.names)), -signal.SIGKILL)
        self.assertEqual(set(self.contents()), set(PARTS.split()))
        self.droves(NEW.command)
        self.assertEqual((set(self.contents()), self.temporaries()), (set(NEW.names), set()))

    def test_a_sweep_whose_journal_fills_the_disk_resumes(self) -> None:
        sweep = "sweep a.toml --days 1 --seeds 40 --threads 2 --resume --csv"
        limits = {resource.RLIMIT_FSIZE: 2000}
        self.refuses(f"{sweep} a.csv", "cannot write 'a.csv.journal'", code=3, limits=limits)
        self.assertRegex(self.droves(f"{sweep} a.csv")[1], r"resuming: [1-9]\d? of 40")
        self.droves(f"{sweep} whole.csv")
        self.assertEqual(self.read("a.csv"), self.read("whole.csv"))
