"""The managers' pages."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.core import signing
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from alerts.farmers import consent, erasure, forms, posters
from alerts.farmers.editing import follow_new_address
from alerts.farmers.importing import import_farmers, plan_import
from alerts.farmers.listfile import FarmerList, ListedFarmer
from alerts.models.farmers import Consent, Farmer
from alerts.models.messages import Message
from alerts.models.policy import AlertPolicy
from alerts.outbox.gates import one_at_a_time
from farm.access import MemberRequest, requires
from farm.changes import log
from farm.models.land import Plot
from farm.models.people import Right

PAGE_SIZE = 50
PREVIEW_ROWS = 200
PREVIEW_LIFETIME = timedelta(hours=2)


def _farmer(farmer_id: int) -> Farmer:
    return get_object_or_404(Farmer, pk=farmer_id, erased_at=None)


def _asked_plot(request: MemberRequest) -> Plot | None:
    form = forms.FarmerFilter(request.GET)
    return Plot.objects.filter(pk=form.cleaned_data["plot"]).first() if form.is_valid() else None


def _to_page_of(request: MemberRequest, farmer: Farmer) -> HttpResponse:
    return redirect("farmers:detail", request.cooperative.slug, farmer.pk)


@requires(Right.MANAGE)
def farmer_list(request: MemberRequest) -> HttpResponse:
    form = forms.FarmerFilter(request.GET)
    farmers = form.narrow(Farmer.objects.filter(erased_at=None)).prefetch_related("plots")
    context = {
        "form": form,
        "page": Paginator(farmers, PAGE_SIZE).get_page(request.GET.get("page")),
        "plot": _asked_plot(request),
        "uncovered": consent.plots_with_nobody_to_text().count(),
    }
    return render(request, "farmers/list.html", context)


@requires(Right.MANAGE)
def uncovered(request: MemberRequest) -> HttpResponse:
    plots = consent.plots_with_nobody_to_text().select_related("field").defer("boundary")
    page = Paginator(plots, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "farmers/uncovered.html", {"page": page})


@requires(Right.MANAGE)
def add(request: MemberRequest) -> HttpResponse:
    cooperative = request.cooperative
    initial = {
        "language": cooperative.language,
        "unaccented": AlertPolicy.of(cooperative).unaccented,
        "plot_codes": _asked_plot(request) or "",
    }
    form = forms.NewFarmerForm(cooperative, request.POST or None, initial=initial)
    if form.is_bound:
        with one_at_a_time(cooperative):  # The second half of a double click must see the first.
            if form.is_valid():
                return _to_page_of(request, _add_from(request, form.cleaned_data))
    return render(request, "parts/form_page.html", {"form": form, "title": _("Add a farmer")})


def _add_from(request: MemberRequest, given: dict[str, Any]) -> Farmer:
    farmer = consent.add_farmer(
        request.cooperative,
        **{name: given[name] for name in ("name", "phone", "email", "language", "unaccented", "note")},
        plots=given["plot_codes"],
        how="" if given["how"] == forms.NOT_YET else given["how"],
        by=request.user,
    )
    log(request.member, gettext_noop("Added farmer no. %(number)s"), number=farmer.pk)
    return farmer


@requires(Right.MANAGE)
def detail(request: MemberRequest, farmer_id: int) -> HttpResponse:
    farmer = _farmer(farmer_id)
    theirs = Message.objects.filter(Q(farmer=farmer) | Q(pk__in=farmer.shared_messages.values("pk")))
    context = {
        "farmer": farmer,
        "sharing": Farmer.objects.filter(phone=farmer.phone).exclude(pk=farmer.pk).exclude(phone=""),
        "history": farmer.consent_history.select_related("recorded_by"),
        "rows": theirs.select_related("farmer").prefetch_related("sharers")[:20],
    }
    return render(request, "farmers/detail.html", context)


@requires(Right.MANAGE)
def edit(request: MemberRequest, farmer_id: int) -> HttpResponse:
    farmer = _farmer(farmer_id)
    before = (farmer.phone, farmer.email)
    form = forms.FarmerForm(request.cooperative, request.POST or None, instance=farmer)
    if not form.is_valid():
        return render(request, "parts/form_page.html", {"form": form, "title": _("Edit a farmer")})
    with transaction.atomic():
        # Not the whole row: a STOP may have arrived since it was read.
        farmer.save(update_fields=["name", "phone", "email", "language", "unaccented"])
        farmer.plots.set(form.cleaned_data["plot_codes"])
        follow_new_address(farmer, *before)
        log(request.member, gettext_noop("Edited farmer no. %(number)s"), number=farmer.pk)
    return _to_page_of(request, farmer)


@requires(Right.MANAGE)
def record_consent(request: MemberRequest, farmer_id: int, given: bool) -> HttpResponse:
    farmer = _farmer(farmer_id)
    form = forms.ConsentForm(request.POST or None)
    if form.is_valid():
        record = consent.give if given else consent.withdraw
        record(farmer, form.cleaned_data["how"], note=form.cleaned_data["note"], by=request.user)
        return _to_page_of(request, farmer)
    title = _("%(name)s agrees to get warnings") if given else _("%(name)s wants no more warnings")
    context = {"form": form, "title": title % {"name": farmer}}
    if given and farmer.consent == Consent.WITHDRAWN:
        context["intro"] = _(
            "They left before, so go on only if they asked to come back."
            " If they texted STOP to a provider's number, they must text START to it themselves."
        )
    return render(request, "parts/form_page.html", context)


@requires(Right.MANAGE)
@require_POST
def erase(request: MemberRequest, farmer_id: int) -> HttpResponse:
    with transaction.atomic():
        erasure.erase(_farmer(farmer_id), request.user)
        log(request.member, gettext_noop("Erased farmer no. %(number)s"), number=farmer_id)
    messages.success(request, _("The farmer's personal data is erased."))
    return redirect("farmers:list", request.cooperative.slug)


@requires(Right.MANAGE)
def import_file(request: MemberRequest) -> HttpResponse:
    files = request.FILES if request.method == "POST" else None
    form = forms.ImportForm(request.cooperative, files=files)
    if not form.is_valid():
        return render(
            request,
            "farmers/import.html",
            {"form": form, "title": _("Import farmers"), "action": _("Preview")},
        )
    listing: FarmerList = form.cleaned_data["file"]
    plan = plan_import(request.cooperative, listing)
    # The rows travel in the page, so that an abandoned preview leaves no personal data on the server.
    sealed = signing.dumps(asdict(listing), salt=_salt(request), compress=True)
    context = {
        "listing": listing,
        "plan": plan,
        "steps": plan.steps[:PREVIEW_ROWS],
        "form": forms.ConfirmImportForm(initial={"listing": sealed}),
    }
    return render(request, "farmers/preview.html", context)


@requires(Right.MANAGE)
@require_POST
def confirm_import(request: MemberRequest) -> HttpResponse:
    form = forms.ConfirmImportForm(request.POST)
    sealed = form.cleaned_data["listing"] if form.is_valid() else ""
    try:
        fields: dict[str, Any] = signing.loads(sealed, salt=_salt(request), max_age=PREVIEW_LIFETIME)
    except signing.BadSignature:
        messages.error(request, _("The preview has expired, and nothing was saved. Choose the file again."))
        return redirect("farmers:import", request.cooperative.slug)
    listing = FarmerList([ListedFarmer(**row) for row in fields.pop("farmers")], **fields)
    plan = import_farmers(
        request.member, listing, all_agreed=form.cleaned_data["all_agreed"], note=form.cleaned_data["note"]
    )
    counts = {
        "imported": len(plan.changes),
        "agreed": sum(step.agrees and step.has_plot for step in plan.changes),
        "skipped": len(plan.steps) - len(plan.changes) + len(plan.problems),
    }
    messages.success(
        request,
        _("Farmers imported: %(imported)d, of whom %(agreed)d get warnings. Rows left out: %(skipped)d.")
        % counts,
    )
    return redirect("farmers:list", request.cooperative.slug)


def _salt(request: MemberRequest) -> str:
    return f"farmers.import.{request.cooperative.pk}"


@requires(Right.MANAGE)
def poster(request: MemberRequest, plot_id: int) -> HttpResponse:
    plot = get_object_or_404(Plot, pk=plot_id, archived_at=None)
    return render(request, "farmers/poster.html", {"plot": plot, "poster": posters.poster_for(plot)})
