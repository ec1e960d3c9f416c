"""The duty, and the texts that it calls for while the server is out of reach."""

from datetime import datetime

import msgspec

from paddynode.clock import Clock
from paddynode.disk import Store
from paddynode.modem.driver import Modem
from paddynode.modem.ledger import Kind, Ledger
from paddynode.spool.photos import Entry, Spool
from paddyrules.evidence import strength
from paddyrules.keywords import Intent
from paddyrules.protocol.bodies import Duty, Recipient
from paddyrules.protocol.watch import SIGNAL, SIGNAL_AFTER, Due, Watch
from paddyrules.sightings import UNNAMED, Look, Sighting
from paddyrules.verdicts import Verdict


class Fallback:
    """Holds the duty: the plot's alert state and its phones, which the server gives to one node a plot."""

    def __init__(self, store: Store, clock: Clock, spool: Spool, ledger: Ledger) -> None:
        self._store, self._clock, self._spool, self._ledger = store, clock, spool, ledger

    @property
    def plot(self) -> int | None:
        duty = self._duty()
        return duty.watch["plot"] if duty else None

    def take(self, duty: Duty | None) -> None:
        self._store.put("duty", duty)

    def heed_signal(self, body: str) -> bool:
        """Leave the plot to the server, which may know the same damage by another name.

        Says whether the text is a signal at all.
        """
        if (duty := self._duty()) and any(signal in body for signal in duty.signals.values()):
            for standing in duty.watch["standings"].values():
                standing["open"] = True
            self.take(duty)
        return SIGNAL in body

    def change_consent(self, phone: str, intent: Intent, language: str) -> bool:
        """Apply a farmer's keyword to the list at once. Says whether the phone is now on it."""
        duty = self._duty()
        if not duty:
            return False
        known = [person for person in duty.farmers if person.phone == phone]
        if intent is Intent.JOIN and not known:
            # Unaccented, since nothing is known of a new farmer's phone.
            known = [Recipient(phone, language, unaccented=True)]
            duty.farmers += known
        for person in known + [person for person in duty.managers if person.phone == phone]:
            person.stopped = intent is Intent.STOP
        self.take(duty)
        return bool(known) and intent is not Intent.STOP

    def text_one(self, modem: Modem, node: int | None) -> bool:
        """Send the next text that is due, if any. One at a time, so that a STOP is read between two."""
        duty = self._duty()
        # Without the time, neither the list's age nor quiet hours can be judged.
        if not duty or not self._clock.known:
            return False
        watch, now = Watch.from_json(duty.watch), self._clock.now()
        for due in self._due(duty, watch, node, now):
            # Once it has reported, the rest is the server's to send, and a signal would hold that back.
            is_ours = self._ledger.has(f"signal:{due.key}") and not self._ledger.is_reported(due.key)
            if is_ours and self._signal_server(modem, duty, due):
                return True
            for person in duty.farmers if due.to_farmers else duty.managers:
                if person.stopped or not self._ledger.may_send(due.key, person.phone):
                    continue
                sent_today = self._texts_today(watch, person, now) if due.to_farmers else 0
                if watch.policy.may_text(now, sent_today):
                    if not (due.to_farmers and self._signal_server(modem, duty, due)):
                        self._send(modem, watch, due, person)
                    return True
        return False

    def _due(self, duty: Duty, watch: Watch, node: int | None, now: datetime) -> list[Due]:
        damaged = (Verdict.SUSPECTED, Verdict.OTHER)
        photos = [photo for verdict in damaged for photo in self._spool.evidence(watch.plot, verdict)]
        sightings = [sighting for photo in photos for sighting in self._sightings(photo, node)]
        left_to_server = {photo.sha256 for photo in photos if photo.offered and now < duty.wait_until}
        clear = [
            Look(self._clock.date(photo.stamp), str(node), photo.result["scene"])
            for photo in self._spool.evidence(watch.plot, Verdict.CLEAR)
        ]
        found = watch.due(sightings, now, left_to_server, clear)
        return [due for due in found if duty.may_warn_farmers or not due.to_farmers]

    def _signal_server(self, modem: Modem, duty: Duty, due: Due) -> bool:
        """Before the first farmer and twice later, so that the server does not warn them as well."""
        first, body = f"signal:{due.key}", duty.signals_back.get(due.condition)
        turn = sum(wait.total_seconds() <= self._ledger.age(first) for wait in SIGNAL_AFTER[1:])
        key = f"{first}:{turn}" if turn else first
        if not body or not duty.server_number or self._ledger.has(key):
            return False
        self._ledger.send(modem, Kind.SIGNAL, key, duty.server_number, body)
        return True

    def _send(self, modem: Modem, watch: Watch, due: Due, person: Recipient) -> None:
        body = watch.text(due, person.language, person.unaccented)
        about = {"condition": due.condition, "episode": due.episode, "to_farmers": due.to_farmers}
        self._ledger.send(modem, Kind.FALLBACK, due.key, person.phone, body, plot=watch.plot, **about)

    def _duty(self) -> Duty | None:
        duty: Duty | None = msgspec.convert(self._store.get("duty"), Duty | None)
        if duty and self._clock.now() >= duty.until:
            self.take(None)
            return None
        return duty

    def _texts_today(self, watch: Watch, person: Recipient, now: datetime) -> int:
        midnight = watch.policy.day_start(now)
        by_server = person.texts_today if watch.made_at >= midnight else 0
        own = self._ledger.recent(Kind.FALLBACK, (now - max(midnight, watch.made_at)).total_seconds())
        return by_server + own.count(person.phone)

    def _sightings(self, photo: Entry, node: int | None) -> list[Sighting]:
        result = photo.result
        found = {
            condition: (
                strength(result["scores"][condition], result["thresholds"][condition]),
                sum(box["condition"] == condition for box in result["boxes"]),
            )
            for condition in result["conditions"]
        }
        return [
            Sighting(
                condition=condition,
                taken_at=self._clock.date(photo.stamp),
                strength=sure,
                photo=photo.sha256,
                node=str(node),
                scene=result["scene"],
                lesions=lesions,
                texture=result.get("texture", ""),
            )
            for condition, (sure, lesions) in (found or {UNNAMED: (0.0, 0)}).items()
        ]
