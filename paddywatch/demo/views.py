from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from alerts.models.policy import AlertPolicy
from farm.access import MemberRequest, requires
from farm.models.people import Right
from farm.models.site import Site
from paddywatch.demo import simulation, tour
from paddywatch.demo.story import SIMULATED, SLUG


def _only_in_the_demo(request: MemberRequest) -> None:
    if not Site.current().is_demo or request.cooperative.slug != SLUG:
        raise Http404


@requires(Right.MANAGE)
def tour_step(request: MemberRequest) -> HttpResponse:
    """With no step, it ends the tour."""
    _only_in_the_demo(request)
    number = tour.step_number(request.GET.get("step"))
    response = redirect(tour.STEPS[(number or 1) - 1].url())
    response.set_cookie(tour.COOKIE, str(number or ""), path=f"/c/{SLUG}/", samesite="Lax")
    return response


@requires(Right.MANAGE)
def simulated_node(request: MemberRequest) -> HttpResponse:
    _only_in_the_demo(request)
    if (position := request.POST.get("switch")) in (simulation.Switch.ONLINE, simulation.Switch.CUT):
        simulation.set_switch(simulation.Switch(position))
        return redirect("demo-node", SLUG)
    quiet = AlertPolicy.of(request.cooperative).rules().is_quiet(timezone.now())
    context = {"switch": simulation.switch(), "texts": simulation.texts(), "plot": SIMULATED, "quiet": quiet}
    return render(request, "demo/node.html", context)
