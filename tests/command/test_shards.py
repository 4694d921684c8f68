"""The whole service: RTSP cameras, two shards of one file, a broker and their pages."""

import json
import os
import signal
import subprocess
from pathlib import Path

from broker import Broker
from scenes import QUICK, SceneTest
from test_support import ask, free_port, main

STREAM = (
    "multifilesrc location={} caps=image/jpeg,framerate=10/1 ! jpegdec ! videoconvert ! "
    "x264enc tune=zerolatency speed-preset=ultrafast pass=quant quantizer=18 key-int-max=10 ! "
    "rtph264pay name=pay0 pt=96"
)


class Shards(SceneTest):
    def rtsp_camera(self, picture):
        server = self.start(
            os.environ["RTSP_CAMERA"], 0, STREAM.format(picture), stdout=subprocess.PIPE
        )
        return {"uri": f"rtsp://127.0.0.1:{int(server.stdout.readline())}/stream"}

    def name_in(self, shard, stem):
        self.configure({f"{stem}{n}": self.camera for n in range(20)})
        return self.command(
            "watch", "--check", "-c", "cameras.ini", f"--shard={shard}/2"
        ).stdout.split()[0]

    def start_shard(self, shard):
        port = free_port()
        watcher = self.watch(self.cameras, f"--shard={shard}/2", f"--web={port}", log=f"log{shard}")
        watcher.web_port = port
        return watcher

    def test_no_event_is_lost_or_left_open(self):
        self.need("x264enc", "avdec_h264", "rtspsrc")
        (self.folder / "still.jpg").write_bytes(self.draw("right"))
        gate, yard, shed = self.name_in(1, "gate"), self.name_in(2, "yard"), self.name_in(2, "shed")
        broker = Broker(self).start()
        self.cameras = {"defaults": QUICK | {"mqtt": broker.uri, "state": "state"}}
        self.cameras |= {gate: self.rtsp_camera("picture.jpg"), yard: self.rtsp_camera("still.jpg")}
        first, second = self.start_shard(1), self.start_shard(2)
        self.wait_for_view(first, gate)
        self.wait_for_view(second, yard)
        self.assertNotIn(yard, first.page())

        self.show("covered")
        broker.wait_for(f"nppstats/{gate}/covered", "ON")
        event = self.wait_for("event", lambda: broker.events(gate))[0]
        self.assertTrue(self.shows(broker.retained()[f"nppstats/{gate}/snapshot"], "covered"))
        self.assertTrue(self.shows(Path(event["healthy-picture"]).read_bytes(), "right"))
        page = json.loads(ask(first.web_port, "/status.json")[1])
        self.assertEqual([(c["name"], c["state"]) for c in page["cameras"]], [(gate, "covered")])
        picture = ask(first.web_port, f"/picture.jpg?event={page['events'][0]['number']}")[1]
        self.assertEqual(picture, Path(event["picture"]).read_bytes())

        # The fault ends while there is no broker. The watcher waits until the test listens again.
        broker.kill()
        self.show("right")
        self.wait_for_events(gate, "+covered", "-covered", log="log1")
        first.process.send_signal(signal.SIGSTOP)
        broker.start()
        first.process.send_signal(signal.SIGCONT)
        broker.wait_for(f"nppstats/{gate}/covered", "OFF")

        self.terminate(first.process)
        self.show("turned")
        first = self.start_shard(1)
        broker.wait_for(f"nppstats/{gate}/moved", "ON")

        self.cameras[shed] = self.cameras.pop(yard)
        for watcher in [first, second]:
            self.assertIn("Reloaded", watcher.reload(self.cameras))
        self.wait_for("the shed", lambda: f"nppstats/{shed}/snapshot" in broker.retained())
        self.assertEqual(first.sample("reconnections_total", gate), 0)
        self.terminate(first.process)
        self.terminate(second.process)

        broker.flush()
        self.wait_for_events(gate, "+covered", "-covered", "+moved", "-moved", log="log1")
        self.assertEqual(broker.events(gate), self.lines("log1"))
        self.assertEqual(self.lines("log2"), [])
        retained = broker.retained()
        self.assertNotIn(yard, str(list(retained)))
        self.assertEqual(
            [list(retained.values()).count(text) for text in [b"ON", b"online", b"offline"]],
            [0, 0, 2],
        )


if __name__ == "__main__":
    main()
