from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from farm.access import MemberRequest, requires
from farm.models.people import Right
from farm.models.site import Site
from paddywatch.demo import simulation
from paddywatch.demo.story import SIMULATED, SLUG


@requires(Right.MANAGE)
def simulated_node(request: MemberRequest) -> HttpResponse:
    if not Site.current().is_demo or request.cooperative.slug != SLUG:
        raise Http404
    if (position := request.POST.get("switch")) in (simulation.Switch.ONLINE, simulation.Switch.CUT):
        simulation.set_switch(simulation.Switch(position))
        return redirect("demo-node", SLUG)
    context = {"switch": simulation.switch(), "texts": simulation.texts(), "plot": SIMULATED}
    return render(request, "demo/node.html", context)
