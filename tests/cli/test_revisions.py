"""Snapshots that another revision of the rules has saved."""

from program import REVISION, ROOT, ProgramTest
from snapshots import replace_in, set_revision

OTHER = REVISION + 5


class OtherRevision(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.file = self.folder / "a.snap"
        self.droves("run counters.toml --ticks 3 --save a.snap")

    def change_its_rules(self) -> None:
        """The saved world is then not what its scenario leads to."""
        replace_in(self.file, b"total += gain", b"total -= gain")

    def test_it_carries_on_and_every_result_says_so(self) -> None:
        self.assertNotIn("revision", "".join(self.droves("run a.snap --ticks 2")))
        set_revision(self.file, OTHER)
        out, err = self.droves("run a.snap --ticks 2 --save b.snap")
        self.assertIn(f"under revisions {OTHER} and {REVISION} of the rules", out)
        self.assertEqual(err.count(f"saved under revision {OTHER}"), 1)
        result = self.result("run b.snap --ticks 2")
        self.assertEqual((result["revisions"], result["metrics"]["all"]), ([OTHER, REVISION], 14))
        self.assertIn(f"under revision {OTHER} of", self.droves("check a.snap")[0])

    def test_a_replay_that_ends_the_same_says_that_the_revisions_differ(self) -> None:
        set_revision(self.file, OTHER)
        self.assertIn(f"revision {OTHER}", self.droves("replay a.snap")[1])
        result = self.result("replay a.snap")
        self.assertEqual((result["same"], result["saved_revisions"]), (True, [OTHER]))

    def test_a_replay_that_ends_differently_is_a_mismatch_only_under_one_revision(self) -> None:
        self.change_its_rules()
        self.assertIn("but the snapshot's is", self.droves("replay a.snap", code=1)[0])
        set_revision(self.file, OTHER)
        self.droves("run a.snap --ticks 2 --save b.snap")
        for name in ("a.snap", "b.snap", "a.snap --json"):
            self.refuses(f"replay {name}", f" {OTHER} ", f"this Droves has revision {REVISION}")

    def test_explain_tells_no_past_that_did_not_happen(self) -> None:
        self.change_its_rules()
        set_revision(self.file, OTHER)
        self.droves("explain a.snap --agent counter:0")
        for flags in ("--tick 1", "--life"):
            self.refuses(f"explain a.snap --agent counter:0 {flags}", f"revision {OTHER}")

    def test_diff_says_when_revisions_differ(self) -> None:
        self.assertTrue(self.result("diff a.snap counters.toml")["same_revisions"])
        set_revision(self.file, OTHER)
        self.assertFalse(self.result("diff a.snap counters.toml")["same_revisions"])
        self.assertIn(f"under revision {OTHER}", self.droves("diff a.snap counters.toml")[0])


class Samples(ProgramTest):
    def test_every_stored_snapshot_opens_and_carries_on_alike_on_two_back_ends(self) -> None:
        samples = sorted((ROOT / "tests").rglob("*.snap"))
        self.assertGreater(len(samples), 10)
        for sample in samples:
            with self.subTest(sample.name):
                saved = self.result(f"run '{sample}' --ticks 0")
                ref, cpu = (
                    self.result(f"run '{sample}' --ticks 5 --backend {b}") for b in ("ref", "cpu")
                )
                self.assertEqual((cpu["ticks"], cpu["hash"]), (saved["ticks"] + 5, ref["hash"]))
                self.assertEqual(cpu["revisions"][-1], REVISION)
                if sample.read_bytes()[8] == 1:
                    self.assertEqual(cpu["revisions"], [1, REVISION])
