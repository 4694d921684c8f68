"""RTSP cameras: whom watch trusts, and what it says of those that it cannot read."""

import os
import socket
import subprocess

from test_support import CommandTest, free_port, main

STREAM = (
    "videotestsrc is-live=true ! video/x-raw,format=I420,width=160,height=120,framerate=5/1 ! "
    "jpegenc ! rtpjpegpay name=pay0"
)


class Rtsp(CommandTest):
    def setUp(self):
        super().setUp()
        self.need("rtspsrc", "jpegdec")

    def camera(self, *certificate):
        command = [os.environ["RTSP_CAMERA"], 0, STREAM, "admin", "100%", *certificate]
        return f"127.0.0.1:{int(self.start(*command, stdout=subprocess.PIPE).stdout.readline())}"

    def test_a_certificate_is_trusted_for_its_camera_and_each_failure_has_its_cause(self):
        plain, secure = self.camera(), self.camera(self.certificate("own.pem"), "own.pem.key")
        listener = socket.create_server(("127.0.0.1", 0))
        self.addCleanup(listener.close)
        silent = listener.getsockname()[1]
        encrypted = f"rtsps://admin:100%@{secure}/stream"
        cases = {
            "refused": {"uri": f"rtsp://127.0.0.1:{free_port()}/hunter2"},
            "Wrong user name or password": {"uri": f"rtsp://admin:hunter2@{plain}/stream"},
            "asks for a user name": {"uri": f"rtsp://{plain}/stream"},
            "no such stream": {"uri": f"rtsp://admin:100%@{plain}/hunter2"},
            "timed out": {"uri": f"rtsp://127.0.0.1:{silent}/stream", "timeout": 1},
            # GLib refuses to look up a name of this form, so no query leaves the machine.
            "Unknown host": {"uri": "rtsp://127.1/stream"},
            "scheme": {"uri": f"rtsp://{secure}/stream"},
            "self-signed": {"uri": encrypted},
            "not the one": {"uri": encrypted, "certificate": self.certificate("other.pem")},
        }
        watcher = self.watch(cases | {"trusted": {"uri": encrypted, "certificate": "own.pem"}})
        self.wait_for("frames", lambda: watcher.info("trusted"))
        for cause in cases:
            with self.subTest(cause):
                watcher.wait_for_reason(cause, cause)
                self.assertEqual(watcher.sample("frames_total", cause), 0)
        self.terminate(watcher.process)
        self.assertNotIn("hunter2", self.read("log") + self.read("errors"))

    def test_a_file_without_a_certificate_is_refused(self):
        self.certificate("own.pem")
        uri = f"rtsps://127.0.0.1:{free_port()}/"
        for name, cause in [("own.pem.key", "no certificate"), ("gone.pem", "No such file")]:
            self.refuses("watch", uri, "--certificate", name, saying=["--certificate", name, cause])


if __name__ == "__main__":
    main()
