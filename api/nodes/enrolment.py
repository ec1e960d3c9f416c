from django.http import HttpResponse
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.parsers import JSONParser
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.throttling import AnonRateThrottle
from rest_framework.views import APIView

from api.authentication import as_json
from api.nodes.base import read
from devices.registration import enrol
from paddyrules.protocol.bodies import Enrolment, Token


class EnrolThrottle(AnonRateThrottle):
    """Loose enough for a workshop that enrols many Pis from one address."""

    scope = "enrol"
    rate = "10/min"


class EnrolView(APIView):
    parser_classes = [JSONParser]
    permission_classes = [AllowAny]
    throttle_classes = [EnrolThrottle]

    @extend_schema(
        request=Enrolment,
        responses={
            200: Token,
            400: OpenApiResponse(description="The code is wrong, used or expired."),
            429: OpenApiResponse(description="Too many tries from this address."),
        },
    )
    def post(self, request: Request) -> HttpResponse:
        """Trade a one-use code for the node's token."""
        token = enrol(read(request, Enrolment).code)
        if token is None:
            detail = "This code is wrong, used or expired. Make a new one on the node's page."
            return Response({"detail": detail}, status=400)
        return as_json(Token(token), headers={"Cache-Control": "no-store"})
