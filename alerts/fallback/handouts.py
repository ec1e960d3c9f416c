"""Which numbers each node was given, for which plot and when. Its reports are believed for those alone."""

from datetime import datetime, timedelta

from django.utils import timezone

from alerts.farmers.consent import departure_digest
from devices.models.duties import Handout
from devices.models.nodes import Node
from devices.models.reports import Report
from farm.accounts.digests import digest
from farm.models.land import Plot
from farm.prepared import update
from paddyrules.protocol.bodies import Duty

# A node that restarts offline knows the time only roughly.
SLACK = timedelta(hours=1)
KEPT_FOR = timedelta(days=90)


def note(node: Node, plot: Plot, duty: Duty) -> None:
    """A list that is handed out again unchanged only lasts longer."""
    lists = {
        name: sorted(departure_digest(node.cooperative, person.phone) for person in people)
        for name, people in (("farmers", duty.farmers), ("managers", duty.managers))
    }
    same = {"node_id": node.pk, "plot_id": plot.pk, "fingerprint": digest(f"{duty.may_warn_farmers} {lists}")}
    if not update(Handout, same | {"until__gt": timezone.now()}, {"until": duty.until}):
        Handout.objects.create(
            cooperative=node.cooperative,
            until=duty.until,
            may_warn_farmers=duty.may_warn_farmers,
            **same,
            **lists,
        )


def forget_old() -> None:
    Handout.objects.filter(until__lt=timezone.now() - KEPT_FOR).delete()


class Given:
    """All that one node has been handed."""

    def __init__(self, node: Node) -> None:
        self._node, self._handouts = node, list(Handout.objects.filter(node=node))

    def covers(self, report: Report) -> bool:
        number = departure_digest(self._node.cooperative, report.phone)
        lists = self.held_at(report.details["plot"], report.at)
        if not report.details["to_farmers"]:
            return any(number in handout.managers for handout in lists)
        return any(
            handout.may_warn_farmers and (number in handout.farmers or self._joined_here(report, handout))
            for handout in lists
        )

    def held_at(self, plot_id: int, at: datetime) -> list[Handout]:
        return [
            h for h in self._handouts if h.plot_id == plot_id and h.since - SLACK <= at <= h.until + SLACK
        ]

    def _joined_here(self, report: Report, handout: Handout) -> bool:
        """A node adds a farmer who joins by texting it while it is offline, and reports that first."""
        passed_on = Report.objects.filter(
            node=self._node, kind=Report.Kind.INCOMING, status=Report.Status.APPLIED, phone=report.phone
        )
        return passed_on.exists() and handout.plot.farmers.filter(phone=report.phone).exists()
