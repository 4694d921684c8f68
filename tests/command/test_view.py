"""The learned view in watch: across connections, and across restarts."""

from test_support import main
from web_camera import WebCameraTest

SCENE = (
    "videotestsrc num-buffers=1 pattern=snow ! video/x-raw,format=I420,width=48,height=28 ! "
    "videoflip video-direction={} ! videoscale method=0 ! video/x-raw,width={},height={} ! jpegenc"
)
START, END = ("moved", "start"), ("moved", "end")


class View(WebCameraTest):
    def setUp(self):
        super().setUp()
        self.need("jpegdec")
        self.server = self.serve()

    def reconnect(self, watcher, turn, scale):
        """Returns once the watcher has judged a few seconds of the new picture."""
        self.launch(SCENE.format(turn, 192 * scale, 112 * scale), "picture.jpg")
        self.server.restarts += 1
        size = f"{192 * scale}x{112 * scale}"
        self.wait_for(size, lambda: watcher.info("gate").get("size") == size)
        frames = watcher.sample("frames_total", "gate")
        self.wait_for("frames", lambda: watcher.sample("frames_total", "gate") > frames + 50)

    def test_a_moved_camera_is_one_event_until_it_is_back_and_is_found_after_a_restart(self):
        self.launch(SCENE.format("identity", 384, 224), "picture.jpg")
        camera = {"uri": self.server.uri("open/proper"), "view-location": "gate.view"}
        options = ["--min-duration=0.3", "--timeout=0", "--freeze-threshold=0"]
        watcher = self.watch({"gate": camera}, *options)
        self.wait_for("a view", lambda: watcher.sample("match_ratio", "gate"))
        self.reconnect(watcher, "180", 3)
        self.reconnect(watcher, "180", 2)
        self.assertEqual(self.events("log", "gate"), [START])
        self.reconnect(watcher, "identity", 3)
        self.assertEqual(self.events("log", "gate"), [START, END])
        self.terminate(watcher.process)

        self.launch(SCENE.format("180", 384, 224), "picture.jpg")
        watcher = self.watch({"gate": camera}, *options)
        self.wait_for("a third event", lambda: len(self.events("log", "gate")) == 3)
        self.terminate(watcher.process)
        self.assertEqual(self.events("log", "gate"), [START, END] * 2)
        self.assertEqual(self.lines("log")[-1]["reason"], "stopped")

    def test_two_cameras_cannot_share_a_file(self):
        cameras = [self.server.uri("open/proper"), self.server.uri("open/padded")]
        self.refuses("watch", *cameras, "--view-location=a.view", saying=["a.view", "of its own"])


if __name__ == "__main__":
    main()
