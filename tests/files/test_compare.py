"""gst-nppstats compare."""

import math
import re

from test_support import H264, CommandTest, flat, main

RAMP = [flat(50 + 5 * index) for index in range(20)]


def psnr(mean_square):
    return 10 * math.log10(255**2 / mean_square)


class Compare(CommandTest):
    def setUp(self):
        super().setUp()
        self.video("source.mkv", RAMP)

    def test_psnr_is_that_of_the_mean_square_and_the_worst_frames_lead(self):
        errors = [0] * 12 + [3, 1, 9, 2, 7, 0, 5, 4]
        self.video("b.mkv", [flat(50 + 5 * i + error, 128, 130) for i, error in enumerate(errors)])
        text = self.command("compare", "source.mkv", "b.mkv", "-o", "o.jsonl", "-p", "p.png").stdout
        luma = sum(error**2 for error in errors) / len(errors)
        self.assertRegex(text, rf"y +{psnr(luma):.3f} .*\n +u +inf .*\n +v +{psnr(4):.3f} ")
        self.assertRegex(text, rf"all +{psnr((4 * luma + 4) / 6):.3f} ")
        self.assertEqual(re.findall(r"frame (\d+)", text), ["14", "16", "18", "19", "12"])
        self.assertEqual([line["y-diff-inf"] for line in self.lines("o.jsonl")], errors)
        self.assertTrue((self.folder / "p.png").exists())

    def test_min_psnr_sets_the_exit_status(self):
        self.video("b.mkv", [flat(51 + 5 * index, 129, 129) for index in range(20)])
        self.command("compare", "source.mkv", "b.mkv", "--min-psnr", "48.13")
        failed = self.command("compare", "source.mkv", "b.mkv", "--min-psnr", "48.14", status=1)
        self.assertIn("48.131 dB", failed.stderr)

    def test_unpaired_frames_are_counted_on_each_side(self):
        self.video("half.mkv", RAMP[::2], fps=5)
        text = self.command("compare", "source.mkv", "half.mkv", "-p", "p.png").stdout
        self.assertIn("10 pairs; unpaired: 10 reference, 0 distorted", text)
        self.assertIn("Every pair is identical", text)
        text = self.command(
            "compare", "half.mkv", "source.mkv", "--max-unpaired=9", status=1
        ).stdout
        self.assertIn("10 pairs; unpaired: 0 reference, 10 distorted", text)

    def test_another_layout_of_the_same_samples_is_identical(self):
        picture = "videotestsrc num-buffers=3 ! video/x-raw,format=I420"
        self.launch(f"{picture} ! matroskamux", "a.mkv")
        swap = "videoconvert chroma-mode=none ! video/x-raw,format=YV12"
        self.launch(f"{picture} ! {swap} ! matroskamux", "b.mkv")
        self.assertIn("Every pair is identical", self.command("compare", "a.mkv", "b.mkv").stdout)

    def test_a_stream_that_starts_after_zero_pairs_from_its_first_frame(self):
        self.need("x264enc", "avdec_h264", "mpegtsmux")
        self.video("b.ts", RAMP, f"{H264} ! mpegtsmux")
        for files in [("source.mkv", "b.ts"), ("b.ts", "source.mkv")]:
            self.command("compare", *files, "--min-psnr=45", "--max-unpaired=0")

    def test_the_bad_file_of_the_two_is_named(self):
        whole = (self.folder / "source.mkv").read_bytes()
        (self.folder / "cut.mkv").write_bytes(whole[: len(whole) // 2])
        for files in [("source.mkv", "cut.mkv"), ("cut.mkv", "source.mkv")]:
            self.assertIn("cut.mkv: It is trunc", self.command("compare", *files, status=2).stderr)
        self.refuses("compare", "gone.mkv", "source.mkv", saying=["gone.mkv: ", "No such file"])


if __name__ == "__main__":
    main()
