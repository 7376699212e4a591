"""CMake names every library that is missing or too old, with the version that it needs."""

import os
import subprocess

from program import PATIENCE, ROOT, ProgramTest


class Dependencies(ProgramTest):
    def test_one_error_lists_them_all(self) -> None:
        (self.folder / "toml++").mkdir()
        self.write("toml++/version.h", "#define TOML_LIB_MAJOR 3\n#define TOML_LIB_MINOR 1\n")
        self.write("chart.js", "/*! Chart.js v2.9.4 */")
        self.write("libhwy.pc", "Name: libhwy\nDescription: Old\nVersion: 0.16.0\n")
        options = {
            "CMAKE_DISABLE_FIND_PACKAGE_fmt": "ON",
            "DROVES_TOML_INCLUDE_DIR": self.folder,
            "DROVES_CHART_JS": self.folder / "chart.js",
        }
        done = subprocess.run(
            ["cmake", "-GNinja", f"-S{ROOT}", "-Bout", *(f"-D{k}={v}" for k, v in options.items())],
            cwd=self.folder,
            env={**os.environ, "PKG_CONFIG_LIBDIR": str(self.folder), "PKG_CONFIG_PATH": ""},
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual(
            [line.strip() for line in done.stderr.splitlines() if " or later " in line],
            [
                "fmt 9 or later (in Debian, libfmt-dev)",
                "Highway 1.0.3 or later (in Debian, libhwy-dev): found 0.16.0",
                "xxHash 0.8 or later (in Debian, libxxhash-dev)",
                "Zstandard 1.4 or later (in Debian, libzstd-dev)",
                "pugixml 1.11 or later (in Debian, libpugixml-dev)",
                "toml++ 3.3 or later (in Debian, libtomlplusplus-dev): found 3.1",
                "NLopt 2.7 or later (in Debian, libnlopt-dev)",
                "Chart.js 3 or later (in Debian, libjs-chart.js): found 2.9.4",
            ],
        )
