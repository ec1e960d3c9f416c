"""Members and invitations."""

from typing import cast

import segno
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from farm import members
from farm.access import MemberRequest, public, requires
from farm.changes import log
from farm.forms.accounts import InvitationForm, NewAccountForm, RoleForm
from farm.mail import send_invitation
from farm.models.people import Invitation, Member, Right, User
from farm.passwords import may_reset, reset_link
from farm.views.accounts import enter
from farm.views.pages import form_page, posted


@requires(Right.ADMINISTER)
def people(request: MemberRequest) -> HttpResponse:
    context = {
        "people": Member.objects.select_related("user").order_by("user__username"),
        "invitations": Invitation.objects.order_by("-expires_at"),
        "now": timezone.now(),
    }
    return render(request, "farm/people.html", context)


@requires(Right.ADMINISTER)
@never_cache
def invite(request: MemberRequest) -> HttpResponse:
    form = InvitationForm(posted(request))
    if not form.is_valid():
        return form_page(request, form, _("Invite someone"), action=_("Make the invitation"))
    invitation = form.instance
    link = members.invite(request.member, invitation)
    if invitation.email and send_invitation(invitation, link):
        messages.success(request, _("The link is emailed to %(email)s.") % {"email": invitation.email})
    elif invitation.email:
        messages.warning(request, _("The email could not be sent. Pass the link on yourself."))
    title = _("Invitation for %(name)s") % {"name": invitation.name}
    intro = _("The link works once, within %(days)d days.") % {"days": members.INVITATION_DAYS}
    return _link_page(request, title, intro, link)


@requires(Right.ADMINISTER)
@require_POST
def withdraw(request: MemberRequest, invitation_id: int) -> HttpResponse:
    members.withdraw(request.member, get_object_or_404(Invitation, pk=invitation_id))
    return redirect("farm:people", request.cooperative.slug)


@public
@never_cache
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    invited = members.open_invitation(token)
    if invited is None:
        return render(request, "farm/invitation_gone.html", status=404)
    is_new = not request.user.is_authenticated
    form = NewAccountForm(posted(request), initial={"first_name": invited.name, "email": invited.email})
    if request.method == "POST" and (not is_new or form.is_valid()):
        user = form.save(commit=False) if is_new else cast(User, request.user)
        try:
            members.accept(invited, user)
        except members.Refused as refusal:
            messages.warning(request, str(refusal))
            return redirect("/")
        if is_new:
            enter(request, user)
        return redirect(f"/c/{invited.cooperative.slug}/")
    return render(request, "farm/invitation.html", {"invitation": invited, "form": form})


@requires(Right.ADMINISTER)
def member(request: MemberRequest, member_id: int) -> HttpResponse:
    person = get_object_or_404(Member, pk=member_id)
    form = RoleForm(posted(request), initial={"role": person.role})
    if form.is_valid():
        try:
            members.change_role(request.member, person, form.cleaned_data["role"])
        except members.Refused as refusal:
            form.add_error("role", str(refusal))
        else:
            return (
                redirect("/")
                if person == request.member
                else redirect("farm:people", request.cooperative.slug)
            )
    context = {
        "form": form,
        "title": person,
        "person": person,
        "may_reset": may_reset(request.member, person.user),
    }
    return render(request, "farm/member.html", context)


@requires(Right.ADMINISTER)
@require_POST
def remove(request: MemberRequest, member_id: int) -> HttpResponse:
    person = get_object_or_404(Member, pk=member_id)
    try:
        members.remove(request.member, person)
    except members.Refused as refusal:
        messages.error(request, str(refusal))
    else:
        if person.user == request.user:
            return redirect("/")
    return redirect("farm:people", request.cooperative.slug)


@requires(Right.ADMINISTER)
@require_POST
@never_cache
def password_link(request: MemberRequest, member_id: int) -> HttpResponse:
    person = get_object_or_404(Member, pk=member_id)
    if not may_reset(request.member, person.user):
        return redirect("farm:member", request.cooperative.slug, person.pk)
    log(request.member, gettext_noop("Made a new-password link for %(name)s."), name=person)
    title = _("New password for %(name)s") % {"name": person}
    intro = _("The link works once, within 3 days. Their username is %(username)s.")
    return _link_page(request, title, intro % {"username": person.user.username}, reset_link(person.user))


def _link_page(request: HttpRequest, title: str, intro: str, link: str) -> HttpResponse:
    context = {"title": title, "intro": intro, "link": link, "qr_code": segno.make(link).svg_data_uri()}
    return render(request, "farm/secret_link.html", context)
