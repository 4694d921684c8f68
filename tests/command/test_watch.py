"""gst-nppstats watch, on files and on a port where nothing listens."""

import json
import os
import re
import shutil
import socket
import subprocess
import time
from datetime import datetime
from pathlib import Path

from test_support import COMMAND, CommandTest, fetch, flat, free_port, main, sample

DOCS = Path(__file__).resolve().parents[2] / "docs"
BLACK = [("black", "start"), ("black", "end")]


class Watch(CommandTest):
    def setUp(self):
        super().setUp()
        self.video("dark é.mkv", [flat(16)] * 10)

    def test_events_have_the_wall_clock_time_at_which_they_began(self):
        before = time.time()
        text = self.command("watch", "dark é.mkv", "--min-duration=0.8").stdout
        start, end = events = [json.loads(line) for line in text.splitlines()]
        self.assertEqual([(event["event"], event["state"]) for event in events], BLACK)
        self.assertEqual((start["camera"], start["stream-time"]), ("dark é.mkv", 0))
        began, ended = (datetime.fromisoformat(e["time"][:-1] + "+00:00") for e in events)
        self.assertTrue(before - 0.2 < began.timestamp() < ended.timestamp() < time.time() + 0.3)
        self.assertGreater((ended - began).total_seconds(), 0.5)
        self.assertEqual(end["duration"], 10**9)

    def test_the_log_is_appended_to_even_after_a_torn_line(self):
        (self.folder / "log").write_text('{"time":"20')
        for _ in range(2):
            self.command("watch", "dark é.mkv", "--min-duration=0.5", "-o", "log")
        torn, *lines = self.read("log").splitlines()
        self.assertEqual(torn, '{"time":"20')
        self.assertEqual([json.loads(line)["state"] for line in lines], ["start", "end"] * 2)

    def test_a_full_disk_stops_it_and_loses_no_event(self):
        result = self.command(
            "watch", "dark é.mkv", "--min-duration=0.2", "--output=/dev/full", status=2
        )
        self.assertRegex(result.stderr, r"No space left.*\n.*\"black\".*\n.*\"end\"")

    def test_sigterm_ends_open_events_and_metrics_show_them_until_then(self):
        self.video("long.mkv", [flat(16)] * 600, fps=2)
        down = f"rtsp://127.0.0.1:{free_port()}/stream"
        name = 'the "long" \\ one'
        config = f"[{name}]\nuri=long.mkv\nmin-duration=0.5\n[down]\nuri={down}\ntimeout=0.5\n"
        (self.folder / "c.ini").write_text(config)
        port = free_port()
        watcher = self.start(COMMAND, "watch", "-c", "c.ini", "-o", "log", "--metrics", port)
        self.wait_for("two events", lambda: len(self.lines("log")) == 2)
        page = fetch(port, "/metrics")
        label = r'camera="the \"long\" \\ one"'
        self.assertEqual(sample(page, f'event_active{{{label},event="black"}}'), 1)
        self.assertEqual(sample(page, f'event_active{{{label},event="no-signal"}}'), 0)
        self.assertEqual(sample(page, f"level_ratio{{{label}}}"), 0)
        self.assertEqual(sample(page, 'event_active{camera="down",event="no-signal"}'), 1)
        self.assertIsNone(sample(page, 'level_ratio{camera="down"}'))
        if shutil.which("promtool"):
            subprocess.run(["promtool", "check", "metrics"], input=page.encode(), check=True)
        with self.assertRaises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", port)).close()
        self.terminate(watcher)
        self.assertEqual(self.events("log", name), BLACK)
        self.assertEqual(self.events("log", "down"), [("no-signal", "start"), ("no-signal", "end")])

    def test_retries_back_off_and_passwords_stay_out_of_sight(self):
        host, port = f"127.0.0.1:{free_port()}", free_port()
        uris = [f"rtsp://admin:hun@ter2 hunter2@{host}/a", f"rtsp://{host}/b?user=a&pwd=hunter2"]
        watcher = self.start(COMMAND, "watch", *uris, "--timeout=0.1", "-o", "log", "-m", port)
        self.wait_for("back-off", lambda: self.read("errors").count("within 4 s") == 2)
        page = fetch(port, "/metrics")
        self.terminate(watcher)
        self.assertEqual(self.read("errors").count("within 2 s"), 2)
        for text in [page, self.read("log"), self.read("errors")]:
            self.assertIn(f"rtsp://***@{host}/a", text)
            self.assertNotIn("ter2", text)

    def test_a_bad_file_fails_the_run_but_not_the_other_sources(self):
        self.launch("audiotestsrc num-buffers=5 ! wavenc", "a.wav")
        result = self.command("watch", "a.wav", "dark é.mkv", "--min-duration=0.5", status=2)
        self.assertEqual(result.stderr, "gst-nppstats: a.wav: There is no video in it\n")
        self.assertEqual(result.stdout.count('"black"'), 2)

    def test_a_config_is_read_as_people_save_it_and_a_camera_has_the_last_word(self):
        (self.folder / "etc").mkdir()
        (self.folder / "etc/c.ini").write_text(
            '\ufeff# Cameras\r\n[quick] \r\n URI = "../dark é.mkv" \r\nMin_Duration = 0.5 s\r\n\r\n'
            "[Defaults]\r\nmin-duration=0.1\r\n[patient]\r\nuri=../dark é.mkv",
            encoding="utf-8",
        )
        self.command("watch", "--config", "etc/c.ini", "--min-duration=9", "-o", "log")
        self.assertEqual((self.events("log", "quick"), self.events("log", "patient")), (BLACK, []))

    def test_a_bad_config_names_file_camera_and_key(self):
        uri = f"uri=rtsp://admin:hunter2@127.0.0.1:{free_port()}/"
        for text, key, cause in [
            ("grid=4x4", "uri", "missing"),
            ("uri=gone.mkv", "uri", "No such file"),
            (uri.replace("rtsp", "rstp"), "uri", "rstp"),
            (uri.replace("admin:", "admin:a/"), "uri", "%2F"),
            (f"{uri}\n[gate]\n{uri}", "uri", "twice"),
            (f"{uri}\nmask=gone.png", "mask", "No such file"),
            (uri[4:].replace("@", "=@"), "uri", "before it"),
            (f"{uri}\ngird=4x4", "gird", "no such setting"),
            (f"{uri}\nregions=door=1,2,3", "regions", "1,2,3"),
            (f"{uri}\nblack-threshold=0,2", "black-threshold", "0..1"),
            (f"{uri}\ntimeout=5000000000", "timeout", "seconds"),
        ]:
            with self.subTest(text):
                (self.folder / "c.ini").write_text(f"[gate]\n{text}\n")
                saying = [f'c.ini: camera "gate": key "{key}": ', cause]
                self.assertNotIn("hunter2", self.refuses("watch", "-c", "c.ini", saying=saying))
        for text in ["", f"{uri}\n", f"[gate]\n{uri.replace('=', ' ')}\n"]:
            (self.folder / "c.ini").write_text(text)
            self.assertNotIn("hunter2", self.refuses("watch", "-c", "c.ini", saying=["c.ini: "]))

    def test_a_rectangle_outside_the_frame_is_told_and_the_camera_still_watched(self):
        for setting in ["--roi=100,100,20,20", "--regions=door=100,100,20,20"]:
            with self.subTest(setting):
                result = self.command("watch", "dark é.mkv", "--min-duration=0.5", setting)
                self.assertRegex(result.stderr, r"dark é.mkv: Warning: .*100,100,20,20")
                self.assertIn("64x48", result.stderr)
                self.assertEqual(result.stdout.count('"black"'), 2)

    def test_the_manual_names_the_alerts_where_its_own_install_puts_them(self):
        prefix = re.search(r"meson setup .*--prefix=(\S+)", (DOCS / "embedding.md").read_text())[1]
        named = re.search(r"rule_files:\s+- (\S+)", (DOCS / "monitoring.md").read_text())[1]
        plan = json.loads(Path(os.environ["INSTALL_PLAN"]).read_text())["data"]
        (installed,) = (plan[source] for source in plan if source.endswith("/alerts.yml"))
        # Meson 0.61's plan has this folder twice, though it installs to the right one.
        destination = installed["destination"].replace("{datadir}/share", "{datadir}")
        self.assertEqual(named, destination.format(datadir=f"{prefix}/share"))

    def test_scrapes_leave_no_descriptor_open(self):
        port = free_port()
        watcher = self.start(COMMAND, "watch", "/dev/v4l/unplugged", "-o", "log", "-m", port)
        for _ in range(100):
            self.wait_for("metrics", lambda: fetch(port, "/metrics"))
        self.assertLess(len(list(Path(f"/proc/{watcher.pid}/fd").iterdir())), 50)

    def test_a_bad_or_busy_port_is_refused(self):
        with socket.create_server(("127.0.0.1", 0)) as busy:
            for port in ["0", "70000", "http", str(busy.getsockname()[1])]:
                self.refuses("watch", "dark é.mkv", "-m", port, saying=[f"--metrics {port}: "])


if __name__ == "__main__":
    main()
