"""Which route a message takes next, and in what words. A preview and the sending ask the same code."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from django.db.models import Count, QuerySet
from django.utils import timezone

from alerts.channels import CHANNELS
from alerts.channels.base import Abilities
from alerts.channels.causes import Cause
from alerts.channels.modem import MOST_TEXTS_A_DAY
from alerts.models.messages import (
    ASKED_FOR,
    BILLED,
    MODEM,
    NOT_FAILED,
    Attempt,
    Kind,
    Message,
    Outcome,
    Purpose,
    Reason,
)
from alerts.models.policy import AlertPolicy
from alerts.models.routes import Approval
from alerts.routes import wording
from alerts.routes.accounts import Way, ways_of
from alerts.routes.wording import Words
from devices.fleet import modems_in_reach
from devices.models.nodes import Node
from farm.accounts.phone_numbers import country_of
from farm.models.cooperative import Cooperative
from farm.models.site import Site
from farm.prepared import prepared
from paddyrules.segments import count_segments
from paddyrules.wording import Text

# A provider bills a text that it accepted, even if the phone turns out to be off.
MOST_PAID_TRIES = 2
FIRST_BACKOFF = timedelta(seconds=15)
LONGEST_BACKOFF = timedelta(minutes=20)
# How long a doubt may take to settle itself before it is put to the managers.
PATIENCE_WITH_A_DOUBT = timedelta(minutes=20)
HOUR = timedelta(hours=1)
# Texts leave in bursts. By waiting for the whole burst to be an hour old, those held keep their order.
ROOM_FOR_MANY = timedelta(minutes=1)

_segments = lru_cache(4096)(count_segments)


@dataclass(frozen=True)
class Choice:
    way: Way
    words: Words
    segments: int
    cost: Decimal | None
    repeats: Attempt | None = None  # a doubt, to be handed over again under its own id


class Blocked(NamedTuple):
    reason: Reason
    waits: bool = True
    until: datetime | None = None


@dataclass(frozen=True)
class Quote:
    """`refusal` says why it must not be queued, and `delay` why it would wait. Both are sentences."""

    route: str
    label: str
    body: str
    segments: int
    cost: Decimal | None
    refusal: str = ""
    delay: str = ""


def last_day(now: datetime) -> tuple[datetime, datetime]:
    """What a daily allowance counts. It has an end, or a clock set back would count all that came since."""
    return now - 24 * HOUR, now + 24 * HOUR


def modems() -> QuerySet[Node]:
    """The nodes that a text may wait for, in reach just now or not."""
    return Node.objects.filter(has_modem=True, trusted=True, retired_at=None)


@prepared
def two_modems() -> QuerySet[Any]:
    """Their ids, which tell whether there is any, and any but a given one."""
    return modems().order_by().values_list("pk")[:2]


class Routes:
    """A cooperative's routes as they stand now. Make it inside the cooperative's scope."""

    def __init__(self, cooperative: Cooperative, site: Site | None = None) -> None:
        self.cooperative = cooperative
        self.all = ways_of(cooperative, site)
        self.now = timezone.now()
        self._quoted: Counter[str] = Counter()
        self._sent_lately: dict[str, list[datetime]] = {}
        self._abilities: dict[tuple[str, str], Abilities] = {}

    def providers(self, kind: str) -> list[Way]:
        """Those that are set up, switched on and of use in the cooperative's country, apart from modems."""
        return [way for way in self._usable(kind) if way.name != MODEM and self.abilities(way).reaches]

    def abilities(self, way: Way, country: str = "") -> Abilities:
        country = country or self.cooperative.phone_region
        if (way.name, country) not in self._abilities:
            able = way.channel.abilities(way.account, country) if way.account else Abilities()
            self._abilities[way.name, country] = able
        return self._abilities[way.name, country]

    def quote(self, kind: str, address: str, text: Text) -> Quote:
        """What would go if this were queued after those already quoted. Queries do not grow with calls."""
        choices, refusal = self._choices(self._usable(kind), address, text)
        if not choices:
            sentence = _sentence(refusal or Reason.NO_PROVIDER)
            why = {"refusal": sentence} if refusal else {"delay": sentence}
            segments = _segments(text.body) if kind == Kind.SMS else 0
            return Quote("", "", text.body, segments, self._cost(None, kind, segments), **why)
        choice = next((choice for choice in choices if not self._pause(choice.way)), choices[0])
        way, pause = choice.way, self._pause(choice.way)
        self._quoted[way.name] += 1
        delay = _sentence(pause.reason) if pause else ""
        return Quote(
            way.name, str(way.channel.label), choice.words.body, choice.segments, choice.cost, "", delay
        )

    def choose(self, message: Message, history: Sequence[Attempt]) -> Choice | Blocked:
        """A provider that is only busy is tried until the message expires, if no other can step in."""
        history = counted(history)
        choices, refusal = self._choices(self._ways_for(message), message.address, message.text)
        if history and history[-1].outcome == Outcome.UNKNOWN:
            return self._repeat(history[-1], choices)
        choices = [choice for choice in choices if _may_yet_work(choice.way.name, history)]
        fresh = [choice for choice in choices if is_open(choice.way.name, history)]
        if message.purpose not in ASKED_FOR:
            fresh += [choice for choice in choices if choice not in fresh and choice.way.name != MODEM]
        # A test of one route is how an admin sees whether its fault is mended.
        insists = message.only_through_id or (message.only_by and message.purpose == Purpose.TEST)
        pauses = []
        for choice in fresh:
            if insists or not (pause := self._pause(choice.way)):
                return choice
            pauses.append(pause)
        if timed := [pause for pause in pauses if pause.until]:
            return min(timed, key=lambda pause: pause.until or self.now)
        if fresh:
            return fresh[0]  # a modem, for when one comes back
        if history or refusal:
            return Blocked(Reason.REFUSED if history or not refusal else refusal, waits=False)
        return Blocked(Reason.NO_PROVIDER)

    def backoff(self, message: Message, history: Sequence[Attempt]) -> timedelta:
        """How long to wait after the last attempt failed. Another route need not wait at all."""
        route = history[-1].route
        tries = len(_tries(route, history))
        if not tries or history[-1].set_aside or history[-1].cause == Cause.NEVER_ARRIVED:
            return timedelta()
        if not is_open(route, history):
            following = self.choose(message, history)
            if not isinstance(following, Choice) or following.way.name != route:
                return timedelta()
        # The exponent is bounded because a day's tries would overflow a timedelta.
        return min(FIRST_BACKOFF * (1 << min(tries - 1, 10)), LONGEST_BACKOFF)

    def to_register(self, way: Way, template: str, language: str) -> str:
        return self._to_register(self.abilities(way), template, language)

    def approval(self, way: Way, template: str, language: str) -> Approval | None:
        """One that was made for another brand no longer holds."""
        approval = self._approvals.get((way.name, template, language))
        return approval if approval and self.abilities(way).brand in approval.wording else None

    @cached_property
    def policy(self) -> AlertPolicy:
        return AlertPolicy.of(self.cooperative)

    @cached_property
    def _approvals(self) -> dict[tuple[str, str, str], Approval]:
        approvals = Approval.objects.select_related("route")
        return {(each.route.channel, each.template, each.language): each for each in approvals}

    @cached_property
    def _has_modems(self) -> bool:
        return bool(two_modems())

    @cached_property
    def _modem_room(self) -> int:
        """How many more texts the modems in reach may be given today."""
        today = Attempt.objects.filter(outcome__in=NOT_FAILED, started_at__range=last_day(self.now))
        reach = list(modems_in_reach(self.cooperative).values_list("pk", flat=True))
        sent = dict(today.filter(node__in=reach).order_by().values_list("node").annotate(Count("id")))
        return sum(max(0, MOST_TEXTS_A_DAY - sent.get(node, 0)) for node in reach)

    def _usable(self, kind: str) -> list[Way]:
        return [
            way
            for way in self.all
            if way.account and way.route.enabled and way.channel.kind == kind
            if way.name != MODEM or self._has_modems
        ]

    def _ways_for(self, message: Message) -> list[Way]:
        if only := MODEM if message.only_through_id else message.only_by:
            return [way for way in self.all if way.name == only and way.account]
        return self._usable(message.kind)

    def _choices(self, ways: list[Way], address: str, text: Text) -> tuple[list[Choice], Reason | None]:
        """Those that can carry the text, and why the first that cannot does not."""
        choices, refusal = [], None
        country = country_of(address)
        for way in ways:
            words = self._words(way, self.abilities(way, country), country, text)
            if isinstance(words, Reason):
                refusal = refusal or words
                continue
            kind = way.channel.kind
            segments = 0 if kind == Kind.EMAIL else _segments(words.body) if way.channel.by_segment else 1
            choices.append(Choice(way, words, segments, self._cost(way, kind, segments)))
        return choices, refusal

    def _words(self, way: Way, able: Abilities, country: str, text: Text) -> Words | Reason:
        if not able.reaches:
            return Reason.COUNTRY
        if able.free_text:
            words = Words(text.body if able.contacts else wording.without_our_number(text.body))
        elif text.kind not in wording.TEMPLATES:
            return Reason.FREE_TEXT
        elif not able.needs_ids:
            words = wording.fill(self._to_register(able, text.kind, text.language), text.slots)
        elif approval := self.approval(way, text.kind, text.language):
            words = wording.fill(approval.wording, text.slots, approval.approved_id)
        else:
            return Reason.UNAPPROVED
        ours = "; ".join(words.slots.values()) if words.slots else words.body
        return Reason.CONTACT if not able.contacts and wording.has_contact(ours, country) else words

    def _to_register(self, able: Abilities, template: str, language: str) -> str:
        brand = able.brand or self.policy.sender_name or self.cooperative.name
        accents = not self.policy.unaccented if able.accents is None else able.accents
        return wording.to_register(template, language, brand, accents=accents)

    def _cost(self, way: Way | None, kind: str, segments: int) -> Decimal | None:
        if kind == Kind.EMAIL:
            return Decimal()
        price = self.policy.segment_price if way is None or way.route.price is None else way.route.price
        return None if price is None else price * segments

    def _pause(self, way: Way) -> Blocked | None:
        if way.name == MODEM:
            return None if self._modem_room > self._quoted[MODEM] else Blocked(Reason.MODEM)
        if (until := way.route.resting_until) and self.now < until <= self.now + HOUR:  # or the clock jumped
            return Blocked(Reason.RESTING, until=until)
        able, local = self.abilities(way), self.now.astimezone(self.cooperative.zone)
        if able.closed and not able.closed[1] <= local.hour < able.closed[0]:
            return Blocked(Reason.QUIET_HOURS, until=local.replace(minute=0, second=0) + HOUR)
        if able.hourly_limit:
            sent = self._sent_in_the_hour(way)
            if len(sent) + self._quoted[way.name] >= able.hourly_limit:
                return Blocked(Reason.LIMIT, until=min(sent, default=self.now) + HOUR + ROOM_FOR_MANY)
        return None

    def _sent_in_the_hour(self, way: Way) -> list[datetime]:
        if way.name not in self._sent_lately:
            lately = Attempt.objects.filter(
                BILLED, route=way.name, started_at__range=(self.now - HOUR, self.now)
            )
            self._sent_lately[way.name] = list(lately.values_list("started_at", flat=True))
        return self._sent_lately[way.name]

    def _repeat(self, doubt: Attempt, choices: list[Choice]) -> Choice | Blocked:
        """No other route may be tried: only the one that may have the message can tell a repeat."""
        for choice in choices:
            way = choice.way
            if way.name == doubt.route and way.channel.repeats_safely and may_settle_itself(doubt, way):
                return Choice(way, choice.words, choice.segments, choice.cost, repeats=doubt)
        return Blocked(Reason.REFUSED, waits=False)


def can_text(cooperative: Cooperative) -> bool:
    site = Site.current()
    if site.sending_paused:
        return False
    return bool(Routes(cooperative, site).providers(Kind.SMS)) or modems_in_reach(cooperative).exists()


def may_settle_itself(doubt: Attempt, way: Way | None) -> bool:
    if way is None or not way.account or not (way.channel.repeats_safely or way.channel.finds_lost):
        return False
    return way.has_had(doubt) and abs(timezone.now() - doubt.started_at) < PATIENCE_WITH_A_DOUBT


def counted(history: Sequence[Attempt]) -> list[Attempt]:
    return [attempt for attempt in history if not attempt.set_aside]


def is_open(route: str, history: Sequence[Attempt]) -> bool:
    most = CHANNELS[route].most_tries if route in CHANNELS else 0
    return len(_tries(route, history)) < most and _may_yet_work(route, history)


def _may_yet_work(route: str, history: Sequence[Attempt]) -> bool:
    tries = _tries(route, history)
    paid = sum(bool(attempt.provider_id) for attempt in tries)
    return paid < MOST_PAID_TRIES and not any(attempt.outcome == Outcome.REFUSED for attempt in tries)


def _tries(route: str, history: Sequence[Attempt]) -> list[Attempt]:
    return [attempt for attempt in counted(history) if attempt.route == route and not attempt.offline]


def _sentence(reason: Reason) -> str:
    label = str(reason.label)
    return f"{label[:1].upper()}{label[1:]}."
