"""eSMS signs nothing, so a callback is proved by two secrets in its path: the account's and the text's."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path

from alerts.channels.esms import Esms
from alerts.routes import hooks


def callback_path(channel: Esms) -> URLPattern:
    @hooks.webhook("GET")
    def callback(request: HttpRequest, token: str, attempt_uuid: UUID) -> HttpResponse:
        news = {name: request.GET.get(name, "") for name in request.GET}
        hooks.by_token(channel.name, token).report(attempt_uuid, channel.report_of(news))
        return HttpResponse()

    return path(f"{channel.name}/<slug:token>/<uuid:attempt_uuid>", callback, name=channel.name)


urlpatterns = [callback_path(Esms())]
