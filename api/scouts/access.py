"""The phone app calls with the site's own session cookie."""

from typing import Any, cast

from django.utils import translation
from drf_spectacular.authentication import SessionScheme
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.request import Request

from api.authentication import TenantView
from api.photos.serializers import RefusalSerializer
from detection.intake.guards import Refusal
from farm.access import memberships
from farm.models.people import Member, Right, User
from paddyrules.languages import LANGUAGES

REFUSALS = dict.fromkeys((401, 403, 404), RefusalSerializer)


class LoginAuthentication(SessionAuthentication):
    def authenticate_header(self, request: Request) -> str:
        return "Session"  # makes an expired login a 401, which the phone tells apart from a lost right


class MemberAuthentication(LoginAuthentication):
    """`request.auth` is the user's membership of the cooperative in the address."""

    def authenticate(self, request: Request) -> tuple[User, Member] | None:
        if not (login := super().authenticate(request)):
            return None
        slug = request.parser_context["kwargs"]["coop"]
        member = next((m for m in memberships(login[0]) if m.cooperative.slug == slug), None)
        if member is None:
            raise NotFound
        if not member.may(Right.SCOUT):
            raise PermissionDenied
        return member.user, member


class LoginScheme(SessionScheme):
    target_class = "api.scouts.access.LoginAuthentication"
    name = "login"


class MemberScheme(SessionScheme):
    target_class = "api.scouts.access.MemberAuthentication"
    name = "scoutLogin"


class ScoutView(TenantView):
    authentication_classes = [MemberAuthentication]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        # The app names just its own language, which outranks the cookie of the site's pages.
        if (language := request.headers.get("Accept-Language")) in LANGUAGES:
            translation.activate(language)
        super().initial(request, *args, **kwargs)

    def handle_exception(self, exc: Exception) -> Any:
        return exc.response() if isinstance(exc, Refusal) else super().handle_exception(exc)

    @property
    def member(self) -> Member:
        return cast(Member, self.request.auth)
