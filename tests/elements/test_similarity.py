#!/usr/bin/env python3
"""The similarity property against FFmpeg's ssim filter, and against scores from libvmaf."""

import csv
import math
import os
import random
import re
import shutil
import struct
import unittest

from launching import PipelineTest, summary_of

FRAMES = 2
BACKENDS = ["cpu"] + (["cuda"] if os.environ.get("NPPSTATS_TEST_REQUIRE_GPU") == "1" else [])
# FFmpeg prints six places.
TOLERANCE = 2e-6
# GStreamer's name; FFmpeg's for the same bytes, and for the planes that its filter takes.
FORMATS = [
    ("i420", "yuv420p", "yuv420p"),
    ("nv12", "nv12", "yuv420p"),
    ("yuy2", "yuyv422", "yuv422p"),
    ("rgb", "rgb24", "gbrp"),
    ("bgrx", "bgr0", "gbrp"),
    ("gray8", "gray", "gray"),
    ("p010-10le", "p010le", "yuv420p10le"),
    ("i422-10be", "yuv422p10be", "yuv422p10le"),
    ("y444-12le", "yuv444p12le", "yuv444p12le"),
    ("gray16-le", "gray16le", "gray16le"),
]


def draw(width, height, depth, seed):
    """Waves and a flat bright corner; and the same in coarse steps, with grain. All in integers."""
    grain = random.Random(seed)
    reference, distorted = [], []
    for y in range(height):
        for x in range(width):
            wave = 20 + abs((3 * x + y) % 200 - 100) + abs((x * y // 64 + seed) % 90 - 45) * 2
            is_flat = x < width // 3 and y < height // 3
            value = (235 if is_flat else wave) << 8
            reference.append(value >> 16 - depth)
            noise = 0 if is_flat else grain.getrandbits(12)
            distorted.append((value // 3000 * 3000 + noise) >> 16 - depth)
    form = f"<{len(reference)}{'B' if depth == 8 else 'H'}"
    return struct.pack(form, *distorted), struct.pack(form, *reference)


class SimilarityTest(PipelineTest):
    def score(self, form, size, properties, backend="cpu", element="npperror", log="log.jsonl"):
        """Compares the files a and b, and returns the summary."""
        parse = f"rawvideoparse format={form} width={size[0]} height={size[1]}"
        return summary_of(
            self.launch(
                f"filesrc location=a ! {parse} ! {element} name=e backend={backend} {properties} "
                f"location={log} append=false ! fakesink filesrc location=b ! {parse} ! e.ref"
            )
        )

    def results(self, form, size, properties, backend="cpu"):
        self.score(form, size, properties, backend)
        return self.read_log("log.jsonl")

    def write_gray(self, size, depth=8):
        for name, samples in zip("ab", draw(*size, depth, seed=1), strict=True):
            (self.folder / name).write_bytes(samples)


@unittest.skipUnless(shutil.which("ffmpeg"), "needs FFmpeg")
class AgainstFfmpeg(SimilarityTest):
    SIZE = (184, 106)

    def make(self, stored):
        source = "testsrc2=s={}x{},format=yuv444p16le".format(*self.SIZE)
        damage = "gblur=sigma=0.8,noise=alls=9:allf=t"
        self.run_command(
            f"ffmpeg -nostdin -y -filter_complex {source},split[x][b];[x]{damage}[a]".split()
            + [
                word
                for name in "ab"
                for word in (
                    f"-map [{name}] -frames {FRAMES} -pix_fmt {stored} -f rawvideo {name}".split()
                )
            ]
        )

    def judge(self, stored, planar, crop="null"):
        """FFmpeg's figures under our names: those of each frame, and then their means."""
        raw = "-f rawvideo -pix_fmt {} -s {}x{} -i".format(stored, *self.SIZE)
        chain = f"format={planar},{crop}"
        output = self.run_command(
            f"ffmpeg -nostdin -nostats -cpuflags 0 {raw} a {raw} b -lavfi "
            f"[0]{chain}[a];[1]{chain}[b];[a][b]ssim=f=stats -f null -".split()
        )
        lines = (self.folder / "stats").read_text().splitlines() + re.findall("SSIM .*", output)
        return [
            {
                "ssim" if name == "All" else f"{name.lower()}-ssim": float(value)
                for name, value in re.findall(r"\b([YUVRGB]|All):([\d.]+)", line)
            }
            for line in lines
        ]

    def assert_figures(self, ours, theirs):
        self.assertGreaterEqual(len(theirs), 2)
        for name, value in theirs.items():
            self.assertAlmostEqual(ours[name], value, delta=TOLERANCE, msg=name)

    def test_frames_and_their_summary_score_alike_in_every_layout(self):
        for form, stored, planar in FORMATS:
            self.make(stored)
            judged = self.judge(stored, planar)
            for backend in BACKENDS:
                with self.subTest(form=form, backend=backend):
                    summary = self.score(form, self.SIZE, "similarity=ssim", backend)
                    results = [*self.read_log("log.jsonl"), summary]
                    for ours, theirs in zip(results, judged, strict=True):
                        self.assert_figures(ours, theirs)

    def test_a_roi_and_a_region_score_as_their_crops(self):
        self.make("nv12")
        roi = self.judge("nv12", "yuv420p", "crop=90:62:18:6")[0]
        door = self.judge("nv12", "yuv420p", "crop=42:34:130:50")[0]
        for backend in BACKENDS:
            for more in ("", "grid=3x2", "grid=3x2 region-histograms=true"):
                properties = f"similarity=ssim roi=18,6,90,62 regions=door=130,50,42,34 {more}"
                self.score("nv12", self.SIZE, properties, backend, "nppstats")
                result = self.read_log("log.jsonl")[0]
                self.assert_figures(result, roi)
                self.assert_figures({n: v[-1] for n, v in result["regions"].items()}, door)

    def test_a_cell_has_the_windows_centred_in_it(self):
        self.make("gray")
        # Of 4x2 cells, r1c1 has the centres from 48 to 88 across and from 56 to 100 down.
        cell = self.judge("gray", "gray", "crop=48:52:44:52")[0]
        for backend in BACKENDS:
            result = self.results("gray8", self.SIZE, "similarity=ssim grid=4x2", backend)[0]
            self.assert_figures({n: v[5] for n, v in result["regions"].items()}, cell)

    def test_excluded_pixels_take_their_windows_with_them(self):
        self.make("yuv420p")
        rest = self.judge("yuv420p", "yuv420p", "crop=184:82:0:24")[0]
        for backend in BACKENDS:
            results = self.results("i420", self.SIZE, "similarity=ssim exclude=0,0,184,24", backend)
            self.assert_figures(results[0], rest)


class AgainstLibvmaf(SimilarityTest):
    # float_ms_ssim of libvmaf (commit 86da14d) for the same pictures.
    SCORES = (
        ("gray8", 8, (176, 176), 0.977536),
        ("gray8", 8, (332, 187), 0.986922),
        ("gray16-le", 16, (250, 201), 0.984893),
    )

    def test_ms_ssim_has_its_scores(self):
        for form, depth, size, theirs in self.SCORES:
            self.write_gray(size, depth)
            for backend in BACKENDS:
                summary = self.score(form, size, "similarity=ms-ssim", backend)
                self.assertAlmostEqual(summary["ms-ssim"], theirs, delta=2e-5)
                self.assertEqual(self.read_log("log.jsonl")[0]["ms-ssim"], summary["ms-ssim"])
                self.assertNotIn("ssim", summary)

    def test_excluded_pixels_change_nothing(self):
        size = (400, 180)
        properties = "similarity=ssim+ms-ssim exclude=0,0,40,1"
        for backend in BACKENDS:
            self.write_gray(size)
            before = self.score("gray8", size, properties, backend)
            with (self.folder / "a").open("r+b") as file:
                file.write(bytes(40))
            after = self.score("gray8", size, properties, backend)
            self.assertEqual((after["ssim"], after["ms-ssim"]), (before["ssim"], before["ms-ssim"]))


class Fields(SimilarityTest):
    def fields(self, form, width, height, properties="similarity=ssim+ms-ssim"):
        """Those of similarity in the second result, which the summary must have too."""
        output = self.launch(
            f"videotestsrc num-buffers=2 ! video/x-raw,format={form},width={width},height={height} "
            f"! nppstats {properties} location=log.jsonl append=false ! fakesink"
        )
        first, second, summary = (
            [name for name in result if "ssim" in name]
            for result in [*self.read_log("log.jsonl"), summary_of(output)]
        )
        self.assertEqual(first, [], "the first frame has no reference")
        self.assertEqual(summary, second)
        return second

    def test_there_are_none_by_default(self):
        self.assertEqual(self.fields("I420", 176, 176, ""), [])

    def test_a_picture_too_small_for_one_lacks_it(self):
        each = ["y-ssim", "u-ssim", "v-ssim", "ssim"]
        self.assertEqual(self.fields("I420", 176, 176), [*each, "ms-ssim"])
        self.assertEqual(self.fields("I420", 176, 175), each)
        self.assertEqual(self.fields("I420", 15, 15), each)
        self.assertEqual(self.fields("I420", 14, 200), ["y-ssim"])
        self.assertEqual(self.fields("I420", 200, 7), [])

    def test_ms_ssim_needs_luma(self):
        self.assertEqual(self.fields("RGB", 176, 176, "similarity=ms-ssim"), [])
        self.assertEqual(self.fields("YUY2", 176, 176, "similarity=ms-ssim components=u"), [])

    def test_they_come_without_the_other_differences(self):
        properties = "similarity=ssim measure=sum grid=2x2"
        self.assertEqual(self.fields("GRAY8", 32, 32, properties), ["y-ssim", "ssim"])
        self.assertNotIn("psnr", self.read_log("log.jsonl")[1])

    def test_equal_pictures_score_one(self):
        self.write_gray((200, 180))
        shutil.copy(self.folder / "a", self.folder / "b")
        for backend in BACKENDS:
            summary = self.score("gray8", (200, 180), "similarity=ssim+ms-ssim", backend)
            self.assertEqual((summary["ssim"], summary["ms-ssim"]), (1, 1))

    def test_a_csv_log_has_them_for_the_frame_and_its_regions(self):
        self.write_gray((200, 180))
        properties = "similarity=ssim+ms-ssim regions=door=0,90,50,50;dot=0,0,7,7"
        summary = self.score("gray8", (200, 180), properties, log="log.csv")
        with (self.folder / "log.csv").open() as file:
            frame, door, dot = csv.DictReader(file)
        for name in ("y-ssim", "ssim", "ms-ssim"):
            self.assertTrue(math.isclose(float(frame[name]), summary[name]))
        self.assertLess(float(door["ssim"]), 1)
        self.assertEqual((door["ms-ssim"], dot["y-ssim"], dot["ssim"]), ("", "", ""))


if __name__ == "__main__":
    unittest.main()
