"""Mosquitto on loopback, and its own clients to see what it is told."""

import contextlib
import json
import shutil
import socket
import subprocess

from test_support import PATIENCE, free_port


class Broker:
    """It keeps nothing across a restart."""

    def __init__(self, test, *settings, client=()):
        if not shutil.which("mosquitto") or not shutil.which("mosquitto_sub"):
            test.skipTest("needs Mosquitto and its clients")
        self.test, self.port = test, free_port()
        self.uri = f"mqtt://127.0.0.1:{self.port}"
        self.client = ["-h", "127.0.0.1", "-p", str(self.port), *client]
        lines = ["user root", "log_dest none", f"listener {self.port} 127.0.0.1"]
        lines += settings or ["allow_anonymous true"]
        (test.folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")

    def is_listening(self):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False

    def start(self):
        self.process = self.test.start("mosquitto", "-c", "mosquitto.conf")
        self.test.wait_for("broker", self.is_listening)
        with (self.test.folder / "heard").open("a") as heard:
            topics = ["-t", "nppstats/#", "-t", "test", "-F", "%t %x"]
            self.listener = self.test.start("mosquitto_sub", *self.client, *topics, stdout=heard)
        self.flush()
        return self

    def flush(self):
        """Until the listener has heard all that came before."""
        before = len(self.heard("test"))
        self.test.wait_for("echo", lambda: self.send("test", "x") or self.heard("test")[before:])

    def kill(self):
        self.flush()
        for process in [self.listener, self.process]:
            process.kill()
            process.wait()

    def run(self, program, *arguments):
        command = [program, *self.client, *arguments]
        return subprocess.run(
            command, cwd=self.test.folder, capture_output=True, text=True, timeout=PATIENCE
        ).stdout

    def send(self, topic, text, *options):
        self.run("mosquitto_pub", "-t", topic, "-m", text, "-q", "1", *options)

    def messages(self, text):
        lines = [line.split(" ") for line in text.split("\n")[:-1]]
        return [(topic, bytes.fromhex(payload)) for topic, payload in lines]

    def heard(self, wanted=None):
        messages = self.messages(self.test.read("heard"))
        return [payload for topic, payload in messages if topic == wanted] if wanted else messages

    def events(self, camera):
        """Without the repeats that a lost connection may cause."""
        return [json.loads(text) for text in dict.fromkeys(self.heard(f"nppstats/{camera}/event"))]

    def retained(self):
        return dict(
            self.messages(
                self.run("mosquitto_sub", "-t", "#", "-F", "%t %x", "-W", "1", "--retained-only")
            )
        )

    def wait_for(self, topic, payload):
        self.test.wait_for(
            f"{payload} on {topic}", lambda: self.heard(topic)[-1:] == [payload.encode()]
        )

    def status_topic(self, camera):
        owners = self.test.wait_for("owner", lambda: self.heard(f"nppstats/{camera}/watcher"))
        return f"nppstats/watcher.{owners[-1].decode()}/status"
