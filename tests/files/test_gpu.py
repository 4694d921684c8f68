"""NVDEC keeps frames on the GPU, and changes no figure."""

import os

from test_films import LOSSLESS, X264, X265, FilmTest
from test_support import main

SIZE = "320x180"
CROPPED = "-bsf:v h264_metadata=crop_left=6:crop_top=4:crop_bottom=14"


class Gpu(FilmTest):
    def setUp(self):
        super().setUp()
        if not os.environ.get("NPPSTATS_TEST_REQUIRE_GPU"):
            self.skipTest("needs a GPU")

    def both_ways(self, *arguments):
        """Checks that the log is that of the CPU, and returns the summary."""
        logs = []
        for backend in ["cpu", "auto"]:
            result = self.command(*arguments, "-o", "log.jsonl", "--backend", backend)
            self.assertEqual(result.stderr, "")
            self.assertFalse(backend == "cpu" and "NVDEC" in result.stdout)
            where = dict.fromkeys(["backend", "memory", "format"])
            logs.append([row | where for row in self.lines("log.jsonl")])
        self.assertEqual(*logs)
        return result.stdout

    def test_the_exact_codecs_are_decoded_and_measured_on_the_gpu(self):
        for name, options in [
            ("a.mp4", X264),
            ("b.mp4", f"{X264} {CROPPED}"),
            ("c.mp4", f"{X264} -flags +ildct+ilme -pix_fmt yuvj420p"),
            ("a.mkv", X265),
            ("b.mkv", f"{X265} -pix_fmt yuv420p10le"),
            ("c.mkv", f"{X265} -pix_fmt yuv444p"),
            ("a.webm", "-c:v libvpx-vp9 -deadline realtime"),
        ]:
            with self.subTest(options):
                text = self.both_ways("analyze", self.film(name, options, size=SIZE))
                self.assertRegex(text, r"on NVDEC\nBackend +cuda, on frames in cuda memory")

    def test_software_takes_what_nvdec_cannot_or_would_change(self):
        for options in [
            f"{X264} -s 16x16",
            f"{X264} -pix_fmt yuv422p",
            f"{X264} -pix_fmt yuv420p10le",
            f"{X265} -pix_fmt yuv444p10le",
            f"{X265}:interlace=tff",
            "-c:v mpeg2video",
        ]:
            with self.subTest(options):
                text = self.both_ways("analyze", self.film("a.mkv", options, 0.4, SIZE))
                self.assertNotIn("NVDEC", text)

    def test_a_stream_may_leave_the_gpu_and_come_back(self):
        kinds = ["", "-s 640x360", "-s 16x16", "-pix_fmt yuv422p", "-pix_fmt yuv420p10le", ""]
        parts = [self.film(f"{n}.ts", f"{X264} {kind}", 0.4, SIZE) for n, kind in enumerate(kinds)]
        self.write("all.ts", *map(self.contents, parts))
        self.assertIn("60 measured", self.both_ways("analyze", "all.ts"))
        self.assertIn(
            "60 pairs", self.both_ways("compare", "all.ts", self.film("b.mp4", X264, 2.4))
        )

    def test_compare_downloads_only_what_it_converts(self):
        for depth, codec in [("yuv420p", X264), ("yuv420p10le", X265)]:
            self.film("a.y4m", f"-pix_fmt {depth} -strict -1", 0.6, SIZE)
            self.encode("a.y4m", "a.mp4", f"{codec} -crf 10")
            self.encode("a.y4m", "b.mp4", codec)
            self.encode("a.y4m", "small.mp4", f"{codec} -s 256x144")
            self.encode("a.y4m", "deep.mp4", f"{LOSSLESS} -pix_fmt yuv422p10le")
            for reference in ["a.y4m", "a.mp4"]:
                self.assertIn("in cuda memory", self.both_ways("compare", reference, "b.mp4"))
                self.assertIn("scaled", self.both_ways("compare", reference, "small.mp4"))
            self.both_ways("compare", "b.mp4", "a.y4m")
            self.both_ways("compare", "deep.mp4", "b.mp4")

    def test_a_real_camera_gives_the_same_figures(self):
        text = self.both_ways("analyze", self.clip("car-detection.mp4"))
        self.assertRegex(text, r"on NVDEC\n.*cuda memory\nFrames +377 ")


if __name__ == "__main__":
    main()
