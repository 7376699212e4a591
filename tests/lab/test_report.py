"""`--report`, as a browser shows it."""

import json
from typing import Any

from browser import Browser
from models import MIXED, TANK, LabTest

HOSTILE = "</title></script><script>alert(1)</script><img src=x> \"'&amp; =1+1"
# For each chart: its caption, its lines by name, and how many pixels have been drawn on.
CHARTS = """[...document.querySelectorAll("canvas")].map((canvas) => ({
  title: canvas.closest("figure").querySelector("figcaption").textContent,
  lines: Object.fromEntries(Chart.getChart(canvas).data.datasets.filter((set) => set.label)
    .map((set) => [set.label, set.data.map((point) => point.y ?? point)])),
  ink: canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
    .filter((value, i) => i % 4 === 3 && value > 0).length}))"""


class Reports(LabTest):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def show(self, arguments: str, verdict: str, code: int = 0) -> dict[str, Any]:
        """Checks what every report must have, and returns its charts' lines by their titles."""
        self.droves(f"{arguments} --report r.html", code)
        page = self.folder / "r.html"
        self.browser.open(page)
        charts = self.browser.value(CHARTS)
        self.assertEqual(self.browser.complaints(), [])
        self.assertEqual(self.browser.requests(), [page.resolve().as_uri()])
        self.assertIn(verdict, self.texts("main > :first-child h1")[0])
        self.assertTrue(charts)
        for chart in charts:
            self.assertGreater(chart["ink"], 1000, chart["title"])
        return {chart["title"]: chart["lines"] for chart in charts}

    def texts(self, selector: str) -> Any:
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.browser.value(f"{found}.map((element) => element.textContent.trim())")

    def test_the_browser_would_notice_a_fault(self) -> None:
        self.write("bad.html", "<img src='absent.png'><script>missing()</script>")
        self.browser.open(self.folder / "bad.html")
        self.assertIn("missing is not defined", json.dumps(self.browser.complaints()))
        self.assertEqual(len(self.browser.requests()), 2)

    def test_run_draws_its_rows_and_judges_them(self) -> None:
        self.expect(TANK, "low = 'sum(duck, size) > level'")
        charts = self.show("run a.toml --days 4", "'low' failed")
        self.assertEqual(charts["level"], {"level": [1, 2, 3, 4]})
        self.assertIn("failed: on day 3, level = 3, sum(duck, size) = 3", self.texts("td"))
        self.show("run tank.toml --ticks 0", "2 duck, 0 ghost")

    def test_run_draws_a_small_family_whole_and_a_large_one_by_clades(self) -> None:
        self.write(
            "a.toml",
            """world.day = 1
            kinds.cell.start = 2
            kinds.cell.genes.size = { start = "1 + id", chance = 0 }
            kinds.cell.rules = [{ do = "breed(size)" }, { when = "id == 0", do = "die('<b>&')" }]
            """,
        )
        self.show("run a.toml --ticks 1 --lineage l.csv", "4 cell")
        downwards = self.browser.value("""[...document.querySelectorAll(".lane text")]
          .sort((a, b) => a.getBBox().y - b.getBBox().y).map((text) => text.textContent)""")
        self.assertEqual(downwards, ["cell 0died: <b>&", "cell 2", "cell 1", "cell 4", "cell 3"])
        self.assertEqual(len(self.texts(".fork")), 3)
        self.show("run a.toml --ticks 5 --lineage l.csv", "259 cell")
        notes = [note.split(" alive, size ") for note in self.texts(".lane tspan")]
        self.assertEqual(len(notes), 20)
        for size, alive in (("1", 2**4), ("2", 3**5)):
            self.assertEqual(sum(int(count) for count, of in notes if of == size), alive)

    def test_compare_shows_two_settings(self) -> None:
        self.droves(
            "compare counters.toml --vary gain=1,2 --days 1 --tolerance 10% --report r.html", 1
        )
        self.browser.open(self.folder / "r.html")
        self.assertEqual(self.browser.complaints(), [])
        self.assertEqual(self.texts("h1"), ["B is not within 10% of A in all and tenth."])
        self.assertEqual(self.texts("tr.bad td:first-child"), ["all", "tenth"])

    def test_test_has_survival_bands_and_trait_drift(self) -> None:
        flags = "test desert --days 40 --seeds 20"
        charts = self.show(flags, "'survives' fails", 1)
        self.assertEqual(
            self.texts("h2"), ["Expectations", "Survival", "Population", "Trait drift", "Params"]
        )
        survives = json.loads(self.droves(f"{flags} --json", 1)[0])["expectations"]["survives"]
        curve = charts["survives: blob > 0"]["runs"]
        self.assertEqual((curve[0], curve[-1]), (1, survives["share"]))
        self.assertEqual(self.texts("pre"), [survives["failure"]["replay"]])
        self.assertIn("'roomy' held to the end in all of these runs.", self.texts("p"))
        blobs = self.browser.value("document.querySelector('[aria-label=blob]').dataset.chart")
        self.assertEqual(
            [(g["label"], g["value"]) for g in json.loads(blobs)["guides"]], [("roomy", 40)]
        )

    def test_sweep_has_heat_maps(self) -> None:
        self.show(
            "sweep tank.toml --vary rise=5,3 --vary fall=0:2:1 --days 1 --csv s.csv", "6 runs"
        )
        level = "figure:nth-of-type(2)"
        self.assertEqual(self.texts(f"{level} figcaption")[0], "level: mean at the end")
        self.assertEqual(self.texts(f"{level} .heat td"), list("354657"))
        self.show(f"sweep {MIXED} --csv s.csv", "of 9 settings")
        self.expect(TANK, "wet = 'level > 0'", "low = 'level < 3'")
        self.show("sweep a.toml --vary rise=1:4:1 --vary fall=3,4 --days 1 --csv s.csv", "4 of 8")
        self.assertEqual(" ".join(self.texts(".heat td")[:8]), "no no ok ok no ok ok no")
        self.show(
            "sweep tank.toml --vary rise --vary lift --vary fall --sobol 9 --csv s.csv", "9 runs"
        )

    def test_stress_tune_and_compare(self) -> None:
        self.expect(TANK, "wet = { finally = 'level > 0', until = 3 }")
        self.show("stress a.toml --seeds 2", "'wet' fails when fall rises from 3 to 4")
        self.assertEqual(len(self.texts(".heat td")), 49)
        self.show("stress a.toml --seeds 2 --set fall=9", "'wet' fails already", 1)
        charts = self.show("tune a.toml --set fall=9 --seeds 2 --out b.toml", "It meets every")
        self.assertEqual(charts["level"]["before"], [-5, -10, -15])
        self.assertGreater(charts["level"]["after"][0], 0)
        self.show("tune a.toml --set fall=9 --vary paint --seeds 2 --out b.toml", "No setting", 1)
        self.show("compare a.toml --days 2", "agree")
        self.assertEqual(self.texts("td").count(self.result("run a.toml --days 2")["hash"]), 3)
        self.assertIn("Left out cuda", self.texts("main")[0])

    def test_a_scenarios_words_stay_text(self) -> None:
        words = f"name = {json.dumps(HOSTILE)}\nabout = {json.dumps(HOSTILE)}"
        text = TANK.replace('name = "Tank"', words)
        text = text.replace("max = 2 }", f"max = 2, help = {json.dumps(HOSTILE)} }}")
        self.expect(text, "e = 'level<3'", name="<script>.toml")
        for command, code in {
            "test": 1,
            "run": 0,
            "compare": 0,
            "sweep --csv s.csv": 0,
            "stress --seeds 1": 1,
            "tune --seeds 1 --out b.toml": 0,
        }.items():
            self.show(f"{command} '<script>.toml' --days 4", "", code)
            self.assertEqual(self.texts(".subject b"), [HOSTILE])
            self.assertEqual(HOSTILE in self.texts("td"), command != "compare")
            self.assertIn(HOSTILE, self.browser.value("document.title"))
            self.assertEqual((len(self.texts("script")), self.texts("img")), (2, []))
