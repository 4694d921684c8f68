"""V4L2 devices, against fake-v4l2.c, which starts in YUYV at 320x240 and 10 frames a second."""

import os

from test_support import CommandTest, main


class Device(CommandTest):
    def setUp(self):
        super().setUp()
        self.need("v4l2src", "jpegdec")
        self.launch("videotestsrc num-buffers=1 ! video/x-raw,width=640,height=480 ! jpegenc", "j")
        (self.folder / "device").symlink_to("/dev/zero")
        self.uri = f"v4l2://{self.folder}/device"
        self.environment |= {
            "LD_PRELOAD": f"{os.environ.get('LD_PRELOAD', '')} {os.environ['FAKE_V4L2']}",
            "ASAN_OPTIONS": f"{os.environ.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0",
            "FAKE_V4L2_JPEG": str(self.folder / "j"),
        }

    def capture(self, **keys):
        """The decoder, the size, and the rate that the device was set to."""
        watcher = self.watch({"webcam": {"uri": self.uri} | keys})
        info = self.wait_for("frames", lambda: watcher.info("webcam"))
        self.terminate(watcher.process)
        return info["decoder"], info["size"], self.read("rate")

    def test_a_device_is_left_in_its_own_mode(self):
        self.assertEqual(self.capture(), ("", "320x240", "10"))

    def test_a_mode_changes_only_what_it_names(self):
        for mode, expected in [
            ("MJPG, 640 x 480 @ 30 fps", ("jpegdec", "640x480", "30")),
            ("160x120", ("", "160x120", "10")),
            ("5", ("", "320x240", "5")),
        ]:
            with self.subTest(mode):
                self.assertEqual(self.capture(mode=mode), expected)

    def test_a_mode_that_the_device_lacks_brings_a_list_of_those_it_has(self):
        watcher = self.watch({"webcam": {"uri": self.uri}}, "--mode=1920x1080")
        reason = watcher.wait_for_reason("webcam", "no such mode")
        for text in ["mjpeg 640x480@30", "yuyv 160x120@30"]:
            self.assertIn(text, reason)

    def test_a_malformed_mode_is_refused(self):
        for mode in ["big", "640x", "0x0", "30 60", "mjpeg yuyv", "640x480x3"]:
            self.refuses("watch", self.uri, "--mode", mode, saying=["--mode: ", "1280x720@30"])

    def test_an_unplugged_device_is_called_that(self):
        (self.folder / "device").unlink()
        self.watch({"webcam": {"uri": self.uri}}).wait_for_reason("webcam", "plugged in")


if __name__ == "__main__":
    main()
