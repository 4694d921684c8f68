#!/usr/bin/env python3
"""Real containers and a real encoder against their source, through the ref pad."""

import re
import shutil
import unittest

from launching import PipelineTest, has_element, summary_of

SOURCE = (
    "videotestsrc num-buffers=120 horizontal-speed=3 ! "
    "video/x-raw,format=I420,width=160,height=96,framerate=30000/1001"
)
LOSSLESS = "x264enc pass=quant quantizer=0 speed-preset=ultrafast"
LOSSY = "x264enc pass=quant quantizer=30 bframes=3 b-adapt=false threads=1"


@unittest.skipUnless(has_element("x264enc") and has_element("avdec_h264"), "needs x264 and libav")
class Encodes(PipelineTest):
    def encode(self, name, encoder):
        self.launch(
            f"{SOURCE} ! {encoder} ! h264parse ! tee name=t "
            f"t. ! queue ! mp4mux ! filesink location={name}.mp4 "
            f"t. ! queue ! matroskamux ! filesink location={name}.mkv"
        )

    def compare(self, name, reference):
        def decode(file):
            demuxer = "qtdemux" if file.endswith("mp4") else "matroskademux"
            return f"filesrc location={file} ! {demuxer} ! h264parse ! avdec_h264"

        output = self.launch(
            f"{decode(name)} ! npperror name=e post-messages=false ! fakesink "
            f"{decode(reference)} ! e.ref"
        )
        return self.all_paired(output)

    def all_paired(self, output):
        summary = summary_of(output)
        self.assertEqual([summary[n] for n in ("pairs", "unpaired", "ref-unpaired")], [120, 0, 0])
        self.assertNotIn("WARNING", output)
        return summary

    def test_a_remux_to_matroska_has_no_error(self):
        self.encode("source", LOSSLESS)
        self.assertEqual(self.compare("source.mkv", "source.mp4")["mse"], 0)

    def test_b_frames_score_the_same_in_both_containers_and_as_in_ffmpeg(self):
        self.encode("source", LOSSLESS)
        self.encode("encoded", LOSSY)
        psnr = self.compare("encoded.mp4", "source.mp4")["psnr"]
        self.assertEqual(self.compare("encoded.mkv", "source.mp4")["psnr"], psnr)
        if not shutil.which("ffmpeg"):
            self.skipTest("FFmpeg is not installed")
        command = "ffmpeg -nostdin -i encoded.mp4 -i source.mp4 -lavfi psnr -f null -"
        theirs = re.search(r"average:([\d.]+)", self.run_command(command.split()))[1]
        self.assertAlmostEqual(psnr, float(theirs), delta=0.001)

    def test_every_frame_pairs_across_an_encoder_and_a_decoder(self):
        output = self.launch(
            f"{SOURCE} ! tee name=t t. ! queue ! x264enc ! avdec_h264 ! "
            "npperror name=e post-messages=false ! fakesink "
            "t. ! queue max-size-time=0 max-size-bytes=0 max-size-buffers=200 ! e.ref"
        )
        self.assertGreater(self.all_paired(output)["psnr"], 30)

    def test_converters_follow_a_scaled_encode_without_stalling_the_tee(self):
        output = self.launch(
            f"{SOURCE} ! tee name=t t. ! queue max-size-buffers=2 ! videoscale ! "
            f"video/x-raw,width=80,height=48 ! {LOSSY} ! avdec_h264 ! "
            "npperror name=e post-messages=false ! fakesink "
            "t. ! queue max-size-time=0 max-size-buffers=100 ! videoconvert ! videoscale ! e.ref"
        )
        self.assertGreater(self.all_paired(output)["psnr"], 20)


if __name__ == "__main__":
    unittest.main()
