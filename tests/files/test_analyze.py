"""gst-nppstats analyze."""

import csv
import os
import pty
import re
import select
import time
from pathlib import Path

from test_support import COMMAND, PATIENCE, CommandTest, flat, main

PNG = b"\x89PNG\r\n\x1a\n"
PICTURE = "videotestsrc num-buffers={} ! video/x-raw,format={},width=96,height=48,framerate=10/1"
SOUND = "audiotestsrc num-buffers=40 samplesperbuffer=800 ! audio/x-raw,rate=8000"


class Analyze(CommandTest):
    def test_summary_pools_the_frames_and_names_the_backend(self):
        self.video("café au lait.mkv", [flat(100, 90, 200), flat(110, 90, 200)])
        self.environment["LC_ALL"] = "C"
        summary = self.command("analyze", "café au lait.mkv", "--backend", "CPU").stdout
        self.assertIn("café au lait.mkv", summary)
        self.assertRegex(summary, r"Backend +cpu")
        self.assertRegex(summary, r"Frames +2 ")
        self.assertRegex(summary, r"y +105.00 +5.00 +100 +100 +100 +110 +110 +10.00")
        self.assertRegex(summary, r"v +200.00 +0.00")

    def test_frames_prints_a_line_for_each(self):
        self.video("a.mkv", [flat(100), flat(103), flat(110)])
        text = self.command("analyze", "--frames", "a.mkv").stdout
        self.assertEqual(
            re.findall(r"^frame (\d) +(\S+) +y mean +(\S+).* change +(\S+)", text, re.MULTILINE),
            [
                ("0", "0:00:00.000", "100.00", "-"),
                ("1", "0:00:00.100", "103.00", "3.00"),
                ("2", "0:00:00.200", "110.00", "7.00"),
            ],
        )

    def test_an_event_is_listed_written_and_drawn(self):
        self.video("a.mkv", [flat(16)] * 30)
        text = self.command("analyze", "a.mkv", "--events", "e.jsonl", "--plot", "p é.png").stdout
        self.assertIn("0:00:00.000 to 0:00:03.000  black for 3.0 s", text)
        self.assertEqual([event["state"] for event in self.lines("e.jsonl")], ["start", "end"])
        self.assertTrue((self.folder / "p é.png").read_bytes().startswith(PNG))
        self.assertIn("No events", self.command("analyze", "a.mkv", "--min-duration=3.5").stdout)

    def test_the_figures_of_health_are_shown_beside_their_settings_and_logged(self):
        self.video("a.mkv", [flat(16 + 73), flat(16 + 146)])
        text = self.command("analyze", "a.mkv", "--health=h.csv", "--black-threshold=0.2").stdout
        self.assertRegex(text, r"highlight +0.33333 +0.50000 +0.66667 +below --black-threshold 0.2")
        self.assertRegex(text, r"match +- +- +- ")
        first, second = csv.DictReader(self.read("h.csv").splitlines())
        self.assertEqual((first["frame"], first["change"], first["match"]), ("0", "", ""))
        self.assertAlmostEqual(float(second["change"]), 1 / 3, places=6)

    def test_no_output_and_no_view_may_be_the_video(self):
        self.video("a.mkv", [flat(100)])
        for option in ["--health", "--view-location"]:
            self.refuses("analyze", "a.mkv", option, "a.mkv", saying=["overwrite"])

    def test_output_holds_the_last_run_with_its_options(self):
        self.video("a.mkv", [flat(100)] * 10)
        self.command("analyze", "a.mkv", "-o", "out.csv")
        self.command("analyze", "a.mkv", "-o", "out.csv", "--roi=2,2,4,4", "--interval=0.5")
        rows = csv.DictReader(self.read("out.csv").splitlines())
        self.assertEqual([(r["frame"], r["y-sum"]) for r in rows], [("0", "1600"), ("5", "1600")])

    def test_a_format_that_the_elements_do_not_take_is_converted(self):
        self.launch(PICTURE.format(3, "v210").replace("src", "src pattern=black") + " ! qtmux", "a")
        self.assertRegex(self.command("analyze", "a").stdout, r"y +64.00 +0.00")

    def test_only_the_first_video_is_measured_and_longer_sound_is_no_truncation(self):
        self.need("jpegenc")
        first, second = PICTURE.format(3, "I420"), PICTURE.format(7, "I420")
        self.launch(
            f"{first} ! m.video_0 {second} ! jpegenc ! m.video_1 {SOUND} ! alawenc ! m. "
            "matroskamux name=m",
            "a.mkv",
        )
        summary = self.command("analyze", "a.mkv").stdout
        self.assertRegex(summary, r"decoder rawvideo\n.*\nFrames +3 ")

    def test_sound_without_a_decoder_brings_no_warning(self):
        pipeline = f"{PICTURE.format(3, 'I420')} ! m. {SOUND} ! alawenc ! m. matroskamux name=m"
        self.launch(pipeline, "a.mkv")
        self.environment["GST_PLUGIN_FEATURE_RANK"] = "alawdec:NONE"
        self.assertEqual(self.command("analyze", "a.mkv").stderr, "")

    def test_the_plugin_may_also_be_on_the_search_path(self):
        self.video("a.mkv", [flat(100)])
        plugins = str(Path(COMMAND).parents[1] / "gst")
        # Scanning loads every plugin on the machine, whose leaks are not ours.
        self.environment["ASAN_OPTIONS"] = "detect_leaks=0"
        for fork in ["yes", "no"]:
            self.environment |= {"GST_PLUGIN_PATH": plugins, "GST_REGISTRY_FORK": fork}
            self.environment["GST_REGISTRY"] = str(self.folder / f"{fork}.bin")
            self.assertRegex(self.command("analyze", "a.mkv").stdout, r"y +100.00")
            self.command("watch", "a.mkv")

    def test_a_terminal_gets_a_progress_bar(self):
        self.video("a.mkv", [flat(100)] * 2000)
        # A log that is read slowly holds the video back, however fast the machine is.
        os.mkfifo(self.folder / "slow.csv")
        log = os.open(self.folder / "slow.csv", os.O_RDWR | os.O_NONBLOCK)
        terminal, its_end = pty.openpty()
        for descriptor in [log, terminal, its_end]:
            self.addCleanup(os.close, descriptor)
        self.start(COMMAND, "analyze", "a.mkv", "-o", "slow.csv", stderr=its_end)
        self.assertTrue(select.select([log], [], [], PATIENCE)[0])
        time.sleep(0.3)
        os.read(log, 1 << 16)
        self.assertTrue(select.select([terminal], [], [], PATIENCE)[0])
        self.assertRegex(os.read(terminal, 999).decode(), r"\[#* +\] +\d+% .* s left")

    def test_bad_files_get_one_line_and_leave_the_output_alone(self):
        (self.folder / "empty.mp4").touch()
        (self.folder / "notes.mp4").write_text("Just a few words about a video.\n" * 9)
        (self.folder / "out.csv").write_text("kept")
        self.launch(f"{SOUND} ! wavenc", "sound.wav")
        self.launch(f"{SOUND} ! alawenc ! matroskamux", "sound.mkv")
        for name, cause in [
            ("missing.mp4", "No such file"),
            ("empty.mp4", "empty"),
            ("notes.mp4", "not a video"),
            ("sound.wav", "no video"),
            ("sound.mkv", "no video"),
            (".", "folder"),
        ]:
            with self.subTest(name):
                self.refuses("analyze", name, "-o", "out.csv", saying=[f"{name}: ", cause])
                self.assertEqual(self.read("out.csv"), "kept")

    def test_truncated_files_are_told(self):
        self.need("jpegenc")
        for muxer in ["matroskamux", "avimux", "qtmux", "qtmux faststart=true"]:
            whole = self.folder / self.video("a", [flat(100)] * 50, f"jpegenc ! {muxer}")
            self.command("analyze", "a")
            for size in [60, whole.stat().st_size // 2]:
                with self.subTest(muxer, size=size):
                    (self.folder / "cut").write_bytes(whole.read_bytes()[:size])
                    self.assertRegex(
                        self.command("analyze", "cut", status=2).stderr, "cut: .*trunc"
                    )

    def test_a_roi_outside_the_frame_is_named_and_fails(self):
        self.video("a.mkv", [flat(100)])
        said = self.command("analyze", "a.mkv", "--roi=900,900,4,4", status=2).stderr
        self.assertIn("The frame is 64x48; roi 900,900,4,4 lies outside", said)
        self.assertIn("No sample", said)

    def test_bad_options_are_named(self):
        self.video("a.mkv", [flat(100)])
        for option, cause in [
            ("--roi=1,2,3", "--roi"),
            ("--mask=none.png", "none.png"),
            ("--backend=gpu", "auto|cpu|cuda"),
            ("--interval=1000000000", "seconds"),
            ("--black-threshold=10", "0..1"),
            ("--plot=a.jpg", ".png"),
            ("--plot=no/a.png", "No such file"),
            ("--output=a.txt", ".csv"),
            ("--output=no/a.csv", "No such file"),
            ("--output=a.mkv", "overwrite"),
            ("--colour", "--colour"),
        ]:
            with self.subTest(option):
                self.refuses("analyze", "a.mkv", option, saying=[cause])


if __name__ == "__main__":
    main()
