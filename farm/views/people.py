"""Members and invitations."""

import segno
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from farm.access import MemberRequest, memberships, public, requires
from farm.accounts import handover, members
from farm.accounts.mail import send_invitation
from farm.accounts.passwords import link_from_admin, may_reset, still_holding
from farm.forms.accounts import InvitationForm, JoinForm, NewAccountForm, RoleForm
from farm.models.people import Invitation, Member, Right, User
from farm.views.accounts import enter
from farm.views.pages import form_page, posted


@requires(Right.ADMINISTER)
def people(request: MemberRequest) -> HttpResponse:
    context = {
        "people": Member.objects.select_related("user").order_by("user__username"),
        "invitations": Invitation.objects.order_by("-expires_at"),
        "in_doubt": len(handover.in_doubt()),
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
    try:
        if request.user.is_authenticated:
            return _join(request, invited, request.user)
        return _sign_up(request, invited)
    except members.Refused as refusal:
        messages.warning(request, str(refusal))
        return redirect("/")


def _sign_up(request: HttpRequest, invited: Invitation) -> HttpResponse:
    form = NewAccountForm(posted(request), initial={"first_name": invited.name, "email": invited.email})
    if not form.is_valid():
        return render(request, "farm/invitation.html", {"invitation": invited, "form": form})
    members.accept(invited, form.save(commit=False))
    enter(request, form.instance)
    return redirect(f"/c/{invited.cooperative.slug}/")


def _join(request: HttpRequest, invited: Invitation, user: User) -> HttpResponse:
    # An admin who tries a link before passing it on must neither spend it nor lose their role.
    if any(member.cooperative == invited.cooperative for member in memberships(user)):
        raise members.Refused(_("You are already a member. This invitation is still open for someone else."))
    form = JoinForm(user, posted(request), region=invited.cooperative.phone_region)
    if not form.is_valid():
        return render(request, "farm/invitation.html", {"invitation": invited, "form": form})
    dropped = any(getattr(user, name) and not form.cleaned_data[name] for name in ("email", "phone"))
    with still_holding(user):
        members.accept(invited, form.save(commit=False))
    update_session_auth_hash(request, user)
    if dropped:
        notice = _("Notices no longer go to your old email or mobile number. Add them again in “My account”.")
        messages.warning(request, notice)
    return redirect(f"/c/{invited.cooperative.slug}/")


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
            return _after_change(request, person)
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
        return redirect("farm:people", request.cooperative.slug)
    return _after_change(request, person)


def _after_change(request: MemberRequest, person: Member) -> HttpResponse:
    if person.user == request.user:
        return redirect("/")
    made_links = any(person.user in holders for holders in handover.in_doubt().values())
    return redirect("farm:member-doubts" if made_links else "farm:people", request.cooperative.slug)


@requires(Right.ADMINISTER)
def doubts(request: MemberRequest) -> HttpResponse:
    rows = [(person, holders, _may_wipe(request, person)) for person, holders in handover.in_doubt().items()]
    return render(request, "farm/handover.html", {"rows": rows})


def _may_wipe(request: MemberRequest, person: Member) -> bool:
    return person != request.member and may_reset(request.member, person.user)


@requires(Right.ADMINISTER)
@require_POST
@never_cache
def reset_account(request: MemberRequest, member_id: int) -> HttpResponse:
    person = get_object_or_404(Member, pk=member_id)
    if "keep" in request.POST:
        handover.keep(request.member, person)
    elif _may_wipe(request, person):
        handover.reset(request.member, person)
        return _new_password_page(request, person)
    return redirect("farm:member-doubts", request.cooperative.slug)


@requires(Right.ADMINISTER)
@require_POST
@never_cache
def password_link(request: MemberRequest, member_id: int) -> HttpResponse:
    person = get_object_or_404(Member, pk=member_id)
    if not may_reset(request.member, person.user):
        return redirect("farm:member", request.cooperative.slug, person.pk)
    return _new_password_page(request, person)


def _new_password_page(request: MemberRequest, person: Member) -> HttpResponse:
    link = link_from_admin(request.member, person)
    title = _("New password for %(name)s") % {"name": person}
    intro = _("The link works once, within 3 days. Their username is %(username)s.")
    return _link_page(request, title, intro % {"username": person.user.username}, link)


def _link_page(request: HttpRequest, title: str, intro: str, link: str) -> HttpResponse:
    context = {"title": title, "intro": intro, "link": link, "qr_code": segno.make(link).svg_data_uri()}
    return render(request, "farm/secret_link.html", context)
