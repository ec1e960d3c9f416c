from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext, gettext_noop
from django.views.decorators.http import require_POST

from alerts.models.policy import AlertPolicy, Digest
from alerts.outbox.budget import segments_this_month
from alerts.outbox.delivery import reconsider_held
from alerts.outbreaks import at_once, digests
from alerts.outbreaks.forms import PolicyForm
from alerts.outbreaks.situation import sender_of
from farm.access import MemberRequest, requires
from farm.changes import described, log
from farm.models.land import Plot
from farm.models.people import Right
from paddyrules.catalogue import CATALOGUE
from paddyrules.languages import LANGUAGES, pack_of
from paddyrules.segments import count_segments
from paddyrules.wording import News, Place, compose


@requires(Right.MANAGE)
def alert_settings(request: MemberRequest) -> HttpResponse:
    cooperative = request.cooperative
    policy = AlertPolicy.of(cooperative)
    sender, decides_first = sender_of(policy), policy.review_first
    form = PolicyForm(request.POST if request.method == "POST" else None, instance=policy)
    if form.is_valid():
        with transaction.atomic():
            AlertPolicy.objects.update_or_create(cooperative=cooperative, defaults=form.cleaned_data)
            if form.changed_data:
                changes = described(form, form.changed_data)
                log(
                    request.member, gettext_noop("Changed the warning settings: %(changes)s"), changes=changes
                )
            if form.cleaned_data["review_first"] and not decides_first:
                at_once.stop(cooperative)
        reconsider_held()
        messages.success(request, gettext("The warning settings are saved."))
        return redirect("outbreaks:settings", cooperative.slug)

    code = Plot.objects.values_list("code", flat=True).first() or "A1"
    news = News(Place(sender, code), next(iter(CATALOGUE)), cooperative.today())
    samples = dict.fromkeys(
        compose("found", news, language, unaccented).body
        for language in (cooperative.language, *LANGUAGES)
        for unaccented in (False, True)
        if pack_of(language).accented or not unaccented
    )
    context = {
        "form": form,
        "record": at_once.record(),
        "unreleased": 0 if decides_first else at_once.waiting().count(),
        "samples": [(text, count_segments(text)) for text in samples],
        "has_number": bool(sender.number),
        "segments_used": segments_this_month(cooperative),
        "takes_digest": Digest.objects.filter(member=request.member).exists(),
    }
    return render(request, "outbreaks/settings.html", context)


@requires(Right.MANAGE)
@require_POST
def choose_digest(request: MemberRequest) -> HttpResponse:
    digests.choose(request.member, request.POST.get("digest") == "yes")
    return redirect("outbreaks:settings", request.cooperative.slug)
