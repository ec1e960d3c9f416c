"""What became of the messages to each farmer, and the one line that sums it up."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext

from alerts.models.messages import MAY_HAVE_GONE, NEVER_WENT, WENT, Message, Purpose, State
from alerts.models.sendings import Addressee, LeftOut, Sending
from farm.models.skimming import Listed


class Copy(NamedTuple):
    """One text or email."""

    pk: int
    kind: str
    state: str


class Fates:
    """Of all the messages of some sendings, read in two queries."""

    def __init__(self, sending_ids: Iterable[int]) -> None:
        messages = Message.objects.filter(sending__in=set(sending_ids)).order_by()
        self._copies: dict[tuple[int, int], list[Copy]] = defaultdict(list)
        for reader, rows in (("farmer", messages), ("sharers", messages.filter(sharers__isnull=False))):
            for sending, farmer, *copy in rows.values_list("sending", reader, "pk", "kind", "state"):
                self._copies[sending, farmer].append(Copy(*copy))

    def of(self, sending_id: int, farmer_id: int) -> list[Copy]:
        return self._copies.get((sending_id, farmer_id), [])

    def copies(self, addressee: Addressee, states: Collection[str] = State.values) -> list[Copy]:
        return [copy for copy in self.of(addressee.sending_id, addressee.farmer_id) if copy.state in states]

    def may_have_gone(self, addressee: Addressee) -> bool:
        return bool(self.copies(addressee, MAY_HAVE_GONE))

    def never_went(self, addressee: Addressee) -> bool:
        return all(copy.state in NEVER_WENT for copy in self.copies(addressee))


# A farmer's best fate counts, so these are in order.
TOLD, WAITING, EARLIER, WITHDRAWN, MISSED = range(5)


@dataclass(frozen=True)
class Reach:
    told: int = 0
    waiting: int = 0
    earlier: int = 0  # left out, since another message had told them
    withdrawn: int = 0  # told, but it no longer stands
    missed: int = 0

    @classmethod
    def of(cls, farmers_by_fate: Iterable[set[int]]) -> "Reach":
        counts, counted = [], set[int]()
        for farmers in farmers_by_fate:
            counts.append(len(farmers - counted))
            counted |= farmers
        return cls(*counts)

    @property
    def total(self) -> int:
        return self.told + self.waiting + self.withdrawn + self.missed

    @property
    def tone(self) -> str:
        if self.waiting:
            return "waiting"
        if self.withdrawn and not self.told:
            return "unknown"
        return "warning" if self.missed else "good" if self.told else "unknown"

    def __str__(self) -> str:
        counts = {"told": self.told, "total": self.total, "waiting": self.waiting}
        if self.waiting and self.missed:
            sentence = gettext("%(told)s of %(total)s told, %(waiting)s waiting, %(missed)s not reached")
            return sentence % (counts | {"missed": self.missed})
        if self.waiting:
            return gettext("%(told)s of %(total)s told, %(waiting)s waiting") % counts
        if self.told:
            return gettext("%(told)s of %(total)s told") % counts
        if self.withdrawn:
            return gettext("%(told)s told, then withdrawn") % {"told": self.withdrawn}
        return gettext("Told in an earlier warning") if self.earlier else gettext("Nobody told")


def reaches(
    addressees: QuerySet[Addressee], by: str, groups: Mapping[int, int] | None = None
) -> dict[int, Reach]:
    """For each "sending" or "outbreak", or for the groups into which `groups` puts them."""
    alike = addressees.values_list(by, "sending", "left_out", "withdrawn").annotate(Listed("farmer"))
    rows = list(alike.order_by())
    went, waits = _readers({sending for _, sending, *_ in rows})
    fates: dict[int, list[set[int]]] = defaultdict(lambda: [set() for _ in range(MISSED + 1)])
    for key, sending, left_out, withdrawn, farmers in rows:
        by_fate = fates[groups[key] if groups else key]
        by_fate[EARLIER if left_out == LeftOut.LATELY else MISSED].update(farmers)
        if not left_out:
            told = went[sending].intersection(farmers)
            by_fate[WITHDRAWN if withdrawn else TOLD] |= told
            by_fate[WAITING] |= waits[sending].intersection(farmers) - told
    return defaultdict(Reach, {key: Reach.of(by_fate) for key, by_fate in fates.items()})


def _readers(sending_ids: set[int]) -> tuple[dict[int, set[int]], dict[int, set[int]]]:
    """By sending, the farmers to whom a message went, and those for whom one waits."""
    went, waits = defaultdict[int, set[int]](set), defaultdict[int, set[int]](set)
    messages = Message.objects.filter(sending__in=sending_ids)
    for reader, rows in (("farmer", messages), ("sharers", messages.filter(sharers__isnull=False))):
        for sending, state, farmers in (
            rows.values_list("sending", "state").annotate(Listed(reader)).order_by()
        ):
            if state in (*WENT, State.QUEUED, State.SENDING):
                (went if state in WENT else waits)[sending].update(farmers)
    return went, waits


def with_reach(sendings: Iterable[Sending]) -> list[tuple[Sending, Reach]]:
    listed = list(sendings)
    found = reaches(Addressee.objects.filter(sending__in=listed), "sending")
    return [(sending, found[sending.pk]) for sending in listed]


def warnings() -> QuerySet[Addressee]:
    return Addressee.objects.filter(sending__purpose=Purpose.ALERT)


def standing() -> QuerySet[Addressee]:
    """Those to whom a warning was queued that has not been withdrawn."""
    return warnings().filter(left_out="", withdrawn=False)
