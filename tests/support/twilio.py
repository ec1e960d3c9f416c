"""A loopback stand-in for Twilio's Messages API, which can also sign webhooks as Twilio does."""

import base64
import hashlib
import hmac
import uuid
from email.utils import formatdate
from urllib.parse import parse_qsl

from tests.support.providers import Answer, StandIn, Text

ACCOUNT_SID = "AC" + "0" * 32
AUTH_TOKEN = "stand-in-token"
SENDER = "+15005550006"

TOO_MANY = Answer(429, 20429, accepts=False)
SERVER_ERROR = Answer(500, 20500, accepts=False)


def refuse(code):
    return Answer(400, code, accepts=False)


def sign(url, fields, token=AUTH_TOKEN):
    signed = url + "".join(name + fields[name] for name in sorted(fields))
    return base64.b64encode(hmac.digest(token.encode(), signed.encode(), hashlib.sha1)).decode()


class TwilioStandIn(StandIn):
    """`fates` holds a status and an error code for a text's sid. Without `lists`, none can be looked up."""

    def __init__(self, latency=0.0):
        super().__init__(latency)
        self.fates = {}
        self.lists = True
        self._dates = {}

    @property
    def env(self):
        return {
            "TWILIO_ACCOUNT_SID": ACCOUNT_SID,
            "TWILIO_AUTH_TOKEN": AUTH_TOKEN,
            "TWILIO_FROM": SENDER,
            "TWILIO_BASE_URL": self.url,
        }

    def serve(self, request):
        credentials = base64.b64encode(f"{ACCOUNT_SID}:{AUTH_TOKEN}".encode()).decode()
        if request.headers["Authorization"] != f"Basic {credentials}":
            return 401, {"code": 20003, "message": "Authenticate"}
        path = request.path.removeprefix(f"/2010-04-01/Accounts/{ACCOUNT_SID}")
        if (request.method, path) == ("POST", "/Messages.json"):
            return self._create(dict(parse_qsl(request.body.decode())))
        if path == ".json":
            return 200, {"sid": ACCOUNT_SID, "status": "active", "type": "Full"}
        if not self.lists:
            return 503, {"code": 20503, "message": "Service unavailable"}
        if path == "/Messages.json":
            found = [self._shown(text) for text in reversed(self.texts) if text.to == request.query["To"]]
            return 200, {"messages": found}
        if text := next((text for text in self.texts if path == f"/Messages/{text.sid}.json"), None):
            return 200, self._shown(text)
        return 404, {"code": 20404, "message": "Not found"}

    def _create(self, fields):
        if not {"To", "Body"} <= fields.keys():
            return 400, {"code": 21602, "message": "To and Body are required"}
        sid = f"SM{uuid.uuid4().hex}"
        self._dates[sid] = formatdate(usegmt=True)
        text = Text(sid, fields["To"], fields["Body"], fields.get("StatusCallback", ""), fields)
        answer = self.take(text)
        if answer.code:
            return answer.status, {"code": answer.code, "message": f"Cannot send to {text.to}"}
        return 201, self._shown(text) | {"status": "queued"}

    def _shown(self, text):
        status, code = self.fates.get(text.sid, ("sent", None))
        facts = {"status": status, "error_code": code, "date_created": self._dates[text.sid]}
        return {"sid": text.sid, "to": text.to, "body": text.body, **facts}
