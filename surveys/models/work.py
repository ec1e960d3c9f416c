import uuid
from datetime import date, timedelta

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

from farm.models.base import TenantModel
from farm.models.cooperative import Cooperative
from farm.models.land import Plot
from farm.models.people import Member, User
from surveys.models.counts import AboutProblem, Survey


class Routine(TenantModel):
    """How a cooperative does its weekly round."""

    weekday = models.PositiveSmallIntegerField(_("survey day"), choices=list(WEEKDAYS.items()), default=0)
    conditions = models.JSONField(default=list, blank=True)  # what is counted on every sample plot

    class Meta:
        constraints = [models.UniqueConstraint(fields=["cooperative"], name="one_routine")]

    def __str__(self) -> str:
        return str(self.cooperative)

    @classmethod
    def of(cls, cooperative: Cooperative) -> "Routine":
        return cls.objects.first() or cls(cooperative=cooperative)


class SamplePlot(TenantModel):
    """A plot that is surveyed every week, and stands for others of its variety and sowing date."""

    plot = models.OneToOneField(Plot, models.PROTECT, related_name="sample")
    assignee = models.ForeignKey(Member, models.SET_NULL, null=True, blank=True, related_name="+")

    def __str__(self) -> str:
        return str(self.plot)


class Treatment(AboutProblem):
    """What was applied to one plot. Plots that were treated together share a `batch`."""

    batch = models.UUIDField(default=uuid.uuid4)
    day = models.DateField(_("date"))
    product = models.CharField(_("product"), max_length=100)
    ingredient = models.CharField(_("active ingredient"), max_length=200, blank=True)
    dose = models.CharField(_("dose"), max_length=60, blank=True)
    hectares = models.FloatField()
    operator = models.CharField(_("operator"), max_length=100, blank=True)
    interval_days = models.PositiveSmallIntegerField(
        _("pre-harvest interval, in days"), null=True, blank=True
    )
    note = models.TextField(_("note"), max_length=2000, blank=True)
    survey = models.ForeignKey(Survey, models.PROTECT, null=True, related_name="+")  # that prompted it
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    recorded_at = models.DateTimeField(default=timezone.now)
    withdrawn_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["batch", "plot"], name="one_treatment_a_plot_in_a_batch")
        ]
        indexes = [models.Index(fields=["cooperative", "day"], name="treatments_of_a_day")]

    def __str__(self) -> str:
        return self.product

    def get_absolute_url(self) -> str:
        return reverse("surveys:treatment", args=[self.cooperative.slug, self.pk])

    @property
    def earliest_harvest(self) -> date | None:
        return None if self.interval_days is None else self.day + timedelta(days=self.interval_days)


class Task(AboutProblem):
    """A plot that someone should go to. With no condition, any count there answers it."""

    class Reason(models.TextChoices):
        ROTA = "rota", _("Weekly survey")
        OUTBREAK = "outbreak", _("Outbreak to check")
        DAMAGE = "damage", _("Damage to name")
        WEATHER = "weather", _("Weather risk")
        RECOUNT = "recount", _("Recount")
        REPORT = "report", _("A farmer's report")
        ASKED = "asked", _("Asked by a manager")

    class State(models.TextChoices):
        OPEN = "open", _("To do")
        DONE = "done", _("Done")
        CANCELLED = "cancelled", _("Cancelled")

    reason = models.CharField(max_length=10, choices=Reason.choices)
    state = models.CharField(max_length=10, choices=State.choices, default=State.OPEN)
    from_day = models.DateField()  # an earlier count does not answer it
    due_on = models.DateField(_("due on"))
    assignee = models.ForeignKey(Member, models.SET_NULL, null=True, blank=True, related_name="+")
    note = models.TextField(_("note"), max_length=2000, blank=True)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # None if a rule asked
    created_at = models.DateTimeField(default=timezone.now)
    # What a recount follows.
    after_survey = models.ForeignKey(Survey, models.SET_NULL, null=True, related_name="+")
    after_treatment = models.ForeignKey(Treatment, models.PROTECT, null=True, related_name="+")

    closed_at = models.DateTimeField(null=True)
    closed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    survey = models.ForeignKey(Survey, models.SET_NULL, null=True, related_name="+")  # that answered it

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["plot", "reason", "condition"], condition=models.Q(state="open"), name="one_open_task"
            )
        ]
        indexes = [models.Index(fields=["cooperative", "state", "due_on"], name="tasks_due")]

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.get_reason_display(), self.title]))


class Bulletin(TenantModel):
    """What the officer adds to the 7-day report that ends on a day."""

    end = models.DateField()
    office = models.CharField(_("office"), max_length=150, blank=True)
    number = models.CharField(_("report number"), max_length=40, blank=True)
    forecast = models.TextField(_("forecast"), max_length=4000, blank=True)
    measures = models.TextField(_("recommended measures"), max_length=4000, blank=True)
    officer = models.CharField(_("officer"), max_length=100, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["cooperative", "end"], name="one_bulletin_a_day")]

    def __str__(self) -> str:
        return self.end.isoformat()

    @classmethod
    def standing_on(cls, end: date) -> "Bulletin":
        """A forecast stands for three days, while the report goes out. The office and officer carry on."""
        last = cls.objects.filter(end__lte=end).order_by("end").last() or cls(end=date.min)
        return last if (end - last.end).days <= 3 else cls(end=end, office=last.office, officer=last.officer)
