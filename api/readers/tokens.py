"""Personal tokens: making, revoking and checking them."""

from django.db import transaction
from django.utils.translation import gettext_noop
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from api.authentication import NodeScheme
from api.models import ReaderToken
from farm.access import across_cooperatives
from farm.accounts.digests import digest, new_token
from farm.changes import log
from farm.models.people import Member, User


@transaction.atomic
def issue(member: Member, name: str) -> str:
    """The secret, which is not kept."""
    secret = new_token()
    ReaderToken.objects.create(
        cooperative=member.cooperative, member=member, name=name, digest=digest(secret)
    )
    log(member, gettext_noop("Made the API token %(name)s."), name=name)
    return secret


@transaction.atomic
def revoke(member: Member, token: ReaderToken) -> None:
    token.delete()
    log(member, gettext_noop("Revoked the API token %(name)s."), name=token.name)


class ReaderAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ReaderToken]:
        with across_cooperatives("the token says which"):
            tokens = ReaderToken.objects.filter(digest=digest(key), member__user__is_active=True)
            token = tokens.select_related("cooperative", "member__user").first()
            if token is None:
                raise AuthenticationFailed("This token is unknown or has been revoked.")
            if token.last_used_on != (today := token.cooperative.today()):
                ReaderToken.objects.filter(pk=token.pk).update(last_used_on=today)
        return token.member.user, token


class ReaderScheme(NodeScheme):
    target_class = ReaderAuthentication  # type: ignore[assignment]
    name = "personalToken"
