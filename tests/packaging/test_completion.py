"""What Tab offers, from the program and through each shell."""

import os
import pty
import re
import select
import shutil
import subprocess
import unittest
from pathlib import Path

from program import PATIENCE, PROGRAM, ROOT, ProgramTest

BUILT_INS = {path.stem for path in (ROOT / "configs").glob("*.toml")}
# What is typed before Tab, and the words that the line then has.
LINES = {
    "droves swe": "sweep",
    "droves run natural_s": "run natural_selection",
    "droves run counters.t": "run counters.toml",
    "droves run counters.toml --thr": "run counters.toml --threads",
    "droves run counters.toml --set g": "run counters.toml --set gain=",
    "droves run --set a=2 counters.toml --dump gh": "run --set a=2 counters.toml --dump ghost=",
    "droves run life --dump a=counters.t": "run life --dump a=counters.toml",
    "droves run life --backend=r": "run life --backend=ref",
    "droves compare life --backends cpu:2,r": "compare life --backends cpu:2,ref",
    "droves replay day": "replay day one.snap",
}


class Offers(ProgramTest):
    def offered(self, words: str) -> set[str]:
        lines = self.droves(f"--complete {words}")[0].splitlines()
        return {line.split("\t")[0] for line in lines}

    def test_they_are_the_commands_and_flags_that_the_help_shows(self) -> None:
        overview = self.droves("--help")[0].split("Commands:")[1].split("Examples:")[0]
        commands = set(re.findall(r"(?m)^  (\w+)", overview))
        self.assertIn("sweep", commands)
        self.assertEqual(self.offered("''"), commands)
        self.assertEqual(self.offered("--"), {"--help", "--version"})
        for command in commands:
            shown = self.droves(f"{command} --help")[0].split("Examples:")[0]
            flags = set(re.findall(r"(?m)^  (?:-h,)?(--[a-z-]+)", shown))
            self.assertEqual(self.offered(f"{command} --"), flags, command)

    def test_values_follow_from_the_flag_and_the_scenario(self) -> None:
        for words, expected in {
            "run ''": BUILT_INS | {":files"},
            "run --json ''": BUILT_INS | {":files"},
            "new ''": BUILT_INS,
            "generate ''": {"level", "track"},
            "generate track --set gr": {"grip="},
            "new life ''": {":files"},
            "completion ''": {"bash", "zsh", "fish"},
            "run life --csv ''": {":files"},
            "run life --days ''": set(),
            "run --days 3 counters.toml --set ''": {"gain="},
            "sweep counters.toml --vary ''": {"gain="},
            "explain counters.toml --agent ''": {"counter:", "ghost:"},
            "run life --lineage ''": {":files"},
            "compare counters.toml ''": BUILT_INS | {":files"},
            "compare counters.toml --vary ''": {"gain="},
            "compare counters.toml --only all,c": {"all,counter", "all,chill"},
            "run life --backend cu": {"cuda", "cuda-on-host"},
            "run missing.toml --set ''": set(),
            "run --set ''": set(),
            "nothing ''": set(),
        }.items():
            self.assertEqual(self.offered(words), expected, words)

    def test_a_params_help_stays_on_its_line(self) -> None:
        self.write("odd.toml", 'params.a = { value = 1, help = "one\\n:files\\ttwo" }')
        self.assertEqual(self.droves("--complete run odd.toml --set a")[0], "a=\tone :files two\n")

    def test_an_unknown_shell(self) -> None:
        self.refuses("completion csh", "'csh'", "bash, zsh or fish")


class Shells(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("day one.snap", "")
        self.environment = {
            "PATH": f"{Path(PROGRAM).parent}{os.pathsep}{os.defpath}",
            "HOME": str(self.folder),
            "TERM": "dumb",
        }

    def press_tab(self, shell: str, setup: str) -> None:
        """Types each line into a real shell, then Tab, and has it print what the line became."""
        self.write("script", self.droves(f"completion {shell.split()[0]}")[0])
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        process = subprocess.Popen(
            shell.split(),
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            cwd=self.folder,
            env=self.environment,
            start_new_session=True,
        )
        os.close(theirs)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)

        def answer_to(keys: str) -> str:
            os.write(ours, keys.encode())
            heard = ""
            while not (found := re.search(r"<<droves ?(.*)>>", heard)):
                self.assertTrue(select.select([ours], [], [], PATIENCE)[0], heard)
                heard += os.read(ours, 4096).decode(errors="replace")
            return found[1]

        answer_to(f'{setup}; source ./script; show() {{ echo "<<$*>>"; }}; show droves\n')
        for typed, expected in LINES.items():
            self.assertEqual(answer_to(f"{typed}\t\x01show \n"), expected)

    def test_bash(self) -> None:
        self.press_tab("bash --norc --noprofile", "true")

    @unittest.skipUnless(shutil.which("zsh"), "Zsh is not installed")
    def test_zsh(self) -> None:
        self.press_tab("zsh -f", "bindkey -e; autoload compinit; compinit -uD")

    @unittest.skipUnless(shutil.which("fish"), "Fish is not installed")
    def test_fish(self) -> None:
        self.write("script", self.droves("completion fish")[0])
        for typed, expected in LINES.items():
            offered = subprocess.check_output(
                ["fish", "--no-config", "-c", "source script; complete -C $argv[1]", typed],
                cwd=self.folder,
                env=self.environment,
                text=True,
            )
            words = [line.split("\t")[0] for line in offered.splitlines()]
            self.assertEqual([" ".join([*typed.split()[1:-1], word]) for word in words], [expected])
