"""compare scores what a viewer would see."""

import math
import struct

from test_films import BT709, LOSSLESS, X264, X265, FilmTest
from test_support import main

EXACT = "flags=bicubic+bitexact+accurate_rnd"
# The first four numbers of an MP4 track's matrix, and the filters that show such a video.
TURNS = {
    (0, 1, -1, 0): "transpose=clock",
    (0, -1, 1, 0): "transpose=cclock",
    (-1, 0, 0, -1): "hflip,vflip",
    (-1, 0, 0, 1): "hflip",
    (1, 0, 0, -1): "vflip",
    (0, 1, 1, 0): "transpose=cclock_flip",
    (0, -1, -1, 0): "transpose=clock_flip",
}


def matrix(a, b, c, d):
    return struct.pack(">9i", a << 16, b << 16, 0, c << 16, d << 16, 0, 0, 0, 1 << 30)


class Conversions(FilmTest):
    def turn(self, source, name, numbers):
        before, _, after = self.contents(source).rpartition(matrix(1, 0, 0, 1))
        return self.write(name, before, matrix(*numbers), after)

    def test_a_turned_video_equals_its_upright_copy(self):
        for depth in ["yuv420p", "yuv420p10le"]:
            self.film("flat.mp4", f"{LOSSLESS} -pix_fmt {depth}", seconds=0.2)
            for numbers, filters in TURNS.items():
                with self.subTest(filters, depth=depth):
                    self.turn("flat.mp4", "turned.mp4", numbers)
                    self.encode("flat.mp4", "upright.mp4", f"-vf {filters} {LOSSLESS}")
                    self.assert_scores(
                        "turned.mp4", "upright.mp4", math.inf, saying=["reference was"]
                    )
        self.assert_scores("upright.mp4", "turned.mp4", math.inf, saying=["distorted video was"])

    def test_chroma_of_422_survives_a_quarter_turn(self):
        self.film("flat.mp4", f"{LOSSLESS} -pix_fmt yuv422p", seconds=0.2)
        self.turn("flat.mp4", "turned.mp4", (0, 1, -1, 0))
        self.encode("turned.mp4", "b.mp4", f"-pix_fmt yuv444p {LOSSLESS}")
        self.assertGreater(self.compare("turned.mp4", "b.mp4")[0], 35)

    def test_a_lost_rotation_or_range_flag_fails_the_gate(self):
        self.turn(self.film("flat.mp4"), "turned.mp4", (-1, 0, 0, -1))
        self.command("compare", "turned.mp4", "flat.mp4", "--min-psnr=35", status=1)
        self.encode("flat.mp4", "full.mp4", "-c copy -bsf:v h264_metadata=video_full_range_flag=1")
        self.command("compare", "full.mp4", "flat.mp4", "--min-psnr=35", status=1)

    def test_size_depth_subsampling_and_range_are_converted_as_ffmpeg_does(self):
        full = "-vf scale=out_range=pc -color_range pc"
        for reference, distorted, filters, saying in [
            ("", "-s 96x54", "160:90", "scaled from 96x54 to 160x90"),
            ("", "-s 320x180", "160:90", "scaled from 320x180 to 160x90"),
            ("-pix_fmt yuv422p10le", "-pix_fmt yuv420p", "iw:ih", "from 4:2:0 to 4:2:2"),
            ("-pix_fmt yuv420p10le", "-pix_fmt yuv420p", "iw:ih", "from 8 to 10 bits"),
            ("", "-pix_fmt yuv444p10le", "iw:ih", "from 10 to 8 bits"),
            (full, "-vf scale=out_range=tv -color_range tv", "out_range=pc", "to full range"),
            ("", full, "out_range=tv", "from full range to limited range"),
            ("-pix_fmt gray", "-pix_fmt yuv420p", "iw:ih", "from 4:2:0 to gray"),
        ]:
            with self.subTest(saying):
                self.film("a.mkv", f"-c:v ffv1 {reference}", seconds=0.4)
                self.encode("a.mkv", "b.mp4", f"{X264} {distorted}")
                own = reference.split()[1] if "pix_fmt" in reference else "yuv420p"
                right = self.psnr("a.mkv", "b.mp4", f"scale={filters}:{EXACT},format={own}")
                # The command and the libraries may be of versions that round a range differently.
                within = 0.3 if "range" in saying else 0.001
                self.assert_scores("a.mkv", "b.mp4", right, within, [saying])

    def test_an_encode_of_pictures_is_compared_in_their_colours_and_order(self):
        self.film("%d.png", "", seconds=0.4)
        for tags, name in [(f"-vf scale=out_color_matrix=bt709 {BT709}", "709"), ("", "601")]:
            self.ffmpeg(f"-framerate 60 -i %d.png {tags} -pix_fmt yuv444p {LOSSLESS} b.mp4")
            psnr, text = self.compare("%d.png", "b.mp4", "--max-unpaired=0")
            self.assertGreater(psnr, 50)
            self.assertIn(f"to RGB with the BT.{name} matrix", text)
            self.assertGreater(self.compare("b.mp4", "%d.png", "--max-unpaired=0")[0], 50)

    def test_one_picture_is_the_reference_of_every_frame(self):
        self.film("a.png", "-frames:v 1")
        self.ffmpeg("-loop 1 -i a.png -frames:v 9 -c:v ffv1 b.mkv")
        self.assert_scores("a.png", "b.mkv", math.inf, saying=["9 pairs; unpaired: 0 reference, 0"])

    def test_a_change_of_matrix_costs_only_its_rounding(self):
        self.film("rgb.mkv", "-vf format=gbrp -c:v ffv1", seconds=0.2)
        spaces = {"bt709": "bt709", "bt601": "smpte170m", "bt2020": "bt2020nc"}
        for depth, scope, least in [("", "tv", 50), ("10le", "tv", 56), ("", "pc", 50)]:
            for name, tag in spaces.items():
                scale = f"scale=out_color_matrix={name}:out_range={scope}:{EXACT}"
                options = f"-vf {scale} -colorspace {tag} -color_range {scope} -c:v ffv1"
                self.encode("rgb.mkv", f"{name}.mkv", f"{options} -pix_fmt yuv444p{depth}")
            for reference, distorted in [("bt709", "bt601"), ("bt601", "bt2020")]:
                psnr, text = self.compare(f"{reference}.mkv", f"{distorted}.mkv")
                self.assertGreater(psnr, least, text)
                self.assertRegex(
                    text, f"BT.{distorted[2:]} matrix to the BT.{reference[2:]} matrix"
                )

    def test_an_untagged_matrix_is_not_guessed_from_the_size(self):
        for size, tags in [("160x90", BT709), ("1280x720", "-colorspace smpte170m")]:
            self.film("a.mp4", f"{LOSSLESS} {tags}", seconds=0.08, size=size)
            self.film("b.mp4", seconds=0.08, size=size)
            self.assertNotIn("Converted", self.assert_scores("a.mp4", "b.mp4", math.inf))

    def test_fields_are_woven_to_meet_an_interlaced_reference(self):
        self.film("a.mkv", "-c:v ffv1", seconds=0.4, size="160x96")
        fields = f"-vf setfield=tff,separatefields {X265}:interlace=tff:lossless=1"
        self.encode("a.mkv", "b.mkv", fields)
        self.assert_scores("a.mkv", "b.mkv", math.inf, saying=["10 pairs", "woven"])
        self.assert_scores("b.mkv", "b.mkv", math.inf, saying=["20 pairs"])

    def test_every_frame_counts_alike_through_changes_of_size_and_depth(self):
        shapes = ["-s 160x90", "-s 64x36", "-pix_fmt yuv420p10le"]
        squares = []
        for n, shape in enumerate(shapes):
            self.film(f"a{n}.ts", f"{LOSSLESS} {shape}", seconds=0.4)
            self.encode(f"a{n}.ts", f"b{n}.ts", f"{X264} -crf {20 + 8 * n}")
            squares.append(10 ** (-self.psnr(f"a{n}.ts", f"b{n}.ts") / 10))
        for side in "ab":
            self.write(f"{side}.ts", *(self.contents(f"{side}{n}.ts") for n in range(3)))
        self.assert_scores("a.ts", "b.ts", -10 * math.log10(sum(squares) / 3), saying=["30 pairs"])


if __name__ == "__main__":
    main()
