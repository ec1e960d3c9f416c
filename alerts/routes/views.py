"""The pages on which an admin sets up the cooperative's routes."""

from datetime import timedelta

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from alerts.channels import CHANNELS
from alerts.channels.causes import Cause
from alerts.models.messages import Kind, Message, Purpose
from alerts.outbox.forms import TestForm
from alerts.outbox.queueing import queue_test
from alerts.outbox.routing import Routes
from alerts.outbox.views import MOST_TESTS_A_DAY
from alerts.routes import editing, overview
from alerts.routes.accounts import Way, way_of
from alerts.routes.forms import PriceForm, RouteForm
from farm.access import MemberRequest, requires
from farm.models.people import Right


def way_or_404(ways: list[Way], name: str) -> Way:
    if way := next((way for way in ways if way.name == name), None):
        return way
    raise Http404


@requires(Right.ADMINISTER)
def routes(request: MemberRequest) -> HttpResponse:
    routes = Routes(request.cooperative)
    cards = overview.cards(routes)
    texts = [card for card in cards if card.way.channel.kind == Kind.SMS]
    listed = {card.way.name for card in cards}
    context = {
        "texts": list(zip(texts, [None, *texts], strict=False)),
        "others": [card for card in cards if card not in texts],
        "unused": [way for way in routes.all if way.name not in listed],
        "is_checking": any(card.is_checking for card in cards),
        "currency": routes.policy.currency,
        "private": Cause.PRIVATE,
    }
    return render(request, "routes/list.html", context)


@requires(Right.ADMINISTER)
def edit(request: MemberRequest, channel: str) -> HttpResponse:
    routes = Routes(request.cooperative)
    way = way_or_404(routes.all, channel)
    is_price = "price" in request.POST
    account = RouteForm(way, request.POST if request.POST and not is_price else None)
    price = PriceForm(way, routes.policy.currency, request.POST if is_price else None)
    if price.is_valid():
        editing.set_price(request.member, way, price.cleaned_data["price"])
        return redirect("routes:list", request.cooperative.slug)
    if way.channel.form and (values := account.values()) is not None:
        editing.save(request.member, way, values)
        return redirect("routes:list", request.cooperative.slug)
    lender = way_of(request.cooperative, way.channel.borrows)
    context = {
        "way": way,
        "form": account.form if way.channel.form else None,
        "price": price if way.channel.kind == Kind.SMS and overview.is_set_up(way) else None,
        "currency": routes.policy.currency,
        "missing": lender if lender and not lender.route.sealed else None,
    }
    return render(request, "routes/edit.html", context)


@requires(Right.ADMINISTER)
@require_POST
def change(request: MemberRequest, channel: str) -> HttpResponse:
    ways = Routes(request.cooperative).all
    way, action = way_or_404(ways, channel), request.POST.get("action", "")
    if action in ("on", "off"):
        editing.switch(request.member, way, on=action == "on")
    elif action == "check":
        editing.check_now(way.name)
    elif action == "remove":
        editing.remove(request.member, way)
        messages.success(request, _("The keys are removed."))
    elif (before := request.POST.get("before")) in CHANNELS and before != channel:
        editing.put_before(request.member, ways, way, way_or_404(ways, before))
    return redirect("routes:list", request.cooperative.slug)


@requires(Right.ADMINISTER)
def test(request: MemberRequest, channel: str) -> HttpResponse:
    way = way_or_404(Routes(request.cooperative).all, channel)
    is_email = way.channel.kind == Kind.EMAIL
    own = request.user.email if is_email else request.user.phone
    form = TestForm(request.cooperative, request.POST or None, initial={"to": own})
    form.fields["to"].label = _("Email address") if is_email else _("Mobile number")
    if form.is_valid():
        kind, address = form.cleaned_data["to"]
        today = Message.objects.filter(
            purpose=Purpose.TEST, created_at__gt=timezone.now() - timedelta(days=1)
        )
        if kind != way.channel.kind:
            form.add_error("to", _("This route cannot send to that."))
        elif today.count() >= MOST_TESTS_A_DAY:
            form.add_error(
                None, _("At most %(count)d tests can be sent in a day.") % {"count": MOST_TESTS_A_DAY}
            )
        else:
            message = queue_test(request.cooperative, kind, address, request.user, only_by=way.name)
            return redirect("outbox:detail", request.cooperative.slug, message.pk)
    context = {
        "form": form,
        "title": _("Send a test by %(route)s") % {"route": way.channel.label},
        "intro": _("It goes by this route alone, and costs what any message does."),
        "action": _("Send"),
    }
    return render(request, "parts/form_page.html", context)
