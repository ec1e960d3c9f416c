"""Who is calling the API, and for which cooperative."""

from contextlib import ExitStack
from typing import Any, cast

import msgspec
from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.views import APIView

from devices.models.nodes import Node
from farm.access import across_cooperatives, working_for
from farm.accounts.digests import digest
from farm.prepared import prepared


@prepared
def _nodes_with(token_digest: str) -> QuerySet[Node]:
    return Node.objects.select_related("cooperative").filter(token_digest=token_digest).order_by()


class NodeAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[AnonymousUser, Node]:
        with across_cooperatives("the token says which"):
            found = _nodes_with(digest(key))
        if not found:
            raise AuthenticationFailed("This token is unknown or has been revoked.")
        return AnonymousUser(), found[0]


class NodeScheme(OpenApiAuthenticationExtension):
    target_class = NodeAuthentication
    name = "nodeToken"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class HasCredentials(BasePermission):
    def has_permission(self, request: Request, view: APIView) -> bool:
        return request.auth is not None


class TenantView(APIView):
    """Runs its handler for the cooperative of `request.auth`: a node, a token or a member."""

    permission_classes = [HasCredentials]

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with ExitStack() as self._until_answered:
            return super().dispatch(request, *args, **kwargs)

    def perform_authentication(self, request: Request) -> None:
        if request.auth is not None:
            self._until_answered.enter_context(working_for(cast(Any, request.auth).cooperative))


def as_json(body: object, **options: Any) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(body), "application/json", **options)


class NodeView(TenantView):
    authentication_classes = [NodeAuthentication]

    def perform_content_negotiation(self, request: Request, force: bool = False) -> tuple[JSONRenderer, str]:
        return JSONRenderer(), JSONRenderer.media_type

    @property
    def node(self) -> Node:
        return cast(Node, self.request.auth)
