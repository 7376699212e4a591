"""The C# binding and the Unity package, under Mono and, if DOTNET names its command, under .NET.

DROVES_UNITY_PACKAGE may name an unpacked package, to test in place of the checkout's.
"""

import json
import os
import re
import shutil
import unittest
from pathlib import Path

from hosts import BUILD, PASTURE, ROOT, HostTest

HERE = Path(__file__).resolve().parent
PACKAGE = Path(os.environ.get("DROVES_UNITY_PACKAGE", ROOT / "bindings/csharp"))
LIBRARY = PACKAGE / "Plugins" if (PACKAGE / "Plugins").exists() else BUILD
UNITY = "UNITY_EDITOR;UNITY_2021_3_OR_NEWER"
PROJECT = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
  <OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework>
  <UseAppHost>false</UseAppHost><TreatWarningsAsErrors>true</TreatWarningsAsErrors>
  <AllowUnsafeBlocks>true</AllowUnsafeBlocks><DefineConstants>{}</DefineConstants>
</PropertyGroup></Project>"""


class Checks:
    def test_the_binding(self):
        run = self.compile([*PACKAGE.glob("*.cs"), HERE / "Checks.cs"])
        self.output(*run, "pasture", PASTURE, LD_LIBRARY_PATH=LIBRARY)
        for scenario in ("natural_selection", "frontier"):
            self.assertEqual(
                self.output(*run, "hash", scenario, 7, 300, LD_LIBRARY_PATH=LIBRARY),
                self.hash_by_command(scenario, 7, 300),
            )
        self.assertIn("cannot be loaded", self.output(*run, "create", LD_LIBRARY_PATH=self.folder))
        (self.folder / "old.c").write_text("unsigned droves_api_version(void) { return 1; }")
        self.output("cc", "-shared", "old.c", "-o", "libdroves.so")
        self.assertIn("has version 1", self.output(*run, "create", LD_LIBRARY_PATH=self.folder))

    def test_the_importer_and_the_sample_with_doubles_for_unity(self):
        run = self.compile([*PACKAGE.rglob("*.cs"), *HERE.glob("Unity*.cs")], UNITY)
        assets = shutil.copytree(PACKAGE / "Samples~/Village", self.folder / "Assets")
        (assets / "mine.toml").write_text('extends = "village.toml"')
        said = self.output(*run, "Assets/mine.toml", LD_LIBRARY_PATH=LIBRARY)
        self.assertIn("Unity.Entities UnityEngine\ndepends on Assets/village.toml", said)
        self.assertNotIn("warning", said)
        # By chance alone, 6 of them would be so near. About 25 begin within sight.
        self.assertGreater(int(re.findall(r"garbage 0, drawn 200, near (\d+)", said)[0]), 18)


@unittest.skipUnless(shutil.which("mcs"), "Mono is not installed")
class UnderMono(Checks, HostTest):
    def compile(self, sources, defines=""):
        more = ("-unsafe", f"-define:{defines}") if defines else ()
        self.output("mcs", "-warnaserror", "-langversion:6", "-out:Checks.exe", *more, *sources)
        return "mono", "Checks.exe"


@unittest.skipUnless("DOTNET" in os.environ, "DOTNET is not set")
class UnderDotNet(Checks, HostTest):
    def compile(self, sources, defines=""):
        for source in sources:
            shutil.copy(source, self.folder)
        (self.folder / "Checks.csproj").write_text(PROJECT.format(defines))
        (self.folder / "nuget.config").write_text(
            "<configuration><packageSources><clear/></packageSources></configuration>"
        )
        build = (os.environ["DOTNET"], "build", "--disable-build-servers", "--output", "out")
        self.output(*build, HOME=self.folder, DOTNET_CLI_TELEMETRY_OPTOUT=1)
        return os.environ["DOTNET"], "out/Checks.dll"


class ThePackage(HostTest):
    def test_every_asset_has_a_guid_of_its_own(self):
        """Unity skips an asset with no .meta file, in a package that it cannot write to."""
        files = {path for path in PACKAGE.rglob("*") if "~" not in str(path.relative_to(PACKAGE))}
        metas = {path for path in files if path.suffix == ".meta"}
        self.assertEqual({path.with_suffix("") for path in metas}, files - metas)
        guids = {re.findall(r"guid: ([0-9a-f]{32})\n", path.read_text())[0] for path in metas}
        self.assertEqual(len(guids), len(metas))

    def test_it_has_the_librarys_versions(self):
        version = json.loads((PACKAGE / "package.json").read_text())["version"]
        self.assertIn(version, self.output(BUILD / "droves", "--version"))
        self.assertIn(f'"{version}"', (ROOT / "bindings/godot/addon/plugin.cfg").read_text())
        api = re.findall(r"DROVES_API_VERSION (\d+)", (ROOT / "include/droves.h").read_text())[0]
        self.assertIn(f"ApiVersion = {api};", (PACKAGE / "Native.cs").read_text())
