"""The lab under mpirun, with three ranks that talk only within this machine."""

import shlex
import shutil
import subprocess

from models import MIXED, TANK, LabTest
from program import ENVIRONMENT, PATIENCE, PROGRAM

# A container may have no ssh, and may not let one process read another's memory.
MPIRUN = (
    "mpirun --allow-run-as-root --oversubscribe --bind-to none -n 3 --mca plm_rsh_agent false "
    "--mca pml ob1 --mca btl self,vader --mca btl_vader_single_copy_mechanism none "
    "--mca odls_base_sigkill_timeout 0"
)
# Open MPI 5 refuses to start with only the loopback interface while there are others.
if "(Open MPI) 4" in subprocess.getoutput("mpirun --version"):
    MPIRUN += " --mca oob_tcp_if_include lo"


class Ranks(LabTest):
    def mpirun(self, arguments: str, code: int = 0, program: str = PROGRAM) -> tuple[str, str]:
        done = subprocess.run(
            [*MPIRUN.split(), program, *shlex.split(arguments)],
            cwd=self.folder,
            env=ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
        )
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done.stdout, done.stderr

    def test_a_sweep_has_the_same_bytes(self) -> None:
        self.droves("run desert --ticks 50 --save a.snap")
        for sweep in (
            f"{MIXED} --seeds 3 --batch 4",
            "bugs.toml --vary brood=0,1,1e9 --max-agents 500 --seeds 3",
            "a.snap --set side=40 --seeds 6 --days 2",
        ):
            alone = self.droves(f"sweep {sweep} --csv a.csv --series b.csv")[0]
            out, err = self.mpirun(f"sweep {sweep} --csv c.csv --series d.csv")
            self.assertIn("3 ranks", err)
            self.assertEqual(out, alone)
            self.assertEqual(self.read("c.csv"), self.read("a.csv"))
            self.assertEqual(self.read("d.csv"), self.read("b.csv"))

    def test_the_other_commands_give_the_same_answer_once(self) -> None:
        self.expect(TANK, "wet = { finally = 'level > 0', until = 1 }")
        for command, code in (
            ("test desert --set food_per_day=10 --days 8 --seeds 30", 1),
            ("stress a.toml --seeds 4", 0),
            ("tune a.toml --set fall=9 --seeds 4 --out b.toml", 0),
        ):
            self.assertEqual(self.mpirun(command, code)[0], self.droves(command, code)[0])

    def test_bad_input_ends_every_rank_and_is_told_once(self) -> None:
        _, err = self.mpirun("sweep tank.toml --vary rise=3:1:1 --csv s.csv", 2)
        self.assertEqual(err.count("runs backwards"), 1)

    def test_the_program_needs_no_mpi_and_says_when_it_lacks_the_module(self) -> None:
        libraries = subprocess.run(["ldd", PROGRAM], capture_output=True, text=True, check=True)
        self.assertNotIn("libmpi", libraries.stdout)
        alone = str(shutil.copy(PROGRAM, self.folder))
        self.assertIn("libopenmpi-dev", self.mpirun("test bugs.toml", 3, alone)[1])
