"""The scripts, in a copy of their own, with stand-ins for the package manager and the build."""

import shutil
import subprocess
import sys

from program import PATIENCE, ROOT, ProgramTest

# Each stand-in also logs its arguments. `absent` names the packages that are not installed.
STAND_INS = {
    "dpkg-query": 'for p in "${@:4}"; do [[ " $absent " == *" $p "* ]] || echo "installed $p";done',
    "id": 'echo "$user"',
    "sudo": '"$@"',
    "apt-get": "echo chatter",
    "ctest": "",
    "cmake": """
        echo chatter
        if [[ $1 != --build ]]; then touch "$4/build.ninja"; exit; fi
        [[ -z $broken ]] || { echo "error: it is broken"; exit 1; }
        printf '#!/bin/sh\\npwd; printf "<%%s>" "$@"; exit 7' >"$2/droves"
        chmod +x "$2/droves"
    """,
}
REAL_TOOLS = ("bash", "env", "dirname", "readlink", "mkdir", "rm", "touch", "chmod", "nproc")


class Scripts(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(ROOT / "scripts", self.folder / "a checkout" / "scripts")
        self.tools = self.folder / "tools"
        self.tools.mkdir()
        for name in REAL_TOOLS:
            (self.tools / name).symlink_to(shutil.which(name) or name)
        for name, body in STAND_INS.items():
            self.add_stand_in(name, body)

    def add_stand_in(self, name: str, body: str) -> None:
        self.write(f"tools/{name}", f'#!/usr/bin/env bash\necho "{name} $*" >>"$log"\n{body}\n')
        (self.tools / name).chmod(0o755)

    def script(
        self, name: str, *arguments: str, **variables: str
    ) -> subprocess.CompletedProcess[str]:
        self.write("log", "")
        return subprocess.run(
            [self.folder / "a checkout" / "scripts" / name, *arguments],
            cwd=self.folder,
            env={
                "PATH": str(self.tools),
                "log": str(self.folder / "log"),
                "user": "0",
                **variables,
            },
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def test_droves_runs_from_the_callers_folder_and_adds_nothing_to_its_output(self) -> None:
        for configures in (True, False):
            done = self.script("droves", "run", "a b.toml")
            self.assertEqual(done.stdout, f"{self.folder.resolve()}\n<run><a b.toml>")
            self.assertEqual((done.returncode, done.stderr), (7, ""))
            self.assertEqual("-DDROVES_TESTS=OFF" in self.read("log"), configures)
            self.assertNotIn("apt-get", self.read("log"))

    def test_a_build_that_was_made_for_another_checkout_is_configured_afresh(self) -> None:
        self.script("droves")
        for home, configures in ((self.folder / "a checkout", False), (self.folder, True)):
            self.write("a checkout/build/CMakeCache.txt", f"CMAKE_HOME_DIRECTORY:INTERNAL={home}\n")
            self.assertEqual(self.script("droves").returncode, 7)
            self.assertEqual("-G Ninja" in self.read("log"), configures)

    def test_only_missing_packages_are_installed_and_named(self) -> None:
        for user in ("0", "1000"):
            done = self.script("droves", absent="g++ libfmt-dev libgtest-dev", user=user)
            self.assertEqual(done.stderr, "droves: installing g++ libfmt-dev\n")
            self.assertRegex(self.read("log"), r"apt-get install [-a-z ]* g\+\+ libfmt-dev\n")
            self.assertEqual("sudo" in self.read("log"), user != "0")

    def test_only_commands_that_draw_install_and_build_the_viewer(self) -> None:
        cases = {"run view": False, "bench": False, "view": True, "render a": True}
        for arguments, draws in {**cases, "bench --frames": True}.items():
            done = self.script("droves", *arguments.split(), absent="libglfw3-dev")
            self.assertEqual("installing libglfw3-dev" in done.stderr, draws, arguments)
            self.assertEqual("--target droves-viewer" in self.read("log"), draws, arguments)
            if draws:  # The folder was configured before the libraries were there.
                self.assertIn("cmake -S", self.read("log"))

    def test_without_sudo_it_says_what_to_install(self) -> None:
        (self.tools / "sudo").unlink()
        done = self.script("droves", absent="cmake", user="1000")
        self.assertEqual(done.returncode, 3)
        self.assertIn("apt-get install cmake", done.stderr)

    def test_a_failed_build_shows_why_and_runs_no_older_program(self) -> None:
        self.script("droves")
        done = self.script("droves", broken="yes")
        self.assertEqual((done.returncode, done.stdout), (3, ""))
        self.assertIn("error: it is broken", done.stderr)

    def test_test_shares_its_arguments_between_cmake_and_ctest(self) -> None:
        done = self.script("test", "-DA=1", "-R", "sim", DROVES_CMAKE_OPTIONS="-DB=2")
        self.assertEqual(done.returncode, 0)
        self.assertIn("-DDROVES_TESTS=ON -DDROVES_UNIT_TESTS=ON -DA=1 -DB=2\n", self.read("log"))
        self.assertIn("--target all", self.read("log"))
        self.assertRegex(self.read("log"), "ctest .* -R sim\n")

    def test_test_can_build_and_run_the_units_alone(self) -> None:
        self.assertEqual(self.script("test", "--units").returncode, 0)
        self.assertIn("--target units", self.read("log"))
        self.assertRegex(self.read("log"), "ctest .* -L unit\n")


class Includes(ProgramTest):
    def test_they_point_one_way(self) -> None:
        cases = (
            ("kernels/a.h", '"model/ops.h"', True),
            ("kernels/cuda/a.cpp", "<cuda.h>", True),
            ("host/sim/a.h", '"kernels/engines.h"', True),
            ("tests/a.cpp", '"cpu_ref/tick/world.h"', True),
            ("kernels/a.h", '"cpu_ref/reference.h"', False),
            ("cpu_ref/a.h", '"../kernels/engines.h"', False),
            ("model/a.h", '"host/save/hash.h"', False),
            ("host/sim/a.h", '"host/cli/flags.h"', False),
            ("host/cli/a.h", '"host/platform/system.h"', True),
            ("host/capi/a.cpp", '"host/lab/lab.h"', False),
            ("host/sim/a.cpp", '"cpu_ref/tick/world.h"', False),
            ("cpu_ref/a.cpp", '"cpu_ref/tick/world.h"', True),
            ("cpu_ref/a.h", '"cpu_ref/tick/world.h"', False),
            ("kernels/lower/a.h", '"kernels/runtime/tick.h"', False),
            ("host/unlisted/a.h", '"model/ops.h"', False),
            ("host/cli/a.h", '"kernels/runtime/tick.h"', False),
            ("kernels/cpu/a.h", "<cuda_runtime.h>", False),
        )
        for name, header, allowed in cases:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            self.write(name, f"#pragma once\n#include {header}\n")
            command = [sys.executable, str(ROOT / "scripts" / "check_includes.py"), name]
            done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
            self.assertEqual(done.returncode, 0 if allowed else 1, (name, header))
            self.assertEqual(done.stdout.startswith(f"{name}:2: "), not allowed)
