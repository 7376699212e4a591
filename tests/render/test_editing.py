"""The editor, generations and the library, in the real window."""

from pond import BLUE, GROUND, POND, RED, YELLOW, WindowTest


class Editor(WindowTest):
    def test_a_slider_is_live_and_is_replayed(self) -> None:
        window = self.view("pond.toml --ticks 4 --save now.snap")
        window.expect(ticks=4)
        window.drag(window.spot("greenness", 0.3), window.spot("greenness", 1.1))
        self.shows_at(10, 10, YELLOW)
        window.fill("pace/field", "0.25")
        window.keys("Right", "Right", "Right")
        window.expect(ticks=7)
        self.droves("run pond.toml --ticks 4 --save four.snap")
        edited = self.hash_of("four.snap --set greenness=255 --set pace=0.25 --ticks 3")
        self.assertNotEqual(edited, self.hash_of("pond.toml --ticks 7"))
        self.assertEqual(self.hash_now(), edited)

        window.keys("Home")
        window.widget("greenness/field", "0")
        self.shows_at(10, 10, RED)
        window.keys(*["Right"] * 7)
        window.expect(ticks=7)
        self.assertEqual(self.hash_now(), edited)
        window.fill("pace/field", "5")
        window.notice("pace")
        window.widget("pace/field", "0.25")
        window.click("greenness", button=3)
        window.widget("greenness/field", "0")
        window.click("Restart")
        window.expect(ticks=0)
        window.widget("pace/field", "0.25")

    def test_a_dragged_curve_changes_a_choice_and_is_written_back(self) -> None:
        window = self.view()
        window.click(window.place(10, 10))
        window.widget("choice", "eat")
        window.drag(window.spot("curve/keen"), window.spot("curve/keen", down=1.2))
        window.widget("choice", "roam")
        window.fill("greenness/field", "17")
        window.click("Write to file")
        window.notice("wrote")
        expected = POND.replace("[0.5, 0.5]", "[0.5, 0]")
        expected = expected.replace("greenness = { value = 0", "greenness = { value = 17")
        self.assertEqual(self.read("pond.toml"), expected)

        window.click(window.spot("curve/keen", down=0.93), button=3)
        window.widget("choice", "eat")
        window.click(window.spot("curve/keen", down=0.99))
        window.widget("choice", "roam")

    def test_a_saved_file_is_reloaded_and_an_error_leaves_the_run_going(self) -> None:
        window = self.view("pond.toml --ticks 3")
        window.expect(ticks=3)
        self.write("pond.toml", POND.replace('speed = "pace"', 'speed = "paec"'))
        status = window.until(lambda status: status["run"]["file_errors"], "the error")
        line = POND.splitlines().index('speed = "pace"') + 1
        self.assertRegex(status["run"]["file_errors"][0], f"pond.toml:{line}:.*paec")
        window.keys("Right")
        window.expect(ticks=4)
        self.write("pond.toml", POND.replace("#ffff00", "#0000ff"))
        window.expect(file_errors=[], ticks=4)
        self.shows_at(15, 10, BLUE)
        window.widget("chart/mean_wear", "4.5")

    def test_charts_show_counts_metrics_and_chosen_traits(self) -> None:
        window = self.view("pond.toml --days 3")
        window.widget("chart/mean_wear", "30.5")
        window.widget("chart/newt", "2")
        # One newt has the least wear and the other the most, so only the outer bins are filled.
        window.widget("chart/newt wear", "30.5")
        left, top, right, bottom = window.widget("chart/newt wear")["box"]
        for x, color in ((left + 10, (0x62, 0xAE, 0xFC)), ((left + right) / 2, (0x1E, 0x25, 0x31))):
            self.shows((x, (top + bottom) / 2), color)
        window.choose("traits", "Show newt age")
        window.widget("chart/newt age", "30")
        window.choose("traits", "Hide newt wear")
        window.gone("chart/newt wear")


class Generations(WindowTest):
    def test_the_prompt_continues_or_starts_over(self) -> None:
        window = self.view("pond.toml --set pace=0.2 --stop-every 1 --save now.snap")
        window.expect(dialog="prompt", ticks=10, paused=True)
        window.click("Continue")
        window.expect(dialog="prompt", ticks=20, seed=1)
        window.click("Start over")
        window.until(lambda status: status["run"]["seed"] != 1, "new luck")
        seed = window.expect(dialog="prompt", ticks=20)["seed"]
        self.droves("run pond.toml --set pace=0.2 --days 1 --save one.snap")
        self.assertEqual(self.hash_now(), self.hash_of(f"one.snap --seed {seed} --days 1"))

        window.keys("Escape")
        window.click("Generations")
        window.click("stop")
        window.keys("space")
        window.until(lambda status: status["run"]["ticks"] > 30, "a run past the next end")
        window.expect(dialog=None, paused=False)

    def test_an_agent_is_designed_saved_and_copied(self) -> None:
        window = self.view("pond.toml --stop-every 1")
        window.expect(dialog="prompt")
        window.click("Agent editor")
        self.shows(window.spot("likeness"), RED)
        window.fill("agent name", "plain")
        window.click("Save agent")
        window.widget("stretch/0", "look")
        window.widget("stretch/1", "")
        window.click("letter/0")
        self.shows(window.spot("likeness"), (170, 0, 85))
        window.click("letter/0", button=3, times=2)
        self.shows(window.spot("likeness"), BLUE)
        window.click(window.spot("girth", 0.001))
        window.widget("value/girth", "2")
        window.fill("agent name", "small")
        window.click("Save agent")
        window.notice("small")
        self.assertIn("TAAA", self.read("library/agents/small.toml"))
        window.kill()

        self.write("library/agents/broken.toml", "kind = ")
        window = self.view("pond.toml --ticks 0 --stop-every 1 --save now.snap")
        window.keys("a")
        window.notice("broken.toml")
        window.choose("saved agents", "plain")
        window.widget("agent name", "plain")
        window.click("Next")
        window.widget("letter/0", "T")
        window.click("Start a generation from 10 copies")
        window.expect(dialog="prompt", counts={"berry": 1, "newt": 10})
        self.assertEqual(window.quit(), 0)
        self.droves("run now.snap --ticks 0 --dump newt=newts.csv")
        newts = [(newt["dna"], newt["girth"]) for newt in self.rows("newts.csv")]
        self.assertEqual(newts, [("TAAA", "2")] * 10)

    def test_a_run_begins_from_an_agent_file(self) -> None:
        self.write("blue.toml", 'kind = "newt"\ndna = "TAAA"')
        flags = "pond.toml --from-agent blue.toml --copies 3 --ticks 2"
        self.view(f"{flags} --save now.snap").expect(ticks=2, counts={"berry": 1, "newt": 3})
        self.assertEqual(self.hash_now(), self.hash_of(flags))

    def test_generations_are_saved_compared_replayed_and_continued(self) -> None:
        window = self.view("pond.toml --stop-every 1 --save now.snap")
        window.expect(dialog="prompt")
        self.save_generation("first")
        window.keys("3")
        window.click(window.place(30, 25))
        window.keys("space")
        window.expect(dialog="prompt", ticks=20, counts={"berry": 1, "newt": 1})
        second = self.hash_now()
        self.save_generation("second")

        window.keys("g")
        window.click("Previous")
        window.widget("saved", "first")
        window.choose("compare", "second")
        window.widget("pair/newt", "2 1")
        window.widget("chart/newt wear", "10.5 / 20")
        for side, color in (("side/0", RED), ("side/1", GROUND)):
            self.shows(window.spot(side, 0.5 + 0.94 * 10 / 40, 0.5 + 0.94 * 5 / 40), color, 25)
        window.click("Close")
        window.click("Continue from its end")
        window.expect(dialog="prompt", ticks=20, counts={"berry": 1, "newt": 2})
        self.assertEqual(self.hash_now(), self.hash_of("pond.toml --days 2"))

        window.click("Saved generations")
        window.choose("saved", "second")
        window.click("Replay it")
        window.expect(ticks=20, paused=True, counts={"berry": 1, "newt": 1})
        self.assertEqual(self.hash_now(), second)

    def test_a_damaged_generation_is_reported_and_a_failed_save_too(self) -> None:
        (self.folder / "library/generations/torn").mkdir(parents=True)
        self.write("library/generations/torn/start.snap", "not a snapshot")
        self.write("library/agents", "a file, where a folder is needed")
        window = self.view()
        window.keys("g")
        self.assertIn("start.snap", window.widget("damage")["text"])
        window.click("Save this generation")
        window.widget("Replay it")
        window.keys("Escape", "a")
        window.fill("agent name", "lost")
        window.click("Save agent")
        window.notice("cannot write")

    def save_generation(self, name: str) -> None:
        """From the prompt, which it then closes."""
        self.window.click("Saved generations")
        self.window.fill("generation name", name)
        self.window.click("Save this generation")
        self.window.widget("saved", name)
        self.window.keys("Escape")
        self.window.expect(dialog="prompt")
        self.window.keys("Escape")
        self.window.expect(dialog=None)
