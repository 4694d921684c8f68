"""MJPEG cameras over HTTP and HTTPS, and why an address gives no video."""

from test_support import free_port, main
from web_camera import PASSWORD, QUIRKS, WebCameraTest

PICTURE = "videotestsrc num-buffers=1 ! video/x-raw,format=I420,width=320,height=240 ! jpegenc"


class Http(WebCameraTest):
    def setUp(self):
        super().setUp()
        self.need("jpegdec")
        self.launch(PICTURE, "picture.jpg")

    def test_mjpeg_is_read_however_it_is_framed_and_behind_a_login(self):
        server, secure = self.serve(), self.serve(self.certificate("own.pem"))
        cameras = {quirk: {"uri": server.uri(f"open/{quirk}")} for quirk in QUIRKS}
        cameras |= {
            "basic": {"uri": server.uri("basic/proper", PASSWORD)},
            "digest": {"uri": server.uri("digest/proper?a=1", "s3cr%40t%3A%20100%25")},
            "moved": {"uri": server.uri("digest/to/proper", PASSWORD)},
            "secure": {"uri": secure.uri("basic/proper", PASSWORD), "certificate": "own.pem"},
        }
        watcher = self.watch(
            cameras, "--min-duration=0.5", "--timeout=0", "--freeze-threshold=1e-4"
        )
        for camera in cameras:
            with self.subTest(camera):
                # The one picture, again and again: anything else in between would be a change.
                self.wait_for(camera, lambda name=camera: self.events("log", name))
                self.assertEqual(self.events("log", camera), [("frozen", "start")])
                self.assertEqual(watcher.info(camera)["size"], "320x240")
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
                watcher.wait_for_reason(cause, cause)
        self.terminate(watcher.process)
        self.assertNotIn("hunter2", self.read("log") + self.read("errors"))


if __name__ == "__main__":
    main()
