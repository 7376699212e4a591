"""Follows the pages that teach, from top to bottom, so that they cannot go stale.

A toml block begins with `# FILE` or `# add to FILE`. In a console block, each `$ COMMAND` must exit
with 0, or as its `# exits N` says, and print what follows it, where `...` stands for any text.
"""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("DROVES", ROOT / "build" / "droves")).resolve()
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FOLLOWED = ("tutorial.md", "directed-camp.md", "minds.md")


def pattern_of(shown: str) -> re.Pattern[str]:
    parts = (re.escape(part) for part in re.split(r"^\.\.\.\n|\.\.\.", shown, flags=re.MULTILINE))
    return re.compile(".*".join(parts), re.DOTALL)


class Tutorial(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write_file(self, block: str) -> None:
        heading = re.match(r"# (add to )?(\S+\.toml)\n", block)
        assert heading, f"this block does not name its file:\n{block}"
        with (self.folder / heading[2]).open("a" if heading[1] else "w") as file:
            file.write(block)

    def run_command(self, command: str, shown: str) -> None:
        done = subprocess.run(
            command,
            shell=True,
            cwd=self.folder,
            env={**os.environ, "PATH": f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        code = re.search(r"# exits (\d+)", command)
        self.assertEqual(done.returncode, int(code[1]) if code else 0, done.stdout)
        if not pattern_of(shown).fullmatch(done.stdout):
            self.fail(f"the page shows\n{shown}but it prints\n{done.stdout}")

    def test_each_page(self) -> None:
        top = self.folder
        for page in FOLLOWED:
            with self.subTest(page):
                self.folder = top / page
                self.folder.mkdir()
                self.follow(page)

    def test_the_readmes_scenario_keeps_its_hares(self) -> None:
        blocks = dict(BLOCK.findall((ROOT / "README.md").read_text(encoding="utf-8")))
        (self.folder / "hares.toml").write_text(blocks["toml"])
        self.run_command("droves check hares.toml", "...0 warnings\n")
        self.write_file('# test.toml\nextends = "hares.toml"\nexpect.lasts = "hare > 100"\n')
        self.run_command("droves test test.toml --seeds 3 --days 20", "...")

    def follow(self, page: str) -> None:
        blocks = BLOCK.findall((ROOT / "docs" / page).read_text(encoding="utf-8"))
        self.assertEqual({language for language, _ in blocks}, {"toml", "console"})
        for language, block in blocks:
            if language == "toml":
                self.write_file(block)
                continue
            for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                command, _, shown = step.partition("\n")
                with self.subTest(command):
                    self.run_command(command, shown)
