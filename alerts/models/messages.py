import re
import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from alerts.channels import label_of
from alerts.channels.causes import Cause
from alerts.channels.modem import Modem
from alerts.models.farmers import Farmer
from devices.models.nodes import Node
from farm.models.base import Leased, TenantModel
from farm.models.people import User
from paddyrules.wording import Text


class Kind(models.TextChoices):
    SMS = "sms", _("Text")
    EMAIL = "email", _("Email")


class Purpose(models.TextChoices):
    ALERT = "alert", _("Warning")
    CORRECTION = "correction", _("Correction")
    ADVICE = "advice", _("Advice")
    BROADCAST = "broadcast", _("Announcement")
    ANSWER = "answer", _("Answer to a farmer")
    STAFF = "staff", _("Notice to staff")
    REPLY = "reply", _("Reply to a keyword")
    CODE = "code", _("Code for joining")
    TEST = "test", _("Test")
    SIGNAL = "signal", _("Signal to a camera")


# These can wait, so they go after warnings, and have a daily cap of their own.
IN_BULK = (Purpose.ADVICE, Purpose.BROADCAST)
TO_FARMERS = (Purpose.ALERT, Purpose.CORRECTION, Purpose.ANSWER, *IN_BULK)
# Someone is waiting for these, so they ignore quiet hours and the cap.
ASKED_FOR = (Purpose.REPLY, Purpose.CODE, Purpose.TEST, Purpose.SIGNAL)
# Anyone with a phone can cause these, so they go last and have allowances of their own.
FROM_THE_PUBLIC = (Purpose.REPLY, Purpose.CODE)


# The one channel that is never called: its nodes come and ask.
MODEM = Modem.name


class State(models.TextChoices):
    QUEUED = "queued", _("waiting")
    SENDING = "sending", _("sending")
    SENT = "sent", _("sent")
    DELIVERED = "delivered", _("delivered")
    UNKNOWN = "unknown", _("outcome unknown")
    FAILED = "failed", _("failed")
    EXPIRED = "expired", _("expired")
    CANCELLED = "cancelled", _("cancelled")


WENT = (State.SENT, State.DELIVERED)
MAY_HAVE_GONE = (*WENT, State.SENDING, State.UNKNOWN)
NEVER_WENT = (State.FAILED, State.EXPIRED, State.CANCELLED)
GAVE_UP = (State.FAILED, State.EXPIRED, State.UNKNOWN)


class Reason(models.TextChoices):
    """Why a message is waiting, or never went."""

    COUNTDOWN = "countdown", _("it can still be cancelled")
    NO_PROVIDER = "no_provider", _("no provider")
    PAUSED = "paused", _("sending is paused")
    CLOCK = "clock", _("the server's clock may be wrong")
    RESTORED = "restored", _("it was waiting when the backup was made")
    QUIET_HOURS = "quiet_hours", _("quiet hours")
    DAILY_CAP = "daily_cap", _("daily cap reached")
    MODEM = "modem", _("waiting for a modem")
    RETRY = "retry", _("the last try failed")
    RESTING = "resting", _("its route has a fault")
    LIMIT = "limit", _("the route's hourly limit is reached")
    CHECKING = "resend", _("asking the provider")
    FREE_TEXT = "free_text", _("no route takes free text, only registered wording")
    UNAPPROVED = "unapproved", _("this wording is not approved on any route yet")
    CONTACT = "contact", _("the route forbids phone numbers and links")
    COUNTRY = "country", _("no route reaches that country")
    REFUSED = "refused", _("every route failed")
    NO_CONSENT = "no_consent", _("no consent")
    NOT_STAFF = "not_staff", _("no longer a member")
    RECALLED = "recalled", _("no longer needed")
    BY_HAND = "by_hand", _("by a manager")


class Message(Leased):
    """One text or email to one address. Its `due_at` is None once it has ended."""

    key = models.CharField(max_length=200)
    kind = models.CharField(max_length=5, choices=Kind.choices)
    purpose = models.CharField(max_length=10, choices=Purpose.choices)
    address = models.CharField(max_length=254, blank=True)  # empty after erasure
    farmer = models.ForeignKey(Farmer, models.PROTECT, null=True, related_name="messages")
    # Others at the same address, for whom this one message also stands.
    sharers = models.ManyToManyField(Farmer, related_name="shared_messages")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    sending = models.ForeignKey("alerts.Sending", models.PROTECT, null=True, related_name="messages")
    outbreak = models.ForeignKey("alerts.Outbreak", models.SET_NULL, null=True, related_name="messages")
    photo = models.ForeignKey("detection.Photo", models.SET_NULL, null=True, related_name="+")
    only_through = models.ForeignKey(Node, models.PROTECT, null=True, related_name="+")
    only_by = models.CharField(max_length=20, blank=True)  # a channel's name
    subject = models.CharField(max_length=300, blank=True)
    body = models.TextField()
    # The same message for a route that takes only registered wording. Free text has no template.
    template = models.CharField(max_length=20, blank=True)
    language = models.CharField(max_length=8, blank=True)
    slots = models.JSONField(default=dict)
    sent_body = models.TextField(blank=True)  # the last attempt's words, where they were not `body`
    attachment = models.CharField(max_length=300, blank=True)  # a file's name in storage
    segments = models.PositiveSmallIntegerField(default=0)

    state = models.CharField(max_length=10, choices=State.choices, default=State.QUEUED)
    reason = models.CharField(max_length=12, choices=Reason.choices, blank=True)
    route = models.CharField(max_length=20, blank=True)
    recalled = models.BooleanField(default=False)
    # Set when it looks as if this message will not reach its farmer, and cleared once that is acted on.
    follow_up_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    sent_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["cooperative", "key", "kind", "address"],
                condition=~models.Q(address=""),
                name="one_message_an_address",
            )
        ]
        indexes = [
            models.Index(fields=["due_at"], condition=models.Q(due_at__isnull=False), name="message_due"),
            models.Index(fields=["cooperative", "state"], name="message_state"),
            models.Index(fields=["sending", "state", "cooperative", "farmer"], name="message_fate"),
            models.Index(
                fields=["follow_up_at"],
                condition=models.Q(follow_up_at__isnull=False),
                name="message_follow_up",
            ),
            models.Index(fields=["cooperative", "key", "address"], name="message_key"),
            models.Index(fields=["cooperative", "address"], name="message_address"),
            models.Index(fields=["cooperative", "created_at"], name="message_time"),
        ]

    def __str__(self) -> str:
        return self.key

    @property
    def shown_body(self) -> str:
        """A code is hidden from staff: it is the proof that the phone's owner agreed."""
        body = self.sent_body or self.body
        return re.sub(r"\b\d{6}\b", "••••••", body) if self.purpose == Purpose.CODE else body

    @property
    def text(self) -> Text:
        return Text(self.body, self.template, self.language, self.slots)

    @property
    def route_label(self) -> str:
        return label_of(self.route)

    @property
    def status_text(self) -> str:
        if not self.reason:
            return self.get_state_display()
        state = gettext("not sent") if self.state == State.QUEUED else self.get_state_display()
        return f"{state}: {self.get_reason_display()}"

    @property
    def tone(self) -> str:
        if self.state in WENT:
            return "good"
        if self.state in (State.FAILED, State.EXPIRED):
            return "bad"
        needs_someone = self.state == State.UNKNOWN or self.reason in (Reason.NO_PROVIDER, Reason.PAUSED)
        return "warning" if needs_someone else "unknown"


class Outcome(models.TextChoices):
    """In order: news of an attempt may arrive twice or out of turn, and only ever moves it forward."""

    STARTED = "started", _("started")
    UNKNOWN = "unknown", _("outcome unknown")
    SENT = "sent", _("sent")
    TEMPORARY = "temporary", _("failed for now")
    REFUSED = "refused", _("refused")
    DELIVERED = "delivered", _("delivered")


NOT_FAILED = (Outcome.STARTED, Outcome.UNKNOWN, Outcome.SENT, Outcome.DELIVERED)
# All that may be charged for: doubts too, and texts that a provider accepted but could not deliver.
BILLED = models.Q(outcome__in=NOT_FAILED) | ~models.Q(provider_id="")


class Attempt(TenantModel):
    """Committed before the provider is called, so that a crash leaves a trace."""

    uuid = models.UUIDField(default=uuid.uuid4, unique=True)
    message = models.ForeignKey(Message, models.CASCADE, related_name="history")
    route = models.CharField(max_length=20)
    node = models.ForeignKey(Node, models.PROTECT, null=True, related_name="+")
    offline = models.BooleanField(default=False)  # the node sent it on its own, and reported later
    outcome = models.CharField(max_length=10, choices=Outcome.choices, default=Outcome.STARTED)
    provider_id = models.CharField(max_length=64, blank=True)
    cause = models.CharField(max_length=20, choices=Cause.choices, blank=True)
    code = models.CharField(max_length=20, blank=True)
    detail = models.CharField(max_length=200, blank=True)
    # It counts for nothing against the message: the route was at fault, or a person has begun afresh.
    set_aside = models.BooleanField(default=False)
    segments = models.PositiveSmallIntegerField(default=0)
    cost = models.DecimalField(max_digits=14, decimal_places=4, null=True)
    started_at = models.DateTimeField(default=timezone.now)
    ask_at = models.DateTimeField(null=True)  # when to ask the provider what became of it

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["cooperative", "started_at"], name="attempt_time"),
            models.Index(fields=["node", "started_at"], name="attempt_node"),
            models.Index(fields=["cooperative", "route", "started_at"], name="attempt_route"),
            models.Index(fields=["ask_at"], condition=models.Q(ask_at__isnull=False), name="attempt_ask"),
        ]

    def __str__(self) -> str:
        return f"{self.route} {self.outcome}"

    @property
    def route_label(self) -> str:
        return label_of(self.route)

    @property
    def explanation(self) -> str:
        """What went wrong, in plain words. `code` and `detail` are the provider's own."""
        return self.get_cause_display()
