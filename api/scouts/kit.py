"""What a phone takes to the field: who is logged in, and the plots' outlines."""

import json
from typing import cast

from django.conf import settings
from django.http import HttpResponse, HttpResponseBase
from django.middleware.csrf import get_token
from django.utils import timezone
from django.utils.decorators import method_decorator
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import conditional_page
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from api.photos.serializers import RefusalSerializer
from api.scouts.access import REFUSALS, LoginAuthentication, ScoutView
from api.scouts.serializers import AccountSerializer, LanguageSerializer, OutlineSerializer
from farm.access import memberships
from farm.land.outlines import boundary_text
from farm.models.land import Plot
from farm.models.people import Right, User

KEPT_BY_PHONE = [gzip_page, conditional_page, cache_control(private=True)]


class AccountView(APIView):
    authentication_classes = [LoginAuthentication]
    parser_classes = [JSONParser]

    @extend_schema(responses={200: AccountSerializer, 401: RefusalSerializer})
    def get(self, request: Request) -> Response:
        """The user who is logged in."""
        user = cast(User, request.user)
        account = {
            "id": user.pk,
            "name": user.get_full_name() or user.username,
            "cooperatives": [member.cooperative for member in memberships(user) if member.may(Right.SCOUT)],
            "csrf_token": get_token(request),
            "now": timezone.now(),
        }
        return Response(AccountSerializer(account).data)

    @extend_schema(
        request=LanguageSerializer,
        responses={204: None, 400: dict, 401: RefusalSerializer, 403: RefusalSerializer},
    )
    def put(self, request: Request) -> Response:
        """The language that the user chose in the app, for the site's pages and its messages to them."""
        form = LanguageSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        language = form.validated_data["language"]
        User.objects.filter(pk=cast(User, request.user).pk).update(language=language)
        response = Response(status=204)
        response.set_cookie(
            settings.LANGUAGE_COOKIE_NAME, language, max_age=settings.LANGUAGE_COOKIE_AGE, samesite="Lax"
        )
        return response


@method_decorator(KEPT_BY_PHONE, name="dispatch")
class PlotsView(ScoutView):
    @extend_schema(responses={200: OutlineSerializer(many=True), 304: None, **REFUSALS})
    def get(self, request: Request, coop: str) -> HttpResponseBase:
        """Every plot that is not archived. Honours If-None-Match."""
        rows = Plot.objects.filter(archived_at=None).values_list(
            "id", "code", "field__name", "hectares", "longitude", "latitude", boundary_text()
        )
        names = list(OutlineSerializer().fields)[:-1]
        heads = json.JSONEncoder(separators=(",", ":"))
        outlines = (
            f'{heads.encode(dict(zip(names, row, strict=True)))[:-1]},"boundary":{text}}}'
            for *row, text in rows
        )
        return HttpResponse(f"[{','.join(outlines)}]", "application/json")
