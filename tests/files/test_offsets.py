"""compare lines the videos up, and its gates notice what is missing."""

import math
import subprocess

from test_films import LOSSLESS, X264, FilmTest
from test_support import COMMAND, PATIENCE, main


def trim(frames):
    return f"trim=start_frame={frames},setpts=PTS-STARTPTS"


class Offsets(FilmTest):
    def test_lost_or_added_first_frames_are_found_and_told(self):
        self.film("a.mp4", seconds=5)
        for frames in [1, 3, 50]:
            with self.subTest(frames):
                self.encode("a.mp4", "b.mp4", f"-vf {trim(frames)} {X264}")
                right = self.psnr("a.mp4", "b.mp4", on_reference=trim(frames))
                self.assert_scores("a.mp4", "b.mp4", right, saying=[f"+{frames / 25:.3f} s, found"])
                self.assert_scores("b.mp4", "a.mp4", right, saying=[f"-{frames / 25:.3f} s, found"])

    def test_an_offset_is_found_past_a_black_opening_and_at_another_size_and_rate(self):
        self.film("a.mp4", f"-vf \"drawbox=c=black:t=fill:enable='lt(t,5)'\" {LOSSLESS}", 8)
        self.encode("a.mp4", "b.mp4", f"-vf {trim(7)},framestep=2 -s 96x54 {X264}")
        self.assertIn("+0.280 s, found", self.compare("a.mp4", "b.mp4")[1])

    def test_an_offset_is_found_in_a_pipe(self):
        self.film("a.y4m", "")
        self.encode("a.y4m", "b.mp4", f"-vf {trim(4)} {LOSSLESS}")
        script = ["sh", "-c", 'cat a.y4m | "$0" compare - b.mp4', COMMAND]
        done = subprocess.run(script, cwd=self.folder, capture_output=True, timeout=PATIENCE)
        self.assertRegex(done.stdout, rb"(?s)\+0.160 s.*46 pairs.*identical")

    def test_real_cameras_get_their_true_offset_and_no_other(self):
        for name in ["bottle-detection", "car-detection", "one-by-one-person-detection"]:
            self.ffmpeg(f"-ss 4 -t 8 -i {self.clip(name + '.mp4')} -an -s 320x180 {LOSSLESS} a.mp4")
            self.encode("a.mp4", "b.mp4", f"{X264} -crf 45")
            self.assertNotIn("Offset", self.compare("a.mp4", "b.mp4")[1])
            self.encode("a.mp4", "b.mp4", f"-vf {trim(6)},drawbox=w=60:h=20:c=white:t=fill {X264}")
            self.assert_scores("a.mp4", "b.mp4", self.psnr("a.mp4", "b.mp4", "null", trim(6)))

    def test_no_offset_excuses_a_ruined_encode(self):
        self.film("a.mp4", f"-vf \"drawbox=c=black:t=fill:enable='lt(t,1)'\" {LOSSLESS}", 3)
        for ruin in [
            "drawbox=c=black:t=fill",
            "loop=75:1:40,trim=start=1.6,setpts=N/25/TB",
            "reverse",
        ]:
            self.encode("a.mp4", "b.mp4", f"-vf {ruin} {X264}")
            result = self.command("compare", "a.mp4", "b.mp4", "--min-psnr=30", status=1)
            self.assertNotIn("Offset", result.stdout)

    def test_a_given_offset_or_pairing_by_index_is_obeyed(self):
        self.film("a.mp4", seconds=5)
        self.encode("a.mp4", "b.mp4", f"-vf {trim(75)} {LOSSLESS}")
        self.assertEqual(self.compare("a.mp4", "b.mp4", "--offset=3", "--min-psnr=99")[0], math.inf)
        self.encode("a.mp4", "b.mp4", f"-vf {trim(2)} {LOSSLESS}")
        for option in ["--offset=0", "--pairing=index"]:
            psnr = self.compare("a.mp4", "b.mp4", option)[0]
            self.assertAlmostEqual(psnr, self.psnr("a.mp4", "b.mp4"), 2)
        self.command("compare", "a.mp4", "b.mp4", "-o", "o.jsonl")
        self.assertEqual(
            {r["ref-timestamp"] - r["timestamp"] for r in self.lines("o.jsonl")}, {8e7}
        )

    def test_a_gate_fails_where_time_is_missing_unless_that_is_allowed(self):
        self.film("a.mp4", seconds=6)
        hole = "-vf \"select='not(between(n,50,79))'\" -vsync vfr"
        for name, options in [
            ("b.mp4", "-frames:v 120"),
            ("c.mp4", f"-vf {trim(30)}"),
            ("d.mp4", hole),
        ]:
            with self.subTest(options):
                gate = ["compare", "a.mp4", self.encode("a.mp4", name, f"{options} {X264}")]
                self.assertRegex(self.command(*gate).stdout, r"lacks 1\.[12]\d s of .* 6.00 s")
                self.assertIn("lacks", self.command(*gate, "--min-psnr=30", status=1).stderr)
                self.command(*gate, "--min-psnr=30", "--max-unpaired=30")
                self.command(*gate, "--min-psnr=30", "--max-unpaired=29", status=1)

    def test_a_lower_frame_rate_or_a_lost_last_frame_passes(self):
        self.film("a.mp4", seconds=4)
        for options in ["-vf framestep=2", "-vf fps=12.5", "-vf framestep=25", "-frames:v 99"]:
            with self.subTest(options):
                self.encode("a.mp4", "b.mkv", f"{options} {X264}")
                self.command("compare", "a.mp4", "b.mkv", "--min-psnr=30")


if __name__ == "__main__":
    main()
