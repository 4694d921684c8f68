"""Real RTSP cameras, two watchers and Prometheus with the shipped rules, all on loopback."""

import json
import os
import shutil
import signal
import subprocess
import urllib.parse
from pathlib import Path

from test_support import COMMAND, CommandTest, fetch, free_port, main, sample

RULES = Path(__file__).resolve().parents[2] / "tools/prometheus/alerts.yml"
DASHBOARD = RULES.parents[1] / "grafana/dashboard.json"
PASSWORD = "s3cr@t:word"
STREAM = (
    "videotestsrc is-live=true {} ! video/x-raw,format=I420,width=320,height=240,framerate=10/1 ! "
    "x264enc tune=zerolatency speed-preset=ultrafast key-int-max=10 ! rtph264pay name=pay0 pt=96 "
    "audiotestsrc is-live=true ! alawenc ! rtppcmapay name=pay1"
)
OUTAGE = [("no-signal", "start"), ("no-signal", "end")]


class Fleet(CommandTest):
    def setUp(self):
        super().setUp()
        self.need("x264enc", "avdec_h264", "rtspsrc")

    def camera(self, port=0, picture="horizontal-speed=3"):
        arguments = [port, STREAM.format(picture), "admin", PASSWORD]
        process = self.start(os.environ["RTSP_CAMERA"], *arguments, stdout=subprocess.PIPE)
        return process, int(process.stdout.readline())

    def watcher(self, name, password=PASSWORD, **cameras):
        (self.folder / f"{name}.ini").write_text(
            "".join(
                f"[{camera}]\nuri=rtsp://admin:{password}@127.0.0.1:{port}/stream\n"
                for camera, port in cameras.items()
            )
        )
        port = free_port()
        return self.start(COMMAND, "watch", "-c", f"{name}.ini", "-o", name, "-m", port), port

    def prometheus(self, *ports):
        """Returns a function that gives the firing alerts."""
        if not shutil.which("prometheus"):
            self.skipTest("needs Prometheus")
        targets = [{"targets": [f"127.0.0.1:{port}" for port in ports]}]
        config = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(RULES)],
            "scrape_configs": [{"job_name": "gst-nppstats", "static_configs": targets}],
        }
        (self.folder / "prometheus.yml").write_text(json.dumps(config))
        port = self.prometheus_port = free_port()
        self.start(
            "prometheus",
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            f"--web.listen-address=127.0.0.1:{port}",
            "--log.level=warn",
        )

        def firing():
            reply = json.loads(fetch(port, "/api/v1/alerts") or '{"data": {"alerts": []}}')
            alerts = reply["data"]["alerts"]
            return {a["annotations"]["summary"] for a in alerts if a["state"] == "firing"}

        return firing

    def dashboard(self, camera=".*"):
        """What each panel's query gives: its values by camera."""
        panels = {}
        for panel in json.loads(DASHBOARD.read_text())["panels"]:
            query = panel["targets"][0]["expr"].replace("$camera", camera)
            query = query.replace("$__rate_interval", "4s").replace("$__range", "1h")
            reply = fetch(self.prometheus_port, f"/api/v1/query?query={urllib.parse.quote(query)}")
            rows = json.loads(reply)["data"]["result"]
            panels[panel["title"]] = {r["metric"].get("camera"): float(r["value"][1]) for r in rows}
        return panels

    def check_dashboard(self):
        """While the gate is down, and the cellar is black."""
        self.wait_for("data in every panel", lambda: all(self.dashboard().values()))
        panels = self.dashboard()
        counts = ["Cameras", "With a fault", "Without signal", "Watchers down", "Receivers down"]
        self.assertEqual([panels[title][None] for title in counts], [3, 1, 1, 0, 0])
        self.assertEqual(panels["Open now"].keys(), {"gate", "cellar"})
        self.assertLess(panels["Level"]["cellar"], 0.02)
        self.assertEqual(self.dashboard("yard")["Frames a second"].keys(), {"yard"})

    def wait_for_frames(self, port, camera):
        def frames():
            return sample(fetch(port, "/metrics"), f'frames_total{{camera="{camera}"}}') or 0

        so_far = frames()
        self.wait_for(f"frames of {camera}", lambda: frames() > so_far + 5)

    def test_an_alert_fires_when_a_camera_stops_and_clears_when_it_returns(self):
        gate, gate_port = self.camera()
        yard_port = self.camera(picture="pattern=smpte")[1]
        north, north_port = self.watcher("north", gate=gate_port, yard=yard_port)
        south, south_port = self.watcher("south", cellar=self.camera(picture="pattern=black")[1])
        firing = self.prometheus(north_port, south_port)
        dark = {"Camera cellar is black"}
        self.wait_for_frames(north_port, "gate")
        self.wait_for("alert for the cellar alone", lambda: firing() == dark)
        # On a slow machine, starting may itself have taken longer than the timeout.
        at_start = {camera: self.events("north", camera) for camera in ["gate", "yard"]}

        gate.kill()
        self.wait_for("alert", lambda: firing() == dark | {"Camera gate sends no video"})
        self.wait_for_frames(north_port, "yard")
        self.check_dashboard()
        self.camera(gate_port)
        self.wait_for("end of the alert", lambda: firing() == dark)

        page = fetch(north_port, "/metrics")
        self.assertEqual(sample(page, 'reconnections_total{camera="yard"}'), 0)
        self.assertGreater(sample(page, 'frames_per_second{camera="yard"}'), 0)
        self.terminate(north)
        self.terminate(south)
        self.assertEqual(self.events("north", "gate"), at_start["gate"] + OUTAGE)
        self.assertEqual(self.events("north", "yard"), at_start["yard"])
        self.assertEqual(
            self.events("south", "cellar")[-2:], [("black", "start"), ("black", "end")]
        )
        self.assertNotIn("s3cr", page + self.read("north") + self.read("errors"))

    def test_a_camera_that_hangs_is_left_and_picked_up_again(self):
        camera, camera_port = self.camera()
        watcher, port = self.watcher("log", gate=camera_port)
        self.wait_for_frames(port, "gate")
        camera.send_signal(signal.SIGSTOP)
        self.wait_for("retry", lambda: "No frames arrive; trying again" in self.read("errors"))
        camera.send_signal(signal.SIGCONT)
        self.wait_for_frames(port, "gate")
        self.assertEqual(self.events("log", "gate")[-2:], OUTAGE)
        self.terminate(watcher)

    def test_a_wrong_password_is_the_reason_given(self):
        watcher, _ = self.watcher("log", password="wrong-s3cr", gate=self.camera()[1])
        self.wait_for("refusal", lambda: "Wrong user name or password" in self.read("errors"))
        self.wait_for("event", lambda: self.lines("log"))
        self.terminate(watcher)
        self.assertNotIn("s3cr", self.read("log") + self.read("errors"))


if __name__ == "__main__":
    main()
