"""analyze's JSON, its gate, and holes in the timeline."""

import json
import random

from test_films import LOSSLESS, FilmTest
from test_support import flat, main

BLACK = "-vf \"drawbox=c=black:t=fill:enable='between(t,2,4.99)'\""


class Events(FilmTest):
    def summary(self, *arguments, status=0):
        return json.loads(self.command("analyze", *arguments, "--json", status=status).stdout)

    def holes(self, name):
        events = self.summary(name)["events"]
        return [(round(e["start"], 3), round(e["end"], 3)) for e in events if e["event"] == "hole"]

    def test_json_has_the_figures(self):
        summary = self.summary(self.video("a.mkv", [flat(50), flat(60), flat(100)]))
        right = {"file": "a.mkv", "frames": 3, "damaged": False, "y-mean": 70, "y-median": 60}
        right |= {"y-max": 100, "y-mae": 25, "u-min": 128, "duration": 0.3, "format": "I420"}
        self.assertEqual({field: summary[field] for field in right}, right)
        self.assertAlmostEqual(summary["health"]["level"]["highest"], (100 - 16) / 219, 3)

    def test_json_keeps_depths_apart(self):
        deep = self.film("b.ts", f"{LOSSLESS} -pix_fmt yuv420p10le", 0.4)
        self.write("c.ts", self.contents(self.film("a.ts", seconds=0.8)), self.contents(deep))
        summary = self.summary("c.ts")
        self.assertEqual([part["frames"] for part in summary["stretches"]], [20, 10])
        self.assertEqual((summary["frames"], "y-mean" in summary), (30, False))

    def test_fail_on_sets_the_exit_status(self):
        self.film("a.mp4", f"{BLACK} {LOSSLESS}", 6)
        self.command("analyze", "a.mp4", "--fail-on", "frozen,hole")
        for names in [["black"], [" Frozen, BLACK "], ["black", "--fail-on", "hole"]]:
            failed = self.command("analyze", "a.mp4", "--fail-on", *names, status=1)
            self.assertIn("black at 0:00:02.000", failed.stderr)
        events = self.summary("a.mp4", "--fail-on=black", status=1)["events"]
        self.assertIn({"event": "black", "start": 2, "end": 5}, events)
        for names, words in [("blak", "black,bright"), ("", "any of"), ("motion", "--grid")]:
            self.refuses("analyze", "a.mp4", "--fail-on", names, saying=[words])

    def test_lost_frames_are_holes(self):
        for seed, ending in enumerate(["mp4", "mkv", "ts"]):
            chance = random.Random(seed)
            firsts = [1, *(start + chance.randint(0, 9) for start in [30, 60, 90])]
            lost = [(first, first + chance.choice([1, 2, 15])) for first in firsts] + [(147, 148)]
            dropped = "+".join(f"between(n,{first},{end - 1})" for first, end in lost)
            options = f"-vf \"select='not({dropped})'\" -vsync vfr {LOSSLESS}"
            name = self.film(f"a.{ending}", options, 6)
            self.assertEqual(self.holes(name), [(first / 25, end / 25) for first, end in lost])
            self.assertIn("hole for 0.040 s", self.command("analyze", name, "-p", "p.png").stdout)
            self.command("analyze", name, "--fail-on=hole", status=1)

    def test_uneven_times_are_no_holes(self):
        for kind, milliseconds in [
            ("pulldown", "floor(N*2.5)*1001/60"),
            ("slower from midway", "N*20+max(N-25,0)*60"),
            ("one frame late", "N*40+eq(N,20)*38"),
        ]:
            with self.subTest(kind):
                times = f"-vf \"settb=1/1000,setpts='{milliseconds}'\" -enc_time_base 1/1000"
                self.assertEqual(
                    self.holes(self.film("a.mkv", f"{times} -vsync vfr {LOSSLESS}")), []
                )


if __name__ == "__main__":
    main()
