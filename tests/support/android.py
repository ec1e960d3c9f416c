"""A loopback stand-in for SMS Gateway for Android, as its local server or as its cloud."""

import base64
import hashlib
import hmac
import json
import time
import uuid
from urllib.parse import urlsplit

from django.utils import timezone

from tests.support import world
from tests.support.providers import StandIn, Text

USERNAME, PASSWORD, SIGNING_KEY = "sms", "phone-password", "phone-signing-key"
NUMBER = "+84900111222"


class AndroidStandIn(StandIn):
    """`states` holds a state and an error for a message's id. `hooks` holds what the site has registered."""

    def __init__(self):
        super().__init__()
        self.states = {}
        self.hooks = {}
        self.last_seen = timezone.now()

    @property
    def form(self):
        secrets = {"password": PASSWORD, "signing_key": SIGNING_KEY}
        own = {"number": NUMBER, "hourly_limit": 60}
        return {"mode": "local", "address": self.address, "username": USERNAME, **secrets, **own}

    def serve(self, request):
        path = request.path.removeprefix("/3rdparty/v1")
        if path == "/health":
            checks = {"battery:level": {"observedValue": 94}, "battery:charging": {"observedValue": 0}}
            return 200, {"status": "pass", "checks": checks}
        if (
            request.headers["Authorization"]
            != "Basic " + base64.b64encode(f"{USERNAME}:{PASSWORD}".encode()).decode()
        ):
            return 401, {}
        if path == "/devices":
            return 200, [{"id": "d1", "lastSeen": self.last_seen.isoformat()}]
        if (request.method, path) == ("GET", "/webhooks"):
            return 200, list(self.hooks.values())
        if path == "/webhooks":
            hook = json.loads(request.body)
            self.hooks[hook["id"]] = hook
            return 201, hook
        if path == "/messages":
            return self._create(json.loads(request.body))
        text = next((text for text in self.texts if path == f"/messages/{text.sid}"), None)
        return (200, self._shown(text)) if text else (404, {"message": "Not found"})

    def _create(self, fields):
        (phone,) = fields["phoneNumbers"]
        text = Text(fields["id"], phone, fields["textMessage"]["text"], "", fields)
        if any(sent.sid == text.sid for sent in self.texts):
            self.requests.append(text)
            return 409, {"message": "Message with the same ID already exists"}
        answer = self.take(text)
        return (
            (answer.status, {"message": "Invalid phone number"})
            if answer.status
            else (202, self._shown(text))
        )

    def _shown(self, text):
        state, error = self.states.get(text.sid, ("Pending", None))
        return {
            "id": text.sid,
            "state": state,
            "recipients": [{"phoneNumber": text.to, "state": state, "error": error}],
        }

    def call(self, event, payload, *, event_id=None, key=SIGNING_KEY, age=0):
        """Calls the webhook that the site registered for the event. Returns the status."""
        url = next(hook["url"] for hook in self.hooks.values() if hook["event"] == event)
        body = json.dumps(
            {"id": event_id or uuid.uuid4().hex, "deviceId": "d1", "event": event, "payload": payload}
        )
        stamp = str(int(time.time() - age))
        signature = hmac.new(key.encode(), (body + stamp).encode(), hashlib.sha256).hexdigest()
        headers = {"X-Signature": signature, "X-Timestamp": stamp}
        return world.Visitor().post(urlsplit(url).path, body, "application/json", headers=headers).status_code

    def report(self, text, event, reason=None, **options):
        return self.call(
            f"sms:{event}", {"messageId": text.sid, "recipient": text.to, "reason": reason}, **options
        )

    def receive(self, body, sender, **options):
        payload = {
            "messageId": "m",
            "message": body,
            "sender": sender,
            "receivedAt": timezone.now().isoformat(),
        }
        return self.call("sms:received", payload, **options)
