"""HLS cameras, with segments that are longer than the timeout."""

import shutil
import subprocess

from test_support import main, sample
from web_camera import PASSWORD, WebCameraTest, live_playlist

SEGMENT_SECONDS, SEGMENTS, RATE = 4, 3, 10


class Hls(WebCameraTest):
    def segment(self, name, *options):
        self.need("hlsdemux", "avdec_h264")
        if not shutil.which("ffmpeg"):
            self.skipTest("needs ffmpeg")
        command = (
            f"ffmpeg -v error -f lavfi -i testsrc2=s=160x120:r={RATE} -f lavfi -i sine=r=8000 "
            f"-t {SEGMENTS * SEGMENT_SECONDS} -c:v libx264 -preset veryfast -g {RATE} "
            f"-hls_time {SEGMENT_SECONDS} -hls_list_size 0"
        )
        subprocess.run([*command.split(), *options, name], cwd=self.folder, check=True)
        return self.read(name)

    def test_it_is_healthy_between_segments_and_has_no_signal_once_they_stop(self):
        server, secure = self.serve(), self.serve(self.certificate("own.pem"))
        plain = self.segment("a.m3u8")
        ranges = self.segment("b.m3u8", "-hls_segment_type", "fmp4", "-hls_flags", "single_file")
        server.pages["stalls"] = live_playlist(plain, SEGMENT_SECONDS)
        server.pages["ends"] = live_playlist(plain, SEGMENT_SECONDS, "#EXT-X-ENDLIST\n")
        server.pages["ranges"] = live_playlist(ranges, SEGMENT_SECONDS)
        secure.pages["best"] = live_playlist(plain, SEGMENT_SECONDS)
        secure.pages["master"] = lambda: "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=90000\nbest\n"
        cameras = {name: {"uri": server.uri(f"open/{name}")} for name in server.pages}
        cameras["secure"] = {"uri": secure.uri("digest/master", PASSWORD)}
        anew = plain.replace("#EXT-X-ENDLIST\n", "")
        versions = iter([anew.replace("SEQUENCE:0", "SEQUENCE:500")] * 4)
        server.pages["restarts"] = lambda: next(versions, anew)
        restarts = {"restarts": {"uri": server.uri("open/restarts")}}
        watcher = self.watch(cameras | restarts, "--timeout=3", "--certificate=own.pem")

        def has_stalled(camera):
            # On a slow machine, starting may itself take longer than the timeout.
            silent = f'event_active{{camera="{camera}",event="no-signal"}}'
            page = watcher.page()
            return sample(page, f'frames_total{{camera="{camera}"}}') and sample(page, silent)

        for camera in cameras:
            with self.subTest(camera):
                self.wait_for(camera, lambda name=camera: has_stalled(name))
                watcher.wait_for_reason(camera, "no new segments")
                events = [e for e in self.lines("log") if e["camera"] == camera]
                starts = [e for e in events if e["state"] == "start"]
                self.assertEqual(
                    [e["event"] for e in starts if "timed out" not in str(e)], ["no-signal"]
                )
                # Each once, but for the few that a decoder holds back.
                frames = SEGMENTS * SEGMENT_SECONDS * RATE
                self.assertIn(watcher.sample("frames_total", camera), range(frames - 9, frames + 1))
        self.assertEqual(watcher.sample("reconnections_total", "stalls"), 0)
        self.assertGreater(watcher.sample("reconnections_total", "ends"), 0)
        watcher.wait_for_reason("restarts", "has restarted; trying again")
        self.terminate(watcher.process)


if __name__ == "__main__":
    main()
