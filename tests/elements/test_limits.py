#!/usr/bin/env python3
"""At and past the limits, with 1 GB of address space."""

import resource
import unittest

from launching import PipelineTest, summary_of


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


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

    def test_requests_past_a_limit_are_refused_before_they_allocate(self):
        for video, properties, cause in (
            ("format=I420,width=64,height=64", "grid=30000x30000", "limit is 8192 cells"),
            ("format=Y444_16LE", "grid=128x64 region-histograms=true", "limit of 4194304 counts"),
            ("format=GRAY8,width=40000,height=40000", "", "can't handle caps"),
        ):
            self.assertIn(
                cause, self.first_error(pipeline(video, properties), preexec_fn=cap_memory)
            )


if __name__ == "__main__":
    unittest.main()
