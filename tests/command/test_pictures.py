"""watch --state: the pictures of faults, and views across restarts."""

import random
import subprocess
from pathlib import Path

from scenes import QUICK, SceneTest, decode
from test_support import main


class Pictures(SceneTest):
    def pictures(self, event):
        return [Path(event[field]).read_bytes() for field in ["healthy-picture", "picture"]]

    def test_a_fault_has_its_frame_and_the_last_healthy_one_also_after_a_restart(self):
        name = "../gate"
        cameras = {"defaults": QUICK | {"state": "kept/here"}, name: self.camera}
        watcher = self.watch(cameras)
        self.wait_for_view(watcher, name)
        self.show("covered")
        self.wait_for_events(name, "+covered")
        self.terminate(watcher.process)
        self.show("turned")
        self.watch(cameras)
        self.wait_for_events(name, "+covered", "-covered", "+moved")
        for event, scene in zip(self.lines("log")[::2], ["covered", "turned"], strict=True):
            healthy, raised = self.pictures(event)
            self.assertTrue(self.shows(healthy, "right") and self.shows(raised, scene))
            self.assertTrue(
                Path(event["picture"]).parent.samefile(self.folder / "kept/here/pictures")
            )
        self.assertEqual(
            {path.stat().st_mode & 0o77 for path in (self.folder / "kept").rglob("*")}, {0}
        )

    def test_the_oldest_pictures_go_first_and_other_files_stay(self):
        folder = self.folder / "state/pictures"
        folder.mkdir(parents=True)
        old = [folder / f"200001{day:02}T000000.000000Z-gate-black.jpg" for day in range(1, 21)]
        for path in [*old, folder / "holiday.jpg"]:
            path.write_bytes(bytes(100_000))
        cameras = {f"camera {n}": self.camera for n in range(20)}
        # This takes the fine texture, which makes large pictures, for bright.
        self.watch(
            {"defaults": QUICK} | cameras,
            "--state=state",
            "--state-limit=1 MB",
            "--bright-threshold=0",
        )
        self.wait_for("faults", lambda: len(self.lines("log")) == 20)
        kept = [path.exists() for path in old]
        self.assertEqual(kept, sorted(kept))
        self.assertTrue(kept[-1])
        self.assertTrue(
            (folder / "holiday.jpg").exists() and Path(self.lines("log")[-1]["picture"]).exists()
        )
        self.assertTrue(
            700_000 < sum(path.stat().st_size for path in folder.glob("2*")) <= 1_000_000
        )

    def test_any_format_and_size_gives_the_right_colour_and_shape(self):
        chance = random.Random(13)
        formats = [
            "yuv420p",
            "yuv422p10le",
            "yuv444p",
            "bgr0",
            "gbrp12le",
            "gray",
            "gray16le",
            "yuv410p",
        ]
        cases = {}
        for name in formats:
            width, height = chance.randint(40, 1400), chance.randint(40, 1100)
            colour = bytes([chance.randint(20, 235) for _ in range(3)])
            colour = colour[:1] * 3 if "gray" in name else colour
            source = f"color=0x{colour.hex()}:{width}x{height}:5:d=0.6,format=rgb24"
            tags = ["-colorspace", "bt709"] if "yuv" in name else []
            convert = f"{'scale=out_color_matrix=bt709,' if tags else ''}format={name}"
            command = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", source, "-vf", convert, *tags]
            subprocess.run([*command, "-c:v", "ffv1", f"{name}.mkv"], cwd=self.folder, check=True)
            scale = min(960 / max(width, height), 1)
            cases[f"{name}.mkv"] = colour, width * height * scale**2
        self.command("watch", *cases, "--state=state", "--min-duration=0.2", "-o", "log")
        starts = {line["camera"]: line for line in self.lines("log") if "picture" in line}
        for name, (colour, pixels) in cases.items():
            with self.subTest(name):
                jpeg = Path(starts[name]["picture"]).read_bytes()
                self.assertAlmostEqual(len(decode(jpeg)) / pixels, 1, delta=0.05)
                for ours, theirs in zip(decode(jpeg, "rgb24", "2x2"), colour, strict=False):
                    self.assertAlmostEqual(ours, theirs, delta=6)

    def test_a_layout_that_only_gstreamer_knows_has_a_picture_too(self):
        self.need("matroskademux")
        red = "videotestsrc num-buffers=30 pattern=red ! video/x-raw,format=YV12,width=66,height=50"
        camera = {"uri": self.server.uri("open/" + self.launch(f"{red} ! matroskamux", "red.mkv"))}
        watcher = self.watch({"defaults": QUICK, "red": camera}, "--state=state")
        event = self.wait_for("a fault", lambda: self.lines("log"))[0]
        self.terminate(watcher.process)
        pixels = decode(Path(event["picture"]).read_bytes(), "rgb24")
        self.assertEqual(len(pixels), 66 * 50 * 3)
        self.assertEqual([round(value / 17) for value in pixels[:3]], [15, 0, 0])

    def test_a_folder_that_cannot_be_written_loses_no_event(self):
        self.refuses(
            "watch",
            self.camera["uri"],
            "--state=picture.jpg/state",
            saying=["--state", "not a folder"],
        )
        watcher = self.watch({"defaults": QUICK, "gate": self.camera}, "--state=state")
        self.wait_for("frames", lambda: watcher.sample("frames_total", "gate"))
        (self.folder / "state/pictures").rmdir()
        (self.folder / "state/pictures").touch()
        self.show("black")
        self.wait_for_events("gate", "+black")
        self.assertNotIn("picture", self.lines("log")[0])
        self.wait_for("notice", lambda: "Pictures are not being saved" in self.read("errors"))


if __name__ == "__main__":
    main()
