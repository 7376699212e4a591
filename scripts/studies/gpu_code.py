#!/usr/bin/env python3
"""Counts the machine instructions of the generated GPU kernels, and times their assembly.

It needs no GPU, but ptxas and nvdisasm must be on the path. The second is in the CUDA Toolkit, and
on PyPI as nvidia-cuda-nvdisasm.
"""

import json
import re
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from runs import PROGRAM

ARCHITECTURE = "sm_90"
STEADY_TICK = ("tick", "births", "sorting", "end_tick")
AGENTS_IN_A_CELL = 3
FOUNDERS = 100_000
TICKS = 45
INSTRUCTION = re.compile(r"\s+/\*[0-9a-f]+\*/\s+(?!NOP)")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def emit(scenario: str, folder: Path) -> Path:
    output_of(PROGRAM, "check", scenario, "--emit-ptx", folder / scenario)
    return folder / scenario


def machine_code(module: Path) -> dict[str, list[str]]:
    """The lines of each kernel, without the subroutines that follow it."""
    cubin = module.with_suffix(".cubin")
    output_of("ptxas", f"-arch={ARCHITECTURE}", "-lineinfo", module, "-o", cubin)
    kernels = re.split(r"(?m)^\.text\.(\w+):", output_of("nvdisasm", "-g", "-c", cubin))[1:]
    return {
        name: re.split(r"(?m)^\$", text)[0].splitlines()
        for name, text in zip(kernels[::2], kernels[1::2], strict=True)
    }


def instructions_by_rows(module: Path) -> Counter[str]:
    """The instructions of the programs on each sort of row, such as "agents of kind 0"."""
    totals: Counter[str] = Counter()
    entries = module.read_text().split(".entry ")[1:]
    code = machine_code(module)
    for entry in entries:
        sizes: Counter[str] = Counter()
        label = ""
        for line in code[entry[: entry.index("(")]]:
            if named := re.search(r'//## File "(.*?)"', line):
                label = named[1]
            sizes[label] += bool(INSTRUCTION.match(line))
        # Chains that share their code have the label of the first.
        firsts: dict[str, str] = {}
        for chain, rows in re.findall(r"bra (\$chain\d+);  // (.*)", entry):
            totals[rows] += sizes[firsts.setdefault(chain, rows)] + sizes["dispatch"]
    return totals


def instructions_for_each_candidate(lines: list[str]) -> list[float]:
    """Of each loop that takes several candidates at once. On a torus each has two FMNMX."""
    labels: dict[str, int] = {}
    code: list[str] = []
    loops = []
    for line in lines:
        if line.startswith(".L_"):
            labels[line.rstrip(":")] = len(code)
        if not INSTRUCTION.match(line):
            continue
        code.append(line)
        if (jump := re.search(r"BRA `\((\S+)\)", line)) and jump[1] in labels:
            body = code[labels[jump[1]] :]
            candidates = sum("FMNMX" in each and "|" in each for each in body) / 2
            if candidates > 1 and sum("BRA" in each for each in body) == 1:
                loops.append(len(body) / candidates)
    return loops


def rows_for_each_creature() -> dict[str, float]:
    """As a run of `droves bench` leaves them. The kinds are numbered by name."""
    flags = (f"--set=n={FOUNDERS}", f"--ticks={TICKS}", "--backend=cpu", "--activity", "--json")
    run = json.loads(output_of(PROGRAM, "run", "bench", *flags))
    rows = {}
    for number, (kind, count) in enumerate(sorted(run["counts"].items())):
        rows[f"agents of kind {number}"] = count
        rows[f"cells of kind {number}"] = count / AGENTS_IN_A_CELL
        rows[f"children of kind {number}"] = sum(run["activity"][kind]["deaths"].values()) / TICKS
    return {label: count / run["counts"]["blob"] for label, count in rows.items()}


def main(folder: Path) -> None:
    bench = emit("bench", folder)
    totals = sum(
        (instructions_by_rows(bench / f"{stage}.ptx") for stage in STEADY_TICK), Counter[str]()
    )
    shares = rows_for_each_creature()
    each = sum(totals[label] * share for label, share in shares.items())
    print(f"bench's programs, for each creature: {each:.0f} instructions")
    for label, share in shares.items():
        print(f"  {label}: {totals[label]} on {share:.3f} rows")
    for lines in machine_code(bench / "tick.ptx").values():
        for count in instructions_for_each_candidate(lines):
            print(f"one of bench's scans, for each candidate: {count:.1f} instructions")

    start = time.perf_counter()
    for module in sorted(emit("village", folder).iterdir()):
        output_of("ptxas", f"-arch={ARCHITECTURE}", module, "-o", folder / "village.cubin")
    print(f"generating and assembling village: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
