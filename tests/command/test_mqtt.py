"""watch with a real broker: topics, Home Assistant's discovery, restarts and TLS."""

import json
import signal
import subprocess

from broker import Broker
from scenes import QUICK, SceneTest
from test_support import main, sample

FAULTS = ["black", "bright", "covered", "moved", "blurred", "frozen"]
PASSWORD = "s3cr@t:word"


class Mqtt(SceneTest):
    def watch_with(self, broker, cameras, **defaults):
        self.defaults = {"defaults": QUICK | {"mqtt": broker.uri} | defaults}
        return self.watch(self.defaults | cameras)

    def test_a_fault_is_a_state_a_picture_and_an_event_until_the_button_accepts_it(self):
        broker = Broker(self).start()
        watcher = self.watch_with(broker, {"Front gate": self.camera})
        self.wait_for_view(watcher, "Front gate")
        retained = broker.retained()
        self.assertEqual({retained[f"nppstats/Front_gate/{fault}"] for fault in FAULTS}, {b"OFF"})
        self.assertTrue(self.shows(retained["nppstats/Front_gate/snapshot"], "right"))

        self.show("turned")
        broker.wait_for("nppstats/Front_gate/moved", "ON")
        heard = broker.heard()
        before = dict(heard[: heard.index(("nppstats/Front_gate/moved", b"ON"))])
        self.assertTrue(self.shows(before["nppstats/Front_gate/snapshot"], "turned"))

        button = json.loads(retained["homeassistant/button/nppstats_Front_gate/accept-view/config"])
        broker.send(button["command_topic"], "PRESS")
        broker.wait_for("nppstats/Front_gate/moved", "OFF")
        self.terminate(watcher.process)
        broker.wait_for(button["availability_topic"], "offline")
        self.assertEqual(broker.events("Front_gate"), self.lines("log"))
        self.assertEqual([line.get("reason") for line in self.lines("log")], [None, "relearned"])

    def test_each_camera_is_a_device_and_names_that_look_alike_are_told_apart(self):
        broker = Broker(self).start()
        names = ["a/b", "a_b", "a+b", 'Tür "#1"']
        cameras = dict.fromkeys(names, self.camera) | {
            "a_b": self.camera | {"grid": "2x2", "ignore": "Black"}
        }
        self.watch_with(broker, cameras)
        broker.wait_for(broker.status_topic("T_r___1_"), "online")
        retained = broker.retained()
        configs = [
            json.loads(text)
            for topic, text in retained.items()
            if topic.startswith("homeassistant/")
        ]
        self.assertEqual(len({config["unique_id"] for config in configs}), len(configs))
        self.assertEqual(len({config["device"]["identifiers"] for config in configs}), len(names))
        for name in names:
            own = [config for config in configs if config["device"]["name"] == name]
            sensors = {c["state_topic"]: c["device_class"] for c in own if "state_topic" in c}
            self.assertEqual({retained[topic] for topic in sensors}, {b"OFF"})
            self.assertEqual(
                {retained[config["availability_topic"]] for config in own}, {b"online"}
            )
            expected = {*FAULTS[1:], "motion", "no-signal"} if name == "a_b" else set(FAULTS)
            self.assertEqual({topic.split("/")[2] for topic in sensors}, expected)
            self.assertEqual(
                sensors.get("nppstats/a_b/motion"), "motion" if name == "a_b" else None
            )
            self.assertEqual(len(own), len(expected) + 2)

    def test_state_is_right_after_the_broker_or_the_watcher_restarts(self):
        broker = Broker(self)
        self.show("black")
        watcher = self.watch_with(broker, {"gate": self.camera})
        self.wait_for_events("gate", "+black")
        self.assertEqual(sample(watcher.page(), 'receiver_up{receiver="mqtt"}'), 0)
        watcher.process.send_signal(signal.SIGSTOP)
        broker.start()
        watcher.process.send_signal(signal.SIGCONT)
        status = broker.status_topic("gate")
        broker.wait_for(status, "online")
        self.assertEqual(broker.events("gate"), self.lines("log"))
        before = broker.retained()
        self.assertEqual(before["nppstats/gate/black"], b"ON")

        broker.kill()
        broker.start()
        self.wait_for("every topic", lambda: broker.retained().keys() == before.keys())
        watcher.process.kill()
        broker.wait_for(status, "offline")
        self.show("right")
        self.watch_with(broker, {"gate": self.camera})
        broker.wait_for(status, "online")
        self.assertEqual(broker.retained()["nppstats/gate/black"], b"OFF")

    def test_a_removed_camera_leaves_nothing_retained(self):
        def cameras():
            return {
                name
                for name in ["gate", "yard", "cellar", "foreign"]
                if name in str(list(broker.retained()))
            }

        broker = Broker(self).start()
        broker.send("nppstats/foreign/watcher", "00000000.1of1", "-r")
        self.show("black")
        watcher = self.watch_with(broker, dict.fromkeys(["gate", "yard", "cellar"], self.camera))
        broker.wait_for("nppstats/yard/black", "ON")
        watcher.reload(self.defaults | dict.fromkeys(["gate", "cellar"], self.camera))
        self.wait_for("the yard's last event", lambda: len(broker.events("yard")) == 2)
        self.wait_for("the yard to go", lambda: cameras() == {"gate", "cellar", "foreign"})
        self.terminate(watcher.process)
        self.watch_with(broker, {"gate": self.camera})
        self.wait_for("the cellar to go", lambda: cameras() == {"gate", "foreign"})

    def test_a_retained_request_accepts_nothing(self):
        broker = Broker(self)
        watcher = self.watch_with(broker, {"gate": self.camera})
        self.wait_for_view(watcher, "gate")
        self.show("turned")
        self.wait_for_events("gate", "+moved")
        watcher.process.send_signal(signal.SIGSTOP)
        broker.start().send("nppstats/gate/accept-view", "PRESS", "-r")
        watcher.process.send_signal(signal.SIGCONT)
        broker.wait_for("nppstats/gate/moved", "ON")
        frames = watcher.sample("frames_total", "gate")
        self.wait_for("frames", lambda: watcher.sample("frames_total", "gate") > frames + 60)
        self.wait_for_events("gate", "+moved")

    def test_tls_and_a_password_that_no_output_shows(self):
        self.certificate("other")
        self.certificate("trusted", "-addext", "subjectAltName=IP:127.0.0.1")
        subprocess.run(
            ["mosquitto_passwd", "-c", "-b", "logins", "me", PASSWORD], cwd=self.folder, check=True
        )
        settings = ["certfile trusted", "keyfile trusted.key", "password_file logins"]
        broker = Broker(
            self, *settings, client=["--cafile", "trusted", "-u", "me", "-P", PASSWORD]
        ).start()
        for scheme, password, certificate, complaint in [
            ("mqtts", PASSWORD, "", "TLS handshake failed"),
            ("mqtts", PASSWORD, "other", "TLS handshake failed"),
            ("mqtts", "s3cr3t", "trusted", "refuses this user name and password"),
            ("mqtt", PASSWORD, "", "not MQTT"),
        ]:
            broker.uri = f"{scheme}://me:{password}@127.0.0.1:{broker.port}"
            watcher = self.watch_with(
                broker, {"gate": self.camera}, **{"mqtt-certificate": certificate}
            )
            self.wait_for(complaint, lambda complaint=complaint: complaint in self.read("errors"))
            self.terminate(watcher.process)
            self.assertNotIn("s3cr", self.read("errors"))
            self.assertEqual(broker.heard("nppstats/gate/black"), [])
            (self.folder / "errors").unlink()
        broker.uri = f"MQTTS://me:{PASSWORD}@127.0.0.1:{broker.port}/"
        self.watch_with(broker, {"gate": self.camera}, **{"mqtt-certificate": "trusted"})
        broker.wait_for("nppstats/gate/black", "OFF")


if __name__ == "__main__":
    main()
