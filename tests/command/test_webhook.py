"""watch with a webhook: order, retries, and receivers that are slow or dead."""

import json
import signal
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from broker import Broker
from scenes import QUICK, SceneTest
from test_support import flat, main, sample


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = self.server.statuses.pop(0) if self.server.statuses else 200
        self.server.posts.append((self.path, self.headers["Content-Type"], status, event))
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()


class Webhook(SceneTest):
    def receive(self, *statuses):
        server = HTTPServer(("127.0.0.1", 0), Handler)
        server.statuses, server.posts = list(statuses), []
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return (
            f"--webhook=http://127.0.0.1:{server.server_port}/hook/s3cr%20t?key=s3cr",
            server.posts,
        )

    def silent_receiver(self):
        listener = socket.create_server(("127.0.0.1", 0))
        self.addCleanup(listener.close)
        return f"127.0.0.1:{listener.getsockname()[1]}"

    def test_every_event_arrives_in_order_after_retries(self):
        option, posts = self.receive(503, 500)
        self.show("black")
        watcher = self.watch({"defaults": QUICK, "gate": self.camera}, option)
        self.wait_for("a third try", lambda: len(posts) == 3)
        self.terminate(watcher.process)
        start, end = self.lines("log")
        self.assertEqual(
            [post[2:] for post in posts], [(503, start), (500, start), (200, start), (200, end)]
        )
        self.assertEqual(
            {post[:2] for post in posts}, {("/hook/s3cr%20t?key=s3cr", "application/json")}
        )
        self.assertIn("503", self.read("errors"))
        self.assertNotIn("s3cr", self.read("errors"))

    def test_an_event_that_is_refused_again_and_again_is_counted_and_holds_up_no_other(self):
        option, posts = self.receive(302, 400, 400, 404, 500)
        self.show("black")
        watcher = self.watch({"defaults": QUICK, "gate": self.camera}, option)
        self.wait_for(
            "a drop",
            lambda: sample(watcher.page(), 'dropped_events_total{receiver="webhook"}') == 1,
        )
        self.terminate(watcher.process)
        self.assertEqual([post[3]["state"] for post in posts], ["start"] * 5 + ["end"])

    def test_a_watcher_that_is_stopped_tries_each_receiver_once_more(self):
        broker = Broker(self)
        option, posts = self.receive(*[503] * 4)
        self.show("black")
        watcher = self.watch(
            {"defaults": QUICK | {"mqtt": broker.uri}, "gate": self.camera}, option
        )
        self.wait_for("a long rest", lambda: len(posts) == 4)
        watcher.process.send_signal(signal.SIGSTOP)
        broker.start()
        watcher.process.send_signal(signal.SIGCONT)
        self.terminate(watcher.process)
        broker.flush()
        self.assertEqual(broker.events("gate"), self.lines("log"))
        self.assertEqual([post[3] for post in posts[4:]], self.lines("log"))

    def test_a_silent_receiver_delays_no_other(self):
        broker = Broker(self).start()
        option, posts = self.receive()
        self.show("black")
        cameras = {"defaults": QUICK, "gate": self.camera}
        for options, states in [
            (
                [option, f"--mqtt=mqtt://{self.silent_receiver()}"],
                lambda: [p[3]["state"] for p in posts],
            ),
            (
                [f"--mqtt={broker.uri}", f"--webhook=http://{self.silent_receiver()}"],
                lambda: [event["state"] for event in broker.events("gate")],
            ),
        ]:
            watcher = self.watch(cameras, *options)
            self.wait_for("a start", states)
            self.terminate(watcher.process)
            broker.flush()
            self.assertEqual(states(), ["start", "end"])
        self.assertEqual(self.read("errors").count("2 events were not delivered"), 2)

    def test_queues_are_bounded_and_count_what_they_drop(self):
        stripes = [bytes(pair) * (64 * 24) + flat(0)[64 * 48 :] for pair in [(40, 200), (200, 40)]]
        self.video("busy.mkv", [stripes[n // 3 % 2] for n in range(120)], fps=100)
        busy = {"uri": "busy.mkv", "grid": "16x12", "motion-hold": 0}
        options = [
            f"--mqtt=mqtt://{self.silent_receiver()}",
            f"--webhook=http://{self.silent_receiver()}",
        ]
        watcher = self.watch({"defaults": QUICK, "busy": busy, "gate": self.camera}, *options)

        def is_all_counted():
            page, events = watcher.page(), self.read("log").count("\n")
            counts = {
                sample(page, f'dropped_events_total{{receiver="{r}"}}') for r in ["mqtt", "webhook"]
            }
            return events > 10000 and counts == {events - 10000}

        self.wait_for("drops", is_all_counted)
        self.terminate(watcher.process)


if __name__ == "__main__":
    main()
