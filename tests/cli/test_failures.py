"""Bad input, a machine that cannot, and interruptions: the exit code, the message, the files."""

import os
import resource
import signal
import subprocess
import unittest

from program import COUNTERS, PATIENCE, PROGRAM, ProgramTest

BOOM = "[kinds.weed]\nstart = 1\nrules = [{ do = 'breed()' }]"
ENDLESS = "counters.toml --ticks 4000000000"


class BadInput(ProgramTest):
    def test_a_bad_scenario_is_refused_with_its_place_and_cause(self) -> None:
        self.write("b.toml", "extends = 'a.toml'")
        cases = {
            "[kinds.dot]\nstrat = 3": (r"a\.toml:2:1: error", "strat.*start"),
            "[kinds.dot]\nvars = {energy = 1}\nspeed = 'enrgy'": (r"a\.toml:3:\d+", "'energy'"),
            "[kinds.dot.derived]\np = 'q'\nq = 'p'": (r"a\.toml:[23]:\d+", "p -> q|q -> p"),
            "extends = 'b.toml'": (r"[ab]\.toml:1:\d+", r"a\.toml.*b\.toml"),
            "[world]\nsize = [0, 5]\n[kinds.dot]": (r"a\.toml:2:\d+", "size|width"),
            "[world]\nsize = [5, -1]\n[kinds.dot]": (r"a\.toml:2:\d+", "size|height"),
            "[kinds.dot\n": (r"a\.toml:1:\d+",),
        }
        for text, patterns in cases.items():
            self.write("a.toml", text)
            for command in ("run", "check", "compare"):
                with self.subTest(text=text, command=command):
                    out, err = self.droves(f"{command} a.toml", 2)
                    self.assertEqual(out, "")
                    for pattern in patterns:
                        self.assertRegex(err, pattern)

    def test_a_bad_flag_is_refused_by_name(self) -> None:
        cases = {
            "--set gian=2": ("gian", "gain"),
            "--set gain=11": ("gain", "10"),
            "--set gain": ("--set", "PARAM=VALUE"),
            "--set gain=1,5": ("--set", "point"),
            "--set gain=nan": ("--set", "number"),
            "--set gain=1e99": ("--set", "float32"),
            "--days -1": ("--days", "whole number"),
            "--days 1.5": ("--days", "whole number"),
            "--days 1 --ticks 1": ("--days", "--ticks"),
            "--ticks 4000000001": ("--ticks", "4000000000"),
            "--seed 18446744073709551616": ("--seed",),
            "--threads 0": ("--threads",),
            "--every 0": ("--every",),
            "--memory 0": ("--memory",),
            "--backend gpu": ("--backend", "cuda-on-host"),
            "--dump conter=a.csv": ("conter", "counter, ghost"),
            "--dump counter": ("--dump", "KIND=FILE"),
            "--csv": ("--csv",),
            "--dyas 3": ("--dyas", "droves run --help"),
        }
        for flags, causes in cases.items():
            with self.subTest(flags):
                self.refuses(f"run counters.toml {flags}", *causes)
        self.assertEqual(self.files(), {"counters.toml"})

    def test_a_missing_scenario_is_named(self) -> None:
        self.refuses("run nowhere.toml", "nowhere.toml")
        self.refuses("run", "SCENARIO")

    def test_a_damaged_snapshot_is_refused(self) -> None:
        self.droves("run counters.toml --ticks 1 --save a.snap")
        whole = (self.folder / "a.snap").read_bytes()
        altered = whole[:50] + bytes([whole[50] ^ 1]) + whole[51:]
        for damaged, cause in ((whole[:-1], "truncated"), (altered, "checksum")):
            (self.folder / "a.snap").write_bytes(damaged)
            self.refuses("run a.snap", "a.snap: error", cause)

    def test_a_snapshot_cannot_run_past_the_last_tick(self) -> None:
        self.droves("run counters.toml --ticks 1 --save a.snap")
        self.refuses("run a.snap --ticks 4000000000", "would pass tick 4000000000")

    def test_a_non_number_warns_once_and_strict_makes_it_an_error(self) -> None:
        self.write("a.toml", "[kinds.dot]\nstart = 2\nrules = [{ do = 'x = 1 / (y - y)' }]")
        for command in ("run", "compare"):
            _, err = self.droves(f"{command} a.toml --ticks 5")
            self.assertEqual(err.count("NaN or infinity"), 1)
            self.assertRegex(err, r"a\.toml:3:\d+: warning: .*first on tick 0, lowest id 0")
            self.refuses(f"{command} a.toml --strict", "a.toml:3", "error", "NaN or infinity")

    def test_an_empty_file_is_neither_a_scenario_nor_a_snapshot(self) -> None:
        self.write("cut.snap", "")
        for command in ("run", "check", "diff counters.toml"):
            self.refuses(f"{command} cut.snap", "'cut.snap' is empty")

    def test_outputs_may_not_overwrite_an_input_or_each_other(self) -> None:
        self.write("child.toml", "extends = 'counters.toml'")
        (self.folder / "link").symlink_to("counters.toml")
        self.droves("run counters.toml --ticks 1 --save a.snap")
        for arguments in (
            "counters.toml --csv counters.toml",
            "counters.toml --save ./counters.toml",
            "counters.toml --dump ghost=link",
            "child.toml --csv counters.toml",
            "a.snap --csv a.snap",
            "a.snap --save child.toml",
            "counters.toml --csv out --save ./out",
            "counters.toml --dump ghost=out --dump counter=out",
        ):
            with self.subTest(arguments):
                self.refuses(f"run {arguments}", "would overwrite")
        self.assertEqual(self.read("counters.toml"), COUNTERS)
        self.assertEqual(self.files(), {"counters.toml", "child.toml", "link", "a.snap"})

    def test_outputs_may_not_overwrite_any_file_that_the_scenario_reads(self) -> None:
        (self.folder / "town").mkdir()
        inputs = {
            "town/people.csv": "x,y\n1,2\n",
            "town/base.toml": "kinds.person.start.file = 'people.csv'",
            "town/title.txt": "name = 'Town'",
            "a.toml": "extends = ['town/base.toml', 'town/title.txt']\nexpect.e = 'person == 1'",
        }
        for name, text in inputs.items():
            self.write(name, text)
        (self.folder / "link").symlink_to("town/people.csv")
        for command in (
            "run a.toml --csv ",
            "run a.toml --dump person=",
            "run a.toml --save ",
            "run a.toml --report ",
            "compare a.toml --report ",
            "sweep a.toml --csv ",
            "test a.toml --junit ",
        ):
            for name in ("town/people.csv", "link", "town/title.txt"):
                with self.subTest(command + name):
                    self.refuses(command + name, "would overwrite", "an input")
        self.assertEqual({name: self.read(name) for name in inputs}, inputs)


class MachineCannot(ProgramTest):
    def test_cuda_without_a_gpu(self) -> None:
        for command in ("run counters.toml --backend", "bench --backends"):
            self.refuses(f"{command} cuda", "error", code=3)
        self.refuses("compare counters.toml --backends cpu,cuda", "error", code=3)

    def test_a_boom_stops_at_the_given_budget_and_names_the_kind(self) -> None:
        self.write("boom.toml", BOOM)
        self.write("a.csv", "earlier")
        self.refuses("run boom.toml --ticks 23 --memory 30 --csv a.csv", "'weed'", "30 MB", code=3)
        self.assertEqual(self.read("a.csv"), "earlier")

    def test_a_run_that_fails_keeps_the_rows_before_that(self) -> None:
        self.write("boom.toml", BOOM)
        self.refuses("run boom.toml --memory 30 --every 1 --csv a.csv", "30 MB", code=3)
        counts = [int(row["weed"]) for row in self.rows("a.csv")]
        self.assertGreater(len(counts), 10)
        self.assertEqual(counts, [2 ** (tick + 1) for tick in range(len(counts))])

        self.write("a.toml", COUNTERS + "[[world.rules]]\ndo = 'spawn(ghost, 0 / (tick - 10))'")
        self.refuses("run a.toml --strict --csv a.csv", "NaN")
        self.assertEqual([row["tick"] for row in self.rows("a.csv")], ["4", "8"])

    @unittest.skipIf(os.environ.get("DROVES_SANITIZED"), "the sanitizer needs all addresses")
    def test_a_boom_stops_before_the_systems_own_limit(self) -> None:
        self.write("boom.toml", BOOM)
        limits = {resource.RLIMIT_AS: 400_000_000}
        self.refuses("run boom.toml --threads 2", "'weed'", code=3, limits=limits)
        self.refuses("run boom.toml --threads 1 --memory 99999", "memory", code=3, limits=limits)

    def test_an_unwritable_output_stops_the_run_before_it_begins(self) -> None:
        for flag in ("--csv absent/a", "--save absent/a", "--dump ghost=absent/a", "--csv ."):
            self.refuses(f"run {ENDLESS} {flag}", "cannot write", code=3)

    def test_a_failed_write_leaves_the_earlier_file_whole(self) -> None:
        for flag in ("--csv a", "--save a", "--dump counter=a"):
            self.write("a", "earlier")
            limits = {resource.RLIMIT_FSIZE: 64}
            self.refuses(f"run counters.toml {flag}", "cannot write 'a'", code=3, limits=limits)
            self.assertEqual(self.read("a"), "earlier")
            self.assertEqual(self.files(), {"counters.toml", "a"})

    def test_a_closed_pipe(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for arguments in (f"run {ENDLESS} --csv /dev/stdout", "run counters.toml --json", "list"):
            self.refuses(arguments, "cannot write", code=3, stdout=writer)


class Streams(ProgramTest):
    def test_an_output_on_the_standard_output_has_it_to_itself(self) -> None:
        for name in ("/dev/stdout", "-"):
            out, err = self.droves(f"run counters.toml --ticks 1 --dump ghost={name}")
            self.assertEqual(out, "id,x,y,age,generation,action,chill\n")
            self.assertIn("hash", err)

    def test_two_outputs_cannot_share_the_standard_output(self) -> None:
        for flags in (
            "run counters.toml --json --csv -",
            "run counters.toml --csv - --dump ghost=/dev/stdout",
            "compare counters.toml --json --report -",
            "sweep counters.toml --json --csv -",
        ):
            self.refuses(flags, "cannot both have the standard output")

    def test_a_redirected_standard_output_is_appended_to_and_not_replaced(self) -> None:
        self.write("log", "earlier\n")
        with open(self.folder / "log", "a") as log:
            self.droves("run counters.toml --ticks 1 --dump ghost=/dev/stdout", stdout=log)
        self.assertEqual(self.read("log"), "earlier\nid,x,y,age,generation,action,chill\n")

    def test_notes_for_a_closed_standard_error_do_not_end_up_in_a_file(self) -> None:
        command = ["sh", "-c", '"$0" run counters.toml --ticks 1 --dump ghost=a 2>&-', PROGRAM]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        self.assertEqual(self.read("a"), "id,x,y,age,generation,action,chill\n")

    def test_a_named_pipe_stays_a_pipe(self) -> None:
        os.mkfifo(self.folder / "pipe")
        process = self.start("run counters.toml --days 2 --csv pipe")
        self.assertEqual([row["all"] for row in self.rows("pipe")], ["8", "16"])
        self.finish(process, 0)
        self.assertTrue((self.folder / "pipe").is_fifo())


class Interruptions(ProgramTest):
    def start_and_await(self, arguments: str, sign: str) -> subprocess.Popen[str]:
        process = self.start(arguments)
        assert process.stderr
        self.assertTrue(any(sign in line for line in process.stderr))
        return process

    def test_a_signal_leaves_whole_files_and_a_snapshot_that_resumes(self) -> None:
        self.inherit_hang_ups(signal.SIG_DFL)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            with self.subTest(number.name):
                self.assert_resumes_after(number)

    def test_a_run_under_nohup_outlives_a_hang_up(self) -> None:
        self.inherit_hang_ups(signal.SIG_IGN)
        # Its rows overfill the pipe, so it cannot end before the signal.
        process = self.start_and_await("run counters.toml --days 20000 --csv -", "using cpu")
        process.send_signal(signal.SIGHUP)
        self.assertEqual(len(self.finish(process, 0)[0].splitlines()), 1 + 20000)

    def inherit_hang_ups(self, action: signal.Handlers) -> None:
        self.addCleanup(signal.signal, signal.SIGHUP, signal.signal(signal.SIGHUP, action))

    def assert_resumes_after(self, number: signal.Signals) -> None:
        # The warning on tick 10 shows that the run is under way.
        self.write("a.toml", COUNTERS + "[[world.rules]]\ndo = 'spawn(ghost, 0 / (tick - 10))'")
        outputs = "--csv a.csv --dump counter=c.csv --save a.snap"
        process = self.start_and_await(f"run a.toml --ticks 4000000000 {outputs}", "on tick 10")
        process.send_signal(number)
        self.finish(process, 130)

        ticks = int(self.rows("a.csv")[-1]["tick"])
        self.assertGreater(ticks, 10)
        self.assertEqual([row["age"] for row in self.rows("c.csv")], [str(ticks)] * 2)
        self.assertEqual(
            self.result("run a.snap --ticks 5")["hash"],
            self.result(f"run a.toml --ticks {ticks + 5}")["hash"],
        )

    def test_ctrl_c_stops_a_comparison_with_its_result_so_far(self) -> None:
        self.write("a.toml", "[kinds.dot]\nstart = 1\nrules = [{ do = 'x = 1 / (y - y)' }]")
        process = self.start_and_await("compare a.toml --ticks 4000000000", "NaN")
        process.send_signal(signal.SIGINT)
        self.assertIn("The same after every phase", self.finish(process, 130)[0])

    def test_a_kill_leaves_the_earlier_files_whole(self) -> None:
        for name in ("a.csv", "a.snap"):
            self.write(name, "earlier")
        process = self.start_and_await(f"run {ENDLESS} --csv a.csv --save a.snap", "using cpu")
        process.kill()
        process.wait(PATIENCE)
        self.assertEqual((self.read("a.csv"), self.read("a.snap")), ("earlier", "earlier"))
