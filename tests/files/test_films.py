"""What the tests of files share: FFmpeg's command makes the videos and gives the right values."""

import math
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from test_support import PATIENCE, CommandTest

X264 = "-c:v libx264 -preset veryfast -crf 23"
LOSSLESS = "-c:v libx264 -preset ultrafast -qp 0"
X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none:pools=1"
BT709 = "-colorspace bt709 -color_primaries bt709 -color_trc bt709"


class FilmTest(CommandTest):
    def setUp(self):
        super().setUp()
        if not shutil.which("ffmpeg"):
            self.skipTest("needs ffmpeg")

    def ffmpeg(self, arguments):
        """Returns the finished process. The last argument is the output."""
        command = ["ffmpeg", "-nostdin", "-hide_banner", "-y", *shlex.split(arguments)]
        environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, timeout=PATIENCE
        )
        self.assertEqual(done.returncode, 0, done.stderr.decode(errors="replace")[-2000:])
        return done

    def film(self, name, options=LOSSLESS, seconds=2, size="160x90", rate=25):
        """A moving pattern."""
        self.ffmpeg(f"-f lavfi -i testsrc2=s={size}:r={rate}:d={seconds} {options} {name}")
        return name

    def encode(self, source, name, options=X264):
        self.ffmpeg(f"-i {source} {options} {name}")
        return name

    def clip(self, name):
        if not os.environ.get("NPPSTATS_TEST_CLIPS"):
            self.skipTest("needs NPPSTATS_TEST_CLIPS")
        return Path(os.environ["NPPSTATS_TEST_CLIPS"]).resolve() / name

    def contents(self, name):
        return (self.folder / name).read_bytes()

    def write(self, name, *parts):
        (self.folder / name).write_bytes(b"".join(parts))
        return name

    def analyze(self, name, *options, status=0):
        """Returns the log."""
        result = self.command("analyze", name, "-o", "log.jsonl", *options, status=status)
        if status == 0:
            self.assertEqual(result.stderr, "")
        return self.lines("log.jsonl")

    def compare(self, reference, distorted, *options):
        """Returns the PSNR over all planes, and the summary."""
        text = self.command("compare", reference, distorted, *options).stdout
        return float(re.search(r"^  all +(\S+)", text, re.MULTILINE)[1]), text

    def psnr(self, reference, distorted, on_distorted="null", on_reference="null"):
        """FFmpeg's, for the nth frame against the nth after these filters."""
        count = "settb=1/25,setpts=N"
        graph = (
            f"[0:V]{on_distorted},{count}[d];[1:V]{on_reference},{count}[r];[d][r]psnr=shortest=1"
        )
        said = self.ffmpeg(f"-i {distorted} -i {reference} -lavfi {graph} -f null -").stderr
        return float(re.search(rb"average:(\S+)", said)[1])

    def assert_scores(self, reference, distorted, right, within=0.001, saying=()):
        psnr, text = self.compare(reference, distorted)
        self.assertTrue(math.isclose(psnr, right, abs_tol=within), f"not {right}\n{text}")
        for words in saying:
            self.assertIn(words, text)
        return text
