"""Chromium, driven through the pipe of its developer tools. It can reach only loopback."""

import json
import shutil
import subprocess

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--user-data-dir=profile",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Browser:
    def __init__(self, test):
        if not shutil.which("chromium"):
            test.skipTest("needs Chromium")
        self.test, self.count, self.session, self.unread = test, 0, {}, b""
        self.problems = []  # exceptions, and what the browser refused or failed to load
        command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 >&2', "sh", *FLAGS]
        self.process = test.start(
            *command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        test.addCleanup(self.close)
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        self.call("Runtime.enable")
        self.call("Log.enable")

    def close(self):
        self.session = {}
        self.call("Browser.close")
        self.process.wait()

    def receive(self):
        while b"\0" not in self.unread:
            data = self.process.stdout.read1()
            self.test.assertTrue(data, "Chromium has ended")
            self.unread += data
        text, self.unread = self.unread.split(b"\0", 1)
        return json.loads(text)

    def call(self, method, **parameters):
        self.count += 1
        request = {"id": self.count, "method": method, "params": parameters} | self.session
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != self.count:
            is_error = message.get("params", {}).get("entry", {}).get("level") == "error"
            if is_error or message.get("method") == "Runtime.exceptionThrown":
                self.problems.append(message["params"])
        self.test.assertIn("result", message)
        return message["result"]

    def open(self, address, width=1280, height=800):
        self.resize(width, height)
        self.call("Page.navigate", url=address)

    def resize(self, width, height):
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)[
            "result"
        ].get("value")

    def each(self, selector, expression="node.textContent"):
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map((node) => {expression})"
        )

    def drag(self, selector, start, end):
        """Between two places, each given as shares of the element's width and height."""
        self.each(selector, "node.scrollIntoView({block: 'nearest'})")
        box = self.each(selector, "node.getBoundingClientRect().toJSON()")[0]
        for kind, (x, y) in [("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)]:
            place = {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]}
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def click(self, selector):
        self.drag(selector, (0.5, 0.5), (0.5, 0.5))
