"""A scenario's own events, against values worked by hand, and a run's lineage."""

import droves
from program import ROOT, ProgramTest

RANGE = ROOT / "tests/capi/data/range.toml"


class Emitted(ProgramTest):
    def test_they_come_with_their_other_agents_and_values(self) -> None:
        sim = droves.Simulation(RANGE)
        sim.watch(types=["emitted", "died", "ended"])
        sim.run(ticks=3)
        self.assertEqual(
            sim.take_events().drop(columns=["id", "outcome"]).to_csv(index=False).splitlines(),
            [
                "tick,type,kind,x,y,name,other_kind,other_id,other_x,other_y,value",
                "0,emitted,archer,10.0,10.0,aim,rat,0,15.0,10.0,0.0",
                "1,emitted,archer,10.0,10.0,shot,rat,0,15.0,10.0,6.5",
                "1,ended,archer,10.0,10.0,shoot,rat,0,15.0,10.0,",
                "1,emitted,rat,15.0,10.0,fell,,,,,0.0",
                "1,died,rat,15.0,10.0,archer.shoot,archer,0,10.0,10.0,",
                "2,emitted,archer,10.0,10.0,aim,bat,0,10.0,30.0,0.0",
                "2,emitted,world,0.0,0.0,census,,,,,1.0",
            ],
        )
        self.assertEqual(len(sim.take_events()), 0)

    def test_activity_counts_them(self) -> None:
        activity = droves.run(RANGE, ticks=3, activity=True).activity
        assert activity
        self.assertEqual(
            activity.emitted["times"].to_dict(),
            {
                ("archer", "aim"): 2,
                ("archer", "shot"): 1,
                ("rat", "fell"): 1,
                ("world", "census"): 1,
            },
        )


class Lineage(ProgramTest):
    def test_it_is_the_commands(self) -> None:
        self.droves("run natural_selection --days 3 --lineage a.csv")
        folder = self.folder
        droves.run("natural_selection", days=3, lineage=folder / "b.csv", report=folder / "r.html")
        self.assertEqual(self.read("b.csv"), self.read("a.csv"))
        self.assertIn("Family tree of blob", self.read("r.html"))
