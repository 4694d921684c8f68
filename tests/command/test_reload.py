"""watch's configuration as a whole: reloading, checking and sharing it."""

from scenes import QUICK, SceneTest
from test_support import main


class Reload(SceneTest):
    def test_only_the_cameras_that_changed_start_again_and_they_keep_their_view(self):
        cameras = {"defaults": QUICK} | dict.fromkeys(["same", "changed", "removed"], self.camera)
        watcher = self.watch(cameras)
        for name in list(cameras)[1:]:
            self.wait_for_view(watcher, name)
        self.show("turned")
        for name in list(cameras)[1:]:
            self.wait_for_events(name, "+moved")
        frames = watcher.sample("frames_total", "same")

        del cameras["removed"]
        cameras |= {"changed": self.camera | {"moved-duration": 0.5}, "added": self.camera}
        cameras["defaults"] = dict(reversed(QUICK.items())) | {"state": "state"}
        self.assertIn("3 cameras", watcher.reload(cameras))
        self.assertIn('"state" takes effect at the next start', self.read("errors"))
        self.assertGreaterEqual(watcher.sample("frames_total", "same"), frames)
        self.wait_for_events("changed", "+moved", "-moved", "+moved")
        self.wait_for_events("removed", "+moved", "-moved")
        self.wait_for("the new camera", lambda: watcher.sample("frames_total", "added"))
        self.wait_for_events("same", "+moved")
        self.assertNotIn("removed", watcher.page())
        self.terminate(watcher.process)

    def test_a_bad_file_changes_nothing(self):
        self.show("black")
        watcher = self.watch({"defaults": QUICK, "gate": self.camera})
        self.wait_for_events("gate", "+black")
        for cameras, cause in [
            ({}, "names no camera"),
            ({"yard": self.camera, "gate": self.camera | {"roi": "0,0,120%,5"}}, "up to 100%"),
            ({"defaults": {"mqtt": "me:s3cr@broker"}, "yard": self.camera}, "mqtt or mqtts"),
        ]:
            self.assertRegex(watcher.reload(cameras), f"Not reloaded.*{cause}")
        self.assertNotIn("yard", watcher.page())
        self.assertNotIn("s3cr", self.read("errors"))
        self.wait_for_events("gate", "+black")

    def test_a_camera_can_ignore_a_fault_or_give_it_longer(self):
        self.show("black")
        own = {"dark": {"ignore": "Black;no_signal"}, "patient": {"black-duration": 3}, "plain": {}}
        watcher = self.watch(
            {"defaults": QUICK} | {name: self.camera | keys for name, keys in own.items()}
        )
        self.wait_for_events("patient", "+black")
        self.assertGreater(watcher.sample("frames_total", "patient"), 10)
        self.assertEqual([line["camera"] for line in self.lines("log")], ["plain", "patient"])

    def test_check_names_each_mistake_and_changes_nothing(self):
        good = {
            "state": "state",
            "web": 1,
            "mqtt": "mqtt://127.0.0.1:1",
            "webhook": "http://127.0.0.1:1",
        }
        self.configure({"defaults": good, "Front gate": self.camera})
        result = self.command("watch", "--check", "-c", "cameras.ini", "-o", "log")
        self.assertEqual(result.stdout, "Front_gate\tFront gate\nNo mistakes. Cameras: 1.\n")
        self.assertFalse((self.folder / "state").exists() or (self.folder / "log").exists())
        for key, value, cause in [
            ("mqtt", "mqtt://me:s3cr/t@127.0.0.1", "%2F"),
            ("mqtt", "mqtt://127.0.0.1/s3cr", "ends after"),
            ("mqtt-certificate", "picture.jpg", "mqtts"),
            ("webhook", "127.0.0.1/s3cr", "http or https"),
            ("web", "0.0.0.0:8080", "web-token"),
            ("web", "99999", "port"),
            ("web-token", "s3cr", "12 characters"),
            ("web-host", "cameras.example", "web-token"),
            ("state-limit", "2 GB", "megabytes"),
            ("ignore", "black, dark", "any of black,bright"),
        ]:
            self.configure({"defaults": good | {key: value}, "gate": self.camera})
            error = self.refuses(
                "watch", "--check", "-c", "cameras.ini", saying=[f'"{key}"', cause]
            )
            self.assertNotIn("s3cr", error)
        self.configure({"gate": self.camera | {"webhook": good["webhook"]}})
        self.refuses("watch", "--check", "-c", "cameras.ini", saying=["gate", "[defaults]"])

    def shares(self, count):
        """The shard of each camera."""
        shards = {}
        for index in range(1, count + 1):
            result = self.command(
                "watch", "--check", "-c", "cameras.ini", f"--shard={index}/{count}"
            )
            for line in result.stdout.splitlines()[:-1]:
                self.assertEqual(shards.setdefault(line.split("\t")[1], index), index)
        return shards

    def test_shards_share_the_cameras_evenly_and_few_move(self):
        camera = {"uri": "rtsp://127.0.0.1:1/"}
        names = [f"camera {n}" for n in range(200)]
        self.configure(dict.fromkeys(names, camera))
        three, four = self.shares(3), self.shares(4)
        self.assertEqual((three.keys(), four.keys()), (set(names), set(names)))
        self.assertEqual({four[name] for name in names if four[name] != three[name]}, {4})
        for index in range(1, 5):
            self.assertAlmostEqual(list(four.values()).count(index), 50, delta=18)
        self.configure(dict.fromkeys(names[::-2], camera))
        self.assertLess(self.shares(3).items(), three.items())
        for shard in ["0/2", "3/2", "2", "1/2/3", ""]:
            self.refuses("watch", "-c", "cameras.ini", f"--shard={shard}", saying=["from 1 to N"])


if __name__ == "__main__":
    main()
