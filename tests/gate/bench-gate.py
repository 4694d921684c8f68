#!/usr/bin/env python3
"""nppgate beside OpenCV's MOG2 and GStreamer's motioncells, on one core, and on a GPU if any.

    bench-gate.py BENCH-GATE

The peers need `pip install opencv-python-headless` and gstreamer1.0-opencv. Each is given the
format that suits it, and is not charged for converting to that. MOG2 gets gray, seeks no shadows,
and is charged only for its mask, without finding areas in it. NPPSTATS_BENCH_VIDEO names a video
whose first frames are timed too.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

HEIGHTS = (360, 720, 1080, 2160)
COLUMNS = ("cpu", "cuda", "motioncells", "MOG2")


def time_mog2(luma: Path, height: int) -> dict[str, float]:
    try:
        import cv2
        import numpy as np
    except ImportError:
        return {}
    cv2.setNumThreads(1)
    subtractor = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
    times = []
    for frame in np.fromfile(luma, np.uint8).reshape(-1, height, height * 16 // 9):
        start = time.thread_time()
        subtractor.apply(frame)
        times.append(1e6 * (time.thread_time() - start))
    return {"MOG2": median(times)}


def report(program: str, height: int, content: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        luma = Path(folder) / "luma"
        output = subprocess.check_output([program, str(height), content, luma], text=True)
        rows = [line.split() for line in output.splitlines()]
        times = {name: float(taken) for name, taken, _ in rows} | time_mog2(luma, height)
    peers = [times[name] for name in ("motioncells", "MOG2") if name in times]
    ratio = f"{min(peers) / times['cpu']:.1f}x" if peers else "-"
    cells = "".join(f"{times[name]:12.1f}" if name in times else f"{'-':>12}" for name in COLUMNS)
    print(f"{height:4}p {Path(content).name:12.12}{float(rows[0][2]):7.0%}{cells}{ratio:>12}")


def main(program: str) -> None:
    print("Microseconds a frame. The ratio is of the faster peer to the CPU backend.")
    print(f"{'passed':>25}" + "".join(f"{name:>12}" for name in (*COLUMNS, "ratio")))
    for height in HEIGHTS:
        for content in filter(None, ("still", "walkers", os.getenv("NPPSTATS_BENCH_VIDEO"))):
            report(program, height, content)


if __name__ == "__main__":
    main(*sys.argv[1:])
