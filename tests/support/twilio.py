"""A loopback stand-in for Twilio's Messages API, which can also sign webhooks as Twilio does."""

import base64
import hashlib
import hmac
import json
import threading
import time
import uuid
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

ACCOUNT_SID = "AC" + "0" * 32
AUTH_TOKEN = "stand-in-token"
SENDER = "+15005550006"


@dataclass(frozen=True)
class Answer:
    """How to treat one request. `accepts` says whether the text goes out, whatever the answer."""

    status: int = 201
    code: int | None = None
    accepts: bool = True
    hangs: bool = False


ACCEPT = Answer()
TOO_MANY = Answer(429, 20429, accepts=False)
SERVER_ERROR = Answer(500, 20500, accepts=False)
HANG_BEFORE_SENDING = Answer(accepts=False, hangs=True)
HANG_AFTER_SENDING = Answer(hangs=True)


def refuse(code):
    return Answer(400, code, accepts=False)


@dataclass(frozen=True)
class Text:
    sid: str
    to: str
    body: str
    callback_url: str
    fields: dict


def sign(url, fields, token=AUTH_TOKEN):
    """X-Twilio-Signature, worked out here so that it checks the library that the site uses."""
    signed = url + "".join(name + fields[name] for name in sorted(fields))
    return base64.b64encode(hmac.digest(token.encode(), signed.encode(), hashlib.sha1)).decode()


class TwilioStandIn:
    """Use as a context manager. `requests` has every request; `texts` only those that would reach a phone."""

    def __init__(self, latency=0.0):
        self.requests = []
        self.texts = []
        self.latency = latency
        self._scripts = defaultdict(deque)
        self._changed = threading.Condition()
        self._closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def settings(self):
        """Django settings, and equally environment variables, that point the site here."""
        return {
            "TWILIO_ACCOUNT_SID": ACCOUNT_SID,
            "TWILIO_AUTH_TOKEN": AUTH_TOKEN,
            "TWILIO_FROM": SENDER,
            "TWILIO_BASE_URL": self.url,
        }

    env = settings

    def answer(self, *answers, to=None):
        """Script the next answers, for one number or for any. After them, texts are accepted."""
        self._scripts[to].extend(answers)

    def texts_to(self, phone):
        return [text.body for text in self.texts if text.to == phone]

    def wait_for(self, count, timeout=30):
        """Block until `count` texts have gone out."""
        self.wait_until(lambda: len(self.texts) >= count, timeout)
        return self.texts

    def wait_until(self, condition, timeout=30):
        with self._changed:
            assert self._changed.wait_for(condition, timeout), f"Twilio has sent {len(self.texts)} texts"

    def _take(self, fields):
        text = Text(
            f"SM{uuid.uuid4().hex}", fields["To"], fields["Body"], fields.get("StatusCallback", ""), fields
        )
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
        if answer.code:
            return answer.status, {"code": answer.code, "message": f"Cannot send to {text.to}"}
        return answer.status, {"sid": text.sid, "status": "queued", "to": text.to, "body": text.body}


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        fields = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        credentials = base64.b64encode(f"{ACCOUNT_SID}:{AUTH_TOKEN}".encode()).decode()
        if self.headers["Authorization"] != f"Basic {credentials}":
            self._reply(401, {"code": 20003, "message": "Authenticate"})
        elif self.path != f"/2010-04-01/Accounts/{ACCOUNT_SID}/Messages.json":
            self._reply(404, {"code": 20404, "message": "Not found"})
        elif not {"To", "Body"} <= fields.keys():
            self._reply(400, {"code": 21602, "message": "To and Body are required"})
        else:
            self._reply(*self.server.stand_in._take(fields))

    def _reply(self, status, payload):
        body = json.dumps(payload).encode()
        with suppress(ConnectionError):  # A client that timed out or was killed has gone.
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *args):
        pass
