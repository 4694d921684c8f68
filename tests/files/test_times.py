"""Times count from the first frame, whatever the file's clock does."""

from test_films import X264, X265, FilmTest
from test_support import main

WRAP = 2**33 / 90000


class Times(FilmTest):
    def assert_times(self, name, count, period=0.04):
        times = [round(row["stream-time"] / 1e9, 3) for row in self.analyze(name)]
        self.assertEqual(times, [round(index * period, 3) for index in range(count)], name)

    def test_the_first_frame_is_at_zero_in_every_container(self):
        self.film("a.mp4", X264)
        for name in ["late.mp4", "late.mkv", "late.ts", "late.flv", "late.nut"]:
            self.ffmpeg(f"-itsoffset 1.5 -i a.mp4 -c copy {name}")
            self.assert_times(name, 50)

    def test_streams_without_timestamps_go_by_their_frame_rate(self):
        for name, codec in [
            ("a.h264", X264),
            ("a.hevc", X265),
            ("a.avi", X264),
            ("a.m2v", "-bf 2"),
        ]:
            self.assert_times(self.film(name, codec, rate=50), 100, 0.02)

    def test_a_slow_frame_rate_is_neither_a_splice_nor_a_truncation(self):
        self.assert_times(self.film("a.flv", X264, seconds=6, rate=1), 6, 1)
        self.assert_times(self.film("a.mkv", X264, seconds=120, rate="1/20"), 6, 20)

    def test_time_runs_on_where_the_clock_wraps(self):
        self.assert_times(self.film("a.ts", f"{X264} -output_ts_offset {WRAP - 2.4}"), 50)

    def test_time_runs_on_through_splices(self):
        for codec in [X264, X265, "-c:v mpeg2video -bf 2"]:
            starts = [0, 0, 5000, 20, WRAP - 30, 0]
            parts = [self.film(f"{n}.ts", f"{codec} -output_ts_offset {n}", 0.4) for n in starts]
            self.assert_times(self.write("all.ts", *map(self.contents, parts)), 60)

    def test_a_broadcast_may_go_on_as_another_stream(self):
        for other in [
            f"{X264} -mpegts_start_pid 0x200",
            f"{X265} -mpegts_start_pid 0x300 -mpegts_pmt_start_pid 0x1100 -mpegts_service_id 7",
        ]:
            with self.subTest(other):
                parts = [self.film("a.ts", X264, 8), self.film("b.ts", other, 1)]
                last = [row["y-sum"] for row in self.analyze("b.ts")]
                self.write("all.ts", *map(self.contents, parts))
                result = self.command("analyze", "all.ts", "-o", "log.jsonl")
                self.assertIn("goes on as another stream", result.stderr)
                sums = [row["y-sum"] for row in self.lines("log.jsonl")]
                self.assertEqual(sums[-25:], last)
                self.assertGreaterEqual(len(sums), 223)

    def test_a_second_programme_is_left_alone(self):
        self.film("a.mp4", X264)
        self.ffmpeg("-i a.mp4 -itsoffset 1 -i a.mp4 -map 0 -map 1 -c copy a.ts")
        self.assert_times("a.ts", 50)

    def test_dropped_frames_leave_their_time_empty(self):
        self.film("a.mkv", f"-vf \"select='not(between(n,10,39))'\" -vsync vfr {X264}")
        times = [row["stream-time"] // 40_000_000 for row in self.analyze("a.mkv")]
        self.assertEqual(times, [*range(10), *range(40, 50)])

    def test_events_of_a_broadcast_are_dated_from_its_first_frame(self):
        self.film("a.ts", f"-vf \"drawbox=c=black:t=fill:enable='gte(t,1)*lt(t,4)'\" {X264}", 5)
        self.command("analyze", "a.ts", "-e", "e.jsonl")
        black = [row["stream-time"] for row in self.lines("e.jsonl") if row["event"] == "black"]
        self.assertEqual(black, [1e9, 4e9])


if __name__ == "__main__":
    main()
