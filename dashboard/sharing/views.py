"""Pages from which a manager shares a post with a group, or prints it."""

from collections.abc import Callable

from django.db.models import Count, Max
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import translation

from alerts.models.outbreaks import Outbreak, problem_name
from dashboard.sharing import posts
from dashboard.sharing.picture import jpeg
from detection.names import CONDITION_LABELS
from farm.access import MemberRequest, requires
from farm.models.people import Right
from paddyrules.catalogue import CATALOGUE
from paddyrules.languages import PACKS


@requires(Right.MANAGE)
def index(request: MemberRequest) -> HttpResponse:
    problems = (
        posts.confirmed().values_list("condition", "problem").annotate(plots=Count("pk"), one=Max("pk"))
    )
    warnings = [(problem_name(*problem), plots, one) for *problem, plots, one in problems.order_by("-plots")]
    advice = [(key, CONDITION_LABELS[key]) for key in CATALOGUE]
    return render(request, "sharing/index.html", {"problems": warnings, "advice": advice})


@requires(Right.MANAGE)
def warning(request: MemberRequest, outbreak_id: int) -> HttpResponse:
    outbreak = get_object_or_404(Outbreak, pk=outbreak_id)
    return _show(request, lambda: posts.about(request.cooperative, outbreak), outbreak)


@requires(Right.MANAGE)
def advice(request: MemberRequest, condition: str) -> HttpResponse:
    if condition not in CATALOGUE:
        raise Http404
    return _show(request, lambda: posts.advice(request.cooperative, condition))


@requires(Right.MANAGE)
def week(request: MemberRequest) -> HttpResponse:
    return _show(request, lambda: posts.week(request.cooperative))


def _show(
    request: MemberRequest, write: Callable[[], posts.Post | None], outbreak: Outbreak | None = None
) -> HttpResponse:
    """The post is in the farmers' language, whatever the manager reads."""
    language = request.GET.get("language", "")
    language = language if language in PACKS else request.cooperative.language
    with translation.override(language):
        post = write()
        if "picture" in request.GET:
            if post is None:
                raise Http404
            return HttpResponse(jpeg(post), content_type="image/jpeg", headers={"Cache-Control": "no-store"})
        words = {"text": post.text, "byline": post.byline} if post else {}
    context = {"post": post, **words, "chosen": language, "packs": PACKS.values(), "outbreak": outbreak}
    return render(request, "sharing/post.html", context)
