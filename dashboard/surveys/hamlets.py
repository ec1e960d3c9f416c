"""Hamlets, and which plots and farmers belong to each."""

from collections import Counter
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from alerts.models.farmers import Farmer
from farm.access import MemberRequest, requires
from farm.changes import log
from farm.imports.plotfiles.features import as_text
from farm.models.land import Hamlet, Plot
from farm.models.people import Right
from farm.views.pages import posted
from surveys.forms.fields import PlotsForm, codes_of, ids_in
from surveys.results import plots_over_on


class HamletForm(PlotsForm):
    needs_plots = False
    hamlet = None  # type: ignore[assignment]
    name = forms.CharField(label=_("Name"), max_length=100)
    farmers = forms.BooleanField(
        label=_("Also put these plots' farmers in it, if they have no hamlet"), required=False, initial=True
    )
    field_order = ["name"]

    def __init__(self, data: Any, hamlet: Hamlet, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self.others = Hamlet.objects.exclude(pk=hamlet.pk)

    def clean_name(self) -> str:
        name = as_text(self.cleaned_data["name"])
        if self.others.filter(name__iexact=name).exists():
            raise forms.ValidationError(gettext("Another hamlet has this name."))
        return name


@requires(Right.VIEW)
def index(request: MemberRequest) -> HttpResponse:
    plots = Plot.objects.filter(archived_at=None)
    land = {
        row[0]: row[1:]
        for row in plots.values_list("hamlet").annotate(Count("pk"), Sum("hectares")).order_by()
    }
    farmers = dict(
        Farmer.objects.filter(erased_at=None).values_list("hamlet").annotate(Count("pk")).order_by()
    )
    over = plots_over_on(request.cooperative.today())
    over_in = Counter[int | None](plots.filter(pk__in=over).values_list("hamlet", flat=True))
    hamlets: dict[int | None, Hamlet | None] = {hamlet.pk: hamlet for hamlet in Hamlet.objects.all()}
    if hamlets and (None in land or None in farmers):
        hamlets[None] = None
    rows = [
        (hamlet, *land.get(pk, (0, 0)), farmers.get(pk, 0), over_in[pk]) for pk, hamlet in hamlets.items()
    ]
    return render(request, "hamlets/list.html", {"rows": rows})


@requires(Right.MANAGE)
def edit(request: MemberRequest, hamlet_id: int | None = None) -> HttpResponse:
    hamlet = (
        Hamlet(cooperative=request.cooperative)
        if hamlet_id is None
        else get_object_or_404(Hamlet, pk=hamlet_id)
    )
    own = Plot.objects.filter(hamlet=hamlet, archived_at=None) if hamlet_id else Plot.objects.none()
    codes = codes_of([*own.values_list("pk", flat=True), *ids_in(request.GET, "plot")])
    form = HamletForm(posted(request), hamlet, {"name": hamlet.name, "codes": codes})
    if hamlet_id and "delete" in request.POST:
        log(request.member, gettext_noop("Deleted the hamlet %(name)s"), name=hamlet.name)
        hamlet.delete()
    elif form.is_valid():
        with transaction.atomic():
            hamlet.name = form.cleaned_data["name"]
            hamlet.save()
            own.update(hamlet=None)
            Plot.objects.filter(pk__in=[plot.pk for plot in form.cleaned_data["plots"]]).update(hamlet=hamlet)
            if form.cleaned_data["farmers"]:
                Farmer.objects.filter(hamlet=None, erased_at=None, plots__hamlet=hamlet).update(hamlet=hamlet)
            log(request.member, gettext_noop("Saved the hamlet %(name)s"), name=hamlet.name)
        messages.success(request, gettext("Saved."))
    else:
        context = {"form": form, "title": hamlet.name or gettext("Add a hamlet"), "exists": bool(hamlet_id)}
        return render(request, "hamlets/edit.html", context)
    return redirect("surveys:hamlets", request.cooperative.slug)
