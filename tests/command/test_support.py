"""What the command's tests share: videos with known samples, and processes that get cleaned up."""

import contextlib
import http.client
import json
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
import unittest
import urllib.request
from pathlib import Path

COMMAND = os.environ["NPPSTATS_COMMAND"]
WIDTH, HEIGHT, FPS = 64, 48, 10
# Only a hung test waits this long.
PATIENCE = 90
SKIPPED = 77
H264 = "x264enc speed-preset=ultrafast pass=quant quantizer=10 key-int-max=10 ! h264parse"


def flat(y, u=128, v=128):
    """An I420 frame."""
    samples = WIDTH * HEIGHT
    return bytes([y]) * samples + bytes([u]) * (samples // 4) + bytes([v]) * (samples // 4)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def fetch(port, path):
    """The page on loopback, or nothing while its server is not ready."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(f"http://127.0.0.1:{port}{path}", timeout=PATIENCE) as reply:
            return reply.read().decode()
    except OSError:
        return ""


def ask(port, path, method="GET", **headers):
    """The status and the body of a request to loopback."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, PATIENCE)) as connection:
        connection.request(method, path, headers=headers)
        reply = connection.getresponse()
        return reply.status, reply.read()


def sample(page, name):
    match = re.search(f"^nppstats_{re.escape(name)} (.+)$", page, re.MULTILINE)
    return float(match[1]) if match else None


def has_elements(*names):
    return all(subprocess.run(["gst-inspect-1.0", "--exists", n]).returncode == 0 for n in names)


class Watcher:
    """A running watch, seen through its metrics and its standard error."""

    def __init__(self, test, process, port):
        self.test, self.process, self.port = test, process, port

    def page(self):
        return fetch(self.port, "/metrics")

    def sample(self, metric, camera):
        return sample(self.page(), f'{metric}{{camera="{camera}"}}')

    def info(self, camera):
        """The labels of stream_info; none while no frames arrive."""
        line = re.search(f'stream_info{{camera="{re.escape(camera)}",(.*)', self.page())
        return dict(re.findall(r'(\w+)="(.*?)"', line[1])) if line else {}

    def reload(self, cameras):
        """Returns what it says of the new configuration."""

        def answers():
            return re.findall("(?:Reloaded|Not reloaded).*", self.test.read("errors"))

        before = len(answers())
        self.test.configure(cameras)
        self.process.send_signal(signal.SIGHUP)
        return self.test.wait_for("reload", lambda: answers()[before:])[0]

    def wait_for_reason(self, camera, cause):
        """Until the camera fails or has no signal for a reason that holds `cause`. Returns it."""

        def reasons():
            errors = re.findall(f"nppstats: {re.escape(camera)}: (.*)", self.test.read("errors"))
            events = [line for line in self.test.lines("log") if line["camera"] == camera]
            given = errors + [event.get("reason", "") for event in events]
            return [reason for reason in given if cause in reason]

        return self.test.wait_for(f"{cause} for {camera}", reasons)[0]


class CommandTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.environment = os.environ | {"G_DEBUG": "fatal-warnings"}

    def need(self, *elements):
        if not has_elements(*elements):
            self.skipTest(f"needs {', '.join(elements)}")

    def launch(self, pipeline, name):
        command = ["gst-launch-1.0", "-q", *pipeline.split(), "!", "filesink", "location=made"]
        subprocess.run(command, cwd=self.folder, check=True, timeout=PATIENCE)
        (self.folder / "made").rename(self.folder / name)
        return name

    def video(self, name, frames, through="matroskamux", fps=FPS):
        (self.folder / "frames").write_bytes(b"".join(frames))
        parser = f"rawvideoparse format=i420 width={WIDTH} height={HEIGHT} framerate={fps}/1"
        return self.launch(f"filesrc location=frames ! {parser} ! {through}", name)

    def command(self, *arguments, status=0):
        result = subprocess.run(
            [COMMAND, *arguments],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def refuses(self, *arguments, saying):
        """The command exits with 2 and one line, which holds every text in `saying`."""
        result = self.command(*arguments, status=2)
        self.assertEqual((result.stdout, result.stderr.count("\n")), ("", 1), result.stderr)
        for text in saying:
            self.assertIn(text, result.stderr)
        return result.stderr

    def start(self, *command, **options):
        """Standard error collects in the file `errors`."""
        with (self.folder / "errors").open("a") as errors:
            process = subprocess.Popen(
                [*map(str, command)],
                cwd=self.folder,
                env=self.environment,
                **{"stderr": errors} | options,
            )
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def configure(self, cameras):
        """`cameras` has each camera's keys under its name."""
        lines = []
        for name, keys in cameras.items():
            lines += [f"[{name}]", *(f"{key}={value}" for key, value in keys.items())]
        (self.folder / "cameras.ini").write_text("\n".join(lines), encoding="utf-8")

    def watch(self, cameras, *arguments, log="log", **options):
        self.configure(cameras)
        port = free_port()
        command = [COMMAND, "watch", "-c", "cameras.ini", "-m", port, *(["-o", log] if log else [])]
        return Watcher(self, self.start(*command, *arguments, **options), port)

    def certificate(self, name, *options):
        """Self-signed and for another host, as a camera's is. Its key is in NAME.key."""
        command = (
            "openssl req -x509 -nodes -subj /CN=IPC -newkey ec -pkeyopt ec_paramgen_curve:P-256"
        )
        arguments = [*command.split(), *options, "-out", name, "-keyout", f"{name}.key"]
        subprocess.run(arguments, cwd=self.folder, check=True, capture_output=True)
        return name

    def terminate(self, process):
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(PATIENCE), 0, self.read("errors"))

    def wait_for(self, what, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            self.assertLess(time.monotonic(), deadline, f"no {what}\n{self.read('errors')}")
            time.sleep(0.1)
        return result

    def read(self, name):
        path = self.folder / name
        return path.read_text(encoding="utf-8") if path.exists() else ""

    def lines(self, name):
        return [json.loads(line) for line in self.read(name).split("\n")[:-1]]

    def events(self, name, camera):
        """The camera's events that have a start and an end."""
        lines = [e for e in self.lines(name) if e["camera"] == camera and e["event"] != "cut"]
        return [(line["event"], line["state"]) for line in lines]


def main():
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        raise SystemExit(1)
    raise SystemExit(SKIPPED if len(result.skipped) >= result.testsRun else 0)
