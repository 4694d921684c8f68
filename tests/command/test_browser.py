"""The status page in Chromium."""

import re

from browser import Browser
from scenes import QUICK, SceneTest
from test_support import free_port, main

TOKEN = "0123456789abcdef"
MARKUP = '<img src=x onerror="document.title=1"> & Tür'


class Page(SceneTest):
    def open(self, cameras, **keys):
        self.browser, port = Browser(self), free_port()
        watcher = self.watch({"defaults": QUICK | {"web": port} | keys} | cameras)
        self.wait_for("the watcher", watcher.page)
        self.address = f"http://{f'me:{TOKEN}@' if keys else ''}127.0.0.1:{port}/"
        self.browser.open(self.address)
        return watcher

    def expect(self, selector, wanted, expression="node.textContent"):
        self.wait_for(
            f"{wanted} in {selector}", lambda: self.browser.each(selector, expression) == wanted
        )

    def test_an_operator_sees_a_fault_draws_a_rectangle_and_accepts_the_view(self):
        cameras = {"steady": self.camera | {"ignore": "covered moved blurred cut no-signal"}}
        cameras[MARKUP] = self.camera | {"exclude": "0,0,8,8"}
        watcher = self.open(cameras, **{"web-token": TOKEN})
        self.expect("#cameras .name", ["steady", MARKUP])
        self.expect("#cameras img", [384, 384], "node.naturalWidth")
        self.wait_for_view(watcher, MARKUP.replace('"', '\\"'))
        self.show("turned")
        self.expect("#cameras .state", ["Moved", "Healthy"])
        self.expect("#events .name", [MARKUP])
        self.expect("#events img", [384, 384], "node.naturalWidth")
        self.assertEqual(self.browser.evaluate("document.title"), "(1) Cameras")
        for width in [360, 1280]:
            self.browser.resize(width, 800)
            self.assertLessEqual(
                self.browser.evaluate("document.documentElement.scrollWidth"), width
            )
            self.assertEqual(
                len(set(self.browser.each("#events img", "node.getBoundingClientRect().top"))), 1
            )

        self.browser.click("#cameras button")
        self.expect("#title", [MARKUP])
        self.expect("#canvas img", [384], "node.naturalWidth")
        self.browser.drag("#canvas img", (0.75, 0.5), (0.25, 1.2))
        line = self.browser.each("#line", "node.value")[0]
        numbers = re.fullmatch(r"exclude=0,0,8,8;(.+)%,(.+)%,(.+)%,(.+)%", line).groups()
        for ours, theirs in zip(numbers, [25, 50, 50, 50], strict=True):
            self.assertAlmostEqual(float(ours), theirs, delta=0.5)
        self.command("watch", "--check", f"--{line}", self.camera["uri"])

        self.browser.click("#accept")
        self.expect("#cameras .state", ["Healthy", "Healthy"])
        self.assertIn("its view was accepted", self.browser.each("#events .detail")[0])
        self.assertEqual(self.browser.problems, [])
        self.terminate(watcher.process)
        self.expect("#summary", ["The watcher does not answer, so this page is out of date"])

    def test_of_200_cameras_only_those_on_the_screen_load_their_pictures(self):
        down = {"uri": f"rtsp://127.0.0.1:{free_port()}/"}
        self.open({f"camera {n}": self.camera if n in (0, 199) else down for n in range(200)})
        self.expect("#summary", ["200 watched, no faults"])
        self.expect("#cameras .healthy .name", ["camera 0", "camera 199"])
        self.expect("#cameras .healthy img", [384, 0], "node.naturalWidth")
        self.browser.click("#filter")
        self.browser.call("Input.insertText", text="A 199")
        self.expect("#cameras img", [384], "node.naturalWidth")
        self.assertEqual(self.browser.problems, [])


if __name__ == "__main__":
    main()
