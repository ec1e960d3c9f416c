"""Links that set a new password, and who holds an account."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext_noop

from farm.access import memberships, working_for
from farm.accounts.handover import note_link
from farm.changes import log
from farm.models.people import Member, Role, User


class ResetTokens(PasswordResetTokenGenerator):
    """A link also lapses when the account's roles or its admins change.

    Otherwise an admin could keep one until the account joins another cooperative, or until they are removed.
    """

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        members = memberships(user)
        roles = sorted((member.pk, member.role) for member in members)
        admin_ids: list[int] = []
        for member in members:
            with working_for(member.cooperative):
                admin_ids += Member.objects.filter(role=Role.ADMIN).values_list("pk", flat=True)
        return f"{super()._make_hash_value(user, timestamp)}{roles}{sorted(admin_ids)}"


reset_tokens = ResetTokens()


def reset_link(user: User) -> str:
    arguments = [urlsafe_base64_encode(str(user.pk).encode()), reset_tokens.make_token(user)]
    return settings.PUBLIC_URL + reverse("farm:new-password", args=arguments)


def may_reset(admin: Member, user: User) -> bool:
    """Whoever holds the link holds the account, so it must open nothing that the admin could not."""
    if user.is_superuser and not admin.user.is_superuser:
        return False
    administered = {member.cooperative_id for member in memberships(admin.user) if member.role == Role.ADMIN}
    return all(member.cooperative_id in administered for member in memberships(user))


def link_from_admin(admin: Member, person: Member) -> str:
    """The link opens each of the person's cooperatives, so each one's log names who made it."""
    theirs = {member.cooperative_id for member in memberships(person.user)}
    for own in memberships(admin.user):
        if own.cooperative_id in theirs:
            with working_for(own.cooperative):
                log(own, gettext_noop("Made a new-password link for %(name)s."), name=person)
                note_link(own, person.user)
    return reset_link(person.user)


@contextmanager
def still_holding(user: User) -> Iterator[None]:
    """Save an account within this. It refuses if the password has changed since `user` was read.

    A request that was under way would otherwise give the account back to whoever has just lost it.
    """
    with transaction.atomic():
        if not User.objects.select_for_update().filter(pk=user.pk, password=user.password).exists():
            raise PermissionDenied
        yield
