#!/usr/bin/env python3
"""Camera recordings from the folder NPPSTATS_TEST_CLIPS: against FFmpeg, and NVDEC against the CPU.

The argument is the class to run. The status is 77 if every test was skipped.
"""

import os
import re
import shutil
import struct
import sys
import unittest
import zlib
from pathlib import Path

from launching import PipelineTest, has_element, summary_of

CLIPS = Path(os.environ.get("NPPSTATS_TEST_CLIPS", "/nonexistent")).resolve()
SINGLES = ("nppsum", "nppnorm", "npphist", "npperror")


def write_mask(path, width, height):
    """Diagonal stripes."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    rows = (b"\0" + bytes(255 * ((x + y) % 50 > 9) for x in range(width)) for y in range(height))
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
        + chunk(b"IDAT" + zlib.compress(b"".join(rows)))
        + chunk(b"IEND")
    )


@unittest.skipUnless(CLIPS.is_dir(), "NPPSTATS_TEST_CLIPS is not set")
class ClipTest(PipelineTest):
    def decode(self, clip, decoder):
        link = self.folder / f"{clip}.mp4"
        if not link.exists():
            link.symlink_to(CLIPS / f"{clip}-detection.mp4")
        return f"filesrc location={link.name} ! qtdemux ! h264parse ! {decoder}"


class AgainstFfmpeg(ClipTest):
    def test_means_extremes_and_differences_agree_with_signalstats(self):
        if not (shutil.which("ffmpeg") and has_element("avdec_h264")):
            self.skipTest("needs FFmpeg and libav")
        element = "nppstats post-messages=false histogram-format=none location=log.jsonl"
        self.launch(f"{self.decode('car', 'avdec_h264')} ! {element} ! fakesink")
        results = self.read_log("log.jsonl")
        self.assertEqual(len(results), 377)
        command = "ffmpeg -nostdin -i car.mp4 -an -vf signalstats,metadata=print -f null -"
        output = self.run_command(command.split())
        names = {"AVG": "mean", "MIN": "min", "MAX": "max", "DIF": "mae"}
        for letter in "yuv":
            for theirs, ours in names.items():
                values = re.findall(rf"signalstats\.{letter.upper()}{theirs}=(\S+)", output)
                for result, value in zip(results, values, strict=True):
                    # FFmpeg prints six digits, and gives the first frame a difference of 0.
                    found = result.get(f"{letter}-{ours}", 0)
                    self.assertAlmostEqual(found, float(value), delta=1e-5 * found)


class OnNvdec(ClipTest):
    def setUp(self):
        super().setUp()
        if not has_element("nvh264dec"):
            self.assertNotEqual(os.environ.get("NPPSTATS_TEST_REQUIRE_GPU"), "1", "no nvh264dec")
            self.skipTest("needs nvh264dec")

    def compare_backends(self, clip, elements, frames):
        """H.264 decodes to the same pixels everywhere."""
        software = "avdec_h264" if has_element("avdec_h264") else "nvh264dec ! video/x-raw"
        for name, decoder, backend in (("gpu", "nvh264dec", "auto"), ("cpu", software, "cpu")):
            chain = " ! ".join(
                f"{element} backend={backend} post-messages=false location={name}{i}.jsonl"
                for i, element in enumerate(elements)
            )
            self.launch(f"{self.decode(clip, decoder)} ! {chain} ! fakesink")
        for i in range(len(elements)):
            on_gpu = self.read_log(f"gpu{i}.jsonl")
            self.assertEqual(len(on_gpu), frames)
            for ours, expected in zip(on_gpu, self.read_log(f"cpu{i}.jsonl"), strict=True):
                expected.update(backend="cuda", memory="cuda", format="NV12")
                expected["duration"] = ours["duration"]
                self.assertEqual(ours, expected, elements[i])

    def test_the_four_elements_read_decoded_frames_in_place(self):
        self.compare_backends("car", SINGLES, 377)

    def test_regions_and_masks_work_on_decoded_frames(self):
        write_mask(self.folder / "mask.png", 768, 432)
        elements = (
            "nppstats grid=16x9 measure=sum+error components=y",
            "nppstats mask=mask.png exclude=0,0,301,41 bins=10",
            "nppstats regions=a=101,51,33,33;b=700,400,99,99 region-histograms=true bins=4",
        )
        self.compare_backends("car", elements, 377)

    def test_references_pair_from_cuda_and_from_system_memory(self):
        references = (
            f"{self.decode('bottle', 'nvh264dec')} ! near.ref "
            f"{self.decode('bottle', 'nvh264dec')} ! video/x-raw ! far.ref"
        )
        output = self.launch(
            f"{self.decode('bottle', 'nvh264dec')} ! "
            "npperror name=near post-messages=false location=near.jsonl ! "
            f"npperror name=far post-messages=false location=far.jsonl ! fakesink {references}"
        )
        self.assertEqual(summary_of(output)["pairs"], 1189)
        for name in ("near.jsonl", "far.jsonl"):
            found = [(r["backend"], r["memory"], r.get("mse")) for r in self.read_log(name)]
            self.assertEqual(found, [("cuda", "cuda", 0)] * 1189)


if __name__ == "__main__":
    outcome = unittest.main(exit=False).result
    if not outcome.wasSuccessful():
        sys.exit(1)
    sys.exit(77 if len(outcome.skipped) >= outcome.testsRun else 0)
