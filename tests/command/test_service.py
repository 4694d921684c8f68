"""watch as a service: blocked outputs, signals, being killed, and limits on descriptors."""

import contextlib
import fcntl
import json
import os
import re
import signal
import socket
from datetime import datetime, timezone
from pathlib import Path

from test_support import COMMAND, PATIENCE, CommandTest, fetch, flat, free_port, main, sample

PAGE = 4096
OUTAGE = [("no-signal", "start"), ("no-signal", "end")]


class Service(CommandTest):
    def setUp(self):
        super().setUp()
        self.down = {"uri": f"rtsp://127.0.0.1:{free_port()}/", "timeout": 0.1}

    def full_pipe(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        os.write(writer, b"\n" * fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, PAGE))
        return reader, writer

    def watch_outage(self, **outputs):
        watcher = self.watch({"gate": self.down}, log=None, **outputs)
        self.wait_for("retries", lambda: watcher.sample("reconnections_total", "gate"))
        self.assertEqual(sample(watcher.page(), 'event_active{camera="gate",event="no-signal"}'), 1)
        return watcher.process

    def test_events_that_a_blocked_output_never_took_go_to_standard_error(self):
        process = self.watch_outage(stdout=self.full_pipe()[1])
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 2)
        self.assertRegex(self.read("errors"), r'output is blocked.*\n.*"start".*\n.*"end"')

    def test_it_answers_and_stops_with_both_outputs_blocked(self):
        pipe = self.full_pipe()[1]
        process = self.watch_outage(stdout=pipe, stderr=pipe)
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 2)

    def test_a_reader_that_comes_back_misses_nothing(self):
        reader, writer = self.full_pipe()
        os.set_blocking(writer, False)
        process = self.watch_outage(stdout=writer)
        os.read(reader, PAGE)
        self.terminate(process)
        lines = [json.loads(line) for line in os.read(reader, PAGE).splitlines()]
        self.assertEqual([(line["event"], line["state"]) for line in lines], OUTAGE)

    def test_events_beyond_the_bound_are_counted_and_diverted(self):
        # Stripes that swap on every other frame, so that motion starts or ends in each cell.
        stripes = [bytes(pair) * (64 * 24) + flat(0)[64 * 48 :] for pair in [(40, 200), (200, 40)]]
        self.video("busy.mkv", [stripes[n // 3 % 2] for n in range(3000)], fps=100)
        keys = {"uri": "busy.mkv", "grid": "16x12", "motion-hold": 0}
        watcher = self.watch({"busy": keys}, log=None, stdout=self.full_pipe()[1])
        self.wait_for("overflow", lambda: sample(watcher.page(), "unlogged_events_total"))
        self.wait_for("event", lambda: re.search(r'blocked.*\n{"time".*\n', self.read("errors")))

    def test_sighup_reopens_the_log(self):
        watcher = self.watch({"gate": self.down})
        self.wait_for("event", lambda: self.lines("log"))
        (self.folder / "log").rename(self.folder / "old")
        watcher.process.send_signal(signal.SIGHUP)
        self.wait_for("new log", (self.folder / "log").exists)
        self.terminate(watcher.process)
        self.assertEqual([self.events(n, "gate") for n in ["old", "log"]], [OUTAGE[:1], OUTAGE[1:]])

    def kill_with_events_open(self, watcher, count):
        def saved():
            return [path for path in self.folder.glob("state/open/*/*") if path.stat().st_size]

        self.wait_for("open events", lambda: len(saved()) == len(self.lines("log")) == count)
        watcher.process.kill()
        watcher.process.wait()
        return saved()

    def test_the_next_run_ends_the_events_of_a_killed_one_as_of_its_last_sign_of_life(self):
        stripes = [bytes(pair) * (64 * 24) + flat(0)[64 * 48 :] for pair in [(40, 200), (200, 40)]]
        self.video("busy.mkv", stripes * 500)
        busy = {
            "uri": "busy.mkv",
            "regions": "door=0,0,32,48",
            "ignore": "cut,covered,moved,blurred",
        }
        name = 'Tor "Süd", \\ 1; a=b'
        watcher = self.watch({name: self.down, "NULL": busy}, "--state", "state")
        folder = self.kill_with_events_open(watcher, 2)[0].parent
        (folder / "cut-off.event").write_text("")
        (folder / "torn.event").write_text("open, camera=(string)gate")
        last_alive = datetime(2100, 1, 1, tzinfo=timezone.utc)
        os.utime(folder, (0, last_alive.timestamp()))

        for _ in range(2):
            watcher = self.watch({"other": self.down | {"timeout": 0}}, "--state", "state")
            self.wait_for("metrics", watcher.page)
            self.terminate(watcher.process)
        self.assertEqual(self.events("log", name), OUTAGE)
        self.assertEqual(self.events("log", "NULL"), [("motion", "start"), ("motion", "end")])
        starts = {line["camera"]: line for line in self.lines("log")[:2]}
        for end in self.lines("log")[2:]:
            start = starts[end["camera"]]
            self.assertEqual(end["time"], "2100-01-01T00:00:00.000Z")
            self.assertEqual(
                (end["reason"], end.get("region")), ("interrupted", start.get("region"))
            )
            lasted = last_alive - datetime.strptime(start["time"], "%Y-%m-%dT%H:%M:%S.%f%z")
            self.assertAlmostEqual(end["duration"] / 1e9, lasted.total_seconds(), delta=0.002)
        self.assertEqual(list(self.folder.glob("state/open/*")), [])

    def test_a_second_copy_ends_no_event_of_a_running_watcher(self):
        first = self.watch({"gate": self.down}, "--state", "state")
        self.wait_for("event", lambda: list(self.folder.glob("state/open/*/*")))
        second = self.watch({"gate": self.down | {"timeout": 0}}, "--state", "state")
        self.wait_for("notice", lambda: "running already" in self.read("errors"))
        self.terminate(second.process)
        self.kill_with_events_open(first, 1)

    def test_too_few_descriptors_are_refused_at_the_start(self):
        config = "".join(f"[{n}]\nuri={self.down['uri']}\n" for n in range(200))
        (self.folder / "c.ini").write_text(config)
        process = self.start("prlimit", "--nofile=1024", COMMAND, "watch", "-c", "c.ini", "-o", "o")
        self.assertEqual(process.wait(PATIENCE), 2)
        self.assertRegex(self.read("errors"), r"^[^\n]*descriptors.* 1024.*ulimit -n.*\n$")

    def test_idle_connections_are_bounded_and_dismissed(self):
        watcher = self.watch({"gate": {"uri": "/dev/v4l/unplugged"}})
        self.wait_for("metrics", watcher.page)
        with contextlib.ExitStack() as stack:
            for n in range(300):
                idle = socket.create_connection(("127.0.0.1", watcher.port), PATIENCE)
                stack.enter_context(idle).sendall(b"GET /metrics HTTP/1.1\r\n" * (n % 2))
            self.assertIn("frames_total", fetch(watcher.port, "/metrics"))
            self.assertLess(len(list(Path(f"/proc/{watcher.process.pid}/fd").iterdir())), 80)
            self.assertEqual(idle.recv(1), b"")
        self.terminate(watcher.process)

    def test_the_log_may_be_none_of_the_inputs(self):
        self.video("video", [flat(16)])
        self.launch("videotestsrc num-buffers=1 ! pngenc", "mask")
        self.certificate("trusted")
        (self.folder / "config").write_text("[a]\nuri=video\nmask=mask\ncertificate=trusted\n")
        for name in ["config", "video", "mask", "trusted"]:
            before = (self.folder / name).read_bytes()
            (self.folder / f"{name}.jsonl").hardlink_to(self.folder / name)
            self.refuses("watch", "-c", "config", "-o", f"{name}.jsonl", saying=[name, "input"])
            with (self.folder / name).open("ab") as output:
                process = self.start(COMMAND, "watch", "-c", "config", stdout=output)
            self.assertEqual(process.wait(PATIENCE), 2)
            self.assertEqual((self.folder / name).read_bytes(), before)


if __name__ == "__main__":
    main()
