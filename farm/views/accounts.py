"""Getting in: the first admin, logging in, passwords, and one's own details."""

from typing import Any, cast

from axes.utils import reset as lift_lockout
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth import views as auth_views
from django.core.cache import cache
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils import translation
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache

from farm.access import memberships, public, signed_in
from farm.accounts import guessing
from farm.accounts.digests import digest
from farm.accounts.first_admin import setup_code
from farm.accounts.mail import can_send, send_reset_link
from farm.accounts.passwords import reset_tokens, still_holding
from farm.forms.accounts import AccountForm, ForgottenPasswordForm, LoginForm, NewAccountForm
from farm.models.people import User
from farm.views.pages import form_page, posted

RESET_EMAIL_INTERVAL_SECONDS = 600


def enter(request: HttpRequest, user: User) -> None:
    auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")


def _in_own_language(response: HttpResponse, user: User) -> HttpResponse:
    if user.language:
        response.set_cookie(
            settings.LANGUAGE_COOKIE_NAME, user.language, max_age=settings.LANGUAGE_COOKIE_AGE, samesite="Lax"
        )
    return response


@public
@never_cache
def setup(request: HttpRequest) -> HttpResponse:
    if User.objects.exists():
        return redirect("farm:login")
    if not constant_time_compare(request.GET.get("code", ""), setup_code()):
        return render(
            request,
            "farm/setup_needs_code.html",
            status=403 if "code" in request.GET or request.POST else 200,
        )
    form = NewAccountForm(posted(request), instance=User(is_superuser=True))
    if form.is_valid():
        enter(request, form.save())
        return redirect("farm:new-cooperative")
    intro = _("This account runs the site, and is the only one that can create cooperatives.")
    return form_page(request, form, _("Create the first admin"), intro=intro, action=_("Create the account"))


class LoginView(auth_views.LoginView):
    form_class = LoginForm
    template_name = "farm/login.html"
    extra_context = {"title": gettext_lazy("Log in"), "action": gettext_lazy("Log in")}

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().get(request, *args, **kwargs) if User.objects.exists() else redirect("farm:setup")

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        context = super().get_context_data(**kwargs)
        del context["site"]  # Django's would hide ours from the page's frame.
        return context

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            with guessing.in_turn(request):
                return super().post(request, *args, **kwargs)
        except guessing.Crowded:
            return render(request, "farm/locked_out.html", {"crowded": True}, status=429)

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        guessing.remember_browser(response, form.get_user())
        return _in_own_language(response, form.get_user())


@public
def forgotten_password(request: HttpRequest) -> HttpResponse:
    form = ForgottenPasswordForm(posted(request))
    if form.is_valid() and can_send():
        address = form.cleaned_data["email"].lower()
        # Otherwise a stranger could fill a member's inbox.
        if cache.add(f"reset:{digest(address)}", True, RESET_EMAIL_INTERVAL_SECONDS):
            for user in User.objects.filter(email__iexact=address, is_active=True):
                with translation.override(user.language or translation.get_language()):
                    send_reset_link(user)
        notice = _("If an account has this address, a link is on its way. If none comes, ask your admin.")
        messages.info(request, notice)
        return redirect("farm:login")
    return render(request, "farm/forgotten_password.html", {"form": form, "by_email": can_send()})


class NewPasswordView(auth_views.PasswordResetConfirmView):
    template_name = "farm/new_password.html"
    token_generator = reset_tokens
    success_url = reverse_lazy("farm:login")
    title = gettext_lazy("Choose a new password")

    def form_valid(self, form: BaseForm) -> HttpResponse:
        user = cast(User, self.user)
        with still_holding(user):
            lift_lockout(username=user.username)
            messages.success(self.request, _("Your password is changed."))
            response = super().form_valid(form)
        guessing.remember_browser(response, user)
        return response


class ChangePasswordView(auth_views.PasswordChangeView):
    template_name = "parts/form_page.html"
    success_url = reverse_lazy("farm:account")
    title = gettext_lazy("Change my password")

    def form_valid(self, form: BaseForm) -> HttpResponse:
        user = cast(User, self.request.user)
        with still_holding(user):
            messages.success(self.request, _("Your password is changed."))
            response = super().form_valid(form)
        guessing.remember_browser(response, user)
        return response


@signed_in
def account(request: HttpRequest) -> HttpResponse:
    user = User.objects.get(pk=cast(User, request.user).pk)
    members = memberships(user)
    region = members[0].cooperative.phone_region if members else None
    form = AccountForm(posted(request), instance=user, region=region)
    if form.is_valid():
        with still_holding(cast(User, request.user)):
            form.save()
        with translation.override(user.language or translation.get_language()):
            messages.success(request, _("Your account is saved."))
        return _in_own_language(redirect("farm:account"), user)
    return render(request, "farm/account.html", {"form": form, "title": _("My account"), "members": members})


login = public(LoginView.as_view())
logout = public(auth_views.LogoutView.as_view())
new_password = public(NewPasswordView.as_view())
change_password = signed_in(ChangePasswordView.as_view())
