import errno
import logging
from collections.abc import Callable
from importlib import import_module

from django.conf import settings
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.response import SimpleTemplateResponse
from django.urls import Resolver404, URLResolver
from django.urls.resolvers import RoutePattern
from django.utils import translation
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from detection.intake import disk

logger = logging.getLogger(__name__)

Handler = Callable[[HttpRequest], HttpResponse]
_NODE_PATHS = ("/api/v1/photos/", "/api/v1/node/")


def client_address(get_response: Handler) -> Handler:
    """Makes REMOTE_ADDR the visitor's address behind the TLS proxy, for every rate limit at once."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if settings.BEHIND_PROXY and (forwarded := request.headers.get("X-Forwarded-For")):
            # Only the last entry is our own proxy's word; the visitor can write the others.
            request.META["REMOTE_ADDR"] = forwarded.rpartition(",")[2].strip()
        return get_response(request)

    return middleware


class PlainRefusals(MiddlewareMixin):
    """Names the faults that can meet any view, where there would otherwise be a bare 500."""

    def process_view(self, request: HttpRequest, *view: object) -> HttpResponse | None:
        # Django's limit does not reach a parser that reads the stream, and JSON unfolds thirtyfold.
        stated = str(request.META.get("CONTENT_LENGTH", ""))
        if (
            "json" in (request.content_type or "")
            and stated.isdecimal()
            and int(stated) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        ):
            return _refusal(request, 413, "too_large", _("The request is too large."))
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, RecursionError) and request.method not in ("GET", "HEAD"):
            return _refusal(request, 400, "too_deep", _("The request's JSON is nested too deeply."))
        if isinstance(error, OperationalError) or _is_out_of_space(error):
            return not_saved(request, error)
        return None


def node_lane(get_response: Handler) -> Handler:
    """Takes what a node sends straight to its view, past the middleware that only browsers need."""
    urls = [url for app in ("photos", "nodes") for url in import_module(f"api.{app}.urls").urlpatterns]
    resolver, refusals = URLResolver(RoutePattern("/api/v1/"), urls), PlainRefusals(get_response)

    def middleware(request: HttpRequest) -> HttpResponse:
        is_report = request.method in ("PUT", "POST") and request.path_info.startswith(_NODE_PATHS)
        if not is_report or "HTTP_ACCEPT_LANGUAGE" in request.META:
            return get_response(request)
        try:
            view = resolver.resolve(request.path_info)
        except Resolver404:
            return get_response(request)
        request.get_host()  # refuses a name that is not the site's
        translation.deactivate()  # or the thread's last visitor would choose the language
        try:
            response = refusals.process_view(request) or view.func(request, **view.kwargs)
        except Exception as error:
            if not (response := refusals.process_exception(request, error)):
                raise
        if isinstance(response, SimpleTemplateResponse):
            response.render()
        if not response.streaming:
            response["Content-Length"] = len(response.content)
        return response

    return middleware


def not_saved(request: HttpRequest, error: Exception) -> HttpResponse:
    logger.error("Nothing could be saved for %s: %s", request.path, error)
    if disk.full() or _is_out_of_space(error):
        detail = _("The server's disk is full, so this was not saved. Try again later.")
        response = _refusal(request, 503, "disk_full", detail)
    else:
        detail = _("The database is busy or out of reach. Try again shortly.")
        response = _refusal(request, 503, "busy", detail)
    response["Retry-After"] = "60"
    return response


def _is_out_of_space(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def _refusal(request: HttpRequest, status: int, code: str, detail: str) -> HttpResponse:
    """No template, because the page's frame reads the database."""
    if request.path.startswith("/api/"):
        return JsonResponse({"code": code, "detail": detail}, status=status)
    return HttpResponse(detail, "text/plain; charset=utf-8", status)
