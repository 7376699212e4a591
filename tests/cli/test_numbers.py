"""Large numbers keep their last digit on the way into the program and out of it."""

import json

from program import ProgramTest

BANK = """\
params.opening = { value = 20000001, min = 5000.1, max = 1e12 }
world.day = 1
kinds.shop = { start = 1, vars.till = "opening", rules = [{ do = "till += 2" }] }
metrics.held = "sum(shop, till) + 1"
expect.odd = "sum(shop, till) % 2 == 1"
"""
LARGE = 2**39 + 1


class LargeNumbers(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("bank.toml", BANK)

    def test_a_param_reaches_the_tables_and_a_snapshot(self) -> None:
        outputs = "--csv rows.csv --dump shop=shops.csv --save a.snap"
        self.droves(f"run bank.toml --set opening={LARGE} --ticks 3 {outputs}")
        self.assertEqual(self.rows("shops.csv")[0]["till"], str(LARGE + 6))
        self.assertEqual(self.rows("rows.csv")[-1]["held"], str(LARGE + 7))
        self.assertEqual(self.result("run a.snap --ticks 1")["metrics"]["held"], LARGE + 9)
        self.assertTrue(self.result("replay a.snap")["same"])
        contrast = self.result("diff a.snap bank.toml")
        self.assertEqual(contrast["params"]["opening"]["a"], LARGE)
        self.assertEqual(contrast["traits"]["shop.till"]["a"]["mean"], LARGE + 6)
        self.assertIn(str(LARGE + 6), self.droves("explain a.snap --agent shop:0")[0])

    def test_a_table_of_agents_gives_them(self) -> None:
        self.write("shops.csv", f"till\n{LARGE}\n")
        self.write("read.toml", BANK.replace("start = 1", "start.file = 'shops.csv'"))
        self.assertEqual(self.result("run read.toml --ticks 1")["metrics"]["held"], LARGE + 3)

    def test_a_param_may_equal_its_bounds(self) -> None:
        self.droves("run bank.toml --set opening=5000.1 --ticks 0")
        self.refuses("run bank.toml --set opening=5000.0999", "below its min of 5000.1")
        self.refuses("run bank.toml --set opening=1000000000001", "1000000000001, above its max")
        self.droves("sweep bank.toml --vary opening=5000.1:6000 --sobol 2 --ticks 1 --csv s.csv")
        self.assertEqual(self.rows("s.csv")[0]["opening"], "5000.1")

    def test_a_sweep_tells_neighbours_apart_and_its_rows_replay(self) -> None:
        found = self.result(
            f"sweep bank.toml --vary opening={LARGE}:{LARGE + 2}:1 --ticks 1 --seeds 1 --csv s.csv"
        )
        self.assertEqual(
            [(each["params"]["opening"], each["passed"]) for each in found["settings"]],
            [(LARGE, True), (LARGE + 1, False), (LARGE + 2, True)],
        )
        self.droves("sweep bank.toml --vary opening=9000:9001 --lhs 4 --ticks 1 --csv t.csv")
        for row in self.rows("s.csv") + self.rows("t.csv"):
            again = f"run bank.toml --ticks 1 --seed {row['seed']} --set opening={row['opening']}"
            self.assertEqual(self.result(again)["hash"], row["hash"])

    def test_a_sweep_does_not_resume_with_a_neighbour_of_its_param(self) -> None:
        self.write("two.toml", BANK + "params.rent = 1\n")
        sweep = "sweep two.toml --vary rent=1,2 --ticks 1 --csv s.csv --resume --set opening="
        self.droves(f"{sweep}{LARGE}")
        self.refuses(f"{sweep}{LARGE + 1}", "--set changed")

    def test_a_failure_shows_the_value_that_failed(self) -> None:
        out, _ = self.droves(f"test bank.toml --set opening={LARGE + 1} --seeds 1 --json", 1)
        failure = json.loads(out)["expectations"]["odd"]["failure"]
        self.assertEqual(list(failure["values"].values()), [LARGE + 3])
        self.assertIn(f"opening={LARGE + 1}", failure["replay"])


class Json(ProgramTest):
    def test_numbers_have_their_shortest_form(self) -> None:
        self.write(
            "a.toml",
            "kinds.ant = { start = 1, place = [0.1, 3], vars.load = 80.21631, "
            "senses.any = { of = 'ant', within = inf } }",
        )
        line = self.droves("explain a.toml --agent ant:0 --json")[0]
        for member in ('"x": 0.1,', '"y": 3,', '"load": 80.21631}', '"within": null,'):
            self.assertIn(member, line)

    def test_text_is_left_alone_unless_it_is_not_utf_8(self) -> None:
        name = '1.50 \\", 2.0'
        self.write(
            "\udcff.toml", f"name = '{name}'\nexpect.none = 'shop == 0'\nkinds.shop.start = 1"
        )
        result = json.loads(self.droves("test \udcff.toml --seeds 1 --days 1 --json", 1)[0])
        self.assertEqual(result["scenario"], name)
        self.assertIn("\ufffd.toml", result["expectations"]["none"]["failure"]["replay"])
