"""A node's life: registered, enrolled, trusted, given a new token or a new Pi, retired."""

import re
import secrets
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import count

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from devices.models.duties import FallbackDuty
from devices.models.nodes import Node, Placement
from devices.placements import take_down
from farm.access import across_cooperatives
from farm.accounts.digests import digest, new_token
from farm.models.land import Plot

CODE_LIFE = timedelta(days=30)
# Codes are typed from paper, so none of 0, O, 1, I and L. Twelve of these hold 59 bits.
CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"


@transaction.atomic
def register_node(plot: Plot, name: str, *, since: datetime | None = None) -> tuple[Node, str]:
    """The new node and its token, of which only a digest is kept."""
    node = _place(plot, name, since or timezone.now())
    return node, roll_token(node)


@transaction.atomic
def register_many(plots: Iterable[Plot], each: int) -> list[tuple[Node, Plot, str]]:
    """New nodes named after their plots, each with its enrolment code."""
    taken = set(Node.objects.values_list("name", flat=True))
    made = []
    for plot in plots:
        for _ in range(each):
            name = next(name for number in count(1) if (name := f"{plot.code[:54]}-{number}") not in taken)
            taken.add(name)
            node = _place(plot, name, timezone.now())
            made.append((node, plot, issue_code(node)))
    return made


def issue_code(node: Node) -> str:
    """A one-use code, which replaces any earlier one."""
    letters = "".join(secrets.choice(CODE_LETTERS) for _ in range(12))
    _change(node, code_digest=digest(letters), code_expires_at=timezone.now() + CODE_LIFE)
    return "-".join(letters[start : start + 4] for start in (0, 4, 8))


def enrol(code: str) -> str | None:
    """Trade a code for a token. The code alone says which cooperative is meant."""
    code_digest = digest(re.sub(r"[^A-Z0-9]", "", code.upper()))
    token, now = new_token(), timezone.now()
    with across_cooperatives("the code says which"):
        waiting = Node.objects.filter(code_digest=code_digest, code_expires_at__gt=now)
        spent = waiting.update(**_new_holder(token), last_idle_at=now)
    return token if spent else None


def roll_token(node: Node) -> str:
    token = new_token()
    _change(node, **_new_holder(token))
    return token


def revoke_token(node: Node) -> None:
    _change(node, **_new_holder(None))


def trust(nodes: QuerySet[Node], *, allowed: bool = True) -> int:
    """Let the nodes' present tokens see farmers' numbers, or no longer. Gives the number that changed."""
    return nodes.exclude(token_digest=None).exclude(trusted=allowed).update(trusted=allowed)


@transaction.atomic
def replace_pi(node: Node) -> str:
    """Lock the old Pi out, and give the code for the new one."""
    revoke_token(node)
    _change(
        node,
        problems=[],
        modem_problem="",
        upload_refusal="",
        refused=0,
        self_test_at=None,
        self_test_passed=None,
    )
    return issue_code(node)


@transaction.atomic
def retire(node: Node) -> None:
    now = timezone.now()
    revoke_token(node)
    take_down(node, now)
    # Whoever retires a node vouches that it is switched off, so another need not wait for its list to expire.
    FallbackDuty.objects.filter(node=node).delete()
    _change(node, retired_at=now)


def _new_holder(token: str | None) -> dict[str, object]:
    """The columns that shut out the old token and any code, and end the trust that was put in them."""
    token_digest = token and digest(token)
    return {"token_digest": token_digest, "code_digest": None, "code_expires_at": None, "trusted": False}


def _place(plot: Plot, name: str, since: datetime) -> Node:
    node = Node.objects.create(cooperative=plot.cooperative, name=name, created_at=since)
    Placement.objects.create(cooperative=plot.cooperative, node=node, plot=plot, started_at=since)
    return node


def _change(node: Node, **values: object) -> None:
    for name, value in values.items():
        setattr(node, name, value)
    node.save(update_fields=list(values))
