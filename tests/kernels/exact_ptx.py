"""Checks that the GPU's code holds no instruction whose result can differ from the CPU's.

Usage: exact_ptx.py SOURCE_DIR NVCC FLAG...

It reads PTX, not machine code: there, exact division is itself made of fused instructions.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

INEXACT = {
    "fused": r"\b(fma|mad)(\.\w+)*\.f(32|64)\b",
    "approximate": r"\.approx\b|\bdiv\.full\b",
    "flushes to zero": r"\.ftz\b",
    "adds in any order": r"\b(atom|red)(\.\w+)*\.f(32|64)\b",
    "free to be fused, having no rounding mode": r"\b(add|sub|mul)\.f(32|64)\b",
}

CARELESS = """
__global__ void careless(float* v) {
  atomicAdd(v, __sinf(v[1]) * v[2] + v[3] * v[4]);
  v[5] *= v[6];
}
"""


def ptx_of(source: Path, command: list[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        ptx = Path(folder) / "out.ptx"
        subprocess.run([*command, "-arch=compute_75", "-ptx", source, "-o", ptx], check=True)
        return ptx.read_text()


def faults_in(ptx: str) -> dict[str, str]:
    found = {fault: re.search(pattern, ptx) for fault, pattern in INEXACT.items()}
    return {fault: match[0] for fault, match in found.items() if match}


def main(source_dir: str, nvcc: str, *flags: str) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        careless = Path(folder) / "careless.cu"
        careless.write_text(CARELESS)
        missed = INEXACT.keys() - faults_in(ptx_of(careless, [nvcc, "--use_fast_math"])).keys()
        missed -= faults_in(ptx_of(careless, [nvcc])).keys()
    if missed:
        return f"the check does not see careless code that is: {missed}"

    ptx = ""
    # A kernel that calls a host function compiles to nothing, which would pass.
    for source, kernel in (("kernels.cu", "interpret"), ("snippets.cu", "snippet_General")):
        own = ptx_of(Path(source_dir, "kernels/cuda", source), [nvcc, *flags, f"-I{source_dir}"])
        for needed in (kernel, "sqrt.rn.f32", "div.rn.f64", "atom."):
            if needed not in own:
                return f"the PTX of {source} lacks {needed}"
        ptx += own
    faults = faults_in(ptx)
    return f"inexact instructions: {faults}" if faults else None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
