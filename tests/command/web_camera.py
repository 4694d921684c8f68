"""A web server on loopback with what cameras serve: MJPEG, HLS, and logins before them."""

import base64
import contextlib
import hashlib
import re
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from test_support import CommandTest

USER, PASSWORD = "admin", "s3cr@t: 100%"
MULTIPART = "multipart/x-mixed-replace; boundary=frame"


def part(jpeg, head="--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n"):
    return head.format(len(jpeg)).encode() + jpeg + b"\r\n"


def with_thumbnail(jpeg):
    thumbnail = b"Exif\0\0\xff\xd8\xff\xdb\0\2\xff\xd9"
    return jpeg[:2] + b"\xff\xe1" + (len(thumbnail) + 2).to_bytes(2, "big") + thumbnail + jpeg[2:]


# How each kind of camera frames a picture.
QUIRKS = {
    "proper": part,
    "no-length": lambda jpeg: part(jpeg, "--frame\r\nContent-Type: image/jpeg\r\n\r\n"),
    "wrong-length": lambda jpeg: part(jpeg, "--frame\r\nContent-Length: 9{}\r\n\r\n"),
    "no-dashes": lambda jpeg: part(jpeg, "frame\nContent-type:image/jpeg\n\n"),
    "no-headers": lambda jpeg: jpeg,
    "no-end-marker": lambda jpeg: part(jpeg[:-2]),
    "padded": lambda jpeg: part(jpeg + bytes(100)),
    "thumbnail": lambda jpeg: part(with_thumbnail(jpeg)),
    "cut-short": lambda jpeg: part(jpeg) + part(jpeg[: len(jpeg) * 2 // 3]),
    "undecodable": lambda jpeg: part(jpeg) + part(b"\xff\xd8\xff\xdb\0\4ab\xff\xd9"),
}


def md5(*parts):
    return hashlib.md5(":".join(parts).encode()).hexdigest()


class Handler(BaseHTTPRequestHandler):
    """The path is /LOGIN/WHAT. LOGIN is open, basic or digest."""

    server: "WebCamera"

    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", **headers):
        self.send_response(status, f"Reason with {self.path}")
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def is_logged_in(self, login):
        given = self.headers.get("Authorization", "")
        if login == "basic":
            return given == "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        fields = dict(re.findall(r'(\w+)="?([^",]*)', given))
        client = [fields.get(name, "") for name in ["nonce", "nc", "cnonce", "qop"]]
        answer = md5(md5(USER, "camera", PASSWORD), *client, md5("GET", self.path))
        return login == "open" or fields.get("response") == answer

    def send_file(self, data):
        if wanted := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            first, last = int(wanted[1]), int(wanted[2] or len(data) - 1)
            span = f"bytes {first}-{last}/{len(data)}"
            self.reply(206, data[first : last + 1], Content_Range=span)
        else:
            self.reply(200, data, Content_Length=len(data))

    def do_GET(self):
        _, login, what = self.path.partition("?")[0].split("/", 2)
        folder = self.server.folder
        if not self.is_logged_in(login):
            self.reply(
                401, WWW_Authenticate=f'{login.title()} realm="camera", nonce="1", qop="auth"'
            )
        elif what in QUIRKS:
            self.reply(200, Content_Type=MULTIPART)
            restarts = self.server.restarts
            while not self.server.closing.wait(0.1) and restarts == self.server.restarts:
                self.wfile.write(QUIRKS[what]((folder / "picture.jpg").read_bytes()))
        elif what in self.server.pages:
            self.reply(200, self.server.pages[what]().encode())
        elif what.startswith("to/"):
            self.reply(302, Location=f"/{login}/{what[3:]}")
        elif what == "snapshot":
            data = (folder / "picture.jpg").read_bytes()
            self.reply(200, data, Content_Type="image/jpeg", Content_Length=len(data))
        elif what == "silent":
            self.server.closing.wait()
        elif what.isdigit():
            self.reply(int(what))
        elif (folder / what).is_file():
            self.send_file((folder / what).read_bytes())
        else:
            self.reply(404)

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()


class WebCamera(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, folder: Path, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = folder
        self.pages: dict = {}
        self.restarts = 0  # raising it drops every stream
        self.closing = threading.Event()
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(folder / certificate, folder / f"{certificate}.key")
            self.socket = context.wrap_socket(self.socket, True, do_handshake_on_connect=False)
        self.scheme = "https" if certificate else "http"
        threading.Thread(target=self.serve_forever, args=[0.05]).start()

    def uri(self, path, password=None):
        login = f"{USER}:{password}@" if password else ""
        return f"{self.scheme}://{login}127.0.0.1:{self.server_port}/{path}"

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class WebCameraTest(CommandTest):
    def serve(self, certificate=None):
        server = WebCamera(self.folder, certificate)
        self.addCleanup(server.close)
        return server


def live_playlist(finished, seconds, ending=""):
    """A function that gives a finished playlist as it was while written: a segment at first, and
    one more every `seconds` from the first call."""
    head, *segments = finished.replace("#EXT-X-ENDLIST\n", "").split("#EXTINF")
    began = []

    def page():
        began.append(time.monotonic())
        count = 1 + int((began[-1] - began[0]) / seconds)
        return "#EXTINF".join([head, *segments[:count]]) + ending * (count >= len(segments))

    return page
