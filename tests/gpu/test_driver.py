"""The program on the emulated driver: what it says and does when the driver or a kernel fails."""

from unittest import mock

from program import ENVIRONMENT, ProgramTest

RUN = "run bench --set n=300 --ticks 14"


class Driver(ProgramTest):
    def emulate(self, **settings: str) -> None:
        names = {f"DROVES_EMULATOR_{name.upper()}": value for name, value in settings.items()}
        self.enterContext(mock.patch.dict(ENVIRONMENT, names))

    def test_a_planted_missing_atomic_is_caught(self) -> None:
        # Rows take their places in a cell by a plain read and write.
        self.emulate(
            replace=r"atom\.global\.add\.u32\s+(%\w+), (\[.*\]), (%\w+);",
            **{"with": "ld.global.u32 $1, $2; add.u32 %value, $1, $3; st.global.u32 $2, %value;"},
        )
        self.refuses(f"{RUN} --backend cuda", "race", code=3)

    def test_a_planted_overrun_is_caught(self) -> None:
        self.emulate(replace=r"sub\.u32 %row, %ref, 1;", **{"with": "add.u32 %row, %ref, 400;"})
        self.refuses(f"{RUN} --backend cuda", "out of bounds", code=3)

    def test_a_refused_module_or_graph_is_told_once_and_changes_no_result(self) -> None:
        expected = self.result(f"{RUN} --backend ref")["hash"]
        for refused, remedy in (("ptx", "are interpreted"), ("graph", "launched one by one")):
            self.emulate(refuse=refused)
            out, err = self.droves(f"{RUN} --backend cuda --strict --json")
            self.assertIn(expected, out)
            self.assertEqual(err.count("warning"), 1, err)
            self.assertIn(remedy, err)
            err = self.droves(
                "sweep bench --set n=100 --seeds 3 --ticks 14 --backend cuda --csv -"
            )[1]
            self.assertEqual(err.count(remedy), 1, err)

    def test_an_old_driver_and_a_missing_card_each_get_their_own_message(self) -> None:
        self.emulate(cards="0")
        self.refuses(f"{RUN} --backend cuda", "there is no NVIDIA card", code=3)
        self.emulate(cards="1", driver="11040")
        self.refuses(f"{RUN} --backend cuda", "too old: it is for CUDA 11.4", "needs", code=3)
        self.assertIn("using cpu: the NVIDIA driver is too old", self.droves(RUN)[1])

    def test_a_failed_allocation_splits_a_batch(self) -> None:
        sweep = "sweep bench --set n=500 --seeds 24 --ticks 3"
        self.droves(f"{sweep} --backend cpu --csv cpu.csv")
        # The card says that it has room, but another program has taken all but a few worlds' worth.
        self.emulate(memory="1e9", hidden_memory=str(10**9 - 1_200_000))
        self.refuses("run bench --set n=12000 --ticks 1 --backend cuda", "memory", code=3)
        self.droves(f"{sweep} --backend cuda --csv cuda.csv")
        self.assertEqual(self.read("cuda.csv"), self.read("cpu.csv"))

    def test_auto_times_a_trial(self) -> None:
        err = self.droves("run bench --set n=40000 --ticks 1 --threads 1")[1]
        self.assertRegex(
            err, "using cpu: Emulated GPU 0 matched the CPU in a short trial, and took"
        )

    def test_bench_gives_the_same_counts_on_the_card_and_on_the_host(self) -> None:
        flags = "--sizes 2000 --warmup 8 --ticks 4 --backends cuda,cuda-on-host,cpu"
        card, host, cpu = self.result(f"bench {flags}")["results"]
        for key in ("device_ops_per_tick", "waits_per_tick", "bytes_moved_per_agent"):
            self.assertEqual(card[key], host[key], key)
            self.assertNotIn(key, cpu)
        self.assertEqual((card["waits_per_tick"], card["uploads_per_tick"]), (1, 0))
