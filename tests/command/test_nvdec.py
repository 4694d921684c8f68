"""A camera's choice of decoder and of memory, against fake-nvcodec/, whose every sample is 77."""

from test_support import COMMAND, H264, flat, main
from web_camera import WebCameraTest

FRAMES = [flat(100)] * 20


class Nvdec(WebCameraTest):
    def setUp(self):
        super().setUp()
        self.need("x264enc", "avdec_h264")
        self.video("a.mkv", FRAMES, f"{H264} ! matroskamux")
        self.uri = self.serve().uri("open/a.mkv")

    def play(self, *options, cameras=1):
        """Returns what the watcher has printed once every camera's stream has ended."""
        (self.folder / "c.ini").write_text(
            "".join(f"[{n}]\nuri={self.uri}\n" for n in range(cameras))
        )
        (self.folder / "errors").write_text("")
        with (self.folder / "printed").open("w") as printed:
            watcher = self.start(COMMAND, "watch", "-c", "c.ini", *options, stdout=printed)
        self.wait_for("ends", lambda: self.read("errors").count("trying again") >= cameras)
        self.terminate(watcher)
        return self.read("printed")

    def test_cameras_share_one_context(self):
        text = self.play(cameras=12)
        self.assertLessEqual(text.count("made a context"), 1)
        self.assertGreaterEqual(text.count("nvdec:"), 12)

    def test_a_decoder_that_outranks_the_others_is_not_used(self):
        self.environment["FAKE_DEEPSTREAM"] = "1"
        text = self.play()
        self.assertIn("nvdec: stays on the GPU", text)
        self.assertNotIn("BLOCKING", text)
        for line in self.play("--backend=cpu").splitlines():
            self.assertTrue(line.startswith("{"), line)

    def test_software_takes_over_what_nvdec_fails_at(self):
        self.environment["FAKE_NVDEC_FAILS"] = "1"
        self.play()
        self.assertIn("trying software", self.read("errors"))

    def test_no_installed_decoder_has_a_part_in_reading_a_file(self):
        self.environment["FAKE_DEEPSTREAM"] = "1"
        self.assertRegex(self.command("analyze", "a.mkv").stdout, r"(?s)^File.*y +100.00")
        self.assertNotIn("nvdec:", self.command("watch", "a.mkv").stdout)


if __name__ == "__main__":
    main()
