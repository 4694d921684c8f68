"""What watch shows of addresses and of mistaken configurations."""

import re

from test_support import COMMAND, CommandTest, fetch, free_port, main


class Secrets(CommandTest):
    def setUp(self):
        super().setUp()
        self.host = f"127.0.0.1:{free_port()}"

    def test_only_what_is_harmless_is_shown_and_no_two_names_are_one(self):
        names = {
            "/Streaming/Channels/101": "/Streaming/Channels/101",
            "/cam/realmonitor?channel=1&subtype=0": "/cam/realmonitor?channel=1&subtype=0",
            "/h264Preview_01_main": "/h264Preview_01_main",
            "/a?psw=hunter2&passcode=hunter2": "/a?psw=***&passcode=***",
            "/b?Signature=hunter2&X-Odd=hunter2&hunter2": "/b?Signature=***&***&***",
            "/c?pwd=a/hunter2;b&hunter=2&channel=hunter2": "/c?pwd=***&***&channel=***",
            "/user=admin_password=hunter2_channel=1": "/user=***",
            "/live/hunter/4711/1.ts": "/live/***/***/1.ts",
            "/d#hunter2": "/d#***",
            "/hunter2": "/***",
            "/hunter3": "/*** #2",
            "/hunter4": "/*** #3",
        }
        port = free_port()
        uris = [f"rtsp://{self.host}{path}" for path in names]
        watcher = self.start(COMMAND, "watch", *uris, "--timeout=0.1", "-o", "log", "-m", port)
        self.wait_for("events", lambda: len(self.lines("log")) == len(names))
        self.wait_for("errors", lambda: "#3: The connection" in self.read("errors"))
        page = fetch(port, "/metrics")
        self.terminate(watcher)
        self.assertEqual(
            re.findall(r'frames_total{camera="(.*)"}', page),
            [f"rtsp://{self.host}{name}" for name in names.values()],
        )
        self.assertNotIn("hunter", page + self.read("log") + self.read("errors"))

    def test_names_are_the_users_own(self):
        names = ["gate:north@depot", "gate:south@depot", "key=1", "key=2", "see http://wiki/Barn"]
        watcher = self.watch({name: {"uri": f"rtsp://{self.host}/"} for name in names})
        for name in names:
            watcher.wait_for_reason(name, "refused")
            self.assertEqual(watcher.sample("frames_total", name), 0)

    def test_a_mistaken_address_is_not_shown(self):
        for address in [
            f"admin:hunter2@{self.host}/a",
            f"rtsp:/admin:hunter2@{self.host}/a",
            "127.0.0.1/hunter2",
            f"rstp://{self.host}/a?x=hunter2",
            f" rtsp://{self.host}/hunter2",
            "rtsp://admin:hunter2/stream",
            f"rtsp://admin:a/hunter2@{self.host}/a",
            f"rtsp://{self.host}/a?pwd=a@hunter2",
            f"rtsp://{self.host}/a?pwd=a: hunter2",
            f"--uri=rtsp://{self.host}/a?x=hunter2",
            f"--timeout=admin:hunter2@{self.host}",
        ]:
            with self.subTest(address):
                self.assertNotIn("hunter", self.refuses("watch", address, saying=[]))

    def test_a_malformed_line_is_numbered_and_not_quoted(self):
        uri = f"rtsp://{self.host}/a"
        for line, saying in [
            ("hunter2", "line 3"),
            (f"uri {uri}/hunter2", "line 3"),
            ("password hunter2", "line 3"),
            ("[hunter2", "line 3"),
            ("hunter2&x=1", "line 3"),
            ("hunter==", "line 3"),
            ("timeout=5  # the password is hunter2", "comment needs a line of its own"),
            (f"{uri}?psw=hunter2", "before it"),
            ("password=hunter2", 'key "password"'),
            (f"timeout=5 uri={uri}?x=hunter2", 'key "timeout"'),
            (f"mask=admin:hunter2@{self.host}", 'key "mask"'),
            (f"mask={uri}/hunter2", 'key "mask"'),
            (f"certificate={uri}/hunter2", 'key "certificate"'),
            (f"[{uri}?x=hunter2]", "missing"),
        ]:
            with self.subTest(line):
                (self.folder / "c.ini").write_bytes(f"[gate]\r\nuri={uri}\r\n{line}\r\n".encode())
                self.assertNotIn("hunter", self.refuses("watch", "-c", "c.ini", saying=[saying]))

    def test_names_of_files_are_left_alone(self):
        for name in ["take:2@night.mp4", "key=c.mp4"]:
            (self.folder / name).touch()
            self.refuses("analyze", name, saying=[f"gst-nppstats: {name}: "])


if __name__ == "__main__":
    main()
