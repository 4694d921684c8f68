"""Every kind of file is measured whole, at its own depth and subsampling."""

import array
import functools
import http.server
import random
import subprocess
import threading

from test_films import LOSSLESS, X264, X265, FilmTest
from test_support import COMMAND, PATIENCE, main

# FFmpeg's name: its planes' letters, depth, and the chroma's shifts.
PLANAR = {
    "yuv410p": ("yuv", 8, 2, 2),
    "yuv411p": ("yuv", 8, 2, 0),
    "yuv420p": ("yuv", 8, 1, 1),
    "yuv440p": ("yuv", 8, 0, 1),
    "yuv420p9le": ("yuv", 9, 1, 1),
    "yuv422p10le": ("yuv", 10, 1, 0),
    "yuv422p12le": ("yuv", 12, 1, 0),
    "yuv444p14le": ("yuv", 14, 0, 0),
    "yuv420p16le": ("yuv", 16, 1, 1),
    "yuv422p16le": ("yuv", 16, 1, 0),
    "yuva422p": ("yuva", 8, 1, 0),
    "yuva444p12le": ("yuva", 12, 0, 0),
    "gray": ("y", 8, 0, 0),
    "gray10le": ("y", 10, 0, 0),
    "gbrp": ("gbr", 8, 0, 0),
    "gbrp14le": ("gbr", 14, 0, 0),
    "gbrap16le": ("gbra", 16, 0, 0),
}
# The same samples in other layouts.
LAYOUTS = {
    "yuv420p": ["nv12", "nv21"],
    "yuv422p10le": ["yuv422p10be"],
    "gbrp": ["rgb24", "bgr0", "0rgb"],
    "gbrap16le": ["rgba64be"],
}


class Formats(FilmTest):
    def noise(self, name, seed):
        """Writes two frames of a random size, and returns each frame's planes by letter."""
        letters, depth, x_shift, y_shift = PLANAR[name]
        chance = random.Random(seed)
        width, height = chance.randint(17, 70), chance.randint(17, 50)
        if name in LAYOUTS:
            width, height = width & ~1, height & ~1
        chroma = -(-width >> x_shift) * -(-height >> y_shift)
        frames = [
            {
                letter: [
                    chance.getrandbits(depth)
                    for _ in range(chroma if letter in "uv" else width * height)
                ]
                for letter in letters
            }
            for _ in range(2)
        ]
        kind = "B" if depth == 8 else "H"
        self.write("raw", *(array.array(kind, p).tobytes() for f in frames for p in f.values()))
        return frames, f"-f rawvideo -pix_fmt {name} -s {width}x{height} -i raw"

    def test_random_samples_come_through_every_pixel_format_unchanged(self):
        for seed, name in enumerate(PLANAR):
            frames, source = self.noise(name, seed)
            for layout in [name, *LAYOUTS.get(name, [])]:
                with self.subTest(layout):
                    self.ffmpeg(f"{source} -pix_fmt {layout} -c:v rawvideo a.nut")
                    log = self.analyze("a.nut", "--components", ",".join(frames[0]))
                    got = [
                        {
                            c: (row[f"{c}-count"], row[f"{c}-sum"], row[f"{c}-max"])
                            for c in frames[0]
                        }
                        for row in log
                    ]
                    right = [{c: (len(p), sum(p), max(p)) for c, p in f.items()} for f in frames]
                    self.assertEqual(got, right)

    def test_ordinary_files_give_the_samples_that_ffmpeg_decodes(self):
        for name, options, decoded in [
            ("a.y4m", "-pix_fmt yuv420p10le -strict -1", "yuv420p10le"),
            ("b.y4m", "-s 854x480", "yuv420p"),
            ("a.mkv", "-c:v ffv1 -pix_fmt yuv422p16le", "yuv422p16le"),
            ("a.nut", "-c:v ffv1", "yuv420p"),
            ("a.avi", "-c:v mjpeg -pix_fmt yuvj422p", "yuvj422p"),
            ("a.mov", "-c:v prores_ks -profile:v 4 -pix_fmt yuva444p10le", "yuva444p12le"),
            ("b.mov", "-c:v v210 -s 192x96", "yuv422p10le"),
            ("a.dv", "-s 720x480 -r 30000/1001 -pix_fmt yuv411p", "yuv411p"),
            ("a.webm", "-c:v libvpx-vp9 -deadline realtime -s 161x91", "yuv420p"),
            ("a.h264", X264, "yuv420p"),
            ("a.hevc", X265, "yuv420p"),
            ("a.mpg", "-c:v mpeg2video -bf 2", "yuv420p"),
            ("a.flv", X264, "yuv420p"),
            ("b.avi", "-c:v mpeg4 -bf 2", "yuv420p"),
        ]:
            with self.subTest(name):
                log = self.analyze(self.film(name, options, seconds=0.4))
                data = self.ffmpeg(f"-i {name} -vsync 0 -pix_fmt {decoded} -f rawvideo -").stdout
                samples = array.array("H" if decoded.endswith("le") else "B", data)
                sizes = [log[0][f"{c}-count"] for c in "yuv"]
                stride = sum(sizes) + sizes[0] * decoded.startswith("yuva")
                starts = range(0, len(samples), stride)
                self.assertEqual(len(samples) % stride, 0)
                self.assertEqual(
                    [row["y-sum"] for row in log], [sum(samples[i : i + sizes[0]]) for i in starts]
                )

    def test_pictures_stored_from_the_bottom_up_or_with_a_palette_keep_their_colours(self):
        for name, options in [("a.bmp", ""), ("a.png", "-pix_fmt pal8"), ("a.gif", "")]:
            with self.subTest(name):
                self.film(name, f"-frames:v 1 {options}")
                rows = self.ffmpeg(f"-i {name} -pix_fmt rgb24 -f rawvideo -").stdout[: 160 * 9 * 3]
                row = self.analyze(name, "--roi=0,0,160,9")[0]
                self.assertEqual(
                    [row[f"{c}-sum"] for c in "rgb"], [sum(rows[i::3]) for i in range(3)]
                )

    def test_a_sequence_may_start_at_any_number_and_a_name_may_look_like_anything(self):
        self.film("f%05d.png", "-start_number 1001", seconds=0.2)
        self.assertEqual(len(self.analyze("f%05d.png")), 5)
        for name in ["50%d.png", "pipe:0.png", "-x.png"]:
            self.write(name, self.contents("f01001.png"))
            self.assertIn("1 measured", self.command("analyze", "--", name).stdout)
        self.refuses("analyze", "g%05d.png", saying=["No such file"])

    def test_standard_input_may_be_a_pipe_or_a_file(self):
        self.film("a.y4m", "")
        self.film("a.mp4")
        for script in ['cat a.y4m | "$0" analyze -', '"$0" analyze - < a.mp4']:
            done = subprocess.run(
                ["sh", "-c", script, COMMAND],
                cwd=self.folder,
                capture_output=True,
                timeout=PATIENCE,
            )
            self.assertIn(b"50 measured", done.stdout, done.stderr)

    def test_a_file_on_a_web_server_is_read_and_its_password_is_not_shown(self):
        self.film("a.mkv")
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=self.folder)
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.environment["no_proxy"] = "127.0.0.1"
        site = f"http://me:hunter2@127.0.0.1:{server.server_port}"
        text = self.command("analyze", f"{site}/a.mkv").stdout
        self.assertIn("50 measured", text)
        self.assertNotIn("hunter2", text + self.refuses("analyze", f"{site}/b.mkv", saying=["404"]))
        self.refuses("analyze", site.replace("http", "rtsp"), saying=["live source"])
        for mistyped in ["me:hunter2@host/a.mkv", "http:/me:hunter2@host", f"{site}/?a=1, hunter2"]:
            self.assertNotIn("hunter2", self.refuses("analyze", mistyped, saying=["***"]))

    def test_a_cover_picture_is_not_the_film(self):
        self.film("film.mp4")
        self.film("cover.jpg", "-frames:v 1")
        self.ffmpeg("-f lavfi -i sine=d=1 sound.wav")
        both = "-i cover.jpg -i film.mp4 -map 0 -map 1 -c copy"
        for name, mark in [
            ("a.mkv", ""),
            ("a.mp4", "-disposition:v:0 attached_pic"),
            ("a.mov", ""),
        ]:
            with self.subTest(name):
                self.ffmpeg(f"{both} {mark} {name}")
                self.assertEqual(len(self.analyze(name)), 50)
        self.ffmpeg("-i sound.wav -i cover.jpg -map 0 -map 1 -disposition:v attached_pic song.flac")
        self.refuses("analyze", "song.flac", saying=["no video"])

    def test_a_field_differs_from_the_last_of_its_parity(self):
        stripes = "geq=lum='if(mod(Y,2),200,50)':cb=128:cr=128,setfield=tff,separatefields"
        self.film("a.mkv", f'-vf "{stripes}" {X265}:interlace=tff:lossless=1', 0.4, "64x64")
        log = self.analyze("a.mkv")
        self.assertEqual([row["y-mean"] for row in log], [50, 200] * 10)
        self.assertEqual([row.get("y-mae") for row in log], [None, None] + [0] * 18)

    def test_a_change_of_size_or_depth_loses_no_frame(self):
        self.film("a.ts", seconds=1)
        self.film("b.ts", f"-s 64x64 {LOSSLESS}", seconds=1)
        self.film("c.ts", f"-pix_fmt yuv420p10le {LOSSLESS}", seconds=1)
        self.write("all.ts", *map(self.contents, ["a.ts", "b.ts", "c.ts", "a.ts"]))
        text = self.command("analyze", "all.ts", "-o", "o.csv").stdout
        self.assertIn("100 measured", text)
        self.assertIn("64x64 I420 from 0:00:01.000", text)
        self.assertRegex(text, r"(?s)first 50 frames.*next 25 frames, in I420_10LE.*next 25 frames")
        self.assertEqual(self.read("o.csv").count("\n"), 101)


if __name__ == "__main__":
    main()
