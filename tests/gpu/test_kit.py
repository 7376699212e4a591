"""Rehearses the script of scripts/gpu-kit on the emulated driver."""

import subprocess
import unittest
from pathlib import Path
from unittest import mock

from program import ENVIRONMENT, PROGRAM, ROOT, ProgramTest

BUILD = Path(PROGRAM).parent


@unittest.skipUnless((BUILD / "droves-viewer").exists(), "the viewer was not built")
class Kit(ProgramTest):
    def test_every_step_passes_and_the_report_claims_no_time(self) -> None:
        command = [
            f"{ROOT}/packaging/gpu-kit/run",
            "--small",
            "--programs",
            str(BUILD),
            "--out",
            "out",
        ]
        done = subprocess.run(command, cwd=self.folder, env=ENVIRONMENT, check=False)
        report = self.read("out/report.md")
        self.assertEqual(done.returncode, 0, report)
        self.assertIn("Its times mean nothing", report)
        self.assertIn("| interop against a copy | passed |", report)
        self.assertIn("The program gave no warning.", report)
        for scenario in ("bench", "repulsion", "village"):
            self.assertIn(f"| `{scenario}` |", report)

    def test_a_picture_is_copied_where_interop_is_refused(self) -> None:
        render = f"render '{ROOT}/packaging/gpu-kit/interop.toml' --ticks 2 --size 200x100 --png"
        self.droves(f"{render} cpu.png --backend cpu")
        with mock.patch.dict(ENVIRONMENT, DROVES_EMULATOR_REFUSE="interop"):
            self.assertIn("copying frames", self.droves(f"{render} cuda.png --backend cuda")[1])
        pictures = [(self.folder / name).read_bytes() for name in ("cpu.png", "cuda.png")]
        self.assertEqual(*pictures)
