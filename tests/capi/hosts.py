"""What the tests of libdroves in other programs share."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HERE = ROOT / "tests" / "capi"
PASTURE = HERE / "data" / "pasture.toml"
BUILD = Path(os.environ.get("DROVES_BUILD", ROOT / "build"))
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "GOMP_SPINCOUNT"}
# Only so that a hang fails. No test measures time.
PATIENCE = 300


class HostTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="droves-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def attempt(self, *command: object, **environment: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [str(word) for word in command],
            cwd=self.folder,
            env={**ENVIRONMENT, **{name: str(value) for name, value in environment.items()}},
            encoding="utf-8",
            capture_output=True,
            timeout=PATIENCE,
            check=False,
        )

    def output(self, *command: object, **environment: object) -> str:
        done = self.attempt(*command, **environment)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout.strip()

    def hash_by_command(self, scenario: object, seed: int, ticks: int, *flags: str) -> str:
        run = (BUILD / "droves", "run", scenario, "--seed", seed, "--ticks", ticks)
        return str(json.loads(self.output(*run, "--backend", "cpu", "--json", *flags))["hash"])
