"""The page where a member makes and revokes tokens for the read API."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from api.models import ReaderToken
from api.readers import tokens
from farm.access import MemberRequest, requires
from farm.models.people import Member, Right


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What will use it?"), max_length=60)


def _in_reach(member: Member) -> QuerySet[ReaderToken]:
    """An admin answers for the cooperative's data, and so sees everyone's tokens."""
    every = ReaderToken.objects.select_related("member__user")
    return every if member.may(Right.ADMINISTER) else every.filter(member=member)


@requires(Right.VIEW)
@never_cache
def page(request: MemberRequest) -> HttpResponse:
    form, secret = TokenForm(request.POST if request.method == "POST" else None), ""
    if form.is_valid():
        form, secret = TokenForm(), tokens.issue(request.member, form.cleaned_data["name"])
    context = {
        "form": form,
        "secret": secret,
        "tokens": _in_reach(request.member),
        "site_url": settings.PUBLIC_URL,
    }
    return render(request, "dashboard/tokens.html", context)


@requires(Right.VIEW)
@require_POST
def revoke(request: MemberRequest, token_id: int) -> HttpResponse:
    tokens.revoke(request.member, get_object_or_404(_in_reach(request.member), pk=token_id))
    messages.success(request, _("The token no longer works."))
    return redirect("dashboard:tokens", request.cooperative.slug)
