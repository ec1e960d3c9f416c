"""A loopback stand-in for eSMS, with its brandname SMS and its Zalo templates."""

import json
import uuid
from urllib.parse import urlsplit

from tests.support import world
from tests.support.providers import Answer, StandIn, Text

KEYS = {"ApiKey": "esms-api-key", "SecretKey": "esms-secret-key"}
BRAND = "HTXDongTam"
FORM = {"api_key": KEYS["ApiKey"], "secret_key": KEYS["SecretKey"], "brand": BRAND}
ZALO_FORM = {"oa_id": "1234567890123456789"}
_REQUIRED = {
    "SendMultipleMessage_V4_post_json/": {"Phone", "Content", "Brandname", "SmsType"},
    "SendZaloMessage_V6/": {"Phone", "OAID", "TempID", "TempData"},
}
DELIVERED = {"SendStatus": 5, "SendSuccess": 1, "SendFailed": 0}
FAILED = {"SendStatus": 5, "SendSuccess": 0, "SendFailed": 1}
QUEUED = {"SendStatus": 2, "SendSuccess": 0, "SendFailed": 0}


def refuse(code):
    return Answer(code=code, accepts=False)


class EsmsStandIn(StandIn):
    """`fates` holds what a poll says of an SMSID. A Zalo message has no body, only its fields."""

    def __init__(self):
        super().__init__()
        self.fates = {}

    def serve(self, request):
        function = request.path.removeprefix("/MainService.svc/json/")
        fields = json.loads(request.body) if request.method == "POST" else request.query
        code = "CodeResult" if function in _REQUIRED else "CodeResponse"
        if not KEYS.items() <= fields.items():
            return 200, {code: "101", "ErrorMessage": "Authorize Failed"}
        if function == "GetBalance_json":
            return 200, {code: "100", "Balance": 250000}
        if function == "GetSendStatus":
            return 200, {code: "100", "SMSID": fields["RefId"], **self.fates.get(fields["RefId"], QUEUED)}
        if not _REQUIRED[function] <= fields.keys() or len(fields["RequestId"]) > 50:
            return 200, {"error": "Invalid request"}
        phone = "+84" + fields["Phone"].removeprefix("0")
        text = Text(
            str(uuid.uuid4()), phone, fields.get("Content", ""), fields.get("CallbackUrl", ""), fields
        )
        if any(sent.fields["RequestId"] == fields["RequestId"] for sent in self.texts):
            self.requests.append(text)
            return 200, {code: "124", "ErrorMessage": "Request existed"}
        answer = self.take(text)
        if answer.status:
            return answer.status, None
        return 200, {code: str(answer.code), "ErrorMessage": "No"} if answer.code else {
            code: "100",
            "SMSID": text.sid,
        }


def call_back(text, news, url=None, **more):
    """Returns the status."""
    query = {"SMSID": text.sid, "RequestId": text.fields["RequestId"], **news, **more}
    return world.Visitor().get(urlsplit(url or text.callback_url).path, query).status_code
