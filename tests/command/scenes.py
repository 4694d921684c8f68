"""Cameras whose picture a test changes while they run, and a look at the watcher's JPEGs."""

import subprocess

from web_camera import WebCameraTest

TEXTURE = (
    "videotestsrc num-buffers=1 pattern=snow ! video/x-raw,format=I420,width=48,height=28 ! "
    "videoflip video-direction={} ! videoscale method=0"
)
FLAT = "videotestsrc num-buffers=1 pattern=solid-color foreground-color={}"
SCENES = {
    "right": TEXTURE.format("identity"),
    "turned": TEXTURE.format("180"),
    "covered": FLAT.format("0xff606060"),
    "black": FLAT.format("0xff000000"),
}
# The pictures never change by themselves, and a slow machine is no outage.
QUICK = {"min-duration": 0.3, "freeze-threshold": 0, "ignore": "cut, no-signal"}


def decode(jpeg, pixel_format="gray", size=""):
    """Its samples, according to FFmpeg."""
    command = f"ffmpeg -v error -f mjpeg -i - -f rawvideo -pix_fmt {pixel_format}".split()
    command += ["-s", size] if size else []
    return subprocess.run([*command, "-"], input=jpeg, capture_output=True, check=True).stdout


class SceneTest(WebCameraTest):
    def setUp(self):
        super().setUp()
        self.need("jpegdec")
        self.server = self.serve()
        self.camera = {"uri": self.server.uri("open/proper")}
        self.scenes = {}
        self.show("right")

    def draw(self, scene):
        if scene not in self.scenes:
            pipeline = f"{SCENES[scene]} ! video/x-raw,format=I420,width=384,height=224 ! jpegenc"
            self.scenes[scene] = (self.folder / self.launch(pipeline, "drawn")).read_bytes()
        return self.scenes[scene]

    def show(self, scene):
        (self.folder / "next").write_bytes(self.draw(scene))
        (self.folder / "next").rename(self.folder / "picture.jpg")

    def shows(self, jpeg, scene):
        ours, theirs = decode(jpeg), decode(self.draw(scene))
        return (
            len(ours)
            == len(theirs)
            > sum(abs(a - b) for a, b in zip(ours, theirs, strict=True)) / 8
        )

    def wait_for_view(self, watcher, camera):
        self.wait_for("a view", lambda: watcher.sample("match_ratio", camera))

    def wait_for_events(self, camera, *events, log="log"):
        """Such as "+black" and "-black". They are all that the camera has had."""
        wanted = [(event[1:], "start" if event[0] == "+" else "end") for event in events]
        self.wait_for(events, lambda: len(self.events(log, camera)) >= len(wanted))
        self.assertEqual(self.events(log, camera), wanted)
