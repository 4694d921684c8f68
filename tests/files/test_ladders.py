"""compare with several distorted videos, SSIM, JSON and the gates."""

import csv
import json
import re
import subprocess

from test_films import LOSSLESS, X264, FilmTest
from test_support import COMMAND, PATIENCE, main

SCALER = "flags=bicubic+bitexact+accurate_rnd"
LATE = "-vf trim=start_frame=6,setpts=PTS-STARTPTS"


def refuse_constant(name):
    raise ValueError(f"{name} is not JSON")


class Ladders(FilmTest):
    def results(self, *arguments, status=0):
        text = self.command("compare", *arguments, "--json", status=status).stdout
        return json.loads(text, parse_constant=refuse_constant)["results"]

    def right_scores(self, reference, distorted, on_distorted="null"):
        """FFmpeg's PSNR and SSIM. Its vector code for SSIM is inexact at some widths."""
        graph = f"[0:V]{on_distorted}[d];[1:V]split[r][s];[d][r]psnr[p];[p][s]ssim"
        said = self.ffmpeg(f"-cpuflags 0 -i {distorted} -i {reference} -lavfi {graph} -f null -")
        return [float(re.search(f, said.stderr)[1]) for f in [rb"average:(\S+)", rb"All:(\S+)"]]

    def test_four_rungs_against_a_prores_master_agree_with_ffmpeg(self):
        self.film("master.mov", "-c:v prores_ks -pix_fmt yuv422p10le", 1, "320x180")
        sizes = ["320x180", "256x144", "192x108", "128x72"]
        rungs = dict(zip(["720p.mp4", "540p.mp4", "360p.mp4", "240p.mp4"], sizes, strict=True))
        for name, size in rungs.items():
            self.encode("master.mov", name, f"{X264} -s {size} -pix_fmt yuv420p")
        results = self.results("master.mov", *rungs)
        table = self.command("compare", "master.mov", *rungs, "--plot", "ladder.png").stdout
        for number, (result, (name, size)) in enumerate(zip(results, rungs.items(), strict=True)):
            to_master = f"scale=320:180:{SCALER},format=yuv422p10le"
            psnr, ssim = self.right_scores("master.mov", name, to_master)
            self.assertEqual((result["file"], result["pairs"]), (name, 25))
            self.assertAlmostEqual(result["psnr"], psnr, delta=0.001)
            self.assertAlmostEqual(result["ssim"], ssim, delta=1e-5)
            self.assertEqual(len(result["conversions"]), 3 if number else 2)
            packets = self.ffmpeg(f"-i {name} -c copy -f framecrc -").stdout
            size_in_bytes = sum(map(int, re.findall(rb"(?m)^0,.* (\d+), 0x", packets)))
            self.assertAlmostEqual(result["bit-rate"], 8 * size_in_bytes, 3)
            worst = result["worst"][0]
            row = (
                f"{number + 1} {size} {8 * size_in_bytes / 1000:.0f} {result['psnr']:.3f} "
                f"{result['ssim']:.6f} {worst['psnr']:.2f} {worst['frame']} {name}"
            )
            self.assertIn(row, " ".join(table.split()))
        self.assertTrue(self.contents("ladder.png").startswith(b"\x89PNG"))

    def test_each_rung_gets_what_it_gets_alone(self):
        self.film("a.mp4", seconds=6)
        rungs = {
            "late.mp4": LATE,
            "half.mkv": "-vf framestep=2 -s 96x54",
            "double.mp4": "-vf fps=50",
            "hole.mkv": "-vf \"select='not(between(n,50,79))'\" -vsync vfr",
            "short.mp4": "-frames:v 20",
            "long.mp4": "-vf tpad=stop=30",
        }
        for name, options in rungs.items():
            self.encode("a.mp4", name, f"{options} {X264}")
        together = self.results("a.mp4", *rungs, "-o", "log.csv", "-p", "plot.png")
        for number, name in enumerate(rungs):
            self.assertEqual([together[number]], self.results("a.mp4", name, "-o", "alone.csv"))
            self.assertEqual(self.read(f"log-{number + 1}.csv"), self.read("alone.csv"))
        counts = [(r["offset"], r["pairs"], r["ref-unpaired"], r["unpaired"]) for r in together]
        self.assertEqual(
            counts,
            [
                (0.24, 144, 6, 0),
                (0, 75, 75, 0),
                (0, 150, 0, 150),
                (0, 120, 30, 0),
                (0, 20, 130, 0),
                (0, 150, 0, 30),
            ],
        )

    def test_the_reference_is_read_once_and_so_may_be_a_pipe(self):
        self.film("a.y4m", "")
        self.encode("a.y4m", "b.mp4", f"{LATE} {X264}")
        self.encode("a.y4m", "c.mp4")
        piped = subprocess.run(
            [COMMAND, "compare", "-", "b.mp4", "c.mp4", "--json"],
            cwd=self.folder,
            input=self.contents("a.y4m"),
            capture_output=True,
            timeout=PATIENCE,
        )
        self.assertEqual(
            json.loads(piped.stdout)["results"], self.results("a.y4m", "b.mp4", "c.mp4")
        )

    def test_an_offset_leaves_no_trace_of_the_frames_before_it_was_found(self):
        self.film("a.mp4", seconds=5)
        self.encode("a.mp4", "b.mp4", f"{LATE} {LOSSLESS}")
        text = self.command("compare", "a.mp4", "b.mp4", "--frames").stdout
        self.assertEqual(re.findall(r"(?m)^frame .* psnr +(\S+)", text), ["inf"] * 119)
        for _ in range(2):
            self.command("compare", "a.mp4", "b.mp4", "-o", "log.csv", "--append=true")
        rows = csv.DictReader(self.read("log.csv").splitlines())
        self.assertEqual([row["psnr"] for row in rows], ["inf"] * 2 * 119)

    def test_each_rung_that_fails_a_gate_is_named(self):
        self.film("a.mp4")
        self.encode("a.mp4", "good.mp4", f"{X264} -crf 10")
        self.encode("a.mp4", "bad.mp4", f"{X264} -crf 45")
        self.encode("a.mp4", "flash.mp4", f"-vf \"negate=enable='eq(n,7)'\" {LOSSLESS}")
        files = ["a.mp4", "bad.mp4", "good.mp4", "flash.mp4"]
        ssim = self.right_scores("a.mp4", "bad.mp4")[1]
        self.command("compare", *files, f"--min-ssim={ssim - 2e-5}")
        failed = self.command("compare", *files, f"--min-ssim={ssim + 2e-5}", status=1)
        self.assertRegex(failed.stderr, r"\A.*bad.mp4: The SSIM of .*\n\Z")
        failed = self.command("compare", *files, "--min-frame-psnr=35", status=1)
        self.assertRegex(failed.stderr, r"\A.*bad.mp4: .*\n.*flash.mp4: Frame 7, at 0:00:00.280")
        results = self.results(*files, "--min-frame-psnr=35", status=1)
        self.assertEqual([result["passed"] for result in results], [False, True, False])

    def test_json_is_strict_and_tells_of_damage(self):
        whole = self.contents(self.film("a.mkv"))
        odd = self.write('a "b"\\\n.mkv', whole)
        self.write("cut.mkv", whole[: len(whole) // 2])
        same, cut = self.results("a.mkv", odd, "cut.mkv", status=2)
        self.assertEqual((same["file"], same["damaged"], cut["damaged"]), (odd, False, True))
        self.assertEqual((same["psnr"], same["mse"], same["ssim"], same["worst"]), (None, 0, 1, []))
        self.assertIn("truncated", cut["damage"])

    def test_a_picture_that_is_too_small_for_a_figure_says_so(self):
        self.film("tiny.mp4", size="12x12")
        self.assertIn("8x8", self.command("compare", "tiny.mp4", "tiny.mp4").stdout)
        failed = self.command("compare", "tiny.mp4", "tiny.mp4", "--min-ssim=0.5", status=1)
        self.assertIn("8x8", failed.stderr)
        self.film("a.mp4", seconds=0.2)
        self.assertIn("176x176", self.command("compare", "a.mp4", "a.mp4", "--ms-ssim").stdout)
        self.film("b.mp4", seconds=0.2, size="176x176")
        self.assertAlmostEqual(self.results("b.mp4", "b.mp4", "--ms-ssim")[0]["ms-ssim"], 1, 5)

    def test_a_csv_log_without_ssim_can_be_added_to(self):
        self.film("a.mp4", seconds=0.2)
        self.command("compare", "a.mp4", "a.mp4", "-o", "new.csv")
        columns = [c for c in self.read("new.csv").split("\n")[0].split(",") if "ssim" not in c]
        self.write("old.csv", ",".join(columns).encode(), b"\n")
        adding = ["compare", "a.mp4", "a.mp4", "-o", "old.csv", "--append=true"]
        self.assertIn("no columns for it", self.command(*adding).stdout)
        rows = csv.reader(self.read("old.csv").splitlines())
        self.assertEqual([len(row) for row in rows], [len(columns)] * 6)
        self.refuses(*adding, "--min-ssim=0.9", saying=["old.csv", "other columns"])

    def test_mistakes_are_refused(self):
        self.film("a.mp4", seconds=0.2)
        self.write("log-2.csv", self.contents("a.mp4"))
        for arguments, words in [
            ("a.mp4 a.mp4 --frames", "--output"),
            ("a.mp4 a.mp4 -o /dev/stdout", "--output"),
            ("a.mp4 log-2.csv -o log.csv", "would overwrite"),
            ("a.mp4 gone.mp4", "gone.mp4"),
            ("a.mp4 --json --frames", "--json"),
            ("a.mp4 --json -o /dev/stdout", "--json"),
            ("a.mp4 --min-ssim 95", "up to 1"),
            ("a.mp4 --min-frame-psnr nan", "--min-frame-psnr"),
            ("a.mp4 " * 33, "up to 32"),
        ]:
            self.refuses("compare", "a.mp4", *arguments.split(), saying=[words])


if __name__ == "__main__":
    main()
