"""A file that is decoded in parts gives all that one pass gives."""

import os
import random
import re

from test_films import X264, X265, FilmTest
from test_support import main

SEED = int(os.environ.get("NPPSTATS_TEST_SEED", "1"))
CASES = max(round(12 * float(os.environ.get("NPPSTATS_TEST_SCALE", "1"))), 1)
# NVDEC takes H.265 from this size up.
SIZE = "176x144"
FAULTS = "-vf \"drawbox=c=black:t=fill:enable='between(t,4,7)',negate=enable='gt(t,9)'\""


def random_codec(chance):
    """FFmpeg's options, and the containers that can hold the result."""
    group, b_frames, is_open = chance.randint(5, 70), chance.randint(0, 5), chance.randint(0, 1)
    shape = f"keyint={group}:bframes={b_frames}:open-gop={is_open}:ref={chance.randint(1, 4)}"
    h265 = f"{X265}:{shape}:rc-lookahead=8"
    h264 = f"{X264} -x264-params {shape}:slices={chance.randint(1, 2)}"
    return chance.choice(
        [
            (f"{h264}:b-pyramid={chance.choice(['none', 'strict', 'normal'])}", "mp4 mkv ts mov"),
            (f"{h264}:repeat-headers=1:interlaced={chance.randint(0, 1)}", "mp4 mkv ts"),
            (f"{h265} -pix_fmt yuv420p{chance.choice(['', '10le'])}", "mp4 mkv ts"),
            (f"-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -g {group}", "webm mp4"),
        ]
    )


class Parts(FilmTest):
    def outcome(self, decoders, arguments, status):
        """All that the command gives, and what it tells of the parts."""
        self.environment |= {"GST_DEBUG": "nppstats-parts:4", "GST_DEBUG_FILE": "debug"}
        events = ["-e", "events.jsonl"] if arguments[0] == "analyze" else []
        options = ["-o", "log.jsonl", *events, "--json", f"--decoders={decoders}"]
        result = self.command(*arguments, *options, status=status)
        logs = self.read("log.jsonl").splitlines(), self.read("events.jsonl")
        return (result.stderr, *logs, result.stdout), self.read("debug")

    def assert_as_one_pass(self, *arguments, decoders=3, status=0):
        """Returns how many parts were decoded, and whether one decoder took over."""
        whole, told = self.outcome(1, arguments, status)
        self.assertEqual(told, "")
        split, told = self.outcome(decoders, arguments, status)
        for own, right in zip(split, whole, strict=True):
            self.assertTrue(own == right, f"{str(own)[:300]}\nis not\n{str(right)[:300]}")
        return len(re.findall("a part of", told)), "takes over" in told

    def long_film(self, name, options, seconds=12):
        return self.film(name, f"{FAULTS} {options}", seconds, SIZE)

    def test_random_files_are_split_and_give_the_same(self):
        for seed in range(SEED, SEED + CASES):
            chance = random.Random(seed)
            codec, endings = random_codec(chance)
            name = f"{seed}.{chance.choice(endings.split())}"
            with self.subTest(seed=seed, codec=codec, name=name):
                self.long_film(name, codec, chance.randint(11, 14))
                if name.endswith("mp4") and chance.randint(0, 1):
                    # A cut between key frames, which an edit list hides.
                    self.ffmpeg(f"-ss {chance.uniform(0.1, 2):.2f} -i {name} -c copy cut{name}")
                    name = f"cut{name}"
                parts, was_taken_over = self.assert_as_one_pass(
                    "analyze", name, "--grid=3x2", decoders=chance.randint(2, 5)
                )
                self.assertGreater(parts, 1)
                self.assertFalse(was_taken_over)
                self.assertIn("black", self.read("events.jsonl"))

    def test_vp8_and_av1_are_split(self):
        encoders = self.ffmpeg("-encoders").stdout.decode().split()
        for encoder, options in [
            ("libvpx", "-cpu-used 8 -auto-alt-ref 1 -lag-in-frames 16"),
            ("libaom-av1", "-cpu-used 8 -usage realtime"),
            ("libsvtav1", "-preset 12"),
        ]:
            if encoder in encoders:
                with self.subTest(encoder):
                    name = self.long_film(f"{encoder}.webm", f"-c:v {encoder} {options} -g 40")
                    parts, was_taken_over = self.assert_as_one_pass("analyze", name)
                    self.assertTrue(parts > 1 and not was_taken_over)

    def test_many_cores_give_what_one_does(self):
        self.long_film("a.mp4", X264)
        self.encode("a.mp4", "b.mp4")
        cores = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, cores)
        for command in ["analyze a.mp4 --grid=3x2", "compare a.mp4 b.mp4"]:
            outcomes = []
            for allowed in [[min(cores)], cores]:
                os.sched_setaffinity(0, allowed)
                outcomes.append(self.outcome(1, [*command.split(), "--backend=cpu"], 0))
            self.assertTrue(outcomes[0] == outcomes[1], command)

    def test_both_videos_of_a_comparison_are_split(self):
        self.long_film("a.mp4", f"{X264} -g 50")
        self.encode("a.mp4", "b.mkv", f"-ss 0.2 {X264} -x264-params keyint=33:open-gop=1")
        self.assertGreater(self.assert_as_one_pass("compare", "a.mp4", "b.mkv")[0], 6)

    def test_damage_is_measured_and_dated_as_in_one_pass(self):
        # With FFmpeg's threads, even two single passes may conceal and tell damage differently.
        cores = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, [min(cores)])
        for seed in range(SEED, SEED + CASES // 3):
            chance = random.Random(seed)
            whole = self.contents(
                self.long_film("a.ts", f"{X264} -x264-params keyint=25:open-gop={seed % 2}")
            )
            place = int(len(whole) * chance.uniform(0.8, 0.95)) // 188 * 188
            for kind, rest in [("cut short", whole[place:][:99]), ("lost", whole[place + 1880 :])]:
                with self.subTest(seed=seed, kind=kind):
                    self.write("b.ts", whole[:place], rest)
                    parts, was_taken_over = self.assert_as_one_pass("analyze", "b.ts", status=2)
                    self.assertTrue(parts and was_taken_over)

    def test_one_decoder_takes_over_where_the_stream_changes(self):
        first = self.contents(self.long_film("a.ts", f"{X264} -g 25", 8))
        for options in ["", "-output_ts_offset 8 -s 352x288"]:
            with self.subTest(options):
                second = self.contents(self.long_film("b.ts", f"{X264} -g 25 {options}", 8))
                parts, was_taken_over = self.assert_as_one_pass(
                    "analyze", self.write("both.ts", first, second)
                )
                self.assertTrue(parts and was_taken_over)
                self.assertEqual(len(self.lines("log.jsonl")), 400)

    def test_a_file_with_no_safe_entry_takes_one_pass(self):
        for name, options in [
            ("long-group.mp4", f"{X264} -x264-params keyint=infinite:scenecut=0"),
            ("refresh.mp4", f"{X264} -x264-params keyint=25:intra-refresh=1:scenecut=0"),
            ("no-times.avi", f"{X264} -g 25"),
            ("bare.h264", f"{X264} -g 25"),
            ("other.ts", "-c:v mpeg2video"),
        ]:
            with self.subTest(name):
                self.long_film(name, options, 8)
                self.assertEqual(self.assert_as_one_pass("analyze", name)[0], 0)

    def test_what_only_the_first_packet_says_holds_for_all_parts(self):
        # The decoder imitates a fault of old versions of x264, which name themselves there.
        lossless = "-c:v libx264 -preset medium -qp 0 -g 25"
        film = self.contents(self.film("a.mp4", lossless, 8, "64x48"))
        self.write("old.mp4", re.sub(rb"x264 - core \d{3}", b"x264 - core 140", film))
        self.assertEqual(self.assert_as_one_pass("analyze", "old.mp4")[0], 0)
        self.assertGreater(self.assert_as_one_pass("analyze", "a.mp4", "--backend=cpu")[0], 1)

    def test_real_cameras_give_the_same(self):
        for name in ["bottle-detection.mp4", "car-detection.mp4"]:
            self.assertGreater(self.assert_as_one_pass("analyze", self.clip(name))[0], 1)

    def test_a_wrong_count_is_refused(self):
        for count in ["-1", "65", "many"]:
            self.refuses("analyze", "a.mp4", f"--decoders={count}", saying=["--decoders"])


if __name__ == "__main__":
    main()
