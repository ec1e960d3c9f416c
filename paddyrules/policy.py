"""A cooperative's choices about when farmers are texted: sensitivity, review, quiet hours and the cap."""

from dataclasses import asdict, dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, Self
from zoneinfo import ZoneInfo

from paddyrules.evidence import RULES, Rule, Sensitivity


@dataclass(frozen=True)
class Policy:
    time_zone: str
    sensitivity: Sensitivity = Sensitivity.BALANCED
    review_first: bool = True  # a person decides before farmers are told
    # Equal times mean no quiet hours.
    quiet_from: time = time(21)
    quiet_until: time = time(6)
    daily_cap: int = 3

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def rule(self) -> Rule:
        return RULES[self.sensitivity]

    def to_json(self) -> dict[str, Any]:
        times = {"quiet_from": self.quiet_from.isoformat(), "quiet_until": self.quiet_until.isoformat()}
        return asdict(self) | times | {"sensitivity": self.sensitivity.value}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        times = {name: time.fromisoformat(data[name]) for name in ("quiet_from", "quiet_until")}
        fields: dict[str, Any] = data | times | {"sensitivity": Sensitivity(data["sensitivity"])}
        return cls(**fields)

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

    def day_start(self, moment: datetime) -> datetime:
        """The local midnight from which the daily cap counts."""
        return self._at(self.day_of(moment), time.min)

    def is_quiet(self, moment: datetime) -> bool:
        clock = moment.astimezone(self.zone).time()
        if self.quiet_from <= self.quiet_until:
            return self.quiet_from <= clock < self.quiet_until
        return clock >= self.quiet_from or clock < self.quiet_until

    def next_allowed(self, moment: datetime, sent_today: int = 0) -> datetime:
        """The first time from `moment` on at which a phone that got `sent_today` texts may get another."""
        if sent_today >= self.daily_cap:
            moment = self._at(self.day_of(moment) + timedelta(days=1), time.min)
        if not self.is_quiet(moment):
            return moment
        today = self.day_of(moment)
        # When clocks go back, the end of quiet hours can come twice in one night.
        ends = (
            self._at(day, self.quiet_until.replace(fold=fold))
            for day in (today, today + timedelta(days=1))
            for fold in (0, 1)
        )
        return next(end for end in ends if end > moment and not self.is_quiet(end))

    def may_text(self, moment: datetime, sent_today: int) -> bool:
        return sent_today < self.daily_cap and not self.is_quiet(moment)

    def _at(self, day: date, clock: time) -> datetime:
        return datetime.combine(day, clock, self.zone).astimezone(UTC)
