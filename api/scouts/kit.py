"""What a phone takes to the field: who is logged in, and the plots' outlines."""

from typing import cast

from django.http import HttpResponseBase, JsonResponse
from django.middleware.csrf import get_token
from django.utils import timezone
from django.utils.decorators import method_decorator
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import conditional_page
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from api.photos.serializers import RefusalSerializer
from api.scouts.access import REFUSALS, LoginAuthentication, ScoutView
from api.scouts.serializers import AccountSerializer, OutlineSerializer
from farm.access import memberships
from farm.models.land import Plot
from farm.models.people import Right, User


class AccountView(APIView):
    authentication_classes = [LoginAuthentication]

    @extend_schema(responses={200: AccountSerializer, 401: RefusalSerializer})
    def get(self, request: Request) -> Response:
        """The user who is logged in."""
        user = cast(User, request.user)
        account = {
            "id": user.pk,
            "name": user.get_full_name() or user.username,
            "cooperatives": [member.cooperative for member in memberships(user) if member.may(Right.SCOUT)],
            "csrf_token": get_token(request._request),
            "now": timezone.now(),
        }
        return Response(AccountSerializer(account).data)


@method_decorator([gzip_page, conditional_page, cache_control(private=True)], name="dispatch")
class PlotsView(ScoutView):
    @extend_schema(responses={200: OutlineSerializer(many=True), 304: None, **REFUSALS})
    def get(self, request: Request, coop: str) -> HttpResponseBase:
        """Every plot that is not archived. Honours If-None-Match."""
        rows = Plot.objects.filter(archived_at=None).values_list(
            "id", "code", "field__name", "hectares", "longitude", "latitude", "boundary"
        )
        names = list(OutlineSerializer().fields)
        outlines = [dict(zip(names, row, strict=True)) for row in rows]
        return JsonResponse(outlines, safe=False, json_dumps_params={"separators": (",", ":")})
