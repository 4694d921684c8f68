"""Who is given the status page's data. test_browser.py has the page itself."""

import base64
import json

from scenes import QUICK, SceneTest
from test_support import ask, free_port, main

TOKEN = "0123456789abcdef"
PATHS = ["/", "/status.json", "/picture.jpg?camera=gate"]
ACCEPT = "/accept-view?camera=gate"


class Web(SceneTest):
    def start_page(self, **keys):
        self.port = free_port()
        self.cameras = {"defaults": QUICK | {"web": self.port} | keys, "gate": self.camera}
        self.cameras["down"] = {"uri": f"rtsp://me:s3cr@127.0.0.1:{free_port()}/"}
        self.watcher = self.watch(self.cameras)
        self.wait_for("frames", lambda: self.watcher.info("gate"))

    def statuses(self, **headers):
        """Of the page, its data and its button."""
        replies = [ask(self.port, path, **headers) for path in PATHS]
        return {status for status, _ in [*replies, ask(self.port, ACCEPT, "POST", **headers)]}

    def test_only_its_own_host_and_origin_are_answered(self):
        self.start_page()
        for host in [f"127.0.0.1:{self.port}", "LocalHost:8000", "[::1]"]:
            self.assertEqual(self.statuses(Host=host, Origin=f"http://{host}"), {200, 202})
        for host in ["other.example", "localhost.other.example", "127.0.0.1.example", "192.0.2.1"]:
            self.assertEqual(self.statuses(Host=host), {403})
        for origin in ["http://other.example", "null", "http://127.0.0.1:1"]:
            self.assertEqual(self.statuses(Origin=origin), {403})
        self.assertEqual(ask(self.port, ACCEPT)[0], 405)
        self.assertEqual(ask(self.port, "/accept-view?camera=down", "POST")[0], 409)
        self.assertEqual(ask(self.port, "/picture.jpg?camera=../picture")[0], 404)

        status = ask(self.port, "/status.json")[1]
        self.assertEqual(
            [c["state"] for c in json.loads(status)["cameras"]], ["healthy", "connecting"]
        )
        self.assertNotIn(b"s3cr", status)
        self.assertTrue(self.shows(ask(self.port, PATHS[2])[1], "right"))
        self.assertEqual({ask(self.watcher.port, path)[0] for path in PATHS}, {404})
        self.terminate(self.watcher.process)

    def test_a_token_guards_everything_and_a_reload_replaces_it(self):
        self.start_page(**{"web-token": TOKEN, "web-host": "cameras.example"})
        bearer = {"Authorization": f"Bearer {TOKEN}"}
        basic = {"Authorization": "Basic " + base64.b64encode(f"anyone:{TOKEN}".encode()).decode()}
        for wrong in ["", "Bearer", "Basic =", f"Basic {TOKEN}", f"Bearer {TOKEN[:-1]}"]:
            self.assertEqual(self.statuses(Authorization=wrong), {401})
        self.assertEqual(self.statuses(**bearer, Host="192.0.2.1:80"), {200, 202})
        self.assertEqual(self.statuses(**basic, Origin="https://cameras.example"), {200, 202})
        self.assertEqual(self.statuses(**basic, Host="other.example"), {403})

        self.cameras["defaults"]["web-token"] = TOKEN[::-1]
        self.watcher.reload(self.cameras)
        self.assertEqual(self.statuses(**bearer), {401})
        self.cameras["defaults"] = QUICK
        self.watcher.reload(self.cameras)
        self.assertEqual(self.statuses(), {401})
        self.assertEqual(self.statuses(Authorization=f"bearer {TOKEN[::-1]}"), {200, 202})


if __name__ == "__main__":
    main()
