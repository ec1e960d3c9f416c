"""A cooperative's founding, settings and change log."""

from typing import cast

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from farm.access import MemberRequest, requires, signed_in
from farm.cooperatives import found, save_settings
from farm.forms.cooperatives import CooperativeForm, SettingsForm
from farm.models.changes import LogEntry
from farm.models.cooperative import Cooperative
from farm.models.people import Right, User
from farm.views.pages import form_page, posted


@signed_in
def new_cooperative(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    if not user.is_superuser:
        raise PermissionDenied
    form = CooperativeForm(posted(request), instance=Cooperative())  # whose defaults the form then shows
    if form.is_valid():
        member = found(form.instance, user)
        return redirect("dashboard:today", member.cooperative.slug)
    return form_page(request, form, _("New cooperative"), action=_("Create the cooperative"))


@requires(Right.ADMINISTER)
def settings(request: MemberRequest) -> HttpResponse:
    # A copy, so that a refused value does not show in the page's frame or its rule.
    form = SettingsForm(posted(request), instance=Cooperative.objects.get(pk=request.cooperative.pk))
    if form.is_valid():
        save_settings(request.member, form.instance)
        messages.success(request, _("The settings are saved."))
        return redirect("farm:settings", request.cooperative.slug)
    return render(request, "farm/settings.html", {"form": form, "title": _("Cooperative")})


@requires(Right.MANAGE)
def changes(request: MemberRequest) -> HttpResponse:
    entries = LogEntry.objects.select_related("user")
    if who := request.GET.get("who", "").replace("\x00", ""):
        entries = entries.filter(user__username=who)
    page = Paginator(entries, 100).get_page(request.GET.get("page"))
    return render(request, "farm/changes.html", {"page": page, "who": who})
