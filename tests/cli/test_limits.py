"""Past each limit there is a refusal that names it, within 1 GB of addresses."""

import base64
import os
import resource
import struct
import zlib
from collections.abc import Callable

from program import ProgramTest

# A sanitizer needs all addresses.
CAP = {} if os.environ.get("DROVES_SANITIZED") else {resource.RLIMIT_AS: 10**9}
MEBIBYTE = 2**20
LONG = "k" * 95


def many(count: int, line: str | Callable[[int], str], between: str = "\n") -> str:
    """The line for each number, which stands in for its @."""
    make = line if callable(line) else lambda i: line.replace("@", str(i))
    return between.join(map(make, range(count))) + between


def png(width: int, height: int, rows: bytes, *others: bytes) -> bytes:
    """Of grey bytes. Each of the others is a chunk's type and contents."""
    head = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in (head, *others, b"IDAT" + zlib.compress(rows), b"IEND")
    )


class Limits(ProgramTest):
    def refuses_text(self, text: str, cause: str) -> None:
        with self.subTest(cause=cause, text=text[:60]):
            self.write("a.toml", text)
            self.refuses("check a.toml", cause, limits=CAP)

    def hole(self, name: str, size: int) -> None:
        """A file that takes no room on the disk."""
        with (self.folder / name).open("wb") as file:
            file.truncate(size)

    def test_the_size_of_files(self) -> None:
        self.write("a.toml", "#" * MEBIBYTE)
        self.droves("check a.toml", limits=CAP)
        self.refuses_text("#" * (MEBIBYTE + 1), "larger than the limit of 1048576")
        self.hole("huge", 2**33)
        self.refuses("check huge", "limit of 1048576 bytes", limits=CAP)
        self.refuses("run counters.toml --from-agent huge", "limit of 1048576", limits=CAP)
        self.refuses_text("terrain.height = 'huge'", "limit of 67108864 bytes")
        self.write("base.toml", "#" * MEBIBYTE)
        self.refuses_text(f"extends = {['base.toml'] * 60}", "more than 4194304 bytes in all")
        self.refuses_text("a = [" + "1," * 500_000 + "]", "more than 250000 numbers")

    def test_the_size_of_all_images_and_tables(self) -> None:
        self.hole("a.png", 60 * MEBIBYTE)
        self.refuses_text(
            "terrain = { height = 'a.png', colors = 'a.png' }\nkinds.a.start.file = 'a.png'",
            "images and tables have more than 134217728 bytes",
        )

    def test_the_rows_of_a_table_are_counted_before_any_is_read(self) -> None:
        self.write("a.toml", "kinds.a.start.file = 'a.csv'")
        # Were they read, the limit on errors would end it first.
        self.write("a.csv", "x\n" + "?\n" * (2**24 + 1))
        self.refuses("check a.toml", "a.csv:1", "more than 16777216 rows", limits=CAP)
        header = "x" + ",#" * (2**14 - 1) + "\n"
        self.write("a.csv", header + "?\n" * (2**12 + 1))
        self.refuses("check a.toml", "a.csv:1", "more than 67108864 cells", limits=CAP)
        self.write("a.csv", header + "1\n" + "\n , ,\n" * 2**13)
        self.droves("check a.toml", limits=CAP)

    def test_a_long_attachment_is_not_cut_short(self) -> None:
        rows = 1000
        table = "x,#\n" + ("1," + "n" * 1000 + "\n") * rows
        digits = base64.b64encode(table.encode()).decode().rstrip("=")
        self.write(
            "a.toml", f"kinds.a.start.file = 'b'\r\n#:attached kinds.a.start.file {digits}\r\n"
        )
        self.droves("run a.toml --ticks 0 --dump a=a.csv")
        self.assertEqual(len(self.rows("a.csv")), rows)

    def test_nesting(self) -> None:
        self.refuses_text("a." * 500_000 + "a = 1", "nested more than 32 deep")
        self.refuses_text("a = " + "{ a = " * 150_000, "nested more than 32 deep")
        self.refuses_text(f"params.p = '{'abs(' * 250_000}'", "more than 400 levels deep")
        tree = "[kinds.a]\nactions.n999 = {}\nbrain = { type = 'tree', root = 'n0' }\n"
        tree += many(999, lambda i: f"nodes.n{i}.sequence = ['n{i + 1}', 'n{i + 1}']")
        self.refuses_text(tree, "more than 512 nodes and actions")
        traits = many(25_000, lambda i: f"t{i}.is = 't{i + 1}'")
        self.refuses_text("kinds.a.is = 't0'\n[traits]\n" + traits, "the limit is 1000")
        for i in range(70):
            self.write(f"{i}.toml", f"extends = '{i + 1}.toml'")
        self.refuses("check 0.toml", "more than 64 files", limits=CAP)

    def test_names(self) -> None:
        self.refuses_text("k" * 1_000_000 + " = 1", "at most 100 letters")
        deep = f"{LONG}." * 30 + "a = [" + "1," * 240_000 + "]"
        self.refuses_text(deep, "at most 500 letters")
        # The nearest name is sought for each unknown one.
        known = many(1000, f"params.{LONG}@ = 1")
        self.refuses_text(known + many(200, f"metrics.m@ = 'q@{LONG}'"), "after 100 errors")
        again = "labels.l = [" + many(256, "'@'", ",") + "]\n"
        again += (
            f"metrics.m = 'best(l, 1)'\nkinds.a.vars.v = {{ per = 'l', start = '{'z + ' * 99}1' }}"
        )
        self.refuses_text(again, "the same errors 1000 times")

    def test_kinds_and_actions(self) -> None:
        self.write(
            "a.toml", many(255, "kinds.k@.start = 1") + many(128, "kinds.k0.actions.a@ = {}")
        )
        self.droves("check a.toml", limits=CAP)
        for count in (256, 40_000):
            self.refuses_text("[kinds]\n" + many(count, "k@ = {}"), "the limit is 255")
        for count in (129, 40_000):
            self.refuses_text("[kinds.a.actions]\n" + many(count, "a@ = {}"), "the limit is 128")
        kinds = many(255, "kinds.k@.is = 't'")
        adverts = many(1000, "traits.t.adverts.a@ = { for = 't', within = 1 }")
        self.refuses_text(many(99, "kinds.k@.is = 't'") + adverts, "the limit is 128")
        senses = many(200, "traits.t.senses.s@ = { of = 't', within = 1 }")
        self.refuses_text(kinds + senses, "more than 100000 values and senses")
        wide = (
            "labels.l = [" + many(256, "'@'", ",") + "]\n" + many(15, "traits.t.vars.v@.per = 'l'")
        )
        self.refuses_text(kinds + wide, "more than 100000 values and senses")
        rules = "traits.t.rules = [" + "{ do = 'x = v0[x]' }," * 30_000 + "]"
        self.refuses_text(kinds + wide + rules, "more than 1000000 values")
        self.refuses_text("kinds.a.is = 't'\n" + wide + rules, "more than 1000000 terms")

    def test_maps(self) -> None:
        for terrain in ("tile = 1", "tile = 1, generate = {}"):
            for side in (4097, 10**7):
                self.refuses_text(
                    f"world.size = {side}\nterrain = {{ {terrain} }}", "to 4096 along"
                )
        rows = f"terrain = {{ symbols.o = {{}}, rows = ['{'o' * 4097}'] }}"
        self.refuses_text(rows, "from 1 to 4096 along each side")
        for side in (4097, 2**31 - 1):
            (self.folder / "a.png").write_bytes(png(side, side, b""))
            self.refuses_text("terrain.height = 'a.png'", "a side may have at most 4096")
        self.refuses_text("world.size = 1e7\nkinds.a.grid = 1", "from 1 to 16777216")

    def test_the_notes_in_an_image_are_not_unpacked(self) -> None:
        note = b"zTXtnote\0\0" + zlib.compress(b"n" * 7_000_000)
        (self.folder / "a.png").write_bytes(png(1, 1, b"\0\0", *[note] * 200))
        self.write("a.toml", "terrain.height = 'a.png'")
        process = self.start("check a.toml")
        _, status, usage = os.wait4(process.pid, 0)
        self.assertEqual(status, 0)
        self.assertLess(usage.ru_maxrss * 1024, 200 * 7_000_000 / 2)

    def test_tables(self) -> None:
        self.write("a.csv", "x" + ",#" * 16_384)
        self.refuses_text("kinds.a.start.file = 'a.csv'", "at most 16384 columns")
        self.write("a.csv", "x" + ",#" * 16_000 + "\n1" * 1_000_000)
        self.refuses_text("kinds.a.start.file = 'a.csv'", "more than 67108864 cells")
