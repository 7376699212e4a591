"""`run SNAPSHOT --scenario FILE`, and what is said of a bad `was`, `updated` and the like."""

import shutil

from program import COUNTERS, HOST_BACKENDS, ROOT, ProgramTest

DATA = ROOT / "tests/capi/data"
# The total is renamed, and a new var and a new rule follow from it.
PATCHED = (
    COUNTERS.replace("total", "tally")
    .replace("tally = 0", 'tally = { was = "total" }, bonus = { updated = "10 * tally" }')
    .replace("[kinds.ghost]", 'rules = [{ do = "bonus += 1" }]\n[kinds.ghost]')
    .replace("[metrics]", '[metrics]\nbonus = "sum(counter, bonus)"')
)


class OldSave(ProgramTest):
    """The release that wrote version 1 saved `pasture` at tick 5, with a gain of 2."""

    def test_it_keeps_its_clock_ids_ages_and_links_and_replays(self) -> None:
        shutil.copy(DATA / "history1.snap", self.folder)
        shutil.copy(DATA / "pasture_patched.toml", self.folder)
        update = "run history1.snap --scenario pasture_patched.toml"
        result = self.result(f"{update} --ticks 1 --dump cow=cows.csv --save new.snap")
        self.assertEqual((result["ticks"], result["seed"]), (6, 9))
        # Their milk was 50 + 3 * 2, 3 * 2 and 2. Pride begins as half of that, and then gains 1.
        names = ("id", "age", "home", "cream", "pride")
        self.assertEqual(
            [",".join(cow[name] for name in names) for cow in self.rows("cows.csv")],
            ["0,6,0,58,29", "1,6,,8,4", "4,2,0,4,2"],
        )
        (self.folder / "pasture_patched.toml").unlink()
        self.assertEqual(self.result("replay new.snap")["hash"], result["hash"])


class Updates(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("patched.toml", PATCHED)
        self.droves("run counters.toml --ticks 3 --set gain=2 --save a.snap")

    def notes(self, arguments: str) -> list[str]:
        err = self.droves(f"run a.snap {arguments} --backend cpu --ticks 0")[1]
        return [line[8:] for line in err.splitlines() if line.startswith("droves: ")]

    def test_every_back_end_carries_it_on_and_replays_it(self) -> None:
        hashes = set()
        for backend in HOST_BACKENDS:
            flags = f"--ticks 2 --backend {backend} --save b.snap"
            result = self.result(f"run a.snap --scenario patched.toml {flags}")
            self.assertEqual(result["metrics"]["all"], 2 * (3 + 2) * 2)
            self.assertEqual(result["metrics"]["bonus"], 2 * (10 * 3 * 2 + 2))
            self.assertTrue(self.result(f"replay b.snap --backend {backend}")["same"])
            hashes.add(result["hash"])
        self.assertEqual(len(hashes), 1)

    def test_the_same_command_again_changes_nothing_more(self) -> None:
        for _ in range(2):
            result = self.result("run a.snap --scenario patched.toml --ticks 1 --save a.snap")
        self.assertEqual(result["metrics"]["bonus"], 2 * (10 * 3 * 2 + 2))
        self.assertEqual(self.notes("--scenario patched.toml"), [])

    def test_set_names_the_new_scenarios_params(self) -> None:
        renamed = COUNTERS.replace("gain", "step").replace("max = 10", 'max = 10, was = "gain"')
        self.write("b.toml", renamed)
        for flags, step in (("", 2), ("--set step=5", 5)):
            result = self.result(f"run a.snap --scenario b.toml --ticks 1 {flags}")
            self.assertEqual(result["metrics"]["all"], 2 * (3 * 2 + step))
        self.refuses("run a.snap --scenario b.toml --set gain=5", "unknown param 'gain'")

    def test_it_lists_what_is_dropped_and_what_is_new(self) -> None:
        self.assertEqual(
            self.notes("--scenario patched.toml"),
            ["'bonus' of 'counter' is new, and has its updated value"],
        )
        self.write("b.toml", "kinds.counter.vars.total = 0\nkinds.elf.start = 3")
        self.assertEqual(
            self.notes("--scenario b.toml"),
            [
                "the param 'gain', which was set, is gone",
                "the kind 'ghost' is gone, with its agents",
                "the DNA of 'counter' went from 18 to 0 letters",
                "the actions of 'counter' have changed, so each decides anew",
                "'flair' of 'counter' is gone",
                "the kind 'elf' is new, and starts with 3 agents",
            ],
        )

    def test_an_update_that_is_refused_leaves_every_file_as_it_was(self) -> None:
        self.write("broken.toml", 'kinds.counter.speed = "nope"')
        self.write("tight.toml", COUNTERS.replace("max = 10", "max = 1"))
        saved, files = (self.folder / "a.snap").read_bytes(), self.files()
        for arguments, cause in (
            ("counters.toml --scenario patched.toml", "updates a snapshot, and this is not one"),
            ("a.snap --scenario none.toml", "no file or built-in scenario 'none.toml'"),
            ("a.snap --scenario a.snap", "binary file"),
            ("a.snap --scenario broken.toml", "broken.toml:1:24: error: unknown name 'nope'"),
            ("a.snap --scenario tight.toml", "'gain' is set to 2, above its max of 1"),
        ):
            with self.subTest(arguments):
                self.refuses(f"run {arguments} --save a.snap", cause)
        self.refuses("run a.snap --scenario patched.toml --save patched.toml", "would overwrite")
        self.assertEqual((self.folder / "a.snap").read_bytes(), saved)
        self.assertEqual((self.files(), self.read("patched.toml")), (files, PATCHED))


class Messages(ProgramTest):
    HEAD = "[kinds.hare]\nsenses.near = { of = 'kin', within = 5 }\nlinks.pal.of = 'kin'\n"

    def expect_each(self, *cases: tuple[str, str]) -> None:
        """A `@` in each line marks where its message must point."""
        for line, message in cases:
            with self.subTest(line):
                self.write("a.toml", self.HEAD + line.replace("@", ""))
                lines = (self.HEAD + line.partition("@")[0]).split("\n")
                place = f"a.toml:{len(lines)}:{len(lines[-1]) + 1}: error:"
                self.refuses("check a.toml", place, message)

    def test_was(self) -> None:
        self.expect_each(
            ("was = @3", "must be a string, not a number"),
            ("was = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', @'i']", "at most 8 names"),
            ("vars = { a.was = 'c', b.was = @'c' }", "'a' and 'b' cannot both have been 'c'"),
            ("actions = { a.was = 'c', b.was = @'c' }", "'a' and 'b' cannot both have been 'c'"),
            ("vars.a.was = @'x'", "'x' is kept by the engine"),
            (
                "[labels]\nl = [{ name = 'a', was = 'c' }, { name = 'b', was = @'c' }]",
                "'a' and 'b' cannot both have been 'c'",
            ),
            ("[labels]\nl = [@{ was = 'c' }]", "needs a 'name'"),
            ("senses.far = { of = 'kin', within = 9, @was = 'near' }", "unknown key 'was'"),
        )

    def test_updated(self) -> None:
        self.expect_each(
            ("vars.a.updated = '@nope'", "unknown name 'nope'"),
            ("vars.a.updated = '@near.distance'", "'near' is a sense, which cannot be read"),
            ("vars.a.updated = '@pal.x'", "a link cannot be read"),
            ("vars.a.updated = '@count(hare)'", "only world rules and metrics have aggregates"),
        )

    def test_expose(self) -> None:
        self.expect_each(
            ("expose = '@naer'", "'hare' has no sense 'naer'; did you mean 'near'?"),
            ("expose = ['target', '@pal']", "'expose' takes senses and \"target\""),
            ("expose = [@1]", "must be a string, not a number"),
        )

    def test_external(self) -> None:
        self.expect_each(
            ("external = @'yes'", "must be true or false"),
            ("actions.wave.external = @1", "must be true or false"),
            (
                "vars.@external_result = 0\nactions.wave.external = true",
                "needs the name 'external_result' for itself",
            ),
        )
