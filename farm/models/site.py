from django.db import models


class Site(models.Model):
    """The one row of state that belongs to the installation rather than to a cooperative."""

    is_demo = models.BooleanField(default=False)
    sending_paused = models.BooleanField(default=False)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_site")]

    def __str__(self) -> str:
        return "site"

    @classmethod
    def current(cls) -> "Site":
        return cls.objects.first() or cls(id=1)
