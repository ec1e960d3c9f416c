import uuid

from django.contrib import messages
from django.core import signing
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext

from alerts.models.policy import AlertPolicy
from alerts.outbox.budget import segments_this_month
from alerts.outbreaks import broadcasts
from alerts.outbreaks.forms import BroadcastForm
from farm.access import MemberRequest, requires
from farm.models.people import Right


@requires(Right.MANAGE)
def text_a_field(request: MemberRequest) -> HttpResponse:
    form = BroadcastForm(request.POST if request.method == "POST" else None, initial=request.GET.dict())
    if not form.is_valid():
        return render(request, "outbreaks/broadcast.html", {"form": form})

    broadcast = broadcasts.draft(**form.cleaned_data)
    # The quote holds only for what was previewed: another message, field or cost needs another look.
    signer = signing.Signer(
        salt=f"broadcast:{broadcast.field.pk}:{broadcast.segments}:{form.cleaned_data['message']}"
    )
    if "send" in request.POST:
        try:
            nonce = signer.unsign(request.POST["send"])
        except signing.BadSignature:
            messages.warning(request, gettext("The message or its cost has changed. Nothing is sent yet."))
        else:
            broadcasts.send(request.member, broadcast, nonce)
            messages.success(request, gettext("The texts are queued."))
            return redirect("outbox:log", request.cooperative.slug)

    policy = AlertPolicy.of(request.cooperative)
    month = segments_this_month(request.cooperative) + broadcast.segments
    context = {
        "form": form,
        "broadcast": broadcast,
        "quote": signer.sign(uuid.uuid4().hex),
        "policy": policy,
        "month": month,
        "over_budget": 0 < policy.monthly_segment_budget < month,
    }
    return render(request, "outbreaks/broadcast.html", context)
