"""Makes the animation at the top of the README, with `droves render`.

Usage: animation.py [FILE [SCENARIO FLAG...]]

FILE ends in .gif or .webp. The flags choose the moment and the view, as for `droves render`: the
animation begins where --ticks or --days ends. It needs Pillow, which matplotlib brings.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests" / "cli"))

from program import PROGRAM  # noqa: E402

FILE = ROOT / "docs" / "figures" / "animation.webp"
SHOT = "zone --ticks 110 --zoom 8 --at 200,205"
SIZE = "880x440"
FRAMES = 90
TICKS_PER_FRAME = 3
MILLISECONDS_PER_FRAME = 90
MOST_BYTES = 2_000_000


def take_frames(shot: list[str], folder: Path) -> list[Image.Image]:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for flag in ("--zoom", "--at", "--color"):
        parser.add_argument(flag)
    parser.add_argument("--size", default=SIZE)
    view, run = parser.parse_known_args(shot)
    view_flags = [f"--{name}={value}" for name, value in vars(view).items() if value]
    start = folder / "start.snap"
    length = [f"--ticks={(FRAMES - 1) * TICKS_PER_FRAME}", f"--every={TICKS_PER_FRAME}"]
    film = [*length, f"--png={folder / 'frame.png'}", *view_flags]
    for command in (["run", *run, f"--save={start}"], ["render", str(start), *film]):
        subprocess.run([PROGRAM, *command], check=True, stdout=subprocess.DEVNULL)
    return [Image.open(file).convert("RGB") for file in sorted(folder.glob("frame-*.png"))]


def main(file: Path, shot: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        frames = take_frames(shot, Path(scratch))
    if file.suffix == ".gif":
        # With one palette, a frame stores only what has changed.
        palette = frames[len(frames) // 2].quantize(255)
        frames = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
    frames[0].save(
        file,
        save_all=True,
        append_images=frames[1:],
        duration=MILLISECONDS_PER_FRAME,
        loop=0,
        quality=50,
        minimize_size=True,
    )
    size = file.stat().st_size
    print(f"{file}: {size:,} bytes")
    if size > MOST_BYTES:
        sys.exit(f"that is over {MOST_BYTES:,}: choose a smaller --size, or a quieter view")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else FILE, sys.argv[2:] or SHOT.split())
