"""The body of every request and answer, with its limits. Both sides read and write through these types.

A reader ignores names that it does not know, and a new name has a default, so either side can be upgraded
first. A node parses `Duty.watch` more strictly: add to its top level only.
"""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from msgspec import Meta, Struct

from paddyrules.protocol.settings import Settings

# From 2 on, a node that warns farmers names no condition.
VERSION = 2
MOST_PROBLEM_LETTERS = 500

Count = Annotated[int, Meta(ge=0, le=2**31 - 1)]
Digest = Annotated[str, Meta(pattern="^[0-9a-f]{64}$", max_length=64)]
Name = Annotated[str, Meta(min_length=1, max_length=40)]
Detail = Annotated[str, Meta(max_length=1000)]
Fate = Literal["sent", "failed", "unknown"]


class Enrolment(Struct):
    code: Name


class Token(Struct):
    token: str


class Vitals(Struct):
    """How a node is."""

    software_version: Name
    model_sha256: Digest
    clock_skew_seconds: Annotated[int, Meta(ge=-(10**12), le=10**12)]
    disk_free_megabytes: Count
    backlog: Count
    temperature: Annotated[float, Meta(ge=-300, le=1000)] | None = None
    dropped: Count = 0
    refused: Count = 0
    problems: Annotated[list[Annotated[str, Meta(max_length=MOST_PROBLEM_LETTERS)]], Meta(max_length=10)] = []
    has_modem: bool = False
    modem_problem: Detail = ""
    signal_dbm: Annotated[int, Meta(ge=-200, le=0)] | None = None
    self_test_at: Annotated[datetime, Meta(description="Null while no result is known.")] | None = None
    self_test_passed: bool | None = None
    holding: Annotated[Count, Meta(description="The plot whose list the node has now.")] | None = None
    protocol: Annotated[Count, Meta(description="The version of this API that the node speaks.")] = 1
    model_format: Annotated[Count, Meta(description="The newest model format that the node reads.")] = 1


class Model(Struct):
    sha256: str
    class_map: dict[str, str | None] | None = None


class Recipient(Struct):
    phone: str
    language: str
    unaccented: bool
    texts_today: int = 0
    stopped: Annotated[bool, Meta(description="Set by the node, when the phone texts it STOP.")] = False


class Duty(Struct):
    """All that the one node of a plot needs in order to text while the server is out of reach."""

    until: datetime
    watch: Annotated[dict[str, Any], Meta(description="The plot's evidence, outbreaks and policy.")]
    wait_until: Annotated[datetime, Meta(description="For news that the server may have too.")]
    signals: Annotated[dict[str, str], Meta(description="By condition: the text that says it is open.")]
    farmers: list[Recipient]
    managers: list[Recipient]
    may_warn_farmers: bool = False
    server_number: Annotated[str, Meta(description="Where the server receives texts, if anywhere.")] = ""
    signals_back: Annotated[dict[str, str], Meta(description="By condition: sent there first.")] = {}


class Greeting(Struct):
    time: datetime
    settings: Settings


class Orders(Greeting):
    model: Model
    test_shot: Annotated[UUID, Meta(description="Take a test shot and give it this UUID.")] | None = None
    duty: Duty | None = None


class PhotoResult(Struct):
    """What the node's own model saw in a photo."""

    taken_at: datetime
    sha256: Annotated[Digest, Meta(description="Of the photo's bytes.")]
    model_sha256: Digest
    result: Annotated[dict[str, Any], Meta(description="The detector's answer, with scores and scene.")]


class Lease(Struct):
    """A text of the server's, for the node's modem."""

    id: UUID
    phone: str
    body: str
    expires_at: Annotated[datetime, Meta(description="The send must not start after this.")]
    key: Annotated[str, Meta(description="Names the news, so that the node does not repeat it offline.")]


class LeaseOutcome(Struct):
    outcome: Fate
    permanent: bool = False
    detail: Detail = ""


class Incoming(Struct):
    """A text that came to the node's SIM."""

    sender: Annotated[str, Meta(min_length=1, max_length=32)]
    body: str
    received_at: datetime
    answered: Annotated[bool, Meta(description="The node has already replied.")] = False


class FallbackText(Struct):
    """A text that the node sent by itself."""

    id: UUID
    plot: int
    condition: Name
    episode: Annotated[int, Meta(ge=1, le=10_000)]
    to_farmers: bool
    phone: Annotated[str, Meta(pattern=r"^\+[0-9]{7,15}$", max_length=16)]
    body: Annotated[str, Meta(max_length=1600, description="Shown to managers, and never sent on.")]
    sent_at: datetime
    outcome: Fate


class FallbackReport(Struct):
    texts: Annotated[list[FallbackText], Meta(max_length=2000)]
