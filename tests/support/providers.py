"""What the loopback stand-ins for providers share: a server, scripted answers, and a record of texts."""

import json
import threading
import time
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass(frozen=True)
class Answer:
    """How to treat one request to send. `accepts` says whether the text goes out, whatever the answer."""

    status: int | None = None
    code: int | None = None
    accepts: bool = True
    hangs: bool = False


ACCEPT = Answer()
HANG_BEFORE_SENDING = Answer(accepts=False, hangs=True)
HANG_AFTER_SENDING = Answer(hangs=True)


@dataclass(frozen=True)
class Text:
    sid: str
    to: str
    body: str
    callback_url: str
    fields: dict


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes


class StandIn:
    """Use as a context manager. `requests` has every request to send; `texts` those that would reach a phone.

    A subclass gives `serve(request)`, which returns a status, a JSON payload and perhaps headers.
    """

    def __init__(self, latency=0.0):
        self.calls = []
        self.requests = []
        self.texts = []
        self.latency = latency
        self._scripts = defaultdict(deque)
        self._changed = threading.Condition()
        self._closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.address = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.address}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def over(self, tls):
        self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        return self

    def answer(self, *answers, to=None):
        """Script the next answers, for one number or for any. After them, texts are accepted."""
        self._scripts[to].extend(answers)

    def mend(self):
        self._scripts.clear()

    def texts_to(self, phone):
        return [text.body for text in self.texts if text.to == phone]

    def wait_for(self, count, timeout=30):
        """Block until `count` texts have gone out."""
        self.wait_until(lambda: len(self.texts) >= count, timeout)
        return self.texts

    def wait_until(self, condition, timeout=30):
        with self._changed:
            assert self._changed.wait_for(condition, timeout), f"{len(self.texts)} texts have been sent"

    def take(self, text):
        with self._changed:
            script = self._scripts[text.to] or self._scripts[None]
            answer = script.popleft() if script else ACCEPT
            self.requests.append(text)
            if answer.accepts:
                self.texts.append(text)
            self._changed.notify_all()
        time.sleep(self.latency)
        if answer.hangs:
            self._closing.wait()
        return answer


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers["Content-Length"] or 0))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        self.server.stand_in.calls.append(request)
        status, payload, *headers = self.server.stand_in.serve(request)
        body = json.dumps(payload).encode()
        with suppress(ConnectionError):  # A client that timed out or was killed has gone.
            self.send_response(status)
            for name, value in [
                ("Content-Type", "application/json"),
                ("Content-Length", len(body)),
                *headers,
            ]:
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_DELETE = do_POST

    def log_message(self, *args):
        pass
