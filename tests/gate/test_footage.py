#!/usr/bin/env python3
"""nppgate on recordings in the folder NPPSTATS_TEST_CLIPS. Each test skips without its own.

traffic_camera.mp4 and issue53_brightness_change.avi are in tests/resources of DVR-Scan, whose
events for the first are quoted here. The status is 77 if every test was skipped.
"""

import os
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "elements"))
from launching import PipelineTest, summary_of

CLIPS = Path(os.environ.get("NPPSTATS_TEST_CLIPS", "/nonexistent")).resolve()
# Each ends 2 s, or 50 frames, after its last motion.
DVR_SCAN_EVENTS = [(10, 148), (359, 490), (543, 575)]


class Footage(PipelineTest):
    def gate(self, clip, properties=""):
        """Returns the frames of each event, and the share of all frames that passed."""
        if not (CLIPS / clip).exists():
            self.skipTest(f"{clip} is not there")
        (self.folder / clip).symlink_to(CLIPS / clip)
        output = self.launch(
            f"filesrc location={clip} ! decodebin ! nppgate location=events.jsonl {properties} "
            "! fakesink"
        )
        summary = summary_of(output)
        text = (self.folder / "events.jsonl").read_text(encoding="utf-8")
        frames = [event["frame"] for event in self.read_log("events.jsonl")] if text else []
        events = list(zip(frames[::2], frames[1::2], strict=True))
        return events, summary["passed"] / summary["frames"]

    def test_it_finds_the_events_that_dvr_scan_publishes(self):
        events, _ = self.gate("traffic_camera.mp4", "roi=631,532,210,127 motion-hold=2000000000")
        self.assertEqual(len(events), len(DVR_SCAN_EVENTS), events)
        for (start, end), (first, last) in zip(events, DVR_SCAN_EVENTS, strict=True):
            self.assertAlmostEqual(start, first, delta=10)
            self.assertAlmostEqual(min(end + 50, 576), last, delta=25)

    def test_sun_that_comes_out_under_a_clock_is_no_motion(self):
        self.assertEqual(self.gate("issue53_brightness_change.avi")[0], [])

    def test_cars_pass_and_bare_asphalt_does_not(self):
        """The frames are model-labelled. The exposure swings by half with each white car."""
        events, share = self.gate("car-detection.mp4")
        for first, last in (57, 105), (183, 238), (317, 347):
            self.assertTrue(any(start <= first and last <= end for start, end in events), events)
        self.assertLess(share, 0.7)


if __name__ == "__main__":
    result = unittest.main(exit=False).result
    sys.exit(77 if len(result.skipped) == result.testsRun else not result.wasSuccessful())
