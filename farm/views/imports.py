"""Importing plots: upload, preview, save."""

from pathlib import PurePosixPath
from typing import Any

from django.contrib import messages
from django.db import IntegrityError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from farm.access import MemberRequest, requires
from farm.forms.imports import ImportOptionsForm, UploadForm
from farm.imports.plotfiles.features import as_text
from farm.imports.plotfiles.readers import read_file
from farm.imports.plotfiles.reading import likeliest_field_column, read_plots
from farm.imports.plotimport import Plan, carry_out, keep_upload, plan_import
from farm.models.land import Field, PlotUpload
from farm.models.people import Right
from farm.views.pages import posted


@requires(Right.MANAGE)
def upload(request: MemberRequest) -> HttpResponse:
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        kept = keep_upload(request.cooperative, form.cleaned_data["file"])
        return redirect("farm:import-preview", request.cooperative.slug, kept.pk)
    context = {
        "form": form,
        "title": _("Import plots"),
        "intro": _("You see the plots on a map before anything is saved."),
        "action": _("Show the preview"),
    }
    return render(request, "farm/upload.html", context)


@requires(Right.MANAGE)
def preview(request: MemberRequest, plotupload_id: int) -> HttpResponse:
    kept = get_object_or_404(PlotUpload, pk=plotupload_id)
    with kept.file.open("rb") as file:
        layer = read_file(file, kept.name)
    prefix = as_text(request.POST.get("name_prefix"))
    reading = read_plots(layer, request.POST.get("name_column"), prefix)
    defaults = {
        "name_column": reading.name_column,
        "field_column": likeliest_field_column(reading.columns),
        "field_name": as_text(PurePosixPath(kept.name).stem)[:100],
    }
    form = ImportOptionsForm(posted(request) or defaults, columns=reading.columns)
    is_valid = form.is_valid()
    options = defaults | form.cleaned_data
    plan = plan_import(reading, options["field_column"], options["field_name"])
    if "save" in request.POST and is_valid and not plan.errors:
        if plan.moved and not options["allow_moves"]:
            form.add_error("allow_moves", _("Confirm this, or give the file's plots other names."))
        else:
            counts = {"new": len(plan.new), "changed": len(plan.changed)}
            try:
                carry_out(request.member, plan, kept)
            except IntegrityError:
                messages.error(request, _("Someone changed the plots meanwhile, so nothing was saved."))
                return redirect("farm:import-preview", request.cooperative.slug, plotupload_id)
            messages.success(request, _("Saved. New plots: %(new)d. Changed plots: %(changed)d.") % counts)
            return redirect("farm:plots", request.cooperative.slug)
    context = {
        "upload": kept,
        "form": form,
        "plan": plan,
        "shapes": _shapes(plan),
        "fields": Field.objects.all(),
    }
    return render(request, "farm/import_preview.html", context)


def _shapes(plan: Plan) -> list[dict[str, Any]]:
    return [
        {"type": "Feature", "properties": {"name": step.read.name}, "geometry": step.read.outline.geojson}
        for step in plan.steps
    ]
