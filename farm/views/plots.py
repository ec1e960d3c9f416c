"""Fields and plots: listing, drawing, archiving and export."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count, ProtectedError, Q, Sum
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST

from farm.access import MemberRequest, requires
from farm.changes import log
from farm.forms.plots import FieldForm, PlotForm, PlotListFilter
from farm.imports.plotfiles.writing import FORMATS, ExportedPlot
from farm.land.plots import overlapping, save_plot, set_archived
from farm.models.land import Field, Plot
from farm.models.people import Right
from farm.views.downloads import download
from farm.views.pages import posted


@requires(Right.VIEW)
def plots(request: MemberRequest) -> HttpResponse:
    search = PlotListFilter(request.GET)
    found = search.apply(Plot.objects.select_related("field").defer("boundary"))
    active = Q(plots__archived_at=None)
    context = {
        "search": search,
        "page": Paginator(found, 100).get_page(request.GET.get("page")),
        "fields": Field.objects.order_by("name").annotate(
            count=Count("plots", filter=active), hectares=Sum("plots__hectares", filter=active, default=0)
        ),
        "total": Plot.objects.filter(archived_at=None).aggregate(
            count=Count("pk"), hectares=Sum("hectares", default=0)
        ),
        "has_plots": Plot.objects.exists(),
    }
    return render(request, "farm/plots.html", context)


@requires(Right.MANAGE)
def field(request: MemberRequest, field_id: int | None = None) -> HttpResponse:
    field = get_object_or_404(Field, pk=field_id) if field_id else Field(cooperative=request.cooperative)
    old_name = field.name
    form = FieldForm(posted(request), instance=field)
    if not form.is_valid():
        title = _("Rename the field") if field_id else _("New field")
        return render(request, "farm/field.html", {"form": form, "title": title, "field": field})
    with transaction.atomic():
        form.save()
        if not field_id:
            log(request.member, gettext_noop("Added field %(field)s."), field=field)
        elif form.has_changed():
            log(request.member, gettext_noop("Renamed field %(old)s to %(new)s."), old=old_name, new=field)
    if field_id:
        return redirect("farm:plots", request.cooperative.slug)
    return redirect(reverse("farm:new-plot", args=[request.cooperative.slug], query={"field": field.pk}))


@requires(Right.MANAGE)
@require_POST
def delete_field(request: MemberRequest, field_id: int) -> HttpResponse:
    field = get_object_or_404(Field, pk=field_id)
    try:
        with transaction.atomic():
            field.delete()
            log(request.member, gettext_noop("Deleted the empty field %(field)s."), field=field)
    except ProtectedError:
        messages.error(request, _("Only a field with no plots, archived or not, can be deleted."))
    return redirect("farm:plots", request.cooperative.slug)


@requires(Right.MANAGE)
def draw(request: MemberRequest, plot_id: int | None = None) -> HttpResponse:
    coop = request.cooperative.slug
    plot = get_object_or_404(Plot, pk=plot_id) if plot_id else Plot()
    first_field = Field.objects.first()
    if first_field is None:
        return redirect("farm:new-field", coop)
    saved_code = plot.code
    initial = {} if plot_id else {"field": request.GET.get("field", first_field.pk)}
    form = PlotForm(posted(request), instance=plot, initial=initial)
    if not form.is_valid():
        return render(request, "farm/draw.html", {"form": form, "plot": plot, "saved_code": saved_code})
    save_plot(request.member, plot, form.cleaned_data["outline"])
    messages.success(request, _("Plot %(code)s is saved.") % {"code": plot.code})
    if overlapped := overlapping(plot):
        codes = ", ".join(other.code for other in overlapped)
        messages.warning(request, _("%(one)s overlaps %(other)s.") % {"one": plot.code, "other": codes})
    if plot_id:
        return redirect("farm:plots", coop)
    if "another" in request.POST:
        return redirect(reverse("farm:new-plot", args=[coop], query={"field": plot.field_id}))
    return redirect(reverse("farm:season-start", args=[coop], query={"plot": plot.pk}))


@requires(Right.MANAGE)
@require_POST
def archive(request: MemberRequest, plot_id: int) -> HttpResponse:
    plot = get_object_or_404(Plot, pk=plot_id)
    set_archived(request.member, plot, "restore" not in request.POST)
    done = _("Plot %(code)s is archived.") if plot.archived_at else _("Plot %(code)s is restored.")
    messages.success(request, done % {"code": plot.code})
    return redirect("farm:plots", request.cooperative.slug)


@requires(Right.VIEW)
@gzip_page
def export(request: MemberRequest) -> HttpResponseBase:

    extension = request.GET.get("format", "geojson")
    if extension not in FORMATS:
        raise Http404
    rows = Plot.objects.filter(archived_at=None).values_list(
        "code", "field__name", "hectares", "longitude", "latitude", "boundary"
    )
    pieces = FORMATS[extension](map(ExportedPlot._make, rows))
    return download(request, f"{request.cooperative.slug}-plots.{extension}", pieces)
