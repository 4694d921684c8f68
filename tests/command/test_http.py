"""MJPEG and HLS cameras, over HTTP and HTTPS."""

import shutil
import subprocess

from test_support import CommandTest, free_port, main
from web_camera import PASSWORD, QUIRKS, WebCamera, live_playlist

PICTURE = "videotestsrc num-buffers=1 ! video/x-raw,format=I420,width=320,height=240 ! jpegenc"
SEGMENT_SECONDS, SEGMENTS, RATE = 4, 3, 10


class Http(CommandTest):
    def setUp(self):
        super().setUp()
        self.need("jpegdec")
        self.launch(PICTURE, "picture.jpg")

    def serve(self, certificate=None):
        server = WebCamera(self.folder, certificate)
        self.addCleanup(server.close)
        return server

    def segment(self, name, *options):
        self.need("hlsdemux", "avdec_h264")
        if not shutil.which("ffmpeg"):
            self.skipTest("needs ffmpeg")
        command = (
            f"ffmpeg -v error -f lavfi -i testsrc2=s=160x120:r={RATE} -f lavfi -i sine=r=8000 "
            f"-t {SEGMENTS * SEGMENT_SECONDS} -c:v libx264 -preset veryfast -g {RATE} "
            f"-hls_time {SEGMENT_SECONDS} -hls_list_size 0"
        )
        subprocess.run([*command.split(), *options, name], cwd=self.folder, check=True)
        return self.read(name)

    def test_mjpeg_is_read_however_it_is_framed_and_behind_a_login(self):
        server, secure = self.serve(), self.serve(self.certificate("own.pem"))
        cameras = {quirk: {"uri": server.uri(f"open/{quirk}")} for quirk in QUIRKS}
        cameras |= {
            "basic": {"uri": server.uri("basic/proper", PASSWORD)},
            "digest": {"uri": server.uri("digest/proper?a=1", "s3cr%40t%3A%20100%25")},
            "moved": {"uri": server.uri("digest/to/proper", PASSWORD)},
            "secure": {"uri": secure.uri("basic/proper", PASSWORD), "certificate": "own.pem"},
        }
        watcher = self.watch(cameras, "--min-duration=0.5", "--timeout=60")
        for camera in cameras:
            with self.subTest(camera):
                # The one picture, again and again: anything else in between would be a change.
                self.wait_for(camera, lambda name=camera: self.events("log", name))
                self.assertEqual(self.events("log", camera), [("frozen", "start")])
                self.assertEqual(watcher.info(camera)["size"], "320x240")
                self.assertEqual(watcher.sample("reconnections_total", camera), 0)
        self.terminate(watcher.process)
        self.assertNotIn('"cut"', self.read("log"))

    def test_each_failure_has_its_cause_and_none_of_the_address(self):
        server, secure = self.serve(), self.serve(self.certificate("own.pem"))
        server.pages["page"] = lambda: "<!DOCTYPE html><html><body>Log in</body></html>"
        server.pages["text"] = lambda: "Error: no such channel, sorry"
        cases = {
            "refused": {"uri": f"http://127.0.0.1:{free_port()}/hunter2"},
            "Wrong user name or password": {"uri": server.uri("digest/proper", "hunter2")},
            "asks for a user name": {"uri": server.uri("basic/proper")},
            "no such stream": {"uri": server.uri("open/hunter2?psw=hunter2")},
            "forbidden": {"uri": server.uri("open/403?Signature=hunter2")},
            "busy": {"uri": server.uri("open/503")},
            "not video": {"uri": server.uri("open/page")},
            "is not video": {"uri": server.uri("open/text")},
            "single picture": {"uri": server.uri("open/snapshot")},
            "self-signed": {"uri": secure.uri("open/proper")},
            "not the one": {
                "uri": secure.uri("open/proper"),
                "certificate": self.certificate("other.pem"),
            },
            "TLS": {"uri": server.uri("open/proper").replace("http", "https")},
            "timed out": {"uri": server.uri("open/silent"), "timeout": 1},
        }
        watcher = self.watch(cases)
        for cause in cases:
            with self.subTest(cause):
                self.assertIn(cause, watcher.reason(cause))
        self.terminate(watcher.process)
        self.assertNotIn("hunter2", self.read("log") + self.read("errors"))

    def test_hls_is_healthy_between_segments_and_has_no_signal_once_they_stop(self):
        server, secure = self.serve(), self.serve(self.certificate("own.pem"))
        plain = self.segment("a.m3u8")
        ranges = self.segment("b.m3u8", "-hls_segment_type", "fmp4", "-hls_flags", "single_file")
        server.pages["stalls"] = live_playlist(plain, SEGMENT_SECONDS)
        server.pages["ends"] = live_playlist(plain, SEGMENT_SECONDS, "#EXT-X-ENDLIST\n")
        server.pages["ranges"] = live_playlist(ranges, SEGMENT_SECONDS)
        secure.pages["best"] = live_playlist(plain, SEGMENT_SECONDS)
        secure.pages["master"] = lambda: "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=90000\nbest\n"
        cameras = {name: {"uri": server.uri(f"open/{name}")} for name in server.pages}
        cameras["secure"] = {"uri": secure.uri("digest/master", PASSWORD)}
        watcher = self.watch(cameras, "--timeout=3", "--certificate=own.pem")
        for camera in cameras:
            with self.subTest(camera):
                self.wait_for(camera, lambda name=camera: self.events("log", name))
                self.assertEqual(self.events("log", camera), [("no-signal", "start")])
                self.assertIn("no new segments", watcher.reason(camera))
                # Each once, but for the few that a decoder holds back.
                frames = SEGMENTS * SEGMENT_SECONDS * RATE
                self.assertIn(watcher.sample("frames_total", camera), range(frames - 9, frames + 1))
        self.assertEqual(watcher.sample("reconnections_total", "stalls"), 0)
        self.assertGreater(watcher.sample("reconnections_total", "ends"), 0)
        self.terminate(watcher.process)


if __name__ == "__main__":
    main()
