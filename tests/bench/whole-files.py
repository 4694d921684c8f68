#!/usr/bin/env python3
"""Times `analyze` and `compare` as whole processes, beside the FFmpeg commands for the same jobs.

    whole-files.py BUILD [VIDEO [ENCODE [MASTER RUNG...]]]

They default to $NPPSTATS_BENCH_VIDEO, $NPPSTATS_BENCH_ENCODE and the names in
$NPPSTATS_BENCH_LADDER. ENCODE is a copy of VIDEO with the same size and frames; without it the
video is compared with itself. The rungs have the frames of MASTER, at any size. Each time is the
least of $NPPSTATS_BENCH_ROUNDS, or for FFmpeg of $NPPSTATS_BENCH_PEER_ROUNDS.
"""

import json
import math
import os
import re
import resource
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

ROUNDS = int(os.environ.get("NPPSTATS_BENCH_ROUNDS", "3"))
PEER_ROUNDS = int(os.environ.get("NPPSTATS_BENCH_PEER_ROUNDS", str(ROUNDS)))
SKIPPED = 77
NOWHERE = ["-an", "-f", "null", "-"]

# Whether our JSON agrees with what FFmpeg said.
Check = Callable[[dict[str, Any], str], bool]


class Run(NamedTuple):
    wall: float
    cpu: float
    text: str


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: list[str]) -> Run:
    started, cpu = time.monotonic(), cpu_seconds()
    text = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    return Run(time.monotonic() - started, cpu_seconds() - cpu, text)


def race(name: str, ours: list[str], peer: list[str], agree: Check) -> None:
    """With a GPU, the job is also timed without it."""
    theirs = min(run(["ffmpeg", "-nostdin", *peer, *NOWHERE]) for _ in range(PEER_ROUNDS))
    for backend in ["auto", "cpu"]:
        own = min(run([*ours, "--json", f"--backend={backend}"]) for _ in range(ROUNDS))
        if not agree(json.loads(own.text), theirs.text):
            sys.exit(f"{name}: the answers differ:\n{own.text}\n{theirs.text}")
        where = "GPU" if re.search('"backend":"cuda"| on NVDEC"', own.text) else "CPU"
        print(
            f"{name:8} {where} {own.wall:6.2f} s ({own.cpu:6.2f} s of CPU)   FFmpeg "
            f"{theirs.wall:6.2f} s ({theirs.cpu:6.2f} s of CPU)   {theirs.wall / own.wall:.2f}x",
            flush=True,
        )
        if where == "CPU":
            break


def same_frames(summary: dict[str, Any], said: str) -> bool:
    return bool(summary["frames"] == int(re.findall(r"frame= *(\d+)", said)[-1]))


def same_scores(summary: dict[str, Any], said: str) -> bool:
    for figure, label, within in [("psnr", "average", 0.002), ("ssim", "All", 1e-5)]:
        found = re.findall(rf"Parsed_{figure}_(\d+) .* {label}:(\S+)", said)
        right = [float(value) for _, value in sorted(found, key=lambda each: int(each[0]))]
        own = [result[figure] or math.inf for result in summary["results"]]
        if not all(math.isclose(a, b, abs_tol=within) for a, b in zip(own, right, strict=True)):
            return False
    return True


def scoring(reference: str, rungs: list[str], conversion: str) -> list[str]:
    """FFmpeg's arguments for the PSNR and SSIM of every rung, with one decoding of each video."""
    # By their times, FFmpeg pairs the wrong frames where a container rounds them.
    count = "settb=1/25,setpts=N"
    chains = [
        f"[{n}:V]{conversion},{count}[d{n}];[0:V]{count}[r{n}];[0:V]{count}[s{n}];"
        f"[d{n}][r{n}]psnr[p{n}];[p{n}][s{n}]ssim"
        for n in range(1, len(rungs) + 1)
    ]
    inputs = [word for name in [reference, *rungs] for word in ["-i", name]]
    return [*inputs, "-lavfi", ";".join(chains)]


def conversion_to(master: str) -> str:
    probe = "ffprobe -v error -select_streams V:0 -show_streams -of json"
    stream = json.loads(subprocess.check_output([*probe.split(), master]))["streams"][0]
    scale = f"scale={stream['width']}:{stream['height']}:flags=bicubic+bitexact+accurate_rnd"
    return f"{scale},format={stream['pix_fmt']}"


def main(
    build: str,
    video: str = os.environ.get("NPPSTATS_BENCH_VIDEO", ""),
    encode: str = os.environ.get("NPPSTATS_BENCH_ENCODE", ""),
    *ladder: str,
) -> int:
    if not video:
        print(__doc__)
        return SKIPPED
    command, encode = f"{build}/tools/gst-nppstats", encode or video
    detectors = ["-i", video, "-vf", "signalstats,blackdetect,freezedetect,scdet"]
    race("analyze", [command, "analyze", video], detectors, same_frames)
    race(
        "compare",
        [command, "compare", video, encode],
        scoring(video, [encode], "null"),
        same_scores,
    )
    if names := list(ladder) or shlex.split(os.environ.get("NPPSTATS_BENCH_LADDER", "")):
        peer = scoring(names[0], names[1:], conversion_to(names[0]))
        race("ladder", [command, "compare", *names], peer, same_scores)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
