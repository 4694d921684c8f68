#!/usr/bin/env python3
"""Times `analyze` and `compare` as whole processes, beside the FFmpeg commands for the same jobs.

    whole-files.py BUILD [VIDEO [ENCODE]]

They default to $NPPSTATS_BENCH_VIDEO and $NPPSTATS_BENCH_ENCODE. ENCODE is a copy of VIDEO with the
same size and frames; without it the video is compared with itself.
"""

import math
import os
import re
import resource
import subprocess
import sys
import time

ROUNDS = int(os.environ.get("NPPSTATS_BENCH_ROUNDS", "3"))
SKIPPED = 77


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: list[str]) -> tuple[float, float, str]:
    """Seconds of wall and of CPU time, and all that it printed."""
    started, cpu = time.monotonic(), cpu_seconds()
    text = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    return time.monotonic() - started, cpu_seconds() - cpu, text


def race(name: str, ours: list[str], peer: list[str], figures: tuple[str, str]) -> None:
    """`figures` find a number that both must print."""
    rounds = [(run(ours), run(peer)) for _ in range(ROUNDS)]
    best = [min(side) for side in zip(*rounds, strict=True)]
    found = [float(re.findall(f, side[2])[-1]) for f, side in zip(figures, best, strict=True)]
    if not math.isclose(found[0], found[1], abs_tol=0.002):
        sys.exit(f"{name}: the answers differ: {found}")
    (wall, cpu, _), (peer_wall, peer_cpu, _) = best
    print(
        f"{name:20} {wall:6.2f} s ({cpu:6.2f} s of CPU)   FFmpeg {peer_wall:6.2f} s "
        f"({peer_cpu:6.2f} s of CPU)   {peer_wall / wall:.2f}x",
        flush=True,
    )


def main(
    build: str,
    video: str = os.environ.get("NPPSTATS_BENCH_VIDEO", ""),
    encode: str = os.environ.get("NPPSTATS_BENCH_ENCODE", ""),
) -> int:
    if not video:
        print(__doc__)
        return SKIPPED
    command, encode = f"{build}/tools/gst-nppstats", encode or video
    ffmpeg, nowhere = ["ffmpeg", "-nostdin", "-i"], ["-an", "-f", "null", "-"]
    race(
        "analyze",
        [command, "analyze", video],
        [*ffmpeg, video, "-vf", "signalstats,blackdetect,freezedetect,scdet", *nowhere],
        (r"(\d+) measured", r"frame= *(\d+)"),
    )
    for options in [[], ["--offset=0"]]:
        race(
            " ".join(["compare", *options]),
            [command, "compare", video, encode, *options],
            [*ffmpeg, encode, "-i", video, "-lavfi", "psnr", *nowhere],
            (r"\n  all +(\S+)", r"average:(\S+)"),
        )
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
