from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from farm.access import public
from farm.models.site import Site


@public
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        Site.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "database unreachable"}, status=503)
    return JsonResponse({"status": "ok"})
