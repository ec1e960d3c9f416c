from django.db import models

from farm.prepared import prepared


class Site(models.Model):
    """The one row of state that belongs to the installation rather than to a cooperative."""

    is_demo = models.BooleanField(default=False)
    sending_paused = models.BooleanField(default=False)
    # A restored site is still working through photos whose warnings the original may have sent.
    catching_up = models.BooleanField(default=False)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_site")]

    def __str__(self) -> str:
        return "site"

    @classmethod
    def current(cls) -> "Site":
        return next(iter(_sites()), None) or cls(id=1)


@prepared
def _sites() -> models.QuerySet[Site]:
    return Site.objects.all()


class Clock(models.Model):
    """The scheduler's last look at the server's clock."""

    boot = models.CharField(max_length=40)
    uptime = models.FloatField()
    shown_at = models.DateTimeField()
    believed_at = models.DateTimeField()  # what it would have shown had it never jumped
    exact = models.BooleanField()  # false if the machine was off for an unknown time since it was believed
    doubted_at = models.DateTimeField(null=True)  # by the doubted clock

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_clock")]

    def __str__(self) -> str:
        return str(self.shown_at)
