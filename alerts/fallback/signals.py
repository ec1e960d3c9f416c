"""Keeping the server and a cut-off node from both warning the same farmers.

The internet is down between them, but the node's SIM can still be texted.
"""

from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.crypto import salted_hmac

from alerts.models.messages import Kind, Purpose
from alerts.models.outbreaks import Outbreak
from alerts.outbox import queueing, routing
from devices.models.duties import FallbackDuty
from devices.models.nodes import Node
from paddyrules.protocol.watch import LIFETIME, SIGNAL

# An outbreak is dated a moment before it commits, so a check-in just after that date can have missed it.
COMMIT_SLACK = timedelta(minutes=1)


def signal_text(plot_id: int, condition: str, episode: int) -> str:
    """The node is given this text beforehand, and nobody else can make it up."""
    code = salted_hmac("node-signal", f"{plot_id}:{condition}:{episode}", algorithm="sha256")
    return SIGNAL + code.hexdigest()[:16]


def wait_for_server_until(node: Node) -> datetime:
    """How long the node must leave a warning to the server, when the server may have the photos for it."""
    now = timezone.now()
    if _is_only_route(node):
        return now
    if node.sim_number and node.self_test_passed:
        # By then the server's texts have either gone, and the signal with them, or expired.
        return now + queueing.LIFETIME + timedelta(hours=1)
    return now + LIFETIME


def signal_cut_off_nodes() -> None:
    """Text each node on duty that has missed a check-in about the outbreaks that it has not heard of."""
    now = timezone.now()
    recent = Outbreak.objects.filter(opened_at__gt=now - LIFETIME - COMMIT_SLACK, node_reported=False)
    duties = FallbackDuty.objects.filter(until__gt=now, plot__in=recent.values("plot"))
    for duty in duties.exclude(node__sim_number="").select_related("node", "cooperative"):
        node, briefed_at = duty.node, duty.until - LIFETIME
        if now - briefed_at < timedelta(seconds=2 * node.heartbeat_seconds) or _is_only_route(node):
            continue
        for outbreak in recent.filter(plot=duty.plot_id, opened_at__gt=briefed_at - COMMIT_SLACK):
            queueing.queue(
                duty.cooperative,
                key=f"signal:{outbreak.pk}",
                kind=Kind.SMS,
                address=node.sim_number,
                body=signal_text(outbreak.plot_id, outbreak.opened_as, outbreak.episode),
                # Like a test, it needs no consent and ignores quiet hours.
                purpose=Purpose.SIGNAL,
            )


def _is_only_route(node: Node) -> bool:
    providers = routing.Routes(node.cooperative).providers(Kind.SMS)
    return not providers and not routing.modems().exclude(pk=node.pk).exists()
