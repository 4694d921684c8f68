"""The choice of decoder and of memory, against fake-nvcodec/, whose every sample is 77."""

from test_support import H264, CommandTest, flat, main

FRAMES = [flat(100)] * 20


class Nvdec(CommandTest):
    def setUp(self):
        super().setUp()
        self.need("x264enc", "avdec_h264")
        self.video("a.mp4", FRAMES, f"{H264} ! mp4mux")

    def test_cameras_share_one_context(self):
        (self.folder / "c.ini").write_text("".join(f"[{n}]\nuri=a.mp4\n" for n in range(12)))
        text = self.command("watch", "-c", "c.ini").stdout
        self.assertLessEqual(text.count("made a context"), 1)
        self.assertGreaterEqual(text.count("nvdec:"), 12)

    def test_a_decoder_that_outranks_the_others_is_not_used(self):
        self.environment["FAKE_DEEPSTREAM"] = "1"
        text = self.command("watch", "a.mp4").stdout
        self.assertIn("nvdec: stays on the GPU", text)
        self.assertNotIn("BLOCKING", text)
        for line in self.command("watch", "a.mp4", "--backend=cpu").stdout.splitlines():
            self.assertTrue(line.startswith("{"), line)

    def test_software_takes_over_what_nvdec_refuses_or_fails_at(self):
        self.environment["FAKE_NVDEC_FAILS"] = "1"
        self.assertIn("trying software", self.command("watch", "a.mp4").stderr)

    def test_the_cpu_backend_keeps_off_the_gpu(self):
        self.assertNotIn("nvdec:", self.command("watch", "a.mp4", "--backend=cpu").stdout)


if __name__ == "__main__":
    main()
