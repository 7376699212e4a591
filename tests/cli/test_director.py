"""The director's log and its warning, and a built-in scenario that comes in parts."""

from program import HOST_BACKENDS, ProgramTest

# Fort 0 reaches its band. Fort 1 would need walls of 38.
FORTS = """\
world.day = 2

[kinds.fort]
start = 2
vars.walls = 0

[director.might]
for = "fort"
value = "walls"
band = ["8 + 30 * id", "12 + 30 * id"]
grace = 1
patience = 1
raise.walls = { min = 0, max = 12, rate = 5 }
"""


class Director(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("forts.toml", FORTS)

    def test_the_log_has_each_days_finding_and_setting(self) -> None:
        for backend in HOST_BACKENDS:
            self.droves(f"run forts.toml --days 4 --backend {backend} --director-log log.csv")
            self.assertEqual(
                self.read("log.csv").splitlines(),
                [
                    "tick,day,director,kind,id,value,low,high,status,push,lever,setting,end",
                    "2,1,might,fort,0,0,8,12,settling,1,walls,5,",
                    "2,1,might,fort,1,0,38,42,settling,1,walls,5,",
                    "4,2,might,fort,0,5,8,12,below,1,walls,10,",
                    "4,2,might,fort,1,5,38,42,below,1,walls,10,",
                    "6,3,might,fort,0,10,8,12,inside,0,walls,10,",
                    "6,3,might,fort,1,10,38,42,below,1,walls,12,max",
                    "8,4,might,fort,0,10,8,12,inside,0,walls,10,",
                    "8,4,might,fort,1,12,38,42,stuck,1,walls,12,max",
                ],
            )

    def test_a_band_that_cannot_be_held_is_reported_once(self) -> None:
        self.assertNotIn("cannot hold", self.droves("run forts.toml --days 3")[1])
        warnings = self.droves("run forts.toml --days 9")[1]
        self.assertEqual(warnings.count("cannot hold"), 1)
        self.assertIn(
            "forts.toml:7:11: warning: director 'might' cannot hold its band: on day 4, fort 1 is "
            "still below it (12, against 38 to 42), and every lever is at its end (walls = 12)",
            warnings,
        )

    def test_a_snapshot_goes_on_steering(self) -> None:
        self.droves("run forts.toml --ticks 3 --save half.snap")
        self.assertIn("on day 4, fort 1", self.droves("run half.snap --ticks 5")[1])
        whole = self.result("run forts.toml --ticks 8")
        self.assertEqual(self.result("run half.snap --ticks 5")["hash"], whole["hash"])
        self.assertAlmostEqual(whole["metrics"]["might_inside"], 2 / 6)

    def test_the_worlds_director_may_have_no_levers(self) -> None:
        self.write("sky.toml", "[director.sky]\nvalue = 'day'\nband = [-1, 0]\nsteers = false\n")
        out, _ = self.droves("run sky.toml --days 2 --director-log -")
        self.assertEqual(
            out.splitlines()[1:],
            ["100,1,sky,,,0,-1,0,inside,0,,,", "200,2,sky,,,1,-1,0,above,0,,,"],
        )

    def test_there_is_no_log_without_a_director(self) -> None:
        self.refuses("run counters.toml --director-log log.csv", "no [director.NAME]")
        self.assertNotIn("log.csv", self.files())


class Parts(ProgramTest):
    def test_new_copies_the_parts_and_the_copy_reads_them(self) -> None:
        self.droves("new frontier 'my \"own\" camps.toml'")
        run = "run 'my \"own\" camps.toml' --days 2"
        shipped = self.result("run frontier --days 2")["hash"]
        self.assertEqual(self.result(run)["hash"], shipped)
        part = 'my "own" camps/life.toml'
        self.write(part, self.read(part).replace("speed = 1.3", "speed = 1"))
        self.assertNotEqual(self.result(run)["hash"], shipped)

    def test_new_writes_nothing_if_a_part_is_in_the_way(self) -> None:
        (self.folder / "mine").mkdir()
        self.write("mine/work.toml", "# Somebody's work.")
        self.refuses("new frontier mine.toml", "mine/work.toml", "never overwrites")
        self.assertEqual([path.name for path in (self.folder / "mine").iterdir()], ["work.toml"])
        self.assertNotIn("mine.toml", self.files())
