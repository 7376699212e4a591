"""The WebAssembly build that is in the folder DROVES_WEB, under Node and in headless Chromium."""

import json
import os
import shutil
from pathlib import Path

from browser import Browser
from hosts import PASTURE, ROOT, HostTest

RUNS = [[path.stem, 7, 100] for path in (ROOT / "configs").glob("*.toml") if path.stem != "bench"]
FILES = {name: PASTURE.with_stem(name).read_text() for name in ("pasture", "guards")}
CALL = f"check({json.dumps(FILES)}, {json.dumps(RUNS)})"


class InJavaScript(HostTest):
    def test_both_give_the_commands_hashes(self):
        shutil.copytree(os.environ["DROVES_WEB"], self.folder, dirs_exist_ok=True)
        shutil.copy(Path(__file__).with_name("checks.mjs"), self.folder)
        hashes = [self.hash_by_command(*run) for run in RUNS]

        script = f'import {{check}} from "./checks.mjs"; console.log({CALL});'
        (self.folder / "main.mjs").write_text(script)
        self.assertEqual(self.output("node", "main.mjs").split(), hashes)

        (self.folder / "page.html").write_text("<title>Droves</title>")
        browser = Browser("--allow-file-access-from-files")
        self.addCleanup(browser.close)
        browser.open(self.folder / "page.html")
        said = browser.value(f'import("./checks.mjs").then(({{check}}) => {CALL})')
        self.assertEqual(said.split(), hashes)
