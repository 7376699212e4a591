"""The notebook and the manual run, and the stubs fit the module."""

import ast
import contextlib
import io
import json
import re
import tempfile
import unittest
from pathlib import Path
from typing import Any

import droves
import matplotlib
from program import ROOT

MANUAL = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")


def run(blocks: list[str]) -> dict[str, Any]:
    names: dict[str, Any] = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        for block in blocks:
            exec(block, names)
    return names


def public(names: Any) -> set[str]:
    return {name for name in names if not name.startswith("_")}


class Manual(unittest.TestCase):
    def test_the_notebook(self) -> None:
        matplotlib.use("agg")
        cells = json.loads((ROOT / "examples" / "natural_selection.ipynb").read_bytes())["cells"]
        names = run(["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"])
        blobs = names["sim"].metrics["blob"]
        self.assertLess(blobs[80:].mean(), 0.75 * blobs[40:60].mean())
        self.assertLess(names["survival"][4], names["survival"][20])
        self.assertLess(names["famine"]["food_per_day"], 30)
        self.assertEqual((names["before"].passed, names["tuned"].found), (False, True))
        self.assertGreaterEqual(names["alive"][8], 0.95)
        self.assertEqual(len(names["plt"].get_fignums()), 4)

    def test_the_pages_examples(self) -> None:
        names = run(re.findall(r"(?ms)^```python\n(.*?)^```$", MANUAL))
        self.assertEqual((len(names["days"]), len(names["runs"]), len(names["rows"])), (10, 30, 80))

    def test_the_page_names_all_that_is_public(self) -> None:
        for name in public(dir(droves.Simulation)) | set(droves.__all__):
            self.assertRegex(MANUAL, rf"`[\w.]*\b{name}\b")

    def test_the_stubs_have_what_the_module_has(self) -> None:
        folder = Path(droves.__file__).parent
        self.assertTrue((folder / "py.typed").exists())

        def compare(stub: Any, real: Any) -> None:
            parts = {
                getattr(getattr(node, "target", None), "id", getattr(node, "name", "_")): node
                for node in stub.body
            }
            self.assertEqual(public(parts), public(dir(real)))
            for name in public(parts):
                if isinstance(parts[name], ast.ClassDef):
                    compare(parts[name], getattr(real, name))
                elif real is droves._native.Handle:
                    signature = getattr(real, name).__doc__
                    self.assertEqual(len(parts[name].args.posonlyargs[1:]), signature.count("arg"))

        compare(ast.parse((folder / "_native.pyi").read_bytes()), droves._native)
