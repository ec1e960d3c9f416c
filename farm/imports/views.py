"""The pages of every import: upload, preview, progress, result, and the list of past ones."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from farm.access import MemberRequest, requires
from farm.imports import running
from farm.imports.importer import Importer
from farm.imports.previewing import new_choices
from farm.models.imports import Import, Stage
from farm.models.people import Right
from farm.views.pages import posted


class UploadForm(forms.Form):
    file = forms.FileField(label=gettext_lazy("File"), max_length=255)

    def __init__(self, importer: type[Importer], *args: Any) -> None:
        super().__init__(*args)
        self.importer = importer
        kinds = ", ".join(extension[1:].upper() for extension in importer.extensions)
        self.fields["file"].widget.attrs["accept"] = ",".join(importer.extensions)
        self.fields["file"].help_text = _("%(kinds)s, of up to %(limit)d MB.") % {
            "kinds": kinds,
            "limit": importer.megabytes,
        }

    def clean_file(self) -> UploadedFile:
        file = self.cleaned_data["file"]
        if file.size > self.importer.megabytes * 2**20:
            raise ValidationError(
                _("The file is larger than %(limit)d MB.") % {"limit": self.importer.megabytes}
            )
        return file


@requires(Right.MANAGE)
def history(request: MemberRequest) -> HttpResponse:
    importers = {kind: running.importer_class(kind) for kind in settings.IMPORTERS}
    past = Import.objects.select_related("user").defer("preview", "choices")
    page = Paginator(past, 30).get_page(request.GET.get("page"))
    context = {
        "kinds": [(kind, importer.title) for kind, importer in importers.items()],
        "page": page,
        "rows": [(source, importers[source.kind].title) for source in page],
    }
    return render(request, "imports/history.html", context)


@requires(Right.MANAGE)
def upload(request: MemberRequest, kind: str) -> HttpResponse:
    if kind not in settings.IMPORTERS:
        raise Http404
    importer = running.importer_class(kind)
    form = UploadForm(importer, posted(request), request.FILES or None)
    if form.is_valid():
        source = running.begin(request.member, kind, form.cleaned_data["file"])
        if not source.preview.get("is_unreadable"):
            return _to(request, source)
        form.add_error("file", source.preview["obstacles"]["listed"])
        running.discard(source)
    context = {
        "form": form,
        "title": importer.title,
        "intro": importer.intro,
        "example": importer.example,
        "action": _("Show the preview"),
    }
    return render(request, "imports/upload.html", context)


@requires(Right.MANAGE)
def detail(request: MemberRequest, import_id: int) -> HttpResponse:
    source = get_object_or_404(Import, pk=import_id)
    importer = running.importer_class(source.kind)
    if request.method == "POST":
        _act(request, source)
        return _to(request, source)
    context = {
        "source": source,
        "preview": source.preview,
        "title": importer.title,
        "results": importer.results,
        "steps": [
            (step, zip(importer.results, step["cells"], strict=True))
            for step in source.preview.get("steps", [])
        ],
        "home": importer.home,
        "all_or_none": importer.all_or_none,
        "meanings": [(column.key, column.label) for column in importer.columns],
        "may_undo": running.may_undo(source),
    }
    if source.is_busy:
        return render(request, "imports/busy.html", context)
    return render(
        request, importer.preview_template if source.stage == Stage.READY else importer.done_template, context
    )


@requires(Right.MANAGE)
def progress(request: MemberRequest, import_id: int) -> HttpResponse:
    source = get_object_or_404(Import.objects.defer("preview"), pk=import_id)
    if not source.is_busy:
        return HttpResponse(headers={"HX-Refresh": "true"})
    return render(request, "imports/_progress.html", {"source": source})


@requires(Right.MANAGE)
@require_POST
def discard(request: MemberRequest, import_id: int) -> HttpResponse:
    source = get_object_or_404(Import, pk=import_id)
    running.discard(source)
    return redirect("farm:new-import", request.cooperative.slug, source.kind)


def _act(request: MemberRequest, source: Import) -> None:
    choices = new_choices(source.preview, request.POST)
    try:
        if "undo" in request.POST:
            if running.may_undo(source):
                running.undo(request.member, source)
        elif "save" in request.POST:
            running.save(request.member, source, choices, request.POST.get("seen", "").replace("\0", ""))
        else:
            running.reconsider(request.member, source, choices)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))


def _to(request: MemberRequest, source: Import) -> HttpResponse:
    return redirect("farm:import-detail", request.cooperative.slug, source.pk)
