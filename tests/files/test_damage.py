"""Damage is told after the results, and only a damaged file is called damaged."""

import random
import re

from test_films import X264, X265, FilmTest
from test_support import main

TS_PACKET = 188
SOUND = "-f lavfi -i sine=d=5"
KINDS = {
    "h264.mp4": f"{X264} -g 25 -movflags faststart",
    "h264.mkv": f"{X264} -g 25",
    "h264.ts": f"{X264} -g 25",
    "h264.flv": f"{X264} -g 25",
    "hevc.mp4": f"{X265}:keyint=25 -movflags faststart",
    "hevc.ts": f"{X265}:keyint=25",
    "mpeg2.ts": "-c:v mpeg2video",
    "mpeg4.avi": "-c:v mpeg4",
    "mjpeg.avi": "-c:v mjpeg",
    "ffv1.mkv": "-c:v ffv1 -level 3",
    "prores.mov": "-c:v prores_ks -movflags faststart",
}


class Damage(FilmTest):
    def assert_damaged(self, name, saying="damaged|truncated"):
        result = self.command("analyze", name, "-o", "log.jsonl", status=2)
        self.assertRegex(result.stderr, rf"^gst-nppstats: {name}: .*({saying}).*\n$")
        self.assertIn(f"Frames     {len(self.lines('log.jsonl'))} measured", result.stdout)
        return result.stderr

    def test_a_zeroed_stretch_and_an_unfinished_download_are_found_in_every_kind_of_file(self):
        chance = random.Random(1)
        for name, options in KINDS.items():
            whole = self.contents(self.film(name, options, seconds=4))
            with self.subTest(name):
                self.assertEqual(len(self.analyze(name)), 100)
            start = int(len(whole) * chance.uniform(0.3, 0.7))
            stretch = len(whole) // 20
            for harm, data in {
                "hole": whole[:start] + bytes(stretch) + whole[start + stretch :],
                "tail": whole[:start] + bytes(len(whole) - start),
                "cut": whole[:start],
            }.items():
                with self.subTest(name, harm=harm):
                    self.assert_damaged(self.write(f"{harm}-{name}", data))

    def test_a_file_cut_between_two_frames_is_truncated(self):
        for name, marker, before in [("a.avi", b"\xff\xd8", 8), ("a.mov", b"\xff\xd8", 0)]:
            whole = self.contents(self.film(name, "-c:v mjpeg -movflags faststart"))
            self.write(name, whole[: whole.index(marker, len(whole) // 2) - before])
            self.assert_damaged(name, r"truncated: it ends at 0:00:0[01].\d+ of 0:00:02.000")
        whole = self.contents(self.film("a.y4m", ""))
        self.assert_damaged(self.write("a.y4m", whole[:-100]), "truncated")
        whole = self.contents(self.film("a.nut", "-c:v ffv1"))
        self.assert_damaged(self.write("a.nut", whole[: len(whole) // 2]), "truncated")

    def test_a_missing_picture_or_segment_is_damage(self):
        for missing in [2, 3, 7, 10]:
            self.film("%03d.png", "", seconds=0.6)
            (self.folder / f"{missing:03}.png").unlink()
            self.assert_damaged("%03d.png", "a picture is missing")
        self.film("a.m3u8", f"{X264} -g 25 -hls_time 1 -hls_list_size 0", seconds=4)
        self.assertEqual(len(self.analyze("a.m3u8")), 100)
        (self.folder / "a2.ts").unlink()
        self.assert_damaged("a.m3u8")

    def test_lost_packets_are_counted_and_dated(self):
        for codec in [X264, X265]:
            whole = self.contents(self.film("a.ts", f"{codec} -g 25 -muxrate 400k", seconds=12))
            packets = [whole[i : i + TS_PACKET] for i in range(0, len(whole), TS_PACKET)]
            video = [
                i
                for i, packet in enumerate(packets)
                if packet[1:3] == b"\x01\x00" and packet[3] & 0x10
            ]
            for share in [0.79, 0.29]:
                del packets[video[int(share * len(video))]]
            said = self.assert_damaged(self.write("b.ts", *packets), "damaged in 2 places")
            first, second = map(float, re.findall(r"after 0:00:(\S+)", said))
            self.assertTrue(2 <= first <= 4 and 8 <= second <= 10, said)

    def test_a_lost_segment_is_damage_and_a_join_is_not(self):
        self.film("a.mp4", f"{X264} -g 25 -sc_threshold 0", seconds=4)
        self.ffmpeg("-i a.mp4 -c copy -f segment -segment_time 0.9 %d.ts")
        parts = [self.contents(f"{n}.ts") for n in range(4)]
        self.assertEqual(len(self.analyze(self.write("all.ts", *parts))), 100)
        self.assert_damaged(self.write("less.ts", *parts[:2], parts[3]), "packets are missing")

    def test_a_recording_may_start_between_key_frames(self):
        chance = random.Random(2)
        for codec in [
            f"{X264} -g 25 -sc_threshold 0",
            f"{X264} -x264-params keyint=25:open-gop=1:scenecut=0:b-adapt=0",
            f"{X264} -x264-params keyint=25:intra-refresh=1",
            f"{X265}:keyint=25:repeat-headers=1",
            "-c:v mpeg2video -bf 2",
        ]:
            whole = self.contents(self.film("a.ts", codec, seconds=5))
            sums = [row["y-sum"] for row in self.analyze("a.ts")]
            self.write("b.ts", whole[int(len(whole) * chance.uniform(0.25, 0.35)) :])
            self.ffmpeg("-i a.ts -ss 1.3 -c copy -copyinkf c.mkv")
            for name in ["b.ts", "c.mkv"]:
                with self.subTest(codec, name=name):
                    tail = [row["y-sum"] for row in self.analyze(name)]
                    self.assertGreaterEqual(len(tail), 45)
                    self.assertEqual(tail, sums[-len(tail) :])

    def test_longer_sound_an_edit_list_and_a_streamed_header_are_no_truncation(self):
        self.film("a.mp4", f"{X264} -g 25")
        for name in ["b.mp4", "b.mkv", "b.flv", "b.avi", "b.ts", "b.m2ts", "b.mov"]:
            self.ffmpeg(f"-i a.mp4 {SOUND} -c:v copy -c:a aac {name}")
            self.assertEqual(len(self.analyze(name)), 50)
        self.ffmpeg("-ss 0.61 -i a.mp4 -c copy c.mp4")
        self.assertEqual(len(self.analyze("c.mp4")), 34)
        for muxer in ["avi", "matroska", "flv", "mp4 -movflags frag_keyframe+empty_moov"]:
            self.write("d", self.ffmpeg(f"-i a.mp4 -c copy -f {muxer} -").stdout)
            self.assertEqual(len(self.analyze("d")), 50)

    def test_what_is_no_video_is_not_called_damaged(self):
        for name in ["notes.mp4", "notes.mkv", "notes.txt", "notes.png", "notes"]:
            self.write(name, b"Just a few words about a video.\n" * 99)
            said = self.refuses("analyze", name, saying=[name])
            self.assertNotRegex(said, "damaged|truncated")
        key = "0123456789abcdef" * 2
        locked = f"-encryption_scheme cenc-aes-ctr -encryption_key {key} -encryption_kid {key}"
        self.refuses("analyze", self.film("a.mp4", f"{X264} {locked}"), saying=["encrypted"])
        self.write("a.mp4", self.contents(self.film("a.mp4"))[:9000])
        self.refuses("analyze", "a.mp4", saying=["header is truncated or damaged"])

    def test_watch_plays_a_file_of_any_kind_and_tells_its_damage(self):
        whole = self.contents(self.film("a.y4m", "-pix_fmt gray10le -vf lut=0 -strict -1", 0.6))
        self.write("b.y4m", whole[:-100])
        result = self.command("watch", "a.y4m", "b.y4m", "--min-duration=0.3", status=2)
        self.assertEqual(result.stdout.count('"black"'), 4)
        self.assertRegex(result.stderr, r"^gst-nppstats: b.y4m: It is truncated.*\n$")

    def test_a_damaged_encode_fails_a_gate_however_well_it_scores(self):
        whole = self.contents(self.film("a.mkv"))
        self.write("b.mkv", whole[:-2000])
        for files, options, status in [
            (["a.mkv", "b.mkv"], [], 2),
            (["a.mkv", "b.mkv"], ["--min-psnr=20", "--max-unpaired=9"], 1),
            (["b.mkv", "a.mkv"], ["--min-psnr=20"], 2),
        ]:
            result = self.command("compare", *files, *options, status=status)
            self.assertIn("b.mkv: It is truncated", result.stderr)
            self.assertIn("Every pair is identical", result.stdout)


if __name__ == "__main__":
    main()
