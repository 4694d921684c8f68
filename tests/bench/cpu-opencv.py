#!/usr/bin/env python3
"""One CPU core against OpenCV: pip install opencv-python-headless.

Both sides are called from here, in turns, on frames that rotate through more memory than any
cache. A time is the median of the thread's CPU time. Both answers are checked against NumPy's.
The natural picture is from the first clip in NPPSTATS_TEST_CLIPS, or else is synthetic.
"""

from __future__ import annotations

import argparse
import csv
import ctypes
import itertools
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any, NamedTuple

try:
    import cv2
    import numpy as np
except ImportError as missing:
    print(f"Skipped: {missing}")
    sys.exit(77)

Array = Any

POOL_BYTES = 540 << 20
COUNT, SUM, MEAN, L2, _, STDDEV, _, _, DIFF_L1 = range(9)  # NppStatsFigure


class Size(NamedTuple):
    name: str
    width: int
    height: int
    frame_width: int
    frame_height: int
    x: int = 0
    y: int = 0


SIZES = [
    Size("320x240", 320, 240, 320, 240),
    Size("1366x768", 1366, 768, 1408, 768),
    Size("1080p", 1920, 1080, 1920, 1080),
    Size("4K", 3840, 2160, 3840, 2160),
    Size("8K", 7680, 4320, 7680, 4320),
    Size("rectangle", 1001, 601, 1920, 1080, 101, 51),
]
# Bits and channels.
FORMATS = {"8u C1": (8, 1), "8u C3": (8, 3), "8u C4": (8, 4), "16u C1": (16, 1), "10u C1": (10, 1)}


class Inputs(NamedTuple):
    pixels: Array
    reference: Array
    mask: Array
    depth: int


def peer_histogram(inputs: Inputs) -> list[Array]:
    values = 1 << inputs.depth
    return [
        cv2.calcHist([inputs.pixels], [channel], inputs.mask, [values], [0, values])
        for channel in range(inputs.pixels.shape[2])
    ]


class Work(NamedTuple):
    figures: tuple[int, int]
    peer: Callable[[Inputs], Any]


WORKS = {
    "sum": Work((SUM, COUNT), lambda i: cv2.sumElems(i.pixels)),
    "L2": Work((L2, COUNT), lambda i: cv2.norm(i.pixels, cv2.NORM_L2)),
    "difference": Work((DIFF_L1, COUNT), lambda i: cv2.norm(i.pixels, i.reference, cv2.NORM_L1)),
    "mean and deviation": Work((MEAN, STDDEV), lambda i: cv2.meanStdDev(i.pixels, mask=i.mask)),
    "histogram": Work((COUNT, COUNT), peer_histogram),
}
MASKED_WORKS = ["mean and deviation", "histogram"]


class Call(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_void_p) for name in ("pixels", "reference", "mask")),
        *(
            (name, ctypes.c_size_t)
            for name in ("width", "height", "stride", "channels", "depth", "has_bins")
        ),
        ("figures", ctypes.c_size_t * 2),
        ("values", ctypes.c_double * 2 * 4),
        ("bins", ctypes.POINTER(ctypes.c_uint32) * 4),
    )


def call_for(work: str, inputs: Inputs) -> Call:
    height, width, channels = inputs.pixels.shape
    addresses = (None if array is None else array.ctypes.data for array in inputs[:3])
    shape = (width, height, inputs.pixels.strides[0], channels, inputs.depth)
    return Call(*addresses, *shape, work == "histogram", WORKS[work].figures)


def our_answer(work: str, call: Call) -> Array:
    """In the shape of OpenCV's."""
    if work == "histogram":
        return [np.ctypeslib.as_array(b, (1 << call.depth,)) for b in call.bins[: call.channels]]
    first, second = np.array(call.values)[: call.channels].T
    pooled = {"sum": first, "L2": np.linalg.norm(first), "difference": first.sum()}
    return pooled.get(work, (first, second))


def true_histogram(inputs: Inputs) -> Array:
    samples = inputs.pixels if inputs.mask is None else inputs.pixels[inputs.mask != 0]
    planes = np.moveaxis(samples, -1, 0)
    return np.array([np.bincount(p.ravel(), minlength=1 << inputs.depth) for p in planes])


def true_answer(work: str, inputs: Inputs, histogram: Array) -> Array:
    if work == "difference":
        pair = (inputs.pixels, inputs.reference)
        return (np.maximum(*pair) - np.minimum(*pair)).sum(dtype=np.uint64)
    values = np.arange(1 << inputs.depth, dtype=float)
    count = histogram[0].sum()
    mean = histogram @ values / count
    deviation = np.sqrt((histogram * (values - mean[:, None]) ** 2).sum(axis=1) / count)
    return {
        "sum": histogram @ values,
        "L2": np.sqrt((histogram @ values**2).sum()),
        "mean and deviation": (mean, deviation),
        "histogram": histogram,
    }[work]


def check(who: str, answer: Array, truth: Array, tolerance: float) -> None:
    wanted = np.ravel(truth)
    got = np.ravel(answer)[: wanted.size]
    if not np.allclose(got, wanted, rtol=tolerance, atol=tolerance * wanted.max()):
        sys.exit(f"{who} gave {got}, not {wanted}")


def synthetic_frame() -> Array:
    """Noise with the 1/f spectrum of a photograph."""
    random = np.random.default_rng(0)
    layers = (random.normal(0, 14, (2 << octave, 2 << octave, 3)) for octave in range(9))
    frame = np.sum([cv2.resize(layer, (768, 432)) for layer in layers], axis=0)
    return np.clip(128 + frame, 0, 255).astype(np.uint8)


def natural_frames() -> list[Array]:
    folder = os.environ.get("NPPSTATS_TEST_CLIPS")
    clips = sorted(Path(folder).glob("*.mp4")) if folder else []
    if not clips:
        return [synthetic_frame(), np.roll(synthetic_frame(), 3, axis=1)]
    video = cv2.VideoCapture(str(clips[0]))
    return [video.read()[1] for _ in range(100)][::99]


def paint(content: str, size: Size, form: str, index: int, natural: list[Array]) -> Array:
    depth, channels = FORMATS[form]
    shape = (size.frame_height, size.frame_width, channels)
    kind = np.uint8 if depth == 8 else np.uint16
    random = np.random.default_rng(index)
    if content == "flat":
        return np.full(shape, (100 + index) << (depth - 8), kind)
    if content == "random":
        return random.integers(0, 1 << depth, shape, kind)
    conversions = {1: cv2.COLOR_BGR2GRAY, 3: cv2.COLOR_BGR2RGB, 4: cv2.COLOR_BGR2RGBA}
    small = cv2.cvtColor(natural[index], conversions[channels]).astype(kind) << (depth - 8)
    return cv2.resize(small, shape[1::-1]).reshape(shape)


@dataclass
class Scene:
    """Two pictures, in turn, all through the pool."""

    frames: Array
    size: Size
    depth: int
    turns: Iterator[int]

    def inputs(self, work: str, mask: Array, turn: int) -> Inputs:
        size = self.size
        rectangles = self.frames[:, size.y : size.y + size.height, size.x : size.x + size.width]
        reference = rectangles[(turn + 1) % len(rectangles)] if work == "difference" else None
        return Inputs(rectangles[turn % len(rectangles)], reference, mask, self.depth)

    def next_inputs(self, work: str, mask: Array) -> Inputs:
        if work == "difference":
            next(self.turns)
        return self.inputs(work, mask, next(self.turns) - 1)


def fill(pool: Array, pictures: list[Array]) -> Array:
    pairs = len(pool) // (2 * pictures[0].nbytes)
    frames = pool[: 2 * pairs * pictures[0].nbytes].view(pictures[0].dtype)
    frames = frames.reshape(2 * pairs, *pictures[0].shape)
    frames[0::2], frames[1::2] = pictures
    return frames


def microseconds(function: Callable[[], Any]) -> float:
    start = time.thread_time_ns()
    function()
    return (time.thread_time_ns() - start) / 1000


class Row(NamedTuple):
    work: str
    form: str
    size: str
    content: str
    times: dict[str, float]  # "read", "peer", and our kernels by name

    def is_headline(self) -> bool:
        return self.work in WORKS and self.form != "10u C1"


class Bench:
    def __init__(self, library: Path) -> None:
        self.library = ctypes.CDLL(str(library.resolve()))
        self.library.bench_start.restype = ctypes.c_void_p
        jobs = {"ours": self.library.bench_start(None), "avx2": self.library.bench_start(b"avx2")}
        self.jobs = {name: ctypes.c_void_p(job) for name, job in jobs.items() if job}

    def check(self, work: str, inputs: Inputs, histogram: Array) -> None:
        truth = true_answer(work, inputs, histogram)
        check(f"OpenCV's {work}", WORKS[work].peer(inputs), truth, 1e-5)
        for name, job in self.jobs.items():
            call = call_for(work, inputs)
            self.library.bench_measure(job, ctypes.byref(call))
            check(f"The {work} of {name}", our_answer(work, call), truth, 1e-12)

    def prepare(self, side: str, work: str, inputs: Inputs) -> Callable[[], Any]:
        if side == "peer":
            return partial(WORKS[work].peer, inputs)
        call = ctypes.byref(call_for(work, inputs))
        if side == "read":
            return partial(self.library.bench_read, call)
        return partial(self.library.bench_measure, self.jobs[side], call)

    def time(self, work: str, scene: Scene, mask: Array) -> dict[str, float]:
        times: dict[str, list[float]] = {side: [] for side in ("read", "peer", *self.jobs)}
        for _ in range(min(max(POOL_BYTES // 4 // scene.frames[0].nbytes, 7), 31)):
            for side, runs in times.items():
                runs.append(microseconds(self.prepare(side, work, scene.next_inputs(work, mask))))
        return {side: median(runs) for side, runs in times.items()}

    def run_scene(self, scene: Scene) -> Iterator[tuple[str, dict[str, float]]]:
        groups = [("", None, list(WORKS))]
        if scene.size.name == "1080p":
            ys, xs = np.indices((scene.size.height, scene.size.width))
            groups.append(("masked ", ((xs // 100 + ys // 100) % 4).astype(np.uint8), MASKED_WORKS))
        for prefix, mask, works in groups:
            histogram = true_histogram(scene.inputs("histogram", mask, 0))
            for work in works:
                self.check(work, scene.inputs(work, mask, 0), histogram)
                yield prefix + work, self.time(work, scene, mask)


def measure(bench: Bench, only: str) -> Iterator[Row]:
    natural = natural_frames()
    memory = np.zeros(POOL_BYTES + 64, np.uint8)
    pool = memory[-memory.ctypes.data % 64 :]
    contents = ["natural", "random", "flat"]
    for size, form, content in itertools.product(SIZES, FORMATS, contents):
        if re.search(only, f"{form} {size.name} {content}"):
            frames = fill(pool, [paint(content, size, form, index, natural) for index in (0, 1)])
            for work, times in bench.run_scene(
                Scene(frames, size, FORMATS[form][0], itertools.count(1))
            ):
                yield Row(work, form, size.name, content, times)


def speedups(rows: list[Row], side: str) -> list[float]:
    return [row.times["peer"] / row.times[side] for row in rows]


def report(rows: list[Row]) -> None:
    sides = list(rows[0].times)
    print("Microseconds of the first 1080p picture, then the speed-up over all pictures and sizes")
    print(f"{'':34}", *(f"{side:>7}" for side in sides), f"{'mean':>7} {'least':>7}")
    for work, form in sorted({row[:2] for row in rows}):
        group = [row for row in rows if row[:2] == (work, form)]
        shown = next((row for row in group if row.size == "1080p"), group[0])
        ratios = speedups(group, "ours")
        times = (f"{shown.times[side]:7.0f}" for side in sides)
        print(
            f"{work + ' ' + form:34}", *times, f"{geometric_mean(ratios):7.2f} {min(ratios):7.2f}"
        )

    headline = [row for row in rows if row.is_headline()]
    if not headline:
        return
    print(f"Geometric mean over the {len(headline)} unmasked 8u and 16u rows:")
    for side in sides[2:]:
        print(f"  {side}: {geometric_mean(speedups(headline, side)):.2f}x")
    print(f"  a bare read, which is the limit: {geometric_mean(speedups(headline, 'read')):.2f}x")
    behind = [r for r in headline if r.times["ours"] > max(r.times["peer"], 1.1 * r.times["read"])]
    print(f"{len(behind)} rows are neither faster nor within 10% of a bare read")
    for row in behind:
        print(" ", *row[:4], *(f"{side} {row.times[side]:.1f}" for side in sides))


def write_csv(path: Path, rows: list[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["work", "size", "content", "peer", "peer_us", "ours_us"])
        for row in filter(Row.is_headline, rows):
            times = (f"{row.times[side]:.2f}" for side in ("peer", "ours"))
            table.writerow(
                [f"CPU {row.work}", row.size, f"{row.form} {row.content}", "OpenCV", *times]
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the module built from cpu-opencv.c")
    parser.add_argument("--csv", type=Path, metavar="FILE")
    parser.add_argument("--only", default="", metavar="REGEX", help='as in "8u C1 1080p flat"')
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    print(f"OpenCV {cv2.__version__}, IPP {cv2.ipp.getIppVersion() if cv2.ipp.useIPP() else 'off'}")
    rows = list(measure(Bench(arguments.library), arguments.only))
    if not rows:
        sys.exit(f"No format, size and picture match {arguments.only}")
    report(rows)
    if arguments.csv:
        write_csv(arguments.csv, rows)


if __name__ == "__main__":
    main()
