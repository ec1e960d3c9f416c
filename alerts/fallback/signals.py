"""Keeping the server and a cut-off node from both warning the same farmers.

The internet is down between them, but the node's SIM can still be texted.
"""

import re
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from alerts.models.messages import Kind, Purpose
from alerts.models.outbreaks import Event, Outbreak
from alerts.outbox import queueing, routing
from devices.models.duties import FallbackDuty
from devices.models.nodes import Node
from farm.models.cooperative import Cooperative
from farm.prepared import prepared
from paddyrules.protocol.watch import LIFETIME, SIGNAL, SIGNAL_AFTER, SIGNAL_BACK
from paddyrules.wording import Text

# An outbreak is dated a moment before it commits, so a check-in just after that date can have missed it.
COMMIT_SLACK = timedelta(minutes=1)


def signal_text(plot_id: int, condition: str, episode: int) -> str:
    """The node is given this text beforehand, and nobody else can make it up."""
    code = salted_hmac("node-signal", f"{plot_id}:{condition}:{episode}", algorithm="sha256")
    return SIGNAL + code.hexdigest()[:16]


def signal_back(node: Node, plot_id: int, condition: str, episode: int) -> str:
    """What the node texts before it warns farmers. It holds for one token."""
    news = f"{node.pk} {plot_id} {condition} {episode}"
    code = salted_hmac("node-signal-back", f"{news} {node.token_digest}", algorithm="sha256")
    return f"{SIGNAL_BACK}{news} {code.hexdigest()[:16]}"


def read_signal_back(body: str) -> tuple[Node, int, str, int] | None:
    """The node, plot, condition and episode, if an allowed node was given this very text."""
    found = re.fullmatch(rf"{SIGNAL_BACK}([0-9]{{1,9}}) ([0-9]{{1,9}}) (\w+) ([0-9]{{1,5}}) \w+", body)
    if found and (node := Node.objects.filter(pk=found[1], trusted=True).first()):
        signal = node, int(found[2]), found[3], int(found[4])
        return signal if constant_time_compare(body, signal_back(*signal)) else None
    return None


def server_number(node: Node) -> str:
    """Where a text from this node reaches the server. Another modem comes last: it may be cut off too."""
    routes = routing.Routes(node.cooperative)
    for way in routes.providers(Kind.SMS):
        number = routes.abilities(way).reply_number
        # A text to the site's own number is kept only if it is clear whose it is.
        if number and (way.route.sealed or Cooperative.objects.count() == 1):
            return number
    return next((number for (number,) in _another_sim(node.pk)), "")


@prepared
def _another_sim(node_id: int) -> QuerySet[Any]:
    others = routing.modems().exclude(pk=node_id).exclude(sim_number="").order_by("pk")
    return others.values_list("sim_number")[:1]


def wait_for_server_until(node: Node) -> datetime:
    """How long the node must leave a warning to the server, when the server may have the photos for it."""
    now = timezone.now()
    routes = routing.Routes(node.cooperative)
    if _is_only_route(node, routes):
        return now
    # A route that takes only registered wording cannot carry a signal.
    if (
        node.self_test_passed
        and node.sim_number
        and not routes.quote(Kind.SMS, node.sim_number, Text(SIGNAL)).refusal
    ):
        # By then the server's texts have either gone, and the signal with them, or expired.
        return now + queueing.LIFETIME + timedelta(hours=1)
    return now + LIFETIME


def signal_cut_off_nodes() -> None:
    """Text each node on duty that has missed a check-in about the outbreaks that it has not heard of."""
    now = timezone.now()
    recent = Outbreak.objects.filter(opened_at__gt=now - LIFETIME - COMMIT_SLACK, node_reported=False)
    recent = recent.exclude(events__kind=Event.Kind.ADOPTED)
    duties = FallbackDuty.objects.filter(until__gt=now, plot__in=recent.values("plot"))
    for duty in duties.exclude(node__sim_number="").select_related("node", "cooperative"):
        node, briefed_at = duty.node, duty.until - LIFETIME
        silence = timedelta(seconds=2 * node.heartbeat_seconds)
        if now - briefed_at < silence or _is_only_route(node, routing.Routes(duty.cooperative)):
            continue
        for outbreak in recent.filter(plot=duty.plot_id, opened_at__gt=briefed_at - COMMIT_SLACK):
            since = max(outbreak.logged_at, briefed_at + silence)
            turn = sum(since + wait <= now for wait in SIGNAL_AFTER[1:])
            queueing.queue(
                duty.cooperative,
                key=f"signal:{outbreak.pk}" + f":{turn}" * bool(turn),
                kind=Kind.SMS,
                address=node.sim_number,
                body=signal_text(outbreak.plot_id, outbreak.opened_as, outbreak.episode),
                # Like a test, it needs no consent and ignores quiet hours.
                purpose=Purpose.SIGNAL,
            )


def _is_only_route(node: Node, routes: routing.Routes) -> bool:
    return not routes.providers(Kind.SMS) and set(routing.two_modems()) <= {(node.pk,)}
