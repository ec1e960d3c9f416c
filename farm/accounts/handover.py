"""The accounts that a former admin may still hold, since whoever opens a link they made holds the account."""

from django.db import transaction
from django.dispatch import Signal
from django.utils.translation import gettext_noop

from farm.changes import log
from farm.models.people import Invitation, KeyHolder, Member, Role, User

account_reset = Signal()  # with `user`, for the apps that keep tokens


def note_link(admin: Member, user: User) -> None:
    if admin.user_id != user.pk:
        KeyHolder.objects.get_or_create(cooperative=admin.cooperative, account=user, holder=admin.user)


def in_doubt() -> dict[Member, list[User]]:
    """Each member whose link came from a former admin or from an account in doubt, and from whom."""
    members = {member.user_id: member for member in Member.objects.select_related("user").order_by("pk")}
    trusted = {pk for pk, member in members.items() if member.role == Role.ADMIN}
    links = list(KeyHolder.objects.filter(account__in=members).select_related("holder").order_by("pk"))
    while tainted := trusted & {link.account_id for link in links if link.holder_id not in trusted}:
        trusted -= tainted
    doubts: dict[Member, list[User]] = {}
    for link in links:
        if link.holder_id not in trusted:
            doubts.setdefault(members[link.account_id], []).append(link.holder)
    return doubts


@transaction.atomic
def keep(admin: Member, person: Member) -> None:
    """The admin knows that the account is in its owner's hands."""
    KeyHolder.objects.filter(account=person.user, holder__in=in_doubt().get(person, [])).delete()
    log(admin, gettext_noop("Confirmed that %(name)s holds their own account."), name=person)


@transaction.atomic
def reset(admin: Member, person: Member) -> None:
    """Ends every way into the account: password, sessions, links, tokens, and the address for new links."""
    user = person.user
    # The links that this account made stay in doubt, though it no longer is.
    for holder in in_doubt().get(person, []):
        for link in KeyHolder.objects.filter(holder=user).exclude(account=holder):
            KeyHolder.objects.get_or_create(
                cooperative=admin.cooperative, account=link.account, holder=holder
            )
    KeyHolder.objects.filter(account=user).delete()
    Invitation.objects.filter(invited_by=person).delete()
    user.set_unusable_password()
    user.email = user.phone = ""
    user.save()
    account_reset.send(User, user=user)
    log(admin, gettext_noop("Reset the account of %(name)s."), name=person)
