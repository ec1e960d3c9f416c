"""What became of the messages to each farmer, and the one line that sums it up."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext

from alerts.models.messages import MAY_HAVE_GONE, NEVER_WENT, WENT, Message, Purpose, State
from alerts.models.sendings import Addressee, LeftOut, Sending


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
    def of(cls, best: Mapping[int, int]) -> "Reach":
        counts = Counter(best.values())
        return cls(*(counts[fate] for fate in (TOLD, WAITING, EARLIER, WITHDRAWN, MISSED)))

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
    rows = list(addressees.values_list(by, "sending", "farmer", "left_out", "withdrawn"))
    fates = Fates(sending for _, sending, *_ in rows)
    best: dict[int, dict[int, int]] = defaultdict(dict)
    for key, sending, farmer, left_out, withdrawn in rows:
        states = set() if left_out else {copy.state for copy in fates.of(sending, farmer)}
        if states.intersection(WENT):
            fate = WITHDRAWN if withdrawn else TOLD
        elif states & {State.QUEUED, State.SENDING}:
            fate = WAITING
        else:
            fate = EARLIER if left_out == LeftOut.LATELY else MISSED
        farmers = best[groups[key] if groups else key]
        farmers[farmer] = min(fate, farmers.get(farmer, MISSED))
    return defaultdict(Reach, {key: Reach.of(farmers) for key, farmers in best.items()})


def with_reach(sendings: Iterable[Sending]) -> list[tuple[Sending, Reach]]:
    listed = list(sendings)
    found = reaches(Addressee.objects.filter(sending__in=listed), "sending")
    return [(sending, found[sending.pk]) for sending in listed]


def warnings() -> QuerySet[Addressee]:
    return Addressee.objects.filter(sending__purpose=Purpose.ALERT)


def standing() -> QuerySet[Addressee]:
    """Those to whom a warning was queued that has not been withdrawn."""
    return warnings().filter(left_out="", withdrawn=False)
