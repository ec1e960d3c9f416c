from enum import StrEnum

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils.translation import gettext_lazy as _

from farm.models.base import TenantModel
from paddyrules.languages import language_choices


class User(AbstractUser):
    """Rights come from memberships. A superuser runs the installation and may found cooperatives."""

    phone = models.CharField(_("mobile number"), max_length=16, blank=True)  # E.164
    # Blank means the browser's language on pages, and the cooperative's in messages.
    language = models.CharField(_("language"), max_length=2, choices=language_choices, blank=True)

    groups = None  # type: ignore[assignment]
    user_permissions = None  # type: ignore[assignment]


class Role(models.TextChoices):
    ADMIN = "admin", _("Admin")
    MANAGER = "manager", _("Manager")
    SCOUT = "scout", _("Scout")
    TECHNICIAN = "technician", _("Technician")
    VIEWER = "viewer", _("Viewer")


class Right(StrEnum):
    VIEW = "view"
    SCOUT = "scout"  # photos and visits
    MAINTAIN = "maintain"  # nodes
    MANAGE = "manage"  # plots, reviews, outbreaks, farmers and their numbers
    ADMINISTER = "administer"  # people, settings, models


RIGHTS: dict[str, set[Right]] = {
    Role.ADMIN: set(Right),
    Role.MANAGER: set(Right) - {Right.ADMINISTER},
    Role.SCOUT: {Right.VIEW, Right.SCOUT},
    Role.TECHNICIAN: {Right.VIEW, Right.MAINTAIN},
    Role.VIEWER: {Right.VIEW},
}


class Member(TenantModel):
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    role = models.CharField(_("role"), max_length=12, choices=Role.choices)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["cooperative", "user"], name="one_role_a_member")]

    def __str__(self) -> str:
        return self.user.get_full_name() or self.user.username

    def may(self, right: Right) -> bool:
        return right in RIGHTS[self.role]


class Invitation(TenantModel):
    """A link that makes one person a member. It is deleted when used."""

    name = models.CharField(_("name"), max_length=100)
    email = models.EmailField(_("email"), blank=True)
    role = models.CharField(_("role"), max_length=12, choices=Role.choices, default=Role.VIEWER)
    token_digest = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(Member, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name


class KeyHolder(TenantModel):
    """An admin made the account's invitation or a password link for it, and so may hold the account."""

    account = models.ForeignKey(User, models.CASCADE, related_name="+")
    holder = models.ForeignKey(User, models.CASCADE, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["cooperative", "account", "holder"], name="one_key_holder")
        ]

    def __str__(self) -> str:
        return f"{self.holder} {self.account}"
