"""Email that carries a secret link. It is sent at once and never stored, unlike the outbox's."""

import logging

from django.conf import settings
from django.core.mail import send_mail
from django.utils import translation
from django.utils.translation import gettext as _

from farm.accounts.members import INVITATION_DAYS
from farm.accounts.passwords import reset_link
from farm.models.people import Invitation, User
from farm.models.site import Site

logger = logging.getLogger(__name__)


def can_send() -> bool:
    return settings.EMAIL_CONFIGURED and not Site.current().is_demo


def send_invitation(invitation: Invitation, link: str) -> bool:
    values = {
        "admin": invitation.invited_by,
        "cooperative": invitation.cooperative,
        "link": link,
        "days": INVITATION_DAYS,
    }
    with translation.override(invitation.cooperative.language):
        body = _(
            "%(admin)s invites you to %(cooperative)s on PaddyWatch. Open this link within %(days)d days "
            "to join:\n\n%(link)s"
        )
        return _send(invitation.email, _("Join %(cooperative)s on PaddyWatch") % values, body % values)


def send_reset_link(user: User) -> bool:
    body = _(
        "Your username is %(username)s. Open this link to choose a new password:\n\n%(link)s\n\n"
        "If you did not ask for it, ignore this email."
    )
    values = {"username": user.username, "link": reset_link(user)}
    return _send(user.email, _("Your PaddyWatch password"), body % values)


def _send(address: str, subject: str, body: str) -> bool:
    if not can_send():
        return False
    try:
        return bool(send_mail(" ".join(subject.split()), body, None, [address]))
    except OSError as error:
        logger.warning("An email was not sent: %s", type(error).__name__)
        return False
