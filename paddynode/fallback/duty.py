"""Warning the plot's farmers from the node itself, while the server is out of reach."""

from datetime import datetime
from typing import Any

from paddynode.clock import Clock
from paddynode.disk import Store
from paddynode.modem.driver import Modem
from paddynode.modem.ledger import Kind, Ledger
from paddynode.spool.photos import Entry, Spool
from paddyrules.evidence import Sighting, strength
from paddyrules.keywords import Intent
from paddyrules.protocol.watch import SIGNAL, Watch


class Fallback:
    """Holds the duty: the plot's alert state and its phones, which the server gives to one node a plot."""

    def __init__(self, store: Store, clock: Clock, spool: Spool, ledger: Ledger) -> None:
        self._store, self._clock, self._spool, self._ledger = store, clock, spool, ledger

    @property
    def plot(self) -> int | None:
        duty = self._duty()
        return duty["watch"]["plot"] if duty else None

    def take(self, duty: dict[str, Any] | None) -> None:
        self._store.put("duty", duty)

    def heed_signal(self, body: str) -> bool:
        """Leave an outbreak to the server, if the text says that it has it. Says whether it is a signal."""
        if duty := self._duty():
            for condition, signal in duty["signals"].items():
                if signal in body:
                    duty["watch"]["standings"][condition]["open"] = True
            self.take(duty)
        return SIGNAL in body

    def change_consent(self, phone: str, intent: Intent, language: str) -> bool:
        """Apply a farmer's keyword to the list at once. Says whether the phone is now on it."""
        duty = self._duty()
        if not duty:
            return False
        known = [person for person in duty["farmers"] if person["phone"] == phone]
        if intent is Intent.JOIN and not known:
            # Unaccented, since nothing is known of a new farmer's phone.
            known = [{"phone": phone, "language": language, "unaccented": True, "texts_today": 0}]
            duty["farmers"] += known
        for person in known + [person for person in duty["managers"] if person["phone"] == phone]:
            person["stopped"] = intent is Intent.STOP
        self.take(duty)
        return bool(known) and intent is not Intent.STOP

    def warn_one(self, modem: Modem, node: int | None) -> bool:
        """Send the next text that is due, if any. One at a time, so that a STOP is read between two."""
        duty = self._duty()
        # Without the time, neither the list's age nor quiet hours can be judged.
        if not duty or not self._clock.known:
            return False
        watch, now = Watch.from_json(duty["watch"]), self._clock.now()
        photos = self._spool.suspected(watch.plot)
        sightings = [sighting for photo in photos for sighting in self._sightings(photo, node)]
        waiting = now < datetime.fromisoformat(duty["wait_until"])
        left_to_server = {photo.sha256 for photo in photos if photo.offered and waiting}
        for due in watch.due(sightings, now, left_to_server):
            for person in duty["farmers" if due.to_farmers else "managers"]:
                phone = person["phone"]
                if person.get("stopped") or not self._ledger.may_send(due.key, phone):
                    continue
                if watch.policy.may_text(now, self._texts_today(watch, person, now)):
                    body = watch.text(due, person["language"], person["unaccented"])
                    about = {"condition": due.condition, "episode": due.episode, "to_farmers": due.to_farmers}
                    self._ledger.send(modem, Kind.ALERT, due.key, phone, body, plot=watch.plot, **about)
                    return True
        return False

    def _duty(self) -> dict[str, Any] | None:
        duty: dict[str, Any] | None = self._store.get("duty")
        if duty and self._clock.now() >= datetime.fromisoformat(duty["until"]):
            self.take(None)
            return None
        return duty

    def _texts_today(self, watch: Watch, person: dict[str, Any], now: datetime) -> int:
        midnight = watch.policy.day_start(now)
        by_server = person["texts_today"] if watch.made_at >= midnight else 0
        own = self._ledger.recent(Kind.ALERT, (now - max(midnight, watch.made_at)).total_seconds())
        return by_server + own.count(person["phone"])

    def _sightings(self, photo: Entry, node: int | None) -> list[Sighting]:
        result = photo.result
        return [
            Sighting(
                condition=condition,
                taken_at=self._clock.date(photo.stamp),
                strength=strength(result["scores"][condition], result["thresholds"][condition]),
                photo=photo.sha256,
                node=str(node),
                scene=result["scene"],
                lesions=sum(box["condition"] == condition for box in result["boxes"]),
            )
            for condition in result["conditions"]
        ]
