import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from farm.models.base import TenantModel
from farm.models.land import Hamlet, Plot
from farm.models.people import User
from paddyrules.languages import DEFAULT_LANGUAGE, language_choices


class Consent(models.TextChoices):
    NONE = "none", _("Has not agreed")
    GIVEN = "given", _("Gets warnings")
    WITHDRAWN = "withdrawn", _("Left")


class How(models.TextChoices):
    """How consent was given or withdrawn."""

    IN_PERSON = "in_person", _("In person")
    BY_PHONE = "by_phone", _("By phone call")
    ON_PAPER = "on_paper", _("On a signed form")
    IMPORT = "import", _("In an imported list")
    POSTER = "poster", _("From the poster, with a code")
    KEYWORD = "keyword", _("By text")
    EMAIL_LINK = "email_link", _("By the link in an email")
    PROVIDER = "provider", _("Through the text provider")
    ERASURE = "erasure", _("By erasing their data")


# These come from the farmer's own phone, so second-hand word does not overrule them.
OWN_WORD = (How.POSTER, How.KEYWORD)


class Farmer(TenantModel):
    """Needs no account. Several farmers may share a phone, and one who joined by text has no name yet."""

    name = models.CharField(_("name"), max_length=100, blank=True)
    phone = models.CharField(_("mobile number"), max_length=16, blank=True)  # E.164
    email = models.EmailField(_("email"), blank=True)
    language = models.CharField(
        _("language"), max_length=2, choices=language_choices, default=DEFAULT_LANGUAGE
    )
    unaccented = models.BooleanField(_("send texts without accents"), default=False)
    plots = models.ManyToManyField(Plot, related_name="farmers", verbose_name=_("plots"), blank=True)
    hamlet = models.ForeignKey(
        Hamlet, models.SET_NULL, null=True, blank=True, related_name="farmers", verbose_name=_("hamlet")
    )
    # Whatever changes these two writes the history with them. No consent, but a way, is a refusal.
    consent = models.CharField(max_length=10, choices=Consent.choices, default=Consent.NONE)
    consent_how = models.CharField(max_length=12, choices=How.choices, blank=True)
    phone_failed_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    erased_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["name", "id"]
        indexes = [
            models.Index(fields=["cooperative", "phone"], name="farmer_phone"),
            models.Index(fields=["cooperative", "name", "id"], name="farmer_name"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=~models.Q(consent=Consent.GIVEN, phone="", email=""),
                name="consent_needs_an_address",
            )
        ]

    def __str__(self) -> str:
        return gettext("Erased farmer") if self.erased_at else self.name or gettext("Unnamed farmer")

    @property
    def address(self) -> str:
        """Where a warning goes first."""
        return self.phone or self.email

    @property
    def standing(self) -> tuple[StrOrPromise, str]:
        """Whether they get warnings, in words and as a tone. Prefetch their plots."""
        if self.consent != Consent.GIVEN:
            return self.get_consent_display(), "warning" if self.consent == Consent.NONE else "unknown"
        if any(not plot.archived_at for plot in self.plots.all()):
            return Consent.GIVEN.label, "good"
        archived, none = _("Plot archived, so no warnings"), _("No plot, so no warnings")
        return archived if self.plots.all() else none, "warning"


class ConsentEvent(TenantModel):
    farmer = models.ForeignKey(Farmer, models.CASCADE, related_name="consent_history")
    given = models.BooleanField()
    how = models.CharField(max_length=12, choices=How.choices)
    note = models.CharField(max_length=200, blank=True)
    recorded_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-at", "-id"]

    def __str__(self) -> str:
        return f"{self.how} {self.at}"


class Departure(TenantModel):
    """An address that left. It outlives erasure and respelled names, so that no import brings it back."""

    digest = models.CharField(max_length=64)
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["cooperative", "digest"], name="one_departure")]

    def __str__(self) -> str:
        return str(self.at)


class JoinRequest(TenantModel):
    """What someone typed on a poster's page. It changes nothing until they enter the code sent to them."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    plot = models.ForeignKey(Plot, models.CASCADE, related_name="+")
    name = models.CharField(max_length=100)
    phone = models.CharField(max_length=16)
    language = models.CharField(max_length=2)
    code = models.CharField(max_length=6)
    guesses = models.PositiveSmallIntegerField(default=0)
    visitor = models.CharField(max_length=64)  # a digest of the network address
    created_at = models.DateTimeField(default=timezone.now)
    confirmed_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return str(self.id)


class IncomingText(TenantModel):
    source_id = models.CharField(max_length=64)  # the provider's id or the node's, by which a repeat is known
    sender = models.CharField(max_length=32, blank=True)
    body = models.CharField(max_length=500, blank=True)
    intent = models.CharField(max_length=8, blank=True)  # empty when it held no keyword
    received_at = models.DateTimeField()
    # What a person made of a report.
    handled_at = models.DateTimeField(null=True)
    task = models.ForeignKey("surveys.Task", models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-received_at", "-id"]
        constraints = [models.UniqueConstraint(fields=["cooperative", "source_id"], name="one_incoming_text")]

    def __str__(self) -> str:
        return self.source_id
