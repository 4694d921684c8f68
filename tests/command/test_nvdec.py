"""The choice of decoder and of memory, against fake-nvcodec/, whose every sample is 77."""

from test_support import H264, CommandTest, flat, main

FRAMES = [flat(100)] * 20


class Nvdec(CommandTest):
    def setUp(self):
        super().setUp()
        self.need("x264enc", "avdec_h264")
        self.video("a.mp4", FRAMES, f"{H264} ! mp4mux")

    def test_nvdec_is_preferred_and_its_frames_stay_on_the_gpu(self):
        text = self.command("analyze", "a.mp4").stdout
        self.assertRegex(text, r"(?s)decoder nvh264dec.*y +77.00")
        self.assertNotIn("downloads", text)

    def test_cameras_share_one_context(self):
        (self.folder / "c.ini").write_text("".join(f"[{n}]\nuri=a.mp4\n" for n in range(12)))
        text = self.command("watch", "-c", "c.ini").stdout
        self.assertLessEqual(text.count("made a context"), 1)
        self.assertGreaterEqual(text.count("nvdec:"), 12)

    def test_software_takes_over_what_nvdec_refuses_or_fails_at(self):
        self.video("b.mp4", FRAMES, f"videoconvert ! video/x-raw,format=Y42B ! {H264} ! mp4mux")
        self.assertRegex(self.command("analyze", "b.mp4").stdout, r"(?s)avdec_h264.*y +100.00")
        self.environment["FAKE_NVDEC_FAILS"] = "1"
        self.assertRegex(self.command("analyze", "a.mp4").stdout, r"(?s)avdec_h264.*y +100.00")
        self.assertIn("trying software", self.command("watch", "a.mp4").stderr)

    def test_the_cpu_backend_keeps_off_the_gpu(self):
        self.assertNotIn("nvdec:", self.command("analyze", "a.mp4", "--backend=cpu").stdout)

    def test_raw_video_is_rearranged_to_meet_nvdec(self):
        self.video("source.mkv", [flat(78, 79, 80)] * len(FRAMES))
        for files in [("source.mkv", "a.mp4"), ("a.mp4", "source.mkv")]:
            text = self.command("compare", *files).stdout
            self.assertRegex(text, r"y +\S+ +1.0000 .*\n +u +\S+ +4.0000 .*\n +v +\S+ +9.0000 ")


if __name__ == "__main__":
    main()
