#!/usr/bin/env python3
"""At and past the limits, with 1 GB of address space."""

import resource
import unittest
import zlib

from launching import PipelineTest, summary_of


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def cap_work():
    """Tells a stall from a wait: this is CPU time, and fifty times what is needed."""
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


def pipeline(video, properties):
    return (
        f"videotestsrc num-buffers=2 pattern=white ! video/x-raw,{video} ! "
        f"nppstats backend=cpu post-messages=false attach-meta=true {properties} ! fakesink"
    )


class Limits(PipelineTest):
    def test_the_largest_region_histograms_fit(self):
        video = "format=I420,width=1920,height=1080"
        output = self.launch(
            pipeline(video, "grid=127x43 region-histograms=true"), preexec_fn=cap_memory
        )
        self.assertEqual(summary_of(output)["y-median"], 235)

    def test_the_largest_grid_fits(self):
        video = "format=I420,width=1920,height=1080"
        output = self.launch(pipeline(video, "grid=256x256"), preexec_fn=cap_memory)
        self.assertEqual(summary_of(output)["y-median"], 235)

    def test_the_text_in_a_mask_is_never_inflated(self):
        video = "format=GRAY8,width=64,height=36"
        self.launch(
            f"videotestsrc num-buffers=1 pattern=white ! video/x-raw,{video} ! pngenc ! "
            "filesink location=mask.png"
        )
        body = b"zTXtComment\0\0" + zlib.compress(b"a" * 7_900_000)
        text = (len(body) - 4).to_bytes(4, "big") + body + zlib.crc32(body).to_bytes(4, "big")
        mask = self.folder / "mask.png"
        png, header_end = mask.read_bytes(), 33
        mask.write_bytes(png[:header_end] + text * 990 + png[header_end:])
        output = self.launch(pipeline(video, "mask=mask.png"), preexec_fn=cap_work)
        self.assertEqual(summary_of(output)["y-count"], 2 * 64 * 36)

    def test_requests_past_a_limit_are_refused_before_they_allocate(self):
        for video, properties, cause in (
            ("format=I420,width=64,height=64", "grid=30000x30000", "limit is 65536 cells"),
            ("format=Y444_16LE", "grid=128x64 region-histograms=true", "limit of 4194304 counts"),
            ("format=GRAY8,width=40000,height=40000", "", "can't handle caps"),
        ):
            self.assertIn(
                cause, self.first_error(pipeline(video, properties), preexec_fn=cap_memory)
            )


if __name__ == "__main__":
    unittest.main()
