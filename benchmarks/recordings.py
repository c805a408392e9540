"""How quickly a folder recording is written and read, with a depth frame for every colour frame, like `upsample`."""

import argparse
import tempfile
import time
from itertools import islice
from pathlib import Path

import trackdepth as td
from trackdepth.sources.recorder import ColorFormat
from trackdepth.sources.timing import paired_frames

PAIRS = 300


def measure(name: str, pairs: list[tuple[td.ColorFrame, td.DepthMeasurement]], color_format: ColorFormat) -> None:
    with tempfile.TemporaryDirectory() as folder:
        started_s = time.perf_counter()
        with td.Recorder(folder, color_format=color_format) as recorder:
            for index in range(PAIRS):
                color, depth = pairs[index % len(pairs)]
                recorder.write(depth)
                recorder.write(color)
        write_fps = PAIRS / (time.perf_counter() - started_s)
        started_s = time.perf_counter()
        read = sum(isinstance(frame, td.ColorFrame) for frame in td.open_source(folder))
        read_fps = read / (time.perf_counter() - started_s)
        size_kb = sum(path.stat().st_size for path in Path(folder).glob("*/*")) / PAIRS / 1000
    print(f"| {name} | {write_fps:.0f} | {read_fps:.0f} | {size_kb:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", help="a folder whose colour is JPEG or PNG")
    pairs = list(islice(paired_frames(td.open_source(parser.parse_args().recording)), PAIRS))
    raw = [(td.ColorFrame(color.rgb, color.timestamp), depth) for color, depth in pairs]
    height, width = pairs[0][1].depth.shape
    print(f"| Colour, at {width}x{height} | Pairs written a second | Pairs read a second | kB a pair |")
    print("|---|---|---|---|")
    measure("Copied from the source's files", pairs, "png")
    measure("Encoded as PNG", raw, "png")
    measure("Encoded as JPEG", raw, "jpg")


if __name__ == "__main__":
    main()
