#!/usr/bin/env python3
"""How many copies of a video `gst-nppstats watch` keeps up with, and what measuring costs.

    fleet-capacity.py BUILD [VIDEO]      VIDEO defaults to $NPPSTATS_BENCH_VIDEO

VIDEO is H.264 in MP4, at least 25 s long. For example:

    ffmpeg -i CLIP -t 30 -vf scale=1920:1080,fps=30 -c:v libx264 -bf 0 -g 60 -b:v 2M \\
        -an -movflags faststart fleet.mp4

First the streams are decoded as fast as they go, alone and with nppwatch. Then the command gets
them from a web server here, and plays them in real time as it does cameras. It never drops a frame,
so an overload shows as lag: it has kept up if every camera delivered every frame of the window,
none of them half a second late. $NPPSTATS_BENCH_OPTIONS are more options for it, such as --state.
"""

import functools
import http.server
import os
import re
import shlex
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.parse
import urllib.request
from pathlib import Path

BUDGET_SECONDS = 80
SETTLE_SECONDS = 9
WINDOW_SECONDS = 10  # in which each camera takes a picture, if they are wanted
MAX_LAG_SECONDS = 0.5
SKIPPED = 77


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def find(pattern: str, text: str) -> str:
    match = re.search(pattern, text)
    if not match:
        sys.exit(f"Found no '{pattern}' in:\n{text}")
    return match[1]


def flat_out(branch: list[str], streams: int) -> tuple[float, float]:
    """Seconds of wall and of CPU time from the first frames to the last, without the set-up."""
    with subprocess.Popen(
        ["gst-launch-1.0", "--no-position", *branch * streams], stdout=subprocess.PIPE, text=True
    ) as launch:
        marks = [
            (time.monotonic(), cpu_seconds(launch.pid))
            for line in launch.stdout or []
            if line.startswith(("Setting pipeline to PLAYING", "Got EOS"))
        ]
    if launch.returncode != 0:
        sys.exit(f"gst-launch-1.0 failed on {' '.join(branch)}")
    return marks[1][0] - marks[0][0], marks[1][1] - marks[0][1]


def measure_cost(video: str, decoder: str, frames: int, rate: float) -> float:
    """Returns how many streams' worth of frames were decoded and watched each second."""
    on_gpu = decoder.startswith("nv")
    streams = 16 if on_gpu else 2
    memory = "video/x-raw(memory:CUDAMemory)" if on_gpu else "video/x-raw"
    decode = ["filesrc", f"location={video}", *f"! qtdemux ! h264parse ! {decoder}".split()]
    costs = []
    for name, element in [("Decoding alone", ""), ("With nppwatch", "nppwatch max-in-flight=1 !")]:
        wall, cpu = flat_out([*decode, *f"! {memory} ! {element} fakesink".split()], streams)
        costs.append((wall, cpu))
        total = frames * streams
        print(
            f"{name:15} {total / wall:6.0f} frames/s = {total / wall / rate:5.1f} streams, "
            f"{1e6 * cpu / total:5.0f} us of CPU a frame"
        )
    (wall_alone, cpu_alone), (wall, cpu) = costs
    print(
        f"Our share: {1 - wall_alone / wall:.1%} of the time, {1 - cpu_alone / cpu:.1%} of the CPU"
    )
    return frames * streams / wall / rate


def scrape(port: int) -> str:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(f"http://127.0.0.1:{port}/metrics", timeout=5) as reply:
            return str(reply.read().decode())
    except OSError:
        return ""


def column(page: str, metric: str) -> list[float]:
    return [float(value) for value in re.findall(rf"^nppstats_{metric}\S+ (.+)$", page, re.M)]


def worst_lag(page: str, cameras: int) -> float:
    lags = column(page, "lag_seconds")
    return max(lags) if len(lags) == cameras else float("inf")


def observe(pid: int, port: int, cameras: int, rate: float) -> bool:
    started = time.monotonic()
    while worst_lag(scrape(port), cameras) > MAX_LAG_SECONDS / 2:
        if time.monotonic() - started > SETTLE_SECONDS:
            break
        time.sleep(0.25)

    pages, opened, cpu = [scrape(port)], time.monotonic(), cpu_seconds(pid)
    while time.monotonic() - opened < WINDOW_SECONDS:
        time.sleep(0.5)
        pages.append(scrape(port))
    seconds = time.monotonic() - opened
    counts = zip(column(pages[0], "frames_total"), column(pages[-1], "frames_total"), strict=False)
    least = min((last - first for first, last in counts), default=0)
    lag = max(worst_lag(page, cameras) for page in pages)
    kept_up = lag < MAX_LAG_SECONDS and least >= rate * (seconds - MAX_LAG_SECONDS / 2)
    paths = set(re.findall(r'decoder="([^"]+)",backend="(\w+)",memory="(\w+)"', pages[-1]))
    print(
        f"{cameras:4} cameras {'kept up' if kept_up else 'FELL BEHIND'}: slowest "
        f"{least / seconds:.1f} frames/s, worst lag {lag:.2f} s, "
        f"{(cpu_seconds(pid) - cpu) / seconds:.2f} cores, settled in {opened - started:.1f} s, "
        + " and ".join("/".join(path) for path in sorted(paths))
    )
    return kept_up


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 1024

    def handle_error(self, *_: object) -> None:
        """A watcher that is stopped leaves its downloads unfinished."""


def serve(video: Path) -> str:
    """Returns the video's address. As a local file it would not take the cameras' decoders."""
    server = Server(("127.0.0.1", 0), functools.partial(QuietHandler, directory=video.parent))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/{urllib.parse.quote(video.name)}"


def keeps_up(command: str, address: str, cameras: int, rate: float) -> bool:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.NamedTemporaryFile("w") as config:
        config.writelines(f"[{camera}]\nuri={address}\n" for camera in range(cameras))
        config.flush()
        arguments = [command, "watch", "--config", config.name, "--metrics", str(port)]
        arguments += shlex.split(os.environ.get("NPPSTATS_BENCH_OPTIONS", ""))
        with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as watcher:
            try:
                return observe(watcher.pid, port, cameras, rate)
            finally:
                watcher.kill()


def main(build: str, video: str = os.environ.get("NPPSTATS_BENCH_VIDEO", "")) -> int:
    if not video:
        print(__doc__)
        return SKIPPED
    deadline = time.monotonic() + BUDGET_SECONDS
    video, command = str(Path(video).resolve()), f"{build}/tools/gst-nppstats"
    os.environ.update(GST_PLUGIN_PATH=f"{build}/gst", LC_ALL="C", no_proxy="127.0.0.1")
    summary = subprocess.check_output([command, "analyze", video], text=True)
    print(summary.partition("\n\n")[0])
    rate = float(find(r"at (\S+) fps", summary))
    frames = int(find(r"(\d+) measured", summary))
    limit = measure_cost(video, "nvh264dec" if "NVDEC" in summary else "avdec_h264", frames, rate)

    # Bisects, from a first try that leaves some of the limit for catching up after the start.
    address = serve(Path(video))
    good, bad = 0, int(limit) + 1
    cameras = max(int(0.8 * limit), 1)
    while good < cameras < bad and time.monotonic() + SETTLE_SECONDS + WINDOW_SECONDS < deadline:
        good, bad = (cameras, bad) if keeps_up(command, address, cameras, rate) else (good, cameras)
        cameras = max((good + bad) // 2, int(0.75 * bad))
    print(f"Most cameras seen to keep up: {good}")
    return 0 if good else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
