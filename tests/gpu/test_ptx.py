"""`droves check --emit-ptx`, and what NVIDIA's assembler makes of its modules."""

import os
import re
import subprocess

from program import ROOT, ProgramTest


class EmittedPtx(ProgramTest):
    def test_no_kernel_spills_or_takes_over_96_registers(self) -> None:
        scenarios = [*sorted((ROOT / "configs").glob("*.toml")), ROOT / "bench" / "repulsion.toml"]
        for seed in range(1, 6):
            scenarios.append(self.folder / f"random{seed}.toml")
            self.write(scenarios[-1].name, self.droves(f"selftest --show --seed {seed}")[0])
        for scenario in scenarios:
            self.droves(f"check '{scenario}' --emit-ptx {scenario.stem}")
            modules = sorted((self.folder / scenario.stem).iterdir())
            self.assertIn("tick.ptx", [module.name for module in modules])
            for module in modules:
                with self.subTest(f"{scenario.stem}/{module.name}"):
                    command = [os.environ["PTXAS"], "-arch=sm_90", "-v", "-Werror", str(module)]
                    report = subprocess.check_output(
                        command, cwd=self.folder, stderr=subprocess.STDOUT, text=True
                    )
                    self.assertLessEqual(max(map(int, re.findall(r"(\d+) registers", report))), 96)
                    for kernel in report.split("Compiling entry function")[1:]:
                        self.check_memory_of(kernel)

    def check_memory_of(self, report):
        """Only a kernel that calls a search of the map has a stack. Its own figures come first."""
        sizes = [int(size) for size in re.findall(r"(\d+) bytes (?:spill|stack)", report)]
        if "pathfinding" in report:
            self.assertLessEqual(max(sizes[:3]), 128, report)
        else:
            self.assertEqual(set(sizes), {0}, report)

    def test_an_ordinary_step_takes_64_registers_and_256_bytes_of_stack(self):
        nvcc = os.path.join(os.path.dirname(os.environ["PTXAS"]), "nvcc")
        flags = ["-std=c++20", "--fmad=false", "-cubin", "-arch=sm_90", "-Xptxas=-v", f"-I{ROOT}"]
        report = subprocess.check_output(
            [nvcc, *flags, ROOT / "kernels/cuda/kernels.cu"],
            cwd=self.folder,
            stderr=subprocess.STDOUT,
            text=True,
        )
        for kernel in ("walk", "steer"):
            used = re.search(
                rf"function '{kernel}'.*?(\d+) bytes stack.*?(\d+) registers", report, re.DOTALL
            )
            self.assertLessEqual(int(used[1]), 256, kernel)
            self.assertLessEqual(int(used[2]), 64, kernel)

    def test_the_modules_do_not_depend_on_params(self) -> None:
        self.droves("check bench --emit-ptx 'deep/er/a b'")
        self.droves("check bench --set n=77 --emit-ptx other")
        self.assertEqual(self.read("deep/er/a b/tick.ptx"), self.read("other/tick.ptx"))

    def test_a_folder_that_cannot_be_made_is_an_error(self) -> None:
        err = self.droves("check bench --emit-ptx counters.toml", code=3)[1]
        self.assertIn("cannot make the folder counters.toml", err)
