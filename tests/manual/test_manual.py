#!/usr/bin/env python3
"""Runs the commands that the manual shows, and reports each block as TAP.

    test_manual.py ROOT [PAGE...]        by default README.md and docs/*.md

Every ```sh block that has gst-launch-1.0, gst-inspect-1.0 or gst-nppstats as a command is run by
bash. It must exit with 0 and raise no GLib warning. The blocks of a page run in order in one
scratch folder, which starts with the files in INPUTS. A comment on the line above a block changes
that:

    <!-- needs: a GPU -->       Not run. Any reason will do: a camera, a display, root
    <!-- exits: 1 -->           Must exit with this status
    <!-- until stopped -->      Must still be running after three seconds, and end on Ctrl-C
    <!-- file: cameras.ini -->  A block in any language, saved under this name for those below it
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

SECONDS_UNTIL_STOPPED = 3
SECONDS_UNTIL_HUNG = 120
CUT_SHORT_BY_HEAD = 128 + signal.SIGPIPE

PATTERN = "videotestsrc horizontal-speed=4 num-buffers={} ! video/x-raw,format=I420,{}"
VIDEO = PATTERN.format(15, "width=640,height=360,framerate=30/1")
PICTURE = PATTERN.format(1, "width=640,height=360") + " ! videoconvert ! pngenc"
H264 = VIDEO + " ! x264enc speed-preset=ultrafast pass=quant quantizer={} ! h264parse ! {}"
# Half a second of one moving 640x360 picture; encoded.* are worse copies of it.
INPUTS = {
    ("video.mp4", "source.mp4", "reference.mp4"): H264.format(10, "mp4mux"),
    ("encoded.mp4", "distorted.mp4"): H264.format(20, "mp4mux"),
    ("video.mkv", "encoded.mkv"): H264.format(20, "matroskamux"),
    ("still.png", "reference.png", "mask.png"): PICTURE,
}

BLOCK = re.compile(
    r"^(?:<!-- (?P<mark>[^:\n]+)(?:: (?P<value>.+))? -->\n+)?"
    r"```(?P<language>.*)\n(?P<text>(?s:.*?))^```$",
    re.MULTILINE,
)
COMMAND = re.compile(r"(^|[|;&(]) *(\w+=\S+ +)*gst-(launch-1\.0|inspect-1\.0|nppstats) ", re.M)


def make_inputs(folder):
    for (name, *copies), pipeline in INPUTS.items():
        command = ["gst-launch-1.0", "-q", *pipeline.split(), "!", "filesink", f"location={name}"]
        subprocess.run(command, cwd=folder, check=True)
        for copy in copies:
            shutil.copy(folder / name, folder / copy)


def run(script, folder, seconds):
    """Returns the exit status, or None for a script that had to be interrupted, and the output."""
    with subprocess.Popen(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        cwd=folder,
        env=os.environ | {"G_DEBUG": "fatal-warnings"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        start_new_session=True,
    ) as shell:
        try:
            output = shell.communicate(timeout=seconds)[0]
            return shell.returncode, output
        except subprocess.TimeoutExpired:
            os.killpg(shell.pid, signal.SIGINT)
        try:
            return None, shell.communicate(timeout=SECONDS_UNTIL_HUNG)[0]
        except subprocess.TimeoutExpired:
            os.killpg(shell.pid, signal.SIGKILL)
            return -signal.SIGKILL, shell.communicate()[0]


def check_block(block, folder, name):
    """Returns the block's TAP line."""
    seconds, expected = SECONDS_UNTIL_HUNG, 0
    match block["mark"]:
        case "needs":
            return f"ok - {name} # SKIP needs {block['value']}"
        case "exits":
            expected = int(block["value"])
        case "until stopped":
            seconds, expected = SECONDS_UNTIL_STOPPED, None
        case str(mark):
            return f"not ok - {name} has the unknown mark '{mark}'"
    status, output = run(block["text"], folder, seconds)
    if status == expected or (expected == 0 and status == CUT_SHORT_BY_HEAD):
        return f"ok - {name}"
    print(f"{name}:\n{block['text']}{output[-2000:]}", file=sys.stderr)
    return f"not ok - {name} ended with {status}, not {expected}"


def check_page(page, folder):
    text = page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        if block["mark"] == "file":
            (folder / block["value"]).write_text(block["text"], encoding="utf-8")
        elif block["language"] == "sh" and COMMAND.search(block["text"]):
            line = text.count("\n", 0, block.start("text")) + 1
            yield check_block(block, folder, f"{page.name}:{line}")


def main(root, *names):
    if subprocess.run(["gst-inspect-1.0", "--exists", "x264enc"]).returncode != 0:
        print("1..0 # SKIP needs x264enc to make its inputs")
        return
    pages = [*map(Path, names)] or [*Path(root).glob("README.md"), *Path(root).glob("docs/*.md")]
    count = 0
    with tempfile.TemporaryDirectory() as inputs:
        make_inputs(Path(inputs))
        for page in sorted(pages):
            with tempfile.TemporaryDirectory() as scratch:
                shutil.copytree(inputs, scratch, dirs_exist_ok=True)
                for line in check_page(page, Path(scratch)):
                    print(line, flush=True)
                    count += 1
    print(f"1..{count}")


if __name__ == "__main__":
    main(*sys.argv[1:])
