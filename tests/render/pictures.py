"""Pictures in memory, and as PNG files."""

import struct
import zlib
from dataclasses import dataclass

Color = tuple[int, ...]
SIGNATURE = b"\x89PNG\r\n\x1a\n"


@dataclass
class Picture:
    width: int
    rows: list[bytes]  # From the top, with red, green and blue for each pixel.

    def at(self, x: float, y: float) -> Color:
        return tuple(self.rows[int(y)][3 * int(x) : 3 * int(x) + 3])

    def part(self, left: float, top: float, right: float, bottom: float) -> "Picture":
        rows = [row[3 * int(left) : 3 * int(right)] for row in self.rows[int(top) : int(bottom)]]
        return Picture(int(right) - int(left), rows)

    def count(self, color: Color, tolerance: int = 12) -> int:
        pixels = (row[i : i + 3] for row in self.rows for i in range(0, len(row), 3))
        return sum(alike(tuple(pixel), color, tolerance) for pixel in pixels)

    def png(self) -> bytes:
        def chunk(name: bytes, body: bytes) -> bytes:
            check = zlib.crc32(name + body)
            return struct.pack(">I", len(body)) + name + body + struct.pack(">I", check)

        header = struct.pack(">IIBBBBB", self.width, len(self.rows), 8, 2, 0, 0, 0)
        data = zlib.compress(b"".join(b"\0" + row for row in self.rows), 9)
        return SIGNATURE + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")


def alike(a: Color, b: Color, tolerance: int = 12) -> bool:
    return all(abs(one - other) <= tolerance for one, other in zip(a, b, strict=True))


def predicted(method: int, left: int, up: int, corner: int) -> int:
    if method == 4:
        return min((left, up, corner), key=lambda near: abs(left + up - corner - near))
    return (0, left, up, (left + up) // 2)[method]


def read_png(png: bytes) -> Picture:
    """Only the kind that the program writes: eight bits each of red, green and blue."""
    width, height, *form = struct.unpack(">IIBB", png[16:26])
    assert png.startswith(SIGNATURE) and form == [8, 2]
    data = zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4 :])
    length = 3 * width + 1
    rows = []
    above = bytearray(length + 2)
    for start in range(0, height * length, length):
        row = bytearray(3) + data[start + 1 : start + length]
        for i in range(3, len(row)):
            row[i] = (row[i] + predicted(data[start], row[i - 3], above[i], above[i - 3])) & 255
        rows.append(bytes(row[3:]))
        above = row
    return Picture(width, rows)
