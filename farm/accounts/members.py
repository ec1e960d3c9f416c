"""Who belongs to a cooperative, and in which role."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from farm.access import across_cooperatives, working_for
from farm.accounts.digests import digest, new_token
from farm.accounts.handover import note_link
from farm.changes import log
from farm.models.people import Invitation, Member, Role, User

INVITATION_DAYS = 7


class Refused(Exception):
    """The message says why."""


@transaction.atomic
def invite(admin: Member, invitation: Invitation) -> str:
    """Saves the invitation and returns its link, which cannot be shown again."""
    token = new_token()
    invitation.cooperative, invitation.invited_by = admin.cooperative, admin
    invitation.token_digest = digest(token)
    invitation.expires_at = timezone.now() + timedelta(days=INVITATION_DAYS)
    invitation.save()
    log(admin, gettext_noop("Invited %(name)s as %(role)s."), name=invitation.name, role=invitation.role)
    return settings.PUBLIC_URL + reverse("farm:invitation", args=[token])


def open_invitation(token: str) -> Invitation | None:
    with across_cooperatives("the invitation's token says which"):
        invitations = Invitation.objects.select_related("cooperative", "invited_by")
        return invitations.filter(token_digest=digest(token), expires_at__gt=timezone.now()).first()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Uses the invitation up, and saves `user` with it."""
    with working_for(invitation.cooperative):
        if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
            raise Refused(_("Someone has just used this invitation. Ask for a new one."))
        user.save()
        member = Member.objects.create(cooperative=invitation.cooperative, user=user, role=invitation.role)
        note_link(invitation.invited_by, user)
        sentence = gettext_noop("Joined as %(role)s, with the invitation for %(name)s.")
        log(member, sentence, role=member.role, name=invitation.name)


@transaction.atomic
def withdraw(admin: Member, invitation: Invitation) -> None:
    invitation.delete()
    log(admin, gettext_noop("Withdrew the invitation for %(name)s."), name=invitation.name)


@transaction.atomic
def change_role(admin: Member, member: Member, role: str) -> None:
    if role == member.role:
        return
    _keep_an_admin(member)
    member.role = role
    member.save(update_fields=["role"])
    # Otherwise a former admin could come back through a link of their own.
    Invitation.objects.filter(invited_by=member).delete()
    log(admin, gettext_noop("Changed the role of %(name)s to %(role)s."), name=member, role=role)


@transaction.atomic
def remove(admin: Member, member: Member) -> None:
    _keep_an_admin(member)
    log(admin, gettext_noop("Removed %(name)s from the cooperative."), name=member)
    member.delete()


def _keep_an_admin(leaving: Member) -> None:
    # Locked, so that two admins cannot step down at the same moment.
    admins = list(Member.objects.select_for_update().filter(role=Role.ADMIN).order_by("pk"))
    if admins == [leaving]:
        raise Refused(_("A cooperative needs an admin. Make someone else an admin first."))
